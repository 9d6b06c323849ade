// The one field for amounts. It shows its unit, has the server read it, and says what was understood.

import { h, redraw, reveal } from "../core/dom.js";
import { request } from "../core/server.js";
import { store, type } from "../core/store.js";

const NUMERIC = ["number", "count", "share", "percent"];

/** @typedef {{value?: any, understood?: string, mistake?: string, isPending?: boolean}} Reading */

/**
 * @typedef {object} Amount
 * @property {string} name of its input
 * @property {string} label
 * @property {string} kind one of those in amounts.py
 * @property {string} text
 * @property {string} [unit]
 */

/** @type {Map<string, {reading: Reading, failedAt?: number}>} */
const readings = new Map();
/** @type {Set<Promise<void>>} */
const pending = new Set();

/** Give what a text has been read as, and have it read if it is new. @param {Omit<Amount, "name" | "label">} amount @returns {Reading} */
export function readingOf({ kind, text, unit = "" }) {
  if (!text.trim()) return {};
  const key = JSON.stringify([kind, text, unit]);
  const known = readings.get(key);
  if (known && (known.failedAt ?? store.connection) === store.connection) return known.reading;
  readings.set(key, { reading: { isPending: true } });
  const asking = request({ path: "amount", body: { kind, text, unit } }).then(({ error, ...reading }) => {
    readings.set(key, error ? { reading: { mistake: error }, failedAt: store.connection } : { reading });
    pending.delete(asking);
    redraw();
  });
  pending.add(asking);
  return { isPending: true };
}

/** Wait for all that has been typed to be read. */
export async function allRead() {
  while (pending.size) await Promise.all(pending);
}

/** @param {string} name */
export function goToField(name) {
  const selector = `[name="${CSS.escape(name)}"]`;
  /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus();
  reveal(`.field:has(${selector})`);
}

/** Give the values of some amounts. If one cannot be read, go there and give null. @param {Amount[]} amounts */
export async function valuesOf(amounts) {
  await allRead();
  const wrong = amounts.find((amount) => readingOf(amount).mistake);
  if (wrong) goToField(wrong.name);
  return wrong ? null : amounts.map((amount) => readingOf(amount).value);
}

/** @param {Amount} amount @param {(text: string) => void} change @param {Props} [props] @param {Reading} [reading] */
export function amountField(amount, change, props = {}, reading = readingOf(amount)) {
  const { name, label, kind, text, unit = "" } = amount;
  const { mistake, understood } = reading;
  const said = `reading-${name.replaceAll(" ", "-")}`;
  const input = h("input", {
    name,
    value: text,
    autocomplete: "off",
    inputmode: NUMERIC.includes(kind) && "decimal",
    "aria-invalid": Boolean(mistake),
    "aria-describedby": said,
    oninput: (/** @type {Typing} */ { target }) => change(target.value),
    ...props,
  });
  return h(
    "span.field",
    { "data-key": name },
    h("label", h("span.name", label), h("span.entry", input, h("span.unit", unit))),
    h("small.reading", { id: said, role: "status" }, mistake ?? (understood && `= ${understood}`)),
  );
}

/**
 * An amount whose text is in the store. Its `scope` says what it was typed for, so that it shows nowhere else.
 * @param {string} scope @param {Omit<Amount, "text">} amount @param {unknown} [usual]
 */
export function typedAmount(scope, amount, usual = "") {
  const key = `${scope} ${amount.name}`;
  const own = { ...amount, text: store.typed.get(key) ?? String(usual ?? "") };
  /** @param {string} text */
  const change = (text) => type(key, text);
  return {
    ...own,
    change,
    field: (props = {}) => amountField(own, change, props),
    forget: () => store.typed.delete(key),
  };
}
