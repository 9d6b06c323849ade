// A drill: playing against the solution, with each choice graded. Each run, seat and line keeps its own hand and score.

import { h, reveal } from "../core/dom.js";
import { chips, counted, figure, isKnown, money, percent, whole } from "../core/numbers.js";
import { request } from "../core/server.js";
import { complain, go, Kept, store } from "../core/store.js";
import { actionName, wordsOf } from "../parts/actions.js";
import { typedAmount, valuesOf } from "../parts/amounts.js";
import { cardsOf } from "../parts/cards.js";
import { felt } from "../parts/felt.js";
import { table } from "../parts/tables.js";
import { button, choice, complaint, form, link, muted, submit, tickBox } from "../parts/widgets.js";

/** @type {Record<string, string>} */
const WHY_NOT_CHARGED = {
  unsolved: "this place is not solved",
  unreached: "the solution never comes here",
  "no values": "there are no values",
};

/** @typedef {TableNow & {moves: [number | null, string][], any_raise: [number, number] | null}} Scene */
/** @typedef {{sees: string, action: string, status: string, loss: Figure, error: number, mistake: boolean, options: {label: string, share: number, loss: Figure}[]}} Grade */
/**
 * The server's last answer.
 * @typedef {{path: number[], sees: string, table: Scene | null, options: {label: string, cost: Figure}[], payoff: Figure, stake: number,
 *   passed: {games: number, won: number}, score: {games: number, won: number, lost: number, graded: number},
 *   bb_per_hundred: Figure, lost_per_hundred: number}} Turn
 */
/** @typedef {{run: Run, key: string, seat: number, line: string, turn?: Turn, grades: Grade[]}} Match */

/** @type {Kept<Record<string, {turn: Turn, grades: Grade[]} | undefined>>} */
const matches = new Kept("matches", {});
/** The matches that wait for the server. @type {Set<string>} */
const waiting = new Set();

/** @param {Run} run @returns {Match} */
function matchOn(run) {
  const { seat: typed, from: line } = store.view;
  const seat = typed !== "" && run.players[Number(typed)] ? Number(typed) : (run.table?.first_seat ?? 0);
  const key = JSON.stringify([store.server.instance, run.key, seat, line]);
  return { run, key, seat, line, grades: [], ...matches.value[key] };
}

/** Without a move, deal. If the request fails, nothing has changed, and the same click tries again. @param {Match} match @param {string} [move] */
async function playOn({ run, key, seat, line }, move) {
  if (waiting.has(key)) return;
  waiting.add(key);
  const { turn: last, grades = [] } = matches.value[key] ?? {};
  const resolve = hasABot(run) && Boolean(store.ticked.get("bot-resolves"));
  const turn = await request({
    path: `runs/${run.id}/drill`,
    body: { seat, line, resolve, score: last?.score, ...(move && { path: last?.path, move }) },
  });
  waiting.delete(key);
  if (!turn) return;
  if (turn.error) return complain("play", turn.error);
  store.complaint = null;
  matches.set({
    ...matches.value,
    [key]: { turn, grades: move ? [...grades, { ...turn.grade, sees: last?.sees }] : [] },
  });
  reveal("#play-moves");
}

/** @param {Run} run */
const hasABot = (run) => run.players.length === 2 && run.table?.has_board === false;

/** @param {Run} run @param {string} label */
const named = (run, label) => (run.public || run.table ? actionName(label, run.units) : label);

/** @param {Run} run @param {Figure} value */
const rounded = (run, value) => money(value, run.payoff_range, run.units);

/** @param {Run} run @param {number} value */
const withUnit = (run, value) => `${rounded(run, value)} ${run.units.value_name}`;

/** A line as its cards and actions. @param {Run} run @param {string} line */
const lineInWords = (run, line) =>
  h(
    "span.moves",
    wordsOf(line).map((word) =>
      /^([2-9TJQKA][shdc])+$/.test(word) ? cardsOf(word) : h("span.move", named(run, word)),
    ),
  );

/** @param {Match} match */
function gradesTable({ run, grades }) {
  const rows = grades.map(({ sees, action, status, loss, error, mistake, options }) => {
    const verdict = mistake
      ? `a mistake, beyond the error of ${rounded(run, error)}`
      : `within the error of ${rounded(run, error)}`;
    const played = options.map((option) =>
      h(
        "span.move",
        `${named(run, option.label)} ${percent(option.share)}`,
        isKnown(option.loss) && muted(`, loses ${rounded(run, option.loss)}`),
      ),
    );
    return [
      run.table ? lineInWords(run, sees) : sees,
      named(run, action),
      rounded(run, loss),
      isKnown(loss) ? verdict : `not charged: ${WHY_NOT_CHARGED[status]}`,
      h("span.moves", played),
    ];
  });
  return table(
    [
      "You saw",
      "You chose",
      "Value lost",
      "Grade",
      grades.every(({ status }) => status === "solved") ? "The solution" : "The run plays",
    ],
    rows,
  );
}

