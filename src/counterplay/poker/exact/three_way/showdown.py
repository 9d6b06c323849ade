"""Folds and showdowns of three seats, with full card removal.

Each end's payoff is a few terms (`terms.py`). All ends on a board share the order of the hands, so
their terms are summed in batches of one kind, with a lane for each term. That takes the reach by
hand and not by row, so it is transposed on the way in, and the sums on the way out.

After the sums' own vectors, `work` has four blocks of one vector for each hand, and then a row for
each seat at each terminal:

    | the first's reach | the second's | the sums | rows to transpose | slot 0: 3 rows | slot 1 ...
"""

from typing import NamedTuple

import numpy as np

from counterplay.forms.public.tape import BoardRecord, Plan, Scratch, Space
from counterplay.forms.public.terminals import Prefetches, correct, enter, settle
from counterplay.jit.kernels import Floats, Integers, Records, inline, kernel, specialise
from counterplay.jit.pointers import flat
from counterplay.jit.vector import lanes_of, load, splat_like, store, transpose
from counterplay.poker.exact.three_way.opponents import (
    FACTORS,
    Opponent,
    put,
    sum_by_standing,
    vector,
)
from counterplay.poker.exact.three_way.ordered_pairs import VECTORS, sum_by_order
from counterplay.poker.exact.three_way.terms import (
    BOTH_WEAKER,
    BY_STANDING,
    FIRST_TERM,
    FLAT,
    TERMS,
    opponents_of,
)

_FIRST_REACH, _SECOND_REACH, _SUMS, _ROWS, _KEPT = range(5)  # blocks of `work`


class Threesomes(NamedTuple):
    """The hands of all boards, and what the ends pay them."""

    hands: Records  # of all boards; on a river they are sorted by strength
    weights: np.ndarray  # [padded hands of all boards]
    chance: Floats  # [boards] the odds of three hands with it, over their weights
    partners: Integers  # [boards, seats, 52] as an `Opponent` has them
    terms: Records  # [seats, shapes, TERMS]


class _Ends(NamedTuple):
    """Some ends on one board, as one seat sees them. Rows lie `span` apart."""

    terms: Records  # [shapes, TERMS]
    shapes: Integers  # of the ends
    first_reach: Scratch  # weighted, in every third row
    second_reach: Scratch
    values: Scratch  # a row for each, to add to
    span: int
    chance: float


def work_vectors(span: int, lanes: int, terminals: int) -> int:
    """Count the vectors of `work`."""
    return VECTORS + _KEPT * span + 3 * terminals * span // lanes


@inline
def _block(block: int, span: int) -> int:
    """Give the first vector of a block of `work`."""
    return VECTORS + block * span


@inline
def _kept_row(work: Scratch, span: int, slot: int, seat: int) -> int:
    return _block(_KEPT, span) * lanes_of(work) + (3 * slot + seat) * span


