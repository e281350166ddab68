// Signing in with the school's own provider. The browser goes there, and comes back with a code for a session.
import { call } from "./api.js";
import { storeKey } from "./session.js";

const attemptName = `cogdiag sign-in ${location.pathname}`;

/** Returns the provider's name, or nothing if the server has only keys. */
export const providerName = (signal) =>
  fetch("sign-in.json", { signal })
    .then((response) => response.json())
    .then(
      ({ provider }) => provider,
      () => undefined,
    );

// The query with which a console that was opened at another address hands a sign-in over to the configured one.
const handOver = "?sign-in";

export async function leaveForProvider() {
  const departure = await call("POST", "sign-in");
  // The provider leads back to the configured address, which cannot read what a page at another has kept.
  const home = new URL(new URL(departure.url).searchParams.get("redirect_uri"));
  if (home.href === location.origin + location.pathname) depart(departure);
  else location.assign(home.href + handOver + location.hash);
}

function depart({ url, verifier }) {
  sessionStorage.setItem(attemptName, JSON.stringify({ verifier, page: location.hash }));
  location.assign(url);
}

/** Carries on with a sign-in that was handed over, or finishes one and leads to the page that was wanted. */
export async function returnFromProvider() {
  if (location.search === handOver) {
    history.replaceState(null, "", location.pathname + location.hash);
    return depart(await call("POST", "sign-in"));
  }
  const { state, code, error } = Object.fromEntries(new URLSearchParams(location.search));
  if (!state) return;
  const { verifier, page = "" } = JSON.parse(sessionStorage.getItem(attemptName)) ?? {};
  sessionStorage.removeItem(attemptName);
  history.replaceState(null, "", location.pathname + page);
  // Anyone can write such an address, so its own words are never shown.
  if (error)
    throw new Error(
      "the sign-in was cancelled, or refused by the sign-in service; try again, or tell your administrator",
    );
  storeKey((await call("POST", "sessions", { body: { verifier, code, state } })).secret);
}
