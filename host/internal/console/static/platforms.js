// The page where an administrator connects the learning platforms that open the console by LTI.
import { call, path } from "./api.js";
import { moment } from "./dates.js";
import { announce, opener, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { button, card, copyable, entry, field, heading, items, muted, notice, paged, select } from "./widgets.js";
import { count, inNaturalOrder } from "./words.js";

const title = "LTI platforms";
const purpose = "Teachers and students open cogdiag from a link in their course.";

export async function platformsPage(view) {
  const { tool, platforms, invitations } = await call("GET", "lti/platforms", { signal: view.signal });
  if (!tool) {
    return h(
      "div",
      { class: "narrow" },
      heading(title, purpose),
      card(
        "LTI is off",
        h(
          "p",
          null,
          "Whoever runs the server turns it on, by adding [lti] with console_url to its configuration file.",
        ),
      ),
    );
  }
  return h(
    "div",
    { class: "narrow" },
    heading(
      title,
      purpose,
      h(
        "div",
        { class: "actions" },
        button("Invite a platform", () => invite(view), { class: "primary" }),
        button("Add by hand", () => editPlatform(view)),
      ),
    ),
    platforms.length + invitations.length === 0 &&
      h("section", { class: "card" }, h("p", { class: "empty" }, "No platform is registered yet.")),
    platforms.map((platform) => platformCard(view, platform)),
    invitations.length > 0 && card("Waiting to register", items(invitations.map((one) => invitationRow(view, one)))),
    card(
      "To add cogdiag to a platform by hand",
      h(
        "div",
        { class: "stack" },
        copyable("Tool URL, and redirection URI", tool.launch_url),
        copyable("Initiate login URL", tool.login_url),
        copyable("Public keyset", tool.keys_url),
      ),
    ),
  );
}

const titleOf = (view, name) => view.datasets.find((dataset) => dataset.name === name)?.title ?? `${name} (deleted)`;

function platformCard(view, platform) {
  const { name, issuer, client_id: client, dataset, deployments, courses } = platform;
  const sorted = courses.toSorted((a, b) => inNaturalOrder(a.title, b.title));
  const rows = (some) => items(some.map((course) => courseRow(view, platform, course)));
  return h(
    "section",
    { class: "card" },
    entry(
      h("h2", { dir: "auto" }, name),
      `${issuer} · client ${client} · ${titleOf(view, dataset)}`,
      opener("Edit", `Edit ${name}`, () => editPlatform(view, platform)),
      opener("Remove", `Remove ${name}`, () => removePlatform(view, platform)),
    ),
    deployments.length === 0 && notice(["Nobody can come in until you edit this platform, and add its deployment id"]),
    courses.length > 0 ? paged("courses", 20, sorted, rows) : muted("Nobody has opened it from a course yet."),
  );
}

function courseRow(view, platform, course) {
  const { read, students, failure } = course.roster ?? {};
  const chosen = platform.course_datasets?.[course.id] ?? course.dataset;
  const place =
    chosen === course.dataset
      ? `class ${course.group} of ${titleOf(view, chosen)}`
      : `moves to ${titleOf(view, chosen)} when it is next opened`;
  // Only Moodle's courses have numbers for ids.
  const unsynced = /^\d{1,18}$/.test(course.id) && `no Moodle connection brings the marks of course ${course.id}`;
  const roster = read && `${count(students, "student")} on the class list of ${moment(read)}`;
  return [
    entry(
      h("strong", { dir: "auto" }, course.title),
      [place, ...(course.synced ? ["students and marks come from Moodle"] : [roster, unsynced])]
        .filter(Boolean)
        .join(" · "),
      opener("Move", `Move ${course.title}`, () => moveCourse(view, platform, course, chosen)),
    ),
    failure && notice([`The last try to read the class list failed, and changed nothing: ${failure}`]),
  ];
}

function invitationRow(view, { id, name, address, expires }) {
  const withdraw = () => call("DELETE", path`lti/invitations/${id}`).then(() => view.reload());
  return entry(
    h("strong", { dir: "auto" }, name),
    `${address} · until ${moment(expires)}`,
    opener("Withdraw", `Withdraw the invitation of ${name}`, withdraw),
  );
}

const textBox = (draft, name, value, attributes) =>
  draft.keep(h("input", { name, value, required: true, autocomplete: "off", ...attributes }));

const listIn = (box) => box.value.split(/[\s,]+/).filter(Boolean);

function datasetField(view, draft, label, chosen) {
  const box = textBox(draft, "dataset", chosen, { list: "dataset-names" });
  const options = view.datasets.map(({ name, title }) => h("option", { value: name }, title));
  const element = [
    field(label, box, "Pick a dataset, or type a short name for a new one."),
    h("datalist", { id: "dataset-names" }, options),
  ];
  return { element, chosen: () => box.value.trim() };
}

/** Makes the controls that an invitation and a registration share. read returns what they say. */
function settingsFields(view, draft, platform) {
  const name = textBox(draft, "name", platform.name, { maxlength: 100 });
  const dataset = datasetField(view, draft, "Dataset for its courses", platform.dataset ?? view.dataset?.name);
  const links = [
    ["email", "Their email address"],
    ["idnumber", "Their email address or ID number"],
  ];
  const linkBy = draft.keep(select(links, platform.link_by, { name: "link_by" }));
  const others = textBox(draft, "other_addresses", platform.other_addresses?.join(" "), { required: false });
  return {
    first: field("Name", name, "What people call it, such as Moodle."),
    last: [
      dataset.element,
      field("Recognise students who are here already by", linkBy),
      field("Other addresses", others, "Only if the platform is spread over several hosts. Put spaces between them."),
    ],
    read: () => ({
      name: name.value,
      dataset: dataset.chosen(),
      link_by: linkBy.value,
      other_addresses: listIn(others),
    }),
  };
}

function invite(view) {
  const draft = draftOf(view, "invitation");
  const settings = settingsFields(view, draft, {});
  const address = textBox(draft, "address", "", { placeholder: "https://moodle.school.example" });
  openForm(view, {
    title: "Invite a platform",
    content: [settings.first, field("Its address", address), settings.last],
    confirm: "Make the invitation",
    draft,
    work: () => call("POST", "lti/invitations", { body: { ...settings.read(), address: address.value } }),
    next: (invitation) => showInvitation(view, invitation),
  });
}

function showInvitation(view, { name, url }) {
  openForm(view, {
    title: `The invitation for ${name}`,
    content: [
      h(
        "p",
        null,
        "Paste this where the platform asks for a tool’s registration URL. In Moodle that is " +
          "Site administration, Plugins, Manage tools, and then Add LTI Advantage.",
      ),
      copyable("Registration URL", url, "It is shown only now. It works once, within a day."),
    ],
    cancelled: () => view.reload(),
  });
}

/** Returns a platform as the server takes it. */
const registrationOf = ({ id, created, courses, ...registration }) => registration;

const save = (platform, changes) =>
  call("PUT", path`lti/platforms/${platform.id}`, { body: { ...registrationOf(platform), ...changes } });

const signsOut = "Whoever has come from this platform will have to open its link again.";

function editPlatform(view, platform = {}) {
  const draft = draftOf(view, `platform ${platform.id ?? ""}`);
  const settings = settingsFields(view, draft, platform);
  const box = (name, attributes) => textBox(draft, name, platform[name], attributes);
  const fixed = { readonly: Boolean(platform.id) };
  const boxes = [
    ["Platform ID (issuer)", box("issuer", fixed)],
    ["Client ID", box("client_id", fixed)],
    ["Public keyset URL", box("keys_url")],
    ["Access token URL", box("token_url", { required: false }), "Without it, students join as they open the link."],
    ["Authentication request URL", box("auth_url")],
  ];
  const deployments = textBox(draft, "deployments", platform.deployments?.join(" "));
  function work() {
    const typed = Object.fromEntries(boxes.map(([, { name, value }]) => [name, value]));
    const body = { ...settings.read(), ...typed, deployments: listIn(deployments) };
    return platform.id ? save(platform, body) : call("POST", "lti/platforms", { body });
  }
  openForm(view, {
    title: platform.id ? platform.name : "Add a platform by hand",
    content: [
      settings.first,
      boxes.map((parts) => field(...parts)),
      field("Deployment ID", deployments, "If there are several, put spaces between them."),
      settings.last,
      platform.id && muted(signsOut),
    ],
    confirm: "Save",
    draft,
    work,
  });
}

function moveCourse(view, platform, course, chosen) {
  const draft = draftOf(view, `course ${platform.id} ${course.id}`);
  const dataset = datasetField(view, draft, "Dataset", chosen);
  openForm(view, {
    title: `Move ${course.title}`,
    content: [dataset.element, muted("Its link will lead to that dataset. No marks move. ", signsOut)],
    confirm: "Save",
    draft,
    work: () => save(platform, { course_datasets: { ...platform.course_datasets, [course.id]: dataset.chosen() } }),
  });
}

function removePlatform(view, { id, name }) {
  openForm(view, {
    title: `Remove ${name}?`,
    content: h(
      "p",
      null,
      "Its links stop working, and whoever has come from it is signed out at once. " +
        "Its students, classes and marks stay.",
    ),
    confirm: "Remove it",
    isDangerous: true,
    work: () => call("DELETE", path`lti/platforms/${id}`).then(() => announce(`${name} is removed.`)),
  });
}
