"""Each lane's mean over random deals, and how far off it may be."""

import math
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.sampled.lanes.first_street_gain import T_95
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.sampled.lanes.lane_walk import LaneWalk
from counterplay.poker.sampled.lanes.seat_tree import TreePlace

BATCHES = 16


class LaneSample(NamedTuple):
    """Sums over batches of deals, in payoff units."""

    values: Floats  # [batches, places, lanes]
    weights: Floats  # [batches, 1, lanes]

    def mean(self, batches: slice = slice(None)) -> Floats:
        """[places, lanes] NaN for a lane that was never dealt."""
        weights = self.weights[batches].sum(axis=0)
        return self.values[batches].sum(axis=0) / np.where(weights > 0, weights, np.nan)

    def margin(self) -> Floats:
        """[lanes] the 95% margin of the mean, at the place where it is widest."""
        noise = (self.values - self.mean() * self.weights).std(axis=0, ddof=1).max(axis=0)
        weights = self.weights.sum(axis=0)[0]
        return T_95[BATCHES] * noise * math.sqrt(BATCHES) / np.where(weights > 0, weights, np.nan)


def sample_lanes(
    game: LaneGame, walk: LaneWalk, seat: int, places: list[TreePlace], batch: int
) -> LaneSample:
    """Sample a seat's values at some places, on the same batches of `batch` deals."""
    parts = [
        game.sum_values(walk, seat, places, 0, range(start, start + batch))
        for start in range(0, BATCHES * batch, batch)
    ]
    weights = np.array([weights[None] for _, weights in parts])
    values = np.array([values for values, _ in parts]) * game.terms.pot_worth
    return LaneSample(values + game.terms.usual[seat] * weights, weights)


def no_sample(places: int, lanes: int) -> LaneSample:
    """Give a sample of no deals, in which every mean is unknown."""
    return LaneSample(np.zeros((BATCHES, places, lanes)), np.zeros((BATCHES, 1, lanes)))
