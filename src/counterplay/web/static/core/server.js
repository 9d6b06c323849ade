// The link to the server: its state comes as events, and all else is asked for.

import { redraw } from "./dom.js";
import { counted } from "./numbers.js";
import { complain, receive, store } from "./store.js";

export const NO_ANSWER = "The server does not answer. Is counterplay still running?";

/** Give the answer, or `{error}`. A question with a body is posted. @param {Question} question @returns {Promise<any>} */
export async function request({ path, query = {}, body }) {
  const pairs = Object.entries(query).flatMap(([key, value]) => [value].flat().map((each) => [key, String(each)]));
  const address = pairs.length ? `api/${path}?${new URLSearchParams(pairs)}` : `api/${path}`;
  const content = body instanceof File ? body : JSON.stringify(body);
  const posted = body && { method: "POST", headers: { "content-type": "application/json" }, body: content };
  try {
    const response = await fetch(address, posted);
    if (response.status >= 500) return { error: "counterplay has failed at that. Its terminal says why." };
    return await response.json();
  } catch {
    return { error: NO_ANSWER };
  }
}

/** @type {Set<string>} */
const underWay = new Set();

/**
 * Change something on the server, once however often it is asked for meanwhile.
 * @param {string} at the place for a complaint @param {string} path @param {object} [body] @param {Query} [query]
 * @returns {Promise<ServerState | null>} null if nothing has changed
 */
export async function send(at, path, body = {}, query = {}) {
  const change = JSON.stringify([path, body, query]);
  if (underWay.has(change)) return null;
  underWay.add(change);
  store.complaint = null;
  const state = await request({ path, query, body });
  underWay.delete(change);
  if (state.error) complain(at, state.error);
  else receive(state);
  redraw();
  return state.error ? null : state;
}

/** Ask before work is lost. */
export function mayDiscard(runs = store.server.runs) {
  const worked = runs
    .filter((run) => run.unsaved)
    .map((run) => `${run.name} (${counted(run.iterations, "iteration")})`);
  return (
    !worked.length ||
    confirm(`This discards ${worked.join(" and ")}. What you have not downloaded or saved is lost. Go on?`)
  );
}

/** @param {ServerState | null} state null when the connection is lost */
function hear(state) {
  if (state && store.isLost) {
    store.connection += 1;
    store.complaint = null;
  }
  store.isLost = !state;
  if (state) receive(state);
  else redraw();
}

/** A browser keeps only six connections to a server. So one tab holds the stream of events, and tells the others. */
export async function connect() {
  store.source = request;
  const otherTabs = new BroadcastChannel("state");
  otherTabs.onmessage = ({ data }) => hear(data);
  /** @param {ServerState | null} state */
  const pass = (state) => {
    otherTabs.postMessage(state);
    hear(state);
  };
  navigator.locks.request("events", () => {
    const events = new EventSource("api/events");
    events.onmessage = ({ data }) => pass(JSON.parse(data));
    events.onerror = () => pass(null);
    return new Promise(() => {});
  });
  const state = await request({ path: "state" });
  hear(state.error ? null : state);
}
