// The questions that an upload asks. One that has been answered stays in sight, so that the answer can be changed.
import { fill, h } from "./dom.js";
import { button, failure, field, items, paged } from "./widgets.js";
import { number, sentence } from "./words.js";

/** The reader's questions share an id. */
const keyOf = ({ id, text }) => `${id} ${text}`;

/** An option's value is for the user to fill in if it is empty, or ends in one of these words. */
const blankLabels = {
  NAME: "The column’s heading",
  MARKS: "Full marks",
  FILE: "The file’s name",
  ZONE: "Time zone, such as Europe/London",
};
const blankWord = new RegExp(`(?<=^|=)(${Object.keys(blankLabels).join("|")})$|^$`);
const isBlank = ({ value }) => blankWord.test(value);

const isAnswered = (question) => question.choice !== undefined;

/** Adds the open questions to those that were asked, which it changes, and shows them all. */
export function questionsCard(asked, open, reread) {
  const [openKeys, askedKeys] = [open, asked].map((questions) => new Set(questions.map(keyOf)));
  const stillAsked = asked.filter((question) => isAnswered(question) || openKeys.has(keyOf(question)));
  asked.splice(0, Infinity, ...stillAsked, ...open.filter((question) => !askedKeys.has(keyOf(question))));
  if (!asked.length) return false;

  function answer(question, choice, options) {
    // Questions that came up later may have followed from the answer that this replaces.
    if (isAnswered(question)) asked.splice(0, Infinity, ...asked.filter((other) => other.round <= question.round));
    Object.assign(question, { choice, answer: question.choices[choice].value, options });
    reread();
  }
  const round = 1 + Math.max(0, ...stillAsked.map((question) => question.round));
  for (const question of asked) question.round ??= round;

  function answerAll(question, choice) {
    asked.push(Object.assign(question, { round }));
    answer(question, choice);
  }
  const row = (question) => {
    const isInVain = isAnswered(question) && openKeys.has(keyOf(question));
    return [
      ask(question, answer),
      isInVain && failure({ message: "that does not settle it; check it, or choose another" }),
    ];
  };
  const waiting = asked.filter((question) => !isAnswered(question));
  return h(
    "section",
    { class: "card asking" },
    h("h2", null, waiting.length ? "Before this can be saved" : "Your answers"),
    [...Map.groupBy(waiting, ({ kind }) => kind)].map(
      ([kind, alike]) => alike.length > 2 && shortcuts(kind, alike, answerAll),
    ),
    paged("questions", 20, asked, (some) => items(some.map(row)), asked.indexOf(waiting[0])),
  );
}

/** Offers the choices that all the questions of a kind have, as one answer to them all. */
function shortcuts(kind, alike, answerAll) {
  const isShared = ({ value, label }) =>
    alike.every(({ choices }) => choices.some((other) => other.value === value && other.label === label));
  const choices = alike[0].choices.filter(isShared);
  const question = {
    id: kind,
    kind,
    choices,
    text: `Your answer to ${number(alike.length)} questions like this one: ${alike[0].text}`,
  };
  return (
    choices.length > 0 &&
    h(
      "div",
      { class: "actions" },
      h("small", null, `For all ${number(alike.length)}:`),
      choices.map(({ label }, i) => button(asLabel(label), () => answerAll(question, i))),
    )
  );
}

const asLabel = (label) => sentence(label).replace(/\.$/, "");

function ask(question, answer) {
  const blanks = h("div");
  const hasBlanks = (i) => question.choices[i]?.options?.some(isBlank);
  const showBlanks = (i) =>
    fill(
      blanks,
      fillIn(question, question.choices[i].options, (filled) => answer(question, i, filled)),
    );
  const onchange = (i) => () =>
    hasBlanks(i) ? showBlanks(i).querySelector("input").focus() : answer(question, i, question.choices[i].options);
  if (hasBlanks(question.choice)) showBlanks(question.choice);
  return h(
    "fieldset",
    null,
    h("legend", { dir: "auto" }, sentence(question.text)),
    question.choices.map(({ label }, i) =>
      h(
        "label",
        { class: "option" },
        h("input", {
          type: "radio",
          name: keyOf(question),
          value: i,
          checked: question.choice === i,
          onchange: onchange(i),
        }),
        h("span", { dir: "auto" }, asLabel(label)),
      ),
    ),
    blanks,
  );
}

/** Asks for what a choice leaves blank. */
function fillIn(question, options, use) {
  const blank = options.find(isBlank);
  const box = h("input", {
    name: "blank",
    value: question.typed,
    required: true,
    oninput: () => (question.typed = box.value),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const value = blank.value.replace(blankWord, () => box.value.trim());
    use(options.map((option) => (option === blank ? { ...option, value } : option)));
  };
  const label = blankLabels[blank.value.match(blankWord)[0]] ?? "Your answer";
  return h("form", { class: "toolbar filling", onsubmit }, field(label, box), h("button", null, "Use it"));
}
