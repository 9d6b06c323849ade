"""States of a hand in arrays, for kernels.

Kernels always see nine seats, so that they are compiled once. The empty ones have folded.
"""

import numpy as np

from counterplay.jit.kernels import Record, Records, inline, record
from counterplay.jit.tuples import replaced
from counterplay.poker.table.hand_state import MOST_SEATS, BettingRules, BySeat, HandState

STORED_STATE = record(
    put_in=(np.int64, MOST_SEATS),
    earlier=np.int64,
    faced=np.int64,
    largest_raise=np.int64,
    acted=np.int64,
    folded=np.int64,
    raises=np.int64,
    street=np.int64,
    player=np.int64,
    past=np.int64,  # a number for what the menus remember of the way here
)
StoredState = Record  # STORED_STATE


def _for_nine(amounts: BySeat) -> BySeat:
    return (*amounts, *[0] * (MOST_SEATS - len(amounts)))


def with_nine_seats(rules: BettingRules) -> BettingRules:
    """Add empty seats to a table."""
    by_seat = ("stacks", "blinds", "antes", "dead_antes")
    filled = {name: _for_nine(getattr(rules, name)) for name in by_seat}
    return rules._replace(pot=float(rules.pot), **filled)  # type: ignore[arg-type]


def store_state(state: HandState) -> Records:
    """Make an array of one state."""
    stored = np.zeros(1, STORED_STATE)
    empty_seats = (1 << MOST_SEATS) - (1 << len(state.put_in))
    filled = state._replace(put_in=_for_nine(state.put_in), folded=state.folded | empty_seats)
    for name, value in filled._asdict().items():
        stored[name] = value
    return stored


def load_states(stored: Records, seats: int) -> list[HandState]:
    """Read states for Python, without the empty seats."""
    columns = {name: stored[name] for name in HandState._fields}
    columns["folded"] = stored["folded"] & (1 << seats) - 1
    columns["put_in"] = stored["put_in"][:, :seats]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [
        HandState(street, player, tuple(put_in), *rest) for street, player, put_in, *rest in rows
    ]


@inline
def read_state(rules: BettingRules, stored: StoredState) -> HandState:
    """Read a state in a kernel."""
    put_in = rules.blinds
    for seat in range(MOST_SEATS):
        put_in = replaced(put_in, seat, stored.put_in[seat])
    return HandState(
        stored.street,
        stored.player,
        put_in,
        stored.earlier,
        stored.faced,
        stored.largest_raise,
        stored.raises,
        stored.acted,
        stored.folded,
    )


@inline
def write_state(state: HandState, stored: StoredState) -> None:
    """Write a state in a kernel."""
    for seat in range(MOST_SEATS):
        stored.put_in[seat] = state.put_in[seat]
    stored.street = state.street
    stored.player = state.player
    stored.earlier = state.earlier
    stored.faced = state.faced
    stored.largest_raise = state.largest_raise
    stored.raises = state.raises
    stored.acted = state.acted
    stored.folded = state.folded
