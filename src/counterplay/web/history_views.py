"""What the page shows of a history of any game."""

from typing import Any

from counterplay.errors import CounterplayError
from counterplay.play.drills.drill import NO_SUCH_HISTORY
from counterplay.strategies.at_nodes import row_at, values_at
from counterplay.strategies.stepping import Node, child_at, name_at, root
from counterplay.strategies.strategy import Strategy
from counterplay.text import shorten

MOST_OPTIONS = 1400  # shown at one node


def _walked(average: Strategy, path: list[int]) -> tuple[Node, list[dict[str, Any]]]:
    node = root(average.game)
    trail = []
    for choice in path:
        if not 0 <= choice < len(node.labels):
            raise CounterplayError(NO_SUCH_HISTORY)
        trail.append({"player": node.player, "label": shorten(node.labels[choice], 60)})
        node = child_at(node, choice)
    return node, trail


def node_view(average: Strategy, path: list[int]) -> dict[str, Any]:
    """Give the history that these choices lead to, with the strategy and values there."""
    node, trail = _walked(average, path)
    view = {
        "path": path,
        "trail": trail,
        "player": node.player,
        "payoffs": node.payoffs,
        "count": len(node.labels),
    }
    shares = node.probabilities or ()
    values: list[float | None] = [None] * len(node.labels)
    if node.player is not None:
        view["sees"] = shorten(name_at(node, sources=False), 2000)
        shares = tuple(row_at(node, average))
        values = values_at(node, average)
    options = zip(node.labels[:MOST_OPTIONS], shares, values, strict=False)
    return view | {
        "options": [
            {"label": shorten(label), "share": share, "value": value}
            for label, share, value in options
        ]
    }
