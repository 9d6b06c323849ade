"""What can be said of a game before solving it."""

from typing import Any

from counterplay.engines.algorithms import resolve
from counterplay.engines.task import Task
from counterplay.errors import TooLargeError
from counterplay.model.form import Form
from counterplay.model.game import Game
from counterplay.runs.registry import check_memory, memory_needed
from counterplay.runs.result import caveats


def describe(game: Game) -> dict[str, Any]:
    """Give what `info` prints: sizes, properties, and the cost of solving."""
    form = game.form
    facts: dict[str, Any] = {
        "game": game.name,
        "players": game.players,
        **dict.fromkeys(("histories", "terminals", "infosets")),
        "perfect_recall": not form.forgets,
        "constant_sum": form.facts.constant_sum,
        "form": form.kind,
        "why": form.why,
        "keys_checked": form.keys_checked,
        "cost": None,
        "table_bytes": None,
        "notes": [],
    } | form.describe()
    if form.forgets:
        return facts | {
            "notes": [f"It cannot be solved, for it lacks perfect recall: {form.forgets}."]
        }
    facts["notes"] = [*caveats(game), *facts["notes"]]
    task: Task[Form] = Task(game, resolve("auto", game))
    if memory := memory_needed(task):
        facts["table_bytes"], facts["run_bytes"] = memory
    try:
        check_memory(task)
    except TooLargeError as error:
        facts["notes"].append(str(error))
    return facts
