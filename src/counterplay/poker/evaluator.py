"""The strength of five to seven cards, from a bit mask with 16 bits for each suit."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np

from counterplay.jit.kernels import Floats, Integers, inline, kernel
from counterplay.jit.machine import bit_length, count_bits
from counterplay.poker.cards import HANDS

HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
CARD_MASKS = np.array([1 << (16 * (card & 3) + (card >> 2)) for card in range(52)], np.int64)
HAND_MASKS = CARD_MASKS[HANDS].sum(axis=1)


def mask_of(cards: Iterable[int]) -> int:
    return int(CARD_MASKS[list(cards)].sum())


@inline
def top(ranks: int, count: int) -> int:
    for _ in range(count_bits(ranks) - count):
        ranks &= ranks - 1
    return ranks


@inline
def straight_in(ranks: int) -> int:
    """A number that grows with the best straight; 0 without one."""
    run = ranks << 1 | ranks >> 12  # the ace is also the lowest card
    return bit_length(run & run >> 1 & run >> 2 & run >> 3 & run >> 4)


@inline
def score(category: int, made: int, kickers: int) -> int:
    return category << 26 | made << 13 | kickers


@inline
def strength(mask: int) -> int:
    """Higher is better, and equal hands tie."""
    a, b, c, d = mask & 0x1FFF, mask >> 16 & 0x1FFF, mask >> 32 & 0x1FFF, mask >> 48
    for suit in (a, b, c, d):
        if count_bits(suit) >= 5:  # seven cards leave no room for quads or a full house beside it
            straight = straight_in(suit)
            return score(STRAIGHT_FLUSH, straight, 0) if straight else score(FLUSH, top(suit, 5), 0)
    ranks, quads = a | b | c | d, a & b & c & d
    pairs, trips = a & b | c & d | (a | b) & (c | d), top(a & b & (c | d) | c & d & (a | b), 1)
    if quads:
        return score(QUADS, quads, top(ranks ^ quads, 1))
    if trips and pairs != trips:
        return score(FULL_HOUSE, trips, top(pairs ^ trips, 1))
    if straight_in(ranks):
        return score(STRAIGHT, straight_in(ranks), 0)
    if trips:
        return score(TRIPS, trips, top(ranks ^ trips, 2))
    pairs = top(pairs, 2)
    count = count_bits(pairs)  # 0, 1 and 2 are the categories' own numbers
    return score(count, pairs, top(ranks ^ pairs, 5 - 2 * count))


@kernel
def _strengths(board: int, masks: Integers, out: Any) -> None:
    for hand in range(len(masks)):
        out[hand] = strength(board | masks[hand])


def strengths(board: Iterable[int], hands: Integers) -> np.ndarray:
    out = np.empty(len(hands), np.int32)
    _strengths(mask_of(board), HAND_MASKS[hands], out)
    return out


def equities(board: list[int], first: Integers, second: Integers) -> Floats:
    """[first, second] the first hand's share of the pot, over all ways to complete the board."""
    rest = [card for card in range(52) if card not in board]
    runouts = np.array([mask_of([*board, *more]) for more in combinations(rest, 5 - len(board))])
    lead = np.zeros((len(first), len(second)), np.int32)
    scratch = np.empty((2, len(second)), np.int32)
    _add_leads(runouts, HAND_MASKS[first], HAND_MASKS[second], scratch, lead)
    return 0.5 + lead / (2 * {3: 45 * 44 // 2, 4: 44, 5: 1}[len(board)])


@kernel
def _add_leads(
    boards: Integers, first: Integers, second: Integers, scratch: Any, lead: Any
) -> None:
    for board in boards:
        for other in range(len(second)):
            scratch[0, other], scratch[1, other] = (
                strength(board | second[other]),
                not board & second[other],
            )
        for hand in range(len(first)):
            own = strength(board | first[hand])
            for other in range(0 if board & first[hand] else len(second)):
                lead[hand, other] += scratch[1, other] * (
                    np.int32(own > scratch[0, other]) - (own < scratch[0, other])
                )
