"""The page's state: one game, and the runs that are overlaid on it or branch off from it."""

import itertools
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from counterplay.engines.algorithms import NAMES
from counterplay.errors import CounterplayError, TooLargeError, unknown
from counterplay.formats.loading import SUFFIXES, built_in, game_from_text, load
from counterplay.formats.text_files import decode
from counterplay.games import BUILT_IN
from counterplay.jit.resources import cores
from counterplay.model.game import Game
from counterplay.runs.limits import parse_target
from counterplay.runs.loop import Run
from counterplay.specs import format_value, parse_spec
from counterplay.web.batch_views import OpenBatch, batch_in
from counterplay.web.live_run import Controls, LiveRun
from counterplay.web.opening import (
    Choices,
    first_run,
    first_that_opens,
    new_run,
    runs_in,
    saved_run,
    uploaded_run,
)
from counterplay.web.review_desk import ReviewDesk
from counterplay.web.work import Work, check_not_cancelled

MOST_RUNS = 4
MOST_HISTORIES = 1_000_000


class PageState:
    """All that the page shows and steers."""

    def __init__(
        self,
        source: Game | Path,
        watching: LiveRun | None = None,
        device: str = "cpu",
        game: object = None,
    ) -> None:
        """`source` may be a run file or a folder of them, and `game` their rules.

        With `watching`, the page only looks on at a run that someone else drives.
        """
        self.controls = Controls()
        self.choices = Choices(device=device)
        self.read_only = watching is not None
        self.ended = False
        self.runs: dict[int, LiveRun] = {0: watching} if watching else {}
        self.work = Work()
        self.desk = ReviewDesk()
        self.batch: OpenBatch | None = None
        self.saved: dict[str, Path] = {}  # a request names one of these, never a path
        self._rules = game
        self._instance = uuid.uuid4().hex
        self._numbers = itertools.count(1)
        self._versions = itertools.count()
        self._changing = threading.Lock()
        self._opened = 0  # games so far
        self.game: Game
        if isinstance(source, Path):
            self.saved = runs_in(source) if source.is_dir() else {source.stem: source}
            first, problems = first_that_opens(self.saved.values(), self.choices, game)
            first.remarks = problems
            self._show(first)
            self.batch = batch_in(source, self.game)
        elif watching is None:
            self._show(first_run(source, self.choices, limited=False))
        self.game = self.launched = source if isinstance(source, Game) else self.game

    def to_json(self) -> dict[str, Any]:
        """Give the state that the browser draws."""
        version = next(self._versions)  # states reach the page by two roads, in any order
        runs = [
            run.record.to_json()
            | {
                "id": number,
                "problem": run.problem,
                "remarks": run.remarks,
                "units": run.units,
                "colour": run.colour,
                "finished": run.finished,
                "unsaved": run.run.engine.iterations > run.saved_iterations,
                "threads": run.run.settings.threads,
            }
            for number, run in self.runs.items()
        ]
        _name_apart(runs, self.game.name)
        return {
            "game": self.game.name,
            "built_in": self._built_in(),
            "read_only": self.read_only,
            "ended": self.ended,
            "busy": self.work.busy,
            "batch": self.batch is not None,
            "review": self.desk.to_json(),
            "runs": runs,
            "running": not self.ended if self.read_only else self.controls.running,
            "speed": self.controls.speed,
            "instance": self._instance,
            "version": version,
            "opened": self._opened,
        }

    def _built_in(self) -> dict[str, Any] | None:
        """What the Game box says of the running game."""
        if not self.game.traits.built_in:
            return None
        name, given = parse_spec(self.game.name)
        return {
            "name": name,
            "parameters": {key: format_value(value) for key, value in given.items()},
            "values": given,
        }

    def catalogue(self) -> dict[str, Any]:
        """List the games, algorithms and saved runs that the user can choose from."""
        games = [
            {
                "name": name,
                "description": game.__doc__,
                "parameters": {key: format_value(value) for key, value in game.parameters.items()},
                "values": dict(game.parameters),
            }
            for name, game in BUILT_IN.items()
        ]
        return {
            "games": games,
            "launched": self.launched.name,
            "algorithms": NAMES,
            "saved": list(self.saved),
            "cores": cores(),
        }

    def run(self, number: int) -> LiveRun:
        """Find a run by its number."""
        if (run := self.runs.get(number)) is None:
            raise CounterplayError("That run is no longer on the page.")
        return run

    def start(self) -> None:
        """Once all have reached their targets, they go on past them."""
        for run in self.runs.values():
            run.held = False
        if all(run.finished for run in self.runs.values()):
            for run in self.runs.values():
                run.stops_at_target = False
        self.controls.playing = True

    def start_latest(self) -> None:
        """Solve the newest run alone."""
        for number, run in self.runs.items():
            run.held = number != max(self.runs)
        self.controls.playing = True

    def pause(self) -> None:
        """Hold all runs, and measure them where they stand."""
        self.controls.playing = False
        wait([run.submit(run.measure) for run in self.runs.values()], timeout=0.2)

    def step(self) -> None:
        """Do one iteration of every run."""
        self.controls.playing = False
        for run in self.runs.values():
            run.ask(run.step)

    def reset(self) -> None:
        """Start every run again, with its own target."""
        with self.changing("Resetting"):
            runs = list(self.runs.values())
            fresh = [LiveRun(Run(old.run.task), old.stops_at_target) for old in runs]
            for old, new in zip(runs, fresh, strict=True):
                new.run.goal = old.run.goal
                new.colour = old.colour
                new.remarks = old.remarks
                new.units = old.units
            self._replace(fresh)

    def aim(self, number: int, target: str) -> None:
        """Give a target at which to stop to a run, and to those that it is compared with."""
        game = self.run(number).run.game
        if not (game.form.evaluator.exact or game.form.estimator):
            raise CounterplayError("A target needs exploitability, which is out of reach here.")
        goal = parse_target(target, game)
        for live in self._runs_of(game):
            live.aim(goal)

    def _runs_of(self, game: Game) -> list[LiveRun]:
        return [live for live in self.runs.values() if live.run.game.name == game.name]

    def use_threads(self, threads: int) -> None:
        """Set the threads of all runs, also of those to come."""
        self.choices = self.choices._replace(threads=threads)
        for live in self.runs.values():
            live.ask(partial(live.run.use_threads, threads))

    def add(self, algorithm: str, track_regret: bool) -> None:
        """Lay a run of another algorithm over those of this game."""
        limited = self.game is not self.launched
        self.branch(
            f"Preparing {algorithm}",
            lambda: new_run(self.game, algorithm, track_regret, self.choices, limited),
        )

    def branch(self, doing: str, make: Callable[[], LiveRun]) -> None:
        """One more run, beside those that there are."""
        with self.changing(doing):
            if len(self.runs) >= MOST_RUNS:
                raise CounterplayError(
                    f"The page holds at most {MOST_RUNS} runs at once. Remove one first."
                )
            live = make()
            check_not_cancelled()
            for rival in self._runs_of(live.run.game):
                if rival.run.goal is not None:
                    live.aim(rival.run.goal)
            self._launch(live)

    def remove(self, number: int) -> None:
        """Close one run, unless it is the last."""
        with self.changing("Removing"):
            if self.runs.keys() == {number}:
                raise CounterplayError("Add another algorithm before removing the last.")
            self.run(number).closed = True
            self._hold({n: run for n, run in self.runs.items() if n != number})

    def choose(self, spec: str | None) -> None:
        """A built-in game, or with None the one given at launch."""
        self.switch(
            lambda: (
                self.launched
                if spec is None
                else load(built_in(spec), max_histories=MOST_HISTORIES)
            )
        )

    def upload(self, name: str, path: Path) -> None:
        """Open a game or a run that the browser has sent."""
        label = PurePath(name[-100:]).name
        if (suffix := PurePath(label).suffix.lower()) == ".run":
            with self.changing("Opening the run"):
                return self._show(uploaded_run(path, label, self.choices))
        if suffix not in SUFFIXES:
            raise CounterplayError(
                f"The page takes files that end in {' or '.join(SUFFIXES)} or .run."
            )
        self.switch(lambda: game_from_text(decode(path.read_bytes(), label), label, MOST_HISTORIES))

    def open_saved(self, name: str) -> None:
        """Open one of the runs of the folder given at launch."""
        if name not in self.saved:
            raise CounterplayError(unknown("saved run", name, self.saved))
        with self.changing("Opening the run"):
            self._show(saved_run(self.saved[name], self.choices, self._rules))

    def switch(self, find: Callable[[], Game], algorithm: str | None = None) -> None:
        """Replace all runs by one of the game that `find` gives."""
        with self.changing("Loading the game"):
            try:
                limited = (game := find()) is not self.launched
                self._show(
                    new_run(game, algorithm, False, self.choices, limited)
                    if algorithm
                    else first_run(game, self.choices, limited)
                )
            except TooLargeError as error:
                if "--max-histories" not in str(error):
                    raise
                raise CounterplayError(
                    f"That game has more than the {MOST_HISTORIES:,} histories that the page "
                    "lists. Name it at launch instead: counterplay serve GAME."
                ) from None

    def stay_while_watched(self) -> None:
        """Answer the page, on the thread of a run that has ended, until nobody has it open."""
        self.runs[0].measure()
        self.ended = True
        with suppress(KeyboardInterrupt):
            while self.controls.watched:
                self.runs[0].answer(wait=0.1)

    def close(self) -> None:
        """End all runs."""
        self._replace([])

    def _show(self, live: LiveRun) -> None:
        check_not_cancelled()
        self.game = live.run.game
        self._opened = self._opened + 1
        self.controls.speed = None if live.stops_at_target else Controls().speed
        self._replace([live])

    def _replace(self, runs: list[LiveRun]) -> None:
        self.controls.playing = False
        old = self.runs
        self._hold({next(self._numbers): self._driven(live) for live in runs})
        for live in old.values():
            live.closed = True

    def _launch(self, live: LiveRun) -> None:
        live.colour = min(set(range(MOST_RUNS)) - {run.colour for run in self.runs.values()})
        self._hold(self.runs | {next(self._numbers): self._driven(live)})

    def _hold(self, runs: dict[int, LiveRun]) -> None:
        self.runs = runs
        self.controls.runs = runs.values()

    def _driven(self, live: LiveRun) -> LiveRun:
        threading.Thread(target=live.drive, args=(self.controls,), daemon=True).start()
        return live

    @contextmanager
    def changing(self, doing: str) -> Iterator[None]:
        """Make one change to the page, with its progress shown. A second at once is refused."""
        if not self._changing.acquire(blocking=False):
            raise CounterplayError(f"Wait a moment. {self.work.busy or 'The page is busy'}…")
        try:
            with self.work.doing(doing):
                yield
        finally:
            self._changing.release()


def _name_apart(runs: list[dict[str, Any]], game: str) -> None:
    """Add to a run's name its game if that is another, and its number if it has a namesake."""
    for run in runs:
        run["name"] += "" if run["game"] == game else f" on {run['game']}"
    counts = Counter(run["name"] for run in runs)
    for run in runs:
        run["name"] += f" (run {run['id']})" if counts[run["name"]] > 1 else ""
