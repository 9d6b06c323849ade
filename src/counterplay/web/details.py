"""The page's closer looks at one run: its strategy, its regret and where it is exploited."""

from dataclasses import asdict
from itertools import islice
from typing import Any, NamedTuple

from counterplay.jit.kernels import Floats
from counterplay.runs.explanation import explain
from counterplay.runs.exporting import StrategyTable
from counterplay.runs.solver import Solver
from counterplay.runs.strategies import exploits
from counterplay.solvers.traversal import Traversal
from counterplay.text import shorten
from counterplay.web.watched import Before

MOST_SEARCHED = 100_000  # information sets
_TOP = 6


class Snapshot(NamedTuple):
    """Copies that are quick to take, so that the slow work can leave the solver's thread."""

    iterations: int
    average: Any
    current: Floats
    regrets: Floats
    before: Before | None  # if the last thing done was a single step
    values: Floats | None  # that step's counterfactual values; a sampler has none

    @classmethod
    def of(cls, solver: Solver, before: Before | None = None) -> "Snapshot":
        engine = solver._engine
        before = before if before and before.iterations + 1 == solver.iterations else None
        values = engine.form.unpack(engine.tables.values) if isinstance(engine, Traversal) else None
        current = solver.current()._probabilities
        return cls(
            solver.iterations, solver.average(), current, solver._monitor.regrets(), before, values
        )


def strategy_page(snapshot: Snapshot, search: str, start: int, count: int) -> dict[str, Any]:
    table, infosets = StrategyTable(snapshot.average, snapshot.regrets), snapshot.average._infosets
    if search:
        candidates = islice(table.order(), MOST_SEARCHED)
        found = [i for i in candidates if search.casefold() in infosets.name(i).casefold()]
        total, shown = len(found), found[start : start + count]
    else:
        total, shown = len(infosets), list(islice(table.order(), start, start + count))
    return {
        "iterations": snapshot.iterations,
        "total": total,
        "searched": MOST_SEARCHED if search and len(infosets) > MOST_SEARCHED else None,
        "rows": [_entry(snapshot, table, infoset) for infoset in shown],
    }


def _entry(snapshot: Snapshot, table: StrategyTable, infoset: int) -> dict[str, Any]:
    rows, cells = table.rows_of(infoset), snapshot.average._infosets.cells(infoset)
    step = None
    if snapshot.before and cells.stop <= len(snapshot.before.current):
        step = {
            "played": snapshot.before.current[cells].tolist(),
            "regrets": snapshot.before.regrets[cells].tolist(),
            "values": None if snapshot.values is None else snapshot.values[cells].tolist(),
        }
    return {
        "player": rows[0].player,
        "name": shorten(rows[0].information_set, 400),
        "reach": rows[0].reach,
        "actions": [row.action for row in rows],
        "average": [row.probability for row in rows],
        "current": snapshot.current[cells].tolist(),
        "regrets": [row.regret for row in rows],
        "step": step,
    }


def regret_view(solver: Solver) -> dict[str, Any]:
    view: dict[str, Any] = {"curves": [], "contributions": [], "exploits": [], "theorem": None}
    if solver.game._list() is None:
        return view | {
            "notes": ["Regret and best responses need the whole game, and this one is too large."]
        }
    view["exploits"] = [asdict(part) for part in exploits(solver.game, solver.average(), top=_TOP)]
    if not solver._settings.track_regret:
        return view | {"notes": ["This run does not track its true regret."]}
    explanation = explain(solver)
    return view | {
        "curves": explanation.curves(),
        "contributions": [asdict(part) for part in explanation.contributions(top=_TOP)],
        "theorem": explanation.theorem,
        "notes": [explanation._bound.why_not] if explanation.theorem is None else [],
    }
