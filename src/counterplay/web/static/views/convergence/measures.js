// What the page says of each measure of convergence.

import { h } from "../../core/dom.js";

/**
 * @type {{key: Measure, title: string, name: string, tag: string, unit?: string, dash: string,
 *   formula: () => Child, measures: string, link: [string, string], use: string}[]}
 */
export const MEASURES = [
  {
    key: "exploitability",
    title: "Exploitability",
    name: "Exploitability",
    tag: "exact",
    dash: "solid",
    formula: () => ["Σ", h("sub", "i"), " (BR", h("sub", "i"), "(σ̄) − u", h("sub", "i"), "(σ̄)) / players"],
    measures: "What a perfect opponent wins from the average strategy.",
    link: ["Exact.", "It is 0 at an equilibrium, and only there."],
    use: "Whenever a best response can be computed.",
  },
  {
    key: "convergence_indicator",
    title: "Convergence indicator",
    name: "Indicator",
    tag: "proxy",
    unit: "per thousand",
    dash: "dashdot",
    formula: () => [
      "1000 · Σ",
      h("sub", "I"),
      " w(I) · TV(σ̄",
      h("sub", "T"),
      ", σ̄",
      h("sub", "T/2"),
      ") / Σ",
      h("sub", "I"),
      " w(I)",
    ],
    measures: "How far the average has moved since half-time.",
    link: ["Proxy.", "A frozen solver scores 0, however badly it plays."],
    use: "In huge games, to see whether more time still changes anything.",
  },
  {
    key: "max_regret_rate",
    title: "Max positive regret rate",
    name: "Regret rate",
    tag: "bound",
    unit: "per iteration",
    dash: "dot",
    formula: () => ["max", h("sub", "I,a"), " R", h("sup", "+"), "(I,a) / T"],
    measures: "The largest regret for one action, per iteration.",
    link: ["Bound,", "but only times half the number of information sets, and only for raw regrets."],
    use: "As a cheap check that learning goes on.",
  },
];
