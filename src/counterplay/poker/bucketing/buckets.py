"""Buckets of hands, as a value that a game is given. Another kind is one more subclass."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.jit.kernels import Floats, Integers, inline, kernel
from counterplay.jit.search import count_up_to
from counterplay.poker.cards.notation import CLASS_NAMES, HAND_IMAGES, HANDS
from counterplay.poker.cards.symmetry import canonical, distinct_boards
from counterplay.poker.table.hand_state import BOARD_SIZES, FLOP, PREFLOP

Bytes = NDArray[np.uint8]
Columns = NDArray[np.uint16]
LEVELS = 240
_IMAGES = HAND_IMAGES.astype(np.uint16)


class BucketTable(NamedTuple):
    """What kernels look a hand's bucket up in, by way of its *level* on the board.

    Levels take long to compute, so one table of them can serve several numbers of buckets.
    """

    boards: Integers  # those that differ by more than suits, in order, street after street
    first_board: Integers  # [streets + 1]
    levels: Bytes  # [boards, 1326]; before the flop, a hand's class
    bucket: Bytes  # [streets, 256] of each level
    counts: Integers  # [streets] the buckets on each
    standing: Floats  # [streets, 256] the share of all hands that lie below the middle of a bucket


class Buckets(ABC):
    """A way to group hands after the flop. Before it, each of the 169 classes is a bucket."""

    count: int  # on each later street
    prefix = ""  # of their names, so that a table for one kind is never read as another's

    @property
    @abstractmethod
    def identity(self) -> object:
        """JSON that differs if the buckets do. Stored runs depend on it, and on their numbering."""

    @abstractmethod
    def table(self) -> BucketTable:
        """Compute the table, or fetch it from the cache."""

    def likeness(self, street: int) -> Floats | None:
        """[buckets, buckets] how far each takes on another's average play; None if not at all."""
        return None


@inline
def find_board(boards: Integers, board: int) -> tuple[int, Columns]:
    """Find a board's row among the distinct `boards`, and each hand's column in that row."""
    ordered, renaming = canonical(board)
    return count_up_to(boards, ordered - 1), _IMAGES[renaming]


@inline
def levels_on(table: BucketTable, street: int, board: int) -> tuple[Bytes, Columns]:
    """Find a board's row of levels, and each hand's column in it."""
    first = table.first_board[street]
    row, columns = find_board(table.boards[first : table.first_board[street + 1]], board)
    return table.levels[first + row], columns


def bucket_table(levels: Bytes, buckets: Integers, sizes: np.ndarray) -> BucketTable:
    """Make a table from each later street's bucket for each level, and the hands in each level.

    Buckets go from the weakest hands to the strongest.
    """
    bucket = np.zeros((4, 256), np.uint8)
    bucket[PREFLOP] = np.arange(256)
    bucket[FLOP:, : buckets.shape[1]] = buckets
    standing = np.ones((4, 256))  # before the flop no hand is hopeless
    for street, own in enumerate(buckets, FLOP):
        shares = np.bincount(own, sizes[street - FLOP], 256) / sizes[street - FLOP].sum()
        standing[street] = shares.cumsum() - shares / 2
    counts = np.array([len(CLASS_NAMES), *buckets.max(axis=1) + 1])
    boards = [distinct_boards(size)[0] for size in BOARD_SIZES]
    first_board = np.cumsum([0, *map(len, boards)])
    return BucketTable(np.concatenate(boards), first_board, levels, bucket, counts, standing)


def one_hand_for_each_bucket(table: BucketTable) -> BucketTable:
    """Give a table for the empty board in which the n-th hand has the n-th bucket on any street."""
    levels = np.minimum(np.arange(len(HANDS)), table.counts[:, None] - 1).astype(np.uint8)
    same = np.tile(np.arange(256, dtype=np.uint8), (4, 1))
    return table._replace(
        boards=np.zeros(4, np.int64), first_board=np.arange(5), levels=levels, bucket=same
    )


def buckets_on(table: BucketTable, street: int, boards: Integers) -> Integers:
    """[boards, 1326] give every hand's bucket, on boards that are masks."""
    buckets = np.empty((len(boards), len(HANDS)), np.int64)
    _look_up(table, street, boards, buckets)
    return buckets


@kernel
def _look_up(table: BucketTable, street: int, boards: Integers, buckets: Integers) -> None:
    for row in range(len(boards)):
        levels, columns = levels_on(table, street, boards[row])
        for hand in range(len(HANDS)):
            buckets[row, hand] = table.bucket[street, levels[columns[hand]]]
