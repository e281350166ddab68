// The model page: how well a version predicts, in plain words and then for analysts.
import { account } from "./account.js";
import { call, path } from "./api.js";
import { calibrationChart, stretch } from "./charts.js";
import { moment } from "./dates.js";
import { h } from "./dom.js";
import { modelStatus } from "./status.js";
import { promotion, versionsCard } from "./versions.js";
import { card, disclosure, heading, muted, notice, table, tiles } from "./widgets.js";
import { count, number, percent } from "./words.js";

const baselineWords = {
  "exercise mean": "Each exercise’s average",
  trivial: "Exercise and student averages",
  IRT: "One ability for each student",
  Elo: "A rating for each student, as in chess",
  "Best-LR": "Counts of earlier right and wrong answers",
  "factors alone": "The quick model",
};

const outcomeClasses = { better: "verdict-s", worse: "verdict-n", too_close: "unjudged" };

export async function modelPage(view) {
  const { signal, query } = view;
  const base = path`models/${view.model}`;
  const [details, { versions }, status] = await Promise.all([
    call("GET", query.version ? base + path`/versions/${query.version}` : base, { signal }),
    call("GET", `${base}/versions`, { signal }),
    view.model === view.dataset.name && modelStatus(view),
  ]);
  const { card: facts, version } = details;
  const held = facts.held_out;
  const listed = versions.find((other) => other.version === version);
  const train = view.canWrite && h("a", { class: "button", href: view.link("train") }, "Train by hand");
  return [
    heading(
      "How far to trust the results",
      `The model turns marks into results. This is version ${version}, made on ${moment(listed.created)}. ` +
        `It is ${listed.current ? "in use" : "not in use"}.`,
      train,
    ),
    !listed.current && promotion(view, version),
    tiles(
      [held?.accuracy.value === undefined ? "–" : percent(held.accuracy.value / 100), "Unseen answers predicted right"],
      [number(facts.responses), "Answers it learned from"],
      [number(facts.students), "Students"],
      [number(facts.exercises), "Exercises"],
      [number(facts.concepts), "Concepts"],
    ),
    notice(
      [
        listed.current && status.message,
        ...(facts.concerns ?? []).map(({ message }) => message),
        facts.holds_students &&
          view.isAdmin &&
          "This model holds a row for each student that it was trained on, so keep its file as you would their answers",
      ].filter(Boolean),
    ),
    held &&
      h(
        "div",
        { class: "columns" },
        card(
          "Can its percentages be trusted?",
          muted(
            `${count(held.responses, "answer")} that it had not seen, grouped by what it predicted. ` +
              `A dot on the line is spot on, and on average they are ${number(held.calibration * 100)} points off. ` +
              `With few answers, dots stray by chance.`,
          ),
          calibrationChart(held.calibration_bins),
        ),
        card(
          "Does it beat simpler methods?",
          muted(
            "How much less prediction error it has than each, on the same answers. " +
              "A bar that crosses the line is too close to call.",
          ),
          comparison(held, details.against),
        ),
      ),
    view.canWrite && versionsCard(view, versions),
    !view.key.groups && disclosure("For analysts", () => forAnalysts(details), { class: "card" }),
  ];
}

const forAnalysts = ({ name, digest, card: facts }) =>
  h(
    "div",
    { class: "stack" },
    h("p", null, `The model ${name} is of the kind ${facts.model}: ${facts.summary}`),
    facts.held_out && scoreTable(facts.model, facts.held_out),
    account(facts.report),
    h(
      "dl",
      { class: "settings" },
      Object.entries({ ...facts.settings, seed: facts.seed, digest }).map(([setting, value]) => [
        h("dt", null, setting),
        h("dd", null, String(value)),
      ]),
    ),
  );

/** Plots the model's gain in log loss over each baseline, as a share of that baseline's loss. */
function comparison({ baselines }, against) {
  const gains = baselines.map(({ name, gain, log_loss: loss }) => ({
    name,
    mean: gain.mean / loss,
    low: (gain.mean - gain.noise) / loss,
    high: (gain.mean + gain.noise) / loss,
  }));
  const [least, most] = [
    Math.min(-0.01, ...gains.map(({ low }) => low)),
    Math.max(0.01, ...gains.map(({ high }) => high)),
  ];
  const at = (gain) => 2 + (96 * (gain - least)) / (most - least);
  const outcome = ({ name, mean }) =>
    ({
      better: `Better by ${number(mean * 100)}%`,
      worse: `Worse by ${number(-mean * 100)}%`,
      too_close: "Too close to call",
    })[against[name]];
  return h(
    "ul",
    { class: "items" },
    gains.map((gain) =>
      h(
        "li",
        null,
        h("div", { class: "spread" }, baselineWords[gain.name] ?? gain.name, h("strong", null, outcome(gain))),
        h(
          "span",
          { class: `range gain ${outcomeClasses[against[gain.name]]}`, "aria-hidden": "true" },
          h("i", { style: stretch(at(gain.low), at(gain.high)) }),
          h("b", { style: { left: `${at(gain.mean)}%` } }),
          h("s", { style: { left: `${at(0)}%` } }),
        ),
      ),
    ),
  );
}

const scoreTable = (name, held) =>
  table(
    ["On unseen answers", "AUC", "Log loss", "RMSE", "Calibration error"],
    [{ ...held, name }, ...held.baselines].map((row) => [
      row.name,
      row.auc.value?.toFixed(2) ?? row.auc.absent,
      row.log_loss.toFixed(4),
      row.rmse.toFixed(4),
      row.calibration.toFixed(4),
    ]),
  );
