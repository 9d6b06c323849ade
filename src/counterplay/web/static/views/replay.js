// One reviewed hand, move by move. Each of the hero's decisions has the solution beside it, and leads to Study and to a drill.

import { h } from "../core/dom.js";
import { Inquiry } from "../core/inquiry.js";
import { countIn, fixed, percent } from "../core/numbers.js";
import { go, open, store } from "../core/store.js";
import { actionColours, actionName, swatch } from "../parts/actions.js";
import { cellOf } from "../parts/cards.js";
import { felt } from "../parts/felt.js";
import { table } from "../parts/tables.js";
import { button, muted, panel, trail } from "../parts/widgets.js";

/** @type {Units} */
export const IN_BIG_BLINDS = { chips: 1, chip_name: "bb", values: 1, value_name: "bb" };

/** @typedef {{table: TableNow, player: number, word: string | null, decision: Decision | null}} Moment */
/** @type {Inquiry<{hand: string, source: string, seats: string[], players: string[], units: Units, steps: Moment[], move: number}>} */
const inquiry = new Inquiry();

export const leaveReplay = () => go({ decision: "", step: "", decisions: "0" });

/** @param {Decision} decision */
function advice({ number, action, cards, loss, error, mistake, why, note, strategy, losses }) {
  const options = Object.keys(losses);
  const colours = actionColours(options);
  const rows = options.map((option, a) => [
    [swatch(colours[a]), actionName(option, IN_BIG_BLINDS)],
    percent(strategy[option] ?? 0),
    fixed(losses[option], 2),
  ]);
  const grade = `That is ${mistake ? "a mistake, beyond" : "within"} the error of ${fixed(error, 2)} bb.`;
  const key = `decision:${store.server.review.version}:${number}`;
  return [
    h(
      "p.banner",
      { class: mistake ? "warn" : "good" },
      `${actionName(action, IN_BIG_BLINDS)} loses ${fixed(loss, 2)} bb. ${grade}`,
    ),
    h(
      "div.row",
      button("study", () => open(key, { tab: "study", cell: cellOf(cards) }), { class: "primary" }, "Study this spot"),
      button("drill", () => open(key, { tab: "play" }), {}, "Drill this spot"),
    ),
    h("p", why),
    table(["Action", "The solution", "Loses, bb"], rows),
    muted(note),
  ];
}

export function replayPanel() {
  const decision = countIn(store.view.decision);
  const heard = inquiry.ask({ path: "review/replay", query: { decision } }, [store.server.review.version, decision]);
  return panel(
    "replay-panel",
    heard,
    ({ hand, source, seats, players, units, steps, move }) => {
      const at = store.view.step === "" ? move : Math.min(countIn(store.view.step), steps.length - 1);
      const now = steps[at];
      const labels = steps.map(({ word, player, decision: graded }) =>
        word ? `${seats[player]}: ${actionName(word, units)}${graded?.mistake ? " ⚠" : ""}` : "End",
      );
      return [
        h("h2#replay-title", `Hand ${hand}, in ${source}`),
        trail("replay-line", labels, (step) => go({ step: String(step) }, { replace: true }), at),
        h(
          "div.pair.top",
          felt("replay-felt", { ...now.table, player: now.player }, seats, units, players),
          h(
            "div.stack#replay-advice",
            now.decision
              ? advice(now.decision)
              : muted(now.word ? "This move is not graded." : "The history ends here."),
          ),
        ),
      ];
    },
    leaveReplay,
  );
}
