"""What a strategy does at a node of a game that is being stepped through."""

import random

from counterplay.model.position import known
from counterplay.strategies.stepping import Node, child_at, name_at, public_name
from counterplay.strategies.strategy import Strategy, reader_of


def row_at(node: Node, strategy: Strategy) -> list[float]:
    """Give a strategy's probabilities at a node."""
    assert node.player is not None
    return list(strategy[node.player][name_in(strategy, node)].values())


def name_in(strategy: Strategy, node: Node) -> str:
    """Name the information set of the player to act, as a strategy does."""
    assert node.player is not None
    own = strategy[node.player]
    name = name_at(node, sources=False)
    if name in own:
        return name
    if (notation := strategy.game.form.lines) and (public := public_name(node, notation)) in own:
        return public
    return name_at(node, sources=True) if name_at(node, sources=True) in own else name


def values_at(node: Node, strategy: Strategy) -> list[float | None]:
    """Give the value of each option, given what the player knows."""
    assert node.player is not None
    infoset = strategy.infosets.find(node.player, name_in(strategy, node))
    values = None if infoset is None else reader_of(strategy).reading(infoset).values
    return [None] * len(node.labels) if values is None else list(map(known, values.tolist()))


def played_on(
    node: Node, strategy: Strategy, seat: int, rng: random.Random
) -> tuple[Node, list[int]]:
    """Where chance and the others get to before `seat` has a turn, and their choices."""
    choices: list[int] = []
    while node.payoffs is None and node.player != seat:
        choices += rng.choices(
            range(len(node.labels)), node.probabilities or row_at(node, strategy)
        )
        node = child_at(node, choices[-1])
    return node, choices
