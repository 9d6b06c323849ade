"""How the page comes by its runs: a game, a saved run, or a line of a spot."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from counterplay.engines.algorithms import resolve
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError
from counterplay.formats.archive import blaming, manifest_of
from counterplay.jit.resources import cores
from counterplay.model.form import Form
from counterplay.model.game import Game
from counterplay.poker.poker_form import poker_form
from counterplay.poker.spot import Spot
from counterplay.runs.loop import Run
from counterplay.runs.monitor import gap_of
from counterplay.runs.registry import engine_for, memory_needed
from counterplay.runs.run_file import open_run
from counterplay.text import format_bytes
from counterplay.web.live_run import LiveRun

MEMORY_GB = 0.5  # of tables, for a run of any game but a spot or the one named at launch
MOST_TRACKED = 1 << 20  # cells
FIRST_INTERVAL = 10
LARGEST_RUN = 2_000_000_000  # bytes of an upload


class Choices(NamedTuple):
    """What the user has set for the runs to come."""

    threads: int | None = None  # the cores, or 1 for a sampler
    device: str = "cpu"

    def settings(self, game: Game, sampled: bool) -> dict[str, Any]:
        """Give the threads and the device for a run of this game."""
        on_device = (form := poker_form(game)) and form.table.is_heads_up_spot and not sampled
        return {
            "threads": self.threads or (1 if sampled else cores()),
            "device": self.device if on_device else "cpu",
        }


def is_lesson(game: Game) -> bool:
    """A small built-in opens with vanilla CFR, slowly. Users' own games just get solved."""
    form = game.form
    small = form.evaluator.exact and form.infosets.size <= MOST_TRACKED
    return game.traits.built_in and small and not form.hand_names.has_classes


def first_run(game: Game, choices: Choices, limited: bool) -> LiveRun:
    """Make the run with which a game opens."""
    if not is_lesson(game):
        return new_run(game, "auto", False, choices, limited)
    return new_run(
        game, "cfr", engine_for(Task(game, resolve("cfr", game))).tracks_regret, choices, limited
    )


def new_run(
    game: Game,
    algorithm: str,
    track_regret: bool,
    choices: Choices,
    limited: bool,
    lock: Any = None,
) -> LiveRun:
    """Make a run for the page. If `limited`, its tables must be small."""
    chosen = resolve(algorithm, game)
    lesson = is_lesson(game)
    every = FIRST_INTERVAL if lesson and not chosen.sampled else None
    settings = Settings(
        track_regret=track_regret, measure_every=every, **choices.settings(game, chosen.sampled)
    )
    task: Task[Form] = Task(game, chosen, settings, lock)
    if (memory := memory_needed(task)) is None:
        settings.memory_gb = MEMORY_GB
    elif limited and not isinstance(game, Spot) and memory.tables > MEMORY_GB * 1e9:
        raise CounterplayError(
            f"That needs {format_bytes(memory.tables)} of tables, and the page gives a run "
            f"{MEMORY_GB:g} GB. Name the game at launch instead: counterplay serve GAME."
        )
    return LiveRun(Run(task), stops_at_target=not lesson)


def saved_run(path: Path, choices: Choices, game: object = None) -> LiveRun:
    """Open a run file for the page."""
    # Another number of threads would mean laying a spot out twice, so guess it before opening.
    stored = (manifest_of(path) or {}).get("game")
    is_spot = isinstance(stored, dict) and stored.get("form") == "public"
    changes = {"threads": choices.threads or (cores() if is_spot else 1)}
    run = open_run(path, game, changes | ({"device": "gpu"} if choices.device == "gpu" else {}))
    if choices.threads is None and (run.algorithm.sampled or not poker_form(run.game)):
        run.use_threads(1)
    live = LiveRun(run, stops_at_target=True)
    live.path = path
    live.saved_iterations = run.engine.iterations
    last = live.record.points[-1] if live.record.points else None
    if last is None or last.iterations != run.engine.iterations or gap_of(last) is None:
        live.measure()
    return live


def first_that_opens(
    paths: Iterable[Path], choices: Choices, game: object
) -> tuple[LiveRun, list[str]]:
    """Open the first run of a folder that is not damaged, and say what is wrong with the others."""
    problems: list[str] = []
    for path in paths:
        try:
            return saved_run(path, choices, game), problems
        except CounterplayError as error:
            problems.append(str(error))
    raise CounterplayError(problems[0])


def uploaded_run(path: Path, name: str, choices: Choices) -> LiveRun:
    """Open a run file that a browser has sent, and call it `name` in any error."""
    try:
        with blaming(path), zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > LARGEST_RUN:
            raise CounterplayError(f"{path} unpacks to more than {format_bytes(LARGEST_RUN)}.")
        live = saved_run(path, choices)
        live.path = None
        return live
    except CounterplayError as error:
        raise CounterplayError(str(error).replace(str(path), name)) from None


def runs_in(folder: Path) -> dict[str, Path]:
    """List the run files of a folder by name."""
    if not (found := {path.stem: path for path in sorted(folder.glob("*.run"))}):
        raise CounterplayError(f"{folder} holds no run files.")
    return found
