"""`counterplay resolve`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from counterplay.cli import options as o
from counterplay.cli.display import print_line
from counterplay.cli.driving import solve_and_tell
from counterplay.cli.grid import print_position

if TYPE_CHECKING:
    from counterplay.runs.solver import Solver


def resolve(
    run: o.RunFile,
    line: Annotated[
        str, Option(help='Where to start, like "x b50 c Ah b90": on the tree or off it.')
    ],
    board: o.Board = "",
    bet: Annotated[str | None, Option(help='New bet sizes from there on: "33% 75%".')] = None,
    raises: Annotated[str | None, Option("--raise", help="New raise sizes from there on.")] = None,
    target: Annotated[str | None, Option(help="Of the pot there.  [default: 0.1%]")] = None,
    iterations: o.Iterations = None,
    seconds: o.Seconds = None,
    threads: o.Threads = None,
    lock: o.Lock = None,
    device: o.Device = None,
    save: o.Save = None,
    quick: o.Quick = False,
    keep: o.Keep = None,
    as_json: o.Json = False,
) -> None:
    """Solve one line of a saved spot again, as a spot of its own."""
    arguments = dict(locals(), nodes=None, report=None)
    from counterplay.jit.resources import cores
    from counterplay.play.subspots import check_kept_apart, new_sizes, solver_from, with_target
    from counterplay.runs.browse import browse, strategy_in
    from counterplay.runs.solver import split_arguments

    check_kept_apart(run, save)
    names = ("threads", "lock", "device", "quick", "keep", "target", "save")
    settings, _ = split_arguments(o.given(arguments, *names))

    def solver() -> "Solver":
        strategy = strategy_in(run)
        changes = new_sizes(strategy.game.form, bet, raises)
        made = solver_from(strategy, line, board, changes, {"threads": cores()} | settings)
        arguments.update(with_target(arguments, made.game))
        return made

    result = solve_and_tell(solver, arguments)
    if not as_json:
        print_line()
        print_position(browse(result), None)
