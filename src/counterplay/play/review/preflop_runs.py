"""Choose the run before the flop for each hand: the nearest that is given, or a usual table's."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.formats.hands.played_hand import PlayedHand
from counterplay.jit.cache import cache_folder
from counterplay.jit.resources import cores
from counterplay.play.review.nearest_line import PreflopRun, ratio
from counterplay.play.review.real_table import LEAN_PREFLOP, USUAL_MENUS
from counterplay.poker.spot import spot_again
from counterplay.poker.table.hand_state import BettingRules
from counterplay.runs.run_file import open_result
from counterplay.runs.solver import Solver, run_of
from counterplay.strategies.strategy import Strategy

_SEATS = 2, 6, 9
_DEPTHS = 12, 25, 50, 100  # big blinds
_RAKE = {"rake": "5%", "rake_cap": 3}
_UNRAKED = "PHH", "ACPC"
_ITERATIONS = 250_000  # for each seat
_UNLIKE = 10  # the distance of a run that cannot be followed at all


class PreflopRuns:
    """The runs of one review."""

    def __init__(
        self, given: Sequence[Strategy], menus: Mapping[str, Any] | None, threads: int | None
    ) -> None:
        self._given = [PreflopRun(strategy, menus) for strategy in given]
        self._menus = menus or USUAL_MENUS
        self._threads = threads or cores()
        self._usual: dict[str, PreflopRun] = {}

    def for_hand(self, hand: PlayedHand, hero: int) -> PreflopRun:
        """Give the run by which a hand is reviewed. A usual table may have to be solved first."""
        if self._given:
            return min(self._given, key=lambda run: _distance(hand, hero, run))
        name, spec = _usual_table(hand, hero)
        if name not in self._usual:
            self._usual[name] = PreflopRun(self._solved(name, spec), self._menus)
        return self._usual[name]

    def _solved(self, name: str, spec: dict[str, Any]) -> Strategy:
        digest = hashlib.sha256(json.dumps([spec, _ITERATIONS]).encode()).hexdigest()
        path = cache_folder() / "tables" / f"{digest[:32]}.run"
        with suppress(CounterplayError):  # it is not there, or is damaged
            return open_result(path).strategy

        solver = Solver(spot_again(spec, name), threads=self._threads, real_flops=False)
        iterations = _ITERATIONS * spec["seats"]
        run_of(solver).after_slice = lambda: progress.report(
            f"Solving {name}, once: {solver.iterations / iterations:.0%}"
        )
        solver.step(iterations)
        with suppress(OSError, CounterplayError):  # without a cache, it is only solved again
            path.parent.mkdir(parents=True, exist_ok=True)
            solver.save(path)
            return open_result(path).strategy
        return solver.average()


def _depth(rules: BettingRules, seat: int) -> float:
    """Give the most that a seat can play for, in big blinds."""
    return min(rules.stacks[seat], sorted(rules.stacks)[-2]) / rules.big_blind


def _usual_table(hand: PlayedHand, hero: int) -> tuple[str, dict[str, Any]]:
    rules = hand.line.rules
    seats = next((count for count in _SEATS if count >= len(rules.stacks)), _SEATS[-1])
    depth = min(_DEPTHS, key=lambda depth: ratio(depth, _depth(rules, hero)))
    name = f"the usual table of {seats} with {depth} bb"
    spec = {"seats": seats, "stack": depth, "blinds": [0.5, 1]} | LEAN_PREFLOP
    if sum(rules.antes) >= rules.big_blind / 3 or rules.dead_antes[-1] >= rules.big_blind:
        name += ", antes"
        spec["ante"] = round(1 / seats, 2)
    if not hand.is_tournament and hand.site not in _UNRAKED:
        name += ", 5% rake up to 3 bb"
        spec |= _RAKE
    return name, spec


def _distance(hand: PlayedHand, hero: int, run: PreflopRun) -> float:
    """Add up how a run's table differs from a hand's, in logarithms of ratios."""
    real = hand.line.rules
    rules = run.table.rules
    extra = len(real.stacks) - len(rules.stacks)
    unlike = [
        (len(real.stacks) == 2) != (len(rules.stacks) == 2),
        real.first_seat != rules.first_seat,
        hero < extra,
        bool(run.table.keys.icm) and not hand.is_tournament,
    ]
    seats = range(max(extra, 0), len(real.stacks))
    depths = [ratio(_depth(real, seat), _depth(rules, seat - extra)) for seat in seats]
    own = depths[max(hero - seats.start, 0)]
    pots = ratio(real.first_pot / real.big_blind, rules.first_pot / rules.big_blind)
    gaps = math.log(own * pots) + sum(map(math.log, depths)) / len(depths)
    return _UNLIKE * sum(unlike) + min(gaps, _UNLIKE) + abs(extra) / _UNLIKE
