// The check of the questions: which may be miskeyed, mistagged or unfair, and how well each concept is measured.
import { call, download } from "./api.js";
import { announceChange, opener } from "./dialog.js";
import { h } from "./dom.js";
import { keptPages } from "./kept.js";
import { conceptLink, downloadButtons, exerciseLink } from "./links.js";
import { card, field, heading, items, muted, notice, switcher, table } from "./widgets.js";
import { byName, count, inNaturalOrder, nameOf, number, sentence } from "./words.js";

const titles = {
  reversed_key: "The key may be wrong",
  uninformative: "It tells nothing about a student",
  mistagged: "A tag may be wrong",
  biased: "It may be unfair to one group",
  untagged: "It has no concept",
};

export async function checksPage(view) {
  const { base, signal, query } = view;
  const compare = query.first && query.second && query.first !== query.second ? [query.first, query.second] : undefined;
  const review = await call("GET", `${base}/audit`, { query: { compare }, signal });
  const save = () => download(`${base}/audit.csv`, { query: { compare }, signal });
  return [
    heading(
      "Can these questions be trusted?",
      `From the first attempts of ${count(review.students, "student")} ` +
        `at ${count(review.exercises.length, "exercise")}.`,
      review.findings.length > 0 && downloadButtons(["Download the findings", save]),
    ),
    notice(review.notes),
    card("Worth a second look", groupsToCompare(view), findings(view, review.findings)),
    review.concepts.length > 0 &&
      card(
        "How well each concept is measured",
        muted("Reliability runs from 0 to 1. The higher it is, the less a student’s marks on the concept owe to luck."),
        keptPages(view, "concepts", "concepts", 40, review.concepts.toSorted(byName), (some) =>
          reliabilities(view, some),
        ),
      ),
  ];
}

function groupsToCompare(view) {
  const names = (view.dataset.groups ?? []).map(({ name }) => name).sort(inNaturalOrder);
  const choices = [["", "No group"], ...names.map((name) => [name, name])];
  const choose = (id) => switcher(choices, view.query[id], (name) => view.reload({ [id]: name }), id);
  return (
    names.length > 1 &&
    h("div", { class: "pair" }, field("Is any unfair between", choose("first")), field("and", choose("second")))
  );
}

function findings(view, all) {
  if (!all.length) return h("p", { class: "empty" }, "These answers show no fault in any question.");
  return keptPages(view, "findings", "findings", 20, all, (some) =>
    items(
      some.map((finding) => [
        h(
          "p",
          { dir: "auto" },
          h("strong", null, exerciseLink(view, finding.exercise, finding.label), ": ", titles[finding.finding]),
        ),
        finding.text && h("p", { class: "clamped", dir: "auto" }, finding.text),
        muted(sentence(finding.evidence)),
        h(
          "p",
          null,
          sentence(finding.advice),
          " ",
          view.canWrite && finding.better_concepts && retagButton(view, finding),
        ),
      ]),
    ),
  );
}

const retagButton = (view, { exercise, label, better_concepts }) =>
  opener(
    "Change the tag",
    `Change the tag of ${label}`,
    async () => {
      await call("PATCH", view.base, { body: { exercises: [{ id: exercise, concepts: better_concepts }] } });
      announceChange(view, `The tag of ${label} is changed.`);
      await view.reload();
    },
    { class: "primary" },
  );

const reliabilities = (view, concepts) =>
  table(
    ["Concept", "Answers from each student", "Reliability", "What it needs"],
    concepts.map((concept) => [
      conceptLink(view, concept.id, nameOf(concept)),
      number(Math.round(concept.answers_each)),
      concept.reliability?.toFixed(2) ?? "–",
      needs(concept),
    ]),
  );

function needs({ absent, more_questions_needed: more }) {
  if (absent) return sentence(absent);
  return more ? `About ${count(more, "more question")}` : "Nothing more";
}
