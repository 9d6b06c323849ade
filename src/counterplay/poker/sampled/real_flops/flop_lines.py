"""The lines of a table that end before the flop with betting still to come."""

import numpy as np

from counterplay.jit.kernels import Floats, Integers, Records, Singles, kernel
from counterplay.poker.sampled.lanes.first_street_gain import multiply_down
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.table.hand_state import CALL, FOLD, NOBODY, PREFLOP
from counterplay.poker.table.side_pots import paid_by


class FlopLines:
    """Arrays go by line. A line is known by its last edge, and has its pot in chips.

    Attributes:
        seats: [lines, 2] who is out of position, and who in. -1 where more than two see the flop.
        depths: The pots behind.
        raisers: Which of those two raised last; -1 if neither.
    """

    def __init__(self, game: LaneGame) -> None:
        self._game = game
        tree = game.tree
        rules = tree.rules
        count = len(tree.source)
        self._above = tree.arrival[tree.source]  # [first-street edges] the one before each
        ends = tree.edges[:count]
        self.edges = np.flatnonzero((ends["seat"] != NOBODY) & (ends["street"] != PREFLOP))

        start = tree.root.state
        gone = [seat for seat in range(tree.seats) if start.folded >> seat & 1]
        dead = np.full(count + 1, float(sum(paid_by(rules, start, seat) for seat in gone)))
        raiser = np.full(count + 1, int(np.argmax(start.put_in)) if start.raises else NOBODY)
        folded = np.full(count + 1, start.folded)
        moves = tree.first_shapes, tree.source, self._above, tree.actions
        _follow_moves(*moves, dead, raiser, folded)

        flops = ends[self.edges]
        in_hand = ~folded[self.edges, None] >> np.arange(tree.seats) & 1
        self.pots = dead[self.edges] + in_hand.sum(axis=1) * flops["paid"]
        first = flops["seat"].astype(np.int64)
        self.seats = np.column_stack([first, in_hand @ np.arange(tree.seats) - first])
        self.seats[in_hand.sum(axis=1) > 2] = NOBODY
        began_with = np.add(rules.stacks, rules.antes)
        behind = began_with[self.seats].min(axis=1) - flops["paid"]
        self.depths = np.maximum(behind, 1) / self.pots
        is_raiser = self.seats == raiser[self.edges, None]
        self.raisers = np.where(is_raiser.any(axis=1), is_raiser.argmax(axis=1), NOBODY)

    @property
    def are_heads_up(self) -> np.ndarray:
        """[lines] whether two seats see the flop."""
        return self.seats[:, 0] != NOBODY

    def move_odds(self, strategy: Singles) -> Floats:
        """[first-street edges] how much of the mover's range takes each, without card removal.

        `strategy` has the probabilities by slot.
        """
        game = self._game
        tree = game.tree
        reach = strategy[: game.first_slots].copy()
        multiply_down(tree.first_shapes, tree.previous, game.cards.width, reach)
        rows = reach.reshape(len(tree.source), -1)
        by_seat = rows @ game.cards.combos.T.astype(np.float32)
        taking = by_seat[np.arange(len(rows)), tree.first_shapes["seat"][tree.source]] + 1e-30
        return taking / np.bincount(tree.source, taking)[tree.source]

    def odds(self, move_odds: Floats) -> Floats:
        """[lines] give the probability of each."""
        along = np.append(move_odds, 1.0)
        _multiply_along(self._above, along)
        return along[self.edges]

    def expected(self, move_odds: Floats, at_flops: Floats) -> Floats:
        """[first-street edges] the mean of the lines' figures after each, with 0 for no flop."""
        below = np.zeros(len(move_odds) + 1)
        below[self.edges] = at_flops
        _add_upwards(self._above, move_odds, below)
        return below[:-1]


# Parents come before their children, and the last entry, at -1, stands for the root.


@kernel
def _follow_moves(
    shapes: Records,
    source: Integers,
    above: Integers,
    actions: Integers,
    dead: Floats,
    raiser: Integers,
    folded: Integers,
) -> None:
    """Note for each edge who has folded, the chips that they have left, and who raised last."""
    for edge in range(len(source)):
        shape = shapes[source[edge]]
        dead[edge] = dead[above[edge]] + (shape.paid if actions[edge] == FOLD else 0)
        folded[edge] = folded[above[edge]] | (1 << shape.seat if actions[edge] == FOLD else 0)
        raiser[edge] = shape.seat if actions[edge] > CALL else raiser[above[edge]]


@kernel
def _multiply_along(above: Integers, odds: Floats) -> None:
    for edge in range(len(above)):
        odds[edge] *= odds[above[edge]]


@kernel
def _add_upwards(above: Integers, odds: Floats, below: Floats) -> None:
    for edge in range(len(above) - 1, -1, -1):
        below[above[edge]] += odds[edge] * below[edge]
