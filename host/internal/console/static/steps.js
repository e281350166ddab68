import { h } from "./dom.js";

/** Shows the way from a file to a model. */
export function steps(view, current) {
  const all = { upload: "Upload answers", tags: "Tag exercises", train: "Train" };
  return h("nav", { "aria-label": "Steps" }, h("ol", { class: "steps" }, Object.entries(all).map(([page, label]) =>
    h("li", null, h("a", { href: view.dataset && view.link(page), "aria-current": page === current && "step" }, label)))));
}
