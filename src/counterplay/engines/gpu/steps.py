"""A street's walk as a flat list of steps: the kernel has no recursion, and threads never part."""

import numpy as np

from counterplay.forms.public.betting_tree import LOSE, TIE, WIN, Betting
from counterplay.forms.public.nodes import Choice, Deal
from counterplay.jit.kernels import Records, record

SPREAD, AVERAGE, ADD, CHOOSE, SCAN, FOLD, SHOWDOWN, DEAL, COLLECT = range(9)
STEP = record(
    **dict.fromkeys(("kind", "player", "actions", "row", "slot", "children"), np.int32),
    **dict.fromkeys(("win", "tie", "lose"), np.float32),
)


class Steps:
    """The steps of one stage for the player `me`: `down` to its deals, `up`, or both."""

    def __init__(self, betting: Betting, stage: int, me: int, down: bool, up: bool) -> None:
        self._betting = betting
        self._me = me
        self._down = down
        self._up = up
        self._steps: list[tuple[float, ...]] = []
        self._rows = [0, 0]
        self._deals = 0
        self._scanned = object()
        trees = betting.stages[stage]
        first = [0]
        for root in betting.shape[trees.start + trees.before[:-1, 0]].tolist():
            self._visit(root, (0, 1), 0, 2, object())
            first.append(len(self._steps))
        self.records: Records = np.array(self._steps, STEP)
        self.first = np.array(first, np.int32)  # [trees + 1]

    def _emit(
        self,
        kind: int,
        slot: int,
        player: int = 0,
        row: int = 0,
        actions: int = 0,
        children: int = 0,
        pays: tuple[float, ...] = (0, 0, 0),
    ) -> None:
        self._steps.append((kind, player, actions, row, slot, children, *pays))

    def _visit(
        self, shape: int, reach: tuple[int, int], out: int, free: int, last_move: object
    ) -> None:
        """The slots hold the players' `reach`, get the value `out`, and are `free` from there."""
        node = self._betting.shapes[shape]
        me = self._me
        if isinstance(node, Choice):
            player = node.player
            actions = len(node.actions)
            row = self._rows[node.player]
            self._rows[player] += actions
            if player != me or self._down:
                self._emit(
                    AVERAGE if player == me else SPREAD, reach[player], player, row, actions, free
                )
            for slot, child in enumerate(self._betting.children[shape], free):
                below = (reach[0], slot) if player else (slot, reach[1])
                self._visit(
                    child, below, slot, free + actions, last_move if player == me else object()
                )
            if self._up:
                self._emit(CHOOSE if player == me else ADD, out, player, row, actions, free)
        elif isinstance(node, Deal):
            if self._down:
                for player in (0, 1):
                    self._emit(DEAL, reach[player], player, self._deals)
            if self._up:
                self._emit(COLLECT, out, row=self._deals)
            self._deals += 1
        elif self._up:
            if self._scanned is not last_move:  # one scan serves until the opponent moves again
                self._emit(SCAN, reach[1 - me])
                self._scanned = last_move
            pays = tuple(self._betting.pays[shape, me, [WIN, TIE, LOSE]])
            self._emit(SHOWDOWN if node.payoff else FOLD, out, pays=pays)
