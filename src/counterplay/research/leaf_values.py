"""The leaf values that are true: the oracle for `leaf_values=`, and the source of training data."""

import numpy as np

from counterplay.engines.algorithms import resolve
from counterplay.engines.leaves.choice import leaves_of
from counterplay.engines.leaves.later_traversal import LaterTraversal
from counterplay.engines.leaves.leaves import LeafBatch
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, unknown
from counterplay.formats.loading import GameLike, load
from counterplay.forms.public.public_form import PublicForm
from counterplay.jit.kernels import Floats
from counterplay.model.game import Game, as_whole, unmerged
from counterplay.runs.limits import parse_target
from counterplay.runs.registry import check_memory

_USUAL_TARGET = 0.001  # of a spot's pot, or else of the range of payoffs


class ExactLeafValues:
    """A function from a `LeafBatch` to its values, which solves what follows each row.

    Attributes:
        batch: The game's leaves with the whole ranges. For training data, replace its `ranges`.
    """

    def __init__(self, game: Game, target: float | str | None, threads: int) -> None:
        self._leaves = leaves = leaves_of(game.form)
        task: Task[PublicForm] = Task(game, resolve("auto", game), Settings(threads=threads))
        check_memory(task)
        self._engine = LaterTraversal(task, None)
        usual = _USUAL_TARGET * (game.traits.pot or leaves.tree.payoff_range)
        self._target = usual if target is None else parse_target(target, game) or 0.0
        self.batch = leaves.batch([np.ones((len(leaves.deals), size)) for size in leaves.sizes])

    def __call__(self, batch: LeafBatch) -> Floats:
        """A row's line says which leaf it is. Rows of different leaves are solved together."""
        ranges = np.asarray(batch.ranges, float)
        wanted = (len(batch.lines), *self.batch.ranges.shape[1:])
        if ranges.shape != wanted or not (np.isfinite(ranges) & (ranges >= 0)).all():
            raise CounterplayError(
                f"The ranges must be weights of at least 0, in the shape {wanted}."
            )
        if strange := set(batch.lines) - set(self.batch.lines):
            raise CounterplayError(unknown("leaf", min(strange), self.batch.lines))
        places = list(map(self.batch.lines.index, batch.lines))
        values = np.zeros(ranges.shape)
        waiting = list(range(len(places)))
        while waiting:
            row_at = {places[row]: row for row in waiting}
            leaves, rows = list(row_at), list(row_at.values())
            together = self.batch.ranges.copy()
            together[leaves] = ranges[rows]
            values[rows] = self._solve(together)[leaves]
            waiting = sorted(set(waiting) - set(rows))
        return values

    def _solve(self, ranges: Floats) -> Floats:
        leaves = self._leaves
        reach = [np.ones((len(leaves.deals), size)) for size in leaves.sizes]
        for own, given in zip(reach, leaves.reach_in(ranges), strict=True):
            own[leaves.asked] = given
        return leaves.from_walk(self._engine.best_values(reach, self._target), reach)


def exact_leaf_values(
    game: GameLike, target: float | str | None = None, threads: int = 1
) -> ExactLeafValues:
    """Give a function for `leaf_values=` that solves what follows the next deal, at each call.

    Args:
        target: The exploitability of each of those solves; by default 0.1% of the pot.
    """
    return ExactLeafValues(unmerged(as_whole(load(game))), target, threads)
