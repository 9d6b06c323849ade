// The choices that change which fields the editor has.

import { h } from "../../core/dom.js";
import { checkbox, choice } from "../../parts/widgets.js";
import { edit, isInBigBlinds, isPreflop, pathsIn, STREETS, textOf, unitChanges, usualSeats, valueAt } from "./draft.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Path} Path */

const BEFORE_THE_FLOP = [
  "blinds",
  "ante",
  "big_blind_ante",
  "posts",
  "push_fold",
  "preflop",
  "limp",
  "callers",
  "rake_before_flop",
];
const AFTER_THE_FLOP = ["board", "pot", "start", "can_win", "aggressor", "raised"];
const NOT_IN_PUSH_OR_FOLD = ["preflop", ...STREETS, "limp", "callers", "after_raise", "buckets", "bucketing"];
const SEAT_COUNTS = [2, 3, 4, 5, 6, 7, 8, 9].map((count) => [String(count)]);

/** Make some changes, after asking if they drop anything. @param {Draft} draft @param {[Path, unknown][]} changes @param {Path[]} lost */
function reshape(draft, changes, lost) {
  /** @param {Path} path */
  const holdsSomething = (path) =>
    pathsIn({ own: valueAt(draft, path) }).some(([, ...rest]) => textOf(valueAt(draft, [...path, ...rest])));
  const dropped = lost.filter(holdsSomething).map((path) => path.join(" of ").replaceAll("_", " "));
  if (dropped.length && !confirm(`This discards ${dropped.join(", ")}. Go on?`)) return;
  edit(draft, [...lost.map((path) => /** @type {[Path, unknown]} */ ([path, undefined])), ...changes]);
}

/** @param {Draft} draft @param {string[]} seats as they are @param {string[]} names as they will be @param {boolean} preflop */
function reseat(draft, seats, names, preflop) {
  const { stack, ranges = {} } = draft;
  const leaving = [...new Set([...seats, ...Object.keys(ranges)])].filter((seat) => !names.includes(seat));
  const staying = names.filter((seat) => ranges[seat] || !preflop).map((seat) => [seat, ranges[seat] ?? ""]);
  /** @type {[Path, unknown][]} */
  const changes = [
    [["seats"], names.length],
    [["stack"], Array.isArray(stack) ? names.map((seat) => stack[seats.indexOf(seat)] ?? stack[0]) : stack],
    [["ranges"], staying.length ? Object.fromEntries(staying) : undefined],
  ];
  if (preflop && !isPreflop(draft))
    changes.push(
      [["blinds"], [0.5, 1]],
      [["preflop"], { open: "2.5bb", raise: ["3x", "a"] }],
      [["min_bet"], undefined],
      [["chip"], undefined],
    );
  if (!preflop && isPreflop(draft)) changes.push([["board"], ""], ...(isInBigBlinds(draft) ? unitChanges(true) : []));
  const ofSeats = leaving.flatMap((seat) => ["ranges", "preflop", ...STREETS].map((table) => [table, seat]));
  reshape(draft, changes, [...ofSeats, ...(preflop ? AFTER_THE_FLOP : BEFORE_THE_FLOP).map((key) => [key])]);
}

/** @param {Draft} draft @param {string[]} seats @param {boolean} differ */
function setStacks(draft, seats, differ) {
  const stacks = [draft.stack].flat();
  const losesSome = !differ && new Set(stacks.map((stack) => textOf(stack))).size > 1;
  reshape(draft, [[["stack"], differ ? seats.map(() => stacks[0]) : stacks[0]]], losesSome ? [["stack"]] : []);
}

/** @param {Draft} draft @param {string[]} seats @param {string[]} positions */
export function shapeChoices(draft, seats, positions) {
  const preflop = isPreflop(draft);
  /** @param {number} count @param {boolean} isBefore */
  const seat = (count, isBefore) => reseat(draft, seats, usualSeats(count, isBefore, positions), isBefore);
  /** @param {boolean} checked */
  const pushOrFold = (checked) =>
    reshape(draft, [[["push_fold"], checked || undefined]], checked ? NOT_IN_PUSH_OR_FOLD.map((key) => [key]) : []);
  const starts = [
    ["preflop", "before the flop"],
    ["board", "on a board"],
  ];
  const units = [["chips"], ["bb", "big blinds"]];
  return h(
    "div.row",
    choice("Seats", { name: "seats", value: String(seats.length) }, SEAT_COUNTS, (count) =>
      seat(Number(count), preflop),
    ),
    choice("Begins", { name: "begins", value: preflop ? "preflop" : "board" }, starts, (start) =>
      seat(seats.length, start === "preflop"),
    ),
    !preflop &&
      choice("In", { name: "units", value: isInBigBlinds(draft) ? "bb" : "chips" }, units, (unit) =>
        edit(draft, unitChanges(unit === "bb")),
      ),
    checkbox(
      "stacks differ",
      { name: "uneven", checked: Array.isArray(draft.stack) && draft.stack.length > 1 },
      (differ) => setStacks(draft, seats, differ),
    ),
    preflop && checkbox("push or fold", { name: "push_fold", checked: Boolean(draft.push_fold) }, pushOrFold),
  );
}
