"""Sampling on a public tree. A row follows from the board, the node and the hand by arithmetic."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.jit.kernels import Floats, Integers, inline, record, specialise
from counterplay.jit.random import combine
from counterplay.model.infosets import Infosets
from counterplay.model.names import CHANCE
from counterplay.model.public.layout import board_records, starts
from counterplay.model.public.terminals import likelihood, outcome
from counterplay.model.public.tree import PublicTree
from counterplay.model.tree import TERMINAL, Nodes
from counterplay.solvers.sampling.source import Source
from counterplay.solvers.sampling.walk import NO_ACTION, Walk, decide, draw, play

_SEQUENCES_PER_STAGE = 1 << 14  # later deals share low-discrepancy sequences by their hash
HELD = record(board=np.int64, hand=(np.int64, 2), end=np.int64, padding=(np.uint8, 96))
LINK = record(offset=np.int32, shape=np.int32)
SHAPE = record(actor=np.int16, payoff=np.int16, count=np.int32, amount=float, first_link=np.int64)


class Dealing(NamedTuple):
    first_odds: Floats  # [hands of 0] cumulative
    second_odds: Floats  # [hands of 0, hands of 1] cumulative, given the first
    first_child: Integers  # [boards + 1] into `children`
    children: Integers
    # The hands on a board that come from each hand on its parent:
    heirs_at: Integers  # [boards, 2] into `first_heir`
    first_heir: Integers  # into `heirs`
    heirs: Integers


class Public(NamedTuple):
    shape: Nodes
    entry: Nodes
    shapes: NDArray[Any]  # SHAPE
    links: NDArray[Any]  # LINK: where each child of a shape stands, and its own shape
    boards: NDArray[Any]
    first_cell: Integers  # [2 * boards]
    terminals: Any
    dealing: Dealing
    held: NDArray[Any]  # [stages] HELD: this thread's deal, and where each stage's nodes end


class PublicSource(Source):
    players = 2

    def __init__(self, tree: PublicTree) -> None:
        betting, chance = tree.betting, tree.chance
        self._infosets = tree.infosets
        self.capacity = tree.infosets.size
        depths: list[tuple[int, int]] = []
        for children in betting.children:
            depth, branches = np.max(
                [depths[child] for child in children] or [(0, 0)], axis=0
            ).tolist()
            depths.append((depth + 1, branches + len(children)))
        self.depth, self.branches = depths[-1]
        self.pending = 2 * len(betting.shape)
        self.sequences = (
            1 + int(chance.sizes[0, 0]) + _SEQUENCES_PER_STAGE * (len(betting.stages) - 1)
        )

        shapes, links = np.zeros(len(betting.records), SHAPE), np.zeros(len(betting.offsets), LINK)
        for name in ("actor", "payoff", "count", "amount"):
            shapes[name] = betting.records[name]
        shapes["first_link"], links["offset"] = betting.first_child[:-1], betting.offsets
        links["shape"] = [child for children in betting.children for child in children]
        boards, _ = board_records(betting, chance, 1)
        held = np.zeros(len(betting.stages), HELD)
        held["end"] = [*(stage.start for stage in betting.stages[1:]), len(betting.shape)]
        terminals = chance.terminals(np.float64, boards["width"])
        form = (
            betting.shape,
            betting.entry,
            shapes,
            links,
            boards,
            tree.infosets.first_cell,
            terminals,
        )
        self._forms = {0: Public(*form, _dealing(tree), held)}

    def form(self, thread: int) -> Public:
        if thread not in self._forms:
            self._forms[thread] = self._forms[0]._replace(held=self._forms[0].held.copy())
        return self._forms[thread]

    def infosets(self) -> Infosets:
        return self._infosets


def _dealing(tree: PublicTree) -> Dealing:
    chance = tree.chance
    given = chance.odds(0).cumsum(axis=1)
    first = given[:, -1].cumsum()
    given /= np.where(given[:, -1:] > 0, given[:, -1:], 1)
    orders, bounds, start = [], [], 0
    for board in chance.boards:
        for player, origins in enumerate(board.origins):
            orders.append(np.argsort(origins, kind="stable"))
            earlier = np.arange(chance.sizes[max(board.parent, 0), player] + 1)
            bounds.append(start + origins[orders[-1]].searchsorted(earlier))
            start += len(origins)
    return Dealing(
        first / first[-1],
        given,
        np.cumsum([0, *map(len, chance.children)]),
        np.array([child for own in chance.children for child in own.values()], np.int64),
        starts(np.array([len(own) for own in bounds])).reshape(-1, 2),
        np.concatenate(bounds),
        np.concatenate(orders),
    )


@inline
def first_above(cumulative: Floats, ticket: float) -> int:
    low, size = 0, len(cumulative)
    while size > 1:
        half = size >> 1
        low += half * (cumulative[np.uint64(low + half - 1)] <= ticket)
        size -= half
    return low


@inline
def deal_next(form: Public, before: Any, after: Any, ticket: float) -> None:
    """Draw the next board, and the hands that the players then hold."""
    dealing = form.dealing
    ticket *= likelihood(form.terminals, form.boards[before.board], before.hand[0], before.hand[1])
    for child in dealing.children[
        dealing.first_child[before.board] : dealing.first_child[before.board + 1]
    ]:
        own, other = (
            dealing.heirs_at[child, 0] + before.hand[0],
            dealing.heirs_at[child, 1] + before.hand[1],
        )
        for first in dealing.heirs[dealing.first_heir[own] : dealing.first_heir[own + 1]]:
            for second in dealing.heirs[dealing.first_heir[other] : dealing.first_heir[other + 1]]:
                odds = likelihood(form.terminals, form.boards[child], first, second)
                if odds > 0:
                    after.board, after.hand[0], after.hand[1] = child, first, second
                    ticket -= odds
                    if ticket < 0:
                        return


@specialise(play, Public)
def _play(form: Public, walk: Walk, _both: Any) -> float:
    state, dealing = walk.state[0], form.dealing
    stage, node, choice = 0, max(state.place - 1, 0), state.choice if state.place else NO_ACTION
    while node >= form.held[stage].end:
        stage += 1
    held, shape = form.held[stage], form.shapes[np.uint32(form.shape[np.uint64(node)])]
    if state.place == 0:
        held.hand[0] = first_above(dealing.first_odds, draw(walk, 0))
        held.hand[1] = first_above(dealing.second_odds[held.hand[0]], draw(walk, 1 + held.hand[0]))
    while shape.actor != TERMINAL:
        if shape.actor == CHANCE:
            history = combine(
                combine(combine(np.uint64(node), held.board), held.hand[0]), held.hand[1]
            )
            sequence: Any = (
                1
                + len(dealing.first_odds)
                + stage * _SEQUENCES_PER_STAGE
                + np.int64(history >> np.uint64(50))
            )
            deal_next(form, held, form.held[stage + 1], draw(walk, sequence))
            stage, node = stage + 1, form.entry[np.uint64(node)]
            held, shape = form.held[stage], form.shapes[form.links[shape.first_link].shape]
            continue
        if choice == NO_ACTION:
            actor, board = np.uint64(shape.actor), np.uint64(held.board)
            row = (
                form.entry[np.uint64(node)] * form.boards[board].hands[actor]
                + held.hand[actor] * shape.count
            )
            row += form.first_cell[board + board + actor]
            choice = decide(walk, shape.actor, np.uint64(row), shape.count, node + 1)
            if choice == NO_ACTION:
                return 0.0
        link = form.links[np.uint64(shape.first_link + choice)]
        node, shape, choice = node + link.offset, form.shapes[np.uint32(link.shape)], NO_ACTION
    state.nodes += 1
    board = form.boards[np.uint64(held.board)]
    won = shape.amount * outcome(form.terminals, board, shape.payoff, held.hand[0], held.hand[1])
    return -won if state.walker else won
