"""A public game's first deals, and the way between the walk's numbers there and a user's."""

from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.public.betting_tree import NODES
from counterplay.forms.public.nodes import Choice, Deal
from counterplay.forms.public.public_form import PublicForm
from counterplay.jit.kernels import Floats

_SLACK = 10  # times the largest value that there can be, which even a poor network stays below


class LeafBatch(NamedTuple):
    """The places at which the next card comes. Arrays go by place."""

    ranges: Floats  # [n, 2, hands] not normalised. A spot has all 1,326 hands
    lines: tuple[str, ...]
    board: str  # these three are a spot's; otherwise empty, or NaN
    pot: Floats  # [n]
    stacks: Floats  # [n, 2] behind


class Leaves:
    """The walk's arrays go by player, and are [deals, that player's hands]."""

    def __init__(self, form: PublicForm) -> None:
        self.tree = tree = form.whole
        betting = tree.betting
        nodes = range(int(betting.totals[betting.shape[0], NODES]))
        self.deals = [node for node in nodes if isinstance(betting.at(node), Deal)]
        self.sizes = tree.chance.sizes[0].tolist()
        self.asked = np.arange(len(self.deals))  # the deals that the function is asked about
        self.lines = [self._line_to(deal) for deal in self.deals]

    def _line_to(self, node: int) -> str:
        betting = self.tree.betting
        steps = ((betting.at(earlier), action) for earlier, action in betting.path(node))
        words = [list(at.actions)[action] for at, action in steps if isinstance(at, Choice)]
        return " ".join([*self.tree.chance.notation.opening, *words])

    def batch(self, reach: list[Floats]) -> LeafBatch:
        """Give what the function is asked."""
        count = len(self.asked)
        ranges = np.zeros((count, 2, max(self.sizes)))
        for player, own in enumerate(reach):
            ranges[:, player, : own.shape[1]] = own
        return LeafBatch(
            ranges, tuple(self.lines), "", np.full(count, np.nan), np.full((count, 2), np.nan)
        )

    def reach_in(self, ranges: Floats) -> list[Floats]:
        """Give the walk's reach for some rows of ranges."""
        return [ranges[:, player, :size] for player, size in enumerate(self.sizes)]

    def to_walk(self, values: Floats, reach: list[Floats]) -> list[Floats]:
        """Give the walk's values at all deals, from the function's answer."""
        return [
            values[:, player, :size] - self._offset(player, self.tree.constants[player], reach)
            for player, size in enumerate(self.sizes)
        ]

    def from_walk(self, values: list[Floats], reach: list[Floats]) -> Floats:
        """The inverse of `to_walk`."""
        answer = np.zeros((len(self.asked), 2, max(self.sizes)))
        for player, own in enumerate(values):
            offset = self._offset(player, self.tree.constants[player], reach)
            answer[:, player, : own.shape[1]] = own + offset
        return answer

    def _offset(self, player: int, payoff: Floats | float, reach: list[Floats]) -> Floats | float:
        """Give the counterfactual value of a payoff that is the same for all hands."""
        if not np.any(payoff):
            return 0.0
        return np.reshape(payoff, (-1, 1)) * self.tree.chance.opposition(0, player, reach)

    def checked(self, answer: Any, batch: LeafBatch) -> Floats:
        """Refuse an answer that cannot be the counterfactual values of a batch."""
        try:
            values = np.asarray(answer, float)
        except (TypeError, ValueError):
            raise CounterplayError("leaf_values must return an array of numbers.") from None
        if values.shape != batch.ranges.shape:
            raise CounterplayError(
                f"leaf_values returned the shape {values.shape}, and must return that of "
                f"batch.ranges: {batch.ranges.shape}."
            )
        most = _SLACK * self.tree.payoff_range * batch.ranges.sum(axis=2)[:, ::-1] + 1e-9
        if not (fits := np.abs(values).max(axis=2) <= most).all():
            row, player = np.argwhere(~fits)[0].tolist()
            raise CounterplayError(
                f"After {batch.lines[row]!r}, leaf_values gives player {player} a value that is "
                "not finite, or far too large. A counterfactual value is a sum over the other's "
                "range, so multiply an expected value by the weight of that range."
            )
        return values
