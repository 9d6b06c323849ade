// The solver's terms.

import { h } from "../core/dom.js";

const TERMS = {
  "Information set, I":
    "All that a player has seen and done. They must act alike in every situation that looks the same.",
  "Counterfactual value": "An action's payoff, weighted by how likely chance and the others are to lead there.",
  "Regret, R": "How much more an action would have earned than what was played, summed over T iterations.",
  "Current strategy, σ": "Actions in proportion to their positive regret. It may circle for ever.",
  "Average strategy, σ̄": "The mean of all current strategies, weighted by reach, w. This is the one that converges.",
  Reach: "How much of a hand a player's own moves bring to a place. “How often met” counts chance and the others too.",
  "Best response, BR": "The most that a player can earn once they know the others' strategy.",
  "Total variation, TV": "The share of probability that has moved to other actions.",
  "mbb/g": "Thousandths of a big blind per game. In Kuhn and Leduc the ante counts as the big blind.",
  "Node, hand, traversal":
    "A history entered; a deal covered; one visit to every node for each player. At any speed, samplers get the same nodes.",
};

export const glossary = () =>
  h(
    "section.panel#glossary",
    h("h2", "Glossary"),
    h(
      "dl.glossary",
      Object.entries(TERMS).map(([term, meaning]) => h("div", h("dt", term), h("dd", meaning))),
    ),
  );
