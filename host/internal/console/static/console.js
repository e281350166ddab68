// The start of the console: who is signed in, which dataset they look at, and which pages they may see.
import { accessPage, isLimited } from "./access.js";
import { call, path, troubles } from "./api.js";
import { auditPage } from "./audit.js";
import { markCurrent, showBar } from "./bar.js";
import { changesPage } from "./changes.js";
import { checksPage } from "./checks.js";
import { classPage } from "./class.js";
import { conceptPage } from "./concept.js";
import { watchConnection } from "./connection.js";
import { fill } from "./dom.js";
import { editors } from "./editors.js";
import { exercisePage } from "./exercise.js";
import { exercisesPage } from "./exercises.js";
import { comesFromCourse, relaunchPage, takeLaunch } from "./launch.js";
import { conceptsPage, studentsPage } from "./lists.js";
import { modelPage } from "./model.js";
import { moodlePage } from "./moodle.js";
import { ownPage } from "./own.js";
import { platformsPage } from "./platforms.js";
import { returnFromProvider } from "./provider.js";
import { quizzesPage } from "./quizzes.js";
import { route } from "./router.js";
import { askOtherTabs, storedKey } from "./session.js";
import { backupPage, settingsPage } from "./settings.js";
import { signInPage } from "./signin.js";
import { serverSource } from "./source.js";
import { preparingPage, showStatus } from "./status.js";
import { isFramed } from "./storage.js";
import { studentPage } from "./student.js";
import { tagsPage } from "./tags.js";
import { keepToken } from "./tokens.js";
import { trainPage } from "./train.js";
import { uploadPage } from "./upload.js";
import { heading } from "./widgets.js";

const nothingPage = () =>
  heading(
    "Nothing to show yet",
    "Your key reaches no marks. Ask your administrator to upload some, or to give you a class.",
  );

const reads = (view) => view.dataset;
const writes = (view) => view.dataset && view.canWrite;
const runsServer = (view) => view.runsServer;

/** Each page has its tab, its label among that tab's sections if it has one, and a test of who may see it. */
const sitemap = {
  class: { show: classPage, tab: "Class", allows: reads, needsModel: true },
  concept: { show: conceptPage, tab: "Class", allows: reads, needsModel: true },
  student: { show: studentPage, tab: "Class", allows: reads, needsModel: true },
  exercises: { show: exercisesPage, tab: "Exercises", section: "All exercises", allows: reads, needsModel: true },
  checks: { show: checksPage, tab: "Exercises", section: "Check the questions", allows: reads },
  exercise: { show: exercisePage, tab: "Exercises", allows: reads, needsModel: true },
  upload: { show: uploadPage, tab: "Gradebook", section: "Upload", allows: (view) => view.canWrite },
  quizzes: { show: quizzesPage, tab: "Gradebook", section: "Quizzes", allows: writes },
  tags: { show: tagsPage, tab: "Gradebook", section: "Tags", allows: (view) => view.dataset && view.canTag },
  concepts: { show: conceptsPage, tab: "Gradebook", section: "Concepts", allows: writes },
  students: { show: studentsPage, tab: "Gradebook", section: "Students", allows: writes },
  changes: { show: changesPage, tab: "Gradebook", section: "Changes", allows: writes },
  moodle: { show: moodlePage, tab: "Gradebook", section: "Moodle", allows: (view) => view.canWrite },
  model: { show: modelPage, tab: "Model", allows: reads, needsModel: true },
  train: { show: trainPage, tab: "Model", allows: writes },
  settings: { show: settingsPage, tab: "Settings", section: "Dataset", allows: writes },
  access: { show: accessPage, tab: "Settings", section: "Access", allows: runsServer },
  platforms: { show: platformsPage, tab: "Settings", section: "LTI platforms", allows: runsServer },
  audit: { show: auditPage, tab: "Settings", section: "Audit trail", allows: runsServer },
  backup: { show: backupPage, tab: "Settings", section: "Backup", allows: runsServer },
};

const pages = {
  ...Object.fromEntries(Object.entries(sitemap).map(([name, { show }]) => [name, show])),
  signin: signInPage,
  relaunch: relaunchPage,
  preparing: preparingPage,
  nothing: nothingPage,
  own: ownPage,
};

let shown;
let wasRefused = false;
let signInFault;

/** Adds to a view who is signed in, and what they reach. */
async function describeSession(view) {
  const get = (route) => call("GET", route, { signal: view.signal });
  const key = await get("me");
  // A student may list nothing.
  const [{ datasets }, { models }] =
    key.role === "student" ? [{ datasets: [] }, { models: [] }] : await Promise.all([get("datasets"), get("models")]);
  const isAdmin = key.role === "admin";
  for (const dataset of datasets) dataset.title = dataset.settings.title || dataset.name;
  const canWrite = isAdmin || key.role === "write";
  const canTag = canWrite || Boolean(key.can_tag);
  Object.assign(view, { key, datasets, models, isAdmin, canWrite, canTag, runsServer: isAdmin && !isLimited(key) });
}

/** Adds to a view its dataset, and the model that it is seen through. */
function chooseDataset(view) {
  const { query, datasets, models } = view;
  const dataset = query.dataset ? datasets.find(({ name }) => name === query.dataset) : datasets[0];
  if (!dataset) return;
  const model = models.find(({ name }) => name === (query.model ?? dataset.name))?.name;
  view.remember({ dataset: dataset.name });
  Object.assign(view, {
    dataset,
    model,
    base: path`datasets/${dataset.name}`,
    editors: view.canWrite ? editors : undefined,
  });
  view.source = serverSource(view, dataset, model);
}

async function prepare(view) {
  shown = view;
  if (!storedKey()) {
    // Nothing that the last key could see may stay.
    fill(document.querySelector("main"));
    showBar(view, []);
    showStatus(view);
    Object.assign(view, { wasRefused, signInFault });
    return comesFromCourse() ? "relaunch" : "signin";
  }
  // The bar must not go on naming the page that was left while the server is slow, or lost.
  markCurrent(sitemap[view.page]);
  await describeSession(view);
  [wasRefused, signInFault] = [false, undefined];
  chooseDataset(view);
  const allowed = Object.entries(sitemap)
    .filter(([, { allows }]) => allows(view))
    .map(([name, page]) => ({ name, ...page }));
  const page = allowed.find(({ name }) => name === view.page) ?? allowed[0];
  view.page = page?.name ?? view.page;
  showBar(view, allowed);
  showStatus(view);
  if (view.key.role === "student") return "own";
  if (view.query.dataset && !view.dataset) {
    throw new Error("that dataset has been deleted, or your key does not reach it");
  }
  if (!page) return "nothing";
  if (page.name === "student" && !view.query.id) {
    throw new Error("a link to a student's page lasts only until you sign out; find them from the class page");
  }
  if (view.query.model && !view.model) {
    throw new Error(`there is no model named ${view.query.model}; it may have been deleted`);
  }
  return page.needsModel && !view.model ? "preparing" : page.name;
}

troubles.addEventListener("refused", () => {
  wasRefused = true;
  shown.reload({});
});
watchConnection();
takeLaunch();
if (!isFramed) {
  await returnFromProvider().catch((error) => (signInFault = error));
  // A tab whose launch has ended must not go on as whoever is signed in beside it.
  if (!storedKey() && !comesFromCourse()) await askOtherTabs(() => shown?.reload({}));
}
route(pages, prepare, keepToken);
