"""Run the walk: its scratch space, its threads, and tables to and from its padded layout."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from counterplay.jit.kernels import Floats, Integers, kernel
from counterplay.jit.vector import aligned_zeros
from counterplay.model.locks import Locks
from counterplay.model.public.chance import Chance
from counterplay.model.public.infosets import PublicInfosets
from counterplay.model.public.layout import ONES, Layout
from counterplay.model.public.sweeps import FOLLOW, JOB, RESPOND, Plan, Space, Tables, sweep
from counterplay.model.public.terminals import WORK_VECTORS

BOTH = 0b11
_CELLS_WORTH_THREADS = 200_000


class Walker:
    def __init__(
        self, infosets: PublicInfosets, chance: Chance, dtype: Any, threads: int = 1
    ) -> None:
        betting = infosets.betting
        self.infosets, self.dtype = infosets, np.dtype(dtype)
        self.layout = layout = Layout(betting, chance, dtype)
        threads = min(threads, len(layout.parts) - 2) if layout.size > _CELLS_WORTH_THREADS else 1
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        threads = max(threads, 1)

        plane = (layout.shared_rows + threads * layout.own_rows) * layout.span
        scratch = aligned_zeros(2 * plane, dtype)
        scratch.reshape(2, -1, layout.span)[:, ONES] = 1
        self.spaces = [
            Space(
                scratch,
                layout.shared_rows + thread * layout.own_rows,
                aligned_zeros((WORK_VECTORS + 2 * layout.span) * layout.lanes, dtype),
                np.empty((layout.depth + layout.tape["trees"].max() + 8, 2), np.int64),
            )
            for thread in range(threads)
        ]
        origins = [own for board in chance.boards for own in board.origins]
        twins = [
            own
            for board in chance.boards
            for own in board.twins or map(np.zeros_like, board.origins)
        ]
        shares = np.concatenate([1 / np.bincount(own)[own] for own in twins])
        origin, twin = (np.concatenate(parts).astype(np.uint16) for parts in (origins, twins))
        self.plan = Plan(
            betting.shape, betting.records, layout.boards, origin, twin, shares, layout.span, plane
        )
        self.terminals = chance.terminals(dtype, layout.boards["width"])
        self.none = np.zeros(0, dtype)

    def new_table(self) -> np.ndarray:
        return aligned_zeros(self.layout.size, self.dtype)

    def run(
        self,
        tables: Tables,
        jobs: np.ndarray,
        tape: np.ndarray | None = None,
        totals: Floats | None = None,
    ) -> Floats:
        """Adds each player's value to `totals`, for each job that asks for it."""
        found = np.zeros(2) if totals is None else totals

        def follow(part: np.ndarray, space: Space, some: np.ndarray) -> None:
            sweep(self.plan, self.terminals, part, tables, space, some, found)

        def take_branches(space: Space, job: np.ndarray, turns: Any) -> None:
            while (turn := next(turns)) < len(branches):
                follow(branches[turn], space, job)

        if self._pool is None or tape is not None or not len(jobs):
            follow(self.layout.tape if tape is None else tape, self.spaces[0], jobs)
            return found
        head, *branches, tail = self.layout.parts
        for job in jobs.reshape(-1, 1):
            follow(head, self.spaces[0], job)
            turns = itertools.count()
            others = [
                self._pool.submit(take_branches, space, job, turns) for space in self.spaces[1:]
            ]
            take_branches(self.spaces[0], job, turns)
            for other in others:
                other.result()
            follow(tail, self.spaces[0], job)
        return found

    def survey(
        self,
        weights: np.ndarray,
        mode: int,
        players: int,
        marks: np.ndarray | None = None,
        out: np.ndarray | None = None,
    ) -> Floats:
        """Values without learning, when both play in proportion to `weights`."""
        job = np.zeros(1, JOB)
        job["players"], job["mode"], job["locks"] = players, mode, marks is not None
        sums, raw = (self.none if table is None else table for table in (marks, out))
        return self.run(Tables(weights, self.none, sums, raw, self.none), job)

    def evaluate(
        self, weights: np.ndarray, marks: np.ndarray | None, constant: float
    ) -> tuple[list[float], list[float]]:
        """Each player's value and their best response's, with `constant` paid to both."""
        value = float(self.survey(weights, FOLLOW, 0b01)[0])
        return [constant + value, constant - value], (
            constant + self.survey(weights, RESPOND, BOTH, marks)
        ).tolist()

    def marks(self, locks: Locks | None) -> np.ndarray | None:
        if locks is None:
            return None
        marks = self.new_table()
        marks[self.slots(locks.cells)] = -0.0
        return marks

    def slots(self, cells: Integers) -> Integers:
        """Where these cells lie in a padded table."""
        block, row, hand = self.infosets.coordinates(cells)
        boards = self.layout.boards
        return boards["table"].ravel()[block] + row * boards["width"].ravel()[block] + hand

    def pack(self, cells: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        packed = self.new_table() if out is None else out
        self._convert(np.ascontiguousarray(cells, self.dtype), packed, True)
        return packed

    def unpack(self, packed: np.ndarray) -> np.ndarray:
        cells = np.empty(self.infosets.size, self.dtype)
        self._convert(cells, packed, False)
        return cells

    def _convert(self, cells: np.ndarray, packed: np.ndarray, packing: bool) -> None:
        boards = self.layout.boards
        tables, widths = boards["table"].ravel().tolist(), boards["width"].ravel().tolist()
        for (start, hands, rows), table, width in zip(
            self.infosets.blocks(), tables, widths, strict=True
        ):
            _convert(rows, hands, width, cells[start:], packed[table:], packing)


@kernel
def _convert(rows: Any, hands: int, width: int, cells: Any, packed: Any, packing: bool) -> None:
    """[decision][hand][action] to or from [decision][action][padded hand]."""
    for decision in range(len(rows) - 1):
        first, count = rows[decision], rows[decision + 1] - rows[decision]
        for action in range(count):
            for hand in range(hands):
                cell = np.uint64(first * hands + hand * count + action)
                slot = np.uint64((first + action) * width + hand)
                if packing:
                    packed[slot] = cells[cell]
                else:
                    cells[cell] = packed[slot]
