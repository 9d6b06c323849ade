// The spot editor: laying out the draft, and the choices that change which fields it has.

const USUAL_SIZES = { bet: "75%", raise: "a" };
const BEFORE_THE_FLOP = ["blinds", "ante", "big_blind_ante", "push_fold", "preflop", "limp", "callers", "rake_before_flop"];
const AFTER_THE_FLOP = ["board", "pot", "start", "can_win"];

function showKeptKeys() {
  const drop = (path) => {
    const words = `${path.join(".")} = ${JSON.stringify(valueAt(path)).slice(0, 200)}`;
    return button(words, () => reshape([[path, undefined]]), { "aria-label": `Drop ${words}` }, `${words} ×`);
  };
  const kept = keysWithoutFields(byId("spot-form"));
  refill(byId("spot-kept"), ...(kept.length ? ["These keys count too:", ...kept.map(drop)] : []));
}

function showSizes() {
  byId("sizes").replaceChildren(...sizeRows(byId("by-seat").checked));
  showKeptKeys();
}

// A street that a shorter board adds gets sizes, since it would otherwise be checked through.
function changeBoard(board) {
  const before = streetsToPlay();
  edit(["board"], board);
  if (cardsIn(board).length >= 3) for (const street of streetsToPlay()) if (!store.draft[street] && !before.includes(street)) edit([street], USUAL_SIZES);
  if (cardsIn(board).length < 3) for (const street of STREETS) if (!store.draft[street]) edit([street], USUAL_SIZES);
  if (`${before}` !== `${streetsToPlay()}`) showSizes();
}

function showDraft() {
  const { board, stack, ranges, push_fold } = store.draft;
  const form = byId("spot-form").elements;
  form.begins.value = isPreflop() ? "preflop" : "board";
  form.seats.value = seatNames().length;
  form.uneven.checked = Array.isArray(stack);
  form.push_fold.checked = Boolean(push_fold);
  form.push_fold.parentElement.hidden = !isPreflop();
  byId("spot-board").replaceChildren(isPreflop() ? "" : boardPicker({ label: "Board", name: "board", most: 5, text: board, changed: changeBoard }));
  byId("spot-table").replaceChildren(...tableFields());
  byId("spot-stacks").replaceChildren(...stackFields());
  byId("spot-payouts").replaceChildren(...payoutFields());
  byId("spot-rules").replaceChildren(...ruleFields());
  const changeRange = (seat) => (text) => edit(["ranges", seat], text.trim() || !isPreflop() ? text : undefined);
  byId("painters").replaceChildren(...seatNames().map((seat) => rangePainter(seat, ranges?.[seat] ?? "", changeRange(seat), isPreflop())));
  byId("spot-ranges").open = !isPreflop() || Boolean(ranges);
  setText(byId("spot-ranges").firstElementChild, isPreflop() ? "Ranges: all hands, unless you give some" : "Ranges");
  showSizes();
}

// Makes changes that need other fields. Asks first if that drops anything but what is `expected`.
function reshape(changes, lost = []) {
  const dropped = lost.filter((path) => valueAt(path));
  if (!dropped.length || confirm(`This discards ${dropped.map((path) => path.join(".")).join(", ")}. Go on?`)) {
    for (const path of lost) edit(path, undefined);
    for (const [path, value] of changes) edit(path, value);
  }
  showDraft();
}

// After the flop, the ranges say which seats there are.
function reseat(count, preflop) {
  const { stack, ranges = {} } = store.draft;
  const later = count === 2 ? ["oop", "ip"] : ["sb", "bb", ...store.positions.slice(-count, -2)];
  const names = preflop ? store.positions.slice(-count) : later;
  const leaving = [...new Set([...seatNames(), ...Object.keys(ranges)])].filter((seat) => !names.includes(seat));
  const kept = names.map((seat) => [seat, ranges[seat] || (preflop ? undefined : "")]).filter(([, text]) => text !== undefined);
  const stacks = Array.isArray(stack) ? names.map((seat) => stack[seatNames().indexOf(seat)] ?? stack[0]) : stack;
  const start = preflop === isPreflop() ? [] : preflop ? [[["blinds"], [0.5, 1]], [["preflop"], { open: "2.5bb", raise: ["3x", "a"] }]] : [[["board"], ""]];
  const otherKind = preflop ? AFTER_THE_FLOP : BEFORE_THE_FLOP;
  reshape(
    [[["seats"], count], [["stack"], stacks], [["ranges"], kept.length ? Object.fromEntries(kept) : undefined], ...start],
    [...leaving.flatMap((seat) => ["ranges", "preflop", ...STREETS].map((table) => [table, seat])), ...otherKind.map((key) => [key])]);
}

function startFrom(spec) {
  sessionStorage.removeItem("draft");
  setDraft(spec);
  showDraft();
}

async function beginDraft() {
  const [{ presets, positions, error }, spot] = await Promise.all([request("spot/presets"), request(`runs/${store.run.id}/spot`)]);
  complain(byId("spot-start"), error);
  if (error) return;
  store.positions = positions;
  const offer = ([name, spec]) => button(name, () => mayDropEdits() && startFrom(spec), {}, name);
  const onThePage = spot && !spot.error ? { "The spot on the page": spot } : {};
  refill(byId("spot-start"), muted("Start from"), ...Object.entries({ ...onThePage, ...presets }).map(offer));
  setDraft(JSON.parse(sessionStorage.getItem("draft")) ?? Object.values({ ...onThePage, ...presets })[0]);
  showDraft();
}

// The draft follows the run on show until it is edited. From then on it outlasts reloads and other games.
store.onChange((run) => store.tab === "editor" && whenChanged(byId("editor-view"), [store.server.instance, run.id], beginDraft));

const SHAPES = {
  begins: ({ value }) => reseat(seatNames().length, value === "preflop"),
  seats: ({ value }) => reseat(Number(value), isPreflop()),
  push_fold: ({ checked }) => reshape([[["push_fold"], checked || undefined]], checked ? ["preflop", ...STREETS].map((key) => [key]) : []),
  uneven({ checked }) {
    const { stack } = store.draft;
    const differ = !checked && new Set(stack).size > 1;
    reshape([[["stack"], checked ? seatNames().map(() => stack ?? null) : stack[0]]], differ ? [["stack"]] : []);
  },
};
for (const [name, change] of Object.entries(SHAPES)) byId("spot-form").elements[name].onchange = ({ target }) => change(target);
byId("by-seat").onchange = showSizes;
