// A report: flops grouped by texture, with each action's frequency. Each flop leads to Study and to Play.

import { h, memo } from "../core/dom.js";
import { Inquiry } from "../core/inquiry.js";
import { chips, counted, isKnown, money, percent, sum, whole } from "../core/numbers.js";
import { send } from "../core/server.js";
import { go, open, store } from "../core/store.js";
import { actionColours, actionName, isBet, splitBar, swatch, wordsOf } from "../parts/actions.js";
import { cardsIn, cardsOf, className, RANKS } from "../parts/cards.js";
import { orderChoice, sortedBy, table } from "../parts/tables.js";
import { button, choice, complaint, link, muted, panel, trail } from "../parts/widgets.js";

const TEXTURES = [
  ["high", "high card"],
  ["paired", "pairs"],
  ["suits", "suits"],
  ["connected", "connectedness"],
];

/** A group's or a flop's figures, with those of its actions by their labels. @typedef {Record<string, any>} Row */
/**
 * @typedef {{to_solve?: number, before: string, line: string, seat: string, seats: string[], movers: number[], units: Units, pot: Figure,
 *   aggressor?: string, pot_shares: Record<string, number>, actions: string[], classes: string[], groups: Row[], flops: Row[],
 *   solved: number, asked: number, quick: number, left_out: string[]}} Flops
 */
/** @type {Inquiry<Flops>} */
const inquiry = new Inquiry();

/** @param {string[]} words */
const goToLine = (words) => go({ flopLine: words.join(" ") });

/** @param {Flops} report */
function titlesOf({ actions, units, pot_shares }) {
  const ofActions = Object.fromEntries(
    actions.map((action) => [action, actionName(action, units, pot_shares[action])]),
  );
  const allBets =
    actions.filter(isBet).length > 1 ? { bets: actions.includes("f") ? "All raises" : "All bets" } : undefined;
  return { ...ofActions, ...allBets, weight: "Share", equity: "Equity", value_here: "Value", realisation: "Realised" };
}

/** @param {Row} flop @param {Flops} report */
function flopLinks({ run, board }, { line, movers }) {
  const key = () => `flop:${store.view.report}:${run}`;
  const study = () => open(key(), { tab: "study", line, only: store.view.flopHands });
  const play = () => open(key(), { tab: "play", from: line, seat: String(Math.max(movers.at(-1) ?? 0, 0)) });
  return h(
    "span.row",
    link(run, study, { class: "bare" }, cardsOf(board)),
    link("play", play, { class: "link", "aria-label": `Play ${board}` }, "Play"),
  );
}

/** Flops come from the highest down. @param {Row} flop */
const depthOf = ({ board }) =>
  cardsIn(board)
    .map((name) => RANKS.indexOf(name[0]))
    .sort((one, other) => one - other)
    .reduce((total, rank) => 13 * total + rank);

/** @param {Flops} report @param {string} order */
function flopsTable(report, order) {
  const { actions, units, pot } = report;
  const colours = actionColours(actions);
  const titles = titlesOf(report);
  /** @param {Row} row @returns {Row} */
  const withBets = (row) => ({ ...row, bets: sum(actions.filter(isBet).map((action) => row[action] ?? 0)) });
  /** @param {Shape} name @param {Row} row */
  const cells = (name, row) => [
    [name, row.unsolved > 0.5 && " ⚠ unsolved"],
    ...(actions.length
      ? [
          splitBar(
            actions.map((action) => row[action]),
            colours,
          ),
        ]
      : []),
    ...Object.keys(titles).map((key) => (key === "value_here" ? money(row[key], pot ?? 0, units) : percent(row[key]))),
  ];
  const flops = sortedBy(report.flops.toSorted((one, other) => depthOf(one) - depthOf(other)).map(withBets), order);
  const groups = report.groups.map(withBets);
  const rows = [...groups.slice(-1), ...sortedBy(groups.slice(0, -1), order)].flatMap((group) => [
    { isFlop: false, cells: cells(h("b", `${className(group.group)} (${group.flops})`), group) },
    ...flops
      .filter(({ kind }) => kind === group.group)
      .map((flop) => ({ isFlop: true, cells: cells(flopLinks(flop, report), flop) })),
  ]);
  const header = ["Flop", ...(actions.length ? ["Strategy"] : []), ...Object.values(titles)];
  return h(
    "div.scroll#flops",
    table(
      header,
      rows.map((row) => row.cells),
      (row) => rows[row].isFlop,
    ),
  );
}

