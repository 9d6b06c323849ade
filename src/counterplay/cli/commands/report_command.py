"""`counterplay report`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from counterplay.cli import options as o
from counterplay.cli.display import print_json, say
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.study_tables import print_flop_report
from counterplay.errors import CounterplayError


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="A run file, or the folder of a batch.")],
    to: Annotated[
        Path | None,
        Option(help="For a run, .html; for a batch, a table or a figure.  [default: RUN.html]"),
    ] = None,
    line: Annotated[
        str | None,
        Option(help="For a spot, the line to hold down to the river. For a batch, the decision."),
    ] = None,
    game: o.OwnGame = None,
    by: Annotated[
        str | None,
        Option(
            help="For a batch: texture, high, paired, suits, connected, flop, class, turn, "
            "turn_rank or turn_kind.  [default: texture]"
        ),
    ] = None,
    seat: o.Seat = None,
    hands: Annotated[str | None, Option(help='For a batch, only these: "top_pair".')] = None,
    against: Annotated[Path | None, Option(help="Another batch, to set beside this one.")] = None,
    as_json: o.Json = False,
) -> None:
    """Write a run's charts into one file that opens offline, or read a batch's flops together."""
    of_batch = o.given(locals(), "by", "seat", "hands", "against")

    from counterplay.play.batch.batch_folder import kept_flops_at

    wants_a_page = to is not None and to.suffix.lower() == ".html"
    if run.is_dir() or (line and not wants_a_page and kept_flops_at(run, line)):
        if game is not None:
            raise CounterplayError("A batch's runs hold their spots, so it takes no --game.")
        return _report_on_flops(run, line or "", of_batch, to, as_json)
    if of_batch or as_json:
        name = next(iter(of_batch), "json")
        raise CounterplayError(f"--{name} is for the folder of a batch, and {run} is not one.")

    from counterplay.runs.run_file import open_run
    from counterplay.web.report import write_report

    to = to or run.with_suffix(".html" if run.suffix != ".html" else ".report.html")
    with showing_progress():
        write_report(open_run(run, game, {}, to_look=True), to, line)
    say(f"Wrote {to}.")


def _report_on_flops(
    folder: Path, line: str, choices: dict[str, Any], to: Path | None, as_json: bool
) -> None:
    from counterplay.play.batch.flop_reports import check_report_file, flop_report

    if to is not None:
        check_report_file(to)
    with showing_progress():
        found = flop_report(folder, line, **choices)
    if to is not None:
        found.write(to)
        say(f"Wrote {to}.")
    if as_json:
        print_json(found.to_dict())
    elif to is None:
        print_flop_report(found)
