"""A game as data: its information sets, its sizes, how it is stored, and what it can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, NoReturn, Protocol

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.evaluator import Estimator, Evaluator, OutOfReach
from counterplay.model.infosets import InformationSet, Infosets
from counterplay.model.line_notation import Notation
from counterplay.model.locks import Locks
from counterplay.model.names import START, unspell
from counterplay.model.position import HandNames, Position
from counterplay.model.rows import PartialProfile, check_rows
from counterplay.model.storage import Arrays, CellTable
from counterplay.model.view_arrays import ViewSource, views_by_name
from counterplay.text import format_seconds

if TYPE_CHECKING:
    from counterplay.forms.listed.tree import Tree
    from counterplay.rules.function import Rules

# Whether every play was compared with what the keys of `table.state` make of it. None without keys.
KeysChecked = Literal["proved", "sampled"] | None


class Facts(Protocol):
    """What is known of a game in every form."""

    @property
    def identity(self) -> str:
        """A digest that differs if the game does. Run files are checked by it."""

    @property
    def constant_sum(self) -> bool:
        """Whether every play pays the same total."""

    @property
    def payoff_range(self) -> float:
        """The most by which two payoffs of one player differ."""


class Whole(Facts, Protocol):
    """What is known once every play is."""

    @property
    def infosets(self) -> Infosets:
        """All information sets."""

    @property
    def histories(self) -> int:
        """The number of nodes of the game's tree."""

    @property
    def terminal_count(self) -> int:
        """The number of plays."""

    @property
    def deals(self) -> int:
        """The most ways in which chance can go, for fixed moves of the players."""

    @property
    def payoff_bounds(self) -> tuple[Floats, Floats]:
        """Each player's lowest and highest payoff."""

    @property
    def payoff_step(self) -> float:
        """The least difference between two payoffs of one player."""


class Approximation(NamedTuple):
    """What is known of a form that only stands in for its game, so that its answers are rough."""

    target: float  # the usual one, for its own exploitability
    least_iterations: int  # of a run that has no limits of its own
    values_error: float  # about how far a value may be off, also that of one hand


class Trust(NamedTuple):
    """How far the values of a form that is solved with buckets can be trusted."""

    confirmed: float  # the share of later play whose values have been checked without buckets
    values_error: float  # how far a value there may be off


class Reading(NamedTuple):
    """What is known of one information set under a strategy."""

    reach: float | None = None
    values: Floats | None = None  # of the actions, given that play arrives
    equity: float | None = None


class Reader:
    """One strategy, in its form's own terms. This plain one knows only the names."""

    def __init__(self, game: str, infosets: Infosets, cells: CellTable) -> None:
        self.game = game
        self.infosets = infosets
        self.cells = cells
        self.locks: Locks | None = None  # under which it was solved

    @property
    def strategy(self) -> Floats:
        """The probability of every cell."""
        return np.asanyarray(self.cells)

    def reading(self, infoset: int) -> Reading:
        """Give what is known of one information set."""
        return Reading()

    def named(self, player: int, line: str = "", board: str = "") -> Iterator[tuple[str, int]]:
        """Give a player's information sets by name and number; with a line, those from there on."""
        return self._no_lines() if line or board else self.infosets.named(player)

    def position(self, line: str, board: str) -> Position:
        """Give what happens after a line, in a game that has lines."""
        self._no_lines()

    def solved_on_request(self, player: int, name: str) -> dict[str, float] | None:
        """Give the row of an information set that the table lacks, if it can be worked out."""
        return None

    def _no_lines(self) -> NoReturn:
        raise CounterplayError(
            f"{self.game} has no lines to select. Look information sets up by name."
        )


