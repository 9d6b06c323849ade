"""Weigh the ways to give two opponents a hand each, beside a hand of one's own.

Their weights are p and q, each by the two cards of a hand. P(c) sums p over the hands with the card
c, and P over all; Q likewise. Beside the hand (a, b), all pairs of their hands weigh P′ · Q′, with

    P′ = P − P(a) − P(b) + p(a, b)

From that go the pairs that *clash*, by sharing a card. Those are all clashes, less the ones in
which either holds a or b, which P′ and Q′ have left out already. Clashes in a or b itself are
products. The others take a sum over the cards that go with a, which serves all hands with that
card, and a short one over those that go with both a and b.

Every weight is a vector with a lane for each term, and all of them lie in a thread's `work`.
"""

from typing import NamedTuple

import numpy as np

from counterplay.forms.public.tape import Scratch
from counterplay.jit.kernels import Integers, Record, Records, inline, record
from counterplay.jit.machine import lowest_bit
from counterplay.jit.vector import Vector, lanes_of, load, splat_like, store
from counterplay.poker.cards.notation import HAND_OF, HANDS
from counterplay.poker.exact.three_way.terms import STRONGER, TIED, WEAKER

# The vectors of `work`. The two opponents' stand side by side.
BY_HAND = 0  # p and q
BY_CARD = BY_HAND + 2 * len(HANDS)  # P(c) and Q(c)
TOTAL = BY_CARD + 2 * 52  # P and Q
CLASHES = TOTAL + 2
_CLASHES_BESIDE = CLASHES + 1  # by card
FACTORS = _CLASHES_BESIDE + 52  # of the terms, by opponent and standing
VECTORS = FACTORS + 2 * 3
NUMBER_OF = np.maximum(HAND_OF, 0).astype(np.uint16)  # a hand, by its cards in either order

HandRecord = Record  # of `hand_type`


def hand_type(dtype: np.dtype[np.floating]) -> np.dtype[np.void]:
    """Give the type of a hand's record."""
    return record(weight=dtype, strength=np.int32, number=np.uint16, high=np.uint8, low=np.uint8)


class Opponent(NamedTuple):
    """One opponent on one board."""

    side: int  # 0 for the first, and 1 for the second
    hands: Records  # on a river, from the weakest up
    partners: Integers  # [52] a bit for each card that makes one of those hands with this one
    reach: int  # where the hands' vectors of reach start in `work`


@inline
def vector(work: Scratch, number: int) -> Vector:
    """Read one vector of `work`."""
    return load(work, number * lanes_of(work))


@inline
def put(work: Scratch, number: int, value: Vector) -> None:
    """Write one vector of `work`."""
    store(work, number * lanes_of(work), value)


@inline
def increase(work: Scratch, number: int, amount: Vector) -> None:
    """Add to one vector of `work`."""
    put(work, number, vector(work, number) + amount)


@inline
def of_hand(work: Scratch, side: int, number: int) -> Vector:
    """p or q."""
    return vector(work, BY_HAND + 2 * int(number) + side)


@inline
def of_card(work: Scratch, side: int, card: int) -> Vector:
    """P(c) or Q(c)."""
    return vector(work, BY_CARD + 2 * int(card) + side)


@inline
def factor(work: Scratch, side: int, standing: int) -> Vector:
    """Give the terms' factors for an opponent's hands of one standing."""
    return vector(work, FACTORS + 3 * side + standing)


@inline
def add_hands(work: Scratch, opponent: Opponent, start: int, end: int, times: Vector) -> None:
    """Add so many `times` the reach of some of an opponent's hands to their weights."""
    side = opponent.side
    total = vector(work, TOTAL + side)
    clashes = vector(work, CLASHES)
    for place in range(start, end):
        hand = opponent.hands[np.uint64(place)]
        weight = times * vector(work, opponent.reach + place)
        by_cards = of_card(work, 1 - side, hand.high) + of_card(work, 1 - side, hand.low)
        clashes += weight * (by_cards - of_hand(work, 1 - side, hand.number))
        total += weight
        increase(work, BY_HAND + 2 * int(hand.number) + side, weight)
        increase(work, BY_CARD + 2 * int(hand.high) + side, weight)
        increase(work, BY_CARD + 2 * int(hand.low) + side, weight)
    put(work, TOTAL + side, total)
    put(work, CLASHES, clashes)


