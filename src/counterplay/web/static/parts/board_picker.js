// A board that can be typed or picked. A card that is taken away leaves a gap, so that later cards keep their streets.

import { h } from "../core/dom.js";
import { complain } from "../core/store.js";
import { amountField, readingOf } from "./amounts.js";
import { cardsIn, deck } from "./cards.js";
import { complaint } from "./widgets.js";

const GAP = "??";
const SLOT = /[2-9TJQKA][shdc]|\?\?/g;

/** @param {string} text @returns {import("./amounts.js").Reading} */
export const boardReading = (text) =>
  text.includes(GAP) ? { mistake: "Choose a card for the gap." } : readingOf({ kind: "cards", text });

/** Give a board's cards and gaps. What was picked needs no reading by the server. @param {string} text @returns {string[]} */
export const slotsOf = (text) =>
  text.replace(SLOT, "") ? cardsIn(boardReading(text).value ?? "") : (text.match(SLOT) ?? []);

/** @param {{name: string, label: string, text: string}} board @param {number} most @param {(text: string) => void} change */
export function boardPicker(board, most, change, reading = boardReading(board.text)) {
  const slots = slotsOf(board.text);
  /** @param {string} name */
  function toggle(name) {
    const at = slots.includes(name) ? slots.indexOf(name) : [...slots, GAP].indexOf(GAP);
    if (at >= most) return complain(board.name, `That is ${most} cards already. Take one away first.`);
    change(
      [...slots, GAP]
        .with(at, slots[at] === name ? GAP : name)
        .join("")
        .replace(/\?+$/, ""),
    );
  }
  const cards = deck(board.label, toggle, (name) => ({ "aria-pressed": slots.includes(name) }));
  return h("div.stack", amountField({ ...board, kind: "cards" }, change, {}, reading), cards, complaint(board.name));
}
