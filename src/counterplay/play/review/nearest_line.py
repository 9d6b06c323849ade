"""Follow a real hand through a run before the flop, for as long as the run's actions are near."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.play.review.advice import Advice, advice_at, kept_advice
from counterplay.poker.poker_form import poker_form
from counterplay.poker.reading.ranges_along import RARE, Play
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import (
    CALL,
    FOLD,
    PREFLOP,
    BettingRules,
    HandState,
    all_in_total,
    called_pot,
    faces_bet,
    seats_in_hand,
)
from counterplay.runs.browse import poker_solution
from counterplay.strategies.strategy import Strategy


class _Ratios(NamedTuple):
    """How far a real amount may be from the run's."""

    same: float  # for the run's values to stand for the real ones
    near: float  # for its ranges to, and its verdict on a clear choice


_OF_SIZES = _Ratios(1.15, 1.7)
_OF_STACKS = _Ratios(1.3, 2.6)
_OF_DEEP_STACKS = _Ratios(1.3, 6.0)  # up to the second raise, which is far from all in
_DEEP = 80  # big blinds
_OF_STACKS_BEHIND = _Ratios(2.5, math.inf)  # of those who have not yet played
_WITH_PRIZES = _Ratios(1.05, 1.25)  # of every stack, since it matters who covers whom
_OF_ALL_INS = _Ratios(1.005, 1.005)  # where only one of the two is all in, all that follows differs
_NOTABLE = 1.005
_MOST_NAMED = 3
_ERROR_OF_DEPTH = 0.1  # of the pot, for each doubling of the stack
_LINES_KEPT = 256


class _Gap(NamedTuple):
    """A real amount, and the run's in its place. Both are in big blinds."""

    what: str
    real: float
    in_the_run: float
    allowed: _Ratios

    @property
    def ratio(self) -> float:
        return ratio(self.real, self.in_the_run)

    def __str__(self) -> str:
        return f"{self.what} {self.real:.3g} bb is read as {self.in_the_run:.3g}"


class MatchedMove(NamedTuple):
    """One move of a real hand, and its counterpart in the run."""

    before: HandLine
    label: str  # of the run's action
    error: float  # in big blinds, that the differences may make to a value
    differences: str  # the largest so far, in words
    is_same: bool  # and not only near


