"""`Solver`, `solve` and `resume`: a run as users hold it."""

import numbers
import time
from collections.abc import Callable
from typing import Any

from counterplay.engines.algorithms import (
    TRAVERSAL,
    Algorithm,
    AlgorithmLike,
    resolve,
    resolve_without_fresh,
    rule_of,
)
from counterplay.engines.own_minimisers import warn_if_changed
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, UnknownNameError, refuse_together
from counterplay.formats.archive import check_run_path
from counterplay.formats.loading import GameLike, load
from counterplay.model.game import as_sampled, as_whole, for_rows, unmerged
from counterplay.model.infosets import InformationSet
from counterplay.runs.abstractions import shared_cells
from counterplay.runs.checkpoints import run_safely
from counterplay.runs.limits import Limits, check_target, parse_target
from counterplay.runs.loop import Callback, Run
from counterplay.runs.real_flops import loop_with_prices
from counterplay.runs.result import Result, result_of
from counterplay.runs.run_file import check_can_be_saved, open_run, save_run
from counterplay.runs.signals import stop_requests
from counterplay.runs.strategy_sources import StrategyLike, read_profile
from counterplay.runs.warm_start import initial_strategy, warm_start
from counterplay.specs import check_parameters, defaults_of, whole_number
from counterplay.strategies.strategy import Strategy
from counterplay.writing import PathLike


class Solver:
    """A run that can be stepped by hand.

    Args:
        algorithm: A name such as `"cfr+"` or `"as(tau=100)"`, or your own `Update` or minimiser.
        lock: Play to hold fixed: `{player: {information set: {action: probability}}}`, a file,
            or a list of files and strategies, in which the later lie on top.
        scheduler: A Dask scheduler's address, or a client, to spread a spot's tables over.
        initial: A strategy to go on from, in any shape that `read_strategy` takes; or `"random"`.
        abstraction: From an information set to a key. Those with equal keys share a row.
        quick: For a flop spot: find only the flop's strategy, on a few run-outs.
        leaf_values: From a `LeafBatch` to its counterfactual values. The solve then ends at the
            next deal.
        settings: `updates`, `seed`, `threads`, `track_regret`, `measure_every`, `memory_gb`,
            `precision`, `device`, `tremble`, `lock_probability`, `keep` and `real_flops`.
    """

    def __init__(
        self,
        game: GameLike,
        algorithm: AlgorithmLike = "auto",
        *,
        lock: StrategyLike = None,
        scheduler: object = None,
        initial: StrategyLike = None,
        abstraction: Callable[[InformationSet], object] | None = None,
        quick: bool = False,
        leaf_values: Callable[[Any], Any] | None = None,
        **settings: Any,
    ) -> None:
        start = time.perf_counter()
        check_parameters("solve", settings, dict.fromkeys(defaults_of(Settings)))
        checked = Settings(**settings)
        resolve(algorithm, None)  # a misspelt name is refused before the game is listed
        loaded = load(game)
        if quick:
            from counterplay.poker.spot import as_quick  # its tables of cards take a moment

            loaded = as_quick(loaded)
        chosen = resolve(algorithm, loaded)
        without_fresh = {
            "A solve with leaf_values": leaf_values is not None,
            "A restricted response": checked.lock_probability < 1,
            "A solve with trembles": checked.tremble,
            "An abstraction": abstraction is not None,
        }
        for what in filter(without_fresh.get, without_fresh):
            chosen = resolve_without_fresh(algorithm, loaded, what)
        if leaf_values is not None:
            refuse_together(
                "leaf_values", {"--quick": quick, "an initial strategy": initial is not None}
            )
            loaded = unmerged(as_whole(loaded))  # the function need not treat suits alike
            # What follows a leaf replies to both ranges, and with that alternating updates cycle.
            checked.updates = "simultaneous"
        if quick:
            _check_quick(chosen, checked, scheduler, initial, abstraction)
        else:
            loaded = as_sampled(loaded) if chosen.sampled else as_whole(loaded)
        if initial is not None and checked.keep not in (None, "all"):
            raise CounterplayError("--keep cannot be combined with an initial strategy.")
        rows = None if lock is None else read_profile(loaded, lock)
        loaded = loaded if rows is None else for_rows(loaded, rows)
        if not chosen.sampled and loaded.form.estimator:  # the rows were for buckets
            chosen = resolve(algorithm, loaded)
        shared = None if abstraction is None else shared_cells(unmerged(loaded), abstraction)
        start_at = None if initial is None else initial_strategy(loaded, initial, checked.seed)
        if start_at is not None and start_at.infosets.size > loaded.form.infosets.size:
            loaded = unmerged(loaded)  # the strategy tells equivalent boards apart
        self._adopt(Run(Task(loaded, chosen, checked, rows, scheduler, (), shared, leaf_values)))
        if start_at is not None:
            warm_start(self._run, start_at)
        self._run.seconds["setup"] = time.perf_counter() - start

    def _adopt(self, run: Run) -> "Solver":
        self._run = run
        self.game = run.game
        self.algorithm = run.algorithm.name
        return self

    def __repr__(self) -> str:
        return f"<Solver: {self.algorithm} on {self.game.name}, {self.iterations:,} iterations>"

    @property
    def iterations(self) -> int:
        """Those done so far."""
        return self._run.engine.iterations

    @property
    def nodes(self) -> int:
        """The histories entered so far."""
        return self._run.engine.nodes

    def average(self) -> Strategy:
        """The average strategy, which is the one that converges."""
        return self._run.average()

    def current(self) -> Strategy:
        """The strategy that the next iteration will play."""
        self._run.make_whole()  # its values at the deals were not saved
        return self._run.strategy_of(self._run.engine.current())

    def regrets(self, player: int, information_set: str) -> dict[str, float]:
        """The cumulative regret for each action, as the algorithm keeps it."""
        table = Strategy(self.game, self._run.engine.infosets(), self._run.engine.regrets())[player]
        if information_set not in table and table.infosets.refusal:
            raise UnknownNameError(
                f"No regrets are kept at {information_set!r}. {table.infosets.refusal}"
            )
        row = table[information_set]
        return row if information_set in table else dict.fromkeys(row, 0.0)

    def _check_algorithm(self) -> None:
        if rule := rule_of(self._run.algorithm):
            warn_if_changed(rule)

    def step(self, iterations: int = 1) -> None:
        """Run this many more iterations."""
        self._check_algorithm()
        final = self.iterations + whole_number("iterations", iterations, 0)
        with stop_requests(unsaved=False) as requests:
            loop_with_prices(self._run, Limits(iterations=final), None, lambda: requests)
        self._run.stopped_by = None
        if requests:
            raise KeyboardInterrupt

    def run(
        self,
        *,
        target: float | str | None = None,
        iterations: int | None = None,
        seconds: float | None = None,
        nodes: int | None = None,
        callback: Callback | None = None,
        save: PathLike | None = None,
        checkpoint_seconds: float = 300,
    ) -> Result:
        """Run to the first limit, or to Ctrl-C. Iterations and nodes are totals for the run.

        Args:
            target: An exploitability: `0.001`, `"1mbb"` or `"0.3%"`.
            callback: Gets each `Measurement`, and stops the run by returning `True`.
            save: A run file, written every `checkpoint_seconds` and however the run stops. If
                the last write fails, the error's `result` holds what would have been returned.
        """
        if save is not None:
            check_run_path(save)
            check_can_be_saved(self._run)
        if not (isinstance(checkpoint_seconds, numbers.Real) and checkpoint_seconds > 0):
            raise CounterplayError(
                f"checkpoint_seconds must be a positive number, not {checkpoint_seconds!r}."
            )
        self._check_algorithm()
        asked = Limits(parse_target(target, self.game), iterations, seconds, nodes)
        self._run.limits = self._run.choose_limits(asked)
        return run_safely(self._run, callback, save, checkpoint_seconds)

    def result(self) -> Result:
        """Measure now, and take a snapshot."""
        return result_of(self._run)

    def save(self, path: PathLike) -> None:
        """Write a run file, from which the run goes on exactly as it would have."""
        save_run(self._run, path)

    @staticmethod
    def open(path: PathLike, game: GameLike = None, **changes: Any) -> "Solver":
        """The solver in a run file.

        Args:
            game: Needed for your own unlisted rules, and checked against the stored identity.
            changes: `threads`, `memory_gb`, `measure_every`, `scheduler`, `keep`, `real_flops`, or
                the run's own custom `algorithm`.
        """
        return solver_of(open_run(path, game, changes))


