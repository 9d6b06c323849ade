// The one store. Every view is a function of it, and is drawn anew after every change.

import { redraw, redrawSoon, reveal } from "./dom.js";

// What the reader looks at lives in the address. These keys mean something only in one run.
const OF_THE_RUN = {
  run: "",
  line: "",
  path: "",
  search: "",
  start: "0",
  example: "",
  cell: "",
  only: "",
  cards: "",
  order: "",
  seat: "",
  from: "",
};
const OF_THE_READER = {
  tab: "",
  axis: "iterations",
  hide: "",
  metric: "strategy",
  report: "",
  flopLine: "",
  flopSeat: "",
  flopHands: "",
  texture: "high",
  flopOrder: "",
  decision: "",
  step: "",
  decisions: "0",
};
const DEFAULT_VIEW = { ...OF_THE_READER, ...OF_THE_RUN };

/** @typedef {typeof DEFAULT_VIEW} View */

export const store = {
  /** What the server last said. Nothing is drawn before it has spoken. */
  server: /** @type {ServerState} */ (/** @type {unknown} */ (null)),
  view: DEFAULT_VIEW,
  /** The text of each field that has been typed into, by its name. @type {Map<string, string>} */
  typed: new Map(),
  /** The boxes and folds that have been clicked, by name. @type {Map<string, boolean>} */
  ticked: new Map(),
  /** Why the last action was refused, and the place that says so. @type {{at: string, words: string} | null} */
  complaint: null,
  isLost: false,
  /** Counts the times that the server has come back. */
  connection: 0,
  /** Where answers come from: the server, or a report's own data. @type {(question: Question) => Promise<any>} */
  source: async () => null,
};

export const currentRun = () => store.server.runs.find((run) => run.key === store.view.run) ?? store.server.runs[0];

/** Whether the address names a report's flop or a review's decision that is not open yet. */
export const awaitsVisit = () => store.view.run.includes(":") && currentRun().key !== store.view.run;

export function tabs() {
  const { offline, read_only, batch } = store.server;
  const offered = {
    convergence: true,
    study: true,
    play: !offline,
    batch: batch || store.view.report,
    review: !read_only,
    editor: !read_only,
  };
  return Object.entries(offered).flatMap(([tab, isOffered]) => (isOffered ? [tab] : []));
}

export function currentTab() {
  if (tabs().includes(store.view.tab)) return store.view.tab;
  if (store.server.batch) return "batch";
  return currentRun().table ? "study" : "convergence";
}

/** Take the server's state. @param {ServerState} state */
export function receive(state) {
  const before = store.server;
  const isSameServer = Boolean(before) && before.instance === state.instance;
  if (!state.runs.length || (isSameServer && state.version < before.version)) return; // overtaken by a click's answer
  store.server = state;
  if (!before) return readAddress();
  if (!isSameServer) show({ ...DEFAULT_VIEW, tab: store.view.tab }, "replaceState");
  else if (hasGone(store.view.run)) show(store.view, "replaceState");
  redrawSoon();
}

/** @param {string} key */
const hasGone = (key) => key !== "" && !key.includes(":") && !store.server.runs.some((run) => run.key === key);

/** Make a view the present one, and write the address. @param {View} wanted @param {"pushState" | "replaceState"} write */
function show(wanted, write) {
  const view = { ...wanted, ...(hasGone(wanted.run) ? OF_THE_RUN : {}) };
  const changed = () =>
    Object.entries(view).filter(([key, value]) => value !== DEFAULT_VIEW[/** @type {keyof View} */ (key)]);
  if (changed().some(([key]) => key in OF_THE_RUN)) view.run ||= store.server.runs[0].key;
  store.view = view;
  const address = `#${new URLSearchParams(changed())}`;
  if (address !== (location.hash || "#")) history[write](null, "", address);
}

function readAddress() {
  const given = [...new URLSearchParams(location.hash.slice(1))].filter(([key]) => Object.hasOwn(DEFAULT_VIEW, key));
  show({ ...DEFAULT_VIEW, ...Object.fromEntries(given) }, "replaceState");
  store.complaint = null;
  redraw();
}

addEventListener("popstate", () => store.server && readAddress());

/**
 * Change what the reader looks at. With `replace`, Back skips the change, as it should for each letter of a search.
 * @param {Partial<View>} changes
 */
export function go(changes, { replace = false } = {}) {
  if (changes.tab && changes.tab !== currentTab()) reveal("#tabs");
  show({ ...store.view, ...changes }, replace ? "replaceState" : "pushState");
  store.complaint = null;
  redraw();
}

/** Go to a run, at its start unless `changes` say where. @param {string} key @param {Partial<View>} [changes] */
export function open(key, changes) {
  go({ ...OF_THE_RUN, run: key, ...changes });
}

/** Say why an action is refused, at a place that has `complaint(at)`. @param {string} at @param {string} words */
export function complain(at, words) {
  store.complaint = { at, words };
  reveal(".complaint");
}

/** Note what a field now holds. A complaint was about what it held before. @param {string} name @param {string} text */
export function type(name, text) {
  store.typed.set(name, text);
  store.complaint = null;
}

/** A part of the store that outlasts a reload. @template Value */
export class Kept {
  /** @param {string} name @param {Value} first */
  constructor(name, first) {
    this.name = name;
    /** @type {Value} */
    this.value = JSON.parse(sessionStorage.getItem(name) ?? "null") ?? first;
  }

  /** @param {Value} value */
  set(value) {
    this.value = value;
    sessionStorage.setItem(this.name, JSON.stringify(value));
  }
}