class Form(ABC):
    """A form needs a `kind`, an `evaluator`, and `whole` or else `facts`. The rest has defaults."""

    kind: str  # the registry finds engines by it
    name: str  # of the game
    why = "It was given in this form."  # and not in another
    notes: tuple[str, ...] = ()  # for every result
    keys_checked: KeysChecked = None
    patience: float | None = None  # the seconds that a run without limits gets, if it is slow
    rules: "Rules | None" = None  # the function that plays the game, if it has one
    approximation: Approximation | None = None  # if its exploitability is not the game's
    forgets: str | None = None  # where a player forgets something, if that stops a solve

    @property
    @abstractmethod
    def evaluator(self) -> Evaluator:
        """What computes values and best responses, or says why there are none."""

    @property
    def estimator(self) -> Estimator | None:
        """What measures by random deals, if there is no exact evaluator."""
        return None

    @property
    def has_target(self) -> bool:
        """Whether a run can be measured against a target."""
        return self.evaluator.exact or self.estimator is not None

    @property
    def whole(self) -> Whole:
        """What is known of all plays. A game that is only sampled refuses."""
        OutOfReach(self.evaluator.why_not).refuse()

    @property
    def facts(self) -> Facts:
        """What is known in any case."""
        return self.whole

    @property
    def infosets(self) -> Infosets:
        """All information sets."""
        return self.whole.infosets

    @property
    def lines(self) -> Notation | None:
        """How its lines are written, if its moves are public. Its reader then gives positions."""
        return None

    @property
    def hand_names(self) -> HandNames:
        """How the hands of such a game are written."""
        return HandNames()

    def as_tree(self, max_histories: int | None = None) -> "Tree":
        """List every history, in the forms that can. `max_histories` raises the usual limit."""
        OutOfReach(self.evaluator.why_not or f"{self.name} cannot be listed.").refuse()

    def as_rules(self) -> "Rules":
        """Give a function that plays the game: its own, or one that goes down its data."""
        if self.rules is None:
            OutOfReach(self.evaluator.why_not or f"{self.name} cannot be played.").refuse()
        return self.rules

    @property
    def iteration_seconds(self) -> float:
        """Estimate one full traversal, from sizes alone, so that it is the same on any machine."""
        return 2e-9 * self.whole.histories

    def usual_algorithm(self, named: str | None) -> str:
        """What `auto` means, if the game has `named` one."""
        return named or "pdcfr+"

    def describe(self) -> dict[str, object]:
        """Give its part of what `info` prints."""
        each = format_seconds(self.iteration_seconds)
        cost = f"A full iteration takes roughly {each}, and so does an exact measure."
        return sizes_of(self.whole) | {"cost": cost}

    def store(self) -> tuple[dict[str, object], Arrays]:
        """Its part of a run file. By default the game must be named again to open one."""
        return {"form": self.kind}, {}

    def described(self) -> Iterator[tuple[int, InformationSet]]:
        """Every information set, with its number."""
        infosets = self.infosets
        for player in range(infosets.players):
            for name, infoset in infosets.named(player):
                seen = tuple(label for _, label in unspell(name) or [(None, name)])
                yield (
                    infoset,
                    InformationSet(player, name, infosets.actions(infoset), seen * (name != START)),
                )

    @cached_property
    def views(self) -> ViewSource | None:
        """Every information set as arrays; None if they are only met in play."""
        return views_by_name(self.infosets, whole_names=False)

    def reader(self, infosets: Infosets, strategy: CellTable) -> Reader:
        """Make the reader of one strategy."""
        return Reader(self.name, infosets, strategy)

    def spelt_out(self, profile: PartialProfile) -> PartialProfile:
        """A user's rows, with players and information sets named as this form names them."""
        return profile

    def placed(self, infosets: Infosets, profile: PartialProfile) -> Locks:
        """Those rows, checked, and where they belong."""
        return check_rows(infosets, profile)

    def can_lock(self, profile: PartialProfile) -> bool:
        """Tell whether those rows treat alike all that this form has merged."""
        return True

    @property
    def unmerged(self) -> "Form":
        """The same game, in which no information set stands for another."""
        return self

    def expand(self, table: Floats) -> Floats:
        """A table of this form, as one of `unmerged`."""
        return table

    def __getstate__(self) -> dict[str, object]:
        """What is cached is built again, so it need not travel to another process."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


def sizes_of(whole: Whole) -> dict[str, object]:
    """Give the sizes that `info` prints."""
    return {
        "histories": whole.histories,
        "terminals": whole.terminal_count,
        "infosets": whole.infosets.counts(),
    }
