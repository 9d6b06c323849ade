"""When a run stops."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.evaluator import best_actions
from counterplay.model.game import Game
from counterplay.specs import whole_number
from counterplay.text import plain_number

NEVER = 2**62
# A strategy can be within the usual target and still unreadable: a hand that is all but indifferent
# costs nothing however it is played, and so stays mixed. Where it takes only a moment, a run with
# no target of its own therefore goes on, to this share of the usual one.
_REFINEMENT = 1e-3
_MOMENT = 0.1  # estimated seconds
_MOST_REFINED = 2000  # iterations
_WALKS_FOR_A_CRISP_CHART = 6_000_000  # the same for a sampled spot without later betting
_UNIT = re.compile(r"(mbb(?:/[gh])?|%|)$", re.IGNORECASE)


@dataclass
class Limits:
    """Whichever is reached first. The counts are totals for the run; seconds count from now."""

    target: float | None = None  # an exploitability, in payoff units
    iterations: int | None = None
    seconds: float | None = None
    nodes: int | None = None
    # Up to this iteration, a run that has met its target goes on to a far finer one.
    refine_until: int | None = None
    until_priced: bool = False  # the target counts only once real flops have settled the values

    def __post_init__(self) -> None:
        if self.refine_until is not None:
            self.refine_until = whole_number("refine_until", self.refine_until, 0)
        if self.iterations is not None:
            self.iterations = whole_number("iterations", self.iterations, 0)
        if self.nodes is not None:
            self.nodes = whole_number("nodes", self.nodes, 0)
        for name in ("seconds", "target"):
            value = getattr(self, name)
            if value is not None and not (hasattr(value, "__float__") and 0 <= value < 1e300):
                raise CounterplayError(f"{name} must be a number of at least 0, not {value!r}.")
            setattr(self, name, None if value is None else float(value))

    @property
    def given(self) -> bool:
        """Whether any limit is set."""
        return self != Limits()

    def wants_more(self, iterations: int, exploitability: float) -> bool:
        """Tell whether a run that is within its target should still go on."""
        cheap = iterations < (self.refine_until or 0)
        return cheap and exploitability > _REFINEMENT * (self.target or 0)


def _amount_and_unit(target: str) -> tuple[float, str]:
    text, unit, *_ = _UNIT.split(target.strip()[:100], maxsplit=1)
    if (amount := plain_number(text)) is None or amount < 0:
        raise CounterplayError(f"Cannot read the target {target!r}. Write 0.001, 1mbb or 0.3%.")
    return amount, unit


def check_target(target: float | str | None) -> None:
    """Refuse a target that is wrong for any game."""
    Limits(_amount_and_unit(target)[0] if isinstance(target, str) else target)


def parse_target(target: float | str | None, game: Game) -> float | None:
    """An exploitability in payoff units, from `0.001`, `1mbb` or `0.3%` of the pot."""
    if not isinstance(target, str):
        return target
    amount, unit = _amount_and_unit(target)
    if not unit:
        return amount
    traits = game.traits
    name, size, parts = (
        ("pot", traits.pot, 100) if unit == "%" else ("big blind", traits.big_blind, 1000)
    )
    if size is None:
        raise CounterplayError(
            f"{game.name} has no {name}, so give the target in payoff units, like 0.001."
        )
    return amount * size / parts


def usual_target(game: Game, sampled: bool, average: Callable[[], Floats] | None = None) -> float:
    """What counts as converged if the user does not say; a sampler stops at a looser one.

    It is a share of the payoff range. One huge payoff that good play avoids would make that
    meaningless, so given the average strategy it is also at most a share of what is at stake.
    """
    if game.form.estimator is not None:
        return game.form.estimator.usual_target
    traits = game.traits
    whole = game.form.whole

    def share(of_range: float, of_stake: float) -> float:
        target = of_range * whole.payoff_range
        if average is None or target <= of_stake * whole.payoff_step:
            return target
        return min(target, of_stake * max(whole.payoff_step, _stake(game, average())))

    if game.form.approximation is not None:
        target = game.form.approximation.target
    elif traits.pot is not None:
        target = 0.003 * traits.pot
    else:
        target = share(1e-5, 1e-3) if traits.big_blind is None else 0.001 * traits.big_blind
    return max(target, share(1e-3, 0.03)) if sampled else target


def _stake(game: Game, average: Floats) -> float:
    """What players would lose by always taking their likeliest action."""
    return (
        game.form.evaluator.evaluate(best_actions(game.form.infosets, average)).exploitability
        or 0.0
    )


def refining_iterations(game: Game) -> int:
    """Count the full traversals that a run without limits does even if it is on target."""
    if game.form.approximation is not None:
        return game.form.approximation.least_iterations
    return min(int(_MOMENT / max(game.form.iteration_seconds, 1e-9)), _MOST_REFINED)


def default_limits(game: Game, sampled: bool, iterations: int, nodes: int) -> Limits:
    """A target, and a bound on further work wherever it may never be reached."""
    if (estimator := game.form.estimator) is not None:
        crisp = _WALKS_FOR_A_CRISP_CHART // game.players if estimator.whole_game else None
        return Limits(
            estimator.usual_target, nodes=nodes + 2 * 10**10, refine_until=crisp, until_priced=True
        )
    if not game.form.evaluator.exact:
        return Limits(seconds=game.form.patience, nodes=nodes + 10**8)
    target = usual_target(game, sampled)
    if sampled:
        return Limits(target, nodes=nodes + 10**9)
    promised = game.players <= 2 and game.form.facts.constant_sum
    most = iterations + (10**7 if promised else 10**5)
    return Limits(target, iterations=most, refine_until=refining_iterations(game))
