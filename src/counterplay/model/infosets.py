"""Information sets, and the flat tables that hold one number for each of their actions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from counterplay.jit.kernels import Floats, Integers, kernel
from counterplay.model.names import Names


class Infosets(ABC):
    """The layout of every table: information set i owns the cells first[i]:first[i + 1]."""

    def __init__(self, players: int, owner: Integers, first: Integers) -> None:
        self.players = players
        self.owner = owner  # [infosets] the player who decides
        self.first = first  # [infosets + 1]

    def __len__(self) -> int:
        return len(self.owner)

    @abstractmethod
    def name(self, infoset: int) -> str: ...

    @abstractmethod
    def actions(self, infoset: int) -> tuple[str, ...]: ...

    @abstractmethod
    def find(self, player: int, name: str) -> int | None: ...

    def unvisited(self, player: int, name: str) -> tuple[str, ...] | None:
        """The actions of an information set that the game has, and these tables lack."""
        return None

    @property
    def size(self) -> int:
        return int(self.first[-1])

    @cached_property
    def widths(self) -> Integers:
        return np.diff(self.first)

    def cells(self, infoset: int) -> slice:
        return slice(int(self.first[infoset]), int(self.first[infoset + 1]))

    def of_player(self, player: int) -> Integers:
        return np.flatnonzero(self.owner == player)

    def counts(self) -> list[int]:
        return [int(np.count_nonzero(self.owner == player)) for player in range(self.players)]

    def spread(self, per_infoset: np.ndarray) -> np.ndarray:
        """Repeat each information set's entry for each of its cells."""
        return np.repeat(per_infoset, self.widths)

    def total(self, per_cell: Floats) -> Floats:
        return np.add.reduceat(per_cell, self.first[:-1])

    def largest(self, per_cell: Floats) -> Floats:
        return np.maximum.reduceat(per_cell, self.first[:-1])

    def normalise(self, weights: Floats) -> Floats:
        """Probabilities in proportion to the positive weights; uniform where there are none."""
        probabilities = np.empty(self.size)
        _normalise(self.first, np.ascontiguousarray(weights), probabilities)
        return probabilities

    def uniform(self) -> Floats:
        return self.spread(1 / self.widths)


class ListedInfosets(Infosets):
    """All the information sets of a game, in the order in which its tree meets them."""

    def __init__(
        self, players: int, owner: Sequence[int], actions: Sequence[tuple[str, ...]], names: Names
    ) -> None:
        first = np.cumsum([0, *map(len, actions)], dtype=np.int64)
        super().__init__(players, np.array(owner, np.int64), first)
        self.labels = actions
        self.names = names

    def name(self, infoset: int) -> str:
        return self.names.name(infoset)

    def actions(self, infoset: int) -> tuple[str, ...]:
        return self.labels[infoset]

    def find(self, player: int, name: str) -> int | None:
        return self.names.find(player, name)


@kernel
def _normalise(first: Integers, weights: Floats, probabilities: Floats) -> None:
    for infoset in range(len(first) - 1):
        cells = range(np.uint64(first[infoset]), np.uint64(first[infoset + 1]))
        total = 0.0
        for cell in cells:
            total += max(weights[cell], 0.0)
        for cell in cells:
            probabilities[cell] = max(weights[cell], 0.0) / total if total > 0 else 1 / len(cells)
