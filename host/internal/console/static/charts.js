// Small charts. Each has its figures in words beside it or in its label.
import { h, svg } from "./dom.js";
import { isJudged } from "./estimates.js";
import { count, day, percent } from "./words.js";

/** Returns the style that stretches an element over part of a scale from 0 to 100. */
export const stretch = (low, high) => ({ left: `${low}%`, width: `${high - low}%` });

/** Draws the likely range on a scale from 0 to 100%, with a tick at the expected score. */
export const rangeBar = (e) =>
  h(
    "span",
    { class: `range ${isJudged(e) ? `verdict-${e.verdict}` : "unjudged"}`, "aria-hidden": "true" },
    e.low >= 0 && h("i", { style: stretch(e.low, e.high) }),
    h("b", { style: { left: `${e.expected}%` } }),
  );

export const shareBar = (share) =>
  h(
    "span",
    { class: "share" },
    h("span", { "aria-hidden": "true" }, h("i", { style: stretch(0, share * 100) })),
    percent(share),
  );

/** Returns a chart's scales from [0, 1] to its box, and its lines and labels at the given shares. */
function axes(width, height, bottom, shares) {
  const [left, right, top] = [46, 10, 8];
  const x = (share) => left + share * (width - left - right);
  const y = (share) => top + (1 - share) * (height - top - bottom);
  const grid = shares.map((share) => [
    svg("line", { class: "grid", x1: x(0), x2: x(1), y1: y(share), y2: y(share) }),
    svg("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ]);
  return { x, y, grid };
}

/** Draws how many students have each verdict, as parts of a whole class. */
export function verdictBar(counts, students) {
  const part = (kind, size) =>
    size > 0 && h("i", { class: `verdict-${kind}`, style: { width: `${(100 * size) / students}%` } });
  return h(
    "span",
    { class: "parts", "aria-hidden": "true" },
    part("n", counts.needs_work),
    part("d", counts.developing),
    part("s", counts.secure),
  );
}

/**
 * Draws a student's likely score over time. All of a page's charts are given one span of days, so that they compare.
 */
export function trendChart(steps, [firstDay, lastDay], width = 280, height = 130) {
  const { x, y, grid } = axes(width, height, 22, [0, 0.5, 1]);
  const [start, end] = [Date.parse(firstDay), Date.parse(lastDay)];
  const across = (step) => x((Date.parse(step.day) - start) / (end - start));
  const points = (figure) => steps.map((step) => `${across(step)},${y(step[figure] / 100)}`);
  const [first, last] = [steps[0], steps.at(-1)];
  const label = `From about ${first.expected}% on ${day(first.day)} to about ${last.expected}% on ${day(last.day)}`;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    grid,
    last.low >= 0 &&
      svg("polygon", { class: "band", points: [...points("high"), ...points("low").reverse()].join(" ") }),
    svg("polyline", { class: "line", points: points("expected").join(" ") }),
    steps.map((step) => svg("circle", { class: "dot", cx: across(step), cy: y(step.expected / 100), r: 2.5 })),
    svg("text", { x: x(0), y: height - 4 }, day(firstDay)),
    svg("text", { x: x(1), y: height - 4, "text-anchor": "end" }, day(lastDay)),
  );
}

/** Draws what students scored against what the model predicted. A dot's area follows its number of answers. */
export function calibrationChart(bins) {
  const [width, height, shares] = [360, 300, [0, 0.25, 0.5, 0.75, 1]];
  const { x, y, grid } = axes(width, height, 42, shares);
  const most = Math.max(...bins.map((bin) => bin.responses));
  const say = (bin) =>
    `Predicted ${percent(bin.predicted)}, scored ${percent(bin.observed)}, on ${count(bin.responses, "answer")}`;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width + 10} ${height}`, role: "img", "aria-label": bins.map(say).join(". ") },
    grid,
    shares.map((share) => svg("text", { x: x(share), y: y(0) + 16, "text-anchor": "middle" }, percent(share))),
    svg("text", { x: x(0.5), y: height - 4, "text-anchor": "middle" }, "What the model predicted"),
    svg("text", { x: x(0) + 4, y: y(1) + 15 }, "What students scored"),
    svg("line", { class: "ideal", x1: x(0), y1: y(0), x2: x(1), y2: y(1) }),
    bins.map((bin) =>
      svg(
        "circle",
        {
          class: "dot",
          cx: x(bin.predicted),
          cy: y(bin.observed),
          r: Math.max(2, 8 * Math.sqrt(bin.responses / most)),
        },
        svg("title", null, say(bin)),
      ),
    ),
  );
}
