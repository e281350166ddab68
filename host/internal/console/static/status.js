// Says how up to date the results are: at the foot of each page, and as a page of its own until there are any.
import { call } from "./api.js";
import { announce } from "./dialog.js";
import { fill, h } from "./dom.js";
import { button, card, failure, heading, muted } from "./widgets.js";
import { count, sentence } from "./words.js";

/** Waits, unless the user leaves the page first. */
export const pause = (milliseconds, signal) =>
  new Promise((resolve) => setTimeout(() => signal.aborted || resolve(), milliseconds));

export const modelStatus = (view) => call("GET", `${view.base}/model`, { signal: view.signal });

/** Asks again and again, and outlasts a lost server. It ends when heard returns true, or the user leaves. */
export async function keepAsking(view, milliseconds, ask, heard) {
  let isDone = false;
  while (!isDone) {
    isDone = await ask().then(heard, (error) => {
      if (!error.isPassing) throw error;
    });
    if (!isDone) await pause(milliseconds, view.signal);
  }
}

export function showProgress(bar, { done, total }) {
  if (total > 0) bar.value = done / total;
  else bar.removeAttribute("value");
}

export function showStatus(view) {
  const footer = fill(document.querySelector("footer"));
  if (!view.dataset || view.model !== view.dataset.name) return;
  const shownVersion = view.models.find(({ name }) => name === view.model).version;
  const { untagged_exercises: untagged } = view.dataset;
  const heard = ({ state, version }) => {
    fill(
      footer,
      view.canWrite &&
        untagged > 0 &&
        h(
          "p",
          null,
          `${count(untagged, "exercise")} with no concept. `,
          h("a", { href: view.link("tags") }, "Tag them"),
        ),
      state === "training" && h("p", null, "The results are being brought up to date."),
    );
    if (version !== shownVersion && ["class", "concept", "student", "model"].includes(view.page)) {
      announce(
        "Newer results are ready. ",
        button("Show them", () => view.reload(), { class: "quiet" }),
      );
    }
    return state !== "training" || version !== shownVersion;
  };
  // The page reports what matters of any failure.
  keepAsking(view, 2000, () => modelStatus(view), heard).catch(() => {});
}

/** Stands in for any page that needs a model, and gives way to it as soon as there is one. */
export async function preparingPage(view) {
  const [place, bar] = [h("div", { role: "status" }), h("progress", { "aria-label": "Progress" })];
  let shownState;
  const heard = (status) => {
    if (status.version) {
      view.reload();
      return true;
    }
    showProgress(bar, status);
    if (status.state !== shownState) fill(place, explain(view, status, bar));
    shownState = status.state;
    return false;
  };
  heard(await modelStatus(view));
  keepAsking(view, 500, () => modelStatus(view), heard).catch(
    (error) => view.signal.aborted || fill(place, failure(error)),
  );
  return h("div", { class: "narrow" }, heading(view.query.group ?? view.dataset.title), place);
}

function explain(view, { state, message }, bar) {
  const next = (page, label, isAllowed = view.canWrite) =>
    isAllowed
      ? h("div", { class: "actions" }, h("a", { class: "button primary", href: view.link(page) }, label))
      : muted("Your administrator can see to it.");
  const { responses, exercises, untagged_exercises: untagged } = view.dataset;
  if (state === "training") {
    return card(
      "Working out the results",
      bar,
      muted("This takes a few seconds for a class. The page will appear by itself."),
    );
  }
  if (!responses && !view.canWrite) {
    const help = "If your class has sat a quiz and its marks do not come, ask your administrator.";
    return card("There are no marks yet", muted(help));
  }
  if (!responses) return card("There are no marks yet", next("upload", "Upload marks"));
  if (untagged === exercises && !view.canTag) {
    return card(
      "The questions have no concepts yet",
      h("p", null, "The results follow once somebody has said what each question tests."),
      muted("Ask whoever keeps the marks for this subject, or your administrator."),
    );
  }
  if (untagged === exercises) {
    return card(
      "One step to go",
      h("p", null, "Say what each question tests, and the results will follow."),
      next("tags", "Tag the exercises", view.canTag),
    );
  }
  return card(
    "There are no results yet",
    message && h("p", null, sentence(message)),
    next("train", "Work them out now"),
  );
}
