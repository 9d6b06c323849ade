"""A bot's play as a best response reads it: a row of probabilities for each action.

Hands that a bot cannot tell apart share a *column* of those rows. If the rows are the same on
every board, as a blueprint's are, then the bot is asked only once about each decision.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from counterplay.jit.kernels import Floats, Integers
from counterplay.poker.bots.answers import Answer, Bot, View, ask
from counterplay.poker.bots.blueprint import Blueprint
from counterplay.poker.bots.function_bot import PublicState, checked_answer
from counterplay.poker.bucketing.buckets import buckets_on, one_hand_for_each_bucket
from counterplay.poker.cards.hand_ranks import mask_of
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import BOARD_SIZES, BettingRules

Moves = tuple[int, ...]  # the actions from the start of the hand


class Policy(ABC):
    """How a bot plays both seats."""

    sees_board = False  # its rows differ between boards, and it may tell suits apart

    def __init__(self, rules: BettingRules) -> None:
        self.rules = rules

    @abstractmethod
    def width(self, street: int) -> int:
        """Count the columns on a street."""

    @abstractmethod
    def columns(self, street: int, boards: Integers) -> Integers:
        """[boards, 1326] give each hand's column, on boards that are masks."""

    @abstractmethod
    def rows(self, moves: Moves, street: int, board: list[int]) -> dict[int, Floats]:
        """Give each action's probabilities at a decision."""

    def by_hand(self, moves: Moves, board: list[int]) -> dict[int, Floats]:
        """Give `rows` with a probability for each of the 1,326 hands."""
        street = BOARD_SIZES.index(len(board))
        (columns,) = self.columns(street, np.array([mask_of(board)]))
        return {action: row[columns] for action, row in self.rows(moves, street, board).items()}


class BlindPolicy(Policy):
    """That of a compiled bot which never looks at its cards."""

    def __init__(self, rules: BettingRules, bot: Bot) -> None:
        super().__init__(rules)
        self._bot = bot
        self._view = View.empty(rules)
        self._answer = Answer.empty()

    def width(self, street: int) -> int:
        return 1

    def columns(self, street: int, boards: Integers) -> Integers:
        return np.zeros((len(boards), len(HANDS)), np.int64)

    def rows(self, moves: Moves, street: int, board: list[int]) -> dict[int, Floats]:
        self._view.moves[: len(moves) + 1] = len(moves), *moves
        ask(self._bot, self._view, self._answer)
        return self._answer.by_action(self.width(street))


class BucketPolicy(BlindPolicy):
    """That of a blueprint, which sees its bucket and nothing else of the cards."""

    def __init__(self, rules: BettingRules, bot: Blueprint) -> None:
        self._buckets = bot.buckets
        by_bucket = bot.for_thread()._replace(buckets=one_hand_for_each_bucket(bot.buckets))
        super().__init__(rules, by_bucket)

    def width(self, street: int) -> int:
        return int(self._buckets.counts[street])

    def columns(self, street: int, boards: Integers) -> Integers:
        return buckets_on(self._buckets, street, boards)


class FunctionPolicy(Policy):
    """That of a user's function, which is asked anew on every board."""

    sees_board = True

    def __init__(self, rules: BettingRules, function: Callable[[PublicState], object]) -> None:
        super().__init__(rules)
        self._function = function

    def width(self, street: int) -> int:
        return len(HANDS)

    def columns(self, street: int, boards: Integers) -> Integers:
        return np.tile(np.arange(len(HANDS)), (len(boards), 1))

    def rows(self, moves: Moves, street: int, board: list[int]) -> dict[int, Floats]:
        line = HandLine(PokerNotation(self.rules), board)
        for action in moves:
            line.take(action)
        return checked_answer(self._function, line)


def policy_of(rules: BettingRules, bot: Bot) -> Policy:
    """Read a blueprint, a baseline or a function."""
    if isinstance(bot, Blueprint):
        return BucketPolicy(rules, bot)
    return FunctionPolicy(rules, bot) if callable(bot) else BlindPolicy(rules, bot)