/** @param {Turn} turn @param {Run} run */
function scoreInWords({ score, bb_per_hundred, lost_per_hundred }, run) {
  const rate = isKnown(bb_per_hundred)
    ? `${figure(bb_per_hundred < 0.005 ? 0 : bb_per_hundred)} bb/100`
    : `${withUnit(run, lost_per_hundred)} in 100 games`;
  const lost = score.graded
    ? ` Lost by your ${counted(score.graded, "graded choice")}: ${withUnit(run, score.lost)}, or ${rate}.`
    : "";
  return score.games ? `Games: ${whole(score.games)}. Won: ${withUnit(run, score.won)}.${lost}` : "";
}

/** @param {Turn} turn @param {Run} run */
function news({ payoff, stake, passed }, run) {
  if (!isKnown(payoff)) {
    const before = `${counted(passed.games, "game")} before this one ended without your turn, for ${withUnit(run, passed.won)}.`;
    return [h("b", "Your turn."), passed.games > 0 && h("span#passed", before)];
  }
  const result = h("b", `The game is over. You ${payoff < 0 ? "lose" : "win"} ${withUnit(run, Math.abs(payoff))}.`);
  const change = `Your stack changes by ${rounded(run, payoff + stake)}, and ${rounded(run, stake)} of the first pot counted as yours.`;
  return [result, stake > 0 && h("span", change)];
}

/** @param {Match} match @param {[number, number]} bounds */
function betForm(match, [least, most]) {
  const { units, table: own } = match.run;
  const chip = own?.chip ?? 1;
  const total = typedAmount(match.key, { name: "bet", label: "Or any total", kind: "number", unit: units.chip_name });
  const bounds = `from ${chips(least, units)} to ${chips(most, units)}`;
  async function bet() {
    const values = await valuesOf([total]);
    if (!values) return;
    const amount = Number(((values[0] ?? 0) * units.chips).toPrecision(12));
    if (amount < least || amount > most) return complain("play", `Type a total ${bounds}.`);
    if (Math.abs(amount / chip - Math.round(amount / chip)) > 1e-6)
      return complain("play", `Bets go in steps of ${chips(chip, units)}.`);
    total.forget(); // so that a second Enter bets nothing unseen
    await playOn(match, `r${amount}`);
  }
  return form(".row.fields#bet-form", bet, total.field(), submit("Bet that"), h("span.muted#bet-bounds", bounds));
}

/** @param {Match} match */
function moves(match) {
  const { run, turn } = match;
  const options = (turn?.options ?? []).map(({ label, cost }) =>
    button(
      `option ${label}`,
      () => playOn(match, label),
      {},
      named(run, label),
      label === "c" && cost ? ` ${chips(cost, run.units)}` : "",
    ),
  );
  return h(
    "div.row.fields#play-moves",
    h(
      "div.row#play-options",
      options.length ? options : button("deal", () => playOn(match), { class: "primary" }, "Deal"),
    ),
    turn?.table?.any_raise && betForm(match, turn.table.any_raise),
    complaint("play"),
  );
}

/** @param {Match} match @param {Turn} turn */
function scene({ run, seat }, turn) {
  const { table: now, payoff, sees } = turn;
  const past = now?.moves.map(([mover, word]) =>
    h("span.move", mover === null ? cardsOf(word) : [muted(`${run.players[mover]} `), named(run, word)]),
  );
  const notes = run.players.map((_, each) => each === seat && "you");
  return [
    now && felt("play-felt", { ...now, player: isKnown(payoff) ? null : seat }, run.players, run.units, notes),
    h("p.moves#play-turn", { role: "status" }, news(turn, run), past ?? (sees && h("span", `You have seen: ${sees}`))),
  ];
}

/** @param {Run} run */
export function playView(run) {
  const match = matchOn(run);
  const { seat, line, turn, grades } = match;
  const seats = run.players.map((name, each) => [String(each), name]);
  return h(
    "section.panel.stack#play-view",
    { "aria-busy": waiting.has(match.key) },
    h(
      "div.heading",
      h("h2", "Play against the run"),
      h(
        "div.row",
        hasABot(run) && tickBox("the bot re-solves turns and rivers", "bot-resolves"),
        choice("You are", { id: "seat", value: String(seat) }, seats, (chosen) => go({ seat: chosen })),
      ),
    ),
    run.before_it && muted(run.before_it),
    line &&
      h(
        "div.row#play-from",
        "Every hand begins after",
        lineInWords(run, line),
        link("root", () => go({ from: "" }), {}, "Begin at the start"),
      ),
    turn && scene(match, turn),
    moves(match),
    h("div#play-choices", grades.length > 0 && gradesTable(match)),
    h("p.muted#play-score", turn && scoreInWords(turn, run)),
  );
}
