"""Read a spot's strategy one street at a time, so that no answer needs a pass over everything.

A question about a node is answered from the `StreetValues` of its street: all ranges and their
values at every node of that street's betting, on that board. Finding those takes the ranges from
the streets before it, and one walk over the streets after it.

The values there are *counterfactual*: summed over the others' hands, each weighted by how
likely it is to be there. Dividing by that weight gives the expected payoff that users see.
"""

import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from counterplay.forms.public.lines import Line
from counterplay.forms.public.nodes import Choice
from counterplay.forms.public.padding import PaddedStrategy
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.public.readings import PublicReader, Readings
from counterplay.jit.kernels import Floats, Integers
from counterplay.jit.resources import cores
from counterplay.model.storage import CellTable
from counterplay.poker.cards.hand_names import CardNames
from counterplay.poker.cards.notation import HAND_NUMBERS, HANDS
from counterplay.poker.exact.exact_payouts import ExactPayouts
from counterplay.poker.exact.street import StreetValues
from counterplay.poker.poker_form import PokerForm
from counterplay.poker.reading.position import UNSOLVED, PokerPosition, hands_of, table_facts
from counterplay.poker.reading.range_figures import Range
from counterplay.poker.reading.ranges_along import Arrival, Play, RangesAt
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import seats_in_hand

_UNREACHED = 1e-15  # a probability below which nothing was learnt


class _Opposition(NamedTuple):
    """What each of a player's hands is up against at a node."""

    reach: Floats  # the probability of the deal and of the others' moves
    divisor: Floats  # the same, with NaN for 0, so that what has no value shows none
    equity: Floats


class ExactSolution(PokerSolution, PublicReader):
    """A strategy for two or three seats with a board, which knows every real hand."""

    def __init__(
        self, form: PokerForm, payouts: ExactPayouts, tree: PublicTree, strategy: CellTable
    ) -> None:
        PublicReader.__init__(self, form.name, tree, tree, strategy)
        self.form = form
        self.payouts = payouts
        self._busy = threading.RLock()  # the walker and the streets are shared
        self._padded: PaddedStrategy | None = None
        self._walker = cache(partial(tree.new_walker, np.dtype(strategy.dtype), cores()))
        # Users go down a line and back, so the latest street of each stage is kept.
        self._streets: dict[int, StreetValues] = {}

    def read_decision(self, board: int, node: int) -> Readings:
        """Give the figures of every hand at one decision, for a strategy table."""
        with self._busy:
            street = self._street_of(board, node)
            player = self.tree.betting.at(node).player
            opposition = _opposition(street, node, player, self._in_hand(node))
            own_reach = street.arrivals[node][player].reach
            values = street.of_actions(node, street.values) / opposition.divisor[:, None]
            values += self.tree.constants[player]
            values[street.unsolved_actions(node)] = np.nan
            reach = opposition.reach * own_reach
            return Readings(street.shares[node], values, opposition.equity, own_reach, reach)

    def _in_hand(self, node: int) -> list[int]:
        """List the seats that have not folded on the way to a node."""
        seats = seats_in_hand(self.table.opening.state)
        for earlier, action in self.tree.betting.path(node):
            at = self.tree.betting.at(earlier)
            if isinstance(at, Choice) and list(at.actions)[action] == "f":
                seats.remove(at.player)
        return seats

    def position(self, line: str, board: str = "") -> PokerPosition:
        with self._busy:
            return self._place(line, board).position()

    def decision(self, line: str) -> PokerPosition:
        with self._busy:
            return self._place(line).decision()

    def policy(self, line: HandLine) -> Play:
        with self._busy:
            return self._place(line.text).policy(best_if_unreached=False)

    def play(self, line: HandLine) -> Play:
        with self._busy:
            return self._place(line.text).policy(best_if_unreached=True)

    def errors(self, position: PokerPosition) -> Floats:
        on_a_draw = self.form.approximation if len(position.ranges[0].board) == 3 else None
        return np.full(len(HANDS), on_a_draw.values_error if on_a_draw else 0.0)

    def status(self, here: RangesAt) -> str:
        return self.position(here.line.text).status

    def _place(self, line: str, board: str = "") -> "_PlaceInSpot":
        place, _ = self.find_line(line, board)
        return _PlaceInSpot(self, self._street_of(place.board, place.node), place)

    def first_values(self) -> Floats:
        """[players, 1326] give each hand's value at the start; NaN for one that is not there."""
        values = np.full((self.tree.players, len(HANDS)), np.nan)
        with self._busy:
            street = self._street_of(0, 0)
            reach = [arrival.reach for arrival in street.arrivals[0]]
            for player, own in enumerate(street.values[0]):
                odds = street.chance.opposition(0, player, reach)
                values[player, street.chance.held[0][player]] = own / np.where(
                    odds > 0, odds, np.nan
                )
        return values + self.tree.constants[:, None]

    def values_at_deals(self, board: int, roots: Iterable[int]) -> Floats:
        """Give the values at the deals of some trees on a board, by player, deal and hand."""
        with self._busy:
            trees = [self._street_of(board, root).at_deals() for root in roots]
        return np.concatenate(
            [own.ravel() for player in zip(*trees, strict=True) for own in player]
        )

    def _street_of(self, board: int, node: int) -> StreetValues:
        betting = self.tree.betting
        stage = self.tree.chance.boards[board].stage
        root = node
        while betting.above[root] >= betting.stages[stage].start:
            root = int(betting.above[root])
        latest = self._streets.get(stage)
        if latest is None or (latest.board, latest.root) != (board, root):
            self._padded = self._padded or self.tree.padded(self.cells, self.locks)
            arrivals = self._arrivals_at(board, root)
            latest = StreetValues(self.tree, self._padded, self._walker, board, root, arrivals)
            self._streets[stage] = latest
        return latest

    def _arrivals_at(self, board: int, root: int) -> list[Arrival]:
        """Find how each player's hands come to the first node of a street."""
        runout = self.tree.chance.boards[board]
        if not board:
            return [Arrival(np.ones(len(origins))) for origins in runout.origins]
        deal = int(self.tree.betting.above[root])
        before = self._street_of(runout.parent, deal).arrivals[deal]
        # Taken as one more move, since the card may leave none of the hands that came this far.
        return [
            Arrival(np.ones(len(origins)), earlier.real).then(earlier.supposed[origins])
            for earlier, origins in zip(before, runout.origins, strict=True)
        ]


