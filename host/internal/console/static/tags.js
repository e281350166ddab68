// The tagging page: gives the untagged exercises their concepts, or corrects those of one quiz.
import { call, listAll } from "./api.js";
import { announceChange } from "./dialog.js";
import { fill, h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { keptPages } from "./kept.js";
import { idsIn, picker, vocabulary } from "./pickers.js";
import { action, button, card, failure, heading, muted } from "./widgets.js";
import { byName, count, percent } from "./words.js";

/** How many concepts may be offered on every row, so that each is typed only once. */
const mostOffered = 8;

export async function tagsPage(view) {
  const { base, signal, query } = view;
  const [listed, concepts, { quizzes }] = await Promise.all([
    listAll(`${base}/exercises`, "exercises", { query: { untagged: !query.of, taggable: true }, signal }),
    listAll(`${base}/concepts`, "concepts", { signal }),
    call("GET", `${base}/quizzes`, { signal }),
  ]);
  const quiz = quizzes.find(({ id }) => id === query.of);
  if (query.of && !quiz) throw new Error("that quiz has been deleted");
  const exercises = named(listed, quiz ? [quiz] : quizzes)
    .filter((exercise) => !quiz || exercise.isInQuiz)
    .sort(byName);
  const page = (...content) => h("div", { class: "narrow" }, content);
  if (!exercises.length) {
    return page(
      heading("Tag exercises", "Every exercise has a concept."),
      !view.canWrite && quizLinks(view, quizzes),
      h(
        "div",
        { class: "actions" },
        h("a", { class: "button primary", href: view.link("class") }, "See the class"),
        view.canWrite && muted("To change a tag, open its quiz under Quizzes, or its exercise’s page."),
      ),
    );
  }

  const [draft, words] = [draftOf(view, `tags ${query.of ?? ""}`), vocabulary(concepts)];
  const suggesting = h("div", { "aria-live": "polite" });
  const rowOf = taggingRows({
    draft,
    words,
    concepts,
    suggestions: suggest(view, !quiz && concepts.length > 0, suggesting),
  });
  const outcome = h("div");
  const save = action(outcome, async () => {
    const shown = new Set(exercises.map(({ id }) => id));
    const tagged = draft
      .entries()
      .map(([id, state]) => ({ id, concepts: idsIn(state, words) }))
      .filter((change) => shown.has(change.id) && (quiz || change.concepts.length > 0));
    if (!tagged.length) throw new Error("nothing has been changed yet; tick a concept, or type one");
    await call("POST", `${base}/tags`, { body: { exercises: tagged } });
    draft.clear();
    announceChange(view, `The tags of ${count(tagged.length, "exercise")} are saved.`);
    if (quiz || tagged.length === exercises.length) location.assign(view.link("class"));
    else await view.reload();
  });
  const canSkip = !quiz && exercises.length < view.dataset.exercises;
  return page(
    quiz
      ? heading(`What ${quiz.name} tests`, "Untick a concept to take it off, or type another.")
      : heading(
          "What does each question test?",
          `${count(exercises.length, "exercise")} with no concept. ` +
            `Type a concept once, such as Fractions, and then tick it for the others.`,
        ),
    h(
      "section",
      { class: "card" },
      suggesting,
      words.list,
      keptPages(view, "list", "exercises", 20, exercises, (some) => h("ul", { class: "items" }, some.map(rowOf))),
    ),
    h(
      "div",
      { class: "saving" },
      outcome,
      h(
        "div",
        { class: "actions" },
        button("Save the tags", save, { class: "primary", id: "save-tags" }),
        canSkip && h("a", { class: "button", href: view.link("class") }, "Do it later"),
      ),
    ),
  );
}

/** Leads to each quiz's tags, for a teacher, who has no page of quizzes. */
function quizLinks(view, quizzes) {
  const row = ({ id, name }) => h("li", null, h("a", { href: view.link("tags", { of: id }), dir: "auto" }, name));
  return quizzes.length > 0 && card("Change the tags of a quiz", h("ul", { class: "items" }, quizzes.map(row)));
}

/** Names each exercise that is in a quiz as the teacher knows it. */
function named(exercises, quizzes) {
  const names = new Map(
    quizzes.flatMap((quiz) => quiz.questions.map(({ exercise, heading }) => [exercise, `${quiz.name} · ${heading}`])),
  );
  return exercises.map((exercise) => ({
    ...exercise,
    name: names.get(exercise.id) ?? exercise.id,
    isInQuiz: names.has(exercise.id),
  }));
}

/** Returns a promise of the likely concepts, by exercise. */
async function suggest(view, isWanted, place) {
  if (!isWanted) return new Map();
  try {
    const { suggestions } = await call("GET", `${view.base}/tag-suggestions`, { signal: view.signal });
    return new Map(suggestions.map(({ exercise, concepts }) => [exercise, concepts.filter(({ likely }) => likely)]));
  } catch (error) {
    fill(place, failure({ message: `there are no suggestions, as ${error.message}` }));
    return new Map();
  }
}

/** Returns a function that gives an exercise's row. A row is made once, and offers what was typed in the others. */
function taggingRows({ draft, words, concepts, suggestions }) {
  const [rows, offered] = [new Map(), new Set()];
  const offerToAll = (concept) => {
    if (offered.size < mostOffered) offered.add(concept);
    for (const { tags } of rows.values()) offered.forEach((other) => tags.offer(other));
  };
  if (concepts.length < mostOffered) concepts.toSorted(byName).forEach(offerToAll);
  for (const [, { ids }] of draft.entries()) ids.map(words.withID).forEach(offerToAll);

  function newRow({ id, name, text, concepts: chosen }) {
    const label = `A concept for ${name}`;
    const tags = picker({
      name: id,
      label,
      placeholder: "Type a concept",
      words,
      offered,
      chosen: chosen ?? [],
      draft,
      picked: offerToAll,
    });
    suggestions.then((found) =>
      found.get(id)?.forEach((concept) => tags.offer(concept, `${percent(concept.score)} likely`)),
    );
    const wording = text && !name.endsWith(text) && text;
    return {
      tags,
      element: h(
        "li",
        { "data-exercise": id },
        h("p", { dir: "auto" }, h("strong", null, name), " ", wording),
        tags.element,
      ),
    };
  }
  return (exercise) => {
    if (!rows.has(exercise.id)) rows.set(exercise.id, newRow(exercise));
    return rows.get(exercise.id).element;
  };
}
