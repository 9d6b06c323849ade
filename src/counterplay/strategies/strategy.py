"""A strategy for every player of a game."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError, CounterplayWarning, UnknownNameError, import_extra
from counterplay.formats.loading import load
from counterplay.jit.kernels import Floats
from counterplay.model.form import Reader
from counterplay.model.game import Game, as_whole, for_rows, unmerged, with_identity
from counterplay.model.infosets import Infosets
from counterplay.model.locks import Locks
from counterplay.model.rows import PartialProfile, check_options, check_player, unknown_infoset
from counterplay.model.storage import CellTable
from counterplay.poker.poker_form import poker_form
from counterplay.specs import whole_number
from counterplay.text import counted, html_table, printable, shorten

if TYPE_CHECKING:
    import pandas

    from counterplay.poker.later_streets import Solve
    from counterplay.strategies.networks.array_policies import ArrayPolicy

_ROWS_SHOWN = 24


def _loaded(game: object) -> Game:
    """Take a game's name too, as `solve` does."""
    return as_whole(load(game))


class Strategy(Sequence["PlayerStrategy"]):
    """Action probabilities at every information set: `strategy[0]["K check bet"]["call"]`.

    A strategy never changes once it is made.
    """

    def __init__(
        self,
        game: Game,
        infosets: Infosets,
        probabilities: CellTable,
        _locks: Locks | None = None,
        _solve: "Solve | None" = None,
    ) -> None:
        self._locks = _locks  # under which it was solved
        self._solve = _solve  # for the streets that it lacks, if any
        self.game = game
        self.infosets = infosets
        self._table = probabilities

    @property
    def probabilities(self) -> Floats:
        """One for each cell."""
        return np.asanyarray(self._table)

    @classmethod
    def uniform(cls, game: object) -> "Strategy":
        """Play every action alike, everywhere."""
        game = _loaded(game)
        return cls(game, game.form.infosets, game.form.infosets.uniform())

    @classmethod
    def from_dict(cls, game: object, profile: PartialProfile) -> "Strategy":
        """Build from `{player: {information set: {action: probability}}}`.

        An action that is left out has probability 0. An information set that is left out plays
        uniformly, with a warning.
        """
        game = unmerged(for_rows(_loaded(game), profile))  # a user's rows need not be symmetric
        infosets = game.form.infosets
        given = game.form.placed(infosets, game.form.spelt_out(profile))
        if len(given.free):
            raise CounterplayError("In a strategy, the probabilities of each row must sum to 1.")
        warn_of_missing_rows(len(given.infosets), len(infosets))
        return cls(game, infosets, given.applied_to(infosets.uniform()))

    @classmethod
    def from_function(
        cls, game: object, policy: Callable[[Any], Any], *, batch: int | None = None
    ) -> "Strategy":
        """Build from `policy(information set)`: `{option: probability}`, or one for each option.

        With `batch`, it gets lists of up to that many information sets, and returns a row for each.
        """
        game = unmerged(_loaded(game))
        size = 1 if batch is None else whole_number("batch", batch, 1)
        infosets = game.form.infosets
        described = game.form.described()
        table = np.empty(infosets.size)
        while part := list(islice(described, size)):
            asked = [infoset for _, infoset in part]
            rows = [policy(asked[0])] if batch is None else list(policy(asked))
            if len(rows) != len(part):
                raise CounterplayError(
                    f"The policy gave {len(rows):,} rows for {len(part):,} information sets."
                )
            for (number, infoset), row in zip(part, rows, strict=True):
                table[infosets.cells(number)] = check_options(
                    infoset, infosets.actions(number), row
                )
            progress.report(
                f"Asking the policy: information set {part[-1][0]:,} of {len(infosets):,}"
            )
        return cls(game, infosets, table)

    @classmethod
    def from_arrays(cls, game: object, policy: Callable[[Any], Any]) -> "Strategy":
        """Build from `policy(batch)`, which gives [n, actions] probabilities, as a network does.

        A batch has `tensor` [n, width], the mask `legal` [n, actions], and one `player`. What the
        policy gives the legal actions is scaled to sum to 1. `encoding(game)` has the sizes.
        In a game of over 100,000 information sets it is asked only when, and where, it is needed.
        """
        from counterplay.strategies.networks.array_policies import ArrayPolicy  # slow to load

        game = unmerged(_loaded(game))
        asked = ArrayPolicy(game, policy)
        if asked.can_wait:
            return UnaskedStrategy(asked)
        return Strategy(game, game.form.infosets, asked.table())

    def to_dict(self) -> dict[int, dict[str, dict[str, float]]]:
        """Give all probabilities, in the shape that `from_dict` takes."""
        return {player: dict(part._rows()) for player, part in enumerate(self)}

    def to_frame(self) -> "pandas.DataFrame":
        """One row for each player, information set and action."""
        rows = [(p, name, *entry) for p, name, row in rows_of(self) for entry in row.items()]
        columns = ["player", "information_set", "action", "probability"]
        return import_extra("pandas", "pandas").DataFrame(rows, columns=columns)

    def __len__(self) -> int:
        return self.game.players

    def __iter__(self) -> Iterator["PlayerStrategy"]:
        return (PlayerStrategy(self, player) for player in range(len(self)))

    def __getitem__(self, player: int) -> "PlayerStrategy":  # type: ignore[override]
        return PlayerStrategy(self, check_player(player, len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Strategy):
            return False
        if self.game.form.facts.identity != other.game.form.facts.identity:
            return False
        if self.infosets.refusal or other.infosets.refusal:  # the other cells mean nothing
            alike = self.infosets.counts() == other.infosets.counts()
            return alike and self.to_dict() == other.to_dict()
        return np.array_equal(self.probabilities, other.probabilities)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_reader"}

    @cached_property
    def _reader(self) -> Reader:
        if self._solve is None:
            if self.infosets.refusal and poker_form(self.game) is None:
                raise CounterplayError(self.infosets.refusal)
            reader = self.game.form.reader(self.infosets, self._table)
        else:
            from counterplay.poker.later_streets import LaterStreets  # its cards take a moment

            reader = LaterStreets(self.game.form, self.infosets, self._table, self._solve)
        reader.locks = self._locks
        return reader

    def _preview(self) -> tuple[str, list[tuple[str, str, str]], str]:
        total = sum(self.infosets.counts())
        rows = [
            (str(player), shorten(name, 80), shorten(format_row(row)))
            for player, name, row in islice(rows_of(self), _ROWS_SHOWN)
        ]
        title = f"Strategy for {self.game.name}, {counted(total, 'information set')}"
        return title, rows, f"... and {total - len(rows):,} more" if total > len(rows) else ""

    def __repr__(self) -> str:
        title, rows, more = self._preview()
        width = max((len(name) for _, name, _ in rows), default=0)
        lines = [f"  player {player}  {name:{width}}  {row}" for player, name, row in rows]
        return "\n".join(map(printable, [title, *lines, *([f"  {more}"] if more else [])]))

    def _repr_html_(self) -> str:
        title, rows, more = self._preview()
        return html_table(title, ("Player", "Information set", "Play"), rows) + more


class UnaskedStrategy(Strategy):
    """A strategy whose table is made when it is first needed, which random plays never do."""

    def __init__(self, policy: "ArrayPolicy") -> None:
        self.game = policy.game
        self.policy = policy
        self._locks = None
        self._solve = None
        policy.check_unchanged()

    @property
    def infosets(self) -> Infosets:  # type: ignore[override]
        """All information sets."""
        return self.game.form.infosets

    @cached_property
    def _table(self) -> Floats:  # type: ignore[override]
        self.policy.check_unchanged()
        return self.policy.table()


class PlayerStrategy(Mapping[str, dict[str, float]]):
    """One player's part of a strategy, by the names of their information sets."""

    def __init__(self, strategy: Strategy, player: int) -> None:
        self.infosets = strategy.infosets
        self._strategy = strategy
        self._table = strategy._table
        self._player = player

    @property
    def probabilities(self) -> Floats:
        """The table of all players, with one for each cell."""
        return np.asanyarray(self._table)

    def __len__(self) -> int:
        return self.infosets.counts()[self._player]

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self.infosets.named(self._player))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.infosets.find(self._player, name) is not None

    def __getitem__(self, name: str) -> dict[str, float]:
        if not isinstance(name, str):
            raise UnknownNameError(f"Information sets are named by text, not by {name!r}.")
        if (infoset := self.infosets.find(self._player, name)) is not None:
            return self._row(infoset)
        if actions := self.infosets.unvisited(self._player, name):
            return dict.fromkeys(actions, 1 / len(actions))
        if self.infosets.refusal and (
            row := self._strategy._reader.solved_on_request(self._player, name)
        ):
            return row
        raise unknown_infoset(self.infosets, self._player, name)

    def _row(self, infoset: int) -> dict[str, float]:
        probabilities = self._table[self.infosets.cells(infoset)].tolist()
        return dict(zip(self.infosets.actions(infoset), probabilities, strict=True))

    def _rows(self) -> Iterator[tuple[str, dict[str, float]]]:
        for name, infoset in self.infosets.named(self._player):
            yield name, self._row(infoset)

    def __repr__(self) -> str:
        shown = dict(islice(self._rows(), _ROWS_SHOWN))
        return repr(shown) if len(shown) == len(self) else f"{repr(shown)[:-1]}, ...}}"


