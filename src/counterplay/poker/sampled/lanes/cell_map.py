"""Where a game's cells lie in the tables of a walk with lanes.

Users' tables have an information set's actions side by side, and a walk's an action's columns.
"""

from functools import cached_property

import numpy as np

from counterplay.jit.kernels import Integers, Records, Singles, kernel, record
from counterplay.model.infosets import normalise_cells

DECISION_CELLS = record(
    cell=np.int64,  # its first
    slot=np.int64,
    actions=np.int16,
    columns=np.int16,  # its information sets
    width=np.int16,  # the same with padding
)


class CellMap:
    """Converts between the two layouts. Its `decisions` are in the order of the cells."""

    def __init__(self, decisions: Records, slots: int, order: Integers | None = None) -> None:
        """`decisions` come in preorder, which is that of the cells unless there is an `order`."""
        self._places = None if order is None else order.argsort()
        self.decisions = decisions = decisions if order is None else decisions[order]
        self.slots = slots
        sizes = decisions["actions"].astype(np.int64) * decisions["columns"]
        decisions["cell"] = np.cumsum(sizes) - sizes
        self.cells = int(sizes.sum())

    @cached_property
    def _first_cells(self) -> Integers:
        return np.ascontiguousarray(self.decisions["cell"])

    def cells_at(self, decision: int) -> Integers:
        """[columns, actions] give the cells of a decision, by its number in preorder."""
        place = decision if self._places is None else self._places[decision]
        cell, _, actions, columns, _ = self.decisions[place].tolist()
        return np.arange(cell, cell + columns * actions).reshape(columns, actions)

    def slots_of(self, cells: Integers) -> Integers:
        """Find the slots of some cells."""
        decisions = self.decisions[self._first_cells.searchsorted(cells, "right") - 1]
        column, action = np.divmod(cells - decisions["cell"], decisions["actions"])
        return decisions["slot"] + action * decisions["width"] + column

    def to_cells(self, table: Singles, factor: float) -> Singles:
        """Lay a walk's table out by cell, and scale it."""
        by_cell = np.empty(self.cells, np.float32)
        _copy(self.decisions, table, by_cell, True)
        by_cell *= np.float32(factor)
        return by_cell

    def to_slots(self, by_cell: np.ndarray) -> Singles:
        """Lay a table out for walks."""
        table = np.zeros(self.slots, np.float32)
        _copy(self.decisions, table, np.ascontiguousarray(by_cell, np.float32), False)
        return table

    def normalise(self, weights: np.ndarray, out: np.ndarray) -> None:
        """Make each information set's positive weights into probabilities."""
        _normalise(self.decisions, np.ascontiguousarray(weights), out)


@kernel
def _copy(decisions: Records, table: Singles, by_cell: Singles, to_cells: bool) -> None:
    for decision in decisions:
        for column in range(decision.columns):
            for action in range(decision.actions):
                slot = decision.slot + action * decision.width + column
                cell = decision.cell + column * decision.actions + action
                if to_cells:
                    by_cell[cell] = table[slot]
                else:
                    table[slot] = by_cell[cell]


@kernel
def _normalise(decisions: Records, weights: np.ndarray, out: np.ndarray) -> None:
    for decision in decisions:
        for column in range(decision.columns):
            start = decision.cell + column * decision.actions
            normalise_cells(weights, start, start + decision.actions, out)
