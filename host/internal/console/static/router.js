// Shows the page that the address names, as in #student?id=007.
//
// A page is an async function from a view to its content. The view has the page's query, its source of data, a signal
// that aborts when the user leaves, and the means to link to other pages.
import { fill, h } from "./dom.js";
import { failure, heading } from "./widgets.js";

/** These parameters go with every link, unless it sets them. */
const sticky = ["dataset", "model", "group"];

function address(page, query) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#${page}${search && "?"}${search}`;
}

/** Starts showing pages. prepare completes each view with its source, and may name another page to show. */
export function route(pages, prepare) {
  const main = document.querySelector("main");
  let visit;

  async function show(focusID) {
    visit?.abort();
    const { signal } = (visit = new AbortController());
    const [name, search] = location.hash.slice(1).split("?");
    const query = Object.fromEntries(new URLSearchParams(search));
    const view = {
      page: Object.hasOwn(pages, name) ? name : Object.keys(pages)[0],
      query,
      signal,
      has: (page) => page in pages,
      link: (page, parameters) => address(page, { ...Object.fromEntries(sticky.map((key) => [key, query[key]])), ...parameters }),
      /** Puts changes in the address, so that coming back finds the page as it was left. */
      remember: (changes) => signal.aborted || history.replaceState(null, "", address(view.page, Object.assign(query, changes))),
      reload(changes) {
        view.remember(changes);
        return show(document.activeElement.id);
      },
    };
    main.setAttribute("aria-busy", "true");
    let content;
    try {
      content = await pages[(await prepare(view)) ?? view.page](view);
    } catch (error) {
      content = [heading("This page cannot be shown"), failure(error), h("a", { href: "#" }, "Back to the start")];
    }
    if (signal.aborted) return;
    fill(main, content).removeAttribute("aria-busy");
    if (!focusID) scrollTo(0, 0);
    const sought = document.getElementById(focusID) ?? main.querySelector("[data-sought]");
    (sought ?? main).focus({ preventScroll: !sought });
  }

  addEventListener("hashchange", () => show());
  show();
}
