"""The keys of a spot that say who sits at its table, with which chips and hands."""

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
from counterplay.poker.cards.notation import HANDS, HOLDS, name_cards, parse_cards
from counterplay.poker.cards.ranges import read_range
from counterplay.poker.table.hand_state import MOST_SEATS, POSITIONS
from counterplay.poker.table.key_types import STREETS, AmountKey
from counterplay.poker.table.key_values import (
    KeyTable,
    SpotKeyError,
    as_amount,
    as_flag,
    as_share,
    as_text,
    at_key,
    checked,
    count_from,
    listed,
    lowered,
    one_of,
    plain_data,
    read_by,
    subtable,
)
from counterplay.poker.table.menus import MenuKeys, PreflopMenuKeys, StreetMenus
from counterplay.poker.table.seats import ROLES, Seats
from counterplay.text import shorten

_AFTER_THE_FLOP = (*POSITIONS[-2:], *POSITIONS[:-2])
_SEAT_NAME = re.compile(r"[a-z][a-z0-9_]{0,19}")
MOST_PLAYERS = 200  # in a tournament
_OF_THE_CALLS = ("limp", "callers")  # these may stand in [preflop] too


def as_board(value: object) -> list[int]:
    """Read a flop, turn or river."""
    if not 3 <= len(cards := parse_cards(as_text(value))) <= 5:
        raise CounterplayError(f"A board has 3, 4 or 5 cards, not {len(cards)}.")
    return cards


def _stacks(value: object) -> list[Fraction]:
    if not 1 <= len(stacks := listed(value)) <= MOST_SEATS:
        raise CounterplayError("Give one stack, or one for each seat.")
    return [as_amount(stack) for stack in stacks]


def _blinds(value: object) -> list[Fraction]:
    if len(given := listed(value)) not in range(2, MOST_SEATS + 1):
        raise CounterplayError("Give the small and the big blind, like [0.5, 1], and any straddle.")
    blinds = [as_amount(blind, positive=place > 0) for place, blind in enumerate(given)]
    if blinds != sorted(blinds):
        raise CounterplayError("The small blind comes first, then the big one, then any straddle.")
    return blinds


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


class Tournament(KeyTable):
    """The prizes and bounties, and the stacks of those who are not in the hand."""

    prizes: Annotated[list[float], read_by(_prizes)]
    others: Annotated[list[float], read_by(partial(_amounts, positive=True))] = Field(
        default_factory=list
    )
    bounties: Any = None  # these name seats, and are checked later
    other_bounties: AmountKey = None
    progressive: Annotated[bool, read_by(as_flag)] = False

    @model_validator(mode="after")
    def _bounties_fit(self) -> "Tournament":
        if self.bounties is None and (self.other_bounties or self.progressive):
            key = "progressive" if self.progressive else "other_bounties"
            raise SpotKeyError((key,), "This needs `bounties`, with each seat's.")
        if self.other_bounties and not self.others:
            raise SpotKeyError(("other_bounties",), "Give `others`, the stacks of those players.")
        return self


class TableKeys(MenuKeys):
    """The keys of a spot on any street."""

    seats: Annotated[int | None, count_from(2, MOST_SEATS)] = None
    stack: Annotated[list[Fraction], read_by(_stacks)]
    ranges: Any = None
    start: Annotated[str, read_by(as_text)] = ""
    rules: Annotated[str, one_of("card_room", "pokerkit")] = "card_room"
    buckets: Annotated[int, count_from(1, 240)] = 48
    bucketing: Annotated[str, one_of("distribution", "percentile")] = "distribution"
    merge_suits: Annotated[bool, read_by(as_flag)] = True
    rake: Annotated[Fraction | None, read_by(partial(as_share, most=1))] = None
    rake_cap: AmountKey = None
    icm: Tournament | None = None

    @model_validator(mode="after")
    def _cap_needs_a_rake(self) -> "TableKeys":
        if self.rake_cap is not None and self.rake is None:
            raise SpotKeyError(("rake_cap",), 'There is no rake to cap. Add one, like rake = "5%".')
        return self


