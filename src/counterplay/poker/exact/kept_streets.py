"""A spot's solution as far as some street: its rows, and what each hand is worth where they end.

That is all a reader needs of those streets, and a tiny part of the tables.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.public.betting_tree import DEALS, NODES, Betting
from counterplay.forms.public.chance import Boards
from counterplay.forms.public.layout import stage_totals, starts
from counterplay.forms.public.lines import Line
from counterplay.forms.public.nodes import Choice, Deal
from counterplay.forms.public.padding import PaddedStrategy, Padding
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.locks import Locks
from counterplay.model.names import unspell
from counterplay.model.storage import Cells, CellTable
from counterplay.poker.table.line_words import is_card


class EarlyInfosets(PublicInfosets):
    """Cells are numbered as for the whole tree, but only those of the first `stages` have names."""

    def __init__(self, betting: Betting, chance: Boards, stages: int, refusal: str) -> None:
        super().__init__(betting, chance)
        self.stages = stages
        self.refusal = refusal
        self.kept = np.array([board.stage < stages for board in chance.boards])

    def counts(self) -> list[int]:
        return ((self.chance.copies * self.kept) @ self._sets).tolist()

    def named(
        self, player: int, start: Line | None = None, cards: Sequence[str] = ()
    ) -> Iterator[tuple[str, int]]:
        if len(cards) >= self.stages:
            raise CounterplayError(
                "This run solves a later street after one line at a time. Give the flop's actions "
                "too, and all up to that card."
            )
        start = start or Line.start(self.betting, self.chance)
        if isinstance(start.at, Deal) and len(start.cards) + 1 == self.stages:
            raise CounterplayError(
                f"This run solves what follows {start.text!r} one card at a time. Give the card."
            )
        pending = [start]
        while pending:
            line = pending.pop()
            if isinstance(line.at, Choice):
                yield from self.named_at(line) if line.at.player == player else ()
                pending += map(line.after, reversed(line.options))
            elif isinstance(line.at, Deal) and (dealt := len(line.cards)) + 1 < self.stages:
                pending += map(line.after, reversed(cards[dealt : dealt + 1] or line.options))

    def find(self, player: int, name: str) -> int | None:
        words = [word for _, word in (unspell(name) or ())[1:]]
        dealt = sum(map(is_card, words)) - sum(map(is_card, self.chance.notation.opening))
        found = super().find(player, name) if dealt < self.stages else None
        if found is None or not self.kept[self.board_of(np.array(self.cells(found).start))]:
            return None
        return found

    def kept_cells(self, table: CellTable) -> np.ndarray:
        """Take the cells of the kept boards out of a table."""
        boards = np.flatnonzero(self.kept).tolist()
        return np.concatenate([table[self.cells_on(range(b, b + 1))] for b in boards])

    @cached_property
    def kept_sizes(self) -> Integers:
        """[boards] how many of those cells each has."""
        return self._cells.sum(axis=1) * self.kept

    @cached_property
    def deal_sizes(self) -> Integers:
        """[boards, players] how many values are kept: one for each deal and hand."""
        deals = stage_totals(self.betting, self.chance)[:, DEALS] * self.kept
        return deals[:, None] * self.chance.sizes

    def roots_on(self, board: int) -> Integers:
        """List the first node of each tree of bets on a board."""
        stage = self.betting.stages[self.chance.boards[board].stage]
        return stage.start + stage.before[:-1, NODES]


class KeptCells(Cells):
    """A table of which only the early boards are there. The others read as zeros."""

    def __init__(self, infosets: EarlyInfosets, cells: np.ndarray) -> None:
        self.infosets = infosets
        self.cells = cells
        self.size = infosets.size
        self.dtype = cells.dtype
        self._first = starts(infosets.kept_sizes)

    def on_board(self, board: int) -> np.ndarray:
        """Give the cells of one board."""
        place = self.infosets.cells_on(range(board, board + 1))
        if not self.infosets.kept[board]:
            return np.zeros(place.stop - place.start, self.dtype)
        return self.cells[self._first[board] :][: place.stop - place.start]

    def pieces(self) -> Iterator[np.ndarray]:
        return map(self.on_board, range(len(self.infosets.kept)))

    def __getitem__(self, cells: slice) -> np.ndarray:
        """Those of one board, or a part of them."""
        board = int(self.infosets.board_of(np.array(cells.start)))
        first = int(self.infosets.first_cell[self.infosets.block(board)])
        return self.on_board(board)[cells.start - first : cells.stop - first]


class KeptStrategy(PaddedStrategy):
    """The early boards' strategy, with the counterfactual values at their deals."""

    def __init__(self, shares: KeptCells, deal_values: Floats, locks: Locks | None) -> None:
        infosets = shares.infosets
        padding = Padding(infosets, np.result_type(shares.dtype, np.float32), infosets.kept)
        super().__init__(padding, np.zeros(0, padding.dtype), locks, padding.marks(locks))
        self.shares = shares
        self.deal_values = deal_values  # by board, player, deal and hand

    def on(self, boards: range) -> np.ndarray:
        return np.concatenate([self.shares.on_board(board) for board in boards])

    def values_below(self, board: int, root: int) -> list[Floats]:
        """Give each player's [deals, hands] values at the deals of the tree at `root`."""
        infosets = self.shares.infosets
        stage = infosets.betting.stages[infosets.chance.boards[board].stage]
        tree = int(infosets.roots_on(board).searchsorted(root))
        deals = slice(*stage.before[tree : tree + 2, DEALS])
        sizes = infosets.deal_sizes
        places = zip(starts(sizes)[board], sizes[board], infosets.chance.sizes[board], strict=True)
        return [
            self.deal_values[at:][:size].reshape(-1, hands)[deals] for at, size, hands in places
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        """As a plain array it would lose its values."""
        return _kept_again, (self.shares.infosets, self.shares.cells, self.deal_values, self.locks)


def _kept_again(
    infosets: EarlyInfosets, cells: np.ndarray, deal_values: Floats, locks: Locks | None
) -> KeptStrategy:
    return KeptStrategy(KeptCells(infosets, cells), deal_values, locks)
