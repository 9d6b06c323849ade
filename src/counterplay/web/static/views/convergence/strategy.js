// The strategy table, and the arithmetic of a single step.

import { h } from "../../core/dom.js";
import { Inquiry } from "../../core/inquiry.js";
import { amount, countIn, figure, sum, whole } from "../../core/numbers.js";
import { go, store } from "../../core/store.js";
import { table } from "../../parts/tables.js";
import { link, panel, stamp } from "../../parts/widgets.js";

export const PAGE_ROWS = 12;

/** @typedef {{played: number[], regrets: number[], values: number[] | null}} Step */
/** @typedef {{player: number, name: string, reach: Figure, actions: string[], average: number[], current: number[], regrets: number[], step?: Step}} Row */
/** @typedef {{positive: number, negative: number, optimism: number, fresh: number}} Update */
/** @typedef {{iterations: number, rows: Row[], total: number, searched: number | null, update?: Update}} Page */
/** @typedef {{columns: Record<string, number[]>, words: string[]}} Working */
/** @type {Inquiry<Page>} */
const inquiry = new Inquiry();

/** @param {Row} row */
const keyOf = (row) => `${row.player} ${row.name}`;

/** @param {number} probability @param {number} series */
const share = (probability, series) =>
  h(
    "span.share",
    h("span.bar", { style: `--share: ${100 * probability}%; --colour: var(--series-${series})` }),
    probability.toFixed(3),
  );

/**
 * A full traversal's step, with a discount and a prediction only where the algorithm has them.
 * @param {Step} step @param {number[]} values @param {number[]} after @param {Update | undefined} update @param {Run} run @returns {Working}
 */
function traversalStep({ played, regrets }, values, after, update, run) {
  const expected = sum(values.map((value, a) => value * played[a]));
  const instant = values.map((value) => value - expected);
  /** @type {Working["columns"]} */
  const columns = { "Value v": values, "Instant regret r": instant, "R before": regrets };
  const words = [`The strategy played was worth Σσv = ${amount(expected, run, 4)}, and r = v − Σσv.`];
  if (!update)
    return {
      columns: { ...columns, "R after": after },
      words: [...words, "This algorithm's own rule gives the next σ."],
    };
  const discounts = update.positive !== 1 || update.negative !== 1;
  if (discounts) {
    columns["R + r"] = regrets.map((regret, a) => regret + instant[a]);
    columns.Discount = columns["R + r"].map((total) => (total > 0 ? update.positive : update.negative));
  }
  columns["R after"] = after;
  if (update.optimism) columns["With prediction"] = after.map((regret, a) => regret + update.optimism * instant[a]);
  if (update.fresh)
    words.push(
      `The values are fresh: at this player's later decisions, the next σ counts for ${figure(update.fresh)}.`,
    );
  words.push(discounts ? "R + r is multiplied by the discount for its sign." : "R after is R + r.");
  words.push(
    update.optimism
      ? `The prediction adds ${figure(update.optimism)} · r, and the next σ follows the positive part of that.`
      : "The next σ follows its positive part.",
  );
  return { columns, words };
}

/** @param {Step} step @param {number[]} after @returns {Working} */
const sampledStep = ({ regrets }, after) => ({
  columns: { "Sampled change": after.map((regret, a) => regret - regrets[a]), "R before": regrets, "R after": after },
  words: ["A sampler changes regrets only where its walk went. The next σ follows their positive part."],
});

/** @param {Row} row @param {Step} step @param {Page} page @param {Run} run */
function arithmetic(row, step, page, run) {
  const { columns, words } = step.values
    ? traversalStep(step, step.values, row.regrets, page.update, run)
    : sampledStep(step, row.regrets);
  const lines = row.actions.map((action, a) => [
    action,
    figure(step.played[a], 4),
    ...Object.values(columns).map((column) => amount(column[a], run, 4)),
    figure(row.current[a], 4),
  ]);
  return h(
    "div.worked#arithmetic",
    h("h2", `Iteration ${whole(page.iterations)}, step by step: ${run.players[row.player]} at ${row.name}`),
    table(["Action", "Played σ", ...Object.keys(columns), "Next σ"], lines),
    h("p.muted", `${words.join(" ")} Choose a name below to see another.`),
  );
}

/** @param {Page} page @param {number} start */
function heading(page, start) {
  const shown = page.rows.length
    ? `${whole(start + 1)}–${whole(start + page.rows.length)} of ${whole(page.total)}`
    : "None";
  /** @param {string} label @param {string} arrow @param {number} to @param {boolean} isPossible */
  const turn = (label, arrow, to, isPossible) =>
    link(
      label,
      () => isPossible && go({ start: String(to) }),
      { "aria-label": label, "aria-disabled": !isPossible },
      arrow,
    );
  /** @param {Typing} event */
  const oninput = ({ target }) => go({ search: target.value, start: "0" }, { replace: true });
  return h(
    "div.heading",
    h("h2", "Strategy"),
    h(
      "div.row",
      h(
        "label",
        "Search ",
        h("input#search", { type: "search", placeholder: "check bet", value: store.view.search, oninput }),
      ),
      turn("Previous page", "←", Math.max(start - PAGE_ROWS, 0), start > 0),
      h("span.muted#position", shown, page.searched !== null && `, among the first ${whole(page.searched)}`),
      turn("Next page", "→", start + PAGE_ROWS, start + PAGE_ROWS < page.total),
    ),
  );
}

/** @param {Run} run */
export function strategyPanel(run) {
  const start = countIn(store.view.start);
  return panel("strategy-panel", inquiry.askRun(run, "strategy", { search: store.view.search, start }), (page) => {
    const stepped = page.rows.filter((row) => row.step);
    const worked = stepped.find((row) => keyOf(row) === store.view.example) ?? stepped.at(0);
    /** @param {Row} row */
    const nameOf = (row) =>
      row.step
        ? link(
            keyOf(row),
            () => go({ example: keyOf(row) }),
            { class: "link", "aria-pressed": row === worked },
            row.name,
          )
        : row.name;
    const rows = page.rows.flatMap((row) =>
      row.actions.map((action, a) => [
        ...(a ? ["", "", ""] : [run.players[row.player], nameOf(row), figure(row.reach)]),
        action,
        share(row.average[a], 0),
        share(row.current[a], 1),
        amount(row.regrets[a], run),
      ]),
    );
    const header = ["Player", "Information set", "How often met", "Action", "Average", "Current", "Regret"];
    return [
      heading(page, start),
      worked?.step && arithmetic(worked, worked.step, page, run),
      h(
        "div.scroll#strategy",
        { tabindex: 0, role: "region", "aria-label": "Strategy by information set" },
        table(header, rows, (row) => rows[row][0] === ""),
      ),
      stamp(run, page),
    ];
  });
}
