"""Follow ranges along a line. All code that does so goes by `Arrival`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.cards.card_removal import weight_of_deals
from counterplay.poker.cards.notation import HANDS, HOLDS
from counterplay.poker.reading.range_figures import TRACE
from counterplay.poker.table.hand_line import HandLine

RARE = 1e-4  # the probability of a line below which walks come too seldom to learn it
Play = Mapping[str, Floats]  # each action's probability for the 1,326 hands, by its label


class Arrival(NamedTuple):
    """How a player's hands get to a node. Past a move that none makes, all are taken to make it."""

    supposed: Floats  # [hands] by their own moves
    real: bool = True

    def then(self, shares: Floats | float) -> "Arrival":
        """Go on by a move that each hand makes with these probabilities."""
        reach = self.supposed * shares
        return Arrival(reach, self.real) if reach.any() else Arrival(self.supposed, False)

    @property
    def reach(self) -> Floats:
        """[hands] how they really get there, which is 0 past a move that none makes."""
        return self.supposed * self.real


@dataclass(frozen=True)
class RangesAt:
    """Every seat's range at the end of a line."""

    line: HandLine
    dealt: Floats  # [seats, 1326] at the start, without what the board blocks
    arrivals: tuple[Arrival, ...]

    @classmethod
    def at_start(cls, line: HandLine, ranges: Floats, board: list[int]) -> "RangesAt":
        """Begin with some ranges at the end of a line, if `board` will come."""
        dealt = ranges * ~HOLDS[board].any(axis=0)
        return cls(line, dealt, tuple(map(Arrival, dealt)))

    def after(self, play: Play, later: HandLine) -> "RangesAt":
        """Go on to a line with one more move. A bet that `play` lacks says nothing of the hand."""
        state = self.line.state
        shares = play.get(later.notation.label(state, later.actions[-1]), 1.0)
        arrivals = list(self.arrivals)
        arrivals[state.player] = arrivals[state.player].then(shares)
        return RangesAt(later, self.dealt, tuple(arrivals))

    def along(self, line: HandLine, policy: Callable[[HandLine], Play]) -> "RangesAt":
        """Go on to the end of a longer line."""
        here = self
        for moves in range(len(self.line.actions), len(line.actions)):
            here = here.after(policy(here.line), line.up_to(moves + 1))
        return replace(here, line=line)

    @cached_property
    def supposed(self) -> Floats:
        """[seats, 1326] past a move that no hand makes, all are supposed to make it."""
        return np.array([own.supposed for own in self.arrivals])

    @cached_property
    def reach(self) -> Floats:
        """[seats, 1326] how much of each hand really gets here."""
        return np.array([own.reach for own in self.arrivals])

    @cached_property
    def probability(self) -> float:
        """That of the line's moves, given its cards."""
        return min(weight_of_deals(self.reach) / (self.dealt_weight or 1), 1.0)

    @property
    def dealt_weight(self) -> float:
        """The weight of all deals at the start."""
        return _weight_of_deals(self.dealt.tobytes())

    @property
    def status(self) -> str:
        """What the rarity of the line says of it: solved, unsolved or unreached."""
        if not (probability := self.probability):
            return "unreached"
        faint = (self.reach.max(axis=1) < TRACE * self.dealt.max(axis=1)).any()
        return "unsolved" if probability < RARE or faint else "solved"


@lru_cache(8)
def _weight_of_deals(ranges: bytes) -> float:
    return weight_of_deals(np.frombuffer(ranges).reshape(-1, len(HANDS)))
