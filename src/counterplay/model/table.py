"""The table at which a rules function plays one game."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar

from counterplay.errors import CounterplayError
from counterplay.model.names import CHANCE, TELL, Item, label_of, spell
from counterplay.text import shorten

Option = TypeVar("Option")
Players = int | Iterable[int]

LONGEST_PLAY = 200_000
LARGEST_PAYOFF = 1e100  # sums over any number of iterations stay finite
MOST_OPTIONS = 1_000_000


@dataclass(slots=True)
class Step:
    """One call to the table, checked, and the answer that it got."""

    actor: int  # a player, CHANCE or TELL
    call: tuple[Any, ...]  # the arguments as given, to recognise a replay quickly
    values: Sequence[Any]  # the options that can come up; for a tell, the fact
    positions: Sequence[int]  # where those stand among the options given
    labels: tuple[str, ...]
    probabilities: tuple[float, ...] | None
    audience: tuple[int, ...]
    choice: int = 0

    @property
    def item(self) -> Item:
        return self.actor, self.labels[self.choice]

    @property
    def meaning(self) -> tuple[Any, ...]:
        return self.actor, self.labels, self.probabilities, self.audience

    def __str__(self) -> str:
        labels = shorten(str(list(self.labels)))
        if self.actor == TELL:
            return f"tells players {list(self.audience)} {labels}"
        if self.actor == CHANCE:
            odds = shorten(str(self.probabilities))
            return f"draws from {labels} with probabilities {odds}, seen by {list(self.audience)}"
        return f"offers player {self.actor} {labels}, seen by {list(self.audience)}"


class Table:
    """What a rules function asks for draws and decisions. counterplay supplies it."""

    __slots__ = ("_everyone", "_game", "_pick", "_replay", "_steps")

    def __init__(
        self, game: str, players: int, steps: list[Step], pick: Callable[[Step], int] | None
    ) -> None:
        self._game = game
        self._everyone = tuple(range(players))
        self._steps = steps  # repeated first, then extended with the choices of `pick`
        self._pick = pick
        self._replay: Iterator[Step] = iter(())

    def chance(
        self,
        options: Iterable[Option],
        probabilities: Iterable[float] | None = None,
        seen_by: Players = (),
        *,
        legal: int | None = None,
        labels: Sequence[str] | None = None,
    ) -> Option:
        """Draw one of `options`: uniformly, and unseen, by default.

        Bit k of `legal` admits the k-th option. `labels[option]` names an integer option.
        """
        return self._ask((CHANCE, options, probabilities, seen_by, legal), labels)

    def choose(
        self,
        player: int,
        options: Iterable[Option],
        seen_by: Players | None = None,
        *,
        legal: int | None = None,
        labels: Sequence[str] | None = None,
    ) -> Option:
        """Ask `player` for one of `options`. All see the answer, unless `seen_by` says otherwise.

        The player always remembers it. `legal` and `labels` are as in `chance`.
        """
        return self._ask(((player,), options, None, seen_by, legal), labels)

    def tell(self, players: Players, fact: object, *, labels: Sequence[str] | None = None) -> None:
        """Show `fact` to one player or several."""
        self._ask((TELL, (fact,), None, players, None), labels)

    def _ask(self, call: tuple[Any, ...], labels: Sequence[str] | None) -> Any:
        known = next(self._replay, None)
        if known is None:
            return self._extend(call, labels)
        try:
            if known.call == call:
                return known.values[known.choice]
        except ValueError:  # arrays do not compare to a bool
            pass
        step = self._check(call, labels, known)
        if step.meaning != known.meaning:
            raise self._unrepeatable(f"it once {known}, and now {step}", known)
        return step.values[known.choice]

    def _extend(self, call: tuple[Any, ...], labels: Sequence[str] | None) -> Any:
        if len(self._steps) >= LONGEST_PLAY:
            raise self._error(
                f"the game does not end: it is still on after {LONGEST_PLAY:,} moves."
            )
        step = self._check(call, labels, None)
        if self._pick is not None:
            step.choice = self._pick(step)
        self._steps.append(step)
        return step.values[step.choice]

    def _play(self, rules: Callable[["Table"], Any]) -> tuple[float, ...]:
        """Run `rules` once, and return their payoffs."""
        self._replay = iter(self._steps)
        returned = rules(self)
        if (unused := next(self._replay, None)) is not None:
            raise self._unrepeatable(f"it once {unused}, and now ends", unused)
        players = len(self._everyone)
        try:
            several = hasattr(returned, "__len__") and not isinstance(returned, str | dict | set)
            payoffs = tuple([1.0 * payoff for payoff in (returned if several else [returned])])
            if len(payoffs) == players and math.hypot(*payoffs) <= LARGEST_PAYOFF:
                return payoffs
        except (TypeError, OverflowError):
            pass
        raise self._error(
            f"the rules returned {shorten(repr(returned))}; they must return one finite payoff "
            f"(below {LARGEST_PAYOFF:g}) for each of the {players} players."
        )

    def _check(self, call: tuple[Any, ...], names: Sequence[str] | None, at: Step | None) -> Step:
        who, options, odds, seen_by, legal = call
        try:
            actor = self._player(who[0]) if type(who) is tuple else who
            audience = self._audience(seen_by, actor)
            if actor == CHANCE and odds is None and isinstance(options, dict):
                raise _MistakeError(
                    "the options are a dict. Pass its keys as a list, and then any probabilities."
                )
            values = options if type(options) is tuple else _listed(options)
            kept, probabilities = _possible(len(values), odds, legal, actor == CHANCE)
            if len(kept) < len(values):
                values = tuple([values[position] for position in kept])
            labels = _labels(values, names)
        except _MistakeError as mistake:
            raise self._error(str(mistake), at) from None
        # Rules may go on to change what they passed, so a replay compares with copies. Options
        # that can change inside are compared by their labels instead.
        if not (_COMPARABLE.issuperset(map(type, call)) and _hashable(values)):
            call = ()
        elif list in map(type, call):
            call = tuple([part[:] if type(part) is list else part for part in call])
        return Step(actor, call, values, kept, labels, probabilities, audience)

    def _player(self, player: Any) -> int:
        if hasattr(player, "__index__") and 0 <= player < len(self._everyone):
            return operator.index(player)
        raise _MistakeError(
            f"there is no player {player!r}; players count from 0 to {self._everyone[-1]}."
        )

    def _audience(self, seen_by: Any, actor: int) -> tuple[int, ...]:
        if seen_by is None:
            return self._everyone
        if isinstance(seen_by, bool):  # it would pass for player 0 or 1
            raise _MistakeError(
                f"say who sees it, not {seen_by}: a player, several, or () for none."
            )
        players = set(map(self._player, seen_by if hasattr(seen_by, "__iter__") else [seen_by]))
        return tuple(sorted(players | {actor} if actor >= 0 else players))

    def _error(self, problem: str, before: Step | None = None) -> CounterplayError:
        """An error that shows the play so far, or up to the step `before`."""
        end = next((i for i, step in enumerate(self._steps) if step is before), len(self._steps))
        play = shorten(spell((step.item for step in self._steps[:end]), sources=True), 400)
        where = f"after the play {play}" if end else "at the start"
        return CounterplayError(f"{self._game}, {where}: {problem}")

    def _unrepeatable(self, difference: str, at: Step | None = None) -> CounterplayError:
        return self._error(
            f"the rules are not repeatable: given the same answers, {difference}. Draw all "
            "randomness with table.chance, and keep no state between plays.",
            at,
        )


class _MistakeError(Exception):
    """What is wrong with a call; the table adds where."""


_COMPARABLE = {int, bool, type(None), str, tuple, list, range}


def _hashable(values: Sequence[Any]) -> bool:
    try:
        hash(values)
    except TypeError:
        return False
    return True


def _listed(options: Any) -> Sequence[Any]:
    if isinstance(options, set | frozenset):
        raise _MistakeError("the options are a set, whose order can change. Pass sorted(options).")
    if not hasattr(options, "__iter__"):
        raise _MistakeError(f"the options must be a list, range or the like, not {options!r}.")
    if type(options) is range and options[MOST_OPTIONS:]:
        raise _MistakeError(f"there are more than {MOST_OPTIONS:,} options.")
    return tuple(options)


def _possible(
    count: int, odds: Any, legal: Any, chance: bool
) -> tuple[Sequence[int], tuple[float, ...] | None]:
    """The positions that are legal and not of probability 0, and the probabilities of a draw."""
    if legal is not None and not hasattr(legal, "__index__"):
        raise _MistakeError(f"legal must be an integer bit mask, not {legal!r}.")
    kept = range(count) if legal is None else _bits(operator.index(legal), count)
    if not kept:
        raise _MistakeError("there are no options.")
    if odds is None:
        return kept, (1 / len(kept),) * len(kept) if chance else None
    try:
        odds = [float(probability) for probability in odds]
    except (TypeError, ValueError):
        raise _MistakeError(f"the probabilities must be numbers, not {odds!r}.") from None
    if len(odds) != count:
        raise _MistakeError(f"there are {count} options but {len(odds)} probabilities.")
    if not all(probability >= 0 for probability in odds):
        raise _MistakeError(f"the probabilities {shorten(str(odds))} must not be negative or NaN.")
    total = sum(odds[k] for k in kept)
    if abs(total - 1) > 1e-6:
        raise _MistakeError(f"the probabilities sum to {total:.10g}; they must sum to 1.")
    kept = [k for k in kept if odds[k] > 0]
    return kept, tuple(odds[k] / total for k in kept)


@lru_cache(maxsize=1024)
def _bits(mask: int, count: int) -> Sequence[int]:
    return [position for position in range(count) if mask >> position & 1]


def _labels(values: Sequence[Any], names: Sequence[str] | None) -> tuple[str, ...]:
    try:
        labels = tuple(map(label_of, values if names is None else [names[v] for v in values]))
    except (IndexError, KeyError, TypeError):
        raise _MistakeError(
            f"labels[option] must name every option, and the options are {shorten(str(values))}."
        ) from None
    if len(set(labels)) < len(labels):
        ordered = sorted(labels)
        twice = next(a for a, b in pairwise(ordered) if a == b)
        raise _MistakeError(
            f"the option {twice!r} is offered twice. List it once; a draw can give it more "
            "probability instead."
        )
    return labels
