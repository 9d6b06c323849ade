"""When to measure a run, and the three measures themselves."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from counterplay.analysis.convergence import convergence_indicator
from counterplay.analysis.regret import overall_regret
from counterplay.analysis.structure import Structure
from counterplay.engines.engine import Engine
from counterplay.jit.kernels import Floats
from counterplay.model.evaluator import Evaluation
from counterplay.model.game import Game
from counterplay.progress import StoppedError
from counterplay.runs.forecast import first_look, next_look

_FINEST = 16  # grid points per doubling of the iterations
_WORK_PER_MEASUREMENT = 9  # so that measuring is at most a tenth of all work


@dataclass(frozen=True)
class Measurement:
    """The state of a run after some iterations. None marks what is out of reach."""

    iterations: int
    nodes: int
    seconds: float = field(compare=False)  # spent solving
    exploitability: float | None
    convergence_indicator: float | None
    max_regret_rate: float | None
    compared_with: int | None  # the iteration that the indicator looked back to: half, or earlier
    regret: tuple[float, ...] | None = None  # R_i, if it is tracked
    m_hindsight: tuple[float, ...] | None = None  # M_i(σ*), if regret is tracked
    sample_exploitability: float | None = None  # in a quick run: on its drawn run-outs alone
    first_street_gain: tuple[float, float] | None = None  # too low and too high; in a seated spot
    deals: int | None = None  # for each seat, from which that was estimated


def gap_of(measured: Measurement) -> float | None:
    """Give what a target is for: exploitability, a quick run's sample's, or a first-street gain."""
    if measured.first_street_gain is not None:
        return measured.first_street_gain[1]
    sample = measured.sample_exploitability
    return measured.exploitability if sample is None else sample


def grid_step(iteration: int, density: int) -> int:
    """The spacing of a geometric grid that holds half of each of its points."""
    return max(1, (1 << iteration.bit_length()) // (2 * density))


class Monitor:
    """Measures an engine on a schedule, and keeps the snapshots that the indicator needs.

    All its decisions follow from counted work, so that a run repeats however it is cut up.
    """

    def __init__(self, game: Game, engine: Engine, every: int | None) -> None:
        self.game = game
        self.engine = engine
        self.every = every
        self.aim: float | None = None  # a spot's target, if nothing else needs measurements
        self.target: float | None = None  # that would end the run now
        self.history: list[Measurement] = []
        self.snapshots: dict[int, Floats] = {}  # S at the grid points since half-time
        self.extras: dict[str, tuple[int, Floats]] = {}  # S off the grid, at "half" and "end"
        self.kept_at = self.measured_at = 0  # in nodes
        self.seconds = {"exploitability": 0.0, "convergence_indicator": 0.0, "max_regret_rate": 0.0}
        self.measurements = 0
        self.latest: tuple[Measurement, Evaluation | None] | None = None

    def next_stop(self, final: int) -> int:
        """Give the next iteration at which `arrive` has something to do, on the way to `final`."""
        done = self.engine.iterations
        grid = grid_step(done, _FINEST if self.aim is None else self._density())
        steps = [grid, *([self.every] if self.every else [])]
        stops = [final, final // 2, *(done - done % step + step for step in steps)]
        if self.aim is not None:
            stops.append(max(self._forecast(self.aim), done + 1))
        return min(stop for stop in stops if stop > done)

    def _density(self) -> int:
        """Count the snapshots for each doubling of the iterations."""
        if self.aim is not None:
            return 1 if self.engine.iterations < _FINEST else 2
        size = self.engine.snapshot_cost
        return _FINEST if size < 1 << 18 else 4 if size < 1 << 24 else 2

    def _forecast(self, target: float) -> int:
        for measured in reversed(self.history):
            if (gap := gap_of(measured)) is not None:
                return next_look(measured.iterations, gap, target)
        return first_look(target, self.game.traits.pot or 0.0)

    def arrive(self, final: int, seconds: float) -> Measurement | None:
        """Take the snapshot and the measurement that are due at this iteration, if any."""
        engine = self.engine
        done = self.engine.iterations
        size = engine.snapshot_cost
        on_grid = done % grid_step(done, self._density()) == 0
        # A sampler's first iterations are far cheaper than a copy of a large table.
        if on_grid and engine.nodes - self.kept_at >= size // 8 - 2000:
            self.kept_at = engine.nodes
            self.snapshots[done] = engine.indicator_sums()
            for stale in [t for t in self.snapshots if t <= done // 2][:-1]:
                del self.snapshots[stale]
        if done == final // 2:
            self.keep("half")
        if self.aim is not None:
            due = done >= self._forecast(self.aim)
        elif self.every is None:
            due = on_grid and self.has_waited()
        else:
            due = self.every > 0 and done % self.every == 0
        if not due:
            return None
        self.measured_at = engine.nodes
        self.history.append(self.measure_on_schedule(seconds))
        return self.history[-1]

    def has_waited(self) -> bool:
        """Tell whether the work since the last measurement pays for another."""
        work = self.engine.nodes - self.measured_at
        return work >= _WORK_PER_MEASUREMENT * self.engine.measure_cost

    def measure_on_schedule(self, seconds: float) -> Measurement:
        """Take a measurement for the history."""
        return self.measure(seconds)[0]

    def evaluate(self) -> Evaluation | None:
        """Give the values and gains of the average strategy, if they are in reach."""
        evaluator = self.game.form.evaluator
        return self.engine.evaluate(evaluator) if evaluator.exact else None

    def go_on_from(self, earlier: "Monitor") -> None:
        """Take over the history and the schedule of a run that has been solved again."""
        self.every = earlier.every
        self.history = earlier.history
        self.measured_at = earlier.measured_at

    def only_look(self) -> None:
        """The run has been opened to be looked at, so no measurement should take long."""

    def forget(self) -> None:
        """The tables have changed without an iteration."""
        self.latest = None

    def begin_again(self) -> None:
        """The sums have been scaled down, so no snapshot can be compared with them."""
        self.snapshots = {}
        self.extras = {}
        self.forget()

    def keep(self, why: str) -> None:
        """Keep a snapshot off the grid, at half-time or at the end."""
        done = self.engine.iterations
        if self.engine.streets_kept:
            return
        if done not in self.snapshots and self.extras.get(why, (None,))[0] != done:
            if why == "end" and "end" in self.extras:
                self.extras["previous end"] = self.extras["end"]
            self.extras[why] = done, self.engine.indicator_sums()

    @cached_property
    def structure(self) -> Structure:
        """The game's constants in the regret bounds."""
        return Structure(self.game)

    def measure(self, seconds: float) -> tuple[Measurement, Evaluation | None]:
        """Take the measures, unless the engine has not moved since the last time."""
        engine = self.engine
        done = self.engine.iterations
        if self.latest and (self.latest[0].iterations, self.latest[0].nodes) == (
            done,
            engine.nodes,
        ):
            return self.latest
        clock = [time.perf_counter()]
        evaluation = None
        with suppress(StoppedError):
            evaluation = self.evaluate()
        clock.append(time.perf_counter())
        indicator, half = self._indicator()
        clock.append(time.perf_counter())
        largest = engine.max_regret() if done else None
        rate = largest and largest / done
        clock.append(time.perf_counter())
        for name, spent in zip(self.seconds, np.diff(clock).tolist(), strict=True):
            self.seconds[name] += spent if done else 0.0  # the first one loads the kernels
        self.measurements += done > 0

        tracked: tuple[tuple[float, ...] | None, tuple[float, ...] | None] = None, None
        if (ledger := engine.ledger()) is not None:
            regret, parts = overall_regret(self.structure.plex, ledger)
            tracked = tuple(regret.tolist()), tuple(self.structure.m_value(parts.reach).tolist())
        gap = evaluation.exploitability if evaluation else None
        measurement = Measurement(done, engine.nodes, seconds, gap, indicator, rate, half, *tracked)
        if self.game.form.approximation or engine.is_cut_short:
            measurement = replace(measurement, exploitability=None, sample_exploitability=gap)
            evaluation = evaluation and replace(evaluation, gains=None)
        if evaluation and evaluation.deals:
            gain = evaluation.first_street_gain
            measurement = replace(measurement, first_street_gain=gain, deals=evaluation.deals)
        if evaluation or not self.game.form.has_target:
            self.latest = measurement, evaluation
        return measurement, evaluation

    def _indicator(self) -> tuple[float | None, int | None]:
        engine = self.engine
        kept = {0: np.zeros(0), **self.snapshots}
        kept |= {t: sums for t, sums in self.extras.values() if t == engine.iterations // 2}
        half = max(t for t in kept if t <= engine.iterations // 2)
        value = convergence_indicator(
            engine.indicator_first(), engine.indicator_sums(), kept[half], engine.forced_weight()
        )
        return (value, half) if engine.iterations > 1 else (None, None)
