// The names and colours of poker's actions.

import { h } from "../core/dom.js";
import { chips, percent } from "../core/numbers.js";

const PASSIVE = new Map([
  ["f", "#3572b0"],
  ["fold", "#3572b0"],
  ["x", "#2b8259"],
  ["c", "#2b8259"],
  ["check", "#2b8259"],
  ["call", "#2b8259"],
]);
/** @type {Record<string, string>} */
const VERBS = { x: "Check", c: "Call", f: "Fold", b: "Bet", r: "Raise to", a: "All in" };

/** @param {string} line */
export const wordsOf = (line) => line.split(" ").filter(Boolean);

/** @param {string} word */
export const isAction = (word) => /^[xcfbra][\d.]*$/.test(word);

/** @param {string} word */
export const isBet = (word) => !PASSIVE.has(word);

/** @param {string} word @param {Units} units @param {Figure} [ofThePot] */
export function actionName(word, units, ofThePot) {
  if (!isAction(word)) return word;
  const name = word.length > 1 ? `${VERBS[word[0]]} ${chips(Number(word.slice(1)), units)}` : VERBS[word];
  return ofThePot ? `${name} (${percent(ofThePot, 0)})` : name;
}

/** Sizes come in rising order. They go from amber through red to violet, and get darker too. @param {string[]} options */
export function actionColours(options) {
  const bets = options.filter(isBet);
  return options.map((option) => {
    const height = bets.length > 1 ? bets.indexOf(option) / (bets.length - 1) : 0.35;
    return PASSIVE.get(option) ?? `oklch(${0.63 - 0.27 * height} 0.17 ${(420 - 115 * height) % 360})`;
  });
}

/** @param {string} colour */
export const swatch = (colour) => h("span.swatch", { style: `background: ${colour}` });

/** @param {Figure[]} shares @param {string[]} colours */
export function stripes(shares, colours) {
  let end = 0;
  const stops = shares.map((share, a) => {
    const start = end;
    end += share ?? 0;
    return `${colours[a]} ${100 * start}% ${100 * end}%`;
  });
  return `linear-gradient(90deg, ${stops})`;
}

/** Frequencies as one bar. The figures themselves stand beside it. @param {Figure[]} shares @param {string[]} colours */
export const splitBar = (shares, colours) =>
  h("span.split", { "aria-hidden": true, style: `background: ${stripes(shares, colours)}` });
