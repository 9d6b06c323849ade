"""The part of the walk that varies: what terminals pay. Each kind of chance specialises these.

Rows lie in `scratch`, and `work` is a thread's own space.
"""

from typing import Any

from counterplay.forms.public.betting_tree import Shape
from counterplay.forms.public.tape import BoardRecord, Scratch
from counterplay.jit.kernels import Floats

Terminals = Any  # the NamedTuple that a kind of chance specialises the functions below on
Prefetch = tuple[int, int]  # memory to fetch meanwhile: an address, and a step for each hand
Prefetches = tuple[Prefetch, Prefetch, Prefetch]
# `work` has so many vectors, then two for each hand, and then some for each batch of terminals.
WORK_VECTORS = 64
BATCH_VECTORS = 6


def enter(
    terminals: Terminals,
    board: BoardRecord,
    player: int,
    shape: Shape,
    pays: Floats,
    slot: int,
    scratch: Scratch,
    work: Scratch,
    reach: int,
    value: int,
) -> None:
    """Begin to turn the opponent's row at `reach` into the player's row at `value`.

    `pays` is the player's row of `Betting.pays`, and `slot` numbers the visit's terminals.
    """
    raise NotImplementedError


def settle(
    terminals: Terminals,
    board: BoardRecord,
    player: int,
    batch: int,
    count: int,
    scratch: Scratch,
    work: Scratch,
    first: int,
    span: int,
    prefetches: Prefetches,
) -> None:
    """Finish a batch of `count` terminals, one for each lane, whose rows start at `first`."""
    raise NotImplementedError


def correct(
    terminals: Terminals,
    board: BoardRecord,
    player: int,
    scratch: Scratch,
    reach: int,
    values: int,
    deals: int,
    span: int,
) -> bool:
    """Add `Chance.correction` for a stake of 1 to the rows of a visit's deals, if there is one.

    The opponent's rows of reach start at `reach`, and the player's at `values`.
    """
    raise NotImplementedError


def likelihood(terminals: Terminals, board: BoardRecord, first: int, second: int) -> float:
    """One entry of `Chance.odds`, for a sampler."""
    raise NotImplementedError


def outcome(terminals: Terminals, board: BoardRecord, kind: int, first: int, second: int) -> float:
    """One entry of `Chance.payoff`, for a sampler."""
    raise NotImplementedError
