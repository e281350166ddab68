// What has been typed and not yet saved. It outlasts leaving the page, a reload and signing in again, and goes when the
// user signs out or closes the tab.
import { tabStorage } from "./storage.js";
import { notice } from "./widgets.js";

/** Returns the draft of one form in the view's dataset: its values, by field. */
export function draftOf(view, form) {
  const item = `cogdiag draft ${view.dataset?.name ?? ""} ${form}`;
  const values = JSON.parse(tabStorage.getItem(item)) ?? {};
  const draft = {
    entries: () => Object.entries(values),
    get: (field) => (Object.hasOwn(values, field) ? values[field] : undefined),
    set(field, value) {
      values[field] = value;
      tabStorage.setItem(item, JSON.stringify(values));
    },
    clear() {
      for (const field of Object.keys(values)) delete values[field];
      tabStorage.removeItem(item);
    },
    /** Gives a control what was typed in it before, and keeps what is typed from now on. It goes by its name. */
    keep(control) {
      const property = control.type === "checkbox" ? "checked" : "value";
      control[property] = draft.get(control.name) ?? control[property];
      control.addEventListener("input", () => draft.set(control.name, control[property]));
      return control;
    },
  };
  return draft;
}

/** Keeps a form that was filled from its draft from being taken for what is stored. */
export const unsavedNotice = (draft) =>
  draft.entries().length > 0 && notice(["This has what you typed earlier, which is not saved yet"]);
