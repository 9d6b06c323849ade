// The three measures: as cards, on one chart, and with what each is good for.

import { h } from "../../core/dom.js";
import { duration, figure, isKnown, whole } from "../../core/numbers.js";
import { go, store } from "../../core/store.js";
import { colour, curve, logLogChart, marker, sample, sparkline } from "../../parts/plots.js";
import { table } from "../../parts/tables.js";
import { checkbox, choice, muted } from "../../parts/widgets.js";
import { rivalsOf } from "../steering.js";
import { MEASURES } from "./measures.js";
import { regretPanel } from "./regret.js";
import { strategyPanel } from "./strategy.js";

const AXES = /** @type {const} */ (["iterations", "nodes", "seconds"]);

/** @param {[number, number]} iterations */
function crossing([above, within]) {
  if (within - above === 1) return `✓ Last crossed at iteration ${whole(within)}`;
  return `✓ Last crossed between iterations ${whole(above)} and ${whole(within)}`;
}

/** @param {Run} run @param {(typeof MEASURES)[number]} measure */
function cardFigures(run, { key, unit = run.unit }) {
  const isGap = key === "exploitability";
  if (isGap && !run.exact) {
    const why = run.quick_error
      ? "A quick run has only some of the cards."
      : "A best response needs the whole game, and this one is too large.";
    return [h("p.value", "Out of reach"), h("p.muted", why)];
  }
  /** @param {Figure} value */
  const scaled = (value) => figure(isKnown(value) && isGap ? value * run.scale : value);
  const value = run.history[key].at(-1);
  const measuredAt = run.history.iterations.at(-1);
  const crossed = run.crossings[key];
  return [
    h("p", h("span.value", scaled(value)), muted(` ${unit}${measuredAt ? `, at iteration ${whole(measuredAt)}` : ""}`)),
    sparkline(run.history.iterations, run.history[key], run.thresholds[key]),
    h(
      "p.status",
      muted(`Target ${scaled(run.thresholds[key])}${isGap ? ` ${unit}` : ""}`),
      crossed ? h("b", crossing(crossed)) : muted(isKnown(value) ? "Above the target" : "Not measured yet"),
    ),
  ];
}

/** @param {Run} run */
function cards(run) {
  const each = MEASURES.map((measure, series) =>
    h(
      "article.panel.card",
      { id: measure.key, style: `--colour: var(--series-${series})` },
      h("h2", measure.title, h("span.tag", measure.tag)),
      h("p.formula", measure.formula()),
      cardFigures(run, measure),
    ),
  );
  return h("section.cards", { "aria-label": "The three measures" }, each);
}

/** One run is coloured by measure, like the cards. Several are coloured by run. @param {Run[]} runs */
function chartPanel(runs) {
  const hidden = store.view.hide.split(",").filter(Boolean);
  const axis = AXES.find((each) => each === store.view.axis) ?? AXES[0];
  const areSeveral = runs.length > 1;
  const curves = runs.flatMap((run) =>
    MEASURES.flatMap(({ key, name, dash }, series) => {
      const threshold = run.thresholds[key];
      if (hidden.includes(key) || (key === "exploitability" && !run.exact)) return [];
      const ratios = run.history[key].map((value) => (value && threshold ? value / threshold : null));
      return curve(
        areSeveral ? `${run.name}: ${name.toLowerCase()}` : name,
        run.history[axis],
        ratios,
        areSeveral ? run.colour : series,
        dash,
      );
    }),
  );
  const threshold = {
    type: "line",
    xref: "paper",
    x0: 0,
    x1: 1,
    y0: 1,
    y1: 1,
    line: { color: colour("ink"), dash: "dash", width: 1.5 },
    label: { text: "threshold", textposition: "start", yanchor: "bottom", font: { color: colour("ink") } },
  };
  const boxes = MEASURES.map(({ key, name, dash }, series) =>
    checkbox(
      [sample(dash, areSeveral ? "muted" : `series-${series}`), name],
      { checked: !hidden.includes(key) },
      (isShown) => go({ hide: (isShown ? hidden.filter((other) => other !== key) : [...hidden, key]).join() }),
    ),
  );
  const label = "The three measures as value over threshold, on log axes. The cards give the same numbers.";
  return h(
    "section.panel",
    h(
      "div.heading",
      h("h2", "Each measure over its threshold"),
      choice(
        "Against",
        { id: "axis", value: axis },
        AXES.map((each) => [each]),
        (chosen) => go({ axis: chosen }),
      ),
    ),
    h(
      "div.row.legend#legend",
      { role: "group", "aria-label": "Measures in the chart" },
      boxes,
      areSeveral && runs.map((run) => h("span", marker(run.colour), run.name)),
    ),
    logLogChart("chart", label, curves, [axis, "value / threshold"], [threshold]),
  );
}

/** @param {Run} run */
function whichToTrust(run) {
  const rows = MEASURES.map(({ key, title, measures, link: [kind, link], use }) => {
    const cost = run.exact || key !== "exploitability" ? run.costs[key] : null;
    const costs =
      isKnown(cost) && run.iteration_cost
        ? `${duration(cost)}, or ${figure(cost / run.iteration_cost, 2)} iterations`
        : "–";
    return [h("b", title), measures, [h("b", kind), ` ${link}`], use, costs];
  });
  return h(
    "section.panel#which",
    h("h2", "Which one to trust"),
    table(["Measure", "What it measures", "Link to equilibrium", "When to use it", "Cost in this run"], rows),
  );
}

/** @param {Run} run */
export const convergenceView = (run) =>
  h(
    "div.stack#convergence-view",
    cards(run),
    chartPanel(rivalsOf(run)),
    whichToTrust(run),
    strategyPanel(run),
    regretPanel(run),
  );
