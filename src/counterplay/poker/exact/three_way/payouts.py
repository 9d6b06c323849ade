"""What the end of a hand is worth to each of three seats, in each order of their hands."""

from collections.abc import Sequence

import numpy as np

from counterplay.forms.public.nodes import End, UnevenEnd
from counterplay.poker.exact.exact_payouts import ExactPayouts
from counterplay.poker.exact.three_way.terms import OUTCOMES
from counterplay.poker.table.betting import SHOWDOWN
from counterplay.poker.table.hand_state import HandState, is_over, is_showdown, seats_in_hand
from counterplay.poker.table.payouts import PayTerms
from counterplay.poker.table.poker_table import PokerTable

# [seats, outcomes, seats] the strengths that give a seat each of its outcomes.
_STRENGTHS = np.array([np.roll(OUTCOMES, seat, axis=1) for seat in range(3)])


class ThreeWayPayouts(ExactPayouts):
    """Pays by the same rules as a sampled table."""

    def __init__(self, table: PokerTable) -> None:
        self._table = table
        self._terms = PayTerms(table.rules, table)
        self.constant_sum = self._terms.constant_sum
        rules = table.rules
        self._described = [rules.stacks, rules.pot, rules.as_pokerkit, table.claims]
        self._described += self._terms.described

    @property
    def constant(self) -> tuple[float, ...]:
        return tuple(self._terms.usual.tolist())

    @property
    def chip_worth(self) -> float:
        return self._terms.chip_worth

    def end(self, state: HandState) -> End:
        pays = self._terms.payoffs(state, _STRENGTHS)
        terms = [state.put_in, state.folded, self._described]
        payoff = SHOWDOWN if is_showdown(state) else None
        return UnevenEnd(pays[0, -1], payoff, tuple(map(tuple, pays.tolist())), terms)

    def pot_worth(self, state: HandState) -> float:
        return self._table.pot(state) * self.chip_worth

    def stakes(self, state: HandState, seat: int) -> tuple[float, float]:
        given_up, prize = self._terms.stakes(state, seat)
        # With prizes, what a fold leaves depends on how the other two then play.
        varies = self._terms.in_prizes and len(seats_in_hand(state)) == 3 and not is_over(state)
        return np.nan if varies else given_up, prize

    def winnings(self, state: HandState, strengths: Sequence[int], seat: int) -> float:
        return self._terms.winnings(state, strengths, seat)
