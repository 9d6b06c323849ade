"""Where every hand stands on every board, by E[HS²] (Johanson, 2007).

HS is taken on the river, and its square is averaged over the cards to come, which favours draws.
Tables hold the root of that mean in 16 bits, and then its percentile among all hands and boards
of the round, in 240 levels. Any number of buckets up to that is cut from the same table.
"""

import math
import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from counterplay import progress
from counterplay.jit.kernels import Integers, kernel
from counterplay.poker.bucketing.buckets import (
    LEVELS,
    Buckets,
    BucketTable,
    Bytes,
    bucket_table,
    find_board,
)
from counterplay.poker.cards.hand_ranks import CARD_MASKS, HAND_MASKS
from counterplay.poker.cards.notation import CLASS_OF, HANDS
from counterplay.poker.cards.strength import points, ranked_hands
from counterplay.poker.cards.symmetry import distinct_boards
from counterplay.poker.cards.table_cache import kept
from counterplay.poker.table.hand_state import BOARD_SIZES, FLOP, RIVER, TURN

_BATCH = 1000  # boards, between two looks at Ctrl-C
_building = threading.Lock()


@dataclass(frozen=True)
class PercentileBuckets(Buckets):
    """Equally likely buckets, from the weakest hands to the strongest."""

    count: int

    @property
    def identity(self) -> object:
        return self.count

    def table(self) -> BucketTable:
        buckets = np.tile(np.arange(LEVELS) * self.count // LEVELS, (3, 1))
        return bucket_table(
            percentiles() if self.count > 1 else _one_level(), buckets, np.ones((3, LEVELS))
        )


def _one_level() -> Bytes:
    """With one bucket, all hands after the flop may stand level, and nothing need be computed."""
    boards = sum(len(distinct_boards(size)[0]) for size in BOARD_SIZES)
    levels = np.zeros((boards, len(HANDS)), np.uint8)
    levels[0] = CLASS_OF
    return levels


def percentiles() -> Bytes:
    """Fetch the levels from the cache, or compute them once."""
    with _building:
        return _percentiles()


@cache
def _percentiles() -> Bytes:
    return kept("percentiles-v1", _compute)[0]


def even_split(mass: np.ndarray, count: int) -> Integers:
    """The bucket of each of some rising values: the one that holds the middle of its mass."""
    return np.minimum((mass.cumsum() - mass / 2) / mass.sum() * count, count - 1).astype(np.int64)


def _batches(count: int, start: int, share: int) -> Any:
    for first in range(0, count, _BATCH):
        progress.report(f"Computing buckets, once: {start + share * first // count}%")
        yield slice(first, first + _BATCH)


def _compute() -> list[np.ndarray]:
    boards, copies = zip(*map(distinct_boards, BOARD_SIZES), strict=True)
    roots = [np.zeros((len(own), len(HANDS)), np.uint16) for own in boards]
    for batch in _batches(len(boards[RIVER]), 0, 75):
        roots[RIVER][batch] = 32 * points(ranked_hands(boards[RIVER][batch]))
    for street, start, share in ((TURN, 75, 15), (FLOP, 90, 2)):
        later = boards[street + 1], roots[street + 1], 50 - BOARD_SIZES[street]
        for batch in _batches(len(boards[street]), start, share):
            _average(
                boards[street][batch], *later, np.empty(len(HANDS), np.int64), roots[street][batch]
            )

    first_board = np.cumsum([0, *map(len, boards)])
    levels = np.empty((first_board[-1], len(HANDS)), np.uint8)
    levels[0] = CLASS_OF
    for street in (FLOP, TURN, RIVER):
        mass = np.zeros(1 << 16, np.int64)
        _weigh(boards[street], copies[street], roots[street], mass)
        level_of = even_split(mass, LEVELS).astype(np.uint8)
        for batch in _batches(len(boards[street]), *((92, 8) if street == RIVER else (92, 0))):
            levels[first_board[street] : first_board[street + 1]][batch] = level_of[
                roots[street][batch]
            ]

    return [levels]


@kernel
def _average(
    boards: Integers,
    later_boards: Integers,
    later: np.ndarray,
    cards: int,
    squares: Integers,
    roots: np.ndarray,
) -> None:
    """The root mean square over the next card. A hand that holds that card counts 0 there."""
    for board in range(len(boards)):
        for hand in range(len(HANDS)):
            squares[hand] = 0
        for card in CARD_MASKS:
            if not boards[board] & card:
                row, columns = find_board(later_boards, boards[board] | card)
                for hand in range(len(HANDS)):
                    root = np.int64(later[row, columns[hand]])
                    squares[hand] += root * root
        for hand in range(len(HANDS)):
            roots[board, hand] = int(math.sqrt(squares[hand] / cards) + 0.5)


@kernel
def _weigh(boards: Integers, copies: Integers, roots: np.ndarray, mass: Integers) -> None:
    for board in range(len(boards)):
        for hand in range(len(HANDS)):
            mass[roots[board, hand]] += 0 if boards[board] & HAND_MASKS[hand] else copies[board]
