"""A run to and from a run file. docs/files.md describes the format."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from counterplay import progress
from counterplay.engines.algorithms import resolve
from counterplay.engines.own_minimisers import Rule
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, PrecisionError, TooLargeError
from counterplay.formats.archive import VERSION, blaming, names_archive, read_archive
from counterplay.formats.loading import GameLike
from counterplay.jit.kernels import Integers
from counterplay.model.evaluator import Evaluation
from counterplay.model.form import Form
from counterplay.model.game import Game
from counterplay.model.locks import LockRow
from counterplay.model.minimiser import Update
from counterplay.model.rows import named_rows, profile_of
from counterplay.model.storage import Arrays, stored
from counterplay.runs.known_files import KnownFiles
from counterplay.runs.limits import Limits
from counterplay.runs.loop import Run
from counterplay.runs.monitor import Measurement
from counterplay.runs.own_algorithms import (
    Manifest,
    describe_algorithm,
    is_the_stored_one,
    stand_in,
)
from counterplay.runs.registry import memory_needed
from counterplay.runs.result import Result, result_of
from counterplay.runs.stored_game import restore_game, store_game
from counterplay.specs import check_parameters, whole_number
from counterplay.writing import PathLike

_COUNTERS = ("iterations", "nodes", "hands")
_SCHEDULE = ("kept_at", "measured_at")
_ESTIMATE: TypeAdapter[tuple[Measurement, Evaluation | None]] = TypeAdapter(
    tuple[Measurement, Evaluation]
)
_MOST_LOST_BY_ROUNDING = 1.05  # as a factor on exploitability
_CHANGEABLE = (
    "threads",
    "memory_gb",
    "measure_every",
    "algorithm",
    "scheduler",
    "precision",
    "device",
    "keep",
    "real_flops",
)


def finish_iteration(run: Run) -> None:
    """Finish an iteration that was cut short, if the engine cannot be saved within it."""
    if not run.engine.can_save:
        with progress.stopping_at(()):
            run.loop(Limits(iterations=run.engine.iterations + 1), None, bool)


def check_can_be_saved(run: Run) -> None:
    """Refuse a run whose answers hang on a function that no file can hold."""
    if run.task.leaf_values is not None:
        raise CounterplayError("A solve with leaf_values cannot be saved. Export its strategy.")


def save_run(run: Run, path: PathLike, finished: bool = True) -> None:
    """Write a run file. An iteration that was cut short is finished first.

    A full solve that is not `finished` keeps all its streets, so that going on costs nothing.
    """
    check_can_be_saved(run)
    finish_iteration(run)
    streets = run.streets_to_keep
    held = run.engine.streets_kept
    if not finished and not run.game.form.approximation:
        streets = held
    if held and not (streets and streets <= held) and not run.solve_again():
        streets = held
    state = run.engine.state() if streets is None else _early_streets(run, streets)
    engine = run.engine
    monitor = run.monitor
    snapshots = {} if streets else monitor.snapshots
    extras = {} if streets else monitor.extras
    game, arrays = store_game(run.game)
    manifest = {
        "game": game,
        "algorithm": run.algorithm.name,
        **describe_algorithm(run.algorithm, VERSION),
        "head_start": engine.head_start,
        "settings": asdict(replace(run.settings, device="cpu")),  # it must open anywhere
        "lock": named_rows(engine.infosets(), engine.locks),
        "limits": asdict(run.limits),
        "goal": run.goal,
        "stopped_by": run.stopped_by,
        "counters": {name: getattr(engine, name) for name in _COUNTERS},
        "seconds": run.seconds,
        "schedule": {name: getattr(monitor, name) for name in _SCHEDULE},
        "snapshots": list(snapshots),
        "extra_snapshots": {why: t for why, (t, _) in extras.items()},
        "history": [asdict(measured) for measured in monitor.history],
    }
    is_measured = monitor.latest and monitor.latest[0].nodes == engine.nodes
    if (run.game.form.estimator or streets) and monitor.latest and is_measured:
        manifest["estimate"] = _ESTIMATE.dump_python(monitor.latest, mode="json")
    arrays |= {f"snapshot_{t}": sums for t, sums in (dict(extras.values()) | snapshots).items()}
    if run.task.abstraction is not None:
        arrays["abstraction"] = run.task.abstraction
    run.files.write(path, manifest, arrays | state)


def _early_streets(run: Run, streets: int) -> Arrays:
    from counterplay.engines.kept_tables import kept_state  # its tables of cards take a moment

    with progress.stopping_at(()):  # the figures cannot be worked out from the file
        _, evaluation = run.judge()
        assert evaluation is not None
        return kept_state(run.task.form, run.engine, streets, evaluation)


def _abstraction(arrays: Arrays, game: Game) -> Integers | None:
    shared = arrays.get("abstraction")
    if shared is not None and not (
        (shared.dtype, shared.shape) == (np.dtype(np.int64), (game.form.infosets.size,))
        and ((shared >= 0) & (shared < len(shared))).all()
    ):
        raise ValueError("its abstraction does not fit the game")
    return shared


def open_run(
    path: PathLike, given: GameLike, changes: dict[str, Any], to_look: bool = False
) -> Run:
    """Rebuild the run in a file, with some of its settings changed.

    `to_look` opens a run of a user's own algorithm without that; it must then not be run.
    """
    check_parameters("resume", changes, dict.fromkeys(_CHANGEABLE))
    scheduler = changes.pop("scheduler", None)
    files = KnownFiles()
    files.note(path)
    manifest, arrays = read_archive(path)
    game = restore_game(path, manifest, arrays, given)
    own = _own_algorithm(path, manifest, changes.pop("algorithm", None), to_look)
    Settings(**changes)
    with blaming(path):
        lock = profile_of(LockRow(*row) for row in manifest["lock"])
        fitting = {"precision": None} if changes.get("device") == "gpu" else {}
        settings = Settings(**manifest["settings"] | fitting | changes)
        narrows = changes.get("precision") == 16 != manifest["settings"].get("precision")
    # Measured first, so that the two sets of tables are never in memory together.
    exploitability = _stored_exploitability(path, game) if narrows else None

    # What cannot be done with the user's changes is no fault of the file.
    with blaming(path, *([CounterplayError] if changes or scheduler is not None else [])):
        algorithm = resolve(own or manifest["algorithm"], game)
        shared = _abstraction(arrays, game)
        task: Task[Form] = Task(
            game, algorithm, settings, lock or None, scheduler, set(arrays), shared
        )
        if "memory_gb" not in changes and memory_needed(task):  # fixed tables have fitted once
            settings.memory_gb = None
        run = Run(task)
        run.files = files
        if to_look:
            run.monitor.only_look()
            run.algorithm = replace(run.algorithm, name=str(manifest["algorithm"]))
    with blaming(path):
        _restore(run, manifest, arrays)
    if run.engine.head_start and run.streets_to_keep:
        raise CounterplayError("A run from an initial strategy cannot be solved again: keep all.")
    if narrows:
        run.make_whole()
        _check_narrowing(path, run, exploitability)
    return run


def _own_algorithm(
    path: PathLike, manifest: Manifest, given: object, to_look: bool
) -> Update | Rule | None:
    """Check the algorithm that a user passes with a run. None if the file names its own."""
    if manifest.get("custom_update") is None:
        if given is not None:
            raise CounterplayError(
                f"{path} goes on with its own algorithm, {manifest.get('algorithm')}."
            )
        return None
    if to_look:
        with blaming(path):
            return stand_in(manifest)
    if isinstance(given, Update | Rule):
        algorithm = resolve(given, None)
        with blaming(path):
            if is_the_stored_one(algorithm, manifest):
                return given
    raise CounterplayError(
        f"{path} is a run of your own Update or minimiser, {manifest.get('algorithm')}, which a "
        "file cannot hold. Pass that same update, with the same parameters, to resume it: "
        "counterplay.resume(path, algorithm=update)."
    )


def _stored_exploitability(path: PathLike, game: Game) -> float | None:
    try:
        return open_run(path, game, {}, to_look=True).measure().exploitability
    except TooLargeError:  # which may be why it is being narrowed
        with blaming(path):
            history = read_archive(path)[0]["history"]
            return history[-1]["exploitability"] if history else None


def _check_narrowing(path: PathLike, run: Run, before: float | None) -> None:
    """Refuse to go on in 16 bits if that throws away some of what has been solved."""
    if run.engine.spent:
        raise PrecisionError(
            f"16 bits hold {run.engine.most_iterations:,} iterations, and {path} has as many "
            "already. Go on with --precision 32."
        )
    after = run.measure().exploitability
    if before is not None and after is not None and after > _MOST_LOST_BY_ROUNDING * before:
        raise PrecisionError(
            f"{path} is solved more finely than 16 bits can hold: they would raise its "
            f"exploitability from {before:.3g} to {after:.3g}. Go on with --precision 32."
        )


def open_result(path: PathLike, game: GameLike = None, scheduler: object = None) -> Result:
    """Give the result of the run in a file."""
    return result_of(open_run(path, game, {"scheduler": scheduler}, to_look=True))


def go_back_to(run: Run, checkpoint: PathLike) -> None:
    """Go back to a checkpoint, on a new engine. The time that was lost still counts."""
    seconds = dict(run.seconds)
    del run.engine, run.monitor  # so that workers free the old tables first
    run.start_afresh()
    _restore(run, *read_archive(checkpoint))
    run.seconds = seconds


def solution_of(source: object) -> object:
    """The result in a run file; anything else as it is."""
    return open_result(source) if names_archive(source) else source


def _restore(run: Run, manifest: dict[str, Any], arrays: Arrays) -> None:
    engine = run.engine
    monitor = run.monitor
    engine.restore(arrays)
    for name in _COUNTERS:
        setattr(engine, name, whole_number(name, manifest["counters"][name], 0))
    engine.head_start = whole_number("head_start", manifest.get("head_start", 0), 0)
    for name in _SCHEDULE:
        setattr(monitor, name, whole_number(name, manifest["schedule"][name], 0))

    def snapshot(iteration: int) -> np.ndarray:
        name = f"snapshot_{whole_number('a snapshot', iteration, 0)}"
        if len(arrays[name]) not in engine.indicator_first():  # growing tables have short ones
            raise ValueError(f"{name} does not fit the game")
        return stored(arrays, name, (len(arrays[name]),), least=0)

    monitor.snapshots = {t: snapshot(t) for t in manifest["snapshots"]}
    monitor.extras = {why: (t, snapshot(t)) for why, t in manifest["extra_snapshots"].items()}
    monitor.history = TypeAdapter(list[Measurement]).validate_python(manifest["history"])
    if "estimate" in manifest or engine.streets_kept:
        monitor.latest = _ESTIMATE.validate_python(manifest["estimate"])
    run.limits = Limits(**manifest["limits"])
    run.goal = Limits(manifest.get("goal")).target
    run.stopped_by = manifest["stopped_by"] and str(manifest["stopped_by"])
    for name in run.seconds:
        run.seconds[name] += float(manifest["seconds"][name])
