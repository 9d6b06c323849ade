"""The keys of a spot, and what each may hold."""

import numbers
import re
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, model_validator

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.poker.cards.notation import parse_cards
from counterplay.poker.cards.ranges import read_range
from counterplay.poker.line_words import split_actions
from counterplay.poker.sizes import NUMBER, Size, parse_size, size_words
from counterplay.poker.spots.key_values import (
    KeyTable,
    SpotKeyError,
    as_amount,
    as_flag,
    as_share,
    as_text,
    checked,
    is_number,
    listed,
    one_of,
    read_by,
)
from counterplay.specs import whole_number

STREETS = ("flop", "turn", "river")
MOST_EDITS = 50_000
MOST_PLAYERS = 200
_NUMBER = f"({NUMBER})"


class Geometric(NamedTuple):
    """The same share of the pot on each of some streets, which gets all in by the last."""

    streets: int | None  # None for those that are left
    ceiling: Fraction | None  # in pots


class AllInWithin(NamedTuple):
    """An all-in that is offered only while it is not too large."""

    pots: Fraction  # the most by which it may exceed the call


SpotSize = Size | Geometric | AllInWithin


def as_board(value: object) -> list[int]:
    """Read a flop, turn or river."""
    if not 3 <= len(cards := parse_cards(as_text(value))) <= 5:
        raise CounterplayError(f"A board has 3, 4 or 5 cards, not {len(cards)}.")
    return cards


def _stacks(value: object) -> tuple[Fraction, Fraction]:
    if not 1 <= len(stacks := listed(value)) <= 2:
        raise CounterplayError("Give one stack, or those of oop and ip.")
    return as_amount(stacks[0]), as_amount(stacks[-1])


def _size(word: str, raising: bool) -> SpotSize:
    if match := re.fullmatch(rf"([1-9]\d?)?e(?:{_NUMBER}%)?", word, re.ASCII):
        ceiling = parse_size(f"{match[2]}%", False).amount / 100 if match[2] else None
        return Geometric(int(match[1]) if match[1] else None, ceiling)
    if match := re.fullmatch(rf"a{_NUMBER}%", word, re.ASCII):
        return AllInWithin(Fraction(match[1]) / 100)
    return parse_size(word, raising)


def as_sizes(value: object, raising: bool) -> list[SpotSize]:
    """Read a menu of sizes."""
    text = " ".join(str(part) if is_number(part) else as_text(part) for part in listed(value))
    return [_size(word, raising) for word in size_words(text)]


def _lines(value: object) -> list[tuple[str, ...]]:
    if len(texts := listed(value)) > MOST_EDITS:
        raise CounterplayError(f"There can be at most {MOST_EDITS:,} lines.")
    return [split_actions(as_text(text)) for text in texts]


def _amounts(value: object, positive: bool) -> list[float]:
    if len(given := listed(value)) > MOST_PLAYERS:
        raise CounterplayError(f"There can be at most {MOST_PLAYERS}.")
    return [float(as_amount(each, positive)) for each in given]


def _prizes(value: object) -> list[float]:
    if (prizes := _amounts(value, False)) != sorted(prizes, reverse=True):
        raise CounterplayError(
            "The prizes go from first place down, so none can exceed the one before."
        )
    return prizes


Amount = Annotated[Fraction | None, read_by(as_amount)]
Share = Annotated[Fraction | None, read_by(as_share)]
Bets = Annotated[list[SpotSize] | None, read_by(partial(as_sizes, raising=False))]
Raises = Annotated[list[SpotSize] | None, read_by(partial(as_sizes, raising=True))]
Cap = Annotated[int | None, read_by(lambda value: whole_number("It", value, 0, 30))]
Lines = Annotated[list[tuple[str, ...]], read_by(_lines)]


class SizeKeys(KeyTable):
    """The menus of bets and of raises."""

    bet: Bets = None
    raises: Raises = Field(None, alias="raise")


class SeatKeys(SizeKeys):
    """One player's betting on one street. None stands for what the street says."""

    donk: Bets = None
    cap: Cap = None
    three_bet: Annotated[bool | None, read_by(as_flag)] = None


class StreetKeys(SeatKeys):
    """One street's betting, for both players or for each."""

    oop: SeatKeys | None = None
    ip: SeatKeys | None = None

    def seat(self, player: int) -> SeatKeys:
        """Give one player's keys, with the street's where they have none of their own."""
        own = (self.oop, self.ip)[player]
        return self.model_copy(update={k: v for k, v in own or () if v is not None})

    @model_validator(mode="after")
    def _only_oop_donks(self) -> "StreetKeys":
        if self.ip and self.ip.donk is not None:
            raise SpotKeyError(("ip", "donk"), "Only oop can donk.")
        return self


class Ranges(KeyTable):
    """The hands that each player may hold."""

    oop: Annotated[Floats, read_by(read_range)]
    ip: Annotated[Floats, read_by(read_range)]

    @property
    def both(self) -> Floats:
        """[players, 1326] before the board takes any hands away."""
        return np.array([self.oop, self.ip])


class Tournament(KeyTable):
    """The prizes, and the stacks of those who are not in the hand."""

    prizes: Annotated[list[float], read_by(_prizes)]
    others: Annotated[list[float], read_by(partial(_amounts, positive=True))] = Field(
        default_factory=list
    )


class TreeKeys(KeyTable):
    """The keys that shape the betting and the payouts of a spot of any number of seats."""

    chip: Annotated[Fraction | None, read_by(partial(as_amount, positive=True))] = None
    min_bet: Amount = None
    cap: Cap = None
    add_all_in: Share = None
    force_all_in: Share = None
    all_in_threshold: Share = None
    # How other solvers read the same numbers. The defaults are our own way.
    multiple_of: Annotated[str, one_of("total", "raise")] = "total"
    halves: Annotated[str, one_of("up", "even")] = "up"
    at_cap: Annotated[str, one_of("menu", "all_in", "nothing")] = "menu"
    threshold_counts_pot: Annotated[bool, read_by(as_flag)] = False
    merge: Share = None
    rake: Annotated[Fraction | None, read_by(partial(as_share, most=1))] = None
    rake_cap: Amount = None
    icm: Tournament | None = None

    @model_validator(mode="after")
    def _cap_needs_a_rake(self) -> "TreeKeys":
        if self.rake_cap is not None and self.rake is None:
            raise SpotKeyError(("rake_cap",), 'There is no rake to cap. Add one, like rake = "5%".')
        return self


class SpotKeys(TreeKeys):
    """The keys of a heads-up spot after the flop."""

    board: Annotated[list[int], read_by(as_board)]
    pot: Annotated[Fraction, read_by(partial(as_amount, positive=True))]
    stack: Annotated[tuple[Fraction, Fraction], read_by(_stacks)]
    ranges: Ranges
    flop: StreetKeys | None = None
    turn: StreetKeys | None = None
    river: StreetKeys | None = None
    after_raise: SizeKeys | None = None
    add: Lines = Field(default_factory=list)
    remove: Lines = Field(default_factory=list)
    start: Annotated[str, read_by(as_text)] = ""
    merge_suits: Annotated[bool, read_by(as_flag)] = True


def check_keys(spec: object) -> SpotKeys:
    """Check a heads-up spot's keys, and name the first that is wrong."""
    return checked(SpotKeys, spec)


def plain_data(value: Any) -> Any:
    """A copy that JSON can hold, with keys as they are meant."""
    if isinstance(value, Mapping):
        return {str(key).lower(): plain_data(part) for key, part in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain_data(part) for part in value]
    if is_number(value):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return value
