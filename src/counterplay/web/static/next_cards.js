// A spot's figures for each card that can come next.

function showNextCards({ rows, hands = "any" }, run) {
  const pot = study.answer ? potWorth(study.answer) : 100;
  const actions = Object.keys(rows[0]).filter(isAction);
  const results = Object.keys(rows[0]).filter((key) => key.startsWith("value_")); // one for each seat
  const first = results.findIndex((_, seat) => !study.answer?.folded.includes(seat));
  const equity = results[first].replace("value_", "equity_");
  const titles = Object.fromEntries([
    [equity, `Equity ${run.players[first]}`],
    ...results.map((key, seat) => [key, `Result ${run.players[seat]}`]),
    ...actions.map((action) => [action, actionName(action)]),
  ]);
  const choose = (name) => {
    byId("options").querySelector("[data-key]").focus(); // this table is about to go
    goToLine([...wordsOf(study.answer.line), name]);
  };
  const cells = sortedBy(rows, offerOrders(byId("card-order"), titles, store.view.order)).map((row) => [
    button(row.card, () => choose(row.card), { class: "bare" }, card(row.card), row.status === "solved" ? "" : ` ⚠ ${row.status}`),
    percent(row[equity]), ...results.map((key) => money(row[key], pot, run.units)), ...actions.map((action) => percent(row[action])),
  ]);
  const whose = hands === "any" ? "all hands" : `the hands that are ${className(hands)} once it has come`;
  setText(byId("cards-subject"), `for ${whose}, with results counted from the start of the spot`);
  refill(byId("next-cards"), table(["Card", ...Object.values(titles)], cells));
}

const comparedHands = () => (study.answer ? classAt(study.answer) : store.view.only || "any");
new Detail("cards-panel", (run) => studying(run) && store.view.cards && ["cards", { line: store.view.line, hands: comparedHands() }], showNextCards);
byId("card-order").onchange = ({ target }) => store.go({ order: target.value });
