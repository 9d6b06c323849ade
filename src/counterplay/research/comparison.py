"""Algorithms × seeds on one budget."""

import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from counterplay import progress
from counterplay.analysis.margins import margin_95
from counterplay.cluster.connection import SchedulerLike
from counterplay.cluster.pool import Host, Pool
from counterplay.engines.algorithms import AlgorithmLike, resolve
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, CounterplayWarning, import_extra
from counterplay.formats.loading import GameLike, load
from counterplay.formats.table_writing import write_csv
from counterplay.model.game import Game
from counterplay.model.identity import make_unique
from counterplay.runs.limits import Limits
from counterplay.runs.registry import memory_needed
from counterplay.runs.solver import Solver, run_of
from counterplay.specs import check_parameters, defaults_of, whole_number
from counterplay.writing import PathLike, check_writable, replacing

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

_POINTS = 13  # a run is measured at this many budgets, over three decades
_MOST_OVERSHOOT = 1.1  # a run stops only between iterations, which may be far past a small budget


class Point(NamedTuple):
    """One run at one budget."""

    algorithm: str
    seed: int
    budget: float
    iterations: int
    nodes: int
    seconds: float
    exploitability: float | None
    convergence_indicator: float | None
    max_regret_rate: float | None


class Summary(NamedTuple):
    """The mean over seeds at one budget, and the half-width of its 95% interval (Student's t)."""

    algorithm: str
    budget: float
    seeds: int
    mean: float
    ci95: float | None


class Comparison:
    """What `compare` found."""

    def __init__(
        self, game: Game, budget: str, points: list[Point], complete: bool, current: bool = False
    ) -> None:
        self.game = game
        self.current = (
            current  # whether exploitability is the current strategy's, not the average's
        )
        self.budget = budget  # nodes, iterations or seconds
        self.points = points
        self.complete = complete  # False after Ctrl-C, when only finished runs count
        self.measure = "exploitability" if game.form.evaluator.exact else "convergence_indicator"

    @property
    def title(self) -> str:
        """The measure in words."""
        return self.measure.replace("_", " ") + " of the current strategy" * self.current

    def curves(self) -> dict[str, list[Summary]]:
        """Each algorithm's means and intervals along the budget."""
        samples: dict[tuple[str, float], list[float]] = {}
        for point in self.points:
            if (value := getattr(point, self.measure)) is not None:
                samples.setdefault((point.algorithm, point.budget), []).append(value)
        curves: dict[str, list[Summary]] = {}
        for (algorithm, budget), values in samples.items():
            n = len(values)
            ci95 = float(margin_95(np.array(values))) if n > 1 else None
            summary = Summary(algorithm, budget, n, float(np.mean(values)), ci95)
            curves.setdefault(algorithm, []).append(summary)
        return {name: sorted(curve) for name, curve in curves.items()}

    def summary(self) -> list[Summary]:
        """Each algorithm's `measure` at the whole budget."""
        return [curve[-1] for curve in self.curves().values()]

    def to_csv(self, path: PathLike) -> None:
        """A row for each measurement of each run."""
        check_writable(path, (".csv",))
        with replacing(path, "utf-8") as file:
            write_csv(file, Point._fields, self.points)

    def to_frame(self) -> "pandas.DataFrame":
        """The rows of `to_csv`."""
        return import_extra("pandas", "pandas").DataFrame(self.points, columns=Point._fields)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the means and their intervals on log-log axes; to a path, as .png, .svg or .pdf."""
        return Comparisons([self]).plot(path)

    def __repr__(self) -> str:
        rows = [f"  {s.algorithm}: {s.mean:.3g} ± {s.ci95 or 0:.2g}" for s in self.summary()]
        return "\n".join([f"Mean {self.title} on {self.game.name}", *rows])


class Comparisons(list[Comparison]):
    """What `compare` found on several games: a `Comparison` for each."""

    def _rows(self) -> list[tuple[Any, ...]]:
        return [(each.game.name, *point) for each in self for point in each.points]

    def to_csv(self, path: PathLike) -> None:
        """A row for each measurement of each run, with its game."""
        check_writable(path, (".csv",))
        with replacing(path, "utf-8") as file:
            write_csv(file, ("game", *Point._fields), self._rows())

    def to_frame(self) -> "pandas.DataFrame":
        """The rows of `to_csv`."""
        columns = "game", *Point._fields
        return import_extra("pandas", "pandas").DataFrame(self._rows(), columns=columns)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw a panel for each game."""
        from counterplay.formats.figures import draw_comparisons

        names = make_unique([each.game.name for each in self])
        panels = {name: (c.curves(), c.title) for name, c in zip(names, self, strict=True)}
        return draw_comparisons(panels, self[0].budget, path)


