"""The keys of a spot that starts before the flop, or has more than two seats."""

import re
import warnings
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field, model_validator

from counterplay.errors import CounterplayError, CounterplayWarning, unknown
from counterplay.jit.kernels import Floats
from counterplay.poker.cards.notation import HANDS, HOLDS, name_cards
from counterplay.poker.cards.ranges import read_range
from counterplay.poker.hand_state import MOST_SEATS, POSITIONS
from counterplay.poker.spots.boards import PLAYERS
from counterplay.poker.spots.key_values import (
    Keys,
    KeyTable,
    SpotKeyError,
    as_amount,
    as_flag,
    as_text,
    checked,
    listed,
    one_of,
    read_by,
)
from counterplay.poker.spots.spot_keys import (
    STREETS,
    Amount,
    Cap,
    Raises,
    SizeKeys,
    SpotKeys,
    SpotSize,
    TreeKeys,
    as_board,
    as_sizes,
)
from counterplay.specs import whole_number
from counterplay.text import shorten

_AFTER_THE_FLOP = (*POSITIONS[-2:], *POSITIONS[:-2])
_SEAT_NAME = re.compile(r"[a-z][a-z0-9_]{0,19}")
_OF_THE_CALLS = ("limp", "callers")  # these may stand in [preflop] too
_ONLY_HEADS_UP = ("after_raise", "add", "remove", "start", "merge_suits", "donk")


def _stacks(value: object) -> list[Fraction]:
    if not 1 <= len(stacks := listed(value)) <= MOST_SEATS:
        raise CounterplayError("Give one stack, or one for each seat.")
    return [as_amount(stack, positive=True) for stack in stacks]


def _blinds(value: object) -> list[Fraction]:
    if len(given := listed(value)) not in (2, 3):
        raise CounterplayError("Give the small and the big blind, like [0.5, 1], and any straddle.")
    blinds = [as_amount(blind, positive=place > 0) for place, blind in enumerate(given)]
    if blinds != sorted(blinds):
        raise CounterplayError("The small blind comes first, then the big one, then any straddle.")
    return blinds


def _levels(value: object) -> list[list[SpotSize]]:
    if len(levels := listed(value)) > 30:
        raise CounterplayError("There can be menus for at most 30 raises.")
    return [as_sizes(menu, raising=True) for menu in levels]


def _seat_names(value: object) -> list[str]:
    return as_text(value).lower().replace(",", " ").split()


def _count(least: int, most: int) -> Any:
    return read_by(lambda value: whole_number("It", value, least, most))


class PreflopMenus(KeyTable):
    """One seat's raises before the flop."""

    open: Raises = None
    raises: Annotated[list[list[SpotSize]] | None, read_by(_levels)] = Field(None, alias="raise")
    cap: Cap = None


class LaterMenus(SizeKeys):
    """One seat's bets and raises on a later street."""

    cap: Cap = None
    three_bet: Annotated[bool | None, read_by(as_flag)] = None


class SeatedKeys(TreeKeys):
    """The keys of a seated spot on any street. Tables that name seats are checked afterwards."""

    seats: Annotated[int | None, _count(2, MOST_SEATS)] = None
    stack: Annotated[list[Fraction], read_by(_stacks)]
    buckets: Annotated[int, _count(1, 240)] = 48
    rules: Annotated[str, one_of("card_room", "pokerkit")] = "card_room"
    ranges: Any = None
    flop: Any = None
    turn: Any = None
    river: Any = None


class PreflopKeys(SeatedKeys):
    """The keys of a spot that starts before the flop."""

    blinds: Annotated[list[Fraction], read_by(_blinds)]
    ante: Amount = None
    big_blind_ante: Amount = None
    preflop: Any = None
    limp: Annotated[list[str], read_by(_seat_names)] = Field(default_factory=lambda: ["sb"])
    callers: Annotated[int, _count(0, MOST_SEATS - 1)] = 2
    push_fold: Annotated[bool, read_by(as_flag)] = False

    @model_validator(mode="after")
    def _has_one_kind_of_betting(self) -> "PreflopKeys":
        if not self.push_fold and self.preflop is None:
            message = 'Nobody can raise. Give [preflop] an open = "2.5bb", or say push_fold = true.'
            warnings.warn(message, CounterplayWarning, stacklevel=2)
        if self.push_fold:
            for key in ("preflop", *STREETS, *_OF_THE_CALLS, "buckets"):
                if key in self.model_fields_set:
                    raise SpotKeyError((key,), "With push_fold, each seat goes all in or folds.")
        return self


class MultiwayKeys(SeatedKeys):
    """The keys of a spot with three or more seats after the flop."""

    board: Annotated[list[int], read_by(as_board)]
    pot: Annotated[Fraction, read_by(partial(as_amount, positive=True))]


def _lowered(table: object) -> dict[str, Any]:
    return {str(key).lower(): v for key, v in table.items()} if isinstance(table, Mapping) else {}


def _is_seat(name: str) -> bool:
    """A key that is typed below `[ranges]` lands in that table, and must not pass for a seat."""
    keys = (SpotKeys.model_fields, PreflopKeys.model_fields, LaterMenus.model_fields, ["raise"])
    return bool(_SEAT_NAME.fullmatch(name)) and not any(name in known for known in keys)


def is_seated(spec: object) -> bool:
    """Tell whether keys are meant for a seated spot, and not a heads-up one after the flop."""
    keys = _lowered(spec)
    if "board" not in keys:
        return "pot" not in keys or "blinds" in keys
    ranges = sum(map(_is_seat, _lowered(keys.get("ranges"))))
    return ranges > 2 or keys.get("seats", 2) != 2


