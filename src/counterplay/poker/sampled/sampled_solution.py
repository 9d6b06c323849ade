"""Read a seated spot's strategy.

A position's values are sampled when it is asked for. The others' hands are dealt from the ranges
that get there, so a rare line costs no more than a common one. The seed is fixed.
"""

import math
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.locks import Locks
from counterplay.model.position import known
from counterplay.model.storage import CellTable
from counterplay.poker.bucketing.buckets import buckets_on
from counterplay.poker.cards.card_removal import weight_of_deals, with_card_removal
from counterplay.poker.cards.hand_names import CardNames, ClassNames
from counterplay.poker.cards.hand_ranks import mask_of
from counterplay.poker.cards.notation import CARD_NAMES, CLASS_NAMES, CLASS_OF, HAND_NUMBERS
from counterplay.poker.reading.position import UNSOLVED, PokerPosition, hands_of, table_facts
from counterplay.poker.reading.range_figures import Range
from counterplay.poker.reading.ranges_along import Play
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.sampled.lanes.lane_cards import LaneCards
from counterplay.poker.sampled.lanes.lane_samples import (
    BATCHES,
    LaneSample,
    no_sample,
    sample_lanes,
)
from counterplay.poker.sampled.lanes.lane_tables import NO_OFFSETS, NO_TABLE, LaneTables
from counterplay.poker.sampled.lanes.seat_tree import TreePlace
from counterplay.poker.sampled.lanes.showdown_shares import (
    LaneEquities,
    lane_equities,
    summing_to_one,
)
from counterplay.poker.sampled.seat_lines import SeatLine
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import seats_in_hand

if TYPE_CHECKING:
    from counterplay.poker.sampled.sampled_form import SampledForm


class _Work(NamedTuple):
    """How much to sample. Without any, a figure is unknown."""

    actor: float  # nodes times lanes, for the values of the seat to act
    another: float  # and for those of each other seat
    equity_deals: int


_FOR_A_POSITION = _Work(8e8, 1e8, 16_384)
_FOR_A_DECISION = _Work(4e8, 0, 2048)
_BATCH_LIMITS = 128, 16_384  # deals
_NEVER = 1e-12  # what regret matching leaves of an action that it has dropped is far less
_WIDE = 300  # hands in a range


class SampledSolution(PokerSolution):
    """A strategy for a sampled table. After the first street, hands play by their buckets."""

    form: "SampledForm"

    def __init__(self, form: "SampledForm", cells: CellTable) -> None:
        super().__init__(form.name, form.infosets, cells)
        self.form = form
        self._busy = threading.Lock()

    @cached_property
    def tables(self) -> LaneTables:
        """The strategy, for walks that only play."""
        average = self.form.game.cell_map.to_slots(self.strategy)
        return LaneTables(average, NO_TABLE, NO_TABLE, NO_TABLE, offsets=self.form.offsets)

    @cached_property
    def errors_after(self) -> Floats | None:
        """[first-street edges] how far a value after each move may be off by the buckets."""
        return self.form.errors_after(self.tables.guide)

    def named(self, player: int, line: str = "", board: str = "") -> Iterator[tuple[str, int]]:
        if board:
            raise CounterplayError(
                "In this spot's table all boards share rows. Leave out the board."
            )
        named = self.infosets.named
        return named(player, self.form.tree_lines.read(line)) if line else named(player)  # type: ignore[call-arg]

    def node_at(self, line: HandLine) -> SeatLine | None:
        """Find the node at the end of a line; None if the line leaves the tree."""
        return self.form.tree_lines.at(line)

    def read(self, line: str, board: str = "") -> HandLine:
        hand = self.table.read(line, board)
        self.node_at(hand)
        return hand

    def is_bucketed(self, line: HandLine) -> bool:
        return line.state.street > self.table.opening.state.street

    def cells_at(self, line: HandLine, node: SeatLine) -> Integers:
        """[1326, actions] give every hand's cells at a decision."""
        game = self.form.game
        state = line.state
        columns = game.cards.lane_of[state.player]
        if self.is_bucketed(line):
            assert game.bucket_table is not None
            (columns,) = buckets_on(
                game.bucket_table, state.street, np.array([mask_of(line.board)])
            )
        return game.cell_map.cells_at(node.place.decision)[columns]

    def policy(self, line: HandLine) -> Play:
        node = self.form.tree_lines.at(line)
        if line.waiting or not (options := self.form.tree_lines.options(node)):
            return {}
        shares = self.strategy[self.cells_at(line, node)].T.astype(float)
        return dict(zip(options, np.where(shares > _NEVER, shares, 0), strict=True))

    def hand_labels(self, cards: LaneCards, own: Range) -> Sequence[str]:
        """Name each hand of a range as a position does."""
        return [CLASS_NAMES[kind] for kind in CLASS_OF[own.hands]] if cards.by_class else own.names

    def position(self, line: str, board: str = "") -> PokerPosition:
        hand = self.read(line, board)
        with self._busy:
            return _SampledPlace(self, hand, _FOR_A_POSITION).position()

    def decision(self, line: str) -> PokerPosition:
        hand = self.read(line)
        with self._busy:
            return _SampledPlace(self, hand, _FOR_A_DECISION).position()

    def outline(self, line: str) -> PokerPosition:
        return _SampledPlace(self, self.read(line), _Work(0, 0, 0)).position()


