"""Sizes of bets, as players write them, and the legal raise that each comes to."""

import math
import re
from fractions import Fraction
from typing import Any, NamedTuple

from counterplay.errors import CounterplayError
from counterplay.poker.table.hand_state import (
    CALL,
    BettingRules,
    HandState,
    all_in_total,
    called_pot,
    can_raise,
    raise_bounds,
)
from counterplay.rules.helpers import helper
from counterplay.text import shorten

PER_CENT, MULTIPLE, CHIPS, BIG_BLINDS = range(4)  # of the pot; of the bet faced; and two totals
ALL_CHIPS = 10**12
MOST_SIZES = 30
MOST_RAISES = 30  # on one street
NUMBER = r"(?:\d{1,12}(?:\.\d{0,12})?|\.\d{1,12})"
_LEAST_BARE = 5  # a bare number from here on is a percentage
_SIZE = re.compile(rf"({NUMBER})(%|x|c|bb)?|a|all-?in", re.ASCII)
# `2,25x`, `33,5` and `12,500c` may be one size, but `33,75`, `50,3x` and `33,2e` can only be two.
_DECIMAL_COMMA = re.compile(
    r"""(?<![\d.]) (?: [0-4],\d++(?![.e]) | \d,\d++x
                    | \d++, (?: \d(?![\d.xe]) | 0\d++ | \d++\ ?(?:c|bb) ) )""",
    re.VERBOSE,
)
UNITS = {"%": PER_CENT, "x": MULTIPLE, "c": CHIPS, "bb": BIG_BLINDS}
Amount = Any  # a Fraction, so that halves round exactly; a float where kernels must agree


class Size(NamedTuple):
    """One entry of a menu of bets or raises."""

    amount: Amount
    unit: int


ALL_IN = Size(ALL_CHIPS, CHIPS)


def size_words(text: str) -> list[str]:
    """Split a menu like `33%, 75% a` into its sizes."""
    if both := _DECIMAL_COMMA.search(text.lower()):
        raise CounterplayError(
            f"{shorten(both[0], 40)!r} may have a decimal comma, or be two sizes. Use a point, "
            "leave out a thousands' comma, or put a space after the comma."
        )
    joined = re.sub(r"\s+(?=%|bb\b|\+)|(?<=\+)\s+", "", text.lower())
    words = joined.replace(",", " ").replace(";", " ").split()
    if len(words) > MOST_SIZES:
        raise CounterplayError(f"A menu may have at most {MOST_SIZES} sizes.")
    return words


def parse_size(word: str, raising: bool) -> Size:
    """Read one size. Only a raise can be a multiple."""
    match = _SIZE.fullmatch(word)
    if match is None:
        problem = "is negative" if word.startswith("-") else "cannot be read"
        raise CounterplayError(
            f"The size {shorten(word, 40)!r} {problem}. Write sizes like 50%, 2.5x, 120c "
            "(chips) or a (all-in)."
        )
    size = Size(Fraction(match[1]), UNITS[match[2] or "%"]) if match[1] else ALL_IN
    if not match[2] and size.amount < _LEAST_BARE:
        raise CounterplayError(
            f"The size {word!r} could be pots, a multiple or per cent. "
            "Give its unit, like 50% or 2.5x."
        )
    multiple = size.unit == MULTIPLE
    if size.amount <= multiple or (multiple and not raising):
        raise CounterplayError(
            f"The size {word!r} is no bet: a size must be above 0, and only a raise can be a "
            "multiple, above 1x."
        )
    return size


def parse_sizes(text: str, raising: bool) -> list[Size]:
    """Read a menu of sizes."""
    return [parse_size(word, raising) for word in size_words(text)]


@helper
def exact_total(rules: BettingRules, state: HandState, amount: Amount, unit: int) -> Amount:
    """Give the total for the street that a size means, before it is rounded or made legal."""
    if unit == PER_CENT:
        return state.faced + amount * called_pot(rules, state) / 100
    if unit == MULTIPLE:
        return amount * state.faced
    return amount * rules.big_blind if unit == BIG_BLINDS else amount


@helper
def sized_raise(rules: BettingRules, state: HandState, amount: Amount, unit: int) -> int:
    """Give the legal raise nearest to a size, to the chip with halves up; CALL if there is none."""
    if not can_raise(rules, state):
        return CALL
    rounded = math.floor(2 * exact_total(rules, state, amount, unit) + 1) // 2
    least, most = raise_bounds(rules, state)
    return min(max(rounded, least), most, all_in_total(rules, state))
