// The start of a report: the class, concept and student pages, on data that is inside the file.
import { caveats, classPage, classSheets } from "./class.js";
import { conceptPage } from "./concept.js";
import { fill, h } from "./dom.js";
import { route } from "./router.js";
import { studentPage, studentSheet } from "./student.js";
import { growTree } from "./tree.js";
import { button } from "./widgets.js";
import { byName, day } from "./words.js";

const report = JSON.parse(document.getElementById("report").textContent);
const rowByID = new Map(report.matrix.students.map((row) => [row.id, row]));
const isOfClass = rowByID.size > 1;

function held(thing) {
  if (!thing) throw new Error("the report does not have it; check the address");
  return thing;
}

const portraitOf = (id) => ({ ...held(report.portraits[id]), exercises: report.exercises });

const inlined = {
  title: report.title,
  groups: [],
  students: rowByID.size,
  concepts: report.matrix.concepts.length,
  conceptList: () => report.matrix.concepts,
  concerns: () => report.concerns,
  roster: () => [...report.matrix.students],
  matrix: (ids) => ({ concepts: report.matrix.concepts, students: ids.map((id) => held(rowByID.get(id))) }),
  summary: () => report.summary,
  needs: (id) => held(report.needs[id]),
  portrait: portraitOf,
};

const scope = [report.since && `since ${day(report.since)}`, report.as_of && `up to ${day(report.as_of)}`].filter(Boolean).join(" ");
const dateline = `Made on ${day(report.made)}${scope && `, from the answers ${scope}`}`;

let current;
route(isOfClass ? { class: classPage, concept: conceptPage, student: studentPage } : { student: studentPage }, (view) => {
  current = Object.assign(view, { source: inlined });
  if (!isOfClass) [view.query.id] = rowByID.keys();
  fill(document.querySelector("header"),
    h("span", { class: "brand" }, "cogdiag"),
    isOfClass && h("nav", null, h("a", { href: "#class", "aria-current": view.page === "class" && "page" }, "Class")),
    h("div", { class: "end" }, h("small", null, dateline), button(view.page === "class" ? "Print all" : "Print", () => print())));
});

// Paper cannot be paged or unfolded, so it gets a layout of its own. The class page prints with all its students.
const paper = h("div", { class: "paper" });
addEventListener("beforeprint", () => {
  if (current.page === "concept") return;
  const [isWhole, nodes] = [current.page === "class", growTree(report.matrix.concepts)];
  const rows = isWhole ? report.matrix.students.toSorted(byName) : [held(rowByID.get(current.query.id))];
  const sheets = isWhole ? classSheets(current, report.matrix, report.summary) : [];
  sheets[0]?.firstElementChild.after(caveats(report.concerns) || "");
  document.querySelector("main").before(fill(paper, sheets, rows.map((row) =>
    h("article", { class: "sheet" }, studentSheet(current, { nodes, row, portrait: portraitOf(row.id), concerns: report.concerns, onPaper: true })))));
  for (const sheet of paper.children) sheet.firstElementChild.append(h("small", null, dateline));
});
addEventListener("afterprint", () => fill(paper).remove());
