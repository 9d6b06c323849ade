// Which fields a draft has, what each has been read as, and the spot that they make.

import { isKnown } from "../../core/numbers.js";
import { readingOf } from "../../parts/amounts.js";
import { boardReading } from "../../parts/board_picker.js";
import {
  isInBigBlinds,
  isPreflop,
  isTable,
  isTyped,
  pathsIn,
  STREETS,
  streetsToPlay,
  textOf,
  valueAt,
} from "./draft.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Path} Path */
/** @typedef {import("../../parts/amounts.js").Reading} Reading */
/** Its kind is one of an amount's, or `text` or `flag`. @typedef {{label: string, path: Path, kind: string, placeholder?: string, isNeeded?: boolean}} Field */

const RAISES = ["Second raise", "Third raise", "Later raises"];

/** @param {string} label @param {Path} path @param {string} kind @param {Partial<Field>} [more] @returns {Field} */
const field = (label, path, kind, more) => ({ label, path, kind, ...more });

/** Several fields that make one list, which can have no gap. @param {Draft} draft @param {string[]} labels @param {Path} path @param {string} kind */
function listFields(draft, labels, path, kind, least = 0) {
  const filled = labels.findLastIndex((_, at) => textOf(valueAt(draft, [...path, at]), kind).trim());
  return labels.map((label, at) => field(label, [...path, at], kind, { isNeeded: at < Math.max(filled, least) }));
}

/** @param {Draft} draft @param {string[]} seats */
function tableFields(draft, seats) {
  if (!isPreflop(draft)) {
    return [
      field("Pot", ["pot"], "number", { isNeeded: true }),
      ...(seats.length === 2 ? [field("Starts after", ["start"], "text", { placeholder: "like x b50" })] : []),
    ];
  }
  const straddles = Array.from({ length: Math.max((draft.blinds?.length ?? 0) - 2, 1) }, (_, at) =>
    at ? `Straddle ${at + 1}` : "Straddle",
  );
  return [
    ...listFields(draft, ["Small blind", "Big blind", ...straddles], ["blinds"], "number", 2),
    field("Ante", ["ante"], "number"),
    field("Big blind's ante", ["big_blind_ante"], "number"),
  ];
}

/** @param {Draft} draft @param {string[]} seats */
function stackFields(draft, seats) {
  if (!Array.isArray(draft.stack) || draft.stack.length < 2)
    return [field("Every stack", ["stack"], "number", { isNeeded: true })];
  return listFields(
    draft,
    seats.map((seat) => `Stack of ${seat.toUpperCase()}`),
    ["stack"],
    "number",
    seats.length,
  );
}

/** @param {Draft} draft */
function payoutFields(draft) {
  /** @param {string[]} keys */
  const hasAny = (...keys) => keys.some((key) => textOf(draft.icm?.[key]).trim());
  return [
    field("Rake", ["rake"], "percent", { isNeeded: Boolean(textOf(draft.rake_cap).trim() || draft.rake_before_flop) }),
    field("Rake cap", ["rake_cap"], "number"),
    ...(isPreflop(draft) ? [field("Rake a re-raised pot without a flop", ["rake_before_flop"], "flag")] : []),
    field("Prizes", ["icm", "prizes"], "numbers", {
      placeholder: "like 70 30",
      isNeeded: hasAny("others", "bounties", "other_bounties", "progressive"),
    }),
    field("Stacks at other tables", ["icm", "others"], "numbers", {
      placeholder: "like 90 40",
      isNeeded: hasAny("other_bounties"),
    }),
    ...(isTable(draft.icm?.bounties)
      ? []
      : [
          field("Bounties", ["icm", "bounties"], "numbers", {
            placeholder: "one, or by seat",
            isNeeded: hasAny("progressive", "other_bounties"),
          }),
        ]),
    field("Other bounties, in all", ["icm", "other_bounties"], "number"),
    field("Progressive", ["icm", "progressive"], "flag"),
  ];
}

/** @param {Draft} draft @param {string[]} seats */
const ruleFields = (draft, seats) => [
  field("Smallest chip", ["chip"], "number"),
  field("Least bet", ["min_bet"], "number"),
  field("Most bets in a street", ["cap"], "count"),
  field("Offer all in up to", ["add_all_in"], "percent"),
  field("All in if it leaves under", ["force_all_in"], "percent"),
  field("All in above, of the stack", ["all_in_threshold"], "percent"),
  field("Merge sizes within", ["merge"], "percent"),
  ...(isPreflop(draft) ? [field("Most callers", ["callers"], "count")] : []),
  ...(!draft.push_fold && (isPreflop(draft) || seats.length > 2) ? [field("Buckets", ["buckets"], "count")] : []),
];

