// Links to students, concepts and exercises, and buttons that download them. A report lacks some of these pages.
import { fill, h } from "./dom.js";
import { keptDisclosure } from "./kept.js";
import { action, button, muted } from "./widgets.js";
import { inNaturalOrder, number, withoutField } from "./words.js";

const linkTo = (view, page, parameters, label) =>
  h(view.has(page) ? "a" : "span", { href: view.has(page) && view.link(page, parameters), dir: "auto" }, label);

export const exerciseLink = (view, id, label = id) => linkTo(view, "exercise", { id }, label);

export const conceptLink = (view, id, label) => linkTo(view, "concept", { id }, label);

/** concept is the one that the teacher is looking at, which the student's page then begins its practice with. */
export const studentLink = (view, id, label, concept) => linkTo(view, "student", { id, concept }, label);

/** Lists students by name. The server may send only the first of them, and a long list is folded, except on paper. */
export function studentList(view, key, { ids, total }, label, concept) {
  const [shown, wholeClass] = [10, 32];
  const links = ids
    .map((id) => [id, label(id)])
    .sort(([, a], [, b]) => inNaturalOrder(a, b))
    .map(([id, name]) => h("li", null, studentLink(view, id, name, concept)));
  const names = (some) => some.length > 0 && h("ul", { class: "names" }, some);
  const unnamed =
    total > ids.length &&
    muted(
      `And ${number(total - ids.length)} more.`,
      view.source.groups?.length > 0 && " Pick a class to see them all.",
    );
  if (view.onPaper || total <= wholeClass) return [names(links), unnamed];
  const more = `${number(total - shown)} more`;
  return [names(links.slice(0, shown)), keptDisclosure(view, key, more, () => [names(links.slice(shown)), unnamed])];
}

/** Makes buttons that each save a file, given as their labels and the functions that do it. */
export function downloadButtons(...downloads) {
  const place = h("div", { class: "download-failure" });
  const save = (work) =>
    action(place, async () => {
      fill(place);
      await work().catch((error) => Promise.reject(withoutField(error)));
    });
  return [downloads.map(([label, work]) => button(label, save(work), { class: "download" })), place];
}
