"""Solve one street of a real hand, with the bets that were really made on its menus."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from counterplay.cluster.pool import Host
from counterplay.engines.algorithms import resolve
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.jit.kernels import Floats
from counterplay.play.review.advice import Advice, advice_at, kept_advice
from counterplay.poker.cards.notation import CLASS_OF, HOLDS, parse_cards
from counterplay.poker.later_spot import without_traces
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.spot import as_quick, spot_again
from counterplay.poker.table.key_values import catching_remarks
from counterplay.poker.table.poker_table import PokerTable
from counterplay.runs.browse import poker_solution
from counterplay.runs.registry import memory_needed
from counterplay.runs.solver import Solver, run_of

_TARGET = "0.2%"
_MOST_ITERATIONS = 3000  # with a rake or prizes, nothing promises that the target is met
_ERROR_OF_POT = 0.01  # of one hand's values, with all cards
_SAME_SIZE = 1.2  # a size of the menu within this ratio of a real bet gives way to it
_STRAY_WEIGHT = 1e-4  # of the hero's hand outside its range: it learns, and changes nothing else


class StreetQuestion(NamedTuple):
    """All that the advice on one street depends on."""

    keys: dict[str, Any]  # of the spot, without its ranges
    ranges: dict[str, Floats]  # by seat, in their order of action
    moves: list[str]
    hero: str
    hand: int
    quick: bool


def advice_on_street(question: StreetQuestion, big_blind: int, host: Host) -> list[Advice]:
    """Give the advice at each of a street's moves, for whoever makes it."""
    asked = [_spec(question, question.ranges), question.moves, question.quick, big_blind]
    asked += [question.hero, int(CLASS_OF[question.hand])]
    return kept_advice(asked, lambda: list(_along_the_street(question, big_blind, host)))


def _along_the_street(question: StreetQuestion, big_blind: int, host: Host) -> Iterator[Advice]:
    ranges = dict(question.ranges)
    edits = _real_bets(_spec(question, ranges), question.moves)
    solution = _solved(_spec(question, ranges) | edits, question.quick, host)
    chip_worth = solution.form.chip_worth
    supposed = False
    for count, move in enumerate(question.moves):
        line = " ".join(question.moves[:count])
        position = solution.position(line)
        if count and (supposed or position.status != "solved"):  # the solve has neglected it
            again = _spec(question, ranges) | edits | {"start": line}
            solution = _solved(again, question.quick, host)
            position = solution.position(line)
        least_error = _ERROR_OF_POT * position.pot / big_blind
        yield (advice := advice_at(solution, position, big_blind * chip_worth, least_error))
        if move in advice.options:  # a needless fold is not
            seat = position.seats[position.player or 0]
            ranges[seat], supposed = advice.range_after(ranges[seat], move)


def _spec(question: StreetQuestion, ranges: dict[str, Floats]) -> dict[str, Any]:
    live = ~HOLDS[parse_cards(question.keys["board"])].any(axis=0)
    weights = {
        seat: without_traces(own * live if (own * live).any() else 1.0 * live)
        for seat, own in ranges.items()
    }
    # The hand's whole class joins, so that suits which were alike stay alike.
    strays = (CLASS_OF[question.hand] == CLASS_OF) * live * _STRAY_WEIGHT
    weights[question.hero] = np.maximum(weights[question.hero], strays)
    return question.keys | {"ranges": {seat: own.tolist() for seat, own in weights.items()}}


def _real_bets(spec: dict[str, Any], moves: list[str]) -> dict[str, list[str]]:
    """Give the edits that put each real bet in the tree, in place of any size next to it."""
    bets = [count for count, move in enumerate(moves) if move[0] in "bra"]
    added = [" ".join(moves[: count + 1]) for count in bets]
    removed = []
    with catching_remarks():
        table = PokerTable(spec | {"add": added})
    for count in bets:
        move = moves[count]
        for label in table.options(table.read(" ".join(moves[:count]))):
            ratio = float(label[1:]) / float(move[1:]) if label[0] in "br" else 0
            if 1 / _SAME_SIZE < ratio < _SAME_SIZE and label != move:
                removed.append(" ".join([*moves[:count], label]))
    return {"add": added, "remove": removed}


def _solved(spec: dict[str, Any], quick: bool, host: Host) -> PokerSolution:
    spot = spot_again(spec)
    task: Task[Any] = Task(as_quick(spot) if quick else spot, resolve("auto", spot), Settings())
    with host.gate.taking(sum(memory_needed(task) or ())):
        solver = Solver(spot, quick=quick)
        run_of(solver).after_slice = host.cancelled
        result = solver.run(
            target=None if quick else _TARGET, iterations=None if quick else _MOST_ITERATIONS
        )
    if result.stopped_by == "interrupt":
        raise KeyboardInterrupt
    return poker_solution(result)
