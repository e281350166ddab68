// Parts that several pages share.
import { fill, h } from "./dom.js";
import { number, sentence } from "./words.js";

export const heading = (title, subtitle, ...actions) =>
  h(
    "div",
    { class: "heading" },
    h("div", null, h("h1", { dir: "auto" }, title), subtitle && h("p", { class: "muted" }, subtitle)),
    actions,
  );

export const card = (title, ...content) => h("section", { class: "card" }, h("h2", null, title), content);

export const muted = (...content) => h("p", { class: "muted" }, content);

export const notice = (sentences) =>
  sentences?.length > 0 &&
  h(
    "ul",
    { class: "notice" },
    sentences.map((text) => h("li", null, sentence(text))),
  );

/** Shows an error. One that may pass gets a button to retry, which the frame presses when a lost server is back. */
export const failure = (error, retry) =>
  h(
    "p",
    { class: "failure", role: "alert" },
    sentence(error.message),
    retry && error.isPassing && button("Try again", retry, { class: "retry" }),
  );

export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", null, label), control, hint && h("small", null, hint));

export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

export const checkbox = (label, checked, change) =>
  h(
    "label",
    { class: "check" },
    h("input", { type: "checkbox", checked, onchange: (event) => change(event.target.checked) }),
    label,
  );

/** Makes a list to choose from. Each choice is a value and its label. */
export const select = (choices, chosen, attributes) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

export function searchBox(value, change) {
  const pause = 150;
  let timer;
  const oninput = (event) => {
    clearTimeout(timer);
    timer = setTimeout(change, pause, event.target.value);
  };
  return h("input", { type: "search", value, oninput, autocomplete: "off" });
}

/**
 * Makes a list whose choice replaces the page. With the keyboard it waits, as each key on the way changes the choice.
 */
export function switcher(choices, chosen, choose, id) {
  const typingPause = 700;
  let [timer, pause] = [undefined, 0];
  const settle = (list) => {
    clearTimeout(timer);
    timer = setTimeout(() => list.isConnected && list.value !== (chosen ?? "") && choose(list.value), pause);
  };
  return select(choices, chosen, {
    id,
    onpointerdown: () => (pause = 0),
    onkeydown(event) {
      pause = typingPause;
      settle(event.target);
    },
    onchange: (event) => settle(event.target),
  });
}

/** Shows big figures, each given as its value and what it counts. */
export const tiles = (...figures) =>
  h(
    "dl",
    { class: "tiles" },
    figures.map(([value, label]) => h("div", null, h("dt", null, label), h("dd", null, value))),
  );

/** Makes a row of a list: a title over a line of detail, with any buttons beside them. */
export const entry = (title, detail, ...buttons) =>
  h(
    "div",
    { class: "entry" },
    h("div", null, h("p", { dir: "auto" }, title), detail && h("p", { class: "muted" }, detail)),
    h("div", { class: "buttons" }, buttons),
  );

export const items = (rows) =>
  h(
    "ul",
    { class: "items" },
    rows.map((row) => h("li", null, row)),
  );

/** Makes a table whose first cell heads each row. On a phone a row stacks its cells under their columns' names. */
export const table = (columns, rows) =>
  h(
    "table",
    { class: "list" },
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        columns.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      null,
      rows.map(([first, ...rest]) =>
        h(
          "tr",
          null,
          h("th", { scope: "row" }, first),
          rest.map((cell, i) => h("td", { "data-column": columns[i + 1] }, cell)),
        ),
      ),
    ),
  );

/** Makes a section that is filled when it is first opened. */
export function disclosure(summary, content, attributes) {
  const body = h("div");
  const ontoggle = () => body.hasChildNodes() || fill(body, content());
  return h("details", { ...attributes, ontoggle }, h("summary", null, summary), body);
}

/** Steps through a long list. Its buttons stay in the page, so that they keep the focus. */
export function pager(noun, size, move) {
  let [from, total] = [0, 0];
  const step = (by) => () => from + by >= 0 && from + by < total && move(from + by);
  const back = button("‹", step(-size), { "aria-label": `Earlier ${noun}` });
  const forward = button("›", step(size), { "aria-label": `Later ${noun}` });
  const place = h("span", { "aria-live": "polite" });
  const element = h("div", { class: "pager", hidden: true }, place, back, forward);
  /** Shows the page that starts at wanted, or the last if the list is shorter, and returns its bounds. */
  const turn = (wanted, length) => {
    total = length;
    from = size * Math.max(0, Math.min(Math.floor(wanted / size) || 0, Math.ceil(total / size) - 1));
    element.hidden = total <= size;
    place.textContent = `${number(from + 1)}–${number(Math.min(total, from + size))} of ${number(total)} ${noun}`;
    back.setAttribute("aria-disabled", from === 0);
    forward.setAttribute("aria-disabled", from + size >= total);
    return [from, from + size];
  };
  return { element, turn };
}

/** Shows items a page at a time, starting with the page that has the item at first. */
export function paged(noun, size, items, draw, first = 0) {
  const body = h("div");
  const show = (from) => fill(body, draw(items.slice(...pages.turn(from, items.length))));
  const pages = pager(noun, size, show);
  show(first);
  return [body, pages.element];
}

/** Returns a function that runs work and shows any failure in place. A run aborts the one before it. */
export function latest(view, place, work) {
  let running;
  return async function run() {
    running?.abort();
    running = new AbortController();
    const signal = AbortSignal.any([view.signal, running.signal]);
    place.setAttribute("aria-busy", "true");
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) fill(place, failure(error, run));
    }
    if (!signal.aborted) place.removeAttribute("aria-busy");
  };
}

/** Returns a listener that runs work, once at a time, and shows any failure in place. What was typed stays as it is. */
export function action(place, work) {
  return async (event) => {
    event.preventDefault();
    if (place.hasAttribute("aria-busy")) return;
    place.setAttribute("aria-busy", "true");
    place.querySelector(":scope > .failure")?.remove();
    try {
      await work(event);
    } catch (error) {
      fill(place, failure(error));
    }
    place.removeAttribute("aria-busy");
  };
}

/** Shows some text that is to be pasted elsewhere, with a button that copies it. */
export function copyable(label, text, hint) {
  const box = h("input", { class: "secret", readonly: true, value: text, onfocus: () => box.select() });
  const copied = h("div", { role: "status" });
  const copy = action(copied, async () => {
    await navigator.clipboard.writeText(text);
    fill(copied, muted("It is copied."));
  });
  return h(
    "div",
    null,
    h("div", { class: "with-button" }, field(label, box, hint), navigator.clipboard && button("Copy", copy)),
    copied,
  );
}
