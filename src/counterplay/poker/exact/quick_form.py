"""The form of a quick flop: few sizes after the flop, on a few run-outs that stand for all.

Only the flop's strategy is of use. The later boards are there to give it values, so users never
see their rows: a turn is solved with all its cards and sizes when it is asked for.
"""

from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, NoReturn

import numpy as np
from pydantic import TypeAdapter

from counterplay.errors import CounterplayError
from counterplay.forms.public.nodes import Node
from counterplay.forms.public.public_tree import PublicTree
from counterplay.model.form import Approximation
from counterplay.model.infosets import Infosets
from counterplay.model.locks import Locks
from counterplay.model.rows import PartialProfile
from counterplay.model.storage import Arrays, State, pack_json, unpack_json
from counterplay.poker.cards.symmetry import symmetries_of
from counterplay.poker.exact.boards import CardChance
from counterplay.poker.exact.kept_streets import EarlyInfosets
from counterplay.poker.exact.lean_tree import LeanMenus, Words
from counterplay.poker.exact.runout_draw import Draw, checked_draw, draw_runouts
from counterplay.poker.exact.spot_form import SpotForm
from counterplay.poker.reading.lock_rows import lines_of
from counterplay.poker.table.line_words import ANY_CARD, is_card

_LEAST_ITERATIONS = 60  # with short stacks the target is met before the flop's play has settled
# The target as a share of the pot, by the hands in both ranges. In narrow ranges a hand's value
# settles later, and an iteration is cheap.
_HANDS, _TARGETS = (300, 500), (0.0015, 0.005)
# A hand's value is off by what later betting adds, so by more with more behind, and where sizes are
# left out. These shares of the pot and of the stack cover the errors in docs/performance.md.
_ERROR_OF_POT = 0.04
_ERROR_OF_STACK = 0.003
_ERROR_OF_CUT_SIZES = 0.03
_ERROR_OF_THREE_SEATS = 0.03  # whose equity is not corrected
_ERROR_OF_FORMAT_3 = 3  # as a factor; its draws were not balanced
_JUDGE_IT = " To judge it exactly, use `show RUN --flop-gap`, or counterplay.flop_gap(result)."


class Recipe(NamedTuple):
    """What a quick form is made of, beside its spot."""

    draw: Draw | None = None  # by default, a new one
    # The later decisions that the lean tree keeps whole. None keeps all sizes, as format 3 did.
    locked: tuple[Words, ...] | None = ()

    @classmethod
    def stored_in(cls, arrays: State) -> "Recipe":
        """Read what `QuickForm.store` has written."""
        locked = None
        if "lean" in arrays:
            locked = TypeAdapter(tuple[Words, ...]).validate_python(unpack_json(arrays["lean"]))
        return cls(checked_draw(np.asarray(arrays["draw"])), locked)


class QuickForm(SpotForm):
    """A flop spot on drawn run-outs. `full` is the form with all cards and sizes."""

    def __init__(self, full: SpotForm, recipe: Recipe) -> None:
        table = full.table
        lean = LeanMenus(table, recipe.locked or ())
        self._full = full
        self._lean = None if recipe.locked is None else lean
        super().__init__(full.name, table)

        pot = self.traits.pot or 0.0
        depth = float(sorted(table.stacks)[-2] / (Fraction(table.rules.pot) * table.chip))
        if (draw := recipe.draw) is None:
            group = symmetries_of(table.cards, table.ranges, table.keys.merge_suits)
            draw = draw_runouts(table.cards, table.ranges, group, depth)
        self.draw = draw
        self.recipe = recipe._replace(draw=draw)

        share = _ERROR_OF_POT + _ERROR_OF_STACK * depth + _ERROR_OF_CUT_SIZES * lean.has_cut
        share += 0 if table.is_heads_up_spot else _ERROR_OF_THREE_SEATS
        share *= _ERROR_OF_FORMAT_3 if recipe.locked is None else 1
        target = float(np.interp(np.count_nonzero(table.ranges), _HANDS, _TARGETS))
        self.approximation = Approximation(target * pot, _LEAST_ITERATIONS, share * pot)
        judge_it = _JUDGE_IT if table.is_heads_up_spot else ""
        self._refusal = (
            f"A quick run of {self.name} has a strategy for the flop alone, and this needs one "
            f"for all cards.{judge_it}"
        )
        sizes = ", with one size at a time after the flop" if lean.has_cut else ""
        self.notes = (
            f"This is a quick run, on {len(self.draw)} run-outs that stand for all{sizes}. Its "
            "exploitability is not measured; the target is for those run-outs alone. At the usual "
            f"target a hand's value may be off by {share * pot:.3g} ({share:.1%} of the pot; an "
            "estimate, not a bound), and most by far less. It has rows for the flop, and solves a "
            f"turn when a line asks for it.{judge_it}",
        )

    def __reduce__(self) -> tuple[object, ...]:
        return QuickForm, (self._full, self.recipe)

    def _check(self) -> None:
        """The full form has been checked."""
        self.betting  # noqa: B018

    @cached_property
    def root(self) -> Node:
        return self._grow(self._lean.start, self._lean.moves) if self._lean else self._full.root

    @property
    def full(self) -> SpotForm:
        return self._full

    def for_rows(self, profile: PartialProfile) -> "QuickForm":
        locked = set()
        for words in lines_of(profile, len(self.table.names)):
            with suppress(CounterplayError):  # placing the row will say what is wrong with it
                line = [*self.lines.opening, *self.lines.words(" ".join(words))]
                if ANY_CARD in line:
                    locked.add(tuple(word for word in line if not is_card(word)))
        recipe = self.recipe._replace(locked=tuple(sorted(locked)))
        return self if recipe.locked == self.recipe.locked else QuickForm(self._full, recipe)

    @cached_property
    def cards(self) -> CardChance:
        """The flop and the drawn boards, and the hands on each."""
        cards = self._chance(self.draw)
        if self.recipe.locked is not None:  # the lean tree does not show all of the menus
            cards.identity = [cards.identity, self.full.betting.digest]
        return cards

    def _tree(self) -> PublicTree:
        tree = super()._tree()
        tree.infosets = EarlyInfosets(tree.betting, tree.chance, 1, self._refusal)
        return tree

    @cached_property
    def unmerged(self) -> "QuickForm":
        if not self.cards.merged:
            return self
        return QuickForm(self.full.unmerged, self.recipe._replace(draw=None))

    def placed(self, infosets: Infosets, profile: PartialProfile) -> Locks:
        self._refuse_later_cards(profile)
        return super().placed(infosets, profile)

    def can_lock(self, profile: PartialProfile) -> bool:
        self._refuse_later_cards(profile)
        return super().can_lock(profile)

    def _refuse_later_cards(self, profile: PartialProfile) -> None:
        for line in lines_of(profile, len(self.table.names)):
            if any(is_card(word) and word != ANY_CARD for word in line):
                raise CounterplayError(
                    f"A lock after {' '.join(line)!r} names a turn or river, and in a quick run "
                    "one card stands for many. Write * for any card in a table for --lock, or "
                    "solve without --quick."
                )

    def store(self) -> tuple[dict[str, object], Arrays]:
        lean = {} if self.recipe.locked is None else {"lean": pack_json(self.recipe.locked)}
        return super().store()[0], {"draw": self.draw} | lean

    def as_tree(self, max_histories: int | None = None) -> NoReturn:
        self.as_rules()

    def as_rules(self) -> NoReturn:
        raise CounterplayError(self._refusal)
