"""Look at a solution of a public game by line and board."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from counterplay.analysis.positions import read_decision
from counterplay.errors import CounterplayError, UnknownNameError, import_extra
from counterplay.model.names import unspell
from counterplay.model.public.lines import Line, walk_line
from counterplay.model.public.nodes import Choice
from counterplay.model.public.tree import PublicTree
from counterplay.model.strategy import Strategy
from counterplay.runs.result import Result

if TYPE_CHECKING:
    import pandas


class Hand(NamedTuple):
    """Values and equity are None where the opponent never comes."""

    strategy: dict[str, float]
    values: dict[str, float | None]  # of each action
    value: float | None
    equity: float | None  # the share of the pot if the hands were shown down; hold'em only
    reach: float  # how much of the hand gets here: its weight in the range, times its own moves


@dataclass(frozen=True, repr=False)
class Position:
    """What happens next after a line. `position["AhKh"]` is one hand there."""

    line: str
    player: int | None  # None before a card is dealt, and at the end
    options: list[str]  # the actions, or the cards that can come
    hands: dict[str, Hand]
    _line: Line

    def __getitem__(self, hand: str) -> Hand:
        name = hand if hand in self.hands else self._line.chance.respell(hand)
        if name not in self.hands:
            raise UnknownNameError(
                f"The player to act after {self.line or 'the deal'} cannot hold {hand!r}."
            )
        return self.hands[name]

    def to_frame(self) -> "pandas.DataFrame":
        rows = {
            name: hand.strategy | {"value": hand.value, "equity": hand.equity, "reach": hand.reach}
            for name, hand in self.hands.items()
        }
        return import_extra("pandas", "pandas").DataFrame.from_dict(rows, orient="index")

    def to_dict(self) -> dict[str, Any]:
        hands = {name: hand._asdict() for name, hand in self.hands.items()}
        return {"line": self.line, "player": self.player, "options": self.options, "hands": hands}

    def grid(self) -> dict[str, dict[str, Any]]:
        """For a spot: each of the 169 classes of hands that gets here, with its mean strategy."""
        from counterplay.poker.cards import HAND_OF, hand_class, parse_cards

        members: dict[str, list[str]] = {}
        for name in self.hands if hasattr(self._line.chance, "weights") else ():
            members.setdefault(hand_class(HAND_OF[tuple(parse_cards(name))]), []).append(name)
        return {kind: self.mean(names) | {"hands": names} for kind, names in members.items()}

    def mean(self, names: list[str]) -> dict[str, Any]:
        hands = [self.hands[name] for name in names]
        total = sum(hand.reach for hand in hands)
        shares = [
            sum(hand.reach * hand.strategy[action] for hand in hands) / (total or 1)
            for action in self.options
        ]
        return {"combos": total, "strategy": shares}

    def __repr__(self) -> str:
        who = "nobody" if self.player is None else f"player {self.player}"
        return f"<Position {self.line!r}: {who} to act, options {self.options}>"


def public_tree(strategy: Strategy) -> PublicTree:
    if (tree := strategy.game._public) is None:
        raise CounterplayError(
            f"{strategy.game.name} has no public tree, so it has no lines. Look information sets "
            "up by name."
        )
    return tree


def find_line(tree: PublicTree, line: str, board: str) -> tuple[Line, list[str]]:
    """The line, and the cards of `board` that come after the first board."""
    words, cards = (
        unspell(line.replace(",", " ") if '"' not in line else line) if line.strip() else [],
        tree.chance.parse_board(board),
    )
    if words is None:
        raise CounterplayError(f"Cannot read the line {line!r}. Put spaces between its actions.")
    start = Line.start(tree.betting, tree.chance)
    return walk_line(start, [word for _, word in words], cards), cards


def browse(solution: Result | Strategy, line: str = "", board: str = "") -> Position:
    """The strategy, value, equity and reach of every hand after a line such as `"x b50 c 2h"`.

    The cards that come may stand in the line, or in `board`.
    """
    strategy = solution.strategy if isinstance(solution, Result) else solution
    tree = public_tree(strategy)
    place, _ = find_line(tree, line, board)
    if not isinstance(place.at, Choice):
        return Position(place.text, None, place.options, {}, place)
    read, actions = read_decision(strategy, tree, place.board, place.node), place.options
    reach = read.own_reach * tree.chance.range_weights(place.board, place.at.player)
    hands = {}
    for index, name in enumerate(place.hands):
        shares, values = read.strategy[index].tolist(), read.values[index].tolist()
        value = known(sum(share * worth for share, worth in zip(shares, values, strict=True)))
        equity = None if read.equity is None else known(float(read.equity[index]))
        by_action = (
            dict(zip(actions, shares, strict=True)),
            dict(zip(actions, map(known, values), strict=True)),
        )
        hands[name] = Hand(*by_action, value, equity, float(reach[index]))
    return Position(place.text, place.at.player, actions, hands, place)


def known(number: float) -> float | None:
    return number if math.isfinite(number) else None
