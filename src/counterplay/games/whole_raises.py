"""No-limit betting with blinds of 1 and 2, in which every whole raise is an option."""

from dataclasses import dataclass
from functools import cache

from counterplay.forms.public.nodes import Choice, Deal, End, Node
from counterplay.poker.table import hand_state
from counterplay.poker.table.hand_line import PokerNotation
from counterplay.poker.table.hand_state import (
    BettingRules,
    HandState,
    after,
    can_raise,
    faces_bet,
    first_state,
    heads_up,
    is_over,
    raise_bounds,
)
from counterplay.poker.table.line_words import HAND_TOTAL
from counterplay.rules.helpers import helper, labeller

FOLD, CHECK, CALL = 0, 1, 2  # any larger option is the total to raise to, over all streets


@helper
def small_rules(stack: int, streets: int) -> BettingRules:
    """Seat two players for this many streets."""
    return heads_up(stack, 0, 2, False, hand_state.OVER - streets)


@helper
def legal_options(rules: BettingRules, state: HandState) -> int:
    """Give the legal options as a bit mask."""
    passive = 1 << FOLD | 1 << CALL if faces_bet(state) else 1 << CHECK
    if not can_raise(rules, state):
        return passive
    least, most = raise_bounds(rules, state)
    return passive | ((2 << most) - (1 << least)) << state.earlier


@helper
def action_for(state: HandState, option: int) -> int:
    """Give the action that an option stands for."""
    if option == FOLD:
        return hand_state.FOLD
    return option - state.earlier if option > CALL else hand_state.CALL


@helper
def won_by_fold(state: HandState) -> int:
    """Give what player 0 wins, once somebody has folded."""
    return -state.put_in[0] if state.folded & 1 else state.put_in[1]


@labeller
def names(stack: int) -> list[str]:
    """Name every option."""
    return ["fold", "check", "call", *(f"r{total}" for total in range(CALL + 1, stack + 1))]


@dataclass(frozen=True)
class WholeRaiseNotation(PokerNotation):
    """The labels of `names`: moves in words, and totals over all streets."""

    def label(self, state: HandState, action: int) -> str:
        """Print an action."""
        if action > hand_state.CALL:
            return f"r{state.earlier + action}"
        return "fold" if action == hand_state.FOLD else "call" if faces_bet(state) else "check"

    def action_of(self, state: HandState, word: str) -> int | None:
        """Read an amount as a total over all streets."""
        if not word[1:].isdecimal():
            return super().action_of(state, word)
        action = super().action_of(state, HAND_TOTAL + word[1:])
        return action if word[0] == HAND_TOTAL or (action or 0) > hand_state.CALL else None


def betting_tree(rules: BettingRules) -> Node:
    """Build the tree with every option."""
    labels = names(rules.stacks[0])

    @cache
    def node(state: HandState, dealt: int) -> Node:
        if state.folded:
            return End(won_by_fold(state))
        if dealt < min(state.street, hand_state.RIVER):
            return Deal(node(state, dealt + 1))
        if is_over(state):
            return End(state.earlier, "showdown")
        legal = legal_options(rules, state)
        actions = {
            # Nothing depends on the number of raises, and without it more nodes are shared.
            label: node(after(rules, state, action_for(state, option))._replace(raises=0), dealt)
            for option, label in enumerate(labels)
            if legal >> option & 1
        }
        return Choice(state.player, actions)

    return node(first_state(rules), rules.first_street)
