"""Play a blueprint early, and solve the hand again from the turn on.

There is a new solve at the start of the turn and of the river, and after each bet that the solve
before it did not foresee (Brown and Sandholm, 2017). Each is safe: the opponent's hands may keep
what they had. On the turn that is the value of their best response to the blueprint, with real
cards. Later it comes from the solve before.
"""

import time
from collections.abc import Hashable
from functools import lru_cache

import numpy as np
from cachetools import LRUCache

from counterplay.jit.kernels import Floats
from counterplay.play.bots.subgames import Effort, Situation, SolvedSubgame, resolving_menus
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.reading.ranges_along import RangesAt
from counterplay.poker.response.board_walk import BoardWalk, Facing, SeatStreet
from counterplay.poker.response.policies import Policy
from counterplay.poker.response.reply_trees import Entrance
from counterplay.poker.response.river_sweep import BEST
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import BOARD_SIZES, RIVER, TURN, HandState

# A solve's work is fixed by the time allowed, so that answers repeat. The clock cuts it short only
# on a slow machine, or if one question needs many solves.
_CELLS_EACH_SECOND = 2e8
_SHARE_OF_TURN, _SHARE_OF_TURN_BET, _SHARE_OF_RIVER = 1.0, 0.25, 0.1  # of that work
_SET_UP_SECONDS = 0.14  # of one solve


class Resolver:
    """Answers on the turn and river. What was asked before changes no answer."""

    def __init__(self, blueprint: Policy, ranges: Floats, seconds: float) -> None:
        self._ranges = ranges
        self._blueprint = blueprint
        self._rules = blueprint.rules
        self._seconds = seconds
        self._subgames: LRUCache[Hashable, SolvedSubgame] = LRUCache(8)
        self._turn_tree = lru_cache(64)(self._new_turn_tree)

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
            if key not in self._subgames:
                self._subgames[key] = self._solve(line, place, earlier, effort)
            subgame = self._subgames[key]
        assert subgame is not None
        return subgame.rows(tuple(line.actions[places[-1] :]), line.board)

    def _starts_of_solves(self, line: HandLine) -> list[int]:
        """List the places in a line where a later street begins, or a surprise has come."""
        places = []
        for place, (state, action) in enumerate(zip(line.states, line.actions, strict=False), 1):
            street = line.states[place].street
            if street < TURN:
                continue
            menus = resolving_menus(self._rules, line.state.player, street)
            is_new = street > state.street or action not in menus.actions(state)
            if is_new:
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
        ranges = self._ranges_at(line.up_to(place))
        own = ranges[seat]
        street = self._turn_tree(seat, tuple(line.actions[:place]), line.states[place])
        facing = Facing(street, own[None].astype(np.float32))
        (values,) = BoardWalk(self._blueprint).values([facing], board)
        kept = values[BEST, 0] / np.maximum(unblocked_weight(own), 1e-300)
        return Situation(own, ranges[1 - seat], kept)

    def _new_turn_tree(self, seat: int, moves: tuple[int, ...], state: HandState) -> SeatStreet:
        menu = resolving_menus(self._rules, seat, TURN).actions
        entrances = [Entrance(moves, state, followed=False)]
        return SeatStreet(self._blueprint, menu, 1 - seat, TURN, entrances)

    def _ranges_at(self, line: HandLine) -> Floats:
        """Follow the blueprint, and scale each range up to 1."""

        def policy(part: HandLine) -> dict[str, Floats]:
            rows = self._blueprint.by_hand(tuple(part.actions), part.board)
            return {part.notation.label(part.state, action): row for action, row in rows.items()}

        start = RangesAt.at_start(line.up_to(0), self._ranges, line.cards)
        ranges = start.along(line, policy).supposed
        return ranges / ranges.max(axis=1, keepdims=True)


def _board_at(line: HandLine, place: int) -> list[int]:
    return line.cards[: BOARD_SIZES[line.states[place].street]]
