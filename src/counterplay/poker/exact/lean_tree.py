"""The betting of a quick flop: all of the flop's, and one size at a time on the turn and river.

Later streets are there only to give the flop its values, which hardly depend on how many sizes they
have. Every line here is one of the spot's own tree, so locks and edits mean what they do there.
"""

import math
from collections.abc import Iterable

from counterplay.poker.table.edits import KEEP, Edit
from counterplay.poker.table.hand_state import CALL, FLOP, HandState, called_pot
from counterplay.poker.table.menus import Past
from counterplay.poker.table.poker_table import PokerTable

Words = tuple[str, ...]  # a line without its cards
_USUAL_SIZE = 0.75  # of the pot
_MOST_RAISES = 2  # of a later street's bet
# Of the pot. The solution hardly makes a larger raise, but learning that takes half of the solve.
_LARGEST_RAISE = 5
_ALL_ACTIONS = ""


class LeanMenus:
    """Narrows the menus of a table whose whole tree has been built, and so checked."""

    def __init__(self, table: PokerTable, locked: Iterable[Words]) -> None:
        """`locked` are the lines of the later decisions that must stay as they are."""
        self._menus = table.menus
        self.has_cut = False  # whether a choice of sizes was narrowed
        # Taking away a check, a call or a fold binds a player as a lock does.
        bound = (line[:-1] for line in table.keys.remove if line[-1] in ("x", "c", "f"))
        opened = len(table.opening.actions)
        lines = (line for line in (*locked, *bound) if len(line) >= opened)
        kept = (Edit(KEEP, (*line, _ALL_ACTIONS)) for line in lines)
        state, past = table.start
        self.start = state, past._replace(depth=opened, edits=(*past.edits, *kept))

    def moves(self, state: HandState, past: Past) -> dict[int, Past]:
        """Give the actions that are left, each with the past after it."""
        actions = sorted(self._actions(state, past))
        return {action: self._menus.remember(state, past, action) for action in actions}

    def _actions(self, state: HandState, past: Past) -> set[int]:
        actions = set(self._menus.actions(state, past))
        needed = [edit.line[past.depth] for edit in past.edits if edit.key == KEEP]
        raises = sorted(action for action in actions if action > CALL)
        if state.street == FLOP or _ALL_ACTIONS in needed or not raises:
            return actions

        pot = called_pot(self._menus.rules, state)
        shares = {total: (total - state.faced) / pot for total in raises}
        usual = min(raises, key=lambda total: abs(math.log(shares[total] / _USUAL_SIZE)))
        is_rare = state.raises > _MOST_RAISES or (state.raises and shares[usual] > _LARGEST_RAISE)
        kept = actions.difference(raises)
        if not is_rare or not kept:
            kept.add(usual)
        means = self._menus.edits.means
        kept |= {total for total in raises if any(means(w, state, total) for w in needed)}
        self.has_cut |= len(raises) > 1 and kept != actions
        return kept
