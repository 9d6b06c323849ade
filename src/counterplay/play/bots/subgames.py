"""The rest of a hand from a turn or river, solved for one seat with the real cards."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from counterplay.engines.safe_solve import solve_safely
from counterplay.forms.public.nodes import Node
from counterplay.forms.public.public_tree import PublicTree
from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.cards.notation import CARD_NAMES, HANDS
from counterplay.poker.hand_line import PokerNotation
from counterplay.poker.hand_state import CALL, BettingRules, HandState, all_in_total, called_pot
from counterplay.poker.menus import even_end, grow, offered
from counterplay.poker.response.policies import Moves
from counterplay.poker.sizes import ALL_IN, PER_CENT, Size
from counterplay.poker.spots.boards import CardChance
from counterplay.poker.spots.street import Arrival, StreetValues

_HALF_POT = Size(50.0, PER_CENT)
_POT = Size(100.0, PER_CENT)
_MOST_POTS_ALL_IN = 4  # that the bot itself bets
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


def resolving_menu(rules: BettingRules, seat: int, street: int, state: HandState) -> list[Size]:
    """Give the sizes in a solve for `seat` that begins on `street`. Later streets have fewer."""
    if rules.limit:
        return [ALL_IN]  # which the rules bring down to the one legal raise
    if state.street == street:
        sizes = [[_HALF_POT, _POT], [_POT], []][min(state.raises, 2)]
    else:
        sizes = [] if state.raises else [_POT]
    near = all_in_total(rules, state) - state.faced <= _MOST_POTS_ALL_IN * called_pot(rules, state)
    return [*sizes, ALL_IN] if near or state.player != seat else sizes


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
        self._chance = CardChance(board, [np.ones(len(HANDS))] * 2, False, PokerNotation(rules))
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
    menu = partial(resolving_menu, rules, seat, start.street)

    def moves(state: HandState, _: None) -> dict[str, tuple[int, None]]:
        return {str(action): (action, None) for action in offered(rules, state, menu)}

    return grow(rules, (start, None), start.street, moves, partial(even_end, rules))[0]


def _with_every_hand(reach: Floats, held: Integers) -> Floats:
    """Scale a range up to 1, and give a trace to the hands on the board that it lacks."""
    scaled = np.zeros(len(HANDS))
    scaled[held] = np.maximum(reach[held] / (reach[held].max() or 1), _LEAST_REACH)
    return scaled
