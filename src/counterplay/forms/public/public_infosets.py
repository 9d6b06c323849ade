"""The information sets of a public tree: [board][player][decision][hand].

There can be a hundred million, so nothing is stored for each one unless it is asked for.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.listed.tree import Nodes
from counterplay.forms.public.betting_tree import DECISIONS, ROWS, Betting
from counterplay.forms.public.chance import Boards
from counterplay.forms.public.layout import stage_totals, starts
from counterplay.forms.public.lines import Line, lines_from, walk_line
from counterplay.forms.public.nodes import Choice
from counterplay.jit.kernels import Floats, Integers, kernel
from counterplay.model.infosets import IndicatorSample, Infosets, normalise_cells, spread_over
from counterplay.model.names import unspell

MOST_UNSAMPLED = 1 << 16  # beyond this many, the convergence indicator looks at a sample
SAMPLE = 1 << 14


class PublicInfosets(Infosets):
    """Finds names, numbers and cells by arithmetic on the betting and the boards."""

    def __init__(self, betting: Betting, chance: Boards) -> None:
        self.betting = betting
        self.chance = chance
        self.players = players = chance.players
        totals = stage_totals(betting, chance)
        # A *block* is one player's part of one board.
        self._sets = chance.sizes * totals[:, DECISIONS : DECISIONS + players]
        self._cells = chance.sizes * totals[:, ROWS : ROWS + players]
        self.first_set = starts(self._sets).ravel()
        self.first_cell = starts(self._cells).ravel()

    def __len__(self) -> int:
        return int(self._sets.sum())

    @cached_property
    def size(self) -> int:
        return int(self._cells.sum())

    def counts(self) -> list[int]:
        return (self.chance.copies @ self._sets).tolist()

    def describe(self) -> dict[str, object]:
        """Give the sizes that `info` prints."""
        hands = self.chance.sizes[0].tolist()
        nodes = len(self.betting.shape)
        return {"infosets": self.counts(), "hands": hands, "betting_nodes": nodes}

    def block(self, board: int, player: int = 0) -> int:
        """Number one player's part of a board."""
        return self.players * board + player

    def blocks_on(self, boards: range) -> range:
        """Give the blocks of some consecutive boards."""
        return range(self.block(boards.start), self.block(boards.stop))

    def decisions(self, block: int) -> tuple[Nodes, Nodes]:
        """Give a block's decision nodes, and where their rows start and end."""
        board, player = divmod(block, self.players)
        return self.betting.decisions[self.chance.boards[board].stage][player]

    def blocks(self, some: range | None = None) -> Iterator[tuple[int, int, Nodes]]:
        """Each block's first cell, its number of hands, and its decisions' first rows."""
        for block in some or range(len(self.first_cell)):
            yield (
                int(self.first_cell[block]),
                int(self.chance.sizes.flat[block]),
                self.decisions(block)[1],
            )

    @cached_property
    def owner(self) -> Integers:  # type: ignore[override]
        """[infosets] the player who decides."""
        return np.repeat(np.arange(self._sets.size) % self.players, self._sets.ravel())

    @cached_property
    def first(self) -> Integers:  # type: ignore[override]
        """[infosets + 1] where each one's cells start."""
        widths = [np.repeat(np.diff(rows), hands) for _, hands, rows in self.blocks()]
        return np.cumsum(np.concatenate([[0], *widths]))

    def locate(self, infoset: int) -> tuple[int, int, int]:
        """Its board, node and hand."""
        block = int(self.first_set.searchsorted(infoset, "right")) - 1
        decision, hand = divmod(
            int(infoset - self.first_set[block]), int(self.chance.sizes.flat[block])
        )
        return block // self.players, int(self.decisions(block)[0][decision]), hand

    def first_at(self, board: int, node: int) -> int:
        """The information set of the first hand at a decision."""
        block = self.block(board, self.betting.at(node).player)
        decision = self.decisions(block)[0].searchsorted(np.int32(node))
        return int(self.first_set[block] + decision * self.chance.sizes.flat[block])

    def matrix(self, table: np.ndarray, board: int, node: int) -> np.ndarray:
        """[hands, actions] a table's cells at one decision."""
        choice = self.betting.at(node)
        hands = int(self.chance.sizes[board, choice.player])
        count = len(choice.actions)
        start = (
            int(self.first_cell[self.block(board, choice.player)])
            + int(self.betting.entry[node]) * hands
        )
        return table[start : start + hands * count].reshape(hands, count)

    def cells(self, infoset: int) -> slice:
        board, node, hand = self.locate(infoset)
        choice = self.betting.at(node)
        block = self.block(board, choice.player)
        count = len(choice.actions)
        start = int(
            self.first_cell[block] + self.betting.entry[node] * self.chance.sizes.flat[block]
        )
        return slice(start + hand * count, start + (hand + 1) * count)

    def cells_on(self, boards: range) -> slice:
        """Give the cells of some consecutive boards."""
        start = int(self.first_cell[self.block(boards.start)])
        return slice(start, start + int(self._cells[boards.start : boards.stop].sum()))

    def board_of(self, cells: Integers) -> Integers:
        """Find the board of each cell."""
        return (self.first_cell.searchsorted(cells, "right") - 1) // self.players

    def coordinates(self, cells: Integers) -> tuple[Integers, Integers, Integers]:
        """Each cell's block, row and hand."""
        block = self.first_cell.searchsorted(cells, "right") - 1
        hands = self.chance.sizes.ravel()[block]
        within = cells - self.first_cell[block]
        first = np.empty_like(cells)
        count = np.empty_like(cells)
        for own, (_, rows) in self._by_stage(block):
            decision = rows.searchsorted(within[own] // hands[own], "right") - 1
            first[own] = rows[decision]
            count[own] = rows[decision + 1] - rows[decision]
        hand, action = np.divmod(within - first * hands, count)
        return block, first + action, hand

    def _by_stage(self, block: Integers) -> Iterator[tuple[Any, tuple[Nodes, Nodes]]]:
        stage = np.array([board.stage for board in self.chance.boards])[block // self.players]
        for number, players in enumerate(self.betting.decisions):
            for player, decisions in enumerate(players):
                yield (stage == number) & (block % self.players == player), decisions

    @cached_property
    def indicator_sample(self) -> IndicatorSample | None:  # type: ignore[override]
        """Where the convergence indicator looks, if not everywhere alike."""
        if len(self) <= MOST_UNSAMPLED and not self.chance.merged:
            return None
        chosen, shares = self._sample()
        block = self.first_set.searchsorted(chosen, "right") - 1
        hands = self.chance.sizes.ravel()[block]
        decision, hand = np.divmod(chosen - self.first_set[block], hands)
        start = np.empty_like(chosen)
        count = np.empty_like(chosen)
        for own, (_, rows) in self._by_stage(block):
            start[own] = rows[decision[own]]
            count[own] = rows[decision[own] + 1] - rows[decision[own]]
        cells = self.first_cell[block] + start * hands + hand * count
        return IndicatorSample.of_rows(
            cells, count, self.chance.copies[block // self.players] * shares
        )

    def _sample(self) -> tuple[Integers, Floats]:
        """Some information sets of each stage, and how many each stands for.

        Early stages are small and weigh most, so one sample of the whole would miss them.
        """
        stages = np.repeat([board.stage for board in self.chance.boards], self.players)
        most = MOST_UNSAMPLED if len(self) <= MOST_UNSAMPLED else SAMPLE // (stages.max() + 1)
        chosen = []
        shares = []
        for stage in range(stages.max() + 1):
            sizes = self._sets.ravel() * (stages == stage)
            picks = spread_over(int(sizes.sum()), most)
            block = np.cumsum(sizes).searchsorted(picks, "right")
            chosen.append(self.first_set[block] + picks - starts(sizes)[block])
            shares.append(np.full(len(picks), sizes.sum() / max(len(picks), 1)))
        return np.concatenate(chosen), np.concatenate(shares)

    def normalise(
        self, weights: np.ndarray, out: np.ndarray | None = None, boards: range | None = None
    ) -> np.ndarray:
        """With `boards`, the tables are only theirs."""
        out = np.empty(len(weights), weights.dtype) if out is None else out
        boards = boards or range(len(self.chance.boards))
        first = self.cells_on(boards).start
        for start, hands, rows in self.blocks(self.blocks_on(boards)):
            _normalise(
                rows, hands, np.ascontiguousarray(weights[start - first :]), out[start - first :]
            )
        return out

    def uniform(self) -> np.ndarray:
        table = np.zeros(self.size, np.float64 if self.size < 1 << 24 else np.float32)
        return self.normalise(table, table)

    def player(self, infoset: int) -> int:
        return self.betting.at(self.locate(infoset)[1]).player

    def actions(self, infoset: int) -> tuple[str, ...]:
        return tuple(self.betting.at(self.locate(infoset)[1]).actions)

    def name(self, infoset: int) -> str:
        board, node, hand = self.locate(infoset)
        line = Line.start(self.betting, self.chance)
        cards = iter(self.chance.cards(board))
        for earlier, action in self.betting.path(node):
            choice = self.betting.at(earlier)
            line = line.after(
                list(choice.actions)[action] if isinstance(choice, Choice) else next(cards)
            )
        return line.name(line.hands[hand])

    def named(
        self, player: int, start: Line | None = None, cards: Sequence[str] = ()
    ) -> Iterator[tuple[str, int]]:
        """Every board is named, so that equivalent ones lead to the same information sets."""
        for line in lines_from(start or Line.start(self.betting, self.chance), cards):
            if line.at.player == player:
                yield from self.named_at(line)

    def named_at(self, line: Line) -> Iterator[tuple[str, int]]:
        """Give the information sets of one decision, by name and number."""
        return zip(
            map(line.name, line.hands), itertools.count(self.first_at(line.board, line.node))
        )

    def find(self, player: int, name: str) -> int | None:
        words = [label for _, label in unspell(name) or ()]
        length = len(unspell(self.chance.hands(0, player)[0]) or ())
        try:
            moves = self.chance.notation.without_opening(words[length:])
            line = walk_line(Line.start(self.betting, self.chance), moves)
        except CounterplayError:
            return None
        if not isinstance(line.at, Choice) or line.at.player != player:
            return None
        hand = line.position(words[:length])
        return None if hand is None else self.first_at(line.board, line.node) + hand


def expand(merged: PublicInfosets, table: np.ndarray, whole: PublicInfosets) -> np.ndarray:
    """A table of the `merged` information sets, for the `whole` ones of the same game."""
    expanded = np.empty(whole.size, table.dtype)
    for board in range(len(whole.chance.boards)):
        found = merged.chance.follow(whole.chance.cards(board))
        assert found is not None
        stand_in, names = found
        for player in range(whole.players):
            position = {name: hand for hand, name in enumerate(names[player])}
            order = np.array([position[name] for name in whole.chance.hands(board, player)])
            for node in whole.decisions(whole.block(board, player))[0].tolist():
                whole.matrix(expanded, board, node)[:] = merged.matrix(table, stand_in, node)[order]
    return expanded


@kernel
def _normalise(rows: Nodes, hands: int, weights: np.ndarray, out: np.ndarray) -> None:
    for decision in range(len(rows) - 1):
        count = rows[decision + 1] - rows[decision]
        for start in range(rows[decision] * hands, rows[decision + 1] * hands, count):
            normalise_cells(weights, start, start + count, out)
