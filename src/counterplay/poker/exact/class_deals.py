"""Deals before the flop, by the 169 classes. While no card is on the board, that loses nothing."""

from dataclasses import dataclass

import numpy as np

from counterplay.forms.public.matrices import Board, MatrixChance
from counterplay.jit.kernels import Floats
from counterplay.poker.cards.hand_names import ClassNames
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, GRID
from counterplay.poker.cards.preflop import class_meetings, class_net_wins
from counterplay.poker.table.betting import SHOWDOWN
from counterplay.poker.table.hand_line import PokerNotation
from counterplay.poker.table.hand_state import PREFLOP, HandState, heads_up
from counterplay.poker.table.sizes import ALL_CHIPS

_ORDER = [CLASS_NAMES.index(name) for name in GRID]


@dataclass(frozen=True)
class _PushOrFold(PokerNotation):
    """The only raise is all-in, and is called `a`. So the size of the stacks does not matter."""

    def label(self, state: HandState, action: int) -> str:
        label = super().label(state, action)
        return "a" if label.startswith("a") else label


class ClassChance(MatrixChance):
    """One board without cards, on which each player holds one of the 169 classes."""

    names = ClassNames()

    def __init__(self) -> None:
        meetings, net_wins = (
            m[np.ix_(_ORDER, _ORDER)] for m in (class_meetings(), class_net_wins())
        )
        board = Board([GRID, GRID], meetings / meetings.sum(), {SHOWDOWN: net_wins})
        super().__init__(board, notation=_PushOrFold(heads_up(ALL_CHIPS, 0, 2, False, PREFLOP)))

    def equity(self, board: int) -> Floats:
        return (1 + self.payoff(board, 1)) / 2

    def range_weights(self, board: int, player: int) -> Floats:
        return np.bincount(CLASS_OF)[_ORDER].astype(float)
