// The class page: every student on every concept.
import { fill, h } from "./dom.js";
import { heatMap, mapLegend } from "./heatmap.js";
import { depthThatFits, growTree, lineage, unfold } from "./tree.js";
import { checkbox, field, groupPicker, heading, latest, muted, notice, pager, searchBox } from "./widgets.js";
import { byName, count, matcher, nameOf } from "./words.js";

const mapColumns = 18;

/** A page of students comes with all their concepts, so that folding needs no request. This bounds its cells. */
const mapCells = 50_000;

const caveatWords = {
  too_little_data: "There are few answers so far, so go by the likely ranges rather than the single figures",
  concepts_not_separated: "These answers do not tell the concepts apart, so read each student’s figures as one overall level",
  disconnected_booklets: "Some students share no exercise with the others, so compare only those who sat the same tests",
};

/** Says which of the model's concerns bear on reading a diagnosis. */
export const caveats = (concerns) => notice(concerns.map((kind) => caveatWords[kind]).filter(Boolean));

/** Returns a summary's concepts by id. The averages of a very large group are from a sample of it. */
const totalsOf = ({ concepts, students, sampled }) => new Map(concepts.map((concept) => [concept.id, { ...concept, isRough: sampled < students }]));

const answeredBy = (students) => (node) => students.some((student) => student.evidence[node.column] > 0);

export async function classPage(view) {
  const { source, query } = view;
  const [roster, concerns] = await Promise.all([source.roster(), source.concerns()]);
  roster.sort(byName);
  const size = Math.max(1, Math.min(40, Math.floor(mapCells / source.concepts)));
  const change = (changes, redraw = draw) => {
    view.remember(changes);
    return redraw();
  };
  const [place, unanswered, summaryFailure] = [h("div"), h("div"), h("div")];
  const rows = pager("students", size, (from) => change({ from }, load));
  const columns = pager("concepts", mapColumns, (left) => change({ left }));
  const totals = new Map();
  let matrix, nodes, map, shown;

  const load = latest(view, place, async (signal) => {
    const found = roster.filter(matcher(query.student ?? ""));
    const ids = found.slice(...rows.turn(query.from, found.length)).map(({ id }) => id);
    matrix = ids.length ? await source.matrix(ids, signal) : { concepts: [], students: [] };
    nodes = growTree(matrix.concepts);
    const isAnswered = answeredBy(matrix.students);
    const idle = nodes.filter((node) => !isAnswered(node)).length;
    fill(unanswered, idle > 0 && checkbox(`Show ${count(idle, "concept")} that nobody here has answered`, Boolean(query.all), (all) => change({ all, left: "" })));
    draw();
  });

  // The averages are over the whole group, which may be a whole school, so the map does not wait for them.
  const summarise = latest(view, summaryFailure, async (signal) => {
    fill(summaryFailure);
    const missing = shown.map(({ id }) => id).filter((id) => !totals.has(id));
    for (const [id, total] of missing.length ? totalsOf(await source.summary(missing, signal)) : []) totals.set(id, total);
    map.showTotals(totals);
  });

  function draw() {
    const folds = new URLSearchParams(query.folds);
    const isWanted = query.all ? () => true : answeredBy(matrix.students);
    const matches = matcher(query.concept ?? "");
    const found = new Set(nodes.filter((node) => lineage(node).some(matches) && isWanted(node)).flatMap(lineage));
    const keep = (node) => found.has(node);
    const depth = depthThatFits(nodes, keep, mapColumns);
    const isOpen = (node) =>
      folds.has(node.id) ? folds.get(node.id) === "open" : lineage(node).length <= depth || !lineage(node).some(matches);
    const all = unfold(nodes, isOpen, keep);
    shown = all.slice(...columns.turn(query.left, all.length));
    if (!shown.length) {
      fill(place, h("p", { class: "empty" }, matrix.students.length ? "No concept with answers matches." : "No student matches."));
      return;
    }
    map = heatMap(view, matrix.students, shown, (node, open) => {
      folds.set(node.id, open ? "open" : "shut");
      const left = unfold(nodes, isOpen, keep).findIndex((column) => lineage(column).includes(node));
      change({ folds: folds.toString(), left });
      [...place.querySelectorAll("[data-concept]")].find((folder) => folder.dataset.concept === node.id)?.focus();
    });
    fill(place, map.element);
    summarise();
  }

  await load();
  return [
    heading(query.group || source.title, `${count(roster.length, "student")}. Pick a concept to see who needs it.`,
      h("div", { class: "toolbar" },
        groupPicker(view),
        field("Find a student", searchBox(query.student, (student) => change({ student, from: "" }, load))),
        field("Find a concept", searchBox(query.concept, (concept) => change({ concept, left: "" }))))),
    caveats(concerns),
    matrix?.warnings && h("details", null, h("summary", null, count(matrix.warnings.length, "note"), " on this data"), notice(matrix.warnings)),
    h("section", { class: "card" }, mapLegend(), h("div", { class: "controls" }, unanswered, columns.element), place, summaryFailure, rows.element),
  ];
}

/** Lays out a whole matrix for paper: as many maps as its concepts take. */
export function classSheets(view, matrix, summary) {
  const perSheet = 16;
  const all = unfold(growTree(matrix.concepts), () => true, answeredBy(matrix.students));
  return Array.from({ length: Math.ceil(all.length / perSheet) }, (_, sheet) => {
    const columns = all.slice(sheet * perSheet, (sheet + 1) * perSheet);
    const map = heatMap(view, matrix.students.toSorted(byName), columns);
    map.showTotals(totalsOf(summary));
    const part = all.length > perSheet && muted(`${nameOf(columns[0])} to ${nameOf(columns.at(-1))}`);
    return h("article", { class: "sheet wide" }, heading(view.source.title, null, part), mapLegend(), map.element);
  });
}
