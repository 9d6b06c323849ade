"""The cards of a table, and which hands the lanes stand for."""

from functools import cached_property

import numpy as np

from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.cards.notation import (
    CLASS_NAMES,
    CLASS_OF,
    HAND_NAMES,
    HANDS,
    ONE_OF_EACH_CLASS,
    treat_classes_alike,
)

VECTOR = 16  # lanes of 32 bits


def padded(count: int) -> int:
    """Round up to whole vectors."""
    return -(-count // VECTOR) * VECTOR


class LaneCards:
    """A board and each seat's range.

    Before the flop a lane is a class of hands, unless a range tells suits apart. Otherwise each
    hand of a seat's range has a lane. On the first street, each lane has a strategy of its own.
    """

    def __init__(self, board: list[int], ranges: Floats) -> None:
        self.board = board
        self.ranges = ranges  # [seats, 1326]
        self.by_class = not board and treat_classes_alike(ranges)
        # For each seat, one hand of each lane.
        self.hands: list[Integers] = [
            ONE_OF_EACH_CLASS if self.by_class else np.flatnonzero(own) for own in ranges
        ]
        self.counts = np.array([len(own) for own in self.hands])
        self.width = padded(int(self.counts.max()))

    @cached_property
    def lane_of(self) -> Integers:
        """[seats, 1326] each hand's lane; 0 for one that the seat cannot hold."""
        lanes = np.zeros((len(self.hands), len(HANDS)), np.int64)
        for seat, own in enumerate(self.hands):
            lanes[seat, own] = np.arange(len(own))
        return lanes[:, ONE_OF_EACH_CLASS[CLASS_OF]].copy() if self.by_class else lanes

    @cached_property
    def combos(self) -> Floats:
        """[seats, width] how much of its range each lane holds."""
        by_seat = zip(self.lane_of, self.ranges, strict=True)
        return np.array([np.bincount(lanes, own, self.width) for lanes, own in by_seat])

    def names(self, seat: int) -> list[str]:
        """Name a seat's lanes."""
        return CLASS_NAMES if self.by_class else HAND_NAMES[self.hands[seat]].tolist()
