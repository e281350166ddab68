// The list of uploads and edits, where one is undone.
import { call, path } from "./api.js";
import { moment } from "./dates.js";
import { announce, opener, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { entry, heading, items, muted, notice } from "./widgets.js";
import { count, inNaturalOrder, number, sentence } from "./words.js";

/** Says each action of the changes and the audit trail. One that is not here goes by its own name. */
const actions = {
  "add-platform": "Registered a platform",
  "add-version": "Added a version of the model",
  "append-responses": "Sent marks from a program",
  "back-up": "Downloaded a backup",
  "cancel-job": "Stopped a job",
  "correct-response": "Corrected a mark",
  "create-dataset": "Made a dataset",
  "delete-concept": "Deleted a concept",
  "delete-dataset": "Deleted a dataset",
  "delete-exercise": "Deleted an exercise",
  "delete-model": "Deleted a model",
  "delete-quiz": "Deleted a quiz",
  "delete-sitting": "Deleted a sitting",
  "delete-version": "Deleted a version of the model",
  "download-version": "Downloaded a version of the model",
  "edit-dataset": "Edited",
  "edit-key": "Changed someone’s access",
  "edit-platform": "Edited a platform",
  "edit-quiz": "Edited a quiz",
  "enrol-students": "Enrolled students",
  "erase-student": "Erased a student",
  "export-dataset": "Downloaded all the marks",
  "export-diagnoses": "Downloaded the results",
  "export-report": "Downloaded a report or a sheet",
  "invite-platform": "Invited a platform",
  "issue-key": "Gave access",
  launch: "Came from a course",
  "merge-concepts": "Merged two concepts",
  "merge-students": "Merged two students",
  "pause-training": "Paused the model’s updates",
  "pin-version": "Pinned the model",
  "promote-version": "Put a version of the model in use",
  "prune-version": "Cleared out an old version of the model",
  "read-students": "Looked at students",
  "remove-platform": "Removed a platform",
  "remove-response": "Removed a mark",
  "replace-dataset": "Replaced all the marks",
  "replace-tool-key": "Replaced the key that platforms know cogdiag by",
  "revoke-key": "Took access away",
  "roll-back": "Went back to the earlier model",
  "set-model-aside": "Set a model aside",
  "start-job": "Started a job",
  "sync-quiz": "Fetched marks from Moodle",
  "take-statements": "Sent or took back marks by xAPI",
  "undo-change": "Undid a change",
  "unpin-version": "Unpinned the model",
  "upload-files": "Uploaded marks",
  "withdraw-invitation": "Withdrew an invitation",
};

export const sayAction = (action) => actions[action] ?? action.replaceAll("-", " ");

/** Lists what is not 0, each given as a number, its noun, and any words that follow. */
const counts = (...all) =>
  all.filter(([value]) => value > 0).map(([value, ...words]) => [count(value, words[0]), ...words.slice(1)].join(" "));

function title(change) {
  const subjects = (change.quizzes ?? change.files)?.toSorted(inNaturalOrder).join(", ");
  if (change.action !== "edit-dataset") return [sayAction(change.action), subjects].filter(Boolean).join(": ");
  const edited = counts([change.students, "student"], [change.exercises, "exercise"], [change.concepts, "concept"]);
  return `Edited ${edited.join(" and ") || "the dataset’s settings"}`;
}

const details = (change) =>
  [
    moment(change.time),
    change.by_name ?? change.by,
    ...counts(
      [change.added_responses, "mark", "added"],
      [change.changed_responses, "mark", "changed"],
      [change.removed_responses, "mark", "removed"],
    ),
  ].join(" · ");

/** Links to the pages before and after, in a list that the server gives newest first. */
export const olderAndNewest = (view, parameter, next) =>
  h(
    "div",
    { class: "actions" },
    view.query[parameter] && h("a", { class: "button", href: view.link(view.page) }, "Back to the newest"),
    next && h("a", { class: "button", href: view.link(view.page, { [parameter]: next }) }, "Older"),
  );

export async function changesPage(view) {
  const { changes, next } = await call("GET", `${view.base}/changes`, {
    query: { after: view.query.after, limit: 25 },
    signal: view.signal,
  });
  const row = (change) =>
    entry(
      title(change),
      details(change),
      change.undone && h("span", { class: "badge badge-d", title: moment(change.undone) }, "Undone"),
      change.can_undo && opener("Undo", `Undo: ${title(change)}`, () => undo(view, change)),
    );
  return h(
    "div",
    { class: "narrow" },
    heading("Changes", "Every upload and edit, the newest first. You will see what an undo does before it is done."),
    h(
      "section",
      { class: "card" },
      changes.length ? items(changes.map(row)) : h("p", { class: "empty" }, "Nothing has been changed yet."),
    ),
    olderAndNewest(view, "after", next),
  );
}

async function undo(view, change) {
  const route = view.base + path`/changes/${change.id}/undo`;
  const plan = await call("POST", route, { query: { dry_run: true }, signal: view.signal });
  const effects = counts(
    [plan.removed_responses, "mark", "will be removed"],
    [plan.reverted_responses, "mark", "will be as before"],
    [plan.restored_responses, "mark", "will come back"],
    [plan.removed_students, "student", "will be removed"],
  );
  const shown = plan.left
    .slice(0, 10)
    .map(({ student, exercise, text }) =>
      [[student, exercise].filter(Boolean).join(", "), text].filter(Boolean).join(": "),
    );
  openForm(view, {
    title: "Undo this change?",
    content: [
      muted(`${title(change)}, on ${moment(change.time)}.`),
      h("p", null, effects.map(sentence).join(" ") || "What it edited will be as before."),
      plan.left_count > 0 && [
        h("p", null, `${count(plan.left_count, "thing")} will stay, having changed since:`),
        notice([
          ...shown,
          ...(plan.left_count > shown.length ? [`and ${number(plan.left_count - shown.length)} more`] : []),
        ]),
      ],
    ],
    confirm: "Undo it",
    work: () => call("POST", route).then(() => announce("The change is undone.")),
  });
}
