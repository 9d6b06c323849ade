"""The betting, as users write it. Nodes may be shared, so a huge tree takes few objects."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """A decision of one player, which all see."""

    player: int
    actions: Mapping[str, "Node"]


@dataclass(frozen=True, eq=False)
class End:
    """Player 0 wins `amount` from player 1, times the board's matrix named `payoff` if one is."""

    amount: float
    payoff: str | None = None


@dataclass(frozen=True, eq=False)
class UnevenEnd(End):
    """An end whose payoffs do not sum to 0. Its matrix holds only -1, 0 and 1."""

    # Each player's for each outcome, from the worst to the best. For two: a loss, a tie and a win.
    pays: tuple[tuple[float, ...], ...] = ()
    # JSON of the exact figures that `pays` and the game's constants come from. A game's identity
    # holds these, since the last bits of an exponential or a dot product depend on the processor.
    terms: object = None


@dataclass(frozen=True, eq=False, repr=False)
class Deal:
    """Chance goes on to one of the next boards."""

    then: "Node"


Node = Choice | End | Deal
