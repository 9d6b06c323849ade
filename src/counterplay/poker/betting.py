"""The betting of a hold'em spot. In labels, x checks, f folds, c calls, and b50, r250 and a900 bet,
raise and go all-in to that total for the street."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from counterplay.errors import CounterplayError, TooLargeError
from counterplay.model.public.nodes import Choice, Deal, End, Node
from counterplay.text import shorten

SHOWDOWN = "showdown"
_MOST_STATES = 100_000
_MOST_RAISES = 30
_SIZE = re.compile(r"(\d{1,12}(?:\.\d{0,12})?|\.\d{1,12})(%|x|c)|a|all-?in", re.ASCII)


class Size(NamedTuple):
    amount: Fraction
    unit: str  # % of the pot, x times the bet faced, c chips, a all-in


class Sizes(NamedTuple):
    """One player's, on one street."""

    bets: Sequence[Size]
    raises: Sequence[Size]


def parse_sizes(text: str, raising: bool) -> list[Size]:
    sizes = []
    for word in re.sub(r"\s+(?=%)", "", text.lower()).replace(",", " ").replace(";", " ").split():
        match = _SIZE.fullmatch(word)
        if match is None:
            problem = "is negative" if word.startswith("-") else "cannot be read"
            raise CounterplayError(
                f"The size {shorten(word, 40)!r} {problem}. Write sizes like 50%, 2.5x, 120c "
                "(chips) or a (all-in)."
            )
        size = Size(Fraction(match[1] or 1), match[2] or "a")
        if size.amount <= (size.unit == "x") or (size.unit == "x" and not raising):
            raise CounterplayError(
                f"The size {word!r} is no bet: a size must be above 0, and only a raise can be a "
                "multiple, above 1x."
            )
        sizes.append(size)
    return sizes


def spot_betting(pot: Fraction, stack: int, streets: Sequence[Sequence[Sizes]]) -> Node:
    """Payoffs are centred: the winner gets half the starting pot, and what the loser added."""

    def street_over(street: int, added: int) -> Node:
        if street + 1 == len(streets):
            return End(float(pot / 2 + added), SHOWDOWN)
        return Deal(
            street_over(street + 1, added)
            if added == stack
            else turn(street + 1, added, 0, 0, 0, 0)
        )

    @cache
    def turn(street: int, added: int, player: int, own: int, faced: int, raises: int) -> Node:
        """Both had put in `added` before this street, and `own` and `faced` on it."""
        if raises > _MOST_RAISES or turn.cache_info().currsize > _MOST_STATES:
            raise TooLargeError(
                "The betting is too long or too wide. Use fewer or larger sizes, or a shorter "
                "stack."
            )
        actions: dict[str, Node] = {}
        if faced:
            actions["f"] = End(float(pot / 2 + added + own) * (1 if player else -1))
            actions["c"] = street_over(street, added + faced)
        else:
            actions["x"] = street_over(street, added) if player else turn(street, added, 1, 0, 0, 0)
        behind, sizes = stack - added, streets[street][player]
        totals = {
            _total(size, pot + 2 * (added + faced), faced, behind)
            for size in (sizes.raises if faced else sizes.bets)
        }
        least = max(2 * faced - own, 1)
        for total in sorted({min(max(total, least), behind) for total in totals} - {faced}):
            label = f"{'a' if total == behind else 'r' if faced else 'b'}{total}"
            actions[label] = turn(street, added, 1 - player, faced, total, raises + 1)
        return Choice(player, actions)

    return turn(0, 0, 0, 0, 0, 0)


def _total(size: Size, pot_after_calling: Fraction, faced: int, behind: int) -> int:
    """The total for the street, to the nearest chip, halves up."""
    exact: Fraction = {
        "%": faced + size.amount / 100 * pot_after_calling,
        "x": size.amount * faced,
        "c": size.amount,
        "a": Fraction(behind),
    }[size.unit]
    return math.floor(exact + Fraction(1, 2))
