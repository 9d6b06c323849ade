"""A public tree as a rules function, so that a small one can be listed and exported."""

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.model.public.chance import Chance
from counterplay.model.public.lines import Line
from counterplay.model.public.nodes import Choice, End
from counterplay.model.public.tree import PublicTree
from counterplay.model.table import Table


def play_public(table: Table, tree: PublicTree) -> tuple[float, float]:
    """The tree must have no merged boards."""
    line, chance = Line.start(tree.betting, tree.chance), tree.chance
    held = _deal(table, chance, 0, chance.odds(0), ["", ""])
    while not isinstance(line.at, End):
        if isinstance(line.at, Choice):
            line = line.after(table.choose(line.at.player, line.options))
            continue
        names, odds = [chance.hands(line.board, p)[held[p]] for p in (0, 1)], {}
        for card, board in chance.children[line.board].items():
            first, second = chance.boards[board].origins
            odds[card] = chance.odds(board) * np.outer(first == held[0], second == held[1])
        totals = np.array([matrix.sum() for matrix in odds.values()])
        line = line.after(
            "" if "" in odds else table.chance(list(odds), totals / totals.sum(), (0, 1))
        )
        held = _deal(table, chance, line.board, odds[line.cards[-1]], names)
    won = line.at.amount * chance.payoff(line.board, chance.payoffs.index(line.at.payoff))[held]
    return tree.constant + won, tree.constant - won


def _deal(
    table: Table, chance: Chance, board: int, odds: Floats, before: list[str]
) -> tuple[int, int]:
    """Each player's hand on a new board. One that can only be what it was is not dealt again."""
    held: list[int] = []
    for player in (0, 1):
        weights, names = odds[held[0]] if held else odds.sum(axis=1), chance.hands(board, player)
        if [names[hand] for hand in np.flatnonzero(weights).tolist()] == [before[player]]:
            held.append(int(weights.argmax()))
        else:
            held.append(
                table.chance(range(len(names)), weights / weights.sum(), player, labels=names)
            )
    return held[0], held[1]
