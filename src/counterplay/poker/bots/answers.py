"""What every bot does: given the public state, say how it plays each of the 1,326 hands."""

from typing import Any, NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats, Integers, inline, kernel, slicing
from counterplay.poker.cards.hand_ranks import mask_of
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import (
    BOARD_SIZES,
    BettingRules,
    HandState,
    after,
    first_state,
)
from counterplay.poker.table.sizes import MOST_SIZES

MOST_ACTIONS = 2 * MOST_SIZES + 4  # in one answer
MOST_MOVES = 1 << 14  # in one hand: the deepest stack, in raises of one big blind, and some
Bot = Any  # the NamedTuple that a kind of bot specialises `fill` on


class View(NamedTuple):
    """What both players see of a hand. Kernels change it in place."""

    rules: BettingRules
    boards: Integers  # [rounds] masks; a bot reads only that of the round being played
    moves: Integers  # their number, and then the calls and raises so far

    @classmethod
    def empty(cls, rules: BettingRules) -> "View":
        """Make room for one hand, before its first move."""
        return cls(
            rules._replace(pot=float(rules.pot)),
            np.zeros(4, np.int64),
            np.zeros(MOST_MOVES, np.int64),
        )

    @classmethod
    def of(cls, line: HandLine, moves: int) -> "View":
        """Give what was public after the first moves of a line."""
        view = cls.empty(line.rules)
        view.boards[:] = [mask_of(line.cards[:size]) for size in BOARD_SIZES]
        view.moves[: moves + 1] = [moves, *line.actions[:moves]]
        return view


class Answer(NamedTuple):
    """A bot's actions, each with a row of its probability for every hand."""

    rows: Integers  # [1] how many are in use
    actions: Integers
    probabilities: Floats  # [actions, 1326]

    @classmethod
    def empty(cls) -> "Answer":
        """Make room for one answer."""
        rows = MOST_ACTIONS + 1  # whoever reads an answer may ask for a fold that it lacks
        return cls(np.zeros(1, np.int64), np.zeros(rows, np.int64), np.zeros((rows, len(HANDS))))

    def by_action(self, hands: int = len(HANDS)) -> dict[int, Floats]:
        """Copy out each action's row, for so many of the first hands."""
        actions = self.actions[: self.rows[0]].tolist()
        return dict(
            sorted(zip(actions, self.probabilities[: len(actions), :hands].copy(), strict=True))
        )


def fill(bot: Bot, view: View, state: HandState, answer: Answer) -> None:
    """Add the bot's probabilities to the rows that `row_for` gives."""
    raise NotImplementedError("each kind of bot specialises this")


@kernel
def ask(bot: Bot, view: View, answer: Answer) -> None:
    """Have a bot fill `answer` for the decision at the end of `view`."""
    state = first_state(view.rules)
    for action in moves_of(view):
        state = after(view.rules, state, action)
    answer.rows[0] = 0
    fill(bot, view, state, answer)


@slicing
def moves_of(view: View) -> Integers:
    """Give the actions so far."""
    return view.moves[1 : 1 + view.moves[0]]


@inline
def push(view: View, action: int) -> None:
    """Add an action to the view."""
    view.moves[0] += 1
    view.moves[view.moves[0]] = action


@slicing
def row_for(answer: Answer, action: int) -> Floats:
    """Give an action's row of the answer, which starts at 0 if it is new."""
    for row in range(answer.rows[0]):
        if answer.actions[row] == action:
            return answer.probabilities[row]
    row = answer.rows[0]
    answer.rows[0] = row + 1
    answer.actions[row] = action
    for hand in range(len(HANDS)):
        answer.probabilities[row, hand] = 0
    return answer.probabilities[row]


@inline
def add_to_all(answer: Answer, action: int, probability: float) -> None:
    """Add the same probability of an action for every hand."""
    if probability > 0:
        row = row_for(answer, action)
        for hand in range(len(HANDS)):
            row[hand] += probability
