"""Grow a tree of bets as nodes, which the public form and the bots number."""

from collections.abc import Callable
from fractions import Fraction

from counterplay.errors import TooLargeError
from counterplay.forms.public.nodes import Choice, Deal, End, Node
from counterplay.poker.table.hand_line import PokerNotation
from counterplay.poker.table.hand_state import (
    RIVER,
    BettingRules,
    HandState,
    after,
    heads_up_stake,
    is_over,
    is_showdown,
)
from counterplay.poker.table.menus import Moves, Past
from counterplay.poker.table.sizes import MOST_RAISES

SHOWDOWN = "showdown"
SMALLER = (
    "Cut the bet and raise sizes, those of the last street first; or use {} or a shorter stack."
)
_MOST_STATES = 100_000


def grow(
    notation: PokerNotation,
    start: tuple[HandState, Past],
    dealt: int,
    moves: Moves,
    ending: Callable[[HandState], End],
    last_street: int = RIVER,
) -> tuple[Node, dict[tuple[HandState, Past], Choice]]:
    """Build the tree from `start`, and give its root and the node of every decision.

    The cards of the street `dealt` are out, and nobody acts after `last_street`. Equal states with
    equal pasts share one node.
    """
    found: dict[tuple[HandState, Past], Choice] = {}

    def node_of(state: HandState, past: Past, dealt: int) -> Node:
        if is_over(state) and not is_showdown(state):
            return ending(state)
        is_done = is_over(state) or state.street > last_street
        if dealt < (RIVER if is_done else state.street):
            return Deal(node_of(state, past, dealt + 1))
        if is_done:
            return ending(state)
        if (state, past) not in found:
            found[state, past] = decision(state, past)
        return found[state, past]

    def decision(state: HandState, past: Past) -> Choice:
        if state.raises > MOST_RAISES or len(found) > _MOST_STATES:
            raise TooLargeError(
                "The betting is too long or too wide. Use fewer or larger sizes, or a shorter "
                "stack."
            )
        actions = {
            notation.label(state, action): node_of(
                after(notation.rules, state, action), later, state.street
            )
            for action, later in moves(state, past).items()
        }
        return Choice(state.player, actions)

    return node_of(*start, dealt), found


def folder_of(state: HandState) -> int | None:
    """Give the one of two seats that has folded, if any."""
    return state.folded.bit_length() - 1 if state.folded else None


def even_end(rules: BettingRules, state: HandState, chip: Fraction | int = 1) -> End:
    """End a hand for chips alone. Half of the starting pot counts as each player's own."""
    amount = float(heads_up_stake(rules, state) * chip)
    if state.folded:
        return End(amount if folder_of(state) else -amount)
    return End(amount, SHOWDOWN)
