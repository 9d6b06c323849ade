"""What it costs a player to be held to a lock."""

from dataclasses import dataclass
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.model.locks import Locks
from counterplay.runs.browse import Solution, strategy_in
from counterplay.runs.result import Result, promises_equilibrium
from counterplay.runs.run_file import solution_of
from counterplay.runs.solver import solve
from counterplay.strategies.strategy import Strategy, check_whole, locks_of


@dataclass(frozen=True)
class LockCost:
    """Each player's value with the locks and without them. A negative cost is a gain."""

    costs: tuple[float, ...]
    error: float | None  # the most by which a cost is off; None where no equilibrium is promised
    locked_values: tuple[float, ...]
    free_values: tuple[float, ...]
    player: int | None = None  # the one who is locked, unless several are
    cost: float | None = None  # to that player
    risk: float | None = None  # of two: what the other then loses to a reply that ignores the lock


def lock_cost(solution: Solution, **solving: Any) -> LockCost:
    """Solve a locked run's game again without its locks, and give what they cost each player.

    The values of forbidden actions cannot say that, since nobody has learnt to answer them.
    The result has `costs` by player, and their `error`. If one player is locked, `cost` is theirs,
    and `risk` is what the other loses by exploiting it, should the locked player adapt.
    `solving` goes to `solve`. By default the target is the locked run's own exploitability.
    """
    strategy = strategy_in(solution := solution_of(solution))  # type: ignore[assignment]
    check_whole(strategy)
    game = strategy.game
    if (locks := locks_of(strategy)) is None:
        raise CounterplayError(f"This solution of {game.name} has no locks.")
    locked = game.form.evaluator.evaluate(strategy.probabilities, locks)
    if not {"target", "iterations", "seconds", "nodes"} & solving.keys():
        finest = 1e-6 * game.form.facts.payoff_range
        gap = (solution if isinstance(solution, Result) else locked).exploitability
        solving |= {"target": max(gap or 0.0, finest), "iterations": 100_000}
    free = solve(game, **solving)
    if free.values is None or free.nash_conv is None or locked.nash_conv is None:
        raise CounterplayError("The solve without the locks was stopped before it was measured.")
    error = free.nash_conv + locked.nash_conv if promises_equilibrium(game) else None
    if isinstance(solution, Result) and solution.nash_conv is not None and error is not None:
        error = free.nash_conv + solution.nash_conv  # a restricted response is no best one
    return _cost(strategy, locked.values, free.values, error, _locked_players(strategy, locks))


def cost_between(locked: Result, free: Result, players: set[int]) -> LockCost:
    """Give what locks on some players cost, where both solves are at hand."""
    if locked.values is None or free.values is None:
        raise CounterplayError("A solve was stopped before it was measured.")
    error = None
    exact = locked.game.form.evaluator.exact and promises_equilibrium(locked.game)
    if exact and locked.nash_conv is not None and free.nash_conv is not None:
        error = locked.nash_conv + free.nash_conv
    return _cost(locked.strategy, locked.values, free.values, error, players)


def _cost(
    strategy: Strategy,
    locked: tuple[float, ...],
    free: tuple[float, ...],
    error: float | None,
    players: set[int],
) -> LockCost:
    costs = tuple(high - low for high, low in zip(free, locked, strict=True))
    if len(players) != 1:
        return LockCost(costs, error, locked, free)
    (player,) = players
    risk = None
    if error is not None and not strategy.infosets.refusal:
        gains = strategy.game.form.evaluator.evaluate(strategy.probabilities).gains
        risk = None if gains is None else max(gains[player] - costs[player], 0.0)
    return LockCost(costs, error, locked, free, player, costs[player], risk)


def _locked_players(strategy: Strategy, locks: Locks) -> set[int]:
    if locks.shorthand:
        return {row.player for row in locks.shorthand}
    infosets = strategy.infosets
    return set(infosets.owner[infosets.first.searchsorted(locks.cells, "right") - 1].tolist())