class PreflopKeys(TableKeys, PreflopMenuKeys):
    """The keys of a spot that starts before the flop."""

    blinds: Annotated[list[Fraction], read_by(_blinds)]
    ante: AmountKey = None
    big_blind_ante: AmountKey = None
    posts: Any = None  # by the name of each seat that has joined, and posts out of turn
    rake_before_flop: Annotated[bool, read_by(as_flag)] = False

    @model_validator(mode="after")
    def _has_a_rake_to_take(self) -> "PreflopKeys":
        if self.rake_before_flop and self.rake is None:
            raise SpotKeyError(
                ("rake_before_flop",), 'There is no rake. Add one, like rake = "5%".'
            )
        return self

    @model_validator(mode="after")
    def _has_one_kind_of_betting(self) -> "PreflopKeys":
        if not self.push_fold and self.preflop is None:
            message = 'Nobody can raise. Give [preflop] an open = "2.5bb", or say push_fold = true.'
            warnings.warn(message, CounterplayWarning, stacklevel=2)
        given = self.model_fields_set
        of_menus = given & {
            "preflop",
            *STREETS,
            *_OF_THE_CALLS,
            "after_raise",
            "buckets",
            "bucketing",
        }
        if self.push_fold and of_menus:
            raise SpotKeyError((min(of_menus),), "With push_fold, each seat goes all in or folds.")
        if earlier := given & {"aggressor", "raised"}:
            raise SpotKeyError((min(earlier),), "This is for a spot that has a board.")
        return self


class PostflopKeys(TableKeys):
    """The keys of a spot that has a board."""

    board: Annotated[list[int], read_by(as_board)]
    pot: Annotated[Fraction, read_by(partial(as_amount, positive=True))]
    can_win: Any = None  # of the pot, by the name of each seat that is all in
    ranges: Any


def check_keys(spec: Mapping[str, Any]) -> PreflopKeys | PostflopKeys:
    """Check a spot's own keys, and name the first that is wrong."""
    keys = lowered(spec)
    if "board" in keys or ("pot" in keys and "blinds" not in keys):
        return checked(PostflopKeys, spec)
    if "pot" in keys:
        raise SpotKeyError(("pot",), "Before the flop, the blinds and antes make the pot.")
    preflop = lowered(keys.get("preflop"))
    moved = {key: preflop.pop(key) for key in _OF_THE_CALLS if key in preflop}
    if twice := moved.keys() & keys.keys():
        raise SpotKeyError(("preflop", min(twice)), "It is given twice, here and at the top.")
    return checked(PreflopKeys, keys | moved | {"preflop": preflop} if moved else spec)


def in_order_of_action(spec: Mapping[str, Any]) -> Mapping[str, Any]:
    """After the flop, put seats with the names of positions in the order in which those act.

    Any other names act in the order of `[ranges]`. So do two blinds: heads-up, `sb` has the button.
    """
    keys = lowered(spec)
    ranges = keys.get("ranges")
    names = list(lowered(ranges))
    if "board" not in keys or keys.get("rules") == "pokerkit" or set(names) == {"sb", "bb"}:
        return spec
    if not names or not set(names) <= set(POSITIONS) or len(names) < len(ranges or ()):
        return spec
    order = sorted(range(len(names)), key=lambda seat: _AFTER_THE_FLOP.index(names[seat]))
    moved: dict[str, Any] = {"ranges": {names[n]: lowered(ranges)[names[n]] for n in order}}
    if len(stacks := listed(keys.get("stack"))) == len(names):
        moved["stack"] = [stacks[seat] for seat in order]
    if len(bounties := listed((icm := lowered(keys.get("icm"))).get("bounties"))) == len(names):
        moved["icm"] = icm | {"bounties": [bounties[seat] for seat in order]}
    return {key: moved.get(str(key).lower(), value) for key, value in spec.items()}


def with_roles(spec: Mapping[str, Any]) -> dict[str, Any]:
    """Call two seats after the flop oop and ip, so that spots compare whatever their names."""
    spec = in_order_of_action(spec)
    names = tuple(lowered(lowered(spec).get("ranges")))
    if "board" not in lowered(spec) or len(names) != 2 or set(names) & set(ROLES):
        return dict(spec)
    roles = dict(zip(names, ROLES, strict=True))
    return {
        key: {roles.get(name, name): part for name, part in lowered(value).items()}
        if str(key).lower() in ("ranges", *STREETS) and isinstance(value, Mapping)
        else value
        for key, value in spec.items()
    }


def seats_of(keys: PreflopKeys | PostflopKeys) -> Seats:
    """Name the seats, and check that the other keys count as many."""
    if isinstance(keys, PostflopKeys):
        seats = Seats(_names_in(subtable(keys.ranges, "ranges")))
        if keys.seats not in (None, len(seats.names)):
            raise SpotKeyError(
                ("seats",), f"There are ranges for {len(seats.names)} seats. Give one for each."
            )
    elif keys.seats is None and len(keys.stack) == 1:
        raise SpotKeyError((), "The key 'seats' is missing.")
    else:
        seats = Seats(POSITIONS[-(keys.seats or len(keys.stack)) :], oop=1)
    if len(keys.stack) not in (1, len(seats.names)):
        names = ", ".join(seats.names)
        raise SpotKeyError(("stack",), f"Give one stack, or one for each of {names}.")
    return seats