@inline
def _clashes_beside(work: Scratch, first: Opponent, second: Opponent, card: int) -> Vector:
    """Weigh the pairs in which one hand holds `card`, and shares its other card with the other."""
    clashes = splat_like(0, work)
    partners = first.partners[np.uint64(card)] | second.partners[np.uint64(card)]
    while partners:
        shared = lowest_bit(partners)
        partners &= partners - 1
        number = NUMBER_OF[np.uint64(card), np.uint64(shared)]
        p = of_hand(work, 0, number)
        q = of_hand(work, 1, number)
        clashes += p * (of_card(work, 1, shared) - q) + q * (of_card(work, 0, shared) - p)
    return clashes


@inline
def _clashes_between(work: Scratch, first: Opponent, second: Opponent, a: int, b: int) -> Vector:
    """Weigh the pairs in which the first holds a, the second b, and both the same other card."""
    clashes = splat_like(0, work)
    partners = first.partners[np.uint64(a)] & second.partners[np.uint64(b)]
    while partners:
        shared = np.uint64(lowest_bit(partners))
        partners &= partners - 1
        p = of_hand(work, 0, NUMBER_OF[np.uint64(a), shared])
        clashes += p * of_hand(work, 1, NUMBER_OF[np.uint64(b), shared])
    return clashes


@inline
def _pairs_beside(work: Scratch, first: Opponent, second: Opponent, hand: HandRecord) -> Vector:
    """Weigh the pairs that fit beside a hand, for whose cards `_clashes_beside` is noted."""
    a = hand.high
    b = hand.low
    p = of_hand(work, 0, hand.number)
    q = of_hand(work, 1, hand.number)
    p_a = of_card(work, 0, a) - p
    p_b = of_card(work, 0, b) - p
    q_a = of_card(work, 1, a) - q
    q_b = of_card(work, 1, b) - q
    pairs = (vector(work, TOTAL) - p - p_a - p_b) * (vector(work, TOTAL + 1) - q - q_a - q_b)
    beside = vector(work, _CLASHES_BESIDE + a) + vector(work, _CLASHES_BESIDE + b)
    between = _clashes_between(work, first, second, a, b) + _clashes_between(
        work, first, second, b, a
    )
    left_out = p_a * q_a + p_b * q_b + p * q + beside - between
    return pairs - (vector(work, CLASHES) - left_out)


@inline
def _first_from(hands: Records, place: int, strength: int) -> int:
    """Find the first hand from `place` on that has at least this strength."""
    while place < len(hands) and hands[np.uint64(place)].strength < strength:
        place += 1
    return place


@inline
def _move_up(work: Scratch, opponent: Opponent, tied: tuple[int, int], to: int) -> tuple[int, int]:
    """Change an opponent's weights for an own hand of the greater strength `to`.

    `tied` and the result say where their hands start and end that tie, before and after.
    """
    side = opponent.side
    start = _first_from(opponent.hands, tied[1], to)
    end = _first_from(opponent.hands, start, to + 1)
    stronger = factor(work, side, STRONGER)
    add_hands(work, opponent, *tied, factor(work, side, WEAKER) - factor(work, side, TIED))
    add_hands(work, opponent, tied[1], start, factor(work, side, WEAKER) - stronger)
    add_hands(work, opponent, start, end, factor(work, side, TIED) - stronger)
    return start, end


@inline
def sum_by_standing(
    work: Scratch, own: Records, first: Opponent, second: Opponent, is_flat: bool, sums: int
) -> None:
    """Put the sum of each term over all pairs beside each own hand in the vectors from `sums` on.

    The own hands come from the weakest up, so at first all the opponents' count as stronger.
    """
    zero = splat_like(0, work)
    for hands in (own, first.hands, second.hands):  # no other hand is read
        for hand in hands:
            put(work, BY_HAND + 2 * int(hand.number), zero)
            put(work, BY_HAND + 2 * int(hand.number) + 1, zero)
    for number in range(BY_CARD, CLASHES + 1):
        put(work, number, zero)
    add_hands(work, first, 0, len(first.hands), factor(work, 0, STRONGER))
    add_hands(work, second, 0, len(second.hands), factor(work, 1, STRONGER))

    first_tied = second_tied = 0, 0
    strength = -1
    noted = 0  # a bit for each card whose `_clashes_beside` are up to date
    for place in range(len(own)):
        hand = own[np.uint64(place)]
        if not is_flat and hand.strength != strength:
            strength = hand.strength
            first_tied = _move_up(work, first, first_tied, strength)
            second_tied = _move_up(work, second, second_tied, strength)
            noted = 0
        for card in (hand.high, hand.low):
            if not noted >> card & 1:
                put(work, _CLASHES_BESIDE + card, _clashes_beside(work, first, second, card))
                noted |= 1 << card
        put(work, sums + place, _pairs_beside(work, first, second, hand))
