// What is printed. Paper cannot be paged or unfolded, so it has a layout of its own.
//
// Browsers cannot be relied on to repeat a heading on each page. So a sheet here is one page, which is given no more
// than will fit on A4 or Letter, and has its own heading.
import { fill, h } from "./dom.js";
import { heatMap, mapLegend } from "./heatmap.js";
import { planCards } from "./plan.js";
import { barMeaning, conceptLine, overallCard, practiceCard, sayResult, titleOf, verdictCards } from "./profile.js";
import { unfold } from "./tree.js";
import { count, day, days } from "./words.js";

/** How many lines of a list fit on a student's first page, and on each after it. */
const [linesOnFirst, linesOnOthers] = [14, 44];

/** How many students and concepts fit on a page of the map. */
const [mapRows, mapColumns] = [30, 16];

/** Has the browser print some sheets in place of the page, until the user leaves it. */
export function printAs(view, makeSheets) {
  const paper = h("div", { class: "paper" });
  const show = () => document.querySelector("main").before(fill(paper, makeSheets({ ...view, onPaper: true })));
  addEventListener("beforeprint", show, { signal: view.signal });
  addEventListener("afterprint", () => fill(paper).remove(), { signal: view.signal });
}

function inChunks(items, size) {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Gives each page the title, its number, and what it was made from. */
function numbered(view, title, pages, kind = "") {
  const made = `Made on ${day(view.source.made ?? Date.now())}`;
  return pages.map((content, i) =>
    h(
      "article",
      { class: `sheet ${kind}` },
      h(
        "div",
        { class: "heading" },
        h("h1", { class: "clamped", dir: "auto" }, title),
        h(
          "small",
          null,
          [view.source.scope, made, pages.length > 1 && `Page ${i + 1} of ${pages.length}`].filter(Boolean).join(" · "),
        ),
      ),
      content,
    ),
  );
}

/** Tells a parent what they are looking at. */
export function introduction({ row, portrait }) {
  const dates = portrait.answers
    .map((answer) => answer.day)
    .filter(Boolean)
    .sort();
  const answers = [count(portrait.answers.length, "answer"), days(dates[0], dates.at(-1))].filter(Boolean).join(" ");
  return h(
    "p",
    { class: "introduction" },
    "This shows how ",
    h("bdi", null, titleOf(row)),
    ` is getting on with each concept, or thing to be learnt. It is worked out from their ${answers}, `,
    "allowing for how hard each question was. " +
      "It is a guide to what to practise, not a grade or a place in the class, and it will change as they learn.",
  );
}

const answerLine = ({ portrait, exerciseName }, answer) =>
  h(
    "span",
    { class: "answer-line" },
    h(
      "span",
      { class: "name", dir: "auto" },
      h("strong", null, exerciseName(answer.exercise)),
      " ",
      portrait.exercises[answer.exercise].text,
    ),
    sayResult(answer),
    h("span", { class: "muted" }, answer.day && day(answer.day)),
  );

/** Returns a student's pages. They go home, so they name none of the student's groups. */
export function studentSheets(profile) {
  const { view, row, portrait } = profile;
  const { listsAnswers } = view.source;
  const [first, ...others] = cutIntoPages([
    ["Concepts, the greatest need first", profile.ranked.map(conceptLine)],
    ["Too few answers to judge", profile.tooFew.map(conceptLine)],
    ["Topics, which sum up the concepts under them", listsAnswers ? profile.topics.map(conceptLine) : []],
    ["Answers, the latest first", listsAnswers ? portrait.answers.map((answer) => answerLine(profile, answer)) : []],
  ]).map((lines, i) => h("section", { class: "lines" }, i === 0 && h("p", { class: "muted" }, barMeaning), lines));
  const summary = [
    introduction(profile),
    verdictCards(profile, true),
    h("div", { class: "columns" }, practiceCard(profile), overallCard(profile)),
  ];
  return numbered(view, titleOf(row), [[summary, first], ...others]);
}

/** Deals out sections, each a title and its lines. A section that goes on to another page has its title there too. */
function cutIntoPages(sections) {
  const pages = [];
  let room = 0;
  for (const [title, lines] of sections) {
    for (let start = 0; start < lines.length;) {
      if (room < 2) {
        room = pages.length ? linesOnOthers : linesOnFirst;
        pages.push([]);
      }
      const some = lines.slice(start, start + room - 1);
      pages.at(-1).push(h("h3", null, title), ...some);
      [start, room] = [start + some.length, room - some.length - 1];
    }
  }
  return pages;
}

/** Returns a class's pages: the plan, and as many maps as its students and concepts take. */
export function classSheets(context, students, nodes) {
  const { view, plan } = context;
  const answered = new Set(plan.concepts.map(({ id }) => id));
  const maps = inChunks(
    unfold(
      nodes,
      () => true,
      ({ id }) => answered.has(id),
    ),
    mapColumns,
  ).flatMap((columns) =>
    inChunks(students, mapRows).map((some) => [
      mapLegend(),
      heatMap(view, { students: some, columns, totals: plan.concepts }),
    ]),
  );
  return [numbered(view, view.source.title, [planCards(context)]), numbered(view, view.source.title, maps, "wide")];
}
