// The page where an administrator gives, changes and takes away access. Each person has a key, or signs in with
// their account.
import { call, path } from "./api.js";
import { dateOf, endOfDay, moment } from "./dates.js";
import { announce, opener, openForm } from "./dialog.js";
import { fill, h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { keptPages } from "./kept.js";
import { providerName } from "./provider.js";
import { button, copyable, entry, field, heading, items, muted } from "./widgets.js";
import { byName } from "./words.js";

const roles = {
  student: ["A student", "Sees one page about their own progress, and nothing else."],
  read: ["Can look", "Sees the results, and changes nothing. You can limit this to some classes."],
  write: ["Can upload and correct", "Also uploads marks, tags exercises and mends mistakes, for every class."],
  admin: ["Administrator", "Also erases students and deletes datasets. With every dataset, also gives access."],
};

/** Tells whether a key reaches only the datasets that it names. */
export const isLimited = (key) => Boolean(key.datasets || key.models || key.deleted_datasets);

export async function accessPage(view) {
  const { keys } = await call("GET", "keys", { signal: view.signal });
  view.provider = await providerName(view.signal);
  const titleOf = (name) => view.datasets.find((dataset) => dataset.name === name)?.title ?? name;
  const reach = (key) => (isLimited(key) ? (key.datasets?.map(titleOf).join(", ") ?? "no dataset") : "every dataset");
  const hasExpired = (key) => new Date(key.expires) < Date.now();
  const row = (key) =>
    entry(
      [h("strong", null, key.name), key.id === view.key.id && " (you)"],
      [
        key.account,
        key.by_rule && "by a rule",
        roles[key.role][0],
        reach(key),
        key.groups?.join(", "),
        key.student,
        key.expires && `until ${moment(key.expires)}`,
      ]
        .filter(Boolean)
        .join(" · "),
      hasExpired(key) && h("span", { class: "badge badge-n" }, "Expired"),
      // A key that the server was started with has no date, and is changed where the server is started.
      key.created
        ? [
            opener("Edit", `Edit the access of ${key.name}`, () => editKey(view, key)),
            opener("Take away", `Take away the access of ${key.name}`, () => revoke(view, key)),
          ]
        : h("small", null, "Set where the server starts"),
    );
  return h(
    "div",
    { class: "narrow" },
    heading(
      "Access",
      "Give each person their own access, so that you can see who did what.",
      button("Give access", () => editKey(view), { class: "primary" }),
    ),
    h(
      "section",
      { class: "card" },
      keptPages(view, "list", "keys", 30, keys.sort(byName), (some) => items(some.map(row))),
    ),
  );
}

/** Makes chips to tick. ticked returns the values of those that are. */
function ticks(draft, name, choices, chosen = []) {
  const boxes = choices.map(([value]) =>
    draft.keep(h("input", { type: "checkbox", name: `${name} ${value}`, checked: chosen.includes(value) })),
  );
  return {
    element: h(
      "div",
      { class: "chips" },
      choices.map(([, label], i) => h("label", { class: "chip", dir: "auto" }, boxes[i], label)),
    ),
    ticked: () => choices.filter((_, i) => boxes[i].checked).map(([value]) => value),
  };
}

/** Makes a choice between everything and some things. chosen returns undefined for everything. */
function allOrSome(draft, { name, legend, all, choices, chosen, isAll }) {
  const everything = draft.keep(h("input", { type: "checkbox", name: `all ${name}`, checked: isAll }));
  const some = ticks(draft, name, choices, chosen);
  const update = () => (some.element.hidden = everything.checked);
  everything.addEventListener("change", update);
  update();
  return {
    element: h(
      "fieldset",
      null,
      h("legend", null, legend),
      h("div", { class: "chips" }, h("label", { class: "chip" }, everything, all), some.element),
    ),
    chosen() {
      if (everything.checked) return undefined;
      if (!some.ticked().length) throw new Error(`tick some ${name}, or “${all}”`);
      return some.ticked();
    },
    ticked: () => (everything.checked ? [] : some.ticked()),
  };
}

/** Makes the controls that say what a key may do. grant returns what they say. */
function grantFields(view, draft, key) {
  let role = draft.get("role") ?? key.role;
  const roleOption = ([value, [label, hint]]) =>
    h(
      "label",
      { class: "option" },
      h("input", {
        type: "radio",
        name: "role",
        checked: value === role,
        onchange: () => draft.set("role", (role = value)),
      }),
      h("span", null, label, h("small", null, hint)),
    );
  const datasets = allOrSome(draft, {
    name: "datasets",
    legend: "Which datasets?",
    all: "Every dataset, now and later",
    isAll: Boolean(key.id) && !isLimited(key),
    choices: view.datasets.map(({ name, title }) => [name, title]),
    chosen: key.datasets,
  });
  const groupsPlace = h("div");
  const student = draft.keep(h("input", { name: "student", value: key.student, autocomplete: "off" }));
  const studentField = field("The student's id", student, "It is listed under Gradebook, Students.");
  let groups;
  function showGroups() {
    const reached = view.datasets.filter(({ name }) => datasets.ticked().includes(name));
    const names = new Set([
      ...reached.flatMap((dataset) => dataset.groups.map(({ name }) => name)),
      ...(key.groups ?? []),
    ]);
    groups =
      role === "read" &&
      reached.length > 0 &&
      names.size > 0 &&
      allOrSome(draft, {
        name: "classes",
        legend: "Which classes?",
        all: "Every class",
        isAll: Boolean(key.id) && !key.groups,
        choices: [...names]
          .map((id) => ({ id }))
          .sort(byName)
          .map(({ id }) => [id, id]),
        chosen: key.groups,
      });
    fill(groupsPlace, role === "student" ? studentField : groups.element);
  }
  showGroups();
  return {
    element: [
      h(
        "div",
        { class: "stack", onchange: showGroups },
        h("fieldset", null, h("legend", null, "What may they do?"), Object.entries(roles).map(roleOption)),
        datasets.element,
      ),
      groupsPlace,
    ],
    grant: () => ({
      role,
      datasets: datasets.chosen(),
      groups: groups ? groups.chosen() : undefined,
      student: role === "student" ? student.value.trim() : undefined,
    }),
  };
}

function editKey(view, key = { role: "read", datasets: view.dataset && [view.dataset.name] }) {
  const draft = draftOf(view, `key ${key.id ?? ""}`);
  const lastDay = key.expires ? dateOf(key.expires) : "";
  const name = draft.keep(
    h("input", { name: "name", value: key.name, required: true, maxlength: 200, autocomplete: "off" }),
  );
  const asksAccount = view.provider && !key.id;
  const account = asksAccount ? draft.keep(h("input", { name: "account", autocomplete: "off" })) : undefined;
  const until = draft.keep(h("input", { name: "until", type: "date", value: lastDay }));
  const fields = grantFields(view, draft, key);
  function save() {
    const { role, datasets, groups, student } = fields.grant();
    const expires = until.value === lastDay ? undefined : until.value && endOfDay(until.value);
    const holder = { name: name.value, account: account?.value };
    if (!key.id) return call("POST", "keys", { body: { ...holder, role, datasets, groups, student, expires } });
    // The server would keep a limit that is left out.
    if ((isLimited(key) && !datasets) || (key.groups && !groups)) {
      throw new Error(
        "a key for some classes or datasets cannot be opened to all; " +
          "give this person a new key, and take this one away",
      );
    }
    // Datasets that stay as they are keep the models that go with them.
    const isSameReach = String(datasets?.toSorted()) === String(key.datasets?.toSorted());
    const body = { name: name.value, role, datasets: isSameReach ? undefined : datasets, groups, student, expires };
    return call("PATCH", path`keys/${key.id}`, { body });
  }
  openForm(view, {
    title: key.id ? `The access of ${key.name}` : "Give access",
    content: [
      field("Who is it for?", name),
      asksAccount &&
        field(
          "Their account",
          account,
          "Usually the email address that they sign in with. Leave it empty to make a key.",
        ),
      key.by_rule && muted("A rule gave this access. Once you change it, it stays as you set it."),
      fields.element,
      field("Last day", until, "Leave it empty, and it lasts until you take it away."),
    ],
    confirm: key.id || asksAccount ? "Save" : "Make the key",
    draft,
    work: save,
    next: (saved) =>
      saved.secret ? showSecret(view, saved) : view.reload().then(() => announce("The access is changed.")),
  });
}

function showSecret(view, { name, secret }) {
  openForm(view, {
    title: `The key for ${name}`,
    content: [
      h("p", null, `Give it to them privately, with this address: ${new URL(".", location.href)}`),
      copyable("Key", secret, "It is shown only this once."),
    ],
    cancelled: () => view.reload(),
  });
}

function revoke(view, key) {
  const warning =
    key.id === view.key.id
      ? "This is your own access, so you will be signed out."
      : "It ends at once. What they uploaded stays.";
  const caveat =
    "If a rule gives them access, they get that at their next sign-in. " +
    "To keep them out, also change their account at the sign-in service.";
  openForm(view, {
    title: `Take away the access of ${key.name}?`,
    content: [h("p", null, warning), key.account && muted(caveat)],
    confirm: "Take it away",
    isDangerous: true,
    work: () => call("DELETE", path`keys/${key.id}`).then(() => announce(`${key.name} no longer has access.`)),
  });
}
