"""Start an engine from a strategy, as if it had found that itself.

Regrets in proportion to the strategy make it the current one. They must be large enough that the
next iterations only adjust it: as large as some iterations' worth against a shaken opponent. The
constants were fitted on Leduc, Goofspiel and Bluff.
"""

import os

import numpy as np

from counterplay.engines.algorithms import rule_of
from counterplay.jit.kernels import Floats
from counterplay.model.game import Game, unmerged
from counterplay.model.treeplex import Treeplex
from counterplay.runs.loop import Run
from counterplay.runs.strategy_sources import StrategyLike, read_strategy
from counterplay.strategies.strategy import Strategy, expanded

_INERTIA = 10.0  # iterations' worth of regret
_AGE = 1.5  # iterations, times the root of how much better than uniform play it is
_IN_AVERAGE = 0.25
_TOWARDS_RESPONSE = 0.05  # for each iteration of that age
_OLDEST = 10**6


def initial_strategy(game: Game, given: StrategyLike, seed: int) -> Strategy:
    """Read a strategy to start from. `"random"` draws each row evenly from all that there are."""
    if not isinstance(given, str | os.PathLike) or str(given) != "random" or os.path.isfile(given):
        return read_strategy(game, given)
    game = unmerged(game)  # random rows do not play like suits alike
    infosets = game.form.infosets
    weights = np.random.default_rng(seed).exponential(size=infosets.size)
    return Strategy(game, infosets, infosets.normalise(weights))


def warm_start(run: Run, initial: Strategy) -> None:
    """Set a new run's tables to go on from a strategy. A minimiser only plays it first."""
    evaluator = run.game.form.evaluator
    infosets = run.game.form.infosets
    initial = initial if initial.infosets.size == infosets.size else expanded(initial)
    table = initial.probabilities.astype(float)
    uniform = infosets.uniform().astype(float)

    if (locks := run.task.locks(infosets)) is not None:  # they may make it a poor strategy
        table = locks.applied_to(table)
        uniform = locks.applied_to(uniform)

    if rule_of(run.algorithm) is not None:
        run.engine.begin_with(table)
        run.monitor.forget()
        return

    def instant(strategy: Floats, respond: bool = False) -> Floats:
        values = evaluator.action_values(strategy, respond)
        return values - infosets.spread(infosets.total(strategy * values))

    gap, worst = (
        evaluator.evaluate(each, locks).exploitability or 0.0 for each in (table, uniform)
    )
    age = int(np.clip(_AGE * (worst / max(gap, 1e-300)) ** 0.5, 1, _OLDEST))
    # Where nothing is at stake even then, a trace keeps the strategy.
    size = infosets.spread(infosets.largest(np.abs(instant((table + uniform) / 2)))) + 1e-12 * worst
    regrets = _INERTIA * size * table + _TOWARDS_RESPONSE * age * instant(table, respond=True)
    sums = _IN_AVERAGE * age * Treeplex.of(run.game).plan(table)[:-1]
    run.engine.start_from(np.maximum(regrets, 0), sums)
    run.engine.head_start = age
    run.monitor.forget()
