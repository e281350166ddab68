// A model's versions side by side, and what an administrator can do with them.
import { call, path } from "./api.js";
import { moment } from "./dates.js";
import { announce, opener, openForm } from "./dialog.js";
import { fill, h } from "./dom.js";
import { keptPages } from "./kept.js";
import { action, button, card, latest, muted, table } from "./widgets.js";
import { count, number } from "./words.js";

const reasons = {
  first: "Automatic, on the first marks",
  stand_in: "Automatic, a quick first one",
  tags: "Automatic, for changed tags",
  exercises: "Automatic, for new exercises",
  answers: "Automatic, for new marks",
  replaced: "Automatic, for replaced marks",
};

const sources = {
  training: "Trained by hand",
  upload: "Uploaded",
  load: "Loaded at the server’s start",
  automatic: "Automatic",
};

const routeOf = (view) => path`models/${view.model}`;

const accuracy = (figures) =>
  typeof figures?.accuracy === "number"
    ? h("div", null, `${number(figures.accuracy)}% `, h("small", null, `of ${number(figures.responses)}`))
    : "–";

/** Returns a function that lists a version's settings, leaving out those that all the versions of its kind share. */
function differingSettings(versions) {
  const settingsOf = (version) => ({ ...version.settings, seed: version.seed });
  const kinds = Map.groupBy(versions, ({ model }) => model);
  return (version) => {
    const differs = ([name, value]) => kinds.get(version.model).some((other) => settingsOf(other)[name] !== value);
    return Object.entries(settingsOf(version))
      .filter(differs)
      .map(([name, value]) => `${name}=${String(value).slice(0, 40)}`)
      .join(" ");
  };
}

export function versionsCard(view, versions) {
  const current = versions.find((version) => version.current);
  const settings = differingSettings(versions);
  const state = (version) => {
    if (version.current) return h("span", { class: "badge badge-s" }, version.pinned ? "In use, pinned" : "In use");
    return h(
      "div",
      { class: "spread" },
      h("small", null, version.trial?.worse ? `Did worse than version ${version.trial.against}` : "Not in use"),
      view.isAdmin && opener("Delete", `Delete version ${version.version}`, () => deleteVersion(view, version.version)),
    );
  };
  const row = (version) => [
    h("a", { class: "unbroken", href: view.link("model", { version: version.version }) }, `Version ${version.version}`),
    h(
      "div",
      null,
      moment(version.created),
      h("br"),
      h("small", null, reasons[version.reason] ?? sources[version.source]),
    ),
    h("div", null, version.model, h("p", { class: "differences" }, settings(version))),
    accuracy(version.held_out),
    accuracy(version.live),
    state(version),
  ];
  const columns = ["Version", "Made", "Kind and settings", "Right in its test", "Right since", "State"];
  return card(
    "Versions",
    muted(
      "How often each predicted an answer that it had not seen: " +
        "in a test when it was made, and on the marks that came later. Only settings that differ are listed.",
    ),
    keptPages(view, "list", "versions", 10, versions.toReversed(), (some) => table(columns, some.map(row))),
    view.isAdmin && controls(view, current, versions),
  );
}

function controls(view, current, versions) {
  const outcome = h("div");
  const change = (method, route, say) =>
    action(outcome, async () => {
      announce(say(await call(method, `${routeOf(view)}/${route}`)));
      await view.reload({ version: "" });
    });
  const wasAnotherUsed = versions.some((version) => version.served_until);
  return [
    h(
      "div",
      { class: "actions" },
      wasAnotherUsed &&
        button(
          "Undo the last switch",
          change("POST", "rollback", ({ version }) => `Version ${version} is in use again, and pinned.`),
        ),
      current.pinned
        ? button(
            "Unpin",
            change("DELETE", "pin", () => "The model will be kept up to date again."),
            { id: "pin" },
          )
        : button(
            `Pin version ${current.version}`,
            change("PUT", "pin", ({ version }) => `Version ${version} is pinned.`),
            { id: "pin" },
          ),
      muted("A pinned version stays in use until you unpin it."),
    ),
    outcome,
  ];
}

function deleteVersion(view, version) {
  openForm(view, {
    title: `Delete version ${version}?`,
    content: h("p", null, "It is not in use, so no page changes. This cannot be undone."),
    confirm: "Delete it",
    isDangerous: true,
    work: () =>
      call("DELETE", routeOf(view) + path`/versions/${version}`).then(() => announce(`Version ${version} is deleted.`)),
    next: () => view.reload({ version: "" }),
  });
}

/** Counts what would change, which takes a while in a large school, and only then offers to promote. */
export function promotion(view, version) {
  const [place, outcome] = [
    h("div", { "aria-live": "polite" }, muted("Comparing every student under both versions…")),
    h("div"),
  ];
  const promote = action(outcome, async () => {
    await call("POST", routeOf(view) + path`/versions/${version}/promote`);
    await view.reload({});
  });
  const offer = view.isAdmin
    ? [
        button(`Put version ${version} in use`, promote, { class: "primary", id: "promote" }),
        muted("That pins it, and you can undo it."),
      ]
    : muted("An administrator can put it in use.");
  const actions = h("div", { class: "actions" });
  latest(view, place, async (signal) => {
    // A version in use that cannot be compared is all the more reason to offer another.
    const impact = await call("GET", `${view.base}/impact`, { query: { model: view.model, version }, signal }).finally(
      () => fill(actions, offer),
    );
    fill(
      place,
      h(
        "p",
        { class: "question" },
        h("strong", null, `${number(impact.students_with_new_verdict)} of ${count(impact.students, "student")}`),
        ` would get another verdict on some concept than under version ${impact.from}.`,
      ),
      muted(
        `That is ${number(impact.verdicts_changed)} of ${count(impact.verdicts, "verdict")}: ` +
          `${number(impact.newly_needs_work)} would come to need work, ` +
          `and ${number(impact.no_longer_needs_work)} would no longer.`,
      ),
    );
  })();
  return card("If this version were put in use", place, actions, outcome);
}
