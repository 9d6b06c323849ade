"""All ranges, and what they are worth, at every node of one street's betting on one board."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from counterplay.forms.public.betting_tree import DEALS, NODES
from counterplay.forms.public.nodes import Choice, Deal
from counterplay.forms.public.padding import PaddedStrategy
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.public.tape import FOLLOW, RESPOND
from counterplay.forms.public.walker import Walker
from counterplay.jit.kernels import Floats
from counterplay.poker.exact.boards import CardChance
from counterplay.poker.exact.kept_streets import KeptStrategy
from counterplay.poker.reading.ranges_along import Arrival

ByNode = dict[int, tuple[Floats, ...]]  # each player's values


class StreetValues:
    """Values are counterfactual, against the supposed reach, and without the constant."""

    def __init__(
        self,
        tree: PublicTree,
        strategy: PaddedStrategy,
        walker: Callable[[], Walker],
        board: int,
        root: int,
        arrivals: list[Arrival],
    ) -> None:
        assert isinstance(tree.chance, CardChance)
        self.chance = tree.chance
        self._tree = tree
        self._strategy = strategy
        self._walker = walker
        self.board = board
        self.root = root
        betting = tree.betting
        self._nodes = range(root, root + int(betting.totals[betting.shape[root], NODES]))
        self.arrivals = {root: arrivals}
        self.shares: dict[int, Floats] = {}  # [hands, actions] at each decision
        for node in self._nodes:
            if isinstance(choice := betting.at(node), Choice):
                self.shares[node] = strategy.matrix(board, node).astype(float)
                for child, shares in zip(self.children(node), self.shares[node].T, strict=True):
                    self.arrivals[child] = list(self.arrivals[node])
                    self.arrivals[child][choice.player] = self.arrivals[node][choice.player].then(
                        shares
                    )

    def children(self, node: int) -> list[int]:
        """List the nodes after each action of a decision."""
        return [self._tree.betting.child(node, a) for a in range(self.shares[node].shape[1])]

    def _supposed(self, nodes: list[int]) -> list[Floats]:
        by_player = zip(*(self.arrivals[node] for node in nodes), strict=True)
        return [np.array([arrival.supposed for arrival in own]) for own in by_player]

    def _at_ends(self, ends: list[int]) -> list[Floats]:
        pays = self._tree.betting.pays[self._tree.betting.shape[ends]]
        return self.chance.values_at_ends(self.board, pays, self._supposed(ends))

    @cached_property
    def _deals(self) -> list[int]:
        return [node for node in self._nodes if isinstance(self._tree.betting.at(node), Deal)]

    def at_deals(self, mode: int = FOLLOW) -> list[Floats]:
        """Give each player's [deals, hands] values where the next card comes."""
        deals = self._deals
        if not deals:
            return [np.zeros((0, hands)) for hands in self._tree.chance.sizes[self.board]]
        if isinstance(self._strategy, KeptStrategy):
            return self._strategy.values_below(self.board, self.root)
        reach = self._supposed(deals)
        sizes = [own.max(axis=1, keepdims=True) for own in reach]  # a rare line fits float32 too
        scaled = [own / size for own, size in zip(reach, sizes, strict=True)]
        values = self._walker().values_below(self._strategy, self.board, self.root, scaled, mode)
        if (missed := self._tree.chance.correction(self.board)) is not None:
            stakes = self._tree.betting.stakes[self._tree.betting.shape[deals]]
            values[0] += stakes[:, 0, None] * (scaled[1] @ missed.T)
            values[1] -= stakes[:, 1, None] * (scaled[0] @ missed)
        for player, isomorphs in enumerate(self._tree.chance.boards[self.board].isomorphs or ()):
            means = [np.bincount(isomorphs, row)[isomorphs] for row in values[player]]
            values[player] = means / np.bincount(isomorphs)[isomorphs]
        return [own * np.prod(np.delete(sizes, p, axis=0), axis=0) for p, own in enumerate(values)]

    @cached_property
    def _leaves(self) -> ByNode:
        betting = self._tree.betting
        found = ByNode()
        ends = [
            node
            for node in self._nodes
            if node not in self.shares and not betting.totals[betting.shape[node], DEALS]
        ]
        found |= zip(self._deals, zip(*self.at_deals(), strict=True), strict=True)
        if ends:
            found |= zip(ends, zip(*self._at_ends(ends), strict=True), strict=True)
        return found

    @cached_property
    def values(self) -> ByNode:
        """Each player's values for every hand, by node."""
        return self._upward(lambda node, _values: self.shares[node])

    @cached_property
    def best(self) -> ByNode:
        """The same, if that player replies best for the rest of the street."""
        return self._upward(self.best_reply)

    @cached_property
    def best_to_the_end(self) -> ByNode:
        """And if they do so on later streets too."""
        at_deals = zip(self._deals, zip(*self.at_deals(RESPOND), strict=True), strict=True)
        return self._upward(self.best_reply, dict(at_deals))

    def _is_fixed(self, node: int) -> np.ndarray:
        """[hands, actions] whether a lock sets the probability."""
        marks = self._strategy.marks
        if not len(marks):
            return np.zeros(self.shares[node].shape, bool)
        return self._strategy.padding.matrix(marks, self.board, node) > 0

    def best_reply(self, node: int, values: Floats) -> Floats:
        """[hands, actions] the best action of each hand, as far as the locks leave a choice."""
        fixed = self._is_fixed(node)
        pure = np.eye(values.shape[1])[np.where(fixed, -np.inf, values).argmax(axis=1)]
        return np.where(fixed.all(axis=1, keepdims=True), self.shares[node], pure)

    def unsolved_actions(self, node: int) -> np.ndarray:
        """[hands, actions] whether a lock has kept what follows the action from being solved.

        A hand that may not take an action never learns how to go on after it. If no hand takes it,
        the others never learn a reply either. A value against such play would mislead.
        """
        betting = self._tree.betting
        player = betting.at(node).player
        later = np.array([betting.deciders[shape] for shape in betting.shape[self.children(node)]])
        never_taken = self.arrivals[node][player].supposed @ self.shares[node] == 0
        unlearnt = (later >> player & 1 > 0) | (never_taken & (later > 0))
        return self._is_fixed(node) & (self.shares[node] == 0) & unlearnt

    def of_actions(self, node: int, found: ByNode) -> Floats:
        """[hands, actions] for the player to act."""
        player = self._tree.betting.at(node).player
        return np.transpose([found[child][player] for child in self.children(node)])

    def _upward(
        self, play: Callable[[int, Floats], Floats], at_deals: ByNode | None = None
    ) -> ByNode:
        found = self._leaves | (at_deals or {})
        for node, shares in reversed(self.shares.items()):
            player = self._tree.betting.at(node).player
            values = self.of_actions(node, found)
            made = self.arrivals[node][player].supposed @ shares > 0
            own = (play(node, values) * values).sum(axis=1)
            after = zip(*(found[child] for child in self.children(node)), strict=True)
            found[node] = tuple(
                own if seat == player else made @ np.array(rows) for seat, rows in enumerate(after)
            )
        return found
