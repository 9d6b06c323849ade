"""The keys `add` and `remove`, which change the actions at the ends of some lines."""

from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.poker.table.hand_line import PokerNotation
from counterplay.poker.table.hand_state import CALL, PREFLOP, HandState
from counterplay.poker.table.key_types import Lines
from counterplay.poker.table.key_values import SpotKeyError
from counterplay.text import shorten

KEEP = "keep"  # an edit that changes nothing, and only marks its line
_REMOVALS_OF_ALL = (("remove", "b"), ("remove", "r"))


class Edit(NamedTuple):
    """One line of the keys `add` and `remove`."""

    key: str
    line: tuple[str, ...]


class Edits:
    """Applies a spot's edits, and notes which have found their place."""

    def __init__(self, add: Lines, remove: Lines, notation: PokerNotation) -> None:
        self._notation = notation
        edits = [Edit("add", line) for line in add] + [Edit("remove", line) for line in remove]
        # A size that is added by name outlasts the removal of all bets or raises there.
        edits.sort(key=lambda edit: (edit.key, edit.line[-1]) not in _REMOVALS_OF_ALL)
        self.all = tuple(dict.fromkeys(edits))
        self.used: set[Edit] = set()
        self.last_street = PREFLOP  # on which an action has been added

    def means(self, word: str, state: HandState, action: int) -> bool:
        """Tell whether a word of an edit covers an action. A bare b or r covers every size."""
        if word in ("b", "r"):
            return action > CALL and (word == "r") == (state.faced > 0)
        return self._notation.action_of(state, word) == action

    def applied(self, edit: Edit, state: HandState, actions: set[int]) -> set[int]:
        """Give the actions at the end of an edit's line."""
        line = shorten(" ".join(edit.line))
        word = edit.line[-1]
        changed = actions
        if edit.key == "remove":
            changed = {action for action in actions if not self.means(word, state, action)}
            if not changed:
                raise SpotKeyError(("remove",), f"Without {line!r}, nothing is left to do there.")
        elif edit.key == "add":
            try:
                changed = actions | {self._notation.checked_action(state, word)}
            except CounterplayError as error:
                if {"b", "r"} & set(edit.line[:-1]):  # it may fit after another of those sizes
                    return actions
                raise SpotKeyError(("add",), f"In {line!r}, {error}") from None
            self.last_street = max(self.last_street, state.street)
        if changed != actions or edit.key == "add":
            self.used.add(edit)
        return changed
