// A dataset's settings, and the server's backup.
import { call, download, path } from "./api.js";
import { dateOf } from "./dates.js";
import { announceChange, openForm } from "./dialog.js";
import { fill, h } from "./dom.js";
import { draftOf, unsavedNotice } from "./drafts.js";
import { reportErasure } from "./edit-student.js";
import { action, button, card, field, heading, muted } from "./widgets.js";
import { count } from "./words.js";

export function settingsPage(view) {
  return h(
    "div",
    { class: "narrow" },
    heading(
      view.dataset.title,
      `${count(view.dataset.students, "student")} and ${count(view.dataset.responses, "mark")}. ` +
        `Programs know it as ${view.dataset.name}.`,
    ),
    settingsForm(view),
    card(
      "Take the marks with you",
      muted("A zip of plain tables with every student, mark and tag. You can upload it again, here or elsewhere."),
      downloadButton("Download the marks", () => download(`${view.base}/files`)),
    ),
    view.isAdmin &&
      card(
        "Delete this dataset",
        muted("For the end of a course, or a dataset that was made by mistake."),
        h(
          "div",
          { class: "actions" },
          button("Delete the dataset…", () => deleteDataset(view)),
        ),
      ),
  );
}

function settingsForm(view) {
  const { title: name, settings } = view.dataset;
  const draft = draftOf(view, "settings");
  const title = draft.keep(
    h("input", { name: "title", value: name, required: true, maxlength: 100, autocomplete: "off", dir: "auto" }),
  );
  const line = (setting) =>
    draft.keep(
      h("input", {
        name: setting,
        value: Number((settings[setting] * 100).toFixed(4)),
        type: "number",
        min: 1,
        max: 100,
        step: "any",
        required: true,
      }),
    );
  const [low, high, outcome] = [line("needs_work_below"), line("secure_from"), h("div")];
  const onsubmit = action(outcome, async () => {
    await call("PATCH", view.base, {
      body: { settings: { title: title.value, needs_work_below: low.value / 100, secure_from: high.value / 100 } },
    });
    draft.clear();
    announceChange(view, "The settings are saved.");
    await view.reload();
  });
  return h(
    "form",
    { class: "card stack", onsubmit },
    unsavedNotice(draft),
    field("Name", title),
    h(
      "div",
      null,
      h("h2", null, "The lines between verdicts"),
      muted(
        "They go by the score that a student is likely to get on a concept. Recent marks must agree too, " +
          "and a concept that is weak for a student can need work above the lower line.",
      ),
    ),
    h("div", { class: "pair" }, field("Needs work below (%)", low), field("Secure from (%)", high)),
    outcome,
    h("div", { class: "actions" }, h("button", { class: "primary" }, "Save")),
  );
}

function deleteDataset(view) {
  const { name, title, students, responses } = view.dataset;
  const typed = h("input", { name: "title", required: true, autocomplete: "off", autofocus: true });
  const alsoModel = h("input", { type: "checkbox", checked: true });
  const hasModel = view.models.some((model) => model.name === name);
  openForm(view, {
    title: `Delete ${title}?`,
    content: [
      h(
        "p",
        null,
        `Its ${count(students, "student")} and ${count(responses, "mark")} go for good, ` +
          `and nobody’s key reaches it any more. This cannot be undone.`,
      ),
      field(`Type “${title}” to go on`, typed),
      hasModel && h("label", { class: "check" }, alsoModel, "Delete its model too"),
    ],
    confirm: "Delete for good",
    isDangerous: true,
    async work() {
      if (typed.value.trim() !== title) throw new Error("that is not the dataset’s name");
      if (hasModel && alsoModel.checked) await deleteIfThere(path`models/${name}`);
      return call("DELETE", view.base);
    },
    next: ({ warnings }) => reportErasure(view, "The dataset is deleted", warnings, "#"),
  });
}

/** A first try that failed later on may have deleted it already. */
const deleteIfThere = (route) =>
  call("DELETE", route).catch((error) => {
    if (error.status !== 404) throw error;
  });

function downloadButton(label, save) {
  const outcome = h("div", { role: "status" });
  const onclick = action(outcome, async () => {
    fill(outcome, muted("Fetching it…"));
    await save();
    fill(outcome, muted("It is in your downloads."));
  });
  return [h("div", { class: "actions" }, button(label, onclick)), outcome];
}

export const backupPage = () =>
  h(
    "div",
    { class: "narrow" },
    heading("Backup", "One file with everything: the datasets, models, access and audit trail."),
    card(
      "Download a backup",
      h(
        "p",
        null,
        "The server goes on working meanwhile. " +
          "The file holds every student’s name and marks, so keep it as you would the school’s records.",
      ),
      muted("A student whom you erase later is still in it. Whoever runs the server can restore from it."),
      downloadButton("Download a backup", () => download("backup", { name: `cogdiag-${dateOf(Date.now())}.backup` })),
    ),
  );
