"""How hands fare against each other over all ways to complete a board."""

import numpy as np

from counterplay.jit.kernels import Floats, Integers, Singles, inline, kernel
from counterplay.jit.machine import count_bits
from counterplay.jit.vector import LANES, if_positive, lanes_of, load, splat, splat_like, store
from counterplay.poker.cards.hand_ranks import (
    CARD_MASKS,
    HAND_MASKS,
    PADDED_HANDS,
    RATINGS,
    mask_of,
    rate_hands,
)
from counterplay.poker.cards.notation import HANDS

_RUNOUTS = np.concatenate([[0], CARD_MASKS, HAND_MASKS])  # of no, one and two cards
_FIRST_RUNOUT = np.array([0, 1, 53, len(_RUNOUTS)])
_POSSIBLE = np.array([1, 44, 45 * 44 // 2])  # with two hands out
_PLACE_BITS = 12  # enough to number two ranges' hands


def equities(board: list[int], first: Integers, second: Integers) -> Floats:
    """[first, second] the first hand's share of the pot."""
    wins = net_wins_on(runouts_of(board), first, second).astype(float)
    return (1 + wins / possible_runouts(board)) / 2


def possible_runouts(board: list[int]) -> int:
    """Count the ways to complete a board, with two hands out."""
    return int(_POSSIBLE[5 - len(board)])


def net_wins_on(
    boards: Integers, first: Integers, second: Integers, copies: Integers | None = None
) -> Singles:
    """[first, second] wins less losses on some complete boards, each counted so many times.

    A board that either hand blocks counts for nothing. The sums are whole, and so exact.
    """
    lanes = 2 * LANES
    padded = np.resize(second, -(-len(second) // lanes) * lanes)
    ratings = _in_32_bits(ratings_on(boards, np.concatenate([first, padded])))
    own = np.ascontiguousarray(ratings[:, : len(first)].T)
    theirs = ratings[:, len(first) :].reshape(len(boards), -1, lanes).swapaxes(0, 1)
    weights = np.ones(len(boards), np.float32) if copies is None else copies.astype(np.float32)
    net_wins = np.empty((len(first), len(padded)), np.float32)
    _sum_net_wins(own, theirs.reshape(len(theirs), -1), weights, net_wins)
    return net_wins[:, : len(second)]


def _in_32_bits(ratings: Floats) -> Singles:
    """A strength has too many digits for float32. Read as the bits of one, it keeps its order."""
    bits = (np.nan_to_num(ratings) + 2**29).astype(np.int32)
    return np.where(np.isnan(ratings), np.float32(np.nan), bits.view(np.float32))


@kernel
def _sum_net_wins(own: Singles, theirs: Singles, copies: Singles, net_wins: Singles) -> None:
    """`own` is [hands, boards], and `theirs` has for each vector of hands one for each board."""
    lanes = lanes_of(net_wins)
    zero = splat_like(0, net_wins)
    for hand in range(len(own)):
        for vector in range(len(theirs)):
            won = zero
            lost = zero
            for board in range(np.uint64(len(copies))):
                gap = splat_like(own[hand, board], own) - load(
                    theirs[vector], board * np.uint64(lanes)
                )
                times = splat_like(copies[board], copies)
                won += if_positive(gap, times, zero)
                lost += if_positive(zero - gap, times, zero)
            store(net_wins[hand], vector * lanes, won - lost)


def runout_equities(boards: Integers, hands: list[Integers], weights: Floats) -> Singles:
    """[boards, both players' hands] the share of the other range that a hand beats, roughly.

    The hand blocks none of that range. It is NaN where the board blocks the hand.
    """
    both = np.concatenate(hands)
    ratings = np.nan_to_num(ratings_on(boards, both), nan=-1)
    ranked = np.sort(ratings.astype(np.int64) << _PLACE_BITS | np.arange(len(both)))
    shares = np.concatenate([own[held] for own, held in zip(weights, hands, strict=True)])
    equity = np.full(ratings.shape, np.nan, np.float32)
    _sweep_equities(ranked, len(hands[0]), shares, np.zeros(2), equity)
    return equity


@kernel
def _sweep_equities(
    ranked: Integers, first_hands: int, weights: Floats, below: Floats, equity: Singles
) -> None:
    """Each row of `ranked` has the hands' strengths, rising, each over its hand's place."""
    mask = (1 << _PLACE_BITS) - 1
    for board in range(len(ranked)):
        row = ranked[board]
        below[0] = below[1] = 0  # by player, the weight of the hands so far
        start = 0
        while start < len(row):
            strength = row[start] >> _PLACE_BITS
            before = below[0], below[1]
            end = start
            while end < len(row) and row[end] >> _PLACE_BITS == strength:
                if strength >= 0:
                    below[int(row[end] & mask >= first_hands)] += weights[row[end] & mask]
                end += 1
            for entry in row[start:end]:
                other = int(entry & mask < first_hands)
                if strength >= 0:
                    equity[board, entry & mask] = (before[other] + below[other]) / 2
            start = end
        for hand in range(equity.shape[1]):
            equity[board, hand] /= max(below[int(hand < first_hands)], 1e-30)


def unblocked_weight(weights: Floats) -> Floats:
    """[1326] give the weight of a range's hands that share no card with each hand."""
    by_card = np.bincount(HANDS.ravel(), weights.repeat(2), 52)
    return np.maximum(weights.sum() - by_card[HANDS].sum(axis=1) + weights, 0)


def runouts_of(board: list[int]) -> Integers:
    """Give every way to complete a flop, turn or river, as masks of five cards."""
    missing = 5 - len(board)
    runouts = _RUNOUTS[_FIRST_RUNOUT[missing] : _FIRST_RUNOUT[missing + 1]]
    return runouts[runouts & mask_of(board) == 0] | mask_of(board)


def ratings_on(boards: Integers, hands: Integers) -> Floats:
    """[boards, hands] the strengths of hands on complete boards; NaN where they share a card."""
    ratings = np.empty((len(boards), len(hands)))
    _rate_on(boards, hands, np.zeros(RATINGS), ratings)
    return ratings


@kernel
def _rate_on(boards: Integers, hands: Integers, all_hands: Floats, ratings: Floats) -> None:
    for row in range(len(boards)):
        rate_hands(boards[row], all_hands)
        for column in range(len(hands)):
            ratings[row, column] = all_hands[hands[column]]


@inline
def _add_net_wins(own: float, others: Floats, net_wins: Floats) -> None:
    """Add 1 for each rating that `own` beats, and -1 where it is beaten. A NaN does neither."""
    zero = splat(0.0)
    one = splat(1.0)
    for at in range(0, len(net_wins), LANES):
        gap = splat(own) - load(others, at)
        won = if_positive(gap, one, zero) - if_positive(zero - gap, one, zero)
        store(net_wins, at, load(net_wins, at) + won)


@kernel
def find_net_wins(board: int, hands: Integers, ratings: Floats, net_wins: Floats) -> None:
    """[hands, PADDED_HANDS] wins less losses against every hand, per runout of a flop or later."""
    missing = 5 - count_bits(board)
    for row in range(len(hands)):
        for at in range(0, PADDED_HANDS, LANES):
            store(net_wins[row], at, splat(0.0))
    for runout in _RUNOUTS[_FIRST_RUNOUT[missing] : _FIRST_RUNOUT[missing + 1]]:
        if runout & board:
            continue
        rate_hands(board | runout, ratings)
        for row in range(len(hands)):
            _add_net_wins(ratings[hands[row]], ratings, net_wins[row])
    for row in range(len(hands)):
        for at in range(0, PADDED_HANDS, LANES):
            store(net_wins[row], at, load(net_wins[row], at) / splat(float(_POSSIBLE[missing])))
