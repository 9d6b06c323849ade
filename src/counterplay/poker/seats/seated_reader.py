"""Read a seated spot's strategy.

A position's values are sampled when it is asked for. The others' hands are dealt from the ranges
that get there, so a rare line costs no more than a common one. The seed is fixed.
"""

import math
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.model.form import Reader
from counterplay.model.position import Hand, known
from counterplay.model.storage import CellTable
from counterplay.poker.cards.hand_names import CardNames, ClassNames
from counterplay.poker.cards.notation import CARD_NAMES, name_cards
from counterplay.poker.hand_line import HandLine
from counterplay.poker.hand_state import seats_in_hand, to_call
from counterplay.poker.lanes.lane_cards import LaneCards
from counterplay.poker.lanes.lane_samples import BATCHES, LaneSample, no_sample, sample_lanes
from counterplay.poker.lanes.lane_tables import NO_TABLE, LaneTables
from counterplay.poker.lanes.seat_tree import TreePlace
from counterplay.poker.lanes.showdown_shares import LaneEquities, lane_equities, summing_to_one
from counterplay.poker.seats.card_removal import weight_of_deals, with_card_removal
from counterplay.poker.seats.seat_infosets import SeatedInfosets
from counterplay.poker.seats.seat_menus import SeatMenus
from counterplay.poker.seats.seat_ranges import RangesAt, RangeTracer
from counterplay.poker.seats.seated_position import SeatedPosition
from counterplay.poker.spots.spot_position import Range
from counterplay.poker.spots.spot_reader import UNSOLVED

# The work for one seat's values, in nodes times lanes.
_FOR_THE_ACTOR = 8e8
_FOR_ANOTHER = 1e8
_BATCH_LIMITS = 128, 16_384  # deals
_EQUITY_DEALS = 16_384
_WIDE = 300  # hands in a range


class SeatedReader(Reader):
    """Gives the positions of one strategy. Several threads may ask it."""

    infosets: SeatedInfosets

    def __init__(
        self, game: str, infosets: SeatedInfosets, menus: SeatMenus, table: CellTable
    ) -> None:
        super().__init__(game, infosets, table)
        self.menus = menus
        self._busy = threading.Lock()

    @cached_property
    def tracer(self) -> RangeTracer:
        """What follows ranges along lines."""
        return RangeTracer(self.infosets, self.strategy)

    @cached_property
    def tables(self) -> LaneTables:
        """The strategy, for walks that only play."""
        average = self.infosets.game.cell_map.to_slots(self.strategy)
        return LaneTables(average, NO_TABLE, NO_TABLE, NO_TABLE)

    def named(self, player: int, line: str = "", board: str = "") -> Iterator[tuple[str, int]]:
        if board:
            raise CounterplayError(
                "In this spot's table all boards share rows. Leave out the board."
            )
        return self.infosets.named(player, self.infosets.lines.read(line))

    def follow(self, line: str, board: str = "") -> tuple[HandLine, RangesAt]:
        """Read a user's line, and give the ranges at its end."""
        hand = HandLine(self.menus.notation, self.menus.board).read(line, board)
        here = self.tracer.along(hand)
        for name in compress(self.menus.names, here.dealt.sum(axis=1) == 0):
            raise CounterplayError(f"The cards {name_cards(hand.cards)} leave {name} no hand.")
        return hand, here

    def position(self, line: str, board: str) -> SeatedPosition:
        with self._busy:
            return _SeatedPlace(self, *self.follow(line, board)).position()

    def outline(self, line: str) -> SeatedPosition:
        """Give a position at once, without the values and equities, which must be sampled."""
        return _UnsampledPlace(self, *self.follow(line)).position()


