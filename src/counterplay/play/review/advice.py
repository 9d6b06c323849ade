"""What a solution says at one decision, for every hand, in a shape that can be kept on disk."""

import hashlib
import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.jit.sources import digest_of_package
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.cards.table_cache import kept
from counterplay.poker.spots.spot_position import SpotPosition

RARE = 0.01  # of a range: what takes a move less often says little about the hands that take it


class Advice(NamedTuple):
    """Amounts are in big blinds, and values count from here, so that a fold is worth 0."""

    options: list[str]
    strategy: Floats  # [1326, options]
    values: Floats  # [1326, options] NaN for a hand that has none
    errors: Floats  # [1326] how much of a loss may be the solve's own

    def range_after(self, weights: Floats, move: str) -> tuple[Floats, bool]:
        """Give the range that makes a move, and whether that is a supposition.

        Where the solution hardly makes it, every hand is taken to make it now and then.
        """
        shares = self.strategy[:, self.options.index(move)]
        frequency = weights @ shares / weights.sum()
        return weights * (shares + max(RARE - frequency, 0)), bool(frequency < RARE)


def advice_at(position: SpotPosition, big_blind: float, error: float) -> Advice:
    """Take the advice from a position. `big_blind` and `error` are in the units of its values."""
    own = position.range()
    strategy = np.zeros((len(HANDS), len(own.actions)))
    values = np.full(strategy.shape, np.nan)
    strategy[own.hands] = own.strategy
    values[own.hands] = (own.values - own.given_up) / big_blind
    return Advice(list(own.actions), strategy, values, (error + 2 * own.margins()) / big_blind)


def kept_advice(question: object, solve: Callable[[], list[Advice]]) -> list[Advice]:
    """Fetch the advice for a question from the cache, or work it out and keep it."""
    name = hashlib.sha256(json.dumps([digest_of_package(), question]).encode()).hexdigest()[:32]
    arrays = kept(name, lambda: [np.array(part) for each in solve() for part in each], "reviews")
    parts = (arrays[at : at + len(Advice._fields)] for at in range(0, len(arrays), 4))
    return [Advice(a.tolist(), strategy, values, errors) for a, strategy, values, errors in parts]
