"""The built-in games. Each is one rules function, and a good place to start your own."""

from counterplay.games.bluff import bluff
from counterplay.games.goofspiel import goofspiel
from counterplay.games.holdem2 import holdem2
from counterplay.games.kuhn import kuhn
from counterplay.games.leduc import leduc
from counterplay.games.nolimit import nolimit

BUILT_IN = {game.name: game for game in (kuhn, leduc, bluff, goofspiel, nolimit, holdem2)}

__all__ = ["bluff", "goofspiel", "holdem2", "kuhn", "leduc", "nolimit"]
