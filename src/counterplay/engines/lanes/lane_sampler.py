"""External and Average Strategy Sampling for hold'em, with a lane for each hand."""

from functools import partial

import numpy as np

from counterplay.engines.engine import Engine, Memory
from counterplay.engines.lanes.lane_learning import Lessons, learn
from counterplay.engines.schemes import AVERAGE_STRATEGY, EXTERNAL
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Singles
from counterplay.jit.threads import ThreadPool
from counterplay.model.evaluator import Estimator, Evaluation
from counterplay.model.form import Trust
from counterplay.model.infosets import Infosets
from counterplay.model.locks import FLOOR
from counterplay.model.storage import Arrays, State, restore_into
from counterplay.poker.sampled.lanes.first_street_gain import estimate_gains
from counterplay.poker.sampled.lanes.lane_tables import LaneTables
from counterplay.poker.sampled.lanes.lane_walk import LaneWalk
from counterplay.poker.sampled.sampled_form import SampledForm

_SLOTS_PER_WALK = 64  # of the first street; then its passes take a few per cent of the time
_ITERATIONS_WORTH_THREADS = 64
_REGRETS_KEPT = 0.5
_SUMS_KEPT = 0.1
_BUCKET_BYTES = 250e6


def _check(task: Task[SampledForm]) -> None:
    scheme = task.sampling.scheme
    wanted = {
        "cs or os": scheme.kind not in (EXTERNAL, AVERAGE_STRATEGY),
        "a baseline": scheme.baseline,
        "pruning": scheme.prune,
        "a minimiser": task.sampling.rule,
        "simultaneous updates": not task.settings.alternating,
    }
    for what, is_wanted in wanted.items():
        if is_wanted:
            raise CounterplayError(f"Lanes cannot be combined with {what}. Use es or as.")


