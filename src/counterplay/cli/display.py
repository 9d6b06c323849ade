"""Plain text for the terminal. Users' labels pass through here, and never act as markup."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from counterplay.errors import CounterplayError
from counterplay.text import printable

if TYPE_CHECKING:
    from counterplay.model.game import Traits


def say(message: str) -> None:
    """Progress, warnings and errors go to standard error."""
    with suppress(OSError):  # a closed pipe is no reason to give up a solve
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def writing_output() -> Iterator[None]:
    """Turn a failure to write into our own error. A closed pipe is none."""
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting fails again
        if not isinstance(error, BrokenPipeError):  # its reader has seen enough
            raise CounterplayError(f"Cannot write the output: {error.strerror}.") from None


def _print(text: str) -> None:
    with writing_output():
        print(text)


def flush_output() -> None:
    """Write out what is still buffered."""
    with writing_output():
        sys.stdout.flush()


def print_json(document: object) -> None:
    """Print one JSON document."""
    _print(json.dumps(document, indent=2, allow_nan=False))


def print_line(text: str = "") -> None:
    """Print a line, with its control characters spelt out."""
    _print(printable(text))


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    """Print rows in aligned columns."""
    lines = [
        [printable(str(cell)) for cell in row] for row in [*([header] if header else []), *rows]
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if header:
        lines.insert(1, ["-" * min(width, 60) for width in widths])
    for line in lines:
        _print(
            "  ".join(cell.ljust(min(w, 60)) for cell, w in zip(line, widths, strict=True)).rstrip()
        )


def number(value: float | None, digits: int = 4) -> str:
    """Format a figure to some significant digits; one that is unknown is n/a."""
    return "n/a" if value is None else f"{value + 0.0:.{digits}g}"


def chips(value: float | None) -> str:
    """Format an amount of chips."""
    return number(value and round(value, 4), 5)  # so that a fold is worth 0, not float32's -1e-05


def numbers(values: Iterable[float] | None) -> str:
    """Format one figure for each player."""
    return "n/a" if values is None else "  ".join(number(value, 6) for value in values)


def exploitability(value: float | None, traits: "Traits") -> str:
    """Format a gap in payoff units, and in the game's own unit if it has one."""
    if value is None or not (traits.pot or traits.big_blind):
        return number(value)
    unit, scale = traits.scale
    return f"{number(value)} ({number(value * scale, 3)}{'' if traits.pot else ' '}{unit})"


def between(pair: tuple[float, float] | None, traits: "Traits") -> str:
    """Format a lower and an upper figure for a gap, as `exploitability` formats one."""
    if pair is None:
        return "n/a"
    unit, scale = traits.scale
    plain, scaled = (" to ".join(number(end * factor, 3) for end in pair) for factor in (1, scale))
    return f"{plain} ({scaled}{'' if traits.pot else ' '}{unit})"


def print_skipped(title: str, skipped: list[dict[str, str]], most: int) -> None:
    """List the first of the hands that are left out, with their reasons."""
    if skipped:
        print_line()
        print_line(f"{title}: {len(skipped):,}")
    for each in skipped[:most]:
        print_line(f"  {each['hand']} ({each['source']}): {each['reason']}")
    if len(skipped) > most:
        print_line("  --top and --json list the rest.")
