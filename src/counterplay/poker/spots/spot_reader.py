"""Read a spot's strategy one street at a time, so that no answer needs a pass over everything.

A question about a node is answered from the `StreetValues` of its street: both ranges and their
values at every node of that street's betting, on that board. Finding those takes the ranges from
the streets before it, and one walk over the streets after it.

The values there are *counterfactual*: summed over the opponent's hands, each weighted by how
likely it is to be there. Dividing by that weight gives the expected payoff that users see.
"""

import threading
from collections.abc import Iterable
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from counterplay.forms.public.lines import Line
from counterplay.forms.public.nodes import Choice
from counterplay.forms.public.padding import PaddedStrategy
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.public.readings import PublicReader, Readings
from counterplay.jit.kernels import Floats
from counterplay.jit.resources import cores
from counterplay.model.position import Hand, known
from counterplay.model.storage import CellTable
from counterplay.poker.cards.hand_names import CardNames
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NUMBERS, name_cards
from counterplay.poker.spots.spot_builder import SpotBuilder
from counterplay.poker.spots.spot_position import Range, SpotPosition
from counterplay.poker.spots.street import Arrival, StreetValues

# A node is unsolved if replying best for the rest of the street gains this share of the pot there.
UNSOLVED = 0.02
_UNREACHED = 1e-15  # a probability below which nothing was learnt


class _Opposition(NamedTuple):
    """What each of a player's hands is up against at a node."""

    reach: Floats  # the probability of the deal and of the opponent's moves
    divisor: Floats  # the same, with NaN for 0, so that what has no value shows none
    equity: Floats


class SpotReader(PublicReader):
    """Gives the readings and positions of one strategy. Several threads may ask it."""

    def __init__(
        self, game: str, tree: PublicTree, builder: SpotBuilder, strategy: CellTable
    ) -> None:
        super().__init__(game, tree, tree, strategy)
        self._builder = builder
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
            opposition = _opposition(self.tree, street, node, player)
            own_reach = street.arrivals[node][player].reach
            values = street.of_actions(node, street.values) / opposition.divisor[:, None]
            values += self.tree.constants[player]
            values[street.unsolved_actions(node)] = np.nan
            reach = opposition.reach * own_reach
            return Readings(street.shares[node], values, opposition.equity, own_reach, reach)

    def position(self, line: str, board: str) -> SpotPosition:
        """Give the table and both ranges after a line."""
        with self._busy:
            place, _ = self.find_line(line, board)
            street = self._street_of(place.board, place.node)
            return _PlaceInSpot(self.tree, self._builder, street, place).position()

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
            self._padded = self._padded or self.tree.padded(self.table, self.locks)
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


def _opposition(tree: PublicTree, street: StreetValues, node: int, player: int) -> _Opposition:
    opponent = street.arrivals[node][1 - player].reach
    odds = street.odds
    equities = tree.chance.equity(street.board)
    assert equities is not None
    if player:  # both matrices have player 0's hands as their rows
        odds = odds.T
        equities = 1 - equities.T
    reach = odds @ opponent
    divisor = np.where(reach > 0, reach, np.nan)
    return _Opposition(reach, divisor, (odds * equities) @ opponent / divisor)


class _PlaceInSpot:
    """Works out the `SpotPosition` of one node on one board."""

    def __init__(
        self, tree: PublicTree, builder: SpotBuilder, street: StreetValues, place: Line
    ) -> None:
        self._tree = tree
        self._builder = builder
        self._street = street
        self._place = place
        self._node = place.node
        self._actor = place.at.player if isinstance(place.at, Choice) else None
        self._cards = (*builder.cards, *map(CARD_NAMES.index, place.cards))

        state = builder.notation.state_after(place.words)
        self._put_in = [amount * builder.chip for amount in state.put_in]
        self._matched = min(self._put_in)
        self._uncalled = max(self._put_in) - self._matched
        self._pot = builder.payouts.pot + sum(self._put_in)

        self._reach = [arrival.reach for arrival in street.arrivals[place.node]]
        self._card_odds = float(street.odds.sum())
        self._probability = float(self._reach[0] @ street.odds @ self._reach[1])  # with the cards
        self._reached = self._probability > _UNREACHED * self._card_odds

    def position(self) -> SpotPosition:
        """Put all the figures together."""
        place = self._place
        actor = self._actor
        ranges = self._range(0), self._range(1)
        stacks = self._builder.keys.stack
        return SpotPosition(
            line=place.text,
            player=actor,
            options=place.options,
            hands={} if actor is None else _hands(place, ranges[actor]),
            _names=CardNames(self._cards),
            board=name_cards(self._cards),
            pot=float(self._pot),
            stacks=(float(stacks[0] - self._put_in[0]), float(stacks[1] - self._put_in[1])),
            to_call=0.0 if actor is None else float(self._uncalled),
            probability=min(self._probability / (self._card_odds or 1), 1.0),
            card_odds=self._card_odds,
            loss=self._loss(actor) if self._reached and actor is not None else None,
            status=self._status(),
            unsolved_actions=[] if actor is None else self._actions_without_a_value(),
            ranges=ranges,
        )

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
        payouts = self._builder.payouts
        constant = self._tree.constants[player]
        opposition = _opposition(self._tree, self._street, self._node, player)
        strategy, value, values = self._play(player)
        combos = self._reach[player] * self._tree.chance.range_weights(place.board, player)
        with_card_removal = combos
        if self._probability:
            scale = combos.sum() / self._probability
            with_card_removal = self._reach[player] * opposition.reach * scale
        with_the_bet = float(self._pot / (self._pot - self._uncalled))
        return Range(
            board=self._cards,
            hands=np.array([HAND_NUMBERS[name] for name in place.both_hands[player]]),
            reach=combos,
            weight=with_card_removal,
            value=value / opposition.divisor + constant,
            equity=opposition.equity,
            given_up=payouts.payoff(player, 0, self._put_in[player]),
            prize=payouts.prize(player, self._matched) * with_the_bet,
            actions=place.options if player == self._actor else [],
            strategy=strategy,
            values=values / opposition.divisor[:, None] + constant,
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
        gain = max(self._reach[player] @ (best[player] - played[player]) for player in (0, 1))
        pot = self._builder.payouts.pot_worth(self._matched, self._uncalled)
        return "unsolved" if gain > UNSOLVED * pot * self._probability else "solved"

    def _actions_without_a_value(self) -> list[str]:
        for_all_hands = self._street.unsolved_actions(self._node).all(axis=0)
        return list(compress(self._place.options, np.ravel(for_all_hands)))


def _hands(place: Line, own: Range) -> dict[str, Hand]:
    columns = (own.strategy, own.values, own.value, own.equity, own.reach)
    rows = zip(place.hands, *(column.tolist() for column in columns), strict=True)
    return {
        name: Hand(
            strategy=dict(zip(own.actions, shares, strict=True)),
            values=dict(zip(own.actions, map(known, values), strict=True)),
            value=known(value),
            equity=known(equity),
            reach=reach,
        )
        for name, shares, values, value, equity, reach in rows
    }
