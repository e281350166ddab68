import { call, storeKey } from "./api.js";
import { h } from "./dom.js";
import { action, field, muted } from "./widgets.js";

export function signInPage(view) {
  const key = h("input", { type: "password", name: "key", required: true, autocomplete: "current-password", pattern: "[ -~]+", title: "The key, as you were given it", "data-sought": true });
  const outcome = h("div");
  const onsubmit = action(outcome, async () => {
    await call("GET", "me", { key: key.value.trim() });
    storeKey(key.value.trim());
    await view.reload({});
  });
  return h("form", { class: "card signin stack", onsubmit },
    h("h1", null, "Sign in"),
    muted("See what each student has mastered, and who needs what."),
    h("input", { hidden: true, value: "cogdiag", autocomplete: "username" }), // what a password manager files the key under
    field("Key", key, "Your administrator has it. It is forgotten when you close this tab."),
    h("button", { class: "primary" }, "Sign in"),
    outcome);
}
