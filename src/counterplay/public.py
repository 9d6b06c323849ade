"""Build a two-player game in which all betting is public, to be solved with vectors over hands."""

from counterplay.model.public.game import game
from counterplay.model.public.matrices import Board
from counterplay.model.public.nodes import Choice, Deal, End

__all__ = ["Board", "Choice", "Deal", "End", "game"]
