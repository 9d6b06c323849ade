"""A best response over the whole hand: exact below each flop, and chosen before it from many."""

import math
from collections.abc import Callable

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.cards.hand_ranks import mask_of
from counterplay.poker.cards.notation import CLASS_OF, HANDS
from counterplay.poker.cards.symmetry import NO_RENAMING, renamings_that_keep
from counterplay.poker.response.board_walk import BoardWalk, Facing, SeatStreet
from counterplay.poker.response.policies import Policy
from counterplay.poker.response.reply_trees import Entrance, Menu
from counterplay.poker.table.hand_state import PREFLOP, first_state

_FLOPS_PER_DEALT_FLOP = math.comb(52, 3) / math.comb(48, 3)  # two hands rule the others out
_DEALS = len(HANDS) * math.comb(50, 2)


class WholeResponse:
    """Both seats' responses to one bot.

    An *exit* is a line that comes to the flop. Values at the exits are [exits, kinds of hand], with
    those of seat 0 first. A kind is one of the 169 classes, unless the bot can tell suits apart.
    """

    def __init__(self, policy: Policy, menu: Menu) -> None:
        self.policy = policy
        self._kind_of = np.arange(len(HANDS)) if policy.sees_board else CLASS_OF
        self._members = np.bincount(self._kind_of)
        self._columns = policy.columns(PREFLOP, np.array([mask_of([])]))[0]
        self._all_hands = np.ones((1, len(HANDS)), np.float32)
        start = [Entrance((), first_state(policy.rules), followed=True)]
        self._preflop = []
        self.flops: list[Facing] = []
        for seat in range(2):
            own, flop = SeatStreet(policy, menu, seat, PREFLOP, start).early([], self._all_hands)
            self._preflop.append(own)
            self.flops.append(Facing(flop, own.reach_at_exits(self._all_hands, self._columns)))

    def on_flop(self, flop: list[int], cancelled: Callable[[], bool] = bool) -> Floats:
        """[2, exits, kinds] both values, scaled so that the true ones are their mean over flops."""
        group = NO_RENAMING if self.policy.sees_board else renamings_that_keep(flop)
        values = BoardWalk(self.policy, cancelled).values(self.flops, flop, group)
        return self._by_kind(np.concatenate(values, axis=1)) / self._members * _FLOPS_PER_DEALT_FLOP

    def _by_kind(self, values: np.ndarray) -> Floats:
        """Sum the last axis over the hands of each kind."""
        order = np.argsort(self._kind_of)
        starts = self._members.cumsum() - self._members
        return np.add.reduceat(values[..., order].astype(float), starts, axis=-1)

    def _utilities(self, seat: int, at_exits: Floats) -> Floats:
        own = np.split(at_exits, [len(self.flops[0].reach)])[seat][:, self._kind_of]
        return self._preflop[seat].utilities(self._all_hands, self._columns, own) / _DEALS

    def best_values(self, chosen_by: Floats, judged_by: Floats) -> Floats:
        """[seats] choose the early play by some values at the exits, and value it by others."""
        values = []
        for seat, street in enumerate(self._preflop):
            plan = street.best_plan(self._by_kind(self._utilities(seat, chosen_by)))
            values.append(np.vdot(plan, self._by_kind(self._utilities(seat, judged_by))))
        return np.array(values)

    def own_values(self, at_exits: Floats) -> Floats:
        """[seats] what the bot wins from itself, given the values of following it at the exits."""
        return np.array(
            [
                street.following(self._utilities(seat, at_exits), self._columns).sum()
                for seat, street in enumerate(self._preflop)
            ]
        )
