"""Play a blueprint early, and solve the hand again from the turn on.

There is a new solve at the start of the turn and of the river, and after each bet that the solve
before it did not foresee (Brown and Sandholm, 2017). Each is safe: the opponent's hands may keep
what they had. On the turn that is the value of their best response to the blueprint, with real
cards. Later it comes from the solve before.
"""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.play.bots.subgames import Effort, Situation, SolvedSubgame, resolving_menu
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.hand_line import HandLine
from counterplay.poker.hand_state import BOARD_SIZES, RIVER, TURN
from counterplay.poker.menus import offered
from counterplay.poker.response.board_walk import BoardWalk, Facing, SeatStreet, hands_left
from counterplay.poker.response.policies import Policy
from counterplay.poker.response.reply_trees import Entrance
from counterplay.poker.response.river_sweep import BEST

Kept = TypeVar("Kept")
# A solve's work is fixed by the time allowed, so that answers repeat. The clock cuts it short only
# on a slow machine, or if one question needs many solves.
_CELLS_EACH_SECOND = 2e8
_SHARE_OF_TURN, _SHARE_OF_TURN_BET, _SHARE_OF_RIVER = 1.0, 0.25, 0.1  # of that work
_SET_UP_SECONDS = 0.14  # of one solve


class _Latest(Generic[Kept]):
    """Keeps the few things that were asked for last."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: OrderedDict[Hashable, Kept] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        self._kept.move_to_end(key)
        if len(self._kept) > self._size:
            self._kept.popitem(last=False)
        return self._kept[key]


class Resolver:
    """Answers on the turn and river. What was asked before changes no answer."""

    def __init__(self, blueprint: Policy, seconds: float) -> None:
        self._blueprint = blueprint
        self._rules = blueprint.rules
        self._seconds = seconds
        self._subgames = _Latest[SolvedSubgame](8)
        self._turn_trees = _Latest[SeatStreet](64)

    def rows(self, line: HandLine) -> dict[int, Floats]:
        """Give each action's probability for every hand, at the end of a line."""
        end = time.monotonic() + self._seconds
        places = self._starts_of_solves(line)
        shares = [self._share_at(line, place) for place in places]
        subgame = None
        for number, place in enumerate(places):
            left = end - time.monotonic() - _SET_UP_SECONDS * (len(places) - number)
            effort = Effort(
                cells=_CELLS_EACH_SECOND * self._seconds * shares[number],
                seconds=left * shares[number] / sum(shares[number:]),
            )
            key = line.state.player, *_board_at(line, place), None, *line.actions[:place]
            earlier = (subgame, places[number - 1]) if subgame else None
            subgame = self._subgames.get(key, partial(self._solve, line, place, earlier, effort))
        assert subgame is not None
        return subgame.rows(tuple(line.actions[places[-1] :]), line.board)

    def _starts_of_solves(self, line: HandLine) -> list[int]:
        """List the places in a line where a later street begins, or a surprise has come."""
        places = []
        for place, (state, action) in enumerate(zip(line.states, line.actions, strict=False), 1):
            street = line.states[place].street
            menu = partial(resolving_menu, self._rules, line.state.player, street)
            is_new = street > state.street or action not in offered(self._rules, state, menu)
            if street >= TURN and is_new:
                places.append(place)
        return places

    @staticmethod
    def _share_at(line: HandLine, place: int) -> float:
        if line.states[place].street == RIVER:
            return _SHARE_OF_RIVER
        return _SHARE_OF_TURN_BET if line.states[place].faced else _SHARE_OF_TURN

    def _solve(
        self, line: HandLine, place: int, earlier: tuple[SolvedSubgame, int] | None, effort: Effort
    ) -> SolvedSubgame:
        board = _board_at(line, place)
        if earlier is None:
            situation = self._on_the_turn(line, place)
        else:
            subgame, start = earlier
            moves = tuple(line.actions[start:place])
            surprised = line.states[place].faced > 0
            situation = (subgame.after_surprise if surprised else subgame.on_the_river)(
                moves, board
            )
        where = self._rules, line.state.player, line.states[place], board
        return SolvedSubgame(*where, situation, effort)

    def _on_the_turn(self, line: HandLine, place: int) -> Situation:
        seat = line.state.player
        board = _board_at(line, place)
        own, likely = (self._range_of(player, line, place) for player in (seat, 1 - seat))
        moves = tuple(line.actions[:place])
        menu = partial(resolving_menu, self._rules, seat, TURN)
        entrances = [Entrance(moves, line.states[place], followed=False)]
        street = self._turn_trees.get(
            (seat, moves), partial(SeatStreet, self._blueprint, menu, 1 - seat, TURN, entrances)
        )
        facing = Facing(street, own[None].astype(np.float32))
        (values,) = BoardWalk(self._blueprint).values([facing], board)
        kept = values[BEST, 0] / np.maximum(unblocked_weight(own), 1e-300)
        return Situation(own, likely, kept)

    def _range_of(self, player: int, line: HandLine, place: int) -> Floats:
        """Follow the blueprint. A move that no hand makes says nothing of the hand."""
        reach = np.ones(len(HANDS)) * hands_left(_board_at(line, place))
        for earlier, state in enumerate(line.states[:place]):
            if state.player == player:
                moves = tuple(line.actions[:earlier])
                rows = self._blueprint.by_hand(moves, _board_at(line, earlier))
                then = reach * rows.get(line.actions[earlier], 0)
                reach = then / then.max() if then.any() else reach
        return reach


def _board_at(line: HandLine, place: int) -> list[int]:
    return line.cards[: BOARD_SIZES[line.states[place].street]]
