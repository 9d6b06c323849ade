// Tables, and the orders of their rows.

import { h } from "../core/dom.js";
import { isKnown } from "../core/numbers.js";
import { choice } from "./widgets.js";

/**
 * On a narrow screen each cell of a wide table carries its column's title, so that none is out of sight.
 * @param {string[]} header @param {Child[][]} rows @param {(row: number) => boolean} continues whether a row belongs to the one above
 */
export function table(header, rows, continues = () => false) {
  const body = rows.map((cells, row) =>
    h(
      "tr",
      { class: continues(row) && "continued" },
      cells.map((cell, column) => h("td", { "data-title": header[column] }, cell)),
    ),
  );
  return h(
    "table",
    { class: header.length > 4 && "wide" },
    h(
      "thead",
      h(
        "tr",
        header.map((title) => h("th", title)),
      ),
    ),
    h("tbody", body),
  );
}

/**
 * An order is a column's key, or "-key" for falling. Rows that lack the figure come last.
 * @template {Record<string, any>} Row @param {Row[]} rows @param {string} order
 */
export function sortedBy(rows, order) {
  const key = order.replace(/^-/, "");
  const sign = key === order ? 1 : -1;
  return rows.toSorted(
    (one, other) => Number(isKnown(other[key])) - Number(isKnown(one[key])) || sign * (one[key] - other[key]) || 0,
  );
}

/** @param {string} id @param {string} order @param {Record<string, string>} titles by key @param {(order: string) => void} choose */
export function orderChoice(id, order, titles, choose) {
  const orders = Object.entries(titles).flatMap(([key, title]) => [
    [`-${key}`, `${title}, highest first`],
    [key, `${title}, lowest first`],
  ]);
  return choice("Sort by", { id, value: order }, [["", "cards"], ...orders], choose);
}
