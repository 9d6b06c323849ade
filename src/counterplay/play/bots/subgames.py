"""The rest of a hand from a turn or river, solved for one seat with the real cards."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from counterplay.engines.safe_solve import solve_safely
from counterplay.forms.public.nodes import Node
from counterplay.forms.public.public_tree import PublicTree
from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.cards.notation import CARD_NAMES, HANDS
from counterplay.poker.exact.heads_up.chance import HeadsUpChance
from counterplay.poker.exact.street import StreetValues
from counterplay.poker.reading.ranges_along import Arrival
from counterplay.poker.response.policies import Moves
from counterplay.poker.table.betting import even_end, grow
from counterplay.poker.table.hand_line import PokerNotation
from counterplay.poker.table.hand_state import CALL, FLOP, BettingRules, HandState
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.key_values import checked
from counterplay.poker.table.menus import NO_PAST, MenuKeys, Menus
from counterplay.poker.table.seats import Seats
from counterplay.poker.table.sizing import Sizing

_OWN_ALL_IN = "a400%"  # the largest that the bot itself bets
_LEAST_REACH = 1e-4  # of the likeliest hand's, so that every hand learns what to do
_LIKELY_SHARE = 0.2  # of the opponent's likely range, which enters in any case
_ITERATIONS = 20, 200


class Effort(NamedTuple):
    """What one solve may take."""

    cells: float  # updated, over all iterations
    seconds: float


class Situation(NamedTuple):
    """All that is carried from one solve to the next. Rows are over the 1,326 hands."""

    own: Floats  # the bot's range
    likely: Floats  # the opponent's
    kept: Floats  # what each of the opponent's hands could expect so far, against the bot's range


@lru_cache(16)
def resolving_menus(rules: BettingRules, seat: int, street: int) -> Menus:
    """Give the menus of a solve for `seat` that begins on `street`. Later streets have fewer."""
    seats = Seats(("sb", "bb"), oop=1)

    def menus(bets: str, raises: str) -> dict[str, Any]:
        if rules.limit:  # the rules bring an all-in down to the one legal raise
            return {"bet": "a", "raise": "a"}
        all_ins = {seats.names[seat]: _OWN_ALL_IN, seats.names[1 - seat]: "a"}
        own = {
            name: {"bet": f"{bets} {a}", "raise": f"{raises} {a}"} for name, a in all_ins.items()
        }
        return own | {"cap": 2}

    spec = {"river": menus("100%", ""), STREETS[street - FLOP]: menus("50% 100%", "100%")}
    keys = checked(MenuKeys, spec)
    return Menus(keys, seats, Sizing(keys, rules, Fraction(1), in_floats=True))


@dataclass(frozen=True)
class _ByNumber(PokerNotation):
    """Labels from which a solve's actions are read back at once."""

    def label(self, state: HandState, action: int) -> str:
        return str(action)


class SolvedSubgame:
    """A solve from one state. Its methods take the moves since then, and the board by now."""

    def __init__(
        self,
        rules: BettingRules,
        seat: int,
        state: HandState,
        board: list[int],
        situation: Situation,
        effort: Effort,
    ) -> None:
        self._seat = seat
        self._cards = len(board)
        self._chance = HeadsUpChance(board, [np.ones(len(HANDS))] * 2, False, PokerNotation(rules))
        self._tree = PublicTree("the subgame", _betting(rules, seat, state), self._chance)

        held = self._chance.held[0][0]
        own = _with_every_hand(situation.own, held)
        likely = _LIKELY_SHARE * _with_every_hand(situation.likely, held)
        self._reach = np.array([likely, own] if seat else [own, likely])[:, held]
        kept = (situation.kept * unblocked_weight(own))[held] * self._chance.likelihood(0)
        iterations = int(np.clip(effort.cells / self._tree.infosets.size, *_ITERATIONS))
        self._strategy, self._walker = solve_safely(
            self._tree, seat, self._reach, kept, iterations, effort.seconds
        )

    def rows(self, moves: Moves, board: list[int]) -> dict[int, Floats]:
        """Give each action's probability for every hand."""
        number, node = self._locate(moves, board)
        actions = map(int, self._tree.betting.at(node).actions)
        shares = self._strategy.matrix(number, node).T.astype(float)
        shares /= shares.sum(axis=0)
        return {a: self._spread(number, row) for a, row in zip(actions, shares, strict=True)}

    def on_the_river(self, moves: Moves, board: list[int]) -> Situation:
        """Say how things stand once some moves have ended the turn, and the river has come."""
        number, node = self._locate(moves, board)
        at_deal = self._first_street.arrivals[int(self._tree.betting.above[node])]
        pairs = zip(at_deal, self._chance.boards[number].origins, strict=True)
        river = self._street(number, node, [Arrival(own.supposed[left]) for own, left in pairs])
        return self._situation(river, node, node)

    def after_surprise(self, moves: Moves, board: list[int]) -> Situation:
        """Say how things stand if the last move is a bet that the tree lacks.

        The opponent's hands may keep their values from before it. The bettor likely holds what
        makes the nearest bet that the tree has.
        """
        betting = self._tree.betting
        _, node = self._locate(moves[:-1], board)
        actions = np.array(list(map(int, betting.at(node).actions)))
        distances = np.abs(np.log(np.maximum(actions, 1e-9) / moves[-1]))
        nearest = betting.child(node, int(distances.argmin())) if actions.max() > CALL else node
        by_opponent = betting.at(node).player != self._seat
        return self._situation(self._first_street, node if by_opponent else nearest, nearest)

    def _situation(self, street: StreetValues, valued_at: int, ranges_at: int) -> Situation:
        own, likely = (
            self._spread(street.board, street.arrivals[ranges_at][player].supposed)
            for player in (self._seat, 1 - self._seat)
        )
        values = self._spread(street.board, street.best[valued_at][1 - self._seat])
        odds = unblocked_weight(own) * self._chance.likelihood(street.board)
        return Situation(own, likely, values / np.maximum(odds, 1e-300))

    @cached_property
    def _first_street(self) -> StreetValues:
        return self._street(0, 0, [Arrival(own) for own in self._reach])

    def _street(self, board: int, root: int, arrivals: list[Arrival]) -> StreetValues:
        return StreetValues(self._tree, self._strategy, lambda: self._walker, board, root, arrivals)

    def _locate(self, moves: Moves, board: list[int]) -> tuple[int, int]:
        """Find the board and node after some moves. A new card can only come after the last."""
        betting = self._tree.betting
        node = 0
        for action in moves:
            node = betting.child(node, list(betting.at(node).actions).index(str(action)))
        if len(board) == self._cards:
            return 0, node
        return self._chance.children[0][CARD_NAMES[board[-1]]], betting.child(node, 0)

    def _spread(self, board: int, row: Floats) -> Floats:
        """Put a row over a board's hands into one over all 1,326."""
        return np.bincount(self._chance.held[board][0], row, len(HANDS)).astype(float)


def _betting(rules: BettingRules, seat: int, start: HandState) -> Node:
    moves = resolving_menus(rules, seat, start.street).moves
    return grow(_ByNumber(rules), (start, NO_PAST), start.street, moves, partial(even_end, rules))[
        0
    ]


def _with_every_hand(reach: Floats, held: Integers) -> Floats:
    """Scale a range up to 1, and give a trace to the hands on the board that it lacks."""
    scaled = np.zeros(len(HANDS))
    scaled[held] = np.maximum(reach[held] / (reach[held].max() or 1), _LEAST_REACH)
    return scaled
