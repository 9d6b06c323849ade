"""Folds and showdowns with card removal, in time linear in the hands.

What a hand meets is the opponent's total reach, less that of the hands which hold either of its
cards. A showdown is one sweep in order of strength with such running totals. That sweep is serial
over hands, but all terminals on a board share the order, so each lane takes one terminal.

Before the river there is no such order. A showdown there is priced by a matrix over both players'
hands, and so is the correction at a deal whose cards are only a sample.
"""

from typing import NamedTuple

import numpy as np

from counterplay.forms.public.betting_tree import LOSE, TIE, WIN
from counterplay.forms.public.tape import BoardRecord, Plan, Scratch, Space
from counterplay.forms.public.terminals import (
    Prefetches,
    correct,
    enter,
    likelihood,
    outcome,
    settle,
)
from counterplay.jit.kernels import Floats, Integers, Record, Records, inline, record, specialise
from counterplay.jit.machine import prefetch, prefetch_far
from counterplay.jit.pointers import flat
from counterplay.jit.vector import Vector, lanes_of, load, splat_like, store, transpose

# `work` has so many vectors, then two for each hand, and then some for each batch of terminals.
WORK_VECTORS = 64
BATCH_VECTORS = 6
_CARDS = 0  # the first of the 52 vectors of `work` that total the reach by card
NO_MATRIX = -1
ROWS_AT_ONCE = 4  # of a matrix, whose rows are padded to a multiple of that


HandRecord = Record  # of `hand_type`


def hand_type(dtype: np.dtype[np.floating]) -> np.dtype[np.void]:
    """Give the type of a hand's record.

    `same` is the hand's position among the opponent's, or their number if they lack it.
    """
    return record(weight=dtype, strength=np.int32, same=np.uint16, high=np.uint8, low=np.uint8)


class Holdings(NamedTuple):
    """The hands of all boards, as the kernels that price terminals read them."""

    hands: Records  # of all boards; on a river they are sorted by strength
    weights: np.ndarray  # [padded hands of all boards]
    chance: Floats  # [boards] the odds of a pair of hands with it, over their two weights
    matrices: np.ndarray  # each is [opponent's hands, padded own hands], for a weighted reach
    showdowns: Integers  # [boards, players] where that matrix starts, or NO_MATRIX
    corrections: Integers  # likewise


@inline
def _stakes_of(work: Scratch, batch: int, player: int) -> int:
    """Find a player's three vectors of stakes for a batch, which have a lane for each terminal."""
    return len(work) - (BATCH_VECTORS * (batch + 1) - 3 * player) * lanes_of(work)


