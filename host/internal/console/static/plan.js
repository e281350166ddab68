// What to teach a class next. The server has ranked and grouped it all; each function here draws one part of its plan.
//
// They take a context: the plan, the view, and functions from an id to a student's name and to a concept's.
import { caveats } from "./caveats.js";
import { verdictBar } from "./charts.js";
import { h } from "./dom.js";
import { keptDisclosure, keptPages } from "./kept.js";
import { conceptLink, exerciseLink, studentList } from "./links.js";
import { card, muted } from "./widgets.js";
import { count, listOf, number, percent, verdicts } from "./words.js";

const barKey = () =>
  h(
    "ul",
    { class: "key", "aria-hidden": "true" },
    Object.entries(verdicts).map(([kind, { word }]) =>
      h("li", null, h("i", { class: `verdict-${kind}` }), kind === "u" ? "Too few answers" : word),
    ),
  );

function needRow({ view, plan, conceptName }, total, place) {
  const rest = `${number(total.developing)} developing, ${number(total.secure)} secure`;
  return h(
    "li",
    { value: place + 1 },
    h("strong", null, conceptLink(view, total.id, conceptName(total.id))),
    h("span", { title: rest }, verdictBar(total, plan.answered)),
    h(
      "span",
      { class: "tally" },
      h("b", null, `${number(total.needs_work)} of ${number(plan.answered)}`),
      h("span", { class: "unseen" }, ` need work, ${rest}`),
    ),
  );
}

const lowMarksRow = ({ view, conceptName }, total, place) =>
  h(
    "li",
    { value: place + 1 },
    h("strong", null, conceptLink(view, total.id, conceptName(total.id))),
    h("span", { class: "tally marks" }, h("b", null, percent(total.earned / total.evidence)), " of the marks"),
  );

/** Lists the first few of some concepts, with the rest folded away. */
function ranking(context, key, ids, row, most) {
  const shown = ids.length === most + 1 ? most + 1 : most;
  const { view, plan } = context;
  const totals = new Map(plan.concepts.map((total) => [total.id, total]));
  const list = (some) =>
    h(
      "ol",
      { class: "ranking" },
      some.map((id) => row(context, totals.get(id), ids.indexOf(id))),
    );
  const rest = ids.slice(shown);
  const folded = () =>
    keptDisclosure(view, key, `${number(rest.length)} more`, () => keptPages(view, key, "concepts", 20, rest, list));
  return [list(ids.slice(0, shown)), rest.length > 0 && !view.onPaper && folded()];
}

function whyNoNeeds({ answered, judged, untagged, concepts }) {
  if (!answered) return "There are no answers here yet.";
  if (untagged && !concepts.length) return "Nothing can be said until the questions have concepts.";
  if (!judged) return "It takes three answers on a concept to judge a student, and nobody has that many yet.";
  return "Nobody who has answered enough needs work on anything.";
}

/** A quiz that nobody has tagged would otherwise seem to be in the ranking. */
function untaggedNote({ view, plan }) {
  const mending = view.canTag && h("a", { href: view.link("tags", { of: view.query.quiz }) }, "Tag them");
  const words = `This leaves out ${count(plan.untagged, "question")} with no concept. `;
  return plan.untagged > 0 && h("p", { class: "caveat" }, words, mending);
}

export function needsCard(context, title = "What to teach next") {
  const { plan } = context;
  return card(
    title,
    muted(plan.needs.length ? "How many students need work on each concept." : whyNoNeeds(plan)),
    plan.needs.length > 0 && [ranking(context, "needs", plan.needs, needRow, 5), barKey()],
    plan.low_marks.length > 0 && [
      h("h3", null, "Low marks, but too early to say who needs it"),
      ranking(context, "low", plan.low_marks, lowMarksRow, plan.needs.length ? 2 : 5),
    ],
    untaggedNote(context),
  );
}

export function fallingCard({ view, plan, studentName }) {
  const none = plan.followed
    ? "Nobody’s marks are clearly going down."
    : "It takes answers on more than one date to tell.";
  return h(
    "section",
    { class: "card movers" },
    h(
      "div",
      null,
      h("h2", null, "Who is falling"),
      muted(
        plan.falling.total ? "They do clearly worse than they did, allowing for how hard the questions were." : none,
      ),
      studentList(view, "falling", plan.falling, studentName),
    ),
    plan.rising.total > 0 &&
      h(
        "div",
        null,
        h("h2", null, "Who is going up"),
        muted("They do clearly better than they did."),
        studentList(view, "rising", plan.rising, studentName),
      ),
  );
}

export function groupsCard({ view, plan, studentName, conceptName }) {
  const group = (kind, key, title, students, concept) =>
    students.total > 0 &&
    h(
      "section",
      { class: `group ${kind}` },
      h("h3", null, title),
      h("small", null, count(students.total, "student")),
      studentList(view, key, students, studentName, concept),
    );
  return (
    plan.groups.length > 0 &&
    card(
      "Groups for the next lesson",
      muted(
        "Each student is in one group: the one whose concept they need most. " +
          "Their own gaps come before what is hard for everyone.",
      ),
      h(
        "div",
        { class: "groups" },
        plan.groups.map(({ concept, students }) =>
          group("verdict-n", `group ${concept}`, conceptLink(view, concept, conceptName(concept)), students, concept),
        ),
        group("verdict-d", "others", "Other needs", plan.other_needs),
        group("verdict-s", "ready", "No gap found", plan.no_needs),
      ),
    )
  );
}

export function questionsCard({ view, plan, conceptName }) {
  const row = (question) =>
    h(
      "li",
      null,
      h(
        "div",
        null,
        h(
          "div",
          { class: "clamped", dir: "auto" },
          h("strong", null, exerciseLink(view, question.id, question.label)),
          " ",
          question.text,
        ),
        muted(listOf(question.concepts.map(conceptName))),
      ),
      h(
        "div",
        { class: "tally" },
        h("div", null, h("b", null, `${number(question.wrong)} of ${number(question.answers)}`), " wrong"),
        question.wrong_choice &&
          h(
            "div",
            { class: "clamped" },
            `${number(question.wrong_choice.students)} answered `,
            h("q", { dir: "auto" }, question.wrong_choice.text),
          ),
      ),
    );
  return (
    plan.questions.length > 0 &&
    card("Questions to go over", h("ul", { class: "items questions" }, plan.questions.map(row)))
  );
}

/** Lays out the whole plan. */
export const planCards = (context) =>
  context.plan.answered
    ? [
        h("div", { class: "lead" }, needsCard(context), questionsCard(context)),
        caveats(context.plan.concerns),
        fallingCard(context),
        groupsCard(context),
      ]
    : needsCard(context);
