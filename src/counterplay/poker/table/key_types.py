"""What the keys of a spot's betting may hold: sizes, amounts, shares and lines."""

import re
from fractions import Fraction
from functools import partial
from typing import Annotated, NamedTuple

from counterplay.errors import CounterplayError
from counterplay.poker.table.key_values import (
    as_amount,
    as_share,
    as_text,
    count_from,
    is_number,
    listed,
    read_by,
)
from counterplay.poker.table.line_words import split_actions
from counterplay.poker.table.sizes import NUMBER, UNITS, Size, parse_size, size_words
from counterplay.text import shorten

STREETS = ("flop", "turn", "river")
MOST_EDITS = 50_000
_NUMBER = f"({NUMBER})"


class Geometric(NamedTuple):
    """The same share of the pot on each of some streets, which gets all in by the last."""

    streets: int | None  # None for those that are left
    ceiling: Fraction | None  # in pots


class AllInWithin(NamedTuple):
    """An all-in that is offered only while it is not too large."""

    pots: Fraction  # the most by which it may exceed the call


class PerCaller(NamedTuple):
    """A raise that grows with each seat that has limped, or has called the bet."""

    alone: Size
    for_each: Size


SpotSize = Size | Geometric | AllInWithin | PerCaller


def _size(word: str, raising: bool) -> SpotSize:
    if match := re.fullmatch(rf"([1-9]\d?)?e(?:{_NUMBER}%)?", word, re.ASCII):
        ceiling = parse_size(f"{match[2]}%", False).amount / 100 if match[2] else None
        return Geometric(int(match[1]) if match[1] else None, ceiling)
    if match := re.fullmatch(rf"a{_NUMBER}%", word, re.ASCII):
        return AllInWithin(Fraction(match[1]) / 100)
    if "+" in word[1:]:
        return _per_caller(word, raising)
    return parse_size(word, raising)


def _per_caller(word: str, raising: bool) -> PerCaller:
    alone, _, added = word.partition("+")
    more = re.fullmatch(rf"{_NUMBER}(%|x|c|bb)", added, re.ASCII)
    if not raising or more is None:
        raise CounterplayError(
            f"The size {shorten(word, 40)!r} cannot be read. Only a raise can grow with each "
            "limper or caller, like 2.5bb + 1bb or 3x + 1x."
        )
    return PerCaller(parse_size(alone, raising), Size(Fraction(more[1]), UNITS[more[2]]))


def as_sizes(value: object, raising: bool) -> list[SpotSize]:
    """Read a menu of sizes."""
    text = " ".join(str(part) if is_number(part) else as_text(part) for part in listed(value))
    return [_size(word, raising) for word in size_words(text)]


def _lines(value: object) -> list[tuple[str, ...]]:
    if len(texts := listed(value)) > MOST_EDITS:
        raise CounterplayError(f"There can be at most {MOST_EDITS:,} lines.")
    return [split_actions(as_text(text)) for text in texts]


AmountKey = Annotated[Fraction | None, read_by(as_amount)]
Share = Annotated[Fraction | None, read_by(as_share)]
Bets = Annotated[list[SpotSize] | None, read_by(partial(as_sizes, raising=False))]
Raises = Annotated[list[SpotSize] | None, read_by(partial(as_sizes, raising=True))]
Cap = Annotated[int | None, count_from(0, 30)]
Lines = Annotated[list[tuple[str, ...]], read_by(_lines)]
