// The concept page: who needs it, and which of its questions to go over.
import { caveats, footnotes } from "./caveats.js";
import { rangeBar } from "./charts.js";
import { h } from "./dom.js";
import { keptPages } from "./kept.js";
import { downloadButtons, studentLink } from "./links.js";
import { needsCard, questionsCard } from "./plan.js";
import { scopedPage } from "./scope.js";
import { card, muted, table, tiles } from "./widgets.js";
import { answered, conceptLabeller, labeller, number, range, whole } from "./words.js";

function needRow({ view, studentName }, student) {
  const bound = (share) => (typeof share === "number" ? whole(share) : -1);
  const e = {
    ...student,
    expected: whole(student.expected_score),
    low: bound(student.low),
    high: bound(student.high),
    recent: bound(student.recent_score),
    verdict: student.verdict[0],
  };
  return [
    studentLink(view, student.id, studentName(student.id), view.query.id),
    h("span", { class: "likely" }, rangeBar(e), h("span", null, range(e))),
    answered(e) + (student.standing === "weak" ? ". Weaker than their other work" : ""),
  ];
}

function studentsCard(context, needs) {
  const draw = (some) =>
    table(
      ["Student", "Likely to score", "So far"],
      some.map((student) => needRow(context, student)),
    );
  const none =
    needs.developing + needs.secure
      ? "Nobody who has answered enough needs it."
      : "Nobody has three answers on it yet, so it is too early to say.";
  return card(
    "Students who need it",
    needs.needs_work
      ? [
          muted("The greatest need comes first."),
          keptPages(context.view, "students", "students", 40, needs.students, draw),
        ]
      : muted(none),
  );
}

export const conceptPage = scopedPage(async (view) => {
  const { source, query } = view;
  const [needs, plan, roster, concepts] = await Promise.all([
    source.needs(query.id),
    source.plan(query.id),
    source.roster(),
    source.conceptList(),
  ]);
  const context = { view, plan, studentName: labeller(roster), conceptName: conceptLabeller(concepts) };
  const hasParts = concepts.some(({ parent }) => parent === query.id);
  const concept = concepts.find(({ id }) => id === query.id);
  return {
    title: `Who needs ${context.conceptName(query.id)}?`,
    facts: [source.title],
    buttons: [
      concept && view.editors?.concept?.(view, concept),
      view.has("exercises") &&
        h("a", { class: "button", href: view.link("exercises", { concept: query.id }) }, "Its exercises"),
      source.downloads && downloadButtons(["Report on it", () => source.downloads.report(query.id)]),
    ],
    content: [
      tiles(
        [number(needs.needs_work), "Need work"],
        [number(needs.developing), "Are developing"],
        [number(needs.secure), "Are secure"],
        [number(needs.too_few_answers), "Have too few answers to judge"],
      ),
      studentsCard(context, needs),
      plan && [hasParts && needsCard(context, "Which part to teach"), questionsCard(context), caveats(plan.concerns)],
      footnotes(view, needs),
    ],
  };
});
