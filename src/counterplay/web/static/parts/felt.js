// A poker table with any number of seats.

import { h } from "../core/dom.js";
import { chips } from "../core/numbers.js";
import { cardsOf } from "./cards.js";

/** @param {string} id @param {TableNow} now @param {string[]} names @param {Units} units @param {Child[]} notes more words for each seat */
export function felt(id, { board, pot, stacks, to_call, player, folded, hands = {} }, names, units, notes) {
  const turn = to_call ? `${chips(to_call, units)} to call` : "to act";
  const seats = names.map((name, seat) => {
    const state = folded.includes(seat) ? "folded" : seat === player ? "acting" : "";
    return h(
      "div.seat",
      { class: state },
      h("b", name),
      notes[seat] && h("small.who", notes[seat]),
      hands[seat] && cardsOf(hands[seat]),
      h("span", `Stack ${chips(stacks[seat], units)}`),
      h("small", state === "acting" ? turn : state || "\u00a0"),
    );
  });
  const middle = h(
    "div.middle",
    cardsOf(board),
    h("b", `Pot ${chips(pot, units)}${units.chip_name === "bb" ? "" : " chips"}`),
  );
  const props = { id, role: "group", "aria-label": "The table" };
  if (seats.length === 2) return h("div.felt", props, seats[0], middle, seats[1]);
  const half = Math.ceil(seats.length / 2);
  return h("div.felt.ring", props, h("div.side", seats.slice(0, half)), middle, h("div.side.near", seats.slice(half)));
}
