"""The range engine on a game's first stage alone, with a function in place of all that follows."""

from dataclasses import replace
from typing import Any

import numpy as np

from counterplay.engines.algorithms import TRAVERSAL
from counterplay.engines.engine import Lendable, Memory
from counterplay.engines.leaves.choice import leaves_of
from counterplay.engines.leaves.leaves import Leaves
from counterplay.engines.range_vectors import RangeTraversal
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, refuse_together
from counterplay.forms.public.padding import PaddedStrategy
from counterplay.forms.public.public_form import PublicForm
from counterplay.forms.public.tape import FOLLOW, RESPOND, Schedule, everyone, survey_job
from counterplay.jit.kernels import Floats, Integers, Records
from counterplay.model.evaluator import Evaluation, Evaluator, evaluation_of
from counterplay.model.locks import Locks
from counterplay.model.storage import CellTable
from counterplay.poker.exact.kept_streets import EarlyInfosets, KeptCells, KeptStrategy

_FIRST_BOARD = range(1)


class LeafTraversal(RangeTraversal):
    """Each pass goes down to the deals, asks the function once, and comes back up."""

    precisions = (32, 64)
    is_cut_short = True
    ends_all_ins_early = False

    @classmethod
    def checked_for(cls, task: Task[Any]) -> type["LeafTraversal"]:
        """Refuse by name what `leaf_values` does not work with."""
        settings = task.settings
        if not callable(task.leaf_values):
            raise CounterplayError("leaf_values must be a function of a batch.")
        wanted = {
            "a lock_probability": settings.lock_probability < 1,
            "trembles": settings.tremble,
            "an abstraction": task.abstraction is not None,
            f"the algorithm {task.algorithm.name}": task.family != TRAVERSAL,
            "tracked regret": settings.track_regret,
            "--keep": settings.keep,
            "a GPU": settings.device != "cpu",
            "a scheduler": task.scheduler is not None,
        }
        refuse_together("leaf_values", wanted)
        return cls

    @classmethod
    def build(cls, task: Task[PublicForm]) -> "LeafTraversal":
        leaves = leaves_of(task.form)
        return cls(task, task.locks(task.form.infosets), leaves)

    @classmethod
    def memory(cls, task: Task[PublicForm]) -> Memory:
        return Memory(0, 0)

    def __init__(self, task: Task[PublicForm], locks: Locks | None, leaves: Leaves) -> None:
        tree = task.form.whole
        refusal = f"This solve of {task.game.name} ends at a deal, and this needs a whole strategy."
        self._early = EarlyInfosets(tree.betting, tree.chance, 1, refusal)
        if locks is not None and tree.infosets.board_of(locks.cells).any():
            raise CounterplayError("With leaf_values, a lock can be only before the next deal.")
        super().__init__(
            replace(task, settings=replace(task.settings, threads=1)), locks, self._early.kept
        )
        assert task.leaf_values is not None
        self._function = task.leaf_values
        self._leaves = leaves
        self._down = Schedule.of([self.walker.layout.head])
        self._up = Schedule.of([self.walker.layout.tail])
        self._measured: tuple[int, list[Floats]] | None = (
            None  # an iteration, with the leaves' values
        )
        self._nodes_each = 2 * (leaves.deals[-1] + 1) * tree.chance.pairs(0)

    def _run_jobs(self, jobs: Records, totals: Floats) -> None:
        """An iteration whose function fails is undone, so that the run can go on."""
        before = [table.copy() for table in self.stored.values()]
        try:
            for job in jobs.reshape(-1, 1):
                self.walker.run(self.tables_for(job), job, totals, self._down)
                self._go_up(job, totals, self._ask())
        except BaseException:
            for table, copy in zip(self.stored.values(), before, strict=True):
                table[:] = copy
            raise

    def _ask(self) -> list[Floats]:
        rows = self.walker.rows[:, self.walker.layout.reach_rows]
        reach = [own[:, :size] for own, size in zip(rows, self._leaves.sizes, strict=True)]
        batch = self._leaves.batch(reach)
        asked = batch._replace(ranges=batch.ranges.copy())  # the function may change it
        return self._leaves.to_walk(self._leaves.checked(self._function(asked), batch), reach)

    def _go_up(self, job: Records, totals: Floats, values: list[Floats]) -> None:
        rows = self.walker.rows[:, self.walker.layout.value_rows]
        rows[:] = 0
        for own, given in zip(rows, values, strict=True):
            own[:, : given.shape[1]] = given
        self.walker.run(self.tables_for(job), job, totals, self._up)

    def _survey(self, mode: int) -> Floats:
        """Give the players' values under the average strategy, for which it asks only once."""
        job = survey_job(mode, everyone(2))
        totals = np.zeros(2)
        self.walker.run(self.tables_for(job), job, totals, self._down)
        if self._measured is None or self._measured[0] != self.iterations:
            self._measured = self.iterations, self._ask()
        self._go_up(job, totals, self._measured[1])
        return totals + self.tree.constants

    def evaluate(self, evaluator: Evaluator) -> Evaluation:
        return evaluation_of(self._survey(FOLLOW).tolist(), self._survey(RESPOND).tolist())

    def infosets(self) -> EarlyInfosets:
        return self._early

    def _cells(self, name: str) -> CellTable:
        return KeptCells(self._early, self.padding.unpack(getattr(self.tables, name), _FIRST_BOARD))

    def _indicator_sums(self) -> Floats:
        sample = self._early.indicator_sample
        assert sample is not None
        sums = np.zeros(len(sample.cells))
        sums[self.padding.holds(sample.cells)] = self.held_indicator_sums()
        return sums

    def sums(self, cells: Integers | None = None) -> Floats:
        sample = self._early.indicator_sample
        return self._indicator_sums() if sample and cells is sample.cells else super().sums(cells)

    def lend(self, name: Lendable) -> CellTable:
        """Copies, since the tables are small."""
        if name == "regrets":
            return self._cells(name)
        weights = self.tables.sums if name == "average" else self.tables.guide
        shares = PaddedStrategy(self.padding, weights, self.locks, self.tables.locked)
        cells = KeptCells(self._early, shares.on(_FIRST_BOARD))
        if name == "current":
            return cells
        self._survey(FOLLOW)
        assert self._measured is not None
        return KeptStrategy(
            cells, np.concatenate([own.ravel() for own in self._measured[1]]), self.locks
        )
