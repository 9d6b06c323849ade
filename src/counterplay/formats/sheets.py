"""Columns and numbers of a CSV file, also after a spreadsheet has had its way with it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.text import plain_number

Record = tuple[str, list[Any]]  # a place in the file, and the wanted cells there


def column_name(title: str, aliases: Mapping[str, str]) -> str:
    """Reduce a column's title to the letters that identify it."""
    plain = re.sub(r"[\W_]", "", title).casefold()
    return aliases.get(plain, plain)


def parse_number(cell: object) -> float | None:
    """Read a cell as a number, or give None. A comma is a decimal point."""
    text = "".join(str(cell)[:400].split()).replace(",", ".")
    above, bar, below = text.removesuffix("%").partition("/")
    number = plain_number(above)
    divisor = plain_number(below) if bar else 1
    if number is None or not divisor:
        return None
    return number / divisor / (100 if text.endswith("%") else 1)


def read_sheet(
    text: str, name: str, columns: Sequence[str], aliases: Mapping[str, str]
) -> Iterator[Record] | None:
    """Read the rows under a header with these columns. None if the first rows hold no such."""
    csv.field_size_limit(2**31 - 1)
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        headers = ([column_name(cell, aliases) for cell in row] for row in islice(reader, 50))
        if header := next((row for row in headers if set(columns) <= set(row)), None):
            break
    else:
        return None
    if any(header.count(column) > 1 for column in columns):
        raise CounterplayError(f"{name}, line {reader.line_num}: a column is named twice.")
    indices = [header.index(column) for column in columns]

    def records() -> Iterator[Record]:
        for row in reader:
            place = f"{name}, line {reader.line_num}"
            if any(cell.strip() for cell in row[len(header) :]):
                raise CounterplayError(
                    f"{place} has more cells than the header. Put quotation marks round a label or "
                    f"a number that holds {delimiter!r}."
                )
            cells = [row[index] if index < len(row) else "" for index in indices]
            is_header = column_name(cells[0], aliases) == columns[0]
            if any(cell.strip() for cell in cells) and not is_header:
                yield place, [cell.removeprefix("'") for cell in cells]

    return records()
