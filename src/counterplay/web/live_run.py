"""A solver that a page can look at while it runs.

Only the solver's own thread touches its tables. Others hand it a question, which it answers
between two slices of the run loop.
"""

import queue
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.jit.resources import cores
from counterplay.runs.limits import Limits
from counterplay.runs.loop import Run
from counterplay.runs.monitor import Measurement
from counterplay.runs.real_flops import loop_with_prices
from counterplay.runs.result import why_it_cannot_go_on
from counterplay.strategies.strategy import Strategy
from counterplay.web.record import Record

Answer = TypeVar("Answer")
_FRAMES = 20  # slices a second, when the pace is limited
_LEAD = 0.01  # of its nodes, by which a run may get ahead of another on the same game
_PATIENCE = 60  # seconds
_MOST_STEPPED = 5e7  # bytes of tables, for the arithmetic of a step


class Controls:
    """What all runs on the page obey."""

    def __init__(self) -> None:
        self.playing = False
        self.runs: Iterable[LiveRun] = ()
        self.speed: float | None = 20  # full traversals' worth of nodes a second; None is no limit
        self.seen_at = time.monotonic()
        self.unwatched_seconds = 15.0  # then the runs pause; a reload is back well before

    @property
    def watched(self) -> bool:
        """Whether a browser has had the page open lately."""
        return time.monotonic() - self.seen_at < self.unwatched_seconds

    @property
    def running(self) -> bool:
        """Whether the runs should go on. They pause when nobody looks."""
        if not self.watched:
            self.playing = False
        return self.playing


class Before(NamedTuple):
    """The tables just before a single step."""

    iterations: int
    current: Floats
    regrets: Floats


