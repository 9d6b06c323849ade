"""How a game's information sets look to a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Integers
from counterplay.rules.table import Step
from counterplay.strategies.stepping import Node, steps_to

NO_ACTION = -1
_BATCH_ENTRIES = 1 << 20  # of a tensor, so that a batch stays in the cache


@dataclass(frozen=True)
class PolicyBatch:
    """Some information sets of one player."""

    tensor: np.ndarray  # [n, width] in 32 bits
    legal: np.ndarray  # [n, actions] true or false
    player: int

    def __len__(self) -> int:
        return len(self.tensor)


class Encoded(NamedTuple):
    """A batch, and where its answers belong."""

    player: int
    tensor: np.ndarray
    columns: Integers  # [n, most options] each option's action, in order; then NO_ACTION
    infosets: Integers  # [n]


class Encoding(ABC):
    """A tensor of one `width` for every information set, and one list of `actions` for all."""

    width: int
    actions: tuple[str, ...]

    @abstractmethod
    def batches(self) -> Iterator[Encoded]:
        """Encode every information set."""

    @abstractmethod
    def at(self, steps: Sequence[Step], player: int) -> np.ndarray:
        """[width] give a player's tensor after the steps of a play."""

    def batch_at(self, node: Node) -> PolicyBatch:
        """Give what a policy is asked at one node, to train on plays of your own."""
        if node.player is None:
            raise CounterplayError("No player acts at that node.")
        steps = steps_to(node)
        legal = np.zeros((1, len(self.actions)), bool)
        legal[0, self.numbers(steps, node.labels)] = True
        return PolicyBatch(self.at(steps, node.player)[None], legal, node.player)

    def numbers(self, steps: Sequence[Step], labels: Sequence[str]) -> list[int]:
        """Give the action of each option of the decision that follows some steps."""
        if strange := set(labels) - set(self.actions):
            raise CounterplayError(
                f"The action {min(strange)!r} never came up in the plays that listed the actions."
            )
        return list(map(self.actions.index, labels))

    @property
    def batch_size(self) -> int:
        """How many information sets go into one batch."""
        return max(_BATCH_ENTRIES // max(self.width, len(self.actions), 64), 1)

    def __repr__(self) -> str:
        return f"<Encoding of width {self.width:,}, with {len(self.actions):,} actions>"


def padded_columns(rows: Sequence[Sequence[int]]) -> Integers:
    """Put lists of actions into one array."""
    columns = np.full((len(rows), max(map(len, rows), default=1)), NO_ACTION)
    for padded, row in zip(columns, rows, strict=True):
        padded[: len(row)] = row
    return columns
