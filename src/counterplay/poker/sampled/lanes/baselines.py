"""Take the noise of the others' cards out of the learner's first move, as a control variate.

Whether someone behind wakes up with a hand moves all lanes alike, and so shifts whole ranges. Each
of their moves has a *baseline*: the learner's recent mean value after it. A move's noise is its
baseline less the one to be expected, and is taken off the value (Schmid et al., 2019).

The expectation is over the hands that the deal has left in the deck, which are the lanes' weights.
A seat that holds any two cards and has not yet moved is just as likely to hold one of those. So
noise has mean 0, whatever the baselines are.
"""

import numpy as np

from counterplay.jit.kernels import Record, Singles, inline
from counterplay.jit.vector import load, splat_like, store
from counterplay.poker.cards.notation import CLASS_OF, HANDS
from counterplay.poker.cards.strength import CLASS_COLUMNS
from counterplay.poker.sampled.lanes.lane_cards import VECTOR
from counterplay.poker.sampled.lanes.lane_deals import Dealer
from counterplay.poker.sampled.lanes.lane_tables import (
    LaneTables,
    inverse_totals,
    total_of,
    weights_at,
)
from counterplay.poker.sampled.lanes.seat_tree import SeatShape

_CLASS_ODDS = (np.bincount(CLASS_OF, minlength=CLASS_COLUMNS) / len(HANDS)).astype(np.float32)
_BASELINE_RATE = 1 / 128


@inline
def has_baseline(dealer: Dealer, shape: SeatShape) -> bool:
    """Tell whether the noise of a first-street move can be known."""
    learner = dealer.deal[0].learner
    return (
        shape.is_new
        and dealer.by_class
        and dealer.holds_any[shape.seat] & dealer.holds_any[learner]
    )


@inline
def _all_weights(dealer: Dealer) -> float:
    """Give the total of the lanes' weights, which is the same in every deal."""
    left = 52 - 2 * (dealer.seats - 1) - 5
    return left * (left - 1) / 2 / len(HANDS)


@inline
def note_noise(
    tables: LaneTables, dealer: Dealer, shape: SeatShape, action: int, state: Record, room: Singles
) -> None:
    """Add the noise of another seat's move to that of the walk."""
    baselines = tables.baselines[dealer.deal[0].learner]
    expected = splat_like(0, room)
    for at in range(0, CLASS_COLUMNS, VECTOR):
        start = shape.first * CLASS_COLUMNS + at
        weighted = splat_like(0, room)
        for other in range(shape.actions):
            baseline = splat_like(baselines[shape.first + other], room)
            weighted += weights_at(tables, start + other * CLASS_COLUMNS) * baseline
        inverse = inverse_totals(tables, start, shape.actions, CLASS_COLUMNS)
        expected += weighted * inverse * load(dealer.weights, at)
    store(room, 0, expected)
    edge = shape.first + action
    state.noise += baselines[edge] - total_of(room, 0, VECTOR, room) / _all_weights(dealer)
    state.noisy_edges[state.noisy_moves] = edge
    state.noisy_moves += 1


@inline
def take_noise_off(
    tables: LaneTables, dealer: Dealer, state: Record, values: Singles, room: Singles
) -> None:
    """Correct the values of the learner's first move, and teach the baselines on its way."""
    baselines = tables.baselines[dealer.deal[0].learner]
    mean = total_of(values, 0, CLASS_COLUMNS, room) / _all_weights(dealer)
    for edge in state.noisy_edges[: state.noisy_moves]:
        baselines[edge] += _BASELINE_RATE * (mean - baselines[edge])
    # By the usual weights. This deal's own would take the effect of blockers off too.
    noise = splat_like(state.noise * _all_weights(dealer), values)
    for at in range(0, CLASS_COLUMNS, VECTOR):
        store(values, at, load(values, at) - noise * load(_CLASS_ODDS, at))
    state.noise = 0.0
    state.noisy_moves = 0
