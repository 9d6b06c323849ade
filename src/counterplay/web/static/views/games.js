// Choosing the game: a built-in with its parameters, an upload, or a saved run.

import { h } from "../core/dom.js";
import { Inquiry } from "../core/inquiry.js";
import { mayDiscard, send } from "../core/server.js";
import { complain, store, type } from "../core/store.js";
import { typedAmount, valuesOf } from "../parts/amounts.js";
import { checkbox, choice, complaint, filePicker, form, submit, textBox } from "../parts/widgets.js";

/** @typedef {{name: string, description: string, values: Record<string, unknown>}} BuiltIn */
/** @type {Inquiry<{games: BuiltIn[], launched: string, algorithms: string[], saved: string[]}>} */
const catalogue = new Inquiry();

/**
 * The usual value says what kind of thing a parameter is. One without any is a number.
 * @param {string} scope @param {string} name @param {unknown} usual @param {unknown} given
 */
function parameter(scope, name, usual, given) {
  const key = `${scope} ${name}`;
  if (typeof usual === "boolean") {
    const value = store.ticked.get(key) ?? Boolean(given);
    return {
      name,
      value,
      field: checkbox(name, { name, checked: value }, (checked) => store.ticked.set(key, checked)),
    };
  }
  if (typeof usual === "string") {
    return {
      name,
      value: (store.typed.get(key) ?? given) || undefined,
      field: textBox(name, key, { name }, String(given)),
    };
  }
  const amount = typedAmount(scope, { name, label: name, kind: "number" }, given);
  return { name, amount, field: amount.field() };
}

/** @param {string} spec @param {ReturnType<typeof parameter>[]} parameters */
async function load(spec, parameters) {
  if (spec === "running") return complain("game", "That game is on the page already. Reset starts it afresh.");
  const amounts = parameters.flatMap(({ amount }) => amount ?? []);
  const numbers = await valuesOf(amounts);
  if (!numbers || !mayDiscard()) return;
  const values = parameters.map(({ name, value, amount }) => [name, amount ? numbers[amounts.indexOf(amount)] : value]);
  await send("game", "game", { spec: spec || null, parameters: Object.fromEntries(values) });
}

/** @param {File[]} files */
const upload = ([file]) => file && mayDiscard() && send("game", "upload", file, { name: file.name });

/** @param {string[]} saved */
function savedForm(saved) {
  const name = store.typed.get("saved") ?? saved[0];
  return form(
    ".row#saved-form",
    () => mayDiscard() && send("saved", "saved", { name }),
    choice(
      "Saved run",
      { id: "saved", value: name },
      saved.map((each) => [each]),
      (chosen) => type("saved", chosen),
    ),
    submit("Open"),
    complaint("saved"),
  );
}

export function gameChoice() {
  const { games = [], launched = "", algorithms = [], saved = [] } = catalogue.ask({ path: "catalogue" }).answer ?? {};
  const { instance, game, built_in, runs } = store.server;
  const scope = `${instance} ${runs[0].key} game`; // what is typed holds until another game is loaded
  const running = games.find(({ name }) => name === built_in?.name);
  const launchedApart = !games.some(({ name }) => name === launched);
  const options = [
    ...(running || (launchedApart && game === launched) ? [] : [["running", game]]),
    ...(launchedApart ? [["", launched]] : []),
    ...games.map(({ name }) => [name]),
  ];
  const spec = store.typed.get(scope) ?? running?.name ?? options[0][0];
  const chosen = games.find(({ name }) => name === spec);
  const given = chosen === running ? built_in?.values : {};
  const parameters = Object.entries(chosen?.values ?? {}).map(([name, usual]) =>
    parameter(`${scope} ${spec}`, name, usual, given?.[name] ?? usual),
  );
  return [
    form(
      ".row.fields#game-form",
      () => load(spec, parameters),
      choice("Game", { id: "game", value: spec }, options, (name) => type(scope, name)),
      h(
        "span.row.fields#parameters",
        parameters.map(({ field }) => field),
      ),
      submit("Load"),
      filePicker("Upload a file…", { id: "upload", accept: ".efg,.nfg,.toml,.txt,.run" }, upload),
      h("small.caption.muted#game-description", chosen?.description.split("\n")[0]),
      complaint("game"),
    ),
    saved.length > 0 && savedForm(saved),
    h(
      "datalist#algorithms",
      algorithms.map((value) => h("option", { value })),
    ),
  ];
}
