"""Malmuth-Harville equity: each place goes to a player who is left, in proportion to their chips.

That is the order of a model in which each player's time is exponential, with their chips as its
rate. So equity is one integral over time, whatever the number of players. In the logarithm of time
the integrand is smooth and dies out at both ends, where the trapezoid rule is exact to rounding.
"""

import math
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats, kernel

# Logarithms of time, when all chips together count as 1.
_EARLIEST = -40.0
_LATEST = 35.0
# For 32 bits, a far coarser grid is enough, and only the times within these multiples of the mean.
_COARSER = 3
_TOO_EARLY = 1e-8
_TOO_LATE = 20.0


class IcmModel(NamedTuple):
    """A tournament's prizes, given that the stacks away from the table are fixed."""

    chips: float  # of all players
    step: float  # in the logarithm of time
    times: Floats
    prizes: Floats  # [seats, times] for finishing then, after so many others from the table
    last_places: Floats  # [seats] the prizes of those who bust, from the last place up


def icm_model(
    prizes: list[float], others: list[float], at_table: float, seats: int, coarse: bool = False
) -> IcmModel:
    """Work out the part of the players who are not in the hand."""
    players = len(others) + seats
    chips = float(at_table + sum(others))
    places = np.array([*prizes, *[0.0] * players][:players])
    step = min(0.1, 0.4 / players**0.5) * (_COARSER if coarse else 1)
    times = np.exp(np.arange(_EARLIEST, _LATEST, step))
    ahead = np.zeros((len(others) + 1, len(times)))  # the odds that so many others are through
    ahead[0] = 1
    for stack in others:
        moved = ahead * -np.expm1(-stack / chips * times)
        ahead -= moved
        ahead[1:] += moved[:-1]
    by_time = [places[before : before + len(ahead)] @ ahead for before in range(seats)]
    return IcmModel(chips, step, times, np.array(by_time), places[::-1][:seats].copy())


def heads_up_equity(model: IcmModel, own: float, opponent: float) -> float:
    """Give the expected prize of the one of two players who has `own` chips, in 64 bits."""
    if own <= 0:
        return float(model.last_places[0])
    before, after = model.prizes
    scaled = own / model.chips * model.times
    prize = before + (after - before) * -np.expm1(-opponent / model.chips * model.times)
    return float(model.step * (scaled * np.exp(-scaled)) @ prize)


@kernel
def table_equity(model: IcmModel, stacks: Floats, seat: int, ahead: Floats) -> float:
    """Give the expected prize of a seat that has chips, at a table of any size.

    `ahead` is room for the odds that so many other seats are through.
    """
    seats = len(model.prizes)
    equity = 0.0
    for moment in range(len(model.times)):
        time = model.times[moment] / model.chips
        scaled = stacks[seat] * time
        if not _TOO_EARLY < scaled < _TOO_LATE:
            continue
        ahead[0] = 1.0
        counted = 1
        for other in range(seats):
            if other != seat:
                through = -math.expm1(-stacks[other] * time)
                ahead[counted] = 0.0
                for before in range(counted, 0, -1):
                    ahead[before] += ahead[before - 1] * through
                    ahead[before - 1] *= 1 - through
                counted += 1
        prize = 0.0
        for before in range(seats):
            prize += ahead[before] * model.prizes[before, moment]
        equity += model.step * scaled * math.exp(-scaled) * prize
    return equity
