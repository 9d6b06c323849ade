// The spot editor: laying out the draft, saying what it makes, and downloading or solving that.

import { h, reveal } from "../../core/dom.js";
import { Inquiry } from "../../core/inquiry.js";
import { bytes, sum, whole } from "../../core/numbers.js";
import { mayDiscard, request, send } from "../../core/server.js";
import { go, store } from "../../core/store.js";
import { allRead, amountField, goToField, typedAmount, valuesOf } from "../../parts/amounts.js";
import { boardPicker } from "../../parts/board_picker.js";
import {
  button,
  checkbox,
  complaint,
  fold,
  form,
  muted,
  panel,
  submit,
  textBox,
  tickBox,
} from "../../parts/widgets.js";
import { draftOf, edit, isPreflop, kept, seatNames, textOf, typed, valueAt, withDefaults } from "./draft.js";
import { keysWithoutFields, layoutOf, readingOfField, specOf, unitOf } from "./fields.js";
import { allPainted, brush, painter } from "./painter.js";
import { shapeChoices } from "./shapes.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./fields.js").Field} Field */
/** @typedef {{mistake?: string, hands: number[], betting_nodes: number, infosets: number[], run_bytes: number | null, cost: string, notes: string[], target_unit: string, file: string}} Facts */
/** @typedef {ReturnType<typeof readDraft>} Read */

/** @type {Inquiry<{presets: Record<string, Draft>, positions: string[], on_the_page: Draft | null}>} */
const starts = new Inquiry();
/** @type {Inquiry<Facts>} */
const previews = new Inquiry();

/** Work out all that follows from the draft. @param {Draft} first the one to show until there is another @param {string[]} positions */
function readDraft(first, positions) {
  const draft = withDefaults(kept.value?.draft ?? first);
  const seats = seatNames(draft, positions);
  const layout = layoutOf(draft, seats, store.ticked.get("by-seat") ?? false);
  const wrong = layout.all.find((field) => readingOfField(draft, field).mistake);
  const isPending = layout.all.some((field) => readingOfField(draft, field).isPending);
  const noRange = isPreflop(draft) ? undefined : seats.find((seat) => !draft.ranges?.[seat]?.trim());
  return { draft, seats, layout, wrong, isPending, noRange, spec: specOf(draft) ?? {} };
}

/** @param {Field} field */
const nameOf = (field) => field.path.join(".");

/** @param {Read} read @param {Field} field */
function titleOf({ layout }, field) {
  const row = Object.keys(layout.sizes).find((title) => layout.sizes[title].includes(field));
  return row ? `${field.label} (${row})` : field.label;
}

/** A mistake of the server's begins with its key. Say it at the fields for that key, and in their words. @param {Read} read @param {string} [mistake] */
function blame(read, mistake = "") {
  const [key] = mistake.split(":");
  const fields = read.layout.all.filter(
    (field) => nameOf(field) === key || nameOf(field).replace(/\.\d+$/, "") === key,
  );
  const problem = mistake.slice(key.length + 1).trim();
  if (key.startsWith("ranges."))
    return { fields, problem, words: `The range of ${key.slice("ranges.".length).toUpperCase()}: ${problem}` };
  return { fields, problem, words: fields.length === 1 ? `${titleOf(read, fields[0])}: ${problem}` : mistake };
}

/** Give what the draft makes, or why it makes nothing. @param {Read} read */
function preview(read) {
  const { draft, wrong, noRange, isPending, spec } = read;
  if (wrong) return { mistake: `${titleOf(read, wrong)}: ${readingOfField(draft, wrong).mistake}` };
  if (noRange) return { mistake: `Paint or type a range for ${noRange.toUpperCase()}.` };
  if (isPending) return { isBusy: true };
  const { answer, error, isBusy } = previews.ask({ path: "spot/preview", body: { spec } });
  if (!answer?.mistake) return { facts: answer, mistake: error, isBusy };
  const blamed = blame(read, answer.mistake);
  return isBusy ? { isBusy } : { mistake: blamed.words, blamed };
}

/** @param {Facts} facts */
function factsInWords({ hands, betting_nodes, infosets, run_bytes, cost, notes }) {
  const size = `${hands.map(whole).join(", ")} hands, ${whole(betting_nodes)} betting nodes, ${whole(sum(infosets))} information sets.`;
  return [size, run_bytes ? `Memory: ${bytes(run_bytes)}.` : "", cost, ...notes].join(" ");
}

/** Wait for the last keystroke and the last stroke of the brush. Give null, with the reason in view, if they make no spot. @param {() => Read} readNow */
async function finished(readNow) {
  await allPainted();
  await allRead();
  const { wrong, noRange, layout, spec } = readNow();
  if (wrong) {
    if (layout.rules.includes(wrong)) store.ticked.set("spot-rules", true);
    goToField(nameOf(wrong));
    return null;
  }
  const facts = noRange ? null : await request({ path: "spot/preview", body: { spec } });
  if (facts?.file) return { spec, file: /** @type {string} */ (facts.file) };
  reveal("#preview");
  return null;
}

/** @param {() => Read} readNow */
async function download(readNow) {
  const spot = await finished(readNow);
  if (!spot) return;
  const href = URL.createObjectURL(new Blob([spot.file]));
  Object.assign(document.createElement("a"), {
    href,
    download: `${spot.spec.board?.replace(/\W/g, "") ?? "preflop"}.toml`,
  }).click();
  URL.revokeObjectURL(href);
}

/** @param {Read} read */
const canBeQuick = ({ spec, seats }) => spec.board?.length === 6 && seats.length <= 3;

