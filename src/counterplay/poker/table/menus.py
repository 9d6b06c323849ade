"""A spot's keys of betting, and the actions that they offer. Every tree is grown from these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from counterplay.errors import CounterplayError
from counterplay.poker.table.edits import Edit, Edits
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import (
    CALL,
    FLOP,
    FOLD,
    MOST_SEATS,
    NOBODY,
    PREFLOP,
    BettingRules,
    HandState,
    after,
    all_in_total,
    callers_of,
    can_raise,
    faces_bet,
    is_over,
    passive_actions,
)
from counterplay.poker.table.key_types import (
    STREETS,
    AllInWithin,
    Bets,
    Cap,
    Lines,
    Raises,
    SpotSize,
    as_sizes,
)
from counterplay.poker.table.key_values import (
    Keys,
    KeyTable,
    SpotKeyError,
    as_flag,
    as_text,
    at_key,
    checked,
    count_from,
    listed,
    lowered,
    read_by,
    subtable,
)
from counterplay.poker.table.seats import Seats
from counterplay.poker.table.sizes import Size
from counterplay.poker.table.sizing import Sizing, SizingKeys
from counterplay.text import shorten


class SizeKeys(KeyTable):
    """The menus of bets and of raises."""

    bet: Bets = None
    raises: Raises = Field(None, alias="raise")


def _levels(value: object) -> list[list[SpotSize]]:
    if len(levels := listed(value)) > 30:
        raise CounterplayError("There can be menus for at most 30 raises.")
    return [as_sizes(menu, raising=True) for menu in levels]


class PreflopMenus(KeyTable):
    """One seat's raises before the flop."""

    open: Raises = None
    raises: Annotated[list[list[SpotSize]] | None, read_by(_levels)] = Field(None, alias="raise")
    cap: Cap = None


class StreetMenus(SizeKeys):
    """One seat's bets and raises on a street after the first cards have come."""

    donk: Bets = None
    cap: Cap = None
    three_bet: Annotated[bool | None, read_by(as_flag)] = None


class MenuKeys(SizingKeys):
    """All that menus are made from after the flop. Tables that name seats are checked later."""

    flop: Any = None
    turn: Any = None
    river: Any = None
    after_raise: SizeKeys | None = None
    add: Lines = Field(default_factory=list)
    remove: Lines = Field(default_factory=list)
    # What `donk` and `after_raise` need to know of the streets before the spot.
    aggressor: Annotated[str | None, read_by(as_text)] = None
    raised: Annotated[bool, read_by(as_flag)] = False


def _seat_names(value: object) -> list[str]:
    return as_text(value).lower().replace(",", " ").split()


class PreflopMenuKeys(MenuKeys):
    """All that menus are made from, before the flop too."""

    preflop: Any = None
    limp: Annotated[list[str], read_by(_seat_names)] = Field(default_factory=lambda: ["sb"])
    callers: Annotated[int, count_from(0, MOST_SEATS - 1)] = 2
    push_fold: Annotated[bool, read_by(as_flag)] = False


def menus_of(kind: type[Keys], given: object, street: str, seats: Seats) -> list[Keys]:
    """Give each seat's menus on a street: the street's, under those of the seat's own table."""
    table = subtable(given, street)
    own: dict[int, Keys] = {}
    for name in [name for name, value in table.items() if isinstance(value, Mapping)]:
        with at_key(street, shorten(name, 40)):
            if (seat := seats.named(name)) in own:
                raise CounterplayError("This seat is given twice.")
        own[seat] = checked(kind, table.pop(name), (street, name))
    shared = checked(kind, table, (street,))
    return [
        shared.model_copy(update={k: v for k, v in own.get(seat, ()) if v is not None})
        for seat in range(len(seats.names))
    ]


class Past(NamedTuple):
    """What menus depend on beside the state. Only what is used is kept, so that nodes merge."""

    aggressor: int = NOBODY  # who made the last bet, if they have chips and have not checked since
    raised: bool = False  # a bet or raise, on any street
    depth: int = 0  # the actions so far, while there are `edits`
    edits: tuple[Edit, ...] = ()  # those whose lines lead here


NO_PAST = Past()
Moves = Callable[[HandState, Past], Mapping[int, Past]]  # each action, with the past after it


def aggressor_after(rules: BettingRules, state: HandState, action: int, aggressor: int) -> int:
    """Give the seat into which a bet is a donk, after one more action."""
    if action > CALL:
        return state.player if state.earlier + action < rules.stacks[state.player] else NOBODY
    return NOBODY if state.player == aggressor else aggressor


def is_raise(state: HandState, action: int) -> bool:
    """Tell whether an action brings in `after_raise`. Opening before the flop does not."""
    return action > CALL and state.raises > 0


@dataclass(frozen=True)
class _PushOrFoldNotation(PokerNotation):
    """There is one way to play on, so `a` and `c` both mean it."""

    def action_of(self, state: HandState, word: str) -> int | None:
        if word in ("a", "c") and state.player >= 0:
            return _push(self.rules, state)
        return super().action_of(state, word)


def _push(rules: BettingRules, state: HandState) -> int:
    return all_in_total(rules, state) if can_raise(rules, state) else CALL


