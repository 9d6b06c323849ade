"""Price an all-in where it is called, by one matrix, in place of a walk over all later boards.

Nobody decides after an all-in, so the tables are laid out alike with it and without it.
"""

import numpy as np

from counterplay.forms.public.betting_tree import LOSE, TIE, WIN, Betting
from counterplay.forms.public.chance import Chance
from counterplay.forms.public.nodes import Choice, Deal, Node


def with_early_showdowns(betting: Betting, chance: Chance) -> Betting | None:
    """Give the betting in which an all-in ends at once; None where that cannot save work."""
    pays = betting.pays
    # One matrix holds wins less losses, which is enough only if a tie lies halfway. With ICM not.
    symmetric = np.allclose(pays[..., WIN] + pays[..., LOSE], 2 * pays[..., TIE], 1e-12, 1e-12)
    if not symmetric:
        return None
    # Drawn boards give a pair of hands only nearly its true odds, which shows once a tie is raked.
    # Readers walk those boards, so the solve must too.
    if chance.drawn and not np.allclose(pays[..., TIE][pays[..., WIN] != pays[..., TIE]], 0):
        return None
    nodes: list[Node] = []
    for shape, node in enumerate(betting.shapes):
        children = [nodes[child] for child in betting.children[shape]]
        if isinstance(node, Choice):
            nodes.append(Choice(node.player, dict(zip(node.actions, children, strict=True))))
        elif isinstance(node, Deal):
            nodes.append(Deal(children[0]) if betting.deciders[shape] else children[0])
        else:
            nodes.append(node)
    shorter = Betting("", nodes[-1], chance.payoffs, len(betting.shape))
    saves = len(shorter.shape) < len(betting.shape) and len(shorter.stages) == len(betting.stages)
    return shorter if saves else None


def matrix_cells(chance: Chance) -> int:
    """Count the cells of both players' matrices, on all boards that others follow."""
    early = [board for board, children in enumerate(chance.children) if children]
    return 2 * int(chance.sizes[early].prod(axis=1).sum())