class LaneSampler(Engine):
    """An iteration is one walk for each seat. Threads write to the tables without locks."""

    precisions = (32,)
    forbids = True

    @classmethod
    def build(cls, task: Task[SampledForm]) -> "LaneSampler":
        return cls(task)

    @classmethod
    def memory(cls, task: Task[SampledForm]) -> Memory:
        _check(task)
        task.form.check_size()
        game = task.form.game
        tables = 8 * game.slots
        result_and_measure = 4 * game.slots + 12 * game.first_slots
        return Memory(tables, tables + result_and_measure + int(_BUCKET_BYTES * game.bets_later))

    def __init__(self, task: Task[SampledForm]) -> None:
        self._form = task.form
        self.game = game = task.form.game
        self._infosets = task.form.infosets
        self.locks = task.locks(self._infosets)
        scheme = task.sampling.scheme
        tree = game.tree
        self._lessons = Lessons(
            np.random.SeedSequence(task.settings.seed).generate_state(1, np.uint64)[0],
            scheme.period if scheme.linear else 0,
            scheme.low_discrepancy,
            game.first_slots // (_SLOTS_PER_WALK * tree.seats),
            tree.first_shapes,
            tree.source,
            tree.previous,
            (game.cards.combos / game.cards.combos.sum(axis=1, keepdims=True)).astype(np.float32),
        )
        regrets = aligned_zeros(game.slots, np.float32)
        sums = aligned_zeros(game.slots, np.float32)
        self.tables = LaneTables(
            regrets,
            game.marks_of(self.locks),
            regrets,
            sums,
            game.new_baselines(),
            task.form.offsets,
        )
        self._scheme = scheme
        self.use_threads(task.settings.threads)
        self._learn(self.walks[0], 0, 0, 0)  # compile now, so that it counts as set-up

    def use_threads(self, threads: int) -> bool:
        self._pool = ThreadPool(threads)
        self.walks = [self.game.new_walk(self.tables, self.game.dealer()) for _ in range(threads)]
        for walk in self.walks:
            for name in ("epsilon", "tau", "beta"):
                walk.state[name] = getattr(self._scheme, name)
        return True

    @property
    def table_bytes(self) -> int:
        return 8 * self.game.slots

    @property
    def measure_cost(self) -> int:
        return 10_000 + self.game.slots // 512  # one quick pass, for the largest regret

    def advance(self, iterations: int, nodes: int) -> None:
        while self.iterations < iterations and self.nodes < nodes:
            first = self.iterations
            room = nodes - self.nodes
            expected = min(iterations - first, room * (first + 1) // (self.nodes + 1) + 1)
            if len(self.walks) == 1 or expected < _ITERATIONS_WORTH_THREADS or not first:
                self.iterations = self._learn(self.walks[0], first, iterations, min(room, 2**61))
            else:
                ends = (
                    np.linspace(first, first + expected, len(self.walks) + 1).astype(int).tolist()
                )
                shares = zip(self.walks, ends, ends[1:], strict=False)
                self._pool.run([partial(self._learn, *share, 2**61) for share in shares])
                self.iterations = ends[-1]
            self.nodes += sum(int(walk.state["nodes"][0]) for walk in self.walks)
            self.hands = self.iterations * self.game.tree.seats
            for walk in self.walks:
                walk.state["nodes"] = 0

    def _learn(self, walk: LaneWalk, first: int, last: int, nodes: int) -> int:
        return learn(self.game.with_own_payouts(walk), self._lessons, first, last, nodes)

    def estimate(self, estimator: Estimator, deals: int) -> Evaluation:
        playing = self.tables._replace(guide=self.tables.sums)
        return estimate_gains(self.game, playing, deals, 0, self._pool)

    def trust(self) -> Trust | None:
        tree = self.game.tree
        sums = self.tables.sums[: self.game.first_slots].reshape(len(tree.source), -1) + FLOOR
        totals = np.add.reduceat(sums, tree.first_shapes["first"])
        return self._form.trust((sums / totals[tree.source]).ravel())

    def go_on_with(self, form: SampledForm) -> None:
        """Take a form's other values at the flops. The first street's past then counts for less."""
        self._form = form
        self.reclaim()
        first_street = slice(self.game.first_slots)
        self.tables.regrets[first_street] *= _REGRETS_KEPT
        self.tables.sums[first_street] *= _SUMS_KEPT
        self.tables = self.tables._replace(offsets=form.offsets)
        self.use_threads(len(self.walks))

    def infosets(self) -> Infosets:
        return self._infosets

    @property
    def _weight(self) -> int:
        """Later iterations are given more weight, which equals discounting the earlier ones."""
        period = self._lessons.period
        return 1 + self.iterations // period if period else 1

    def sums(self, cells: Integers | None = None) -> Floats:
        if cells is not None:
            found = self.tables.sums[self.game.cell_map.slots_of(cells)]
            return found * np.float32(self._weight**-2)  # type: ignore[return-value]
        return self._by_cell(self.tables.sums, self._weight**-2)

    def _by_cell(self, table: Singles, factor: float) -> np.ndarray:
        return self.game.cell_map.to_cells(table, factor)

    def _regrets(self) -> Floats:
        return self._by_cell(self.tables.regrets, self.game.terms.pot_worth / self._weight)

    def max_regret(self) -> float:
        regrets = self.tables.regrets
        is_free: np.ndarray | bool = True
        if self.locks is not None:  # walks add to the locked ones too
            is_free = np.ones(len(regrets), bool)
            is_free[self.game.cell_map.slots_of(self.locks.cells)] = False
        largest = float(regrets.max(initial=0, where=is_free))
        return largest * self.game.terms.pot_worth / self._weight

    def _current(self) -> Floats:
        regrets = self._regrets()
        return self._infosets.normalise(regrets, regrets)

    def state(self) -> Arrays:
        return {
            "regrets": self.tables.regrets,
            "sums": self.tables.sums,
            "baselines": self.tables.baselines.ravel(),
        }

    def restore(self, state: State) -> None:
        restore_into(self.tables.regrets, state, "regrets")
        restore_into(self.tables.sums, state, "sums", least=0)
        restore_into(self.tables.baselines.ravel(), state, "baselines")