/** @param {Flops} report */
function context({ before, aggressor, pot, units, solved, asked, quick }) {
  return [
    before || (aggressor && `${aggressor.toUpperCase()} raised last.`),
    isKnown(pot) && `The pot is ${chips(pot, units)}.`,
    solved < asked ? `Only ${whole(solved)} of ${whole(asked)} flops are solved.` : `${counted(solved, "flop")}.`,
    quick > 0 &&
      `${quick < solved ? whole(quick) : "They"} are quick runs, on some of the turns and rivers, so values are rough.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Flops} report */
function choices(report) {
  const { texture, flopOrder, flopHands, flopSeat } = store.view;
  const classes = report.classes.map((name) => [name, className(name)]);
  const seats = (report.seats.length ? report.seats : ["the first seat", "the second seat"]).map((name, seat) => [
    String(seat),
    name,
  ]);
  return h(
    "div.row",
    choice("Group by", { id: "texture", value: texture }, TEXTURES, (chosen) => go({ texture: chosen })),
    orderChoice("flop-order", flopOrder, titlesOf(report), (chosen) => go({ flopOrder: chosen })),
    choice("Show", { id: "flop-hands", value: flopHands }, [["", "all hands"], ...classes], (chosen) =>
      go({ flopHands: chosen }),
    ),
    choice("of", { id: "flop-seat", value: flopSeat }, [["", "the seat to act"], ...seats], (chosen) =>
      go({ flopSeat: chosen }),
    ),
  );
}

/** @param {Flops} report */
function solvedReport(report) {
  const { actions, units, seats, movers } = report;
  const words = wordsOf(report.line);
  const colours = actionColours(actions);
  const moves = words.map(
    (word, at) => `${seats[movers[at]] ? `${seats[movers[at]]}: ` : ""}${actionName(word, units)}`,
  );
  const next = actions.map((action, a) =>
    link(
      action,
      () => goToLine([...words, action]),
      {},
      swatch(colours[a]),
      actionName(action, units, report.pot_shares[action]),
    ),
  );
  const hands = store.view.flopHands && ` with ${className(store.view.flopHands)}`;
  return [
    h("h2#batch-title", `${report.seat.toUpperCase()}${hands}${actions.length ? " to act" : ""}`),
    h("p.muted#batch-context", context(report)),
    h(
      "div.heading",
      trail("flop-line", ["The flop", ...moves], (step) => goToLine(words.slice(0, step))),
      h("div.row#flop-options", next.length > 0 && muted("Go on:"), next),
    ),
    choices(report),
    report.left_out.length > 0 &&
      h("p.banner.warn#flops-left-out", `Left out of all means: ${report.left_out.join(" ")}`),
    memo(flopsTable, report, store.view.flopOrder),
    h(
      "p.muted",
      "Bets are also given as shares of the pot. A flop counts by its weight, and by how often these hands get here on it. ",
      `Values ${units.value_name === "bb" ? "are in bb, and " : ""}count from here. Choose a flop to study it.`,
    ),
  ];
}

/** @param {Flops} report */
function offerToSolve({ before, to_solve }) {
  const solve = () => send("report", "report", { key: store.view.report });
  return [
    h("h2#batch-title", before),
    h("p", `No flops are solved for this line yet. ${to_solve} of them stand for all, and take a minute or two.`),
    h("p", button("solve", solve, { class: "primary" }, `Solve ${to_solve} flops`)),
    complaint("report"),
  ];
}

export function reportView() {
  const { report, flopLine, texture, flopHands, flopSeat } = store.view;
  const query = { key: report, line: flopLine, by: texture, hands: flopHands || "any", seat: flopSeat };
  const heard = inquiry.ask({ path: "batch", query }, [report, store.server.reports]);
  const isAtItsStart = !(flopLine || flopHands || flopSeat);
  const back = () =>
    go({ report: isAtItsStart ? "" : report, flopLine: "", flopHands: "", flopSeat: "", texture: TEXTURES[0][0] });
  return panel("batch-panel", heard, (found) => (found.to_solve ? offerToSolve(found) : solvedReport(found)), back);
}
