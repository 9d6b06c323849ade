"""An exact equilibrium of a two-player constant-sum game, by the sequence form's linear program."""

import threading
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import block_array, csr_array, vstack

from counterplay import progress
from counterplay.engines.tabular import TabularTraversal
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError
from counterplay.forms.listed.plan_matrices import PlanMatrices
from counterplay.jit.kernels import Floats
from counterplay.model.form import Form


class LinearProgram(TabularTraversal):
    """The first iteration solves the program, and later ones change nothing."""

    tracks_regret = False

    @classmethod
    def build(cls, task: Task[Form]) -> "LinearProgram":
        return cls(task)

    def __init__(self, task: Task[Form]) -> None:
        game = task.game
        if game.players != 2 or not game.form.facts.constant_sum:
            raise CounterplayError(
                f"lp is for two players with a constant sum, unlike {game.name}."
            )
        if task.abstraction is not None or task.settings.tremble:
            raise CounterplayError("lp cannot be combined with an abstraction or trembles.")
        super().__init__(task)
        if self.locks is not None and game.form.as_tree() is not game.form.whole:
            raise CounterplayError(f"lp takes locks only in a listed game, unlike {game.name}.")
        self._form = game.form
        self._matrices = PlanMatrices(game)

    def start_from(self, regrets: Floats, sums: Floats) -> None:
        raise CounterplayError("lp takes no initial strategy.")

    def _iterate(self, coefficients: np.ndarray) -> None:
        if not self.iterations:
            strategy = self._with_locks(self._solved())
            regrets, _, _, states = self._tables
            self._tables = regrets, self._plex.plan(strategy)[:-1], strategy, states

    def _solved(self) -> Floats:
        """Give the equilibrium, carried by the names from the listed game to the task's form."""
        table = self._matrices.probabilities(self._plans())
        listed = self._matrices.infosets
        own = self.infosets()
        if listed is own:
            return table
        rows = {
            player: {name: table[listed.cells(at)].tolist() for name, at in listed.named(player)}
            for player in (0, 1)
        }
        return self._form.placed(own, rows).applied_to(own.uniform())

    def _constraints(self, player: int) -> tuple[csr_array, Floats]:
        matrix = self._matrices.constraints[player]
        if self.locks is not None:
            matrix = vstack([matrix, self._matrices.lock_rows(self.locks, player)])
        return matrix, np.eye(1, matrix.shape[0])[0]

    def _plans(self) -> list[Floats]:
        """Maximise f·v over plans x and values v with Fᵀv ≤ Aᵀx. The duals are the other's plan."""
        payoffs = self._matrices.payoffs[0]
        own, own_bounds = self._constraints(0)
        other, other_bounds = self._constraints(1)
        sequences = own.shape[1]
        scale = np.abs(payoffs.data).max(initial=0) or 1
        program = partial(
            linprog,
            np.append(np.zeros(sequences), -other_bounds),
            A_ub=block_array([[-payoffs.T / scale, other.T]]),
            b_ub=np.zeros(other.shape[1]),
            A_eq=block_array([[own, csr_array((own.shape[0], other.shape[0]))]]),
            b_eq=own_bounds,
            bounds=[(0, None)] * sequences + [(None, None)] * other.shape[0],
        )
        found = _interruptibly(program)
        if not found.success:
            raise CounterplayError(f"The linear program was not solved: {found.message}")
        return [found.x[:sequences], -found.ineqlin.marginals]


def _interruptibly(program: "partial[Any]") -> Any:
    """The solver does not hear Ctrl-C, so it runs on a thread that can be left behind."""
    outcome: Future[Any] = Future()

    def solve() -> None:
        try:
            outcome.set_result(program())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=solve, daemon=True).start()
    while not wait([outcome], 0.1).done:
        progress.report("Solving the linear program")
        if progress.overdue():
            raise progress.StoppedError
    return outcome.result()
