"""A rules function with its parameters fixed, and ways to play it in plain Python."""

import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from counterplay.model.names import TELL, Item
from counterplay.model.table import Step, Table


@dataclass(frozen=True, eq=False)
class Rules:
    name: str
    players: int
    function: Callable[..., Any]
    arguments: Mapping[str, Any]

    def table(self, steps: list[Step], pick: Callable[[Step], int] | None = None) -> Table:
        return Table(self.name, self.players, steps, pick)

    def bound(self) -> Callable[[Table], Any]:
        return partial(self.function, **self.arguments)

    def play(self, steps: list[Step], pick: Callable[[Step], int] | None) -> tuple[float, ...]:
        """Repeat `steps`, then extend them in place to the end of the game. Returns the payoffs."""
        return self.table(steps, pick)._play(self.bound())


def at_random(seed: int) -> Callable[[Step], int]:
    """Picks options uniformly, and alike in every version of Python."""
    uniform = random.Random(seed).random
    return lambda step: int(uniform() * len(step.labels))


def following(positions: Iterable[int]) -> Callable[[Step], int]:
    """Picks the options at `positions`, one for each move, and random ones after that."""
    script, otherwise = iter(positions), at_random(0)

    def pick(step: Step) -> int:
        position = None if step.actor == TELL else next(script, None)
        return step.positions.index(position) if position in step.positions else otherwise(step)

    return pick


def seen_by(player: int, steps: Iterable[Step]) -> list[Item]:
    return [step.item for step in steps if player in step.audience]


def moves(steps: Iterable[Step]) -> list[Step]:
    """The draws and decisions: the steps that are nodes of the tree."""
    return [step for step in steps if step.actor != TELL]
