"""Every seat's range along a line of a seated spot. Nothing here is sampled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.bucketing.buckets import buckets_on
from counterplay.poker.cards.hand_ranks import mask_of
from counterplay.poker.cards.notation import HOLDS
from counterplay.poker.hand_line import HandLine
from counterplay.poker.hand_state import BOARD_SIZES
from counterplay.poker.seats.card_removal import weight_of_deals
from counterplay.poker.seats.seat_infosets import SeatedInfosets
from counterplay.poker.seats.seat_lines import SeatLine
from counterplay.poker.spots.spot_position import TRACE

RARE = 1e-4  # the probability of a line below which walks come too seldom to learn it
_NEVER = 1e-12  # what regret matching leaves of an action that it has dropped is far less


@dataclass(frozen=True)
class RangesAt:
    """The ranges at one node. Past a move that no hand makes, all are supposed to make it."""

    line: SeatLine
    board: list[int]
    dealt: Floats  # [seats, 1326] at the start, without what the board blocks
    supposed: Floats  # [seats, 1326] times each hand's own moves
    real: np.ndarray  # [seats] whether any hand has made them all
    dealt_weight: float  # of all deals from `dealt`

    @property
    def reach(self) -> Floats:
        """[seats, 1326] how much of each hand really gets here."""
        return self.supposed * self.real[:, None]

    @cached_property
    def probability(self) -> float:
        """That of the line's moves, given its cards."""
        return min(weight_of_deals(self.reach) / (self.dealt_weight or 1), 1.0)

    @property
    def status(self) -> str:
        """What the rarity of the line says of it: solved, unsolved or unreached."""
        if not (probability := self.probability):
            return "unreached"
        faint = (self.reach.max(axis=1) < TRACE * self.dealt.max(axis=1)).any()
        return "unsolved" if probability < RARE or faint else "solved"


class RangeTracer:
    """Follows ranges through one strategy."""

    def __init__(self, infosets: SeatedInfosets, strategy: np.ndarray) -> None:
        self._infosets = infosets
        self._strategy = strategy
        self._game = infosets.game

    def start(self, board: list[int]) -> RangesAt:
        """Give the ranges at the root, if `board` will come."""
        dealt = self._game.cards.ranges * ~HOLDS[board].any(axis=0)
        root = self._infosets.lines.root
        return RangesAt(root, board, dealt, dealt, dealt.any(axis=1), weight_of_deals(dealt))

    def along(self, hand: HandLine) -> RangesAt:
        """Give the ranges at the end of a user's line."""
        here = self.start(hand.cards)
        for action in hand.actions:
            later = self._infosets.lines.after(here.line, action)
            here = self.options(here)[later.words[len(here.line.words)]]
        return here

    def columns(self, here: RangesAt) -> Integers:
        """[1326] give each hand's lane or bucket, for the seat to act."""
        state = here.line.place.state
        if state.street == self._game.tree.rules.first_street:
            return self._game.cards.lane_of[state.player]
        assert self._game.bucket_table is not None
        board = here.board[: BOARD_SIZES[state.street]]
        return buckets_on(self._game.bucket_table, state.street, np.array([mask_of(board)]))[0]

    def shares(self, here: RangesAt) -> Floats:
        """[1326, actions] give the strategy of the seat to act."""
        return self._infosets.matrix(self._strategy, here.line)[self.columns(here)].astype(float)

    def options(self, here: RangesAt) -> dict[str, RangesAt]:
        """Give the ranges after each action of a decision."""
        seat = here.line.place.state.player
        options = self._infosets.lines.options(here.line)
        found = {}
        for (label, line), shares in zip(options.items(), self.shares(here).T, strict=True):
            supposed = here.supposed.copy()
            real = here.real.copy()
            if (reach := supposed[seat] * np.where(shares > _NEVER, shares, 0)).any():
                supposed[seat] = reach
            else:
                real[seat] = False
            found[label] = replace(here, line=line, supposed=supposed, real=real)
        return found
