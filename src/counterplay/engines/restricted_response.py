"""The restricted Nash response (Johanson, Zinkevich and Bowling, 2007).

Chance decides in secret whether the locked player is *bound* by the lock or *free*. That player
knows, and so has two strategies. The other has one, which must do against both:

    v(exploiter) = p · v(against the bound) + (1 − p) · v(against the free)
"""

import numpy as np

from counterplay.engines.algorithms import TRAVERSAL
from counterplay.engines.engine import Memory
from counterplay.engines.tabular import EvaluatorTraversal
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, refuse_together
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.evaluator import Evaluation, Evaluator
from counterplay.model.form import Form
from counterplay.model.infosets import Infosets
from counterplay.model.minimiser import guide_of, in_numpy, next_regret, next_sum
from counterplay.model.storage import Arrays, State, stored
from counterplay.model.treeplex import Treeplex

_BOUND, _FREE = _CASES = range(2)
_TABLES = ("regrets", "sums", "current")


class RestrictedResponse(EvaluatorTraversal):
    """Each table has a row for either case, and the exploiter's cells are the same in both.

    What it shows is the bound case, so that the values are what the exploiter wins by the lock.
    """

    forbids = True

    @classmethod
    def checked_for(cls, task: Task[Form]) -> type["RestrictedResponse"]:
        """Refuse by name what a `lock_probability` below 1 does not work with."""
        settings = task.settings
        if not task.lock:
            raise CounterplayError("lock_probability needs a lock.")
        wanted = {
            "more than two players": task.game.players != 2,
            "a game too large to traverse": not task.form.evaluator.exact,
            f"the algorithm {task.algorithm.name}": task.algorithm.family != TRAVERSAL,
            "--quick": task.form.approximation,
            "tracked regret": settings.track_regret,
            "trembles": settings.tremble,
            "simultaneous updates": not settings.alternating,
            "an abstraction": task.abstraction is not None,
            "a GPU": settings.device != "cpu",
            "a scheduler": task.scheduler is not None,
        }
        refuse_together("lock_probability", wanted)
        return cls

    @classmethod
    def build(cls, task: Task[Form]) -> "RestrictedResponse":
        return cls(task)

    @classmethod
    def memory(cls, task: Task[Form]) -> Memory:
        table = 8 * task.form.infosets.size
        return Memory(6 * table, (22 + task.settings.threads) * table)

    def __init__(self, task: Task[Form]) -> None:
        super().__init__(task.update, task.form.whole)
        self._task = task
        self._plex = Treeplex.of(task.game)
        infosets = self.infosets()
        self.locks = task.locks(infosets)
        self._owner = infosets.spread(infosets.owner.astype(np.int8))
        locked = [] if self.locks is None else np.unique(self._owner[self.locks.cells]).tolist()
        if len(locked) != 1:
            raise CounterplayError("lock_probability is for a lock on one of the two players.")
        self._locked: int = locked[0]
        self._odds = np.array([task.settings.lock_probability, 1 - task.settings.lock_probability])
        uniform = infosets.uniform().astype(float)
        start = np.array([self._with_locks(uniform.copy()), uniform])
        self._tables = np.zeros_like(start), np.zeros_like(start), start

    @property
    def table_bytes(self) -> int:
        return sum(table.nbytes for table in self._tables)

    @property
    def measure_cost(self) -> int:
        return self._nodes_each

    def _iterate(self, coefficients: np.ndarray) -> None:
        ((positive, negative, average, optimism, _),) = coefficients.tolist()
        infosets = self.infosets()
        evaluator = self._task.form.evaluator.on(self._task.settings.threads)
        regrets, sums, strategy = (table.copy() for table in self._tables)
        for player in range(2):
            own = self._owner == player
            values = np.array([evaluator.values_for(played, 1 << player) for played in strategy])
            if player != self._locked:
                values[:] = self._odds @ values
            for case in _CASES:
                played = strategy[case]
                instant = values[case] - infosets.spread(infosets.total(played * values[case]))
                reach = self._plex.plan(played)[:-1]
                sums[case, own] = in_numpy(next_sum)(sums[case], reach, average)[own]
                regrets[case, own] = in_numpy(next_regret)(
                    regrets[case], instant, positive, negative
                )[own]
                following = infosets.normalise(in_numpy(guide_of)(regrets[case], instant, optimism))
                played[own] = (self._with_locks(following) if case == _BOUND else following)[own]
        self._tables = regrets, sums, strategy

    def evaluate(self, evaluator: Evaluator) -> Evaluation:
        """The gains are those of the game in which chance decides."""
        evaluator = evaluator.on(self._task.settings.threads)
        sums = self._tables[1]
        bound = evaluator.evaluate(self.average(), self.locks)
        free = evaluator.evaluate(self.infosets().normalise(sums[_FREE]))
        mixed = evaluator.evaluate(self.infosets().normalise(self._odds @ sums))
        gains, *own = (list(each.gains or ()) for each in (mixed, bound, free))
        gains[self._locked] = float(self._odds @ np.array(own)[:, self._locked])
        return Evaluation(bound.values, tuple(gains))

    def infosets(self) -> Infosets:
        return self._plex.infosets

    def sums(self, cells: Integers | None = None) -> Floats:
        return self._tables[1][_BOUND].copy() if cells is None else self._tables[1][_BOUND, cells]

    def _regrets(self) -> Floats:
        return self._tables[0][_BOUND].copy()

    def _current(self) -> Floats:
        return self._tables[2][_BOUND].copy()

    def state(self) -> Arrays:
        return dict(zip(_TABLES, self._tables, strict=True))

    def restore(self, state: State) -> None:
        for name, table in zip(_TABLES, self._tables, strict=True):
            table[:] = stored(state, name, table.shape, least=-np.inf if name == "regrets" else 0)