class PreflopRun:
    """A solved spot before the flop, as the source of advice and of ranges."""

    def __init__(self, strategy: Strategy, menus: Mapping[str, Any] | None = None) -> None:
        """`menus` replace the run's own after the flop."""
        form = poker_form(strategy.game)
        if form is None or form.table.board or form.table.opening.actions or form.table.rules.limit:
            raise CounterplayError(
                "A review needs a no-limit run from the first move before the flop. "
                f"{strategy.game.name} is not one."
            )
        self.name = strategy.game.name
        self.table = form.table
        self.menus = menus
        self._solution = poker_solution(strategy)
        self._rules = form.table.rules
        self._big_blind = form.traits.big_blind or 0.0
        digest = hashlib.sha256(np.ascontiguousarray(self._solution.strategy).data)
        self._identity = form.facts.identity, digest.hexdigest()
        self.advice = lru_cache(_LINES_KEPT)(self._advice)
        self._is_learnt = lru_cache(16 * _LINES_KEPT)(self._comes_often)

    def _advice(self, line: str) -> Advice:
        def sample() -> list[Advice]:
            position = self._solution.decision(line)
            advice = advice_at(self._solution, position, self._big_blind)
            return [advice._replace(errors=advice.errors + (position.loss or 0) / self._big_blind)]

        return kept_advice([self._identity, line], sample)[0]

    def policy(self, line: HandLine) -> Play:
        """Give the strategy at the end of a line of the run."""
        return self._solution.policy(line)

    def _comes_often(self, line: str) -> bool:
        """Card removal hardly changes this, and takes long."""
        here = self._solution.ranges(self.table.read(line))
        return bool(np.prod(here.reach.sum(axis=1) / here.dealt.sum(axis=1)) >= RARE)

    def steps(self, real: HandLine) -> Iterator[MatchedMove | None]:
        """Give a step for each move while the run is near; None for a fold that it is far from."""
        extra = len(real.rules.stacks) - len(self._rules.stacks)
        is_heads_up = len(real.rules.stacks) == 2  # and so the small blind has the button
        if is_heads_up != (len(self._rules.stacks) == 2) or (self.table.keys.icm and extra):
            return
        if real.rules.first_seat != self._rules.first_seat or (real.rules.first_seat and extra):
            return
        line = self.table.opening
        for _ in range(-extra):  # at a shorter table, the run's first seats have folded
            line = line.then(FOLD)
        lasting = self._tournament_gaps(real.rules)

        for state, action in zip(real.states, real.actions, strict=False):
            if state.player < extra and action == FOLD:
                yield None
                continue
            there = line.state
            turns = (state.player - extra, state.street), (there.player, there.street)
            if set(turns) != {(there.player, PREFLOP)} or faces_bet(state) != faces_bet(there):
                return
            nearest = self._nearest(line, real.rules, state, action)
            if nearest is None or not self._is_learnt(line.text):
                return
            label, total = nearest
            own = list(self._gaps_of_move(real.rules, state, action, there, total))
            pots = _pot(real.rules, state, action), _pot(self._rules, there, total)
            gaps = [*lasting, *own, *self._gaps_behind(real.rules, state, extra)]
            gaps.append(_Gap("a called pot of", *pots, _OF_SIZES))
            if any(gap.ratio > gap.allowed.near for gap in gaps):
                if action != FOLD:
                    return
                yield None  # the next seat's may be near all the same
            else:
                depth = math.log2(own[-1].ratio)
                error = abs(pots[0] - pots[1]) + _ERROR_OF_DEPTH * depth * pots[0]
                is_same = all(gap.ratio <= gap.allowed.same for gap in gaps)
                yield MatchedMove(line, label, error, _in_words(gaps), is_same)
            if action != FOLD:  # the seat's range, and all play against it, hang on these
                lasting += own
            line = line.then(total)

    def _gaps_of_move(
        self, rules: BettingRules, state: HandState, action: int, there: HandState, total: int
    ) -> Iterator[_Gap]:
        depths = all_in_total(rules, state), all_in_total(self._rules, there)
        if action > CALL:
            alike = (action >= depths[0]) == (total >= depths[1])
            sizes = action / rules.big_blind, total / self._rules.big_blind
            yield _Gap("a raise to", *sizes, _OF_SIZES if alike else _OF_ALL_INS)
        stacks = depths[0] / rules.big_blind, depths[1] / self._rules.big_blind
        is_deep = min(stacks) >= _DEEP and state.raises < 2
        yield self._stack_gap(there.player, *stacks, _OF_DEEP_STACKS if is_deep else _OF_STACKS)

    def _gaps_behind(self, real: BettingRules, state: HandState, extra: int) -> Iterator[_Gap]:
        """Compare what each seat that has not moved can play for against the seat to act."""
        for seat in seats_in_hand(state):
            if seat >= extra and seat != state.player and not state.acted >> seat & 1:
                own = _between(real, seat, state.player)
                there = _between(self._rules, seat - extra, state.player - extra)
                yield self._stack_gap(seat - extra, own, there, _OF_STACKS_BEHIND)

    def _tournament_gaps(self, real: BettingRules) -> list[_Gap]:
        """With prizes every stack counts, also of seats that fold."""
        if not self.table.keys.icm:
            return []
        stacks = enumerate(zip(real.stacks, self._rules.stacks, strict=True))
        return [
            self._stack_gap(seat, own / real.big_blind, there / self._rules.big_blind, _WITH_PRIZES)
            for seat, (own, there) in stacks
        ]

    def _stack_gap(self, seat: int, real: float, in_the_run: float, allowed: _Ratios) -> _Gap:
        return _Gap(f"for {self.table.names[seat]}, a stack of", real, in_the_run, allowed)

    def _nearest(
        self, line: HandLine, rules: BettingRules, state: HandState, action: int
    ) -> tuple[str, int] | None:
        """Find the run's action of the same kind, and of the nearest size."""
        options = self.table.options(line).items()
        if action == FOLD and not faces_bet(state):  # a needless fold is graded beside the check
            action = CALL
        size = action / rules.big_blind
        return min(
            (option for option in options if np.sign(option[1]) == np.sign(action)),
            key=lambda option: ratio(size, option[1] / self._rules.big_blind),
            default=None,
        )


def _in_words(gaps: list[_Gap]) -> str:
    largest = sorted(gaps, key=lambda gap: -math.log(gap.ratio) / math.log(gap.allowed.same))
    notable = dict.fromkeys(str(gap) for gap in largest if gap.ratio > _NOTABLE)
    return "; ".join(list(notable)[:_MOST_NAMED]) or "it matches"


def _between(rules: BettingRules, seat: int, other: int) -> float:
    """Give the most that two seats can play for."""
    return min(rules.stacks[seat], rules.stacks[other]) / rules.big_blind


def _pot(rules: BettingRules, state: HandState, action: int) -> float:
    return (called_pot(rules, state) + 2 * max(action - state.faced, 0)) / rules.big_blind


def ratio(first: float, second: float) -> float:
    """Give the larger of two amounts over the smaller."""
    return max(first, second) / min(first, second) if min(first, second) > 0 else math.inf
