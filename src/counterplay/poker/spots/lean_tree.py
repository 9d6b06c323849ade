"""The betting of a quick flop: all of the flop's, and one size at a time on the turn and river.

Later streets are there only to give the flop its values, which hardly depend on how many sizes they
have. Every line here is one of the spot's own tree, so locks and edits mean what they do there.
"""

import math
from collections.abc import Iterable

from counterplay.forms.public.nodes import Node
from counterplay.poker.hand_state import CALL, FLOP, HandState, called_pot
from counterplay.poker.line_words import is_card
from counterplay.poker.spots.spot_builder import Edit, Past, SpotBuilder

Moves = tuple[str, ...]  # a line without its cards

_USUAL_SIZE = 0.75  # of the pot
_MOST_RAISES = 2  # of a later street's bet
# Of the pot. The solution hardly makes a larger raise, but learning that takes half of the solve.
_LARGEST_RAISE = 5
_KEEP = "keep"  # an edit that keeps each move of a line, and then all actions
_ALL_ACTIONS = ""


class LeanBuilder(SpotBuilder):
    """Builds the lean tree of a spot whose whole tree has been built, and so checked."""

    def __init__(self, whole: SpotBuilder, locked: Iterable[Moves]) -> None:
        """`locked` are the lines of the later decisions that must stay as they are."""
        vars(self).update(vars(whole))
        self.has_cut = False  # whether a choice of sizes was narrowed
        # Taking away a check, a call or a fold binds a player as a lock does.
        bound = (line[:-1] for line in self.keys.remove if line[-1] in ("x", "c", "f"))
        opened = sum(not is_card(word) for word in self.notation.opening)
        lines = (line for line in (*locked, *bound) if len(line) >= opened)
        kept = (Edit(_KEEP, (*line, _ALL_ACTIONS)) for line in lines)
        self._past = self._past._replace(depth=opened, edits=(*self._past.edits, *kept))

    def build(self) -> Node:
        return self._grow()

    def _edited(self, state: HandState, actions: set[int], edit: Edit) -> set[int]:
        return actions if edit.key == _KEEP else super()._edited(state, actions, edit)

    def _actions(self, state: HandState, past: Past) -> set[int]:
        actions = super()._actions(state, past)
        needed = [edit.line[past.depth] for edit in past.edits if edit.key == _KEEP]
        raises = sorted(action for action in actions if action > CALL)
        if state.street == FLOP or _ALL_ACTIONS in needed or not raises:
            return actions

        pot = called_pot(self.rules, state)
        shares = {total: (total - state.faced) / pot for total in raises}
        usual = min(raises, key=lambda total: abs(math.log(shares[total] / _USUAL_SIZE)))
        is_rare = state.raises > _MOST_RAISES or (state.raises and shares[usual] > _LARGEST_RAISE)
        kept = actions.difference(raises)
        if not is_rare or not kept:
            kept.add(usual)
        kept |= {total for total in raises if any(self._means(w, state, total) for w in needed)}
        self.has_cut |= len(raises) > 1 and kept != actions
        return kept
