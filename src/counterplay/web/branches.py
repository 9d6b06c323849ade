"""Runs that branch off from one on the page: a line solved again, or a decision locked."""

from contextlib import suppress

from counterplay.errors import CounterplayError
from counterplay.model.rows import Layers, profile_of
from counterplay.play.review.advice import RARE
from counterplay.play.spot_at import solver_for, spot_at
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.later_streets import TARGET
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.key_values import catching_remarks
from counterplay.runs.browse import poker_solution
from counterplay.runs.limits import parse_target
from counterplay.runs.solver import run_of
from counterplay.strategies.strategy import reader_of
from counterplay.text import shorten
from counterplay.web.live_run import LiveRun
from counterplay.web.naming import before_the_flop
from counterplay.web.opening import Choices, new_run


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
    live.remarks = [str(remark.message) for remark in remarks]
    if origin:
        live.remarks.append(
            f"In the run that this one is from, {100 * origin.probability:.3g}% of hands come here."
        )
        hand = solution.read(line)
        live.supposition = _supposition(solution, hand)
        if origin.bucketed and not solution.table.board:
            live.before_it = before_the_flop(solution.table, hand)
    return live


def _supposition(solution: PokerSolution, line: HandLine) -> str:
    """Name the first move of a line that hardly any hand makes."""
    table = solution.table
    for count in range(len(table.opening.actions), len(line.actions)):
        before = line.up_to(count)
        seat = before.state.player
        own = solution.ranges(before).supposed[seat]
        label = table.notation.label(before.state, line.actions[count])
        share = float(solution.play(before)[label] @ own / own.sum())
        if share < RARE and label != "f":
            hands = f"{100 * share:.2g}% of {table.names[seat].upper()}'s hands"
            return f"Only {hands} play this way, so that range is a supposition."
    return ""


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
    live.before_it = source.before_it
    live.supposition = source.supposition
    return live
