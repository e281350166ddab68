// What a reader should know before trusting a page.
import { h } from "./dom.js";
import { keptDisclosure } from "./kept.js";
import { notice } from "./widgets.js";
import { count, day } from "./words.js";

const caveatWords = {
  too_little_data: "This rests on a small class or on few answers, so weigh it beside what you know of them.",
  concepts_not_separated:
    "These answers do not tell the concepts apart, so read each student’s figures as one overall level.",
  disconnected_booklets:
    "Some students share no exercise with the others, so compare only those who sat the same tests.",
};

/** Says which of the model's concerns bear on reading a verdict. */
export function caveats(concerns = []) {
  const words = concerns.map((kind) => caveatWords[kind]).filter(Boolean);
  return words.length > 0 && h("p", { class: "caveat" }, words.join(" "));
}

/** Ends a page with the server's notes on an answer, and the day on which its way of judging last changed. */
export const footnotes = (view, { warnings, model_changed: changed }) =>
  h(
    "div",
    { class: "footnotes" },
    changed &&
      h(
        "p",
        null,
        `The model was last updated on ${day(changed)}. An update can move a verdict that is near the line.`,
      ),
    warnings?.length > 0 &&
      keptDisclosure(view, "notes", `${count(warnings.length, "note")} on this data`, () => notice(warnings)),
  );
