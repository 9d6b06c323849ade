// Click through a public tree: the line so far, the options, and the hands coloured by action.

const RANKS = [..."AKQJT98765432"];
const BET_COLOURS = ["#c05621", "#c53030", "#97266d", "#553c9a"];
let chosenClass = null;

function actionColours(options) {
  const passive = { f: "#2b6cb0", fold: "#2b6cb0", x: "#2f855a", c: "#2f855a", check: "#2f855a", call: "#2f855a" };
  const bets = options.filter((option) => !Object.hasOwn(passive, option));
  return options.map((option) => (bets.includes(option) ? BET_COLOURS[bets.indexOf(option) % BET_COLOURS.length] : passive[option]));
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function showTree(position, goTo) {
  byId("tree-panel").hidden = !position;
  if (!position) return;
  const { words, options, player, grid, mean } = position;
  const colours = actionColours(options);
  const crumb = (label, length) => element("button", { "data-key": `crumb ${length}`, click: () => goTo(words.slice(0, length)) }, label);
  refill(byId("line"), crumb("Start", 0), ...words.map((word, index) => crumb(word, index + 1)));
  const prompt = player !== null ? `Player ${player} acts:` : options.length ? "A card comes:" : "The hand is over.";
  const buttons = options.map((option, a) => {
    const swatch = player === null ? [] : [element("span", { class: "swatch", style: `background: ${colours[a]}` })];
    const label = player === null ? option : `${option} ${percent(mean.strategy[a])}`;
    return element("button", { "data-key": `option ${a}`, click: () => goTo([...words, option]) }, ...swatch, label);
  });
  refill(byId("options"), element("span", { class: "muted" }, position.note ?? prompt), ...buttons);

  const classes = Object.keys(grid);
  const chosen = classes.includes(chosenClass) ? chosenClass : classes.at(-1);
  const cell = (name) => {
    if (!(grid[name]?.combos > 1e-4)) return element("span", { class: "cell empty", "aria-hidden": true }, name);
    let end = 0;
    const stops = grid[name].strategy.map((share, a) => `${colours[a]} ${100 * end}% ${100 * (end += share)}%`);
    const title = `${name}: ${options.map((option, a) => `${option} ${percent(grid[name].strategy[a])}`).join(", ")}`;
    const click = () => {
      chosenClass = name;
      showTree(position, goTo);
    };
    const style = `background: linear-gradient(90deg, ${stops})`;
    return element("button", { class: "cell", style, title, "aria-label": title, "aria-pressed": name === chosen, "data-key": name, click }, name);
  };
  const names = RANKS.flatMap((high, row) => RANKS.map((low, column) => (row === column ? high + low : row < column ? `${high}${low}s` : `${low}${high}o`)));
  byId("grid").hidden = !classes.length;
  refill(byId("grid"), ...names.map(cell));

  const rows = (chosen ? grid[chosen].hands : Object.keys(position.hands)).map((name) => {
    const hand = position.hands[name];
    return tableRow([name, figure(hand.reach), figure(hand.equity), figure(hand.value, 4), ...options.map((option) => percent(hand.strategy[option]))]);
  });
  byId("holdings").replaceChildren(...(rows.length ? [table(["Hand", "Reach", "Equity", "Value", ...options], rows)] : []));
}