/** @param {Draft} draft */
function preflopFields(draft) {
  /** @type {unknown[]} */
  const given = draft.preflop?.raise ?? [];
  const labels = given.length > RAISES.length ? given.map((_, at) => `Raise ${at + 2}`) : RAISES;
  return [
    field("Open", ["preflop", "open"], "sizes", { placeholder: "none" }),
    ...listFields(draft, labels, ["preflop", "raise"], "sizes"),
  ];
}

/** Rows of sizes, by their titles. A seat has its own if the draft does, or if all are asked for. @param {Draft} draft @param {string[]} seats @param {boolean} bySeat */
function sizeRows(draft, seats, bySeat) {
  /** @type {Record<string, Field[]>} */
  const rows = {};
  if (draft.push_fold) return rows;
  if (isPreflop(draft)) rows.preflop = preflopFields(draft);
  for (const street of streetsToPlay(draft)) {
    for (const seat of ["", ...seats.filter((each) => bySeat || draft[street]?.[each])]) {
      const table = seat ? [street, seat] : [street];
      const placeholder = seat ? "as above" : "none";
      const canDonk = !isPreflop(draft) && seats.length === 2 && seat !== seats[1];
      rows[`${street} ${seat.toUpperCase()}`.trim()] = [
        field("Bets", [...table, "bet"], "sizes", { placeholder }),
        field("Raises", [...table, "raise"], "sizes", { placeholder }),
        ...(canDonk
          ? [field("Donk bets", [...table, "donk"], "sizes", { placeholder: seat ? placeholder : "as bets" })]
          : []),
      ];
    }
  }
  return rows;
}

/** @param {Draft} draft @param {string[]} seats @param {boolean} bySeat */
export function layoutOf(draft, seats, bySeat) {
  const parts = {
    board: isPreflop(draft) ? [] : [field("Board", ["board"], "cards", { isNeeded: true })],
    table: tableFields(draft, seats),
    stacks: stackFields(draft, seats),
    payouts: payoutFields(draft),
    rules: ruleFields(draft, seats),
  };
  const sizes = sizeRows(draft, seats, bySeat);
  return { ...parts, sizes, all: [...Object.values(parts), ...Object.values(sizes)].flat() };
}

/** @param {Draft} draft @param {Path} path @param {string} kind */
export function unitOf(draft, path, kind) {
  if (kind === "percent") return "%";
  if (kind !== "number" && kind !== "numbers") return "";
  if (path[0] === "icm" && path[1] !== "others") return "in money";
  return isInBigBlinds(draft) ? "bb" : "chips";
}

/** A value that nobody has touched stays as it came. @param {Draft} draft @param {Path} path @returns {Reading} */
function readingAt(draft, path) {
  const value = valueAt(draft, path);
  if (!isTyped(value)) return { value };
  const { $text: text, $kind: kind } = value;
  if (kind === "text") return { value: text.trim() || undefined };
  return kind === "cards" ? boardReading(text) : readingOf({ kind, text, unit: unitOf(draft, path, kind) });
}

/** @param {Draft} draft @param {Field} own @returns {Reading} */
export function readingOfField(draft, { path, kind, isNeeded }) {
  return isNeeded && !textOf(valueAt(draft, path), kind).trim()
    ? { mistake: "This is needed." }
    : readingAt(draft, path);
}

/** @param {Draft} draft @param {unknown} key */
const isOver = (draft, key) => STREETS.includes(String(key)) && !streetsToPlay(draft).includes(String(key));

/** Give the spot's keys; or with a path, one of its values. @param {Draft} draft @param {Path} path @returns {any} */
export function specOf(draft, path = []) {
  const value = valueAt(draft, path);
  if (isTable(value)) {
    const keys = Object.keys(value).filter((key) => path.length || !isOver(draft, key));
    const parts = keys.map((key) => [key, specOf(draft, [...path, key])]).filter(([, part]) => isKnown(part));
    return parts.length ? Object.fromEntries(parts) : undefined;
  }
  if (!Array.isArray(value)) return readingAt(draft, path).value;
  const list = value.map((_, at) => specOf(draft, [...path, at]));
  const filled = list.slice(0, list.findLastIndex(isKnown) + 1);
  return filled.length ? filled : undefined;
}

/** List the keys that count though they have no field, so that none counts unseen. @param {Draft} draft @param {string[]} shown the names of all inputs */
export function keysWithoutFields(draft, shown) {
  const names = new Set(shown.flatMap((name) => [name, name.replace(/\.\d+$/, "")]));
  return pathsIn(draft).filter(
    (path) => !names.has(path.join(".")) && !isOver(draft, path[0]) && isKnown(specOf(draft, path)),
  );
}
