// The three cards, their costs, and what they say together.

function showCards(run) {
  MEASURES.forEach(({ key }, index) => {
    const card = byId(key);
    const exploitability = key === "exploitability";
    const [scale, unit] = exploitability ? [run.scale, run.unit] : [1, index === 1 ? "per thousand" : "per iteration"];
    const [value, crossed] = [run.history[key].at(-1) ?? null, run.crossed[key]];
    const body = exploitability && !run.exact
      ? [element("p", { class: "value" }, "Out of reach"), element("p", { class: "muted" }, "A best response needs the whole game, and this one is too large.")]
      : [
          element("p", {}, element("span", { class: "value" }, figure(value === null ? null : value * scale)), element("span", { class: "muted" }, ` ${unit}`)),
          sparkline(run.history.iterations, run.history[key], run.thresholds[key]),
          element("p", { class: "status" },
            element("span", { class: "muted" }, `Target ${figure(run.thresholds[key] * scale)}${exploitability ? ` ${unit}` : ""}`),
            crossed ? element("b", {}, `✓ Crossed at iteration ${whole(crossed)}`) : element("span", { class: "muted" }, "Above the target")),
        ];
    card.style.setProperty("--colour", `var(--series-${index})`);
    card.replaceChildren(card.querySelector("h2"), card.querySelector(".formula"), ...body);

    const cost = run.costs[key];
    const known = cost !== null && run.iteration_cost && (run.exact || !exploitability);
    setText(byId(`cost-${key}`), known ? `${duration(cost)}, or ${figure(cost / run.iteration_cost, 2)} iterations` : "–");
  });
}

function verdict(run) {
  const gap = run.history.exploitability.at(-1);
  const names = { convergence_indicator: "convergence indicator", max_regret_rate: "regret rate" };
  const early = Object.keys(names).filter((key) => run.crossed[key]).map((key) => names[key]);
  const claim = `The ${early.join(" and the ")} ${early.length > 1 ? "say" : "says"} “converged”`;
  if (!run.exact) return ["warn", early.length ? `Unknown. ${claim}, but only exploitability could prove it.` : "Unknown. Exploitability is out of reach, and the other two prove nothing."];
  if (gap === undefined) return ["", "Nothing has been measured yet."];
  const amount = `${figure(gap * run.scale)} ${run.unit}`;
  if (run.crossed.exploitability) return ["good", `Yes. A best response gains ${amount}, which is within the target.`];
  const times = `${figure(gap / run.thresholds.exploitability, 2)} times the target`;
  if (early.length) return ["warn", `Not yet, and a proxy misleads. ${claim}, but a best response still gains ${amount}: ${times}.`];
  return ["", `Not yet. A best response gains ${amount}: ${times}.`];
}

function showVerdict(run) {
  const [mood, words] = verdict(run);
  byId("verdict").className = `banner ${mood}`;
  setText(byId("verdict"), [words, ...(run.exact ? run.notes : []), run.problem ?? ""].join(" ").trim());
}