def as_heads_up(spec: Mapping[str, Any]) -> Mapping[str, Any]:
    """Rename two seats with the names of positions to oop and ip, in their order of action."""
    keys = _lowered(spec)
    names = tuple(_lowered(keys.get("ranges")))
    if keys.get("seats") == 2:
        spec = {key: value for key, value in spec.items() if str(key).lower() != "seats"}
    if len(names) != 2 or not set(names) <= set(POSITIONS):
        return spec
    players = dict(zip(names, PLAYERS, strict=True))
    return {
        key: {players.get(name, name): part for name, part in _lowered(value).items()}
        if str(key).lower() in ("ranges", *STREETS) and isinstance(value, Mapping)
        else value
        for key, value in spec.items()
    }


def in_order_of_action(spec: Mapping[str, Any]) -> Mapping[str, Any]:
    """After the flop, put seats with the names of positions in the order in which those act.

    Any other names act in the order of `[ranges]`. So do two blinds: heads-up, `sb` has the button.
    """
    keys = _lowered(spec)
    ranges = keys.get("ranges")
    names = list(_lowered(ranges))
    if "board" not in keys or keys.get("rules") == "pokerkit" or set(names) == {"sb", "bb"}:
        return spec
    if not names or not set(names) <= set(POSITIONS) or len(names) < len(ranges or ()):
        return spec
    order = sorted(range(len(names)), key=lambda seat: _AFTER_THE_FLOP.index(names[seat]))
    moved: dict[str, Any] = {"ranges": {names[n]: _lowered(ranges)[names[n]] for n in order}}
    if len(stacks := listed(keys.get("stack"))) == len(names):
        moved["stack"] = [stacks[seat] for seat in order]
    return {key: moved.get(str(key).lower(), value) for key, value in spec.items()}


def check_seated_keys(spec: Mapping[str, Any]) -> PreflopKeys | MultiwayKeys:
    """Check a seated spot's own keys, and name the first that is wrong."""
    keys = _lowered(spec)
    _refuse_heads_up_keys(keys, ())
    if "board" in keys:
        return checked(MultiwayKeys, spec)
    if "pot" in keys:
        raise SpotKeyError(("pot",), "Before the flop, the blinds and antes make the pot.")
    preflop = _lowered(keys.get("preflop"))
    moved = {key: preflop.pop(key) for key in _OF_THE_CALLS if key in preflop}
    for key in moved.keys() & keys.keys():
        raise SpotKeyError(("preflop", key), "It is given twice, here and at the top.")
    return checked(PreflopKeys, keys | moved | {"preflop": preflop} if moved else spec)


def _refuse_heads_up_keys(table: Mapping[str, Any], at: tuple[str, ...]) -> None:
    for key in _ONLY_HEADS_UP:
        if key in table:
            raise SpotKeyError((*at, key), "This is only for heads-up spots after the flop.")


def names_of(keys: PreflopKeys | MultiwayKeys) -> tuple[str, ...]:
    """Name the seats, in their order of action."""
    if isinstance(keys, MultiwayKeys):
        names = tuple(_lowered(keys.ranges))
        for name in names:
            if not _is_seat(name):
                raise SpotKeyError(
                    ("ranges", shorten(name, 40)),
                    "This is no name for a seat. A key of the whole spot goes above [ranges].",
                )
        if len(names) > MOST_SEATS:
            raise SpotKeyError(("ranges",), f"There can be at most {MOST_SEATS} seats.")
        if keys.seats not in (None, len(names)) or len(names) < 2:
            raise SpotKeyError(
                ("seats",), f"There are ranges for {len(names)} seats. Give one for each."
            )
    elif keys.seats is None and len(keys.stack) == 1:
        raise SpotKeyError((), "The key 'seats' is missing.")
    else:
        names = POSITIONS[-(keys.seats or len(keys.stack)) :]
    if len(keys.stack) not in (1, len(names)):
        raise SpotKeyError(("stack",), f"Give one stack, or one for each of {', '.join(names)}.")
    return names


def _table(given: object, key: str) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise SpotKeyError((key,), f"This must be a table, like [{key}].")
    if len(table := _lowered(given)) < len(given or ()):
        raise SpotKeyError((key,), "A key is given twice, in different letter case.")
    return table


def ranges_of(given: object, names: tuple[str, ...], board: list[int]) -> Floats:
    """[seats, 1326] read the ranges, without what the board blocks. The default is all hands."""
    ranges = np.ones((len(names), len(HANDS))) * ~HOLDS[board].any(axis=0)
    for name, own in _table(given, "ranges").items():
        try:
            if name not in names:
                raise CounterplayError(unknown("seat", name, names))
            ranges[names.index(name)] *= read_range(own)
            if not ranges[names.index(name)].any():
                raise CounterplayError(f"The range is empty on the board {name_cards(board)}.")
        except CounterplayError as error:
            raise SpotKeyError(("ranges", shorten(name, 40)), str(error)) from None
    return ranges


def menus_of(kind: type[Keys], given: object, street: str, names: tuple[str, ...]) -> list[Keys]:
    """Give each seat's menus on a street: the street's, under those of the seat's own table."""
    table = _table(given, street)
    _refuse_heads_up_keys(table, (street,))
    own = {name: table.pop(name) for name in names if name in table}
    for name, value in table.items():
        if isinstance(value, Mapping):
            raise SpotKeyError((street, shorten(name, 40)), unknown("seat", name, names))
    shared = checked(kind, table, (street,))
    changes = (checked(kind, own.get(name, {}), (street, name)) for name in names)
    return [
        shared.model_copy(update={key: value for key, value in change if value is not None})
        for change in changes
    ]
