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
    bet: Annotated[str | None, Option(help='New bet sizes from there on: "33% 75%".')] = None,
    raises: Annotated[str | None, Option("--raise", help="New raise sizes from there on.")] = None,
    menus: o.Menus = None,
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
    from counterplay.formats.spot_file import read_menus
    from counterplay.jit.resources import cores
    from counterplay.play.spot_at import (
        check_kept_apart,
        new_sizes,
        solver_for,
        spot_at,
        with_target,
    )
    from counterplay.runs.browse import browse, poker_solution
    from counterplay.runs.solver import split_arguments

    check_kept_apart(run, save)
    names = ("threads", "lock", "device", "quick", "keep", "target", "save")
    settings, _ = split_arguments(o.given(arguments, *names))

    def solver() -> "Solver":
        changes = {} if menus is None else read_menus(menus)
        solution = poker_solution(run)
        changes |= new_sizes(solution.table.spec | changes, bet, raises)
        fast = {"threads": cores()} | settings
        made = solver_for(spot_at(solution, line, "", changes, fast), fast)
        arguments.update(with_target(arguments, made.game))
        return made

    result = solve_and_tell(solver, arguments)
    if not as_json:
        print_line()
        print_position(browse(result), None)
