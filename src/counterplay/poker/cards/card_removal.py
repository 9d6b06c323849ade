"""How ranges block each other, at a table of any size.

All that one seat needs to know of the others is which cards they hold together. So seats are added
one at a time to a list of *dead cards*: sets of cards, each with the weight of the deals that use
it. That is exact for as long as the list stays short, which it does for tight ranges. Otherwise
an evenly spread sample stands for it, and is scaled to the exact total. Up to three seats need no
list, and are always exact.
"""

from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats, Integers, kernel
from counterplay.jit.machine import bit_length
from counterplay.jit.search import count_up_to
from counterplay.poker.cards.hand_ranks import CARD_MASKS, HAND_MASKS
from counterplay.poker.cards.notation import HAND_IMAGES, HAND_OF, HANDS, HOLDS
from counterplay.poker.cards.symmetry import symmetries_of

_LISTED = 1 << 18  # the most pairs of a set and a hand that are all tried
_SAMPLED = 1 << 14  # the sets that are kept of more
_ROUNDING = 1e-12
# By the seats so far. Multiples of these spread evenly, and never fall in step with each other.
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23])
_LOW_BIT, _HIGH_BIT = np.sort(np.log2(CARD_MASKS).astype(int)[HANDS]).T
_TRIALS = 50_000
_FEWEST_FITS = 25
_APART = ~(HOLDS[HANDS[:, 0]] | HOLDS[HANDS[:, 1]])  # [1326, 1326]


class _DeadCards(NamedTuple):
    """What some seats may hold together."""

    masks: Integers
    weights: Floats


def with_card_removal(ranges: Floats, seat: int) -> Floats:
    """[1326] weigh a seat's hands by the room that they leave the others, to the same total."""
    room = room_beside(np.delete(ranges, seat, axis=0))
    # A sample would tell apart suits that the ranges treat alike.
    alike = symmetries_of([], ranges, merge=True)
    weights = ranges[seat] * room[HAND_IMAGES[alike]].mean(axis=0)
    return weights * ranges[seat].sum() / weights.sum() if weights.any() else ranges[seat]


def weight_of_deals(ranges: Floats) -> float:
    """Sum the weights of all deals from some ranges."""
    if len(ranges) == 2:
        first, second = ranges
        sharing_a_card = (HOLDS @ first) @ (HOLDS @ second) - first @ second
        deals = first.sum() * second.sum()
        return float(deals - sharing_a_card) if deals - sharing_a_card > _ROUNDING * deals else 0.0
    widest = np.count_nonzero(ranges, axis=1).argmax()
    return float(ranges[widest] @ room_beside(np.delete(ranges, widest, axis=0)))


def room_beside(ranges: Floats) -> Floats:
    """[1326] the weight of the ways to deal from some ranges that leave each hand free."""
    return _room_beside_two(*ranges) if len(ranges) == 2 else _room_left(_held_by(ranges))


def _room_beside_two(first: Floats, second: Floats) -> Floats:
    """Take from the product of what a hand leaves of both the pairs that share a card.

    In the matrices, a hand's weight stands at its two cards. The hand to leave free is (a, b).
    """
    p, q = (np.append(own, 0)[HAND_OF] for own in (first, second))
    p_left, q_left = (own.sum(axis=1, keepdims=True) - own for own in (p, q))  # with a, and not b
    beside = (first.sum() - p - p_left - p_left.T) * (second.sum() - q - q_left - q_left.T)
    # The pairs that share a card, counted by the card, and those of them that hold a.
    clashes = p.sum(axis=1) @ q.sum(axis=1) - first @ second
    with_a = p_left * q_left + (p * q_left.T + q * p_left.T).sum(axis=1, keepdims=True) - p @ q
    room = (beside - clashes + with_a + with_a.T + p * q)[HANDS[:, 0], HANDS[:, 1]]
    return np.where(room > _ROUNDING * first.sum() * second.sum(), room, 0)


