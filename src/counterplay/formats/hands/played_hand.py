"""A hand that was played, on our own state of a hand."""

from dataclasses import dataclass
from typing import NamedTuple

from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import POSITIONS

MOST_PLAYERS = 10
ALL_POSITIONS = (*POSITIONS[:3], "utg3", "utg4", *POSITIONS[3:])


class Skipped(NamedTuple):
    """A file, a hand or a part of one that is left out, and why."""

    hand: str
    reason: str
    source: str


@dataclass(frozen=True, slots=True)
class PlayedHand:
    """Seats count from the one after the big blind, which is the last. Amounts are whole chips."""

    name: str
    source: str
    site: str
    players: list[str]
    line: HandLine
    holes: dict[int, int]  # by seat, the hands that are known
    dealt_to: list[int]  # the seats whose cards were known from the start
    has_small_blind: bool
    late_posts: list[int]  # the seats that have posted out of turn
    is_tournament: bool
    bounties: list[float]  # by seat, in money; empty if none are stated
    unknown_stacks: list[int]  # seats whose stack is not stated. In the line it is the largest
    remarks: list[str]

    @property
    def positions(self) -> tuple[str, ...]:
        """The names of the seats."""
        count = len(self.players) + (not self.has_small_blind)
        names = POSITIONS[-count:]
        if count > len(POSITIONS):
            names = (*ALL_POSITIONS[: count - 6], *POSITIONS[3:])
        return names if self.has_small_blind else (*names[:-2], names[-1])

    @property
    def numbers(self) -> list[str]:
        """p1, p2 and so on, as PHH has the seats: from the first to act after the flop."""
        count = len(self.players)
        return [
            f"p{(seat - self.line.rules.later_first_seat) % count + 1}" for seat in range(count)
        ]

    def moves_of(self, seat: int) -> list[int]:
        """Give the places of a seat's moves in the line."""
        return [n for n, state in enumerate(self.line.states[:-1]) if state.player == seat]
