"""Equity of range against range: each hand's share of the pot if all were shown down now."""

from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.bucketing.percentiles import PercentileBuckets
from counterplay.poker.cards.preflop import class_meetings, class_net_wins
from counterplay.poker.sampled.lanes.lane_cards import LaneCards
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.sampled.lanes.lane_samples import BATCHES, sample_lanes
from counterplay.poker.sampled.lanes.lane_tables import NO_TABLE, LaneTables
from counterplay.poker.sampled.lanes.seat_tree import SeatTree
from counterplay.poker.sampled.lanes.tree_growth import Grower
from counterplay.poker.table.hand_state import (
    CALL,
    FOLD,
    PREFLOP,
    HandState,
    after_the_flop,
    first_state,
)
from counterplay.poker.table.menus import NO_PAST, Past
from counterplay.poker.table.payouts import PayTerms


class LaneEquities(NamedTuple):
    """One seat's equities."""

    equity: Floats  # [lanes]
    weights: Floats  # [lanes] with which they were dealt
    margin: Floats  # [lanes] at 95%


def lane_equities(
    cards: LaneCards, ranges: Floats, in_hand: list[int], deals: int
) -> dict[int, LaneEquities]:
    """Give each seat's equities; for two seats with whole classes before the flop, exactly."""
    if cards.by_class and len(ranges) == len(in_hand) == 2:
        return {seat: _of_classes(cards, ranges[1 - seat]) for seat in in_hand}
    rules = after_the_flop([1] * len(ranges), 1, PREFLOP)

    def check_down(state: HandState, past: Past) -> dict[int, Past]:
        return {CALL if state.player in in_hand else FOLD: past}

    tree = SeatTree(Grower(rules, (first_state(rules), NO_PAST), check_down, bets_later=False))
    game = LaneGame(tree, cards, PayTerms(rules), PercentileBuckets(1))
    tables = LaneTables(np.zeros(game.slots, np.float32), NO_TABLE, NO_TABLE, NO_TABLE)
    walk = game.new_walk(tables, game.dealer(ranges=ranges))
    found = {}
    for seat in in_hand:
        sample = sample_lanes(game, walk, seat, [game.tree.root], deals // BATCHES)
        weights = sample.weights.sum(axis=0)[0]
        found[seat] = LaneEquities(np.clip(sample.mean()[0], 0, 1), weights, sample.margin())
    return found


def _of_classes(cards: LaneCards, other: Floats) -> LaneEquities:
    meetings = class_meetings() * other[cards.hands[0]]
    weights = meetings.sum(axis=1)
    net_wins = (meetings * class_net_wins()).sum(axis=1) / np.where(weights > 0, weights, np.nan)
    return LaneEquities((1 + net_wins) / 2, weights, np.zeros(len(weights)))


def summing_to_one(by_seat: list[LaneEquities]) -> list[Floats]:
    """Give the seats' equities, less the error by which their means miss a whole pot.

    Each hand bears that in proportion to its variance, so a sure win, loss or chop stays one.
    """
    missing = 1.0
    spread = 0.0
    for equity, weights, margin in by_seat:
        known = weights * np.isfinite(equity)
        shares = known / (known.sum() or np.nan)
        missing -= shares @ np.nan_to_num(equity)
        spread += shares @ np.nan_to_num(margin**2)
    shift = missing / spread if spread > 0 else 0.0
    return [np.clip(own.equity + shift * own.margin**2, 0, 1) for own in by_seat]


def range_equities(cards: LaneCards, deals: int) -> list[float]:
    """Give each whole range's share of the pot."""
    seats = list(range(len(cards.ranges)))
    if (cards.ranges == cards.ranges[0]).all():
        return [1 / len(seats)] * len(seats)
    if cards.by_class and len(seats) == 2:
        first, second = cards.ranges[:, cards.hands[0]]
        lead = first @ (class_meetings() * class_net_wins()) @ second
        share = float(1 + lead / (first @ class_meetings() @ second)) / 2
        return [share, 1 - share]
    by_lane = lane_equities(cards, cards.ranges, seats, deals).values()
    shares = np.array([np.nansum(own.equity * own.weights) / own.weights.sum() for own in by_lane])
    return (shares / shares.sum()).tolist()
