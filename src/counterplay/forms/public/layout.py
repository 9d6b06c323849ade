"""Where each board's hands and rows lie in the arrays and tables of a public tree."""

import numpy as np

from counterplay.forms.public.betting_tree import ROWS, Betting
from counterplay.forms.public.chance import Boards
from counterplay.forms.public.tape import board_type
from counterplay.jit.kernels import Integers


def starts(sizes: Integers) -> Integers:
    """Where each of some consecutive blocks starts."""
    return (np.cumsum(sizes) - sizes.ravel()).reshape(sizes.shape)


def stage_totals(betting: Betting, chance: Boards) -> Integers:
    """[boards, columns] the totals of the betting on each board."""
    return np.array([stage.totals for stage in betting.stages])[[b.stage for b in chance.boards]]


def board_records(
    betting: Betting, chance: Boards, lanes: int, held: np.ndarray | bool = True
) -> tuple[np.ndarray, int]:
    """The boards with their hands padded to whole vectors, and the size of a table for `held`."""
    boards = np.zeros(len(chance.boards), board_type(chance.players))
    boards["number"] = np.arange(len(boards))
    boards["hands"] = chance.sizes
    boards["width"] = -(-chance.sizes // lanes) * lanes
    boards["first_hand"] = starts(chance.sizes)
    boards["first_slot"] = starts(boards["width"])
    cells = (
        boards["width"]
        * stage_totals(betting, chance)[:, ROWS : ROWS + chance.players]
        * np.reshape(held, (-1, 1))
    )
    boards["has_isomorphs"] = [b.isomorphs is not None for b in chance.boards]
    boards["table"] = starts(cells)
    return boards, int(cells.sum())
