// The table of students by concepts.
import { stretch } from "./charts.js";
import { fill, h } from "./dom.js";
import { estimateAt, isJudged } from "./estimates.js";
import { lineage } from "./tree.js";
import { button } from "./widgets.js";
import { count, nameOf, number, percent, sayEstimate, verdicts } from "./words.js";

const kindOf = (e) => (!e.evidence ? "none" : isJudged(e) ? `verdict-${e.verdict}` : "few");

const cellFace = (e) =>
  e.evidence
    ? [
        String(e.expected),
        verdicts[e.verdict].mark && h("sup", null, verdicts[e.verdict].mark),
        e.low >= 0 && h("u", null, h("i", { style: stretch(e.low, e.high) })),
      ]
    : "·";

/** The rows above the students. Each has a heading, and what it shows of the whole class's counts on a concept. */
const totalRows = [
  [
    "Need work",
    (total) =>
      total.needs_work + total.developing + total.secure > 0 ? h("strong", null, number(total.needs_work)) : "·",
  ],
  ["Class’s marks", (total) => percent(total.earned / total.evidence)],
];

/** Returns the rows of headings. Open ancestors span their columns. Without fold, nothing can be folded. */
function headingRows(view, columns, fold) {
  const lines = columns.map(lineage);
  const depth = Math.max(...lines.map((line) => line.length));
  const folder = (node, isOpen, label) =>
    button(label, () => fold(node, !isOpen), {
      "aria-expanded": String(isOpen),
      "data-concept": node.id,
      title: `${isOpen ? "Fold" : "Unfold"} ${nameOf(node)}`,
    });
  const ancestors = (level) =>
    lines.map((line, i) => {
      const node = line[level];
      if (line.length - 1 <= level) return h("td");
      if (lines[i - 1]?.[level] === node) return null;
      const colspan = lines.findLastIndex((other) => other[level] === node) - i + 1;
      return h(
        "th",
        { class: "branch", scope: "colgroup", colspan },
        fold ? folder(node, true, nameOf(node)) : nameOf(node),
      );
    });
  const leaf = (node) =>
    h(
      "th",
      { scope: "col" },
      h(
        "a",
        { href: view.link("concept", { id: node.id }), title: `Who needs ${nameOf(node)}?`, dir: "auto" },
        nameOf(node),
      ),
      fold && node.children.length > 0 && folder(node, false, count(node.children.length, "part")),
    );
  return [
    Array.from({ length: depth - 1 }, (_, level) => h("tr", null, h("td", { class: "who" }), ancestors(level))),
    h("tr", { class: "concepts" }, h("th", { class: "who", scope: "col" }, "Student"), columns.map(leaf)),
  ];
}

/** Makes the map. totals has the whole class's counts on each concept that anyone has answered on. */
export function heatMap(view, { students, columns, totals, fold }) {
  const totalOf = new Map(totals.map((total) => [total.id, total]));
  const totalRow = ([title, face]) =>
    h(
      "tr",
      { class: "totals" },
      h("th", { class: "who", scope: "row" }, title),
      columns.map(({ id }) => h("td", { class: "total" }, totalOf.has(id) ? face(totalOf.get(id)) : "·")),
    );
  const cell = (student, node) => {
    const e = estimateAt(student, node.column);
    const href = view.link("student", { id: student.id, concept: node.id });
    const label = [e.evidence > 0 && `${e.expected}%.`, ...sayEstimate(e)].filter(Boolean).join(" ");
    return h("td", null, h("a", { class: `cell ${kindOf(e)}`, href, "aria-label": label }, cellFace(e)));
  };
  const body = h(
    "tbody",
    null,
    students.map((student) =>
      h(
        "tr",
        null,
        h(
          "th",
          { class: "who", scope: "row" },
          h(
            "a",
            { href: view.link("student", { id: student.id }), title: nameOf(student), dir: "auto" },
            nameOf(student),
          ),
        ),
        columns.map((node) => cell(student, node)),
      ),
    ),
  );
  const element = h(
    "table",
    {
      class: "map",
      "aria-label": "Likely score of each student on each concept",
      style: { minWidth: `${8 + 4.1 * columns.length}rem`, maxWidth: `${11 + 7 * columns.length}rem` },
    },
    h("colgroup", null, h("col", { class: "who" })),
    h("thead", null, headingRows(view, columns, fold), totalRows.map(totalRow)),
    body,
  );
  moveByArrows(body);
  const tip = explainCells(body, (row, column) => [
    h("strong", null, nameOf(students[row]), " · ", nameOf(columns[column])),
    sayEstimate(estimateAt(students[row], columns[column].column)).map((text) => h("span", null, text)),
  ]);
  // Only a map that is too wide scrolls in a frame of its own. Either way its headings stay in sight.
  const frame = h("div", { class: "map-frame" }, element, tip);
  new ResizeObserver(() =>
    requestAnimationFrame(() => frame.classList.toggle("scrolls", element.offsetWidth > frame.offsetWidth)),
  ).observe(frame);
  return frame;
}

