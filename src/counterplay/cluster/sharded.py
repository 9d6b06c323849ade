"""One full traversal, with the subtrees under the next card spread over workers.

This process keeps the first street. For each pass it sends the reach at that street's ends, and
gets back each card's values, which it adds in the usual order: so the result is the same to the
bit. Whole tables pass through only card by card, on their way to or from a temporary file.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from counterplay.cluster.connection import Cluster, Worker
from counterplay.cluster.shard import Shard, players_of
from counterplay.engines.algorithms import UpdateAlgorithm
from counterplay.engines.engine import Lendable, Memory
from counterplay.engines.range_vectors import RangeTraversal, dtype_of, tables_needed
from counterplay.engines.task import Task
from counterplay.errors import LostWorkerError, TooLargeError
from counterplay.forms.public.padding import PaddedStrategy
from counterplay.forms.public.public_form import PublicForm
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.public.tape import Schedule
from counterplay.jit.arrays import zeros_on_disk
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.locks import Locks
from counterplay.model.minimiser import Update
from counterplay.model.storage import CellTable
from counterplay.text import counted, format_bytes


class ShardedTraversal(RangeTraversal):
    """The range engine, with the tables below the first street held by workers."""

    precisions = (32, 64)
    on_cluster = True

    @classmethod
    def memory(cls, task: Task[PublicForm]) -> Memory:
        """Here. The workers' room is checked as the cards are shared out."""
        return Memory(0, 0)

    def __init__(self, task: Task[PublicForm], locks: Locks | None) -> None:
        game = task.game
        tree = task.form.whole
        dtype = dtype_of(task)
        cluster = Cluster(task.scheduler)
        cards = list(tree.chance.children[0].values())
        self._cards = [
            range(*ends) for ends in zip(cards, [*cards[1:], len(tree.chance.boards)], strict=True)
        ]
        copies = tables_needed(task) + (locks is not None)
        workers = cluster.workers()[: len(cards)]
        self._owner = _share_out(
            game.name, tree, self._cards, workers, copies * np.dtype(dtype).itemsize
        )
        workers = [worker for number, worker in enumerate(workers) if number in self._owner]
        self._owner = np.unique(self._owner, return_inverse=True)[1]
        self._cluster = cluster
        self._addresses = [worker.address for worker in workers]
        self._calls = [0] * len(workers)
        self._lost = ""

        owners = np.repeat([-1, *self._owner], [1, *map(len, self._cards)])  # [boards]
        held = [owners == number for number in range(len(workers))]
        # A shard gets its coefficients with each job, so no user's function has to travel.
        bare = UpdateAlgorithm("", Update(optimism=float(task.update.optimism != 0)))
        starting = [
            cluster.client.submit(
                partial(Shard, Task(game, bare, replace(task.settings, threads=worker.threads))),
                *(locks, own),
                actor=True,
                workers=[worker.address],
                pure=False,
            )
            for worker, own in zip(workers, held, strict=True)
        ]
        super().__init__(
            replace(task, settings=replace(task.settings, threads=1)), locks, owners == -1
        )
        self._rows = [self.walker.layout.result_rows(own) for own in held]
        indicator_sample = tree.infosets.indicator_sample
        self._indicator_owner = (
            owners[tree.infosets.board_of(indicator_sample.cells)] if indicator_sample else None
        )
        self._shards = [self._wait(number, job) for number, job in enumerate(starting)]
        self.shard_bytes: list[int] = self._ask_all("table_bytes")

    def _wait(self, number: int, job: Any) -> Any:
        address = self._addresses[number]
        try:
            while True:
                try:
                    return job.result(timeout=1)
                except TimeoutError:
                    self._cluster.keep_awake()
                    if address not in self._cluster.threads():
                        raise OSError("it has left the cluster") from None
        except BaseException as error:  # even Ctrl-C leaves the tables between two passes
            raise self._loss(address, error) from None

    def _loss(self, address: str, error: BaseException) -> BaseException:
        cause = str(error).rstrip(".") or repr(error)
        self._lost = f"The solve has lost the worker {address}: {cause}."
        self._shards = []
        return error if isinstance(error, KeyboardInterrupt) else LostWorkerError(self._lost)

    def _send(self, number: int, *call: object) -> Any:
        if self._lost:
            raise LostWorkerError(self._lost)
        self._cluster.keep_awake()
        self._calls[number] += 1
        try:
            with self._cluster.client.as_current():  # an actor looks for its client there
                return self._shards[number].call(self._calls[number] - 1, *call)
        except Exception as error:
            raise self._loss(self._addresses[number], error) from None

    def _ask_all(self, *call: object) -> list[Any]:
        jobs = [self._send(number, *call) for number in range(len(self._addresses))]
        return [self._wait(number, job) for number, job in enumerate(jobs)]

    def _run_jobs(self, jobs: np.ndarray, totals: Floats) -> None:
        walker = self.walker
        layout = self.walker.layout
        head = Schedule.of([layout.head])
        tail = Schedule.of(layout.gathers, [layout.tail])
        for job in jobs.reshape(-1, 1):
            tables = self.tables_for(job)
            walker.run(tables, job, totals, head)
            message = job.tobytes() + walker.rows[:, layout.reach_rows].tobytes()
            for rows, found in zip(self._rows, self._ask_all("branches", message), strict=True):
                values = np.frombuffer(found, walker.dtype).reshape(-1, len(rows), walker.plan.span)
                walker.rows[np.ix_(players_of(job), rows)] = values
            walker.run(tables, job, totals, tail)

    @property
    def _pieces(self) -> list[range]:
        return [range(1), *self._cards]

    def _cells(self, name: str) -> np.ndarray:
        infosets = self.tree.infosets
        table = getattr(self.tables, name)
        cells = zeros_on_disk(infosets.size, table.dtype)
        cells[infosets.cells_on(range(1))] = self.padding.unpack(table, range(1))
        for owner, boards in zip(self._owner.tolist(), self._cards, strict=True):
            cells[infosets.cells_on(boards)] = self._wait(
                owner, self._send(owner, "read", name, boards)
            )
        return cells

    def write(self, name: str, boards: range, cells: np.ndarray) -> None:
        if boards.start == 0:
            return super().write(name, boards, cells)
        owner = int(self._owner[self._cards.index(boards)])
        self._wait(owner, self._send(owner, "write", name, boards, np.array(cells)))

    def lend(self, name: Lendable) -> CellTable:
        """At once, since the workers may be gone by the time that it is read."""
        if name != "average":
            return getattr(self, name)()
        whole = self.tree.padding(self.walker.dtype)
        sums = whole.pack(self._cells("sums"))
        return PaddedStrategy(whole, sums, self.locks, whole.marks(self.locks))

    def _indicator_sums(self) -> Floats:
        assert self._indicator_owner is not None
        sums = np.empty(len(self._indicator_owner), self.walker.dtype)
        for owner, own in enumerate(
            [self.held_indicator_sums(), *self._ask_all("indicator_sums")], -1
        ):
            sums[self._indicator_owner == owner] = own
        return sums

    def max_regret(self) -> float:
        return max(super().max_regret(), *self._ask_all("max_regret"))

    @property
    def table_bytes(self) -> int:
        return super().table_bytes + sum(self.shard_bytes)


def _share_out(
    name: str, tree: PublicTree, cards: list[range], workers: list[Worker], cell_bytes: int
) -> Integers:
    """Each card's worker: the one that would be done soonest with it, of those that have room."""
    sizes = [
        cell_bytes * len(range(tree.infosets.size)[tree.infosets.cells_on(boards)])
        for boards in cards
    ]
    loads = [0] * len(workers)
    owners = np.zeros(len(cards), np.int64)
    for card in np.argsort(sizes)[::-1].tolist():
        roomy = [
            n
            for n, worker in enumerate(workers)
            if loads[n] + 1.5 * sizes[card] <= worker.free_bytes
        ]
        if not roomy:
            free = format_bytes(sum(max(worker.free_bytes, 0) for worker in workers))
            raise TooLargeError(
                f"{name} needs {format_bytes(sum(sizes))} for its tables, and {free} is free on "
                f"{counted(len(workers), 'worker')}. Add workers, or raise their --memory-limit."
            )
        owners[card] = min(roomy, key=lambda n: (loads[n] + sizes[card]) / workers[n].threads)
        loads[owners[card]] += sizes[card]
    return owners
