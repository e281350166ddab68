// Buttons that correct a mark, a student, a concept or an exercise's tags where it is shown. Pages find them in
// view.editors, which a reader and a report do not have.
import { call, listAll, path } from "./api.js";
import { announceChange, opener, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { editConcept } from "./edit-concept.js";
import { editStudent } from "./edit-student.js";
import { picker, vocabulary } from "./pickers.js";
import { field, muted } from "./widgets.js";
import { day, nameOf } from "./words.js";

export const editors = {
  mark: (view, { student, answer }) =>
    answer.id &&
    opener("Edit", `Edit the mark for ${answer.label ?? answer.exercise}`, () => editMark(view, student, answer)),
  student: (view, student) => opener("Edit", `Edit ${nameOf(student)}`, () => editStudent(view, student.id)),
  concept: (view, concept) => opener("Edit", `Edit ${nameOf(concept)}`, () => editConcept(view, concept.id)),
  tags: (view, exercise) =>
    opener("Edit", `Edit the concepts of ${exercise.label ?? exercise.id}`, () => editTags(view, exercise)),
};

function editMark(view, student, answer) {
  const route = view.base + path`/students/${student}/responses/${answer.id}`;
  const draft = draftOf(view, `mark ${answer.id}`);
  const box = (name, value) =>
    draft.keep(h("input", { name, value, type: "number", inputmode: "decimal", min: 0, step: "any", required: true }));
  const [mark, fullMarks] = [box("mark", answer.mark ?? answer.score), box("full_marks", answer.max_score ?? 1)];
  const remove = () =>
    openForm(view, {
      title: `Remove the mark for ${answer.label ?? answer.exercise}?`,
      content: h("p", null, "It will count as never answered, and not as wrong. You can undo this."),
      confirm: "Remove it",
      isDangerous: true,
      work: () => call("DELETE", route).then(() => announceChange(view, "The mark is removed.")),
    });
  openForm(view, {
    title: `Correct the mark for ${answer.label ?? answer.exercise}`,
    content: [
      answer.day && muted(`Answered on ${day(answer.day)}.`),
      h("div", { class: "pair" }, field("Mark", mark), field("Out of", fullMarks)),
    ],
    confirm: "Save",
    draft,
    async work() {
      if (mark.valueAsNumber > fullMarks.valueAsNumber) {
        throw new Error(`${mark.value} is more than the ${fullMarks.value} that the question is out of`);
      }
      await call("PATCH", route, { body: { score: mark.valueAsNumber, max_score: fullMarks.valueAsNumber } });
      announceChange(view, "The mark is corrected.");
    },
    others: [["Remove this mark…", remove]],
  });
  mark.select();
}

async function editTags(view, { id, label = id }) {
  const { base, signal } = view;
  const [
    {
      exercises: [exercise],
    },
    concepts,
  ] = await Promise.all([
    call("GET", `${base}/exercises`, { query: { exercise: id }, signal }),
    listAll(`${base}/concepts`, "concepts", { signal }),
  ]);
  const [draft, words] = [draftOf(view, `exercise ${id}`), vocabulary(concepts)];
  const tags = picker({
    name: "concepts",
    label: "Add a concept",
    placeholder: "Type a concept",
    words,
    chosen: exercise.concepts ?? [],
    draft,
  });
  const wording = draft.keep(h("textarea", { name: "text", rows: 3, dir: "auto" }, exercise.text));
  openForm(view, {
    title: `What ${label} tests`,
    content: [
      muted("Untick a concept to take it off. A new name makes a new concept."),
      tags.element,
      words.list,
      field("Its wording", wording),
    ],
    confirm: "Save",
    draft,
    async work() {
      await call("PATCH", base, { body: { exercises: [{ id, concepts: tags.ids(), text: wording.value }] } });
      announceChange(view, `${label} is saved.`);
    },
  });
}
