"""From solved flops to each line's offsets, and to how far its values may still be off.

On one flop, a class's *gap* is its value with real cards less its value by the buckets. Most of
what a flop does to a hand is in both, so gaps vary far less than values. The *offset* is their
mean.

A line has few flops of its own, or none. So its offset also leans on those of like lines, and
theirs on no offset at all, each in inverse proportion to its variance. The spreads below are shares
of the pot, as docs/performance.md has measured them.
"""

from functools import cached_property

import numpy as np

from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.sampled.lanes.lane_tables import NO_OFFSETS, Offsets
from counterplay.poker.sampled.real_flops.flop_lines import FlopLines
from counterplay.poker.sampled.real_flops.solved_flops import SolvedFlops

_BETWEEN_FLOPS = 0.1  # of one class's gaps
_BETWEEN_LINES = 0.025  # of its offsets, where lines are alike
_OF_BUCKETS = 0.05  # of the offsets themselves
_OF_QUICK_SOLVES = 0.01  # what they miss on all flops alike
_DEPTH_STEPS = 4  # for each doubling; lines within one step borrow alike
_LIKE_DEPTH = 1.0  # the doublings over which lines cease to be alike
_OTHER_RAISER = 0.2  # how alike they are if another seat raised last
_FEWEST_OWN = 8  # flops, for a line to count as priced


class Prices:
    """The offsets of all lines. Lines of one *kind* have the same: a priced line has its own."""

    def __init__(self, game: LaneGame, lines: FlopLines, solved: SolvedFlops) -> None:
        self._game = game
        self.lines = lines
        in_force = slice(solved.in_force)
        self._priced, which = np.unique(solved.lines[in_force], return_inverse=True)
        self._sums = np.zeros(
            (2, len(self._priced), 2, len(CLASS_NAMES))
        )  # of weights, and of gaps
        np.add.at(self._sums[0], which, solved.weights[in_force])
        np.add.at(self._sums[1], which, (solved.weights * solved.gaps)[in_force])
        has_hands = solved.weights[in_force].any(axis=(1, 2))
        self.counts = np.bincount(solved.lines[in_force], has_hands, len(lines.edges))

        own = np.full(len(lines.edges), -1)
        own[self._priced] = self._priced
        steps = np.round(_DEPTH_STEPS * np.log2(lines.depths))
        features = np.column_stack([own, lines.raisers, steps])
        _, self._examples, self._kinds = np.unique(features, True, True, axis=0)

    def _estimate(self, weights: Floats, gaps: Floats) -> tuple[Floats, Floats]:
        """From the priced lines' sums, give each kind's offsets, and their worth in flops."""
        lines = self.lines
        kinds = self._examples[:, None]
        apart = np.log2(lines.depths[kinds] / lines.depths[self._priced]) / _LIKE_DEPTH
        likeness = np.exp(-np.square(apart) / 2) * (kinds != self._priced)
        likeness *= np.where(lines.raisers[kinds] == lines.raisers[self._priced], 1, _OTHER_RAISER)
        others = np.tensordot(likeness, weights, 1) + (_BETWEEN_FLOPS / _OF_BUCKETS) ** 2
        borrowed = np.tensordot(likeness, gaps, 1) / others
        trust = 1 / (1 / others + (_BETWEEN_LINES / _BETWEEN_FLOPS) ** 2)
        is_own = kinds == self._priced
        worth = np.tensordot(is_own, weights, 1) + trust
        return (np.tensordot(is_own, gaps, 1) + trust * borrowed) / worth, worth

    @cached_property
    def _by_kind(self) -> Floats:
        return self._estimate(*self._sums)[0]

    def of_lines(self, lines: Integers) -> Floats:
        """[lines, 2, classes] give the offsets of some lines, as shares of their pots."""
        return self._by_kind[self._kinds[lines]]

    @cached_property
    def flops_worth(self) -> Floats:
        """[lines] how many flops of its own would say as much as all that is known of a line."""
        counts = self.counts[self._priced].astype(float)
        return self._estimate(counts, counts)[1][self._kinds]

    @cached_property
    def errors(self) -> Floats:
        """[lines] the chips by which a class's value at the flop may be off, 19 times in 20."""
        spread = np.hypot(_BETWEEN_FLOPS / np.sqrt(self.flops_worth), _OF_QUICK_SOLVES)
        unpriced = np.hypot(_OF_BUCKETS, _BETWEEN_LINES)
        return 2 * self.lines.pots * np.where(self.lines.are_heads_up, spread, unpriced)

    @property
    def are_priced(self) -> np.ndarray:
        """[lines] whether a line has enough flops of its own."""
        return self.counts >= _FEWEST_OWN

    @cached_property
    def offsets(self) -> Offsets:
        """The same, as a walk takes them."""
        if not len(self._priced):
            return NO_OFFSETS
        game = self._game
        lines = self.lines
        cards = game.cards
        # A lane is a class, or else one of its seat's hands.
        layouts = [0] * game.tree.seats if cards.by_class else list(range(game.tree.seats))
        rows = np.zeros((max(layouts) + 1, len(self._examples), 2, cards.width), np.float32)
        for layout, own in enumerate(rows):
            own[..., : cards.counts[layout]] = self._by_kind[..., CLASS_OF[cards.hands[layout]]]
        numbers = np.arange(rows[..., 0].size).reshape(rows.shape[:-1])

        row_of = np.full((game.tree.seats, len(game.tree.source)), -1)
        two = np.flatnonzero(lines.are_heads_up)
        for role, seats in enumerate(lines.seats[two].T):
            row_of[seats, lines.edges[two]] = numbers[
                np.take(layouts, seats), self._kinds[two], role
            ]
        pots = np.zeros(len(game.tree.source), np.float32)
        pots[lines.edges] = lines.pots / game.tree.rules.first_pot
        return Offsets(row_of, pots, rows.reshape(-1, cards.width))
