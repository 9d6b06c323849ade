"""Theorems 5 and 6 of Gibson, Burch, Lanctot and Szafron (2012), for one algorithm on one game."""

import numpy as np

from counterplay.analysis.structure import Structure
from counterplay.engines.algorithms import SAMPLING, SamplingAlgorithm, rule_of
from counterplay.engines.schemes import AVERAGE_STRATEGY, OUTCOME
from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.runs.loop import Run


def check_confidence(confidence: float) -> None:
    """Refuse a confidence that is no probability."""
    if not 0 < confidence < 1:
        raise CounterplayError(f"confidence must lie between 0 and 1, like 0.95, not {confidence}.")


class Bound:
    """R_i ≤ coefficient · √T, for each player; with probability `confidence` for a sampler."""

    def __init__(self, run: Run, confidence: float) -> None:
        check_confidence(confidence)
        game: Structure = run.monitor.structure
        widths = game.plex.infosets.widths
        self.structure = game
        self.payoff_range = game.highest - game.lowest  # Δ_i
        self.delta = np.ones(len(game.m))
        self._sampling = np.zeros(len(game.m))
        if isinstance(run.algorithm, SamplingAlgorithm):
            method = run.algorithm.scheme
            self._sampling = np.sqrt(2 * game.infosets * game.blocks / (1 - confidence))
            # An action that is not followed counts 0.
            if method.kind in (OUTCOME, AVERAGE_STRATEGY):
                self.payoff_range = np.maximum(game.highest, 0) - np.minimum(game.lowest, 0)
                shared_by = widths if method.kind == OUTCOME else np.ones(len(widths))
                self.delta = game.least_product(method.epsilon / shared_by)
        self.why_not = _why_not(run)
        if not self.why_not and self.delta.min() < 1e-100:
            self.why_not = (
                "This game is so deep that δ is below 1e-100, and Theorem 6 says nothing."
            )
        self.theorem = None if self.why_not else 6 if run.algorithm.sampled else 5

    def coefficient(self, m_value: Floats) -> Floats:
        """Give each player's factor of √T, for these values of M_i."""
        spread = self.payoff_range * np.sqrt(self.structure.actions)
        return (m_value + self._sampling) * spread / self.delta

    def at(self, iterations: int, m_value: Floats | tuple[float, ...]) -> list[float] | None:
        """Give each player's bound on their regret after some iterations, if a theorem applies."""
        if self.theorem is None:
            return None
        return (self.coefficient(np.asarray(m_value)) * np.sqrt(iterations)).tolist()

    def iterations_for(self, target: float, m_value: Floats) -> float | None:
        """Find when the mean of the players' bounds on R_i / T comes down to `target`."""
        if self.theorem is None or target <= 0:
            return None
        root = float(self.coefficient(m_value).mean()) / target
        return float(np.ceil(root * root)) if root < 1e150 else None


def _why_not(run: Run) -> str | None:
    if run.engine.locks is not None:
        return "Theorems 5 and 6 do not cover locked play, which cannot answer its regret."
    if rule_of(run.algorithm) is not None:
        return (
            f"Theorems 5 and 6 are for regret matching, not for {run.algorithm.name}. The "
            "decomposition holds for any minimiser."
        )
    if run.task.abstraction is not None or run.engine.head_start:
        return "Theorems 5 and 6 do not cover an abstraction or a warm start."
    if run.algorithm.family == SAMPLING:
        method = run.task.sampling.scheme
        options = [
            name
            for name in ("linear", "baseline", "low_discrepancy", "prune")
            if getattr(method, name)
        ]
        return f"Theorem 6 does not cover the option {options[0]}." if options else None
    if run.algorithm.custom or run.algorithm.name != "cfr":
        return f"Theorems 5 and 6 cover cfr, cs, es, os and as, but not {run.algorithm.name}."
    return None
