"""External sampling in which one walk carries all of the learner's hands.

The others' moves do not depend on the learner's cards. So a walk draws one move for each of them,
tries all of the learner's own, and passes up a vector of values with a lane for each hand.

Kernels cannot recurse, so each own decision on the way down has a *frame*. The walk has five steps:

    FOLLOW   draw the others' moves, down to an own decision or the end of the hand
    PAY      at an end: write every lane's payoff
    ENTER    at an own decision: open a frame
    NEXT     in the deepest frame: take the next action that needs a walk, and FOLLOW from there
    LEAVE    when it has none: add to its regrets, pass its value up, and close it

Here the learner is in the big blind. Each line goes on below the `*` of its frame:

    FOLLOW btn raises, sb folds   ENTER *
        fold    needs no walk
        call    NEXT   FOLLOW   ENTER *
                    check   NEXT   FOLLOW btn checks ...   PAY
                    bet     NEXT   FOLLOW btn folds        PAY   LEAVE
        raise   NEXT   FOLLOW btn calls all in             PAY   LEAVE

`values` is a stack of rows, with a lane for each hand. A frame has one row for each action, and
its own value goes to its parent's row for the action taken. At the inner frame above:

    | the walk's value | fold | call | check | bet |
                                 ^ ___________ LEAVE       `raise` is written later, over `check`

Where the walk enters a flop that real cards have priced, it notes the edge. The flop's offsets are
added once its value has come back up to the first street.
"""

from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Record, Records, Singles, inline, record
from counterplay.jit.machine import prefetch
from counterplay.jit.pointers import flat
from counterplay.jit.random import as_fraction, combine, uniform
from counterplay.jit.vector import gather, load, scatter_add, splat_like, store
from counterplay.poker.sampled.lanes.baselines import has_baseline, note_noise, take_noise_off
from counterplay.poker.sampled.lanes.detours import NO_DETOUR, choose_detour, take_detour
from counterplay.poker.sampled.lanes.lane_cards import VECTOR
from counterplay.poker.sampled.lanes.lane_deals import Dealer, need_buckets
from counterplay.poker.sampled.lanes.lane_payoffs import pay, pay_alike
from counterplay.poker.sampled.lanes.lane_tables import (
    LaneTables,
    LaneTree,
    inverse_totals,
    total_of,
    weight_at,
    weights_at,
)
from counterplay.poker.sampled.lanes.seat_tree import SeatShape
from counterplay.poker.table.hand_state import MOST_SEATS, NOBODY
from counterplay.poker.table.payouts import Payouts

LANE_STATE = record(
    # Fixed for a run. With an epsilon of 1, all own actions are followed.
    epsilon=float,
    tau=float,
    beta=float,
    # Of this walk.
    weight=float,  # of its iteration in R; in S, it is the square
    random=np.uint64,
    tickets=np.uint64,  # from which the others' moves follow
    nodes=np.int64,
    # Where it stands.
    depth=np.int64,  # the frames in use
    edge=np.int64,  # that leads there
    later_row=np.int64,
    scale=float,  # 1 / the odds that the learner's moves here were sampled; less on a detour
    priced_edge=np.int64,  # by which it entered the flop, if the run has offsets; else -1
    # Since the learner's first move.
    noise=float,
    noisy_moves=np.int64,
    noisy_edges=(np.int64, MOST_SEATS),
    padding=(np.uint8, 128),  # keeps two threads' states off one cache line
)
OWN_DECISION = record(
    edge=np.int64,  # that leads there
    later_row=np.int64,
    slot=np.int64,  # of its first row in the tables
    scale=float,
    values=np.int64,  # where its first action's are
    action=np.int64,  # that is being followed
    odds=float,  # with which that was sampled
)
OwnDecision = Record  # OWN_DECISION


