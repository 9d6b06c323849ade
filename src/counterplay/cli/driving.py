"""What the commands that run a solver share."""

import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import typer

from counterplay.cli import options as o
from counterplay.cli.browser import announced
from counterplay.cli.display import print_json, say
from counterplay.cli.live_progress import Progress, showing_progress
from counterplay.cli.summaries import print_result, print_small_strategy
from counterplay.errors import CounterplayError

if TYPE_CHECKING:
    from counterplay.runs.result import Result
    from counterplay.runs.solver import Solver
    from counterplay.web.live_run import LiveRun

LIMITS = ("target", "iterations", "seconds", "nodes", "save", "checkpoint_seconds")
CHANGEABLE = (
    "threads",
    "measure_every",
    "memory_gb",
    "scheduler",
    "precision",
    "device",
    "keep",
    "real_flops",
)


def new_solver(arguments: dict[str, Any]) -> "Solver":
    """Load the game, and build the solver that a command's arguments describe."""
    from counterplay.engines.algorithms import resolve
    from counterplay.formats.loading import load
    from counterplay.jit.resources import cores
    from counterplay.model.locks import LockRow
    from counterplay.model.rows import entries, layers_of, player_named, profile_of
    from counterplay.poker.poker_form import poker_form
    from counterplay.runs.solver import Solver, run_of, split_arguments
    from counterplay.runs.strategy_sources import read_profile

    start = time.perf_counter()
    of_locks = ("lock", "lock_probability")
    fixed = ("updates", "seed", "track_regret", "tremble", "initial", "quick", *of_locks)
    settings, _ = split_arguments(o.given(arguments, *fixed, *CHANGEABLE, *LIMITS))
    game = load(arguments["game"], max_histories=arguments["max_histories"])
    if typed := arguments["lock_player"]:
        form = poker_form(game)
        names = game.traits.player_names
        players = [
            form.table.seats.number(each) if form else player_named(each, names, game.players)
            for each in typed
        ]
        if "lock" not in settings:
            raise CounterplayError("--lock-player needs --lock, with that player's strategy.")
        rows = [
            LockRow(player, name, row, layer)  # type: ignore[arg-type]
            for layer, profile in enumerate(layers_of(read_profile(game, settings["lock"])))
            for player, name, row in entries(profile, game.players)
            if player in players
        ]
        if absent := set(players) - {row.player for row in rows}:
            files = " with ".join(map(str, arguments["lock"]))
            raise CounterplayError(f"{files} has no rows for player {min(absent)}.")
        settings["lock"] = profile_of(rows)
    # Only a sampler's results depend on the threads.
    if settings.get("quick") or not resolve(arguments["algorithm"], game).sampled:
        settings.setdefault("threads", cores())
    solver = Solver(game, arguments["algorithm"], **settings)
    run_of(solver).seconds["setup"] = time.perf_counter() - start
    return solver


def drive(
    solver: "Solver", arguments: dict[str, Any], progress: Progress, page: "LiveRun | None" = None
) -> "Result":
    """Run a solver to the command's limits, and keep the progress and the page up to date."""
    from counterplay.jit.resources import cores
    from counterplay.runs.solver import run_of

    def between_slices() -> None:
        progress.solving(run_of(solver))
        if page is not None:
            page.answer()
            page.move_on()

    run_of(solver).after_slice = between_slices
    if arguments.get("threads") is None:  # the prices of real flops do not depend on them
        run_of(solver).flop_threads = cores()
    for count in ("iterations", "nodes"):
        if 0 < (arguments[count] or 0) <= (done := getattr(solver, count)):
            say(f"The run already has {done:,} {count}, and --{count} is a total, so it stops.")
    # SIGTERM is passed on once the run is saved; stay to print the result.
    previous = signal.signal(
        signal.SIGTERM, (lambda *_: None) if arguments["save"] else signal.SIG_DFL
    )
    # With a callback a run is measured all along, as charts need, and not only near its target.
    callback = page.record.add if page else _do_nothing if arguments.get("report") else None
    try:
        return solver.run(callback=callback, **o.given(arguments, *LIMITS))
    except CounterplayError as error:
        if error.result is not None:
            _tell(error.result, arguments["as_json"])
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)


def _do_nothing(_measured: object) -> None:
    pass


def _tell(result: "Result", as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        print_result(result)
        print_small_strategy(result)


def solve_and_tell(make_solver: Callable[[], "Solver"], arguments: dict[str, Any]) -> "Result":
    """Build a solver, run it, print the result, and write the report if one is wanted."""
    from counterplay.runs.solver import run_of

    page = listener = None
    if arguments["report"] is not None:
        from counterplay.web.report import check_report_path, write_report

        check_report_path(arguments["report"])
    if arguments.get("serve"):
        from counterplay.web.live_run import LiveRun
        from counterplay.web.page_state import PageState
        from counterplay.web.server import listen

        listener = listen(arguments["port"])
    with ExitStack() as cleanup:
        with showing_progress() as progress:
            solver = make_solver()
            if listener is not None:
                page = LiveRun(run_of(solver))
                board = PageState(solver.game, page)
                cleanup.enter_context(announced(board, listener, arguments["no_browser"]))
            result = drive(solver, arguments, progress, page)
        _tell(result, arguments["as_json"])
        if arguments["report"] is not None:
            write_report(run_of(solver), arguments["report"])
        exit_if_interrupted(result)
        if page is not None:
            say("The run has ended. Its page stays for as long as it is open, or until Ctrl-C.")
            board.stay_while_watched()
    return result


def exit_if_interrupted(result: "Result") -> None:
    """End with the shell's status for Ctrl-C, if that is what stopped the run."""
    if result.stopped_by == "interrupt":
        raise typer.Exit(130)
