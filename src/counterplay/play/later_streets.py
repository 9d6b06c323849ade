"""Read a run that has only a spot's first streets: a later one is solved when it is asked for."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.forms.public.lines import Line
from counterplay.forms.public.nodes import Deal
from counterplay.forms.public.padding import PaddedStrategy
from counterplay.jit.resources import cores
from counterplay.model.storage import CellTable
from counterplay.play.study_tables import spot_position
from counterplay.play.subspots import TARGET, solver_at
from counterplay.poker.spots.boards import card_removal
from counterplay.poker.spots.kept_streets import EarlyInfosets
from counterplay.poker.spots.quick_form import QuickForm
from counterplay.poker.spots.spot import rebuilt, recipe_of
from counterplay.poker.spots.spot_form import SpotForm
from counterplay.poker.spots.spot_position import SpotPosition
from counterplay.poker.spots.spot_reader import SpotReader
from counterplay.runs.result import Result
from counterplay.strategies.strategy import Strategy, reader_of

_SOLVES_KEPT = 8
_UNSEEN = 48  # the cards beside two hands


class LaterLine(NamedTuple):
    """A user's line that goes on to a street that the run lacks."""

    before: str  # the line up to that street's card
    card: str
    line: str  # all of it
    board: str  # the river, if it is still to come and does not stand in the line
    is_all_in: bool  # so that nothing is left to solve


class LaterStreetsReader(SpotReader):
    """Answers for the first streets itself, and hands a later line to the solve of its street."""

    def __init__(self, form: SpotForm, infosets: EarlyInfosets, strategy: CellTable) -> None:
        super().__init__(form.name, form.whole, form.builder, strategy)
        self.infosets = self._early = infosets
        self._form = form
        self.street = lru_cache(_SOLVES_KEPT)(self._solve_street)

    def named(self, player: int, line: str = "", board: str = "") -> Iterator[tuple[str, int]]:
        return self._early.named(player, *self.find_line(line, board))

    def later_line(self, line: str, board: str) -> LaterLine | None:
        """Cut a line at the first card that the run lacks. None if it has none."""
        chance = self.tree.chance
        words = chance.notation.words(line)
        cards = chance.parse_board(board)
        place = Line.start(self.tree.betting, chance)
        while words or (cards and isinstance(place.at, Deal)):
            is_deal = isinstance(place.at, Deal)
            following = place.after((cards if is_deal and cards else words).pop(0))
            if is_deal and len(following.cards) == self._early.stages:
                is_all_in = not self.tree.betting.deciders[self.tree.betting.shape[place.node]]
                whole = " ".join([*following.words, *words])
                return LaterLine(place.text, following.cards[-1], whole, "".join(cards), is_all_in)
            place = following
        return None

    def _solve_street(self, before: str, card: str) -> Result:
        progress.report(f"Solving {before} {card}")
        form = self._form
        game = rebuilt(form.spec, form.name, recipe_of(form))
        own = Strategy(game, self.infosets, self.table, self.locks)
        position = replace(super().position(before, ""), line=f"{before} {card}")
        result = solver_at(own, position, {}, {"threads": cores()}).run(target=TARGET)
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        return result

    def position(self, line: str, board: str) -> SpotPosition:
        if (later := self.later_line(line, board)) is None:
            return super().position(line, board)
        if later.is_all_in:
            return self._with_all_cards.position(line, board)
        found = spot_position(self.street(later.before, later.card), later.line, later.board)
        return self._from_the_start(super().position(later.before, ""), found)

    @cached_property
    def _with_all_cards(self) -> SpotReader:
        """A reader of the early strategy on all boards. Its later rows stay empty and unread."""
        tree = self._form.full.whole if isinstance(self._form, QuickForm) else self.tree
        own = self.tree.padded(self.table, self.locks)
        padding = tree.padding(own.padding.dtype)
        table = padding.new_table()
        for board in np.flatnonzero(self._early.kept).tolist():
            padding.pack(own.on(range(board, board + 1)), table, range(board, board + 1))
        strategy = PaddedStrategy(padding, table, None, padding.marks(None))
        return SpotReader(self.game, tree, self._form.builder, strategy)

    def _from_the_start(self, before: SpotPosition, found: SpotPosition) -> SpotPosition:
        """Count a position's odds from the start of the spot, and not from its own solve's."""
        board = list(found.ranges[0].board)
        first = len(self._form.builder.cards)
        orders = math.perm(_UNSEEN - first, len(board) - first)
        card_odds = card_removal(self._form.weights, board[first:]) / orders
        known = len(before.ranges[0].board)
        arriving = np.array([own.weights() for own in before.ranges])
        of_the_card = card_removal(arriving, [board[known]]) / (_UNSEEN - known)
        at_street = before.probability * before.card_odds * of_the_card
        probability = at_street * found.probability * found.card_odds / (card_odds or 1)
        status = found.status if at_street else "unreached"
        return replace(found, card_odds=card_odds, probability=min(probability, 1.0), status=status)

    def solved_on_request(self, player: int, name: str) -> dict[str, float] | None:
        hand, _, line = name.partition(" ")
        try:
            later = self.later_line(line, "")
        except CounterplayError:
            return None
        if later is None or later.is_all_in:
            return None
        return self.street(later.before, later.card).strategy[player][f"{hand} {later.line}"]


def solution_at(strategy: Strategy, line: str, board: str) -> tuple[Result, str, str] | None:
    """For a street that a run lacks, give that street's solution, line and board."""
    reader = reader_of(strategy)
    if not isinstance(reader, LaterStreetsReader):
        return None
    if (later := reader.later_line(line, board)) is None:
        return None
    if later.is_all_in:
        raise CounterplayError(f"Nobody acts after {later.before!r}, so there is nothing to write.")
    return reader.street(later.before, later.card), later.line, later.board
