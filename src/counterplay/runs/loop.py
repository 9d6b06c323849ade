"""The run loop: it advances any engine in slices, measures it, and stops it at a limit."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from counterplay import progress
from counterplay.engines.algorithms import BY_TABLE, LINEAR_PROGRAM, SAMPLING, resolve, rule_of
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError
from counterplay.jit.resources import cores
from counterplay.model.evaluator import Evaluation
from counterplay.model.form import Form, Reader
from counterplay.model.game import Game, unmerged
from counterplay.model.locks import Locks
from counterplay.model.rows import Layers
from counterplay.model.storage import CellTable
from counterplay.poker.poker_form import poker_form
from counterplay.progress import StoppedError
from counterplay.runs.estimating import EstimatingMonitor
from counterplay.runs.known_files import KnownFiles
from counterplay.runs.limits import NEVER, Limits, default_limits, parse_target, usual_target
from counterplay.runs.monitor import Measurement, Monitor, gap_of
from counterplay.runs.registry import build_engine
from counterplay.strategies.strategy import Strategy, reader_of

Callback = Callable[[Measurement], object]
_UNFINISHED = (None, "interrupt", "memory", "precision", "target")
_WITH_TREMBLES = 2000  # iterations, if no limit is given
_WITH_LEAF_VALUES = 1000
_WITHOUT_SYMMETRY = SAMPLING, BY_TABLE, LINEAR_PROGRAM  # they need not play like suits alike
_SLICE_SECONDS = 0.05  # kernels do not hear Ctrl-C, so they return about this often


class Run:
    """An engine with its measurements and limits. `Solver` is its face to users."""

    def __init__(self, task: Task[Form]) -> None:
        start = time.perf_counter()
        uneven = task.lock and not task.form.can_lock(task.lock)
        if uneven or task.settings.track_regret or task.family in _WITHOUT_SYMMETRY:
            task = replace(task, game=unmerged(task.game))  # these tell equivalent boards apart
        self.task: Task[Any] = task
        self.game = task.game
        self.algorithm = task.algorithm
        self.settings = task.settings
        self.streets_to_keep = _streets_to_keep(task)
        self.start_afresh()
        is_whole = not (self.engine.streets_kept or self.engine.is_cut_short)
        if is_whole and self.engine.table_bytes < 1e7:
            self.monitor.measure(0.0)  # compiles the measures, so that it counts as set-up
        self.files = KnownFiles()
        self.limits = Limits()
        self.goal: float | None = None  # the latest target given; it outlasts other limits
        self.watched_target: float | None = None  # at which an onlooker will stop the run
        self.stopped_by: str | None = None
        self.slice = 1000  # nodes
        self.after_slice: Callable[[], object] | None = (
            None  # called after each slice; true stops the run
        )
        self.activity = ""  # what it does in place of iterations, if anything
        self.flop_threads: int | None = None  # for its real flops, if not its own
        self.seconds = {"setup": time.perf_counter() - start, "solve": 0.0, "measure": 0.0}

    def start_afresh(self) -> None:
        """Build a new engine, and a new monitor for it."""
        self.engine = build_engine(self.task)
        watched = self.game, self.engine, self.settings.measure_every
        estimator = self.game.form.estimator
        self.monitor = EstimatingMonitor(*watched, estimator) if estimator else Monitor(*watched)

    def solve_again(self) -> bool:
        """Make whole the tables of a run that was saved without its later streets.

        False if a stop is asked for meanwhile. The run is then as it was, as after an error.
        """
        before = self.task, self.engine, self.monitor
        done = self.engine.iterations

        def is_stopped() -> bool:
            progress.report(f"Solving it again: {self.engine.iterations:,} of {done:,} iterations")
            return progress.overdue(ahead=math.inf)

        try:
            self.task = replace(self.task, stored=())
            self.start_afresh()
            self.monitor.every = 0
            if self.loop(Limits(iterations=done), None, is_stopped) != "interrupt":
                self.monitor.go_on_from(before[2])
                before = self.task, self.engine, self.monitor
        finally:
            self.task, self.engine, self.monitor = before
        return not self.engine.streets_kept

    def make_whole(self) -> None:
        """Solve the run again if it lacks its later streets, for a use that cannot do without."""
        if self.engine.streets_kept and not self.solve_again():
            raise KeyboardInterrupt

    def go_on_in(self, game: Game) -> None:
        """Take another variant of the same game, whose tables are laid out alike."""
        self.task = replace(self.task, game=game)
        self.game = self.monitor.game = game

    def keep_streets(self, last: str | None) -> None:
        """Choose the last street that its files hold from now on; None for the usual."""
        self.settings.keep = last
        self.streets_to_keep = _streets_to_keep(self.task)

    def use_threads(self, threads: int) -> None:
        """Go on with another number of threads, if the engine can change it."""
        if self.engine.use_threads(threads):
            self.settings.threads = threads

    def average(self) -> Strategy:
        """Give the average strategy as it is now."""
        return self.strategy_of(self.engine.lend("average"), self.engine.locks)

    def strategy_of(self, cells: CellTable, locks: Locks | None = None) -> Strategy:
        """Make a strategy of one of the engine's tables. It solves what that lacks on request."""
        infosets = self.engine.infosets()
        solve = _solved if infosets.refusal and poker_form(self.game) else None
        return Strategy(self.game, infosets, cells, locks, solve)

    def choose_limits(self, limits: Limits) -> Limits:
        """Settle the limits of the next run, from those that the user has given.

        Without limits, an unfinished run goes on to its own, and any other gets the usual.
        """
        if (
            limits.target is not None
            and not self.game.form.has_target
            and not replace(limits, target=None).given
        ):
            raise CounterplayError(
                f"A target needs exploitability, which is out of reach. "
                f"{self.game.form.evaluator.why_not} Or stop on --iterations, --nodes or --seconds."
            )
        if limits.target is not None:
            self.goal = limits.target
        if limits.given:
            return limits
        if self.limits.given and self.stopped_by in _UNFINISHED:
            return self.limits
        sampled = self.algorithm.sampled
        usual = default_limits(self.game, sampled, self.engine.iterations, self.engine.nodes)
        if self.task.abstraction is not None or rule_of(
            self.algorithm
        ):  # no equilibrium is promised
            usual.iterations = usual.iterations and self.engine.iterations + 10**4
        if self.settings.tremble:  # a target says nothing of the play that trembles are for
            usual = Limits(iterations=self.engine.iterations + _WITH_TREMBLES)
        if self.engine.is_cut_short:  # nothing promises that a function's values meet any target
            usual = Limits(iterations=self.engine.iterations + _WITH_LEAF_VALUES)
        return usual if self.goal is None else replace(usual, target=self.goal, refine_until=None)

    def loop(
        self, limits: Limits, callback: Callback | None, interrupted: Callable[[], object]
    ) -> str:
        """Advance and measure until a limit or an onlooker stops the run, and name the cause."""
        if limits.seconds:  # copying a large earlier result could use them all up
            self.engine.reclaim()
        final = NEVER if limits.iterations is None else limits.iterations
        most_nodes = NEVER if limits.nodes is None else limits.nodes
        has_begun = limits.target is not None and self.engine.iterations
        if has_begun and self.is_done(self.measure(), limits):
            return "target"
        goes_on = self.engine.iterations < final and self.engine.nodes < most_nodes
        if self.engine.streets_kept and goes_on and limits.seconds != 0 and not self.solve_again():
            return "interrupt"
        engine = self.engine
        monitor = self.monitor
        start = time.perf_counter()
        while True:
            before = time.perf_counter()
            done = engine.iterations
            first_node = engine.nodes
            goal = first_node + self.slice
            reached = {
                "iterations": done >= final,
                "nodes": engine.nodes >= most_nodes,
                "seconds": limits.seconds is not None and before - start >= limits.seconds,
                "memory": engine.full,
                "precision": engine.spent,
            }
            if any(reached.values()):
                return max(reached, key=reached.__getitem__)
            engine.reclaim()
            monitor.aim = None if callback else self._aim(limits)
            is_refining = done < (limits.refine_until or 0)
            monitor.target = self.watched_target or (None if is_refining else limits.target)
            try:
                engine.advance(
                    min(monitor.next_stop(final), engine.most_iterations or NEVER),
                    min(goal, most_nodes),
                )
            except StoppedError:
                self.seconds["solve"] += time.perf_counter() - before
                monitor.forget()
                return "interrupt"
            spent = time.perf_counter() - before
            self.seconds["solve"] += spent
            if spent > 2 * _SLICE_SECONDS:
                self.slice = max(self.slice // 2, 1)
            elif spent < _SLICE_SECONDS / 2 and engine.nodes >= goal:
                self.slice = 2 * (engine.nodes - first_node)

            measured = (
                monitor.arrive(final, self.seconds["solve"]) if engine.iterations > done else None
            )
            self.seconds["measure"] += time.perf_counter() - before - spent
            answer = callback(measured) if measured and callback else None
            if measured and self.is_done(measured, limits):
                return "target"
            if answer is True or answer is np.True_:
                return "callback"
            if interrupted():
                return "interrupt"

    def _aim(self, limits: Limits) -> float | None:
        """Give the exploitability that will end the run, if it can be foreseen when that is met."""
        if not poker_form(self.game) or self.algorithm.sampled or self.monitor.every is not None:
            return None
        refining = self.engine.iterations < (limits.refine_until or 0)
        return None if refining and not self.game.form.approximation else limits.target

    def is_done(self, measured: Measurement, limits: Limits) -> bool:
        """Tell whether the target is met, and nothing finer is to be had in a moment."""
        return self.on_target(measured, limits) and not limits.wants_more(
            measured.iterations, gap_of(measured) or 0.0
        )

    def on_target(self, measured: Measurement, limits: Limits) -> bool:
        """Tell whether a measurement meets the target."""
        gap = gap_of(measured)
        if gap is None or limits.target is None or gap > limits.target:
            return False
        if self.goal is None:  # the usual target may tighten, now that play shows the stakes
            sampled = limits is self.limits and self.algorithm.sampled
            usual = usual_target(self.game, sampled, self.engine.average)
            limits.target = min(limits.target, usual)
        return gap <= limits.target

    def measure(self) -> Measurement:
        """Measure now, off the schedule."""
        return self.judge()[0]

    def judge(self) -> tuple[Measurement, Evaluation | None]:
        """Measure now, and also give the values and gains where those are in reach."""
        start = time.perf_counter()
        found = self.monitor.measure(self.seconds["solve"])
        self.seconds["measure"] += time.perf_counter() - start
        return found

    @property
    def target(self) -> float | None:
        """The exploitability that counts as converged, if it is in reach."""
        if self.limits.target is None and self.game.form.has_target:
            return usual_target(self.game, False) if self.goal is None else self.goal
        return self.limits.target


def _streets_to_keep(task: Task[Form]) -> int | None:
    """Count the streets that a file of the finished run is to hold; None if that is all."""
    if task.settings.keep == "all" or not (task.settings.keep or task.form.approximation):
        return None
    from counterplay.engines.kept_tables import stages_to_keep  # its tables of cards take a moment

    return stages_to_keep(task)


def _solved(game: Game, locks: Layers, target: str) -> Reader:
    """Solve a part of a game for a strategy that lacks it."""
    run = Run(Task(game, resolve("auto", game), Settings(threads=cores()), locks or None))
    run.limits = run.choose_limits(Limits(parse_target(target, game)))
    if run.loop(run.limits, None, partial(progress.overdue, ahead=math.inf)) == "interrupt":
        raise KeyboardInterrupt
    return reader_of(run.average())
