"""One round of no-limit poker with one card each."""

import numpy as np

from counterplay.forms.public.matrices import Board, MatrixChance
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.rules_game import game, with_public_form
from counterplay.games.whole_raises import (
    WholeRaiseNotation,
    action_for,
    betting_tree,
    legal_options,
    names,
    small_rules,
    won_by_fold,
)
from counterplay.poker.table.hand_state import after, first_state, is_over
from counterplay.rules.table import Table
from counterplay.specs import whole_number


def check(stack: int, cards: int) -> None:
    """Refuse parameters that make no game, or too large a one."""
    whole_number("nolimit: stack", stack, 3, 60)
    whole_number("nolimit: cards", cards, 1, 1000)


def public_form(stack: int, cards: int) -> PublicTree:
    """The same game, solved with a vector over cards."""
    deck = np.arange(1, cards + 1)
    board = Board([deck.tolist()] * 2, payoffs={"showdown": np.sign(np.subtract.outer(deck, deck))})
    rules = small_rules(stack, streets=1)
    chance = MatrixChance(board, notation=WholeRaiseNotation(rules))
    return PublicTree(f"nolimit(stack={stack})", betting_tree(rules), chance)


@with_public_form(public_form)
@game(players=2, native=True, big_blind=2, algorithm="dcfr+", check=check)
def nolimit(table: Table, stack: int = 30, cards: int = 5) -> tuple[int, int]:
    """One round of no-limit poker: one card each, blinds of 1 and 2, every whole raise."""
    first = table.chance(range(1, cards + 1), seen_by=0)
    second = table.chance(range(1, cards + 1), seen_by=1)

    rules = small_rules(stack, 1)
    state = first_state(rules)
    while not is_over(state):
        table.state((first, second, state))
        legal = legal_options(rules, state)
        option = table.choose(state.player, range(stack + 1), legal=legal, labels=names(stack))
        state = after(rules, state, action_for(state, option))
    if state.folded:
        return won_by_fold(state), -won_by_fold(state)
    net = state.earlier if first > second else -state.earlier if first < second else 0
    return net, -net
