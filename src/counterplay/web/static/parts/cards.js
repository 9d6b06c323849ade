// Cards, and the grid of 169 classes.

import { h } from "../core/dom.js";
import { buttonBlock, link } from "./widgets.js";

export const RANKS = [..."AKQJT98765432"];
/** @type {Record<string, string>} */
const SUITS = { s: "♠", h: "♥", d: "♦", c: "♣" };
const DECK = Object.keys(SUITS).flatMap((suit) => RANKS.map((rank) => rank + suit));
export const GRID = RANKS.flatMap((high, row) =>
  RANKS.map((low, column) => (row === column ? high + low : row < column ? `${high}${low}s` : `${low}${high}o`)),
);

/** @param {string} text @returns {string[]} */
export const cardsIn = (text) => text.match(/[2-9TJQKA][shdc]/g) ?? [];

/** @param {string} name */
export const card = (name) =>
  h("span.playing-card", { class: name[1], role: "img", "aria-label": name }, name[0] + SUITS[name[1]]);

/** @param {string} text */
export const cardsOf = (text) => h("span.hand", { "data-cards": text }, cardsIn(text).map(card));

/** Give the cell of a hand like `AsKh`. @param {string} hand */
export function cellOf(hand) {
  const [high, low] = [hand[0], hand[2]].sort((one, other) => RANKS.indexOf(one) - RANKS.indexOf(other));
  return high + low + (high === low ? "" : hand[1] === hand[3] ? "s" : "o");
}

/** @param {string} name like `top_pair` */
export const className = (name) => name.replaceAll("_", " ");

/** @param {string} label @param {(name: string) => unknown} click @param {(name: string) => Props} propsOf */
export const deck = (label, click, propsOf) =>
  buttonBlock(
    { class: "deck", "aria-label": label },
    13,
    DECK.map((name) => link(name, () => click(name), propsOf(name), card(name))),
  );

/** @typedef {{fill: number, paint: string, spoken: string, note?: string, isPressed?: boolean}} Cell */

/**
 * @param {string} label @param {(name: string) => Cell | null} describe null for a class that the range lacks
 * @param {(name: string, event: MouseEvent) => unknown} click
 */
export function handGrid(label, describe, click) {
  const cells = GRID.map((name) => {
    const cell = describe(name);
    if (!cell) return link(name, () => {}, { class: "cell", "aria-disabled": true }, name);
    const props = {
      class: cell.fill < 0.5 ? "cell low" : "cell",
      style: `--fill: ${100 * cell.fill}%; --paint: ${cell.paint}`,
      "aria-label": `${name}: ${cell.spoken}`,
      "aria-pressed": Boolean(cell.isPressed),
    };
    return link(name, (event) => click(name, event), props, name, cell.note && h("small", cell.note));
  });
  return buttonBlock({ class: "grid", "aria-label": label }, 13, cells);
}
