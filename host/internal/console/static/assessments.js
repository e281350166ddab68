// How the server's assessment of an exercise is said to a teacher.
import { h } from "./dom.js";

/** Each has a few words for a list, the kind of its badge if it has one, and what it means. */
export const assessments = {
  check_key: [
    "Check the key",
    "n",
    "Students who are stronger elsewhere do worse on it. The answer key may be wrong, or the wording misleading.",
  ],
  all_wrong: ["Nobody got it", "n", "Nobody got it right. Either it has yet to be taught, or its key is wrong."],
  backwards: [
    "Stronger students do worse",
    "n",
    "Students who are stronger elsewhere did worse on it. That may be chance, but read it again.",
  ],
  mostly_wrong: [
    "Very hard",
    "n",
    "Most students got it wrong. Check that it is fair and that its key is right, and go over it.",
  ],
  all_right: ["Everyone got it", "d", "Everyone got it right, so it does not show who needs help."],
  mostly_right: ["Very easy", "d", "Nearly everyone got it right, so it shows little about who needs help."],
  tells_little: [
    "Tells little",
    "d",
    "Stronger and weaker students do about as well on it, so it shows little about who needs help.",
  ],
  tells_apart: ["Tells students apart", "s", "Students who are stronger elsewhere do better on it, as they should."],
  unmeasured: [
    "Too early to say",
    null,
    "Too few of those who answered are stronger, or weaker, in their other work to compare the two.",
  ],
  too_few_answers: ["Too few answers", null, "It has too few answers to say whether it works."],
};

export function assessmentBadge(assessment) {
  const [words, kind] = assessments[assessment];
  return h("span", { class: kind ? `badge badge-${kind}` : "muted" }, words);
}
