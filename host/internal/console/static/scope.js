// Which students and answers a page is about: a class, and a quiz or some dates. The address has them.
import { h } from "./dom.js";
import { failure, field, heading, switcher } from "./widgets.js";
import { day, days, inNaturalOrder, number, withoutField } from "./words.js";

/** What a page remembers of its own lists means nothing among other students or answers. */
const startAgain = { from: "", left: "", lists: "" };

const betweenDates = "dates";

const lastDate = (quiz) =>
  quiz.sittings
    .map(({ date }) => date ?? "")
    .sort()
    .at(-1) ?? "";

function classPicker(view) {
  const groups = view.source.groups.toSorted((a, b) => inNaturalOrder(a.name, b.name));
  const choices = [
    ["", "All students"],
    ...groups.map(({ name, students }) => [name, `${name} (${number(students)})`]),
  ];
  const chosen = view.query.group ?? "";
  if (!choices.some(([name]) => name === chosen)) choices.push([chosen, chosen]);
  return (
    choices.length > 1 &&
    field(
      "Class",
      switcher(choices, chosen, (group) => view.reload({ ...startAgain, group }), "group"),
    )
  );
}

/** Lists the quizzes that the class has sat, the latest first. */
function quizChoices({ group, quiz: chosen }, quizzes) {
  const satByClass = (quiz) => ({
    ...quiz,
    sittings: quiz.sittings.filter(({ groups }) => !group || groups.includes(group)),
  });
  return quizzes
    .map(satByClass)
    .filter((quiz) => quiz.sittings.length > 0 || quiz.id === chosen)
    .sort((a, b) => lastDate(b).localeCompare(lastDate(a)) || inNaturalOrder(a.name, b.name))
    .map((quiz) => [`quiz ${quiz.id}`, lastDate(quiz) ? `${quiz.name}, ${day(lastDate(quiz))}` : quiz.name]);
}

function answersPicker(view, quizzes) {
  const { query } = view;
  const chosen = query.quiz ? `quiz ${query.quiz}` : query.since || query.until || query.dates ? betweenDates : "";
  const choose = (choice) =>
    view.reload({
      ...startAgain,
      since: "",
      until: "",
      dates: choice === betweenDates,
      quiz: choice.match(/^quiz (.*)/s)?.[1],
    });
  const choices = [["", "All answers"], [betweenDates, "Between dates"], ...quizChoices(query, quizzes)];
  if (!choices.some(([value]) => value === chosen)) choices.push([chosen, query.quiz]);
  return [field("Answers", switcher(choices, chosen, choose, "answers")), chosen === betweenDates && datesForm(view)];
}

/** The dates wait for a button, since a date that is half typed is a date too. */
function datesForm(view) {
  const [since, until] = ["since", "until"].map((id) =>
    h("input", { type: "date", id, value: view.query[id], max: "9999-12-31" }),
  );
  function onsubmit(event) {
    event.preventDefault();
    view.reload({ ...startAgain, since: since.value, until: until.value });
  }
  return h(
    "form",
    { class: "dates", onsubmit },
    field("From", since),
    field("To", until),
    h("button", { id: "show-dates" }, "Show"),
  );
}

/** Says which answers the page is from, unless that is all of them. */
function sayScope({ quiz, since, until }, quizzes) {
  if (quiz) return `Only ${quizzes.find(({ id }) => id === quiz)?.name ?? quiz}`;
  return days(since, until) && `Only answers ${days(since, until)}`;
}

/**
 * Makes a page from a function that loads it. That returns the page's title, the facts to put under it, its buttons,
 * any further fields for its toolbar, and its content. If the server refuses the class, quiz or dates, they can still
 * be changed.
 */
export function scopedPage(load, { hasClass = true } = {}) {
  return async (view) => {
    const refused = (error) => {
      if (error.status !== 422) throw error;
      return { title: "Nothing to show", content: failure(withoutField(error)) };
    };
    const [page, quizzes] = await Promise.all([load(view).catch(refused), view.source.quizzes?.()]);
    if (quizzes) view.source.scope = sayScope(view.query, quizzes);
    const facts = [...(page.facts ?? []), view.source.scope].filter(Boolean);
    const fields = [quizzes && [hasClass && classPicker(view), answersPicker(view, quizzes)], page.fields]
      .flat(2)
      .filter(Boolean);
    return [
      heading(page.title, facts.join(" · "), page.buttons && h("div", { class: "actions unprinted" }, page.buttons)),
      fields.length > 0 && h("div", { class: "toolbar scope" }, fields),
      page.content,
    ];
  };
}
