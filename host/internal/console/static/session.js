// The key of whoever is signed in. It is kept while a tab is open, and never goes in an address. A new tab
// asks the open ones for it, and signing out in one signs out of all.
import { isFramed, tabStorage } from "./storage.js";

/** Two servers may share a site, under different paths. A launch starts in a folder beside the console's. */
const name = `cogdiag key ${new URL("../console/", location.href).pathname}`;

/** A frame keeps to itself. */
export const otherTabs = isFramed ? undefined : new BroadcastChannel(name);

export const storedKey = () => tabStorage.getItem(name);

export const storeKey = (key) => tabStorage.setItem(name, key);

export const forgetKey = () => tabStorage.removeItem(name);

/** Is set from a sign-out until the browser has replaced the page. */
export let isLeaving = false;

function leave() {
  isLeaving = true;
  tabStorage.clear();
  location.replace(location.pathname);
}

export function signOut() {
  otherTabs?.postMessage({ signedOut: true });
  leave();
}

/** Calls back if another tab hands over its key, and settles then or when it has waited a moment. */
export function askOtherTabs(received) {
  const moment = 200;
  return new Promise((settle) => {
    otherTabs.addEventListener(
      "message",
      ({ data }) => {
        if (!data.key || storedKey()) return;
        storeKey(data.key);
        settle();
        received();
      },
      { signal: AbortSignal.timeout(10 * moment) },
    );
    otherTabs.postMessage({ wantsKey: true });
    setTimeout(settle, moment);
  });
}

otherTabs?.addEventListener("message", ({ data }) => {
  if (data.signedOut) leave();
  if (data.wantsKey && storedKey()) otherTabs.postMessage({ key: storedKey() });
});