/** @param {() => Read} readNow @param {import("../../parts/amounts.js").Amount} target */
async function solve(readNow, target) {
  const spot = await finished(readNow);
  const targets = spot && (await valuesOf([target]));
  if (!spot || !targets || !mayDiscard()) return;
  const quick = canBeQuick(readNow()) && Boolean(store.ticked.get("quick"));
  const body = {
    spec: spot.spec,
    quick,
    algorithm: store.typed.get("spot algorithm") || "auto",
    target: targets[0] ?? "",
  };
  if (!(await send("spot", "spot", body))) return;
  kept.set(null); // it is the spot on the page now
  go({ tab: "study" });
}

/** @param {Read} read @param {ReturnType<typeof blame> | undefined} blamed @param {Field} field */
function input({ draft }, blamed, field) {
  const { label, path, kind, placeholder } = field;
  const name = nameOf(field);
  const value = valueAt(draft, path);
  if (kind === "flag")
    return checkbox(label, { name, checked: Boolean(value) }, (checked) => edit(draft, [[path, checked || undefined]]));
  /** @param {string} text */
  const change = (text) => edit(draft, [[path, typed(text, kind)]]);
  const amount = { name, label, kind, text: textOf(value, kind), unit: unitOf(draft, path, kind) };
  const reading = blamed?.fields.includes(field) ? { mistake: blamed.problem } : readingOfField(draft, field);
  return kind === "cards"
    ? boardPicker(amount, 5, change, reading)
    : amountField(amount, change, { placeholder }, reading);
}

/** @param {Read} read */
function otherKeys({ draft, seats, layout }) {
  const shown = [...layout.all.map(nameOf), "seats", "push_fold", ...seats.map((seat) => `ranges.${seat}`)];
  const drops = keysWithoutFields(draft, shown).map((path) => {
    const words = `${path.join(".")} = ${JSON.stringify(specOf(draft, path)).slice(0, 200)}`;
    return button(words, () => edit(draft, [[path, undefined]]), { "aria-label": `Drop ${words}` }, `${words} ×`);
  });
  return h("p.row.muted#spot-kept", drops.length > 0 && "These keys count too:", drops);
}

/** @param {Record<string, Draft>} spots */
function startRow(spots) {
  const offers = Object.entries(spots).map(([name, spec]) => {
    const start = () =>
      (!kept.value?.isEdited || confirm("This discards your edits. Go on?")) &&
      kept.set({ draft: draftOf(spec), isEdited: false });
    return button(name, start, {}, name);
  });
  return h("div.row#spot-start", muted("Start from"), offers);
}

/** @param {Record<string, Draft>} spots @param {string[]} positions */
function spotForm(spots, positions) {
  const readNow = () => readDraft(draftOf(Object.values(spots)[0]), positions);
  const read = readNow();
  const { draft, seats, layout } = read;
  const { facts, mistake, blamed, isBusy = false } = preview(read);
  /** @param {Field[]} fields */
  const inputs = (fields) => fields.map((field) => input(read, blamed, field));
  const sizes = Object.entries(layout.sizes).map(([title, fields]) =>
    h("div.sizes", { "data-key": title, role: "group", "aria-label": title }, h("b", title), inputs(fields)),
  );
  const target = typedAmount("", {
    name: "spot-target",
    label: "to a target of",
    kind: "target",
    unit: facts?.target_unit ?? "% of the pot",
  });
  const rangesTitle = isPreflop(draft) ? "Ranges: all hands, unless you give some" : "Ranges";
  return form(
    ".stack#spot-form",
    () => solve(readNow, target),
    startRow(spots),
    h(
      "div.pair",
      h(
        "div.stack",
        h("h2", "The table"),
        shapeChoices(draft, seats, positions),
        h("div#spot-board", inputs(layout.board)),
        h("div.row.fields#spot-table", inputs(layout.table), inputs(layout.stacks)),
        h("div.row.fields#spot-payouts", inputs(layout.payouts)),
      ),
      h(
        "div.stack",
        h(
          "div.heading",
          h("h2", "Sizes ", muted("like 33%, 2.5x, 3bb, 120c, a or none")),
          tickBox("show each seat", "by-seat"),
        ),
        h("div.stack#sizes", sizes.length ? sizes : muted("Each seat goes all in or folds.")),
        fold(
          "spot-rules",
          "More rules",
          layout.rules.some((field) => textOf(valueAt(draft, field.path))),
          h("div.row.fields", inputs(layout.rules)),
        ),
        otherKeys(read),
      ),
    ),
    fold(
      "spot-ranges",
      rangesTitle,
      !isPreflop(draft) || Boolean(draft.ranges),
      brush().field({ id: "brush" }),
      h(
        "div.pair#painters",
        seats.map((seat) => painter(draft, seat)),
      ),
    ),
    h(
      "div.row.fields#spot-actions",
      submit("Solve", { class: "primary" }),
      canBeQuick(read) && tickBox("quickly, on some of the turns and rivers", "quick"),
      target.field({ id: "spot-target", placeholder: "the usual" }),
      textBox("by", "spot algorithm", {
        id: "spot-algorithm",
        list: "algorithms",
        placeholder: "auto",
        "aria-label": "Algorithm for the spot",
      }),
      button("download", () => download(readNow), {}, "Download the spot file"),
      complaint("spot"),
    ),
    h(
      "p.banner#preview",
      { class: mistake && "error", role: "status", "aria-busy": isBusy },
      mistake ?? (facts ? factsInWords(facts) : "…"),
    ),
  );
}

/** @param {Run} run */
export function editorView(run) {
  return panel(
    "editor-panel",
    starts.ask({ path: `runs/${run.id}/spot` }, run.id),
    ({ presets, positions, on_the_page }) =>
      spotForm({ ...(on_the_page && { "The spot on the page": on_the_page }), ...presets }, positions),
  );
}
