"""A game of hold'em as the walk with lanes takes it: betting, cards, terms and buckets."""

import threading
from functools import cached_property

import numpy as np

from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Singles, inline, kernel
from counterplay.jit.machine import FLUSH_TO_ZERO, swap_float_mode
from counterplay.jit.random import Word, combine, uniform
from counterplay.jit.vector import LANES, load, load_wide, store
from counterplay.model.locks import Locks
from counterplay.poker.bucketing.buckets import Buckets, BucketTable
from counterplay.poker.sampled.lanes.cell_map import DECISION_CELLS, CellMap
from counterplay.poker.sampled.lanes.lane_cards import LaneCards, padded
from counterplay.poker.sampled.lanes.lane_deals import Dealer, deal_for, new_dealer
from counterplay.poker.sampled.lanes.lane_tables import NO_TABLE, LaneTables, LaneTree
from counterplay.poker.sampled.lanes.lane_walk import LANE_STATE, OWN_DECISION, LaneWalk, walk_from
from counterplay.poker.sampled.lanes.seat_tree import SeatTree, TreePlace
from counterplay.poker.sampled.lanes.tree_growth import MOST_ACTIONS
from counterplay.poker.table.payouts import PayTerms


class LaneGame:
    """Makes walks. Cells go in preorder; with `by_street`, by street and seat before that."""

    def __init__(
        self,
        tree: SeatTree,
        cards: LaneCards,
        terms: PayTerms,
        buckets: Buckets,
        by_street: bool = False,
    ) -> None:
        self.tree = tree
        self.cards = cards
        self.terms = terms
        self.buckets = buckets
        self._by_street = by_street
        self.bets_later = tree.later_rows > 0
        self.first_slots = len(tree.source) * cards.width
        later_width = padded(buckets.count)
        self.slots = self.first_slots + tree.later_rows * later_width
        street = tree.first_street
        self.lane_tree = LaneTree(tree.edges, street, cards.width, later_width, self.first_slots)
        self._own = threading.local()

    @cached_property
    def cell_map(self) -> CellMap:
        """Where each decision's cells lie."""
        shapes = self.tree.unfolded
        later = shapes["street"] != self.lane_tree.first_street
        later_rows = np.cumsum(shapes["actions"] * later, dtype=np.int64) - shapes["actions"]
        decisions = np.zeros(len(shapes), DECISION_CELLS)
        decisions["actions"] = shapes["actions"]
        decisions["columns"] = np.where(
            later, self.buckets.count, self.cards.counts[shapes["seat"]]
        )
        decisions["width"] = np.where(later, self.lane_tree.later_width, self.cards.width)
        row = np.where(later, later_rows, shapes["first"])
        decisions["slot"] = later * self.first_slots + row * decisions["width"]
        order = np.lexsort((shapes["seat"], shapes["street"])) if self._by_street else None
        return CellMap(decisions, self.slots, order)

    @cached_property
    def bucket_table(self) -> BucketTable | None:
        """The buckets, if anyone acts after the first street."""
        return self.buckets.table() if self.bets_later else None

    def new_baselines(self) -> Singles:
        """Make the table with which walks take out the noise of the cards."""
        return np.zeros((self.tree.seats, len(self.tree.source)), np.float32)

    def marks_of(self, locks: Locks | None) -> Singles:
        """Give the table in which walks find the locks."""
        if locks is None:
            return NO_TABLE
        return locks.marked(np.zeros(self.slots, np.float32), self.cell_map.slots_of(locks.cells))

    def dealer(
        self, at_equity: bool = True, cards: LaneCards | None = None, ranges: Floats | None = None
    ) -> Dealer:
        """Make a dealer: for the start of the game, or for the `cards` and `ranges` of a line."""
        cards = cards or self.cards
        return new_dealer(
            cards, cards.ranges if ranges is None else ranges, self.bucket_table, at_equity
        )

    def new_walk(self, tables: LaneTables, dealer: Dealer) -> LaneWalk:
        """Make a walk that follows all own actions. Use it through `with_own_payouts`."""
        state = np.zeros(1, LANE_STATE)
        state["epsilon"] = state["weight"] = 1
        rows = self.tree.stacked_rows + 1
        by_bucket = (MOST_ACTIONS + 1) * self.lane_tree.later_width
        return LaneWalk(
            self.lane_tree,
            tables,
            dealer,
            self.terms.payouts(self.tree.endings[:0]),
            state,
            np.zeros(rows + 8, OWN_DECISION),
            aligned_zeros(rows * len(dealer.weights), np.float32),
            aligned_zeros(by_bucket, np.float32),
            aligned_zeros(by_bucket, np.float32),
        )

    def with_own_payouts(self, walk: LaneWalk) -> LaneWalk:
        """Give a walk the calling thread's payouts, whose memo lasts from one walk to the next."""
        if not hasattr(self._own, "payouts"):
            self._own.payouts = self.terms.payouts(self.tree.endings)
        return walk._replace(payouts=self._own.payouts)

    def sum_values(
        self, walk: LaneWalk, learner: int, places: list[TreePlace], seed: int, deals: range
    ) -> tuple[Floats, Floats]:
        """Walk from each place on the same deals, and sum the lanes' values and weights.

        The values are [places, lanes], in the walk's own units.
        """
        sums = np.zeros((len(places) + 1, len(walk.dealer.weights)))
        starts = np.array([(place.edge, place.later_row) for place in places])
        walk = self.with_own_payouts(walk)
        _sum_values(walk, learner, starts, np.uint64(seed), deals.start, deals.stop, sums)
        return sums[:-1], sums[-1]


@inline
def start_walk(walk: LaneWalk, seed: Word, number: int, learner: int, ticket: float) -> bool:
    """Deal for a walk, whose draws follow from its number alone. A negative ticket is drawn."""
    state = walk.state[0]
    deal = walk.dealer.deal[0]
    deal.for_board = combine(seed, number)
    deal.random = combine(deal.for_board, learner + 1)
    state.tickets = combine(deal.random, 1)
    state.random = combine(deal.random, 2)
    return deal_for(walk.dealer, learner, uniform(deal) if ticket < 0 else ticket)


@kernel
def _sum_values(
    walk: LaneWalk, learner: int, starts: Integers, seed: Word, first: int, last: int, sums: Floats
) -> None:
    mode = swap_float_mode(FLUSH_TO_ZERO)
    for number in range(first, last):
        if not start_walk(walk, seed, number, learner, -1.0):
            break
        for place in range(len(starts)):
            walk_from(walk, starts[place, 0], starts[place, 1])
            _add(walk.values, sums[place])
        _add(walk.dealer.weights, sums[len(starts)])
    swap_float_mode(mode)


@inline
def _add(lanes: Singles, sums: Floats) -> None:
    for at in range(0, len(sums), LANES):
        store(sums, at, load(sums, at) + load_wide(lanes, at))
