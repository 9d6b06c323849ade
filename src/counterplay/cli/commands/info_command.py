"""`counterplay info`."""

from typing import Annotated

from typer import Option

from counterplay.cli import options as o
from counterplay.cli.display import number, print_json, print_line, print_table
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.summaries import print_notes
from counterplay.errors import CounterplayError
from counterplay.text import format_bytes


def info(
    game: o.GameName,
    max_histories: o.MaxHistories = None,
    all_lines: Annotated[bool, Option("--lines", help="List every line of a spot.")] = False,
    as_json: o.Json = False,
) -> None:
    """Show a game's size, whether it has perfect recall, and the memory that solving it takes."""
    from counterplay.formats.loading import load
    from counterplay.poker.poker_form import poker_form
    from counterplay.research.description import describe

    with showing_progress():
        facts = describe(loaded := load(game, max_histories=max_histories))
    if all_lines:
        if (spot := poker_form(loaded)) is None:
            raise CounterplayError("--lines is for hold'em spots.")
        facts["lines"] = list(spot.all_lines())
    if as_json:
        print_json(facts)
        return
    notes = facts.pop("notes")
    lines = facts.pop("first_street_lines", [])
    lines = facts.pop("lines", lines)
    title = "Lines" if all_lines else "Lines of the first street"
    print_table(
        (key.replace("_", " ").capitalize(), _fact(key, fact)) for key, fact in facts.items()
    )
    if lines:
        for line in ["", title, *lines]:
            print_line(line)
    print_notes(notes)


def _fact(key: str, fact: object) -> str:
    if isinstance(fact, list):
        return "  ".join(_fact(key, each) for each in fact)
    if isinstance(fact, bool):
        return "yes" if fact else "no"
    if isinstance(fact, int):
        return format_bytes(fact) if key.endswith("bytes") else f"{fact:,}"
    return number(fact) if isinstance(fact, float | None) else str(fact)
