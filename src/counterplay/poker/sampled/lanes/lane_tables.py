"""The tables of a walk with lanes, and regret matching on them.

A decision has one row for each action, and a row has one *column* for each lane of the first
street, or later for each bucket. All rows of the first street come first.
"""

from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Integers, Records, Singles, inline
from counterplay.jit.vector import Vector, if_positive, load, maximum, splat_like, store
from counterplay.model.locks import FLOOR
from counterplay.poker.sampled.lanes.lane_cards import VECTOR

NO_TABLE = np.zeros(0, np.float32)


class LaneTree(NamedTuple):
    """A tree as kernels see it."""

    edges: Records  # SEAT_SHAPE
    first_street: int
    first_width: int  # the columns of a row there
    later_width: int
    later_start: int  # the slot of the first later row


class Offsets(NamedTuple):
    """What real cards add to a lane's value at a flop, over what the buckets give."""

    row_of: Integers  # [seats, first-street edges] for an edge that leads to such a flop; else -1
    pots: Singles  # [first-street edges] in the walk's units
    rows: Singles  # [rows, lanes] as shares of the pot


NO_OFFSETS = Offsets(np.zeros((0, 0), np.int64), NO_TABLE, np.zeros((0, 0), np.float32))


class LaneTables(NamedTuple):
    """What a walk plays by, and what it adds to."""

    guide: Singles  # play is in proportion to this: R while learning, and else the average
    locked: Singles  # marked as in `model/locks.py`; NO_TABLE without locks
    regrets: Singles  # decisions past its end add none, so it may hold the first street or nothing
    sums: Singles  # S while learning, and else NO_TABLE
    baselines: Singles = np.zeros((0, 0), np.float32)  # [learners, first-street edges], if any
    offsets: Offsets = NO_OFFSETS


@inline
def weight_at(tables: LaneTables, slot: int) -> np.float32:
    """Give what one action's probability is in proportion to."""
    if len(tables.locked) and tables.locked[np.uint64(slot)] > 0:
        return tables.locked[np.uint64(slot)]
    return max(tables.guide[np.uint64(slot)], np.float32(FLOOR))


@inline
def weights_at(tables: LaneTables, slot: int) -> Vector:
    """Give `weight_at` for a vector of columns."""
    weights = maximum(load(tables.guide, slot), splat_like(FLOOR, tables.guide))
    if len(tables.locked):
        lock = load(tables.locked, slot)
        return if_positive(lock, lock, weights)
    return weights


@inline
def inverse_totals(tables: LaneTables, slot: int, actions: int, width: int) -> Vector:
    """Give the factor that makes `weights_at` into probabilities. `slot` is in the first row."""
    total = weights_at(tables, slot)
    for action in range(1, actions):
        total += weights_at(tables, slot + action * width)
    return splat_like(1, tables.guide) / total


@inline
def total_of(table: Singles, start: int, end: int, room: Singles) -> float:
    """Sum whole vectors of a table."""
    lanes = splat_like(0, table)
    for at in range(start, end, VECTOR):
        lanes += load(table, at)
    store(room, 0, lanes)
    total = 0.0
    for lane in range(VECTOR):
        total += room[lane]
    return total
