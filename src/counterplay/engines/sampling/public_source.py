"""Sampling on public betting. A row follows from the board, the node and the hand by arithmetic."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from counterplay.engines.sampling.source import Source
from counterplay.engines.sampling.walk import NO_ACTION, Walk, decide, play
from counterplay.forms.listed.tree import TERMINAL, Nodes
from counterplay.forms.public.betting_tree import TIE, Shape
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.jit.kernels import Floats, Integers, Record, Records, inline, record, specialise
from counterplay.jit.machine import prefetch
from counterplay.jit.pointers import Pointer
from counterplay.model.infosets import Infosets
from counterplay.model.names import CHANCE

_CELLS_IN_CACHE = 1 << 18  # in a smaller table, prefetching costs more than it saves
HELD = record(board=np.int64, hand=(np.int64, 2), end=np.int64, padding=(np.uint8, 96))
Held = Record  # HELD
Dealer = Any  # the NamedTuple that a way of dealing specialises `deal` and `unit_won` on


class Public(NamedTuple):
    """Public betting as one thread samples it."""

    shape: Nodes
    entry: Nodes
    shapes: Records  # SHAPE
    links: Records  # LINK
    pays: Floats  # [shapes, players, 3]; empty if the ends are zero-sum
    hands: Integers  # [2 * boards] how many each player has
    first_cell: Integers  # [2 * boards]
    dealer: Dealer
    held: Records  # [stages] HELD: this thread's deal, and where each stage's nodes end


def deal(dealer: Dealer, walk: Walk, held: Records, stage: int, node: int) -> None:
    """Fill `held[stage]`: at the root, or for the deal at `node`."""
    raise NotImplementedError("each dealer specialises this")


def unit_won(dealer: Dealer, held: Held, kind: int) -> float:
    """What player 0 wins for each unit of an `End`."""
    raise NotImplementedError("each dealer specialises this")


class PublicSource(Source):
    """Plays down public betting, with a dealer for the cards."""

    players = 2

    def __init__(
        self,
        infosets: PublicInfosets,
        dealer: Callable[[], Any],
        sequences: int,
        constants: Sequence[float] = (0.0, 0.0),
    ) -> None:
        """`dealer` makes each thread's first argument for `deal`."""
        self._constants = constants
        self._infosets = infosets
        self._dealer = dealer
        self.sequences = sequences
        self.capacity = infosets.size
        self.pending = 2 * len(infosets.betting.shape)
        depths: list[tuple[int, int]] = []
        for children in infosets.betting.children:
            below = [depths[child] for child in children] or [(0, 0)]
            depth, branches = map(max, zip(*below, strict=True))
            depths.append((depth + 1, branches + len(children)))
        self.depth, self.branches = depths[-1]
        self._forms: dict[int, Public] = {}

    def view(self, thread: int) -> Public:
        if thread not in self._forms:
            infosets = self._infosets
            betting = self._infosets.betting
            held = np.zeros(len(betting.stages), HELD)
            held["end"] = [*(stage.start for stage in betting.stages[1:]), len(betting.shape)]
            tree = betting.shape, betting.entry, betting.records, betting.links
            pays = betting.pays if betting.uneven else np.zeros((0, 2, 3))
            rows = infosets.chance.sizes.ravel(), infosets.first_cell
            self._forms[thread] = Public(*tree, pays, *rows, self._dealer(), held)
        return self._forms[thread]

    def infosets(self) -> Infosets:
        return self._infosets

    def constant(self, player: int) -> float:
        return self._constants[player]


@inline
def row_at(form: Public, held: Held, node: int, shape: Shape) -> int:
    """Find the first cell of the hand that the player to act holds at a node."""
    block = np.uint64(2 * held.board + shape.actor)
    row = form.first_cell[block] + form.entry[np.uint64(node)] * form.hands[block]
    return row + held.hand[np.uint64(shape.actor)] * shape.count


@inline
def prefetch_next(form: Public, walk: Walk, stage: int, node: int, shape: Shape) -> None:
    """Ask for the row after each action. After a deal that is a guess: the hands dealt last."""
    for action in range(shape.count):
        link = form.links[np.uint64(shape.first_link + action)]
        child = node + link.offset
        after = form.shapes[np.uint32(link.shape)]
        later = 0
        if after.actor == CHANCE:
            child = form.entry[np.uint64(child)]
            later = 1
            after = form.shapes[np.uint32(form.links[np.uint64(after.first_link)].shape)]
        if after.actor >= 0:
            row = row_at(form, form.held[stage + later], child, after)
            columns = walk.table.shape[1]
            prefetch(walk.table, row * columns)
            prefetch(walk.table, (row + after.count) * columns - 1)


@specialise(play, Public)
def _play(form: Public, walk: Walk, _both: Pointer) -> float:
    state = walk.state[0]
    stage = 0
    node = max(state.place - 1, 0)
    choice = state.choice if state.place else NO_ACTION
    while node >= form.held[stage].end:
        stage += 1
    held = form.held[stage]
    shape = form.shapes[np.uint32(form.shape[np.uint64(node)])]
    if state.place == 0:
        deal(form.dealer, walk, form.held, 0, 0)
    while shape.actor != TERMINAL:
        if shape.actor == CHANCE:
            deal(form.dealer, walk, form.held, stage + 1, node)
            stage = stage + 1
            node = form.entry[np.uint64(node)]
            held = form.held[stage]
            shape = form.shapes[form.links[shape.first_link].shape]
            continue
        if choice == NO_ACTION:
            # Only the walker follows several actions. Asking for rows in vain slows the others.
            if shape.actor == state.walker and len(walk.table) > _CELLS_IN_CACHE:
                prefetch(form.shape, node)  # for coming back here
                prefetch_next(form, walk, stage, node, shape)
            row = row_at(form, held, node, shape)
            choice = decide(walk, shape.actor, np.uint64(row), shape.count, node + 1)
            if choice == NO_ACTION:
                return 0.0
        link = form.links[np.uint64(shape.first_link + choice)]
        node = node + link.offset
        shape = form.shapes[np.uint32(link.shape)]
        choice = NO_ACTION
    state.nodes += 1
    won = unit_won(form.dealer, held, shape.payoff)
    won = -won if state.walker else won
    if len(form.pays):
        return form.pays[form.shape[node], state.walker, TIE + int(won)]
    return shape.amount * won
