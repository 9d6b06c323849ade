// Reviewing hand histories: the files, the runs to judge by, the totals and the costliest decisions.

import { h, reveal } from "../core/dom.js";
import { Inquiry } from "../core/inquiry.js";
import { counted, countIn, fixed, whole } from "../core/numbers.js";
import { request, send } from "../core/server.js";
import { complain, go, receive, store } from "../core/store.js";
import { actionName } from "../parts/actions.js";
import { cardsOf } from "../parts/cards.js";
import { table } from "../parts/tables.js";
import {
  button,
  complaint,
  filePicker,
  fold,
  form,
  link,
  muted,
  panel,
  submit,
  textBox,
  tickBox,
} from "../parts/widgets.js";
import { IN_BIG_BLINDS, leaveReplay, replayPanel } from "./replay.js";

/** @typedef {Record<string, any>} Total */
/**
 * @typedef {{subject: string, coverage: string, hands: number, loss: number, decisions: Decision[], total: number, page_rows: number,
 *   by_street: Total[], by_position: Total[], skipped: {hand: string, source: string, reason: string}[], skipped_total: number}} Review
 */
/** @type {Inquiry<Review>} */
const inquiry = new Inquiry();

/** One file that is refused does not hold up the others. @param {File[]} files */
async function addHands(files) {
  const refusals = [];
  store.complaint = null;
  for (const file of files) {
    const state = await request({ path: "review/hands", query: { name: file.name }, body: file });
    if (state.error) refusals.push(`${file.name}: ${state.error}`);
    else receive(state);
  }
  if (refusals.length) complain("hands", refusals.join(" "));
}

function handsRow() {
  const { files, hands, unread } = store.server.review;
  const held = `${counted(hands, "hand")} from ${counted(files, "file")}${unread ? `, and ${whole(unread)} that cannot be read` : ""}.`;
  const clear = async () =>
    confirm("This discards the hands and their review. Go on?") &&
    (await send("hands", "review/clear")) &&
    leaveReplay();
  return h(
    "div.drop.row#hand-drop",
    h("span", "Drop hand histories here, or"),
    filePicker("Choose files…", { id: "hand-files", multiple: true }, addHands),
    h("span.muted#hands-held", { role: "status" }, files ? held : "No hands yet."),
    files > 0 && button("clear", clear, {}, "Clear"),
    complaint("hands"),
  );
}

function reviewForm() {
  const preflop = store.server.runs.filter((run) => run.table?.has_board === false && run.iterations && !run.is_visit);
  const chosen = preflop.filter((run) => store.ticked.get(`review by ${run.key}`) ?? true);
  const how = chosen.length
    ? "They give the ranges, the rake and the prizes. Each hand takes the nearest."
    : "Without one, the usual tables that the hands need are solved once. That can take a few minutes each.";
  /** @param {File[]} files */
  const addRun = ([file]) => file && send("review", "upload", file, { name: file.name, beside: true });
  async function review() {
    const body = {
      runs: chosen.map((run) => run.id),
      hero: store.typed.get("hero")?.trim(),
      limps: store.typed.get("limps")?.trim(),
    };
    if (await send("review", "review", body)) leaveReplay();
  }
  return form(
    ".stack#review-form",
    review,
    h(
      "div.row#review-by",
      h("b", "Runs before the flop"),
      preflop.map((run) => tickBox(run.name, `review by ${run.key}`, true)),
      filePicker("Add a run…", { id: "review-run", accept: ".run" }, addRun),
      muted(how),
    ),
    h(
      "div.row",
      submit("Review the hands", { class: "primary" }),
      textBox("of", "hero", { id: "hero", placeholder: "the hero" }),
      textBox("Limpers hold", "limps", { id: "limps", placeholder: "a loose range" }),
    ),
    complaint("review"),
  );
}

