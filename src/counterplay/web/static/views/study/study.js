// A place in a spot: the table, the line to it, what can happen next, and how far to trust it.

import { h, memo } from "../../core/dom.js";
import { Inquiry } from "../../core/inquiry.js";
import { figure, isKnown, money, percent } from "../../core/numbers.js";
import { go, store } from "../../core/store.js";
import { actionColours, actionName, wordsOf } from "../../parts/actions.js";
import { card, className, deck } from "../../parts/cards.js";
import { felt } from "../../parts/felt.js";
import { choice, link, muted, panel, stamp, trail } from "../../parts/widgets.js";
import { branches, flopForm } from "./branching.js";
import { lineCharts } from "./line_charts.js";
import { nextCardsPanel } from "./next_cards.js";
import { classAt, goToLine, potWorth, rowOf, waitsForFlop } from "./places.js";
import { METRICS, ranges } from "./ranges.js";
import { historyPanel, publicTreePanel } from "./trees.js";

/** @type {Inquiry<Place>} */
const inquiry = new Inquiry();

/** @param {Place} place @param {Run} run */
function lineTrail(place, run) {
  const words = wordsOf(place.line);
  const first = wordsOf(place.start).length;
  const moves = words.map((word, at) => {
    const mover = place.movers[at];
    return mover === null ? card(word) : `${run.players[mover]}: ${actionName(word, run.units)}`;
  });
  const start = first
    ? `Start: ${words
        .slice(0, first)
        .map((word) => actionName(word, run.units))
        .join(", ")}`
    : "Start of the hand";
  const root = run.table?.has_board && !first ? "Start of the spot" : start;
  return trail("line", [root, ...moves.slice(first)], (step) => goToLine(step ? words.slice(0, first + step) : []));
}

/** @param {Place} place @param {Run} run @returns {Child} */
function options(place, run) {
  /** @param {string} option */
  const next = (option) => place.options.includes(option) && goToLine([...wordsOf(place.line), option]);
  if (!place.options.length) return muted("The hand is over.");
  if (waitsForFlop(place)) return muted("The flop comes.");
  if (place.player === null) {
    const compare = () => go({ cards: store.view.cards ? "" : "1" });
    return [
      deck("The next card", next, (name) => ({ "aria-disabled": !place.options.includes(name) })),
      !run.table?.is_sampled &&
        link("compare", compare, { "aria-pressed": Boolean(store.view.cards) }, "Compare all cards"),
    ];
  }
  const only = classAt(place, store.view.only);
  const { strategy = [], values_here = [] } = rowOf(place.ranges[place.player]?.groups[only]?.whole ?? {}, 0);
  const colours = actionColours(place.options);
  const actions = place.options.map((option, a) =>
    link(
      option,
      () => next(option),
      { class: "action", style: `background: ${colours[a]}` },
      h("b", actionName(option, run.units, place.pot_shares[option])),
      h("span.often", percent(strategy[a])),
      h("small", `value ${money(values_here[a], potWorth(place, run.units), run.units)}`),
    ),
  );
  const whose = `${run.players[place.player]} with ${only === "any" ? "the whole range" : className(only)}`;
  return [actions, h("p.caption.muted", `How often ${whose} does each, and its value if all those hands did.`)];
}

/** @param {Place} place @param {Run} run */
function valuesInWords(place, run) {
  const unit = `Values are in ${run.units.value_name}`;
  if (!run.table?.is_sampled) return `${unit}.`;
  if (place.partial)
    return store.server.running ? "Values are sampled once the run is paused." : "Sampling the values…";
  const margin = isKnown(place.values_ci95)
    ? `, and those of the player to act are good to ± ${money(place.values_ci95, 0, run.units)}`
    : "";
  return `${unit}${margin}.${place.bucketed ? " Here hands play by buckets: solve this street for its own play." : ""}`;
}

/** @param {Place} place @param {Run} run */
function trust(place, run) {
  const loss = money(place.loss, potWorth(place, run.units), run.units);
  const often = [
    place.line === place.start
      ? ""
      : `${place.board ? "With these cards, " : ""}${figure(100 * place.probability)}% of ${place.start ? "the hands that come to the start" : "hands"} go this way.`,
    isKnown(place.loss) ? `Against each hand's best action, this strategy loses ${loss}.` : "",
    place.locked.length
      ? `Locked here: ${place.locked.slice(0, 8).join(", ")}${place.locked.length > 8 ? ", …" : ""}.`
      : "",
    valuesInWords(place, run),
  ].join(" ");
  const words = {
    solved: often,
    unsolved: `⚠ Not solved well enough to trust. ${often}`,
    unreached: `⚠ The solution never comes here, so nothing was learnt.${run.table?.is_sampled ? "" : " A best reply is shown."}`,
  };
  return (
    run.iterations > 0 &&
    h("p#trust", { class: place.status === "solved" ? "muted" : "banner warn" }, words[place.status])
  );
}

/** @param {Place} place */
function filters(place) {
  const { metric, only } = store.view;
  const classes = new Set(place.ranges.flatMap((range) => Object.keys(range?.groups ?? {})));
  const offered = [...classes].filter((name) => name !== "any").map((name) => [name, className(name)]);
  return h(
    "div.row",
    choice(
      "Show",
      { id: "metric", value: metric },
      ["strategy", ...Object.keys(METRICS)].map((name) => [name]),
      (name) => go({ metric: name }),
    ),
    offered.length > 0 &&
      choice(
        "of",
        { id: "only", value: only, "aria-label": "Class of hands" },
        [["", "all hands"], ...offered],
        (name) => go({ only: name }),
      ),
    only && !classes.has(only) && h("span.muted#filter-note", `No hand is ${className(only)} here, so all are shown.`),
  );
}

/** @param {Run} run */
function seatNotes({ table, players }) {
  if (table?.bounties.length) return table.bounties.map((bounty) => `bounty ${figure(bounty, 6)}`);
  return table?.has_board && players.length === 2 ? ["out of position", "in position"] : [];
}

/** @param {Place} place @param {Run} run */
function placeView(place, run) {
  const context = [run.before_it, ...(run.table?.stakes ?? [])].filter(Boolean).join(" ");
  const key = [
    "Cells are filled by how much of a hand gets here. Choose one for its figures. Below each frequency is that action's value.",
    "Values count from here, so folding is worth 0. Realised is a hand's value over its share of the pot at a showdown.",
    !place.board &&
      "Percentages are of combinations, as in printed charts. A ~ marks a hand whose two best actions are too close to tell apart.",
  ];
  return [
    context && h("p.muted#context", context),
    h(
      "div.pair.top",
      felt("felt", place, run.players, run.units, seatNotes(run)),
      h(
        "div.stack",
        lineTrail(place, run),
        h("div.options#options", options(place, run)),
        waitsForFlop(place) && flopForm(place, run),
      ),
    ),
    trust(place, run),
    place.charts?.length ? memo(lineCharts, place.charts, JSON.stringify([run.players, run.units])) : null,
    h("div.heading", filters(place), branches(place, run)),
    store.view.cards && place.player === null && nextCardsPanel(place, run),
    ranges(place, run),
    h("p.muted", key.filter(Boolean).join(" ")),
    stamp(run, place),
  ];
}

/** @param {Run} run */
export function studyView(run) {
  if (!run.table) return run.public ? publicTreePanel(run) : historyPanel(run);
  const heard = inquiry.askRun(run, "study", { line: store.view.line, sampled: !run.table.is_sampled });
  return panel("study-panel", heard, (place) => placeView(place, run));
}
