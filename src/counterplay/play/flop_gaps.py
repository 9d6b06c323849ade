"""Judge a flop strategy exactly, with all the cards."""

from dataclasses import dataclass
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.model.game import as_whole
from counterplay.model.rows import Layers, layers_of, profile_of
from counterplay.play.spot_at import with_target
from counterplay.poker.exact.kept_streets import EarlyInfosets
from counterplay.runs.browse import Solution, strategy_in
from counterplay.runs.result import Result, promises_equilibrium
from counterplay.runs.solver import solve, split_arguments
from counterplay.strategies.strategy import Strategy, locks_of


@dataclass(frozen=True)
class FlopGap:
    """What a flop strategy loses, if the turn and the river are then played well."""

    gap: float  # in the mean over both players, as exploitability is
    error: float | None  # the most by which it is off; None where no equilibrium is promised
    held_values: tuple[float, ...]  # each player's value when they are held to it
    free_values: tuple[float, ...]  # and when only the other is


def flop_gap(solution: Solution, **solving: Any) -> FlopGap:
    """Hold each player in turn to a quick run's flop strategy, and solve the whole spot.

    It judges a solve with `leaf_values` alike, on its first street.
    That is two solves with all cards, by default to 0.1% of the pot. `solving` goes to `solve`.
    """
    strategy = strategy_in(solution)
    if not isinstance(strategy.infosets, EarlyInfosets) or strategy.infosets.stages > 1:
        raise CounterplayError(
            "The flop gap is for a quick run, or one with leaf_values. Any other has its "
            "exploitability."
        )
    if strategy.game.players > 2:
        raise CounterplayError("The flop gap is for two seats. With three, no solve bounds a loss.")
    if refused := {"lock", "quick", "save"} & solving.keys():
        raise CounterplayError(f"flop_gap does not take {min(refused)}.")
    split_arguments(solving, "flop_gap")
    values = []
    errors = []
    for player in (0, 1):
        held = _solve_holding(strategy, player, with_target(solving, strategy.game))
        if held.stopped_by == "interrupt" or held.values is None or held.nash_conv is None:
            raise KeyboardInterrupt
        values.append(held.values)
        errors.append(held.nash_conv)
        del held  # its tables, before the next are made
    held_values = values[0][0], values[1][1]
    free_values = values[1][0], values[0][1]
    # Each player's difference is the loss of both, if payoffs have a constant sum.
    gap = (sum(free_values) - sum(held_values)) / 4
    error = sum(errors) / 2 if promises_equilibrium(strategy.game) else None
    return FlopGap(max(gap, 0.0), error, held_values, free_values)


def _solve_holding(strategy: Strategy, player: int, solving: dict[str, Any]) -> Result:
    locks = locks_of(strategy)
    own_locks = layers_of(profile_of(locks.shorthand)) if locks else []
    lock = Layers([*own_locks, {player: dict(strategy[player])}])
    return solve(as_whole(strategy.game), lock=lock, **solving)
