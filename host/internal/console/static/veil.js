// Keeps children's ids and names out of addresses, since a shared computer's history outlasts a sign-out. An address
// has a random token in place of each, as in #student?who=1x4k9z, and only the open tabs know what it stands for.

/** For each page that has one: the parameter that tells of a student, and the one that has its token. */
const veiled = { student: ["id", "who"], class: ["student", "find"], students: ["search", "find"] };

const [tokens, texts] = [new Map(), new Map()];

/** Has a token stand for a text. */
export function pair(token, text) {
  tokens.set(text, token);
  texts.set(token, text);
}

export const textOf = (token) => texts.get(token);

function tokenFor(text) {
  if (!tokens.has(text)) pair(crypto.getRandomValues(new BigUint64Array(1))[0].toString(36), text);
  return tokens.get(text);
}

/** Returns a page's query as an address may have it. */
export function veil(page, query) {
  const [plain, hidden] = veiled[page] ?? [];
  if (!query[plain]) return query;
  return { ...query, [plain]: "", [hidden]: tokenFor(query[plain]) };
}

/** Returns the token in a query that comes from an address, if it has one. */
export const tokenIn = (page, query) => veiled[page] && query[veiled[page][1]];

/** Undoes veil. A token that is not known is left out. */
export function unveil(page, query) {
  const token = tokenIn(page, query);
  if (!token) return query;
  const [plain, hidden] = veiled[page];
  return { ...query, [plain]: textOf(token), [hidden]: "" };
}
