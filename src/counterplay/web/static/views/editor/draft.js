// The editor's draft: the keys of a spot file, with what has been typed in the place of its value.
// Both the fields and the spot that is solved are worked out from it, so they cannot differ.

import { isKnown } from "../../core/numbers.js";
import { Kept, store } from "../../core/store.js";
import { slotsOf } from "../../parts/board_picker.js";

export const STREETS = ["flop", "turn", "river"];
const USUAL_SIZES = { bet: "75%", raise: "a" };
const SMALL_POT = 50; // chips. Below that, whole chips would bend the sizes
const FINE_CHIP = 0.01;

/** @typedef {Record<string, any>} Draft */
/** @typedef {(string | number)[]} Path */

/** The draft outlasts reloads and other games. Until there is one, the editor shows the spot on the page. */
export const kept = new Kept("draft", /** @type {{draft: Draft, isEdited: boolean} | null} */ (null));

/** @param {string} text @param {string} kind how it is read */
export const typed = (text, kind) => ({ $text: text, $kind: kind });

/** @param {any} value */
export const isTyped = (value) => typeof value?.$text === "string";

/** @param {any} value */
export const isTable = (value) => value?.constructor === Object && !isTyped(value);

/** @param {Draft} draft @param {Path} path @returns {any} */
export const valueAt = (draft, path) =>
  path.reduce((keys, key) => (typeof keys === "object" ? keys?.[key] : undefined), /** @type {any} */ (draft));

/** Give a value as a field shows it. @param {any} value @param {string} [kind] @returns {string} */
export function textOf(value, kind) {
  if (isTyped(value)) return value.$text;
  if (!isKnown(value)) return "";
  return kind === "sizes" ? String(value) || "none" : [value].flat().join("; ");
}

/** Give a copy with one value changed. Undefined removes it, and the tables that it leaves empty. @param {any} keys @param {Path} path @param {unknown} value @returns {any} */
function withKey(keys, [key, ...deeper], value) {
  const inner = deeper.length ? withKey(keys?.[key], deeper, value) : value;
  if (typeof key === "number")
    return Array.from({ length: Math.max(keys?.length ?? 0, key + 1) }, (_, at) => (at === key ? inner : keys?.[at]));
  const changed = Object.entries({ ...keys, [key]: inner }).filter(([, each]) => each !== undefined);
  return changed.length ? Object.fromEntries(changed) : undefined;
}

/** List every path that ends in a value. @param {Draft} keys @param {Path} before @returns {Path[]} */
export const pathsIn = (keys, before = []) =>
  Object.entries(keys).flatMap(([key, value]) =>
    isTable(value) ? pathsIn(value, [...before, key]) : [[...before, key]],
  );

/** @param {Draft} shown the draft that the editor shows @param {[Path, unknown][]} changes */
export function edit(shown, changes) {
  const draft = changes.reduce((keys, [path, value]) => withKey(keys, path, value) ?? {}, kept.value?.draft ?? shown);
  kept.set({ draft, isEdited: true });
  store.complaint = null;
}

/** @param {Draft} draft */
export const isPreflop = (draft) => !("board" in draft);

/** @param {Draft} draft */
export const streetsToPlay = (draft) => STREETS.slice(Math.max(slotsOf(textOf(draft.board)).length - 3, 0));

/** Whether the big blind is 1. After the flop, that is the least bet. @param {Draft} draft */
export const isInBigBlinds = (draft) =>
  /^1(\.0*)?\s*(bb)?$/i.test(textOf(isPreflop(draft) ? draft.blinds?.[1] : draft.min_bet).trim());

/** Make a draft of a spot. The streets that are over get sizes now, for the case that the board is shortened. @param {Draft} spec @returns {Draft} */
export function draftOf(spec) {
  const over = STREETS.filter((street) => !streetsToPlay(spec).includes(street));
  const draft = { ...Object.fromEntries(over.map((street) => [street, USUAL_SIZES])), ...spec };
  return isKnown(spec.preflop?.raise) ? withKey(draft, ["preflop", "raise"], [spec.preflop.raise].flat()) : draft;
}

/** Add what follows from what has been typed, unless the draft says otherwise. @param {Draft} draft @returns {Draft} */
export function withDefaults(draft) {
  if (isPreflop(draft)) return draft;
  const texts = pathsIn(draft)
    .flatMap((path) => valueAt(draft, path))
    .filter(isTyped)
    .map((value) => value.$text);
  if (texts.some((text) => /\d\s*bb/i.test(text))) return { min_bet: 1, chip: FINE_CHIP, ...draft };
  const isSmall = isTyped(draft.pot) && Number(draft.pot.$text) > 0 && Number(draft.pot.$text) < SMALL_POT;
  return isSmall ? { chip: FINE_CHIP, ...draft } : draft;
}

/** The changes by which a spot with a board is in big blinds, or in chips. @param {boolean} inBigBlinds @returns {[Path, unknown][]} */
export const unitChanges = (inBigBlinds) => [
  [["min_bet"], inBigBlinds ? 1 : typed("", "number")],
  [["chip"], inBigBlinds ? FINE_CHIP : undefined],
];

/** @param {number} count @param {boolean} preflop @param {string[]} positions all that a table can have */
export function usualSeats(count, preflop, positions) {
  if (preflop) return positions.slice(-count);
  return count === 2 ? ["oop", "ip"] : ["sb", "bb", ...positions.slice(-count, -2)];
}

/** After the flop, the ranges say which seats there are. @param {Draft} draft @param {string[]} positions */
export function seatNames(draft, positions) {
  const given = Object.keys(draft.ranges ?? {});
  const count =
    draft.seats ??
    (Array.isArray(draft.stack) && draft.stack.length > 1 ? draft.stack.length : Math.max(given.length, 2));
  return !isPreflop(draft) && given.length === count ? given : usualSeats(count, isPreflop(draft), positions);
}