class LaneWalk(NamedTuple):
    """All that one thread walks with."""

    tree: LaneTree
    tables: LaneTables
    dealer: Dealer
    payouts: Payouts
    state: Records  # [1] LANE_STATE
    frames: Records  # OWN_DECISION
    values: Singles  # rows of lanes; the first holds the value of the whole walk
    shares: Singles  # rows of buckets: a decision's strategy
    leads: Singles  # rows of buckets: how much more than the first action each other gave


@inline
def walk_from(walk: LaneWalk, edge: int, later_row: int) -> None:
    """Walk the tree below a node on the dealer's cards."""
    state = walk.state[0]
    state.depth = 0
    state.edge = edge
    state.later_row = later_row
    state.scale = 1.0
    state.priced_edge = -1
    values = 0
    while True:
        if not _follow(walk):  # a detour has led nowhere
            return
        here = walk.tree.edges[np.uint64(state.edge)]
        if here.seat == NOBODY:
            pay(walk.dealer, walk.payouts, here, walk.shares, flat(walk.values, values))
        else:
            _enter(walk, here, values)
        while state.depth and not _next(walk, walk.frames[state.depth - 1]):
            _leave(walk)
        if not state.depth:
            _add_offsets(walk)
            return
        values = _values_wanted(walk)


@inline
def _values_wanted(walk: LaneWalk) -> int:
    """Find where the value of the node below the deepest frame belongs."""
    depth = walk.state[0].depth
    if not depth:
        return 0
    frame = walk.frames[depth - 1]
    return frame.values + frame.action * len(walk.dealer.weights)


@inline
def _rows_of(tree: LaneTree, shape: SeatShape, later_row: int) -> tuple[int, int]:
    """Give the slot of a decision's first row, and the width of its rows."""
    if shape.street == tree.first_street:
        return shape.first * tree.first_width, tree.first_width
    return tree.later_start + later_row * tree.later_width, tree.later_width


@inline
def _follow(walk: LaneWalk) -> bool:
    """Draw the others' moves, up to the learner's next decision or the end of the hand.

    False if a detour has led nowhere.
    """
    state = walk.state[0]
    while True:
        state.nodes += 1
        shape = walk.tree.edges[np.uint64(state.edge)]
        if shape.seat == NOBODY:
            return True
        if state.edge < len(walk.tables.offsets.pots) and shape.street != walk.tree.first_street:
            state.priced_edge = state.edge
        prefetch(walk.tree.edges, shape.first)
        prefetch(walk.tree.edges, shape.first + shape.actions)
        if shape.seat == walk.dealer.deal[0].learner:
            return True
        tables = walk.tables
        on_first_street = shape.street == walk.tree.first_street
        action = NO_DETOUR
        if on_first_street and len(tables.sums) and not state.depth:
            action = choose_detour(tables.sums, shape, walk.tree.first_width, state, walk.shares)
        if action == NO_DETOUR:
            action = _draw_action(walk, shape)
        elif not take_detour(tables.guide, shape, action, walk.dealer, state):
            return False
        if (
            on_first_street
            and len(tables.baselines)
            and state.depth
            and has_baseline(walk.dealer, shape)
        ):
            note_noise(tables, walk.dealer, shape, action, state, walk.shares)
        state.edge = shape.first + action
        state.later_row += walk.tree.edges[np.uint64(state.edge)].rows_before


@inline
def _draw_action(walk: LaneWalk, shape: SeatShape) -> int:
    """Draw another seat's move. After the first street, also add its strategy to S.

    A seat acts at most once against each bet of a street. Its ticket for that is the same in all of
    the learner's branches, so that they differ by the learner's move, and less by noise.
    """
    state = walk.state[0]
    deal = walk.dealer.deal[0]
    slot, width = _rows_of(walk.tree, shape, state.later_row)
    is_later = shape.street != walk.tree.first_street
    if is_later:
        need_buckets(walk.dealer, shape.street)
        slot += deal.column[shape.street, shape.seat]
        if len(walk.tables.sums):
            for action in range(shape.actions):
                prefetch(walk.tables.sums, slot + action * width)
    else:
        slot += walk.dealer.lane_of[shape.seat, deal.hand[shape.seat]]

    total = np.float32(0)
    for action in range(shape.actions):
        walk.shares[action] = weight_at(walk.tables, slot + action * width)
        total += walk.shares[action]
    if is_later and len(walk.tables.sums):
        for action in range(shape.actions):
            share = state.weight * state.weight * state.scale / total * walk.shares[action]
            walk.tables.sums[np.uint64(slot + action * width)] += share

    turn = np.int64(shape.raises) << 8 | shape.street << 4 | shape.seat
    ticket = as_fraction(combine(state.tickets, turn)) * total
    drawn = 0
    for action in range(shape.actions - 1):
        ticket -= walk.shares[action]
        drawn += ticket >= 0
    return drawn


