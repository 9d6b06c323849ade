// Click through any other game: by its public moves if it has them, and else history by history.

import { h } from "../../core/dom.js";
import { Inquiry } from "../../core/inquiry.js";
import { amount, figure, isKnown, percent, whole, worth } from "../../core/numbers.js";
import { go, store } from "../../core/store.js";
import { actionColours, actionName, stripes, swatch, wordsOf } from "../../parts/actions.js";
import { handGrid } from "../../parts/cards.js";
import { table } from "../../parts/tables.js";
import { link, muted, panel, stamp, trail } from "../../parts/widgets.js";
import { goToLine } from "./places.js";

/** @typedef {{reach: number, equity: Figure, value: Figure, strategy: Record<string, number>, values: Record<string, Figure>}} Hand */
/**
 * @typedef {{iterations?: number, words: string[], options: string[], player: number | null, mean: {strategy: number[]},
 *   grid: Record<string, {combos: number, strategy: number[], hands: string[]}>, hands: Record<string, Hand>}} Position
 */
/**
 * @typedef {{iterations?: number, path: number[], trail: {player: number | null, label: string}[], player: number | null,
 *   sees?: string, payoffs: number[] | null, count: number, options: {label: string, share: number, value: Figure}[]}} GameHistory
 */
/** @type {Inquiry<Position>} */
const positions = new Inquiry();
/** @type {Inquiry<GameHistory>} */
const histories = new Inquiry();

/** @param {Position} position @param {Run} run */
function holdings({ options, grid, hands }, run) {
  const colours = actionColours(options);
  const actions = options.map((option) => actionName(option, run.units));
  const classes = Object.keys(grid);
  const chosen = classes.includes(store.view.cell) ? store.view.cell : classes.at(-1);
  /** @param {string} name */
  const describe = (name) => {
    if (!(grid[name]?.combos > 1e-4)) return null;
    const { strategy } = grid[name];
    return {
      fill: 1,
      paint: stripes(strategy, colours),
      isPressed: name === chosen,
      spoken: actions.map((action, a) => `${action} ${percent(strategy[a])}`).join(", "),
    };
  };
  const rows = (chosen ? grid[chosen].hands : Object.keys(hands)).map((name) => {
    const hand = hands[name];
    const cells = options.map((option) =>
      h("span", percent(hand.strategy[option]), h("small.muted", worth(hand.values[option], run))),
    );
    return [name, figure(hand.reach), percent(hand.equity), worth(hand.value, run), ...cells];
  });
  const note = muted(
    `Below each frequency is that action's value. Values are in ${run.units.value_name}, for the whole game.`,
  );
  return h(
    "div.pair",
    chosen &&
      handGrid("Hands, shared out among the actions in their order", describe, (cell) =>
        go({ cell }, { replace: true }),
      ),
    rows.length > 0 && h("div.scroll#holdings", table(["Hand", "Reach", "Equity", "Value", ...actions], rows), note),
  );
}

/** @param {Run} run */
export const publicTreePanel = (run) =>
  panel("tree-panel", positions.askRun(run, "position", { word: wordsOf(store.view.line) }), (position) => {
    const { words, options, player, mean } = position;
    const colours = actionColours(options);
    const prompt =
      player !== null ? `${run.players[player]} acts:` : options.length ? "A card comes:" : "The hand is over.";
    const next = options.map((option, a) =>
      link(
        option,
        () => goToLine([...words, option]),
        {},
        player === null
          ? option
          : [swatch(colours[a]), `${actionName(option, run.units)} ${percent(mean.strategy[a])}`],
      ),
    );
    return [
      trail("tree-line", ["Root", ...words.map((word) => actionName(word, run.units))], (step) =>
        goToLine(words.slice(0, step)),
      ),
      h("div.row#tree-options", muted(prompt), next),
      holdings(position, run),
      stamp(run, position),
    ];
  });

/** @param {GameHistory} node @param {Run} run */
function turnInWords({ payoffs, player, sees, options, count }, run) {
  if (payoffs)
    return `The game is over. ${payoffs.map((payoff, each) => `${run.players[each]} gets ${amount(payoff, run, 6)}`).join(", ")}.`;
  const some =
    count > options.length ? ` The first ${whole(options.length)} of ${whole(count)} options are shown.` : "";
  if (player === null) return `Chance moves.${some}`;
  return `${run.players[player]} acts, and has seen${sees ? `: ${sees}` : " nothing"}${some}`;
}

/** @param {Run} run */
export const historyPanel = (run) =>
  panel("walk-panel", histories.askRun(run, "node", { choice: store.view.path.split(".").filter(Boolean) }), (node) => {
    /** @param {number[]} path */
    const goTo = (path) => go({ path: path.join(".") });
    const moves = node.trail.map(
      ({ player, label }) => `${player === null ? "Chance" : run.players[player]}: ${label}`,
    );
    const options = node.options.map(({ label, share, value }, choice) =>
      link(
        `option ${choice}`,
        () => goTo([...node.path, choice]),
        { class: "action plain" },
        h("b", label),
        h("span.often", node.player === null ? `${figure(100 * share)}%` : percent(share)),
        isKnown(value) && h("small", `value ${amount(value, run, 4)}`),
      ),
    );
    return [
      trail("walk-line", ["Root", ...moves], (step) => goTo(node.path.slice(0, step))),
      h("p#walk-turn", { role: "status" }, turnInWords(node, run)),
      h("div.options#walk-options", options),
      h("p.muted", "An action's value is the mean over all that its player cannot tell apart."),
      stamp(run, node),
    ];
  });
