// The lists of all students and all concepts, where any of them can be found and corrected.
import { listAll } from "./api.js";
import { fill, h } from "./dom.js";
import { keptPages } from "./kept.js";
import { entry, field, heading, items, searchBox } from "./widgets.js";
import { byName, matcher, nameOf } from "./words.js";

/** Shows things in order of name, a page at a time, under a box that searches them. */
function searchable(view, noun, things, row) {
  const list = h("div");
  const show = () => {
    const found = things.filter(matcher(view.query.search ?? ""));
    fill(
      list,
      found.length
        ? keptPages(view, "list", noun, 30, found, (some) => items(some.map(row)))
        : h("p", { class: "empty" }, `No ${noun} were found.`),
    );
  };
  const search = searchBox(view.query.search, (text) => {
    view.remember({ search: text, lists: "" });
    show();
  });
  things.sort(byName);
  show();
  return h("section", { class: "card" }, field(`Find ${noun}`, search), list);
}

const nameLink = (view, page, thing) =>
  view.model ? h("a", { href: view.link(page, { id: thing.id }) }, nameOf(thing)) : nameOf(thing);

export async function studentsPage(view) {
  const students = await listAll(`${view.base}/students`, "students", { signal: view.signal });
  const row = (student) =>
    entry(
      nameLink(view, "student", student),
      [student.name && student.name !== student.id && student.id, ...(student.groups ?? [])]
        .filter(Boolean)
        .join(" · "),
      view.editors.student(view, student),
    );
  return h(
    "div",
    { class: "narrow" },
    heading(
      "Students",
      `Edit a student to rename them, change their class or merge two${view.isAdmin ? ", or to erase one" : ""}.`,
    ),
    searchable(view, "students", students, row),
  );
}

export async function conceptsPage(view) {
  const concepts = await listAll(`${view.base}/concepts`, "concepts", { signal: view.signal });
  const names = new Map(concepts.map((concept) => [concept.id, nameOf(concept)]));
  const row = (concept) =>
    entry(
      nameLink(view, "concept", concept),
      concept.parent && `Part of ${names.get(concept.parent)}`,
      view.editors.concept(view, concept),
    );
  return h(
    "div",
    { class: "narrow" },
    heading("Concepts", "Edit a concept to rename it, to put it under a topic, or to merge two that are the same."),
    searchable(view, "concepts", concepts, row),
  );
}
