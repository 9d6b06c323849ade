// The offline report: the same views, on the data that its file holds.

import { h, mount } from "./core/dom.js";
import { go, receive, store } from "./core/store.js";
import { link } from "./parts/widgets.js";
import { PAGE_ROWS } from "./views/convergence/strategy.js";
import { frame } from "./views/frame.js";

const NOT_HELD = {
  error: "This report does not hold that place. Open the run with counterplay serve to see them all.",
};
const held = JSON.parse(document.getElementById("held")?.textContent ?? "");

/** @param {{search: string, start: number}} query */
function strategyPage({ search, start }) {
  /** @type {{rows: {name: string}[], total: number}} */
  const { rows, total } = held.strategy;
  const wanted = search.trim().toLowerCase();
  /** The whole name comes first, and then the names that begin so. @param {{name: string}} row */
  const rank = ({ name }) => (name.toLowerCase() === wanted ? 0 : name.toLowerCase().startsWith(`${wanted} `) ? 1 : 2);
  const found = rows
    .filter(({ name }) => name.toLowerCase().includes(wanted))
    .sort((one, other) => rank(one) - rank(other));
  return {
    rows: found.slice(start, start + PAGE_ROWS),
    total: found.length,
    searched: total > rows.length ? rows.length : null,
  };
}

/** @type {Record<string, (query: any) => unknown>} */
const ANSWERS = {
  regret: () => held.regret,
  position: ({ word }) => held.positions.find((/** @type {{words: string[]}} */ { words }) => `${words}` === `${word}`),
  node: ({ choice }) => held.histories[choice.join(".")],
  study: ({ line }) => held.spot.places[line || held.spot.first],
  cards: ({ line }) => held.spot.cards[line], // of all hands, as its heading then says
  strategy: strategyPage,
};

function contents() {
  if (!held.spot) return null;
  const { line } = held.spot;
  if (line === null)
    return h("p.banner#contents", "This report holds the charts nearest to the start, without their values.");
  return h(
    "p.banner#contents",
    "This report holds the line ",
    link("held", () => go({ tab: "study", line }), { class: "link" }, line),
    ", and the other decisions of its streets. It leaves out what follows other cards, or other ways into a street.",
  );
}

store.source = async ({ path, query }) => ANSWERS[path.replace(/.*\//, "")](query) ?? NOT_HELD;
mount(() => frame({}, contents()));
receive({ ...held.state, offline: true });
