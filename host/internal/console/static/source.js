// Where the class, concept, student and exercise pages get their data on a server. report.js has the same for a file.
import { call, download, listAll, path } from "./api.js";
import { timeZone } from "./words.js";

/**
 * Returns the source of a view's data: one dataset, seen through one model, within the address's class, quiz and dates.
 */
export function serverSource(view, dataset, model) {
  const base = path`datasets/${dataset.name}`;
  const { group, quiz, since, until } = view.query;
  const scope = { model, quiz, since, as_of: until, time_zone: timeZone };
  const get = (route, query, signal = view.signal) =>
    call("GET", `${base}/${route}`, { query: { ...scope, ...query }, signal });
  const save = (route, query) => download(`${base}/${route}`, { query: { ...scope, ...query }, signal: view.signal });
  const isOneClass = dataset.groups.length === 1 && dataset.groups[0].students === dataset.students;
  return {
    base,
    title: group || (isOneClass ? dataset.groups[0].name : dataset.title || dataset.name),
    groups: isOneClass ? [] : dataset.groups,
    concepts: dataset.concepts,
    quizzes: async () => (await call("GET", `${base}/quizzes`, { signal: view.signal })).quizzes,
    roster: () => listAll(`${base}/students`, "students", { query: { group }, signal: view.signal }),
    conceptList: () => listAll(`${base}/concepts`, "concepts", { signal: view.signal }),
    plan: (concept) => get("plan", { concept, group }),
    matrix: (student, signal) => get("matrix", { student }, signal),
    needs: (id) => get(path`concepts/${id}/needs`, { group, limit: 10_000 }),
    portrait: (id, practise) => get(path`students/${id}/portrait`, { practise }),
    difficulties: (query, signal) => get("difficulties", { group, ...query }, signal),
    analysis: (id) => get(path`exercises/${id}/analysis`, { group }),
    downloads: {
      spreadsheet: () => save("class.xlsx", { group }),
      report: (concept) => save("report.html", { group, concept }),
      sheet: (id) => save(path`students/${id}/sheet.html`),
    },
  };
}
