"""What the run loop asks of every solver."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple
from weakref import WeakSet

import numpy as np

from counterplay.engines.task import Task
from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.evaluator import Estimator, Evaluation, Evaluator
from counterplay.model.form import Trust
from counterplay.model.infosets import Infosets
from counterplay.model.ledger import Ledger
from counterplay.model.locks import Locks
from counterplay.model.storage import Arrays, Cells, CellTable, Later, State

Lendable = Literal["average", "current", "regrets"]
_WORTH_LENDING = 10**7  # bytes


class Memory(NamedTuple):
    """What an engine takes, in bytes."""

    tables: int
    whole: int  # with scratch space, and any copies that measures and a result take


class Engine(ABC):
    """Tables are copies, with one entry for each cell of `infosets()`."""

    iterations = 0
    nodes = 0  # histories entered
    hands = 0  # deals covered
    head_start = 0  # the iterations that a warm start stands for
    full = False  # the tables have reached their memory limit
    most_iterations: int | None = None  # beyond which its numbers would overflow
    streets_kept: int | None = None  # if it holds only a spot's first streets, and cannot learn
    locks: Locks | None = None
    precisions: ClassVar[tuple[int, ...]] = (64,)  # the bits that its numbers can have
    tracks_regret: ClassVar[bool] = False  # it can keep a ledger
    forbids: ClassVar[bool] = False  # it can lock one action, and leave the rest free
    is_cut_short: ClassVar[bool] = False  # it ends at a deal, so its gains are no exploitability
    on_cluster: ClassVar[bool] = False  # it can lose its tables

    @classmethod
    @abstractmethod
    def build(cls, task: Task[Any]) -> "Engine":
        """Make the engine for a task that the registry has matched with it."""

    @classmethod
    @abstractmethod
    def memory(cls, task: Task[Any]) -> Memory | None:
        """What `build` will take; None for tables that grow, up to `memory_gb`."""

    @property
    @abstractmethod
    def table_bytes(self) -> int:
        """The memory that the tables take now."""

    @property
    @abstractmethod
    def measure_cost(self) -> int:
        """What one measurement costs, in this engine's nodes."""

    @abstractmethod
    def advance(self, iterations: int, nodes: int) -> None:
        """Work until either total is reached. How work is cut up never changes the result."""

    @abstractmethod
    def infosets(self) -> Infosets:
        """Give the information sets by which the tables are laid out."""

    @abstractmethod
    def sums(self, cells: Integers | None = None) -> Floats:
        """S, the reach-weighted sum of strategies: all of it, or some cells."""

    @abstractmethod
    def _regrets(self) -> Floats: ...

    @abstractmethod
    def _current(self) -> Floats: ...

    @abstractmethod
    def state(self) -> Arrays:
        """Give all that `restore` needs, beside the counters."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Take up what `state` gave, after checking it."""

    @property
    def spent(self) -> bool:
        """Whether its numbers can hold no more iterations."""
        most = self.most_iterations
        return most is not None and self.head_start + self.iterations >= most

    @property
    def can_save(self) -> bool:
        """Whether the tables stand between two iterations."""
        return True

    def use_threads(self, threads: int) -> bool:
        """Change the number of threads, and tell whether that was possible."""
        return False

    def forced_weight(self) -> float:
        """The total of S at decisions with one option that the tables leave out."""
        return 0.0

    def start_from(self, regrets: Floats, sums: Floats) -> None:
        """Take these as R and S, before the first iteration."""
        raise CounterplayError("This engine cannot start from a strategy.")

    def begin_with(self, strategy: Floats) -> None:
        """Make this the first strategy that a minimiser plays."""
        raise CounterplayError("Under a sampler, a minimiser cannot start from a strategy.")

    def track(self, shadow: "Engine") -> None:
        """Make a sampler keep true regret, by showing each iteration's strategies to `shadow`."""
        raise NotImplementedError

    def ledger(self) -> Ledger | None:
        """Give the record from which true regret follows, if that is tracked."""
        return None

    def average(self) -> Floats:
        """Give the average strategy, which is the one that converges."""
        return self._with_locks(self.infosets().average_of(self.sums()))

    def lend(self, name: Lendable) -> CellTable:
        """That table as it is now. A large one is copied only if it is still out at `reclaim`."""
        if self.table_bytes < _WORTH_LENDING:
            return getattr(self, name)()
        return self._lending(Later(self.infosets().size, getattr(self, name)))

    def _lending(self, table: Cells) -> Cells:
        self._lent.add(table)
        return table

    @cached_property
    def _lent(self) -> WeakSet[Cells]:
        return WeakSet()

    def reclaim(self) -> None:
        """End all loans, as must be done before the tables change."""
        for table in self._lent:
            if isinstance(table, Later):
                np.asarray(table)
        self._lent.clear()

    def current(self) -> Floats:
        """Give the strategy that the next iteration will play."""
        return self._with_locks(self._current())

    def regrets(self) -> Floats:
        """R, as the algorithm keeps it. Locked information sets have no choice to regret."""
        regrets = self._regrets()
        if self.locks is not None:
            regrets[self.locks.cells] = 0
        return regrets

    def _with_locks(self, strategy: Floats) -> Floats:
        return self.locks.applied_to(strategy) if self.locks else strategy

    def evaluate(self, evaluator: Evaluator) -> Evaluation:
        """Evaluate the average strategy. An engine may know a way without copying its tables."""
        return evaluator.evaluate(self.average(), self.locks)

    def estimate(self, estimator: Estimator, deals: int) -> Evaluation:
        """Do what `evaluate` does, from random deals."""
        return estimator.estimate(self.average(), self.locks, deals, 0)

    def evaluate_freely(self, evaluator: Evaluator) -> Evaluation:
        """The same, by best responses that ignore the locks."""
        return evaluator.evaluate(self.average())

    def trust(self) -> Trust | None:
        """Say how far the average strategy's values can be trusted, if buckets leave that open."""
        return None

    def max_regret(self) -> float | None:
        """Give the largest cumulative regret, or None if the algorithm keeps none."""
        return float(self.regrets().max(initial=0.0))

    @property
    def snapshot_cost(self) -> int:
        """What `indicator_sums` costs, in cells copied."""
        return int(self.indicator_first()[-1])

    def indicator_first(self) -> Integers:
        """Give where each information set starts in `indicator_sums`."""
        infosets = self.infosets()
        return (
            infosets.first if infosets.indicator_sample is None else infosets.indicator_sample.first
        )

    def indicator_sums(self) -> Floats:
        """S where the convergence indicator looks, laid out by `indicator_first`."""
        indicator_sample = self.infosets().indicator_sample
        if indicator_sample is None:
            return self.sums().astype(float, copy=False)
        return np.multiply(self.sums(indicator_sample.cells), indicator_sample.copies, dtype=float)