@inline
def _enter(walk: LaneWalk, shape: SeatShape, values: int) -> None:
    """Open a frame for an own decision. The rows after its own value's are free."""
    state = walk.state[0]
    frame = walk.frames[state.depth]
    state.depth += 1
    frame.edge = state.edge
    frame.later_row = state.later_row
    frame.slot, width = _rows_of(walk.tree, shape, state.later_row)
    frame.scale = state.scale
    frame.values = values + len(walk.dealer.weights)
    frame.action = -1
    frame.odds = 1.0
    if shape.street != walk.tree.first_street:
        for at in range(0, shape.actions * width, VECTOR):
            prefetch(walk.tables.guide, frame.slot + at)


@inline
def _next(walk: LaneWalk, frame: OwnDecision) -> bool:
    """Point the walk at the next own action that needs one, if any is left.

    A fold needs none, except in a tournament, where it matters how the others' hand ends.
    """
    state = walk.state[0]
    shape = walk.tree.edges[np.uint64(frame.edge)]
    for_chips = not len(walk.payouts.icm.times)
    given_up = -shape.paid / walk.payouts.unit if for_chips else 0.0
    if shape.street == walk.tree.first_street:
        _add_offsets(walk)
    if state.depth == 1 and state.noisy_moves:
        values = flat(walk.values, _values_wanted(walk))
        take_noise_off(walk.tables, walk.dealer, state, values, walk.shares)
    if frame.odds < 1:
        _make_up_for_sampling(walk, frame.odds, given_up)
    while frame.action + 1 < shape.actions:
        frame.action += 1
        folds = for_chips and shape.can_fold and frame.action == 0
        odds = 0.0 if folds else _odds_of_following(walk, shape, frame)
        if odds == 1 or (odds > 0 and uniform(state) < odds):
            frame.odds = odds
            state.edge = shape.first + frame.action
            state.later_row = frame.later_row + walk.tree.edges[np.uint64(state.edge)].rows_before
            state.scale = frame.scale / odds
            return True
        pay_alike(walk.dealer, given_up, flat(walk.values, _values_wanted(walk)))
    return False


@inline
def _add_offsets(walk: LaneWalk) -> None:
    """Correct the value that has just come up from a flop."""
    state = walk.state[0]
    if state.priced_edge < 0:
        return
    offsets = walk.tables.offsets
    row = offsets.row_of[walk.dealer.deal[0].learner, state.priced_edge]
    if row >= 0:
        values = flat(walk.values, _values_wanted(walk))
        pot = splat_like(offsets.pots[state.priced_edge], values)
        for at in range(0, len(walk.dealer.weights), VECTOR):
            added = pot * load(offsets.rows[row], at) * load(walk.dealer.weights, at)
            store(values, at, load(values, at) + added)
    state.priced_edge = -1


@inline
def _odds_of_following(walk: LaneWalk, shape: SeatShape, frame: OwnDecision) -> float:
    """Average Strategy Sampling. All lanes go one way, so S is summed over them."""
    state = walk.state[0]
    if state.epsilon == 1:
        return 1.0
    _, width = _rows_of(walk.tree, shape, frame.later_row)
    row = frame.slot + frame.action * width
    own = total_of(walk.tables.sums, row, row + width, walk.shares)
    total = total_of(walk.tables.sums, frame.slot, frame.slot + shape.actions * width, walk.shares)
    bonus = state.beta * state.weight * state.weight
    odds = (bonus + state.tau * own) / (bonus + total) if total > 0 else 1.0
    return min(max(state.epsilon, odds), 1.0)


