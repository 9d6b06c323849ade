"""What rows for any table share: hands as players write them, and the cells that they fix."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from counterplay.errors import UnknownNameError
from counterplay.jit.kernels import Integers
from counterplay.model.infosets import Infosets
from counterplay.model.locks import LockRow, Locks
from counterplay.model.rows import PartialProfile, entries, layers_of
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.cards.notation import HAND_OF, parse_cards, plain

_ONE_HAND = re.compile(r"((10|[2-9tjqka])[cdhs]){2}")


class NotHeldError(UnknownNameError):
    """A row is for hands that the range or the cards leave out."""


def locks_from(
    infosets: Infosets, decisions: Iterable[tuple[int, np.ndarray]], given: list[LockRow]
) -> Locks:
    """Make locks from each decision's first information set and its [hands, actions] rows.

    The row of a hand that is not locked is -1.
    """
    none = np.zeros(0, np.int64)
    whole, cells, shares, forbidden, free, free_rows = ([none] for _ in range(6))
    for first, table in decisions:
        slots = infosets.cells(first).start + np.arange(table.size).reshape(table.shape)
        open_ = np.isnan(table)
        fixed = (table >= 0).all(axis=1)
        whole.append(first + np.flatnonzero(fixed))
        cells.append(slots[fixed].ravel())
        shares.append(table[fixed].ravel())
        forbidden.append(slots[open_.any(axis=1)[:, None] & ~open_])
        free.append(slots[open_])
        free_rows.append(first + np.nonzero(open_)[0])
    zeros = [np.zeros(len(own)) for own in forbidden]
    return Locks(
        np.concatenate(whole),
        np.concatenate(cells + forbidden),
        np.concatenate(shares + zeros),
        np.concatenate(free),
        np.unique(np.concatenate(free_rows), return_inverse=True)[1],
        given,
        sum(map(len, forbidden)),
    )


@lru_cache(4096)
def pick_hands(hands: str) -> int | Selection:
    """Read the hands of a row: one by its number, or a range or class."""
    if _ONE_HAND.fullmatch(plain(hands)):
        return int(HAND_OF[tuple(parse_cards(hands))])
    return Selection(hands)


def index_of_hands(hands: int | Selection, board: list[int]) -> int | Integers:
    """Give picked hands as an index into the 1,326."""
    return hands if isinstance(hands, int) else np.flatnonzero(hands.on(board))


def lines_of(profile: PartialProfile, seats: int) -> set[tuple[str, ...]]:
    """Give the words of each line that has a row."""
    names = (name for layer in layers_of(profile) for _, name, _ in entries(layer, seats))
    return {tuple(name.strip().partition(" ")[2].replace(",", " ").split()) for name in names}
