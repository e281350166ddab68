// Shows the page that the address names, as in #concept?id=ratio.
//
// A page is an async function from a view to its content. The view has the page's query, its source of data, a signal
// that aborts when the user leaves, and the means to link to other pages.
import { fill, h } from "./dom.js";
import { currentPlace, returnTo, startAfresh } from "./place.js";
import { tokenIn, unveil, veil } from "./veil.js";
import { failure, heading } from "./widgets.js";

/** These parameters go with every link, unless it sets them or leads to another dataset. */
const sticky = ["dataset", "model", "group", "quiz", "since", "until"];

/** In milliseconds: how long a page that has been left may stay in sight, and how often the place is noted. */
const [lingering, notingPause] = [400, 150];

function address(page, query) {
  const search = new URLSearchParams(Object.entries(veil(page, query)).filter(([, value]) => value)).toString();
  return `#${page}${search && "?"}${search}`;
}

function link(query, page, parameters = {}) {
  const staysInDataset = (parameters.dataset ?? query.dataset) === query.dataset;
  const kept = staysInDataset ? sticky.map((key) => [key, query[key]]) : [];
  return address(page, { ...Object.fromEntries(kept), ...parameters });
}

/**
 * Starts showing pages. prepare completes each view with its source, and may name another page to show.
 * keepToken is given each token that comes into the address: see veil.js.
 */
export function route(pages, prepare, keepToken) {
  const main = document.querySelector("main");
  let visit, noting;
  // While a page is on its way, has failed or gives way to another, the history keeps the place that it had.
  let isSettled = false;

  function notePlace(focused) {
    clearTimeout(noting);
    if (isSettled) history.replaceState(currentPlace(focused), "");
  }

  function readAddress() {
    const [, name, search] = location.hash.match(/^#?([^?]*)\??(.*)$/);
    const page = Object.hasOwn(pages, name) ? name : Object.keys(pages)[0];
    return [page, Object.fromEntries(new URLSearchParams(search))];
  }

  function keepTokenOfAddress() {
    const token = tokenIn(...readAddress());
    return token && keepToken?.(token);
  }

  function newView(signal) {
    const [page, written] = readAddress();
    const query = unveil(page, written);
    const view = {
      page,
      query,
      signal,
      has: (page) => page in pages,
      link: (page, parameters) => link(query, page, parameters),
      /** Puts changes in the address, so that coming back, or another tab, finds the page as it was left. */
      remember(changes) {
        if (signal.aborted) return;
        history.replaceState(history.state, "", address(view.page, Object.assign(query, changes)));
        keepTokenOfAddress();
      },
      /** Draws the page again, and keeps the place. */
      reload(changes) {
        view.remember(changes);
        notePlace();
        return show({ isSamePage: !changes && isSettled });
      },
    };
    return view;
  }

  async function show({ isSamePage } = {}) {
    visit?.abort();
    visit = new AbortController();
    isSettled = false;
    const { signal } = visit;
    main.setAttribute("aria-busy", "true");
    await keepTokenOfAddress();
    if (signal.aborted) return;
    const view = newView(signal);
    const waiting = !isSamePage && setTimeout(() => view.signal.aborted || fill(main, loading()), lingering);
    let content, page;
    try {
      const wanted = (await prepare(view)) ?? view.page;
      content = await pages[wanted](view);
      page = wanted;
    } catch (error) {
      // A fault in a page is worth the browser's report of where it is.
      if (error instanceof TypeError || error instanceof ReferenceError) reportError(error);
      content = failedPage(error, view);
    }
    clearTimeout(waiting);
    if (view.signal.aborted) return;
    fill(main, content).removeAttribute("aria-busy");
    isSettled = page === view.page;
    if (isSettled && history.state) returnTo(history.state);
    else startAfresh();
  }

  history.scrollRestoration = "manual";
  for (const type of ["scroll", "focusin", "toggle"]) {
    addEventListener(
      type,
      () => {
        clearTimeout(noting);
        noting = setTimeout(notePlace, notingPause);
      },
      { capture: true, passive: true },
    );
  }
  addEventListener("click", ({ target }) => target.closest?.("a") && notePlace(target.closest("a")), { capture: true });
  addEventListener("beforeunload", () => notePlace());
  // This comes before hashchange, when the history has moved on already.
  addEventListener("popstate", () => clearTimeout(noting));
  // A browser may bring back a page that it has kept from before a sign-out.
  addEventListener("pageshow", ({ persisted }) => persisted && show());
  addEventListener("hashchange", () => show());
  show();
}

const loading = () => h("p", { class: "empty", role: "status" }, "Loading…");

const failedPage = (error, view) =>
  h(
    "div",
    { class: "narrow" },
    heading("This page cannot be shown"),
    failure(error, () => view.reload()),
    h("p", null, h("a", { href: address("", { dataset: view.dataset?.name }) }, "Back to the start")),
  );