@inline
def _make_up_for_sampling(walk: LaneWalk, odds: float, given_up: float) -> None:
    """An action that is not followed counts as giving up, so one that is must make up for that."""
    values = flat(walk.values, _values_wanted(walk))
    for at in range(0, len(walk.dealer.weights), VECTOR):
        base = splat_like(given_up, values) * load(walk.dealer.weights, at)
        store(values, at, base + (load(values, at) - base) * splat_like(1 / odds, values))


@inline
def _leave(walk: LaneWalk) -> None:
    """Close the deepest frame: pass its value up, and add to its regrets."""
    state = walk.state[0]
    state.depth -= 1
    frame = walk.frames[state.depth]
    shape = walk.tree.edges[np.uint64(frame.edge)]
    value = flat(walk.values, _values_wanted(walk))
    if shape.street == walk.tree.first_street:
        _leave_by_lane(walk, frame, shape.actions, value)
    else:
        need_buckets(walk.dealer, shape.street)
        _leave_by_bucket(walk, frame, shape, value)


@inline
def _leave_by_lane(walk: LaneWalk, frame: OwnDecision, actions: int, value: Singles) -> None:
    """v = Σ σ(a) v(a), and R(a) += v(a) − v."""
    tables = walk.tables
    width = walk.tree.first_width
    weight = splat_like(walk.state[0].weight * frame.scale, value)
    for at in range(0, width, VECTOR):
        inverse = inverse_totals(tables, frame.slot + at, actions, width)
        mean = splat_like(0, value)
        for row in range(at, actions * width, width):
            share = weights_at(tables, frame.slot + row) * inverse
            mean += share * load(walk.values, frame.values + row)
        if frame.slot < len(tables.regrets):
            for row in range(at, actions * width, width):
                regret = weight * (load(walk.values, frame.values + row) - mean)
                store(
                    tables.regrets,
                    frame.slot + row,
                    load(tables.regrets, frame.slot + row) + regret,
                )
        store(value, at, mean)


@inline
def _leave_by_bucket(walk: LaneWalk, frame: OwnDecision, shape: SeatShape, value: Singles) -> None:
    """The same where lanes share columns.

    Moving between lanes and buckets is most of a walk's work. Only the actions' *leads* over the
    first one are moved, since that one's probability and regret follow from the rest.
    """
    tables = walk.tables
    lanes = len(walk.dealer.weights)
    width = walk.tree.later_width
    buckets = walk.dealer.buckets[shape.street]
    learns = frame.slot < len(tables.regrets)
    for at in range(0, width, VECTOR):
        inverse = inverse_totals(tables, frame.slot + at, shape.actions, width)
        for row in range(at, shape.actions * width, width):
            store(walk.shares, row, weights_at(tables, frame.slot + row) * inverse)
            store(walk.leads, row, splat_like(0, value))

    for at in range(0, lanes, VECTOR):
        first = load(walk.values, frame.values + at)
        mean = first
        for action in range(1, shape.actions):
            lead = load(walk.values, frame.values + action * lanes + at) - first
            mean += gather(flat(walk.shares, action * width), buckets, at) * lead
            if learns:
                scatter_add(flat(walk.leads, action * width), buckets, at, lead)
        store(value, at, mean)

    weight = splat_like(walk.state[0].weight * frame.scale, value)
    if learns:
        for at in range(0, width, VECTOR):
            mean = splat_like(0, value)
            for row in range(at + width, shape.actions * width, width):
                mean += load(walk.shares, row) * load(walk.leads, row)
            for row in range(at, shape.actions * width, width):
                regret = weight * (load(walk.leads, row) - mean)
                store(
                    tables.regrets,
                    frame.slot + row,
                    load(tables.regrets, frame.slot + row) + regret,
                )
