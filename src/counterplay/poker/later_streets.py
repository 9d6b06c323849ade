"""Read a run that has only a spot's first streets: a later one is solved when it is asked for."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.forms.public.lines import Line
from counterplay.forms.public.nodes import Deal
from counterplay.forms.public.padding import PaddedStrategy
from counterplay.model.form import Form, Reader
from counterplay.model.game import Game
from counterplay.model.infosets import Infosets
from counterplay.model.rows import Layers
from counterplay.model.storage import CellTable
from counterplay.poker.cards.card_removal import share_left
from counterplay.poker.exact.exact_solution import ExactSolution
from counterplay.poker.exact.kept_streets import EarlyInfosets
from counterplay.poker.exact.spot_form import SpotForm
from counterplay.poker.later_spot import later_spot
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.ranges_along import Play
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.table.hand_line import HandLine

_SOLVES_KEPT = 8
TARGET = "0.1%"  # of the pot there, for any part of a spot that is solved again
Solve = Callable[[Game, Layers, str], Reader]  # a game under some locks, to a target


class LaterLine(NamedTuple):
    """A user's line that goes on to a street that the run lacks."""

    before: str  # the line up to that street's card
    card: str
    line: str  # all of it
    board: str  # the river, if it is still to come and does not stand in the line
    is_all_in: bool  # so that nothing is left to solve


class LaterStreets(ExactSolution):
    """Answers for the first streets itself, and hands a later line to the solve of its street."""

    def __init__(self, form: Form, infosets: Infosets, strategy: CellTable, solve: Solve) -> None:
        assert isinstance(form, SpotForm)
        assert isinstance(infosets, EarlyInfosets)
        super().__init__(form, form.payouts, form.whole, strategy)
        self.infosets = self._early = infosets
        self._full = form.full
        self._solve = solve
        self._street = lru_cache(_SOLVES_KEPT)(self._solve_street)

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

    def _solve_street(self, before: str, card: str) -> PokerSolution:
        progress.report(f"Solving {before} {card}")
        later = later_spot(self, self.table.read(f"{before} {card}"), {})
        part = later.game()
        solution = self._solve(part, later.locks_within(part), TARGET)
        assert isinstance(solution, PokerSolution)
        return solution

    def policy(self, line: HandLine) -> Play:
        if (later := self.later_line(line.text, "")) is None:
            return super().policy(line)
        return self._street(later.before, later.card).policy(line)

    def play(self, line: HandLine) -> Play:
        if (later := self.later_line(line.text, "")) is None:
            return super().play(line)
        return self._street(later.before, later.card).play(line)

    def position(self, line: str, board: str = "") -> PokerPosition:
        if (later := self.later_line(line, board)) is None:
            return super().position(line, board)
        if later.is_all_in:
            return self._with_all_cards.position(line, board)
        found = self._street(later.before, later.card).position(later.line, later.board)
        return self._from_the_start(super().position(later.before, ""), found)

    @cached_property
    def _with_all_cards(self) -> ExactSolution:
        """A reader of the early strategy on all boards. Its later rows stay empty and unread."""
        tree = self._full.whole
        own = self.tree.padded(self.cells, self.locks)
        padding = tree.padding(own.padding.dtype)
        table = padding.new_table()
        for board in np.flatnonzero(self._early.kept).tolist():
            padding.pack(own.on(range(board, board + 1)), table, range(board, board + 1))
        strategy = PaddedStrategy(padding, table, None, padding.marks(None))
        return ExactSolution(self._full, self.payouts, tree, strategy)

    def _from_the_start(self, before: PokerPosition, found: PokerPosition) -> PokerPosition:
        """Count a position's odds from the start of the spot, and not from its own solve's."""
        board = list(found.ranges[0].board)
        first = len(self.table.cards)
        unseen = 52 - 2 * len(self.table.names)  # the cards beside the hands
        orders = math.perm(unseen - first, len(board) - first)
        card_odds = share_left(self.table.ranges, board[first:]) / orders
        known = len(before.ranges[0].board)
        arriving = np.array([own.weights() for own in before.ranges])
        of_the_card = share_left(arriving, [board[known]]) / (unseen - known)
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
        street = self._street(later.before, later.card)
        if (infoset := street.infosets.find(player, f"{hand} {later.line}")) is None:
            return None
        shares = street.cells[street.infosets.cells(infoset)].tolist()
        return dict(zip(street.infosets.actions(infoset), shares, strict=True))
