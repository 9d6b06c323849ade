"""The engine of a run file that holds only a spot's early streets.

It answers for those as the engine that solved them did, and cannot learn. To go on, the run solves
the spot again up to here, which gives the same tables.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import TypeAdapter

from counterplay import progress
from counterplay.engines.algorithms import TRAVERSAL
from counterplay.engines.engine import Engine, Lendable, Memory
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.evaluator import Evaluation, Evaluator
from counterplay.model.form import Form
from counterplay.model.storage import Arrays, CellTable, State, pack_json, stored, unpack_json
from counterplay.poker.exact.kept_streets import EarlyInfosets, KeptCells, KeptStrategy
from counterplay.poker.exact.spot_form import SpotForm
from counterplay.poker.table.key_types import STREETS

_TABLES: tuple[Lendable, ...] = "average", "current", "regrets"


@dataclass(frozen=True)
class _WholeFigures:
    """What was known of all the tables."""

    stages: int  # that are kept
    table_bytes: int
    max_regret: float | None
    evaluation: Evaluation
    freely: Evaluation | None  # by best responses that ignore the locks, if there are any


_FIGURES = TypeAdapter(_WholeFigures)


def stages_to_keep(task: Task[Form]) -> int | None:
    """Count the streets that a finished run's file is to hold; None if that is all of them."""
    keep = task.settings.keep
    if not isinstance(form := task.form, SpotForm):
        raise CounterplayError(
            f"--keep is for spots that are exact or quick, and {task.game.name} is not one."
        )
    if form.approximation and keep == "turn":
        raise CounterplayError("A quick run has no turns to keep. It solves them when asked.")
    if task.family != TRAVERSAL or task.settings.track_regret:
        raise CounterplayError(
            f"{'--quick' if form.approximation else '--keep'} needs a full traversal of the CFR "
            "family, without tracked regret, trembles or an abstraction."
        )
    first = len(form.table.cards) - 3
    stages = max(STREETS.index(keep or "flop") - first + 1, 1)
    return stages if first + stages < len(STREETS) else None


def kept_state(form: SpotForm, engine: Engine, stages: int, evaluation: Evaluation) -> Arrays:
    """Give the state of a `KeptTables` that stands for another engine."""
    infosets = _early_infosets(form, stages)
    reader = form.reader(engine.infosets(), engine.lend("average"))
    reader.locks = engine.locks
    values = []
    for done, board in enumerate(np.flatnonzero(infosets.kept).tolist()):
        progress.report(f"Saving: {done:,} of {infosets.kept.sum():,} boards")
        values.append(reader.values_at_deals(board, infosets.roots_on(board).tolist()))
    freely = None
    if engine.locks and not form.approximation:
        freely = engine.evaluate_freely(form.evaluator)
    figures = _WholeFigures(stages, engine.table_bytes, engine.max_regret(), evaluation, freely)
    return {
        "kept": pack_json(_FIGURES.dump_python(figures, mode="json")),
        "deal_values": np.concatenate(values),
        **{f"kept_{name}": infosets.kept_cells(engine.lend(name)) for name in _TABLES},
    }


def _early_infosets(form: SpotForm, stages: int) -> EarlyInfosets:
    if isinstance(form.infosets, EarlyInfosets):
        return form.infosets
    last = STREETS[len(form.table.cards) - 4 + stages]
    refusal = (
        f"This run of {form.name} was saved as far as the {last}, and this needs a strategy for "
        "all cards. Make it whole with `resume RUN --keep all`."
    )
    return EarlyInfosets(form.betting, form.cards, stages, refusal)


class KeptTables(Engine):
    """The early streets of a spot, as a run file holds them."""

    precisions: ClassVar[tuple[int, ...]] = (16, 32, 64)
    forbids = True
    measure_cost = 1
    streets_kept = 1

    @classmethod
    def build(cls, task: Task[SpotForm]) -> "KeptTables":
        return cls(task)

    @classmethod
    def memory(cls, task: Task[SpotForm]) -> Memory:
        return Memory(0, 0)

    def __init__(self, task: Task[SpotForm]) -> None:
        self._form = task.form
        self.locks = task.locks(task.form.infosets)

    def restore(self, state: State) -> None:
        self._figures = _FIGURES.validate_python(unpack_json(state["kept"]))
        self.streets_kept = self._figures.stages
        if not 0 < self.streets_kept < len(self._form.betting.stages):
            raise CounterplayError("its streets do not fit the game")
        self._infosets = infosets = _early_infosets(self._form, self.streets_kept)
        self._tables = {}
        for name in _TABLES:
            key = f"kept_{name}"
            dtype = np.float32 if state[key].dtype == np.float32 else np.float64
            least = -np.inf if name == "regrets" else 0
            cells = stored(state, key, (infosets.kept_sizes.sum(),), dtype, least)
            self._tables[name] = KeptCells(infosets, cells)
        self._deal_values = stored(state, "deal_values", (infosets.deal_sizes.sum(),))

    def state(self) -> Arrays:
        return {
            "kept": pack_json(_FIGURES.dump_python(self._figures, mode="json")),
            "deal_values": self._deal_values,
            **{f"kept_{name}": table.cells for name, table in self._tables.items()},
        }

    @property
    def table_bytes(self) -> int:
        return self._figures.table_bytes

    def advance(self, iterations: int, nodes: int) -> None:
        raise AssertionError("the run solves it again first")

    def infosets(self) -> EarlyInfosets:
        return self._infosets

    def lend(self, name: Lendable) -> CellTable:
        if name == "average":
            return KeptStrategy(self._tables[name], self._deal_values, self.locks)
        return self._tables[name]

    def sums(self, cells: Integers | None = None) -> Floats:
        return np.asarray(self._tables["average"])[slice(None) if cells is None else cells]

    def _regrets(self) -> Floats:
        return np.array(self._tables["regrets"])

    def _current(self) -> Floats:
        return np.array(self._tables["current"])

    def max_regret(self) -> float | None:
        return self._figures.max_regret

    def evaluate(self, evaluator: Evaluator) -> Evaluation:
        return self._figures.evaluation

    def evaluate_freely(self, evaluator: Evaluator) -> Evaluation:
        return self._figures.freely or self._figures.evaluation
