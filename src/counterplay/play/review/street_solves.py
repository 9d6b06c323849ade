"""Solve a real hand from one of its moves on, with the bets that were really made on the menus."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from counterplay.cluster.pool import Host
from counterplay.engines.algorithms import resolve
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.jit.kernels import Floats
from counterplay.model.game import Game, as_sampled
from counterplay.play.review.advice import Advice, advice_at, kept_advice
from counterplay.poker.cards.hand_classes import classes_on
from counterplay.poker.cards.notation import CLASS_OF, HOLDS, parse_cards
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.spot import Spot, as_quick, spot_again
from counterplay.poker.table.hand_state import seats_in_hand
from counterplay.poker.table.key_values import catching_remarks
from counterplay.poker.table.poker_table import PokerTable
from counterplay.runs.browse import poker_solution
from counterplay.runs.limits import Limits
from counterplay.runs.registry import memory_needed
from counterplay.runs.solver import Solver, run_of

_TARGET = 0.003  # of the pot
_MOST_ITERATIONS = 3000  # with a rake or prizes, nothing promises that the target is met
_NODES_BEFORE_THE_FLOP = 2_500_000, 6_000_000, 14_000_000  # for two seats, three, and more
_NODES_AFTER_IT = 3_000_000
_MOST_HANDS_OF_THREE = 700  # in all ranges, for a turn to be solved exactly
# The probability of a line below which a short sampled solve has not learnt it well enough.
_SELDOM_FOR_A_RANGE = 0.02
_SELDOM_FOR_VALUES = 0.25
_ERROR_OF_POT = 0.01  # of one hand's values, with all cards
_ERROR_OF_BUCKETS = 0.1  # and with buckets on the next street
_SAME_SIZE = 1.2  # a size of the menu within this ratio of a real bet gives way to it
_LEAST_WEIGHT = 0.02  # of a range's likeliest hand. Those with less would double the work
STRAY = 0.1  # likewise: nobody expects a hand with less
_MOST_JOINED = 0.2  # of a range, by such a hand and its like


class Question(NamedTuple):
    """All that the advice depends on, from one move of a street on."""

    keys: dict[str, Any]  # of the street's spot
    ranges: dict[str, Floats]  # here, by seat
    start: list[str]  # the street's moves so far
    moves: list[tuple[str, str]]  # those to come, each with its seat
    hero: str
    hand: int
    quick: bool
    least_weight: float = STRAY  # if the hero's hand has less, it joins the range
    joins_with: float = 1
    least_share: float = 0  # of the whole range, that the hero's hand and its like have

    @property
    def board(self) -> list[int]:
        """The cards."""
        return parse_cards(self.keys.get("board", ""))

    @property
    def weight(self) -> float:
        """That of the hero's hand, as a share of the likeliest in the range."""
        return float(self._weights[self.hero][self.hand])

    @property
    def _weights(self) -> dict[str, Floats]:
        live = ~HOLDS[self.board].any(axis=0)
        weights = {}
        for seat, own in self.ranges.items():
            own = own * live if (own * live).any() else 1.0 * live
            weights[seat] = np.where(own < _LEAST_WEIGHT * own.max(), 0, own / own.max())
        return weights

    def spec(self) -> dict[str, Any]:
        """Give the keys of the spot that begins here."""
        weights = self._weights
        if self.weight < self.least_weight:
            own = weights[self.hero]
            alike = _alike(self.hand, self.board)
            joining = min(self.joins_with, _MOST_JOINED * own.sum() / alike.sum())
            own[alike] = np.maximum(own[alike], joining)
        if self.least_share:
            own = weights[self.hero]
            alike = _alike(self.hand, self.board)
            own[alike] = np.maximum(own[alike], self.least_share * own.sum() / alike.sum())
            own /= own.max()
        spec = self.keys | {"ranges": {seat: own.tolist() for seat, own in weights.items()}}
        spec |= {"start": " ".join(self.start)} if self.start else {}
        return spec | {key: lines for key, lines in self._edits(spec).items() if lines}

    def _edits(self, spec: dict[str, Any]) -> dict[str, list[str]]:
        """Put each real bet in the tree, in place of any size next to it.

        Before the flop it takes the place of all sizes, so that it has a range and the others learn
        their replies. The hero keeps an all-in beside a raise and the reverse, and may always call
        once another seat has played.
        """
        lines = [self.line(count) for count in range(len(self.moves))]
        real = [(line, seat, word) for line, (seat, word) in zip(lines, self.moves, strict=True)]
        add = [f"{line} {word}" for line, _, word in real if word[0] in "brac"]
        remove = []
        with catching_remarks():
            table = PokerTable(spec | {"add": add})
        for line, seat, word in real:
            if not self.board and seat == self.hero and line.strip("f "):
                add.append(f"{line} c")
            if word[0] not in "bra":
                continue
            for label in table.options(table.read(line)).keys() - {word, "f", "x", "c"}:
                is_near = 1 / _SAME_SIZE < float(label[1:]) / float(word[1:]) < _SAME_SIZE
                is_alike = "a" not in (label[0], word[0])
                if (is_near and label[0] != "a") or (
                    not self.board and (is_alike or seat != self.hero)
                ):
                    remove.append(f"{line} {label}")
        return {"add": sorted({*map(str.strip, add)}), "remove": sorted(map(str.strip, remove))}

    def line(self, moves: int) -> str:
        """Give the street's line after some more moves."""
        return " ".join([*self.start, *(word for _, word in self.moves[:moves])])


