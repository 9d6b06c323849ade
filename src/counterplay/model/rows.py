"""Check action probabilities that a user wrote down, and put them in a table."""

import math
import numbers
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from counterplay.errors import CounterplayError, UnknownNameError, unknown
from counterplay.model.identity import key_of, label_of
from counterplay.model.infosets import InformationSet, Infosets
from counterplay.model.locks import LockRow, Locks
from counterplay.text import shorten

Row = Mapping[Any, float] | Sequence[float]
PartialProfile = Mapping[int, Mapping[str, Row]] | Sequence[Any]  # by player, or `Layers`

Candidate = TypeVar("Candidate")

_MOST_LOOSE_NAMES = 30_000  # spelling out more would keep a plain mistake waiting for its message
SUM_TOLERANCE = 0.021  # 0.33 three times and 0.17 six times are meant to sum to 1


class Layers(tuple[PartialProfile, ...]):
    """Several profiles as one. Where they overlap, a later one lies on top."""


def layers_of(profile: PartialProfile) -> Layers:
    """Give the layers of a profile; a plain one is its own only layer."""
    return profile if isinstance(profile, Layers) else Layers([profile])


def check_player(player: object, players: int) -> int:
    """Give a player's number, or refuse one that the game lacks."""
    if isinstance(player, numbers.Integral) and 0 <= int(player) < players:
        return int(player)
    raise UnknownNameError(
        f"There is no player {shorten(repr(player))}; players count from 0 to {players - 1}."
    )


def unknown_infoset(infosets: Infosets, player: int, name: str) -> UnknownNameError:
    """Word the error for a name that the player lacks, with the nearest that they have."""
    some = [known for known, _ in islice(infosets.named(player), 1000)]
    return UnknownNameError(f"Player {player}: {unknown('information set', name, some)}")


def entries(profile: PartialProfile, players: int) -> Iterator[tuple[int, str, Row]]:
    """Give each row of a profile, with its player and its information set's name."""
    if isinstance(profile, Layers):
        for layer in profile:
            yield from entries(layer, players)
        return
    shape = "A strategy is written {player: {information set: {action: probability}}}"
    if not isinstance(profile, Mapping | Sequence) or isinstance(profile, str):
        hint = " For a function, use Strategy.from_function or from_arrays." * callable(profile)
        raise CounterplayError(f"{shape}, not {shorten(repr(profile))}.{hint}")
    for key, part in profile.items() if isinstance(profile, Mapping) else enumerate(profile):
        if hasattr(part, "probabilities") and not isinstance(part, Mapping):
            raise CounterplayError(
                "A Strategy holds every player's play. For one against another, write "
                "evaluate(game, first, against=second, player=0)."
            )
        if not isinstance(part, Mapping):
            raise CounterplayError(f"{shape}, but player {key!r} has {shorten(repr(part))}.")
        player = check_player(int(key) if re.fullmatch("[0-9]{1,9}", str(key)) else key, players)
        for name, row in part.items():
            yield player, label_of(name), row


def check_rows(infosets: Infosets, profile: PartialProfile) -> Locks:
    """Check the rows that `profile` gives, and find where they belong."""
    rows: dict[int, list[float]] = {}
    for layer in layers_of(profile):
        rows |= _rows_by_infoset(infosets, layer)
    whole = [infoset for infoset, row in rows.items() if not math.isnan(sum(row))]
    in_part = [infoset for infoset, row in rows.items() if math.isnan(sum(row))]
    order = [*whole, *in_part]
    cells = np.array([c for i in order for c in range(infosets.size)[infosets.cells(i)]], np.int64)
    shares = np.array([share for infoset in order for share in rows[infoset]])
    free = np.isnan(shares)
    locks = Locks(np.array(whole, np.int64), cells[~free], shares[~free])
    if not in_part:
        return locks
    counts = [np.isnan(rows[infoset]).sum() for infoset in in_part]
    return locks._replace(
        free=cells[free],
        free_rows=np.repeat(np.arange(len(in_part)), counts),
        shorthand=[_as_typed(infosets, infoset, rows[infoset]) for infoset in order],
        forbids=sum(len(rows[infoset]) for infoset in in_part) - int(free.sum()),
    )


def _as_typed(infosets: Infosets, infoset: int, row: list[float]) -> LockRow:
    named = {
        a: share for a, share in zip(infosets.actions(infoset), row, strict=True) if share >= 0
    }
    return LockRow(infosets.player(infoset), infosets.name(infoset), named)


def only_forbids(row: object) -> bool:
    """Tell whether a row has only zeros, and so forbids those actions and leaves the rest free."""
    shares = list(row.values()) if isinstance(row, Mapping) else []
    return bool(shares) and all(isinstance(p, numbers.Real) and p == 0 for p in shares)


def shares_of(actions: tuple[str, ...], row: Row) -> list[float]:
    """Check a row as `check_row` does. One that only forbids gives NaN for the free actions."""
    if not only_forbids(row):
        return check_row(actions, row)
    named = check_row(actions, dict.fromkeys(row, 1 / len(row)))
    if all(named):
        raise CounterplayError("the probabilities sum to 0, which forbids every action.")
    return [0.0 if share else np.nan for share in named]


