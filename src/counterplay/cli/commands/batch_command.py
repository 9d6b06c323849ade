"""`counterplay batch`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from counterplay.cli import options as o
from counterplay.cli.display import number, print_json, print_table, say
from counterplay.cli.live_progress import showing_progress


def batch(
    spots: Annotated[
        list[Path], Argument(help="Spot files, folders of them, or a run before the flop.")
    ],
    to: Annotated[Path, Option(help="The folder for the results and summary.csv.")],
    boards: Annotated[
        str | None,
        Option(
            help="For one spot: a set of 25, 50 or 100 flops; all (1,755); a file of boards; or "
            '"Qs7h2d,AhKh5c".'
        ),
    ] = None,
    algorithm: o.Algorithm = "auto",
    target: o.Target = None,
    iterations: o.Iterations = None,
    seconds: o.Seconds = None,
    keep_runs: Annotated[bool, Option(help="Write each item's run file too.")] = True,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    lines: Annotated[
        list[str] | None,
        Option(
            "--line",
            help='Report on this line too: "x b50", "x x * x". '
            "For a run, the first one leads to the flop.",
        ),
    ] = None,
    lock: Annotated[
        list[Path] | None,
        Option(help="A strategy table to hold fixed in every item. A later one lies on top."),
    ] = None,
    precision: o.Precision = None,
    device: o.Device = None,
    quick: o.Quick = False,
    keep: o.Keep = None,
    menus: o.Menus = None,
    as_json: o.Json = False,
) -> None:
    """Solve many spots, or one spot on many boards. A rerun skips what is done."""
    names = (
        *("boards", "algorithm", "target", "iterations", "seconds", "keep_runs", "workers"),
        *("scheduler", "lines", "lock", "precision", "device", "quick", "keep", "menus"),
    )
    arguments = o.given(locals(), *names)
    from counterplay.play.batch import solving as batches
    from counterplay.play.batch.batch_folder import SUMMARY

    with showing_progress():
        done = batches.batch(spots, to, **arguments)
    counts = done.counts
    if as_json:
        print_json(counts | {"rows": done.rows})
    else:
        of_lines = dict.fromkeys(key for row in done.rows for key in row if ": " in key)
        values = dict.fromkeys(key for row in done.rows for key in row if key.startswith("value_"))
        means = [
            (f"Mean {key.replace('_', ' ')}", number(done.mean(key)))
            for key in (*(values or ("value_oop", "value_ip")), "exploitability", *of_lines)
        ]
        print_table(
            [
                *((status.capitalize(), n) for status, n in counts.items()),
                *means,
                ("Summary", to / SUMMARY),
            ]
        )
    if unfinished := counts["waiting"] + counts["failed"]:
        say(f"The means are of only {len(done.rows) - unfinished:,} of {len(done.rows):,} items.")
    if quick and (error := done.mean("values_error")) is not None:
        say(f"These are quick runs: a hand's value may be off by up to about {number(error, 3)}.")
    for row in [row for row in done.rows if row["status"] == "failed"][:20]:
        say(f"Failed: {row['name']}: {row['error']}")
    if counts["waiting"] or counts["failed"]:
        raise typer.Exit(130 if counts["waiting"] else 1)