class LiveRun:
    """A run with its own thread, its record, and a queue of questions."""

    def __init__(self, run: Run, stops_at_target: bool = False) -> None:
        self.run = run
        self.stops_at_target = stops_at_target
        self.record = Record(run)
        self.before: Before | None = None
        self.problem: str | None = None
        self.closed = False
        self.held = False  # while a branch of it is solved
        self.colour = 0
        self.saved_iterations: float = 0  # those that a file holds, or that are not worth keeping
        self.key = ""  # what an address calls it. That outlasts a reset
        self.is_visit = False  # it has been opened from a report or a review, and can be again
        self.path: Path | None = None  # of the file that it is from
        self.before_it = ""  # the earlier streets, in words
        self.supposition = ""  # why its ranges are one, if they are
        self.remarks: list[str] = []  # on how it came about
        self._questions: queue.SimpleQueue[tuple[Callable[[], object], Future[Any]]] = (
            queue.SimpleQueue()
        )
        self._unattended = False
        self._handing_over = threading.Lock()
        self._average: Strategy | None = None
        self._derived: dict[Hashable, Any] = {}
        self._due = 0.0  # when the pace allows the next slice
        self._paced = 0  # the nodes that the pace has accounted for

    @property
    def finished(self) -> bool:
        """Whether it has met its target, has failed, or is held."""
        on_target = self.stops_at_target and self.record.on_target
        return on_target or self.held or self.problem is not None

    @property
    def unsaved(self) -> bool:
        """Whether it has work that no file holds."""
        return self.run.engine.iterations > self.saved_iterations

    def is_rival(self, other: "LiveRun") -> bool:
        """Tell whether two runs solve the same, so that they are steered and paced together."""
        if self.is_visit or other.is_visit:
            return other is self
        return other.run.game.name == self.run.game.name

    def afresh(self) -> "LiveRun":
        """Give the same run at its first iteration, with its own target."""
        new = LiveRun(Run(self.run.task), self.stops_at_target)
        new.run.goal = self.run.goal
        for name in ("key", "is_visit", "path", "colour", "remarks", "before_it", "supposition"):
            setattr(new, name, getattr(self, name))
        return new

    def to_json(self) -> dict[str, Any]:
        """Give all that the page draws of it."""
        names = "key", "is_visit", "problem", "remarks", "colour", "before_it", "supposition"
        own = {name: getattr(self, name) for name in (*names, "unsaved")}
        return self.record.to_json() | own | {"threads": self.run.settings.threads}

    def aim(self, target: float | None) -> None:
        """Stop at this target."""
        self.run.goal = self.run.limits.target = target
        self.stops_at_target = True

    def average(self) -> Strategy:
        """Give the average strategy, on the solver's thread. It is kept until `move_on`."""
        self._average = self._average or self.run.average()
        return self._average

    def derived(self, key: Hashable, make: Callable[[Strategy], Answer]) -> Answer:
        """Keep what is made from the average, for as long as that is kept."""
        if key not in self._derived:
            self._derived = {key: make(self.average())}
        return self._derived[key]

    def move_on(self) -> None:
        """Give back the engine's tables, which it would otherwise have to copy."""
        self._average = None
        self._derived = {}

    def submit(self, question: Callable[[], Answer]) -> Future[Answer]:
        """Hand a question to the solver's thread."""
        future: Future[Answer] = Future()
        with self._handing_over:
            self._questions.put((question, future))
            if self._unattended:
                self.answer()
        return future

    def later(self, chore: Callable[[], object]) -> None:
        """On the solver's thread, leave work for when the present question is answered."""
        self._questions.put((chore, Future()))

    def ask(self, question: Callable[[], Answer]) -> Answer:
        """Hand a question to the solver's thread, and wait for the answer."""
        try:
            return self.submit(question).result(_PATIENCE)
        except TimeoutError:
            raise CounterplayError("The run is too busy to answer. Try again.") from None

    def answer(self, wait: float = 0) -> None:
        """Answer what has been asked, on the solver's thread. Wait this long for a question."""
        while True:
            try:
                question, future = (
                    self._questions.get(timeout=wait) if wait > 0 else self._questions.get_nowait()
                )
            except queue.Empty:
                return
            wait = 0
            try:
                future.set_result(question())
            except Exception as error:
                future.set_exception(error)

    def measure(self) -> None:
        """Bring the record up to date, off the schedule."""
        self._note(self.run.measure())

    def step(self) -> None:
        """Do one iteration, and keep the tables from before it to show the arithmetic."""
        self.move_on()
        engine = self.run.engine
        small = self.run.engine.table_bytes < _MOST_STEPPED
        self.before = (
            Before(engine.iterations, engine.current(), engine.regrets()) if small else None
        )
        self.run.loop(
            Limits(iterations=engine.iterations + 1, seconds=1), self._note, lambda: False
        )
        self.measure()

    def _note(self, measured: Measurement) -> None:
        self.record.add(measured)
        self.run.monitor.history = self.record.points.copy()  # thinned, like the page's

    def drive(self, controls: Controls) -> None:
        """The body of a run's own thread."""
        try:
            if not self._wait_for_turn(controls):
                self.run.flop_threads = cores()
                loop_with_prices(
                    self.run, Limits(), self._note, lambda: self._wait_for_turn(controls)
                )
                self.problem = why_it_cannot_go_on(self.run.engine)
        except Exception as error:  # a user's rules can raise anything
            self.problem = f"The run has stopped: {error}"
        while not self.closed:
            self.answer(wait=0.1)
        with self._handing_over:
            self._unattended = True
            self.answer()

    def _wait_for_turn(self, controls: Controls) -> bool:
        """Hold the run loop while it is paused or ahead of its pace. True ends it."""
        run = self.run
        self.answer()
        while not self.closed:
            rivals = [
                other.run for other in controls.runs if not other.finished and self.is_rival(other)
            ]
            nodes = [rival.engine.nodes for rival in rivals]
            if self.finished and all(other.finished for other in controls.runs):
                controls.playing = False
            if self.finished or not controls.running:
                self.answer(wait=0.1)
            elif run.engine.nodes > (1 + _LEAD) * min(nodes, default=run.engine.nodes):
                self.answer(wait=0.002)
            elif controls.speed is None or (1 + 5 * _LEAD) * run.engine.nodes < max(
                nodes, default=0
            ):
                self._paced = run.engine.nodes
                break
            elif (early := self._due - time.monotonic()) > 0:
                self.answer(wait=min(early, 0.1))
            else:
                # Samplers get as many nodes as a full traversal, so that the race is fair.
                tree = run.game.form.whole if run.game.form.evaluator.exact else None
                pace = controls.speed * (tree.histories * run.game.players if tree else 10_000)
                run.slice = min(run.slice, max(int(pace / _FRAMES), 1))
                spent = run.engine.nodes - self._paced
                self._paced = run.engine.nodes
                self._due = max(self._due, time.monotonic() - 0.1) + min(spent / pace, 1)
                break
        if not self.closed and len(nodes) > 1:
            run.slice = min(run.slice, max(int((1 + _LEAD) * max(nodes)) - run.engine.nodes, 1000))
        if run.game.form.estimator and self.stops_at_target:  # it measures better near a target
            run.watched_target = self.record.target_in_sight
        self.move_on()
        return self.closed
