"""Information sets, and the flat tables that hold one number for each of their actions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats, Integers, inline, kernel
from counterplay.model.minimiser import matched
from counterplay.model.names import Names


class IndicatorSample(NamedTuple):
    """The information sets that the convergence indicator looks at."""

    first: Integers  # [those + 1] into `cells`
    cells: Integers
    copies: Floats  # [cells] how many information sets each one stands for

    @classmethod
    def of_rows(cls, start: Integers, count: Integers, copies: np.ndarray) -> "IndicatorSample":
        """Make a sample from each information set's first cell, width and copies."""
        first = np.cumsum(np.append(0, count))
        cells = np.repeat(start - first[:-1], count) + np.arange(first[-1])
        return cls(first, cells, np.repeat(copies, count))


class Infosets(ABC):
    """The layout of every table: information set i owns the cells first[i]:first[i + 1]."""

    players: int
    owner: Integers  # [infosets] the player who decides
    first: Integers  # [infosets + 1]
    indicator_sample: IndicatorSample | None = None  # None for all of them
    refusal: str | None = None  # if only some have rows: why that cannot pass for a whole strategy

    def __len__(self) -> int:
        return len(self.owner)

    @abstractmethod
    def name(self, infoset: int) -> str:
        """Give an information set's name, which is unique among its player's."""

    @abstractmethod
    def actions(self, infoset: int) -> tuple[str, ...]:
        """Give the labels of an information set's actions."""

    @abstractmethod
    def find(self, player: int, name: str) -> int | None:
        """Find an information set by its name."""

    def unvisited(self, player: int, name: str) -> tuple[str, ...] | None:
        """The actions of an information set that the game has, and these tables lack."""
        return None

    @property
    def size(self) -> int:
        """The number of cells."""
        return int(self.first[-1])

    @cached_property
    def widths(self) -> Integers:
        """[infosets] the number of actions."""
        return np.diff(self.first)

    def cells(self, infoset: int) -> slice:
        """Give an information set's part of a table."""
        return slice(int(self.first[infoset]), int(self.first[infoset + 1]))

    def player(self, infoset: int) -> int:
        """Give the player who decides at an information set."""
        return int(self.owner[infoset])

    def of_player(self, player: int) -> Integers:
        """List a player's information sets."""
        return np.flatnonzero(self.owner == player)

    def named(self, player: int) -> Iterator[tuple[str, int]]:
        """Give the name and the number of each of a player's information sets."""
        return ((self.name(infoset), infoset) for infoset in self.of_player(player))

    def counts(self) -> list[int]:
        """Count each player's information sets."""
        return [int(np.count_nonzero(self.owner == player)) for player in range(self.players)]

    def spread(self, per_infoset: np.ndarray) -> np.ndarray:
        """Repeat each information set's entry for each of its cells."""
        return np.repeat(per_infoset, self.widths)

    def total(self, per_cell: Floats) -> Floats:
        """Sum a table over each information set."""
        return np.add.reduceat(per_cell, self.first[:-1])

    def largest(self, per_cell: Floats) -> Floats:
        """Give a table's largest entry at each information set."""
        return np.maximum.reduceat(per_cell, self.first[:-1])

    def average_of(self, sums: np.ndarray) -> np.ndarray:
        """Turn the sums of strategies into the average strategy, in place."""
        return self.normalise(sums, sums)

    def normalise(self, weights: Floats, out: Floats | None = None) -> Floats:
        """Probabilities in proportion to the positive weights; uniform where there are none."""
        probabilities = np.empty(self.size) if out is None else out
        _normalise(self.first, np.ascontiguousarray(weights), probabilities)
        return probabilities

    def uniform(self) -> Floats:
        """Give the strategy that takes every action alike."""
        return self.spread(1 / self.widths)


class ListedInfosets(Infosets):
    """All the information sets of a game, in the order in which its tree meets them."""

    def __init__(
        self, players: int, owner: Sequence[int], actions: Sequence[tuple[str, ...]], names: Names
    ) -> None:
        self.players = players
        self.owner = np.array(owner, np.int64)
        self.first = np.cumsum([0, *map(len, actions)], dtype=np.int64)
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
        normalise_cells(weights, first[infoset], first[infoset + 1], probabilities)


@inline
def normalise_cells(weights: Floats, start: int, end: int, probabilities: Floats) -> None:
    """Make one information set's positive weights into probabilities."""
    cells = range(np.uint64(start), np.uint64(end))
    total = 0.0
    for cell in cells:
        total += max(weights[cell], 0.0)
    for cell in cells:
        probabilities[cell] = matched(max(weights[cell], 0.0), total, 1 / len(cells))


def spread_over(count: int, most: int) -> Integers:
    """A fixed sample, by a golden-ratio sequence, which no period of the layout can alias."""
    if count <= most:
        return np.arange(count)
    return np.unique((np.arange(most) * 0.6180339887498949 % 1 * count).astype(np.int64))


@dataclass(frozen=True)
class InformationSet:
    """A decision as its player knows it. In a game without rules, these are labels."""

    player: int
    name: str
    options: tuple[object, ...]
    observations: tuple[object, ...]  # all that the player has seen and done, in order
