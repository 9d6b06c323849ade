"""Hand strength, HS: the chance of beating a random hand on a board, with ties as half."""

from typing import Any

import numpy as np

from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Singles, inline, kernel, slicing
from counterplay.jit.vector import lanes_of, load, splat_like, store
from counterplay.poker.cards.hand_ranks import RATINGS, rate_hands
from counterplay.poker.cards.notation import CLASS_OF, HANDS

CLASS_COLUMNS = 176  # 169, padded to whole vectors
HAND_BITS = 11


def ranked_hands(boards: Integers) -> Integers:
    """[boards, hands] those that a board leaves, weakest first: a strength, with the hand below."""
    keys = np.empty((len(boards), len(HANDS)), np.int64)
    _rate(boards, np.empty(RATINGS), keys)
    keys.sort(axis=1)
    return keys[:, np.count_nonzero(keys[0] < 0) :]


def points(ranked: Integers) -> np.ndarray:
    """[boards, 1326] two for each hand that is beaten and one for each tie, so sums are exact."""
    found = np.zeros((len(ranked), len(HANDS)), np.uint16)
    _count_points(ranked, np.empty(52, np.int64), found)
    return found


def class_wins(ranked: Integers, copies: Integers) -> Singles:
    """[169, 169] how often a hand of one class beats a hand of another on these boards.

    The counts are exact for up to 100,000 boards, with their copies.
    """
    wins = aligned_zeros(169 * CLASS_COLUMNS, np.float32)
    _count_wins(ranked, copies, aligned_zeros(53 * CLASS_COLUMNS, np.float32), wins)
    return wins.reshape(169, -1)[:, :169]


@kernel
def _rate(boards: Integers, ratings: Floats, keys: Integers) -> None:
    for board in range(len(boards)):
        rate_hands(boards[board], ratings)
        for hand in range(len(HANDS)):
            keys[board, hand] = int(ratings[hand]) << HAND_BITS | hand if ratings[hand] >= 0 else -1


@inline
def hand_in(key: int) -> Any:
    """Take the hand out of a key of `ranked_hands`."""
    return np.uint64(key & (1 << HAND_BITS) - 1)


@slicing
def ties(keys: Integers, start: int) -> Integers:
    """Give the keys from `start` on that have the same strength."""
    end = start + 1
    while end < len(keys) and keys[end] >> HAND_BITS == keys[start] >> HAND_BITS:
        end += 1
    return keys[start:end]


@kernel
def _count_points(ranked: Integers, holding: Integers, found: np.ndarray) -> None:
    """(weaker) + (not stronger), each less the hands that hold one of the same cards."""
    for board in range(len(ranked)):
        for card in range(52):
            holding[card] = 0
        passed = 0
        while passed < ranked.shape[1]:
            equal = ties(ranked[board], passed)
            for key in equal:
                high = HANDS[hand_in(key), 0]
                low = HANDS[hand_in(key), 1]
                found[board, hand_in(key)] = passed - holding[high] - holding[low]
            for key in equal:
                holding[HANDS[hand_in(key), 0]] += 1
                holding[HANDS[hand_in(key), 1]] += 1
            passed += len(equal)
            for key in equal:  # the hand itself is taken away for both of its cards
                high = HANDS[hand_in(key), 0]
                low = HANDS[hand_in(key), 1]
                found[board, hand_in(key)] += passed - holding[high] - holding[low] + 1


@kernel
def _count_wins(ranked: Integers, copies: Integers, weaker: Singles, wins: Singles) -> None:
    """`weaker` has a row of classes for the hands that hold each card, and a last for all hands."""
    width = CLASS_COLUMNS
    for board in range(len(ranked)):
        for at in range(0, len(weaker), lanes_of(weaker)):
            store(weaker, at, splat_like(0, weaker))
        passed = 0
        while passed < ranked.shape[1]:
            equal = ties(ranked[board], passed)
            for key in equal:
                high = HANDS[hand_in(key), 0] * width
                low = HANDS[hand_in(key), 1] * width
                row = CLASS_OF[hand_in(key)] * width
                for at in range(0, width, lanes_of(wins)):
                    beaten = (
                        load(weaker, 52 * width + at)
                        - load(weaker, high + at)
                        - load(weaker, low + at)
                    )
                    store(wins, row + at, load(wins, row + at) + beaten)
            for key in equal:
                for card in (HANDS[hand_in(key), 0], HANDS[hand_in(key), 1], 52):
                    weaker[card * width + CLASS_OF[hand_in(key)]] += copies[board]
            passed += len(equal)
