// The list of quizzes, where one is renamed, dated or deleted.
import { call, path } from "./api.js";
import { announceChange, opener, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { keptPages } from "./kept.js";
import { entry, field, heading, items } from "./widgets.js";
import { byName, count, day } from "./words.js";

const routeOf = (view, quiz) => view.base + path`/quizzes/${quiz.id}`;

/** An undated quiz sorts as the latest, so that it is seen. */
const lastSat = ({ sittings }) =>
  sittings
    .map(({ date }) => date ?? "9999")
    .sort()
    .at(-1) ?? "";

const whoSat = ({ groups, attempt }) =>
  [groups.join(", "), attempt > 1 && `try ${attempt}`].filter(Boolean).join(" · ");

export async function quizzesPage(view) {
  const { quizzes } = await call("GET", `${view.base}/quizzes`, { signal: view.signal });
  quizzes.sort((a, b) => lastSat(b).localeCompare(lastSat(a)) || byName(a, b));
  return h(
    "div",
    { class: "narrow" },
    heading(
      "Quizzes",
      "The latest first. To correct one mark, open the student’s page. To correct many, upload the sheet again.",
    ),
    quizzes.length
      ? keptPages(view, "list", "quizzes", 15, quizzes, (some) =>
          h(
            "div",
            { class: "stack" },
            some.map((quiz) => quizCard(view, quiz)),
          ),
        )
      : h("p", { class: "card empty" }, "There are none yet. Each sheet with a row for each student becomes a quiz."),
  );
}

function quizCard(view, quiz) {
  const untagged = quiz.questions.filter(({ concepts }) => !concepts.length).length;
  const sittingRow = (sitting) => {
    const when = sitting.date ? day(sitting.date) : "No date";
    return entry(
      when,
      [count(sitting.students, "student"), count(sitting.responses, "mark"), whoSat(sitting)]
        .filter(Boolean)
        .join(" · "),
      quiz.sittings.length > 1 &&
        opener("Delete", `Delete the sitting of ${quiz.name}: ${when}`, () => deleteQuiz(view, quiz, sitting)),
    );
  };
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "entry" },
      h(
        "div",
        null,
        h("h2", { dir: "auto" }, quiz.name),
        h("small", null, count(quiz.questions.length, "question"), untagged > 0 && `, ${untagged} with no concept`),
      ),
      h(
        "div",
        { class: "buttons" },
        h(
          "a",
          { class: "button quiet", href: view.link("tags", { of: quiz.id }), "aria-label": `Tags of ${quiz.name}` },
          "Tags",
        ),
        opener("Edit", `Edit ${quiz.name}`, () => editQuiz(view, quiz)),
        opener("Delete", `Delete ${quiz.name}`, () => deleteQuiz(view, quiz)),
      ),
    ),
    items(quiz.sittings.map(sittingRow)),
  );
}

function editQuiz(view, quiz) {
  const draft = draftOf(view, `quiz ${quiz.id}`);
  const name = draft.keep(
    h("input", { name: "name", value: quiz.name, required: true, autocomplete: "off", dir: "auto" }),
  );
  const dates = quiz.sittings.map(({ id, date }) =>
    draft.keep(h("input", { name: `date ${id}`, type: "date", value: date })),
  );
  openForm(view, {
    title: `Edit ${quiz.name}`,
    content: [
      field("Name", name),
      quiz.sittings.map((sitting, i) => field("When was it sat?", dates[i], whoSat(sitting))),
    ],
    confirm: "Save",
    draft,
    async work() {
      const sittings = quiz.sittings.flatMap(({ id, date = "" }, i) =>
        dates[i].value === date ? [] : { id, date: dates[i].value },
      );
      await call("PATCH", routeOf(view, quiz), { body: { name: name.value, sittings } });
      announceChange(view, "The quiz is saved.");
    },
  });
}

function deleteQuiz(view, quiz, sitting) {
  const marks = (sitting ? [sitting] : quiz.sittings).reduce((sum, { responses }) => sum + responses, 0);
  openForm(view, {
    title: sitting ? `Delete this sitting of ${quiz.name}?` : `Delete ${quiz.name}?`,
    content: h("p", null, `That removes ${count(marks, "mark")}. The students stay, and you can undo it.`),
    confirm: "Delete it",
    isDangerous: true,
    async work() {
      const { removed_responses: removed } = await call("DELETE", routeOf(view, quiz), {
        query: { sitting: sitting?.id },
      });
      if (view.query.quiz === quiz.id) view.remember({ quiz: "" });
      announceChange(view, `Deleted, with ${count(removed, "mark")}.`);
    },
  });
}
