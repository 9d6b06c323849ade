"""What a solution says at one decision, for every hand, in a shape that can be kept on disk."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.cards.table_cache import kept_answer
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.ranges_along import Arrival
from counterplay.poker.reading.solution import PokerSolution

RARE = 0.01  # of a range: what takes a move less often says little about the hands that take it


class Advice(NamedTuple):
    """Amounts are in big blinds, and values count from here, so that a fold is worth 0."""

    options: list[str]
    strategy: Floats  # [1326, options]
    values: Floats  # [1326, options] NaN for a hand that has none
    errors: Floats  # [1326] how much of a loss may be the solve's own
    equity: Floats  # [1326]

    def range_after(self, weights: Floats, move: str) -> tuple[Floats, bool]:
        """Give the range that makes a move, and whether that is a supposition."""
        return range_after(weights, self.strategy[:, self.options.index(move)])


def range_after(weights: Floats, shares: Floats) -> tuple[Floats, bool]:
    """Where the solution hardly makes a move, every hand is supposed to make it now and then."""
    frequency = weights @ shares / weights.sum()
    arrival = Arrival(weights).then(shares + max(RARE - frequency, 0))
    return arrival.supposed, bool(frequency < RARE)


def advice_at(
    solution: PokerSolution, position: PokerPosition, big_blind: float, least_error: float = 0
) -> Advice:
    """Take the advice from a position. `least_error` is in big blinds, each worth `big_blind`."""
    own = position.range()
    strategy = np.zeros((len(HANDS), len(own.actions)))
    values = np.full(strategy.shape, np.nan)
    equity = np.full(len(HANDS), np.nan)
    strategy[own.hands] = own.strategy
    values[own.hands] = (own.values - own.given_up) / big_blind
    equity[own.hands] = own.equity
    errors = np.maximum(solution.errors(position) / big_blind, least_error)
    return Advice(list(own.actions), strategy, values, errors, equity)


def kept_advice(question: object, solve: Callable[[], list[Advice]]) -> list[Advice]:
    """Fetch the advice for a question from the cache, or work it out and keep it."""
    arrays = kept_answer(
        "reviews", question, lambda: [np.array(part) for each in solve() for part in each]
    )
    size = len(Advice._fields)
    parts = (arrays[at : at + size] for at in range(0, len(arrays), size))
    return [Advice(options.tolist(), *rest) for options, *rest in parts]
