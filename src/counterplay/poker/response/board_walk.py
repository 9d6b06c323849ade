"""Walk the boards below a flop or turn, and keep only those on the way down in memory.

Values are counterfactual: summed over the bot's hands, each weighted by its reach. Each comes as a
pair: that of a best response, and that of following the bot's own play.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from counterplay import progress
from counterplay.errors import TooLargeError
from counterplay.jit.kernels import Integers, Singles
from counterplay.poker.cards.hand_ranks import CARD_MASKS, HAND_MASKS, mask_of
from counterplay.poker.cards.notation import HAND_IMAGES
from counterplay.poker.cards.symmetry import NO_RENAMING, distinct_cards, keeping
from counterplay.poker.response.early_streets import EarlyStreet
from counterplay.poker.response.policies import Policy
from counterplay.poker.response.reply_trees import Entrance, Menu, ReplyGrower, ReplyTree
from counterplay.poker.response.river_sweep import (
    RiverBatch,
    SweepRoom,
    in_batches,
    ranked_rivers,
    sweep_rivers,
)
from counterplay.poker.table.hand_state import BOARD_SIZES, RIVER, TURN

_MOST_COEFFICIENT_BYTES = 2e9  # of one seat on one street


class SeatStreet:
    """All the ways in which one seat comes to a street, and the trees that follow them."""

    def __init__(
        self, policy: Policy, menu: Menu, seat: int, street: int, entrances: Sequence[Entrance]
    ) -> None:
        self.policy = policy
        self.entrances = entrances
        self._menu = menu
        self._seat = seat
        self._street = street

    def _trees(self, board: list[int], reach: Singles | None) -> Iterator[ReplyTree]:
        grower = ReplyGrower(self.policy, self._menu, self._seat, self._street, board)
        size = 0
        for number, entrance in enumerate(self.entrances):
            if reach is None and number % 256 == 255:
                progress.report(f"Reading the bot's play: {number:,} of {len(self.entrances):,}")
            tree = grower.grow(entrance, None if reach is None else np.sign(reach[number]))
            if (size := size + tree.coefficients.nbytes) > _MOST_COEFFICIENT_BYTES:
                raise TooLargeError(
                    "The game's sizes and the bot's together make too large a tree for a best "
                    "response. Use fewer sizes, or a lower cap."
                )
            yield tree

    def _early(self, board: list[int], reach: Singles | None) -> tuple[EarlyStreet, "SeatStreet"]:
        street = EarlyStreet(list(self._trees(board, reach)))
        place = self._seat, self._street + 1, street.entrances
        return street, SeatStreet(self.policy, self._menu, *place)

    @cached_property
    def _early_on_any_board(self) -> tuple[EarlyStreet, "SeatStreet"]:
        return self._early([], None)

    @cached_property
    def _batches_on_any_board(self) -> list[RiverBatch]:
        return in_batches(self._trees([], None))

    def early(self, board: list[int], reach: Singles) -> tuple[EarlyStreet, "SeatStreet"]:
        """Give the trees of a street before the river, and the street after it."""
        return self._early(board, reach) if self.policy.sees_board else self._early_on_any_board

    def batches(self, board: list[int], reach: Singles) -> list[RiverBatch]:
        """Give the trees of the river."""
        if self.policy.sees_board:
            return in_batches(self._trees(board, reach))
        return self._batches_on_any_board

    def grow_ahead(self) -> None:
        """Grow all the trees that serve every board, so that threads can then share them."""
        if self.policy.sees_board or not self.entrances:
            return
        if self._street == RIVER:
            self._batches_on_any_board  # noqa: B018
        else:
            self._early_on_any_board[1].grow_ahead()


class Facing(NamedTuple):
    """A seat's street, with how the bot's hands come there."""

    street: SeatStreet
    reach: Singles  # [entrances, 1326]

    def without(self, board: list[int]) -> "Facing":
        """Take out the hands that hold a card of the board."""
        return Facing(self.street, self.reach * hands_left(board))

    def no_values(self) -> Singles:
        """Make room for both values at each entrance."""
        return np.zeros((2, *self.reach.shape), np.float32)


def hands_left(board: list[int]) -> np.ndarray:
    """[1326] whether a hand can be held with this board."""
    return HAND_MASKS & mask_of(board) == 0


class BoardWalk:
    """Finds the values below a board for several seats at once, since they share its rankings."""

    def __init__(self, policy: Policy, cancelled: Callable[[], bool] = bool) -> None:
        self._policy = policy
        self._cancelled = cancelled

    def values(
        self, seats: list[Facing], board: list[int], group: Integers = NO_RENAMING
    ) -> list[Singles]:
        """[2, entrances, 1326] for each seat, on a flop or turn whose suits `group` may rename."""
        reached = [seat.without(board) for seat in seats if len(seat.reach)]
        street = BOARD_SIZES.index(len(board))
        columns = self._policy.columns(street, np.array([mask_of(board)]))[0]
        trees = [seat.street.early(board, seat.reach) for seat in reached]
        later = [
            Facing(following, own.reach_at_exits(seat.reach, columns))
            for seat, (own, following) in zip(reached, trees, strict=True)
        ]
        deal = self._over_rivers if street == TURN else self._over_turns
        found = (
            own.values(seat.reach, columns, _symmetric(values, group)) * hands_left(board)
            for seat, (own, _), values in zip(
                reached, trees, deal(later, board, group), strict=True
            )
        )
        return [next(found) if len(seat.reach) else seat.no_values() for seat in seats]

    def _over_turns(self, seats: list[Facing], flop: list[int], group: Integers) -> list[Singles]:
        totals = [seat.no_values() for seat in seats]
        for card, odds in _next_cards(flop, group).items():
            found = self.values(seats, [*flop, card], keeping(group, card))
            for total, values in zip(totals, found, strict=True):
                total += odds * values
        return totals

    def _over_rivers(self, seats: list[Facing], turn: list[int], group: Integers) -> list[Singles]:
        odds = _next_cards(turn, group)
        if not self._policy.sees_board:
            return self._sweep(seats, turn, odds)
        totals = [seat.no_values() for seat in seats]
        for card in odds:  # each has trees of its own
            river = [*turn, card]
            found = self._sweep([seat.without(river) for seat in seats], river, {card: odds[card]})
            for total, values in zip(totals, found, strict=True):
                total += values
        return totals

    def _sweep(
        self, seats: list[Facing], board: list[int], odds: dict[int, float]
    ) -> list[Singles]:
        boards = mask_of(board) | CARD_MASKS[list(odds)]
        columns = self._policy.columns(RIVER, boards)
        rivers = ranked_rivers(boards, columns, np.array(list(odds.values())))
        found = [seat.no_values() for seat in seats]
        for seat, values in zip(seats, found, strict=True):
            batches = seat.street.batches(board, seat.reach)
            room = SweepRoom.for_batches(batches)
            for batch in batches:
                if self._cancelled():
                    raise progress.StoppedError
                sweep_rivers(batch, rivers, seat.reach, room, values)
        return found


def _next_cards(board: list[int], group: Integers) -> dict[int, float]:
    """Give the distinct cards to deal, with their odds once two hands are out."""
    return {card: count / (48 - len(board)) for card, count in distinct_cards(board, group).items()}


def _symmetric(values: Singles, group: Integers) -> Singles:
    """One card has stood for its like, so hands that differ only by those suits get their mean."""
    if len(group) == 1:
        return values
    total = np.zeros_like(values)
    for images in HAND_IMAGES[group]:
        total += values.take(images, axis=-1)
    total /= len(group)
    return total
