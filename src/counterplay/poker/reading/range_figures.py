"""One seat's hands at a place, with their figures alone and in groups."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.position import known
from counterplay.poker.cards.hand_classes import DRAWS, MADE, Selection, classes_on
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, GRID, HAND_NAMES, HANDS, HOLDS
from counterplay.poker.cards.ranges import range_text

Summary = dict[str, Any]
TRACE = 0.01  # the reach of a range's likeliest hand, below which it is left over from early play
_NOISE = 0.001  # of the likeliest hand. Before the flop, less is what sampling has left


class Range(NamedTuple):
    """One player's hands. Arrays go by hand, with NaN where the opponent never comes."""

    board: tuple[int, ...]
    hands: Integers  # places among the 1,326, in the order of `PublicState.hands`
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
    flop_errors: Floats | None = None  # [actions] what later streets may add to that, in a chart

    @property
    def names(self) -> list[str]:
        """The hands by name, like `AsKh`, in the order of the arrays."""
        return HAND_NAMES[self.hands].tolist()

    @property
    def close(self) -> np.ndarray:
        """Whether a hand's two best actions are closer than their values can be trusted."""
        if self.flop_errors is None or self.margin is None or len(self.actions) < 2:
            return np.zeros(len(self.hands), bool)
        values = np.nan_to_num(self.values, nan=-np.inf)
        best_two = values.argsort(axis=1)[:, -2:]
        second, best = np.take_along_axis(self.values, best_two, axis=1).T
        return best - second < np.hypot(np.hypot(*self.flop_errors[best_two].T), self.margin)

    def summary(self, hands: str = "any") -> Summary:
        """The means over a range or class like `"TT+"` or `"top_pair"`, with card removal."""
        return self.mean(np.flatnonzero(Selection(hands).on(self.board)[self.hands]))

    def mean(self, some: Integers) -> Summary:
        """The figures of some hands together."""
        return self._summaries(self.means(some, np.zeros_like(some), 1))[0]

    def _summaries(self, means: dict[str, Floats]) -> list[Summary]:
        """Turn the columns of `means` into a summary for each group."""

        def plain(cell: float | list[float]) -> object:
            if isinstance(cell, list):
                return dict(zip(self.actions, map(known, cell), strict=True))
            return known(cell)

        rows = zip(*(column.T.tolist() for column in means.values()), strict=True)
        return [dict(zip(means, map(plain, row), strict=True)) for row in rows]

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
            **({} if self.flop_errors is None else {"close": of(self.close)}),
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
        each = np.arange(len(self.hands))
        summaries = self._summaries(self.means(each, each, len(each)))
        names = self.names
        return {names[at]: kinds[at] | summaries[at] for at in np.argsort(-self.hands).tolist()}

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
        warn_if_trace(self.reach, "that range")
        weights = self.weights() / self.reach.max()
        if not self.board:
            weights[weights < _NOISE] = 0
        return range_text(weights, ~HOLDS[list(self.board)].any(axis=0), by_class)

    def __repr__(self) -> str:
        return f"<Range of {self.reach.sum():.4g} combinations>"


def warn_if_trace(reach: Floats, whose: str) -> bool:
    """Scaled up, what is left of a move that the solution drops looks like a real range."""
    if trace := bool(reach.max() < TRACE):
        message = (
            f"Only {reach.sum():.2g} combinations of {whose} get here. What is scaled up from so "
            "few is a supposition, and no part of the solution."
        )
        warnings.warn(message, CounterplayWarning, stacklevel=3)
    return trace
