"""What chance does in a public game: the boards, the hands on each, and what they win."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from counterplay.forms.public.betting_tree import Betting
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.line_notation import Notation
from counterplay.model.position import HandNames

Cards = tuple[str, ...]  # the label of each deal so far; "" for one that shows nothing in public
ByPlayer = Sequence[Integers]


class Runout(NamedTuple):
    """One board, as the engine sees it."""

    stage: int
    parent: int  # -1 for the first
    label: str
    origins: ByPlayer  # for each hand, the hand on the parent board that each comes from
    copies: int = 1  # how many equivalent boards it stands for, under one parent
    isomorphs: ByPlayer | None = None  # each hand's first equivalent, where hands must play alike


class Boards(ABC):
    """The boards and the hands on each: all that tables and names need."""

    boards: list[Runout]  # parents first
    payoffs: Sequence[str | None]  # the names that an `End` may use; None comes first
    names = HandNames()
    merged = False  # some boards stand for several
    notation = Notation()
    players = 2

    @abstractmethod
    def hands(self, board: int, player: int) -> Sequence[str]:
        """Name a player's hands on a board."""

    def parse_board(self, text: str) -> list[str]:
        """The labels of the deals that a user means."""
        return text.split()

    @cached_property
    def sizes(self) -> Integers:
        """[boards, players] the numbers of hands."""
        return np.array([[len(own) for own in board.origins] for board in self.boards], np.int64)

    @cached_property
    def children(self) -> list[dict[str, int]]:
        """The boards that can follow each board, by their labels."""
        children: list[dict[str, int]] = [{} for _ in self.boards]
        for index, board in enumerate(self.boards[1:], 1):
            children[board.parent][board.label] = index
        return children

    @cached_property
    def copies(self) -> Integers:
        """[boards] how many boards each stands for in all."""
        copies = [1]
        for board in self.boards[1:]:
            copies.append(copies[board.parent] * board.copies)
        return np.array(copies, np.int64)

    def lineage(self, board: int) -> list[int]:
        """List the boards from the first down to this one."""
        return [*self.lineage(self.boards[board].parent), board] if board else [0]

    def cards(self, board: int) -> Cards:
        """Give the labels of the deals that lead to a board."""
        return tuple(self.boards[each].label for each in self.lineage(board)[1:])

    def follow(self, cards: Cards) -> tuple[int, list[Sequence[str]]] | None:
        """The board that stands for `cards`, and what its hands are called with those cards."""
        board: int | None = 0
        for card in cards:
            board = None if board is None else self.children[board].get(card)
        if board is None:
            return None
        return board, [self.hands(board, player) for player in range(self.players)]

    def next_cards(self, cards: Cards) -> list[str]:
        """List the labels that can come after these."""
        found = self.follow(cards)
        return list(self.children[found[0]]) if found else []


class Chance(Boards):
    """Boards with their odds and payoffs, so that values are exact.

    Matrices over pairs of hands are for two players. Three need only `terminals` and `opposition`.
    """

    identity: object  # JSON that differs if chance does
    least_step = 1.0  # between two entries of one payoff matrix
    shows_down_early = False  # its terminals can price a showdown before the last board
    drawn = False  # its boards are only a sample
    corrects = False  # and `correction` makes up for that

    @abstractmethod
    def terminals(self, betting: Betting, dtype: np.dtype[np.floating], widths: Integers) -> object:
        """Give what the functions of `terminals.py` take first, for hands padded to `widths`."""

    def work_vectors(self, span: int, lanes: int, terminals: int) -> int:
        """Count the vectors of `work` that those need, in a visit with so many terminals."""
        return 0

    def opposition(self, board: int, player: int, reach: Sequence[Floats]) -> Floats:
        """[..., hands] the odds of this board, each of a player's hands and the others' moves.

        `reach` has each player's, as [..., hands].
        """
        odds = self.odds(board)
        return reach[0] @ odds if player else reach[1] @ odds.T

    def odds(self, board: int) -> Floats:
        """[hands, hands] the probability of this board together with each pair."""
        raise NotImplementedError

    def payoff(self, board: int, kind: int) -> Floats:
        """[hands, hands] what player 0 wins for each unit of an `End`."""
        raise NotImplementedError

    def correction(self, board: int) -> Floats | None:
        """[hands, hands] the odds-weighted showdown that player 0 misses on the drawn boards."""
        return None

    def has_payoff(self, board: int, kind: int) -> bool:
        """Tell whether a board has a matrix for this kind of payoff."""
        return True

    def pairs(self, board: int) -> int:
        """Count the ways to give each player a hand on a board."""
        return int(np.count_nonzero(self.odds(board)))

    def extremes(self, kind: int) -> tuple[float, float]:
        """Give the least and the greatest entry of one kind of payoff matrix."""
        seen = [self.payoff(b, kind)[self.odds(b) > 0] for b in range(len(self.boards))]
        return float(np.concatenate(seen).min()), float(np.concatenate(seen).max())

    def equity(self, board: int) -> Floats | None:
        """[hands, hands] player 0's share of a showdown, in games that have one."""
        return None

    def range_weights(self, board: int, player: int) -> Floats:
        """[hands] give how much of each hand the player's range holds."""
        return np.ones(self.sizes[board, player])
