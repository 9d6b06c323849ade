"""Solve one street of a real hand, with the bets that were really made on its menus."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from counterplay.cluster.pool import Host
from counterplay.engines.algorithms import resolve
from counterplay.engines.settings import Settings
from counterplay.engines.task import Task
from counterplay.forms.public.nodes import Choice
from counterplay.jit.kernels import Floats
from counterplay.model.game import as_quick
from counterplay.play.next_street import without_traces
from counterplay.play.review.advice import Advice, advice_at, kept_advice
from counterplay.play.study_tables import spot_position
from counterplay.poker.cards.notation import CLASS_OF, HOLDS, parse_cards
from counterplay.poker.spots.boards import PLAYERS
from counterplay.poker.spots.spot import form_of, rebuilt
from counterplay.runs.registry import memory_needed
from counterplay.runs.solver import Solver, run_of
from counterplay.strategies.strategy import Strategy

_TARGET = "0.2%"
_MOST_ITERATIONS = 3000  # with a rake or prizes, nothing promises that the target is met
_ERROR_OF_POT = 0.01  # of one hand's values, with all cards
_SAME_SIZE = 1.2  # a size of the menu within this ratio of a real bet gives way to it
_STRAY_WEIGHT = 1e-4  # of the hero's hand outside its range: it learns, and changes nothing else


class StreetQuestion(NamedTuple):
    """All that the advice on one street depends on."""

    keys: dict[str, Any]  # of the spot, without its ranges
    ranges: list[Floats]  # of oop and ip
    moves: list[str]
    hero: int  # 0 for oop
    hand: int
    quick: bool


def advice_on_street(question: StreetQuestion, big_blind: int, host: Host) -> list[Advice]:
    """Give the advice at each of a street's moves, for whoever makes it."""
    asked = [_spec(question, question.ranges), question.moves, question.quick, big_blind]
    asked += [question.hero, int(CLASS_OF[question.hand])]
    return kept_advice(asked, lambda: list(_along_the_street(question, big_blind, host)))


def _along_the_street(question: StreetQuestion, big_blind: int, host: Host) -> Iterator[Advice]:
    ranges = list(question.ranges)
    edits = _real_bets(_spec(question, ranges), question.moves)
    strategy = _solved(_spec(question, ranges) | edits, question.quick, host)
    form = strategy.game.form.spot
    assert form is not None
    chip_worth = form.builder.payouts.chip_worth
    least_error = form.approximation.values_error if form.approximation else 0.0

    supposed = False
    for count, move in enumerate(question.moves):
        line = " ".join(question.moves[:count])
        position = spot_position(strategy, line)
        if count and (supposed or position.status != "solved"):  # the solve has neglected it
            again = _spec(question, ranges) | edits | {"start": line}
            strategy = _solved(again, question.quick, host)
            position = spot_position(strategy, line)
        error = max(least_error, _ERROR_OF_POT * position.pot * chip_worth)
        yield (advice := advice_at(position, big_blind * chip_worth, error))
        if move in advice.options:  # a needless fold is not
            player = count % 2
            ranges[player], supposed = advice.range_after(ranges[player], move)


def _spec(question: StreetQuestion, ranges: list[Floats]) -> dict[str, Any]:
    live = ~HOLDS[parse_cards(question.keys["board"])].any(axis=0)
    weights = [without_traces(own * live if (own * live).any() else 1.0 * live) for own in ranges]
    # The hand's whole class joins, so that suits which were alike stay alike.
    strays = (CLASS_OF[question.hand] == CLASS_OF) * live * _STRAY_WEIGHT
    weights[question.hero] = np.maximum(weights[question.hero], strays)
    return question.keys | {
        "ranges": {seat: w.tolist() for seat, w in zip(PLAYERS, weights, strict=True)}
    }


def _real_bets(spec: dict[str, Any], moves: list[str]) -> dict[str, list[str]]:
    """Give the edits that put each real bet in the tree, in place of any size next to it."""
    bets = [count for count, move in enumerate(moves) if move[0] in "bra"]
    added = [" ".join(moves[: count + 1]) for count in bets]
    removed = []
    node = form_of(rebuilt(spec | {"add": added})).root
    for count, move in enumerate(moves[: max(bets, default=-1) + 1]):
        assert isinstance(node, Choice)
        if count in bets:
            for label in node.actions:
                near = (
                    label[0] in "br"
                    and 1 / _SAME_SIZE < float(label[1:]) / float(move[1:]) < _SAME_SIZE
                )
                removed += [" ".join([*moves[:count], label])] if near and label != move else []
        node = node.actions[move]
    return {"add": added, "remove": removed}


def _solved(spec: dict[str, Any], quick: bool, host: Host) -> Strategy:
    spot = rebuilt(spec)
    task: Task[Any] = Task(as_quick(spot) if quick else spot, resolve("auto", spot), Settings())
    with host.gate.taking(sum(memory_needed(task) or ())):
        solver = Solver(spot, quick=quick)
        run_of(solver).after_slice = host.cancelled
        result = solver.run(
            target=None if quick else _TARGET, iterations=None if quick else _MOST_ITERATIONS
        )
    if result.stopped_by == "interrupt":
        raise KeyboardInterrupt
    return result.strategy
