"""A place in a spot as a player studies it: the table, both ranges, and how far to trust them."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.position import Position, known
from counterplay.poker.cards.hand_classes import DRAWS, MADE, Selection, classes_on
from counterplay.poker.cards.notation import (
    CLASS_NAMES,
    CLASS_OF,
    GRID,
    HAND_NAMES,
    HAND_NUMBERS,
    HANDS,
    HOLDS,
)
from counterplay.poker.cards.ranges import range_text
from counterplay.poker.spots.boards import PLAYERS

Summary = dict[str, Any]
TRACE = 0.01  # the reach of a range's likeliest hand, below which it is left over from early play


def seat_number(seat: int | str, seats: Sequence[str]) -> int:
    """Find a seat by its name or number."""
    for number, name in enumerate(seats):
        if str(seat).lower() in (name, str(number)):
            return number
    raise CounterplayError(f"A seat is {' or '.join(seats)}, not {str(seat)[:40]!r}.")


class Range(NamedTuple):
    """One player's hands. Arrays go by hand, with NaN where the opponent never comes."""

    board: tuple[int, ...]
    hands: Integers  # of the 1,326
    reach: Floats  # the weight in the range, times the player's own moves
    weight: Floats  # the same with card removal, scaled to the same total
    value: Floats  # counted from the start of the spot
    equity: Floats
    given_up: float  # the value of folding here, from which `value_here` counts
    prize: float  # what the pot is worth
    actions: list[str]  # none unless this player acts
    strategy: Floats  # [hands, actions]
    values: Floats  # [hands, actions]
    margin: Floats | None = None  # of each hand's values, if they are sampled

    def summary(self, hands: str = "any") -> Summary:
        """The means over a range or class like `"TT+"` or `"top_pair"`, with card removal."""
        return self.mean(np.flatnonzero(Selection(hands).on(self.board)[self.hands]))

    def mean(self, some: Integers) -> Summary:
        """The figures of some hands together."""
        return {
            key: dict(zip(self.actions, map(known, column[:, 0].tolist()), strict=True))
            if column.ndim == 2
            else known(column.item())
            for key, column in self.means(some, np.zeros_like(some), 1).items()
        }

    def means(self, some: Integers, groups: Integers, count: int) -> dict[str, Floats]:
        """Give each figure for `count` groups of some hands: [groups], or [actions, groups].

        Hands that never get here count alike, if their group has no others.
        """

        def total(numbers: Floats) -> Floats:
            return np.bincount(groups, numbers, count).astype(float)

        weight = total(self.weight[some])
        weights = np.where(weight[groups] > 0, self.weight[some], 1.0)

        def of(numbers: Floats) -> Floats:
            counted = weights * np.isfinite(numbers[some])
            whole = total(counted)
            return total(counted * np.nan_to_num(numbers[some])) / np.where(whole, whole, np.nan)

        def of_actions(table: Floats) -> Floats:
            return np.array(list(map(of, table.T))).reshape(len(self.actions), count)

        value = of(self.value)
        equity = of(self.equity)
        here = value - self.given_up
        return {
            "combos": total(self.reach[some]),
            "weight": weight / (self.weight.sum() or 1),
            "equity": equity,
            "value": value,
            "value_here": here,
            "realisation": here / np.where(equity > 1e-6, equity * self.prize, np.nan),
            "strategy": of_actions(self.strategy),
            "values": of_actions(self.values),
            "values_here": of_actions(self.values - self.given_up),
        }

    def by_hand(self) -> dict[str, Summary]:
        """Give each hand's figures, `class` and `draw`, from the highest cards down."""
        kinds: list[Summary] = [{}] * len(self.hands)
        if len(self.board) >= 3:
            places = zip(*(places[self.hands] for places in classes_on(self.board)), strict=True)
            kinds = [{"class": MADE[made], "draw": DRAWS[draw]} for made, draw in places]
        here = self.value - self.given_up
        columns = {
            "combos": self.reach,
            "weight": self.weight / (self.weight.sum() or 1),
            "equity": self.equity,
            "value": self.value,
            "value_here": here,
            "realisation": here / np.where(self.equity > 1e-6, self.equity * self.prize, np.nan),
        }
        tables = {
            "strategy": self.strategy,
            "values": self.values,
            "values_here": self.values - self.given_up,
        }
        return {
            HAND_NAMES[self.hands[at]]: kinds[at]
            | {key: known(column.item(at)) for key, column in columns.items()}
            | {
                key: dict(zip(self.actions, map(known, rows[at].tolist()), strict=True))
                for key, rows in tables.items()
            }
            for at in np.argsort(-self.hands).tolist()
        }

    def by_class(self) -> dict[str, Summary]:
        """Made hands from the best down, and then draws. Each hand is in one of each."""
        if len(self.board) < 3:
            raise CounterplayError("Classes of hands like top_pair need a flop. Go by grid.")
        made, draws = classes_on(self.board)
        return self._grouped(MADE, made) | (
            {} if len(self.board) == 5 else self._grouped(DRAWS, draws)
        )

    def by_grid(self) -> dict[str, Summary]:
        """The 169 classes like AKs, row by row."""
        groups = self._grouped(CLASS_NAMES, CLASS_OF)
        return {name: groups[name] for name in GRID if name in groups}

    def _grouped(self, names: Iterable[str], places: Integers) -> dict[str, Summary]:
        members = ((name, np.flatnonzero(places[self.hands] == n)) for n, name in enumerate(names))
        return {name: self.mean(some) for name, some in members if len(some)}

    def weights(self) -> Floats:
        """[1326] the reach of every hand."""
        return np.bincount(self.hands, self.reach, len(HANDS)).astype(float)

    def margins(self) -> Floats:
        """[1326] the 95% margin of every hand's values; 0 where they are not sampled."""
        margins = np.zeros(len(HANDS))
        margins[self.hands] = 0 if self.margin is None else np.nan_to_num(self.margin)
        return margins

    def text(self, by_class: bool = False) -> str:
        """Write the range as other solvers read it, with weight 1 for the likeliest hand."""
        if not self.reach.any():
            raise CounterplayError("No hand of that range gets here.")
        self.warn_if_trace("that range")
        return range_text(
            self.weights() / self.reach.max(), ~HOLDS[list(self.board)].any(axis=0), by_class
        )

    def warn_if_trace(self, whose: str) -> bool:
        """Scaled up, what is left of a move that the solution drops looks like a real range."""
        if trace := bool(self.reach.max() < TRACE):
            message = (
                f"Only {self.reach.sum():.2g} combinations of {whose} get here. What is scaled up "
                "from so few is a supposition, and no part of the solution."
            )
            warnings.warn(message, CounterplayWarning, stacklevel=3)
        return trace

    def __repr__(self) -> str:
        return f"<Range of {self.reach.sum():.4g} combinations>"


