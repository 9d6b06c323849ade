"""`counterplay hands`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from counterplay.cli import options as o
from counterplay.cli.display import print_json, print_line, print_skipped, print_table
from counterplay.cli.live_progress import showing_progress
from counterplay.text import counted

_MOST_HEROES = 5


def hands(
    files: o.Histories,
    to: Annotated[Path | None, Option(help="Write the hands to a .phhs file.")] = None,
    top: Annotated[int, Option(min=0, help="How many skipped hands to list.")] = 10,
    stack: Annotated[int, Option(help="In ACPC logs.")] = 10_000,
    small_blind: Annotated[int, Option(help="In ACPC logs.")] = 50,
    big_blind: Annotated[int, Option(help="In ACPC logs.")] = 100,
    as_json: o.Json = False,
) -> None:
    """Say what hand histories hold and what cannot be read, and write them as PHH."""
    from counterplay.formats.hands.inventory import read_hands

    with showing_progress():
        found = read_hands(files, to=to, stack=stack, small_blind=small_blind, big_blind=big_blind)
    if as_json:
        print_json(found.to_dict())
    else:
        print_line(
            f"{counted(found.hands, 'hand')} read, {found.tournament_hands:,} of tournaments."
        )
        tables = {
            "Site": found.by_site.most_common(),
            "Players": [(str(seats), count) for seats, count in sorted(found.by_seats.items())],
            "Hero": found.by_hero.most_common(_MOST_HEROES),
        }
        for title, rows in tables.items():
            if rows:
                print_line()
                print_table(rows, (title, "Hands"))
        print_skipped("Left out", found.skipped, top)
    if not found.hands:
        raise typer.Exit(1)
