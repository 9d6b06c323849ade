"""The engine of every sampling scheme: it owns the tables and the threads."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from counterplay import progress
from counterplay.engines.engine import Engine, Memory
from counterplay.engines.full_traversal import FullTraversal
from counterplay.engines.own_minimisers import GROUP, address_of_rule, failure_of
from counterplay.engines.sampling.midway import restore_walk, store_walk
from counterplay.engines.sampling.source import Source
from counterplay.engines.sampling.walk import (
    BASELINE,
    BRANCH,
    FRAME,
    PENDING,
    REGRET,
    STATE,
    SUM,
    Walk,
    play_out,
    sample,
)
from counterplay.engines.schemes import AVERAGE_STRATEGY, CHANCE_SAMPLING, OUTCOME
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, TooLargeError
from counterplay.jit.arrays import with_room
from counterplay.jit.kernels import Floats, Integers
from counterplay.jit.threads import ThreadPool
from counterplay.model.evaluator import Evaluation, Evaluator
from counterplay.model.form import Form
from counterplay.model.infosets import Infosets
from counterplay.model.ledger import Ledger
from counterplay.model.locks import BANNED
from counterplay.model.storage import Arrays, State, stored

_NODES_WORTH_THREADS = 20_000  # less work than this is over before a second thread has woken
_PLAYS_AT_ONCE = 20_000


class Sampler(Engine):
    """Monte Carlo CFR, for any scheme and any form.

    Each form has a subclass, which supplies its `Source`.
    """

    tracks_regret = True
    forbids = True

    @staticmethod
    @abstractmethod
    def source_for(task: Task[Any]) -> Source:
        """Make the source that plays the task's game."""

    @classmethod
    def build(cls, task: Task[Form]) -> "Sampler":
        return cls(task)

    @classmethod
    def memory(cls, task: Task[Form]) -> Memory | None:
        column = 8 * task.form.infosets.size
        count = _columns(task)
        return Memory(count * column, (count + 2 + 10 * task.settings.track_regret) * column)

    def __init__(self, task: Task[Form]) -> None:
        scheme = task.sampling.scheme
        threads = task.settings.threads
        self.source = source = self.source_for(task)
        self.locks = locks = task.locks(source.infosets())
        self.scheme = replace(
            scheme, prune=scheme.prune and scheme.prune * task.form.facts.payoff_range
        )
        self.alternating = task.settings.alternating
        self._seed = int(np.random.SeedSequence(task.settings.seed).generate_state(1, np.uint64)[0])
        self._shadow: FullTraversal | None = None
        self._pool = ThreadPool(threads)

        self._rule = task.sampling.rule
        table = np.zeros((source.capacity, _columns(task)))
        locked = np.zeros(locks.cells.max() + 1 if locks else 0, bool)
        if locks:
            locked[locks.whole.cells] = True
            self._put_locks(table[:, REGRET])
        phases = np.zeros(source.sequences * source.players * scheme.low_discrepancy)
        self.walks = [self._new_walk(table, locked, phases) for _ in range(threads)]
        sample(source.view(0), self.walks[0], 0, 0)  # compile now, so that it counts as set-up

    def _put_locks(self, regrets: Floats) -> None:
        if self.locks is not None:
            self.locks.whole.applied_to(regrets)
            regrets[self.locks.forbidden] = BANNED

    def _new_walk(self, table: Floats, locked: np.ndarray, phases: Floats) -> Walk:
        source = self.source
        scheme = self.scheme
        # With perfect recall only chance sampling can meet one own information set twice in a walk.
        deferred = scheme.kind == CHANCE_SAMPLING or not self.alternating or bool(self._rule)
        state = np.zeros(1, STATE)
        if self._rule is not None:
            state["states"] = table.shape[1] - self._rule.state
            state["rule"] = address_of_rule(self._rule)
        state["players"] = source.players
        state["scheme"] = scheme.kind
        state["period"] = scheme.period if scheme.linear else 0
        state["simultaneous"] = not self.alternating
        state["deferred"] = deferred
        skips = scheme.kind in (OUTCOME, AVERAGE_STRATEGY) or scheme.prune
        state["follows_all"] = not (skips or scheme.baseline)
        for name in ("epsilon", "tau", "beta", "prune", "baseline", "low_discrepancy"):
            state[name] = getattr(scheme, name)
        spare = 8  # entries, to keep two threads' stacks off one cache line
        frames = np.empty(source.depth + spare, FRAME)
        branches = np.empty(source.branches + spare, BRANCH)
        pending = np.empty(source.pending * deferred, PENDING)
        for_rule = np.array([(0, 0, 1, 1, 0)], GROUP), np.zeros(source.branches * bool(self._rule))
        return Walk(state, frames, branches, pending, table, locked, *for_rule, phases)

    @property
    def table(self) -> Floats:
        """[cells, columns] R, S and any baselines or states, side by side."""
        return self.walks[0].table

    @property
    def table_bytes(self) -> int:
        return self.table[: self.source.capacity].nbytes + self.source.index_bytes

    @property
    def measure_cost(self) -> int:
        size = self.infosets().size
        # The cheap measures take the indicator's sample, and one quick pass for the largest regret.
        cheap = min(size // 4, 50_000) + size // 64
        return 2000 + (2 * size + self.source.walk_cost if self.source.exact else cheap)

    @property
    def snapshot_cost(self) -> int:
        """A table that grows has its sample chosen anew each time, from all over memory."""
        if self.source.index_bytes:
            return min(self.infosets().size, 1 << 22)
        return super().snapshot_cost

    def track(self, shadow: Engine) -> None:
        assert isinstance(shadow, FullTraversal)
        if len(self.walks) > 1:
            raise CounterplayError(
                "Tracking a sampler's regret needs one thread, so that iterations have an order."
            )
        self._shadow = shadow

    def ledger(self) -> Ledger | None:
        if self._shadow is None:
            return None
        self._shadow.iterations = self.iterations
        return self._shadow.ledger()

    def advance(self, iterations: int, nodes: int) -> None:
        if self._shadow is None:
            return self._sample(iterations, nodes)
        before = self.current()
        owner = self.infosets().spread(self.infosets().owner)
        while self.iterations < iterations and self.nodes < nodes:
            self._sample(self.iterations + 1, 2**62)
            after = self.current()
            for player in range(self.source.players):
                moved = owner < (player if self.alternating else 0)
                self._shadow.observe(player, np.where(moved, after, before))
            before = after

    def _sample(self, iterations: int, nodes: int) -> None:
        while self.iterations < iterations and self.nodes < nodes and not self.full:
            left = iterations - self.iterations
            room = nodes - self.nodes
            expected = min(room, left * (self.nodes + 1) / (self.iterations + 1))
            busy = any(map(_busy, self.walks[1:]))
            alone = self._pool.size == 1 or (expected < _NODES_WORTH_THREADS and not busy)
            self._share(self.walks[: 1 if alone else len(self.walks)], left, room)
            self._check_rule()
            halted = {n: walk for n, walk in enumerate(self.walks) if walk.state["halted"][0]}
            if halted:
                self.full = not self.source.attend(halted, self.table.shape[1] * 8)
                self.fit_table()

    def _check_rule(self) -> None:
        if self._rule is None:
            return
        for (state,) in (walk.state for walk in self.walks):
            if failure := int(state["failure"]):
                raise failure_of(self._rule, failure, int(state["failed_at"]), self.infosets())

    def _share(self, walks: list[Walk], iterations: int, nodes: int) -> None:
        """Give each walk its part of the work. Threads write to the tables without locks."""
        jobs = []
        # Unfinished iterations come first, so that they fall within the count.
        for turn, thread in enumerate(sorted(range(len(walks)), key=lambda t: not _busy(walks[t]))):
            state = walks[thread].state[0]
            # Threads can end a share unevenly and so reuse a number, but never its random stream.
            state["seed"] = self._seed ^ (self.nodes if len(walks) > 1 else 0)
            state["iteration"] = self.iterations + turn
            state["stride"] = len(walks)
            count = (iterations - turn + len(walks) - 1) // len(walks)
            limit = min(int(state["nodes"]) - (-nodes // len(walks)), 2**62)
            if count > 0:
                jobs.append(partial(sample, self.source.view(thread), walks[thread], count, limit))
        before = [(walk.state["nodes"].item(), walk.state["hands"].item()) for walk in walks]
        self._pool.run(jobs)
        for walk, (nodes_before, hands_before) in zip(walks, before, strict=True):
            state = walk.state[0]
            self.iterations += int(state["finished"])
            self.nodes += int(state["nodes"]) - nodes_before
            self.hands += int(state["hands"]) - hands_before
            state["finished"] = 0

    def payoffs(self, player: int, plays: int, seed: int) -> Iterator[Floats]:
        """Give the player's payoffs in random plays of the current strategy, a batch at a time."""
        state = self.walks[0].state
        kept = state.copy()
        state["only_playing"] = True
        state["averaging"] = state["low_discrepancy"] = False
        state["walker"] = player
        state["seed"] = seed
        done = 0
        while done < plays:
            payoffs = np.empty(min(plays - done, _PLAYS_AT_ONCE))
            count = play_out(self.source.view(0), self.walks[0], payoffs, done)
            cell_bytes = self.table.shape[1] * 8
            if state["halted"][0] and not self.source.attend({0: self.walks[0]}, cell_bytes):
                raise TooLargeError(
                    "The plays meet more information sets than memory holds. Ask for fewer."
                )
            self.fit_table()
            done += count
            progress.report(f"Playing: {done:,} of {plays:,} plays")
            if count:
                yield payoffs[:count] + self.source.constant(player)
        state[:] = kept

    def fit_table(self) -> None:
        """Grow the table to the source's capacity."""
        table = with_room(self.table, self.source.capacity)
        self.walks = [walk._replace(table=table) for walk in self.walks]

    def evaluate(self, evaluator: Evaluator) -> Evaluation:
        return super().evaluate(evaluator.on(len(self.walks)))

    def start_from(self, regrets: Floats, sums: Floats) -> None:
        self._put_locks(regrets)
        self.table[: len(sums), REGRET] = regrets
        self.table[: len(sums), SUM] = sums

    def infosets(self) -> Infosets:
        return self.source.infosets()

    @property
    def _weight(self) -> int:
        """Later iterations are given more weight, which equals discounting the earlier ones."""
        return 1 + self.iterations // self.scheme.period if self.scheme.linear else 1

    def _column(self, column: int) -> Floats:
        return self.table[: self.infosets().size, column] / self._weight

    def _rowless(self) -> Floats:
        return np.sum([walk.state["rowless"] for walk in self.walks], axis=0)

    def forced_weight(self) -> float:
        return float(self._rowless()[0]) / self._weight

    def sums(self, cells: Integers | None = None) -> Floats:
        return self._column(SUM) if cells is None else self.table[cells, SUM] / self._weight

    def _regrets(self) -> Floats:
        """What a user's minimiser keeps is its own affair."""
        return self._column(REGRET) * (np.nan if self._rule else 1)

    def max_regret(self) -> float | None:
        if self._rule is not None:
            return None
        if self.locks is not None:
            return super().max_regret()
        return float(self.table[: self.infosets().size, REGRET].max(initial=0)) / self._weight

    def _current(self) -> Floats:
        return self.infosets().normalise(self._column(REGRET))

    @property
    def can_save(self) -> bool:
        return len(self.walks) > 1 or self.source.resumes_midway or not _busy(self.walks[0])

    def state(self) -> Arrays:
        table = self.table[: self.infosets().size]
        walk = self.walks[0]
        more = self._shadow.ledger_state() if self._shadow else {}
        if _busy(walk) and self.source.resumes_midway:
            more |= store_walk(walk) | {"walk_path": self.source.path_of(walk)}
        return (
            more
            | {"table": table, "phases": self.walks[0].phases, "rowless": self._rowless()}
            | self.source.state()
        )

    def restore(self, state: State) -> None:
        if self._shadow is not None:
            self._shadow.restore_ledger(state)
        self.source.restore(state)
        self.fit_table()
        size = self.infosets().size
        phases = self.walks[0].phases
        self.table[:size] = stored(state, "table", (size, self.table.shape[1]))
        phases[:] = stored(state, "phases", phases.shape, least=0)
        self.walks[0].state["rowless"] = stored(state, "rowless", (1,), least=0)
        stored({"sums": self.table[:size, SUM]}, "sums", (size,), least=0)
        if "walk_path" in state:
            restore_walk(state, self.walks[0], size)
            if not self.source.go_back_to(state["walk_path"], self.walks[0]):
                raise CounterplayError("its unfinished iteration is not one of this game")


def _columns(task: Task[Form]) -> int:
    algorithm = task.sampling
    return (
        BASELINE
        + task.game.players * algorithm.scheme.baseline
        + (algorithm.rule.state if algorithm.rule else 0)
    )


def _busy(walk: Walk) -> bool:
    return bool(walk.state["turn"][0])
