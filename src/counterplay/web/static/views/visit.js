// Opening what the address names: a report's flop, or a review's decision.

import { h, redraw } from "../core/dom.js";
import { send } from "../core/server.js";
import { go, store } from "../core/store.js";
import { button, complaint, muted } from "../parts/widgets.js";

// Each arrival at an address opens its run once. Otherwise tabs could take each other's places for ever.
const last = { view: {}, isOpening: false };

async function openIt() {
  last.view = store.view;
  last.isOpening = true;
  await send("visit", "visit", { key: store.view.run });
  last.isOpening = false;
  redraw();
}

export function visitView() {
  if (last.view !== store.view && !last.isOpening) openIt();
  const tab = store.view.run.startsWith("flop") ? "batch" : "review";
  const ways = [
    button("again", openIt, {}, "Open it"),
    button("back", () => go({ tab }), {}, `Go to the ${tab === "batch" ? "report" : tab}`),
  ];
  return h(
    "section.panel.stack#visit-panel",
    { "aria-busy": last.isOpening },
    last.isOpening
      ? muted("One moment…")
      : [complaint("visit") || h("p", "That is not open any more."), h("div.row", ways)],
  );
}
