// The parts of a student's page that their printed sheet has too.
//
// They take a profile: the view, the student's row of the matrix, their portrait, and their figures on each concept.
import { rangeBar, trendChart } from "./charts.js";
import { h } from "./dom.js";
import { estimateAt, isJudged, verdictBadge } from "./estimates.js";
import { exerciseLink } from "./links.js";
import { card, muted } from "./widgets.js";
import { answered, count, directions, listOf, number, percent, range, verdicts } from "./words.js";

const highlighted = 4;

/** An id with no digit is a name. */
export const titleOf = ({ id, name }) => name || (/\d/.test(id) ? `Student ${id}` : id);

export function profileOf(view, nodes, row, portrait) {
  const concepts = new Map(nodes.map((node) => [node.id, { ...node, ...estimateAt(row, node.column) }]));
  const listed = (ids) => ids.map((id) => concepts.get(id)).filter(Boolean);
  const byVerdict = { n: listed(portrait.needs_work), d: listed(portrait.developing), s: listed(portrait.secure) };
  const ranked = [...byVerdict.n, ...byVerdict.d, ...byVerdict.s.toReversed()];
  const rest = [...concepts.values()].filter((concept) => !ranked.includes(concept));
  const steps = portrait.overall?.steps;
  return {
    view,
    row,
    portrait,
    concepts,
    byVerdict,
    ranked,
    topics: rest.filter((concept) => concept.children.length && concept.evidence),
    tooFew: rest.filter((concept) => !concept.children.length && concept.evidence && !isJudged(concept)),
    unanswered: rest.filter((concept) => !concept.children.length && !concept.evidence && concept.expected >= 0),
    span: steps && [steps[0].day, steps.at(-1).day],
    exerciseName: (id) => (Object.hasOwn(portrait.labels ?? {}, id) ? portrait.labels[id] : id),
  };
}

const verdictMeanings = {
  n: "They get many of these wrong. This is where practice helps most.",
  d: "They get some of these right, or it is too soon to be sure.",
  s: "They get most of these right, and are likely to go on doing so.",
};

function whyNoVerdicts({ answers, exercises }) {
  if (!answers.length) return "There are no answers here yet.";
  const isTagged = ({ exercise }) => exercises[exercise].concepts?.length > 0;
  if (!answers.some(isTagged)) return "Nothing can be said until the questions have concepts.";
  return "It takes three answers on a concept to judge it, and none has that many yet.";
}

/** Lays the verdicts side by side. With explained, each says what it means. */
export function verdictCards({ byVerdict, ranked, portrait }, explained) {
  if (!ranked.length) return card("Too early to say", muted(whyNoVerdicts(portrait)));
  const item = (concept) =>
    h("li", null, h("strong", { class: "clamped", dir: "auto" }, concept.name), muted(answered(concept)));
  return h(
    "div",
    { class: "verdicts" },
    Object.entries(byVerdict).map(([kind, concepts]) =>
      h(
        "section",
        { class: `card verdict-${kind}` },
        h("h2", { class: "spread" }, verdicts[kind].word, h("span", { class: "muted" }, number(concepts.length))),
        explained && h("p", { class: "meaning" }, verdictMeanings[kind]),
        concepts.length ? h("ul", { class: "items" }, concepts.slice(0, highlighted).map(item)) : muted("None."),
        concepts.length > highlighted && muted(`And ${number(concepts.length - highlighted)} more, listed below.`),
      ),
    ),
  );
}

export function practiceCard({ view, portrait, concepts, exerciseName }) {
  const why = (next) => [
    concepts.has(next.for) && `For ${concepts.get(next.for).name}.`,
    next.missed
      ? "They lost marks on it last time."
      : next.again
        ? "It is due again."
        : `Likely to score ${percent(next.probability)}.`,
  ];
  const item = (next) =>
    h(
      "li",
      null,
      h(
        "div",
        { class: "clamped", dir: "auto" },
        h("strong", null, exerciseLink(view, next.id, exerciseName(next.id))),
        " ",
        next.text,
      ),
      muted(why(next).filter(Boolean).join(" ")),
    );
  return card(
    "Practise next",
    portrait.next.length
      ? h("ul", { class: "items" }, portrait.next.map(item))
      : muted("There is no mistake to go over, and nothing new that they need."),
  );
}

export function directionBadge(direction) {
  const { mark, word } = directions[direction];
  return h("span", { class: `badge direction ${direction}` }, mark && h("span", { "aria-hidden": "true" }, mark), word);
}

export const trendOf = (profile, id) => profile.portrait.trends.find((trend) => trend.concept === id);

const overallWords = {
  rising: "They do clearly better than they did.",
  falling: "They do clearly worse than they did.",
  steady: "Any ups and downs are no more than chance would give.",
  unknown: "There are too few dated answers to tell up from down.",
};

export function overallCard(profile) {
  const { overall, trends } = profile.portrait;
  if (!overall) return false;
  const moving = ["rising", "falling"].map((direction) => {
    const names = trends
      .filter((trend) => trend.direction === direction)
      .map((trend) => profile.concepts.get(trend.concept)?.name);
    const more = names.length > highlighted ? [`${number(names.length - highlighted)} more`] : [];
    return (
      names.length > 0 && ` ${directions[direction].word} in ${listOf([...names.slice(0, highlighted), ...more])}.`
    );
  });
  return h(
    "section",
    { class: "card overall" },
    h("div", { class: "spread" }, h("h2", null, "Progress overall"), directionBadge(overall.direction)),
    muted(overallWords[overall.direction], moving),
    trendChart(overall.steps, profile.span, 460, 220),
    h("small", null, "The line is their likely score across all the concepts, as it stood on each day."),
  );
}

/** Draws the concepts that are moving, and then those of the greatest need. */
export function trendsCard(profile) {
  const followed = profile.ranked
    .map((concept) => ({ ...trendOf(profile, concept.id), name: concept.name }))
    .filter(({ steps }) => steps);
  const isMoving = ({ direction }) => direction === "rising" || direction === "falling";
  const shown = [...new Set([...followed.filter(isMoving), ...followed])].slice(0, highlighted);
  const figure = ({ name, direction, steps }) =>
    h(
      "figure",
      null,
      h(
        "figcaption",
        { class: "spread" },
        h("span", { dir: "auto" }, name),
        isMoving({ direction }) && directionBadge(direction),
      ),
      trendChart(steps, profile.span, 240, 110),
    );
  return (
    shown.length > 0 &&
    card(
      "Progress by concept",
      muted("The band shows how far the likely score could be either way."),
      h("div", { class: "trends" }, shown.map(figure)),
    )
  );
}

export const conceptLine = (concept) =>
  h(
    "span",
    { class: "concept-line" },
    h("span", { class: "name", dir: "auto" }, concept.name),
    h(
      "span",
      { class: "likely" },
      rangeBar(concept),
      h("span", null, h("span", { class: "unseen" }, "Likely to score "), range(concept)),
    ),
    h("span", { class: "muted" }, answered(concept)),
    h("span", null, verdictBadge(concept)),
  );

export const barMeaning =
  "A bar shows what they are likely to score on a concept, from 0 to 100%. The longer it is, the less sure we are.";

export function sayResult({ score, mark, max_score: fullMarks }) {
  const words =
    fullMarks !== 1
      ? `${number(mark)} of ${count(fullMarks, "mark")}`
      : score === 1
        ? "Right"
        : score === 0
          ? "Wrong"
          : `${percent(score)} of the marks`;
  return h("span", { class: score === 0 && "wrong" }, score === 1 && "✓ ", score === 0 && "✗ ", words);
}
