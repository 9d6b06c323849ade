"""What the end of a hand is worth: chips, less the rake, or their equity in a tournament."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from counterplay.forms.public.nodes import End, UnevenEnd
from counterplay.poker.exact.exact_payouts import ExactPayouts
from counterplay.poker.table.betting import SHOWDOWN, even_end, folder_of
from counterplay.poker.table.bounties import bounty_worth
from counterplay.poker.table.hand_state import HandState
from counterplay.poker.table.icm import heads_up_equity, icm_model
from counterplay.poker.table.key_values import SpotKeyError
from counterplay.poker.table.poker_table import PokerTable

HALF = Fraction(1, 2)


class HeadsUpPayouts(ExactPayouts):
    """Turns the end of a heads-up hand into payoffs.

    `put_in` is always what each player has added since the start, without an uncalled bet.
    """

    def __init__(self, table: PokerTable) -> None:
        keys = table.keys
        self._table = table
        self.pot = Fraction(table.rules.pot) * table.chip
        self.stacks = table.stacks
        self._rate = 0 if keys.rake_cap == 0 else keys.rake or 0
        self._cap = keys.rake_cap
        self._icm = (
            None
            if keys.icm is None
            else icm_model(keys.icm.prizes, keys.icm.others, float(self.pot + sum(self.stacks)), 2)
        )
        self._tournament = keys.icm and [
            keys.icm.prizes,
            keys.icm.others,
            [*map(str, self.stacks)],
            *table.bounties.described,
        ]
        self._chips_elsewhere = sum(keys.icm.others) if keys.icm else 0
        self.constant_sum = not (self._rate or self._icm)
        self.constants = self._worth(0, HALF, self.pot), self._worth(1, HALF, self.pot)
        if self._icm and not self._pot_worth(Fraction(0)) > 1e-9 * sum(self.constants):
            raise SpotKeyError(
                ("icm", "prizes"), "With these prizes, winning the pot is worth nothing."
            )

    def _worth(
        self, player: int, share: Fraction | int, pot: Fraction, put_in: Fraction | int = 0
    ) -> float:
        if self._icm is None:
            return float(share * pot - put_in)
        own = float(self.stacks[player] + share * pot - put_in)
        other = float(self.stacks[1 - player] + (1 - share) * pot - put_in)
        bounties = self._table.bounties
        won = bounties.payable[1 - player] * (other <= 0)
        paid = won + bounties.payable[player] * (own <= 0)
        share_of_chips = own / (own + other + self._chips_elsewhere)
        prize = heads_up_equity(self._icm, own, other)
        return float(prize + bounty_worth(bounties, won, paid, share_of_chips))

    def _raked_pot(self, put_in: Fraction) -> Fraction:
        pot = self.pot + 2 * put_in
        return pot - (self._rate * pot if self._cap is None else min(self._rate * pot, self._cap))

    def _payoff(self, player: int, share: Fraction | int, put_in: Fraction) -> float:
        """Give what a player gets for taking this share of the pot."""
        return self._worth(player, share, self._raked_pot(put_in), put_in)

    def _prize(self, player: int, put_in: Fraction) -> float:
        """What winning the pot is worth over losing it, before the rake."""
        pot = self.pot + 2 * put_in
        return self._worth(player, 1, pot, put_in) - self._worth(player, 0, pot, put_in)

    def _pot_worth(self, put_in: Fraction, uncalled: Fraction = Fraction(0)) -> float:
        """The mean over both players, with the bet that stands counted at the same rate."""
        pot = self.pot + 2 * put_in
        if self._icm is None:
            return float(pot + uncalled)
        return (self._prize(0, put_in) + self._prize(1, put_in)) / 2 * float(1 + uncalled / pot)

    def _put_in(self, state: HandState) -> tuple[Fraction, Fraction]:
        """Give what both have put in, and the bet that stands on top."""
        least, most = sorted(amount * self._table.chip for amount in state.put_in)
        return least, most - least

    @property
    def constant(self) -> float | tuple[float, ...]:
        return self.constants[0] if self.constant_sum else self.constants

    @property
    def chip_worth(self) -> float:
        return self._pot_worth(Fraction(0)) / float(self.pot)

    def pot_worth(self, state: HandState) -> float:
        return self._pot_worth(*self._put_in(state))

    def stakes(self, state: HandState, seat: int) -> tuple[float, float]:
        put_in, uncalled = self._put_in(state)
        with_the_bet = float(1 + uncalled / (self.pot + 2 * put_in))
        given_up = self._payoff(seat, 0, state.put_in[seat] * self._table.chip)
        return given_up, self._prize(seat, put_in) * with_the_bet

    def winnings(self, state: HandState, strengths: Sequence[int], seat: int) -> float:
        share = Fraction(1 + int(np.sign(strengths[seat] - strengths[1 - seat])), 2)
        if (folder := folder_of(state)) is not None:
            share = Fraction(folder != seat)
        return self._payoff(seat, share, self._put_in(state)[0]) - self.constants[seat]

    def end(self, state: HandState) -> End:
        if self.constant_sum:
            return even_end(self._table.rules, state, self._table.chip)
        put_in, _ = self._put_in(state)
        folder = folder_of(state)
        shares = [(0, HALF, 1) if folder is None else [int(p != folder)] * 3 for p in (0, 1)]
        pays = tuple(
            tuple(self._payoff(p, share, put_in) - self.constants[p] for share in shares[p])
            for p in (0, 1)
        )
        terms = [*map(str, (self.pot, put_in, self._raked_pot(put_in))), folder, self._tournament]
        return UnevenEnd(pays[0][-1], SHOWDOWN if folder is None else None, pays, terms)
