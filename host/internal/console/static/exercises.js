// The list of exercises.
import { assessmentBadge } from "./assessments.js";
import { shareBar } from "./charts.js";
import { fill, h } from "./dom.js";
import { exerciseLink } from "./links.js";
import { scopedPage } from "./scope.js";
import { checkbox, field, latest, pager, searchBox, select, table } from "./widgets.js";
import { conceptLabeller, inNaturalOrder, number, whole } from "./words.js";

const size = 40;

const orders = [
  ["", "By name"],
  ["lowest_marks", "Lowest marks first"],
  ["highest_marks", "Highest marks first"],
  ["most_separating", "Tells students apart best"],
  ["least_separating", "Tells students apart least"],
];

const gap = (separation) =>
  separation === null ? "–" : whole(separation).toLocaleString("en", { signDisplay: "exceptZero" }).replace("-", "−");

export const exercisesPage = scopedPage(async (view) => {
  const { source, query } = view;
  const naming = source.conceptList();
  const place = h("div");
  const change = (changes) => {
    view.remember({ from: "", ...changes });
    reload();
  };
  const pages = pager("exercises", size, (from) => change({ from }));

  async function load(signal) {
    const { search, concept, doubtful, order, from } = query;
    const asked = { search, concept, doubtful, order: order || "label", after: from, limit: size };
    const [found, conceptName] = await Promise.all([source.difficulties(asked, signal), naming.then(conceptLabeller)]);
    // The list may have become shorter than the page that the address asks for.
    if (!found.exercises.length && found.total) {
      view.remember({ from: "" });
      return load(signal);
    }
    pages.turn(from, found.total);
    const row = (e) => [
      h("span", { class: "clamped", dir: "auto" }, h("strong", null, exerciseLink(view, e.id, e.label)), " ", e.text),
      e.concepts.length
        ? h("span", { class: "clamped" }, e.concepts.map(conceptName).join(", "))
        : h("span", { class: "muted" }, "No concept"),
      number(e.answers),
      e.answers ? shareBar(e.mean_score) : "–",
      gap(e.separation),
      assessmentBadge(e.assessment),
    ];
    fill(
      place,
      found.total
        ? table(["Exercise", "Concepts", "Answers", "Marks", "Gap", "In short"], found.exercises.map(row))
        : h("p", { class: "empty" }, "No exercise matches."),
    );
  }
  const reload = latest(view, place, load);

  const [concepts] = await Promise.all([naming, load(view.signal)]);
  const conceptName = conceptLabeller(concepts);
  const conceptChoices = concepts.map(({ id }) => [id, conceptName(id)]).sort(([, a], [, b]) => inNaturalOrder(a, b));
  const choose = (id, choices) =>
    select(choices, query[id], { id, onchange: (event) => change({ [id]: event.target.value }) });
  return {
    title: "Exercises",
    facts: [source.title],
    fields: [
      field("Concept", choose("concept", [["", "All concepts"], ...conceptChoices])),
      field("Order", choose("order", orders)),
      field(
        "Find an exercise",
        Object.assign(
          searchBox(query.search, (search) => change({ search })),
          { id: "search" },
        ),
      ),
    ],
    content: h(
      "section",
      { class: "card exercises" },
      h(
        "div",
        { class: "controls" },
        checkbox("Only those that need a second look", Boolean(query.doubtful), (doubtful) => change({ doubtful })),
        h(
          "small",
          null,
          "Marks are from first attempts. The gap is how many points more the stronger students score than the weaker.",
        ),
      ),
      place,
      pages.element,
    ),
  };
});
