// Reading what the server sends of a place in a spot.

import { go } from "../../core/store.js";
import { cardsIn } from "../../parts/cards.js";

const BY_ACTION = ["strategy", "values_here"];

/** Give one row of figures that come as columns. @param {Columns} columns @param {number} at */
export function rowOf(columns, at) {
  const cells = Object.entries(columns).map(([key, column = []]) => [
    key,
    BY_ACTION.includes(key) ? column.map((ofAction) => ofAction[at]) : column[at],
  ]);
  return /** @type {Figures} */ (Object.fromEntries(cells));
}

/** What the pot is worth, which sets the scale of values. @param {Place} place @param {Units} units */
export const potWorth = (place, units) => place.ranges.find(Boolean)?.prize ?? (place.pot / units.chips) * units.values;

/** The class of hands to show. One that no range has here, like a draw on the river, is passed over. @param {Place} place @param {string} only */
export const classAt = (place, only) =>
  place.ranges.some((range) => range && Object.hasOwn(range.groups, only)) ? only : "any";

/** @param {Place} place */
export const waitsForFlop = (place) =>
  place.player === null && place.options.length > 0 && cardsIn(place.board).length < 3;

/** @param {string[]} words */
export const goToLine = (words) => go({ line: words.join(" "), cards: "" });
