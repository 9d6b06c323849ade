"""Dealing from the boards and hands that a public tree lists."""

from typing import NamedTuple

import numpy as np

from counterplay.engines.sampling.public_source import Held, PublicSource, deal, unit_won
from counterplay.engines.sampling.sampler import Sampler
from counterplay.engines.sampling.source import Source
from counterplay.engines.sampling.walk import Walk, draw
from counterplay.engines.task import Task
from counterplay.forms.public.layout import board_records, starts
from counterplay.forms.public.public_form import PublicForm
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.public.terminals import likelihood, outcome
from counterplay.jit.kernels import Floats, Integers, Records, inline, specialise
from counterplay.jit.random import combine
from counterplay.jit.search import count_up_to

_SEQUENCES_PER_STAGE = 1 << 14  # later deals share low-discrepancy sequences by their hash


class Dealing(NamedTuple):
    """What it takes to draw hands and boards in proportion to their odds."""

    boards: Records
    terminals: object
    first_odds: Floats  # [hands of 0] cumulative
    second_odds: Floats  # [hands of 0, hands of 1] cumulative, given the first
    first_child: Integers  # [boards + 1] into `children`
    children: Integers
    # The hands on a board that come from each hand on its parent:
    heirs_at: Integers  # [boards, 2] into `first_heir`
    first_heir: Integers  # into `heirs`
    heirs: Integers


def _dealing(tree: PublicTree) -> Dealing:
    chance = tree.chance
    given = chance.odds(0).cumsum(axis=1)
    first = given[:, -1].cumsum()
    given /= np.where(given[:, -1:] > 0, given[:, -1:], 1)
    orders = []
    bounds = []
    start = 0
    for board in chance.boards:
        for player, origins in enumerate(board.origins):
            orders.append(np.argsort(origins, kind="stable"))
            earlier = np.arange(chance.sizes[max(board.parent, 0), player] + 1)
            bounds.append(start + origins[orders[-1]].searchsorted(earlier))
            start += len(origins)
    boards, _ = board_records(tree.betting, chance, 1)
    return Dealing(
        boards,
        chance.terminals(tree.betting, np.dtype(np.float64), boards["width"]),
        first / first[-1],
        given,
        np.cumsum([0, *map(len, chance.children)]),
        np.array([child for own in chance.children for child in own.values()], np.int64),
        starts(np.array([len(own) for own in bounds])).reshape(-1, 2),
        np.concatenate(bounds),
        np.concatenate(orders),
    )


@inline
def deal_next(dealing: Dealing, before: Held, after: Held, ticket: float) -> None:
    """Draw the next board, and the hands that the players then hold."""
    ticket *= likelihood(
        dealing.terminals, dealing.boards[before.board], before.hand[0], before.hand[1]
    )
    for child in dealing.children[
        dealing.first_child[before.board] : dealing.first_child[before.board + 1]
    ]:
        own = dealing.heirs_at[child, 0] + before.hand[0]
        other = dealing.heirs_at[child, 1] + before.hand[1]
        for first in dealing.heirs[dealing.first_heir[own] : dealing.first_heir[own + 1]]:
            for second in dealing.heirs[dealing.first_heir[other] : dealing.first_heir[other + 1]]:
                odds = likelihood(dealing.terminals, dealing.boards[child], first, second)
                if odds > 0:
                    after.board = child
                    after.hand[0] = first
                    after.hand[1] = second
                    ticket -= odds
                    if ticket < 0:
                        return


@specialise(deal, Dealing)
def _deal(dealing: Dealing, walk: Walk, held: Records, stage: int, node: int) -> None:
    if stage == 0:
        hand = held[0].hand
        hand[0] = count_up_to(dealing.first_odds, draw(walk, 0))
        hand[1] = count_up_to(dealing.second_odds[hand[0]], draw(walk, 1 + hand[0]))
        return
    before = held[stage - 1]
    history = combine(
        combine(combine(np.uint64(node), before.board), before.hand[0]), before.hand[1]
    )
    first = 1 + len(dealing.first_odds) + (stage - 1) * _SEQUENCES_PER_STAGE
    deal_next(
        dealing, before, held[stage], draw(walk, first + int(np.int64(history >> np.uint64(50))))
    )


@specialise(unit_won, Dealing)
def _unit_won(dealing: Dealing, held: Held, kind: int) -> float:
    board = dealing.boards[np.uint64(held.board)]
    return outcome(dealing.terminals, board, kind, held.hand[0], held.hand[1])


class PublicSampler(Sampler):
    """Samples a public tree whose boards and hands are listed."""

    @staticmethod
    def source_for(task: Task[PublicForm]) -> Source:
        tree = task.form.whole
        dealing = _dealing(tree)
        later = len(tree.betting.stages) - 1
        sequences = 1 + len(dealing.first_odds) + _SEQUENCES_PER_STAGE * later
        return PublicSource(tree.infosets, lambda: dealing, sequences, tree.constants.tolist())