/** Makes the table's body one stop for the Tab key, inside which the arrow keys move. */
function moveByArrows(body) {
  const links = body.querySelectorAll("a");
  let stop = links[0];
  for (const link of links) link.tabIndex = link === stop ? 0 : -1;
  body.addEventListener("focusin", ({ target }) => {
    [stop.tabIndex, target.tabIndex, stop] = [-1, 0, target];
  });
  body.addEventListener("keydown", (event) => {
    const cell = event.target.parentElement;
    const [row, column, last] = [
      cell.parentElement.sectionRowIndex,
      cell.cellIndex,
      cell.parentElement.cells.length - 1,
    ];
    const to = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      Home: [row, 0],
      End: [row, last],
    }[event.key];
    if (!to || event.altKey || event.metaKey) return;
    event.preventDefault();
    body.rows[to[0]]?.cells[to[1]]?.firstElementChild.focus();
  });
}

/** Returns a tip that follows the pointer and the focus. A screen reader has the same words in each cell's label. */
function explainCells(body, describe) {
  const tip = h("div", { class: "tip", hidden: true, "aria-hidden": "true" });
  const show = ({ target }) => {
    const cell = target.closest("td");
    tip.hidden = !cell;
    if (!cell) return;
    fill(tip, describe(cell.parentElement.sectionRowIndex, cell.cellIndex - 1));
    const [box, gap] = [cell.getBoundingClientRect(), 6];
    const fitsBelow = box.bottom + tip.offsetHeight + gap < innerHeight;
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - gap;
    tip.style.left = `${Math.max(gap, Math.min(box.left, rightmost))}px`;
    tip.style.top = `${fitsBelow ? box.bottom + gap : box.top - tip.offsetHeight - gap}px`;
  };
  const hide = () => (tip.hidden = true);
  const listeners = {
    pointerover: show,
    focusin: show,
    pointerleave: hide,
    focusout: hide,
    keydown: ({ key }) => key === "Escape" && hide(),
  };
  for (const [name, listener] of Object.entries(listeners)) body.addEventListener(name, listener);
  return tip;
}

export function mapLegend() {
  const sample = (e) => h("span", { class: `cell ${kindOf(e)}`, "aria-hidden": "true" }, cellFace(e));
  const item = (...content) => h("li", null, content);
  return h(
    "ul",
    { class: "legend", "aria-label": "How to read the map" },
    item(sample({ expected: 35, low: 20, high: 50, evidence: 9, verdict: "n" }), verdicts.n.word),
    item(sample({ expected: 68, low: 50, high: 85, evidence: 9, verdict: "d" }), verdicts.d.word),
    item(sample({ expected: 88, low: 75, high: 95, evidence: 9, verdict: "s" }), verdicts.s.word),
    item(sample({ expected: 45, low: 15, high: 80, evidence: 1, verdict: "u" }), "Too few answers"),
    item(sample({ evidence: 0 }), "No answers"),
    item("Number: likely score out of 100. Bar: how far it could be either way"),
  );
}