@specialise(enter, Holdings)
def _enter(
    holdings: Holdings,
    plan: Plan,
    board: BoardRecord,
    player: int,
    space: Space,
    shape: int,
    slot: int,
    top: int,
    value: int,
) -> None:
    scratch = space.scratch
    work = space.work
    pays = plan.pays[shape, player]
    reach = space.stack[np.uint64(top), 1 - player]
    lanes = lanes_of(scratch)
    first = board.first_slot[1 - player]
    for hand in range(0, board.width[1 - player], lanes):
        store(
            scratch,
            value + hand,
            load(holdings.weights, first + hand) * load(scratch, reach + hand),
        )
    stakes = _stakes_of(work, slot // lanes, player) + slot % lanes
    risk = pays[TIE] - pays[LOSE]
    work[stakes] = pays[TIE]
    work[stakes + lanes] = risk
    work[stakes + 2 * lanes] = (pays[WIN] - pays[TIE]) / risk if risk else 0


@inline
def add(work: Scratch, hand: HandRecord, at: int, total: Vector) -> Vector:
    """Add the opponent's reach at `at` to the totals of both cards and of all."""
    lanes = lanes_of(work)
    reach = load(work, at)
    for card in (hand.high, hand.low):
        store(work, (_CARDS + card) * lanes, load(work, (_CARDS + card) * lanes) + reach)
    return total + reach


@inline
def unblocked(work: Scratch, hand: HandRecord, total: Vector) -> Vector:
    """Take from a total the reach of the hands that hold either card of `hand`."""
    high = (_CARDS + hand.high) * lanes_of(work)
    low = (_CARDS + hand.low) * lanes_of(work)
    return total - load(work, high) - load(work, low)


@specialise(settle, Holdings)
def _settle(
    holdings: Holdings,
    plan: Plan,
    board: BoardRecord,
    player: int,
    space: Space,
    slot: int,
    left: int,
    first: int,
    prefetches: Prefetches,
) -> int:
    scratch = space.scratch
    work = space.work
    span = plan.span
    lanes = lanes_of(scratch)
    count = min(left, lanes)
    zero = splat_like(0, scratch)
    own = holdings.hands[board.first_hand[player] :]
    theirs = holdings.hands[board.first_hand[1 - player] :]
    hands = board.hands[player]
    others = board.hands[1 - player]
    reach = (WORK_VECTORS - 1) * lanes
    values = (WORK_VECTORS + span) * lanes  # a vector per hand
    stakes = _stakes_of(work, slot // lanes, player)
    contested = False
    for lane in range(lanes):
        if lane >= count:
            work[stakes + lane] = work[stakes + lanes + lane] = 0
        contested |= work[stakes + lanes + lane] != 0
    matrix = holdings.showdowns[board.number, player]
    contested &= matrix == NO_MATRIX
    chance = splat_like(holdings.chance[board.number], scratch)
    level = chance * load(work, stakes)
    risk = chance * load(work, stakes + lanes)
    odds = load(work, stakes + 2 * lanes)  # what a win brings, over what a loss costs: 1 for chips

    for hand in range(0, board.width[1 - player], lanes):
        transpose(scratch, first + hand, span, work, reach + hand * lanes, lanes)
    store(work, reach + others * lanes, zero)
    for card in range(52):
        store(work, (_CARDS + card) * lanes, zero)

    # In units of the risk, a hand gets odds · (weaker) + (not stronger) − (all).
    total = zero
    other = 0
    end = 0
    while contested and end < hands:
        start = end
        strength = own[np.uint64(end)].strength
        while other < others and theirs[np.uint64(other)].strength < strength:
            total = add(work, theirs[np.uint64(other)], reach + other * lanes, total)
            other += 1
        while end < hands and own[np.uint64(end)].strength == strength:
            store(work, values + end * lanes, odds * unblocked(work, own[np.uint64(end)], total))
            prefetch_far(prefetches[0][0] + end * prefetches[0][1])
            end += 1
        while other < others and theirs[np.uint64(other)].strength == strength:
            total = add(work, theirs[np.uint64(other)], reach + other * lanes, total)
            other += 1
        for index in range(start, end):
            at = values + index * lanes
            prefetch_far(prefetches[1][0] + index * prefetches[1][1])
            store(work, at, load(work, at) + unblocked(work, own[np.uint64(index)], total))
    for rest in range(other, others):
        total = add(work, theirs[np.uint64(rest)], reach + rest * lanes, total)
    for index in range(hands):
        hand = own[np.uint64(index)]
        at = values + index * lanes
        prefetch_far(prefetches[2][0] + index * prefetches[2][1])
        opponent_reach = unblocked(work, hand, total)
        # The opponent's identical hand was taken away for both of its cards.
        value = level * (opponent_reach + load(work, reach + hand.same * lanes))
        if contested:
            value += risk * (load(work, at) - opponent_reach)
        else:
            prefetch_far(prefetches[0][0] + index * prefetches[0][1])
            prefetch_far(prefetches[1][0] + index * prefetches[1][1])
        store(work, at, splat_like(hand.weight, scratch) * value)
    for index in range(hands, board.width[player]):
        store(work, values + index * lanes, zero)
    for index in range(0, board.width[player], lanes):
        transpose(work, values + index * lanes, lanes, scratch, first + index, span)

    if matrix != NO_MATRIX:
        for other in range(others):  # each row of the matrix is fetched once for all terminals
            for lane in range(count):
                factor = work[stakes + lanes + lane] * work[np.uint64(reach + other * lanes + lane)]
                if factor:  # most hands have no reach
                    row = first + lane * span
                    _add_row(holdings, board, player, matrix, other, factor, scratch, row)
    return count


@specialise(correct, Holdings)
def _correct(
    holdings: Holdings,
    board: BoardRecord,
    player: int,
    scratch: Scratch,
    reach: int,
    values: int,
    deals: int,
    span: int,
) -> bool:
    """The matrix is too large for the cache, so each four of its rows serve all deals in turn."""
    matrix = holdings.corrections[board.number, player]
    if matrix == NO_MATRIX:
        return False
    width = board.width[player]
    weights = flat(holdings.weights, board.first_slot[1 - player])
    for other in range(0, board.hands[1 - player], ROWS_AT_ONCE):
        rows = flat(holdings.matrices, matrix + other * width)
        for deal in range(deals):
            at_deal = flat(scratch, reach + deal * span + other)
            a = weights[other] * at_deal[0]
            b = weights[other + 1] * at_deal[1]
            c = weights[other + 2] * at_deal[2]
            d = weights[other + 3] * at_deal[3]
            if a + b + c + d > 0:
                value = flat(scratch, values + deal * span)
                for hand in range(0, width, lanes_of(scratch)):
                    won = splat_like(a, scratch) * load(rows, hand)
                    won += splat_like(b, scratch) * load(rows, width + hand)
                    won += splat_like(c, scratch) * load(rows, 2 * width + hand)
                    won += splat_like(d, scratch) * load(rows, 3 * width + hand)
                    store(value, hand, load(value, hand) + won)
            # The next rows come from memory meanwhile, a part with each deal.
            for line in range(deal, ROWS_AT_ONCE * width // lanes_of(scratch), deals):
                prefetch(rows, ROWS_AT_ONCE * width + line * lanes_of(scratch))
    return True


@inline
def _add_row(
    holdings: Holdings,
    board: BoardRecord,
    player: int,
    matrix: int,
    other: int,
    factor: float,
    scratch: Scratch,
    value: int,
) -> None:
    """Add what the player's hands win from one hand of the opponent's."""
    width = board.width[player]
    row = matrix + other * width
    times = splat_like(factor, scratch)
    for hand in range(0, width, lanes_of(scratch)):
        won = times * load(holdings.matrices, row + hand)
        store(scratch, value + hand, load(scratch, value + hand) + won)


@specialise(likelihood, Holdings)
def _likelihood(holdings: Holdings, board: BoardRecord, first: int, second: int) -> float:
    """The hands do not share a card, since they come from a pair that was dealt."""
    own = holdings.hands[board.first_hand[0] + first]
    other = holdings.hands[board.first_hand[1] + second]
    return holdings.chance[board.number] * own.weight * other.weight


@specialise(outcome, Holdings)
def _outcome(holdings: Holdings, board: BoardRecord, kind: int, first: int, second: int) -> float:
    own = holdings.hands[board.first_hand[0] + first]
    other = holdings.hands[board.first_hand[1] + second]
    return float(np.sign(own.strength - other.strength)) if kind else 1.0
