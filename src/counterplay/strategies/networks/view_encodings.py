"""Tensors that follow from what a player has seen, in order."""

import re
import zlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from counterplay.games.phantom import cells_of
from counterplay.jit.kernels import Integers, kernel
from counterplay.model.evaluator import OutOfReach
from counterplay.model.game import Game
from counterplay.model.names import Item
from counterplay.model.view_arrays import NOTHING
from counterplay.rules.function import at_random, seen_by
from counterplay.rules.table import Step
from counterplay.strategies.networks.encoding import Encoded, Encoding, padded_columns
from counterplay.strategies.stepping import items_in_name

_HASHED_WIDTH = 1024
_PLAYS_FOR_THE_ACTIONS = 2000


class _ViewEncoding(Encoding):
    """Each thing seen becomes a code, and the codes of a view become its tensor."""

    def __init__(self, game: Game) -> None:
        self._game = game

    @abstractmethod
    def _code(self, item: Item) -> int: ...

    @abstractmethod
    def _tensor(self, codes: Integers, player: int) -> np.ndarray:
        """[n, width] from [n, longest] codes, which end in NOTHING."""

    def batches(self) -> Iterator[Encoded]:
        if (views := self._game.form.views) is None:
            OutOfReach(self._game.form.evaluator.why_not).refuse()
        codes = np.array([*map(self._code, views.items), NOTHING])
        numbers = {label: number for number, label in enumerate(self.actions)}
        columns = padded_columns([[numbers[label] for label in menu] for menu in views.menus])
        for player, infosets, menu, seen in views.batches(self.batch_size):
            yield Encoded(player, self._tensor(codes[seen], player), columns[menu], infosets)

    def at(self, steps: Sequence[Step], player: int) -> np.ndarray:
        codes = [self._code(item) for item in items_in_name(self._game, steps, player)]
        return self._tensor(np.array([codes], np.int64), player)[0]


def _in_natural_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Sort labels as people do, with b2 before b10."""

    def key(label: str) -> list[tuple[str, int]]:
        return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,18})", label)]

    return tuple(sorted(set(labels), key=lambda label: (key(label), label)))


class OneHotViews(_ViewEncoding):
    """The default: an entry for the player, and one for each thing that can be seen as the k-th."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        views = game.form.views
        assert views is not None
        self.actions = _in_natural_order(label for menu in views.menus for label in menu)
        ranks = {label: n for n, label in enumerate(_in_natural_order(a for _, a in views.items))}
        order = sorted(
            range(len(views.items)), key=lambda n: (ranks[views.items[n][1]], views.items[n])
        )
        self._codes = {views.items[number]: code for code, number in enumerate(order)}
        places = views.places[:, order]
        self._columns = np.where(
            places, game.players - 1 + places.cumsum().reshape(places.shape), -1
        )
        self.width = game.players + int(places.sum())

    def _code(self, item: Item) -> int:
        return self._codes.get(item, NOTHING)

    def _tensor(self, codes: Integers, player: int) -> np.ndarray:
        tensor = np.zeros((len(codes), self.width), np.float32)
        tensor[:, player] = 1
        _mark(np.ascontiguousarray(codes[:, : len(self._columns)]), self._columns, tensor)
        return tensor


@kernel
def _mark(codes: Integers, columns: Integers, tensor: np.ndarray) -> None:
    for row in range(len(codes)):
        for place in range(codes.shape[1]):
            if codes[row, place] != NOTHING and columns[place, codes[row, place]] >= 0:
                tensor[row, columns[place, codes[row, place]]] = 1


class HashedViews(_ViewEncoding):
    """The default where not all views are known: each thing seen marks an entry, by its hash."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        rules = game.form.as_rules()
        pick = at_random(0)
        labels: set[str] = set()
        for _ in range(_PLAYS_FOR_THE_ACTIONS):
            steps: list[Step] = []
            rules.play(steps, pick)
            labels.update(label for step in steps if step.actor >= 0 for label in step.labels)
        self.actions = _in_natural_order(labels)
        self.width = game.players + _HASHED_WIDTH

    def _code(self, item: Item) -> int:
        return zlib.crc32(repr(item).encode())

    def _tensor(self, codes: Integers, player: int) -> np.ndarray:
        (own,) = codes.tolist()
        entries = [zlib.crc32(repr(pair).encode()) % _HASHED_WIDTH for pair in enumerate(own)]
        columns = [player, *(self._game.players + entry for entry in entries)]
        return np.bincount(columns, minlength=self.width).astype(np.float32)[None]


class PhantomViews(_ViewEncoding):
    """OpenSpiel's tensor for hidden stones: the board as the player knows it, and their tries."""

    def __init__(self, game: Game, rows: int, columns: int, hexagons: bool) -> None:
        super().__init__(game)
        self.actions = tuple(cells_of(rows, columns))
        count = len(self.actions)
        cells = np.arange(count)[:, None]
        # [cells, 3] the entry of a cell that is empty, player 0's or player 1's.
        by_cell = 9 * cells + np.array([4, 5, 3])
        by_owner = cells + count * np.array([0, 2, 1])
        self._board: Integers = (by_cell if hexagons else by_owner).astype(np.int64)
        self.width = (9 if hexagons else 3) * count + count**2

    def _code(self, item: Item) -> int:
        """A cell's number, or the number after all for the news that it was taken."""
        return self.actions.index(item[1]) if item[1] in self.actions else len(self.actions)

    def at(self, steps: Sequence[Step], player: int) -> np.ndarray:
        codes = [self._code(item) for item in seen_by(player, steps)]
        return self._tensor(np.array([codes], np.int64), player)[0]

    def _tensor(self, codes: Integers, player: int) -> np.ndarray:
        tensor = np.zeros((len(codes), self.width), np.float32)
        _mark_stones(codes, self._board, player, tensor)
        return tensor


@kernel
def _mark_stones(codes: Integers, board: Integers, player: int, tensor: np.ndarray) -> None:
    cells = len(board)
    for row in range(len(codes)):
        for cell in range(cells):
            tensor[row, board[cell, 0]] = 1
        start = tensor.shape[1] - cells * cells  # of the entries for the next try
        for place in range(codes.shape[1]):
            cell = codes[row, place]
            if 0 <= cell < cells:
                taken = place + 1 < codes.shape[1] and codes[row, place + 1] == cells
                tensor[row, board[cell, 0]] = 0
                tensor[row, board[cell, 1 + (player ^ taken)]] = 1
                tensor[row, start + cell] = 1
                start += cells
