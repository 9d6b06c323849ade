"""Judge a strategy by random plays, where no exact answer is in reach."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from counterplay import progress
from counterplay.engines.algorithms import resolve
from counterplay.engines.sampling.sampler import Sampler
from counterplay.engines.sampling.walk import REGRET, SUM
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.evaluator import Evaluation, best_actions
from counterplay.model.game import Game, unmerged
from counterplay.model.rows import PartialProfile
from counterplay.research.policy_plays import PolicyPlays
from counterplay.runs.limits import Limits
from counterplay.runs.loop import Run
from counterplay.runs.strategy_sources import StrategyLike, read_source
from counterplay.specs import whole_number
from counterplay.strategies.strategy import (
    Strategy,
    UnaskedStrategy,
    check_whole,
    expanded,
    warn_of_missing_rows,
)

_DOUBT = 0.05  # how often a bound may fail


class _Mean(NamedTuple):
    value: float
    error: float  # its standard error


def evaluate_by_plays(game: Game, strategy: StrategyLike, plays: int, seed: int) -> Evaluation:
    """Estimate each player's value from `plays` plays, and bound exploitability from below.

    For the bound, each player learns against the others for as many iterations. What that gains in
    new plays is no more than a best response gains.
    """
    plays = whole_number("plays", plays, 2, 10**9)
    game = unmerged(game)
    given = read_source(game, strategy)
    if isinstance(given, Strategy):
        check_whole(given)
    unasked = isinstance(given, UnaskedStrategy) and given.game.form is game.form
    policy = PolicyPlays(given) if unasked else None
    if isinstance(given, Strategy) and _is_another_form(given.game, game):
        given = given.to_dict()
    unseen = np.log(game.players / _DOUBT) / plays  # how likely an outcome may be that no play met

    values: list[_Mean] = []
    gains: list[float] = []
    for player in range(game.players):
        if policy is None:
            run, sampler = _holding(game, given, seed + player)
            before = _mean(sampler.payoffs(player, plays, _stream(seed, player, 0)))
        else:
            run, sampler = _holding(policy.game_of(player), None, seed + player)
            before = _mean(policy.payoffs(player, plays, _stream(seed, player, 0)))
        if player == 0 and given is not None and not isinstance(given, Strategy):
            rows = len(sampler.locks.infosets) if sampler.locks else 0
            warn_of_missing_rows(rows, len(sampler.infosets()))
        seat = player if policy is None else 0
        _learn_a_response(run, sampler, seat, plays)
        after = _mean(sampler.payoffs(seat, plays, _stream(seed, player, 1)))

        # One-sided, and shared out so that all players' bounds hold together.
        margin = ndtri(1 - _DOUBT / game.players) * np.hypot(before.error, after.error)
        margin += unseen * game.form.facts.payoff_range
        values.append(before)
        gains.append(max(float(after.value - before.value - margin), 0.0))
    return Evaluation(
        values=tuple(mean.value for mean in values),
        gains=None,
        values_ci95=tuple(1.96 * mean.error for mean in values),
        exploitability_floor=sum(gains) / len(gains),
    )


def _is_another_form(first: Game, second: Game) -> bool:
    return first.name == second.name and first.form.kind != second.form.kind


def _learn_a_response(run: Run, sampler: Sampler, player: int, iterations: int) -> None:
    """Leave the sampler with a pure strategy for `player`, learnt against the others' play."""
    for walk in sampler.walks:
        walk.state["frozen"] = ~(1 << player)
    infosets = sampler.infosets()
    table = sampler.table[: infosets.size]
    table[:, SUM] = 0
    table[infosets.spread(infosets.owner == player), REGRET] = 0

    def report() -> None:
        progress.report(f"Learning a response: {sampler.iterations:,} of {iterations:,} plays")

    run.loop(Limits(iterations=iterations), None, report)

    infosets = sampler.infosets()  # a table that grows has met more by now
    table = sampler.table[: infosets.size]
    own = infosets.spread(infosets.owner == player)
    table[own, REGRET] = best_actions(infosets, table[:, REGRET])[own]


def _mean(batches: Iterable[Floats]) -> _Mean:
    """Sums are taken round the first payoff, so that a large constant costs no accuracy."""
    count = 0
    centre = total = squares = 0.0
    for payoffs in batches:
        centre = centre if count else float(payoffs[0])
        count += len(payoffs)
        total += float((payoffs - centre).sum())
        squares += float(np.square(payoffs - centre).sum())
    variance = max(squares - total**2 / count, 0.0) / (count - 1)
    return _Mean(centre + total / count, (variance / count) ** 0.5)


def _stream(*parts: int) -> int:
    return int(np.random.SeedSequence(parts).generate_state(1, np.uint64)[0])


def _holding(game: Game, given: Strategy | PartialProfile | None, seed: int) -> tuple[Run, Sampler]:
    """Make a sampler whose current strategy is the one given, and uniform where that has no row."""
    rows = None if isinstance(given, Strategy) else given
    settings = Settings(seed=seed, measure_every=0)
    algorithm = resolve("os(baseline=true)", None)
    run = Run(Task(game, algorithm, settings, game.form.spelt_out(rows or {})))
    sampler = run.engine
    assert isinstance(sampler, Sampler)
    if sampler.locks and sampler.locks.forbids:
        raise CounterplayError("In a strategy, the probabilities of each row must sum to 1.")
    sampler.walks[0].locked[:] = False  # the rows have their probabilities; freezing holds them
    if isinstance(given, Strategy):
        given = expanded(given)
        if given.game.form.facts.identity != game.form.facts.identity:
            raise CounterplayError(
                f"The strategy belongs to another game ({given.game.name}) than this {game.name}."
            )
        sampler.source.adopt(given.infosets)
        sampler.fit_table()
        sampler.table[: given.infosets.size, REGRET] = given.probabilities
    return run, sampler
