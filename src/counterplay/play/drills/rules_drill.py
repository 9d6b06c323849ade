"""A drill on any game, by stepping through its rules."""

import random
from contextlib import suppress

from counterplay.errors import CounterplayError
from counterplay.play.drills.drill import (
    NO_SUCH_HISTORY,
    Drill,
    OfferedMove,
    Path,
    Scene,
    meant_label,
)
from counterplay.play.grades import SOLVED, Grade, grade
from counterplay.strategies.at_nodes import played_on, row_at, values_at
from counterplay.strategies.stepping import Node, child_at, name_at, public_moves, root, view_at
from counterplay.strategies.strategy import Strategy


class RulesDrill(Drill):
    """A path is the number of each option taken, by chance too."""

    def __init__(self, strategy: Strategy, trained: bool) -> None:
        game = strategy.game
        self._strategy = strategy
        self._trained = trained
        self._root = root(game)
        self.names = list(game.traits.player_names or map("player {}".format, range(game.players)))
        exact = game.form.evaluator.exact
        self.seats = [seat for seat in range(game.players) if strategy[seat] or not exact]
        self.big_blind = game.traits.big_blind

    def _node(self, path: Path) -> Node:
        node = self._root
        for choice in path:
            if not 0 <= choice < len(node.labels):
                raise CounterplayError(NO_SUCH_HISTORY)
            node = child_at(node, choice)
        return node

    def deal(self, rng: random.Random) -> Path:
        return []

    def play_on(self, path: Path, seat: int, rng: random.Random) -> Path:
        return [*path, *played_on(self._node(path), self._strategy, seat, rng)[1]]

    def scene(self, path: Path, seat: int) -> Scene:
        node = self._node(path)
        if node.payoffs is not None:
            return Scene(view_at(node, seat), payoff=node.payoffs[seat])
        return Scene(name_at(node, sources=False), list(map(OfferedMove, node.labels)))

    def take(self, path: Path, typed: str) -> tuple[Path, Grade]:
        node = self._node(path)
        if node.player is None:
            raise CounterplayError(NO_SUCH_HISTORY)
        labels = list(node.labels)
        label = meant_label(labels, typed) or self._respelt(node, typed)
        if label not in labels:
            several = any(each.casefold().startswith(typed.casefold()) for each in labels)
            raise CounterplayError("That fits several." if several else "That is not one of them.")
        shares = dict(zip(labels, row_at(node, self._strategy), strict=True))
        values = dict(zip(labels, values_at(node, self._strategy), strict=True))
        status = SOLVED if self._trained else "unsolved"
        return [*path, labels.index(label)], grade(label, shares, values, status)

    def _respelt(self, node: Node, typed: str) -> str:
        """Spell a move of poker as the game does, given the moves before it."""
        notation = self._strategy.game.form.lines
        with suppress(CounterplayError, IndexError):
            if notation and typed:
                line = " ".join(public_moves(node))
                return notation.words(f"{line} {typed}")[len(notation.words(line))]
        return typed
