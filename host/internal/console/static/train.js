// The training page: starts a job and follows it.
import { call, path } from "./api.js";
import { fill, h } from "./dom.js";
import { steps } from "./steps.js";
import { action, button, card, failure, field, heading, muted, notice, select, tiles } from "./widgets.js";
import { number, sentence } from "./words.js";

const isWaiting = (job) => job.state === "queued" || job.state === "running";

function parseSettings(text) {
  return Object.fromEntries(text.split("\n").filter((line) => line.trim()).map((line) => {
    const [, name, value] = line.match(/^([^=]+)=(.*)$/) ?? [];
    if (!name) throw new Error(`the setting “${line}” has no value; write it as name=value`);
    return [name.trim(), value.trim()];
  }));
}

export async function trainPage(view) {
  const { dataset, signal } = view;
  const [{ kinds }, { jobs }] = await Promise.all([call("GET", "kinds", { signal }), call("GET", "jobs", { signal })]);
  const [about, options, outcome] = [h("small"), h("dl", { class: "settings" }), h("div")];
  const describe = () => {
    const chosen = kinds.find(({ name }) => name === kind.value);
    fill(about, chosen ? sentence(chosen.summary) : "Right for most schools.");
    fill(options, chosen?.settings.map((option) => [h("dt", null, `${option.name}=${option.default}`), h("dd", null, option.help)]));
  };
  const kind = select([["", "The default"], ...kinds.map(({ name }) => [name, name])], "", { id: "kind", onchange: describe });
  const settings = h("textarea", { id: "settings", rows: 3 });
  describe();

  const train = action(outcome, async () => {
    const body = { name: view.model, model: kind.value || undefined, settings: parseSettings(settings.value) };
    await follow(view, outcome, await call("POST", `${view.source.base}/trainings`, { body }));
  });
  const underWay = jobs.find((job) => job.kind === "training" && job.dataset === dataset.name && isWaiting(job));
  if (underWay) action(outcome, () => follow(view, outcome, underWay))(new Event("resume"));

  return h("div", { class: "narrow" },
    steps(view, "train"),
    heading(`Train on ${dataset.name}`, view.model
      ? "New answers already show on every page. Train again after changing tags, or when there is much more data."
      : "The model learns from the answers how hard each exercise is, and how the concepts go together."),
    tiles([number(dataset.students), "Students"], [number(dataset.exercises), "Exercises"], [number(dataset.concepts), "Concepts"], [number(dataset.responses), "Answers"]),
    h("form", { class: "card stack", onsubmit: train },
      h("div", null, field("Kind of model", kind), about),
      h("details", null, h("summary", null, "Settings"), field("One a line, as name=value", settings, "Choose a kind above to list its settings."), options),
      h("div", null, h("button", { class: "primary", id: "train" }, "Train"))),
    outcome);
}

async function follow(view, outcome, job) {
  const pause = 300;
  const [stage, bar, stopping] = [h("p", { role: "status" }), h("progress", { "aria-label": "Progress of this stage" }), h("div")];
  const route = path`jobs/${job.id}`;
  fill(outcome, card("Training", stage, bar,
    h("div", { class: "actions" }, button("Stop", action(stopping, () => call("POST", `${route}/cancel`))), muted("It goes on if you leave this page.")), stopping));
  while (isWaiting(job)) {
    const words = job.state === "queued" ? "Waiting for its turn" : job.stage || "Starting";
    if (stage.textContent !== sentence(words)) fill(stage, sentence(words));
    if (job.total > 0) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
    await new Promise((resolve) => setTimeout(resolve, pause));
    job = await call("GET", route, { signal: view.signal });
  }
  fill(outcome, ending(view, job)).querySelector("a")?.focus();
}

function ending(view, { state, error, result, model }) {
  if (state === "cancelled") return h("p", { role: "status" }, "The training was stopped, and nothing has changed.");
  if (state === "failed") return failure({ message: `the training failed: ${error}` });
  const [page, label, words] = result.current
    ? ["class", "See the class", "It is in use now."]
    : ["model", "Review it", "The pages show the version before it until an administrator puts this one in use."];
  return card(`Version ${result.version} is ready`,
    h("p", null, words),
    notice(result.warnings),
    h("a", { class: "button primary", id: "trained", href: view.link(page, { model, version: !result.current && result.version }) }, label));
}
