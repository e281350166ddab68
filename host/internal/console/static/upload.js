// The upload page. Files are read first, and the page states what they would change and asks what is open. They are
// stored only when the user agrees.
import { isLimited } from "./access.js";
import { call, path } from "./api.js";
import { announceChange } from "./dialog.js";
import { fill, h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { questionsCard } from "./questions.js";
import { sayTally, statement } from "./statement.js";
import { action, button, failure, field, heading, latest, muted, notice, select } from "./widgets.js";
import { count, sentence, timeZone } from "./words.js";

/**
 * The upload in hand, which outlasts leaving the page. asked has each question with the answer that it was given, in
 * order. answers has what else was said about a sheet, by id. Both hold only for its dataset.
 */
let upload;

function startOver(files = [], dataset = "") {
  upload = { files, dataset, asked: [], answers: new Map() };
}
startOver();

// Files cannot be kept through a reload.
addEventListener("beforeunload", (event) => upload.files.length > 0 && event.preventDefault());

/** The server names these by their labels, which voice.go repeats. */
function formatFields(draft) {
  const choice = (name, ...choices) => draft.keep(select([["", "Work it out"], ...choices], "", { name }));
  const line = (name) => draft.keep(h("input", { name }));
  const lines = (name) => draft.keep(h("textarea", { name, rows: 2 }));
  return h(
    "details",
    { open: draft.entries().some(([, value]) => value) },
    h("summary", null, "If a file is misread"),
    h(
      "div",
      { class: "fields" },
      field(
        "Order of dates",
        choice("dates", ["dmy", "Day first (dmy)"], ["mdy", "Month first (mdy)"], ["ymd", "Year first (ymd)"]),
      ),
      field(
        "Like-named columns",
        choice("quizzes", ["same", "Are the same exercise"], ["separate", "Are separate exercises"]),
      ),
      field("Columns to skip", lines("ignore_column"), "One a line."),
      field("Column names", lines("column"), "One a line, such as student=Pupil."),
      field("Words for no answer", lines("missing"), "One a line, such as ill."),
      field("Full marks", lines("full_marks"), "One a line, such as Q3=4."),
      field("File of tags", line("q_matrix"), "The name of one of the files."),
      field("Answer key", line("key"), "The name of one of the files."),
      field("Layout", line("layout"), "Such as wide, moodle or canvas."),
      field("Encoding", line("encoding"), "Such as windows-1252."),
    ),
  );
}

/** Returns a name for addresses that is like a title, and that no dataset or model has. */
function freeName(view, title) {
  const taken = new Set([...view.datasets, ...view.models].map(({ name }) => name));
  const unaccented = title.normalize("NFD").replace(/\p{M}/gu, "");
  const stem =
    unaccented
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 50) ?? "marks";
  let name = stem;
  for (let n = 2; taken.has(name); n++) name = `${stem}-${n}`;
  return name;
}

/** Makes the choice of where the marks go. */
function destination(view) {
  const draft = draftOf(view, "destination");
  const choices = view.datasets.map(({ name, title }) => [name, title]);
  if (!isLimited(view.key)) choices.push(["", "A new dataset…"]);
  const list = draft.keep(select(choices, view.dataset?.name ?? "", { name: "destination" }));
  const title = draft.keep(h("input", { name: "title", required: true, maxlength: 100, autocomplete: "off" }));
  const titleField = field("Name the dataset", title, "One subject that you follow over time, such as Year 7 maths.");
  const update = () => (titleField.hidden = title.disabled = list.value !== "");
  list.addEventListener("change", update);
  update();
  const name = () => list.value || freeName(view, title.value);
  return {
    element: h("div", { class: "fields" }, view.dataset && field("Add them to", list), titleField),
    name,
    /** Returns the name of the dataset, or "" for a new one. */
    chosen: () => list.value,
    /** Makes the dataset if it is new. */
    async make() {
      if (list.value) return;
      await call("PUT", path`datasets/${name()}`);
      await call("PATCH", path`datasets/${name()}`, { body: { settings: { title: title.value } } });
    },
    draft,
  };
}

/** Returns the query that says how to read the files, with every answer so far. */
function queryOf(format) {
  const query = { untagged: [true], time_zone: [timeZone], answer: [...upload.answers].map((pair) => pair.join("=")) };
  for (const [name, text] of format.entries()) query[name] = text.split("\n").map((line) => line.trim());
  for (const { id, answer, options } of upload.asked) {
    if (answer) query.answer.push(`${id}=${answer}`);
    for (const { name, value } of options ?? []) {
      query[name] = name === "time_zone" ? [value] : [...(query[name] ?? []), value];
    }
  }
  return query;
}