/** @param {Total[]} totals @param {string} by @param {string} title */
function totalsTable(totals, by, title) {
  const rows = totals.map((row) => [
    by === "position" ? row[by].toUpperCase() : row[by],
    whole(row.decisions),
    fixed(row.loss, 2),
    whole(row.mistakes),
    fixed(row.loss_in_mistakes, 2),
  ]);
  return table([title, "Decisions", "Lost, bb", "Mistakes", "Lost in those"], rows);
}

/** @param {Review} review @param {number} first */
function decisionsTable({ decisions }, first) {
  const rows = decisions.map((row, at) => {
    const decision = String(first + at);
    const replay = () => {
      go({ decision, step: "" });
      reveal("#replay-panel");
    };
    return [
      link(decision, replay, { class: "link", "aria-pressed": store.view.decision === decision }, row.hand),
      cardsOf(row.cards),
      `${row.position.toUpperCase()}, ${row.street}`,
      actionName(row.action, IN_BIG_BLINDS),
      actionName(row.best, IN_BIG_BLINDS),
      `${fixed(row.loss, 2)} ± ${fixed(row.error, 2)}`,
      row.mistake ? h("b", "a mistake") : "within the error",
    ];
  });
  return h("div.scroll#decisions", table(["Hand", "Cards", "Where", "Played", "Best", "Lost, bb", "Grade"], rows));
}

/** @param {Review} review @param {number} first */
function pages({ decisions, total, page_rows }, first) {
  /** @param {string} name @param {number} to @param {boolean} isPossible */
  const turn = (name, to, isPossible) =>
    link(name, () => isPossible && go({ decisions: String(to) }), { "aria-disabled": !isPossible }, name);
  return (
    total > page_rows &&
    h(
      "div.row",
      turn("Previous", Math.max(first - page_rows, 0), first > 0),
      muted(`${whole(first + 1)}–${whole(first + decisions.length)} of ${whole(total)}`),
      turn("Next", first + page_rows, first + decisions.length < total),
    )
  );
}

/** @param {Review} review */
function leftOut({ skipped, skipped_total }) {
  const count = `${whole(skipped_total)} left out${skipped_total > skipped.length ? `, of which these are the first ${skipped.length}` : ""}`;
  const rows = skipped.map(({ hand, source, reason }) => [hand, source, reason]);
  return skipped_total > 0 && fold("skipped", count, false, h("div.scroll", table(["Hand", "File", "Why"], rows)));
}

function reviewPanel() {
  const first = countIn(store.view.decisions);
  const heard = inquiry.ask({ path: "review", query: { start: first } }, [store.server.review.version, first]);
  /** @param {Review} review */
  const show = (review) => [
    h("div.heading", h("h2", "The costliest decisions ", muted("with mistakes first")), pages(review, first)),
    h(
      "p#review-subject",
      `${review.subject}: ${review.coverage}. Lost in those, over ${counted(review.hands, "hand")}: ${fixed(review.loss, 2)} bb.`,
    ),
    decisionsTable(review, first),
    h(
      "div.pair.totals#review-totals",
      totalsTable(review.by_street, "street", "Street"),
      totalsTable(review.by_position, "position", "Position"),
    ),
    leftOut(review),
  ];
  return panel("review-panel", heard, show, leaveReplay);
}

export function reviewView() {
  const { done, files, files_reviewed } = store.server.review;
  const dropping = {
    ondragover: (/** @type {DragEvent} */ event) => event.preventDefault(),
    ondrop: (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      return addHands([...(event.dataTransfer?.files ?? [])]);
    },
  };
  const isBehind = done && files > files_reviewed;
  return h(
    "div.stack#review-view",
    dropping,
    h("section.panel.stack", handsRow(), reviewForm()),
    isBehind &&
      h(
        "p.banner.warn#review-behind",
        `The review below lacks the last ${counted(files - files_reviewed, "file")}. Review the hands again.`,
      ),
    done && store.view.decision !== "" && replayPanel(),
    done && reviewPanel(),
  );
}
