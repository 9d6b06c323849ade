"""A run's measurements as the page shows them, in a fixed amount of memory."""

import math
from typing import Any, NamedTuple

from counterplay.analysis.convergence import INDICATOR_THRESHOLD, REGRET_RATE_THRESHOLD
from counterplay.model.form import Trust
from counterplay.poker.poker_form import poker_form
from counterplay.runs.limits import Limits, default_limits, refining_iterations
from counterplay.runs.loop import Run
from counterplay.runs.monitor import Measurement, gap_of
from counterplay.runs.real_flops import has_settled
from counterplay.runs.result import caveats
from counterplay.web.naming import player_names, shown_units, spot_title, stakes_in_words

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
        self._trust: Trust | None = None
        self._lasting = _lasting_facts(run)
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
            self._trust = self.run.engine.trust()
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
        count = monitor.measurements
        crossings = self.crossings
        gap = gap_of(points[-1]) if points else None
        return self._lasting | {
            "iterations": run.engine.iterations,
            "hands": run.engine.hands,
            "nodes": run.engine.nodes,
            "every": monitor.every,
            "thresholds": self.thresholds,
            "crossings": crossings,
            "activity": run.activity,
            "gap": gap,
            "gain": points[-1].first_street_gain if points else None,
            "on_target": self.on_target,
            "trust": self._trust and self._trust._asdict(),
            "costs": {
                name: spent / count if count else None for name, spent in monitor.seconds.items()
            },
            "iteration_cost": run.seconds["solve"] / run.engine.iterations
            if run.engine.iterations
            else None,
            "history": {name: [getattr(point, name) for point in points] for name in _COLUMNS},
        }


def _lasting_facts(run: Run) -> dict[str, Any]:
    """Give what solving does not change."""
    game = run.game
    unit, scale = game.traits.scale
    quick = game.form.approximation
    poker = poker_form(game)
    locked = run.engine.locks is not None
    name = spot_title(poker.table) if poker else run.algorithm.name
    return {
        "name": f"{name}, locked" if locked else name,
        "game": game.name,
        "algorithm": run.algorithm.name,
        "sampled": run.algorithm.sampled,
        "locked": locked,
        "exact": game.form.evaluator.exact and not quick,
        "quick_error": quick and quick.values_error,
        "public": game.form.lines is not None,
        "players": player_names(game),
        "unit": unit,
        "scale": scale,
        "units": shown_units(game),
        "payoff_range": game.form.facts.payoff_range,
        "notes": caveats(game),
        "table": poker
        and {
            "is_sampled": poker.is_sampled,
            "has_board": bool(poker.table.board),
            "first_seat": poker.table.opening.state.player,
            "chip": float(poker.table.chip),
            "stakes": stakes_in_words(poker.table),
            "bounties": poker.table.own_bounties,
        },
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
