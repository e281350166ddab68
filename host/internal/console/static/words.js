// How figures are said to a teacher.

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

export const nameOf = (thing) => thing.name || thing.id;

/** Compares texts so that Class 2 comes before Class 10. */
export const inNaturalOrder = collator.compare;

export const byName = (a, b) => inNaturalOrder(nameOf(a), nameOf(b));

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const whole = (share) => Math.round(share * 100);

export const percent = (share) => `${whole(share)}%`;

/** Only a plain word gets a capital, and so not the name of a file or a setting. */
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]*( |$))/, (first) => first.toUpperCase()) + (/[.?]$/.test(text) ? "" : ".");

/** Takes the name of the field that an error blames off its words, for a page that has no such field. */
export const withoutField = (error) =>
  error.status === 422 ? new Error(error.message.replace(/^[a-z_]+: /, "")) : error;

const dayFields = { day: "numeric", month: "short", year: "numeric" };
const [localDays, bareDays] = [undefined, "UTC"].map(
  (timeZone) => new Intl.DateTimeFormat("en-GB", { ...dayFields, timeZone }),
);

/** The school's time zone is taken to be the browser's. */
export const timeZone = localDays.resolvedOptions().timeZone;

/** Says the school's day of a moment. A bare date, as in 2026-09-14, is that day in any zone. */
export const day = (time) => (/^\d+-\d+-\d+$/.test(time) ? bareDays : localDays).format(new Date(time));

/** Says a span of days, of which either end may be open. */
export function days(first, last) {
  if (first && last) return first === last ? `on ${day(first)}` : `from ${day(first)} to ${day(last)}`;
  return first ? `since ${day(first)}` : last && `up to ${day(last)}`;
}

export const listOf = (words) => new Intl.ListFormat("en-GB").format(words);

const lately = (e) => (e.recent >= 0 && e.recent !== whole(e.earned / e.evidence) ? `, and ${e.recent}% lately` : "");

export function answered(e) {
  if (!e.evidence) return "No answers";
  if (Number.isInteger(e.earned)) return `Answered ${number(e.earned)} of ${number(e.evidence)} right${lately(e)}`;
  return `${percent(e.earned / e.evidence)} of the marks in ${count(e.evidence, "answer")}${lately(e)}`;
}

/** The word joiner keeps a range on one line. */
export const range = (e) => (e.low < 0 || e.low === e.high ? `about ${e.expected}%` : `${e.low}–\u2060${e.high}%`);

export const verdicts = {
  n: { mark: "▼", word: "Needs work" },
  d: { word: "Developing" },
  s: { mark: "▲", word: "Secure" },
  u: { word: "Too few answers to judge" },
};

export const directions = {
  rising: { mark: "↗", word: "Going up" },
  falling: { mark: "↘", word: "Going down" },
  steady: { mark: "→", word: "No clear change" },
  unknown: { word: "Too early to say" },
};

export const standings = { w: "Weak for this student", s: "Strong for this student" };

/** Says all that is known of one student on one concept, a sentence each. */
export function sayEstimate(e) {
  if (e.expected < 0) return ["It has no exercises, so there is no estimate."];
  const conclusion = e.evidence ? verdicts[e.verdict].word : "That is a guess from their other work";
  return [answered(e), `Likely to score ${range(e)}`, conclusion, standings[e.standing]].filter(Boolean).map(sentence);
}

/** How people type the letters that have no accent to take off. The server's search does the same. */
const plainLetters = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

const plain = (text) =>
  text
    .normalize("NFD")
    .replace(/[\p{Mn}'`‘’ʻʼ´]/gu, "")
    .toLowerCase()
    .replace(/[^ -~]/g, (letter) => plainLetters[letter] ?? letter);

/**
 * Returns a test for things whose name and id have each word of a search, whatever its case, accents and apostrophes.
 */
export function matcher(search) {
  const words = plain(search)
    .split(/[\s,]+/)
    .filter(Boolean);
  return (thing) => {
    const text = words.length > 0 && plain(`${thing.name ?? ""} ${thing.id}`);
    return words.every((word) => text.includes(word));
  };
}

/** Returns a function from an id to a name. Namesakes are told apart by their groups or, failing that, by their ids. */
export function labeller(things) {
  const byID = new Map(things.map((thing) => [thing.id, thing]));
  const namesakes = Map.groupBy(things, (thing) => plain(nameOf(thing)));
  const groupsOf = (thing) => thing.groups?.join(", ");
  return (id) => {
    const thing = byID.get(id) ?? { id };
    const others = namesakes.get(plain(nameOf(thing)))?.filter((other) => other !== thing) ?? [];
    if (!others.length || !thing.name) return nameOf(thing);
    const groupsTell = groupsOf(thing) && others.every((other) => groupsOf(other) !== groupsOf(thing));
    return `${thing.name} (${groupsTell ? groupsOf(thing) : id})`;
  };
}

/** Is a labeller for concepts, which tells namesakes apart by their topics. */
export function conceptLabeller(concepts) {
  const names = new Map(concepts.map((concept) => [concept.id, nameOf(concept)]));
  return labeller(
    concepts.map(({ id, name, parent }) => ({ id, name, groups: names.has(parent) ? [names.get(parent)] : [] })),
  );
}
