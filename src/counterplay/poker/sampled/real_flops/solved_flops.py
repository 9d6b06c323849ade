"""What the flops that were solved with real cards have shown. A run file holds this."""

from typing import NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Integers, Singles
from counterplay.model.storage import Arrays, State, stored
from counterplay.poker.cards.notation import CLASS_NAMES

_BY_CLASS = 2, len(CLASS_NAMES)  # out of position, and in


class SolvedFlops(NamedTuple):
    """Arrays go by flop. Those past `in_force` are of a round that is not finished."""

    lines: Integers  # as `FlopLines` numbers them
    numbers: Integers  # among the flops of that line
    gaps: Singles  # [flops, 2, classes] the real value less the buckets', as a share of the pot
    weights: Singles  # the same: how likely the class meets the flop; 0 if it was left out
    in_force: int = 0
    rounds: int = 0  # that are finished
    since: int = 0  # the iteration at which the last of those was
    is_settled: bool = False

    @classmethod
    def none(cls) -> "SolvedFlops":
        """Give those of a new run."""
        by_class = np.zeros((0, *_BY_CLASS), np.float32)
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), by_class, by_class)

    def plus(self, line: int, number: int, gaps: Singles, weights: Singles) -> "SolvedFlops":
        """Add one flop to the round. They are kept in order, whichever was solved first."""
        pending = zip(self.lines[self.in_force :], self.numbers[self.in_force :], strict=True)
        place = self.in_force + sum(other < (line, number) for other in pending)
        return self._replace(
            lines=np.insert(self.lines, place, line),
            numbers=np.insert(self.numbers, place, number),
            gaps=np.insert(self.gaps, place, gaps, axis=0),
            weights=np.insert(self.weights, place, weights, axis=0),
        )

    def store(self) -> Arrays:
        """Give the arrays for a run file."""
        return {
            "flop_lines": np.array([self.lines, self.numbers]),
            "flop_gaps": self.gaps,
            "flop_weights": self.weights,
            "flop_rounds": np.array(self[4:], np.int64),
        }

    @classmethod
    def stored_in(cls, arrays: State, lines: int) -> "SolvedFlops":
        """Read what `store` has written, for a table with so many lines to the flop."""
        count = np.shape(arrays["flop_lines"])[-1]
        own, numbers = stored(arrays, "flop_lines", (2, count), np.int64, 0).astype(np.int64)
        gaps = stored(arrays, "flop_gaps", (count, *_BY_CLASS), np.float32)
        weights = stored(arrays, "flop_weights", (count, *_BY_CLASS), np.float32, 0)
        in_force, rounds, since, is_settled = stored(
            arrays, "flop_rounds", (4,), np.int64, 0
        ).tolist()
        if own.max(initial=-1) >= lines or in_force > count:
            raise CounterplayError("its real flops do not fit the game")
        by_class = gaps.astype(np.float32), weights.astype(np.float32)
        return cls(own, numbers, *by_class, in_force, rounds, since, bool(is_settled))
