"""Strategies in whatever shape a user has them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeGuard

from counterplay.errors import CounterplayError
from counterplay.formats.archive import is_archive
from counterplay.formats.loading import GameLike, load
from counterplay.formats.openspiel import is_policy
from counterplay.formats.table_reading import parse_records, parse_table
from counterplay.formats.text_files import read_text
from counterplay.model.game import Game, as_whole
from counterplay.model.rows import Layers, PartialProfile, layers_of
from counterplay.runs.result import Result
from counterplay.runs.run_file import open_run
from counterplay.strategies.openspiel_policies import read_policy
from counterplay.strategies.strategy import Strategy, fitted_to

# A Strategy or Result, a dict or frame, a table or run file, an OpenSpiel policy; None is uniform.
StrategyLike = object


def read_source(game: Game, source: Any) -> Any:
    """A `Strategy`, or rows that are still to be checked."""
    if isinstance(source, str | os.PathLike):
        if not is_archive(source):
            return parse_table(read_text(source), os.fspath(source))
        return open_run(source, game, {}, to_look=True).average()
    if hasattr(source, "to_json") and hasattr(source, "columns"):  # a pandas frame
        return parse_records(source.to_dict("records"), "The frame")
    if is_policy(source):
        return read_policy(game, source)
    return source.strategy if isinstance(source, Result) else source


def _is_layered(source: StrategyLike) -> TypeGuard[Sequence[StrategyLike]]:
    """Tell a list of strategies from one strategy that is written as a list of players."""
    if not isinstance(source, list | tuple):
        return False
    return isinstance(source, Layers) or not all(isinstance(part, Mapping) for part in source)


def read_rows(source: StrategyLike) -> Any:
    """Read rows that are to serve for several games."""
    if _is_layered(source):
        return _stacked(map(read_rows, source))
    if isinstance(source, str | os.PathLike) and not is_archive(source):
        return parse_table(read_text(source), os.fspath(source))
    if not isinstance(source, Mapping):
        raise CounterplayError("A lock for several spots is a dict, or a .csv or .json table.")
    return source


def _stacked(profiles: Iterable[PartialProfile]) -> PartialProfile:
    layers = Layers(layer for profile in profiles for layer in layers_of(profile))
    return layers[0] if len(layers) == 1 else layers


def read_profile(game: Game, source: StrategyLike) -> PartialProfile:
    """Read rows to lock, from one source or from a list in which the later lie on top."""
    if _is_layered(source):
        return _stacked(read_profile(game, layer) for layer in source)
    found = read_source(game, source)
    return found.to_dict() if isinstance(found, Strategy) else game.form.spelt_out(found)


def read_strategy(game: GameLike, source: StrategyLike) -> Strategy:
    """A strategy for `game`, from a .csv, .json or run file, a dict or an OpenSpiel policy."""
    game = as_whole(load(game))
    found = read_source(game, source)
    if found is None:
        return Strategy.uniform(game)
    if isinstance(found, Strategy):
        return fitted_to(game, found)
    game.form.infosets  # noqa: B018 (a mistake in the game is not the file's)
    try:
        return Strategy.from_dict(game, found)
    except CounterplayError as error:
        if isinstance(source, str | os.PathLike):
            raise type(error)(f"{source}: {error}") from None
        raise