class _SampledPlace:
    """Works out one position."""

    def __init__(self, solution: SampledSolution, line: HandLine, work: _Work) -> None:
        self._work = work
        self._solution = solution
        self._table = solution.table
        self._game = solution.form.game
        self._line = line
        self._state = line.state
        self._here = solution.ranges(line)
        node = solution.node_at(line)
        self._node = node if work.actor else None  # from which values are sampled
        self._in_hand = seats_in_hand(line.state)
        self._waits = line.waiting and self._game.bets_later
        self._policy = solution.policy(line)
        self._actor = line.state.player if self._policy else None
        self._cards = LaneCards(line.cards, self._here.dealt)

    @cached_property
    def _walk(self) -> Any:
        # The odds of an all-in count each dead card alone, which is too rough for tight ranges.
        seats = len(self._here.dealt)
        by_odds = seats == 2 or np.count_nonzero(self._here.dealt, axis=1).min() >= _WIDE
        dealer = self._game.dealer(by_odds, self._cards, self._here.supposed)
        tables = self._solution.tables
        if self._line.cards:  # offsets are means over all flops
            tables = tables._replace(offsets=NO_OFFSETS)
        return self._game.new_walk(tables, dealer)

    def _equities(self) -> dict[int, LaneEquities]:
        if self._node is None:
            return {}
        return lane_equities(
            self._cards, self._here.supposed, self._in_hand, self._work.equity_deals
        )

    def position(self) -> PokerPosition:
        """Put all the figures together."""
        state = self._state
        actor = self._actor
        samples = {seat: self._sample_of(seat) for seat in self._in_hand}
        equities = self._equities()
        ranges = [self._range(seat, samples.get(seat)) for seat in range(len(self._table.names))]
        ranges = self._with_equities(ranges, equities)
        of_hands = {seat: _widest(ranges[seat].margin) for seat in samples}
        of_seats = [self._margin_of_mean(seat, ranges[seat], samples[seat]) for seat in samples]
        status = self._here.status
        loss = None
        if actor is not None and self._node and status != "unreached":
            loss = self._loss(ranges[actor], samples[actor])
        pot_worth = self._table.pot(state) * self._solution.form.chip_worth
        unseen = [name for card, name in enumerate(CARD_NAMES) if card not in self._line.cards]
        own = ranges[actor or 0]
        unsolved = (np.isfinite(own.values).sum(axis=0) == 0) & bool(self._node)
        labels = self._solution.hand_labels(self._cards, own)
        by_class = not set(labels) <= HAND_NUMBERS.keys()
        return PokerPosition(
            line=self._line.text,
            player=actor,
            options=unseen if self._waits else list(self._policy),
            hands={} if actor is None else hands_of(own, labels),
            _names=ClassNames() if by_class else CardNames(self._line.cards),
            **table_facts(self._table, self._line),
            probability=self._here.probability,
            card_odds=self._card_odds(),
            loss=loss,
            status="unsolved" if (loss or 0) > UNSOLVED * pot_worth else status,
            unsolved_actions=list(compress(self._policy, unsolved)),
            ranges=tuple(ranges),
            values_ci95=_widest([*of_seats, *(of_hands[s] for s in samples if s == actor)]),
            others_ci95=_widest([of_hands[seat] for seat in samples if seat != actor]),
            equity_ci95=_widest([_widest(own.margin) for own in equities.values()]),
            bucketed=actor is not None and self._solution.is_bucketed(self._line),
        )

    def _card_odds(self) -> float:
        start = self._game.cards
        in_deck = 52 - 2 * len(start.ranges) - len(start.board)
        orders = math.perm(in_deck, len(self._line.cards) - len(start.board))
        return self._here.dealt_weight / weight_of_deals(start.ranges) / orders

    def _sample_of(self, seat: int) -> LaneSample:
        """Sample the value of each action of the seat to act, or another seat's value here."""
        if self._node is None or not (self._work.another or seat == self._actor):
            return no_sample(len(self._policy) if seat == self._actor else 1, self._cards.width)
        if seat != self._actor:
            work = self._work.actor / len(self._in_hand) if self._waits else self._work.another
            return self._sample(seat, [self._node.place], work)
        options = self._solution.form.tree_lines.options(self._node)
        return self._sample(seat, [line.place for line in options.values()], self._work.actor)

    def _sample(self, seat: int, places: list[TreePlace], work: float) -> LaneSample:
        progress.report(f"Sampling the values of {self._table.names[seat]}")
        nodes = self._walk.state["nodes"]
        nodes[0] = 0
        trial = _BATCH_LIMITS[0]
        self._game.sum_values(self._walk, seat, places, 0, range(trial))
        per_deal = (nodes[0] / trial + 5) * self._cards.width
        batch = int(np.clip(work / per_deal / BATCHES, *_BATCH_LIMITS))
        return sample_lanes(self._game, self._walk, seat, places, batch)

    def _with_equities(self, ranges: list[Range], by_seat: dict[int, LaneEquities]) -> list[Range]:
        """Give the ranges of those who are in the hand their equities."""
        by_hand = []
        for seat, own in by_seat.items():
            lanes = self._cards.lane_of[seat, ranges[seat].hands]
            by_hand.append(LaneEquities(own.equity[lanes], ranges[seat].weight, own.margin[lanes]))
        found = dict(zip(by_seat, summing_to_one(by_hand), strict=True))
        return [own._replace(equity=found.get(seat, own.equity)) for seat, own in enumerate(ranges)]

    def _margin_of_mean(self, seat: int, own: Range, sample: LaneSample) -> float | None:
        """Give the margin of a whole range's value, by pooling its hands into one lane."""
        lanes = self._cards.lane_of[seat, own.hands]
        dealt = sample.weights.sum(axis=0)[0]
        scale = np.bincount(lanes, own.weight, len(dealt)) / np.where(dealt > 0, dealt, np.inf)
        errors = np.nan_to_num(sample.values - sample.mean() * sample.weights)
        return _widest(
            LaneSample(errors @ scale[:, None], sample.weights @ scale[:, None]).margin()
        )

    def _range(self, seat: int, sample: LaneSample | None) -> Range:
        here = self._here
        hands = np.flatnonzero(here.dealt[seat])
        lanes = self._cards.lane_of[seat, hands]
        weight = with_card_removal(here.reach, seat)[hands]
        given_up, prize = self._game.terms.stakes(self._state, seat)
        if not self._line.cards and not self._waits:  # most seats are still to fold
            prize = np.nan
        strategy = values = np.zeros((len(hands), 0))
        value = equity = np.full(len(hands), np.nan)
        if sample is not None and seat == self._actor:
            strategy = np.transpose(list(self._policy.values()))[hands]
            values = sample.mean().T[lanes]
            value = (strategy * values).sum(axis=1)
            if "f" in self._policy and np.isfinite(values[:, 0]).any():
                given_up = float(np.nanmean(values[:, 0]))
            if self._node and self._solution.locks:
                values[self._never_solved(self._node, self._solution.locks)[hands]] = np.nan
        elif sample is not None:
            if self._game.terms.in_prizes and self._actor is not None:
                given_up = np.nan  # what a fold leaves depends on how the others then play
            value = sample.mean()[0, lanes]
        return Range(
            board=tuple(self._line.cards),
            hands=hands,
            reach=here.reach[seat, hands],
            weight=weight,
            value=value,
            equity=equity,
            given_up=given_up,
            prize=prize,
            actions=list(self._policy) if seat == self._actor else [],
            strategy=strategy,
            values=values,
            margin=None if sample is None else sample.margin()[lanes],
            flop_errors=self._flop_errors() if seat == self._actor else None,
        )

    def _flop_errors(self) -> Floats | None:
        """[actions] before the flop, how far each action's value may be off by the buckets."""
        if self._node is None or self._line.cards:
            return None
        edges = [
            line.place.edge for line in self._solution.form.tree_lines.options(self._node).values()
        ]
        errors = self._solution.errors_after
        if errors is None:
            return None if self._game.bets_later else np.zeros(len(edges))
        return errors[edges]

    def _never_solved(self, node: SeatLine, locks: Locks) -> np.ndarray:
        """[1326, actions] whether a lock keeps all hands from an action that has a reply."""
        solution = self._solution
        cells = solution.cells_at(self._line, node)
        forbidden = np.isin(cells, locks.cells) & (solution.strategy[cells] == 0)
        options = solution.form.tree_lines.options(node)
        answered = [self._game.tree.seat_at(line.place) is not None for line in options.values()]
        untaken = [
            not all(own.real for own in later.arrivals)
            for later in solution.branches(self._here).values()
        ]
        return forbidden & answered & untaken & (np.array(list(options)) != "f")

    def _loss(self, own: Range, sample: LaneSample) -> float:
        """Give the mean loss against each hand's best action.

        That is chosen on half of the deals and scored on the others, so that noise is no loss.
        """
        lanes = self._cards.lane_of[self._actor, own.hands]
        first, second = (sample.mean(slice(half, None, 2)).T[lanes] for half in (0, 1))
        lost = np.zeros(len(lanes))
        for chosen, scored in ((first, second), (second, first)):
            best = np.where(np.isnan(own.values + chosen), -np.inf, chosen).argmax(axis=1)
            lost += scored[np.arange(len(best)), best] - (own.strategy * scored).sum(axis=1)
        return max(float(own.weight @ np.nan_to_num(lost) / (2 * own.weight.sum())), 0.0)


def _widest(margins: Any) -> float | None:
    """Give the largest of those that are known."""
    return known(float(np.fmax.reduce(np.array(margins, float), initial=np.nan)))
