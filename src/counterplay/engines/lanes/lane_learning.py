"""The iterations of the sampler with lanes.

After the first street, a seat's strategy is added to S where another's walk meets it. The first
street is what users keep, so it is averaged exactly: now and then, one pass adds all of it.
"""

from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Integers, Records, Singles, inline, kernel
from counterplay.jit.machine import FLUSH_TO_ZERO, bit_length, swap_float_mode
from counterplay.jit.random import GOLDEN, Word, as_fraction
from counterplay.jit.vector import Vector, load, maximum, splat_like, store
from counterplay.poker.sampled.lanes.lane_cards import VECTOR
from counterplay.poker.sampled.lanes.lane_game import start_walk
from counterplay.poker.sampled.lanes.lane_tables import LaneTables, inverse_totals, weights_at
from counterplay.poker.sampled.lanes.lane_walk import LaneWalk, walk_from

# A hand that no longer comes to a decision still counts this much there. Otherwise its average
# would be what it played in the first iterations, and the move that leads there would look too bad.
_LEAST_REACH = 1e-3
_PASSES_PER_DOUBLING = 14  # as a power of 2; many more terms would be lost in sums of 32 bits


class Lessons(NamedTuple):
    """How a run's iterations go."""

    seed: Word
    period: int  # of linear weights; 0 without them
    low_discrepancy: bool
    spacing: int  # the iterations between two passes that their cost asks for
    shapes: Records  # of the first street
    source: Integers  # as in `SeatTree`
    previous: Integers
    shares: Singles  # [seats, width] of each lane in its range


@kernel
def learn(walk: LaneWalk, lessons: Lessons, first: int, last: int, most_nodes: int) -> int:
    """Do iterations up to `last` or until the walk has met so many nodes, and give the next one."""
    mode = swap_float_mode(FLUSH_TO_ZERO)
    state = walk.state[0]
    iteration = first
    while iteration < last and state.nodes < most_nodes:
        state.weight = 1 + iteration // lessons.period if lessons.period else 1
        ticket = -1.0
        if lessons.low_discrepancy:
            ticket = as_fraction(lessons.seed + np.uint64(iteration) * GOLDEN)
        for learner in range(walk.dealer.seats):
            state.nodes += 1
            if start_walk(walk, lessons.seed, iteration, learner, ticket):
                walk_from(walk, len(walk.tree.edges) - 1, 0)
        step = _pass_spacing(lessons, iteration)
        iteration += 1
        if iteration % step == 0:
            _add_first_street(walk.tables, lessons, state.weight * state.weight * step)
    swap_float_mode(mode)
    return iteration


@inline
def _pass_spacing(lessons: Lessons, iteration: int) -> int:
    """Give a power of 2, which is small at first so that a short run has an average too."""
    wanted = max(min(lessons.spacing, iteration >> 1), iteration >> _PASSES_PER_DOUBLING, 1)
    return 1 << bit_length(wanted) - 1


@inline
def _share_of(tables: LaneTables, lessons: Lessons, edge: int, at: int) -> Vector:
    width = lessons.shares.shape[1]
    shape = lessons.shapes[lessons.source[edge]]
    inverse = inverse_totals(tables, shape.first * width + at, shape.actions, width)
    return weights_at(tables, edge * width + at) * inverse


@kernel
def _add_first_street(tables: LaneTables, lessons: Lessons, weight: float) -> None:
    """S(a) += weight · the hand's share of its range · its own reach · σ(a)."""
    sums = tables.sums
    width = lessons.shares.shape[1]
    for decision in range(len(lessons.shapes)):
        shape = lessons.shapes[decision]
        for at in range(0, width, VECTOR):
            reach = splat_like(1, sums)
            edge = lessons.previous[decision]
            while edge >= 0:
                reach = reach * _share_of(tables, lessons, edge, at)
                edge = lessons.previous[lessons.source[edge]]
            reach = maximum(reach, splat_like(_LEAST_REACH, sums))

            start = shape.first * width + at
            factor = splat_like(weight, sums) * load(lessons.shares[shape.seat], at) * reach
            inverse = inverse_totals(tables, start, shape.actions, width)
            for slot in range(start, start + shape.actions * width, width):
                store(sums, slot, load(sums, slot) + factor * (weights_at(tables, slot) * inverse))
