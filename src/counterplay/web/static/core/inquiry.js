// A view asks for what it shows, each time it is drawn. An inquiry fetches that when it is new or behind the run.

import { redraw, reveal } from "./dom.js";
import { store } from "./store.js";

const SOLVERS_SHARE = 20; // while a run goes on, an inquiry rests this many times as long as its answer took
const LEAST_REST = 1500; // ms

/**
 * @template Answer
 * @typedef {{answer?: Answer, error?: string, isBusy: boolean, again: () => void}} Heard
 */

/** One question at a time, with its latest answer. @template Answer */
export class Inquiry {
  /** @type {{owner: string, subject: string, nodes: number, connection: number, answer: any} | null} */
  #last = null;
  #isAsking = false;
  #isCompleting = false;
  #restUntil = 0;
  #timer = 0;

  /**
   * While a new question is out, the last answer stands in, but never one of another `owner`.
   * @param {Question} question @param {unknown} [owner] @param {number} [nodes] how far the run has got
   * @returns {Heard<Answer>}
   */
  ask(question, owner = "", nodes = 0) {
    const { instance, running } = store.server;
    const asked = {
      owner: JSON.stringify([instance, owner]),
      subject: JSON.stringify(question),
      nodes,
      connection: store.connection,
    };
    const last = this.#last?.owner === asked.owner ? this.#last : null;
    const isAnswered = last?.subject === asked.subject && !(last.answer.error && last.connection !== asked.connection);
    const isBehind = isAnswered && nodes > last.nodes;
    const rest = isAnswered && running ? this.#restUntil - performance.now() : 0;
    clearTimeout(this.#timer);
    if (isBehind && rest > 0) this.#timer = setTimeout(redraw, rest);
    else if (isBehind || !isAnswered) this.#fetch(question, asked);
    else if (last.answer.partial && !running) this.#complete(question);
    return {
      answer: last && !last.answer.error ? last.answer : undefined,
      error: isAnswered ? last.answer.error : undefined,
      isBusy: !isAnswered || (isBehind && !running),
      again: () => {
        this.#last = null;
      },
    };
  }

  /** Ask a run, and follow it to its last iteration. @param {Run} run @param {string} what @param {Query} [query] */
  askRun(run, what, query) {
    return this.ask({ path: `runs/${run.id}/${what}`, query }, run.id, run.nodes);
  }

  /** @param {Question} question @param {{owner: string, subject: string, nodes: number, connection: number}} asked */
  async #fetch(question, asked) {
    if (this.#isAsking) return;
    this.#isAsking = true;
    const began = performance.now();
    const answer = (await store.source(question)) ?? { error: "That run is no longer on the page." };
    this.#last = { ...asked, nodes: Math.max(asked.nodes, answer.nodes ?? 0), answer };
    this.#restUntil = performance.now() + Math.max(LEAST_REST, SOLVERS_SHARE * (performance.now() - began));
    this.#isAsking = false;
    if (answer.error && !question.body) reveal(".failure");
    redraw();
  }

  /** A partial answer lacks its sampled values. They are fetched behind it, so that no click waits. @param {Question} question */
  async #complete(question) {
    const last = this.#last;
    if (this.#isCompleting || this.#isAsking || !last) return;
    this.#isCompleting = true;
    const full = await store.source({ ...question, query: { ...question.query, sampled: true } });
    this.#isCompleting = false;
    if (this.#last === last && full) this.#last = { ...last, answer: full };
    redraw();
  }
}
