"""A heads-up no-limit situation on the flop, turn or river."""

import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from counterplay.errors import CounterplayWarning
from counterplay.model.game import Game, Traits
from counterplay.model.rows import PartialProfile
from counterplay.model.storage import State
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.menus import SMALLER
from counterplay.poker.spots.quick_form import QuickForm, Recipe
from counterplay.poker.spots.spot_builder import SpotBuilder
from counterplay.poker.spots.spot_form import SpotForm
from counterplay.poker.spots.spot_keys import STREETS, check_keys, plain_data

_CATCHING = threading.RLock()


class Spot(Game):
    """A game made from the keys of a spot file, with two seats and a board."""

    _form: SpotForm

    def __init__(self, spec: Mapping[str, Any], name: str | None = None) -> None:
        keys = check_keys(spec)
        builder = SpotBuilder(keys)
        self.spec = plain_data(spec)
        now = len(keys.board) - 3
        if STREETS[now] not in self.spec and (past := self.spec.keys() & set(STREETS[:now])):
            message = f"The {min(past)} has sizes but is over, and the {STREETS[now]} has none."
            warnings.warn(message, CounterplayWarning, stacklevel=2)
        self.cards = builder.cards
        self.rules = builder.rules
        first = builder.first
        title = name or f"spot({name_cards(self.cards)})"
        form = SpotForm(title, self.spec, builder, builder.build())
        self.ranges = form.weights
        amounts = min(first.put_in), max(first.put_in) - min(first.put_in)
        traits = Traits(
            pot=builder.payouts.pot_worth(*(amount * builder.chip for amount in amounts)),
            algorithm="fresh-dcfr",
            smaller=SMALLER.format("narrower ranges"),
            player_names=("oop", "ip"),
            unit="prize money" if keys.icm else None,
        )
        super().__init__(title, form, traits, players=2)

    def __reduce__(self) -> tuple[object, ...]:
        return rebuilt, (self.spec, self.name, recipe_of(self._form))

    def _unmerged(self) -> Game:
        return self if self._form.unmerged is self._form else self._without_merging

    @cached_property
    def _without_merging(self) -> Game:
        return self._in_form(self._form.unmerged)

    def _in_form(self, form: SpotForm) -> "Spot":
        other = object.__new__(Spot)
        vars(other).update(vars(self), _form=form, spec=form.spec)
        for cached in ("_without_merging", "_quick"):
            vars(other).pop(cached, None)
        return other

    def _as_it_stands(self, max_histories: int | None) -> Game:
        """A quick result's game is the whole spot, wherever a user passes it on."""
        return Game._as_it_stands(self._as_whole(), max_histories)

    def _as_quick(self) -> "Spot":
        return self._quick

    @cached_property
    def _quick(self) -> "Spot":
        return self._made_quick(Recipe())

    def _made_quick(self, recipe: Recipe) -> "Spot":
        full = self._as_whole()._form
        return self._in_form(QuickForm(full, self.traits.pot or 0.0, recipe))

    def _for_rows(self, profile: PartialProfile) -> "Spot":
        if not isinstance(form := self._form, QuickForm):
            return self
        recipe = form.recipe_for(profile)
        return self if recipe.locked == form.recipe.locked else self._made_quick(recipe)

    def _as_whole(self) -> "Spot":
        return self._in_form(self._form.full) if isinstance(self._form, QuickForm) else self

    def _as_stored(self, form: str, arrays: State) -> Game:
        return self._made_quick(Recipe.stored_in(arrays)) if "draw" in arrays else self._as_whole()

    def check_line(self, line: str) -> None:
        """Refuse a line that the tree lacks. In it, `*` stands for any card."""
        self._form.check_line(line)

    def facts(self) -> dict[str, object]:
        """Give the hands, the size of the betting and the equities."""
        return self._form.summary()

    def lines(self) -> list[str]:
        """Every line to the end of the hand, with the cards left out."""
        return list(self._form.all_lines())


@contextmanager
def catching_remarks() -> Iterator[list[warnings.WarningMessage]]:
    """Collect the warnings of a spot. Catching them is global, so threads take turns."""
    with _CATCHING, warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", CounterplayWarning)
        yield remarks


def with_remarks(spec: Mapping[str, Any], name: str | None = None) -> tuple[Spot, list[str]]:
    """A spot, and its warnings as text."""
    with catching_remarks() as remarks:
        return Spot(spec, name), [str(remark.message) for remark in remarks]


def rebuilt(spec: Mapping[str, Any], name: str | None = None, recipe: Recipe | None = None) -> Spot:
    """Make a spot whose warnings have been given before; with a `recipe`, its quick form."""
    spot = with_remarks(spec, name)[0]
    return spot if recipe is None else spot._made_quick(recipe)


def recipe_of(form: SpotForm) -> Recipe | None:
    """Give what makes a form a quick one, if it is."""
    return form.recipe if isinstance(form, QuickForm) else None


def form_of(spot: Spot) -> SpotForm:
    """Give a spot's form, with its keys and its cards."""
    return spot._form
