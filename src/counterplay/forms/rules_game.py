"""A game given by a rules function, which chooses its form when that is first needed.

Results keep their game, and their tables fit only its form. So a game that has exact answers never
changes its form. Whoever needs another asks for a *variant*, a new game of the same rules. Three
hooks of `Game` do that, which other modules reach through the functions beside that class:

    _as_it_stands   the rules have changed since they were listed, or the user sets another limit
    _as_whole       an exact answer is wanted of a game that is usually sampled
    _as_stored      a run file has its tables in one particular form
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from counterplay.errors import CounterplayError, TooLargeError
from counterplay.forms.choice import form_for
from counterplay.forms.listed.builder import MAX_HISTORIES
from counterplay.forms.listed.listed_form import ListedForm
from counterplay.forms.native_form import NativeForm
from counterplay.forms.public.public_form import PublicForm
from counterplay.forms.public.public_tree import PublicTree
from counterplay.model.form import Form
from counterplay.model.game import MOST_PLAYERS, Game, Traits, named_variant
from counterplay.model.line_notation import Notation
from counterplay.model.storage import State
from counterplay.rules import shipping
from counterplay.rules.function import Rules, RulesFunction, Witness
from counterplay.rules.helpers import forget_labels, is_ours
from counterplay.specs import defaults_of, whole_number

_NO_LIMIT_CHOSEN = 0  # a variant's form owes nothing to a limit, so any that a user sets is news
_ONLY_A_GRAPH = 1  # a limit under which nothing is listed
_REBUILT = ("_rules", "_witness", "_successor")  # so they need not travel to another process


@dataclass(frozen=True)
class Definition:
    """What the decorators say of a game. All its variants share this."""

    function: RulesFunction
    players: int
    native: bool
    check: Callable[..., None] | None
    traits: Traits
    public: Callable[..., PublicTree] | None = None  # the same game in the faster form
    on_request: Callable[..., PublicTree] | None = None  # and for sizes that are better sampled
    notation: Notation | None = None  # if the public form names decisions otherwise than the rules


class RulesGame(Game):
    """A game given by a rules function. Call it with parameters to get a variant."""

    _limit: int
    _witness: Witness | None = None  # tells whether the rules have changed since the form was built
    _successor: "RulesGame | None" = None  # the game that they are now, if they have

    def __init__(self, definition: Definition, given: Mapping[str, object]) -> None:
        self._definition = definition
        self.traits = definition.traits
        self._chosen: Form | None = None
        self._limit = MAX_HISTORIES
        self.__doc__ = definition.function.__doc__
        title = definition.function.__name__
        defaults = defaults_of(definition.function, skip=1)
        if defaults.get("players") is inspect.Parameter.empty:
            defaults["players"] = definition.players
        self.name, self._given = named_variant(title, given, defaults)
        self.parameters = defaults | self._given
        players = self.parameters.get("players", definition.players)
        if definition.check is not None and not self._missing():  # its limits are the narrower
            definition.check(**self.parameters)
        self.players = whole_number(f"{title}: players", players, 1, MOST_PLAYERS)

    def __call__(self, /, *positional: object, **parameters: object) -> "RulesGame":
        if positional:
            raise CounterplayError(f"Give the parameters of {self.name} by name.")
        return RulesGame(self._definition, self._given | parameters)

    def __getstate__(self) -> bytes:
        kept = {key: value for key, value in vars(self).items() if key not in _REBUILT}
        return shipping.pack(kept, self._definition.function)

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(shipping.unpack(state))

    def _missing(self) -> list[str]:
        return [key for key, value in self.parameters.items() if value is inspect.Parameter.empty]

    @cached_property
    def _rules(self) -> Rules:
        if missing := self._missing():
            raise CounterplayError(f"{self.name} needs a value for {', '.join(missing)}.")
        return Rules(
            self.name,
            self.players,
            self._definition.function,
            self.parameters,
            self._definition.native,
        )

    @property
    def form(self) -> Form:
        if self._chosen is None:
            self._settle_on(self._choose())
        assert self._chosen is not None
        return self._chosen

    def _choose(self) -> Form:
        """Find the best form under this game's limit on histories."""
        if self._definition.public is None:
            return form_for(self._rules, self._limit or _ONLY_A_GRAPH)
        try:
            return self._public_form(self._definition.public)
        except TooLargeError as error:
            return NativeForm(self._rules, str(error))

    def _public_form(self, build: Callable[..., PublicTree]) -> Form:
        return PublicForm(self.name, partial(build, **self.parameters), self._rules)

    def _settle_on(self, form: Form) -> None:
        """Take a form, and note what a user's rules are like now. A built-in's never change."""
        if not self.traits.built_in:
            # Finding the facts may play the rules, and so change a counter or a cache that they
            # keep. That must be over first, or it would look like a change to the rules.
            form.facts  # noqa: B018
            self._witness = Witness(self._rules)
        self._chosen = form

    def _fresh_copy(self) -> "RulesGame":
        """Make the same game again, without a form."""
        return RulesGame(self._definition, self._given)

    def _variant(self, choose: Callable[["RulesGame"], Form]) -> "RulesGame":
        """Make the same game again, in the form that `choose` builds for it."""
        variant = self._fresh_copy()
        variant._limit = _NO_LIMIT_CHOSEN
        variant._settle_on(choose(variant))
        return variant

    def _as_it_stands(self, max_histories: int | None) -> "RulesGame":
        """Give the game that the rules describe now, under a new limit if there is one.

        In a notebook, a global that the rules read may change between two solves.
        """
        if self._successor is None and self._witness and not self._witness.unchanged():
            forget_labels()
            self._successor = self._fresh_copy()
            self._successor._limit = self._limit
        if self._successor is not None:
            self._successor = self._successor._as_it_stands(max_histories)
            return self._successor
        if max_histories is None or (self._chosen and max_histories == self._limit):
            return self
        return self._under_limit(max_histories)

    def _under_limit(self, max_histories: int) -> "RulesGame":
        """Choose a form anew: for this game if it has none, or is now to be listed at last."""
        was_out_of_reach = self._chosen is not None and not self._chosen.evaluator.exact
        in_place = self._chosen is None or (was_out_of_reach and max_histories > self._limit)
        game = self if in_place else self._fresh_copy()
        earlier_limit = game._limit
        game._limit = max_histories
        try:
            game._settle_on(game._choose())
        except CounterplayError:
            game._limit = earlier_limit
            raise
        return game

    def _as_whole(self) -> "RulesGame":
        """Give the game in its public form, if it has one that is built only on request."""
        build = self._definition.on_request
        if build is None or self.form.evaluator.exact:
            return self
        try:
            return self._variant(lambda game: game._public_form(build))
        except TooLargeError:
            return self

    def _as_stored(self, form: str, arrays: State) -> "RulesGame":
        """Give the game in the form of a run file, whatever would be chosen for it now."""
        if form == NativeForm.STORED_AS:
            if isinstance(self._chosen, NativeForm):
                return self
            why = f"{self.name} was too large to list."
            return self._variant(lambda game: NativeForm(game._rules, why))
        if self._definition.public is not None:  # its only other form is the public one
            return self._as_whole()
        if self._chosen is not None and self._chosen.kind == form:
            return self
        limit = _ONLY_A_GRAPH
        if form == ListedForm.kind:  # perhaps under a raised limit, which the stored tree shows
            limit = max(len(arrays.get("tree_actor", ())), MAX_HISTORIES)
        may_be_public = form == PublicForm.kind
        return self._variant(lambda game: form_for(game._rules, limit, freely=may_be_public))


