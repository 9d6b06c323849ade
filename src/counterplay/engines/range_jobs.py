"""The passes over a public tree that make up the range engine's iterations."""

import numpy as np

from counterplay.engines.settings import Settings
from counterplay.forms.public.tape import JOB, LEARN, OBSERVE, everyone
from counterplay.jit.halves import DITHERS
from counterplay.jit.kernels import Records

_GOLDEN = 0.6180339887498949


class Passes:
    """Writes the jobs of iterations: for each turn one that learns, after one that observes."""

    def __init__(self, settings: Settings, unit: float, players: int = 2) -> None:
        """`unit` is that of the regrets, if they have 16 bits."""
        self.turns = (
            [1 << p for p in range(players)] if settings.alternating else [everyone(players)]
        )
        self.modes = [OBSERVE, LEARN] if settings.track_regret else [LEARN]
        self.each = len(self.turns) * len(self.modes)  # jobs in one iteration
        self._unit = unit

    def jobs(self, coefficients: Records, done: int) -> Records:
        """Write one iteration for each record of COEFFICIENTS, after `done` iterations."""
        jobs = np.zeros((len(coefficients), len(self.turns)), JOB)
        jobs["players"] = self.turns
        jobs["averaged"] = self.turns
        jobs["unit"] = self._unit
        for name in ("positive", "negative", "optimism", "fresh"):
            jobs[name] = coefficients[name][:, None]
        jobs["average"] = coefficients["average"][:, None, None]
        jobs["dither"] = ((done + np.arange(len(jobs))) * _GOLDEN % 1 * DITHERS)[:, None, None]
        if len(self.turns) > 1:
            _average_in_others_pass(jobs)

        jobs = jobs.repeat(len(self.modes)).reshape(-1, len(self.modes))
        jobs["mode"] = self.modes
        jobs["averaged"] *= jobs["mode"] == LEARN
        return jobs.ravel()


def _average_in_others_pass(jobs: Records) -> None:
    """Move each sum to a pass that needs that player's reach anyway. `jobs` is [iterations, turns].

    Player 0 learns against the very strategies that the others' sums get in the same iteration.
    The last player learns against the one that player 0's sum gets in the next, so the first
    iteration of a batch has to add that itself. The sums are the same to the bit.
    """
    players = everyone(jobs.shape[1])
    jobs["averaged"] = 0
    jobs["averaged"][:, 0] = players ^ 1
    jobs["averaged"][0, 0] = players
    jobs["averaged"][:-1, -1] = 1
    for name in ("average", "dither"):
        jobs[name][:-1, -1, 0] = jobs[name][1:, 0, 0]
