// The start of a report: the class, concept and student pages, on data that is inside the file.
import { classPage } from "./class.js";
import { conceptPage } from "./concept.js";
import { fill, h } from "./dom.js";
import { profileOf } from "./profile.js";
import { route } from "./router.js";
import { classSheets, printAs, studentSheets } from "./sheets.js";
import { studentPage } from "./student.js";
import { growTree } from "./tree.js";
import { pair } from "./veil.js";
import { button } from "./widgets.js";
import { byName, conceptLabeller, day, days, labeller, listOf } from "./words.js";

const report = JSON.parse(document.getElementById("report").textContent);
const { concepts, students } = report.matrix;
const studentName = labeller(students);
const rowByID = new Map(students.map((row) => [row.id, { ...row, name: row.name && studentName(row.id) }]));
const isOfClass = students.length > 1;

function held(thing) {
  if (!thing) throw new Error("the report does not have it; check the address");
  return thing;
}

/** The file has a list for each field of an answer, and the pages take an object for each answer. */
function rowsOf(columns) {
  const fields = Object.entries(columns);
  return columns.exercise.map((_, i) => Object.fromEntries(fields.map(([name, values]) => [name, values[i]])));
}

const limits = [
  report.topics && listOf(report.topics),
  report.quiz,
  days(report.since, report.until) && `answers ${days(report.since, report.until)}`,
];

const inlined = {
  title: report.title,
  made: report.made,
  scope: limits.some(Boolean) && `Only ${limits.filter(Boolean).join(", ")}`,
  isForParent: !isOfClass,
  listsAnswers: Boolean(report.topics),
  concepts: concepts.length,
  conceptList: async () => concepts,
  roster: async () => [...students],
  plan: async (concept) => !concept && report.plan,
  matrix: async (ids) => ({ concepts, students: ids.map((id) => held(rowByID.get(id))) }),
  needs: async (id) => held(report.needs[id]),
  portrait: (id) => ({
    ...held(report.portraits[id]),
    answers: rowsOf(report.answers[id]),
    exercises: report.exercises,
    labels: report.labels,
  }),
};

/** The class page prints with a sheet for each student. */
function allSheets(view) {
  const [rows, nodes] = [[...rowByID.values()].sort(byName), growTree(concepts)];
  return [
    classSheets({ view, plan: report.plan, studentName, conceptName: conceptLabeller(concepts) }, rows, nodes),
    rows.map((row) => studentSheets(profileOf(view, nodes, row, inlined.portrait(row.id)))),
  ];
}

// A report never changes, so a student's place in it is a token that lasts.
[...rowByID.keys()].forEach((id, place) => pair(String(place + 1), id));

route(
  isOfClass ? { class: classPage, concept: conceptPage, student: studentPage } : { student: studentPage },
  (view) => {
    view.source = inlined;
    if (!isOfClass) [view.query.id] = rowByID.keys();
    if (view.page === "class") printAs(view, allSheets);
    fill(
      document.querySelector("header"),
      h("span", { class: "brand" }, "cogdiag"),
      isOfClass && h("nav", null, h("a", { href: "#class", "aria-current": view.page === "class" && "page" }, "Class")),
      h(
        "div",
        { class: "end" },
        h("small", null, `Made on ${day(report.made)}`),
        button(view.page === "class" ? "Print all" : "Print", () => print()),
      ),
    );
  },
);
