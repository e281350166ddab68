// The page that asks for a key, and offers the school's own sign-in if there is one. The address stays as it is, so
// that signing in leads to the page that was wanted.
import { call } from "./api.js";
import { h } from "./dom.js";
import { leaveForProvider, providerName } from "./provider.js";
import { storeKey } from "./session.js";
import { action, button, failure, field, muted, notice } from "./widgets.js";

export async function signInPage(view) {
  const provider = await providerName(view.signal);
  const key = h("input", {
    type: "password",
    name: "key",
    required: true,
    autocomplete: "current-password",
    pattern: "[ -~]+",
    title: "The key, as you were given it",
    "data-sought": !provider,
  });
  const outcome = h("div", null, view.signInFault && failure(view.signInFault));
  const onsubmit = action(outcome, async () => {
    await call("GET", "me", { key: key.value.trim() });
    storeKey(key.value.trim());
    await view.reload();
  });
  return h(
    "form",
    { class: "card signin stack", onsubmit },
    h("h1", null, "Sign in"),
    view.wasRefused ? notice(whyRefused(provider)) : muted("See what each student has mastered, and who needs what."),
    provider && [
      button(`Sign in with ${provider}`, action(outcome, leaveForProvider), { class: "primary", "data-sought": true }),
      muted("Or, if you were given a key:"),
    ],
    // This is what a password manager files the key under.
    h("input", { hidden: true, value: "cogdiag", autocomplete: "username" }),
    field("Key", key, "Your administrator has it. It is forgotten when you close the last tab."),
    h("button", { class: provider ? undefined : "primary" }, "Sign in"),
    outcome,
  );
}

const whyRefused = (provider) =>
  provider
    ? [
        "You have been signed out: your time was up, or your access has ended",
        "Sign in again to carry on where you were",
      ]
    : [
        "Your key no longer works: it has been revoked, or has expired",
        "Sign in with another to carry on where you were",
      ];
