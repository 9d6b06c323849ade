"""What an exact spot needs to know of the worth of its hands' ends."""

from collections.abc import Sequence
from typing import Protocol

from counterplay.forms.public.nodes import End
from counterplay.poker.table.hand_state import HandState


class ExactPayouts(Protocol):
    """Payoffs are chips less the rake, or equity in a tournament."""

    constant_sum: bool  # whether the seats' payoffs always have one total

    @property
    def constant(self) -> float | tuple[float, ...]:
        """What each seat gets on top of what the ends pay."""

    @property
    def chip_worth(self) -> float:
        """What one of the table's amounts is worth in payoffs: 1, unless there are prizes."""

    def end(self, state: HandState) -> End:
        """Make the node for a hand that is over."""

    def pot_worth(self, state: HandState) -> float:
        """Give the pot in payoffs, with the bets that stand."""

    def stakes(self, state: HandState, seat: int) -> tuple[float, float]:
        """Give what a seat keeps by folding, and what the pot would add. NaN where that varies."""

    def winnings(self, state: HandState, strengths: Sequence[int], seat: int) -> float:
        """Give what a seat has won in a hand. An even share of the spot's pot counts as its own."""
