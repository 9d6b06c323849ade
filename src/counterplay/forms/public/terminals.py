"""The part of the walk that varies: what terminals pay. Each kind of chance specialises these.

Rows lie in the scratch of a `Space`, and its `work` and `notes` are a thread's own.
"""

from typing import Any

import numpy as np

from counterplay.forms.public.tape import BoardRecord, Plan, Scratch, Space

Terminals = Any  # the NamedTuple that a kind of chance specialises the functions below on
Prefetch = tuple[int, int]  # memory to fetch meanwhile: an address, and a step for each hand
Prefetches = tuple[Prefetch, Prefetch, Prefetch]


def enter(
    terminals: Terminals,
    plan: Plan,
    board: BoardRecord,
    player: int,
    space: Space,
    shape: np.uint32,
    slot: int,
    top: int,
    value: int,
) -> None:
    """Begin to turn the others' reach, at `top` of the stack, into the player's row at `value`.

    `slot` numbers the visit's terminals.
    """
    raise NotImplementedError


def settle(
    terminals: Terminals,
    plan: Plan,
    board: BoardRecord,
    player: int,
    space: Space,
    slot: int,
    left: int,
    first: int,
    prefetches: Prefetches,
) -> int:
    """Finish some of the terminals that are `left` from `slot` on, and count them.

    Their rows start at `first`. The prefetches are for one terminal in each lane.
    """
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
