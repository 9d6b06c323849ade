"""What every form of hold'em has, however it is solved. Importing this loads no cards."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.form import Form
from counterplay.model.game import Game, Traits
from counterplay.model.infosets import Infosets
from counterplay.model.line_notation import Notation
from counterplay.model.rows import Layers, PartialProfile
from counterplay.model.storage import Arrays, CellTable, State

if TYPE_CHECKING:
    from counterplay.poker.bots.blueprint import Blueprint
    from counterplay.poker.reading.solution import PokerSolution
    from counterplay.poker.table.hand_state import HandState
    from counterplay.poker.table.poker_table import PokerTable


class PokerForm(Form):
    """A `PokerTable` as data for an engine. Its reader is a `PokerSolution`."""

    table: "PokerTable"
    is_sampled: ClassVar[bool]  # so that its values come by random deals, and take a moment

    @abstractmethod
    def reader(self, infosets: Infosets, strategy: CellTable) -> "PokerSolution":
        """Make the reader of one strategy."""

    @property
    @abstractmethod
    def traits(self) -> Traits:
        """The units, names and advice of its game."""

    @property
    @abstractmethod
    def chip_worth(self) -> float:
        """What one of the table's amounts is worth in payoffs: 1, unless there are prizes."""

    @abstractmethod
    def winnings(self, state: "HandState", strengths: Sequence[int], seat: int) -> float:
        """Give what a seat has won in a hand. An even share of a spot's pot counts as its own."""

    @abstractmethod
    def summary(self) -> dict[str, object]:
        """Give the seats, their hands, the size of the betting and the equities."""

    @abstractmethod
    def all_lines(self) -> Iterator[str]:
        """Give every line as far as real hands play it, without cards."""

    def blueprint(self, strategy: Floats) -> "Blueprint":
        """Make a strategy into a player of whole hands, against any bet."""
        raise CounterplayError(
            f"Hands are played with strategies for two seats from before the flop, and this one is "
            f"for {self.name}. Where best responses are in reach, evaluate gives them exactly."
        )

    @property
    def can_be_quick(self) -> bool:
        """Whether a few run-outs can stand for all: two or three seats are to act on the flop."""
        table = self.table
        return table.can_be_exact and len(table.cards) == 3 and not table.opening.waiting

    @property
    def full(self) -> "PokerForm":
        """The form with all cards and sizes."""
        return self

    def for_rows(self, profile: PartialProfile) -> "PokerForm":
        """Give the form that has every decision that some rows lock."""
        return self

    def as_stored(self, arrays: State) -> "PokerForm":
        """Give the form with what a run file's arrays add to it."""
        return self

    def with_identity(self, identity: str) -> "PokerForm":
        """Give the variant that a strategy is for, where a default has changed since."""
        return self

    @property
    def lines(self) -> Notation:
        return self.table.notation

    def spelt_out(self, profile: PartialProfile) -> PartialProfile:
        """Put the seats' numbers in place of their names."""
        if isinstance(profile, Layers):
            return Layers(map(self.spelt_out, profile))
        if not isinstance(profile, Mapping):
            return profile
        seat = self.table.seats.named
        numbered = {
            key if str(key).lstrip("-").isdecimal() else seat(str(key)): part
            for key, part in profile.items()
        }
        if len(numbered) < len(profile):
            raise CounterplayError("A player is given twice, by name and by number.")
        return numbered

    def store(self) -> tuple[dict[str, object], Arrays]:
        return {"form": self.kind, "spot": self.table.spec}, {}

    def terms(self) -> dict[str, object]:
        """Give the rake and the prizes, as `info` prints them."""
        spec = self.table.spec
        keys = "rake", "rake_cap", "rake_before_flop", "icm"
        return {key: spec[key] for key in keys if spec.get(key) is not None}


def poker_form(game: Game) -> PokerForm | None:
    """Give a game's form if it is hold'em at a table."""
    return game.form if isinstance(game.form, PokerForm) else None
