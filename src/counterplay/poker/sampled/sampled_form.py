"""What all sampled tables share: a tree for any seats, with buckets after its first street."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np

from counterplay.errors import TooLargeError
from counterplay.jit.kernels import Floats, Singles
from counterplay.jit.resources import free_memory
from counterplay.model.form import Trust
from counterplay.model.infosets import Infosets
from counterplay.model.locks import Locks
from counterplay.model.position import HandNames
from counterplay.model.rows import PartialProfile
from counterplay.model.storage import CellTable
from counterplay.poker.bots.blueprint import Blueprint
from counterplay.poker.bucketing.abstraction import Abstraction
from counterplay.poker.bucketing.buckets import Buckets
from counterplay.poker.cards.hand_names import CardNames
from counterplay.poker.poker_form import PokerForm
from counterplay.poker.sampled.lanes.lane_cards import LaneCards, padded
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.sampled.lanes.lane_tables import NO_OFFSETS, Offsets
from counterplay.poker.sampled.lanes.seat_tree import SeatTree
from counterplay.poker.sampled.lanes.showdown_shares import range_equities
from counterplay.poker.sampled.lanes.tree_growth import Grower
from counterplay.poker.sampled.sampled_solution import SampledSolution
from counterplay.poker.sampled.seat_lines import SeatLine, SeatLines
from counterplay.poker.sampled.seat_rows import place_rows
from counterplay.poker.table.hand_state import HandState
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.payouts import PayTerms
from counterplay.text import format_bytes

_EQUITY_DEALS = 200_000
WHAT_TO_CUT = (
    "Cut the sizes after the first street, `callers` or `buckets`; or use fewer raises or seats."
)


class SampledForm(PokerForm):
    """A table as the walk with lanes takes it. Subclasses number its information sets."""

    is_sampled = True
    buckets: Buckets
    bucket_prefix: str  # of their names
    by_street: ClassVar[bool] = False  # whether cells go by street and seat before all else
    bets_later: bool

    @cached_property
    def grower(self) -> Grower:
        """What makes the moves of the tree."""
        table = self.table
        return Grower(
            table.rules, table.start, table.menus.moves, self.bets_later, table.menus.by_seat
        )

    @cached_property
    def game(self) -> LaneGame:
        """The betting, the cards, the terms and the buckets."""
        table = self.table
        terms = PayTerms(table.rules, table)
        cards = LaneCards(table.cards, table.ranges)
        return LaneGame(SeatTree(self.grower), cards, terms, self.buckets, self.by_street)

    def check_size(self) -> None:
        """Refuse a tree that is too large for the memory before the time to build it is spent."""
        if "game" in vars(self):
            return
        first = self.grower.first_state.street
        first_width = LaneCards(self.table.cards, self.table.ranges).width
        later_width = padded(self.buckets.count)
        for probes, doubt in ((200, 20), (5000, 1)):
            rows = self.grower.estimate(probes)
            size = 8 * (rows[first] * first_width + rows[first + 1 :].sum() * later_width)
            if doubt * size < 1e8 or doubt * size < (free := free_memory()):
                return
        raise TooLargeError(
            f"The tree has about {rows.sum():.2g} nodes, {rows[first] / rows.sum():.0%} of them on "
            f"the first street. It needs about {format_bytes(size)} for its tables, and "
            f"{format_bytes(free)} is free. {WHAT_TO_CUT}"
        )

    @property
    def offsets(self) -> Offsets:
        """What real flops add to the buckets' values."""
        return NO_OFFSETS

    def errors_after(self, strategy: Singles) -> Floats | None:
        """[first-street edges] say how far a value after each move may be off by the buckets."""
        return None

    def trust(self, strategy: Singles) -> Trust | None:
        """Say how far the values at the flops can be trusted, from the first street's slots."""
        return None

    @cached_property
    def tree_lines(self) -> SeatLines:
        """The tree with its notation."""
        return SeatLines(self.game.tree, self.table.notation)

    @cached_property
    def _columns(self) -> tuple[list[list[str]], list[str]]:
        hands = list(map(self.game.cards.names, range(len(self.table.names))))
        return hands, [f"{self.bucket_prefix}{n + 1}" for n in range(self.buckets.count)]

    def columns(self, line: SeatLine) -> list[str]:
        """Name the hands or buckets of a decision."""
        hands, buckets = self._columns
        state = line.place.state
        return hands[state.player] if state.street == self.game.tree.first_street else buckets

    @cached_property
    def first_infoset(self) -> Callable[[SeatLine], int]:
        """What finds the first information set of a decision."""

        def find(line: SeatLine) -> int:
            name = " ".join([self.columns(line)[0], *line.words])
            found = self.infosets.find(line.place.state.player, name)
            assert found is not None
            return found

        return lru_cache(256)(find)

    @property
    def hand_names(self) -> HandNames:
        return CardNames(self.table.cards)

    @property
    def chip_worth(self) -> float:
        return self.game.terms.chip_worth

    def winnings(self, state: HandState, strengths: Sequence[int], seat: int) -> float:
        return self.game.terms.winnings(state, strengths, seat)

    def placed(self, infosets: Infosets, profile: PartialProfile) -> Locks:
        return place_rows(self, profile)

    def reader(self, infosets: Infosets, strategy: CellTable) -> SampledSolution:
        return SampledSolution(self, strategy)

    @cached_property
    def abstraction(self) -> Abstraction:
        """The same betting and buckets, as bots look them up."""
        return Abstraction(self.name, self.table, self.buckets, self.bets_later)

    def blueprint(self, strategy: Floats) -> Blueprint:
        game = self.game
        if self.table.board or not game.cards.by_class:
            return super().blueprint(strategy)
        shapes = game.tree.unfolded
        order = np.lexsort((shapes["seat"], shapes["street"])).tolist()
        cells = np.concatenate([game.cell_map.cells_at(decision).ravel() for decision in order])
        return Blueprint.of(self.abstraction, strategy[cells].astype(float))

    def summary(self) -> dict[str, object]:
        game = self.game
        return {
            "seats": list(self.table.names),
            "betting_nodes": game.tree.nodes,
            "first_street_decisions": len(game.tree.first_shapes),
            "hands": game.cards.counts.tolist(),
            "buckets": game.buckets.count if game.bets_later else None,
            "equity": range_equities(game.cards, _EQUITY_DEALS),
        }

    def all_lines(self) -> Iterator[str]:
        street = self.table.opening.state.street
        return self.table.lines(street, STREETS[street] if self.game.bets_later else "")
