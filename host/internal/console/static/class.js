// The class page: what to teach next, and then every student on every concept.
import { footnotes } from "./caveats.js";
import { fill, h } from "./dom.js";
import { heatMap, mapLegend } from "./heatmap.js";
import { downloadButtons, studentLink } from "./links.js";
import { planCards } from "./plan.js";
import { scopedPage } from "./scope.js";
import { depthThatFits, growTree, lineage, unfold } from "./tree.js";
import { checkbox, field, latest, pager, searchBox } from "./widgets.js";
import { byName, conceptLabeller, count, labeller, matcher, number } from "./words.js";

const mapColumns = 14;

/** A page of students comes with all their concepts, so that folding needs no request. This bounds its cells. */
const mapCells = 50_000;

const answeredBy = (students) => (node) => students.some((student) => student.evidence[node.column] > 0);

export const classPage = scopedPage(async (view) => {
  const { source } = view;
  const listing = source.roster().then((roster) => ({ roster: roster.sort(byName), studentName: labeller(roster) }));
  const planning = source.plan();
  const [plan, { roster, studentName }, concepts, map] = await Promise.all([
    planning,
    listing,
    source.conceptList(),
    listing.then((listed) => mapCard(view, listed, planning)),
  ]);
  const absent = plan.students - plan.answered;
  return {
    title: source.title,
    facts: [count(plan.students, "student") + (absent && plan.answered ? `, ${number(absent)} with no answers` : "")],
    buttons:
      source.downloads &&
      downloadButtons(["Spreadsheet", source.downloads.spreadsheet], ["Class report", () => source.downloads.report()]),
    fields: studentFinder(view, roster, studentName),
    content: [
      planCards({ view, plan, studentName, conceptName: conceptLabeller(concepts) }),
      plan.answered > 0 && map,
      footnotes(view, plan),
    ],
  };
});

/** Makes a search box with links to the students that match. */
function studentFinder(view, roster, studentName) {
  const most = 8;
  const place = h("div", { class: "found", role: "status" });
  const row = ({ id, groups }) =>
    h("li", null, studentLink(view, id, studentName(id)), " ", h("small", null, groups?.join(", ")));
  function show(search = "") {
    const found = search.trim() && roster.filter(matcher(search));
    fill(
      place,
      found && [
        found.length
          ? h("ul", { class: "names" }, found.slice(0, most).map(row))
          : `Nobody in ${view.source.title} matches.`,
        found.length > most && h("small", null, `And ${number(found.length - most)} more. Type more of the name.`),
      ],
    );
  }
  show(view.query.student);
  const box = searchBox(view.query.student, (student) => {
    view.remember({ student });
    show(student);
  });
  box.id = "find-student";
  return [field("Find a student", box), place];
}

/** Loads the first page of the map, and returns it with its controls. */
async function mapCard(view, { roster, studentName }, planning) {
  const { source, query } = view;
  const size = Math.max(1, Math.min(40, Math.floor(mapCells / source.concepts)));
  const change = (changes, redraw = draw) => {
    view.remember(changes);
    return redraw();
  };
  const [place, unanswered] = [h("div"), h("div")];
  const rows = pager("students", size, (from) => change({ from }, turn));
  const columns = pager("concepts", mapColumns, (left) => change({ left }));
  let students, nodes, totals;

  async function load(signal) {
    const ids = roster.slice(...rows.turn(query.from, roster.length)).map(({ id }) => id);
    const [matrix, plan] = await Promise.all([
      ids.length ? source.matrix(ids, signal) : { concepts: [], students: [] },
      planning,
    ]);
    students = matrix.students.map((student) => ({ ...student, name: studentName(student.id) }));
    [nodes, totals] = [growTree(matrix.concepts), plan.concepts];
    const idle = nodes.length - nodes.filter(answeredBy(students)).length;
    const label = `Show ${count(idle, "concept")} that nobody here has answered`;
    fill(unanswered, idle > 0 && checkbox(label, Boolean(query.all), (all) => change({ all, left: "" })));
    draw();
  }
  const turn = latest(view, place, load);

  function draw() {
    const folds = new URLSearchParams(query.folds);
    const isWanted = query.all ? () => true : answeredBy(students);
    const matches = matcher(query.concept ?? "");
    const found = new Set(nodes.filter((node) => lineage(node).some(matches) && isWanted(node)).flatMap(lineage));
    const keep = (node) => found.has(node);
    const depth = depthThatFits(nodes, keep, mapColumns);
    const isOpen = (node) =>
      folds.has(node.id)
        ? folds.get(node.id) === "open"
        : lineage(node).length <= depth || !lineage(node).some(matches);
    const all = unfold(nodes, isOpen, keep);
    const shown = all.slice(...columns.turn(query.left, all.length));
    function fold(node, open) {
      folds.set(node.id, open ? "open" : "shut");
      const left = unfold(nodes, isOpen, keep).findIndex((column) => lineage(column).includes(node));
      change({ folds: folds.toString(), left });
      [...place.querySelectorAll("[data-concept]")].find((folder) => folder.dataset.concept === node.id)?.focus();
    }
    const none = query.concept ? "No concept with answers matches." : "These students have no answers here.";
    fill(
      place,
      shown.length ? heatMap(view, { students, columns: shown, totals, fold }) : h("p", { class: "empty" }, none),
    );
  }

  await load(view.signal);
  const search = Object.assign(
    searchBox(query.concept, (concept) => change({ concept, left: "" })),
    { id: "find-concept" },
  );
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "heading" },
      h("h2", null, "Every student on every concept"),
      h("div", { class: "toolbar" }, field("Find a concept", search)),
    ),
    mapLegend(),
    h("div", { class: "controls" }, unanswered, columns.element),
    place,
    rows.element,
  );
}
