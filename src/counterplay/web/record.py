"""A run's measurements as the page shows them, in a fixed amount of memory."""

import math
from typing import Any, NamedTuple

from counterplay.analysis.convergence import INDICATOR_THRESHOLD, REGRET_RATE_THRESHOLD
from counterplay.poker.poker_form import poker_form
from counterplay.runs.limits import Limits, default_limits, refining_iterations
from counterplay.runs.loop import Run
from counterplay.runs.monitor import Measurement, gap_of
from counterplay.runs.real_flops import has_settled
from counterplay.runs.result import caveats, unit_of
from counterplay.web.units import player_names, shown_units

MOST_POINTS = 400
_COLUMNS = (
    "iterations",
    "nodes",
    "seconds",
    "exploitability",
    "convergence_indicator",
    "max_regret_rate",
)


class _KeptPoint(NamedTuple):
    """A measurement, which also stands for those that were dropped since the one before."""

    measured: Measurement
    peaks: dict[str, float]  # of each measure among them, so that any threshold finds its crossing


class Record:
    """A run's measurements, thinned as they grow."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._kept: list[_KeptPoint] = []
        form = run.game.form
        # It may tighten, once play shows the stakes.
        self._usual = Limits(run.target if form.evaluator.exact else None)
        if form.estimator is not None:
            self._usual = default_limits(run.game, True, 0, 0)
        elif form.evaluator.exact and not run.algorithm.sampled:
            self._usual.refine_until = refining_iterations(run.game)
        for measured in run.monitor.history:
            self.add(measured)

    @property
    def points(self) -> list[Measurement]:
        """The measurements that are kept."""
        return [point.measured for point in self._kept]

    @property
    def target(self) -> float | None:
        """The exploitability that the page aims at."""
        chosen = self.run.goal is not None or self.run.limits.target is not None
        return self.run.target if chosen else self._usual.target

    @property
    def target_in_sight(self) -> float | None:
        """The target, once meeting it would stop the run."""
        is_refining = self.run.engine.iterations < (self._usual.refine_until or 0)
        return None if is_refining and self.run.goal is None else self.target

    @property
    def on_target(self) -> bool:
        """Whether a run that stops at its target should stop now."""
        gap = gap_of(self.points[-1]) if self.points else None
        if gap is None or self.target is None or gap > self.target:
            return False
        chosen = self.run.goal is not None
        wants_more = self._usual.wants_more(self.points[-1].iterations, gap)
        return chosen or (has_settled(self.run) and not wants_more)

    @property
    def thresholds(self) -> dict[str, float | None]:
        """The line that each measure should cross."""
        return {
            "exploitability": self.target,
            "convergence_indicator": INDICATOR_THRESHOLD,
            "max_regret_rate": REGRET_RATE_THRESHOLD,
        }

    @property
    def crossings(self) -> dict[str, tuple[int, int] | None]:
        """For each measure that is within its threshold, the iterations round its last crossing."""
        iterations = [0, *(point.measured.iterations for point in self._kept)]
        found = dict[str, tuple[int, int] | None]()
        for name, threshold in self.thresholds.items():
            found[name] = None
            for place, point in reversed(list(enumerate(self._kept))):
                if threshold is None or _value(point.measured, name) > threshold:
                    break
                found[name] = iterations[place], iterations[place + 1]
                if point.peaks[name] > threshold:
                    break
        return found

    def add(self, measured: Measurement) -> None:
        """Add a measurement, and thin the older ones if there are too many."""
        if not measured.iterations or self.points[-1:] == [measured]:
            return
        if measured.iterations == self.run.engine.iterations:
            self.run.on_target(measured, self._usual)
        kept = self._kept
        if len(kept) >= MOST_POINTS:
            kept = _thinned(kept, {at for both in self.crossings.values() for at in both or ()})
        peaks = {name: _value(measured, name) for name in self.thresholds}
        self._kept = [*kept, _KeptPoint(measured, peaks)]

    def to_json(self) -> dict[str, Any]:
        """Give all that the page draws of the run."""
        run = self.run
        points = self.points
        monitor = run.monitor
        (unit, scale) = run.game.traits.scale
        quick = run.game.form.approximation is not None
        form = poker_form(run.game)
        count = monitor.measurements
        crossings = self.crossings
        return {
            "algorithm": run.algorithm.name,
            "sampled": run.algorithm.sampled,
            "exact": run.game.form.evaluator.exact and not quick,
            "quick": quick,
            "public": run.game.form.lines is not None,
            "iterations": run.engine.iterations,
            "hands": run.engine.hands,
            "nodes": run.engine.nodes,
            "every": monitor.every,
            "unit": unit,
            "scale": scale,
            "thresholds": self.thresholds,
            "crossed": {name: both and both[1] for name, both in crossings.items()},
            "crossings": crossings,
            "game": run.game.name,
            "players": player_names(run.game),
            "spot": form is not None and not form.is_sampled,
            "seated": form is not None and form.is_sampled,
            "activity": run.activity,
            "estimated": run.game.form.estimator is not None,
            "whole_hands": form is not None and run.game.players == 2 and not form.table.board,
            "locked": run.engine.locks is not None,
            "name": run.algorithm.name + ("" if run.engine.locks is None else ", locked"),
            "units": shown_units(run.game),
            "gain": points[-1].first_street_gain if points else None,
            "payoff_unit": unit_of(run.game),
            "payoff_range": run.game.form.facts.payoff_range,
            "costs": {
                name: spent / count if count else None for name, spent in monitor.seconds.items()
            },
            "iteration_cost": run.seconds["solve"] / run.engine.iterations
            if run.engine.iterations
            else None,
            "history": {name: [getattr(point, name) for point in points] for name in _COLUMNS},
            "notes": caveats(run.game),
        }


def _value(measured: Measurement, name: str) -> float:
    value = getattr(measured, name)
    return math.inf if value is None else value


def _thinned(points: list[_KeptPoint], needed: set[int]) -> list[_KeptPoint]:
    """About half, evenly spread on a log axis, with the last and the `needed` iterations."""
    last = points[-1].measured.iterations
    ratio = (last / points[0].measured.iterations) ** (2 / MOST_POINTS)
    kept = points[:1]
    dropped: dict[str, float] = {}
    for measured, peaks in points[1:]:
        dropped = {name: max(peak, dropped.get(name, peak)) for name, peak in peaks.items()}
        at = measured.iterations
        if at > kept[-1].measured.iterations * ratio or at in needed or at == last:
            kept.append(_KeptPoint(measured, dropped))
            dropped = {}
    return kept
