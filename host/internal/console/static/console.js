// The start of the console: who is signed in, which dataset they look at, and the bar at the top.
import { call, serverSource, storedKey, storeKey } from "./api.js";
import { classPage } from "./class.js";
import { conceptPage } from "./concept.js";
import { fill, h } from "./dom.js";
import { exercisePage, exercisesPage } from "./exercise.js";
import { modelPage } from "./model.js";
import { route } from "./router.js";
import { signInPage } from "./signin.js";
import { studentPage } from "./student.js";
import { tagsPage } from "./tags.js";
import { trainPage } from "./train.js";
import { uploadPage } from "./upload.js";
import { button, heading, switcher } from "./widgets.js";

const waitingPage = () => heading("Nothing to show yet", "This key reaches no dataset with a trained model. Ask your administrator to upload answers and train one.");

const pages = {
  class: classPage, concept: conceptPage, student: studentPage, exercises: exercisesPage, exercise: exercisePage, model: modelPage,
  upload: uploadPage, tags: tagsPage, train: trainPage, signin: signInPage, waiting: waitingPage,
};

/** Each tab has a label and its pages, the first of which it opens. */
const readingTabs = [["Class", "class", "concept", "student"], ["Exercises", "exercises", "exercise"], ["Model", "model"]];
const writingTabs = [["Upload and train", "upload", "tags", "train"]];
const isIn = (tabs, page) => tabs.some((tab) => tab.includes(page));

function signOut() {
  storeKey(null);
  location.replace(location.pathname);
}

function showBar(view, page, tabs, ...end) {
  const label = tabs.find((tab) => tab.includes(page))?.[0];
  // A title goes into the browser's history, so it names no student.
  document.title = [label, "cogdiag"].filter(Boolean).join(" · ");
  fill(document.querySelector("header"),
    h("span", { class: "brand" }, "cogdiag"),
    tabs.length > 0 && h("nav", { "aria-label": "Pages" }, tabs.map(([name, first]) => h("a", { href: view.link(first), "aria-current": name === label && "page" }, name))),
    h("div", { class: "end" }, end));
}

/** Lets the user choose among names, if there is a choice. */
function chooser(label, names, chosen, link) {
  const choices = [...(chosen ? [] : [["", "none"]]), ...names.map((name) => [name, name])];
  return choices.length > 1 && h("label", null, label, switcher(choices, chosen, (name) => location.assign(link(name))));
}

async function signedIn(signal) {
  try {
    return storedKey() && (await Promise.all(["me", "datasets", "models"].map((list) => call("GET", list, { signal }))));
  } catch (error) {
    if (error.status !== 401) throw error;
    return storeKey(null);
  }
}

route(pages, async (view) => {
  const session = await signedIn(view.signal);
  if (!session) {
    showBar(view, "signin", []);
    return "signin";
  }
  const [key, { datasets }, { models }] = session;
  const { query } = view;
  const dataset = query.dataset ? datasets.find(({ name }) => name === query.dataset) : datasets[0];
  if (query.dataset && !dataset) throw new Error(`this key reaches no dataset named ${query.dataset}; check the address`);
  const model = dataset && models.find(({ name }) => name === (query.model ?? dataset.name))?.name;
  const canWrite = key.role !== "read";
  if (dataset) view.remember({ dataset: dataset.name });
  Object.assign(view, { key, dataset, model, source: dataset && serverSource(view, dataset, model) });

  let { page } = view;
  const tabs = [...(model ? readingTabs : []), ...(canWrite ? writingTabs : [])];
  if (!isIn(tabs, page)) page = model ? "class" : canWrite ? "train" : "waiting";
  if (canWrite && (!dataset || (page === "train" && !dataset.responses))) page = "upload";
  const others = models.map(({ name }) => name).filter((name) => name === model || name === dataset?.name || !datasets.some((other) => other.name === name));
  showBar(view, page, tabs,
    chooser("Dataset", datasets.map(({ name }) => name), dataset?.name, (name) => view.link("class", { dataset: name, model: "", group: "" })),
    dataset && chooser("Model", others, model, (name) => view.link("class", { model: name })),
    button("Sign out", signOut, { title: `Signed in as ${key.name}` }));
  return page;
});
