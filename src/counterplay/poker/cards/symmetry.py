"""Boards that differ only by a renaming of suits. A board is a mask, as for the evaluator."""

from functools import cache

import numpy as np

from counterplay.jit.kernels import Floats, Integers, inline, kernel
from counterplay.poker.cards.hand_ranks import CARD_MASKS, ranks_in
from counterplay.poker.cards.notation import CARD_IMAGES, HAND_IMAGES

NO_RENAMING = np.zeros(1, np.int64)  # as a group of renamings
_RENAMINGS = np.zeros(256, np.int64)  # by the new places of the four suits, two bits each
_RENAMINGS[CARD_IMAGES[:, :4] @ [1, 4, 16, 64]] = np.arange(24)


@inline
def canonical(board: int) -> tuple[int, int]:
    """The board with its suits in order, and the renaming that puts them so."""
    ordered = places = 0
    for suit in range(4):
        place = 0
        for other in range(4):
            place += 4 * ranks_in(board, other) + other < 4 * ranks_in(board, suit) + suit
        ordered |= ranks_in(board, suit) << 16 * place
        places |= place << 2 * suit
    return ordered, _RENAMINGS[places]


@cache
def distinct_boards(size: int) -> tuple[Integers, Integers]:
    """The canonical boards of `size` cards, sorted, and how many boards each stands for."""
    if size == 0:
        return np.zeros(1, np.int64), np.ones(1, np.int64)
    smaller, copies = distinct_boards(size - 1)
    board, card = np.nonzero(smaller[:, None] & CARD_MASKS == 0)
    larger = smaller[board] | CARD_MASKS[card]
    _put_in_order(larger)
    boards, which = np.unique(larger, return_inverse=True)
    return boards, np.bincount(which, copies[board]).astype(np.int64) // size


@kernel
def _put_in_order(boards: Integers) -> None:
    for index in range(len(boards)):
        boards[index] = canonical(boards[index])[0]


def cards_of(board: int) -> list[int]:
    """List the cards of a mask, from the highest down."""
    return np.flatnonzero(board & CARD_MASKS)[::-1].tolist()


def renamings_that_keep(board: list[int]) -> Integers:
    """List the renamings of suits that leave a board as it is."""
    return np.flatnonzero([set(image[board]) == set(board) for image in CARD_IMAGES])


def keeping(group: Integers, card: int) -> Integers:
    """Give those renamings of suits that leave a card as it is."""
    return group if len(group) == 1 else group[CARD_IMAGES[group, card] == card]


def distinct_cards(board: list[int], group: Integers) -> dict[int, int]:
    """Give one card for each set of equivalent next cards, with the size of the set."""
    cards, counts = np.unique(CARD_IMAGES[group].min(axis=0), return_counts=True)
    sizes = zip(cards.tolist(), counts.tolist(), strict=True)
    return {card: size for card, size in sizes if card not in board}


def symmetries_of(board: list[int], weights: Floats, merge: bool) -> Integers:
    """List the renamings of suits that leave a board and all ranges as they are."""
    group = renamings_that_keep(board)
    keeps_ranges = (weights[:, HAND_IMAGES[group]] == weights[:, None]).all(axis=(0, 2))
    return group[keeps_ranges] if merge else NO_RENAMING
