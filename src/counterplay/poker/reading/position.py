"""A place in a hand as a player studies it: the table, the ranges, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from counterplay.model.position import Hand, Position, known
from counterplay.poker.cards.notation import HAND_NUMBERS, name_cards
from counterplay.poker.reading.range_figures import Range
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import is_over, seats_in_hand, to_call
from counterplay.poker.table.line_in_words import line_in_words
from counterplay.poker.table.poker_table import PokerTable
from counterplay.poker.table.seats import Seats

UNSOLVED = 0.02  # a place is that if a better reply gains this share of the pot there


@dataclass(frozen=True, repr=False)
class PokerPosition(Position):
    """A `Position` in hold'em. It also has the table, all ranges, and how far to trust them."""

    board: str
    pot: float  # with the bets of this street
    stacks: tuple[float, ...]
    to_call: float
    seats: tuple[str, ...]
    folded: tuple[str, ...]
    story: str  # the line in words
    _seats: Seats = field(compare=False)

    probability: float  # of the line's moves, given its cards
    card_odds: float  # of those cards
    loss: float | None  # the mean that the player to act loses to each hand's best action
    status: str  # solved, unsolved or unreached
    unsolved_actions: list[str]  # locked out, so that what follows was never solved
    ranges: tuple[Range, ...] = field(compare=False)

    # The widest 95% margins, where values are sampled.
    values_ci95: float | None = None  # of the seats' values, and of the hands of the seat to act
    others_ci95: float | None = None  # of the values of the other seats' hands
    equity_ci95: float | None = None
    bucketed: bool = False  # hands of one bucket play alike here, on all boards

    @property
    def roles(self) -> tuple[str, ...]:
        """What columns call the seats. Two seats with a board are oop and ip, whoever they are."""
        return self._seats.roles

    def range(self, seat: int | str | None = None) -> Range:
        """That of a seat, by name or number; by default of the player to act, or the first left."""
        if seat is not None:
            return self.ranges[self._seats.number(seat)]
        first = next(n for n, name in enumerate(self.seats) if name not in self.folded)
        return self.ranges[first if self.player is None else self.player]

    def mean(self, names: list[str]) -> dict[str, Any]:
        """Before the flop by combinations, as charts are read; after it, with card removal."""
        if not self.board:
            return super().mean(names)
        own = self.range()
        some = np.flatnonzero(np.isin(own.hands, [HAND_NUMBERS[name] for name in names]))
        weights = (own.weight if own.weight[some].any() else own.reach)[some]
        shares = weights @ own.strategy[some] / (weights.sum() or 1)
        return {"combos": float(own.reach[some].sum()), "strategy": shares.tolist()}

    def facts(self) -> dict[str, Any]:
        """The table and the status."""
        names = (
            *("board", "pot", "stacks", "to_call", "seats", "folded", "story"),
            *("probability", "loss", "status", "unsolved_actions"),
            *("values_ci95", "others_ci95", "equity_ci95", "bucketed"),
        )
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        """With the facts, and a summary of each range by its seat and by its role."""
        summaries = [own.summary() for own in self.ranges]
        ranges = dict(zip(self.seats + self.roles, summaries * 2, strict=True))
        return super().to_dict() | self.facts() | {"ranges": ranges}


def table_facts(table: PokerTable, line: HandLine) -> dict[str, Any]:
    """Give the fields of a position that follow from the table and the line alone."""
    state = line.state
    in_hand = seats_in_hand(state)
    nobody_acts = is_over(state) or line.waiting
    return {
        "board": name_cards(line.cards),
        "pot": table.pot(state),
        "stacks": table.behind(state),
        "to_call": 0.0 if nobody_acts else float(to_call(table.rules, state) * table.chip),
        "seats": table.names,
        "folded": tuple(name for seat, name in enumerate(table.names) if seat not in in_hand),
        "story": line_in_words(line, table.names),
        "_seats": table.seats,
    }


def hands_of(own: Range, names: Sequence[str]) -> dict[str, Hand]:
    """Give a range's hands by their names. Those of one name play alike, and add their reach."""
    columns = (own.strategy, own.values, own.value, own.equity, own.reach)
    rows = zip(names, *(column.tolist() for column in columns), strict=True)
    hands: dict[str, Hand] = {}
    for name, shares, values, value, equity, reach in rows:
        if name in hands:
            hands[name] = hands[name]._replace(reach=hands[name].reach + reach)
        else:
            hands[name] = Hand(
                strategy=dict(zip(own.actions, shares, strict=True)),
                values=dict(zip(own.actions, map(known, values), strict=True)),
                value=known(value),
                equity=known(equity),
                reach=reach,
            )
    return hands
