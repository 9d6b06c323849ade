"""What any game offers a person who plays it against a solution.

A game in progress is only its *path*: a list of numbers for all that has been drawn and chosen.
A drill keeps no state of its own, so a path can travel in a request, be sent twice, or be kept.
"""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.model.rows import player_named
from counterplay.play.grades import Grade

Path = list[int]
NO_SUCH_HISTORY = "This game has no such history."
_MOST_IDLE_DEALS = 2000


class OfferedMove(NamedTuple):
    """One thing that the player may do."""

    label: str
    cost: float | None = None  # in poker, the chips that it adds


class PastMove(NamedTuple):
    """A move that the player has seen. Cards have no seat."""

    seat: int | None
    label: str


@dataclass(frozen=True)
class PokerScene:
    """A poker table, as one player sees it. Amounts are in the game's own units."""

    board: str
    pot: float  # with the bets of this street
    stacks: list[float]
    to_call: float
    folded: list[int]
    hands: dict[int, str]  # the player's own, and all that are shown down
    moves: list[PastMove]
    story: str  # those moves in words
    any_raise: tuple[float, float] | None  # the least and most, if any total between is allowed


@dataclass(frozen=True)
class Scene:
    """What a player sees at their turn, or at the end."""

    sees: str
    options: list[OfferedMove] = field(default_factory=list)
    payoff: float | None = None  # once the game is over
    table: PokerScene | None = None


class Drill(ABC):
    """Deals games, plays the other seats, and grades the player's choices."""

    names: list[str]  # of the seats
    seats: list[int]  # those that a person can take
    big_blind: float | None = None  # in the units of payoffs
    unit: str | None = None  # of payoffs, where they are not the chips on the table
    stake: float = 0.0  # the share of a spot's first pot that a payoff counts as the player's own

    @abstractmethod
    def deal(self, rng: random.Random) -> Path:
        """Begin a game."""

    @abstractmethod
    def play_on(self, path: Path, seat: int, rng: random.Random) -> Path:
        """Let chance and the others move, up to the next turn of `seat` or to the end."""

    @abstractmethod
    def scene(self, path: Path, seat: int) -> Scene:
        """Show `seat` what they may see."""

    @abstractmethod
    def take(self, path: Path, typed: str) -> tuple[Path, Grade]:
        """Make the move that a person means, and grade it."""

    def seat_named(self, typed: str) -> int:
        """Find a seat by its name or its number."""
        return player_named(typed, self.names, len(self.names))

    def prepare(self, path: Path) -> None:  # noqa: B027
        """Work out the next grade while the person thinks, where that takes long."""


@dataclass
class Score:
    """A person's totals."""

    games: int = 0
    won: float = 0.0
    lost: float = 0.0  # by their choices, against the best ones
    graded: int = 0
    idle: int = 0  # games in a row without a choice

    @property
    def lost_per_hundred(self) -> float:
        """What the choices have lost in a hundred games."""
        return 100 * self.lost / max(self.games, 1)

    def charge(self, grade: Grade) -> None:
        """Count one choice, if it has a loss."""
        if grade.loss is not None:
            self.lost += grade.loss
            self.graded += 1

    def add(self, payoff: float, grades: list[Grade]) -> None:
        """Count a finished game, and those of its choices that are not charged yet."""
        for grade in grades:
            self.charge(grade)
        self.games += 1
        self.won += payoff
        self.idle = 0 if grades else self.idle + 1
        if self.idle >= _MOST_IDLE_DEALS:
            raise CounterplayError(f"That seat has had no choice in {self.idle:,} games.")


def meant_label(labels: list[str], typed: str) -> str | None:
    """Find an option by its label, or by a start that only one has."""
    starts = [label for label in labels if typed and label.casefold().startswith(typed.casefold())]
    return typed if typed in labels else starts[0] if len(starts) == 1 else None
