// Keeps what the tokens of veil.js stand for through a reload, and shares it with a new tab, until the user signs out.
import { isLeaving, otherTabs } from "./session.js";
import { tabStorage } from "./storage.js";
import { pair, textOf } from "./veil.js";

const nameOf = (token) => `cogdiag token ${token}`;

const recall = (token) => textOf(token) ?? tabStorage.getItem(nameOf(token)) ?? undefined;

/** Settles with another tab's answer, or with nothing when it has waited a moment. */
function askOtherTabs(token) {
  const moment = 1000;
  return new Promise((settle) => {
    otherTabs.addEventListener("message", ({ data }) => data.token === token && settle(data.text), {
      signal: AbortSignal.timeout(moment),
    });
    otherTabs.postMessage({ wantsToken: token });
    setTimeout(settle, moment);
  });
}

/** Makes sure that this tab knows a token of its address, now and after a reload, if any tab knows it. */
export async function keepToken(token) {
  const text = recall(token) ?? (otherTabs && (await askOtherTabs(token)));
  if (!text || isLeaving) return;
  pair(token, text);
  tabStorage.setItem(nameOf(token), text);
}

otherTabs?.addEventListener("message", ({ data }) => {
  const text = data.wantsToken && recall(data.wantsToken);
  if (text) otherTabs.postMessage({ token: data.wantsToken, text });
});
