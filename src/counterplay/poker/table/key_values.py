"""Read the values of a spot's keys, and say at which key a mistake stands."""

import numbers
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError, model_validator

from counterplay.errors import CounterplayError, CounterplayWarning, unknown
from counterplay.poker.table.sizes import NUMBER
from counterplay.specs import whole_number
from counterplay.text import shorten

_CATCHING = threading.RLock()


class SpotKeyError(CounterplayError, ValueError):
    """A mistake at one key, so that the reader of a file can say where that stands."""

    def __init__(self, key: tuple[str, ...], problem: str) -> None:
        super().__init__(f"{'.'.join(key)}: {problem}" if key else problem)
        self.key = key
        self.problem = problem

    def __reduce__(self) -> tuple[object, ...]:
        return SpotKeyError, (self.key, self.problem)


def read_by(read: Callable[[Any], object]) -> PlainValidator:
    """Make a reader of one value into a validator of its key."""

    def validate(value: object) -> object:
        try:
            return read(value)
        except CounterplayError as error:
            raise SpotKeyError((), str(error)) from None

    return PlainValidator(validate)


def listed(value: object) -> list[object]:
    """Give a list as it is, and any other value as a list of one."""
    return list(value) if isinstance(value, list | tuple) else [value]


def as_text(value: object) -> str:
    """Read text, or a list of texts."""
    if not all(isinstance(part, str) for part in listed(value)):
        raise CounterplayError(f"This must be text in quotation marks, not {shorten(repr(value))}.")
    return ",".join(map(str, listed(value)))


def is_number(value: object) -> bool:
    """Tell a number from true, false and all else."""
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def as_amount(value: Any, positive: bool = False) -> Fraction:
    """Read an amount as it was typed in decimal, so that halves round exactly."""
    if not (is_number(value) and (1e-9 if positive else 0) <= value <= 1e9):
        least = "above 0 and up" if positive else "from 0"
        raise CounterplayError(f"This must be a number {least} to 1e9, not {shorten(repr(value))}.")
    return Fraction(repr(float(value)))


def as_share(value: object, most: float = 1e6) -> Fraction:
    """Read a percentage."""
    match = re.fullmatch(rf"\s*({NUMBER})\s*%\s*", value, re.A) if isinstance(value, str) else None
    if match is None and not (is_number(value) and value == 0):
        raise CounterplayError(f'This must be a percentage like "5%", not {shorten(repr(value))}.')
    if (share := Fraction(match[1] if match else 0) / 100) > most:
        raise CounterplayError(f"This can be at most {most:.0%}.")
    return share


def as_flag(value: object) -> bool:
    """Read true or false."""
    if not isinstance(value, bool):
        raise CounterplayError(f"This must be true or false, not {shorten(repr(value))}.")
    return value


def one_of(*choices: str) -> PlainValidator:
    """Make the validator of a key that holds one of some words."""

    def read(value: object) -> str:
        if (choice := as_text(value).strip().lower()) not in choices:
            raise CounterplayError(unknown("choice", choice, choices))
        return choice

    return read_by(read)


class KeyTable(BaseModel):
    """A table of a spot file, whose keys may be in any letter case."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> dict[str, object]:
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        required = [key for key, field in fields.items() if field.is_required()]
        if not isinstance(given, Mapping):
            raise SpotKeyError(
                (), f"This must be a table with the keys {', '.join(required or fields)}."
            )
        table = {str(key).lower(): value for key, value in given.items()}
        if len(table) < len(given):
            raise SpotKeyError((), "A key is given twice, in different letter case.")
        if strange := [key for key in table if key not in fields]:
            raise SpotKeyError((shorten(strange[0], 40),), unknown("key", strange[0], fields))
        if missing := [key for key in required if key not in table]:
            raise SpotKeyError((), f"The key {missing[0]!r} is missing.")
        return table


Keys = TypeVar("Keys", bound=KeyTable)


def checked(kind: type[Keys], table: object, at: tuple[str, ...] = ()) -> Keys:
    """Check the keys of the table that stands `at` some key, and name the first that is wrong."""
    try:
        return kind.model_validate(table)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        cause = first.get("ctx", {}).get("error")
        key, problem = (
            (cause.key, cause.problem) if isinstance(cause, SpotKeyError) else ((), first["msg"])
        )
        raise SpotKeyError((*at, *map(str, first["loc"]), *key), problem) from None


@contextmanager
def at_key(*key: str) -> Iterator[None]:
    """Say at which key any mistake within the context stands."""
    try:
        yield
    except CounterplayError as error:
        raise SpotKeyError(key, str(error)) from None


def lowered(table: object) -> dict[str, Any]:
    """Give a table with its keys in lower case. Anything else gives an empty one."""
    return {str(key).lower(): v for key, v in table.items()} if isinstance(table, Mapping) else {}


def subtable(given: object, key: str) -> dict[str, Any]:
    """Read the table at a key, which may be left out."""
    if given is not None and not isinstance(given, Mapping):
        raise SpotKeyError((key,), f"This must be a table, like [{key}].")
    if len(table := lowered(given)) < len(given or ()):
        raise SpotKeyError((key,), "A key is given twice, in different letter case.")
    return table


def plain_data(value: Any) -> Any:
    """A copy that JSON can hold, with keys as they are meant."""
    if isinstance(value, Mapping):
        return {str(key).lower(): plain_data(part) for key, part in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain_data(part) for part in value]
    if is_number(value):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return value


@contextmanager
def catching_remarks() -> Iterator[list[warnings.WarningMessage]]:
    """Collect the warnings of a spot. Catching them is global, so threads take turns."""
    with _CATCHING, warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", CounterplayWarning)
        yield remarks


def count_from(least: int, most: int) -> PlainValidator:
    """Make the validator of a key that holds a whole number."""
    return read_by(lambda value: whole_number("It", value, least, most))