def rules_to_play(game: Game) -> Rules:
    """A game's own rules come without building its form."""
    return game._rules if isinstance(game, RulesGame) else game.form.as_rules()


def notation_of(game: Game) -> Notation | None:
    """Give the notation of a game that names decisions by hand and line, and builds no form."""
    return game._definition.notation if isinstance(game, RulesGame) else game.form.lines


def with_public_form(
    build: Callable[..., PublicTree],
    on_request: Callable[..., PublicTree] | None = None,
    notation: Notation | None = None,
) -> Callable[[RulesGame], RulesGame]:
    """Give a game of rules a public form too, which `build` makes from its parameters.

    A game that deals new hands on the way gives a `notation`: its names hold only the latest hand.
    """
    return lambda game: RulesGame(
        replace(game._definition, public=build, on_request=on_request, notation=notation), {}
    )


def game(
    *bare: object,
    players: int = 2,
    native: bool = False,
    big_blind: float | None = None,
    algorithm: str | None = None,
    check: Callable[..., None] | None = None,
) -> Callable[[RulesFunction], RulesGame]:
    """Make a game of a rules function, which takes a `Table` and returns each player's payoff.

    Its further parameters are the game's, and one called `players` sets the number of players.

    Args:
        native: The function keeps to Numba's subset, so that without keys it is sampled fast.
        big_blind: The size of the big blind, for exploitability in mbb/g.
        algorithm: The full traversal that `auto` should use.
        check: Called with the parameters, to raise `CounterplayError` for bad ones.
    """
    if bare:
        raise CounterplayError("Write the decorator with brackets: @game(players=2).")
    if big_blind is not None and not big_blind > 0:
        raise CounterplayError(f"big_blind must be positive, not {big_blind!r}.")

    def define(function: RulesFunction) -> RulesGame:
        if not (callable(function) and hasattr(function, "__name__")):
            raise CounterplayError(f"@game goes above a function, and {function!r} is not one.")
        traits = Traits(big_blind, algorithm=algorithm, built_in=is_ours(function))
        return RulesGame(Definition(function, players, native, check, traits), {})

    return define
