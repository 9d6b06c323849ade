"""What a blueprint wins from itself after each line to the flop, from many quick deals.

That value swings far more from flop to flop than a best response's gain over it does. With it
taken from here, a few exact flops need only show the gain.
"""

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, HANDS
from counterplay.poker.response.board_walk import Facing
from counterplay.poker.response.policies import Moves
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.sampled.lanes.lane_tables import NO_TABLE, LaneTables

_DEALS = 4000  # for each line, beside each exact flop
_MEMBERS = np.bincount(CLASS_OF)


class SelfPlay:
    """Plays a strategy of a game against itself, with a lane for each class of hands."""

    def __init__(self, game: LaneGame, probabilities: Floats) -> None:
        self._game = game
        guide = game.cell_map.to_slots(probabilities)
        self._tables = LaneTables(guide, NO_TABLE, NO_TABLE, NO_TABLE)

    def following(self, flops: list[Facing], otherwise: Floats, seed: int) -> Floats:
        """[exits, 169] estimate the values of following the bot, as a mean over all flops.

        An exit that the bot never comes to by its own moves keeps the value of `otherwise`.
        """
        values = otherwise.copy()
        exits = [
            (seat, entrance, reach)
            for seat, own in enumerate(flops)
            for entrance, reach in zip(own.street.entrances, own.reach, strict=True)
        ]
        for number, (seat, entrance, reach) in enumerate(exits):
            if entrance.followed:
                opposing = np.bincount(CLASS_OF, unblocked_weight(reach.astype(float))) / _MEMBERS
                values[number] = opposing * self._mean_values(seat, entrance.moves, reach, seed)
        return values

    def _mean_values(self, seat: int, moves: Moves, reach: Floats, seed: int) -> Floats:
        game = self._game
        place = game.tree.root
        for action in moves:
            place = dict(game.tree.branches(place))[action]
        ranges = np.ones((2, len(HANDS)))
        ranges[1 - seat] = reach
        walk = game.new_walk(self._tables, game.dealer(at_equity=False, ranges=ranges))
        (values,), weights = game.sum_values(walk, seat, [place], seed, range(_DEALS))
        classes = slice(len(CLASS_NAMES))
        return values[classes] / weights[classes] * game.terms.pot_worth / game.terms.chip
