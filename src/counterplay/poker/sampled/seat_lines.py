"""Follow and name the lines of a seated spot's tree."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.poker.sampled.lanes.seat_tree import SeatTree, TreePlace
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import FLOP
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.line_words import ANY_CARD, is_card
from counterplay.text import shorten


class SeatLine(NamedTuple):
    """A node with the words that lead there. A street's name stands for its cards."""

    place: TreePlace
    words: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The line in print."""
        return " ".join(self.words)


class SeatLines:
    """A tree together with its notation."""

    def __init__(self, tree: SeatTree, notation: PokerNotation) -> None:
        self.tree = tree
        self.notation = notation
        self.root = SeatLine(tree.root, notation.opening)
        self._opened = sum(not is_card(word) for word in notation.opening)
        self._after_actions = lru_cache(4096)(self._follow)
        self.read = lru_cache(256)(self._read)
        self.options = lru_cache(256)(self._options)

    def _options(self, line: SeatLine) -> dict[str, SeatLine]:
        """Give the line after each action, by its label."""
        lines = (self._extended(line, *branch) for branch in self.tree.branches(line.place))
        return {later.words[len(line.words)]: later for later in lines}

    def _extended(self, line: SeatLine, action: int, place: TreePlace) -> SeatLine:
        before = line.place.state
        words = (*line.words, self.notation.label(before, action))
        if place.state.street > before.street and self.tree.seat_at(place) is not None:
            words += (STREETS[place.state.street - FLOP],)
        return SeatLine(place, words)

    def after(self, line: SeatLine, action: int) -> SeatLine:
        """Take a legal action, or say that the tree lacks it."""
        options = self.options(line)
        label = self.notation.label(line.place.state, action)
        if label not in options:
            where = f"After {shorten(line.text)}" if line.words else "At the start"
            choices = (
                f"The choices are: {', '.join(options)}." if options else "Its betting is over."
            )
            raise CounterplayError(f"{where}: the tree has no {label}. {choices}")
        return options[label]

    def at(self, hand: HandLine) -> SeatLine:
        """Find the node at the end of a hand so far, or say that the tree lacks it."""
        return self._after_actions(tuple(hand.actions[self._opened :]))

    def _follow(self, actions: tuple[int, ...]) -> SeatLine:
        return self.after(self._after_actions(actions[:-1]), actions[-1]) if actions else self.root

    def _read(self, text: str) -> SeatLine:
        """Follow a line in which cards play no part."""
        line = self.root
        for word in self.notation.words(text):
            if word in (ANY_CARD, *STREETS):
                continue
            if is_card(word):
                raise CounterplayError(
                    f"After the first street, all boards share one strategy. Put * for {word}."
                )
            line = self.after(line, self.notation.checked_action(line.place.state, word))
        return line

    def to(self, decision: int) -> SeatLine:
        """Give the line to a decision."""
        line = self.root
        for branch in self.tree.way_to(decision):
            line = self._extended(line, *branch)
        return line

    def below(self, start: SeatLine) -> Iterator[SeatLine]:
        """Give every node from `start` on, in preorder."""
        pending = [start]
        while pending:
            yield (line := pending.pop())
            pending += reversed(self.options(line).values())
