// Controls for choosing among many things by typing their names.
import { fill, h } from "./dom.js";
import { field } from "./widgets.js";
import { byName, matcher, nameOf } from "./words.js";

let lists = 0;

/** Returns the things that pickers offer, such as concepts. A name that none of them has makes a new one. */
export function vocabulary(known) {
  const things = known.toSorted(byName);
  const option = (thing) => h("option", { value: nameOf(thing) });
  const list = h("datalist", { id: `names-${++lists}` }, things.map(option));
  const add = (id) => {
    things.push({ id });
    list.append(option({ id }));
    return things.at(-1);
  };
  const withID = (id) => things.find((thing) => thing.id === id) ?? add(id);
  function named(typed) {
    const isTyped = (text) => text.toLowerCase() === typed.toLowerCase();
    return things.find((thing) => isTyped(nameOf(thing))) ?? things.find((thing) => isTyped(thing.id)) ?? add(typed);
  }
  return { list, withID, named };
}

/**
 * Makes a box to type names in, with a chip for each thing that is chosen or on offer. Its state is kept in the draft
 * under its name. picked hears of each thing that is typed in.
 */
export function picker({ name, label, placeholder, words, offered = [], chosen = [], draft, picked }) {
  const [chips, boxes] = [h("span", { class: "chips" }), new Map()];
  const checked = () => [...boxes].filter(([, box]) => box.checked).map(([id]) => id);
  const save = () => draft.set(name, { ids: checked(), typed: typed.value });

  function offer(thing, note) {
    if (!boxes.has(thing.id)) {
      boxes.set(thing.id, h("input", { type: "checkbox", onchange: save }));
      chips.append(h("label", { class: "chip", dir: "auto" }, boxes.get(thing.id), nameOf(thing)));
    }
    if (note) boxes.get(thing.id).parentElement.append(h("small", null, note));
    return boxes.get(thing.id);
  }

  function takeTyped() {
    const things = namesIn(typed.value).map(words.named);
    if (!things.length) return;
    for (const thing of things) offer(thing).checked = true;
    typed.value = "";
    save();
    for (const thing of things) picked?.(thing);
  }

  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing || !typed.value) return;
    event.preventDefault();
    takeTyped();
  }

  const kept = draft.get(name) ?? { ids: chosen, typed: "" };
  const typed = h("input", {
    name,
    list: words.list.id,
    placeholder,
    "aria-label": label,
    value: kept.typed,
    onkeydown,
    oninput: save,
  });
  for (const thing of offered) offer(thing);
  for (const id of [...chosen, ...kept.ids]) offer(words.withID(id)).checked = kept.ids.includes(id);
  const ids = () => idsIn({ ids: checked(), typed: typed.value }, words);
  return { element: h("div", { class: "chips" }, typed, chips), offer, ids };
}

const namesIn = (text) =>
  text
    .split("|")
    .map((name) => name.trim())
    .filter(Boolean);

/** Returns what a picker's state chooses. A name that is left in its box counts too. */
export const idsIn = ({ ids, typed }, words) => [
  ...new Set([...ids, ...namesIn(typed).map((name) => words.named(name).id)]),
];

/** Says enough of a student or a concept to tell it from another of its name. */
export function fullName(thing) {
  const details = [nameOf(thing) !== thing.id && thing.id, ...(thing.groups ?? [])].filter(Boolean);
  return details.length ? `${nameOf(thing)} (${details.join(", ")})` : nameOf(thing);
}

/** Makes a list to choose one thing from, with a box that narrows it. chosen returns the thing, if there is one. */
export function finder(label, things, onchange) {
  const most = 200;
  const sorted = things.toSorted(byName);
  const list = h("select", { name: "found", size: 6, required: true, "aria-label": label, onchange });
  const show = (search) =>
    fill(
      list,
      sorted
        .filter(matcher(search))
        .slice(0, most)
        .map((thing) => h("option", { value: thing.id }, fullName(thing))),
    );
  const oninput = (event) => {
    show(event.target.value);
    onchange?.();
  };
  show("");
  return {
    element: h(
      "div",
      { class: "finder" },
      field(label, h("input", { type: "search", placeholder: "Search", autocomplete: "off", oninput })),
      list,
    ),
    chosen: () => things.find(({ id }) => id === list.value),
  };
}
