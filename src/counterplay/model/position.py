"""One decision of a public game, with what is known of every hand there."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from counterplay.errors import UnknownNameError, import_extra

if TYPE_CHECKING:
    import pandas


class Hand(NamedTuple):
    """Values and equity are None where the opponent never comes."""

    strategy: dict[str, float]
    values: dict[str, float | None]  # of each action
    value: float | None
    equity: (
        float | None
    )  # the share of the pot if the hands were shown down, in a game that has one
    reach: float  # how much of the hand gets here: its weight in the range, times its own moves


class HandNames:
    """How users may write hands. By default, only as they are named."""

    has_classes = False  # so that its positions can be drawn as a grid

    def respell(self, label: str) -> str:
        """The usual spelling of a hand or a card that a user typed."""
        return label

    def meant_by(self, text: str, hands: Iterable[str]) -> list[str]:
        """List those of `hands` that a range means, in a game that has ranges."""
        return []

    def class_of(self, hand: str) -> str | None:
        """Name a hand's cell in the grid of classes, in a game that has one."""
        return None


@dataclass(frozen=True, repr=False)
class Position:
    """What happens next after a line. `position["AhKh"]` is one hand there."""

    line: str
    player: int | None  # None before a card is dealt, and at the end
    options: list[str]  # the actions, or the cards that can come
    hands: dict[str, Hand]
    _names: HandNames = field(compare=False)

    def __getitem__(self, hand: str) -> Hand:
        names = self.select(hand)
        if len(names) > 1:
            raise UnknownNameError(
                f"{hand!r} is {len(names)} hands here. Name one, like {names[0]!r}; select() lists "
                "them."
            )
        return self.hands[names[0]]

    def select(self, hands: str) -> list[str]:
        """The names of the hands here that `hands` means: one, or a range if the game has those."""
        name = hands if hands in self.hands else self._names.respell(str(hands))
        if name in self.hands:
            return [name]
        if names := self._names.meant_by(name, self.hands):
            return names
        where = f"after {self.line}" if self.line else "at the start"
        raise UnknownNameError(f"The player to act {where} cannot hold {hands!r}.")

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each hand."""
        rows = {
            name: hand.strategy | {"value": hand.value, "equity": hand.equity, "reach": hand.reach}
            for name, hand in self.hands.items()
        }
        return import_extra("pandas", "pandas").DataFrame.from_dict(rows, orient="index")

    def to_dict(self) -> dict[str, Any]:
        """What `show --json` prints."""
        hands = {name: hand._asdict() for name, hand in self.hands.items()}
        return {"line": self.line, "player": self.player, "options": self.options, "hands": hands}

    def grid(self) -> dict[str, dict[str, Any]]:
        """Give each class of hands that gets here, with its mean strategy."""
        members: dict[str, list[str]] = {}
        for name in self.hands:
            if kind := self._names.class_of(name):
                members.setdefault(kind, []).append(name)
        return {kind: self.mean(names) | {"hands": names} for kind, names in members.items()}

    def mean(self, names: list[str]) -> dict[str, Any]:
        """The combinations of these hands that get here, and their mean strategy."""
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


def known(number: float) -> float | None:
    """Give a number, or None in place of NaN."""
    return number if math.isfinite(number) else None
