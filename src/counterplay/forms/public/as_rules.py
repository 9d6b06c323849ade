"""A public tree as a rules function, so that a small one can be listed and exported."""

from functools import lru_cache

import numpy as np

from counterplay.forms.listed.tree import Tree
from counterplay.forms.public.betting_tree import TIE
from counterplay.forms.public.chance import Chance
from counterplay.forms.public.lines import Line
from counterplay.forms.public.nodes import Choice, End, UnevenEnd
from counterplay.forms.public.public_tree import PublicTree
from counterplay.jit.kernels import Floats
from counterplay.model.infosets import ListedInfosets
from counterplay.model.names import GivenNames, unspell
from counterplay.rules.table import Table

Held = tuple[int, int]


def play_public(table: Table, tree: PublicTree) -> tuple[float, float]:
    """Play one hand of a tree, which must have no merged boards."""
    node = tree.betting.shapes[-1]
    chance = tree.chance
    board = 0
    held = _deal(table, chance, 0, _following(chance, -1, (0, 0))[0][""], ["", ""])
    while not isinstance(node, End):
        if isinstance(node, Choice):
            node = node.actions[table.choose(node.player, list(node.actions))]
            continue
        names = [chance.hands(board, player)[held[player]] for player in (0, 1)]
        odds, shares = _following(chance, board, held)
        card = "" if "" in odds else table.chance(list(odds), shares, (0, 1))
        node = node.then
        board = chance.children[board][card]
        held = _deal(table, chance, board, odds[card], names)
    won = chance.payoff(board, chance.payoffs.index(node.payoff))[held]
    pays = node.amount * won, -node.amount * won
    if isinstance(node, UnevenEnd):
        pays = node.pays[0][TIE + int(won)], node.pays[1][TIE - int(won)]
    return tree.constants[0] + pays[0], tree.constants[1] + pays[1]


@lru_cache(4)
def _following(chance: Chance, board: int, held: Held) -> tuple[dict[str, Floats], Floats]:
    """The odds of each next board with these hands, and the boards' shares of their sum."""
    odds = {"": chance.odds(0)} if board < 0 else {}
    if board >= 0:
        for card, child in chance.children[board].items():
            first, second = chance.boards[child].origins
            odds[card] = chance.odds(child) * np.outer(first == held[0], second == held[1])
    totals = np.array([matrix.sum() for matrix in odds.values()])
    return odds, totals / totals.sum()


def _deal(
    table: Table, chance: Chance, board: int, odds: Floats, before: list[str]
) -> tuple[int, int]:
    """Each player's hand on a new board. One that can only be what it was is not dealt again."""
    held: list[int] = []
    for player in (0, 1):
        weights = odds[held[0]] if held else odds.sum(axis=1)
        names = chance.hands(board, player)
        if [names[hand] for hand in np.flatnonzero(weights).tolist()] == [before[player]]:
            held.append(int(weights.argmax()))
        else:
            held.append(
                table.chance(range(len(names)), weights / weights.sum(), player, labels=names)
            )
    return held[0], held[1]


def with_public_names(listed: Tree, tree: PublicTree) -> Tree:
    """Name a listing of a game as the public tree does, so that strategies carry over.

    The listing's own names lack the opening, and hold a player's earlier hands beside the latest.
    """
    infosets = listed.infosets
    owners = infosets.owner.tolist()
    if not owners:
        return listed
    deepest = listed.entry[np.where(listed.actor >= 0, listed.depth, -1).argmax()]
    is_known = tree.infosets.find(owners[deepest], infosets.name(deepest)) is not None
    if is_known and not tree.chance.notation.opening:
        return listed

    names = GivenNames(owners, [_public_name(infosets.name(n), tree) for n in range(len(owners))])
    renamed = ListedInfosets(infosets.players, owners, infosets.labels, names)
    return Tree(renamed, listed.lotteries, listed.actor, listed.entry, listed.payoffs)


def _public_name(name: str, tree: PublicTree) -> str:
    line = Line.start(tree.betting, tree.chance)
    hand, *labels = (label for _, label in unspell(name) or ())
    for label in labels:
        if label in line.options:
            line = line.after(label)
        else:
            hand = label
        while line.options == [""]:  # a deal that shows nothing
            line = line.after("")
    return line.name(hand)