def _held_by(ranges: Floats) -> _DeadCards:
    """The tightest go first, since they are the likeliest to clash, and can be listed."""
    dead = _DeadCards(np.zeros(1, np.int64), np.ones(1))
    for own in sorted(ranges, key=np.count_nonzero):
        dead = _with_seat(dead, own)
    return dead


def _with_seat(dead: _DeadCards, own: Floats) -> _DeadCards:
    hands = np.flatnonzero(own)
    if len(dead.masks) * len(hands) > _LISTED:
        return _sampled_with_seat(dead, own)
    earlier, hand = np.nonzero(dead.masks[:, None] & HAND_MASKS[hands] == 0)
    masks, which = np.unique(dead.masks[earlier] | HAND_MASKS[hands[hand]], return_inverse=True)
    weights = np.bincount(which, dead.weights[earlier] * own[hands[hand]], len(masks))
    return _DeadCards(masks, weights.astype(float))


def _sampled_with_seat(dead: _DeadCards, own: Floats) -> _DeadCards:
    total = own @ _room_left(dead)
    fitting = total / (dead.weights.sum() * own.sum())
    draws = int(_SAMPLED / max(fitting, _SAMPLED / _LISTED))
    stride = _STRIDES[dead.masks.item(0).bit_count() // 2]
    masks = np.empty(draws, np.int64)
    kept = _draw_fitting(dead.masks, dead.weights.cumsum(), own.cumsum(), stride, masks)
    return _DeadCards(masks[:kept], np.full(kept, total / max(kept, 1)))


@kernel
def _draw_fitting(
    masks: Integers, up_to_mask: Floats, up_to_hand: Floats, stride: float, drawn: Integers
) -> int:
    """Pair sets at even steps of their weight with drawn hands. Count the pairs that fit."""
    earlier = 0
    kept = 0
    for draw in range(len(drawn)):
        while up_to_mask[earlier] < (draw + 0.5) / len(drawn) * up_to_mask[-1]:
            earlier += 1
        hand = HAND_MASKS[count_up_to(up_to_hand, (draw + 1) * stride % 1 * up_to_hand[-1])]
        drawn[kept] = masks[earlier] | hand
        kept += masks[earlier] & hand == 0
    return kept


def _room_left(dead: _DeadCards) -> Floats:
    """[1326] the weight of the sets that hold neither card of a hand."""
    holding = np.zeros((64, 64))
    _add_pairs(dead.masks, dead.weights, holding)
    total = dead.weights.sum()
    one = holding.diagonal()
    room = total - one[_LOW_BIT] - one[_HIGH_BIT] + holding[_HIGH_BIT, _LOW_BIT]
    return np.where(room > _ROUNDING * total, room, 0)


@kernel
def _add_pairs(masks: Integers, weights: Floats, holding: Floats) -> None:
    """Add each set's weight to every two of its bits, the higher first, and to each with itself."""
    for number in range(len(masks)):
        left = masks[number]
        while left:
            high = bit_length(left) - 1
            others = left
            while others:
                low = bit_length(others) - 1
                holding[high, low] += weights[number]
                others ^= 1 << low
            left ^= 1 << high


def can_be_dealt(ranges: Floats) -> bool:
    """Tell whether hands that are drawn from the ranges fit together often enough to sample."""
    random = np.random.default_rng(0)
    used = np.zeros(_TRIALS, np.int64)
    for own in ranges:
        if own[own > 0].size < 1000:  # a wider range always finds room
            hands = HAND_MASKS[random.choice(len(own), len(used), p=own / own.sum())]
            used = (used | hands)[used & hands == 0]
    return len(used) >= _FEWEST_FITS


def apart(first: Integers, second: Integers) -> np.ndarray:
    """[first, second] whether two hands share no card."""
    return _APART[first][:, second]


def share_left(ranges: Floats, board: list[int]) -> float:
    """Give the share of some ranges' deals that a board leaves.

    A board's probability, given the ranges, is in proportion to it.
    """
    whole = weight_of_deals(ranges)
    return weight_of_deals(ranges * ~HOLDS[board].any(axis=0)) / whole if whole > 0 else 0.0
