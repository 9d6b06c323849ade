"""The boards of a spot with two seats, whose hands meet in matrices.

In a quick flop, equity would be that of the drawn boards. So each deal also pays the exact showdown
less the drawn one. Checking down is then worth exactly what it should, and only what later betting
adds is sampled.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from counterplay.forms.public.betting_tree import LOSE, TIE, WIN, Betting
from counterplay.forms.public.layout import starts
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.cards.card_removal import apart
from counterplay.poker.cards.equity import equities, net_wins_on, possible_runouts, runouts_of
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.exact.boards import CardChance, positions_among
from counterplay.poker.exact.heads_up.showdown import (
    BATCH_VECTORS,
    NO_MATRIX,
    ROWS_AT_ONCE,
    WORK_VECTORS,
    Holdings,
    hand_type,
)


class HeadsUpChance(CardChance):
    """Prices two seats' hands against each other."""

    shows_down_early = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.corrects = self.drawn
        self._laid_out: dict[object, tuple[np.ndarray, Integers, Integers]] = {}
        self.odds = lru_cache(2)(self.odds)  # type: ignore[method-assign]
        self.equity = lru_cache(8)(self.equity)  # type: ignore[method-assign]

    @cached_property
    def weight_of_deals(self) -> float:
        return float(self._weighted_pairs(0).sum())

    def _weighted_pairs(self, board: int) -> Floats:
        weights = np.outer(self.range_weights(board, 0), self.range_weights(board, 1))
        return weights * apart(*self.held[board])

    def odds(self, board: int) -> Floats:
        return self._weighted_pairs(board) * self.likelihood(board)

    def payoff(self, board: int, kind: int) -> Floats:
        net = np.sign(np.subtract.outer(*self.strengths[board])).astype(float)
        return net if kind else np.ones_like(net)

    def extremes(self, kind: int) -> tuple[float, float]:
        return -1.0 if kind else 1.0, 1.0

    def pairs(self, board: int) -> int:
        first, second = self.held[board]
        counts = [np.bincount(HANDS[hands].ravel(), minlength=52) for hands in (first, second)]
        return int(
            len(first) * len(second)
            - counts[0] @ counts[1]
            + np.count_nonzero(self.weights[1, first])
        )

    def equity(self, board: int) -> Floats:
        return equities(self.shown[board], *self.held[board])

    def values_at_ends(self, board: int, pays: Floats, reach: Sequence[Floats]) -> list[Floats]:
        values = [pays[:, p, TIE, None] * self.opposition(board, p, reach) for p in (0, 1)]
        if (stakes := pays - pays[:, :, TIE, None]).any():
            net = self.payoff(board, 1)
            for first, second, pairs in ((WIN, LOSE, net > 0), (LOSE, WIN, net < 0)):
                odds = self.odds(board) * pairs
                values[0] += stakes[:, 0, first, None] * (reach[1] @ odds.T)
                values[1] += stakes[:, 1, second, None] * (reach[0] @ odds)
        return values

    def shares_of_pot(
        self, board: int, player: int, reach: Sequence[Floats], in_hand: Sequence[int]
    ) -> Floats:
        """After a fold, it is still what a showdown would have given."""
        if player:  # both matrices have player 0's hands as their rows
            return reach[0] @ (self.odds(board) * (1 - self.equity(board)))
        return (self.odds(board) * self.equity(board)) @ reach[1]

    def correction(self, board: int) -> Floats | None:
        if not self.corrects:
            return None
        exact = self._showdown_lead(board, np.dtype(np.float64))
        return self.odds(board) * self._missed_lead(board, exact)

    def _showdown_lead(self, board: int, dtype: np.dtype[np.floating]) -> np.ndarray:
        """[hands, hands] how much more often player 0's hand wins a showdown than loses it."""
        shown = self.shown[board]
        lead = net_wins_on(runouts_of(shown), *self.held[board]) * apart(*self.held[board])
        return np.divide(lead, possible_runouts(shown), dtype=dtype)

    def _missed_lead(self, board: int, exact: np.ndarray) -> np.ndarray:
        """[hands, hands] the part of a `_showdown_lead` that the drawn boards do not give."""
        shown = self.shown[board]
        held = self.held[board]
        dealt = self.dealt(shown, self.groups[board])
        runouts = [runouts_of([*shown, card]) for card in dealt]
        copies = np.repeat(list(dealt.values()), len(runouts[0]))
        drawn = net_wins_on(np.concatenate(runouts), held[0], held[1], copies) * apart(*held)
        count = (48 - len(shown)) * possible_runouts([*shown, 0])
        making_up = self.making_up(board)
        drawn = drawn * (making_up[held[0], None] / count).astype(exact.dtype)
        drawn *= making_up[held[1]].astype(exact.dtype)
        return exact - drawn

    def _matrices(
        self, dtype: np.dtype[np.floating], widths: Integers, early: bool
    ) -> tuple[np.ndarray, Integers, Integers]:
        """Lay the matrices of `Holdings` out, and note where each starts."""
        wanted = np.outer([early, self.corrects], list(map(bool, self.children)))  # [kinds, boards]
        heights = -(-self.sizes[:, ::-1] // ROWS_AT_ONCE) * ROWS_AT_ONCE
        cells = wanted[:, :, None] * heights * widths
        first = np.where(wanted[:, :, None], starts(cells), NO_MATRIX)
        matrices = aligned_zeros(cells.sum(), dtype)
        for board in np.flatnonzero(wanted.any(axis=0)).tolist():
            exact = self._showdown_lead(board, dtype)
            for kind in np.flatnonzero(wanted[:, board]).tolist():
                lead = self._missed_lead(board, exact) if kind else exact
                for player, (sign, own) in enumerate([(1, lead.T), (-1, lead)]):
                    rows = matrices[first[kind, board, player] :][: cells[kind, board, player]]
                    odds = sign * self.likelihood(board) * self.range_weights(board, player)
                    rows = rows.reshape(heights[board, player], -1)[: len(own), : own.shape[1]]
                    np.multiply(own, odds.astype(dtype), out=rows)
        return matrices, first[0], first[1]

    def terminals(
        self, betting: Betting, dtype: np.dtype[np.floating], widths: Integers
    ) -> Holdings:
        hands = self.hand_records(hand_type(dtype))
        hands["same"] = np.concatenate(
            [positions_among(held[1 - p])[held[p]] for held in self.held for p in (0, 1)]
        )
        before_the_river = betting.shape[: betting.stages[-1].start]
        early = bool(betting.records["payoff"][before_the_river].any())
        weights = self.padded_weights(hands, widths)
        # A reader needs no more matrices than the solve before it, and they take long to make.
        key = dtype, widths.tobytes()
        if not (found := self._laid_out.get((key, True)) or self._laid_out.get((key, early))):
            found = self._laid_out[key, early] = self._matrices(dtype, widths, early)
        matrices, of_leads, of_missed = found
        of_leads = of_leads if early else np.full_like(of_leads, NO_MATRIX)
        return Holdings(hands, weights, self.likelihoods(), matrices, of_leads, of_missed)

    def work_vectors(self, span: int, lanes: int, terminals: int) -> int:
        return WORK_VECTORS + 2 * span + BATCH_VECTORS * -(-terminals // lanes)
