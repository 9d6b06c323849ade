"""Full-traversal CFR on a public tree, with a vector over hands.

The walk does the arithmetic. This engine owns the tables, and gives the walk its *jobs*: one pass
for each player's turn to learn, or for a measure. Two things here come from the tables' size.

One iteration can take longer than a user will wait after Ctrl-C. So a long walk may stop between
two of its units. Its *clock*, which counts the units done, is kept, and the walk goes on from there
when the run does. Until then the tables are in the middle of an iteration, and cannot be saved.

A copy of a table can take gigabytes. So a result gets the table itself *on loan*. Only if
the engine is to learn again while someone still holds one does it make a copy, for itself.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from counterplay.engines.engine import Lendable, Memory
from counterplay.engines.full_traversal import FullTraversal
from counterplay.engines.range_jobs import Passes
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, PrecisionError
from counterplay.forms.public.all_ins import matrix_cells
from counterplay.forms.public.padding import PaddedCells, PaddedStrategy, Padding
from counterplay.forms.public.public_form import PublicForm
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.forms.public.tape import JOB, UNRESTRICTED_RESPONSE, RangeTables
from counterplay.forms.public.walker import Walker, new_clock
from counterplay.jit.halves import HALF, MOST_ITERATIONS, UNIT, as_numbers, largest_number
from counterplay.jit.kernels import Floats, Integers, Records
from counterplay.model.evaluator import Evaluation, Evaluator
from counterplay.model.ledger import Ledger
from counterplay.model.locks import Locks
from counterplay.model.storage import Arrays, Cells, CellTable, State, stored

_WORTH_CUTTING_SHORT = 10**6  # cells; a walk over fewer is over in a moment


def dtype_of(task: Task[PublicForm]) -> np.dtype[np.floating]:
    """Give the type in which the walk computes."""
    needs_doubles = task.algorithm.sampled or task.settings.track_regret
    return task.form.whole.dtype(task.settings.precision or (64 if needs_doubles else None))


def cell_type(task: Task[PublicForm]) -> np.dtype[Any]:
    """Give the type in which the tables are stored."""
    return HALF if task.settings.precision == 16 else dtype_of(task)


def tables_needed(task: Task[PublicForm]) -> int:
    """Count the tables that learn."""
    return 2 + (task.update.optimism != 0) + 2 * task.settings.track_regret


class RangeTraversal(FullTraversal):
    """The engine for public trees.

    Only R and S are stored, and the prediction if there is one. The strategy is recomputed.
    """

    precisions: ClassVar[tuple[int, ...]] = (16, 32, 64)
    tracks_regret = True
    forbids = True
    ends_all_ins_early = True

    @classmethod
    def build(cls, task: Task[PublicForm]) -> "RangeTraversal":
        if task.settings.precision == 16 and task.settings.track_regret:
            raise CounterplayError("Regret cannot be tracked in 16 bits.")
        if task.settings.track_regret and task.game.players > 2:
            raise CounterplayError("Regret cannot be tracked in a spot with three seats.")
        return cls(task, task.locks(task.form.infosets))

    @classmethod
    def memory(cls, task: Task[PublicForm]) -> Memory:
        tree = task.form.whole
        dtype = dtype_of(task)
        table = tree.table_bytes(dtype)
        tables = tables_needed(task) * table * cell_type(task).itemsize // dtype.itemsize
        beside = (bool(task.lock) + 12 * task.settings.track_regret) * table
        kinds_of_matrix = (tree.shorter_betting is not None) + tree.chance.corrects
        matrices = kinds_of_matrix * matrix_cells(tree.chance) * dtype.itemsize
        return Memory(tables, tables + beside + matrices + tree.scratch_bytes(dtype))

    def __init__(
        self, task: Task[PublicForm], locks: Locks | None, held: np.ndarray | None = None
    ) -> None:
        """`held` marks the boards that have tables here, if others hold the rest."""
        tree = task.form.whole
        settings = task.settings
        update = task.update
        super().__init__(update, tree)
        self.tree = tree
        self.locks = locks
        dtype = dtype_of(task)
        self.padding = padding = (
            tree.padding(dtype) if held is None else Padding(tree.infosets, dtype, held)
        )
        regrets, sums = (padding.new_table(cell_type(task)) for _ in range(2))
        guide = padding.new_table(regrets.dtype) if update.optimism != 0 else regrets
        raw, faced = (
            padding.new_table() if settings.track_regret else np.zeros(0, dtype) for _ in range(2)
        )
        self.tables = RangeTables(guide, regrets, sums, raw, faced, padding.marks(locks))
        self._earned = np.zeros(tree.players)
        self.most_iterations = MOST_ITERATIONS if regrets.dtype == HALF else None

        self._shorter = tree.shorter_betting if self.ends_all_ins_early else None
        self._unit = UNIT * 2.0 ** min(max(math.frexp(tree.payoff_range)[1], -40), 40)  # of regrets
        self._passes = Passes(settings, self._unit, tree.players)
        self._unfinished: Integers | None = None  # the clock of an iteration that was cut short
        self._surveyor: Walker | None = None
        self._start(settings.threads)

    def _start(self, threads: int) -> None:
        if self.padding.held.all():
            self.walker = self.tree.new_walker(self.padding.dtype, threads, self._shorter)
        else:
            self.walker = Walker(self.padding, self.tree.chance, threads, self._shorter)
        self.walker.run(self.tables, np.zeros(0, JOB), self._earned)  # compiles, as part of set-up

    def use_threads(self, threads: int) -> bool:
        if changeable := self.can_save and self.padding.held.all():
            self._surveyor = None
            self._start(threads)
        return bool(changeable)

    @property
    def stored(self) -> dict[str, np.ndarray]:
        """The distinct tables that learn."""
        named = self.tables._asdict()
        del named["locked"]
        if self.tables.guide is self.tables.regrets:
            del named["guide"]
        return {name: t for name, t in named.items() if name not in ("raw", "faced") or len(t)}

    def unit_of(self, name: str) -> float:
        """Give the scale of a table, if it has 16 bits."""
        return UNIT if name == "sums" else self._unit

    @property
    def table_bytes(self) -> int:
        return sum(table.nbytes for table in self.stored.values())

    @property
    def measure_cost(self) -> int:
        return self._nodes_each

    @property
    def can_save(self) -> bool:
        return self._unfinished is None

    def _jobs(self, coefficients: Records) -> Records:
        return self._passes.jobs(coefficients, self.iterations)

    def tables_for(self, jobs: Records) -> RangeTables:
        """Jobs that are no part of an iteration look at the average strategy."""
        if jobs["mode"][0] in self._passes.modes:
            return self.tables
        return self.walker.surveying(self.tables.sums, self.tables.locked)

    def _run_jobs(self, jobs: Records, totals: Floats) -> None:
        """Run whole iterations or one measure, and add the players' values to `totals`."""
        # The run loop asks for several iterations at once only when they are quick.
        if len(jobs) > self._passes.each or self.padding.size < _WORTH_CUTTING_SHORT:
            self.walker.run(self.tables_for(jobs), jobs, totals)
        elif jobs["mode"][0] in self._passes.modes:
            self._learn_stoppably(jobs, totals)
        else:
            self._measure_stoppably(jobs, totals)

    def _learn_stoppably(self, jobs: Records, totals: Floats) -> None:
        """Do one iteration, or the rest of it. If it raises StoppedError, its clock stays."""
        if self._unfinished is None:
            self._unfinished = new_clock()
        self.walker.run(self.tables, jobs, totals, clock=self._unfinished)
        self._unfinished = None

    def _measure_stoppably(self, jobs: Records, totals: Floats) -> None:
        """Measure with a second walker, since the first may hold half an iteration in its scratch.

        A measure that is stopped is given up. Its walker's scratch is then dirty, so the walker is
        put back for the next measure only if it gets to the end.
        """
        surveyor = self._surveyor or self.walker.sibling()
        self._surveyor = None
        surveyor.run(self.tables_for(jobs), jobs, totals, clock=new_clock())
        self._surveyor = surveyor

    def _iterate(self, coefficients: np.ndarray) -> None:
        self._run_jobs(self._jobs(coefficients), self._earned)

    def advance(self, iterations: int, nodes: int) -> None:
        if self._unfinished is not None:  # its clock counts the units of one iteration alone
            super().advance(min(iterations, self.iterations + 1), nodes)
        super().advance(iterations, nodes)

    def _cells(self, name: str) -> CellTable:
        """A table in the order of cells, and in its own type."""
        return PaddedCells(self.padding, getattr(self.tables, name))

    def _read(self, name: str) -> np.ndarray:
        return as_numbers(np.asanyarray(self._cells(name)), self.unit_of(name))

    def write(self, name: str, boards: range, cells: np.ndarray) -> None:
        """Set a table's cells on some boards."""
        self.padding.pack(cells, self.stored[name], boards, self.unit_of(name))

    @property
    def _pieces(self) -> list[range]:
        return self.padding.pieces

    def _fill(self, name: str, table: CellTable) -> None:
        """Check a table in the order of cells, and write it over this engine's, piece by piece."""
        places = list(map(self.tree.infosets.cells_on, self._pieces))
        sizes = [place.stop - place.start for place in places]
        pieces = table.split(sizes) if isinstance(table, Cells) else (table[p] for p in places)
        for boards, place, piece in zip(self._pieces, places, pieces, strict=True):
            if self.locks is not None:  # format 1 has the lock in R, and may have a sign on S
                cells = self.locks.cells
                fixed = cells[(place.start <= cells) & (cells < place.stop)] - place.start
                piece[fixed] = np.abs(piece[fixed]) * (name != "regrets")
            stored({name: piece}, name, piece.shape, piece.dtype, 0 if name == "sums" else -np.inf)
            self._check_fit(name, piece)
            self.write(name, boards, piece)

    def _check_fit(self, name: str, piece: np.ndarray) -> None:
        """Refuse numbers that 16 bits would clip."""
        narrows = self.stored[name].dtype == HALF != piece.dtype
        if narrows and np.abs(piece).max(initial=0) > largest_number(self.unit_of(name)):
            raise PrecisionError(
                f"16 bits hold about {MOST_ITERATIONS:,} iterations, and this run stands for more. "
                "Use --precision 32."
            )

    def lend(self, name: Lendable) -> CellTable:
        """Lend a view that turns the padded table into cells, as far as it is read."""
        tables = self.tables
        if name == "regrets":
            return self._lending(PaddedCells(self.padding, tables.regrets, self._unit))
        weights = tables.sums if name == "average" else tables.guide
        return self._lending(PaddedStrategy(self.padding, weights, self.locks, tables.locked))

    def reclaim(self) -> None:
        """Leave each table that is still on loan to its holder, and go on with a copy.

        Loans are held weakly, so one that its holder has dropped costs nothing.
        """
        on_loan = {id(cells.table) for cells in self._lent if isinstance(cells, PaddedCells)}
        for table in self.stored.values():
            if id(table) in on_loan:
                copy = self.padding.new_table(table.dtype)
                copy[:] = table
                # By identity, since `guide` and `regrets` may be one table.
                self.tables = RangeTables(
                    *(copy if each is table else each for each in self.tables)
                )
        super().reclaim()

    def start_from(self, regrets: Floats, sums: Floats) -> None:
        for name in self.stored.keys() & {"guide", "regrets"}:
            self._fill(name, regrets)
        self._fill("sums", sums)

    def observe(self, player: int, strategy: Floats) -> None:
        self.padding.pack(strategy, self.tables.guide)
        job = self._jobs(self.first_coefficients)[:1]  # it observes, since regret is tracked
        job["players"] = 1 << player
        self.walker.run(self.tables, job, self._earned)

    def infosets(self) -> PublicInfosets:
        return self.tree.infosets

    @cached_property
    def _indicator_slots(self) -> Integers:
        indicator_sample = self.tree.infosets.indicator_sample
        cells = indicator_sample.cells if indicator_sample else np.zeros(0, np.int64)
        return self.padding.slots(cells[self.padding.holds(cells)])

    def held_indicator_sums(self) -> Floats:
        """Give S at the indicator's sample, as far as its boards are held here."""
        return as_numbers(self.tables.sums[self._indicator_slots], UNIT)

    def _indicator_sums(self) -> Floats:
        return self.held_indicator_sums()

    def sums(self, cells: Integers | None = None) -> Floats:
        if (
            indicator_sample := self.tree.infosets.indicator_sample
        ) is not None and cells is indicator_sample.cells:
            return self._indicator_sums()
        return self._read("sums")[slice(None) if cells is None else cells]

    def _regrets(self) -> Floats:
        return self._read("regrets")

    def _current(self) -> Floats:
        weights = self._read("guide" if "guide" in self.stored else "regrets")
        return self.tree.infosets.normalise(weights, weights)

    def evaluate(self, evaluator: Evaluator) -> Evaluation:
        return self.tree.evaluate_by(self._run_jobs)

    def evaluate_freely(self, evaluator: Evaluator) -> Evaluation:
        return self.tree.evaluate_by(self._run_jobs, UNRESTRICTED_RESPONSE)

    def max_regret(self) -> float:
        return float(as_numbers(self.tables.regrets.max(initial=0, keepdims=True), self._unit)[0])

    def ledger(self) -> Ledger | None:
        """Payments are linear in the opponent's reach, so its sum gives theirs."""
        if not len(self.tables.raw):
            return None
        infosets = self.tree.infosets
        parent = self.tree.parent
        faced = infosets.normalise(self._read("faced").astype(float))
        values = self.iterations * self.tree.action_values(faced)
        worth = infosets.total(faced * values)
        payments = values - np.bincount(parent + 1, worth, infosets.size + 1)[1:]
        before_moving = self.iterations * (
            np.array(self.tree.evaluate(faced).values) - self.tree.constants
        )
        before_moving -= np.bincount(infosets.owner, worth * (parent < 0), 2)
        return Ledger(
            regrets=self._read("raw").astype(float),
            payments=payments,
            earned=self._earned - before_moving,
            payoffs=self._earned + self.iterations * self.tree.constants,
        )

    def _state_of(self, names: Iterable[str]) -> Arrays:
        return {name: self._cells(name) for name in names} | {"earned": self._earned}

    def _restore(self, names: Iterable[str], state: State) -> None:
        for name in names:
            table: Any = state.get(name)
            shape = (table.size,) if isinstance(table, Cells) else np.shape(table)
            if shape != (self.tree.infosets.size,) or table.dtype not in (HALF, "f4", "f8"):
                raise CounterplayError(f"its table {name!r} does not fit the game")
            self._fill(name, table)
        self._earned[:] = stored(state, "earned", self._earned.shape)

    def state(self) -> Arrays:
        return self._state_of(self.stored)

    def restore(self, state: State) -> None:
        self._restore(self.stored, state)

    def ledger_state(self) -> Arrays:
        return self._state_of(("raw", "faced"))

    def restore_ledger(self, state: State) -> None:
        self._restore(("raw", "faced"), state)
