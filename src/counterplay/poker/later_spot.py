"""The spot at the end of a line, with the ranges that a solution brings there.

Where the solution knows real hands, that is the same table with a `start`. Where it has only
buckets, it is a new table for those who are left, from the start of that street. So it is too where
folds on a turn or river leave few enough seats to be solved exactly.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.forms.public.betting_tree import MOST_PLAYERS
from counterplay.jit.kernels import Floats
from counterplay.model.locks import LockRow
from counterplay.model.rows import Layers, profile_of
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.poker_form import PokerForm
from counterplay.poker.reading.lock_rows import NotHeldError
from counterplay.poker.reading.range_figures import warn_if_trace
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.spot import Spot, new_spot, spot_again
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import TURN, is_over, seats_in_hand
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.key_values import plain_data
from counterplay.poker.table.later_table import TableNow, edits_left, street_keys
from counterplay.poker.table.line_words import ANY_CARD

_LEAST_WEIGHT = 1e-7  # of a hand that does not get there, so that it still learns what to do
_TRACE_ON_A_NEW_STREET = 1e-3  # of the likeliest hand; less is what early iterations have left


class LaterSpot(NamedTuple):
    """The keys of a spot, without a board if its line has not given one."""

    name: str
    spec: dict[str, Any]
    locks: Sequence[LockRow] = ()  # of the earlier spot, which may not all fit
    is_changed: bool = True  # so that there may be something new to warn of

    def game(self) -> Spot:
        """Build the spot."""
        if "board" not in self.spec and "blinds" not in self.spec:
            raise CounterplayError(
                "Add the cards of the next street to the line. For many boards, there is batch."
            )
        return (new_spot if self.is_changed else spot_again)(self.spec, self.name)

    def locks_within(self, part: Spot) -> Layers:
        """Give the earlier spot's locks that lie within this one."""
        return profile_of(self._rows_within(part.form))

    def _rows_within(self, form: PokerForm) -> Iterator[LockRow]:
        """Rows with more cards come later, since the start's cards no longer tell them apart."""
        opening = form.lines.opening
        rows = sorted(self.locks, key=lambda row: -row.name.count(ANY_CARD))
        for player, name, row, layer in rows:
            assert isinstance(row, dict)
            hands, *words = name.split()
            if len(words) < len(opening) or any(
                a.lower() not in (b.lower(), ANY_CARD) for a, b in zip(words, opening, strict=False)
            ):
                continue
            played = {action: share for action, share in row.items() if share} or row
            whole = " ".join([hands, *opening, *words[len(opening) :]])
            try:
                if self.is_changed or ANY_CARD in words[: len(opening)]:
                    form.placed(form.infosets, {player: {whole: played}})
                yield LockRow(player, whole, played, layer)
            except NotHeldError:
                pass
            except CounterplayError:
                message = f"The lock {name!r} does not fit the changed tree, and is left out."
                warnings.warn(message, CounterplayWarning, stacklevel=2)


def later_spot(solution: PokerSolution, line: HandLine, changes: Mapping[str, Any]) -> LaterSpot:
    """Give the spot at the end of a line of the solution's tree, with some keys changed.

    The line must not go on into a street that is played by buckets.
    """
    if solution.is_bucketed(line) or _has_thinned_out(solution, line):
        _check_goes_on(solution, line)
        return _for_those_left(solution, line, plain_data(changes))
    return with_a_start(solution, line, changes)


def _check_goes_on(solution: PokerSolution, line: HandLine) -> None:
    if is_over(line.state):
        raise CounterplayError(f"Nobody acts after {line.text}, so there is nothing to solve.")
    if solution.table.rules.limit:
        raise CounterplayError("A spot is no-limit, so none follows from limit hold'em.")


def _has_thinned_out(solution: PokerSolution, line: HandLine) -> bool:
    """Tell whether the others play the same street without those who have folded, and exactly.

    They do not if one of those has put chips in on it. Locks name the moves of all, and keep them.
    """
    state = line.state
    seats = range(len(state.put_in))
    left = seats_in_hand(state)
    has_paid = any(state.put_in[seat] > state.earlier for seat in seats if seat not in left)
    is_few = len(left) <= MOST_PLAYERS < len(seats) and state.street >= TURN
    return is_few and not has_paid and not solution.locks


def with_a_start(solution: PokerSolution, line: HandLine, changes: Mapping[str, Any]) -> LaterSpot:
    """Give the same table from the end of a line on, so that its lines keep their words."""
    _check_goes_on(solution, line)
    table = solution.table
    here = solution.ranges(line)
    name = f"{solution.form.name.partition(' from ')[0]} from {line.text or 'the start'}"
    ranges = {}
    for seat, dealt, own in zip(table.names, here.dealt, here.arrivals, strict=True):
        weights = own.supposed
        if warn_if_trace(own.reach, seat):
            weights = weights / weights.max()
            name = f"{name}, where {seat} hardly comes"
        ranges[seat] = np.maximum(weights, _LEAST_WEIGHT * weights.max() * (dealt > 0)).tolist()
    spec = table.spec | {"start": line.text, "ranges": ranges} | plain_data(changes)
    locks = solution.locks.shorthand if solution.locks else ()
    return LaterSpot(name, {k: v for k, v in spec.items() if v is not None}, locks, bool(changes))


def _for_those_left(solution: PokerSolution, line: HandLine, changes: dict[str, Any]) -> LaterSpot:
    table = solution.table
    before = [state.street for state in line.states].index(line.state.street)
    now = TableNow(line.up_to(before), table.names, table.chip, leaving=line.state.folded)
    moves = zip(line.states[before:], line.actions[before:], strict=False)
    start = " ".join(table.notation.label(*move) for move in moves if move[0].player in now.seats)
    here = solution.ranges(line)
    if here.status != "solved":
        message = f"The line {line.text} is {here.status}, so its ranges are only a supposition."
        warnings.warn(message, CounterplayWarning, stacklevel=3)
    rows = solution.locks.shorthand if solution.locks else ()
    if any(set(row.name.split()) & set(STREETS) for row in rows):
        message = "The locks of later streets are for buckets, and are left out."
        warnings.warn(message, CounterplayWarning, stacklevel=3)

    ranges = [without_traces(here.supposed[seat]).tolist() for seat in now.seats]
    spec: dict[str, Any] = {} if line.waiting else {"board": name_cards(line.cards)}
    spec["ranges"] = dict(zip(now.left, ranges, strict=True))
    edits = {
        key: [f"{start} {rest}".strip() for rest in lines]
        for key, lines in edits_left(table, line).items()
    }
    spec |= street_keys(table, now, edits | {"start": start or None} | changes)
    return LaterSpot(f"{solution.form.name} after {line.text} ({' '.join(now.left)})", spec)


def without_traces(weights: Floats) -> Floats:
    """Scale a range so that its likeliest hand has weight 1, and drop those that hardly come."""
    shares = weights / weights.max()
    return np.where(shares < _TRACE_ON_A_NEW_STREET, 0, shares)