def rows_of(strategy: Strategy) -> Iterator[tuple[int, str, dict[str, float]]]:
    """Give the player, the name and the probabilities of every information set."""
    for player, part in enumerate(strategy):
        for name, row in part._rows():
            yield player, name, row


def warn_of_missing_rows(given: int, known: int) -> None:
    """Warn if a user's strategy has rows for only some of the information sets."""
    if given < known:
        message = (
            f"The strategy leaves out {known - given:,} of {counted(known, 'information set')}; "
            "play there is uniform."
        )
        warnings.warn(message, CounterplayWarning, stacklevel=3)


def table_of(strategy: Strategy) -> CellTable:
    """Its probabilities, without putting them together."""
    return strategy._table


def locks_of(strategy: Strategy) -> Locks | None:
    """Give the locks under which a strategy was solved."""
    return strategy._locks


def reader_of(strategy: Strategy) -> Reader:
    """Give the reader that knows a strategy's values and positions."""
    return strategy._reader


def expanded(strategy: Strategy) -> Strategy:
    """Give the same strategy, for the unmerged game."""
    if (game := unmerged(strategy.game)) is strategy.game:
        return strategy
    return Strategy(game, game.form.infosets, strategy.game.form.expand(strategy.probabilities))


def carried(strategy: Strategy, game: Game) -> Strategy:
    """Carry a strategy over to another form of its game, by the names."""
    return strategy if strategy.game is game else Strategy.from_dict(game, strategy.to_dict())


def format_row(row: Mapping[str, float]) -> str:
    """Print an information set's probabilities on one line."""
    return "  ".join(f"{action} {probability:.3f}" for action, probability in row.items())


def check_whole(strategy: Strategy) -> None:
    """Refuse a strategy that has rows for only a part of its game."""
    if not isinstance(strategy, UnaskedStrategy) and strategy.infosets.refusal is not None:
        raise CounterplayError(strategy.infosets.refusal)


def fitted_to(game: Game, strategy: Strategy) -> Strategy:
    """Give a strategy a table for the whole of `game`, or refuse that of another game."""
    own = strategy.game
    check_whole(strategy)
    if own.name == game.name and own.form.kind != game.form.kind and not own.form.estimator:
        return carried(strategy, game)
    if own is not game and not _is_for(own.form.facts.identity, game):
        raise CounterplayError(
            f"The strategy belongs to another game ({own.name}) than this {game.name}. "
            "To carry it over by name, pass strategy.to_dict()."
        )
    if strategy.infosets is not own.form.infosets:  # sampled before it was listed
        return Strategy.from_dict(game, strategy.to_dict())
    return strategy


def _is_for(identity: str, game: Game) -> bool:
    return with_identity(game, identity).form.facts.identity == identity
