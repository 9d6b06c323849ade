// Numbers as people read them.

/** @param {number} count */
export const whole = (count) => count.toLocaleString("en");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @template Value @param {Value} value @returns {value is NonNullable<Value>} */
export const isKnown = (value) => value !== null && value !== undefined;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Read a count from the address. @param {string} text */
export const countIn = (text) => Math.max(Number.parseInt(text, 10) || 0, 0);

/** @type {Record<string, Intl.NumberFormat>} */
const formats = {}; // making one takes far longer than using it

/** To so many significant digits. @param {Figure} value */
export function figure(value, digits = 3) {
  if (!isKnown(value)) return "–";
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e7)) return value.toExponential(digits - 1);
  formats[`${digits} digits`] ??= new Intl.NumberFormat("en", {
    maximumSignificantDigits: digits,
    signDisplay: "negative",
  });
  return formats[`${digits} digits`].format(value);
}

/** @param {Figure} value @param {number} decimals */
export function fixed(value, decimals) {
  formats[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: "negative",
  });
  return isKnown(value) ? formats[decimals].format(value) : "–";
}

/** @param {Figure} share */
export const percent = (share, decimals = 1) => (isKnown(share) ? `${fixed(100 * share, decimals)}%` : "–");

/** @param {number} seconds */
export const duration = (seconds) =>
  seconds < 1e-3 ? `${figure(seconds * 1e6, 2)} µs` : `${figure(seconds * 1e3, 2)} ms`;

/** @param {number} count */
export const bytes = (count) => (count < 1e9 ? `${figure(count / 1e6)} MB` : `${figure(count / 1e9)} GB`);

/** A figure in a game's payoffs, where anything as small as their rounding is 0. @param {Figure} value @param {Run} run */
export const amount = (value, run, digits = 3) =>
  figure(isKnown(value) && Math.abs(value) < 1e-15 * run.payoff_range ? 0 : value, digits);

/** The same in the run's unit of values. @param {Figure} value @param {Run} run */
export const worth = (value, run) => amount(isKnown(value) ? value / run.units.values : null, run, 4);

/** An amount on the table. @param {number} count @param {Units} units */
export const chips = (count, units) =>
  units.chip_name === "bb" ? `${figure(count / units.chips, 5)} bb` : figure(count, 9);

/**
 * A value, to a ten-thousandth of the stakes, which is as far as 32 bits can be trusted. Big blinds get two decimals.
 * @param {Figure} value @param {number} stakes @param {Units} units
 */
export function money(value, stakes, units) {
  const decimals =
    units.value_name === "bb" || !stakes ? 2 : Math.min(Math.max(4 - Math.floor(Math.log10(stakes)), 0), 9);
  return fixed(isKnown(value) ? value / units.values : null, decimals);
}
