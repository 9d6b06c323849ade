"""Solve games of hidden information, and know how close to equilibrium the answer is."""

import importlib
from typing import TYPE_CHECKING, Any

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.version import VERSION as __version__

if TYPE_CHECKING:
    from counterplay import games, public
    from counterplay.bots.functions import PublicState
    from counterplay.formats.loading import load
    from counterplay.formats.openspiel import to_openspiel
    from counterplay.model.game import Game, game
    from counterplay.model.helpers import helper, labeller
    from counterplay.model.strategy import Strategy
    from counterplay.model.table import Table
    from counterplay.poker.spot import spot
    from counterplay.runs.batches import batch
    from counterplay.runs.browsing import browse
    from counterplay.runs.comparison import compare
    from counterplay.runs.explanation import explain
    from counterplay.runs.exporting import export
    from counterplay.runs.matches import head_to_head, local_best_response
    from counterplay.runs.monitor import Measurement
    from counterplay.runs.result import Result
    from counterplay.runs.solver import Solver, resume, solve
    from counterplay.runs.strategies import best_response, evaluate, exploits, read_strategy
    from counterplay.solvers.updates import Update

__all__ = [
    "CounterplayError",
    "CounterplayWarning",
    "Game",
    "Measurement",
    "PublicState",
    "Result",
    "Solver",
    "Strategy",
    "Table",
    "Update",
    "__version__",
    "batch",
    "best_response",
    "browse",
    "compare",
    "evaluate",
    "explain",
    "exploits",
    "export",
    "game",
    "games",
    "head_to_head",
    "helper",
    "labeller",
    "load",
    "local_best_response",
    "public",
    "read_strategy",
    "resume",
    "solve",
    "spot",
    "to_openspiel",
]

# Names are imported when first used, so that `counterplay --help` does not wait for Numba.
_HOMES = {
    "bots.functions": "PublicState",
    "formats.loading": "load",
    "formats.openspiel": "to_openspiel",
    "model.game": "Game game",
    "model.helpers": "helper labeller",
    "model.strategy": "Strategy",
    "model.table": "Table",
    "poker.spot": "spot",
    "runs.batches": "batch",
    "runs.browsing": "browse",
    "runs.comparison": "compare",
    "runs.explanation": "explain",
    "runs.exporting": "export",
    "runs.matches": "head_to_head local_best_response",
    "runs.monitor": "Measurement",
    "runs.result": "Result",
    "runs.solver": "Solver resume solve",
    "runs.strategies": "best_response evaluate exploits read_strategy",
    "solvers.updates": "Update",
}


def __getattr__(name: str) -> Any:
    if name in ("games", "public"):
        return importlib.import_module(f"counterplay.{name}")
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(importlib.import_module(f"counterplay.{module}"), name)
    raise AttributeError(f"module 'counterplay' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