def _opposition(street: StreetValues, node: int, player: int, in_hand: list[int]) -> _Opposition:
    arrivals = [arrival.reach for arrival in street.arrivals[node]]
    reach = street.chance.opposition(street.board, player, arrivals)
    divisor = np.where(reach > 0, reach, np.nan)
    shares = street.chance.shares_of_pot(street.board, player, arrivals, in_hand)
    return _Opposition(reach, divisor, shares / divisor)


class _PlaceInSpot:
    """Works out the `PokerPosition` of one node on one board."""

    def __init__(self, solution: ExactSolution, street: StreetValues, place: Line) -> None:
        self._table = table = solution.table
        self._tree = solution.tree
        self._payouts = solution.payouts
        self._street = street
        self._place = place
        self._node = place.node
        self._actor = place.at.player if isinstance(place.at, Choice) else None
        self._line = HandLine(table.notation, table.board).read(" ".join(place.words))
        self._cards = tuple(self._line.cards)

        self._reach = [arrival.reach for arrival in street.arrivals[place.node]]
        self._card_odds = self._odds(list(map(np.ones_like, self._reach)))
        self._probability = self._odds(self._reach)  # with the cards
        self._reached = self._probability > _UNREACHED * self._card_odds

    def _odds(self, reach: list[Floats]) -> float:
        return float(reach[0] @ self._street.chance.opposition(self._street.board, 0, reach))

    def position(self) -> PokerPosition:
        """Put all the figures together."""
        place = self._place
        actor = self._actor
        ranges = tuple(map(self._range, range(self._tree.players)))
        return PokerPosition(
            line=place.text,
            player=actor,
            options=place.options,
            hands={} if actor is None else hands_of(ranges[actor], place.hands),
            _names=CardNames(self._cards),
            **table_facts(self._table, self._line),
            probability=min(self._probability / (self._card_odds or 1), 1.0),
            card_odds=self._card_odds,
            loss=self._loss(actor) if self._reached and actor is not None else None,
            status=self._status(),
            unsolved_actions=[] if actor is None else self._actions_without_a_value(),
            ranges=ranges,
        )

    def decision(self) -> PokerPosition:
        """A hand that never takes an action has not learnt how to go on, so let it go on best."""
        position = self.position()
        assert self._actor is not None
        own = position.ranges[self._actor]
        in_hand = seats_in_hand(self._line.state)
        divisor = _opposition(self._street, self._node, self._actor, in_hand).divisor
        best = self._street.of_actions(self._node, self._street.best_to_the_end)
        values = best / divisor[:, None] + self._tree.constants[self._actor]
        ranges = list(position.ranges)
        ranges[self._actor] = own._replace(values=np.where(np.isnan(own.values), np.nan, values))
        return replace(position, ranges=tuple(ranges))

    def policy(self, best_if_unreached: bool) -> Play:
        """Give each action's probability for the 1,326 hands."""
        if self._actor is None:
            return {}
        shares = self._street.shares[self._node]
        if best_if_unreached and not self._reached:
            shares = self._play(self._actor)[0]
        rows = np.zeros((shares.shape[1], len(HANDS)))
        rows[:, self._hands(self._actor)] = shares.T
        return dict(zip(self._place.options, rows, strict=True))

    def _hands(self, player: int) -> Integers:
        return np.array([HAND_NUMBERS[name] for name in self._place.all_hands[player]])

    def _play(self, player: int) -> tuple[Floats, Floats, Floats]:
        """Give a player's strategy here, and the counterfactual values of the node and its actions.

        Where play never comes, nothing was learnt, and the even play in the tables would mislead.
        The best reply is shown in its place.
        """
        street = self._street
        node = self._node
        if player != self._actor:
            no_actions = np.zeros((len(self._reach[player]), 0))
            return no_actions, street.values[node][player], no_actions
        found = street.values if self._reached else street.best
        values = street.of_actions(node, found)
        strategy = street.shares[node] if self._reached else street.best_reply(node, values)
        return (
            strategy,
            found[node][player],
            np.where(street.unsolved_actions(node), np.nan, values),
        )

    def _range(self, player: int) -> Range:
        place = self._place
        state = self._line.state
        constant = self._tree.constants[player]
        opposition = _opposition(self._street, self._node, player, seats_in_hand(state))
        strategy, value, values = self._play(player)
        combos = self._reach[player] * self._tree.chance.range_weights(place.board, player)
        with_card_removal = combos
        if self._probability:
            scale = combos.sum() / self._probability
            with_card_removal = self._reach[player] * opposition.reach * scale
        actions = place.options if player == self._actor else []
        values = values / opposition.divisor[:, None] + constant
        given_up, prize = self._payouts.stakes(state, player)
        if np.isnan(given_up) and "f" in actions and np.isfinite(values[:, 0]).any():
            given_up = float(np.nanmean(values[:, 0]))
        return Range(
            board=self._cards,
            hands=self._hands(player),
            reach=combos,
            weight=with_card_removal,
            value=value / opposition.divisor + constant,
            equity=opposition.equity,
            given_up=given_up,
            prize=prize,
            actions=actions,
            strategy=strategy,
            values=values,
        )

    def _loss(self, actor: int) -> float:
        """Give the mean that the player to act loses here, against each hand's best action."""
        strategy, _, values = self._play(actor)
        lost = np.nanmax(values, axis=1) - np.nansum(strategy * values, axis=1)
        return max(float(self._reach[actor] @ lost) / self._probability, 0.0)

    def _status(self) -> str:
        """Judge the node by its own pot. A rare line can be far off when the spot has converged."""
        if not self._reached:
            return "unreached"
        best = self._street.best[self._node]
        played = self._street.values[self._node]
        gain = max(own @ (best[seat] - played[seat]) for seat, own in enumerate(self._reach))
        pot = self._payouts.pot_worth(self._line.state)
        return "unsolved" if gain > UNSOLVED * pot * self._probability else "solved"

    def _actions_without_a_value(self) -> list[str]:
        for_all_hands = self._street.unsolved_actions(self._node).all(axis=0)
        return list(compress(self._place.options, np.ravel(for_all_hands)))
