"""Every place on a run's first street, in a shape that is read in a millisecond.

Opening a run builds its boards, which a report over a thousand flops cannot wait for. So a batch
adds the places to each run file as it writes it.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from counterplay.model.storage import Arrays, pack_json, unpack_json
from counterplay.play.study_tables import position_in
from counterplay.poker.cards.hand_classes import DRAWS, FINER, MADE, Selection
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.range_figures import Range
from counterplay.strategies.strategy import Strategy

CLASSES = tuple(name for whole in (*MADE, *DRAWS) for name in (whole, *FINER.get(whole, ())))
GROUPS = "any", *CLASSES
MEMBERS = "places", "places_hands", "places_groups", "places_numbers"  # of a run file
_MOST_PLACES = 200  # the shortest lines come first


class SeatAtPlace(NamedTuple):
    """What a report needs of one seat's range. Arrays go by hand."""

    seat: str
    board: list[int]
    hands: np.ndarray
    groups: np.ndarray  # [GROUPS, hands] who belongs to each
    numbers: np.ndarray  # [figures, hands] weight, equity, value, each action's share, its value
    actions: list[str]
    given_up: float
    prize: float
    probability: float  # of the later cards and of the line
    card_odds: float  # of those cards alone
    status: str


def groups_of(own: Range) -> np.ndarray:
    """[GROUPS, hands] sort a range's hands into the classes."""
    return np.array([Selection(name).on(own.board)[own.hands] for name in GROUPS])


def seat_at(position: PokerPosition, seat: int, groups: np.ndarray) -> SeatAtPlace:
    """Take what a report needs from a position."""
    own = position.ranges[seat]
    return SeatAtPlace(
        seat=position.seats[seat],
        board=list(own.board),
        hands=own.hands,
        groups=groups,
        numbers=np.vstack([own.weight, own.equity, own.value, own.strategy.T, own.values.T]),
        actions=own.actions,
        given_up=float(own.given_up),
        prize=float(own.prize),
        probability=position.probability * position.card_odds,
        card_odds=position.card_odds,
        status=position.status,
    )


def _first_street(strategy: Strategy) -> Iterator[PokerPosition]:
    lines = [""]
    for line in lines:
        yield (position := position_in(strategy, line))
        if position.player is not None and len(lines) < _MOST_PLACES:
            lines += [f"{position.line} {option}" for option in position.options]


def places_of(strategy: Strategy) -> Arrays:
    """Work out all places on an exact or quick spot's first street."""
    positions = list(_first_street(strategy))
    ranges = positions[0].ranges
    groups = list(map(groups_of, ranges))
    numbers = []
    filled = 0
    places: dict[str, Any] = {}
    for position in positions:
        seats = [seat_at(position, seat, own) for seat, own in enumerate(groups)]
        described = []
        for own in seats:
            numbers.append(own.numbers.ravel())
            span = filled, (filled := filled + own.numbers.size)
            described.append(
                [*(own._asdict() | {"hands": 0, "groups": 0, "numbers": span}).values()]
            )
        # Each place is a text of its own, so that a reader parses only the one it wants.
        places[position.line] = json.dumps([position.player, described])
    later_starts = np.cumsum([len(own.hands) for own in ranges[:-1]]).tolist()
    index = {"root": positions[0].line, "first_hands": later_starts, "places": places}
    arrays = (
        pack_json(index),
        np.concatenate([own.hands for own in ranges]).astype(np.int16),
        np.packbits(np.hstack(groups), axis=0),
        np.concatenate(numbers).astype(np.float32),
    )
    return dict(zip(MEMBERS, arrays, strict=True))


def place_in(places: Arrays, line: str) -> tuple[int | None, list[SeatAtPlace]] | None:
    """Give who acts after a line in print, and all seats there. None if the line is not kept."""
    index, hands, groups, numbers = (places[name] for name in MEMBERS)
    index = unpack_json(index)
    if (text := index["places"].get(line or index["root"])) is None:
        return None
    player, described = json.loads(text)
    groups = np.unpackbits(groups, axis=0, count=len(GROUPS)) > 0
    seats = []
    by_seat = np.split(np.arange(len(hands)), np.atleast_1d(index["first_hands"]))
    for own, entry in zip(by_seat, described, strict=True):
        kept = SeatAtPlace(*entry)
        figures = numbers[slice(*kept.numbers)].reshape(-1, len(own)).astype(float)
        seats.append(kept._replace(hands=hands[own], groups=groups[:, own], numbers=figures))
    return player, seats