def compare(
    game: GameLike | Sequence[GameLike],
    algorithms: Sequence[AlgorithmLike],
    *,
    seeds: int | Iterable[int] = 4,
    nodes: int | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: SchedulerLike = None,
    current: bool = False,
    **settings: Any,
) -> Any:
    """Run every algorithm with every seed, on one budget of nodes, iterations or seconds.

    Runs go to `workers` threads, one per core by default; or to an `executor`; or to a Dask
    `scheduler`, given as an address or a client. `settings` are those of `Solver`.

    With `current`, exploitability is that of the last iterate, and not of the average. The result
    is a `Comparison`; for a list of games it is a list of them, which plots them as panels.
    """
    own = [*defaults_of(compare, skip=2)][:-1]
    check_parameters(
        "compare",
        settings,
        dict.fromkeys([*own, "lock", "initial", "abstraction", *defaults_of(Settings)]),
    )
    if settings.get("seed") or settings.get("measure_every"):
        raise CounterplayError(
            "compare sets seed and measure_every itself. Give it seeds=[...] and a budget."
        )
    checked = Limits(None, iterations, seconds, nodes)
    limits = {kind: getattr(checked, kind) for kind in ("iterations", "seconds", "nodes")}
    budgets = {kind: size for kind, size in limits.items() if size is not None}
    if len(budgets) != 1 or not all(budgets.values()):
        raise CounterplayError("Give one positive budget: nodes, iterations or seconds.")
    ((kind, size),) = budgets.items()
    algorithms = [algorithms] if isinstance(algorithms, AlgorithmLike) else list(algorithms)
    names = make_unique([a if isinstance(a, str) else resolve(a, None).name for a in algorithms])
    numbers = (
        list(seeds)
        if isinstance(seeds, Iterable)
        else range(whole_number("seeds", seeds, 1, 10**6))
    )
    repeated = any(a in algorithms[:n] for n, a in enumerate(algorithms))
    if not names or repeated or not numbers or len(set(numbers)) < len(numbers):
        raise CounterplayError("Give at least one algorithm and one seed, and each only once.")
    for algorithm in algorithms:
        resolve(algorithm, None)
    several = isinstance(game, list | tuple)
    games = list(map(load, game if isinstance(game, list | tuple) else [game]))
    if not games:
        raise CounterplayError("Give at least one game.")
    for each, algorithm in product(games, algorithms):  # refuses at once, before any run starts
        solver = Solver(each, algorithm, **settings)
        if current and not solver.game.form.evaluator.exact:
            raise CounterplayError(
                f"The current strategy is judged by exploitability, and {each.name} has none."
            )
    grid = np.geomspace(size / 1000, size, _POINTS)
    marks = grid.tolist() if kind == "seconds" else sorted({max(round(mark), 1) for mark in grid})

    calls = [
        (each, algorithm, name, seed, kind, marks, settings, current)
        for each in games
        for name, algorithm in zip(names, algorithms, strict=True)
        for seed in numbers
    ]
    finished: dict[int, list[Point]] = {}
    with Pool(workers, scheduler, executor) as pool:
        try:
            progress.report(f"Comparing: 0 of {len(calls)} runs done")
            for number, job in pool.finished(_run, calls):
                finished[number] = job.result()
                progress.report(f"Comparing: {len(finished)} of {len(calls)} runs done")
        except KeyboardInterrupt:
            if not finished:
                raise
    found = Comparisons()
    runs = len(calls) // len(games)
    for first, each in zip(range(0, len(calls), runs), games, strict=True):
        points = [point for n in range(first, first + runs) for point in finished.get(n, ())]
        points = _within_budget(points, kind, marks[-1])
        found.append(Comparison(each, kind, points, len(finished) == len(calls), current))
    return found if several else found[0]


def _within_budget(points: list[Point], kind: str, whole: float) -> list[Point]:
    """Leave out what took more than its budget; at the whole budget, warn of it instead."""
    over = {point for point in points if getattr(point, kind) > _MOST_OVERSHOOT * point.budget}
    for name, used in {p.algorithm: getattr(p, kind) for p in over if p.budget == whole}.items():
        message = (
            f"{name} took {used:.3g} {kind}, over the budget: it stops only between iterations."
        )
        warnings.warn(message, CounterplayWarning, stacklevel=3)
    return [point for point in points if point not in over or point.budget == whole]


def _run(
    host: Host,
    game: Game,
    algorithm: AlgorithmLike,
    name: str,
    seed: int,
    kind: str,
    marks: list[Any],
    settings: dict[str, Any],
    current: bool,
) -> list[Point]:
    memory = memory_needed(Task(game, resolve(algorithm, game)))
    with host.gate.taking(memory.whole if memory else 0):
        settings = {**settings, "seed": seed, "measure_every": 0}
        solver = Solver(game, algorithm, **settings)
        run_of(solver).after_slice = host.cancelled
        return _measure_at(marks, kind, solver, name, seed, current)


def _measure_at(
    marks: list[Any], kind: str, solver: Solver, name: str, seed: int, current: bool
) -> list[Point]:
    points = []
    for mark in marks:
        spent = run_of(solver).seconds["solve"]
        result = solver.run(**{kind: max(mark - spent, 0) if kind == "seconds" else mark})
        if result.stopped_by == "interrupt":
            break
        if result.stopped_by == "memory":
            raise CounterplayError(f"{name} did not reach its budget. {result.notes[-1]}")
        gap = result.exploitability
        if current:
            engine = run_of(solver).engine
            gap = solver.game.form.evaluator.evaluate(engine.current(), engine.locks).exploitability
        measures = (gap, result.convergence_indicator, result.max_regret_rate)
        points.append(
            Point(
                name, seed, mark, result.iterations, result.nodes, result.solve_seconds, *measures
            )
        )
    return points
