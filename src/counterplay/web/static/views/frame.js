// What stands around every view. For a player, the solver's controls and proxies stay below it, folded away.

import { h } from "../core/dom.js";
import { whole } from "../core/numbers.js";
import { NO_ANSWER, send } from "../core/server.js";
import { awaitsVisit, currentRun, currentTab, go, store, tabs } from "../core/store.js";
import { button, complaint, fold, link } from "../parts/widgets.js";
import { convergenceView } from "./convergence/convergence.js";
import { gameChoice } from "./games.js";
import { glossary } from "./glossary.js";
import { downloads, overlayForm, runChips, settings, startButton } from "./steering.js";
import { studyView } from "./study/study.js";
import { playersVerdict, solversVerdict } from "./verdict.js";
import { visitView } from "./visit.js";

/** @type {Record<string, string>} */
const TITLES = {
  convergence: "Convergence",
  study: "Study",
  play: "Play",
  batch: "Report",
  review: "Review",
  editor: "Spot editor",
};
/** The views that are of no one run. @type {Record<string, string>} */
const HEADINGS = { batch: "A report over flops", review: "Review your hands", editor: "Set up a spot" };
const narrow = matchMedia("(max-width: 860px)");

/** @param {Run} run */
const counters = (run) =>
  h(
    "dl.counters",
    h("div", h("dt", "Iterations"), h("dd#iterations", whole(run.iterations))),
    h("div", h("dt", "Hands seen"), h("dd#hands", whole(run.hands))),
    h("div", h("dt", "Nodes"), h("dd#nodes", whole(run.nodes))),
  );

/** @param {string} title @param {Child} subject @param {Child} [beside] */
const header = (title, subject, beside) =>
  h("header", h("div", h("p.brand", "counterplay"), h("h1", title), h("p.muted#subject", subject)), beside);

const tabBar = () =>
  h(
    "nav#tabs",
    { "aria-label": "Views" },
    tabs().map((tab) => link(tab, () => go({ tab }), { "aria-pressed": tab === currentTab() }, TITLES[tab])),
  );

function notices() {
  const { busy, ended } = store.server;
  const cancel = button("cancel", () => send("working", "cancel"), {}, "Cancel");
  return [
    h(
      "div.floating.stack#notices",
      store.isLost && h("p.banner.error#problem", { role: "alert" }, NO_ANSWER),
      busy && h("div.banner.heading#working", h("p#busy", { role: "status" }, `${busy}…`), cancel),
      complaint("working"),
    ),
    ended &&
      h(
        "p.banner#ended",
        { role: "status" },
        "The run has ended, and these are its final figures. The command exits when you close this page.",
      ),
  ];
}

/** @param {Run} run */
const remarks = (run) =>
  run.remarks.length > 0 && h("p.banner.warn#remarks", { role: "status" }, run.remarks.join(" "));

/** @param {Run} run */
const subjectOf = (run) => `${run.game}${run.locked ? ", with locks" : ""}`;

/** @param {Run} run */
const steering = (run) =>
  h(
    "section.panel.stack#steering",
    { "aria-label": "Controls" },
    h("div.row.fields#settings", startButton(run), settings(run)),
    complaint("steering"),
    fold("setup", "Game and algorithms", !narrow.matches, h("div.setup", gameChoice(), overlayForm())),
    runChips(run),
  );

/** @param {Run} run @param {Child} view */
function forASolver(run, view) {
  return [
    header("Is this strategy at equilibrium yet?", `${run.algorithm} on ${subjectOf(run)}`, counters(run)),
    h(
      "main",
      !store.server.read_only && steering(run),
      remarks(run),
      solversVerdict(run),
      tabBar(),
      view,
      glossary(),
      downloads(run),
    ),
  ];
}

/** @param {Run | null} run */
function foldedAway(run) {
  const ofTheRun = run && [counters(run), h("div.row.fields#settings", settings(run)), downloads(run)];
  const title = run ? "Other games and runs, downloads, and the solver's settings" : "Other games and runs";
  return fold("more", title, false, h("div.panel.stack", gameChoice(), ofTheRun));
}

/** @param {Run | null} run null if the view is of none @param {Child} view */
function forAPlayer(run, view) {
  const canSteer = !store.server.read_only;
  const status =
    run &&
    h(
      "div.stack#status",
      canSteer && runChips(run),
      h("div.beside", canSteer && startButton(run, run.iterations ? "Solve on" : "Start"), playersVerdict(run)),
      remarks(run),
    );
  return [
    header(run?.name ?? HEADINGS[currentTab()] ?? "Opening…", run && subjectOf(run)),
    h("main.for-a-player", tabBar(), status, complaint("steering"), view, canSteer && foldedAway(run)),
  ];
}

/** Describe the whole page. @param {Record<string, (run: Run) => Shape>} more the views that need a server @param {Child} [preface] */
export function frame(more, preface) {
  if (!store.server) return h("p.banner.error", NO_ANSWER);
  const views = { convergence: convergenceView, study: studyView, ...more };
  const tab = /** @type {keyof typeof views} */ (currentTab());
  const run = currentRun();
  if (tab in HEADINGS) return h("div", forAPlayer(null, views[tab](run)), notices());
  if (awaitsVisit()) return h("div", forAPlayer(null, visitView()), notices());
  const layOut = run.table && tab !== "convergence" ? forAPlayer : forASolver;
  return h("div", layOut(run, [preface, views[tab](run)]), notices());
}
