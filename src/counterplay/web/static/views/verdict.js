// How far a run has got, in one banner.

import { h } from "../core/dom.js";
import { figure, isKnown, money, percent, whole } from "../core/numbers.js";
import { store } from "../core/store.js";

/** @type {[Measure, string][]} */
const PROXIES = [
  ["convergence_indicator", "convergence indicator"],
  ["max_regret_rate", "regret rate"],
];

/** @param {Run} run @param {number} gap */
const inItsUnit = (run, gap) =>
  `${figure(Math.max(gap, 0) * run.scale)}${run.unit.startsWith("%") ? "" : " "}${run.unit}`;

/** @param {Run} run */
const lastMeasured = (run) => `at iteration ${whole(run.history.iterations.at(-1) ?? 0)}`;

/** @param {Run} run @param {string} mood @param {(string | false | null)[]} sentences */
function banner(run, mood, sentences) {
  const words = [...sentences, run.supposition, run.problem].filter(Boolean).join(" ");
  return h("p.banner#verdict", { class: run.supposition || run.problem ? "warn" : mood, role: "status" }, words);
}

/** A table's gain is sampled, and so is a pair. @param {Run} run @param {[number, number]} gain */
function sampledGain(run, [low, high]) {
  const target = run.thresholds.exploitability ?? 0;
  const gain = `A seat gains between ${figure(Math.max(low, 0) * run.scale)} and ${inItsUnit(run, high)} by changing its play on the first street`;
  const place = `That is ${high <= target ? "within" : "above"} the target of ${figure(target * run.scale)}.`;
  return `${gain}, as the mean over the seats, ${lastMeasured(run)}. ${place}${run.activity ? ` It is now at ${run.activity}.` : ""}`;
}

/** Give the banner's mood and words. @param {Run} run @returns {[string, string]} */
function byTheMeasures(run) {
  if (run.gain) return ["", sampledGain(run, run.gain)];
  if (!run.history.iterations.length) return ["", "Nothing has been measured yet."];
  const early = PROXIES.filter(([key]) => run.crossings[key]).map(([, name]) => name);
  const claim = `The ${early.join(" and the ")} ${early.length > 1 ? "say" : "says"} “converged”`;
  const gap = run.history.exploitability.at(-1);
  if (!run.exact || !isKnown(gap)) {
    return [
      "warn",
      early.length
        ? `Unknown. ${claim}, but only exploitability could prove it.`
        : "Unknown. Exploitability is out of reach, and the other two prove nothing.",
    ];
  }
  const gain = `${inItsUnit(run, gap)}${run.players.length > 1 ? ", as the mean over the players," : ""} ${lastMeasured(run)}`;
  if (run.crossings.exploitability) return ["good", `Yes. A best response gains ${gain}, which is within the target.`];
  const target = run.thresholds.exploitability;
  const times = target ? `${figure(gap / target, 2)} times the target` : "above the target of 0";
  if (early.length)
    return ["warn", `Not yet, and a proxy misleads. ${claim}, but a best response still gains ${gain}: ${times}.`];
  return ["", `Not yet. A best response gains ${gain}: ${times}.`];
}

/** @param {Run} run */
export function solversVerdict(run) {
  const [mood, words] = byTheMeasures(run);
  const notes = run.exact || run.table ? run.notes : [];
  return banner(run, mood, [words, run.locked && "That response leaves the locked decisions as they are.", ...notes]);
}

/** Say what is known of a poker run's error, without the solver's own terms. @param {Run} run */
function errorInWords(run) {
  /** @param {number} error */
  const about = (error) => `may be off by about ${money(error, run.payoff_range, run.units)} ${run.units.value_name}.`;
  if (run.quick_error) return [`This is a quick run, so a hand's value ${about(run.quick_error)}`];
  if (!isKnown(run.gap)) return [];
  if (!run.gain)
    return [
      `Other play gains a seat ${inItsUnit(run, run.gap)} on average${run.locked ? ", with the locks held" : ""}.`,
    ];
  const gain =
    run.unit === "mbb/g" ? `${figure((Math.max(run.gap, 0) * run.scale) / 1000, 2)} bb` : inItsUnit(run, run.gap);
  const flops =
    run.trust &&
    `Real cards price ${percent(run.trust.confirmed, 0)} of the flops, and a hand's value there ${about(run.trust.values_error)}`;
  return [`Other play on the first street gains at most about ${gain}.`, flops];
}

/** @param {Run} run */
export function playersVerdict(run) {
  const isSolved = isKnown(run.gap) && run.gap <= (run.thresholds.exploitability ?? 0);
  if (store.server.running)
    return banner(run, "", [run.activity ? `Solving: ${run.activity}.` : "Solving…", ...errorInWords(run)]);
  if (!run.iterations) return banner(run, "warn", ["Nothing is solved yet. Press Start."]);
  return banner(run, isSolved ? "good" : "", [isSolved ? "Solved." : "Not at its target yet.", ...errorInWords(run)]);
}
