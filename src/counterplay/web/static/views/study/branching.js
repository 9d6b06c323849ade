// Going on from the place on show: to a drill, a report, or a solve of the line, of a flop or with a lock.

import { h } from "../../core/dom.js";
import { isKnown, percent, sum } from "../../core/numbers.js";
import { send } from "../../core/server.js";
import { complain, go, open, store } from "../../core/store.js";
import { actionName, wordsOf } from "../../parts/actions.js";
import { allRead, typedAmount, valuesOf } from "../../parts/amounts.js";
import { boardPicker, boardReading } from "../../parts/board_picker.js";
import { cardsIn } from "../../parts/cards.js";
import { button, complaint, fold, form, submit, textBox } from "../../parts/widgets.js";
import { classAt } from "./places.js";

/** Make a run beside this one, and go there. @param {string} at @param {Run} run @param {string} how @param {object} body */
async function branch(at, run, how, body) {
  const made = (await send(at, `runs/${run.id}/${how}`, body))?.runs.at(-1);
  if (made) open(made.key, how === "lock" ? { line: store.view.line } : {});
}

/** @param {Place} place @param {Run} run */
export function flopForm(place, run) {
  if (store.server.read_only) return null;
  const flop = typedAmount("", { name: "flop", label: "Flop", kind: "cards" });
  const before = wordsOf(place.line).filter((word) => !cardsIn(word).length);
  async function solve() {
    await allRead();
    const cards = cardsIn(boardReading(flop.text).value ?? "");
    if (cards.length !== 3) return complain("flop", "Choose three cards.");
    await branch("flop", run, "resolve", { line: [...before, ...cards].join(" ") });
  }
  const report = () =>
    go({ tab: "batch", report: `${run.key}/${before.join(" ")}`, flopLine: "", flopSeat: "", flopHands: "" });
  const isHeadsUp = run.players.length - place.folded.length === 2;
  return form(
    ".stack#flop-form",
    solve,
    boardPicker(flop, 3, flop.change),
    h(
      "div.row",
      submit("Solve this flop", { class: "primary" }),
      isHeadsUp && !run.is_visit && button("report", report, {}, "Report over its flops"),
    ),
  );
}

/** @param {Place} place @param {Run} run */
function lockForm(place, run) {
  const scope = `${run.key} ${place.line} lock`;
  const usualHands = classAt(place, store.view.only);
  const shares = place.options.map((name) =>
    typedAmount(scope, { name, label: actionName(name, run.units), kind: "share", unit: "%" }),
  );
  async function lock() {
    const values = await valuesOf(shares);
    if (!values) return;
    const row = Object.fromEntries(
      place.options.map((option, a) => [option, values[a]]).filter(([, share]) => isKnown(share)),
    );
    const total = sum(Object.values(row));
    if (total && Math.abs(total - 1) > 0.02)
      return complain("lock", `Those shares add up to ${percent(total)}, not 100%.`);
    await branch("lock", run, "lock", { line: place.line, hands: store.typed.get(scope) || usualHands, row });
  }
  return form(
    ".stack#lock-form",
    lock,
    textBox("Hands", scope, { id: "lock-hands", placeholder: usualHands }),
    h(
      "span.row.fields#lock-row",
      shares.map((share) => share.field()),
    ),
    h("p.muted", "Give shares that add up to 100, or only zeros to forbid actions."),
    submit("Lock and solve", { class: "primary" }),
    complaint("lock"),
  );
}

/** @param {Place} place @param {Run} run */
export function branches(place, run) {
  const { offline, read_only } = store.server;
  if (place.player === null || offline) return null;
  const drill = () =>
    go({ tab: "play", from: place.line === place.start ? "" : place.line, seat: String(place.player) });
  const resolve = () => branch("branching", run, "resolve", { line: place.line });
  const canResolve = !read_only && (place.bucketed || !run.table?.is_sampled);
  return h(
    "div.row#branching",
    button("drill", drill, {}, "Drill from here"),
    canResolve &&
      button(
        "resolve",
        resolve,
        { class: place.status !== "solved" && run.iterations > 0 && "primary" },
        "Solve again from here",
      ),
    !read_only && !place.bucketed && fold("locking", "Lock this decision", false, lockForm(place, run)),
    complaint("branching"),
  );
}
