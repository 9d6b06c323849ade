"""Ranges, as PioSOLVER, GTO+, Flopzilla, Equilab, HoldemResources and eval7 write them."""

import numbers
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.cards.notation import (
    CLASS_NAMES,
    CLASS_OF,
    GRID,
    HAND_NAMES,
    HAND_OF,
    HANDS,
    RANKS,
    parse_cards,
    without_symbols,
)
from counterplay.text import shorten

LONGEST_RANGE = 100_000  # characters; all 1,326 hands with long weights take a third of it
_NUMBER = r"(?:\d++(?:\.\d*+)?|\.\d++)(?:e-\d++)?"
_WEIGHT = rf"-?{_NUMBER}\s*+%?"
_TOKEN = re.compile(
    rf"""(?P<gap>[\s,;]++)
    | \[(?P<open_percent>{_NUMBER})%?\] | (?P<close>\[/(?P<close_percent>{_NUMBER})?%?\] | \))
    | (?P<open>{_WEIGHT})\s*+\(
    | (?P<from_here>{_NUMBER})%?:
      (?=\s*+(?:(?:[2-9]|10){{0,2}}[tjqkacdhso] | [2-9]{{2}}[-+]) | \s++[2-9]{{2}}(?![\d.%]))
    | (?P<hands>{_NUMBER}%|any\ two|(?:!\ ?)?[a-z\d]++(?:\s*+-\s*+[a-z\d]++|\+)?)
      (?:\s*+(?P<mark>[:@])\s*+(?P<weight>{_WEIGHT}))?""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_HAND = r"((?:[2-9tjqka][cdhs]){2})"
_FILE_NAME = re.compile(r"[^\n]*\.[a-z]{2,5}", re.IGNORECASE)
_MONKER_WEIGHT = re.compile(r"([01](?:[.,]\d*+)?|\d[.,]\d++e-\d++)(?:\s*+;[^;]*+)?", re.I | re.A)
_LEAST_PERCENTAGE = 5  # as a bare weight; AA:1.5 is more likely a slip
_CLASS = r"([2-9tjqka])([2-9tjqka])([so]?)"
_HIGH = HANDS[:, 0] >> 2
_LOW = HANDS[:, 1] >> 2
_SUITED = HANDS[:, 0] & 3 == HANDS[:, 1] & 3


def names_a_file(given: object) -> bool:
    """Tell a file's name from a range. No range ends in a point and letters."""
    return isinstance(given, os.PathLike) or (
        isinstance(given, str) and len(given) < 1000 and bool(_FILE_NAME.fullmatch(given.strip()))
    )


def read_range(given: object) -> Floats:
    """Read a range: text or a list of texts, weights by hand, or 169 or 1,326 weights."""
    if names_a_file(given):
        raise CounterplayError(
            "A range can be a file's name only in a spot file that is opened by its path, or in "
            "Python. Here, paste the range itself."
        )
    if isinstance(given, Mapping):
        return _weighted(zip(map(str, given), _shares(list(given.values())), strict=True))
    parts = (
        np.array(given, object).ravel().tolist()
        if isinstance(given, list | tuple | np.ndarray)
        else [given]
    )
    return (
        parse_range(",".join(map(str, parts)))
        if all(isinstance(p, str) for p in parts)
        else _from_list(parts)
    )


def parse_range(text: str) -> Floats:
    """[1326] each hand's weight, from 0 to 1."""
    if len(text) > LONGEST_RANGE:
        raise CounterplayError(f"A range may have at most {LONGEST_RANGE:,} characters.")
    if (pairs := _monker_pairs(text)) is not None:
        hands, weights = zip(*pairs, strict=True)
        return _weighted(zip(hands, _shares(list(weights)), strict=True))
    words = re.findall(r"[^\s,;]+", text)
    numeric = all(re.fullmatch(_NUMBER, word, re.I | re.A) for word in words)
    if numeric and len(words) > 20 and not all(re.fullmatch("[2-9]{2}", word) for word in words):
        return _from_list(list(map(float, words)))
    entries = list(_entries(" ".join(without_symbols(text).split())))
    bare = iter(_shares([weight.number for _, weight in entries if isinstance(weight, _Bare)]))
    return _weighted((hands, next(bare) if isinstance(w, _Bare) else w) for hands, w in entries)


def _monker_pairs(text: str) -> list[tuple[str, float]] | None:
    """Read MonkerSolver's form: a hand on one line, and `weight;value` on the next."""
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    weights = [_MONKER_WEIGHT.fullmatch(line) for line in lines[1::2]]
    if not (weights and weights[0] and re.fullmatch(f"{_CLASS}|{_HAND}", lines[0].lower())):
        return None
    if len(lines) % 2 or not all(weights):
        hand = lines[2 * [*weights, None].index(None)]
        raise CounterplayError(f"In the range, no line like 1.0;0.0 follows {shorten(hand, 40)!r}.")
    return [
        (hand, float(weight[1].replace(",", ".")))
        for hand, weight in zip(lines[::2], weights, strict=True)
        if weight
    ]


class _Bare(NamedTuple):
    """A weight without a unit, which the rest of its range decides."""

    number: float


def _shares(given: list[Any]) -> list[float]:
    """Weights run to 1, or to 100 if one of them plainly does."""
    for weight in given:
        if isinstance(weight, bool) or not (
            isinstance(weight, numbers.Real) and 0 <= float(weight) <= 100
        ):
            raise CounterplayError(
                f"The weight {shorten(repr(weight))} is not from 0 to 1, nor from 0% to 100%."
            )
    largest = max(given, default=0)
    small = [weight for weight in given if 0 < weight <= 1]
    if largest > 1 and (small or largest < _LEAST_PERCENTAGE):
        beside = f"but {small[0]:g} may be a share" if small else "or a mistake"
        raise CounterplayError(
            f"The weight {largest:g} may be a percentage, {beside}. "
            f"Write weights from 0 to 1, or with %."
        )
    return [float(weight) / (100 if largest > 1 else 1) for weight in given]


def _from_list(given: list[Any]) -> Floats:
    if len(given) == len(GRID):
        return _weighted(zip(GRID, _shares(given), strict=True))
    if len(given) != len(HANDS):
        raise CounterplayError(
            f"A range is text in quotation marks, or 169 or 1,326 weights; here are {len(given):,}."
        )
    return _not_empty(np.array(_shares(given)))


def _weighted(entries: Iterable[tuple[str, float]]) -> Floats:
    weights = np.full(len(HANDS), np.nan)
    clash = None
    taken_out = np.zeros(len(HANDS), bool)
    for typed, weight in entries:
        if typed.startswith("!"):
            if weight != 1:
                raise CounterplayError(f"{shorten(typed, 40)} takes hands out, and has no weight.")
            taken_out[_hands(without_symbols(typed[1:]))] = True
            continue
        hands = _hands(without_symbols(typed))
        if len(different := hands[np.abs(weights[hands] - weight) > 0]):
            clash = clash or HAND_NAMES[different[0]]
        weights[hands] = weight
    if clash:
        _warn(f"The range gives {clash} two weights; the last one counts.")
    if taken_out.any() and np.isnan(weights).all():
        raise CounterplayError("The range only takes hands out. Begin it with some, like any, !KK.")
    return _not_empty(np.where(taken_out, 0, np.nan_to_num(weights)))


def _not_empty(weights: Floats) -> Floats:
    if not weights.any():
        raise CounterplayError("The range is empty.")
    return weights


def _entries(text: str) -> Iterator[tuple[str, float | _Bare]]:
    position = 0
    usual = 1.0
    group = None
    closer = ""
    while position < len(text):
        token = _TOKEN.match(text, position)
        opening = token and (token["open"] or token["open_percent"])
        if (
            token is None
            or (opening and closer)
            or (token["close"] and token["close"][-1] != closer)
        ):
            raise CounterplayError(
                f"Cannot read the range from {text[position : position + 30]!r} on."
            )
        position = token.end()
        decimals = r"(?i),\d+(?![\dtjqkacdhso:+-])" if token["weight"] == "0" else r",\d+%"
        if str(token["weight"]).isdecimal() and re.match(decimals, text[position : position + 30]):
            raise CounterplayError(
                f"The weight of {token['hands']} has a decimal comma. Write it with a point, or "
                "put a space after the comma."
            )
        if opening:
            group, closer = (
                (_weight(opening), ")") if token["open"] else (_weight(f"{opening}%"), "]")
            )
        elif token["close"]:
            if token["close_percent"] and _weight(f"{token['close_percent']}%") != group:
                raise CounterplayError(
                    f"In the range, {shorten(token['close'])} closes a group of another weight."
                )
            group = None
            closer = ""
        elif token["from_here"]:
            usual = _weight(f"{token['from_here']}%")
        elif token["hands"]:
            own = token["weight"] and token["weight"].rstrip()
            if own and token["mark"] == ":" and not own.endswith("%"):
                yield token["hands"], _Bare(float(own))
            else:
                shared = usual if group is None else group
                shared = 1.0 if token["hands"].startswith("!") else shared
                yield token["hands"], _weight(own.removesuffix("%") + "%") if own else shared
    if closer:
        raise CounterplayError("A weighted group in the range is never closed.")


def _weight(text: str) -> float:
    weight = float(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
    if not 0 <= weight <= 1:
        raise CounterplayError(
            f"The weight {shorten(text.strip())} is not from 0 to 1, nor from 0% to 100%."
        )
    return weight


def _hands(typed: str) -> Integers:
    if top := re.fullmatch(rf"({_NUMBER})%", typed, re.ASCII):
        from counterplay.poker.cards.preflop import best_hands

        _warn(
            f"{typed} is read as the best hands by equity against a random one. "
            "Tools differ in that order."
        )
        return np.flatnonzero(best_hands(_weight(top[0])))
    spelling = typed.lower().replace(" ", "").replace("10", "t")
    if run := re.fullmatch(rf"{_HAND}(?:(\+)|-{_HAND})", spelling):
        return _suited_run(typed, run)
    if spelling in ("random", "any", "anytwo"):
        return np.arange(len(HANDS))
    if match := re.fullmatch(r"([3-9tjqka]|2(?=x[so]?\+))x([so]?)(\+?)", spelling):
        rank = RANKS.index(match[1].upper())
        highs = range(rank, len(RANKS) if match[3] else rank + 1)
        return np.concatenate(
            [_class(high, low, match[2]) for high in highs for low in range(high)]
        )
    if re.fullmatch(r"([2-9tjqka][cdhs]){2}", spelling):
        return HAND_OF[tuple(parse_cards(typed))][None]
    if match := re.fullmatch(rf"{_CLASS}(?:(\+)|-{_CLASS})?", spelling):
        high, low = _ranks(match[1], match[2])
        to_high, to_low = _ranks(match[5], match[6]) if match[5] else (high, low)
        if match[4]:
            to_high, to_low = (12, 12) if high == low else (high, high - 1)
            if high == low + 1 < 12:
                _warn(
                    f"In a range, + raises the lower card only, so {typed} adds nothing. Other "
                    "tools climb to AK."
                )
        same_kind = match[7] in (None, match[3]) and (high == low) == (to_high == to_low)
        if (
            same_kind
            and not (high == low and match[3])
            and (high == to_high or high - low == to_high - to_low)
        ):
            lows = range(min(low, to_low), max(low, to_low) + 1)
            return np.concatenate(
                [
                    _class(high if high == to_high else each + high - low, each, match[3])
                    for each in lows
                ]
            )
    raise CounterplayError(
        f"Cannot read {shorten(typed, 40)!r} in the range. Write hands like AA, AKs, AKo, AhKh, "
        "TT+, A5s-A2s, 98s-65s, Ax or !KK."
    )


def _suited_run(typed: str, run: re.Match[str]) -> Integers:
    """A run like JcTc-9c8c or QsQh+: that of its ranks, with the suits of its first hand."""
    ends = [sorted(parse_cards(hand), reverse=True) for hand in (run[1], run[3]) if hand]
    suits = [[card & 3 for card in end] for end in ends]
    if suits[0] != suits[-1]:
        raise CounterplayError(f"The two ends of {shorten(typed, 40)!r} must have the same suits.")
    ranks = "-".join(RANKS[high >> 2] + RANKS[low >> 2] for high, low in ends) + (run[2] or "")
    hands = _hands(ranks)
    return hands[(HANDS[hands] & 3 == suits[0]).all(axis=1)]


def _ranks(first: str, second: str) -> tuple[int, int]:
    ranks = RANKS.index(first.upper()), RANKS.index(second.upper())
    return max(ranks), min(ranks)


@cache
def _class(high: int, low: int, kind: str) -> Integers:
    return np.flatnonzero(
        (high == _HIGH) & (low == _LOW) & {"s": _SUITED, "o": ~_SUITED, "": True}[kind]
    )


def _warn(message: str) -> None:
    warnings.warn(message, CounterplayWarning, stacklevel=4)


def range_text(weights: Floats, live: np.ndarray, by_class: bool = False) -> str:
    """Write a range as other solvers read it. A class stands for `live` hands of equal weight.

    `by_class` gives every class its mean, for tools that read no single hands.
    """
    least = weights.max(initial=0) * 1e-5
    parts = []
    for name in GRID:
        hands = np.flatnonzero(live & (CLASS_NAMES.index(name) == CLASS_OF))[::-1]
        spelt = [_spell(weight, least) for weight in weights[hands]]
        if len(set(spelt)) == 1 or (by_class and spelt):
            parts.append((name, _spell(weights[hands].mean(), least)))
        else:
            parts += zip(HAND_NAMES[hands], spelt, strict=True)
    return ",".join(name if w == "1" else f"{name}:{w}" for name, w in parts if w != "0")


def _spell(weight: float, least: float) -> str:
    return np.format_float_positional(weight * (weight > least), 4, fractional=False, trim="-")
