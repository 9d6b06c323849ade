// Steering the runs.

import { h } from "../core/dom.js";
import { figure, isKnown } from "../core/numbers.js";
import { mayDiscard, send } from "../core/server.js";
import { go, open, store } from "../core/store.js";
import { typedAmount, valuesOf } from "../parts/amounts.js";
import { marker } from "../parts/plots.js";
import { button, choice, complaint, form, link, submit, textBox, tickBox } from "../parts/widgets.js";

const SPEEDS = [
  ...[2, 20, 200, 2000].map((speed) => [String(speed), `${speed.toLocaleString("en")} traversals a second`]),
  ["", "Full speed"],
];
const FILES = { "history.csv": "the history", "strategy.csv": "the strategy", "counterplay.run": "the run" };

/** @param {string} path @param {object} body */
const steer = (path, body) => send("steering", path, body);

/** The runs that are steered together with one. @param {Run} run */
export const rivalsOf = (run) =>
  run.is_visit ? [run] : store.server.runs.filter((other) => !other.is_visit && other.game === run.game);

/** @param {Run} run @param {string} label while it is paused */
export function startButton(run, label = "Start") {
  const { running } = store.server;
  const toggle = () => steer(running ? "control/pause" : "control/start", { run: run.id });
  return button(
    "start",
    toggle,
    { id: "play", class: run.on_target && !running ? null : "primary" },
    running ? "Pause" : label,
  );
}

/**
 * A field that takes effect with Enter, or when it is left. Then it shows the server's own value again.
 * @param {ReturnType<typeof typedAmount>} amount @param {Props} props @param {(value: any) => Promise<unknown>} apply
 */
function setting(amount, props, apply) {
  const onchange = async () => {
    const values = await valuesOf([amount]);
    if (values && (await apply(values[0]))) amount.forget();
  };
  return amount.field({ id: amount.name, onchange, ...props });
}

/** @param {Run} run */
export function settings(run) {
  const goal = run.thresholds.exploitability;
  const every = typedAmount(
    run.key,
    { name: "every", label: "Snapshot every", kind: "count", unit: "iterations" },
    run.every,
  );
  const target = typedAmount(run.key, { name: "target", label: "Target", kind: "target", unit: run.unit });
  const threads = typedAmount(run.key, { name: "threads", label: "Threads", kind: "count" }, run.threads);
  return [
    link("step", () => steer("control/step", { run: run.id }), {}, "Step"),
    button("reset", () => mayDiscard(rivalsOf(run)) && steer("control/reset", { run: run.id }), {}, "Reset"),
    choice("Speed", { id: "speed", value: String(store.server.speed ?? "") }, SPEEDS, (speed) =>
      steer("speed", { speed: speed ? Number(speed) : null }),
    ),
    setting(every, { placeholder: "auto" }, (count) => steer(`runs/${run.id}/interval`, { every: count ?? null })),
    setting(
      target,
      { placeholder: isKnown(goal) ? figure(goal * run.scale) : "none" },
      async (gap) => gap && steer(`runs/${run.id}/target`, { target: gap }),
    ),
    setting(threads, {}, (count) => steer("threads", { threads: count ?? 1 })),
  ];
}

async function overlay() {
  const algorithm = store.typed.get("algorithm") ?? "";
  const state = await send("overlay", "runs", { algorithm, track_regret: store.ticked.get("track") ?? false });
  if (state && store.typed.get("algorithm") === algorithm) store.typed.delete("algorithm");
  if (state?.runs.some((run) => run.sampled)) go({ axis: "nodes" }); // their iterations differ in size
}

export const overlayForm = () =>
  form(
    ".row#run-form",
    overlay,
    textBox("Algorithm", "algorithm", {
      id: "algorithm",
      list: "algorithms",
      placeholder: "es, as, cfr+, …",
      required: true,
    }),
    tickBox(["track regret ", h("small.muted", "(slow in a sampler)")], "track"),
    submit("Overlay"),
    complaint("overlay"),
  );

/** A run that was only visited has no chip, unless it has new work or is on show. @param {Run} shown */
export function runChips(shown) {
  const runs = store.server.runs.filter((run) => !run.is_visit || run.unsaved || run === shown);
  const chips = runs.map((run) => {
    const choose = () => (rivalsOf(shown).includes(run) ? go({ run: run.key }) : open(run.key));
    const remove = () => mayDiscard([run]) && steer(`runs/${run.id}/remove`, {});
    return h(
      "span.chip",
      { "data-key": run.key },
      link("choose", choose, { "aria-pressed": run === shown }, marker(run.colour), run.name),
      button("remove", remove, { "aria-label": `Remove ${run.name}` }, "×"),
    );
  });
  const hasAChoice = runs.filter((run) => !store.server.batch || !run.is_visit || run.unsaved).length > 1;
  return hasAChoice && h("div.row#runs", { role: "group", "aria-label": "The run on show" }, chips);
}

/** @param {Run} run */
export function downloads(run) {
  const links = Object.entries(FILES).map(([file, title]) =>
    h("a", { href: `api/runs/${run.id}/download/${file}`, download: true }, title),
  );
  return !store.server.offline && h("p.row#downloads", "Download", links);
}