@dataclass(frozen=True, repr=False)
class SpotPosition(Position):
    """A `Position` in a spot. It also has the table, both ranges, and how far to trust them."""

    board: str
    pot: float  # with the bets of this street
    stacks: tuple[float, ...]
    to_call: float
    probability: float  # of the line's moves, given its cards
    card_odds: float  # of those cards
    loss: float | None  # the mean that the player to act loses to each hand's best action
    status: str  # solved, unsolved or unreached
    unsolved_actions: list[str]  # locked out, so that what follows was never solved
    ranges: tuple[Range, ...] = field(compare=False)
    seats: tuple[str, ...] = PLAYERS
    folded: tuple[str, ...] = ()  # of a seated spot's

    def range(self, seat: int | str | None = None) -> Range:
        """That of a seat, by name or number; by default of the player to act, or the first left."""
        if seat is None:
            first = next(n for n, name in enumerate(self.seats) if name not in self.folded)
            return self.ranges[first if self.player is None else self.player]
        return self.ranges[seat_number(seat, self.seats)]

    def mean(self, names: list[str]) -> dict[str, Any]:
        """With card removal."""
        own = self.range()
        some = np.flatnonzero(np.isin(own.hands, [HAND_NUMBERS[name] for name in names]))
        weights = (own.weight if own.weight[some].any() else own.reach)[some]
        shares = weights @ own.strategy[some] / (weights.sum() or 1)
        return {"combos": float(own.reach[some].sum()), "strategy": shares.tolist()}

    def facts(self) -> dict[str, Any]:
        """The table and the status."""
        names = ("board", "pot", "stacks", "to_call", "probability", "loss", "status")
        return {name: getattr(self, name) for name in (*names, "unsolved_actions")}

    def to_dict(self) -> dict[str, Any]:
        """With the facts, and a summary of each range."""
        ranges = {seat: own.summary() for seat, own in zip(self.seats, self.ranges, strict=True)}
        return super().to_dict() | self.facts() | {"ranges": ranges}
