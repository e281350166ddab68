// A model's own account of a fit or an exercise, shown without knowing what it means.
import { h } from "./dom.js";
import { disclosure, notice, paged, table } from "./widgets.js";

const figure = (value) => value?.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(value) ? 21 : 3 });

export function account({ findings = [], warnings, figures = [], tables = [] }) {
  const numbers = () => [
    figures.length > 0 &&
      table(
        ["Figure", "Value"],
        figures.map(({ name, value }) => [name, figure(value)]),
      ),
    tables.map(({ name, label, columns, rows }) => [
      h("h3", null, name),
      paged("rows", 20, rows, (some) =>
        table(
          [label || "Row", ...columns],
          some.map((row) => [row.label, ...columns.map((_, i) => figure(row.values[i]))]),
        ),
      ),
    ]),
  ];
  return [
    findings.map((finding) => h("p", null, finding)),
    notice(warnings),
    figures.length + tables.length > 0 && disclosure("The model’s own figures", numbers),
  ];
}
