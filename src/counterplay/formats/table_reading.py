"""Read a strategy table from CSV or JSON."""

import json
from collections.abc import Iterator, Mapping

from counterplay.errors import CounterplayError
from counterplay.formats.sheets import Record, column_name, parse_number, read_sheet
from counterplay.poker.table.hand_state import POSITIONS
from counterplay.text import shorten

Rows = dict[int | str, dict[str, dict[str, float]]]

_COLUMNS = ("player", "informationset", "action", "probability")
_ALIASES = {"infoset": "informationset"}


def parse_table(text: str, name: str) -> object:
    """A profile by player, information set and action, from CSV or JSON."""
    if not text.lstrip().startswith(("{", "[")) or name.lower().endswith((".csv", ".tsv")):
        if (records := read_sheet(text, name, _COLUMNS, _ALIASES)) is None:
            raise CounterplayError(
                f"{name} has no header row with the columns "
                "player, information_set, action and probability."
            )
        return _collect(records, name)
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise CounterplayError(f"{name} is not valid JSON: {error}.") from None
    rows = document.get("rows") if isinstance(document, dict) else document
    long_form = isinstance(rows, list) and (
        rows is not document or "player" in str(rows[:1]).lower()
    )
    return parse_records(rows or [], name) if long_form else document


def parse_records(rows: list[object], name: str) -> Rows:
    """Read a strategy from records with a player, information set, action and probability."""
    return _collect(_json_records(rows, name), name)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for key, value in pairs:
        if key in mapping and mapping[key] != value:
            raise ValueError(f"{shorten(key)!r} is given twice")
        mapping.pop(key, None)  # of rows that overlap, the later counts
        mapping[key] = value
    return mapping


def _json_records(rows: list[object], name: str) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        pairs = row.items() if isinstance(row, Mapping) else ()
        cells = {column_name(str(key), _ALIASES): cell for key, cell in pairs}
        if not all(column in cells for column in _COLUMNS):
            raise CounterplayError(
                f"{name}, row {number}: it needs player, information_set, action and probability."
            )
        yield f"{name}, row {number}", [cells[column] for column in _COLUMNS]


def _collect(records: Iterator[Record], name: str) -> Rows:
    profile: Rows = {}
    for place, (who, infoset, action, written) in records:
        player = parse_number(who)
        probability = parse_number(written)
        seat = str(who).strip().lower()
        if seat not in ("oop", "ip", *POSITIONS) and (player is None or not player.is_integer()):
            raise CounterplayError(
                f"{place}: the player is {shorten(repr(who))}, not a number like 0."
            )
        if probability is None or not 0 <= probability <= 1 + 1e-9:
            raise CounterplayError(
                f"{place}: the probability is {shorten(repr(written))}. Write it like 0.25 or 25%."
            )
        part = profile.setdefault(seat if player is None else int(player), {})
        row = part[str(infoset)] = part.pop(
            str(infoset), {}
        )  # of rows that overlap, the later counts
        if row.setdefault(str(action), probability) != probability:
            raise CounterplayError(f"{place}: this action already has another probability.")
    if not profile:
        raise CounterplayError(f"{name} has no rows.")
    return profile