def _rows_by_infoset(infosets: Infosets, profile: PartialProfile) -> dict[int, list[float]]:
    rows: dict[int, list[float]] = {}
    loose_names = cache(lambda: _loose_names(infosets))
    for player, name, row in entries(profile, infosets.players):
        infoset = infosets.find(player, name)
        if infoset is None:
            infoset = _only(loose_names().get((player, _loose(name)), []))
        if infoset is None:
            raise unknown_infoset(infosets, player, name)
        try:
            if infoset in rows:
                raise CounterplayError("it is given twice.")
            rows[infoset] = shares_of(infosets.actions(infoset), row)
        except CounterplayError as error:
            place = f"Player {player}, information set {shorten(name)!r}"
            raise CounterplayError(f"{place}: {error}") from None
    return rows


def check_row(actions: tuple[str, ...], row: Row) -> list[float]:
    """Check a user's probabilities, by action or in order, and give one for each action."""
    if isinstance(row, Mapping):
        named = dict(zip(_actions(actions, list(map(label_of, row))), row.values(), strict=True))
        if len(named) < len(row):
            raise CounterplayError("an action is given twice.")
        row = [named.get(action, 0.0) for action in actions]
    elif (
        isinstance(row, str)
        or not np.iterable(row)
        or not isinstance(row, Sized)
        or len(row) != len(actions)
    ):
        raise CounterplayError(f"give one probability for each of {shorten(str(list(actions)))}.")
    for probability in row:
        if not (isinstance(probability, numbers.Real) and 0 <= probability <= 1 + 1e-9):
            raise CounterplayError(f"{probability!r} is not a probability from 0 to 1.")
    total = math.fsum(row)
    if abs(total - 1) > SUM_TOLERANCE:
        raise CounterplayError(f"the probabilities sum to {total:.6g}; they must sum to 1.")
    # A row that is off by rounding alone stays as it is, so that a round trip changes no bit.
    return [float(p) if abs(total - 1) < 1e-14 else p / total for p in row]


def check_options(infoset: InformationSet, actions: tuple[str, ...], row: Row) -> list[float]:
    """Check a row as `check_row` does, which may be keyed by the options themselves."""
    try:
        if isinstance(row, Mapping):
            named = dict(zip(map(key_of, infoset.options), actions, strict=True))
            row = {named.get(key_of(option), option): share for option, share in row.items()}
        return check_row(actions, row)
    except CounterplayError as error:
        place = f"Player {infoset.player}, information set {shorten(infoset.name)!r}"
        raise CounterplayError(f"{place}: {error}") from None


def _loose(label: str) -> str:
    """People change the case of labels, and the spaces in them. That passes where it is clear."""
    return " ".join(label.casefold().split())


def _only(candidates: list[Candidate]) -> Candidate | None:
    return candidates[0] if len(candidates) == 1 else None


def _loose_names(infosets: Infosets) -> dict[tuple[int, str], list[int]]:
    names: dict[tuple[int, str], list[int]] = {}
    if len(infosets) <= _MOST_LOOSE_NAMES:
        for infoset in range(len(infosets)):
            key = int(infosets.owner[infoset]), _loose(infosets.name(infoset))
            names.setdefault(key, []).append(infoset)
    return names


def _actions(actions: tuple[str, ...], labels: list[str]) -> Iterator[str]:
    exact = set(actions)
    loose = defaultdict[str, list[str]](list)
    if not exact.issuperset(labels):
        for action in actions:
            loose[_loose(action)].append(action)
    for label in labels:
        if (found := label if label in exact else _only(loose[_loose(label)])) is None:
            raise CounterplayError(unknown("action", label, actions))
        yield found


def profile_of(rows: Iterable[LockRow]) -> Layers:
    """Put rows back together. A name that comes again in a layer moves to its later place."""
    layers: dict[int, dict[int, dict[str, Any]]] = {}
    for player, name, row, layer in rows:
        part = layers.setdefault(layer, {}).setdefault(player, {})
        part.pop(name, None)
        part[name] = row
    return Layers(layers[layer] for layer in sorted(layers))


def named_rows(infosets: Infosets, locks: Locks | None) -> list[LockRow]:
    """Give locks back as rows with names: as they were typed, if one row stands for many."""
    if locks is None:
        return []
    if locks.shorthand:
        return list(locks.shorthand)
    probabilities = iter(locks.probabilities.tolist())
    return [
        LockRow(
            infosets.player(infoset),
            infosets.name(infoset),
            list(islice(probabilities, len(infosets.actions(infoset)))),
        )
        for infoset in locks.infosets.tolist()
    ]


def player_named(typed: str, names: Sequence[str], players: int) -> int:
    """Find a player by their number, or by one of the `names` that the game has for them."""
    folded = [name.casefold() for name in names]
    if typed.casefold() in folded:
        return folded.index(typed.casefold())
    if not typed.removeprefix("-").isdecimal():
        raise CounterplayError(unknown("seat", typed, names))
    return check_player(int(typed), players)
