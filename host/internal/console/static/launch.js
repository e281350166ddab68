// Arriving from a learning platform. The server answers a launch with the console's page, and the session inside it.
import { endSession } from "./api.js";
import { announce } from "./dialog.js";
import { h } from "./dom.js";
import { forgetKey, otherTabs, storedKey, storeKey } from "./session.js";
import { isFramed, tabStorage } from "./storage.js";
import { button } from "./widgets.js";
import { sentence } from "./words.js";

const launchedName = "cogdiag launched";

/** Begins with the launch that is in the page, if there is one. */
export function takeLaunch() {
  const element = document.getElementById("launch");
  if (!element) return;
  const { secret, person, group, notes } = JSON.parse(element.textContent);
  element.remove();
  // Whoever used this tab before may have left drafts.
  tabStorage.clear();
  tabStorage.setItem(launchedName, person);
  otherTabs?.postMessage({ launchedBy: person });
  storeKey(secret);
  history.replaceState(null, "", `../console/${group && `#class?${new URLSearchParams({ group })}`}`);
  if (notes.length > 0) announce(notes.map(sentence).join(" "));
}

// A browser has one person signed in to the platform, so whoever opened this tab has left the computer to another.
otherTabs?.addEventListener("message", async ({ data: { launchedBy } }) => {
  const own = tabStorage.getItem(launchedName);
  if (!launchedBy || !own || own === launchedBy || !storedKey()) return;
  await endSession();
  forgetKey();
  location.reload();
});

/** Tells whether the way in is a link in a course. A frame never asks for a key, whoever has put it there. */
export const comesFromCourse = () => isFramed || Boolean(tabStorage.getItem(launchedName));

/** Stands in for the sign-in page. */
export function relaunchPage(view) {
  function signInOtherwise() {
    tabStorage.removeItem(launchedName);
    location.reload();
  }
  return h(
    "div",
    { class: "card signin stack" },
    h("h1", null, "Open this from your course"),
    h("p", null, view.wasRefused && "You have been signed out. ", "Go back to your course, and open its link again."),
    !isFramed && button("Sign in another way", signInOtherwise),
  );
}
