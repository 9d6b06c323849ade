"""What the run loop asks of every solver."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.infosets import Infosets
from counterplay.model.ledger import Ledger

State = Mapping[str, np.ndarray]


class Engine(Protocol):
    """Tables are copies, with one entry for each cell of `infosets()`."""

    iterations: int
    nodes: int  # histories entered
    hands: int  # deals covered
    full: bool  # the tables have reached their memory limit

    @property
    def table_bytes(self) -> int: ...

    @property
    def measure_cost(self) -> int:
        """What one measurement costs, in this engine's nodes."""

    def advance(self, iterations: int, nodes: int) -> None:
        """Work until either total is reached. How work is cut up never changes the result."""

    def infosets(self) -> Infosets: ...

    def sums(self) -> Floats:
        """S: the reach-weighted sum of strategies."""

    def forced_weight(self) -> float:
        """The total of S at decisions with one option that the tables leave out."""

    def regrets(self) -> Floats:
        """R, as the algorithm keeps it."""

    def current(self) -> Floats: ...

    def ledger(self) -> Ledger | None:
        """None unless regret is tracked."""

    def state(self) -> dict[str, np.ndarray]:
        """All that `restore` needs, beside the counters."""

    def restore(self, state: State) -> None: ...


def stored(state: State, name: str, shape: tuple[int, ...]) -> Floats:
    """A table from a saved state, checked before any kernel sees it."""
    table = state.get(name)
    if table is None or table.shape != shape or table.dtype != np.float64:
        raise CounterplayError(f"its table {name!r} does not fit the game")
    if not np.isfinite(table).all():
        raise CounterplayError(f"its table {name!r} holds numbers that are not finite")
    return table
