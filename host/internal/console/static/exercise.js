// The page of one exercise: how it went, whether it works, and how its concepts combine.
import { account } from "./account.js";
import { assessmentBadge, assessments } from "./assessments.js";
import { shareBar } from "./charts.js";
import { h } from "./dom.js";
import { studentList } from "./links.js";
import { scopedPage } from "./scope.js";
import { card, muted, table, tiles } from "./widgets.js";
import { conceptLabeller, count, labeller, listOf, number, percent } from "./words.js";

const splitTable = (column, splits) =>
  h(
    "div",
    { class: "compact" },
    table(
      [column, "Students", "Marks"],
      splits.map(([label, split]) => [label, number(split.answers), split.answers ? shareBar(split.mean_score) : "–"]),
    ),
  );

const worksCard = (e) =>
  h(
    "section",
    { class: "card" },
    h("div", { class: "spread" }, h("h2", null, "Does it work?"), assessmentBadge(e.assessment)),
    h("p", null, assessments[e.assessment][2]),
    e.separation !== null &&
      splitTable("In their other work", [
        ["Stronger", e.stronger],
        ["Weaker", e.weaker],
      ]),
  );

function choicesCard(e) {
  const row = ({ text, students, right }) => [
    [h("q", { dir: "auto" }, text), right && h("span", { class: "muted" }, " ✓ Right")],
    number(students),
    shareBar(students / e.answers),
  ];
  const [commonest] = e.choices;
  const right = e.choices.find((choice) => choice.right);
  return (
    commonest &&
    card(
      "What students answered",
      right?.students < commonest.students &&
        h(
          "p",
          null,
          "A wrong answer is commoner than the right one. They may share a misunderstanding, or the key may be wrong.",
        ),
      h("div", { class: "compact" }, table(["Answer", "Students", "Share"], e.choices.map(row))),
    )
  );
}

function combinationsCard(e, conceptName) {
  function having({ has }) {
    if (e.concepts.length === 1) return `${has.length ? "Can do" : "Cannot yet do"} ${conceptName(e.concepts[0])}`;
    if (has.length === 0) return "None of them";
    return has.length === e.concepts.length ? "All of them" : `Only ${listOf(has.map(conceptName))}`;
  }
  return (
    e.separation !== null &&
    e.combinations.length > 1 &&
    card(
      "Does it test its concepts?",
      muted(
        `Students are divided by whether their other answers point to ${percent(e.has_from)} or more on each. ` +
          "In a small row, a difference may be chance.",
      ),
      splitTable(
        "What they can do",
        e.combinations.map((split) => [having(split), split]),
      ),
    )
  );
}

export const exercisePage = scopedPage(async (view) => {
  const { source, query } = view;
  const [e, conceptName, studentName] = await Promise.all([
    source.analysis(query.id),
    source.conceptList().then(conceptLabeller),
    source.roster().then(labeller),
  ]);
  const chip = (id) => h("a", { class: "chip", href: view.link("concept", { id }) }, conceptName(id));
  return {
    title: e.label === e.id ? `Exercise ${e.id}` : e.label,
    facts: [source.title],
    content: [
      h(
        "section",
        { class: "card" },
        e.text && h("p", { class: "question", dir: "auto" }, e.text),
        h(
          "div",
          { class: "chips" },
          e.concepts.length
            ? [h("span", { class: "muted" }, "It tests"), e.concepts.map(chip)]
            : muted("It has no concept, so it counts towards no verdict."),
          view.editors?.tags?.(view, e),
        ),
      ),
      e.answers
        ? tiles(
            [`${number(e.missed_by.total)} of ${number(e.answers)}`, "Got it wrong"],
            [percent(e.mean_score), `Of the marks, in ${count(e.answers, "first attempt")}`],
          )
        : muted("Nobody here has answered it."),
      e.answers > 0 &&
        h(
          "div",
          { class: "columns two" },
          worksCard(e),
          choicesCard(e),
          e.missed_by.total > 0 &&
            card("Who got it wrong", studentList(view, "missed", e.missed_by, studentName, e.concepts[0])),
          combinationsCard(e, conceptName),
        ),
      e.report &&
        card(
          "More about it",
          muted(e.concepts.filter((id) => conceptName(id) !== id).map((id) => `${id} is ${conceptName(id)}. `)),
          account(e.report),
        ),
    ],
  };
});
