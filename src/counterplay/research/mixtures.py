"""The one strategy that equals a lottery over several."""

from collections.abc import Iterable

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.formats.openspiel import is_policy
from counterplay.model.game import as_whole
from counterplay.model.treeplex import Treeplex
from counterplay.runs.browse import Solution, strategy_in
from counterplay.runs.strategy_sources import read_strategy
from counterplay.strategies.strategy import Strategy, expanded
from counterplay.text import shorten


def mix(strategies: Iterable[Solution], weights: Iterable[float] | None = None) -> Strategy:
    """Give the strategy of players who each draw one of `strategies` for a whole game.

    Each draws alone, by `weights`, which are scaled to sum to 1 and equal by default. This is not
    the mean of the rows: at each decision a part counts by how often it leads the player there.
    """
    given = list(strategies)
    try:
        shares = np.ones(len(given)) if weights is None else np.array(list(weights), float)
    except (TypeError, ValueError):
        shares = np.zeros(0)
    # A linear program's weights can be a rounding error below 0.
    if shares.shape != (len(given),) or not 0 < shares.sum() < np.inf or shares.min() < -1e-9:
        raise CounterplayError(
            f"Give some strategies, and a weight of at least 0 for each. There are {len(given)}, "
            f"and the weights are {shorten(str(shares.tolist()))}."
        )
    # A policy may not say which game it is for, or may be for an equal one, so others go first.
    own = {n: strategy_in(each) for n, each in enumerate(given) if not is_policy(each)}
    known = [*own.values()] or [strategy_in(max(given, key=lambda each: hasattr(each, "game")))]
    whole = as_whole(known[0].game)
    parts = [expanded(read_strategy(whole, own.get(n, each))) for n, each in enumerate(given)]
    game = parts[0].game
    plex = Treeplex.of(game)
    infosets = plex.infosets
    plan = np.zeros(infosets.size)
    rows = np.zeros(infosets.size)
    for share, part in zip(np.maximum(shares, 0) / shares.sum(), parts, strict=True):
        table = part.probabilities.astype(float)
        plan += share * plex.plan(table)[:-1]
        rows += share * table
    reached = infosets.spread(infosets.total(plan) > 0)
    return Strategy(game, infosets, infosets.normalise(np.where(reached, plan, rows)))
