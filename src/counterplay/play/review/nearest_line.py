"""Follow a real hand through a run before the flop, by the run's nearest actions."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.play.review.advice import Advice, advice_at, kept_advice
from counterplay.poker.poker_form import poker_form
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

# Beyond these ratios, the run's values before the flop are those of another decision.
_FARTHEST_SIZE = 1.6
_FARTHEST_STACK = 2.0
_FARTHEST_STACK_WITH_PRIZES = 1.25  # of each seat, since it matters who covers whom
_NOTABLE = 1.005
_LINES_KEPT = 256


class MatchedMove(NamedTuple):
    """One move of a real hand, and its counterpart in the run."""

    before: HandLine
    after: HandLine
    label: str  # of the run's action
    pot_gap: float  # in big blinds, between the two pots with the move called
    differences: tuple[str, ...]  # so far
    too_far: bool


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
        self.table = form.table
        self.menus = menus
        self._solution = poker_solution(strategy)
        self._rules = form.table.rules
        self._big_blind = form.traits.big_blind or 0.0
        digest = hashlib.sha256(np.ascontiguousarray(self._solution.strategy).data)
        self._identity = form.facts.identity, digest.hexdigest()
        self.advice = lru_cache(_LINES_KEPT)(self._advice)

    def _advice(self, line: str) -> Advice:
        def sample() -> list[Advice]:
            position = self._solution.position(line)
            advice = advice_at(self._solution, position, self._big_blind)
            return [advice._replace(errors=advice.errors + (position.loss or 0) / self._big_blind)]

        return kept_advice([self._identity, line], sample)[0]

    def is_settled(self, line: HandLine) -> bool:
        """Tell whether play comes to a line often enough for its ranges to mean something."""
        return self._solution.ranges(line).status == "solved"

    def ranges(self, line: HandLine) -> dict[str, Floats]:
        """Give each seat's range at the end of a line, by its name."""
        here = self._solution.ranges(line)
        return dict(zip(self.table.names, here.supposed, strict=True))

    def steps(self, real: HandLine) -> Iterator[MatchedMove | None]:
        """Give a step for each move before the flop; None for a seat that the run lacks."""
        extra = len(real.rules.stacks) - len(self._rules.stacks)
        line = self._start(real.rules, extra)
        differences, too_far = self._tournament_gaps(real.rules)
        for state, action in zip(real.states, real.actions, strict=False):
            if state.street != PREFLOP:
                return
            if state.player < extra:
                if action != FOLD:
                    raise CounterplayError(f"A seat that the run lacks plays. {_seats_of(real)}")
                yield None
                continue
            there = line.state
            if (there.player, there.street) != (state.player - extra, PREFLOP):
                raise CounterplayError(f"The run's betting is over after {line.text}.")

            label, total = self._nearest(line, real.rules, state, action)
            sizes = _in_big_blinds(real.rules, action), _in_big_blinds(self._rules, total)
            if action > CALL and _ratio(*sizes) > _NOTABLE:
                differences.append("a raise to {:.3g} bb is read as {:.3g}".format(*sizes))
                too_far |= _ratio(*sizes) > _FARTHEST_SIZE
            if action > CALL and _is_all_in(real.rules, state, action) != label.startswith("a"):
                too_far |= _ratio(*sizes) > _NOTABLE  # all that may follow differs
            stacks = _depth(real.rules, state), _depth(self._rules, there)
            of_stack = []
            if _ratio(*stacks) > _NOTABLE:
                of_stack = [_stack_gap(self.table.names[there.player], *stacks)]
            noted = [*differences, *of_stack]
            noted = noted or self._shorter_or_deeper(real.rules, state, extra)
            is_far = too_far or _ratio(*stacks) > _FARTHEST_STACK
            if action != FOLD:  # the seat's range, and all play against it, hang on its stack
                differences = list(dict.fromkeys([*differences, *of_stack]))
                too_far = is_far
            pots = _pot(real.rules, state, action), _pot(self._rules, there, total)
            if _ratio(*pots) > _NOTABLE:
                noted.append("a called pot of {:.3g} bb is read as {:.3g}".format(*pots))
            later = line.then(total)
            yield MatchedMove(
                before=line,
                after=later,
                label=label,
                pot_gap=abs(pots[0] - pots[1]),
                differences=tuple(dict.fromkeys(noted)),
                too_far=is_far,
            )
            line = later

    def _shorter_or_deeper(self, real: BettingRules, state: HandState, extra: int) -> list[str]:
        """Name the seats that are still in, and can play for another amount than in the run."""
        gaps = []
        for seat in seats_in_hand(state):
            if seat >= extra:
                own = _between(real, seat, state.player)
                there = _between(self._rules, seat - extra, state.player - extra)
                if seat != state.player and _ratio(own, there) > _NOTABLE:
                    gaps.append(_stack_gap(self.table.names[seat - extra], own, there))
        return gaps

    def _tournament_gaps(self, real: BettingRules) -> tuple[list[str], bool]:
        """With prizes every stack counts, also of seats that fold. Say if they are too far off."""
        if not self.table.keys.icm:
            return [], False
        names = self.table.names
        if len(real.stacks) != len(names):
            return [f"with prizes, a table of {len(real.stacks)} is not one of {len(names)}"], True
        gaps = []
        farthest = 1.0
        for name, own, there in zip(names, real.stacks, self._rules.stacks, strict=True):
            stacks = _in_big_blinds(real, own), _in_big_blinds(self._rules, there)
            farthest = max(farthest, _ratio(*stacks))
            if _ratio(*stacks) > _NOTABLE:
                gaps.append("the {:.3g} bb of {seat} are read as {:.3g}".format(*stacks, seat=name))
        return gaps, farthest > _FARTHEST_STACK_WITH_PRIZES

    def _start(self, real: BettingRules, extra: int) -> HandLine:
        """At a shorter table, the run's first seats have folded."""
        if (len(real.stacks) == 2) != (len(self._rules.stacks) == 2):
            raise CounterplayError(
                "Heads-up the small blind has the button, so such a hand needs a run of two seats, "
                "and any other hand a run of more."
            )
        if real.first_seat != self._rules.first_seat or (real.first_seat and extra):
            raise CounterplayError("The hand and the run differ by a straddle.")
        line = self.table.opening
        for _ in range(-extra):
            line = line.then(FOLD)
        return line

    def _nearest(
        self, line: HandLine, rules: BettingRules, state: HandState, action: int
    ) -> tuple[str, int]:
        """Find the run's action of the same kind, and of the nearest size."""
        there = line.state
        totals = self.table.options(line)
        if action == FOLD and not faces_bet(there):  # a needless fold is graded beside the check
            action = CALL
        size = _in_big_blinds(rules, action)
        alike = [label for label, total in totals.items() if np.sign(total) == np.sign(action)]
        # A real all-in for less than the run's stack is no all-in there, and the reverse.
        if not alike and action >= CALL and self.table.menus.pushes_or_folds and there.raises:
            alike = [label for label, total in totals.items() if total >= CALL]
        if not alike:
            kind = "raise" if action > CALL else "call" if there.raises else "limp"
            seat = self.table.names[there.player]
            raise CounterplayError(
                f"The run has no {kind} by {seat} after {line.text or 'no move'}."
            )
        if action > CALL and totals[alike[0]] > CALL:
            alike.sort(key=lambda label: _ratio(size, _in_big_blinds(self._rules, totals[label])))
        return alike[0], totals[alike[0]]


def _seats_of(real: HandLine) -> str:
    return f"It needs a run of {len(real.rules.stacks)} seats."


def _in_big_blinds(rules: BettingRules, chips: float) -> float:
    return chips / rules.big_blind


def _depth(rules: BettingRules, state: HandState) -> float:
    return _in_big_blinds(rules, all_in_total(rules, state))


def _between(rules: BettingRules, seat: int, other: int) -> float:
    """Give the most that two seats can play for."""
    return _in_big_blinds(rules, min(rules.stacks[seat], rules.stacks[other]))


def _stack_gap(seat: str, real: float, in_the_run: float) -> str:
    return f"for {seat}, a stack of {real:.3g} bb is read as {in_the_run:.3g}"


def _is_all_in(rules: BettingRules, state: HandState, action: int) -> bool:
    return action >= all_in_total(rules, state)


def _pot(rules: BettingRules, state: HandState, action: int) -> float:
    return _in_big_blinds(rules, called_pot(rules, state) + 2 * max(action - state.faced, 0))


def _ratio(first: float, second: float) -> float:
    return math.exp(abs(math.log(first / second))) if min(first, second) > 0 else math.inf
