"""Many spots, or one spot on many boards, into a folder."""

import gc
import hashlib
import json
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from counterplay import progress
from counterplay.cluster.connection import SchedulerLike
from counterplay.cluster.pool import Host, Pool
from counterplay.engines.algorithms import resolve
from counterplay.engines.gpu import cuda
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, import_extra, unknown
from counterplay.formats.archive import add_members
from counterplay.formats.spot_file import SpotFile, read_menus
from counterplay.jit.resources import cores
from counterplay.play.batch.batch_folder import (
    FIRST_COLUMNS,
    SUMMARY,
    ItemFiles,
    Row,
    check_own,
    write_summary,
)
from counterplay.play.batch.batch_items import Item, items_of
from counterplay.play.batch.flop_places import places_of
from counterplay.play.charts import first_in
from counterplay.play.study_tables import line_figures, position_in
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.spot import as_quick, spot_again
from counterplay.poker.table.key_values import lowered
from counterplay.poker.table.table_keys import with_roles
from counterplay.runs.browse import poker_solution
from counterplay.runs.limits import Limits, check_target
from counterplay.runs.registry import memory_needed
from counterplay.runs.result import Result
from counterplay.runs.run_file import open_result
from counterplay.runs.solver import Solver, run_of
from counterplay.runs.strategy_sources import read_rows
from counterplay.strategies.strategy import Strategy
from counterplay.writing import PathLike

if TYPE_CHECKING:
    import pandas

_WORTH_COLLECTING = 5e7  # bytes of an item; looking for garbage takes longer than a small one


class _Question(NamedTuple):
    """What is asked of every item."""

    algorithm: str
    settings: Row
    limits: Row
    keep_runs: bool
    lines: list[str]


class _Job(NamedTuple):
    """An item that is still to be solved."""

    row: Row
    files: ItemFiles
    asked: str  # a digest of the spot and the question
    spot_file: SpotFile
    changes: Row


@dataclass(frozen=True, repr=False)
class Batch:
    """A row for each item, whose status is solved, skipped (solved before), failed or waiting."""

    folder: Path
    rows: list[Row]

    @property
    def counts(self) -> dict[str, int]:
        """How many items have each status."""
        statuses = [row["status"] for row in self.rows]
        return {name: statuses.count(name) for name in ("solved", "skipped", "failed", "waiting")}

    def mean(self, column: str) -> float | None:
        """Average a column over the finished items.

        Each counts by its weight times its card removal, and for a line by how often it is reached.
        """
        rows = [row for row in self.rows if row["status"] in ("solved", "skipped")]
        numeric = [key for row in rows for key, cell in row.items() if not isinstance(cell, str)]
        if rows and column not in numeric:
            raise CounterplayError(unknown("column of numbers", column, dict.fromkeys(numeric)))
        if any(row.get(column, 0) is None for row in rows):  # a quick run has no exploitability
            return None
        line, _, figure = column.rpartition(": ")
        reached = f"{line}: reached" if line and figure != "reached" else None
        weights = [
            row["weight"] * row.get("card_removal", 1) * (row.get(reached, 0) if reached else 1)
            for row in rows
        ]
        total = sum(weight * row.get(column, 0) for weight, row in zip(weights, rows, strict=True))
        return total / sum(weights) if sum(weights) else None

    def to_frame(self) -> "pandas.DataFrame":
        """The rows of summary.csv."""
        return import_extra("pandas", "pandas").DataFrame(self.rows)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"<Batch in {self.folder}: {counts}>"


