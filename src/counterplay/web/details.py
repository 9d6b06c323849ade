"""The page's closer looks at one run: its strategy, its regret and where it is exploited."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from counterplay.engines.algorithms import LINEAR_PROGRAM, rule_of
from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.minimiser import COEFFICIENTS
from counterplay.model.names import CHANCE, spell
from counterplay.model.storage import CellTable
from counterplay.model.treeplex import MOST_ANALYSED
from counterplay.poker.poker_form import poker_form
from counterplay.research.explanation import explain
from counterplay.research.judging import exploits
from counterplay.research.strategy_table import StrategyTable
from counterplay.runs.browse import browse
from counterplay.runs.loop import Run
from counterplay.runs.solver import solver_of
from counterplay.strategies.strategy import Strategy
from counterplay.text import shorten
from counterplay.web.live_run import Before

MOST_SEARCHED = 100_000  # information sets
_TOP = 6


class Snapshot(NamedTuple):
    """A run's tables at one iteration, with the arithmetic of the step that led there."""

    iterations: int
    average: Strategy
    current: CellTable
    regrets: CellTable
    before: Before | None  # if the last thing done was a single step
    values: Floats | None  # that step's counterfactual values; a sampler has none
    update: dict[str, float] | None  # and its coefficients, if it was by an `Update`

    @classmethod
    def of(cls, run: Run, average: Strategy, before: Before | None = None) -> "Snapshot":
        """Take the snapshot, on the solver's thread."""
        engine = run.engine
        values = None
        update = None
        before = before if before and before.iterations + 1 == engine.iterations else None
        if run.algorithm.family == LINEAR_PROGRAM:  # it takes no steps by regret
            before = None
        if before and not run.algorithm.sampled:
            coefficients = run.task.update.records(engine.head_start + engine.iterations, 1)[0]
            values = _step_values(run, before, engine.current(), coefficients["fresh"])
            update = (
                None
                if rule_of(run.algorithm)
                else dict(zip(COEFFICIENTS.names or (), coefficients.tolist(), strict=True))
            )
        return cls(
            engine.iterations,
            average,
            engine.lend("current"),
            engine.lend("regrets"),
            before,
            values,
            update,
        )


def _step_values(run: Run, before: Before, current: Floats, fresh: float) -> Floats:
    """Each player met the others' new strategies if they had moved already, and else their old."""
    infosets = run.engine.infosets()
    values = np.empty(len(current))
    owner = infosets.spread(infosets.owner)
    for player in range(infosets.players):
        moved = owner < (player if run.settings.alternating else 0)
        profile = np.where(moved, current, before.current)
        # Fresh values are those of a mixture of the old and the new play at own later decisions.
        profile += (owner == player) * fresh * (current - before.current)
        met = run.game.form.evaluator.counterfactual_values(profile)
        values[owner == player] = met[owner == player]
    return values


def strategy_page(snapshot: Snapshot, search: str, start: int, count: int) -> dict[str, Any]:
    """Give one page of the strategy's rows, of those that a search finds."""
    table = StrategyTable(snapshot.average, snapshot.regrets)
    infosets = snapshot.average.infosets
    total = sum(infosets.counts())
    if search:
        candidates = islice(table.named(), MOST_SEARCHED)
        found = [entry for entry in candidates if search.casefold() in entry[1].casefold()]
        found.sort(
            key=lambda entry: not f"{entry[1]} ".casefold().startswith(f"{search} ".casefold())
        )
        found = list(dict.fromkeys([*_meant_by(snapshot.average, search), *found]))
        total = len(found)
        shown = found[start : start + count]
    else:
        shown = list(islice(table.named(), start, start + count))
    return {
        "iterations": snapshot.iterations,
        "total": total,
        "update": snapshot.update,
        "searched": MOST_SEARCHED if search and len(infosets) > MOST_SEARCHED else None,
        "rows": [_entry(snapshot, table, entry) for entry in shown],
    }


def _meant_by(strategy: Strategy, search: str) -> Iterator[tuple[int, str, int]]:
    """A whole name; or in a public game, hands and then a line."""
    infosets = strategy.infosets
    (hands, _, line) = search.partition(" ")
    names = [(player, search) for player in range(infosets.players)]
    if strategy.game.form.lines:
        with suppress(CounterplayError):
            position = browse(strategy, line)
            names = [
                (position.player or 0, f"{hand} {position.line}".strip())
                for hand in position.select(hands)
            ]
    for player, name in names:
        if (infoset := infosets.find(player, name)) is not None:
            yield player, name, infoset


def _entry(snapshot: Snapshot, table: StrategyTable, entry: tuple[int, str, int]) -> dict[str, Any]:
    rows = table.rows_of(*entry)
    cells = snapshot.average.infosets.cells(entry[2])
    step = None
    if snapshot.before and cells.stop <= len(snapshot.before.current):
        step = {
            "played": snapshot.before.current[cells].tolist(),
            "regrets": snapshot.before.regrets[cells].tolist(),
            "values": None if snapshot.values is None else snapshot.values[cells].tolist(),
        }
    return {
        "player": rows[0]["player"],
        "name": shorten(rows[0]["information_set"], 400),
        "reach": rows[0]["reach"],
        "actions": [row["action"] for row in rows],
        "average": [row["probability"] for row in rows],
        "current": snapshot.current[cells].tolist(),
        "regrets": [row["regret"] for row in rows],
        "step": step,
    }


def position_view(average: Strategy, words: list[str]) -> dict[str, Any] | None:
    """Give a position of a public game, or None for any other game."""
    if average.game.form.lines is None:
        return None
    position = browse(average, spell((CHANCE, word) for word in words) if words else "")
    whole = position.mean(list(position.hands)) if position.hands else None
    return position.to_dict() | {"words": words, "grid": position.grid(), "mean": whole}


def regret_view(run: Run) -> dict[str, Any]:
    """Give where a run is exploited, and its regret beside the bounds if that is tracked."""
    view: dict[str, Any] = {"curves": [], "contributions": [], "exploits": [], "theorem": None}
    if poker_form(run.game) and (refusal := run.engine.infosets().refusal):
        return view | {"notes": [refusal]}
    if not run.game.form.evaluator.exact or run.engine.infosets().size > MOST_ANALYSED:
        return view | {"notes": ["This game is too large to take apart here."]}
    view["exploits"] = [asdict(part) for part in exploits(run.game, run.average(), top=_TOP)]
    if not run.settings.track_regret:
        return view | {"notes": ["This run does not track its true regret."]}
    explanation = explain(solver_of(run))
    return view | {
        "curves": explanation.curves(),
        "contributions": [asdict(part) for part in explanation.contributions(top=_TOP)],
        "theorem": explanation.theorem,
        "notes": explanation.notes if explanation.theorem is None else [],
    }
