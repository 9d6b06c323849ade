"""Describe boards and hands to the GPU's kernel, so that a showdown takes only a few look-ups.

A hand's value at a showdown needs the opponent's reach summed over the hands that are weaker, less
those that share a card with it. The kernel gets all such sums from one running sum over a *list*
of the opponent's hands, in which each hand stands three times:

    | all hands | those that hold the 2c | those that hold the 2d | ... | those that hold the As |

Each of these 53 segments is sorted by strength. So any sum that is needed is the difference of the
running sum at two *places* in the list. The places depend on the board alone, and are found here.
"""

import numpy as np

from counterplay.jit.kernels import Integers, Records, record
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.exact.boards import CardChance

NOBODY = 0xFFFF
_SEGMENT = 1 << 32  # a sort key is its segment times this, plus the hand's strength

# These two are the structs of the same names in walk.cu.
BOARD = record(
    table=(np.int64, 2),
    hands=(np.int32, 2),
    width=(np.int32, 2),
    first_hand=(np.int32, 2),
    parent=np.int32,  # among the boards of its own stage, as is the next
    first_child=np.int32,
    children=np.int32,
    has_isomorphs=np.int32,
    chance=np.float32,
    copies=np.float32,
)
HAND = record(
    # Places in the opponent's list.
    start=(np.uint16, 2),  # of the segments of this hand's two cards
    end=(np.uint16, 2),
    weaker=(np.uint16, 3),  # where weaker hands end: in the first segment, and in those two
    no_stronger=(np.uint16, 3),  # and where those that tie end
    # Positions among hands.
    same=np.uint16,  # the opponent's hand of the same two cards, which is taken away twice
    origin=np.uint16,  # this hand on the parent board
    first_isomorph=np.uint16,  # own hands that differ only by suits form a linked list
    next_isomorph=np.uint16,
    weight=np.float32,  # in the range
)


def boards_by_stage(chance: CardChance, padded: Records) -> list[Records]:
    """Describe the boards of each stage, given the CPU's records of them."""
    stages = np.array([board.stage for board in chance.boards])
    number_in_stage = np.full(len(stages) + 1, -1, np.int32)  # the last is for no parent
    for stage in range(stages.max() + 1):
        number_in_stage[:-1][stages == stage] = np.arange(np.count_nonzero(stages == stage))

    boards = np.zeros(len(stages), BOARD)
    for key in ("table", "hands", "width", "first_hand", "has_isomorphs"):
        boards[key] = padded[key]
    first_children = [min(own.values(), default=0) for own in chance.children]
    boards["parent"] = number_in_stage[[board.parent for board in chance.boards]]
    boards["first_child"] = number_in_stage[first_children]
    boards["children"] = list(map(len, chance.children))
    boards["chance"] = list(map(chance.likelihood, range(len(boards))))
    boards["copies"] = [board.copies for board in chance.boards]
    return [boards[stages == stage] for stage in range(stages.max() + 1)]


def hand_places(chance: CardChance) -> tuple[Records, np.ndarray]:
    """Give the records of all hands, and all the lists, by board and then by player.

    An entry of a list is a hand's position among its player's hands on that board.
    """
    records = []
    lists = []
    for board in range(len(chance.boards)):
        keys = list(map(_sort_keys, chance.held[board], chance.strengths[board]))
        for player, held in enumerate(chance.held[board]):
            lists.append(keys[player].argsort(kind="stable") % len(held))
            records.append(_hand_records(chance, board, player, np.sort(keys[1 - player])))
    return np.concatenate(records, dtype=HAND), np.concatenate(lists).astype(np.uint16)


def _segments_of(hands: Integers) -> Integers:
    """Give [hands, 3] the least key of each hand's segments: that of all hands, and its cards'."""
    return np.column_stack([np.zeros(len(hands), np.int64), HANDS[hands] + 1]) * _SEGMENT


def _sort_keys(hands: Integers, strengths: np.ndarray) -> Integers:
    """Give a key for each entry of a player's list. Each hand has three, a third apart."""
    return (_segments_of(hands) + strengths[:, None]).T.ravel()


def _hand_records(chance: CardChance, board: int, player: int, their_keys: Integers) -> Records:
    """Describe one player's hands on one board, given the sorted keys of the opponent's list."""
    runout = chance.boards[board]
    own = chance.held[board][player]
    theirs = chance.held[board][1 - player]
    records = np.zeros(len(own), HAND)
    records["origin"] = runout.origins[player]
    records["weight"] = chance.range_weights(board, player)

    # Hands that differ only by suits have equal values. They all read the places of the first of
    # them, so that they also agree to the last bit.
    first = runout.isomorphs[player] if runout.isomorphs else np.arange(len(own))
    records["first_isomorph"] = first
    records["next_isomorph"] = _next_with_the_same(first)

    segments = _segments_of(own[first])
    own_keys = segments + chance.strengths[board][player][first, None]
    records["start"] = their_keys.searchsorted(segments[:, 1:])
    records["end"] = their_keys.searchsorted(segments[:, 1:] + _SEGMENT)
    records["weaker"] = their_keys.searchsorted(own_keys, "left")
    records["no_stronger"] = their_keys.searchsorted(own_keys, "right")

    their_position = np.full(len(HANDS), NOBODY)
    their_position[theirs] = np.arange(len(theirs))
    records["same"] = their_position[own[first]]
    return records


def _next_with_the_same(values: Integers) -> Integers:
    """Give each entry the position of the next that equals it, or NOBODY."""
    order = values.argsort(kind="stable")
    continues = values[order[1:]] == values[order[:-1]]
    following = np.full(len(values), NOBODY)
    following[order[:-1][continues]] = order[1:][continues]
    return following
