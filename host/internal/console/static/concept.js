// The concept page: who needs it.
import { rangeBar } from "./charts.js";
import { caveats } from "./class.js";
import { h } from "./dom.js";
import { card, groupPicker, heading, muted, paged, standingBadge, table, tiles } from "./widgets.js";
import { answered, nameOf, number, percent, range, whole } from "./words.js";

function needyRow(view, student) {
  const bound = (share) => (share === null ? -1 : whole(share));
  const e = { ...student, expected: whole(student.expected_score), low: bound(student.low), high: bound(student.high), standing: student.standing[0] };
  return [
    h("a", { href: view.link("student", { id: student.id, concept: view.query.id }), dir: "auto" }, nameOf(student)),
    h("span", { class: "likely" }, rangeBar(e), h("span", null, range(e))),
    answered(e),
    standingBadge(e),
  ];
}

export async function conceptPage(view) {
  const { source, query } = view;
  const [[concept], needs, concerns] = await Promise.all([source.summary([query.id]), source.needs(query.id), source.concerns()]);
  const judged = concept.weak + concept.typical + concept.strong;
  return [
    heading(`Who needs ${nameOf(concept)}?`, query.group || source.title,
      h("div", { class: "toolbar" },
        groupPicker(view),
        view.has("exercises") && h("a", { class: "button", href: view.link("exercises", { concept: query.id }) }, "Its exercises"))),
    caveats(concerns),
    tiles(
      [number(needs.total), "Need it"],
      [number(judged - needs.total), "Do not need it"],
      [number(needs.too_few_answers), "Have too few answers to judge"],
      [concept.answered ? percent(concept.expected_score) : "–", "Average expected score"]),
    card("Students who need it",
      muted("They have three answers or more on it, and are expected to score under 50% or are weak on it against their own level. Lowest first."),
      needs.total
        ? paged("students", 40, needs.students, (students) =>
            table(["Student", "Likely to score", "So far", "Standing"], students.map((student) => needyRow(view, student))))
        : h("p", { class: "empty" }, judged ? "Nobody who has answered enough needs it." : "Nobody has three answers on it yet, so it is too early to say.")),
  ];
}
