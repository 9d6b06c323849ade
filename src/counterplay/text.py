"""How numbers and users' labels are put into words."""

import html
import math
import re
from collections.abc import Iterable
from contextlib import suppress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell control characters out, so that a text cannot drive a terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def shorten(text: str, width: int = 200) -> str:
    """Leave out the middle of a text that is too long."""
    half = width // 2
    return text if len(text) <= width else f"{text[:half]} ... {text[-half:]}"


def format_bytes(size: float) -> str:
    """Write a size in the unit that suits it."""
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"


def counted(count: int, noun: str) -> str:
    """Write a number with its noun, in the plural if need be."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_seconds(seconds: float) -> str:
    """Write an estimated time, to one digit."""
    for unit, size in (("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{float(f'{seconds / size:.1g}'):g} {unit}"
    return f"{float(f'{seconds * 1e6:.1g}'):g} µs"


def html_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Write a table for a notebook, with all its text escaped."""

    def line(tag: str, cells: Iterable[object]) -> str:
        return (
            "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
        )

    body = "".join(line("td", row) for row in rows)
    head = f"<caption>{html.escape(title)}</caption><thead>{line('th', header)}</thead>"
    return f"<table>{head}<tbody>{body}</tbody></table>"


def plain_number(text: str) -> float | None:
    """Read a finite number in the usual digits, like 2.5 or 1e-3; None if it is anything else."""
    with suppress(ValueError):
        if text.isascii() and "_" not in text and math.isfinite(number := float(text)):
            return number
    return None
