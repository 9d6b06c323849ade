"""The errors and warnings that counterplay raises on purpose."""

import difflib
import importlib
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any


class CounterplayError(Exception):
    """Bad input. The message names the place, the cause and, where there is one, the cure."""

    result: Any = None  # of a solve that ended, and then could not be saved


class TooLargeError(CounterplayError):
    """A game is beyond a limit, or beyond the memory that there is."""


class PrecisionError(TooLargeError):
    """A run's numbers do not fit in as few bits as were asked for."""


class MissingExtraError(CounterplayError):
    """An optional dependency is not installed."""


class ClusterError(CounterplayError):
    """A scheduler or a worker cannot be used."""


class LostWorkerError(ClusterError):
    """A worker has gone, and its part of the tables with it."""


class UnknownNameError(CounterplayError, KeyError):
    """A strategy was asked for an information set that its game does not have."""

    __str__ = Exception.__str__  # KeyError would print the message in quotes


class CounterplayWarning(UserWarning):
    """Input was accepted with a change that the user should know of."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest one that does."""
    choices = list(known)
    message = f"There is no {kind} {name[:200]!r}."
    folded = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(name[:200].casefold(), folded, n=1, cutoff=0.5):
        message += f" Did you mean {folded[nearest[0]]!r}?"
    if 0 < len(choices) <= 20:
        message += f" The choices are: {', '.join(choices)}."
    return message


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module.partition('.')[0]}, which comes with the {extra!r} extra. "
            f'In a clone of counterplay, run: pip install ".[{extra}]"'
        ) from error


def refuse_together(feature: str, wanted: Mapping[str, object]) -> None:
    """Refuse the first thing that is `wanted`, since a feature does not work with it."""
    for what, is_wanted in wanted.items():
        if is_wanted:
            raise CounterplayError(f"{feature} cannot be combined with {what}.")
