// The page where an analyst trains a model by hand: it starts a job, follows it, and says what came of it.
import { call, path } from "./api.js";
import { fill, h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { keepAsking, showProgress } from "./status.js";
import { action, button, card, failure, field, heading, muted, notice, select } from "./widgets.js";
import { sentence } from "./words.js";

const isWaiting = (job) => job.state === "queued" || job.state === "running";

function parseSettings(text) {
  return Object.fromEntries(
    text
      .split("\n")
      .filter((line) => line.trim())
      .map((line) => {
        const [, name, value] = line.match(/^([^=]+)=(.*)$/) ?? [];
        if (!name) throw new Error(`the setting “${line}” has no value; write it as name=value`);
        return [name.trim(), value.trim()];
      }),
  );
}

/** Returns the other dataset that a model belongs to, by its name or by what it was trained on, if there is one. */
async function ownerOf(view, model) {
  const isOther = (name) => name && name !== view.dataset.name;
  if (isOther(model) && view.datasets.some(({ name }) => name === model)) return model;
  if (!view.models.some(({ name }) => name === model)) return undefined;
  const { versions } = await call("GET", path`models/${model}/versions`, { signal: view.signal });
  return versions
    .filter(({ current }) => current)
    .map(({ dataset }) => dataset)
    .find(isOther);
}

export async function trainPage(view) {
  const { dataset, signal } = view;
  const [{ kinds }, { jobs }] = await Promise.all([call("GET", "kinds", { signal }), call("GET", "jobs", { signal })]);
  const draft = draftOf(view, "training");
  const [about, options, outcome] = [h("small"), h("dl", { class: "settings" }), h("div")];
  const describe = () => {
    const chosen = kinds.find(({ name }) => name === kind.value);
    fill(
      about,
      chosen
        ? sentence(chosen.summary)
        : "With its settings too. If there is no model yet, the kind that suits most schools.",
    );
    fill(
      options,
      chosen?.settings.map((option) => [h("dt", null, `${option.name}=${option.default}`), h("dd", null, option.help)]),
    );
  };
  const kind = draft.keep(
    select([["", "The kind in use"], ...kinds.map(({ name }) => [name, name])], "", {
      name: "kind",
      onchange: describe,
    }),
  );
  const settings = draft.keep(h("textarea", { name: "settings", rows: 3 }));
  const name = draft.keep(h("input", { name: "model", value: dataset.name, required: true, autocomplete: "off" }));
  describe();

  const train = action(outcome, async () => {
    const owner = await ownerOf(view, name.value);
    if (owner) throw new Error(`the model ${name.value} belongs to the dataset ${owner}; choose another name`);
    const body = {
      name: name.value,
      model: kind.value || undefined,
      settings: parseSettings(settings.value),
      keep_settings: !kind.value,
    };
    const job = await call("POST", `${view.base}/trainings`, { body });
    draft.clear();
    await follow(view, outcome, job);
  });
  const own = jobs.filter((job) => job.kind === "training" && job.dataset === dataset.name);
  const followed = own.find(({ id }) => String(id) === view.query.job) ?? own.find(isWaiting);
  if (followed) action(outcome, () => follow(view, outcome, followed))(new Event("resume"));

  return h(
    "div",
    { class: "narrow" },
    heading(
      "Train by hand",
      `The server keeps the model of ${dataset.title} up to date by itself. ` +
        `This is for trying another kind, or other settings.`,
    ),
    h(
      "form",
      { class: "card stack", onsubmit: train },
      h("div", null, field("Kind of model", kind), about),
      field(
        "Store it as a version of the model",
        name,
        `${dataset.name} is this dataset’s own. A new name makes a model beside it.`,
      ),
      h(
        "details",
        { open: Boolean(settings.value) },
        h("summary", null, "Settings"),
        field("One a line, as name=value", settings, "Choose a kind above to list its settings."),
        options,
      ),
      h("div", null, h("button", { class: "primary", id: "train" }, "Train")),
    ),
    outcome,
  );
}

async function follow(view, outcome, started) {
  const [stage, bar, stopping] = [
    h("p", { role: "status" }),
    h("progress", { "aria-label": "Progress of this stage" }),
    h("div"),
  ];
  const route = path`jobs/${started.id}`;
  const stop = button(
    "Stop",
    action(stopping, () => call("POST", `${route}/cancel`)),
  );
  view.remember({ job: started.id });
  fill(
    outcome,
    card(
      `Training ${started.model}`,
      stage,
      bar,
      h("div", { class: "actions" }, stop, muted("It goes on if you leave this page.")),
      stopping,
    ),
  );
  await keepAsking(
    view,
    300,
    () => call("GET", route, { signal: view.signal }),
    (job) => {
      const words = sentence(job.state === "queued" ? "Waiting for its turn" : job.stage || "Starting");
      if (stage.textContent !== words) fill(stage, words);
      showProgress(bar, job);
      if (!isWaiting(job)) fill(outcome, ending(view, job)).querySelector("a")?.focus();
      return !isWaiting(job);
    },
  );
}

function ending(view, { state, error, result, model }) {
  if (state === "cancelled") return h("p", { role: "status" }, "The training was stopped, and nothing has changed.");
  if (state === "failed") return failure({ message: `the training did not finish, and nothing has changed: ${error}` });
  const query = { model: model === view.dataset.name ? "" : model, version: !result.current && result.version };
  return card(
    result.outcome === "unchanged" ? "Nothing new" : `Version ${result.version} of ${model} is ready`,
    result.message && h("p", null, sentence(result.message)),
    notice(result.warnings),
    h(
      "div",
      { class: "actions" },
      h(
        "a",
        { class: "button primary", href: view.link(result.current ? "class" : "model", query) },
        result.current ? "See the class" : "Review it",
      ),
    ),
  );
}
