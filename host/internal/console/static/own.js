// The one page that a student sees. It says what they can do and what to do next, and never a score or a rank.
import { call, path } from "./api.js";
import { h } from "./dom.js";
import { card, heading, items, muted } from "./widgets.js";
import { count, number } from "./words.js";

/** A long list of gaps would discourage, so only the first few are named. */
const nextSteps = 3;

export async function ownPage(view) {
  const {
    datasets: [dataset],
    student,
  } = view.key;
  const own = await call("GET", path`datasets/${dataset}/students/${student}/progress`, { signal: view.signal });
  const hasVerdicts = own.secure.length + own.developing.length + own.needs_work.length > 0;
  return h(
    "div",
    { class: "narrow" },
    heading("Your progress", [own.name, own.title].filter(Boolean).join(" · ")),
    h("p", null, welcome(own, hasVerdicts)),
    conceptCard("You can do these", "You get most of these right. Well done!", own.secure),
    conceptCard("You are getting there", "A little more practice will make these yours.", own.developing),
    conceptCard(
      "Your next steps",
      "Practice will help most here. Start with the first, and ask if you are stuck.",
      own.needs_work.slice(0, nextSteps),
      own.needs_work.length > nextSteps &&
        muted(`One thing at a time: ${number(own.needs_work.length - nextSteps)} more can wait until later.`),
    ),
    own.second_looks.length > 0 &&
      card(
        "Worth another look",
        muted("Going over a question that you missed is one of the quickest ways to learn."),
        items(
          own.second_looks.map(({ label, concept }) => [
            h("strong", { dir: "auto" }, label),
            concept && muted(`It helps with ${concept}.`),
          ]),
        ),
      ),
  );
}

function welcome({ answers, improving }, hasVerdicts) {
  if (!answers) return "There is nothing to show yet. Come back after your next quiz.";
  const effort = `You have answered ${count(answers, "question")}.`;
  if (!hasVerdicts) return `${effort} It is too early to say what you can do, so look again soon.`;
  return `${effort} ${improving ? "You are doing better than you were. Keep it up!" : "Every one helps you learn."}`;
}

function conceptCard(title, encouragement, concepts, ...rest) {
  const row = ({ name, improving }) =>
    h(
      "div",
      { class: "spread" },
      h("strong", { dir: "auto" }, name),
      improving && h("span", { class: "badge direction rising" }, "Getting better"),
    );
  return concepts.length > 0 && card(title, muted(encouragement), items(concepts.map(row)), rest);
}
