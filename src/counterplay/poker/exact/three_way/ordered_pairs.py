"""Weigh the pairs of opponents' hands by which of the two wins. Only ICM needs that.

A sweep goes from the weakest hands up, or from the strongest down. Each hand that it passes is
paired with all that it has passed of the other opponent's. The pairs are summed in all, by each of
their four cards, and by each two. Those that leave an own hand (a, b) free then weigh

    all − with a − with b + with a and b

Where one of the pair is (a, b) itself, it ties with the own hand, and has not been passed.
"""

import numpy as np

from counterplay.forms.public.tape import Scratch
from counterplay.jit.kernels import Records, inline
from counterplay.jit.vector import splat_like
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.exact.three_way import opponents
from counterplay.poker.exact.three_way.opponents import (
    BY_HAND,
    CLASHES,
    NUMBER_OF,
    TOTAL,
    Opponent,
    add_hands,
    factor,
    increase,
    of_card,
    of_hand,
    put,
    vector,
)

_ALL = opponents.VECTORS
_WITH_CARD = _ALL + 1
_WITH_BOTH = _WITH_CARD + 52  # by the hand that the two cards make
VECTORS = _WITH_BOTH + len(HANDS)
_NO_MORE = 1 << 62


@inline
def _place(hands: Records, passed: int, step: int) -> int:
    """Find the hand that a sweep comes to after so many. It goes up if its `step` is 1."""
    return passed if step > 0 else len(hands) - 1 - passed


@inline
def _next_rank(hands: Records, passed: int, step: int) -> int:
    """Give a number for that hand's strength, which rises along the sweep."""
    return step * hands[_place(hands, passed, step)].strength if passed < len(hands) else _NO_MORE


@inline
def _pair_up(work: Scratch, opponent: Opponent, place: int) -> None:
    """Pair one hand with all of the other opponent's so far."""
    hand = opponent.hands[place]
    a = hand.high
    b = hand.low
    other = 1 - opponent.side
    weight = factor(work, opponent.side, 0) * vector(work, opponent.reach + place)
    blocked = of_card(work, other, a) + of_card(work, other, b) - of_hand(work, other, hand.number)
    pairs = weight * (vector(work, TOTAL + other) - blocked)
    increase(work, _ALL, pairs)
    increase(work, _WITH_CARD + a, pairs)
    increase(work, _WITH_CARD + b, pairs)
    for card in range(52):
        if card != a and card != b:
            with_a = NUMBER_OF[a, np.uint64(card)]
            with_b = NUMBER_OF[b, np.uint64(card)]
            blocked = of_hand(work, other, with_a) + of_hand(work, other, with_b)
            pairs = weight * (of_card(work, other, card) - blocked)
            increase(work, _WITH_CARD + card, pairs)
            increase(work, _WITH_BOTH + with_a, pairs)
            increase(work, _WITH_BOTH + with_b, pairs)


@inline
def _pair_up_all(work: Scratch, opponent: Opponent, passed: int, step: int, rank: int) -> int:
    """Pair up an opponent's next hands, as far as they have this rank. Count all passed."""
    while _next_rank(opponent.hands, passed, step) == rank:
        _pair_up(work, opponent, _place(opponent.hands, passed, step))
        passed += 1
    return passed


@inline
def _add_passed(work: Scratch, opponent: Opponent, before: int, passed: int, step: int) -> None:
    start = before if step > 0 else len(opponent.hands) - passed
    add_hands(work, opponent, start, start + passed - before, splat_like(1, work))


@inline
def sum_by_order(
    work: Scratch, own: Records, first: Opponent, second: Opponent, step: int, sums: int
) -> None:
    """Put the sum of each term for each own hand in the vectors from `sums` on.

    With a `step` of 1 that is over the pairs in which both are weaker, and with -1 stronger.
    """
    zero = splat_like(0, work)
    for number in range(BY_HAND, CLASHES + 1):
        put(work, number, zero)
    for number in range(_ALL, VECTORS):
        put(work, number, zero)

    firsts = seconds = 0  # the hands that are passed
    for done in range(len(own)):
        while True:
            rank = min(
                _next_rank(first.hands, firsts, step), _next_rank(second.hands, seconds, step)
            )
            if rank >= _next_rank(own, done, step):
                break
            # Hands that tie are no pair here, so they are added only once both have been paired.
            more_firsts = _pair_up_all(work, first, firsts, step, rank)
            more_seconds = _pair_up_all(work, second, seconds, step, rank)
            _add_passed(work, first, firsts, more_firsts, step)
            _add_passed(work, second, seconds, more_seconds, step)
            firsts = more_firsts
            seconds = more_seconds
        place = _place(own, done, step)
        hand = own[place]
        with_either = vector(work, _WITH_CARD + hand.high) + vector(work, _WITH_CARD + hand.low)
        with_both = vector(work, _WITH_BOTH + hand.number)
        put(work, sums + place, vector(work, _ALL) - with_either + with_both)
