"""The range engine with its tables on a GPU, in the same layout, so that runs move both ways."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from counterplay.engines.engine import Engine, Lendable, Memory
from counterplay.engines.gpu import cuda
from counterplay.engines.gpu.gpu_walker import GpuWalker, scratch_bytes
from counterplay.engines.range_vectors import RangeTraversal, tables_needed
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, TooLargeError
from counterplay.forms.public.padding import PaddedCells, PaddedStrategy
from counterplay.forms.public.public_form import PublicForm
from counterplay.jit.kernels import Floats, Records
from counterplay.model.locks import Locks
from counterplay.model.storage import CellTable
from counterplay.poker.exact.spot_form import SpotForm
from counterplay.text import format_bytes

_FLOAT = np.dtype(np.float32)


class GpuTraversal(RangeTraversal):
    """Solves a spot on a GPU. Tables come to main memory only for a result or a save."""

    precisions = (32,)
    tracks_regret = False

    @classmethod
    def memory(cls, task: Task[Any]) -> Memory:
        """Main memory holds the tables only for a result or a save. The GPU's is checked here."""
        tree = task.form.whole
        free = cuda.open_device().free_bytes()
        table = tree.table_bytes(_FLOAT)
        tables = tables_needed(task) * table
        scratch = scratch_bytes(tree.betting, task.form.cards, tree.padding(_FLOAT))
        if (needed := tables + bool(task.lock) * table + scratch) > free:
            raise TooLargeError(
                f"{task.game.name} needs {format_bytes(needed)} on the GPU, and "
                f"{format_bytes(free)} is free there. {task.game.traits.smaller}"
            )
        return Memory(tables, tables)

    @classmethod
    def build(cls, task: Task[PublicForm]) -> RangeTraversal:
        if not task.settings.alternating:
            raise CounterplayError("On a GPU, updates are alternating.")
        return super().build(replace(task, settings=replace(task.settings, precision=32)))

    def __init__(self, task: Task[SpotForm], locks: Locks | None) -> None:
        self._cards = task.form.cards
        super().__init__(task, locks)

    @cached_property
    def _device(self) -> cuda.Cuda:
        return cuda.open_device()

    def _start(self, threads: int) -> None:
        tree = self.tree
        arrays = self._device.arrays
        self._marks = self.tables.locked
        stored = {id(table): arrays.zeros(len(table), _FLOAT) for table in self.stored.values()}
        moved = {
            name: stored[id(getattr(self.tables, name))] for name in ("guide", "regrets", "sums")
        }
        # Sent whole, the marks would all be pinned in main memory, where zeros take none now.
        locked = arrays.zeros(len(self._marks), _FLOAT)
        slots = np.flatnonzero(self._marks)
        locked[arrays.asarray(slots)] = arrays.asarray(self._marks[slots])
        self.tables = self.tables._replace(**moved, locked=locked)
        self._gpu = GpuWalker(self._device, tree.betting, self._cards, self.padding)

    def use_threads(self, threads: int) -> bool:
        return False

    def _run_jobs(self, jobs: Records, totals: Floats) -> None:
        self._gpu.run(self.tables, jobs, totals)

    def _cells(self, name: str) -> CellTable:
        return PaddedCells(self.padding, self._device.fetch(self.stored[name]))

    def write(self, name: str, boards: range, cells: np.ndarray) -> None:
        starts = [*self.padding.boards["table"][:, 0], self.padding.size]
        place = slice(int(starts[boards.start]), int(starts[boards.stop]))
        staged = self.padding.pack(cells, self.padding.new_table(), boards, self.unit_of(name))
        self.stored[name][place] = self._device.arrays.asarray(staged[place])

    def lend(self, name: Lendable) -> CellTable:
        if name != "average":
            return Engine.lend(self, name)
        return PaddedStrategy(
            self.padding, self._device.fetch(self.tables.sums), self.locks, self._marks
        )

    @cached_property
    def _indicator_slots_there(self) -> Any:
        return self._device.arrays.asarray(self._indicator_slots)

    def held_indicator_sums(self) -> Floats:
        return self._device.fetch(self.tables.sums[self._indicator_slots_there])

    def max_regret(self) -> float:
        return max(float(self.tables.regrets.max()), 0.0)
