"""Carry a table's menus and terms over to a spot that starts on a later street."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import (
    FLOP,
    NOBODY,
    POSITIONS,
    BettingRules,
    HandState,
    seats_in_hand,
)
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.key_values import lowered
from counterplay.poker.table.menus import MenuKeys, Menus, aggressor_after, is_raise
from counterplay.poker.table.poker_table import PokerTable
from counterplay.poker.table.side_pots import share_out
from counterplay.poker.table.sizes import NUMBER
from counterplay.poker.table.table_keys import TableKeys

_OF_EARLIER_STREETS = {"add", "remove", "aggressor", "raised"}


class TableNow(NamedTuple):
    """A hand at the start of a later street."""

    line: HandLine
    names: tuple[str, ...]
    chip: Fraction  # of the line's rules
    leaving: int = 0  # a bit for each seat that is left out, since it folds on this street

    @property
    def rules(self) -> BettingRules:
        """Those of the hand."""
        return self.line.rules

    @property
    def state(self) -> HandState:
        """Where its betting stands."""
        return self.line.state._replace(folded=self.line.state.folded | self.leaving)

    @property
    def seats(self) -> list[int]:
        """Those who are left, in their order of action."""
        first = self.rules.later_first_seat
        return sorted(seats_in_hand(self.state), key=lambda seat: (seat - first) % len(self.names))

    @property
    def left(self) -> list[str]:
        """Their names."""
        return [self.names[seat] for seat in self.seats]

    def behind(self, seat: int) -> float:
        """Give a seat's stack."""
        return float((self.rules.stacks[seat] - self.state.put_in[seat]) * self.chip)


def street_keys(table: PokerTable, now: TableNow, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Give all keys of the new spot but its board and ranges. `changes` replace some of them."""
    amounts: dict[str, Any] = {
        "pot": float((now.rules.pot + sum(now.state.put_in)) * now.chip),
        "stack": list(map(now.behind, now.seats)),
    }
    if claims := _side_pots(table, now):
        amounts["can_win"] = claims
    given = {**table.spec, **changes}
    menus = {
        key: _menus_for(given[key], now)
        for key in (*STREETS, "after_raise")
        if given.get(key) is not None
    }
    spec = amounts | _terms(now, table) | {**changes, **menus}
    spec |= _past(table, now, menus)
    over = STREETS[: now.state.street - FLOP]
    return {key: value for key, value in spec.items() if key not in over and value is not None}


def _side_pots(table: PokerTable, now: TableNow) -> dict[str, float]:
    """Give how much of the pot each seat can win that is all in for less than others have paid."""
    rules = now.rules
    claims = {}
    for seat in now.seats:
        best = [int(other == seat) for other in range(len(now.names))]
        won = [0.0] * len(best)
        share_out(rules, now.state, best, won)
        beyond_reach = table.rules.pot - table.claims[seat]  # of a seat that began all in
        if not now.behind(seat) and won[seat] - beyond_reach < rules.pot + sum(now.state.put_in):
            claims[now.names[seat]] = float(Fraction(won[seat] - beyond_reach) * now.chip)
    return claims


def _past(table: PokerTable, now: TableNow, menus: Mapping[str, Any]) -> dict[str, Any]:
    """Give what the earlier streets mean for those of the menus to come that ask."""
    moves = list(zip(now.line.states, now.line.actions, strict=False))
    aggressor = NOBODY
    for state, action in moves:
        aggressor = aggressor_after(now.rules, state, action, aggressor)
    street = lowered(menus.get(STREETS[now.state.street - FLOP]))
    keys: dict[str, Any] = {}
    if aggressor != NOBODY and any("donk" in lowered(own) for own in (street, *street.values())):
        keys["aggressor"] = now.names[aggressor]
    if "after_raise" in menus and (table.keys.raised or any(is_raise(*move) for move in moves)):
        keys["raised"] = True
    return keys


def _terms(now: TableNow, table: PokerTable) -> dict[str, Any]:
    """Give the keys that shape sizes and payouts, as they must be from this street on."""
    keys = table.keys
    carried = {*MenuKeys.model_fields, "rake", "rake_cap"} - _OF_EARLIER_STREETS
    terms = {key: value for key, value in table.spec.items() if key in carried}
    terms["chip"] = float(now.chip)
    if big_blind := now.rules.big_blind * now.chip:
        terms["min_bet"] = float(max(keys.min_bet or 0, big_blind))
    if keys.all_in_threshold is not None:
        terms["all_in_threshold"] = _threshold_from_here(now, keys)
        terms["threshold_counts_pot"] = False
    if keys.icm is not None:
        folded = [seat for seat in range(len(now.names)) if seat not in now.seats]
        others = [*keys.icm.others, *map(now.behind, folded)]
        terms["icm"] = {"prizes": keys.icm.prizes, "others": others}
        if bounties := table.own_bounties:
            terms["icm"] |= {
                "bounties": [bounties[seat] for seat in now.seats],
                "other_bounties": float(keys.icm.other_bounties or 0)
                + sum(bounties[s] for s in folded),
                "progressive": keys.icm.progressive,
            }
    if len(now.seats) > 2:
        terms |= {"buckets": keys.buckets, "bucketing": table.spec.get("bucketing")}
    return terms


def _threshold_from_here(now: TableNow, keys: TableKeys) -> str:
    """Give the share of the remaining stack at which a bet becomes an all-in, as it did before."""
    assert keys.all_in_threshold is not None
    earlier = now.state.earlier
    behind = sorted(now.rules.stacks[seat] - earlier for seat in now.seats)[-2]
    counted = earlier + Fraction(now.rules.pot) / 2 * keys.threshold_counts_pot
    share = max((keys.all_in_threshold * (counted + behind) - counted) / behind, Fraction())
    return f"{math.ceil(share * 10**11) / 10**9:.9f}%"


def _menus_for(menu: Any, now: TableNow) -> Any:
    """Leave out the seats that are not in the hand, and give sizes in big blinds as amounts."""
    if isinstance(menu, Mapping):
        gone = {*POSITIONS, *now.names} - set(now.left)
        return {key: _menus_for(own, now) for key, own in menu.items() if key not in gone}
    if not now.rules.big_blind:
        return menu
    return in_other_unit(menu, "bb", "c", float(now.rules.big_blind * now.chip))


def in_other_unit(menu: Any, unit: str, other: str, rate: float) -> Any:
    """Rewrite the sizes that have one unit, in a menu or in a list or table of menus."""
    if isinstance(menu, Mapping):
        return {key: in_other_unit(own, unit, other, rate) for key, own in menu.items()}
    if isinstance(menu, list):
        return [in_other_unit(own, unit, other, rate) for own in menu]
    if not isinstance(menu, str):
        return menu
    return re.sub(
        rf"(?i)({NUMBER})\s*{unit}", lambda size: f"{float(size[1]) * rate:f}{other}", menu
    )


def edits_left(table: PokerTable, line: HandLine) -> dict[str, list[str]]:
    """Give `add` and `remove` for a spot that starts at the end of a table's line."""
    menus = Menus(table.keys, table.seats, table.menus.sizing)
    past = menus.past_of(line)
    menus.follow_edits(line.state, past)

    def in_amounts(word: str) -> str:
        if not word.endswith("bb"):
            return word
        return f"{word[0]}{float(word[1:-2]) * (table.big_blind or 0):f}"

    left: dict[str, list[str]] = {}
    for edit in past.edits:
        if edit in menus.edits.used:
            left.setdefault(edit.key, []).append(" ".join(map(in_amounts, edit.line[past.depth :])))
    return left
