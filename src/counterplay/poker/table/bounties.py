"""What the bounties of a tournament add to a seat's payoff.

A seat gets the bounties that are paid to it now, and its share, by chips, of all bounty money that
is still unpaid. So the payoffs of all players always sum to the prizes and all bounties.
"""

from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.table.hand_state import MOST_SEATS
from counterplay.rules.helpers import helper


class Bounties(NamedTuple):
    """All in prize money."""

    payable: Floats  # [MOST_SEATS] for putting each seat out. Of a progressive one, that is half.
    total: float  # of all players, at other tables too

    @classmethod
    def of(cls, at_table: list[float], elsewhere: float, progressive: bool) -> "Bounties":
        """Gather the bounties of a table's seats, and the sum of all others."""
        payable = np.zeros(MOST_SEATS)
        payable[: len(at_table)] = np.divide(at_table, 2 if progressive else 1)
        return cls(payable, float(sum(at_table) + elsewhere))

    @property
    def described(self) -> list[object]:
        """As JSON, for a game's identity. Without bounties it is empty."""
        return [self.payable.tolist(), self.total] if self.total else []


NO_BOUNTIES = Bounties.of([], 0, False)


@helper
def bounty_worth(bounties: Bounties, won: float, paid: float, share_of_chips: float) -> float:
    """Give a seat's part, if it has `won` so much of what is `paid` in this hand."""
    return won + share_of_chips * (bounties.total - paid)
