"""Read what is typed into a field of the page, and say in words what it was taken for."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from counterplay.errors import CounterplayError
from counterplay.poker.cards.notation import CARD_NAMES, parse_cards
from counterplay.poker.table.sizes import size_words
from counterplay.text import counted, plain_number, shorten

_GROUPED = re.compile(r"\d{1,3}([ '])\d{3}(\1\d{3})*([.,]\d+)?", re.ASCII)
_GROUPED_BY_COMMAS = re.compile(r"\d{1,3}((,\d{3}){2,}(\.\d+)?|,\d{3}\.\d+)", re.ASCII)
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}", re.ASCII)
_TARGET_UNITS = {"% of the pot": "%", "mbb/g": "mbb"}
_SIZE_UNITS = {"%": "% of the pot", "x": " times the bet", "c": " chips", "bb": " bb"}


class Understood(NamedTuple):
    """A field's value, as a request or a spot file takes it, and in words."""

    value: Any
    understood: str


def read_amount(kind: str, text: str, unit: str = "") -> Understood:
    """Read a field of one of the `KINDS`, beside which `unit` stands."""
    return KINDS[kind](" ".join(text.replace("\u2019", "'").split()), unit)


def _number_in(text: str, unit: str = "") -> float:
    text = text.lower().removesuffix(unit).strip() if unit and text.lower().endswith(unit) else text
    if unit == "chips" and text.lower().endswith("bb"):
        raise CounterplayError("Amounts are in chips here, since the big blind is not 1.")
    if _AMBIGUOUS.fullmatch(text):
        thousands = text.replace(",", "")
        decimal = float(text.replace(",", "."))
        raise CounterplayError(f"{text} could be {thousands} or {decimal:g}. Write one of those.")
    plain = text.replace(",", "") if _GROUPED_BY_COMMAS.fullmatch(text) else text
    plain = re.sub("[ ']", "", plain) if _GROUPED.fullmatch(plain) else plain
    plain = plain.replace(",", ".")
    if (number := plain_number(plain)) is None or not 0 <= number <= 1e15:
        raise CounterplayError(f"{shorten(text, 60)!r} is not one amount, like 100 or 2.5.")
    return int(number) if number.is_integer() else number


def _in_words(number: float, unit: str) -> str:
    return f"{number:.12g}{'' if unit.startswith('%') else ' '}{unit}".strip()


def _number(text: str, unit: str) -> Understood:
    number = _number_in(text, unit)
    return Understood(number, _in_words(number, unit))


def _count(text: str, unit: str) -> Understood:
    if (reading := _number(text, unit)).value != int(reading.value):
        raise CounterplayError("This must be a whole number.")
    return reading


def _share(text: str, unit: str) -> Understood:
    """A percentage, as a fraction."""
    number = _number_in(text, "%")
    if number > 100:
        raise CounterplayError("This can be at most 100%.")
    return Understood(number / 100, _in_words(number, unit))


def _percent(text: str, unit: str) -> Understood:
    """A percentage, as spot files write it."""
    number = _number_in(text, "%")
    return Understood(f"{number:.12g}%", _in_words(number, unit))


def _numbers(text: str, unit: str) -> Understood:
    words = re.split(r" ?[;/] ?|,? ", text)
    if any(re.match(r"0\d", word) for word in words) or re.search(r"(^|[ ;/])\d\d? \d{3}\b", text):
        raise CounterplayError("Write a thousand as 1000, and part two such amounts with a ;")
    if len(words) == 1 and "," in text:
        raise CounterplayError("Put a space between amounts, and write decimals with a point.")
    numbers = list(map(_number_in, words))
    listed = " · ".join(f"{number:.12g}" for number in numbers)
    return Understood(numbers, f"{counted(len(numbers), 'amount')}: {listed} {unit}".strip())


def _target(text: str, unit: str) -> Understood:
    """A bare number is in the unit that the field shows, and not in payoffs."""
    for name, suffix in _TARGET_UNITS.items():
        if suffix in text.lower():
            text = text.lower().partition(suffix)[0].strip()
            unit = name
    if not (number := _number_in(text)):
        raise CounterplayError("A target must be above 0.")
    return Understood(f"{number:.12g}{_TARGET_UNITS.get(unit, '')}", _in_words(number, unit))


def _sizes(text: str, _unit: str) -> Understood:
    if text.lower() == "none":
        return Understood("", "no size")
    text = re.sub(r"(?<=\d),(?=\d(?![\d.]))", ".", text)  # nobody lists 5% after 33%
    if both := re.search(r"(\d+),(\d+)", text):
        raise CounterplayError(
            f"{both[0]} could be one size or two. Write {both[1]}.{both[2]}, or put a space "
            "after the comma."
        )
    words = size_words(text)
    listed = " · ".join(map(_size_in_words, words))
    return Understood(" ".join(words), f"{counted(len(words), 'size')}: {listed}")


def _size_in_words(word: str) -> str:
    if "+" in word[1:]:
        return "{} and {} for each caller".format(*map(_size_in_words, word.split("+", 1)))
    if size := re.fullmatch(r"([\d.]+)(%|x|c|bb)?", word):
        return size[1] + _SIZE_UNITS[size[2] or "%"]
    return {"a": "all in", "e": "geometric"}.get(word, shorten(word, 20))


def _cards(text: str, _unit: str) -> Understood:
    names = [CARD_NAMES[card] for card in parse_cards(text)]
    return Understood("".join(names), " ".join(names))


KINDS: dict[str, Callable[[str, str], Understood]] = {
    "number": _number,
    "count": _count,
    "share": _share,
    "percent": _percent,
    "numbers": _numbers,
    "target": _target,
    "sizes": _sizes,
    "cards": _cards,
}