def _alike(hand: int, board: list[int]) -> np.ndarray:
    """[1326] the hands of a hand's class that have as much, so that suits stay merged as before."""
    alike = (CLASS_OF[hand] == CLASS_OF) & ~HOLDS[board].any(axis=0)
    for kinds in classes_on(tuple(board)) if board else ():
        alike &= kinds == kinds[hand]
    return alike


def advice_from(question: Question, big_blind: float, host: Host) -> list[Advice]:
    """Give the advice at each move, for whoever makes it, as far as one solve has learnt them."""
    spec = question.spec()
    asked = [spec, question.moves, question.hero, question.quick, big_blind]
    return kept_advice(asked, lambda: list(_along_the_moves(question, spec, big_blind, host)))


def _along_the_moves(
    question: Question, spec: dict[str, Any], big_blind: float, host: Host
) -> Iterator[Advice]:
    solution = _solved(spot_again(spec), question.quick, host)
    form = solution.form
    worth = big_blind * form.chip_worth
    has_buckets = form.is_sampled and 0 < len(question.board) < 5
    for count, (seat, word) in enumerate(question.moves):
        position = solution.outline(question.line(count))
        if count and _is_neglected(position, form.is_sampled, seat == question.hero):
            return
        if seat == question.hero:
            position = solution.decision(question.line(count))
        least_error = (
            (_ERROR_OF_BUCKETS if has_buckets else _ERROR_OF_POT) * position.pot / big_blind
        )
        advice = advice_at(solution, position, worth, least_error)
        yield advice._replace(errors=advice.errors + form.is_sampled * (position.loss or 0) / worth)
        if word not in advice.options or advice.range_after(position.range().weights(), word)[1]:
            return


def _is_neglected(position: PokerPosition, is_sampled: bool, is_graded: bool) -> bool:
    seldom = _SELDOM_FOR_VALUES if is_graded else _SELDOM_FOR_A_RANGE
    return position.status != "solved" or (is_sampled and position.probability < seldom)


def _solved(spot: Spot, quick: bool, host: Host) -> PokerSolution:
    """Solve exactly what that takes only seconds for, and sample the rest."""
    hands = np.count_nonzero(spot.ranges)
    is_slow = spot.players == 3 and len(spot.cards) == 4 and hands > _MOST_HANDS_OF_THREE and quick
    sampled = spot.form.is_sampled or is_slow
    quick = quick and len(spot.cards) == 3 and not sampled
    game: Game = as_sampled(spot) if sampled else as_quick(spot) if quick else spot
    algorithm, every = ("es", 0) if sampled else ("auto", None)
    task: Task[Any] = Task(game, resolve(algorithm, game), Settings())
    with host.gate.taking(sum(memory_needed(task) or ())):
        solver = Solver(game, algorithm, real_flops=False, quick=quick, measure_every=every)
        run = run_of(solver)
        if sampled:
            seats = len(seats_in_hand(spot.form.table.opening.state))
            before_the_flop = _NODES_BEFORE_THE_FLOP[min(seats, 4) - 2]
            limits = Limits(nodes=_NODES_AFTER_IT if spot.cards else before_the_flop)
        elif quick:
            limits = run.choose_limits(Limits())
        else:
            limits = Limits(_TARGET * (spot.traits.pot or 0), _MOST_ITERATIONS)
        if run.loop(limits, None, host.cancelled) == "interrupt":
            raise KeyboardInterrupt
        return poker_solution(solver.average())
