// Measured regret against its bounds, and where regret and exploitation lie.

import { h } from "../../core/dom.js";
import { Inquiry } from "../../core/inquiry.js";
import { amount, sum } from "../../core/numbers.js";
import { curve, logLogChart, sample } from "../../parts/plots.js";
import { table } from "../../parts/tables.js";
import { muted, panel, stamp } from "../../parts/widgets.js";

const CURVES = [
  ["regret", "measured", "solid"],
  ["bound", "bound with M(σ*)", "dash"],
  ["bound_m", "with M", "dashdot"],
  ["bound_information_sets", "with |I|", "dot"],
];
/** @type {Record<number, string>} */
const THEOREMS = {
  5: "Vanilla CFR's regret always stays below these bounds (Gibson and others, 2012, Theorem 5).",
  6: "A sampler's regret stays below these bounds with probability 0.95 (Gibson and others, 2012, Theorem 6).",
};
const SIZES =
  "They differ in how they count the size of the game. |I| is a player's number of information sets. M groups those by the player's own " +
  "moves so far, and adds up the square roots of the groups' sizes. M(σ*) also weighs each group by how often a best response gets there.";

/** @typedef {{player: number, information_set: string, action: string, amount: number}} Part */
/** @typedef {{iterations?: number, curves: Record<string, any>[], exploits: Part[], contributions: Part[], theorem: number, notes: string[]}} Regret */
/** @type {Inquiry<Regret>} */
const inquiry = new Inquiry();

/** @param {Regret["curves"]} points */
function chart(points) {
  const drawn = CURVES.filter(([key]) => points[0][key]);
  const iterations = points.map((point) => point.iterations);
  const curves = drawn.map(([key, name, dash], series) =>
    curve(
      name,
      iterations,
      points.map((point) => sum(point[key]) / point[key].length / point.iterations),
      series,
      dash,
    ),
  );
  return [
    h(
      "div.row.legend",
      drawn.map(([, name, dash], series) => h("span", sample(dash, `series-${series}`), name)),
    ),
    logLogChart("regret-chart", "Mean regret per iteration and its bounds, on log axes.", curves, [
      "iterations",
      "R / T, mean of the players",
    ]),
  ];
}

/** @param {Run} run @param {Part[]} parts @param {string} title */
const places = (run, parts, title) =>
  table(
    ["Player", "Information set", "Best action", title],
    parts.map((part) => [run.players[part.player], part.information_set, part.action, amount(part.amount, run)]),
  );

/** @param {Run} run */
export const regretPanel = (run) =>
  panel("regret-panel", inquiry.askRun(run, "regret"), (found) => [
    h(
      "div.pair",
      h(
        "div",
        h("h2", "Measured regret against its bounds"),
        h("p.muted#regret-note", found.notes.join(" ") || `${THEOREMS[found.theorem]} ${SIZES}`),
        found.curves.length > 0 && chart(found.curves),
      ),
      h(
        "div",
        h("h2", "Where it is exploited most"),
        h(
          "div.scroll#exploits",
          found.exploits.length ? places(run, found.exploits, "Gain") : muted("Nothing to show."),
        ),
        run.locked && muted("Here a best response may break the locks."),
        found.contributions.length > 0 &&
          h(
            "div#regret-places",
            h("h2", "Where the regret lives"),
            h("div.scroll#contributions", places(run, found.contributions, "Regret")),
          ),
      ),
    ),
    stamp(run, found),
  ]);
