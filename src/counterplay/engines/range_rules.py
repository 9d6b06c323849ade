"""A user's rule on a public tree: the walk finds the instant regrets, and the rule the strategy."""

from dataclasses import replace
from functools import partial

import numpy as np

from counterplay.engines.engine import Memory
from counterplay.engines.own_minimisers import GROUP, address_of_rule, apply_rule, failure_of
from counterplay.engines.range_vectors import RangeTraversal
from counterplay.engines.task import Task
from counterplay.forms.public.public_form import PublicForm
from counterplay.jit.kernels import Floats, Records
from counterplay.jit.threads import ThreadPool
from counterplay.model.locks import Locks
from counterplay.model.storage import Arrays, State, stored


class RangeRuleTraversal(RangeTraversal):
    """The range engine for a compiled rule.

    `guide` is the strategy itself, and `regrets` their plain sum, for the measures.
    """

    precisions = (64,)
    tracks_regret = False
    forbids = False

    @classmethod
    def build(cls, task: Task[PublicForm]) -> RangeTraversal:
        return super().build(replace(task, settings=replace(task.settings, precision=64)))

    @classmethod
    def memory(cls, task: Task[PublicForm]) -> Memory:

        tree = task.form.whole
        doubles = np.dtype(np.float64)
        tables = (4 + task.rule.state) * tree.table_bytes(doubles)
        return Memory(tables, 2 * tables + tree.scratch_bytes(doubles))

    def __init__(self, task: Task[PublicForm], locks: Locks | None) -> None:

        super().__init__(task, locks)
        self._rule = task.rule
        padding = self.padding
        uniform = padding.pack(self.tree.infosets.uniform())
        self.tables = self.tables._replace(guide=uniform, raw=padding.new_table())
        self._states = np.zeros((self._rule.state, padding.size))
        self._groups = [self._decisions_of(player) for player in range(self.tree.players)]
        address_of_rule(self._rule)  # compile now, so that it counts as set-up

    def _start(self, threads: int) -> None:
        super()._start(threads)
        self._pool = ThreadPool(threads)

    def _decisions_of(self, player: int) -> Records:
        """Those with a choice. A decision's hands lie side by side."""
        parts = []
        blocks = range(player, self.tree.chance.sizes.size, self.tree.players)
        for board, (_, hands, rows) in zip(
            self.padding.boards, self.tree.infosets.blocks(blocks), strict=True
        ):
            groups = np.zeros(len(rows) - 1, GROUP)
            width = board["width"][player]
            groups["first"] = board["table"][player] + rows[:-1] * width
            groups["count"] = np.diff(rows)
            groups["stride"] = width
            groups["lanes"] = hands
            parts.append(groups[groups["count"] > 1])
        return np.concatenate(parts)

    @property
    def stored(self) -> dict[str, np.ndarray]:
        return {name: getattr(self.tables, name) for name in ("guide", "regrets", "sums")}

    @property
    def table_bytes(self) -> int:
        return super().table_bytes + self.tables.raw.nbytes + self._states.nbytes

    def _iterate(self, coefficients: np.ndarray) -> None:
        jobs = self._jobs(coefficients)
        jobs["by_rule"] = True
        for turn, job in enumerate(jobs.reshape(-1, 1)):
            self.walker.run(self.tables, job, self._earned)
            t = self.iterations + turn // self._passes.each + 1.0
            for player in range(self.tree.players):
                if job["players"][0] >> player & 1:
                    parts = np.array_split(self._groups[player], self._pool.size)
                    self._pool.run([partial(self._apply, part, t) for part in parts])
            self.tables.raw[:] = 0

    def _apply(self, groups: Records, t: float) -> None:
        tables = self.tables.raw, self._states.ravel(), self.tables.guide
        address = address_of_rule(self._rule)
        if failure := apply_rule(address, groups, *tables, self.padding.size, 1, t):
            raise failure_of(self._rule, failure, int(t), self.tree.infosets, self._cell_at)

    def _cell_at(self, slot: int) -> int:
        marked = self.padding.new_table()
        marked[slot] = 1
        return int(self.padding.unpack(marked).argmax())

    def begin_with(self, strategy: Floats) -> None:
        self.padding.pack(strategy, self.tables.guide)

    def ledger(self) -> None:
        return None

    def state(self) -> Arrays:
        return super().state() | {"states": np.ravel(list(map(self.padding.unpack, self._states)))}

    def restore(self, state: State) -> None:
        super().restore(state)
        shape = len(self._states), self.tree.infosets.size
        rows = stored(state, "states", (shape[0] * shape[1],)).reshape(shape)
        for cells, padded in zip(rows, self._states, strict=True):
            self.padding.pack(cells, padded)
