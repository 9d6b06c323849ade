"""Runs that branch off from one on the page: a line solved again, or a decision locked."""

from contextlib import suppress

from counterplay.errors import CounterplayError
from counterplay.model.rows import Layers, profile_of
from counterplay.play.spot_at import solver_for, spot_at
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.later_streets import TARGET
from counterplay.poker.table.key_values import catching_remarks
from counterplay.runs.browse import poker_solution
from counterplay.runs.limits import parse_target
from counterplay.runs.solver import run_of
from counterplay.strategies.strategy import reader_of
from counterplay.text import shorten
from counterplay.web.live_run import LiveRun
from counterplay.web.opening import Choices, new_run
from counterplay.web.units import units_after


def resolved_run(source: LiveRun, line: str, choices: Choices) -> LiveRun:
    """Set up a line as a spot of its own. A flop for two that follows a seated spot is quick."""
    strategy = source.ask(source.run.average)
    solution = poker_solution(strategy)
    origin = None
    with suppress(CounterplayError):  # a line may hold bets that the tree lacks
        origin = solution.outline(line)
    settings = choices.settings(strategy.game, sampled=False)
    if origin and origin.bucketed:
        left = len(origin.seats) - len(origin.folded)
        settings["quick"] = left == 2 and len(origin.range().board) == 3
    with catching_remarks() as remarks:
        run = run_of(solver_for(spot_at(solution, line, settings=settings), settings))
    if run.game.form.evaluator.exact and not run.game.form.approximation:
        run.goal = parse_target(TARGET, run.game)
    live = LiveRun(run, stops_at_target=True)
    live.units = units_after(source.units, run.game)
    live.remarks = [str(remark.message) for remark in remarks]
    if origin:
        live.remarks.append(
            f"In the run that this one is from, {100 * origin.probability:.3g}% of hands come here."
        )
    return live


def locked_run(
    source: LiveRun, line: str, hands: str, row: dict[str, float], choices: Choices
) -> LiveRun:
    """Set up the same spot anew, with its earlier locks and this one."""
    strategy = source.ask(source.run.average)
    position = poker_solution(strategy).outline(line)
    if position.player is None:
        raise CounterplayError("Nobody acts there, so there is nothing to lock.")
    hands = "".join(hands.split()) or "any"
    own = position.range()
    if not Selection(hands).on(own.board)[own.hands].any():
        seat = position.seats[position.player]
        raise CounterplayError(f"Here {seat} holds no hand of {shorten(hands, 60)!r}.")
    if not row:
        raise CounterplayError("Give a share for at least one action.")

    locks = reader_of(strategy).locks
    added = {position.player: {f"{hands} {position.line}".strip(): row}}
    rows = Layers([*profile_of(locks.shorthand if locks else ()), added])
    live = new_run(source.run.game, source.run.algorithm.name, False, choices, False, rows)
    live.units = source.units
    return live