/** What a reading would do, for telling whether that is still what was shown. */
const gist = (reading) =>
  JSON.stringify([sayTally(reading), reading.sheets.map(({ decision, new_students: added }) => [decision, added])]);

export async function uploadPage(view) {
  const [target, format] = [destination(view), draftOf(view, "format")];
  const [outcome, chosen] = [h("div", { class: "stack" }), h("small", { dir: "auto" })];

  function send(query, signal) {
    const body = new FormData();
    for (const file of upload.files) body.append("files", file);
    return call("POST", path`datasets/${target.name()}/files`, {
      body,
      query: { ...queryOf(format), ...query },
      signal,
    });
  }

  const read = latest(view, outcome, async (signal) => {
    if (upload.dataset !== target.chosen()) startOver(upload.files, target.chosen());
    fill(chosen, upload.files.length > 0 && `Chosen: ${upload.files.map(({ name }) => name).join(", ")}`);
    if (!upload.files.length) return fill(outcome);
    if (!outcome.querySelector(".card")) fill(outcome, muted("Reading…"));
    try {
      return show(await send({ dry_run: true }, signal));
    } catch (error) {
      if (signal.aborted) throw error;
      // The answers stay in sight, since one of them may be the cause.
      return redraw(!error.questions && failure(error, read), questionsCard(upload.asked, error.questions ?? [], read));
    }
  });

  /** Fills the outcome, and gives the focus back to the control that had it. */
  function redraw(...content) {
    const { name, value, type } = outcome.contains(document.activeElement) ? document.activeElement : {};
    fill(outcome, content);
    const isSame = (control) => control.name === name && (type !== "radio" || control.value === value);
    [...outcome.querySelectorAll("[name]")].find(isSame)?.focus({ preventScroll: true });
  }

  function show(reading, warning) {
    const open = reading.questions.filter(({ required }) => required);
    const base = target.chosen() && path`datasets/${target.chosen()}`;
    redraw(
      notice(warning),
      questionsCard(upload.asked, open, read),
      statement({ view, base, reading, upload, reread: read }),
      savingBar(reading, open),
    );
  }

  function savingBar(shown, open) {
    const storing = h("div");
    const save = action(storing, async () => {
      if (!form.reportValidity()) return;
      // A date that was typed since, or a colleague's upload, may have changed what saving does.
      const latest = await send({ dry_run: true });
      if (gist(latest) !== gist(shown) || latest.questions.some(({ required }) => required)) {
        show(latest, ["What saving would do has changed. Look it over, and save again"]);
        outcome.scrollIntoView();
        return;
      }
      await target.make();
      finish(await send(), target.name());
    });
    const state = open.length
      ? `Answer ${count(open.length, "question")} above first.`
      : sentence(`saving ${sayTally(shown)}`);
    return h(
      "div",
      { class: "saving" },
      storing,
      h(
        "div",
        { class: "actions" },
        !open.length && button("Save", save, { class: "primary" }),
        button("Cancel", () => choose([])),
        h("p", { role: "status" }, state),
      ),
    );
  }

  function finish(stored, dataset) {
    startOver();
    for (const draft of [format, target.draft]) draft.clear();
    const everything = { dataset, group: "", quiz: "", since: "", until: "" };
    if (!view.signal.aborted) location.assign(view.link(stored.untagged_exercises ? "tags" : "class", everything));
    announceChange(view, stored.change ? "The marks are saved." : "There was nothing new to save.", dataset);
  }

  /** Takes copies, so that what is saved is what was shown, even if a file is edited meanwhile. */
  const choose = async (files) => {
    startOver(await Promise.all(files.map(async (file) => new File([await file.arrayBuffer()], file.name))));
    // An empty box hears of the same file being chosen again.
    box.value = "";
    await read();
    outcome.firstElementChild?.scrollIntoView({ block: "nearest" });
  };
  const unreadable = () => fill(outcome, failure({ message: "that cannot be opened; choose files, and not a folder" }));
  const box = h("input", {
    id: "files",
    type: "file",
    multiple: true,
    onchange: () => choose([...box.files]).catch(unreadable),
  });
  const onchange = ({ target: control }) => control !== box && control.name !== "title" && read();
  const form = h(
    "form",
    { class: "card stack", onchange, onsubmit: (event) => event.preventDefault() },
    target.element,
    h(
      "label",
      { class: "drop" },
      box,
      h("strong", null, "Choose files, or drop them here"),
      h(
        "small",
        null,
        "A sheet with a row for each student and a column for each question, or an export from Moodle, Canvas, " +
          "Forms and others. Excel, CSV or zip.",
      ),
      chosen,
    ),
    formatFields(format),
  );
  await read();
  return h(
    "div",
    { class: "narrow" },
    heading("Upload marks", "You will see what would change before anything is saved."),
    form,
    outcome,
  );
}
