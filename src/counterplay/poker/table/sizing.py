"""Turn a spot's menus into the totals that it offers at one decision."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Annotated

from counterplay.poker.table.hand_line import PokerNotation, simplest
from counterplay.poker.table.hand_state import (
    OVER,
    BettingRules,
    HandState,
    all_in_total,
    called_pot,
    callers_of,
    own_bet,
    raise_bounds,
)
from counterplay.poker.table.key_types import (
    AllInWithin,
    AmountKey,
    Cap,
    Geometric,
    PerCaller,
    Share,
    SpotSize,
)
from counterplay.poker.table.key_values import (
    KeyTable,
    SpotKeyError,
    as_amount,
    as_flag,
    one_of,
    read_by,
)
from counterplay.poker.table.sizes import (
    ALL_IN,
    BIG_BLINDS,
    CHIPS,
    MULTIPLE,
    PER_CENT,
    Amount,
    Size,
    exact_total,
    sized_raise,
)


class SizingKeys(KeyTable):
    """The keys that say how sizes become bets."""

    chip: Annotated[Fraction | None, read_by(partial(as_amount, positive=True))] = None
    min_bet: AmountKey = None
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


class Sizing:
    """A spot's rules for rounding, all-ins and caps. Amounts are counted in its `chip`."""

    def __init__(
        self, keys: SizingKeys, rules: BettingRules, chip: Fraction, in_floats: bool = False
    ) -> None:
        """`in_floats` rounds sizes as kernels do, where a half may come out on either side."""
        self._keys = keys
        self.rules = rules
        self.chip = chip
        self.in_floats = in_floats
        self.remarks: dict[str, str] = {}  # the first of each kind, to warn of

    def total_of(self, state: HandState, size: Size) -> int:
        """Give the total that one size comes to."""
        return self._totals(state, [size])[0]

    def raises(self, state: HandState, sizes: list[SpotSize], cap: int | None) -> list[int]:
        """Give a menu's totals, without those that `merge` finds too close to a larger one."""
        if self._keys.add_all_in is not None:
            sizes = [*sizes, AllInWithin(self._keys.add_all_in)]
        totals = self._totals(state, self._capped(state, sizes, cap))
        kept = totals[-1:]
        pot = called_pot(self.rules, state) - state.faced
        for total in reversed(totals[:-1]):
            if (pot + kept[-1]) / (pot + total) >= 1 + (self._keys.merge or 0):
                kept.append(total)
        return kept

    def size_of(self, state: HandState, sizes: list[SpotSize], total: int) -> Size:
        """Give the size of a menu that comes to a total, or else that total's share of the pot."""
        if total == all_in_total(self.rules, state):
            return ALL_IN
        for size in reversed(list(self._plain(state, sizes))):
            if sized_raise(self.rules, state, float(size.amount), size.unit) == total:
                return size
        return Size(100 * (total - state.faced) / called_pot(self.rules, state), PER_CENT)

    def _capped(self, state: HandState, sizes: list[SpotSize], cap: int | None) -> list[SpotSize]:
        keys = self._keys
        cap = keys.cap if cap is None else cap
        if cap is None:
            return sizes
        if keys.at_cap == "all_in" and state.raises == cap - 1:
            return [ALL_IN] if sizes else []
        if state.raises < cap:
            return sizes
        if keys.at_cap == "menu":
            return [size for size in sizes if size == ALL_IN or isinstance(size, AllInWithin)]
        return []

    def _totals(self, state: HandState, sizes: list[SpotSize]) -> list[int]:
        """Round sizes and make them legal, then force them all-in, then drop duplicates."""
        keys = self._keys
        all_in = all_in_total(self.rules, state)
        least, most = (min(bound, all_in) for bound in raise_bounds(self.rules, state))
        if keys.min_bet:
            least = min(max(least, simplest(keys.min_bet / self.chip)), most)
        wanted: dict[int, Amount] = {}  # each total, with the exact size that first gave it
        for size in self._plain(state, sizes):
            exact = exact_total(self.rules, state, *size)
            rounded = round(exact) if keys.halves == "even" else math.floor(exact + Fraction(1, 2))
            total = most if exact >= most else min(max(rounded, least), most)
            within_bounds = min(max(exact, least if least > 1 else 0), most)
            self._check_rounding(state, within_bounds, total, wanted)
            if rounded < least < most and least > 1:
                self._note_too_small(state, exact, total)
        return sorted({most if self._commits(state, total, most) else total for total in wanted})

    def _plain(self, state: HandState, sizes: list[SpotSize]) -> Iterator[Size]:
        """Express each size in per cent of the pot, as a multiple, or in this spot's chips."""
        behind = all_in_total(self.rules, state) - state.faced
        depth = behind / called_pot(self.rules, state)  # in pots
        for size in sizes:
            if isinstance(size, Geometric):
                streets = max((size.streets or OVER - state.street) - max(state.raises - 1, 0), 1)
                share: Amount = depth
                if streets > 1:
                    share = Fraction((float(2 * depth + 1) ** (1 / streets) - 1) / 2)
                yield Size(100 * min(share, size.ceiling or share), PER_CENT)
            elif isinstance(size, PerCaller):
                (alone,) = self._plain(state, [size.alone])
                added = callers_of(state) * self._added_by(state, size.for_each)
                yield Size(exact_total(self.rules, state, *alone) + added, CHIPS)
            elif isinstance(size, AllInWithin):
                yield from [ALL_IN] if depth <= size.pots else []
            elif size.unit == BIG_BLINDS and not self.rules.big_blind:
                if not self._keys.min_bet:
                    message = "A size in bb needs the big blind. Give it as this key."
                    raise SpotKeyError(("min_bet",), message)
                yield Size(size.amount * self._keys.min_bet / self.chip, CHIPS)
            elif size.unit == CHIPS and size != ALL_IN:
                yield Size(size.amount / self.chip, CHIPS)
            elif size.unit == MULTIPLE and self._keys.multiple_of == "raise":
                own = own_bet(state)
                yield Size(own + size.amount * (state.faced - own), CHIPS)
            else:
                yield Size(float(size.amount), size.unit) if self.in_floats else size

    def _added_by(self, state: HandState, size: Size) -> Amount:
        """Give a size as chips to add: a share of the pot, a multiple of the bet, or an amount."""
        if size.unit == MULTIPLE:
            return size.amount * state.faced
        (plain,) = self._plain(state, [size])
        return exact_total(self.rules, state, *plain) - state.faced * (size.unit == PER_CENT)

    def _commits(self, state: HandState, total: int, most: int) -> bool:
        """Tell whether a bet leaves so little that it becomes an all-in."""
        keys = self._keys
        called = called_pot(self.rules, state) + 2 * (total - state.faced)
        if keys.force_all_in is not None and most - total <= Fraction(called) * keys.force_all_in:
            return True
        before: Amount = state.earlier + (self.rules.pot / 2 if keys.threshold_counts_pot else 0)
        if keys.all_in_threshold is None:
            return False
        return before + total > Fraction(before + most) * keys.all_in_threshold

    def _check_rounding(
        self, state: HandState, exact: Amount, total: int, wanted: dict[int, Amount]
    ) -> None:
        other: Amount = wanted.setdefault(total, exact)
        moved = abs(total - exact) > (exact - state.faced) / 10
        if moved or (other != exact and total < all_in_total(self.rules, state)):
            amounts = [exact] if other == exact else [other, exact]
            sizes = " and ".join(f"{float(amount * self.chip):.4g}" for amount in amounts)
            label = PokerNotation(self.rules, self.chip).label(state, total)
            self.remarks.setdefault(
                "merged" if other != exact else "moved",
                f"Rounding turns {sizes} into {label}. A smaller `chip` avoids that.",
            )

    def _note_too_small(self, state: HandState, exact: Amount, total: int) -> None:
        label = PokerNotation(self.rules, self.chip).label(state, total)
        self.remarks.setdefault(
            "too small",
            f"A size of {float(exact * self.chip):.4g} is below the least legal amount, so it is "
            f"moved to {label}.",
        )
