"""The boards of a spot with three seats. A matrix over their hands would be far too large."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.tape import NOTES_EACH
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Records
from counterplay.jit.vector import LANES
from counterplay.poker.cards.card_removal import room_beside, weight_of_deals
from counterplay.poker.cards.equity import ratings_on, runouts_of
from counterplay.poker.cards.notation import HAND_OF, HANDS
from counterplay.poker.exact.boards import CardChance
from counterplay.poker.exact.three_way.opponents import hand_type
from counterplay.poker.exact.three_way.showdown import Threesomes, price_on_boards, work_vectors
from counterplay.poker.exact.three_way.terms import OUTCOMES, opponents_of, terms_of

_DOUBLES = np.dtype(np.float64)


class ThreeWayChance(CardChance):
    """Prices three seats' hands against each other."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._on_runouts = lru_cache(2)(self._sort_on_runouts)

    @cached_property
    def weight_of_deals(self) -> float:
        return weight_of_deals(self.weights)

    def pairs(self, board: int) -> int:
        ones = [np.bincount(hands, minlength=len(HANDS)) for hands in self.held[board]]
        return round(weight_of_deals(np.array(ones, float)))

    def opposition(self, board: int, player: int, reach: Sequence[Floats]) -> Floats:
        held = self.held[board]
        ranges = np.zeros((*reach[player].shape[:-1], 2, len(HANDS)))
        for side, seat in enumerate(opponents_of(player)):
            ranges[..., side, held[seat]] = reach[seat] * self.range_weights(board, seat)
        room = np.empty(reach[player].shape)
        for row in np.ndindex(room.shape[:-1]):
            room[row] = room_beside(ranges[row])[held[player]]
        return room * self.range_weights(board, player) * self.likelihood(board)

    def values_at_ends(self, board: int, pays: Floats, reach: Sequence[Floats]) -> list[Floats]:
        # Before the river only a fold ends a hand, and then no strength counts.
        if len(self.shown[board]) < 5:
            return [pays[:, seat, :1] * self.opposition(board, seat, reach) for seat in range(3)]
        return [self._over_runouts(board, seat, pays[:, seat], reach) for seat in range(3)]

    def shares_of_pot(
        self, board: int, player: int, reach: Sequence[Floats], in_hand: Sequence[int]
    ) -> Floats:
        """A seat that has folded has none."""
        if player not in in_hand:
            return np.full(len(reach[player]), np.nan)
        ranks = np.where(np.isin([player, *opponents_of(player)], in_hand), OUTCOMES, -1)
        wins = ranks == ranks.max(axis=1, keepdims=True)
        shares = wins[:, 0] / wins.sum(axis=1)
        return self._over_runouts(board, player, shares[None], [own[None] for own in reach])[0]

    def _sort_on_runouts(self, board: int) -> list[tuple[Records, Integers]]:
        """Give each seat's [run-outs, hands] from the weakest up, and their places on the board.

        A hand that the run-out blocks has no weight.
        """
        runouts = runouts_of(self.shown[board])
        found = []
        for seat, hands in enumerate(self.held[board]):
            ratings = ratings_on(runouts, hands)
            records = np.zeros(ratings.shape, hand_type(_DOUBLES))
            records["number"] = hands
            records["high"], records["low"] = HANDS[hands].T
            records["strength"] = np.nan_to_num(ratings)
            records["weight"] = self.range_weights(board, seat) * np.isfinite(ratings)
            places = records["strength"].argsort(axis=1, kind="stable")
            found.append((np.take_along_axis(records, places, axis=1), places))
        return found

    def _over_runouts(
        self, board: int, player: int, pays: Floats, reach: Sequence[Floats]
    ) -> Floats:
        """[ends, hands] a player's counterfactual values, if the ends come after all the cards."""
        seats = player, *opponents_of(player)
        hands, places = zip(*(self._on_runouts(board)[seat] for seat in seats), strict=True)
        span = -(-int(self.sizes[board].max()) // LANES) * LANES
        rows = np.zeros((len(hands[0]), len(pays), 3, span))
        for side in (1, 2):
            in_order = reach[seats[side]][:, places[side]] * hands[side]["weight"]
            rows[:, :, side, : in_order.shape[-1]] = in_order.swapaxes(0, 1)
        values = np.zeros((len(rows), len(pays), span))
        price_on_boards(
            aligned_zeros(work_vectors(span, LANES, 0) * LANES),
            np.empty(NOTES_EACH * len(pays), np.int64),
            terms_of(pays),
            np.arange(len(pays)),
            hands,
            np.array([_partners(self.held[board][seat]) for seat in seats]),
            rows,
            values,
        )
        by_hand = np.take_along_axis(values, places[0].argsort(axis=1)[:, None], axis=2)
        shown = len(self.shown[board])
        return by_hand.sum(axis=0) * self.likelihood(board) / math.comb(46 - shown, 5 - shown)

    def terminals(
        self, betting: Betting, dtype: np.dtype[np.floating], widths: Integers
    ) -> Threesomes:
        hands = self.hand_records(hand_type(dtype))
        hands["number"] = HAND_OF[hands["high"], hands["low"]]
        partners = np.array([list(map(_partners, held)) for held in self.held])
        terms = terms_of(betting.pays.swapaxes(0, 1))
        weights = self.padded_weights(hands, widths)
        return Threesomes(hands, weights, self.likelihoods(), partners, terms)

    def work_vectors(self, span: int, lanes: int, terminals: int) -> int:
        return work_vectors(span, lanes, terminals)


def _partners(hands: Integers) -> Integers:
    """[52] for each card, a bit for each other that makes one of these hands with it."""
    held = np.zeros(len(HANDS) + 1, np.int64)  # the last stands for a card with itself
    held[hands] = 1
    return held[HAND_OF] @ (1 << np.arange(52))
