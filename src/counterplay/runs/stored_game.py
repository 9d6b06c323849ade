"""A game inside a run file: all of it, or its name and identity, as its form sees fit."""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from counterplay.errors import CounterplayError
from counterplay.formats.archive import blaming
from counterplay.formats.loading import GameLike, built_in, load
from counterplay.model.form import KeysChecked
from counterplay.model.game import Game, Traits, as_stored, with_identity
from counterplay.model.storage import Arrays
from counterplay.runs.registry import STORED_FORMS
from counterplay.writing import PathLike

_KEYS_CHECKED: TypeAdapter[KeysChecked] = TypeAdapter(KeysChecked)


def store_game(game: Game) -> tuple[dict[str, object], Arrays]:
    """The game's part of the manifest, and its arrays."""
    (own, arrays) = game.form.store()
    traits = game.traits
    entry = {
        "name": game.name,
        "spot": None,
        "built_in": traits.built_in,
        "identity": game.form.facts.identity,
        "keys_checked": game.form.keys_checked,
        "traits": {
            key: getattr(traits, key)
            for key in ("big_blind", "pot", "algorithm", "notes", "player_names")
        },
    }
    return entry | own, arrays


def restore_game(path: PathLike, manifest: dict[str, Any], arrays: Arrays, given: GameLike) -> Game:
    """The stored game, or `given` once it has proved to be the same."""
    with blaming(path):
        entry = manifest["game"]
        name = str(entry["name"])
        identity = entry["identity"]
        form = str(entry["form"])
        if given is None and form in STORED_FORMS:
            game = Game(name, STORED_FORMS[form](name, arrays), _traits(**entry["traits"]))
            if game.form.facts.identity != identity:
                raise ValueError("its game is not the one that was solved")
            game.form.keys_checked = _KEYS_CHECKED.validate_python(entry.get("keys_checked"))
            return game
        spot = None if entry["spot"] is None else _spot(entry["spot"], name)
        if given is None and entry["built_in"]:
            given = built_in(name)
    # A spot is taken as stored, since its tables depend on how its suits were merged.
    if spot is not None and (
        given is None or load(given).form.facts.identity == spot.form.facts.identity
    ):
        given = spot
    if given is None:
        raise CounterplayError(
            f"{path} is a run of your own rules, {name}, and a run file never loads code. "
            "Name them with --game rules.py:name (game= in Python)."
        )
    game = with_identity(as_stored(load(given), form, arrays), identity)
    if game.form.facts.identity != identity:
        raise CounterplayError(
            f"{path} is a run of {name}, and {game.name} as it is now is another game: its moves, "
            "information, odds or payoffs differ."
        )
    return game


def _spot(spec: dict[str, object], name: str) -> Game:
    # Imported here, since the tables of cards take a moment to build.
    from counterplay.poker.spot import spot_again

    return spot_again(spec, name)


def _traits(
    big_blind: float | None,
    pot: float | None,
    algorithm: str | None,
    notes: Iterable[str] = (),
    player_names: Iterable[str] = (),
) -> Traits:
    if not all(size is None or 0 < size < 1e300 for size in (big_blind, pot)):
        raise ValueError("its units are not positive")
    return Traits(
        big_blind,
        pot,
        algorithm,
        tuple(map(str, notes)),
        player_names=tuple(map(str, player_names)),
    )
