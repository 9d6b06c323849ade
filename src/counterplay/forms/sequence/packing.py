"""Arrange a game's information sets and payoffs in the blocks that the sweeps read.

The sweeps work on eight information sets at once, one in each *lane* of a vector. Those eight form
a *block*: they belong to one player, are equally deep, and have equally many actions. A block has
one *row* of eight *slots* for each action:

                 lane 0   lane 1   ...   lane 7
    row 12       J check  Q check        (empty)
    row 13       J bet    Q bet          (empty)

Row 0 belongs to no block. It stands above them all, and is the parent of whatever has none.

So that every sequence has a slot, each player gets one more decision before all others, whose only
action is their empty sequence. Below, *decisions* are the information sets followed by those.
"""

from typing import NamedTuple

import numpy as np

from counterplay.forms.sequence.block_sweeps import Blocks
from counterplay.forms.sequence.sequences import Sequences
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers
from counterplay.jit.vector import LANES
from counterplay.model.infosets import Infosets


class _Decisions(NamedTuple):
    """A game in which every sequence is a cell. The empty sequences are the last cells."""

    owner: Integers  # [decisions] the player
    width: Integers  # [decisions] the number of actions
    decision_of: Integers  # [cells]
    parent: Integers  # [infosets] the cell that leads there
    endings: list[Integers]  # for each player, [plays] their last cell in it


class _Terms(NamedTuple):
    """The payoffs, as the last four fields of `Blocks`."""

    first_term: Integers
    others: Integers
    payment: Integers
    palette: Floats


class Packing:
    """Where each cell lies, and the `blocks` that the sweeps are given."""

    def __init__(self, infosets: Infosets, sequences: Sequences) -> None:
        decisions = _with_empty_sequences(infosets, sequences)
        block, lane, block_leaders = _fill_blocks(decisions)
        first_row = np.cumsum([1, *decisions.width[block_leaders]])

        decision = decisions.decision_of
        first_cell = np.cumsum(decisions.width) - decisions.width
        action = np.arange(len(decision)) - first_cell[decision]
        slot = (first_row[block[decision]] + action) * LANES + lane[decision]
        self.slot: Integers = slot[: infosets.size]  # [cells]
        self.start_slot: Integers = slot[infosets.size :]  # [players] the empty sequences
        self.slots = int(first_row[-1]) * LANES

        parent_slot = np.tile(np.arange(LANES), len(block_leaders))  # row 0, unless set below
        parent_slot[(block * LANES + lane)[: len(infosets)]] = slot[decisions.parent]
        first_block = np.searchsorted(
            decisions.owner[block_leaders], np.arange(infosets.players + 1)
        )
        terms = _terms([slot[cells] for cells in decisions.endings], sequences.payments, self.slots)
        self.blocks = Blocks(
            of_player=first_block.astype(np.uint32),
            first_row=first_row.astype(np.uint32),
            parent=parent_slot.astype(np.uint32),
            first_term=terms.first_term.astype(np.uint32),
            others=terms.others.astype(np.uint32),
            payment=terms.payment.astype(np.uint32),
            palette=terms.palette,
        )


def _with_empty_sequences(infosets: Infosets, sequences: Sequences) -> _Decisions:
    """Give each player's empty sequence, which `sequences` calls -1, a decision and a cell."""
    players = np.arange(infosets.players)
    empty = infosets.size + players
    width = np.concatenate([infosets.widths, np.ones_like(players)])
    return _Decisions(
        owner=np.concatenate([infosets.owner, players]),
        width=width,
        decision_of=np.repeat(np.arange(len(width)), width),
        parent=np.where(sequences.parent < 0, empty[infosets.owner], sequences.parent),
        endings=[np.where(own < 0, empty[p], own) for p, own in enumerate(sequences.endings)],
    )


def _fill_blocks(decisions: _Decisions) -> tuple[Integers, Integers, Integers]:
    """Give each decision's block and lane, and each block's first decision.

    Blocks come by player and then by depth, so a parent's block always precedes its children's.
    """
    depth = [0] * len(decisions.owner)
    for infoset, above in enumerate(decisions.decision_of[decisions.parent].tolist()):
        depth[infoset] = depth[above] + 1
    kinds = np.stack([decisions.owner, depth, decisions.width])  # equal within a block
    order = np.lexsort((_public_state_keys(decisions), *kinds[::-1]))

    position = np.arange(len(order))
    start_of_kind = np.maximum.accumulate(
        np.where(_differs_from_last(kinds[:, order]), position, 0)
    )
    lane_in_order = (position - start_of_kind) % LANES
    opens_block = lane_in_order == 0
    block = np.empty_like(order)
    lane = np.empty_like(order)
    block[order] = np.cumsum(opens_block) - 1
    lane[order] = lane_in_order
    return block, lane, order[opens_block]


def _differs_from_last(columns: np.ndarray) -> np.ndarray:
    return np.concatenate([[True], (columns[:, 1:] != columns[:, :-1]).any(axis=0)])


def _public_state_keys(decisions: _Decisions) -> Integers:
    """Give equal keys to decisions whose plays end against the same sequences of the next player.

    In a public game those are the hands of one state. Side by side in a block they share their
    terms, which makes the sweep shorter. Any keys would give the same values. Each decision starts
    with a key of its own, and the least spreads by way of the opposing sequences, twice.
    """
    key = np.arange(len(decisions.owner))
    endings = decisions.endings
    for _ in range(2):
        least_against = np.full(len(decisions.decision_of), len(key))  # [cells]
        for own, theirs in zip(endings, endings[1:] + endings[:1], strict=True):
            last_decision = decisions.decision_of[own]
            np.minimum.at(least_against, theirs, key[last_decision])
            np.minimum.at(key, last_decision, least_against[theirs])
    return key


def _terms(endings: list[Integers], paid: Floats, slots: int) -> _Terms:
    """Group the plays into terms, given each player's last slot in each play.

    A *term* is all the plays that end in one row of a player, against one slot of each other
    player. It pays a vector with one amount for each lane. Games have few distinct such vectors,
    so each is stored once, in the palette.
    """
    rows = []
    others = []
    payments = []
    palettes = []
    palette_size = 0
    for player, own in enumerate(endings):
        keys = np.stack([*endings[:player], *endings[player + 1 :], own // LANES], dtype=np.int32)
        order = np.lexsort(keys)  # by the own row first
        keys = keys[:, order]
        opens_term = _differs_from_last(keys)
        term = np.cumsum(opens_term) - 1
        vectors = np.bincount(
            term * LANES + own[order] % LANES, paid[order, player], opens_term.sum() * LANES
        )
        distinct, which = np.unique(vectors.view(f"V{8 * LANES}"), return_inverse=True)
        rows.append(keys[-1, opens_term])
        others.append(keys[:-1, opens_term].T.ravel())
        payments.append(palette_size + which * LANES)
        palettes.append(distinct.view(np.float64))
        palette_size += len(distinct) * LANES
    return _Terms(
        first_term=np.searchsorted(np.concatenate(rows), np.arange(slots // LANES + 1)),
        others=np.concatenate(others),
        payment=np.concatenate(payments),
        palette=np.concatenate(palettes, out=aligned_zeros(palette_size)),
    )
