// A spot's figures for each card that can come next.

import { h } from "../../core/dom.js";
import { Inquiry } from "../../core/inquiry.js";
import { money, percent } from "../../core/numbers.js";
import { go, store } from "../../core/store.js";
import { actionName, isAction, wordsOf } from "../../parts/actions.js";
import { card, className } from "../../parts/cards.js";
import { orderChoice, sortedBy, table } from "../../parts/tables.js";
import { link, muted, panel } from "../../parts/widgets.js";
import { classAt, goToLine, potWorth } from "./places.js";

/** @type {Inquiry<{rows: Record<string, any>[], hands: string}>} */
const inquiry = new Inquiry();

/** @param {Place} place @param {Run} run */
export function nextCardsPanel(place, run) {
  const query = { line: place.line, hands: classAt(place, store.view.only) };
  const heard = inquiry.ask({ path: `runs/${run.id}/cards`, query }, [run.id, place.line], run.nodes);
  return panel("cards-panel", heard, ({ rows, hands }) => {
    const actions = Object.keys(rows[0]).filter(isAction);
    const results = Object.keys(rows[0]).filter((key) => key.startsWith("value_")); // one for each seat
    const first = results.findIndex((_, seat) => !place.folded.includes(seat));
    const equity = results[first].replace("value_", "equity_");
    const titles = Object.fromEntries([
      [equity, `Equity ${run.players[first]}`],
      ...results.map((key, seat) => [key, `Result ${run.players[seat]}`]),
      ...actions.map((action) => [action, actionName(action, run.units)]),
    ]);
    const cells = sortedBy(rows, store.view.order).map((row) => {
      const choose = () => {
        /** @type {HTMLElement | null} */ (document.querySelector("#options button"))?.focus(); // this table is about to go
        goToLine([...wordsOf(place.line), row.card]);
      };
      return [
        link(row.card, choose, { class: "bare" }, card(row.card), row.status !== "solved" && ` ⚠ ${row.status}`),
        percent(row[equity]),
        ...results.map((key) => money(row[key], potWorth(place, run.units), run.units)),
        ...actions.map((action) => percent(row[action])),
      ];
    });
    const whose = hands === "any" ? "all hands" : `the hands that are ${className(hands)} once it has come`;
    return [
      h(
        "div.heading",
        h("h2", "The next card ", muted(`for ${whose}, with results counted from the start of the spot`)),
        orderChoice("card-order", store.view.order, titles, (order) => go({ order })),
      ),
      h("div#next-cards", table(["Card", ...Object.values(titles)], cells)),
    ];
  });
}
