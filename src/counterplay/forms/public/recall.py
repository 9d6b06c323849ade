"""Each player's own sequences of actions in a public tree."""

import numpy as np

from counterplay.forms.listed.tree import TERMINAL, Nodes
from counterplay.forms.public.betting_tree import NODES
from counterplay.forms.public.chance import Chance
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.forms.sequence.sequences import Sequences
from counterplay.jit.kernels import Floats, Integers, Records, kernel, record


class LastActions:
    """What one player did last, at any node and with any hand."""

    def __init__(self, infosets: PublicInfosets, player: int) -> None:
        self._infosets = infosets
        self._player = player
        betting = infosets.betting
        self._last = np.empty(len(betting.shape), record(node=np.int32, action=np.int32))
        links = betting.above, betting.first_child, betting.links["offset"]
        _last_decision(betting.records, betting.shape, *links, player, self._last)

    def cells(self, board: int, nodes: np.ndarray) -> Integers:
        """[nodes, hands] the cell of that action, or -1."""
        betting = self._infosets.betting
        chance = self._infosets.chance
        player = self._player
        node, action = (self._last[field][nodes].astype(np.int64) for field in ("node", "action"))
        count = betting.records["count"][betting.shape[node]]
        hands = np.arange(chance.sizes[board, player])
        cells = np.full((len(nodes), len(hands)), -1)
        unplaced = node >= 0
        for earlier in reversed(chance.lineage(board)):
            there = unplaced & (node >= betting.stages[chance.boards[earlier].stage].start)
            row = (
                self._infosets.first_cell[self._infosets.block(earlier, player)]
                + betting.entry[node] * chance.sizes[earlier, player]
            )
            cells[there] = (row + action)[there, None] + np.outer(count[there], hands)
            unplaced &= ~there
            hands = chance.boards[earlier].origins[player][hands]
        return cells


def parents(infosets: PublicInfosets) -> Integers:
    """[infosets] give the cell of the player's previous action, or -1."""
    last_actions = [LastActions(infosets, player) for player in range(infosets.players)]
    return np.concatenate(
        [
            last.cells(board, infosets.decisions(infosets.block(board, player))[0]).ravel()
            for board in range(len(infosets.chance.boards))
            for player, last in enumerate(last_actions)
        ]
    )


def others_reach(infosets: PublicInfosets, chance: Chance, plan: Floats) -> Floats:
    """[infosets] how likely chance and the others lead there, given each sequence's own reach."""
    last_actions = [LastActions(infosets, player) for player in range(infosets.players)]
    blocks = []
    for board in range(len(chance.boards)):
        for player in range(infosets.players):
            nodes, _ = infosets.decisions(infosets.block(board, player))
            reach = [plan[last.cells(board, nodes)] for last in last_actions]
            blocks.append(chance.opposition(board, player, reach).ravel())
    return np.concatenate(blocks)


def sequences(infosets: PublicInfosets, chance: Chance) -> Sequences:
    """List every play. This is not for a tree that merges boards or pays a constant."""
    betting = infosets.betting
    last_actions = (LastActions(infosets, 0), LastActions(infosets, 1))
    endings: tuple[list[Integers], list[Integers]] = [], []
    payments = []
    chances = []
    for board, runout in enumerate(chance.boards):
        stage = betting.stages[runout.stage]
        odds = chance.odds(board)
        records = betting.records[betting.shape[stage.start : stage.start + stage.totals[NODES]]]
        ends = np.flatnonzero(records["actor"] == TERMINAL)
        pairs = np.nonzero(odds)
        for last, own, hands in zip(last_actions, endings, pairs, strict=True):
            own.append(last.cells(board, stage.start + ends)[:, hands].ravel())
        units = np.array([chance.payoff(board, kind)[pairs] for kind in range(len(chance.payoffs))])
        chances.append(np.tile(odds[pairs], len(ends)))
        won = records["amount"][ends, None] * units[records["payoff"][ends]]
        payments.append(np.stack([(odds[pairs] * sign * won).ravel() for sign in (1, -1)], 1))
    return Sequences(
        parents(infosets),
        [np.concatenate(own) for own in endings],
        np.concatenate(payments),
        np.concatenate(chances),
    )


@kernel
def _last_decision(
    records: Records,
    shape: Nodes,
    above: Nodes,
    first_child: Integers,
    offsets: Nodes,
    player: int,
    last: Records,
) -> None:
    """[nodes] the player's latest decision before each node, or -1, and the action taken."""
    last[0].node = -1
    last[0].action = 0
    for node in range(1, len(shape)):
        parent = above[node]
        last[node].node = last[parent].node
        last[node].action = last[parent].action
        if records[shape[parent]].actor == player:
            last[node].node = parent
            last[node].action = 0
            while parent + offsets[first_child[shape[parent]] + last[node].action] != node:
                last[node].action += 1
