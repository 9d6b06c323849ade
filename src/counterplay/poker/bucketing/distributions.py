"""Buckets of hands whose equity is distributed alike.

k-means groups the hands' `equity_profiles` into 240 levels on each street, once. Fewer buckets come
from merging the nearest levels. Everything is whole numbers, so all machines find the same buckets.
"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from counterplay import progress
from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.bucketing.buckets import LEVELS, Buckets, BucketTable, Bytes, bucket_table
from counterplay.poker.bucketing.equity_profiles import (
    Profiles,
    after_each_card,
    against_opponents,
    quantiles,
)
from counterplay.poker.cards.clustering import (
    LARGEST_COORDINATE,
    k_means,
    nearest_centres,
    squared_distances,
    ward_clusters,
)
from counterplay.poker.cards.hand_ranks import HAND_MASKS
from counterplay.poker.cards.notation import CLASS_OF, HANDS
from counterplay.poker.cards.strength import points, ranked_hands
from counterplay.poker.cards.symmetry import distinct_boards
from counterplay.poker.cards.table_cache import kept
from counterplay.poker.table.hand_state import BOARD_SIZES, FLOP, RIVER, TURN

_SAMPLED_BOARDS = 3000
_SAMPLED_HANDS = slice(None, None, 23)
_BATCH = 24  # boards, whose work stays in the cache
_MOST_POINTS = 2 * 990  # of a hand that beats all others
_BLEND_WIDTH = 24.0  # in stretched equity; tuned by best responses in limit hold'em

# Strong hands play the large pots, so differences count for more the nearer they are to the nuts.
_EQUITIES = np.arange(LARGEST_COORDINATE + 1)
_STRETCHED = (LARGEST_COORDINATE * _EQUITIES // (5 * LARGEST_COORDINATE - 4 * _EQUITIES)).astype(
    np.uint16
)
_building = threading.Lock()


class Clusters(NamedTuple):
    """Every hand's level on every board, and what the levels of each later street are like."""

    levels: Bytes  # [boards, 1326]
    sizes: Integers  # [3, LEVELS] in a sample
    centres: list[Integers]  # [LEVELS, coordinates]


@dataclass(frozen=True)
class DistributionBuckets(Buckets):
    """Clusters of hands with like profiles, from the weakest to the strongest."""

    count: int
    prefix = "d"

    @property
    def identity(self) -> object:
        return ["distribution", self.count]

    def table(self) -> BucketTable:
        found = clusters()
        buckets = np.array([bucket for bucket, _ in _merged(self.count)])
        return bucket_table(found.levels, buckets, found.sizes)

    def likeness(self, street: int) -> Floats:
        """By mean equity alone. Buckets with the same distribution lie on the same few boards."""
        equities = _merged(self.count)[street - FLOP][1].mean(axis=1)
        return np.exp(-((np.subtract.outer(equities, equities) / _BLEND_WIDTH) ** 2) / 2)


@cache
def _merged(count: int) -> list[tuple[Integers, Integers]]:
    """Give each later street's bucket for every level, and the buckets' centres."""
    found = clusters()
    streets = []
    for sizes, centres in zip(found.sizes, found.centres, strict=True):
        named = ward_clusters(squared_distances(centres), sizes, count)
        members = (np.unique(named)[:, None] == named) * sizes
        means = members @ centres // members.sum(axis=1, keepdims=True)
        order = np.argsort(means.sum(axis=1), kind="stable")
        streets.append((members[order].argmax(axis=0), means[order]))
    return streets


def clusters() -> Clusters:
    """Fetch the levels from the cache, or compute them once."""
    with _building:
        return _clusters()


@cache
def _clusters() -> Clusters:
    levels, sizes, *centres = kept("distributions-v2", _compute)
    return Clusters(levels, sizes, centres)


def _boards(street: int) -> Integers:
    return distinct_boards(BOARD_SIZES[street])[0]


def _batches(street: int, percents: tuple[int, int]) -> Iterator[slice]:
    count = len(_boards(street))
    start, end = percents
    for first in range(0, count, _BATCH):
        progress.report(f"Computing buckets, once: {start + (end - start) * first // count}%")
        yield slice(first, first + _BATCH)


def _compute() -> list[np.ndarray]:
    turn = _turn_profiles()
    flop = _flop_profiles(turn)
    first_board = np.cumsum([len(_boards(street)) for street in range(4)])
    levels = np.empty((first_board[-1], len(HANDS)), np.uint8)
    levels[0] = CLASS_OF
    _, flops, turns, rivers = np.split(levels, first_board[:-1])
    found = [
        _cluster(FLOP, flop.__getitem__, flops, (40, 45)),
        _cluster(TURN, turn.__getitem__, turns, (45, 55)),
        _cluster(RIVER, _river_profiles, rivers, (55, 100)),
    ]
    return [levels, np.array([sizes for sizes, _ in found]), *(centres for _, centres in found)]


def _river_profiles(rows: slice | Integers) -> Profiles:
    return against_opponents(ranked_hands(_boards(RIVER)[rows]))


def _turn_profiles() -> Profiles:
    """Give the quantiles of each hand's equity on the river."""
    rivers = _boards(RIVER)
    equities = np.empty((len(rivers), len(HANDS)), np.uint16)
    for batch in _batches(RIVER, (0, 10)):
        won = points(ranked_hands(rivers[batch])).astype(np.int32)
        equities[batch] = won * LARGEST_COORDINATE // _MOST_POINTS
    on_rivers = partial(after_each_card, later_boards=rivers, later=equities)
    turns = _boards(TURN)
    return np.concatenate([quantiles(on_rivers(turns[b]), 46) for b in _batches(TURN, (10, 30))])


def _flop_profiles(turn: Profiles) -> Profiles:
    """Give the quantiles of each hand's equity on the turn, and the means of some of the turn's.

    So a hand that will know its fate on the turn differs from one that must wait for the river.
    """
    means = (turn.sum(axis=2) // turn.shape[2]).astype(np.uint16)
    parts = [np.ascontiguousarray(turn[:, :, part]) for part in (0, 3, 6, 7)]
    profiles = []
    for batch in _batches(FLOP, (30, 40)):
        on_turns = partial(after_each_card, _boards(FLOP)[batch], _boards(TURN))
        later = [np.maximum(on_turns(part), 0).sum(axis=2) // 47 for part in parts]
        profiles.append(np.dstack([quantiles(on_turns(means), 47), *later]).astype(np.uint16))
    return np.concatenate(profiles)


def _cluster(
    street: int,
    profiles_on: Callable[[slice | Integers], Profiles],
    levels: Bytes,
    percents: tuple[int, int],
) -> tuple[Integers, Integers]:
    """Fill in a street's levels, and give their sizes and centres."""
    boards, copies = distinct_boards(BOARD_SIZES[street])
    tickets = (2 * np.arange(_SAMPLED_BOARDS) + 1) * copies.sum() // (2 * _SAMPLED_BOARDS)
    rows = copies.cumsum().searchsorted(tickets)
    can_be_held = boards[rows, None] & HAND_MASKS == 0
    sample = _STRETCHED[profiles_on(rows)[can_be_held][_SAMPLED_HANDS]]
    centres = k_means(sample, LEVELS)
    for batch in _batches(street, percents):
        profiles = _STRETCHED[profiles_on(batch)].reshape(-1, centres.shape[1])
        levels[batch] = nearest_centres(profiles, centres).reshape(-1, len(HANDS))
    sizes = np.bincount(nearest_centres(sample, centres), minlength=LEVELS)
    return np.maximum(sizes, 1), centres
