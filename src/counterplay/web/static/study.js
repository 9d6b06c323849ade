// A place in a spot: the table, the line to it, what can happen next, and how far to trust it.

const goToLine = (words) => store.go({ line: words.join(" "), cards: "" });
const studying = (run) => store.tab === "study" && (run.spot || run.seated);
const waitsForFlop = (place) => place.player === null && place.options.length > 0 && cardsIn(place.board).length < 3;

function showCardsToCome(place, next) {
  const comes = (name) => place.options.includes(name);
  const choice = deck("The next card", (name) => comes(name) && next(name), (name) => ({ "aria-disabled": !comes(name) }));
  const compare = button("report", () => store.go({ cards: store.view.cards ? "" : "1" }), { "aria-pressed": Boolean(store.view.cards) }, "Compare all cards");
  refill(byId("options"), choice, store.run.seated ? "" : compare);
}

function showOptions(place, run) {
  const next = (option) => goToLine([...wordsOf(place.line), option]);
  if (!place.options.length) return refill(byId("options"), muted("The hand is over."));
  if (waitsForFlop(place)) return refill(byId("options"), muted("The flop comes."));
  if (place.player === null) return showCardsToCome(place, next);
  const only = classAt(place);
  const group = place.ranges[place.player].groups[only];
  const { strategy = [], values_here = [] } = group ? rowOf(group.whole, 0) : {};
  const colours = actionColours(place.options);
  const actions = place.options.map((option, a) =>
    button(option, () => next(option), { class: "action", style: `background: ${colours[a]}` },
      element("b", {}, actionName(option)), element("span", { class: "often" }, percent(strategy[a])),
      element("small", {}, `value ${money(values_here[a], potWorth(place), run.units)}`)));
  const whose = `${run.players[place.player]} with ${only === "any" ? "the whole range" : className(only)}`;
  refill(byId("options"), ...actions, element("p", { class: "caption muted" }, `How often ${whose} does each, and its value if all those hands did.`));
}

function valuesInWords(place, run) {
  if (!run.seated) return `Values are in ${run.units.value_name}.`;
  if (place.partial) return store.server.running ? "Values are sampled once the run is paused." : "Sampling the values…";
  const margin = isKnown(place.values_ci95) ? `, and those of the player to act are good to ± ${money(place.values_ci95, 0, run.units)}` : "";
  return `Values are in ${run.units.value_name}${margin}.${place.bucketed ? " Here hands play by buckets: solve this street for its own play." : ""}`;
}

function showTrust(place, run) {
  const loss = isKnown(place.loss) ? ` Against each hand's best action, this strategy loses ${money(place.loss, potWorth(place), run.units)}.` : "";
  const locked = place.locked.length ? ` Locked here: ${place.locked.slice(0, 8).join(", ")}${place.locked.length > 8 ? ", …" : ""}.` : "";
  const share = `${figure(100 * place.probability)}% of ${place.start ? "the hands that come to the root" : "hands"}`;
  const often = `${place.board ? "With these cards, " : ""}${share} go this way.${loss}${locked} ${valuesInWords(place, run)}`;
  const words = {
    solved: often,
    unsolved: `⚠ Not solved well enough to trust. ${often}`,
    unreached: `⚠ The solution never comes here, so nothing was learnt.${run.seated ? "" : " A best reply is shown."}`,
  };
  byId("trust").className = place.status === "solved" && run.iterations ? "muted" : "banner warn";
  setText(byId("trust"), run.iterations ? words[place.status] : "⚠ Nothing is solved yet. Press Start.");
}

function showLine(place, run) {
  const words = wordsOf(place.line);
  const first = wordsOf(place.start).length;
  const label = (word, at) => (place.movers[at] === null ? card(word) : `${run.players[place.movers[at]]}: ${actionName(word)}`);
  showTrail(byId("line"), [
    [first ? `Root: ${words.slice(0, first).map((word) => actionName(word)).join(", ")}` : "Root", () => goToLine([])],
    ...words.map((word, at) => [label(word, at), () => goToLine(words.slice(0, at + 1))]).slice(first),
  ]);
}

function showFilter(place) {
  const classes = [...new Set(place.ranges.flatMap((range) => Object.keys(range?.groups ?? {})))].filter((name) => name !== "any");
  whenChanged(byId("only"), classes, (node) => node.replaceChildren(new Option("all hands", ""), ...classes.map((name) => new Option(className(name), name))));
  const applies = classAt(place) !== "any";
  byId("only").value = applies ? store.view.only : "";
  byId("metric").value = store.view.metric;
  setText(byId("filter-note"), store.view.only && !applies ? `No hand is ${className(store.view.only)} here, so all are shown.` : "");
}

function showStudy(place, run) {
  showTable(byId("felt"), place, run.players, run.units, run.spot && run.players.length === 2 ? ["out of position", "in position"] : []);
  showLine(place, run);
  showOptions(place, run);
  showTrust(place, run);
  showFilter(place);
  showLineCharts(byId("line-charts"), place, run);
  showRanges(byId("ranges"), place, run);
  setText(byId("values-note"), place.board ? "Values count from here, so folding is worth 0." : "Values count from here, so folding is worth 0. Percentages are of combinations, as in printed charts.");
  byId("study-panel").dispatchEvent(new CustomEvent("shown", { detail: place }));
}

const study = new Detail("study-panel", (run) => studying(run) && ["study", { line: store.view.line, ...(run.seated ? { sampled: false } : {}) }], showStudy);
for (const key of ["metric", "only"]) byId(key).onchange = ({ target }) => store.go({ [key]: target.value });
