// What appears over a page: a form that asks before something is changed, and a line of news afterwards.
import { fill, h } from "./dom.js";
import { unsavedNotice } from "./drafts.js";
import { action, button } from "./widgets.js";

/** What had the focus before a form opened. It gets it back even if that form led on to another. */
let origin;

/**
 * Opens a form. Its button, labelled confirm, runs work: a failure shows in the form, and success closes it and runs
 * next, which draws the page again unless it is given. Only the Cancel button discards the draft.
 * Each of others is the label of a further action, and a function that opens its own form. cancelled hears of a cancel.
 */
export function openForm(
  view,
  { title, content, confirm, isDangerous, draft, work, next = () => view.reload(), cancelled, others = [] },
) {
  const outcome = h("div");
  if (!document.querySelector("dialog")) origin = document.activeElement;
  const close = () => {
    if (!dialog.isConnected) return;
    dialog.remove();
    origin?.focus({ preventScroll: true });
  };
  const dismiss = () => {
    close();
    cancelled?.();
  };
  const cancel = () => {
    draft?.clear();
    dismiss();
  };
  const onsubmit = action(outcome, async () => {
    if (!confirm) return;
    const result = await work();
    draft?.clear();
    close();
    if (!view.signal.aborted) await next(result);
  });
  const other = ([label, open]) =>
    button(
      label,
      action(outcome, async () => {
        await open();
        close();
      }),
      { class: "quiet" },
    );
  const dialog = h(
    "dialog",
    { "aria-label": title, oncancel: dismiss },
    h(
      "form",
      { class: "stack", onsubmit },
      h("h2", { dir: "auto" }, title),
      draft && unsavedNotice(draft),
      content,
      outcome,
      h(
        "div",
        { class: "actions" },
        confirm && h("button", { class: isDangerous ? "danger" : "primary" }, confirm),
        button(confirm ? "Cancel" : "Close", cancel, { autofocus: isDangerous && !draft }),
      ),
      others.some(Boolean) && h("div", { class: "others" }, others.filter(Boolean).map(other)),
    ),
  );
  if (view.signal.aborted) return;
  view.signal.addEventListener("abort", close);
  document.body.append(dialog);
  dialog.showModal();
}

/** Makes a small button that opens a form, which may first have to ask the server. Its name says what it acts on. */
export function opener(label, name, open, attributes) {
  let isOpening = false;
  return button(
    label,
    async (event) => {
      event.preventDefault(); // It may be inside a summary.
      if (isOpening) return;
      isOpening = true;
      try {
        await open();
      } catch (error) {
        if (error.name !== "AbortError") announce(`That did not work: ${error.message}.`);
      }
      isOpening = false;
    },
    { class: "quiet", "aria-label": name, ...attributes },
  );
}

let announcing;

/** Says for a few seconds what has just happened. */
export function announce(...content) {
  const [news, duration] = [document.getElementById("news"), 9000];
  fill(news, content);
  clearTimeout(announcing);
  announcing = setTimeout(() => fill(news), duration);
}

/** Says that a change to the marks, tags or students was saved, and where to undo it. */
export const announceChange = (view, text, dataset = view.dataset.name) =>
  announce(text, " ", view.canWrite && h("a", { href: view.link("changes", { dataset }) }, "See or undo"));
