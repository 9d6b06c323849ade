// The strategy table, the arithmetic of a single step, and where regret and exploitation lie.

const PAGE_ROWS = 12;
let workedExample = null; // the information set whose step is spelt out

function share(probability, series) {
  const style = `--share: ${100 * probability}%; --colour: var(--series-${series})`;
  return element("span", { class: "share" }, element("span", { class: "bar", style }), probability.toFixed(3));
}

function showStrategy(page, start) {
  const keyOf = (row) => `${row.player} ${row.name}`;
  const stepped = page.rows.filter((row) => row.step);
  const worked = stepped.find((row) => keyOf(row) === workedExample) ?? stepped[0];
  const nameOf = (row) => {
    const click = () => {
      workedExample = keyOf(row);
      showStrategy(page, start);
    };
    return row.step ? element("button", { class: "link", "data-key": keyOf(row), "aria-pressed": row === worked, click }, row.name) : row.name;
  };
  const rows = page.rows.flatMap((row) =>
    row.actions.map((action, a) => {
      const head = a ? ["", "", ""] : [String(row.player), nameOf(row), figure(row.reach)];
      const cells = [action, share(row.average[a], 0), share(row.current[a], 1), figure(row.regrets[a])];
      return tableRow([...head, ...cells], a ? { class: "continued" } : {});
    }),
  );
  refill(byId("strategy"), table(["Player", "Information set", "Reach", "Action", "Average", "Current", "Regret"], rows));
  byId("arithmetic").replaceChildren(...(worked ? [arithmetic(worked, page.iterations)] : []));
  const among = page.searched ? `, among the first ${whole(page.searched)}` : "";
  setText(byId("position"), (page.rows.length ? `${whole(start + 1)}–${whole(start + page.rows.length)} of ${whole(page.total)}` : "None") + among);
  byId("previous").ariaDisabled = start === 0;
  byId("next").ariaDisabled = start + PAGE_ROWS >= page.total;
}

function arithmetic(row, iteration) {
  const { played, values, regrets } = row.step;
  const expected = values?.reduce((sum, value, a) => sum + value * played[a], 0);
  const lines = row.actions.map((action, a) => {
    const change = values ? [values[a], values[a] - expected] : [row.regrets[a] - regrets[a]];
    return tableRow([action, ...[played[a], ...change, regrets[a], row.regrets[a], row.current[a]].map((n) => figure(n, 4))]);
  });
  const middle = values ? ["Value v", "Instant regret v − Σσv"] : ["Sampled change"];
  const words = values
    ? `The strategy played was worth Σσv = ${figure(expected, 4)}. Each instant regret is added to R, the algorithm applies its discount or floor if it has one, and the next σ follows the positive part.`
    : "A sampler changes regrets only where its walk went. The next σ follows their positive part.";
  return element("div", { class: "worked" },
    element("h2", {}, `Iteration ${whole(iteration)}, step by step: player ${row.player} at ${row.name}`),
    element("div", { class: "scroll" }, table(["Action", "Played σ", ...middle, "R before", "R after", "Next σ"], lines)),
    element("p", { class: "muted" }, `${words} Choose a name below to see another.`));
}

function showRegret(view) {
  const places = (parts, amount) =>
    table(["Player", "Information set", "Best action", amount], parts.map((p) => tableRow([String(p.player), p.information_set, p.action, figure(p.amount)])));
  byId("exploits").replaceChildren(view.exploits.length ? places(view.exploits, "Gain") : element("p", { class: "muted" }, "Nothing to show."));
  byId("contributions").replaceChildren(places(view.contributions, "Regret"));
  byId("regret-places").hidden = !view.contributions.length;
  const theorem = { 5: "Theorem 5 always holds.", 6: "Theorem 6 holds with probability 0.95." }[view.theorem];
  setText(byId("regret-note"), view.notes.join(" ") || `${theorem} Its bound is tightest with M(σ*), and loosest with |I|.`);
  byId("regret-chart").hidden = !view.curves.length;
  if (view.curves.length) drawRegret(view.curves);
}
