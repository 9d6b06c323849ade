"""A game as users hold it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from counterplay.model.form import Form
from counterplay.model.storage import State
from counterplay.specs import check_parameters, format_spec
from counterplay.text import html_table

if TYPE_CHECKING:
    from counterplay.model.rows import PartialProfile

MOST_PLAYERS = 60  # an audience is a bit mask in compiled rules


@dataclass(frozen=True)
class Traits:
    """What a game says of itself beyond its rules."""

    big_blind: float | None = None  # gives exploitability in mbb/g
    pot: float | None = None  # gives exploitability in per cent of the pot
    algorithm: str | None = None  # what `auto` means for a full traversal of it
    notes: tuple[str, ...] = ()  # for every result
    smaller: str = "Use a smaller variant of the game."  # advice when memory is short
    built_in: bool = False  # its name is enough to build it again
    unit: str | None = None  # of the payoffs, if not chips
    player_names: tuple[str, ...] = ()

    @property
    def scale(self) -> tuple[str, float]:
        """The game's own unit of exploitability, and how many of it one payoff unit is."""
        if self.pot:
            return "% of the pot", 100 / self.pot
        return ("mbb/g", 1000 / self.big_blind) if self.big_blind else ("payoff units", 1.0)


class Game:
    """A game that can be solved. Make one with `@counterplay.game` or `counterplay.load`."""

    _limit: int | None = None  # on the histories to list, if the user has set one

    def __init__(
        self, name: str, form: Form, traits: Traits | None = None, players: int | None = None
    ) -> None:
        self.name = name
        self.players = players or form.infosets.players
        self.traits = traits or Traits()
        self._form = form

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.players} players>"

    def _repr_html_(self) -> str:
        """It builds no form, which can take long."""
        rows = [("players", self.players), *getattr(self, "parameters", {}).items()]
        return html_table(self.name, (), dict(rows).items())

    @property
    def form(self) -> Form:
        """The game as data, for the engines. Its members are not part of the interface."""
        return self._form

    def _as_it_stands(self, max_histories: int | None) -> "Game":
        if max_histories in (None, self._limit):
            return self
        limited = object.__new__(type(self))
        vars(limited).update(vars(self), _limit=max_histories)
        return limited

    def _as_stored(self, form: str, arrays: State) -> "Game":
        return self

    def _with_identity(self, identity: str) -> "Game":
        return self

    def _for_rows(self, profile: "PartialProfile") -> "Game":
        return self

    def _as_whole(self) -> "Game":
        return self

    def _as_sampled(self) -> "Game":
        return self

    def _unmerged(self) -> "Game":
        return self


def as_it_stands(game: Game, max_histories: int | None = None) -> Game:
    """Give `game`, or a new one if its rules have changed. Old results keep the old one."""
    return game._as_it_stands(max_histories)


def limit_on_listing(game: Game) -> int | None:
    """Give the `max_histories` that a game was loaded with, if any."""
    return game._limit


def as_stored(game: Game, form: str, arrays: State) -> Game:
    """Give `game` in the form that a run file has it in, where it has a choice."""
    return game._as_stored(form, arrays)


def with_identity(game: Game, identity: str) -> Game:
    """Give the variant of `game` that a strategy is for, where a default has changed since."""
    return game._with_identity(identity)


def for_rows(game: Game, profile: "PartialProfile") -> Game:
    """Give the variant of `game` that a user's rows are for, where a default has changed since."""
    return game._for_rows(profile)


def as_whole(game: Game) -> Game:
    """Give `game` in a form with exact answers, if it has one too costly to be its usual."""
    return game._as_whole()


def as_sampled(game: Game) -> Game:
    """Give `game` in the form that samplers take, if that is not its usual one."""
    return game._as_sampled()


def unmerged(game: Game) -> Game:
    """The same game, in which no information set stands for another."""
    return game._unmerged()


def named_variant(
    title: str, given: Mapping[str, object], defaults: Mapping[str, object]
) -> tuple[str, dict[str, Any]]:
    """The name of a game with these parameters, and the parameters once they are checked."""
    checked = check_parameters(title, given, defaults)
    changed = {
        k: checked[k] for k in defaults if k in checked and repr(checked[k]) != repr(defaults[k])
    }
    return format_spec(title, changed), checked
