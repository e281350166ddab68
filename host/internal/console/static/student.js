// The student page: who they are, their verdicts, what to practise, their progress, and the answers behind it all.
import { caveats, footnotes } from "./caveats.js";
import { trendChart } from "./charts.js";
import { h } from "./dom.js";
import { isJudged, verdictBadge } from "./estimates.js";
import { keptDisclosure, keptPages } from "./kept.js";
import { conceptLink, downloadButtons, exerciseLink } from "./links.js";
import {
  barMeaning,
  conceptLine,
  directionBadge,
  overallCard,
  practiceCard,
  profileOf,
  sayResult,
  titleOf,
  trendOf,
  trendsCard,
  verdictCards,
} from "./profile.js";
import { scopedPage } from "./scope.js";
import { introduction, printAs, studentSheets } from "./sheets.js";
import { growTree, lineage } from "./tree.js";
import { card, muted, table } from "./widgets.js";
import { count, day, sayEstimate } from "./words.js";

export const studentPage = scopedPage(
  async (view) => {
    const { source, query } = view;
    const [matrix, portrait] = await Promise.all([source.matrix([query.id]), source.portrait(query.id, query.concept)]);
    const [row] = matrix.students;
    const profile = profileOf(view, growTree(matrix.concepts), row, portrait);
    const focus = profile.concepts.get(query.concept);
    printAs(view, (paper) => studentSheets({ ...profile, view: paper }));
    return {
      title: titleOf(row),
      facts: [
        ...(portrait.groups ?? []),
        row.name && row.name !== row.id && `Id ${row.id}`,
        count(portrait.answers.length, "answer"),
      ],
      buttons: [
        view.editors?.student?.(view, { id: row.id, name: row.name, groups: portrait.groups ?? [] }),
        source.downloads && downloadButtons(["Sheet for parents", () => source.downloads.sheet(row.id)]),
      ],
      content: [
        source.isForParent && introduction(profile),
        verdictCards(profile, source.isForParent),
        h("div", { class: "columns" }, focus && focusCard(profile, focus), practiceCard(profile)),
        portrait.overall && h("div", { class: "columns" }, overallCard(profile), trendsCard(profile)),
        portrait.answers.length > 0 && [
          conceptsCard(profile),
          h(
            "section",
            { class: "card" },
            keptDisclosure(view, "answers", "All answers", () => answerTable(profile, "answers", portrait.answers)),
          ),
        ],
        !source.isForParent && [caveats(portrait.concerns), footnotes(view, matrix)],
      ],
    };
  },
  { hasClass: false },
);

/** Shows the concept that the teacher came from. */
const focusCard = (profile, concept) =>
  h(
    "section",
    { class: "card focus" },
    h("div", { class: "spread" }, h("h2", { dir: "auto" }, concept.name), verdictBadge(concept)),
    muted(
      sayEstimate(concept)
        .slice(0, isJudged(concept) ? 2 : 3)
        .join(" "),
    ),
    answersOn(profile, concept, "focus", 5),
  );

function conceptsCard(profile) {
  const { view } = profile;
  const row = (concept) =>
    keptDisclosure(view, `concept ${concept.id}`, conceptLine(concept), () => evidenceFor(profile, concept), {
      class: "concept",
    });
  const list = (key, concepts) => keptPages(view, key, "concepts", 20, concepts, (some) => some.map(row));
  const section = (key, title, concepts) => concepts.length > 0 && [h("h3", null, title), list(key, concepts)];
  return card(
    "Every concept",
    muted(
      barMeaning,
      " Their own gaps come before what is hard for everyone.",
      h("span", { class: "unprinted" }, " Open a concept to see the answers behind it."),
    ),
    section("judged", "Concepts, the greatest need first", profile.ranked),
    section("few", "Too few answers to judge", profile.tooFew),
    section("topics", "Topics, which sum up the concepts under them", profile.topics),
    profile.unanswered.length > 0 &&
      keptDisclosure(view, "unanswered", `${count(profile.unanswered.length, "concept")} with no answers`, () => [
        muted("These are guesses from their other work."),
        list("unanswered", profile.unanswered),
      ]),
  );
}

function evidenceFor(profile, concept) {
  const trend = profile.span && trendOf(profile, concept.id);
  return h(
    "div",
    { class: "evidence" },
    h("div", null, answersOn(profile, concept, `concept ${concept.id}`, 10)),
    h(
      "div",
      { class: "stack" },
      h("p", null, sayEstimate(concept).join(" ")),
      trend && h("div", null, directionBadge(trend.direction), trendChart(trend.steps, profile.span)),
      profile.view.has("concept") && h("p", null, conceptLink(profile.view, concept.id, "Who else needs it?")),
    ),
  );
}

function answersOn(profile, concept, key, size) {
  const { portrait, concepts } = profile;
  const isOnIt = (tag) => lineage(concepts.get(tag)).some(({ id }) => id === concept.id);
  const answers = portrait.answers.filter(({ exercise }) => portrait.exercises[exercise].concepts?.some(isOnIt));
  return [
    answers.length > 0 && answerTable(profile, key, answers, size),
    answers.length > concept.evidence &&
      muted("Not all of these count. A second try may be left out, and a new tag may not count yet."),
  ];
}

function answerTable({ view, row, portrait, exerciseName }, key, answers, size = 20) {
  const isDated = answers.some((answer) => answer.day);
  const cells = (answer) => [
    h(
      "span",
      { class: "clamped", dir: "auto" },
      h("strong", null, exerciseLink(view, answer.exercise, exerciseName(answer.exercise))),
      " ",
      portrait.exercises[answer.exercise].text,
    ),
    h(
      "div",
      { class: "result" },
      sayResult(answer),
      answer.choice && h("q", { class: "clamped", dir: "auto" }, answer.choice),
      view.editors?.mark?.(view, { student: row.id, answer: { ...answer, label: exerciseName(answer.exercise) } }),
    ),
    ...(isDated ? [answer.day && day(answer.day)] : []),
  ];
  return keptPages(view, key, "answers", size, answers, (some) =>
    table(["Exercise", "Result", ...(isDated ? ["Day"] : [])], some.map(cells)),
  );
}
