"""The tree that a client is setting up, until `build_tree` makes a spot of it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.play.upi.nodes import ORDER, SEATS
from counterplay.poker.cards.ranges import read_range
from counterplay.poker.table.line_words import HAND_TOTAL
from counterplay.text import plain_number, shorten


def number_in(word: str) -> float:
    """Read an argument that must be a number of at least 0."""
    if (number := plain_number(word)) is None or number < 0:
        raise CounterplayError(f"{shorten(word, 40)!r} is not a number of at least 0.")
    return number


def seat_in(word: str) -> int:
    """Read an argument that must be a player."""
    if word.upper() not in SEATS:
        raise CounterplayError(f"The player must be OOP or IP, not {shorten(word, 40)!r}.")
    return SEATS.index(word.upper())


def rows_in(words: list[str], count: int) -> Floats:
    """[count, 1326] read numbers in the protocol's order of hands into ours."""
    if len(words) != count * len(ORDER):
        raise CounterplayError(f"It needs {count * len(ORDER):,} numbers, and has {len(words):,}.")
    rows = np.zeros((count, len(ORDER)))
    rows[:, ORDER] = np.reshape(list(map(number_in, words)), rows.shape)
    return rows


@dataclass
class Draft:
    """A line lists, move by move, all that the player has put in."""

    keys: dict[str, Any] = field(default_factory=dict)
    ranges: dict[int, Floats] = field(default_factory=dict)
    lines: list[list[float]] = field(default_factory=list)
    removed: list[list[float]] = field(default_factory=list)

    def set_range(self, seat: str, words: list[str]) -> None:
        """Take 1,326 weights, or a range in words."""
        is_text = not words or plain_number(words[0]) is None or len(words) == 1
        self.ranges[seat_in(seat)] = (
            read_range(" ".join(words)) if is_text else rows_in(words, 1)[0]
        )

    def spec(self) -> dict[str, Any]:
        """Give the keys of the spot. It has every check, call and fold, and the lines' bets."""
        needed = {"board": "set_board", "pot": "set_pot", "stack": "set_eff_stack"}
        missing = [command for key, command in needed.items() if key not in self.keys]
        if missing := missing + ["set_range"] * (len(self.ranges) < len(SEATS)):
            raise CounterplayError(f"The tree still needs {' and '.join(missing)}.")
        bets = {
            _in_words(line[: move + 1])
            for line in self.lines
            for move, total in enumerate(line)
            if total > max(line[:move], default=0)
        }
        return self.keys | {
            "ranges": {name.lower(): self.ranges[seat].tolist() for seat, name in enumerate(SEATS)},
            "add": sorted(bets),
            "remove": list(map(_in_words, self.removed)),
        }


def _in_words(line: list[float]) -> str:
    return " ".join(f"{HAND_TOTAL}{total:f}" for total in line)
