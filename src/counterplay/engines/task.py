"""All that an engine is built from."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from counterplay.engines.algorithms import (
    BY_TABLE,
    TRAVERSAL,
    Algorithm,
    RuleAlgorithm,
    SamplingAlgorithm,
    update_of,
)
from counterplay.engines.own_minimisers import Rule
from counterplay.engines.settings import Settings
from counterplay.jit.kernels import Integers
from counterplay.model.form import Form
from counterplay.model.game import Game, as_sampled
from counterplay.model.infosets import Infosets
from counterplay.model.locks import Locks
from counterplay.model.minimiser import Update
from counterplay.model.rows import PartialProfile, entries, only_forbids

SomeForm = TypeVar("SomeForm", bound=Form, covariant=True)


@dataclass(frozen=True)
class Task(Generic[SomeForm]):
    """A game, an algorithm, and all that is fixed for their run."""

    game: Game
    algorithm: Algorithm
    settings: Settings = field(default_factory=Settings)
    lock: PartialProfile | None = None
    scheduler: object = None
    stored: Collection[str] = ()  # the tables of the run file that it is to go on from
    abstraction: Integers | None = None  # [cells] the shared cell of each
    leaf_values: Callable[[Any], Any] | None = None  # in place of all after the next deal

    def __post_init__(self) -> None:
        if self.algorithm.sampled:
            object.__setattr__(self, "game", as_sampled(self.game))

    @property
    def family(self) -> str:
        """What the registry finds an engine by. Some settings need plain tables."""
        plain = self.algorithm.family
        settings = self.settings
        by_table = self.abstraction is not None or settings.tremble or settings.lock_probability < 1
        return BY_TABLE if by_table and plain == TRAVERSAL else plain

    @property
    def forbids(self) -> bool:
        """Whether its lock has a row that only forbids actions."""
        return any(only_forbids(row) for _, _, row in entries(self.lock or {}, self.game.players))

    @property
    def form(self) -> SomeForm:
        """The game's form, which is of the kind that the registry has matched."""
        return cast(SomeForm, self.game.form)

    @property
    def update(self) -> Update:
        """The coefficients for an engine that traverses the game."""
        return update_of(self.algorithm)

    @property
    def rule(self) -> Rule:
        """The compiled rule, for an engine that the registry offers only to those."""
        assert isinstance(self.algorithm, RuleAlgorithm)
        return self.algorithm.rule

    @property
    def sampling(self) -> SamplingAlgorithm:
        """The algorithm, for an engine that the registry offers only to samplers."""
        assert isinstance(self.algorithm, SamplingAlgorithm)
        return self.algorithm

    def locks(self, infosets: Infosets) -> Locks | None:
        """Check the rows to lock and place them; None if there are none."""
        rows = self.form.placed(infosets, self.lock or {})
        return rows if len(rows.cells) else None
