// The bar at the top: the tabs, the sections of the present tab, the choice of dataset, and signing out.
import { endSession } from "./api.js";
import { fill, h } from "./dom.js";
import { signOut } from "./session.js";
import { button, switcher } from "./widgets.js";
import { inNaturalOrder } from "./words.js";

/** Draws the bar, given the pages that the user may see. */
export function showBar(view, pages) {
  const current = pages.find(({ name }) => name === view.page);
  const tabs = pages.filter((page) => page === pages.find(({ tab }) => tab === page.tab));
  const sections = pages.filter(({ tab, section }) => section && tab === current?.tab);
  const link = (page, label) => h("a", { href: view.link(page.name) }, label);
  // A title goes into the browser's history, so it names no student.
  document.title = [current?.section ?? current?.tab, view.dataset?.title, "cogdiag"].filter(Boolean).join(" · ");
  fill(
    document.querySelector("header"),
    h("span", { class: "brand" }, "cogdiag"),
    tabs.length > 0 &&
      h(
        "nav",
        { "aria-label": "Pages" },
        tabs.map((page) => link(page, page.tab)),
      ),
    view.key &&
      h(
        "div",
        { class: "end" },
        datasetChooser(view, current),
        view.dataset && modelChooser(view),
        button("Sign out", () => endSession().finally(signOut), { title: `Signed in as ${view.key.name}` }),
      ),
  );
  const row = fill(
    document.getElementById("sections"),
    sections.map((page) => link(page, page.section)),
  );
  row.hidden = sections.length < 2;
  markCurrent(current);
}

/** Marks a page's tab and section. The sections of another tab are hidden. */
export function markCurrent(page) {
  const [tabs, sections] = [document.querySelector("header nav"), document.getElementById("sections")];
  for (const [row, label] of [
    [tabs, page?.tab],
    [sections, page?.section],
  ]) {
    for (const link of row?.children ?? []) link.ariaCurrent = link.textContent === label ? "page" : null;
  }
  sections.hidden ||= !sections.querySelector("[aria-current]");
}

/** Lets the user choose, if there is a choice. */
function chooser(label, choices, chosen, link) {
  const all = chosen ? choices : [["", "none"], ...choices];
  return (
    all.length > 1 &&
    h(
      "label",
      null,
      label,
      switcher(all, chosen, (name) => location.assign(link(name)), label.toLowerCase()),
    )
  );
}

function datasetChooser(view, current) {
  const choices = view.datasets.map(({ name, title }) => [name, title]).sort(([, a], [, b]) => inNaturalOrder(a, b));
  return chooser("Dataset", choices, view.dataset?.name, (dataset) =>
    view.link(current?.section ? current.name : "class", { dataset }),
  );
}

/** Offers the dataset's own model, and those that belong to no dataset. */
function modelChooser(view) {
  const isAnothers = (name) => name !== view.dataset.name && view.datasets.some((other) => other.name === name);
  const names = view.models.map(({ name }) => name).filter((name) => name === view.model || !isAnothers(name));
  const choices = names.map((name) => [name, name === view.dataset.name ? "Its own" : name]);
  return chooser("Model", choices, view.model, (model) => view.link("class", { model }));
}
