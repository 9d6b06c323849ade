"""The strength of five to seven cards, from a bit mask with 16 bits for each suit."""

from collections.abc import Iterable

import numpy as np

from counterplay.jit.kernels import Floats, Integers, inline, kernel
from counterplay.jit.machine import bit_length, count_bits
from counterplay.poker.cards.notation import HANDS, HOLDS

HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
CARD_MASKS = np.array([1 << (16 * (card & 3) + (card >> 2)) for card in range(52)], np.int64)
HAND_MASKS = CARD_MASKS[HANDS].sum(axis=1)
PADDED_HANDS = 1328  # whole vectors
RATINGS = PADDED_HANDS + 169  # after the hands' come those of each pair of ranks
_BY_RANKS = (PADDED_HANDS + (HANDS >> 2) @ [13, 1]).astype(np.uint16)
_HOLDERS = np.nonzero(HOLDS)[1].reshape(52, 51).astype(np.uint16)


def mask_of(cards: Iterable[int]) -> int:
    """Give the bit mask of some cards."""
    return int(CARD_MASKS[list(cards)].sum())


@inline
def top(ranks: int, count: int) -> int:
    """Keep the highest `count` of a set of ranks."""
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
    """Pack a category, the ranks that make the hand, and its kickers into a strength."""
    return category << 26 | made << 13 | kickers


@inline
def ranks_in(mask: int, suit: int) -> int:
    """Give the set of ranks that a mask has in one suit."""
    return mask >> 16 * suit & 0x1FFF


@inline
def flush(ranks: int) -> int:
    """Seven cards leave no room for quads or a full house beside it."""
    straight = straight_in(ranks)
    return score(STRAIGHT_FLUSH, straight, 0) if straight else score(FLUSH, top(ranks, 5), 0)


@inline
def strength(mask: int) -> int:
    """Higher is better, and equal hands tie."""
    for suit in range(4):
        if count_bits(ranks_in(mask, suit)) >= 5:
            return flush(ranks_in(mask, suit))
    return without_flush(mask)


@inline
def without_flush(mask: int) -> int:
    """Give the strength of cards among which there is no flush."""
    a = ranks_in(mask, 0)
    b = ranks_in(mask, 1)
    c = ranks_in(mask, 2)
    d = ranks_in(mask, 3)
    ranks = a | b | c | d
    quads = a & b & c & d
    pairs = a & b | c & d | (a | b) & (c | d)
    trips = top(a & b & (c | d) | c & d & (a | b), 1)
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


@inline
def with_rank(mask: int, rank: int) -> int:
    """Add a card of some rank, in any suit that is free."""
    free = ~mask & 0x0001000100010001 << rank
    return mask | free & -free


@kernel
def rate_hands(board: int, ratings: Floats) -> None:
    """Put every hand's strength on a board in `ratings`; NaN if they share a card.

    Without a flush only ranks count, so 91 evaluations serve all 1,326 hands.
    """
    for high in range(13):
        for low in range(high + 1):
            both = with_rank(with_rank(board, high), low)
            ratings[PADDED_HANDS + 13 * high + low] = without_flush(both)
    for hand in range(len(HANDS)):
        ratings[hand] = ratings[_BY_RANKS[hand]]
    for suit in range(4):
        if count_bits(ranks_in(board, suit)) >= 3:
            for hand in range(len(HANDS)):
                ranks = ranks_in(board | HAND_MASKS[hand], suit)
                if count_bits(ranks) >= 5:
                    ratings[hand] = flush(ranks)
    for card in range(52):
        for hand in _HOLDERS[card, : 51 if board & CARD_MASKS[card] else 0]:
            ratings[hand] = np.nan


def strengths(board: Iterable[int], hands: Integers) -> np.ndarray:
    """Give the strengths of hands that share no card with the board."""
    ratings = np.empty(RATINGS)
    rate_hands(mask_of(board), ratings)
    return ratings[hands].astype(np.int32)
