"""A seated spot's rules of betting, and the actions that its keys offer at each decision."""

import math
from dataclasses import dataclass
from fractions import Fraction

from counterplay.errors import unknown
from counterplay.poker.hand_line import PokerNotation
from counterplay.poker.hand_state import (
    CALL,
    FLOP,
    FOLD,
    PREFLOP,
    BettingRules,
    HandState,
    after_the_flop,
    all_in_total,
    before_the_flop,
    can_raise,
    faces_bet,
    passive_actions,
)
from counterplay.poker.lanes.tree_growth import Menus, seats_matching
from counterplay.poker.seats.seat_keys import (
    LaterMenus,
    MultiwayKeys,
    PreflopKeys,
    PreflopMenus,
    menus_of,
    names_of,
)
from counterplay.poker.spots.key_values import SpotKeyError
from counterplay.poker.spots.sizing import Sizing
from counterplay.poker.spots.spot_keys import STREETS, SpotSize

_CHIPS = [Fraction(1, parts) for parts in (1, 100, 1000, 10_000, 1_000_000)]
_MOST_CHIPS = 10**12


@dataclass(frozen=True)
class _PushOrFoldNotation(PokerNotation):
    """There is one way to play on, so `a` and `c` both mean it."""

    def action_of(self, state: HandState, word: str) -> int | None:
        if word in ("a", "c") and state.player >= 0:
            return _push(self.rules, state)
        return super().action_of(state, word)


def _push(rules: BettingRules, state: HandState) -> int:
    return all_in_total(rules, state) if can_raise(rules, state) else CALL


class SeatMenus(Menus):
    """Amounts are counted in the spot's `chip`."""

    def __init__(self, keys: PreflopKeys | MultiwayKeys) -> None:
        self.keys = keys
        self.names = names_of(keys)
        self.stacks = keys.stack * (len(self.names) // len(keys.stack))
        self.board = keys.board if isinstance(keys, MultiwayKeys) else []
        self.chip = _chip_of(keys)
        self.rules = self._rules()
        self._sizing = Sizing(keys, self.rules, self.chip)
        self.remarks = self._sizing.remarks
        self.pushes_or_folds = isinstance(keys, PreflopKeys) and keys.push_fold
        notation = _PushOrFoldNotation if self.pushes_or_folds else PokerNotation
        self.notation = notation(self.rules, self.chip, total_of=self._sizing.total_of)

        self._later = [menus_of(LaterMenus, getattr(keys, s), s, self.names) for s in STREETS]
        self.by_seat = any(menus != street[0] for street in self._later for menus in street)
        to_come = [menus for street in self._later[self.rules.first_street :] for menus in street]
        adds_bets = keys.add_all_in is not None and not self.pushes_or_folds
        self.bets_later = any(menus.bet or adds_bets for menus in to_come)
        if isinstance(keys, PreflopKeys):
            self._preflop = menus_of(PreflopMenus, keys.preflop, "preflop", self.names)
            for name in set(keys.limp) - set(self.names):
                raise SpotKeyError(("limp",), unknown("seat", name, self.names))

    def _rules(self) -> BettingRules:
        keys = self.keys
        stacks = [int(stack / self.chip) for stack in self.stacks]
        as_pokerkit = keys.rules == "pokerkit"
        if isinstance(keys, MultiwayKeys):
            street = FLOP + len(keys.board) - 3
            least_bet = 1 if as_pokerkit else max(math.ceil((keys.min_bet or 0) / self.chip), 1)
            return after_the_flop(stacks, int(keys.pot / self.chip), street, least_bet, as_pokerkit)
        if len(keys.blinds) > len(stacks):
            raise SpotKeyError(("blinds",), "A straddle needs three seats or more.")
        blinds = [int(blind / self.chip) for blind in keys.blinds]
        ante, big_blind_ante = (int((a or 0) / self.chip) for a in (keys.ante, keys.big_blind_ante))
        return before_the_flop(stacks, blinds, ante, big_blind_ante, as_pokerkit=as_pokerkit)

    def actions(self, state: HandState) -> list[int]:
        if self.pushes_or_folds:
            return sorted({FOLD if faces_bet(state) else CALL, _push(self.rules, state)})
        raises = []
        if can_raise(self.rules, state):
            raises = sorted(self._sizing.raises(state, *self._sizes(state)))
        # `callers` never leaves a seat that faces a raise with nothing but a fold.
        calls = self._may_call(state) or (state.raises > 0 and not raises)
        return [*(passive_actions(state) if calls else [FOLD]), *raises]

    def _may_call(self, state: HandState) -> bool:
        keys = self.keys
        if state.street != PREFLOP or not isinstance(keys, PreflopKeys) or not faces_bet(state):
            return True
        if all_in_total(self.rules, state) <= state.faced:  # the call leaves nothing to bet
            return True
        callers = seats_matching(state) - (state.raises > 0)
        if not state.raises and not callers:
            return self.names[state.player] in keys.limp
        return callers < keys.callers

    def _sizes(self, state: HandState) -> tuple[list[SpotSize], int | None]:
        """Give the menu of the seat to act, and its cap."""
        if state.street == PREFLOP:
            first = self._preflop[state.player]
            levels = [first.open or [], *(first.raises or [[]])]
            return levels[min(state.raises, len(levels) - 1)], first.cap
        later = self._later[state.street - FLOP][state.player]
        if state.raises == 2 and later.three_bet is False:
            return [], later.cap
        return (later.raises if state.faced else later.bet) or [], later.cap


def _chip_of(keys: PreflopKeys | MultiwayKeys) -> Fraction:
    """Give the spot's own chip, or the largest usual one of which all amounts are multiples."""
    if isinstance(keys, MultiwayKeys):
        amounts = [*keys.stack, keys.pot]
    else:
        amounts = [
            *keys.stack,
            *keys.blinds,
            keys.ante or Fraction(),
            keys.big_blind_ante or Fraction(),
        ]
    for chip in [keys.chip] if keys.chip else _CHIPS:
        if not any(amount % chip for amount in amounts) and max(amounts) / chip <= _MOST_CHIPS:
            return chip
    raise SpotKeyError(
        ("chip",) if keys.chip else (),
        "The stacks, blinds, antes and pot must be whole numbers of the smallest chip, and at most "
        f"{_MOST_CHIPS:.0e} of them. Round them, or set `chip`.",
    )
