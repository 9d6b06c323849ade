// Each seat's range at a place in a spot: its figures, its grid, its classes and its hands.

import { h, memo, reveal } from "../../core/dom.js";
import { figure, fixed, isKnown, money, percent } from "../../core/numbers.js";
import { go, store } from "../../core/store.js";
import { actionColours, actionName, splitBar, stripes } from "../../parts/actions.js";
import { cardsOf, className, handGrid } from "../../parts/cards.js";
import { table } from "../../parts/tables.js";
import { figureList, link, muted } from "../../parts/widgets.js";
import { classAt, potWorth, rowOf } from "./places.js";

/**
 * All that one range is drawn from, beside its figures.
 * @typedef {{seat: number, name: string, options: string[], pot: number, units: Units, only: string, cell: string, metric: string}} Look
 */

/**
 * How a cell shows each metric: its words, and where it lies between poor and good.
 * @type {Record<string, (row: Figures, look: Look) => [string, number]>}
 */
export const METRICS = {
  value: ({ value_here }, { pot, units }) => [
    figure(value_here && Number(money(value_here, pot, units).replaceAll(",", ""))),
    (value_here ?? 0) / pot / 1.5,
  ],
  equity: ({ equity }) => [fixed(equity && 100 * equity, 0), equity ?? 0],
  realisation: ({ realisation }) => [fixed(realisation && 100 * realisation, 0), (realisation ?? 0) / 2],
};

/** @param {Group | undefined} group @param {Look} look */
function grid(group, look) {
  const colours = actionColours(look.options);
  const actions = actionTitles(look);
  /** @param {string} cell */
  const describe = (cell) => {
    if (!group?.names.includes(cell)) return null;
    const row = rowOf(group.cells, group.names.indexOf(cell));
    const shown = { fill: row.fill, isPressed: cell === look.cell };
    const combos = `${figure(row.combos)} combinations`;
    if (Object.hasOwn(METRICS, look.metric)) {
      const [note, height] = METRICS[look.metric](row, look);
      const paint = `linear-gradient(oklch(0.55 0.14 ${25 + 130 * Math.min(Math.max(height, 0), 1)}) 0 0)`;
      return { ...shown, paint, note, spoken: `${look.metric} ${note}, ${combos}` };
    }
    const isClose = row.close > 0.5;
    const spoken = [
      ...row.strategy.map((share, a) => `${actions[a]} ${percent(share)}`),
      combos,
      ...(isClose ? ["close"] : []),
    ].join(", ");
    return {
      ...shown,
      paint: actions.length ? stripes(row.strategy, colours) : "var(--waiting)",
      note: isClose ? "~" : "",
      spoken,
    };
  };
  return handGrid(`The range of ${look.name}`, describe, (cell) => {
    go({ cell: cell === look.cell ? "" : cell }, { replace: true });
    if (cell !== look.cell) reveal(`#range-${look.seat} .hands tr:nth-child(1) td`);
  });
}

/** @param {Look} look */
const actionTitles = ({ options, units }) => options.map((option) => actionName(option, units));

/** Each action's frequency, with its value below. @param {Figures} row @param {Look} look */
const actionCells = ({ strategy, values_here }, { pot, units }) =>
  strategy.map((share, a) => h("span", percent(share), h("small.muted", money(values_here[a], pot, units))));

/** The chosen cell as a whole, and after the flop each of its hands. @param {SeatRange} range @param {Look} look */
function handsTable(range, look) {
  const { hands = [], cell = [], made = [], draw = [], reach, equity, value, realisation, strategy, values } = range;
  const columns = { combos: reach, equity, value_here: value, realisation, strategy, values_here: values };
  const members = [...hands.keys()]
    .filter((at) => cell[at] === look.cell && ["any", made[at], draw[at]].includes(look.only))
    .reverse();
  const group = range.groups[look.only];
  /** @param {Shape} name @param {Figures} row */
  const cells = (name, row) => [
    name,
    figure(row.combos),
    percent(row.equity),
    money(row.value_here, look.pot, look.units),
    percent(row.realisation),
    ...actionCells(row, look),
  ];
  const rows = [
    cells(h("b", look.cell), rowOf(group.cells, group.names.indexOf(look.cell))),
    ...members.map((at) => cells(cardsOf(hands[at]), rowOf(columns, at))),
  ];
  return h("div.hands.scroll", table(["Hand", "Combos", "Equity", "Value", "Realised", ...actionTitles(look)], rows));
}

/** @param {SeatRange} range @param {Look} look */
function classesTable(range, look) {
  const colours = actionColours(look.options);
  const rows = Object.entries(range.groups)
    .filter(([name]) => name !== "any")
    .map(([name, group]) => {
      const row = rowOf(group.whole, 0);
      const narrow = () => {
        go({ only: name === look.only ? "" : name });
        reveal(`#range-${look.seat} .grid`);
      };
      const title = [
        link(name, narrow, { class: "link", "aria-pressed": name === look.only }, className(name)),
        row.strategy.length > 0 && splitBar(row.strategy, colours),
      ];
      return [
        title,
        percent(row.weight),
        percent(row.equity),
        money(row.value_here, look.pot, look.units),
        ...actionCells(row, look),
      ];
    });
  return (
    rows.length > 0 &&
    h("div.classes.scroll", table(["Class", "Share", "Equity", "Value", ...actionTitles(look)], rows))
  );
}

/** @param {SeatRange} range @param {string} stated a `Look` as JSON, so that it compares by value */
function oneRange(range, stated) {
  /** @type {Look} */
  const look = JSON.parse(stated);
  const group = range.groups[look.only];
  const { combos, equity, value_here, realisation } = rowOf(group?.whole ?? {}, 0);
  return h(
    "div.range",
    { id: `range-${look.seat}` },
    h(
      "div.heading",
      h(
        "h2",
        look.name,
        muted(look.options.length > 0 && " to act", look.only !== "any" && `, ${className(look.only)} only`),
      ),
      figureList({
        Combos: fixed(combos ?? 0, 1),
        Equity: percent(equity),
        Value: money(value_here, look.pot, look.units),
        ...(isKnown(realisation) && { Realised: percent(realisation) }),
      }),
    ),
    grid(group, look),
    group?.names.includes(look.cell) && handsTable(range, look),
    classesTable(range, look),
  );
}

/** Before the flop, the seat to act comes first. @param {Place} place @param {Run} run */
export function ranges(place, run) {
  const { cell, metric, only } = store.view;
  const shared = { pot: potWorth(place, run.units), units: run.units, only: classAt(place, only), cell, metric };
  const seats = [...place.ranges.keys()];
  if (!place.board && isKnown(place.player)) seats.unshift(...seats.splice(place.player, 1));
  const boxes = seats.flatMap((seat) => {
    const range = place.ranges[seat];
    const look = { ...shared, seat, name: run.players[seat], options: seat === place.player ? place.options : [] };
    return range ? memo(oneRange, range, JSON.stringify(look)) : [];
  });
  return h("div.pair#ranges", { class: boxes.length === 3 && "three" }, boxes);
}
