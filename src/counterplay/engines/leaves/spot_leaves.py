"""A spot's leaves, in terms that are the same for every spot, so that one network can serve all.

Ranges have all 1,326 hands. A payoff counts from the leaf, with half of its pot as one's own.
"""

import numpy as np

from counterplay.engines.leaves.leaves import LeafBatch, Leaves
from counterplay.errors import CounterplayError
from counterplay.forms.public.betting_tree import TIE, WIN
from counterplay.jit.kernels import Floats
from counterplay.poker.cards.notation import HANDS, name_cards
from counterplay.poker.exact.heads_up.chance import HeadsUpChance
from counterplay.poker.exact.spot_form import SpotForm


class SpotLeaves(Leaves):
    """All-ins are priced here, exactly."""

    def __init__(self, form: SpotForm) -> None:
        super().__init__(form)
        table = form.table
        if table.keys.icm:
            raise CounterplayError("leaf_values cannot be combined with ICM.")
        betting = self.tree.betting
        chance = form.cards
        has_play = np.array(
            [betting.deciders[shape] > 0 for shape in betting.shape[self.deals]], bool
        )
        self.asked = np.flatnonzero(has_play)
        self._all_ins = np.flatnonzero(~has_play)
        self._held = chance.held[0]
        self._weights = [chance.range_weights(0, player) for player in range(2)]
        self._scales = [own * chance.likelihood(0) for own in self._weights]

        states = [table.read(self.lines[deal]).state for deal in self.asked]
        self._board = name_cards(table.cards)
        self._pots = np.array([table.pot(state) for state in states])
        self._stacks = np.array([table.behind(state) for state in states])
        # The walk's payoffs count from the start of the spot, less a constant.
        self._own_half = table.pot(table.opening.up_to(0).state) / 2 - self.tree.constants

        ends = []
        for deal in self._all_ins.tolist():
            shape = betting.shape[self.deals[deal]]
            while len(betting.children[shape]):
                (shape,) = betting.children[shape]
            ends.append(shape)
        self._pays = betting.pays[ends]
        self._lead = np.zeros(self.sizes, np.float32)
        if ends:
            assert isinstance(chance, HeadsUpChance)
            self._lead[:] = chance.odds(0) * (2 * chance.equity(0) - 1)

    def batch(self, reach: list[Floats]) -> LeafBatch:
        ranges = np.zeros((len(self.asked), 2, len(HANDS)))
        for player, own in enumerate(reach):
            ranges[:, player, self._held[player]] = own[self.asked] * self._weights[player]
        lines = tuple(self.lines[deal] for deal in self.asked)
        return LeafBatch(ranges, lines, self._board, self._pots.copy(), self._stacks.copy())

    def reach_in(self, ranges: Floats) -> list[Floats]:
        reach = [ranges[:, p, self._held[p]] / self._weights[p] for p in range(2)]
        if any(np.delete(ranges[:, p], self._held[p], axis=1).any() for p in range(2)):
            raise CounterplayError("A range has a hand that the spot's own range lacks.")
        return reach

    def to_walk(self, values: Floats, reach: list[Floats]) -> list[Floats]:
        found = [np.zeros(own.shape) for own in reach]
        first, second = (own[self._all_ins].astype(np.float32) for own in reach)
        leads = second @ self._lead.T, -first @ self._lead
        for player, own in enumerate(found):
            wins, ties = self._pays[:, player, WIN], self._pays[:, player, TIE]
            own[self.asked] = values[:, player, self._held[player]] * self._scales[player]
            own[self._all_ins] = (wins - ties)[:, None] * leads[player]
            alike = np.full(len(own), self._own_half[player])
            alike[self._all_ins] = ties
            own += self._offset(player, alike, reach)
        return found

    def from_walk(self, values: list[Floats], reach: list[Floats]) -> Floats:
        answer = np.zeros((len(self.asked), 2, len(HANDS)))
        for player, own in enumerate(values):
            own = own - self._offset(player, self._own_half[player], reach)
            answer[:, player, self._held[player]] = own[self.asked] / self._scales[player]
        return answer
