"""A place in a public game, as users name it: the actions and cards so far."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from counterplay.errors import CounterplayError, unknown
from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.chance import Boards, Cards
from counterplay.forms.public.nodes import Choice, Deal
from counterplay.model.names import CHANCE, spell


@dataclass(frozen=True)
class Line:
    """A node of the betting, together with the cards that have come."""

    betting: Betting
    chance: Boards
    node: int
    cards: Cards
    words: tuple[str, ...]

    @classmethod
    def start(cls, betting: Betting, chance: Boards) -> "Line":
        """Give the line at the root."""
        return cls(betting, chance, 0, (), chance.notation.opening)

    @property
    def at(self) -> Any:
        """The `Choice`, `Deal` or `End` here."""
        return self.betting.at(self.node)

    @cached_property
    def _board(self) -> tuple[int, list[Sequence[str]]]:
        found = self.chance.follow(self.cards)
        assert found is not None
        return found

    @property
    def board(self) -> int:
        """The number of the board that stands for these cards."""
        return self._board[0]

    @property
    def hands(self) -> Sequence[str]:
        """Those of the player to act, in the order of the tables."""
        return self._board[1][self.at.player]

    @property
    def all_hands(self) -> list[Sequence[str]]:
        """The names of each player's hands with these cards, in the order of the tables."""
        return self._board[1]

    @cached_property
    def text(self) -> str:
        """The line in print."""
        return spell((CHANCE, word) for word in self.words) if self.words else ""

    @property
    def options(self) -> list[str]:
        """The actions here, or the cards that can come."""
        if isinstance(self.at, Deal):
            return self.chance.next_cards(self.cards)
        return list(self.at.actions) if isinstance(self.at, Choice) else []

    def name(self, hand: str) -> str:
        """Name a hand's information set here."""
        return f"{hand} {self.text}" if self.text else hand

    def position(self, words: Iterable[str]) -> int | None:
        """Find the hand that these words name among `hands`, if it is there."""
        hand = spell((CHANCE, self.chance.names.respell(word)) for word in words)
        return self.hands.index(hand) if hand in self.hands else None

    def after(self, word: str) -> "Line":
        """Go on by one action or card."""
        dealing = isinstance(self.at, Deal)
        options = self.options
        word = self.chance.names.respell(word) if dealing else word
        if word not in options:
            where = f"After {self.text}" if self.text else "At the start"
            problem = (
                unknown("card" if dealing else "action", word, options)
                if options
                else "the game is over."
            )
            raise CounterplayError(f"{where}: {problem}")
        node = self.betting.child(self.node, options.index(word))
        cards = (*self.cards, word) if dealing else self.cards
        return replace(
            self,
            node=node,
            cards=cards,
            words=self.words if dealing and not word else (*self.words, word),
        )


def walk_line(line: Line, words: Iterable[str], cards: Sequence[str] = ()) -> Line:
    """Go on by `words`. The deals take their cards from `cards` while there are any."""

    def dealt(line: Line) -> Line:
        while isinstance(line.at, Deal) and (len(line.cards) < len(cards) or line.options == [""]):
            line = line.after(cards[len(line.cards)] if len(line.cards) < len(cards) else "")
        return line

    for word in words:
        line = dealt(line).after(word)
    return dealt(line)


def lines_from(start: Line, cards: Sequence[str] = ()) -> Iterator[Line]:
    """Give every decision from `start` on; with `cards`, on boards that begin with them."""
    pending = [start]
    while pending:
        line = walk_line(pending.pop(), (), cards)
        if isinstance(line.at, Choice) and len(line.cards) >= len(cards):
            yield line
        if line.betting.deciders[line.betting.shape[line.node]]:
            pending += map(line.after, reversed(line.options))
