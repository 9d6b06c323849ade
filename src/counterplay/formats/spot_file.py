"""Hold'em spots in TOML."""

import tomllib
from pathlib import Path

from counterplay.errors import CounterplayError
from counterplay.model.game import Game


def read_spot(text: str, path: str) -> Game:
    from counterplay.poker.spot import Spot  # its tables of cards take a moment to build

    try:
        return Spot(tomllib.loads(text), Path(path).name)
    except (ValueError, RecursionError) as error:
        hint = (
            ' Text goes in plain quotation marks, like board = "Qs7h2d".'
            if "Invalid value" in str(error)
            else ""
        )
        raise CounterplayError(f"{path} is not valid TOML: {error}.{hint}") from None
    except CounterplayError as error:
        raise type(error)(f"{path}: {error}") from None
