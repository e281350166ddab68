// The forms that rename a concept, put it under a topic, merge two that are one, and delete one.
import { call, listAll, path } from "./api.js";
import { announceChange, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { finder, vocabulary } from "./pickers.js";
import { field, muted } from "./widgets.js";
import { nameOf } from "./words.js";

export async function editConcept(view, id) {
  const concepts = await listAll(`${view.base}/concepts`, "concepts", { signal: view.signal });
  const concept = concepts.find((other) => other.id === id);
  if (!concept) throw new Error("the concept is no longer there; reload the page");
  const others = concepts.filter((other) => other !== concept);
  const [draft, words] = [draftOf(view, `concept ${id}`), vocabulary(others)];
  const name = draft.keep(
    h("input", { name: "name", value: nameOf(concept), required: true, autocomplete: "off", dir: "auto" }),
  );
  const topicName = concept.parent && nameOf(words.withID(concept.parent));
  const topic = draft.keep(h("input", { name: "topic", value: topicName, list: words.list.id, dir: "auto" }));
  const namesake = () => others.find((other) => nameOf(other).toLowerCase() === name.value.trim().toLowerCase());
  openForm(view, {
    title: `Edit ${nameOf(concept)}`,
    content: [
      field("Name", name),
      field("Part of the topic", topic, "Leave it empty for none. A new name makes a new topic."),
      words.list,
    ],
    confirm: "Save",
    draft,
    async work() {
      if (name.value !== nameOf(concept) && namesake()) {
        throw new Error("another concept has that name; if they are the same thing, merge them");
      }
      const typedTopic = topic.value.trim();
      const parent = typedTopic === topicName ? undefined : typedTopic && words.named(typedTopic).id;
      await call("PATCH", view.base, { body: { concepts: [{ id, name: name.value, parent }] } });
      announceChange(view, "The concept is saved.");
    },
    others: [
      others.length > 0 && ["Merge into another concept…", () => mergeConcept(view, concept, others)],
      ["Delete…", () => deleteConcept(view, concept)],
    ],
  });
}

/** A concept that has gone has no page to stay on. */
const moveOn = (view) => (view.page === "concepts" ? view.reload() : location.replace(view.link("concepts")));

function mergeConcept(view, concept, others) {
  const kept = finder("Which concept is it the same as?", others);
  openForm(view, {
    title: `Merge ${nameOf(concept)} into another`,
    content: [
      muted("Its exercises are tagged with the one that you choose, and this name goes. You can undo it."),
      kept.element,
    ],
    confirm: "Merge them",
    async work() {
      await call("POST", view.base + path`/concepts/${kept.chosen().id}/merge`, { body: { concept: concept.id } });
      announceChange(view, "The two are now one concept.");
    },
    next: () => moveOn(view),
  });
}

function deleteConcept(view, concept) {
  openForm(view, {
    title: `Delete ${nameOf(concept)}?`,
    content: h("p", null, "Only a concept with no exercises can be deleted. You can undo it."),
    confirm: "Delete it",
    isDangerous: true,
    work: () =>
      call("DELETE", view.base + path`/concepts/${concept.id}`).then(() =>
        announceChange(view, "The concept is deleted."),
      ),
    next: () => moveOn(view),
  });
}
