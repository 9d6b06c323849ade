"""A game that is made from the keys of a spot file."""

import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from counterplay.errors import CounterplayError, CounterplayWarning, TooLargeError
from counterplay.model.form import Form
from counterplay.model.game import Game
from counterplay.model.rows import PartialProfile
from counterplay.model.storage import State
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.exact.quick_form import QuickForm, Recipe
from counterplay.poker.exact.spot_form import OR_SAMPLE, THREE_WAY, SpotForm
from counterplay.poker.poker_form import PokerForm
from counterplay.poker.reading.lock_rows import lines_of
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.key_values import catching_remarks
from counterplay.poker.table.poker_table import PokerTable


class Spot(Game):
    """No-limit hold'em for two to nine seats, from any street."""

    _form: PokerForm

    def __init__(self, form: PokerForm) -> None:
        self.spec = form.table.spec
        self.cards = form.table.cards
        self.ranges = form.table.ranges
        super().__init__(form.name, form, form.traits, len(form.table.names))

    def __reduce__(self) -> tuple[object, ...]:
        return Spot, (self._form,)

    @property
    def form(self) -> PokerForm:
        return self._form

    def _in_form(self, form: Form) -> "Spot":
        assert isinstance(form, PokerForm)
        return self if form is self._form else Spot(form)

    def _unmerged(self) -> Game:
        return self._without_merging

    @cached_property
    def _without_merging(self) -> Game:
        return self._in_form(self._form.unmerged)

    def _as_it_stands(self, max_histories: int | None) -> Game:
        """A quick result's game is the whole spot, wherever a user passes it on."""
        return Game._as_it_stands(self._as_whole(), max_histories)

    def _for_rows(self, profile: PartialProfile) -> Game:
        """Rows that name a street in place of its card are for buckets, and name their kind."""
        spot = self
        if self._form.kind == THREE_WAY and not self._form.approximation:
            lines = lines_of(profile, self.players)
            if any(set(line) & set(STREETS) for line in lines):
                spot = self._as_sampled()
        return spot._in_form(spot._form.for_rows(profile))

    def _as_whole(self) -> Game:
        return self._in_form(self._form.full)

    def _as_sampled(self) -> "Spot":
        """Two seats are sampled on their public tree, and three with lanes and buckets."""
        return self._with_lanes if self._form.kind == THREE_WAY else self

    @cached_property
    def _with_lanes(self) -> "Spot":
        return Spot(_seated_form(self.name, self._form.table))

    def _exact_form(self) -> SpotForm:
        form = self._form.full
        return form if isinstance(form, SpotForm) else SpotForm(self.name, form.table)

    def _as_stored(self, form: str, arrays: State) -> Game:
        if "draw" in arrays:
            return _quick(self, Recipe.stored_in(arrays))
        if form == THREE_WAY and self._form.table.can_be_exact:
            return self._in_form(self._exact_form())
        spot = self._as_sampled() if form == "seated" else self
        return spot._in_form(spot._form.full.as_stored(arrays))

    def _with_identity(self, identity: str) -> Game:
        if self._form.facts.identity == identity:
            return self
        sampled = self._as_sampled()
        return sampled._in_form(sampled._form.with_identity(identity))

    @cached_property
    def _usual_quick(self) -> "Spot":
        return _quick(self, Recipe())

    def check_line(self, line: str) -> None:
        """Refuse a line that the tree lacks. In it, `*` stands for any card."""
        self._form.table.check_line(line)

    def facts(self) -> dict[str, object]:
        """Give the seats, their hands, the size of the betting and the equities."""
        return self._form.summary()

    def lines(self) -> list[str]:
        """Every line as far as real hands play it, with the cards left out."""
        return list(self._form.all_lines())


def new_spot(spec: Mapping[str, Any], name: str | None = None) -> Spot:
    """Make a spot in the form that suits its table: exact, or else sampled."""
    table = PokerTable(spec)
    form: PokerForm
    if table.is_heads_up_spot:
        form = SpotForm(name or f"spot({name_cards(table.cards)})", table)
    else:
        form = _multiway_form(name or f"spot({' '.join(table.names)})", table)
    for remark in table.remarks():
        warnings.warn(remark, CounterplayWarning, stacklevel=3)
    return Spot(form)


def _multiway_form(name: str, table: PokerTable) -> PokerForm:
    if not table.can_be_exact or len(table.cards) < 4:
        return _seated_form(name, table)
    try:
        return SpotForm(name, table)
    except TooLargeError as error:  # it can still be sampled, by someone who asks for that
        return _seated_form(name, table, f"{error}{OR_SAMPLE}")


def _seated_form(name: str, table: PokerTable, not_by_default: str = "") -> PokerForm:
    # Imported here, so that an exact spot does not wait for the lanes to load.
    from counterplay.poker.sampled.seated_form import SeatedForm

    return SeatedForm(name, table, not_by_default)


def spot_again(spec: Mapping[str, Any], name: str | None = None) -> Spot:
    """Make a spot whose warnings have been given before."""
    with catching_remarks():
        return new_spot(spec, name)


def as_quick(game: Game) -> Spot:
    """Give a flop spot in the form in which a few run-outs stand for all."""
    return game._usual_quick if isinstance(game, Spot) else _quick(game, Recipe())


def _quick(game: Game, recipe: Recipe) -> Spot:
    if not isinstance(game, Spot) or not game.form.table.can_be_exact:
        raise CounterplayError(
            f"--quick is for hold'em spots of two or three seats on the flop, and {game.name} is "
            "not one."
        )
    if not game.form.can_be_quick:
        raise CounterplayError(
            f"--quick is for decisions on the flop, and {game.name} has none. Solve it without."
        )
    return Spot(QuickForm(game._exact_form(), recipe))
