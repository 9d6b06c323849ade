"""The figures that a report over flops takes from each run of a batch."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.formats.archive import blaming, manifest_of, members_of
from counterplay.model.storage import Arrays, pack_json, unpack_json
from counterplay.play.batch.flop_places import (
    GROUPS,
    MEMBERS,
    SeatAtPlace,
    groups_of,
    place_in,
    places_of,
    seat_at,
)
from counterplay.play.study_tables import over_cards, position_in
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.cards.table_cache import kept_answer
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.table.key_values import catching_remarks
from counterplay.poker.table.line_words import ANY_CARD
from counterplay.poker.table.poker_table import PokerTable
from counterplay.poker.table.seats import Seats
from counterplay.runs.run_file import open_result
from counterplay.strategies.strategy import Strategy

Figures = dict[str, float]


class BoardFigures(NamedTuple):
    """One seat at one decision on one board."""

    board: list[int]
    seat: str
    role: str
    weight: float  # the probability of the later cards and of the line
    card_odds: float  # of those cards alone
    status: str
    actions: list[str]
    by_hands: dict[str, Figures]  # for `any`, each class, and whatever else was asked for


def board_figures(
    run: Path, line: str, seat: str | None, hands: str, each_card: bool
) -> list[BoardFigures]:
    """Give the figures at a line: one for each way to fill `*`, or the card that comes next."""
    if not each_card and (found := _on_first_street(run, line)) is not None:
        player, seats = found
        names = Seats(tuple(own.seat for own in seats))
        number = (player or 0) if seat is None else names.number(seat)
        return [_figures(seats[number], names.roles[number], hands)]

    def work_out() -> list[np.ndarray]:
        positions = _positions(open_result(run).strategy, line, each_card)
        return [pack_json([_figures(*_seat_of(each, seat), hands) for each in positions])]

    (text,) = _kept(run, [line, seat, hands, each_card], work_out)
    return [BoardFigures(*entry) for entry in unpack_json(text)]


def _on_first_street(run: Path, line: str) -> tuple[int | None, list[SeatAtPlace]] | None:
    """Look a line up among an exact run's places. Those that its file lacks go to the cache."""
    places: Arrays = members_of(run, MEMBERS)
    if not places:
        if (manifest_of(run) or {}).get("game", {}).get("form") not in ("public", "three-way"):
            return None
        arrays = _kept(run, [], lambda: list(places_of(open_result(run).strategy).values()))
        places = dict(zip(MEMBERS, arrays, strict=True))
    with blaming(run):
        return place_in(places, line) or place_in(places, _in_print(run, line))


def _in_print(run: Path, line: str) -> str:
    """Spell a user's line as the run's tree does, without building that."""
    keys = (manifest_of(run) or {})["game"]["spot"]
    # Opening the run will say what is wrong with the line.
    with suppress(CounterplayError), catching_remarks():
        notation = PokerTable(keys | {"ranges": dict.fromkeys(keys["ranges"], "random")}).notation
        return " ".join([*notation.opening, *notation.words(line)])
    return line


def _kept(
    run: Path, question: list[object], work_out: Callable[[], list[np.ndarray]]
) -> list[np.ndarray]:
    return kept_answer("reports", [manifest_of(run), *question], work_out)


def _positions(strategy: Strategy, line: str, each_card: bool) -> Iterator[PokerPosition]:
    if ANY_CARD not in line:
        position = position_in(strategy, line)
        if each_card and (position.player is not None or not position.options):
            raise CounterplayError(
                f'No card comes after {line!r}. End the line with the flop\'s betting, like "x x", '
                "or put * for the turn."
            )
        line = f"{position.line} {ANY_CARD}" if each_card else line
    return (position for _, position in over_cards(strategy, line))


def _seat_of(position: PokerPosition, seat: str | None) -> tuple[SeatAtPlace, str]:
    own = position.range(seat)
    if len(own.board) < 3:
        raise CounterplayError("A report is of flops, and this batch has spots before the flop.")
    number = [each is own for each in position.ranges].index(True)
    return seat_at(position, number, groups_of(own)), position.roles[number]


def _figures(own: SeatAtPlace, role: str, hands: str) -> BoardFigures:
    """Take the means of each group of hands that gets there, as `Range.mean` does."""
    names = list(GROUPS)
    groups = own.groups
    if hands not in names:
        names.append(hands)
        groups = np.vstack([groups, Selection(hands).on(own.board)[own.hands]])
    weight, *rest = own.numbers
    weights = groups * weight
    known = np.einsum("gh,fh->fg", weights, np.isfinite(rest))
    means = np.einsum("gh,fh->fg", weights, np.nan_to_num(rest)) / np.where(known, known, np.nan)
    equity, value, *by_action = means
    count = len(own.actions)
    columns = {
        "weight": weights.sum(axis=1) / (weight.sum() or 1),
        "equity": equity,
        "value": value,
        "value_here": value - own.given_up,
        "stake": np.nan_to_num(equity) * own.prize,  # which realisation is a share of
        **dict(zip(own.actions, by_action[:count], strict=True)),
        **{
            f"{action}_value_here": values - own.given_up
            for action, values in zip(own.actions, by_action[count:], strict=True)
        },
    }
    rows = zip(names, np.transpose(list(columns.values())).tolist(), strict=True)
    by_hands = {
        name: {key: cell for key, cell in zip(columns, row, strict=True) if not math.isnan(cell)}
        for name, row in rows
        if row[0] > 0
    }
    return BoardFigures(
        own.board, own.seat, role, own.probability, own.card_odds, own.status, own.actions, by_hands
    )
