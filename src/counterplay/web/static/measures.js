// The three cards, their costs, and what they say together.

function crossing([above, within]) {
  if (within - above === 1) return `✓ Last crossed at iteration ${whole(within)}`;
  return `✓ Last crossed between iterations ${whole(above)} and ${whole(within)}`;
}

function showCards(run) {
  const measuredAt = run.history.iterations.at(-1);
  MEASURES.forEach(({ key }, index) => {
    const card = byId(key);
    const exploitability = key === "exploitability";
    const [scale, unit] = exploitability ? [run.scale, run.unit] : [1, index === 1 ? "per thousand" : "per iteration"];
    const [value, crossed] = [run.history[key].at(-1) ?? null, run.crossings[key]];
    const body = exploitability && !run.exact
      ? [element("p", { class: "value" }, "Out of reach"), element("p", { class: "muted" }, run.quick ? "A quick run has only some of the cards." : "A best response needs the whole game, and this one is too large.")]
      : [
          element("p", {}, element("span", { class: "value" }, amount(value === null ? null : value * scale)), muted(` ${unit}${measuredAt ? `, at iteration ${whole(measuredAt)}` : ""}`)),
          sparkline(run.history.iterations, run.history[key], run.thresholds[key]),
          element("p", { class: "status" },
            muted(`Target ${figure(run.thresholds[key] * scale)}${exploitability ? ` ${unit}` : ""}`),
            crossed ? element("b", {}, crossing(crossed)) : muted(value === null ? "Not measured yet" : "Above the target")),
        ];
    card.style.setProperty("--colour", `var(--series-${index})`);
    card.replaceChildren(card.querySelector("h2"), card.querySelector(".formula"), ...body);

    const cost = run.costs[key];
    const known = cost !== null && run.iteration_cost && (run.exact || !exploitability);
    setText(byId(`cost-${key}`), known ? `${duration(cost)}, or ${figure(cost / run.iteration_cost, 2)} iterations` : "–");
  });
}

// A seated spot's gain is sampled, and so is a pair.
function sampledVerdict(run) {
  if (!run.gain) return ["", "Nothing has been measured yet."];
  const [low, high] = run.gain.map((gain) => figure(Math.max(gain, 0) * run.scale));
  const gain = `A seat gains between ${low} and ${high} ${run.unit} by changing its play on the first street, as the mean over the seats, at iteration ${whole(run.history.iterations.at(-1))}.`;
  const within = run.gain[1] <= run.thresholds.exploitability;
  const pricing = run.activity ? ` It is now at ${run.activity}.` : "";
  return ["", `${gain} That is ${within ? "within" : "above"} the target of ${figure(run.thresholds.exploitability * run.scale)}.${pricing}`];
}

function verdict(run) {
  if (run.estimated) return sampledVerdict(run);
  const gap = run.history.exploitability.at(-1);
  const names = { convergence_indicator: "convergence indicator", max_regret_rate: "regret rate" };
  const early = Object.keys(names).filter((key) => run.crossed[key]).map((key) => names[key]);
  const claim = `The ${early.join(" and the ")} ${early.length > 1 ? "say" : "says"} “converged”`;
  if (!run.exact) return ["warn", early.length ? `Unknown. ${claim}, but only exploitability could prove it.` : "Unknown. Exploitability is out of reach, and the other two prove nothing."];
  if (gap === undefined) return ["", "Nothing has been measured yet."];
  const gain = `${amount(gap * run.scale)} ${run.unit}${run.players.length > 1 ? ", as the mean over the players," : ""} at iteration ${whole(run.history.iterations.at(-1))}`;
  if (run.crossed.exploitability) return ["good", `Yes. A best response gains ${gain}, which is within the target.`];
  const times = run.thresholds.exploitability ? `${figure(gap / run.thresholds.exploitability, 2)} times the target` : "above the target of 0";
  if (early.length) return ["warn", `Not yet, and a proxy misleads. ${claim}, but a best response still gains ${gain}: ${times}.`];
  return ["", `Not yet. A best response gains ${gain}: ${times}.`];
}

store.onChange((run) => {
  const [mood, words] = verdict(run);
  const locked = run.locked ? ["That response leaves the locked decisions as they are."] : [];
  byId("verdict").className = `banner ${mood}`;
  setText(byId("verdict"), [words, ...locked, ...(run.exact || run.quick || run.estimated ? run.notes : []), run.problem ?? ""].join(" ").trim());
  if (store.tab === "convergence") showCards(run);
});
