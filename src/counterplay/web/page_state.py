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
from counterplay.model.game import Game
from counterplay.runs.limits import parse_target
from counterplay.specs import parse_spec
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
from counterplay.web.reports import Reports
from counterplay.web.review_desk import ReviewDesk
from counterplay.web.visits import visited_run
from counterplay.web.work import Work, check_not_cancelled

MOST_RUNS = 4
MOST_VISITS = 2  # beside those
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
        if watching:
            watching.key = "0"
        self.work = Work()
        self.desk = ReviewDesk()
        self.reports = Reports(self._run_with_key)
        self.saved: dict[str, Path] = {}  # a request names one of these, never a path
        self._rules = game
        self._instance = uuid.uuid4().hex
        self._numbers = itertools.count(1)
        self._versions = itertools.count()
        self._changing = threading.Lock()
        self.game: Game
        if isinstance(source, Path):
            self.saved = runs_in(source) if source.is_dir() else {source.stem: source}
            first, problems = first_that_opens(self.saved.values(), self.choices, game)
            first.remarks = problems
            self._show(first)
            self.reports.take_folder(source, first)
        elif watching is None:
            self._show(first_run(source, self.choices, limited=False))
        self.game = self.launched = source if isinstance(source, Game) else self.game

    def to_json(self) -> dict[str, Any]:
        """Give the state that the browser draws."""
        version = next(self._versions)  # states reach the page by two roads, in any order
        runs = [live.to_json() | {"id": number} for number, live in self.runs.items()]
        _name_apart(runs, self.game.name)
        return {
            "game": self.game.name,
            "built_in": self._built_in(),
            "read_only": self.read_only,
            "ended": self.ended,
            "busy": self.work.busy,
            "batch": self.reports.has_a_batch,
            "reports": self.reports.version,
            "review": self.desk.to_json(),
            "runs": runs,
            "running": not self.ended if self.read_only else self.controls.running,
            "speed": self.controls.speed,
            "instance": self._instance,
            "version": version,
        }

    def _built_in(self) -> dict[str, Any] | None:
        """What the Game box says of the running game."""
        if not self.game.traits.built_in:
            return None
        name, given = parse_spec(self.game.name)
        return {"name": name, "values": given}

    def catalogue(self) -> dict[str, Any]:
        """List the games, algorithms and saved runs that the user can choose from."""
        games = [
            {"name": name, "description": game.__doc__, "values": dict(game.parameters)}
            for name, game in BUILT_IN.items()
        ]
        return {
            "games": games,
            "launched": self.launched.name,
            "algorithms": NAMES,
            "saved": list(self.saved),
        }

    def run(self, number: int) -> LiveRun:
        """Find a run by its number."""
        if (run := self.runs.get(number)) is None:
            raise CounterplayError("That run is no longer on the page.")
        return run

    def _run_with_key(self, key: str) -> LiveRun:
        return self.run(next((n for n, live in self.runs.items() if live.key == key), -1))

    def _with_rivals(self, number: int | None) -> list[LiveRun]:
        """Give a run and those that it is compared with; by default, the first."""
        chosen = next(iter(self.runs.values())) if number is None else self.run(number)
        return [live for live in self.runs.values() if live.is_rival(chosen)]

    @property
    def _own(self) -> list[LiveRun]:
        return [live for live in self.runs.values() if not live.is_visit]

    def start(self, number: int | None = None) -> None:
        """Solve a run and its rivals. Once all have reached their targets, they go on past them."""
        chosen = self._with_rivals(number)
        for live in self.runs.values():
            live.held = live not in chosen
        if all(live.finished for live in chosen):
            for live in chosen:
                live.stops_at_target = False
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

    def step(self, number: int | None = None) -> None:
        """Do one iteration of a run and its rivals."""
        self.controls.playing = False
        for live in self._with_rivals(number):
            live.ask(live.step)

    def reset(self, number: int | None = None) -> None:
        """Start a run and its rivals again."""
        with self.changing("Resetting"):
            chosen = self._with_rivals(number)
            self._replace(
                [live.afresh() if live in chosen else live for live in self.runs.values()]
            )

    def aim(self, number: int, target: str) -> None:
        """Give a target at which to stop to a run and its rivals."""
        game = self.run(number).run.game
        if not (game.form.evaluator.exact or game.form.estimator):
            raise CounterplayError("A target needs exploitability, which is out of reach here.")
        goal = parse_target(target, game)
        for live in self._with_rivals(number):
            live.aim(goal)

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
            if len(self._own) >= MOST_RUNS:
                raise CounterplayError(
                    f"The page holds at most {MOST_RUNS} runs at once. Remove one first."
                )
            live = make()
            check_not_cancelled()
            for rival in filter(live.is_rival, self._own):
                if rival.run.goal is not None:
                    live.aim(rival.run.goal)
            live.colour = min(set(range(MOST_RUNS)) - {own.colour for own in self._own})
            self._launch(live)

    def visit(self, key: str) -> None:
        """Open a report's flop or a review's decision. The oldest such run makes room for it."""
        with self.changing("Opening"):
            if any(live.key == key for live in self.runs.values()):
                return
            visits = [number for number, live in self.runs.items() if live.is_visit]
            spare = [number for number in visits if not self.runs[number].unsaved]
            if len(visits) >= MOST_VISITS and not spare:
                raise CounterplayError("The flops that are open have new work. Remove one first.")
            live = visited_run(key, self.reports, self.desk, self.choices)
            check_not_cancelled()
            if len(visits) >= MOST_VISITS:
                self._drop(spare[0])
            self._launch(live)
            if not live.run.engine.iterations:
                self.controls.speed = None
                self.start_latest()
            else:
                live.held = True

    def remove(self, number: int) -> None:
        """Close one run, unless it is the last."""
        with self.changing("Removing"):
            if self._own == [self.run(number)]:
                raise CounterplayError("Add another run before removing the last.")
            self._drop(number)

    def _drop(self, number: int) -> None:
        self.runs[number].closed = True
        self._hold({n: live for n, live in self.runs.items() if n != number})

    def choose(self, spec: str | None) -> None:
        """A built-in game, or with None the one given at launch."""
        self.switch(
            lambda: (
                self.launched
                if spec is None
                else load(built_in(spec), max_histories=MOST_HISTORIES)
            )
        )

    def upload(self, name: str, path: Path, beside: bool = False) -> None:
        """Open a game or a run that the browser has sent. A run may go `beside` the others."""
        label = PurePath(name[-100:]).name
        if beside:
            return self.branch("Opening the run", lambda: uploaded_run(path, label, self.choices))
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
        self.reports.close()

    def _show(self, live: LiveRun) -> None:
        check_not_cancelled()
        self.game = live.run.game
        self.controls.speed = None if live.stops_at_target else Controls().speed
        self._replace([live])

    def _replace(self, runs: list[LiveRun]) -> None:
        self.controls.playing = False
        old = self.runs
        numbers = {live: number for number, live in old.items()}
        self._hold({numbers.get(live) or self._driven(live): live for live in runs})
        for live in set(old.values()) - set(runs):
            live.closed = True

    def _launch(self, live: LiveRun) -> None:
        self._hold(self.runs | {self._driven(live): live})

    def _hold(self, runs: dict[int, LiveRun]) -> None:
        self.runs = runs
        self.controls.runs = runs.values()

    def _driven(self, live: LiveRun) -> int:
        """Give a run its thread and its number."""
        number = next(self._numbers)
        live.key = live.key or str(number)
        threading.Thread(target=live.drive, args=(self.controls,), daemon=True).start()
        return number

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
    """Add to each run's name what tells it from the others: its game, algorithm or number."""
    own = [run for run in runs if not run["is_visit"]]
    for run in own:
        if not run["table"] and run["game"] != game:
            run["name"] += f" on {run['game']}"
    for name, count in Counter(run["name"] for run in own).items():
        namesakes = [run for run in own if run["name"] == name and count > 1]
        algorithms_differ = len({run["algorithm"] for run in namesakes}) == count
        for run in namesakes:
            run["name"] += f" ({run['algorithm'] if algorithms_differ else 'run ' + run['key']})"
