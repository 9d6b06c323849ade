"""Tables as the walk has them: [board][player][row][hand], with hands padded to whole vectors."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from counterplay.forms.public.layout import board_records, starts
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.jit.arrays import aligned_zeros, zeros_beside
from counterplay.jit.halves import UNIT, as_cells, as_numbers
from counterplay.jit.kernels import Integers, kernel
from counterplay.model.locks import Locks
from counterplay.model.storage import Cells

_PIECE = 1 << 20  # cells


def padded_places(hands: Integers, widths: Integers) -> Integers:
    """Where the hands of all boards lie once each board's are padded."""
    return np.arange(hands.sum()) + np.repeat(starts(widths) - starts(hands), hands.ravel())


class Padding:
    """Converts between the order of cells and the layout that the walk has."""

    def __init__(
        self, infosets: PublicInfosets, dtype: np.dtype[np.floating], held: np.ndarray | None = None
    ) -> None:
        """`dtype` is that of the arithmetic. `held` marks the boards that have tables here."""
        self.infosets = infosets
        self.dtype = dtype
        self.held = np.ones(len(infosets.chance.boards), bool) if held is None else held
        self.boards, self.size = board_records(
            infosets.betting, infosets.chance, 64 // dtype.itemsize, self.held
        )

    def new_table(self, dtype: np.dtype[Any] | None = None) -> np.ndarray:
        """Make a padded table of zeros."""
        return aligned_zeros(self.size, dtype or self.dtype)

    def holds(self, cells: Integers) -> np.ndarray:
        """Tell which of these cells have their tables here."""
        return self.held[self.infosets.board_of(cells)]

    def slots(self, cells: Integers) -> Integers:
        """Find where these cells lie in a padded table."""
        block, row, hand = self.infosets.coordinates(cells)
        return (
            self.boards["table"].ravel()[block] + row * self.boards["width"].ravel()[block] + hand
        )

    def marks(self, locks: Locks | None) -> np.ndarray:
        """Pages of zeros take no memory, so this is cheap where little is locked."""
        if locks is None:
            return np.zeros(0, self.dtype)
        here = locks.among(self.holds)
        return here.marked(self.new_table(), self.slots(here.cells), self.slots(here.free))

    def matrix(self, packed: np.ndarray, board: int, node: int) -> np.ndarray:
        """[hands, actions] the cells at one decision."""
        betting = self.infosets.betting
        record = self.boards[board]
        choice = betting.at(node)
        table, width, hands = (
            int(record[key][choice.player]) for key in ("table", "width", "hands")
        )
        rows = packed[table + int(betting.entry[node]) * width :][: len(choice.actions) * width]
        return rows.reshape(-1, width)[:, :hands].T

    @cached_property
    def pieces(self) -> list[range]:
        """Runs of boards whose cells are few enough to copy."""
        firsts = self.infosets.first_cell[:: self.infosets.players]
        cuts = [0, *(np.flatnonzero(np.diff(firsts // _PIECE)) + 1).tolist()]
        return list(map(range, cuts, [*cuts[1:], len(self.held)]))

    def pack(
        self,
        cells: np.ndarray,
        out: np.ndarray | None = None,
        boards: range | None = None,
        unit: float = UNIT,
    ) -> np.ndarray:
        """Put cells into a padded table: those of `boards`, or all."""
        packed = zeros_beside(cells, self.size, self.dtype) if out is None else out
        cells = as_cells(
            cells if cells.dtype == packed.dtype else as_numbers(cells, unit), packed.dtype, unit
        )
        self._convert(np.require(cells, None, ["C", "W"]), packed, True, boards)
        return packed

    def unpack(self, packed: np.ndarray, boards: range | None = None) -> np.ndarray:
        """Give a padded table's cells in order: those of `boards`, or all."""
        place = self.infosets.cells_on(boards or range(len(self.held)))
        cells = zeros_beside(packed, place.stop - place.start, packed.dtype)
        self._convert(cells, packed, False, boards)
        return cells

    def _convert(
        self, cells: np.ndarray, packed: np.ndarray, packing: bool, boards: range | None
    ) -> None:
        boards = boards or range(len(self.held))
        first = self.infosets.cells_on(boards).start
        blocks = self.infosets.blocks_on(boards)
        tables, widths = (self.boards[key][boards].ravel().tolist() for key in ("table", "width"))
        for table, width, (start, hands, rows) in zip(
            tables, widths, self.infosets.blocks(blocks), strict=True
        ):
            _convert(rows, hands, width, cells[start - first :], packed[table:], packing)


class PaddedCells(Cells):
    """A padded table, read in the order of cells. With a `unit`, 16 bits are read as numbers."""

    def __init__(self, padding: Padding, table: np.ndarray, unit: float | None = None) -> None:
        self.padding = padding
        self.table = table
        self._unit = unit
        self.size = padding.infosets.size
        self.dtype = table.dtype if unit is None else padding.dtype
        self._latest: tuple[slice, np.ndarray] = slice(0, 0), table[:0]

    def on(self, boards: range) -> np.ndarray:
        """Give the cells of some boards."""
        cells = self.padding.unpack(self.table, boards)
        return cells if self._unit is None else as_numbers(cells, self._unit)

    def pieces(self) -> Iterator[np.ndarray]:
        return map(self.on, self.padding.pieces)

    def __getitem__(self, cells: slice) -> np.ndarray:
        """Those of one information set."""
        place, found = self._latest
        if not place.start <= cells.start < place.stop:
            board = int(self.padding.infosets.board_of(np.array(cells.start)))
            boards = range(board, board + 1)
            place = self.padding.infosets.cells_on(boards)
            found = self.on(boards)
            self._latest = place, found
        return found[cells.start - place.start : cells.stop - place.start]


class PaddedStrategy(PaddedCells):
    """Play in proportion to a padded table, but for the locks, of which `marks` is the table."""

    def __init__(
        self, padding: Padding, table: np.ndarray, locks: Locks | None, marks: np.ndarray
    ) -> None:
        super().__init__(padding, table, UNIT)
        self.locks = locks
        self.marks = marks

    def on(self, boards: range) -> np.ndarray:
        cells = super().on(boards)
        place = self.padding.infosets.cells_on(boards)
        self.padding.infosets.normalise(cells, cells, boards)
        if self.locks is None:
            return cells
        here = self.locks.among(lambda own: (place.start <= own) & (own < place.stop))
        return here._replace(
            cells=here.cells - place.start, free=here.free - place.start
        ).applied_to(cells)

    def matrix(self, board: int, node: int) -> np.ndarray:
        """[hands, actions] at one decision."""
        actions = len(self.padding.infosets.betting.at(node).actions)
        infosets = self.padding.infosets
        first = infosets.cells(infosets.first_at(board, node)).start
        hands = int(infosets.chance.sizes[board, infosets.betting.at(node).player])
        return self[first : first + hands * actions].reshape(hands, actions)


@kernel
def _convert(
    rows: np.ndarray, hands: int, width: int, cells: np.ndarray, packed: np.ndarray, packing: bool
) -> None:
    """[decision][hand][action] to or from [decision][action][padded hand]."""
    for decision in range(len(rows) - 1):
        first = rows[decision]
        count = rows[decision + 1] - rows[decision]
        for action in range(count):
            for hand in range(hands):
                cell = np.uint64(first * hands + hand * count + action)
                slot = np.uint64((first + action) * width + hand)
                if packing:
                    packed[slot] = cells[cell]
                else:
                    cells[cell] = packed[slot]