def _names_in(ranges: Mapping[str, Any]) -> tuple[str, ...]:
    # A key that is typed below `[ranges]` lands in that table, and must not pass for a seat.
    keys = {*PreflopKeys.model_fields, *PostflopKeys.model_fields, *StreetMenus.model_fields}
    for name in ranges:
        if name in {*keys, "raise"} or not _SEAT_NAME.fullmatch(name):
            raise SpotKeyError(
                ("ranges", shorten(name, 40)),
                "This is no name for a seat. A key of the whole spot goes above [ranges].",
            )
    if len(ranges) > MOST_SEATS:
        raise SpotKeyError(("ranges",), f"There can be at most {MOST_SEATS} seats.")
    if len(ranges) > 2 or (len(ranges) == 2 and not ranges.keys() & ROLES):
        return tuple(ranges)
    if strange := ranges.keys() - ROLES:
        raise SpotKeyError(("ranges", min(strange)), unknown("seat", min(strange), ROLES))
    if missing := [role for role in ROLES if role not in ranges]:
        raise SpotKeyError(("ranges",), f"The key {missing[0]!r} is missing.")
    return ROLES


def ranges_of(keys: TableKeys, seats: Seats, board: list[int]) -> Floats:
    """[seats, 1326] read the ranges, without what the board blocks. The default is all hands."""
    ranges = np.ones((len(seats.names), len(HANDS))) * ~HOLDS[board].any(axis=0)
    given = set()
    for name, own in subtable(keys.ranges, "ranges").items():
        with at_key("ranges", shorten(name, 40)):
            if (seat := seats.named(name)) in given:
                raise CounterplayError("This seat is given twice.")
            given.add(seat)
            ranges[seat] *= read_range(own)
            if not ranges[seat].any():
                raise CounterplayError(f"The range is empty on the board {name_cards(board)}.")
    return ranges


def bounties_of(keys: TableKeys, seats: Seats) -> list[float]:
    """Read each seat's bounty: from one for all, a list, or a table by seat. None gives none."""
    if keys.icm is None or (given := keys.icm.bounties) is None:
        return []
    with at_key("icm", "bounties"):
        if isinstance(given, Mapping):
            by_seat = {seats.named(str(name)): amount for name, amount in given.items()}
            given = [by_seat[seat] for seat in sorted(by_seat)] if len(by_seat) > 1 else []
        if len(amounts := _amounts(given, positive=False)) not in (1, len(seats.names)):
            raise CounterplayError(f"Give one bounty, or one for each of {', '.join(seats.names)}.")
        return amounts * (len(seats.names) // len(amounts))


def posts_of(keys: PreflopKeys, seats: Seats) -> dict[int, Fraction]:
    """Read what seats post out of turn. It counts towards their call."""
    posts = {}
    for name, amount in subtable(keys.posts, "posts").items():
        with at_key("posts", shorten(name, 40)):
            seat = seats.named(name)
            posts[seat] = as_amount(amount, positive=True)
            if not len(keys.blinds) - 2 <= seat < len(seats.names) - 2:
                raise CounterplayError("This seat has a blind or a straddle already.")
            if posts[seat] > keys.blinds[1]:
                raise CounterplayError("A post is at most the big blind. Straddles go in `blinds`.")
    return posts


def claims_of(keys: TableKeys, seats: Seats, stacks: list[Fraction]) -> dict[int, Fraction]:
    """Read how much of the pot the seats can win that are all in from the start, where given."""
    if not isinstance(keys, PostflopKeys):
        return {}
    claims = {}
    for name, amount in subtable(keys.can_win, "can_win").items():
        with at_key("can_win", shorten(name, 40)):
            seat = seats.named(name)
            claims[seat] = as_amount(amount, positive=True)
            if stacks[seat]:
                raise CounterplayError("This is for a seat that is all in, with a stack of 0.")
            if claims[seat] > keys.pot:
                raise CounterplayError("That is more than the pot, which has all side pots in it.")
    return claims


def menus_in(spec: Mapping[str, Any]) -> dict[str, Any]:
    """Take the keys of the betting after the flop from a spot's, with None for those it lacks."""
    given = plain_data(spec)
    known = {*PreflopKeys.model_fields, *PostflopKeys.model_fields}
    if strange := given.keys() - known:
        raise SpotKeyError(
            (shorten(min(strange), 40),), unknown("key", min(strange), sorted(known))
        )
    wanted = MenuKeys.model_fields.keys() - {"aggressor", "raised"}
    menus = {key: value for key, value in given.items() if key in wanted}
    if not menus.keys() & STREETS:
        raise SpotKeyError((), "It has no [flop], [turn] or [river], and so no menus.")
    checked(MenuKeys, menus)
    return dict.fromkeys(sorted(wanted - {"chip", "min_bet"})) | menus
