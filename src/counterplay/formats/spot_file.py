"""Hold'em spots in TOML."""

import tomllib
from pathlib import Path
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.model.game import Game


def parse_spot(text: str, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        unquoted = "Invalid value" in str(error)
        hint = ' Text goes in plain quotation marks, like board = "Qs7h2d".' if unquoted else ""
        raise CounterplayError(f"{path} is not valid TOML: {error}.{hint}") from None


def read_spot(text: str, path: str) -> Game:
    from counterplay.poker.spot import Spot  # its tables of cards take a moment to build

    spec = parse_spot(text, path)
    try:
        return Spot(spec, Path(path).name)
    except CounterplayError as error:
        raise type(error)(f"{path}: {error}") from None
