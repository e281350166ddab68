// The page that shows how each connection to Moodle is faring, where a sync is asked for.
import { call, path } from "./api.js";
import { moment } from "./dates.js";
import { opener, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { card, entry, heading, items, muted, notice } from "./widgets.js";
import { count, number } from "./words.js";

const pollMilliseconds = 1000;

export async function moodlePage(view) {
  const { connections, fault } = await call("GET", "connections", { signal: view.signal });
  return h(
    "div",
    { class: "narrow" },
    heading("Moodle", "Students and quiz marks come from Moodle by themselves."),
    fault && notice([`The last edit of the configuration is not in use: ${fault}`]),
    connections.length > 0
      ? connections.map((connection) => connectionCard(view, connection))
      : card(
          "No Moodle is connected",
          h("p", null, "Whoever runs the server connects one, by adding [[moodle]] to its configuration file."),
        ),
  );
}

function schedule({ paused, every_minutes: minutes }) {
  if (paused) return "paused, since the dataset was deleted";
  return minutes > 0 ? `every ${minutes === 1 ? "minute" : count(minutes, "minute")}` : "only when asked";
}

function connectionCard(view, connection) {
  const { site, dataset, job, notes, last_good: good, last_failure: failure } = connection;
  const title = view.datasets.find(({ name }) => name === dataset)?.title ?? dataset;
  const isFailing = failure && !(good && new Date(good.ended) > new Date(failure.ended));
  const latest = isFailing && failure.courses.length > 0 ? failure : good;
  const syncNow = () => sync(dataset, false).then(() => view.reload());
  return h(
    "section",
    { class: "card" },
    entry(
      h("h2", { dir: "auto" }, title),
      `${site} · ${schedule(connection)}`,
      !job && opener("Sync now", `Sync now: ${title}`, syncNow, { class: "primary" }),
      !job && good && opener("Overwrite", `Overwrite ${title}`, () => overwrite(view, dataset)),
    ),
    job && progress(view, job),
    isFailing &&
      notice([
        `The sync of ${moment(failure.ended)} failed. Nothing is lost, and the next one goes on from there`,
        ...failure.errors,
      ]),
    h("p", null, good ? `Last good sync: ${moment(good.ended)}. ${news(good)}` : "There has been no good sync yet."),
    failure && !isFailing && muted(`Last failure: ${moment(failure.ended)}. ${failure.errors.join("; ")}.`),
    notes.length > 0 && notice(notes.map(({ time, text }) => `${moment(time)}: ${text}`)),
    latest && items(latest.courses.map(courseRow)),
  );
}

function news({ added_responses: added, changed_responses: changed, removed_responses: removed }) {
  const parts = [
    [added, "added"],
    [changed, "changed"],
    [removed, "removed"],
  ]
    .filter(([marks]) => marks > 0)
    .map(([marks, verb]) => `${count(marks, "mark")} ${verb}`);
  return parts.length > 0 ? `${parts.join(", ")}.` : "No mark was new.";
}

const courseRow = ({ title, group, students, quizzes }) =>
  entry(
    h("strong", { dir: "auto" }, title),
    `class ${group} · ${count(students, "student")} · ${number(quizzes)} ${quizzes === 1 ? "quiz" : "quizzes"}`,
  );

const sync = (dataset, overwrite) => call("POST", path`datasets/${dataset}/syncs`, { body: { overwrite } });

/** Follows a job, and draws the page again when it has ended. */
function progress(view, id) {
  const line = h("p", { role: "status" }, "Syncing…");
  async function poll() {
    if (view.signal.aborted) return;
    // A server that is away for a moment is asked again.
    const job = await call("GET", `jobs/${id}`, { signal: view.signal }).catch(() => ({}));
    if (job.ended) return view.reload();
    if (job.stage) line.textContent = `Syncing ${job.stage}: ${number(job.done)} of ${count(job.total, "attempt")}…`;
    setTimeout(poll, pollMilliseconds);
  }
  poll();
  return line;
}

function overwrite(view, dataset) {
  openForm(view, {
    title: "Take Moodle’s marks over all edits?",
    content: h(
      "p",
      null,
      "Every attempt is read again. Marks that were corrected, removed or undone here will be as " +
        "Moodle has them. You can undo this among the changes.",
    ),
    confirm: "Overwrite",
    work: () => sync(dataset, true),
  });
}
