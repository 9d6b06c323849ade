"""Chance and payoffs given as small matrices."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from counterplay.errors import CounterplayError
from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.chance import Chance, Runout
from counterplay.forms.public.tape import BoardRecord, Plan, Scratch, Space
from counterplay.forms.public.terminals import (
    Prefetches,
    correct,
    enter,
    likelihood,
    outcome,
    settle,
)
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, specialise
from counterplay.jit.resources import check_room
from counterplay.jit.vector import lanes_of, load, splat_like, store
from counterplay.model.identity import MistakeError, label_of, tell_apart
from counterplay.model.line_notation import Notation
from counterplay.model.names import CHANCE, spell
from counterplay.model.payoffs import least_step


@dataclass(frozen=True, eq=False, repr=False)
class Board:
    """What chance has shown in public so far, and the private hands that go with it.

    Attributes:
        hands: Each player's hands, by name.
        odds: [hands of 0, hands of 1] the probability of this board together with that pair.
            Those of the `next` boards add up to it. On a first board, the default is uniform.
        payoffs: Matrices of what player 0 wins, by the names that `End`s use.
        label: The card that led here; empty if the deal was private.
        next: The boards that a `Deal` can lead to.
        origins: For each player's hands, the earlier hand that each comes from, by position.
            By default it is the one of the same name.
    """

    hands: Sequence[Sequence[Any]]
    odds: ArrayLike | None = None
    payoffs: Mapping[str, ArrayLike] = field(default_factory=dict)
    label: str = ""
    next: Sequence["Board"] = ()
    origins: Sequence[Sequence[int]] | None = None


class Matrices(NamedTuple):
    """The odds times the payoffs of every board, as kernels read them."""

    entries: np.ndarray  # for each board and player: [payoffs, opponent's hands, padded own hands]
    start: Integers  # [boards, 2]


class MatrixChance(Chance):
    """Boards that a user, or a built-in game, gives as matrices."""

    def __init__(self, first: Board, words: bool = False, notation: Notation | None = None) -> None:
        """With `words`, a hand is a sequence of things seen, like the faces of dice."""
        self.notation = notation or Notation()
        self.boards = []
        self._hands: list[list[list[str]]] = []
        self._keys: list[list[tuple[Hashable, ...]]] = []  # of the hands
        self._odds: list[Floats] = []
        self._payoffs: list[dict[str | None, Floats]] = []
        pending = [(first, -1)]
        while pending:
            board, parent = pending.pop()
            pending += [(child, len(self.boards)) for child in reversed(board.next)]
            try:
                self._add(board, parent, words)
            except (ValueError, TypeError) as error:
                raise CounterplayError(
                    f"The board {board.label or '(first)'}: {str(error).rstrip('.')}."
                ) from None
        self.payoffs = list(dict.fromkeys(name for own in self._payoffs for name in own))
        self._check_deals()
        matrices = [*self._odds, *(m for own in self._payoffs for m in own.values())]
        digest = hashlib.sha256(
            b"".join((m.round(12) + 0).astype("<f8").tobytes() for m in matrices)
        )
        self.least_step = min(
            least_step(m.reshape(-1, 1)) for own in self._payoffs for m in own.values()
        )
        links = [[b.parent, b.label, [o.tolist() for o in b.origins]] for b in self.boards]
        self.identity = [self._hands, links, self.payoffs, digest.hexdigest()]

    def _add(self, board: Board, parent: int, words: bool) -> None:
        if len(board.hands) != 2 or not all(0 < len(own) < 2**16 for own in board.hands):
            raise ValueError("each of two players needs 1 to 65,535 hands, with different names")
        keys = []
        hands = []
        for held in map(list, board.hands):
            try:
                own_keys, labels = tell_apart(held)
            except MistakeError as mistake:
                raise ValueError(f"hands need different names, but {mistake}") from None
            keys.append(own_keys)
            seen = (map(label_of, hand) for hand in held) if words else zip(labels)
            hands.append([spell((CHANCE, word) for word in hand) for hand in seen])
        shape = len(hands[0]), len(hands[1])
        check_room(  # each matrix is kept as given, and once for each player
            f"A board of {shape[0]:,} × {shape[1]:,} hands",
            8 * shape[0] * shape[1] * 6 * (2 + len(board.payoffs)),
            "Use fewer hands.",
        )
        odds = _matrix(
            "odds", 1 / (shape[0] * shape[1]) if board.odds is None else board.odds, shape
        )
        if (odds < 0).any():
            raise ValueError("its odds must not be negative")
        self._keys.append(keys)
        earlier = [{key: n for n, key in enumerate(own)} for own in self._keys[max(parent, 0)]]
        given = board.origins if parent >= 0 else None
        first, second = (
            np.array(given[p] if given else [earlier[p].get(k, -1) for k in keys[p]], np.int64)
            for p in (0, 1)
        )
        for own, size, before in zip((first, second), shape, earlier, strict=True):
            if own.shape != (size,) or own.min() < 0 or own.max() >= len(before):
                raise ValueError("its origins must give one earlier hand for each hand")
        stage = self.boards[parent].stage + 1 if parent >= 0 else 0
        self.boards.append(Runout(stage, parent, str(board.label), (first, second)))
        self._hands.append(hands)
        self._odds.append(odds)
        named: dict[Any, Floats] = {
            name: _matrix(name, matrix, shape) for name, matrix in board.payoffs.items()
        }
        self._payoffs.append({None: np.ones(shape), **named})

    def _check_deals(self) -> None:
        if abs(self._odds[0].sum() - 1) > 1e-9:
            raise CounterplayError(
                f"The first board's odds sum to {self._odds[0].sum():.10g}, not to 1."
            )
        for parent, children in enumerate(self.children):
            count = sum(board.parent == parent for board in self.boards) if children else 0
            if count > len(children) or (count > 1 and "" in children):
                raise CounterplayError(
                    "The boards that can follow one board need different labels."
                )
            total = np.zeros_like(self._odds[parent])
            for child in children.values():
                np.add.at(total, np.ix_(*self.boards[child].origins), self._odds[child])
            if children and not np.allclose(total, self._odds[parent], 1e-9, 1e-15):
                where = " ".join(self.cards(parent)) or "the first board"
                raise CounterplayError(
                    f"The odds of the boards after {where} do not add up to its own."
                )

    def hands(self, board: int, player: int) -> Sequence[str]:
        return self._hands[board][player]

    def odds(self, board: int) -> Floats:
        return self._odds[board]

    def payoff(self, board: int, kind: int) -> Floats:
        return self._payoffs[board].get(self.payoffs[kind], np.zeros_like(self._odds[board]))

    def has_payoff(self, board: int, kind: int) -> bool:
        return self.payoffs[kind] in self._payoffs[board]

    def terminals(
        self, betting: Betting, dtype: np.dtype[np.floating], widths: Integers
    ) -> Matrices:
        parts = []
        for board, odds in enumerate(self._odds):
            won = np.array([odds * self.payoff(board, kind) for kind in range(len(self.payoffs))])
            for own, width in zip((won.transpose(0, 2, 1), -won), widths[board], strict=True):
                parts.append(np.pad(own, [(0, 0), (0, 0), (0, width - own.shape[2])]).ravel())
        ends = np.cumsum([0, *map(len, parts)])
        entries = np.concatenate(parts, out=aligned_zeros(ends[-1], dtype))
        return Matrices(entries, ends[:-1].reshape(-1, 2))


def _matrix(name: str, given: ArrayLike, shape: tuple[int, int]) -> Floats:
    matrix = np.array(given, float)
    if matrix.shape not in ((), shape) or not (np.abs(matrix) < 1e15).all():
        raise ValueError(f"{name!r} must be {shape[0]} × {shape[1]} finite numbers")
    return matrix + np.zeros(shape)


@specialise(enter, Matrices)
def _enter(
    terminals: Matrices,
    plan: Plan,
    board: BoardRecord,
    player: int,
    space: Space,
    number: int,
    _slot: int,
    top: int,
    value: int,
) -> None:
    scratch = space.scratch
    shape = plan.shapes[number]
    reach = space.stack[np.uint64(top), 1 - player]
    width = board.width[player]
    others = board.hands[1 - player]
    matrix = (
        terminals.start[np.uint64(board.number), np.uint64(player)] + shape.payoff * others * width
    )
    for hand in range(0, width, lanes_of(scratch)):
        total = splat_like(0, scratch)
        for other in range(others):
            column = load(terminals.entries, matrix + other * width + hand)
            total += splat_like(scratch[np.uint64(reach + other)], scratch) * column
        store(scratch, value + hand, total * splat_like(shape.amount, scratch))


@specialise(settle, Matrices)
def _settle(
    _terminals: Matrices,
    _plan: Plan,
    _board: BoardRecord,
    _player: int,
    _space: Space,
    _slot: int,
    left: int,
    _first: int,
    _prefetches: Prefetches,
) -> int:
    return left


@specialise(correct, Matrices)
def _correct(
    _terminals: Matrices,
    _board: BoardRecord,
    _player: int,
    _scratch: Scratch,
    _reach: int,
    _values: int,
    _deals: int,
    _span: int,
) -> bool:
    return False


@specialise(likelihood, Matrices)
def _likelihood(terminals: Matrices, board: BoardRecord, first: int, second: int) -> float:
    return terminals.entries[terminals.start[board.number, 0] + second * board.width[0] + first]


@specialise(outcome, Matrices)
def _outcome(terminals: Matrices, board: BoardRecord, kind: int, first: int, second: int) -> float:
    odds = terminals.start[board.number, 0] + second * board.width[0] + first
    return (
        terminals.entries[odds + kind * board.hands[1] * board.width[0]] / terminals.entries[odds]
    )
