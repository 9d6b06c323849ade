"""Carry a seated spot's menus and terms over to a spot that starts on a later street."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from counterplay.poker.hand_state import FLOP, BettingRules, HandState, seats_in_hand
from counterplay.poker.seats.seat_keys import SeatedKeys
from counterplay.poker.sizes import NUMBER
from counterplay.poker.spots.boards import PLAYERS
from counterplay.poker.spots.spot_keys import STREETS, TreeKeys


class TableNow(NamedTuple):
    """A table at the start of a street: the seated spot's own, or that of a real hand."""

    rules: BettingRules
    state: HandState
    names: tuple[str, ...]
    chip: Fraction  # of the rules, in the new spot's units
    scale: Fraction = Fraction(1)  # the new spot's units in one of the old

    @property
    def seats(self) -> list[int]:
        """Those who are left, in their order of action."""
        first = self.rules.later_first_seat
        return sorted(seats_in_hand(self.state), key=lambda seat: (seat - first) % len(self.names))

    @property
    def new_names(self) -> dict[str, str]:
        """What the new spot calls each of them."""
        old = [self.names[seat] for seat in self.seats]
        return dict(zip(old, PLAYERS if len(old) == 2 else old, strict=True))

    def behind(self, seat: int) -> float:
        """Give a seat's stack."""
        return float((self.rules.stacks[seat] - self.state.put_in[seat]) * self.chip)


def street_keys(
    table: TableNow, keys: SeatedKeys, old: Mapping[str, Any], changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Give all keys of the new spot but its board and ranges. `keys` is `old`, checked."""
    street = table.state.street - FLOP
    amounts = {
        "pot": float((table.rules.pot + sum(table.state.put_in)) * table.chip),
        "stack": list(map(table.behind, table.seats)),
    }
    menus = {
        name: _menus_for(menu, table)
        for name in STREETS[street:]
        if (menu := {**old, **changes}.get(name)) is not None
    }
    spec = amounts | _terms(table, keys, old) | dict(changes) | menus
    return {key: value for key, value in spec.items() if key not in STREETS[:street]}


def _terms(table: TableNow, keys: SeatedKeys, old: Mapping[str, Any]) -> dict[str, Any]:
    """Give the keys that shape sizes and payouts, as they must be from this street on."""
    terms = {key: value for key, value in old.items() if key in TreeKeys.model_fields}
    terms["chip"] = float(table.chip)
    if big_blind := table.rules.big_blind * table.chip:
        terms["min_bet"] = float(max((keys.min_bet or 0) * table.scale, big_blind))
    if keys.rake_cap is not None and table.scale != 1:
        terms["rake_cap"] = float(keys.rake_cap * table.scale)
    if keys.all_in_threshold is not None:
        terms["all_in_threshold"] = _threshold_from_here(table, keys)
        terms["threshold_counts_pot"] = False
    if keys.icm is not None:
        folded = [seat for seat in range(len(table.names)) if seat not in table.seats]
        others = [stack * float(table.scale) for stack in keys.icm.others]
        terms["icm"] = {"prizes": keys.icm.prizes, "others": [*others, *map(table.behind, folded)]}
    if len(table.seats) > 2:
        terms["buckets"] = keys.buckets
    return terms


def _threshold_from_here(table: TableNow, keys: SeatedKeys) -> str:
    """Give the share of the remaining stack at which a bet becomes an all-in, as it did before."""
    assert keys.all_in_threshold is not None
    earlier = table.state.earlier
    behind = sorted(table.rules.stacks[seat] - earlier for seat in table.seats)[-2]
    counted = earlier + Fraction(table.rules.pot) / 2 * keys.threshold_counts_pot
    share = max((keys.all_in_threshold * (counted + behind) - counted) / behind, Fraction())
    return f"{math.ceil(share * 10**11) / 10**9:.9f}%"


def _menus_for(menu: Any, table: TableNow) -> Any:
    """Rename a street's seats, leave out those that have folded, and convert sizes to chips."""
    names = table.new_names
    if isinstance(menu, Mapping):
        return {
            names.get(key, key): _menus_for(value, table)
            for key, value in menu.items()
            if key in names or key in names.values() or not isinstance(value, Mapping)
        }
    if isinstance(menu, list):
        return [_menus_for(value, table) for value in menu]
    if not isinstance(menu, str) or not table.rules.big_blind:
        return menu
    units = {"bb": table.rules.big_blind * table.chip, "c": table.scale}
    return re.sub(
        rf"(?i)({NUMBER})\s*(bb|c)" if table.scale != 1 else rf"(?i)({NUMBER})\s*(bb)",
        lambda size: f"{float(size[1]) * float(units[size[2].lower()]):f}c",
        menu,
    )
