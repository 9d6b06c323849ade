"""Read a strategy table, also after a spreadsheet has had its way with it."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.text import shorten

Rows = dict[int, dict[str, dict[str, float]]]
Record = tuple[str, list[Any]]  # a place in the file, and the cells of `_COLUMNS` there

_COLUMNS = ("player", "informationset", "action", "probability")
_ALIASES = {"infoset": "informationset"}
_NUMBER = re.compile(
    r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)(?:/([1-9]\d*))?(%?)", re.I | re.A
)


def parse_table(text: str, name: str) -> Any:
    """A profile by player, information set and action, from CSV or JSON."""
    if not text.lstrip().startswith(("{", "[")) or name.lower().endswith((".csv", ".tsv")):
        return _collect(_csv_records(text, name), name)
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise CounterplayError(f"{name} is not valid JSON: {error}.") from None
    rows = document.get("rows") if isinstance(document, dict) else document
    long_form = isinstance(rows, list) and (
        rows is not document or "player" in str(rows[:1]).lower()
    )
    return _collect(_json_records(rows or [], name), name) if long_form else document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if mapping.setdefault(key, value) != value:
            raise ValueError(f"{shorten(key)!r} is given twice")
    return mapping


def _column(title: str) -> str:
    plain = re.sub(r"[\W_]", "", title).casefold()
    return _ALIASES.get(plain, plain)


def _json_records(rows: list[Any], name: str) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        cells = (
            {_column(key): cell for key, cell in row.items()} if isinstance(row, Mapping) else {}
        )
        if not all(column in cells for column in _COLUMNS):
            raise CounterplayError(
                f"{name}, row {number}: it needs player, information_set, action and probability."
            )
        yield f"{name}, row {number}", [cells[column] for column in _COLUMNS]


def _csv_records(text: str, name: str) -> Iterator[Record]:
    """The header, wherever it is in the first rows, shows the delimiter."""
    csv.field_size_limit(2**31 - 1)
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        headers = ([_column(cell) for cell in row] for row in islice(reader, 50))
        if header := next((row for row in headers if set(_COLUMNS) <= set(row)), None):
            break
    else:
        raise CounterplayError(
            f"{name} has no header row with the columns "
            "player, information_set, action and probability."
        )
    if any(header.count(column) > 1 for column in _COLUMNS):
        raise CounterplayError(f"{name}, line {reader.line_num}: a column is named twice.")
    indices = [header.index(column) for column in _COLUMNS]
    for row in reader:
        place = f"{name}, line {reader.line_num}"
        if any(cell.strip() for cell in row[len(header) :]):
            raise CounterplayError(
                f"{place} has more cells than the header. Put quotation marks round a label or "
                f"a number that holds {delimiter!r}."
            )
        cells = [row[index] if index < len(row) else "" for index in indices]
        if any(cell.strip() for cell in cells) and _column(cells[0]) != "player":
            yield place, [cell.removeprefix("'") for cell in cells]


def _collect(records: Iterator[Record], name: str) -> Rows:
    profile: Rows = {}
    for place, (who, infoset, action, written) in records:
        player, probability = _number(who), _number(written)
        if player is None or not player.is_integer():
            raise CounterplayError(
                f"{place}: the player is {shorten(repr(who))}, not a number like 0."
            )
        if probability is None or not 0 <= probability <= 1 + 1e-9:
            raise CounterplayError(
                f"{place}: the probability is {shorten(repr(written))}. Write it like 0.25 or 25%."
            )
        row = profile.setdefault(int(player), {}).setdefault(str(infoset), {})
        if row.setdefault(str(action), probability) != probability:
            raise CounterplayError(f"{place}: this action already has another probability.")
    if not profile:
        raise CounterplayError(f"{name} has no rows.")
    return profile


def _number(cell: Any) -> float | None:
    """A comma is a decimal point: no probability has thousands."""
    match = _NUMBER.fullmatch("".join(str(cell)[:400].split()))
    if match is None:
        return None
    return float(match[1].replace(",", ".")) / float(match[2] or 1) / (100 if match[3] else 1)
