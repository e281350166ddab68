// States what an upload would change, a sheet at a time, and lets the user overrule it.
import { listAll } from "./api.js";
import { dateOf } from "./dates.js";
import { opener, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { finder } from "./pickers.js";
import { button, card, disclosure, field, muted, paged, switcher, table, tiles } from "./widgets.js";
import { count, listOf, number, sentence } from "./words.js";

const decisions = {
  new_quiz: "New quiz",
  new_sitting: "Another sitting",
  correction: "Corrections",
  repeat: "Already saved",
  skipped: "Left out",
  open: "Not settled yet",
};

export function sayTally({ added_responses: added, changed_responses: changed, removed_responses: removed }) {
  const parts = [
    [added, "adds"],
    [changed, "changes"],
    [removed, "removes"],
  ].filter(([marks]) => marks > 0);
  return listOf(parts.map(([marks, verb]) => `${verb} ${count(marks, "mark")}`)) || "changes no marks";
}

export const outOf = (mark) => `${mark.score.toLocaleString("en")} of ${mark.max_score.toLocaleString("en")}`;

/** base is the route of the dataset, unless it is new. What the user says goes into upload.answers. */
export function statement({ view, base, reading, upload, reread }) {
  const overrule = (id, value) => {
    upload.answers.set(id, value);
    reread();
  };
  const overruleSheet = (sheet, value) => {
    // What was answered before may no longer apply.
    upload.asked = upload.asked.filter((question) => question.sheet !== sheet.key);
    overrule(`quiz:${sheet.key}`, value);
  };
  const overruleRow = (sheet, row, value) => {
    const id = `student:${sheet.key}:${row.row}`;
    upload.asked = upload.asked.filter((question) => question.id !== id);
    overrule(id, value);
  };
  const { read, sheets, notes } = reading;
  const otherNotes = notes.filter((note) => !sheets.some(({ text }) => text === note));
  return [
    !sheets.length &&
      card(
        "What was read",
        tiles(
          [number(read.students), "Students"],
          [number(read.exercises), "Exercises"],
          [number(read.concepts), "Concepts"],
          [number(read.responses), "Marks"],
        ),
      ),
    sheets.map((sheet) =>
      h(
        "section",
        { class: "card" },
        h(
          "div",
          { class: "spread" },
          h("h2", { dir: "auto" }, sheet.place),
          h("span", { class: "badge badge-d" }, decisions[sheet.decision]),
        ),
        sheet.decision !== "open" && [
          h("p", null, sentence(sheet.text.replace(`${sheet.place}: `, ""))),
          figures(sheet),
        ],
        h("div", { class: "fields" }, nameAndDate(sheet, upload.answers), otherChoices(sheet, overruleSheet)),
        changedMarks(sheet),
        students(sheet, (row) =>
          opener("Change", `Change who ${row.written} is`, () =>
            chooseStudent(view, base, row, (value) => overruleRow(sheet, row, value)),
          ),
        ),
        fullMarks(sheet),
      ),
    ),
    otherNotes.length > 0 &&
      card(
        "How it was read",
        h(
          "ul",
          { class: "notes" },
          otherNotes.map((note) => h("li", { dir: "auto" }, sentence(note))),
        ),
      ),
  ];
}

function figures(sheet) {
  const all = [
    [sheet.matched_students, "Students you have"],
    [sheet.new_students, "New students"],
    [sheet.added_responses, "New marks"],
    [sheet.changed_responses, "Changed marks"],
    [sheet.removed_responses, "Removed marks"],
    [sheet.unchanged_responses, "Marks you have"],
  ];
  const some = all.filter(([value]) => value > 0).map(([value, label]) => [number(value), label]);
  return some.length > 0 && tiles(...some);
}

function nameAndDate(sheet, answers) {
  const box = (kind, stated, attributes) => {
    const id = `${kind}:${sheet.key}`;
    const oninput = ({ target }) => (target.value.trim() ? answers.set(id, target.value) : answers.delete(id));
    return h("input", { name: id, value: answers.get(id) ?? stated, oninput, ...attributes });
  };
  const date = box("date", sheet.date, { type: "date" });
  const today = button("Today", () => {
    date.value = dateOf(Date.now());
    date.dispatchEvent(new Event("input"));
  });
  return [
    sheet.decision === "new_quiz" &&
      field("Name of the quiz", box("name", sheet.quiz_name, { autocomplete: "off", dir: "auto" })),
    ["new_quiz", "new_sitting"].includes(sheet.decision) &&
      h("div", { class: "with-button" }, field("When was it sat?", date, "Dates let you see progress."), today),
  ];
}

function otherChoices(sheet, overrule) {
  if (sheet.decision === "open" || !sheet.choices.length) return false;
  const choices = [
    ["", "Take it as something else…"],
    ...sheet.choices.map(({ value, label }) => [value, sentence(label).slice(0, -1)]),
  ];
  return field(
    "Not right?",
    switcher(choices, "", (value) => overrule(sheet, value)),
  );
}

function changedMarks({ marks, columns, changed_responses: changed, removed_responses: removed }) {
  const headings = new Map(columns.map(({ exercise, heading }) => [exercise, heading]));
  const row = ({ name, exercise, from, to }) => [
    name,
    headings.get(exercise) ?? exercise,
    from ? outOf(from) : "None",
    to ? outOf(to) : "Removed",
  ];
  return (
    marks.length > 0 && [
      h("h3", null, "Marks that change"),
      paged("marks", 10, marks, (some) => table(["Student", "Question", "Was", "Becomes"], some.map(row))),
      marks.length < changed + removed && muted(`These are the first ${number(marks.length)}.`),
    ]
  );
}

function students(sheet, changeButton) {
  const statuses = { new: "A new student", skipped: "Left out", open: "Not settled yet" };
  const who = ({ status, name, joins }) =>
    (statuses[status] ?? name) + (joins ? `, who joins ${joins.join(", ")}` : "");
  const rows = sheet.students.toSorted((a, b) => (a.status === "matched") - (b.status === "matched"));
  const draw = (some) =>
    table(
      ["On the sheet", "Taken as"],
      some.map((row) => [row.written, h("div", { class: "spread" }, who(row), changeButton(row))]),
    );
  // A few newcomers among known students may be misspellings.
  const newcomers =
    sheet.matched_students > 0 && sheet.students.filter(({ status }) => status === "new").map(({ written }) => written);
  return (
    rows.length > 0 && [
      newcomers.length > 0 &&
        h("p", { class: "clamped", dir: "auto" }, h("strong", null, "New: "), newcomers.join("; ")),
      disclosure("Who is who", () => paged("students", 30, rows, draw)),
    ]
  );
}

function fullMarks(sheet) {
  const row = ({ heading, max_score: now, was_max_score: was }) => [
    heading,
    was ? `${number(now)} (was ${number(was)})` : number(now),
  ];
  const draw = (some) => table(["Question", "Out of"], some.map(row));
  const isRemarked = sheet.columns.some((column) => column.was_max_score);
  return (
    sheet.columns.length > 0 &&
    disclosure(
      `${count(sheet.columns.length, "question")}, and their full marks`,
      () => paged("questions", 30, sheet.columns, draw),
      { open: isRemarked },
    )
  );
}

async function chooseStudent(view, base, row, choose) {
  const known = base ? await listAll(`${base}/students`, "students", { signal: view.signal }) : [];
  const student = finder("A student whom you have", known);
  openForm(view, {
    title: `Who is ${row.written}?`,
    content: known.length > 0 && student.element,
    confirm: known.length > 0 && "It is this student",
    work: () => choose(`same:${student.chosen().id}`),
    next() {},
    others: [
      ["A new student", () => choose("new")],
      ["Leave this row out", () => choose("skip")],
    ],
  });
}