@specialise(enter, Threesomes)
def _enter(
    threesomes: Threesomes,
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
    lanes = lanes_of(scratch)
    for hand in range(0, board.width[player], lanes):
        store(scratch, value + hand, splat_like(0, scratch))
    space.notes[slot] = shape
    for seat in opponents_of(player):
        reach = space.stack[np.uint64(top), seat]
        kept = _kept_row(work, plan.span, slot, seat)
        for hand in range(0, board.width[seat], lanes):
            weights = load(threesomes.weights, board.first_slot[seat] + hand)
            store(work, kept + hand, weights * load(scratch, reach + hand))


@specialise(settle, Threesomes)
def _settle(
    threesomes: Threesomes,
    plan: Plan,
    board: BoardRecord,
    player: int,
    space: Space,
    _slot: int,
    left: int,
    values: int,
    _prefetches: Prefetches,
) -> int:
    work = space.work
    span = plan.span
    first, second = opponents_of(player)
    ends = _Ends(
        threesomes.terms[player],
        space.notes[:left],
        flat(work, _kept_row(work, span, 0, first)),
        flat(work, _kept_row(work, span, 0, second)),
        flat(space.scratch, values),
        span,
        threesomes.chance[board.number],
    )
    hands = threesomes.hands
    partners = threesomes.partners[board.number]
    _price(
        work,
        space.notes[left:],
        ends,
        hands[board.first_hand[player] :][: board.hands[player]],
        (hands[board.first_hand[first] :][: board.hands[first]], partners[first]),
        (hands[board.first_hand[second] :][: board.hands[second]], partners[second]),
    )
    return left


@specialise(correct, Threesomes)
def _correct(
    _threesomes: Threesomes,
    _board: BoardRecord,
    _player: int,
    _scratch: Scratch,
    _reach: int,
    _values: int,
    _deals: int,
    _span: int,
) -> bool:
    return False


@kernel
def price_on_boards(
    work: Scratch,
    queue: Integers,
    terms: Records,
    shapes: Integers,
    hands: tuple[Records, Records, Records],
    partners: Integers,
    reach: Scratch,
    values: Scratch,
) -> None:
    """Price some ends on several boards, for a reader. Seats go by own, first and second.

    `hands` are each [boards, hands], `reach` is [boards, ends, seats, span] with the weights, and
    `values` [boards, ends, span].
    """
    span = values.shape[-1]
    for board in range(len(values)):
        first_reach = flat(reach[board], span)
        second_reach = flat(reach[board], 2 * span)
        ends = _Ends(terms, shapes, first_reach, second_reach, flat(values[board], 0), span, 1.0)
        first = hands[1][board], partners[1]
        second = hands[2][board], partners[2]
        _price(work, queue, ends, hands[0][board], first, second)


@inline
def _price(
    work: Scratch,
    queue: Integers,
    ends: _Ends,
    own: Records,
    first_hands: tuple[Records, Integers],
    second_hands: tuple[Records, Integers],
) -> None:
    """Add all terms of some ends to their values.

    An end gets its terms in one order, whatever else is in the batches, so threads change no bit.
    """
    lanes = lanes_of(work)
    first = Opponent(0, *first_hands, _block(_FIRST_REACH, ends.span))
    second = Opponent(1, *second_hands, _block(_SECOND_REACH, ends.span))
    sums = _block(_SUMS, ends.span)
    for kind in range(len(FIRST_TERM) - 1):
        count = _list_terms(ends, kind, queue)
        for start in range(0, count, lanes):
            batch = queue[start : min(start + lanes, count)]
            _take_factors(work, ends, batch)
            _take_reach(work, ends, batch, ends.first_reach, first)
            _take_reach(work, ends, batch, ends.second_reach, second)
            if kind <= BY_STANDING:
                sum_by_standing(work, own, first, second, kind == FLAT, sums)
            else:
                sum_by_order(work, own, first, second, 1 if kind == BOTH_WEAKER else -1, sums)
            _add_sums(work, ends, batch, own)


@inline
def _list_terms(ends: _Ends, kind: int, queue: Integers) -> int:
    """Queue the terms of one kind, each as its end times TERMS plus its number. Count them."""
    count = 0
    for end in range(len(ends.shapes)):
        for term in range(FIRST_TERM[kind], FIRST_TERM[kind + 1]):
            if ends.terms[ends.shapes[end], term].is_used:
                queue[count] = end * TERMS + term
                count += 1
    return count


@inline
def _take_factors(work: Scratch, ends: _Ends, batch: Integers) -> None:
    for lane in range(len(batch)):
        term = ends.terms[ends.shapes[batch[lane] // TERMS], batch[lane] % TERMS]
        for side in range(2):
            for standing in range(3):
                at = (FACTORS + 3 * side + standing) * lanes_of(work) + lane
                work[at] = term.factors[side, standing]


@inline
def _take_reach(
    work: Scratch, ends: _Ends, batch: Integers, reach: Scratch, opponent: Opponent
) -> None:
    """Turn an opponent's row at each term's end into a vector for each of their hands."""
    lanes = lanes_of(work)
    span = ends.span
    rows = _block(_ROWS, span) * lanes
    for lane in range(len(batch)):
        source = 3 * span * (batch[lane] // TERMS)
        for hand in range(0, len(opponent.hands), lanes):
            store(work, rows + lane * span + hand, load(reach, source + hand))
    for hand in range(0, len(opponent.hands), lanes):
        transpose(work, rows + hand, span, work, (opponent.reach + hand) * lanes, lanes)


@inline
def _add_sums(work: Scratch, ends: _Ends, batch: Integers, own: Records) -> None:
    """Weigh the sums by the own hands, and add each term's to the row of its end."""
    lanes = lanes_of(work)
    span = ends.span
    sums = _block(_SUMS, span)
    rows = _block(_ROWS, span) * lanes
    for place in range(len(own)):
        weight = splat_like(ends.chance * own[np.uint64(place)].weight, work)
        put(work, sums + place, weight * vector(work, sums + place))
    for place in range(len(own), min(len(own) + lanes, span)):
        put(work, sums + place, splat_like(0, work))
    for hand in range(0, len(own), lanes):
        transpose(work, (sums + hand) * lanes, lanes, work, rows + hand, span)
    for lane in range(len(batch)):
        target = span * (batch[lane] // TERMS)
        for hand in range(0, len(own), lanes):
            added = load(work, rows + lane * span + hand)
            store(ends.values, target + hand, load(ends.values, target + hand) + added)
