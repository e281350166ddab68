// The bar at the top: the tabs, the sections of the present tab, the choice of dataset, and signing out.
import { endSession } from "./api.js";
import { arrange, h } from "./dom.js";
import { signOut } from "./session.js";
import { button, switcher } from "./widgets.js";
import { inNaturalOrder } from "./words.js";

// The bar keeps its parts from page to page. A click is lost if a part is replaced while the mouse is down on it.
const brand = h("span", { class: "brand" }, "cogdiag");
const tabRow = h("nav", { "aria-label": "Pages" });
const sectionRow = document.getElementById("sections");
const end = h("div", { class: "end" });
const signOutButton = button("Sign out", () => endSession().finally(signOut));

/** Draws the bar, given the pages that the user may see. */
export function showBar(view, pages) {
  const current = pages.find(({ name }) => name === view.page);
  const tabs = pages.filter((page) => page === pages.find(({ tab }) => tab === page.tab));
  const sections = pages.filter(({ tab, section }) => section && tab === current?.tab);
  // A title goes into the browser's history, so it names no student.
  document.title = [current?.section ?? current?.tab, view.dataset?.title, "cogdiag"].filter(Boolean).join(" · ");
  showLinks(tabRow, view, tabs, (page) => page.tab);
  showLinks(sectionRow, view, sections, (page) => page.section);
  sectionRow.hidden = sections.length < 2;
  if (view.key) {
    signOutButton.title = `Signed in as ${view.key.name}`;
    arrange(end, datasetChooser(view, current), view.dataset && modelChooser(view), signOutButton);
  }
  arrange(document.querySelector("header"), brand, tabs.length > 0 && tabRow, view.key && end);
  markCurrent(current);
}

/** Gives a row a link to each page. It uses again the link that has the page's label, if there is one. */
function showLinks(row, view, pages, labelOf) {
  const links = pages.map((page) => {
    const label = labelOf(page);
    const link = [...row.children].find(({ textContent }) => textContent === label) ?? h("a", null, label);
    link.href = view.link(page.name);
    return link;
  });
  arrange(row, links);
}

/** Marks a page's tab and section. The sections of another tab are hidden. */
export function markCurrent(page) {
  for (const [row, label] of [
    [tabRow, page?.tab],
    [sectionRow, page?.section],
  ]) {
    for (const link of row.children) link.ariaCurrent = link.textContent === label ? "page" : null;
  }
  sectionRow.hidden ||= !sectionRow.querySelector("[aria-current]");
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
