// The forms that rename a student, merge two who are one, and erase one.
import { call, listAll, path } from "./api.js";
import { moment } from "./dates.js";
import { announce, announceChange, openForm } from "./dialog.js";
import { fill, h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { finder, fullName, picker, vocabulary } from "./pickers.js";
import { entry, field, items, latest, muted, notice } from "./widgets.js";
import { count, nameOf } from "./words.js";

const routeOf = (view, id) => view.base + path`/students/${id}`;

export async function editStudent(view, id) {
  const student = await call("GET", routeOf(view, id), { signal: view.signal });
  const draft = draftOf(view, `student ${id}`);
  const name = draft.keep(
    h("input", { name: "name", value: nameOf(student), required: true, autocomplete: "off", dir: "auto" }),
  );
  const words = vocabulary(view.dataset.groups.map((group) => ({ id: group.name })));
  const groups = picker({
    name: "groups",
    label: "Add a class or group",
    placeholder: "Type a class",
    words,
    chosen: student.groups ?? [],
    draft,
  });
  openForm(view, {
    title: `Edit ${nameOf(student)}`,
    content: [
      field("Name", name, "A sheet that has the old name will still find this student."),
      h("div", { class: "field" }, h("span", null, "Classes and groups"), groups.element, words.list),
    ],
    confirm: "Save",
    draft,
    async work() {
      const change = { id, name: name.value === nameOf(student) ? undefined : name.value, groups: groups.ids() };
      await call("PATCH", view.base, { body: { students: [change] } });
      announceChange(view, "The student is saved.");
    },
    others: [
      ["Merge with another student…", () => mergeStudent(view, student)],
      view.runsServer && ["Who has looked…", () => showReaders(view, student)],
      view.isAdmin && ["Erase…", () => eraseStudent(view, student)],
    ],
  });
}

async function mergeStudent(view, student) {
  const everyone = await listAll(`${view.base}/students`, "students", { signal: view.signal });
  const preview = h("div", { class: "stack", "aria-live": "polite" });
  const prefer = h("select", { name: "prefer", required: true });
  const keepsOtherName = h("input", { type: "checkbox", name: "other_name", onchange: () => showPreview() });
  const keptAndLost = () => (keepsOtherName.checked ? [other.chosen(), student] : [student, other.chosen()]);
  function merge(options) {
    const [kept, lost] = keptAndLost();
    const body = { student: lost.id, prefer: prefer.value || undefined };
    return call("POST", `${routeOf(view, kept.id)}/merge`, { body, ...options });
  }
  const showPreview = latest(view, preview, async (signal) => {
    fill(prefer);
    fill(preview);
    if (!other.chosen()) return;
    const [kept, lost] = keptAndLost().map(fullName);
    try {
      const { moved_responses: moved } = await merge({ query: { dry_run: true }, signal });
      fill(preview, h("p", null, `${count(moved, "mark")} will move from ${lost} to ${kept}.`));
    } catch (error) {
      if (error.code !== "merge_marks_differ") throw error;
      const choices = [
        ["", "Choose…"],
        ["kept", `Keep those of ${kept}`],
        ["other", `Keep those of ${lost}`],
      ];
      fill(
        prefer,
        choices.map(([value, label]) => h("option", { value }, label)),
      );
      fill(preview, notice([error.message]), field("Where their marks differ", prefer));
    }
  });
  const other = finder(
    "Who is the same student?",
    everyone.filter(({ id }) => id !== student.id),
    showPreview,
  );
  openForm(view, {
    title: `Merge ${nameOf(student)} with another`,
    content: [
      muted("For a child who is listed twice. One name stays, with the marks and classes of both. You can undo it."),
      other.element,
      h("label", { class: "check" }, keepsOtherName, `Keep the other’s name, and not ${nameOf(student)}`),
      preview,
    ],
    confirm: "Merge them",
    work: () => merge().then(() => announceChange(view, "The two are now one student.")),
    // The page of the student who has gone is no place to stay.
    next: () => view.reload(view.page === "student" ? { id: keptAndLost()[0].id } : undefined),
  });
}

async function showReaders(view, student) {
  const { readers } = await call("GET", `${routeOf(view, student.id)}/readers`, { signal: view.signal });
  const row = ({ name, key, last }) => entry(name || key, `Most recently on ${moment(last)}`);
  const content = readers.length ? items(readers.map(row)) : muted("Nobody yet.");
  openForm(view, { title: `Who has looked at ${nameOf(student)}`, content });
}

function eraseStudent(view, student) {
  const sure = h("input", { type: "checkbox", required: true });
  openForm(view, {
    title: `Erase ${fullName(student)}?`,
    content: [
      h(
        "p",
        null,
        "Their name and all their marks go for good. No undo brings them back. " +
          "Backups that you have downloaded still hold them.",
      ),
      h("label", { class: "check" }, sure, "I understand that this cannot be undone"),
    ],
    confirm: "Erase for good",
    isDangerous: true,
    work: () => call("DELETE", routeOf(view, student.id)),
    next: ({ warnings }) => reportErasure(view, "The student is erased", warnings, view.link("students")),
  });
}

/** Says what an erasure could not reach, if anything, and then goes to an address. */
export function reportErasure(view, title, warnings, address) {
  const leave = () => {
    // The page of what has gone is no place to come back to.
    history.replaceState(null, "", address);
    dispatchEvent(new HashChangeEvent("hashchange"));
    announce(`${title}.`);
  };
  if (!warnings?.length) return leave();
  return openForm(view, {
    title,
    content: [h("p", null, "There is more to do:"), notice(warnings)],
    confirm: "Go on",
    work() {},
    next: leave,
    cancelled: leave,
  });
}