def batch(
    spots: PathLike | Iterable[PathLike],
    folder: PathLike,
    *,
    boards: PathLike | Iterable[str] | int | None = None,
    algorithm: str = "auto",
    target: float | str | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    keep_runs: bool = True,
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    lines: Iterable[str] = (),
    lock: object = None,
    precision: int | None = None,
    device: str = "cpu",
    quick: bool = False,
    keep: str | None = None,
    menus: PathLike | None = None,
) -> Batch:
    """Solve spot files, writing NAME.json, NAME.run and summary.csv into `folder` as they finish.

    A rerun skips what is done, and never replaces a run by a rougher one.
    One bad item does not stop the rest, and nor does Ctrl-C lose any.

    Args:
        spots: Spot files, or folders of them. Or a run before the flop: then the first of `lines`
            leads to the flop, like `"f f f r2.5 f c"`.
        boards: For one spot file: `"all"` distinct flops, a weighted set of 25, 50 or 100, a file
            of boards, or a list of them.
        workers: How many solves may run at once on this machine; one per core by default.
        scheduler: A Dask scheduler's address, or a client, to run them there instead.
        lines: Lines to report on, like `"x b50"`, or `"x x * x"` for the mean over all cards.
        lock: Rows to hold fixed in every item: a dict, a strategy table's file, or a list of files.
        quick: Find only each flop's strategy, on a few run-outs.
        keep: The last street that each run file holds: `flop`, `turn` or `all`.
        menus: A spot file, whose streets and tree keys replace those of every item.
    """
    resolve(algorithm, None)
    Limits(None, iterations, seconds)
    check_target(target)
    Settings(precision=precision, device=device, keep=keep)
    given = {"lock": None if lock is None else read_rows(lock), "precision": precision}
    given |= {"quick": quick or None, "keep": keep}
    typed = [" ".join(line.split()) for line in ([lines] if isinstance(lines, str) else lines)]
    items, reported = items_of(spots, boards, typed, None if menus is None else read_menus(menus))
    question = _Question(
        algorithm=algorithm,
        settings={key: value for key, value in given.items() if value is not None},
        limits={"target": target, "iterations": iterations, "seconds": seconds},
        keep_runs=keep_runs,
        lines=reported,
    )
    for line in question.lines:
        _check_line(items, line)
    if device == "gpu" and workers is None and scheduler is None:
        cuda.open_device()
        workers = 1  # one solve fills it

    done = Batch(Path(folder), [])
    with Pool(workers, scheduler) as pool:
        try:
            done.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CounterplayError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        check_own(done.folder / SUMMARY, ",".join(FIRST_COLUMNS))
        jobs = [job for item in items if (job := _take_up(done, item, question))]
        # Cores that no item would use become threads.
        threads = 1 if workers or scheduler else max(cores() // max(len(jobs), 1), 1)
        settings = question.settings | {"threads": threads, "device": device}
        with suppress(KeyboardInterrupt):
            _run_jobs(pool, done, jobs, question._replace(settings=settings))
        write_summary(done.folder, done.rows, final=True)
    return done


def _check_line(items: list[Item], line: str) -> None:
    """Refuse a line that no item has. One that only some items lack fails just those."""
    named = {word.lower() for word in line.replace(",", " ").split()}
    trials: dict[tuple[int, int], Item] = {}
    for item in items:  # one board of each length is enough, if it leaves the line's cards
        board = (item.board or "").lower()
        if not named & {board[at : at + 2] for at in range(0, len(board), 2)}:
            trials.setdefault((id(item.source), len(board)), item)
    mistake = None
    for item in trials.values():
        try:
            spot = spot_again(item.read().changed(**item.changes))
        except CounterplayError:
            continue  # it fails on its own
        try:
            return spot.check_line(line)
        except CounterplayError as error:
            mistake = mistake or error
    if mistake:
        raise CounterplayError(f"No item has the line {line!r}. {mistake}")


def _take_up(done: Batch, item: Item, question: _Question) -> _Job | None:
    """Add an item's row, from an earlier result if there is one. Else give the job for it."""
    row: Row = {"name": item.name, "weight": item.weight, "status": "waiting", "error": ""}
    done.rows.append(row)
    try:
        spot_file = item.read()
        spec = spot_file.changed(**item.changes)
        if item.card_removal is not None:
            row["card_removal"] = item.card_removal
        if item.before:
            row["before"] = item.before
        files = ItemFiles(done.folder, item.name)
        asked = _digest(spec, question.algorithm, question.limits, question.settings)
        result = files.earlier_result(asked, spec, question.keep_runs)
        new_lines = [line for line in question.lines if f"{line}: reached" not in (result or {})]
        if result is None or (new_lines and not files.has_run_of(spec)):
            files.check_writable(question.keep_runs)
            return _Job(row, files, asked, spot_file, item.changes)

        if files.has_run_of(spec) and files.was_resumed:
            files.update(asked, result := _figures_in(files.run_path, question.lines))
        elif new_lines:
            result |= _of_lines(open_result(files.run_path).strategy, new_lines)
            files.update(asked, result)
        asked_for = ("", *question.lines)
        row |= {key: cell for key, cell in result.items() if key.rpartition(": ")[0] in asked_for}
        row["status"] = "skipped"
    except CounterplayError as error:
        row |= {"status": "failed", "error": str(error)}
    return None


def _run_jobs(pool: Pool, done: Batch, jobs: list[_Job], question: _Question) -> None:
    _show(done)
    calls = [(job.spot_file, job.changes, job.files.name, question) for job in jobs]
    for number, outcome in pool.finished(_solve, calls):
        job = jobs[number]
        try:
            result, run = outcome.result()
            if run and job.files.has_more_of(run):
                result = _figures_in(job.files.run_path, question.lines)
            job.row.update(result)
            job.files.keep(job.asked, result, run)
            job.row["status"] = "solved"
        except Exception as error:  # also a worker's repeated death, which Dask reports
            job.row.update(status="failed", error=str(error) or repr(error))
        _show(done)


def _show(done: Batch) -> None:
    write_summary(done.folder, done.rows, final=False)
    total = len(done.rows)
    counts = done.counts
    progress.report(
        f"Batch: {total - counts['waiting']:,} of {total:,} done, {counts['failed']:,} failed"
    )


def _digest(spec: Row, algorithm: str, limits: Row, settings: Row) -> str:
    """Hash the question, so that the answers of earlier releases count only where they still hold.

    Format 1 rounded to whole chips, and format 3 had other rules for seated spots, and a biased
    draw for quick ones.
    """
    fractional = any(
        isinstance(n, float) and n % 1 for key, n in spec.items() if key.lower() in ("pot", "stack")
    )
    spec = with_roles(spec)
    asked: list[object] = [spec, algorithm, limits]
    if settings or fractional:
        asked.append(repr(settings))
    if "board" not in lowered(spec) or len(lowered(lowered(spec).get("ranges"))) > 2:
        asked.append("card_room")
    if settings.get("quick"):
        asked.append("balanced")
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=str).encode()).hexdigest()


