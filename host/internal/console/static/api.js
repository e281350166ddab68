// Calls on /v1.
import { h } from "./dom.js";
import { forgetKey, isLeaving, storedKey } from "./session.js";

/** Tells the frame when the server is "lost", and when the stored key is "refused". */
export const troubles = new EventTarget();

/** Escapes what is put into a path, as in path`datasets/${name}`. */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

/**
 * In milliseconds: how long a request goes before the server is asked for a sign of life, and how long that may take.
 */
const [silence, lastChance] = [3000, 6000];

export const isServerAnswering = () =>
  fetch("../healthz", { cache: "no-store", signal: AbortSignal.timeout(lastChance) }).then(
    ({ ok }) => ok,
    () => false,
  );

function lostServer(method) {
  troubles.dispatchEvent(new Event("lost"));
  const doubt =
    method === "GET" ? "" : ", so this may not have been saved; what you typed is kept, so try again when it is back";
  return Object.assign(new Error(`the server is not answering${doubt}`), { isPassing: true });
}

/** Returns an error with the server's own cause and remedy. */
function refusal({ status, code, detail, errors, questions }) {
  const message = errors?.map((fault) => fault.message).join("; ") ?? detail;
  return Object.assign(new Error(message), { status, code, questions, isPassing: status === 429 || status >= 500 });
}

function addressOf(route, query) {
  const url = new URL(`../v1/${route}`, location.href);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat().filter(Boolean)) url.searchParams.append(name, value);
  }
  return url;
}

/** Makes a request, and returns what read makes of the answer. A slow server is waited for, but a silent one is not. */
async function request(method, route, { query = {}, body, signal, key = storedKey() }, read) {
  // A timer may still ask for news, and would be refused for having no key.
  if (isLeaving) return new Promise(() => {});
  const headers = { Authorization: `Bearer ${key}`, "Cogdiag-Voice": "console" };
  if (body && !(body instanceof FormData)) [headers["Content-Type"], body] = ["application/json", JSON.stringify(body)];
  const hung = new AbortController();
  const watch = setInterval(async () => (await isServerAnswering()) || hung.abort(), silence);
  const either = AbortSignal.any([hung.signal, signal].filter(Boolean));
  let response, problem;
  try {
    response = await fetch(addressOf(route, query), { method, headers, body, signal: either });
    if (response.ok) return await read(response);
    problem = await response.json().catch(() => ({}));
  } catch (error) {
    throw signal?.aborted ? error : lostServer(method);
  } finally {
    clearInterval(watch);
  }
  const { status } = response;
  // An answer with no code comes from a proxy.
  if (!problem.code && status >= 500) throw lostServer(method);
  if (status === 401 && key === storedKey()) {
    forgetKey();
    troubles.dispatchEvent(new Event("refused"));
  }
  throw refusal({
    detail: `the request was refused on its way (${status}); tell your administrator`,
    ...problem,
    status,
  });
}

/** Makes a request, and returns its answer. Empty parameters are left out. */
export const call = (method, route, options = {}) =>
  request(method, route, options, (response) => (response.status === 204 ? undefined : response.json()));

/** Saves a file from the server, under the server's name for it unless another is given. */
export const download = (route, options = {}) =>
  request("GET", route, options, async (response) => {
    const name = options.name ?? fileName(response.headers.get("Content-Disposition") ?? "");
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });

function fileName(disposition) {
  const encoded = disposition.match(/filename\*=utf-8''([^;]+)/i)?.[1];
  return encoded ? decodeURIComponent(encoded) : (disposition.match(/filename="?([^";]+)/)?.[1] ?? "cogdiag");
}

/** Returns the items on all the pages of a list. */
export async function listAll(route, items, { query, signal }) {
  let [all, after] = [[], ""];
  do {
    const page = await call("GET", route, { query: { ...query, after, limit: 10_000 }, signal });
    [all, after] = [all.concat(page[items]), page.next];
  } while (after);
  return all;
}

/** Tells the server, if it is a person who has signed in. A key stays valid. */
export async function endSession() {
  if (!storedKey().startsWith("cogdiag_session_")) return;
  const signal = AbortSignal.timeout(2000);
  // The browser forgets the session even if the server cannot be told.
  await call("POST", "sign-out", { body: { secret: storedKey() }, signal }).catch(() => {});
}
