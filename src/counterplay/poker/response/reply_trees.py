"""One street's betting as the responder faces it: a tree of their own sequences of actions.

The bot's moves are folded into coefficients. If r(h) is how much of the bot's hand h has come to
the street, then a sequence pays the responder's hand g, summed over all h that g leaves,

    r(h) · (level(h) + stake(h) · (+1 if g wins the showdown, −1 if it loses))

and on top of that what follows its deal, if it has one. What the bot never does is left out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats, Singles
from counterplay.poker.response.policies import Moves, Policy
from counterplay.poker.table.hand_state import (
    CALL,
    FOLD,
    RIVER,
    HandState,
    after,
    heads_up_stake,
    is_over,
)

# The coefficients of a sequence. The last is how often the bot itself would play it.
LEVEL, STAKE, FOLLOWED = range(3)
Menu = Callable[[HandState], list[int]]  # the actions on offer


class Entrance(NamedTuple):
    """One way for the betting to come to a street."""

    moves: Moves
    state: HandState
    followed: bool  # the bot would come this way in the responder's seat too


class Exit(NamedTuple):
    """One way for the betting to go on to the next street."""

    sequence: int
    played: Floats  # [columns] the product of the bot's probabilities on this street
    entrance: Entrance


class ReplyTree(NamedTuple):
    """Sequence 0 is the empty one. A decision's sequences are neighbours, after their parent."""

    parents: tuple[int, ...]  # [sequences] of the first of each decision; -1 for the others
    coefficients: Singles  # [sequences, 3, columns]
    exits: list[Exit]


class ReplyGrower:
    """Grows the trees of one seat on one street. It has the menu, and the bot's own moves."""

    def __init__(
        self, policy: Policy, menu: Menu, seat: int, street: int, board: list[int]
    ) -> None:
        self._policy = policy
        self._rules = policy.rules
        self._menu = menu
        self._seat = seat
        self._street = street
        self._board = board
        self._ones = np.ones(policy.width(street))
        self._menus: dict[HandState, list[int]] = {}

    def grow(self, entrance: Entrance, held: Floats | None = None) -> ReplyTree:
        """Grow the tree after an entrance. `held` is 0 for the columns that never come there."""
        self._parents: list[int] = []
        self._coefficients: list[Floats] = []
        self._exits: list[Exit] = []
        self._add_sequence(-1, self._ones)
        self._visit(entrance, 0, self._ones if held is None else held)
        coefficients = np.array(self._coefficients, np.float32)
        return ReplyTree(tuple(self._parents), coefficients, self._exits)

    def _add_sequence(self, parent: int, followed: Floats) -> None:
        self._parents.append(parent)
        self._coefficients.append(np.zeros((3, len(followed))))
        self._coefficients[-1][FOLLOWED] = followed

    def _visit(self, here: Entrance, sequence: int, played: Floats) -> None:
        state = here.state
        if state.folded:
            self._coefficients[sequence][LEVEL] += heads_up_stake(self._rules, state) * played
        elif is_over(state) and self._street == RIVER:
            self._coefficients[sequence][STAKE] += heads_up_stake(self._rules, state) * played
        elif is_over(state) or state.street > self._street:
            self._exits.append(Exit(sequence, played, here))
        elif state.player == self._seat:
            self._choose(here, sequence, played)
        else:
            for action, row in self._rows(here).items():
                if (then := played * row).any():
                    self._visit(self._after(here, action, here.followed), sequence, then)

    def _rows(self, here: Entrance) -> dict[int, Floats]:
        return self._policy.rows(here.moves, self._street, self._board)

    def _after(self, here: Entrance, action: int, followed: bool) -> Entrance:
        return Entrance((*here.moves, action), after(self._rules, here.state, action), followed)

    def _choose(self, here: Entrance, parent: int, played: Floats) -> None:
        state = here.state
        rows = self._rows(here) if here.followed else {CALL: self._ones}
        if state not in self._menus:
            self._menus[state] = self._menu(state)
        actions = sorted({*self._menus[state], *(a for a, row in rows.items() if row.any())})
        first = len(self._parents)
        before = self._coefficients[parent][FOLLOWED]
        for action in actions:
            self._add_sequence(parent if action == actions[0] else -1, before * rows.get(action, 0))

        # A fold's loss is charged before the decision, and the other actions get it back. So the
        # fold itself pays 0, and needs no work on any board.
        given_up = heads_up_stake(self._rules, state) * played * (FOLD in actions)
        self._coefficients[parent][LEVEL] -= given_up
        for sequence, action in enumerate(actions, first):
            if action != FOLD:
                coefficients = self._coefficients[sequence]
                coefficients[LEVEL] += given_up
                followed = here.followed and bool(coefficients[FOLLOWED].any())
                self._visit(self._after(here, action, followed), sequence, played)