def _of_lines(strategy: Strategy, lines: list[str]) -> Row:
    return {
        f"{line}: {key}": cell
        for line in lines
        for key, cell in line_figures(strategy, line).items()
    }


def _solve(
    host: Host, spot_file: SpotFile, changes: Row, name: str, question: _Question
) -> tuple[Row, bytes]:
    """Solve one item, wherever the pool runs it. Give its figures, and its run file's content."""
    spot = spot_file.spot(name, **changes)
    for line in question.lines:  # a mistake in one shows before the work
        spot.check_line(line)
    fixed = {key: how for key, how in question.settings.items() if key not in ("lock", "quick")}
    solved = as_quick(spot) if question.settings.get("quick") else spot
    memory = memory_needed(Task(solved, resolve(question.algorithm, solved), Settings(**fixed)))
    if (needed := sum(memory or ())) > _WORTH_COLLECTING:
        gc.collect()  # a reader refers to itself, and so keeps an earlier item's tables alive
    with host.gate.taking(needed), tempfile.TemporaryDirectory() as scratch:
        solver = Solver(spot, question.algorithm, **question.settings)
        run_of(solver).after_slice = host.cancelled
        result = solver.run(**question.limits)
        if result.stopped_by == "interrupt":
            raise CounterplayError("It was cancelled.")
        path = Path(scratch, "run")
        if question.keep_runs:
            solver.save(path)
        del solver
        if question.keep_runs and not result.game.form.estimator:
            add_members(path, places_of(result.strategy))
        row = _figures(result) | _of_lines(result.strategy, question.lines)
        return row, path.read_bytes() if question.keep_runs else b""


def _figures_in(run: Path, lines: list[str]) -> Row:
    result = open_result(run)
    return _figures(result) | _of_lines(result.strategy, lines)


def _figures(result: Result) -> Row:
    form = poker_solution(result).form
    roles = form.table.seats.roles
    measures: tuple[str, ...] = ("iterations", "exploitability", "converged", "solve_seconds")
    if result.quick:
        measures += ("sample_exploitability", "values_error")
    row = {"board": name_cards(form.table.cards), **{key: getattr(result, key) for key in measures}}
    by_seat = zip(roles, result.values or (), strict=True)
    row |= {f"value_{seat}": value for seat, value in by_seat}
    if result.first_street_gain is None:
        first = position_in(result)
        row[f"equity_{roles[0]}"] = first.range(0).summary()["equity"]
        return row | _first_move(first)
    row["first_street_gain_low"], row["first_street_gain_high"] = result.first_street_gain
    for seat, _, shares in first_in(result.strategy):
        row |= {f"{seat}_{action}": share for action, share in shares.items()}
    return row


def _first_move(first: PokerPosition) -> Row:
    """Give the frequencies of the first decision. With a `start`, a card may come first."""
    if first.player is None:
        return {}
    shares = zip(first.options, first.mean(list(first.hands))["strategy"], strict=True)
    return {f"{first.roles[first.player]}_{action}": share for action, share in shares}