class _SeatedPlace:
    """Works out the position of one node."""

    def __init__(self, reader: SeatedReader, hand: HandLine, here: RangesAt) -> None:
        self._reader = reader
        self._game = game = reader.infosets.game
        self._hand = hand
        self._here = here
        self._place = here.line.place
        self._state = self._place.state
        self._in_hand = seats_in_hand(self._state)
        self._waits = hand.waiting and game.tree.seat_at(self._place) is not None
        self._actor = None if hand.waiting else game.tree.seat_at(self._place)
        self._options = {} if self._actor is None else reader.infosets.lines.options(here.line)
        self._cards = LaneCards(hand.cards, here.dealt)

    @cached_property
    def _walk(self) -> Any:
        # The odds of an all-in count each dead card alone, which is too rough for tight ranges.
        seats = len(self._here.dealt)
        by_odds = seats == 2 or np.count_nonzero(self._here.dealt, axis=1).min() >= _WIDE
        dealer = self._game.dealer(by_odds, self._cards, self._here.supposed)
        return self._game.new_walk(self._reader.tables, dealer)

    def _equities(self) -> dict[int, LaneEquities]:
        return lane_equities(self._cards, self._here.supposed, self._in_hand, _EQUITY_DEALS)

    def position(self) -> SeatedPosition:
        """Put all the figures together."""
        menus = self._reader.menus
        rules = menus.rules
        state = self._state
        actor = self._actor
        samples = {seat: self._sample_of(seat) for seat in self._in_hand}
        equities = self._equities()
        ranges = [self._range(seat, samples.get(seat)) for seat in range(len(menus.names))]
        ranges = self._with_equities(ranges, equities)
        of_hands = {seat: _widest(ranges[seat].margin) for seat in samples}
        of_seats = [self._margin_of_mean(seat, ranges[seat], samples[seat]) for seat in samples]
        pot = rules.pot + sum(state.put_in)
        status = self._here.status
        loss = None
        if actor is not None and status != "unreached":
            loss = self._loss(ranges[actor], samples[actor])
        pot_worth = self._game.terms.pot_worth * pot / rules.first_pot
        unseen = [name for card, name in enumerate(CARD_NAMES) if card not in self._hand.cards]
        unsolved = np.isfinite(ranges[actor or 0].values).sum(axis=0) == 0
        return SeatedPosition(
            line=self._hand.text,
            player=actor,
            options=unseen if self._waits else list(self._options),
            hands={} if actor is None else self._hands(ranges[actor], actor),
            _names=ClassNames() if self._cards.by_class else CardNames(self._hand.cards),
            board=name_cards(self._hand.cards),
            pot=float(pot * menus.chip),
            stacks=tuple(
                float(left * menus.chip)
                for left in np.subtract(rules.stacks, state.put_in).tolist()
            ),
            to_call=0.0 if actor is None else float(to_call(rules, state) * menus.chip),
            probability=self._here.probability,
            card_odds=self._card_odds(),
            loss=loss,
            status="unsolved" if (loss or 0) > UNSOLVED * pot_worth else status,
            unsolved_actions=list(compress(self._options, unsolved)),
            ranges=tuple(ranges),
            seats=menus.names,
            folded=tuple(
                name for seat, name in enumerate(menus.names) if seat not in self._in_hand
            ),
            values_ci95=_widest([*of_seats, *(of_hands[s] for s in samples if s == actor)]),
            others_ci95=_widest([of_hands[seat] for seat in samples if seat != actor]),
            equity_ci95=_widest([_widest(own.margin) for own in equities.values()]),
            bucketed=actor is not None and state.street != rules.first_street,
        )

    def _card_odds(self) -> float:
        start = self._game.cards
        in_deck = 52 - 2 * len(start.ranges) - len(start.board)
        orders = math.perm(in_deck, len(self._hand.cards) - len(start.board))
        return self._here.dealt_weight / weight_of_deals(start.ranges) / orders

    def _sample_of(self, seat: int) -> LaneSample:
        """Sample the value of each action of the seat to act, or another seat's value here."""
        if seat == self._actor:
            return self._sample(
                seat, [line.place for line in self._options.values()], _FOR_THE_ACTOR
            )
        return self._sample(seat, [self._place], _FOR_ANOTHER)

    def _sample(self, seat: int, places: list[TreePlace], work: float) -> LaneSample:
        progress.report(f"Sampling the values of {self._reader.menus.names[seat]}")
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
        given_up, prize = self._stakes(seat)
        strategy = values = np.zeros((len(hands), 0))
        value = equity = np.full(len(hands), np.nan)
        if sample is not None and seat == self._actor:
            strategy = self._reader.tracer.shares(here)[hands]
            values = sample.mean().T[lanes]
            value = (strategy * values).sum(axis=1)
            if "f" in self._options and np.isfinite(values[:, 0]).any():
                given_up = float(np.nanmean(values[:, 0]))
            values[self._never_solved()[hands]] = np.nan
        elif sample is not None:
            if self._game.terms.in_prizes and self._actor is not None:
                given_up = np.nan  # what a fold leaves depends on how the others then play
            value = sample.mean()[0, lanes]
        return Range(
            board=tuple(self._hand.cards),
            hands=hands,
            reach=here.reach[seat, hands],
            weight=weight,
            value=value,
            equity=equity,
            given_up=given_up,
            prize=prize if self._has_one_prize() else np.nan,
            actions=list(self._options) if seat == self._actor else [],
            strategy=strategy,
            values=values,
            margin=None if sample is None else sample.margin()[lanes],
        )

    def _has_one_prize(self) -> bool:
        """Tell whether equity times the pot is what a showdown would bring, as realisation needs.

        It is not with side pots or ICM. Nor does it mean much while most seats are still to fold.
        """
        stacks = self._game.tree.rules.stacks
        all_in = any(self._state.put_in[seat] == stacks[seat] for seat in self._in_hand)
        early = not self._hand.cards and not self._waits
        return not (all_in or early or self._game.terms.in_prizes)

    def _stakes(self, seat: int) -> tuple[float, float]:
        """Give the worth of leaving the pot to any other, and what winning it would add."""
        state = self._state
        everyone = (1 << len(state.put_in)) - 1

        def worth(winner: int) -> float:
            won = state._replace(folded=everyone ^ 1 << winner)
            return self._game.terms.before_the_rake(won, seat)

        others = [other for other in range(len(state.put_in)) if other != seat]
        rivals = [other for other in others if other in self._in_hand] or others
        lost = float(np.mean(list(map(worth, rivals))))
        return lost, worth(seat) - lost

    def _never_solved(self) -> np.ndarray:
        """[1326, actions] whether a lock keeps all hands from an action that has a reply."""
        tracer = self._reader.tracer
        infosets = self._reader.infosets
        shares = infosets.matrix(self._reader.strategy, self._here.line)
        start = infosets.cells(infosets.first_at(self._here.line)).start
        locks = self._reader.locks
        fixed = np.isin(start + np.arange(shares.size), locks.cells if locks else []).reshape(
            shares.shape
        )
        answered = [
            self._game.tree.seat_at(line.place) is not None for line in self._options.values()
        ]
        untaken = [not later.real.all() for later in tracer.options(self._here).values()]
        played_on = np.array(list(self._options)) != "f"
        return (fixed & (shares == 0))[tracer.columns(self._here)] & answered & untaken & played_on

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

    def _hands(self, own: Range, seat: int) -> dict[str, Hand]:
        lanes = self._cards.lane_of[seat, own.hands]
        reach = np.bincount(lanes, own.reach).tolist()
        names = self._cards.names(seat)
        return {
            names[lane]: Hand(
                strategy=dict(zip(own.actions, own.strategy[at].tolist(), strict=True)),
                values=dict(zip(own.actions, map(known, own.values[at].tolist()), strict=True)),
                value=known(own.value.item(at)),
                equity=known(own.equity.item(at)),
                reach=reach[lane],
            )
            for lane, at in zip(*(part.tolist() for part in np.unique(lanes, True)), strict=True)
        }


class _UnsampledPlace(_SeatedPlace):
    """A place where no deal is played, so that every value and equity is unknown."""

    def position(self) -> SeatedPosition:
        return replace(super().position(), loss=None, unsolved_actions=[])

    def _sample(self, seat: int, places: list[TreePlace], work: float) -> LaneSample:
        return no_sample(len(places), self._cards.width)

    def _equities(self) -> dict[int, LaneEquities]:
        return {}


def _widest(margins: Any) -> float | None:
    """Give the largest of those that are known."""
    return known(float(np.fmax.reduce(np.array(margins, float), initial=np.nan)))
