"""Drills on spots: heads-up after the flop, and at a table of any size."""

from abc import abstractmethod
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.position import known
from counterplay.play.charts import seated_reader
from counterplay.play.drills.drill import NO_SUCH_HISTORY, Path
from counterplay.play.drills.poker_drill import PokerDrill
from counterplay.play.grades import Grade, grade
from counterplay.play.study_tables import spot_position
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.hand_line import HandLine
from counterplay.poker.menus import folder_of
from counterplay.poker.seats.seated_form import SeatedForm
from counterplay.poker.spots.boards import PLAYERS
from counterplay.poker.spots.spot_form import SpotForm
from counterplay.poker.spots.spot_position import SpotPosition
from counterplay.strategies.strategy import Strategy

_POSITIONS_KEPT = 64


class _GradedByPositions(PokerDrill):
    def __init__(
        self, strategy: Strategy, trained: bool, start: HandLine, names: list[str]
    ) -> None:
        super().__init__(start, names)
        self.unit = strategy.game.traits.unit
        self._trained = trained
        self._position = lru_cache(_POSITIONS_KEPT)(lambda text: spot_position(strategy, text))

    @abstractmethod
    def _error(self, position: SpotPosition, hand: int) -> float:
        """Say how far off a hand's values may be, for reasons other than the strategy."""

    def prepare(self, path: Path) -> None:
        self._position(self._follow(path)[1].text)

    def _grade(self, line: HandLine, hand: int, action: str) -> Grade:
        position = self._position(line.text)
        own = position.range()
        if hand not in own.hands:
            raise CounterplayError(NO_SUCH_HISTORY)
        (at,) = np.flatnonzero(own.hands == hand)
        shares = dict(zip(own.actions, own.strategy[at].tolist(), strict=True))
        here = (own.values[at] - own.given_up).tolist()
        values = dict(zip(own.actions, map(known, here), strict=True))
        status = position.status if self._trained else "unsolved"
        return grade(action, shares, values, status, self._error(position, hand))


class HeadsUpDrill(_GradedByPositions):
    """A quick run solves each turn as it comes."""

    def __init__(self, strategy: Strategy, form: SpotForm, trained: bool, line: str) -> None:
        builder = form.builder
        text = spot_position(strategy, line).line
        start = HandLine(builder.notation, builder.keys.board).read(text)
        super().__init__(strategy, trained, start, list(PLAYERS))
        self._form = form
        if builder.keys.min_bet:  # which is the big blind in a spot that follows a preflop run
            self.big_blind = float(builder.keys.min_bet) * builder.payouts.chip_worth

    def _ranges(self) -> Floats:
        return np.array([own.weights() for own in self._position(self._start.text).ranges])

    def _play(self, line: HandLine) -> dict[str, Floats]:
        own = self._position(line.text).range()
        rows = np.zeros((len(own.actions), len(HANDS)))
        rows[:, own.hands] = own.strategy.T
        return dict(zip(own.actions, rows, strict=True))

    def _error(self, position: SpotPosition, hand: int) -> float:
        on_sample = self._form.approximation if len(position.ranges[0].board) == 3 else None
        return on_sample.values_error if on_sample else 0.0

    def _winnings(self, line: HandLine, strengths: list[int], seat: int) -> float:
        builder = self._form.builder
        share = Fraction(1 + int(np.sign(strengths[seat] - strengths[1 - seat])), 2)
        if (folder := folder_of(line.state)) is not None:
            share = Fraction(folder != seat)
        put_in = min(line.state.put_in) * builder.chip
        return builder.payouts.payoff(seat, share, put_in) - builder.payouts.constants[seat]


class SeatedDrill(_GradedByPositions):
    """Later streets are played by their buckets."""

    def __init__(self, strategy: Strategy, form: SeatedForm, trained: bool, line: str) -> None:
        self._reader = seated_reader(strategy)
        start, self._at_start = self._reader.follow(line)
        super().__init__(strategy, trained, start, list(form.menus.names))
        self._game = form.game
        self.big_blind = strategy.game.traits.big_blind
        if self._game.tree.seat_at(self._at_start.line.place) is None:
            raise CounterplayError(f"Nobody acts after {start.text}.")

    def _ranges(self) -> Floats:
        return self._at_start.reach

    def _play(self, line: HandLine) -> dict[str, Floats]:
        lines = self._reader.infosets.lines
        place = lines.root
        for action in line.actions:
            place = lines.after(place, action)
        if not (options := lines.options(place)):
            return {}
        shares = self._reader.tracer.shares(replace(self._at_start, line=place, board=line.board))
        return dict(zip(options, shares.T, strict=True))

    def _error(self, position: SpotPosition, hand: int) -> float:
        return 2 * position.range().margins().item(hand)

    def _winnings(self, line: HandLine, strengths: list[int], seat: int) -> float:
        return self._game.terms.winnings(line.state, strengths, seat)
