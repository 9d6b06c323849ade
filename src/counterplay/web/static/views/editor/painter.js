// A range that can be typed, pasted or painted. The server reads and writes its text.

import { h, memo, redraw } from "../../core/dom.js";
import { Inquiry } from "../../core/inquiry.js";
import { fixed, percent } from "../../core/numbers.js";
import { request } from "../../core/server.js";
import { allRead, readingOf, typedAmount } from "../../parts/amounts.js";
import { handGrid } from "../../parts/cards.js";
import { muted } from "../../parts/widgets.js";
import { edit, isPreflop, kept } from "./draft.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {Record<string, number>} Weights */

/** @type {Map<string, Inquiry<{grid: Weights, combos: number}>>} */
const inquiries = new Map();
/** What is painted while the pointer is down. @type {{seat: string, weight: number, classes: Weights} | null} */
let stroke = null;
/** Each stroke is laid on the text that the last one left. */
let strokesLaid = Promise.resolve();

export const allPainted = () => strokesLaid;

export const brush = () =>
  typedAmount("", { name: "brush", label: "Paint with weight", kind: "share", unit: "%" }, 100);

/** The brush erases where a stroke begins on a class that has its weight already. @param {number | undefined} present */
function weightFor(present = 0) {
  const weight = readingOf(brush()).value ?? 1;
  return Math.abs(present - weight) < 1e-9 ? 0 : weight;
}

/** Before the flop, a seat without a range has all hands. @param {Draft} draft @param {string} seat @param {string} text */
const setRange = (draft, seat, text) => edit(draft, [[["ranges", seat], text || !isPreflop(draft) ? text : undefined]]);

/** @param {Draft} shown @param {string} seat @param {Weights} paint */
function lay(shown, seat, paint) {
  const textNow = () => (kept.value?.draft ?? shown).ranges?.[seat] ?? "";
  strokesLaid = strokesLaid.then(async () => {
    const text = textNow();
    const answer = await request({ path: "spot/range", body: { text, paint } });
    if (!answer.error && text === textNow()) setRange(shown, seat, answer.text);
    redraw();
  });
}

/** @param {string} seat @param {Weights | undefined} weights @param {Weights | undefined} painted */
function grid(seat, weights, painted) {
  /** @param {string} name */
  const describe = (name) => {
    const fill = painted?.[name] ?? weights?.[name] ?? 0;
    return { fill, paint: "var(--waiting)", spoken: percent(fill) };
  };
  return handGrid(`Paint the range of ${seat.toUpperCase()}`, describe, () => {});
}

/** @param {Element | null} node */
const classUnder = (node) => node?.closest(".cell")?.getAttribute("data-key");

/** @param {Draft} draft @param {string} seat @param {Weights | undefined} weights */
function canvas(draft, seat, weights) {
  const own = stroke?.seat === seat ? stroke : null;
  /** @param {PointerEvent & {target: Element}} event */
  function onpointerdown({ target }) {
    const name = classUnder(target);
    if (!name) return;
    const weight = weightFor(weights?.[name]);
    stroke = { seat, weight, classes: { [name]: weight } };
    const lift = () => {
      if (stroke) lay(draft, seat, stroke.classes);
      stroke = null;
    };
    addEventListener("pointerup", lift, { once: true });
  }
  /** @param {PointerEvent & {currentTarget: Element}} event */
  function onpointermove({ clientX, clientY, currentTarget }) {
    const node = document.elementFromPoint(clientX, clientY);
    const name = currentTarget.contains(node) && classUnder(node);
    if (stroke && name) stroke.classes = { ...stroke.classes, [name]: stroke.weight };
  }
  /** The keyboard clicks without a pointer. @param {MouseEvent & {target: Element}} event */
  async function onclick({ target, detail }) {
    const name = classUnder(target);
    await allRead();
    if (name && !detail) lay(draft, seat, { [name]: weightFor(weights?.[name]) });
  }
  return h(
    "div.canvas",
    { onpointerdown, onpointermove: own && onpointermove, onclick },
    memo(grid, seat, weights, own?.classes),
  );
}

/** @param {Draft} draft @param {string} seat */
export function painter(draft, seat) {
  const text = draft.ranges?.[seat] ?? "";
  const inquiry = inquiries.get(seat) ?? new Inquiry();
  inquiries.set(seat, inquiry);
  const { answer, error } = inquiry.ask({ path: "spot/range", body: { text, paint: {} } });
  const count = isPreflop(draft) && !text ? "all hands" : answer && `${fixed(answer.combos, 1)} combinations`;
  /** @param {Typing} event */
  const oninput = ({ target }) => setRange(draft, seat, target.value);
  return h(
    "div.range",
    { id: `paint-${seat}` },
    h("div.heading", h("h2", seat.toUpperCase()), muted(count)),
    canvas(draft, seat, answer?.grid),
    h("textarea", {
      rows: 3,
      name: `ranges.${seat}`,
      "aria-label": `The range of ${seat.toUpperCase()} as text`,
      spellcheck: "false",
      value: text,
      oninput,
    }),
    error && h("p.banner.error", { role: "alert" }, error),
  );
}
