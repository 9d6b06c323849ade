"""What can be said of a game before solving it."""

from typing import Any

from counterplay.model.game import Game
from counterplay.runs.result import caveats
from counterplay.solvers.traversal import Tables


def describe(game: Game) -> dict[str, Any]:
    tree, failure, notes = game._list(), game._recall_failure, caveats(game)
    if failure:
        notes = [f"It cannot be solved, for it lacks perfect recall: {failure}."]
    if tree is None:
        notes.append("Whether it is constant-sum was judged from random plays.")
    return {
        "game": game.name,
        "players": game.players,
        "histories": tree and tree.histories,
        "terminals": tree and len(tree.payoffs),
        "infosets": tree and tree.infosets.counts(),
        "perfect_recall": not failure,
        "constant_sum": game._facts.constant_sum,
        "table_bytes": game._form.slots * 8 * len(Tables._fields) if tree and not failure else None,
        "notes": notes,
    }