class Menus:
    """Says what each seat may do. Amounts are counted in the `chip` of `sizing`."""

    def __init__(self, keys: MenuKeys, seats: Seats, sizing: Sizing) -> None:
        self.keys = keys
        self.sizing = sizing
        self.rules = rules = sizing.rules
        self.pushes_or_folds = isinstance(keys, PreflopMenuKeys) and keys.push_fold
        notation = _PushOrFoldNotation if self.pushes_or_folds else PokerNotation
        self.notation = notation(rules, sizing.chip, total_of=sizing.total_of)
        self.edits = Edits(keys.add, keys.remove, self.notation)

        self._streets = [menus_of(StreetMenus, getattr(keys, s), s, seats) for s in STREETS]
        self._donks = any(own.donk is not None for street in self._streets for own in street)
        last = (rules.later_first_seat - 1) % len(seats.names)
        for street in STREETS:
            for name, own in lowered(getattr(keys, street)).items():
                if "donk" in lowered(own) and seats.named(name) == last:
                    raise SpotKeyError((street, name, "donk"), "The last to act cannot donk.")

        if isinstance(keys, PreflopMenuKeys):
            self._preflop = menus_of(PreflopMenus, keys.preflop, "preflop", seats)
            self._callers = keys.callers
            with at_key("limp"):
                self._limpers = set(map(seats.named, keys.limp))

        with at_key("aggressor"):
            aggressor = NOBODY if keys.aggressor is None else seats.named(keys.aggressor)
        self.first_past = Past(aggressor, keys.raised, 0, self.edits.all)

    @property
    def by_seat(self) -> bool:
        """Whether it matters after the flop which seat acts."""
        differ = any(own != street[0] for street in self._streets for own in street)
        return differ or self._donks or bool(self.edits.all)

    def bets_after(self, state: HandState, past: Past) -> bool:
        """Tell whether anyone can bet on a street after that of a state."""
        later = [own for street in self._streets[state.street :] for own in street]
        adds_all_ins = self.keys.add_all_in is not None and not self.pushes_or_folds
        self.follow_edits(state, past)
        by_menu = any(own.bet or own.donk or adds_all_ins for own in later)
        return by_menu or self.edits.last_street > state.street

    def follow_edits(self, state: HandState, past: Past) -> None:
        """Go down the lines of the edits, so that they know whether they are used."""
        pending = {(state, past)}
        while pending:
            pending = {
                (after(self.rules, state, action), later)
                for state, past in pending
                if past.edits and not is_over(state)
                for action, later in self.moves(state, past).items()
            }

    def moves(self, state: HandState, past: Past) -> dict[int, Past]:
        """Give each action in rising order, with the past after it."""
        return {action: self.remember(state, past, action) for action in self.actions(state, past)}

    def actions(self, state: HandState, past: Past = NO_PAST) -> list[int]:
        """List the actions in rising order."""
        actions = self._by_the_menu(state, past)
        for edit in past.edits:
            if len(edit.line) == past.depth + 1:
                actions = self.edits.applied(edit, state, actions)
        return sorted(actions)

    def size_of(self, state: HandState, past: Past, total: int) -> Size:
        """Give the size that a raise of the menu stands for, in any other state too."""
        return self.sizing.size_of(state, self._sizes(state, past)[0], total)

    def remember(self, state: HandState, past: Past, action: int) -> Past:
        """Give the past after an action."""
        aggressor = NOBODY
        if self._donks:
            aggressor = aggressor_after(self.rules, state, action, past.aggressor)
        raises = is_raise(state, action) and self.keys.after_raise is not None
        edits = tuple(
            edit
            for edit in past.edits
            if len(edit.line) > past.depth + 1
            and self.edits.means(edit.line[past.depth], state, action)
        )
        return Past(aggressor, past.raised or raises, past.depth + 1 if edits else 0, edits)

    def past_of(self, line: HandLine) -> Past:
        """Give the past at the end of a line."""
        past = self.first_past
        for state, action in zip(line.states, line.actions, strict=False):
            past = self.remember(state, past, action)
        return past

    def _by_the_menu(self, state: HandState, past: Past) -> set[int]:
        if self.pushes_or_folds:
            return {FOLD if faces_bet(state) else CALL, _push(self.rules, state)}
        raises = []
        if can_raise(self.rules, state) and not self._bars_three_bet(state):
            raises = self.sizing.raises(state, *self._sizes(state, past))
        # `callers` never leaves a seat that faces a raise with nothing but a fold.
        if self._may_call(state) or (state.raises > 0 and not raises):
            return {*passive_actions(state), *raises}
        return {FOLD, *raises}

    def _bars_three_bet(self, state: HandState) -> bool:
        """Tell whether not even `add_all_in` counts. It did in the tables that format 3 stored."""
        if state.street == PREFLOP or state.raises != 2 or self.rules.as_pokerkit:
            return False
        return self._streets[state.street - FLOP][state.player].three_bet is False

    def _may_call(self, state: HandState) -> bool:
        if state.street != PREFLOP or not faces_bet(state):
            return True
        if all_in_total(self.rules, state) <= state.faced:  # the call leaves nothing to bet
            return True
        callers = callers_of(state)
        if not state.raises and not callers:
            return state.player in self._limpers
        return callers < self._callers

    def _sizes(self, state: HandState, past: Past) -> tuple[list[SpotSize], int | None]:
        """Give the menu of the seat to act, and its cap."""
        if state.street == PREFLOP:
            first = self._preflop[state.player]
            levels = [first.open or [], *(first.raises or [[]])]
            return levels[min(state.raises, len(levels) - 1)], first.cap

        own = self._streets[state.street - FLOP][state.player]
        if state.raises == 2 and own.three_bet is False:
            return [], own.cap
        donks = own.donk is not None and past.aggressor not in (NOBODY, state.player)
        sizes = (own.raises if state.faced else own.donk if donks else own.bet) or []
        later = self.keys.after_raise if past.raised else None
        instead = None if later is None else later.raises if state.faced else later.bet
        if sizes and instead is not None:
            sizes = [*instead, *(size for size in sizes if isinstance(size, AllInWithin))]
        return sizes, own.cap