def _check_quick(
    algorithm: Algorithm,
    settings: Settings,
    scheduler: object,
    initial: object,
    abstraction: object,
) -> None:
    """Refuse by name what needs all the cards, or an engine that cannot correct for a sample."""
    wanted = {
        f"the algorithm {algorithm.name}": algorithm.family != TRAVERSAL,
        "tracked regret": settings.track_regret,
        "trembles": settings.tremble,
        "a GPU": settings.device != "cpu",
        "a scheduler": scheduler is not None,
        "an initial strategy": initial is not None,
        "an abstraction": abstraction is not None,
    }
    refuse_together("--quick", wanted)


def run_of(solver: Solver) -> Run:
    """Give the run behind a solver."""
    return solver._run


def solver_of(run: Run) -> Solver:
    """Give a run the face of a solver."""
    return Solver.__new__(Solver)._adopt(run)


_RUN_ARGUMENTS = tuple(defaults_of(Solver.run, skip=1))


def split_arguments(
    arguments: dict[str, Any], caller: str = "solve"
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those for the solver, and those for its `run`, of which all that can be is checked now."""
    known = (
        "lock",
        "algorithm",
        "scheduler",
        "initial",
        "abstraction",
        "quick",
        "leaf_values",
        *defaults_of(Settings),
        *_RUN_ARGUMENTS,
    )
    check_parameters(caller, arguments, dict.fromkeys(known))
    running = {name: value for name, value in arguments.items() if name in _RUN_ARGUMENTS}
    Limits(None, running.get("iterations"), running.get("seconds"), running.get("nodes"))
    check_target(running.get("target"))
    if running.get("save") is not None:
        check_run_path(running["save"])
    return {name: value for name, value in arguments.items() if name not in running}, running


def solve(game: GameLike, algorithm: AlgorithmLike = "auto", **arguments: Any) -> Result:
    """Solve a game. It takes the keyword arguments of `Solver` and of `Solver.run`.

    With no limit it runs to a sensible target. Ctrl-C returns the result so far.
    """
    settings, running = split_arguments(arguments)
    return Solver(game, algorithm, **settings).run(**running)


def resume(path: PathLike, game: GameLike = None, **arguments: Any) -> Result:
    """Go on with a saved run, and save it in place unless `save` says otherwise.

    It takes the keyword arguments of `Solver.open` and of `Solver.run`.
    """
    changes, running = split_arguments(arguments, "resume")
    return Solver.open(path, game, **changes).run(**{"save": path, **running})
