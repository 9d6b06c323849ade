// The fields of the spot editor. Keys that have none are listed, so that nothing counts unseen.

const STREETS = ["flop", "turn", "river"];
const RAISES = ["Second raise", "Third raise", "Later raises"];
const RULES = { chip: "number", min_bet: "number", cap: "count", add_all_in: "percent", force_all_in: "percent", all_in_threshold: "percent", merge: "percent" };
const SEATED_RULES = { callers: "count", buckets: "count" };

const isPreflop = () => !("board" in store.draft);

function seatNames() {
  const { seats, stack, ranges = {} } = store.draft;
  const given = Object.keys(ranges);
  const count = seats ?? (Array.isArray(stack) ? stack.length : Math.max(given.length, 2));
  if (isPreflop()) return store.positions.slice(-count);
  if (given.length === count) return given;
  return count === 2 ? ["oop", "ip"] : ["sb", "bb", ...store.positions.slice(-count, -2)];
}

const inWriting = (value, kind) => (!isKnown(value) ? "" : kind === "sizes" ? String(value) || "none" : [value].flat().join("; "));
const unitOf = (kind) => ({ number: "chips", numbers: "chips", percent: "%" })[kind] ?? "";

function keyField(label, path, kind, more = {}) {
  const changed = (value) => edit(path, value);
  return amountField({ label, kind, name: path.join("."), unit: unitOf(kind), text: inWriting(valueAt(path), kind), changed, ...more });
}

// Several fields that make one list. Empty ones at its end are left out, and any other is the server's to name.
function listFields(labels, path, kind, values) {
  const changed = (at) => (value) => {
    values[at] = value;
    const list = values.slice(0, values.findLastIndex(isKnown) + 1).map((each) => each ?? null);
    edit(path, list.length ? list : undefined);
  };
  return labels.map((label, at) => amountField({ label, kind, name: [...path, at].join("."), unit: unitOf(kind), text: inWriting(values[at], kind), changed: changed(at) }));
}

function textField(label, key, placeholder) {
  const input = ({ target }) => edit([key], target.value.trim() || undefined);
  return element("label", {}, `${label} `, element("input", { name: key, value: store.draft[key] ?? "", placeholder, input, autocomplete: "off" }));
}

function flagField(label, path) {
  const change = ({ target }) => edit(path, target.checked || undefined);
  return element("label", {}, element("input", { type: "checkbox", name: path.join("."), checked: valueAt(path) ? "" : null, change }), ` ${label}`);
}

function stackFields() {
  const { stack } = store.draft;
  const names = seatNames();
  if (!Array.isArray(stack)) return [keyField("Every stack", ["stack"], "number")];
  return listFields(names.map((name) => `Stack of ${name}`), ["stack"], "number", names.map((_, seat) => stack[seat]));
}

function tableFields() {
  if (!isPreflop()) return [keyField("Pot", ["pot"], "number"), ...(seatNames().length === 2 ? [textField("Starts after", "start", "like x b50")] : [])];
  const blinds = [0, 1, 2].map((at) => store.draft.blinds?.[at]);
  return [
    ...listFields(["Small blind", "Big blind", "Straddle"], ["blinds"], "number", blinds),
    keyField("Ante", ["ante"], "number"), keyField("Big blind's ante", ["big_blind_ante"], "number"),
  ];
}

const payoutFields = () => [
  keyField("Rake", ["rake"], "percent"), keyField("Rake cap", ["rake_cap"], "number"),
  keyField("Prizes", ["icm", "prizes"], "numbers", { unit: "in money", placeholder: "70 30" }),
  keyField("Other stacks", ["icm", "others"], "numbers", { placeholder: "90 40" }),
  ...(store.draft.icm?.bounties?.constructor === Object ? [] : [keyField("Bounties", ["icm", "bounties"], "numbers", { unit: "in money", placeholder: "one, or by seat" })]),
  keyField("Other bounties", ["icm", "other_bounties"], "number", { unit: "in all" }),
  flagField("Progressive", ["icm", "progressive"]),
  ...(isPreflop() ? [flagField("Rake a re-raised pot without a flop", ["rake_before_flop"])] : []),
];

const ruleFields = () =>
  Object.entries({ ...RULES, ...(isPreflop() || seatNames().length > 2 ? SEATED_RULES : {}) }).map(([key, kind]) => keyField(key, [key], kind));

function preflopFields() {
  const given = [store.draft.preflop?.raise ?? []].flat();
  const labels = given.length > RAISES.length ? given.map((_, at) => `Raise ${at + 2}`) : RAISES;
  return [
    keyField("Open", ["preflop", "open"], "sizes", { placeholder: "none" }),
    ...listFields(labels, ["preflop", "raise"], "sizes", labels.map((_, at) => given[at])),
  ];
}

function streetFields(street, seat) {
  const keys = { bet: "Bets", raise: "Raises", ...(!isPreflop() && seatNames().length === 2 && seat !== seatNames()[1] ? { donk: "Donk bets" } : {}) };
  const placeholder = (key) => (seat ? "as above" : key === "donk" ? "as bets" : "none");
  return Object.entries(keys).map(([key, label]) => keyField(label, [street, ...(seat ? [seat] : []), key], "sizes", { placeholder: placeholder(key) }));
}

const streetsToPlay = (board = store.draft.board) => STREETS.slice(Math.max(cardsIn(String(board ?? "")).length - 3, 0));

// A seat's own sizes are shown if it has any, or if all are asked for.
function sizeRows(bySeat) {
  const row = (title, fields) => element("div", { class: "sizes", role: "group", "aria-label": title }, element("b", {}, title), ...fields);
  if (store.draft.push_fold) return [muted("Each seat goes all in or folds.")];
  return [
    ...(isPreflop() ? [row("preflop", preflopFields())] : []),
    ...streetsToPlay().flatMap((street) => [
      row(street, streetFields(street)),
      ...seatNames().filter((seat) => bySeat || store.draft[street]?.[seat]).map((seat) => row(`${street} ${seat}`, streetFields(street, seat))),
    ]),
  ];
}

// Every path in the draft that ends in a value.
const pathsIn = (keys, before = []) =>
  Object.entries(keys).flatMap(([key, value]) => (value?.constructor === Object ? pathsIn(value, [...before, key]) : [[...before, key]]));

function keysWithoutFields(form) {
  const names = [...form.querySelectorAll("[name]")].map(({ name }) => name);
  const hasField = (key) => names.some((name) => name === key || name.replace(/\.\d+$/, "") === key);
  const isPast = ([street]) => STREETS.includes(street) && !streetsToPlay().includes(street);
  return pathsIn(store.draft).filter((path) => isKnown(valueAt(path)) && !hasField(path.join(".")) && !isPast(path));
}
