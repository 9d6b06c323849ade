"""Percentile E[HS²] buckets for two-round hold'em, which ends in a showdown on the flop.

A hand's strength, HS, is its chance of beating a random hand there, with ties as half. Preflop
buckets split the mean of HS² over flops evenly, and each is split again by HS² on the flop. Equal
values stay together.
"""

import contextlib
from itertools import combinations
from typing import Any

import numpy as np

from counterplay.jit.cache import cache_folder
from counterplay.jit.kernels import Floats, Integers, kernel
from counterplay.model import progress
from counterplay.poker.cards import CARD_IMAGES, HAND_IMAGES, HANDS, HOLDS
from counterplay.poker.evaluator import HAND_MASKS, strengths

_VERSION = 1  # of the method; it is part of the cached file's name


def distinct_flops() -> tuple[Integers, Integers]:
    """The 1,755 flops that no renaming of suits makes equal, and how many each stands for."""
    flops = np.array(list(combinations(range(52), 3)))
    keys = (np.sort(CARD_IMAGES[:, flops], axis=2) @ [52 * 52, 52, 1]).min(axis=0)
    _, first, copies = np.unique(keys, return_index=True, return_counts=True)
    return flops[first], copies


def two_round_buckets(count: int) -> tuple[Floats, Floats]:
    """For each pair of flop buckets: its probability, and by how much more often the first wins.

    Flop bucket k belongs to preflop bucket k // count.
    """
    path = cache_folder() / "buckets" / f"two-round-{count}-v{_VERSION}.npz"
    try:
        with np.load(path) as cached:  # a file cut short by an interruption fails its checksum
            meetings, leads = cached["counts"]
    except Exception:
        meetings, leads = counts = _count_meetings(count)
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(path, counts=counts)
    return meetings / meetings.sum(), leads / np.maximum(meetings, 1)


def _count_meetings(count: int) -> Integers:
    flops, copies = distinct_flops()
    held = np.array([np.flatnonzero(~HOLDS[flop].any(axis=0)) for flop in flops])  # [flops, 1176]
    ranks = np.array([strengths(flop, hands) for flop, hands in zip(flops, held, strict=True)])
    points = np.zeros(held.shape, np.int64)  # two for a win and one for a tie, so sums are exact
    for flop in range(len(flops)):
        if flop % 100 == 0:
            progress.report(f"Computing buckets, once: {50 * flop // len(flops)}%")
        _add_points(HAND_MASKS[held[flop]], ranks[flop], points[flop])

    weights = np.broadcast_to(copies[:, None], held.shape)
    squares = np.bincount(held.ravel(), (weights * points**2).ravel(), len(HANDS))
    preflop = _percentiles(squares[HAND_IMAGES].sum(axis=0), np.ones(len(HANDS)), count)[held]
    buckets = preflop * count
    for bucket in range(count):
        own = preflop == bucket
        buckets[own] += _percentiles(points[own], weights[own], count)

    counts = np.zeros((2, count**2, count**2), np.int64)
    for flop in range(len(flops)):
        if flop % 100 == 0:
            progress.report(f"Computing buckets, once: {50 + 50 * flop // len(flops)}%")
        _add_meetings(HAND_MASKS[held[flop]], ranks[flop], buckets[flop], copies[flop], counts)
    return np.array([counts[0] + counts[0].T, counts[1] - counts[1].T])


def _percentiles(values: np.ndarray, weights: np.ndarray, count: int) -> Integers:
    """Each value goes to the bucket that holds the middle of its weight."""
    _, which = np.unique(values, return_inverse=True)
    mass = np.bincount(which, weights)
    return ((mass.cumsum() - mass / 2) / mass.sum() * count).astype(np.int64)[which]


@kernel
def _add_points(masks: Integers, ranks: Any, points: Integers) -> None:
    for hand in range(len(masks)):
        total = 0
        for other in range(len(masks)):
            total += (not masks[hand] & masks[other]) * (1 + np.sign(ranks[hand] - ranks[other]))
        points[hand] = total


@kernel
def _add_meetings(
    masks: Integers, ranks: Any, buckets: Integers, copies: int, counts: Integers
) -> None:
    for hand in range(len(masks)):
        for other in range(hand):
            weight = copies * (not masks[hand] & masks[other])
            counts[0, buckets[hand], buckets[other]] += weight
            counts[1, buckets[hand], buckets[other]] += weight * np.sign(ranks[hand] - ranks[other])
