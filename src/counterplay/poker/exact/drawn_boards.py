"""A flop's boards when a few run-outs stand for all, with what keeps their odds and equity right.

Two things would go wrong with a plain sample. A hand that holds a drawn card would lose all the
weight of that card's cluster, so its weight on the other cards is raised to make up for it. And
equity would be that of the sample, so each deal also pays the exact showdown less the sampled one.
Checking down is then worth exactly what it should, and only what later betting adds is sampled.
"""

from collections.abc import Sequence

import numpy as np

from counterplay.jit.kernels import Floats, Integers
from counterplay.model.line_notation import Notation
from counterplay.poker.cards.card_removal import apart
from counterplay.poker.cards.equity import net_wins_on, possible_runouts, runouts_of
from counterplay.poker.cards.notation import HAND_IMAGES, HOLDS
from counterplay.poker.exact.boards import CardChance
from counterplay.poker.exact.runout_draw import Draw


class DrawnChance(CardChance):
    """The flop, and the turns and rivers of a draw."""

    drawn = True

    def __init__(
        self,
        board: list[int],
        ranges: Sequence[Floats],
        merge: bool,
        notation: Notation,
        draw: Draw,
    ) -> None:
        self.draw = draw
        super().__init__(board, ranges, merge, notation)
        self.merged = len(self.symmetries) > 1
        self.identity = [self.identity, merge, draw.tolist()]

    def __reduce__(self) -> tuple[object, ...]:
        return DrawnChance, (*self._given, self.draw)

    def _deal(self, cards: list[int], group: Integers) -> dict[int, int]:
        if len(cards) == 3:
            return dict(self.draw[:, :2].tolist())
        return dict(self.draw[self.draw[:, 0] == cards[-1], 2:].tolist())

    def _weigh_hands(self) -> None:
        self._weights_on = [self.weights] * len(self.boards)
        for board, children in enumerate(self.children):  # parents come first
            if children:
                raised = self._weights_on[board] * self._making_up(board)
                for child in children.values():
                    self._weights_on[child] = raised

    def _making_up(self, board: int) -> Floats:
        """[1326] the cards that a hand leaves, over those that the drawn ones give it."""
        dealt = self._deal(self.shown[board], self.groups[board])
        left = np.array(list(dealt.values())) @ ~HOLDS[list(dealt)]
        # Hands that differ only by merged suits get their mean value, so they share this too.
        left = left[HAND_IMAGES[self.groups[board]]].mean(axis=0)
        return (50 - len(self.shown[board])) / np.maximum(left, 1)

    def range_weights(self, board: int, player: int) -> Floats:
        return self._weights_on[board][player, self.held[board][player]]

    def missed_lead(self, board: int, exact: np.ndarray) -> np.ndarray:
        shown = self.shown[board]
        held = self.held[board]
        dealt = self._deal(shown, self.groups[board])
        runouts = [runouts_of([*shown, card]) for card in dealt]
        copies = np.repeat(list(dealt.values()), len(runouts[0]))
        drawn = net_wins_on(np.concatenate(runouts), *held, copies) * apart(*held)
        count = (48 - len(shown)) * possible_runouts([*shown, 0])
        making_up = self._making_up(board)
        drawn = drawn * (making_up[held[0], None] / count).astype(exact.dtype)
        drawn *= making_up[held[1]].astype(exact.dtype)
        return exact - drawn

    def correction(self, board: int) -> Floats:
        return self.odds(board) * self.missed_lead(
            board, self.showdown_lead(board, np.dtype(np.float64))
        )
