"""Lead some walks through moves that no hand makes.

External sampling learns nothing after such a move, yet users look there too: if a big stack always
goes all in, the next seat still needs a chart for when it has folded. So before the learner's first
move, another seat now and then takes a *detour*. It makes the abandoned move, with a hand for which
that is a small mistake.

Whether it does so does not depend on the cards, so the other decisions learn what they would have.
And a detour counts only as much as a move that is all but abandoned. If it counted in full, the
reply would stay fitted to it long after real hands had taken the move up.
"""

import numpy as np

from counterplay.jit.kernels import Record, Singles, inline
from counterplay.jit.random import uniform
from counterplay.poker.sampled.lanes.lane_deals import Dealer, draw_hand, swap_hand, usual_weight
from counterplay.poker.sampled.lanes.lane_tables import total_of
from counterplay.poker.sampled.lanes.seat_tree import SeatShape

NO_DETOUR = -1
_ODDS_OF_LOOKING = 0.5  # for a detour, at one action
_ABANDONED = 1e-3  # as a share of the range
_CANDIDATES = 16  # for the hand


@inline
def choose_detour(sums: Singles, shape: SeatShape, width: int, state: Record, room: Singles) -> int:
    """Give the action of a detour at a first-street decision, or NO_DETOUR."""
    action = int(uniform(state) / _ODDS_OF_LOOKING * shape.actions)
    if action >= shape.actions:
        return NO_DETOUR
    start = shape.first * width
    own = total_of(sums, start + action * width, start + (action + 1) * width, room)
    total = total_of(sums, start, start + shape.actions * width, room)
    return action if own < _ABANDONED * total else NO_DETOUR


@inline
def take_detour(
    regrets: Singles, shape: SeatShape, action: int, dealer: Dealer, state: Record
) -> bool:
    """Of a few random hands, give the seat that with the highest regret for the move.

    If it clashes with the deal, the walk must be given up.
    """
    start = (shape.first + action) * len(dealer.weights)
    nearest = 0
    highest = -np.inf
    for _ in range(_CANDIDATES):
        lane = dealer.lane_of[shape.seat, draw_hand(dealer, shape.seat, uniform(state))]
        regret = regrets[start + lane] / usual_weight(dealer, shape.seat, lane)
        if regret > highest:
            nearest = lane
            highest = regret
    state.scale *= _ABANDONED * shape.actions / _ODDS_OF_LOOKING
    return swap_hand(dealer, shape.seat, nearest)
