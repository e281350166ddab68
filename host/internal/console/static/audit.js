// The audit trail: who did what, and when. It names no student.
import { call } from "./api.js";
import { olderAndNewest, sayAction } from "./changes.js";
import { moment } from "./dates.js";
import { h } from "./dom.js";
import { outOf } from "./statement.js";
import { disclosure, entry, heading, items, paged, table } from "./widgets.js";
import { count } from "./words.js";

export async function auditPage(view) {
  const { signal } = view;
  const [{ events, next }, { keys }] = await Promise.all([
    call("GET", "audit", { query: { order: "newest", after: view.query.after, limit: 50 }, signal }),
    call("GET", "keys", { signal }),
  ]);
  const names = new Map([
    ["operator", "The operator"],
    ["server", "The server"],
    ["sign-in", "A rule for signing in"],
    ["lti", "A learning platform"],
  ]);
  for (const { key, name } of events) if (name) names.set(key, name);
  for (const { id, name, account } of keys) names.set(id, account ? `${name} (${account})` : name);
  const titles = new Map(view.datasets.map(({ name, title }) => [name, title]));
  const row = (event) => {
    const place = event.dataset ?? event.model;
    const who = names.get(event.key) ?? `Key ${event.key}, since taken away`;
    const namesWho = event.action === "launch";
    return [
      entry(
        [h("strong", null, sayAction(event.action)), place && ` · ${titles.get(place) ?? place}`],
        [moment(event.time), !namesWho && who, event.detail].filter(Boolean).join(" · "),
      ),
      event.marks && changedMarks(event.marks),
    ];
  };
  await addFormerHolders(view, names, events);
  return h(
    "div",
    { class: "narrow" },
    heading("Audit trail", "Who did what on this server, the newest first. It names no student."),
    h(
      "section",
      { class: "card" },
      events.length ? items(events.map(row)) : h("p", { class: "empty" }, "Nothing has happened yet."),
    ),
    olderAndNewest(view, "after", next),
  );
}

/** Finds who held the keys that are gone. Each is named where it was taken away, on this page or a newer one. */
async function addFormerHolders(view, names, events) {
  const learnFrom = (some) => {
    for (const { detail } of some.filter(({ action }) => action === "revoke-key")) {
      const [, id, name] = detail.match(/ key (\S+) for "((?:[^"\\]|\\.)*)"/);
      names.set(id, `${name.replace(/\\(["\\])/g, "$1")}, whose key has been taken away`);
    }
  };
  learnFrom(events);
  let after = events[0]?.id;
  while (after && events.some(({ key }) => !names.has(key))) {
    const newer = await call("GET", "audit", { query: { after, limit: 1000 }, signal: view.signal });
    learnFrom(newer.events);
    after = newer.next;
  }
}

function changedMarks(marks) {
  const row = (mark) => [mark.exercise, outOf(mark.old), mark.new ? outOf(mark.new) : "Removed"];
  return disclosure(`${count(marks.length, "mark")} changed`, () =>
    paged("marks", 10, marks, (some) => table(["Exercise", "Was", "Became"], some.map(row))),
  );
}
