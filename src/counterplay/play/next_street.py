"""The spot that a line of a seated spot leads to: its next street, for those who are left."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.play.charts import seated_reader
from counterplay.play.street_keys import TableNow, street_keys
from counterplay.poker.cards.notation import name_cards, parse_cards
from counterplay.poker.hand_line import HandLine
from counterplay.poker.hand_state import BOARD_SIZES, is_over, seats_in_hand
from counterplay.poker.spots.spot_keys import STREETS, plain_data
from counterplay.strategies.strategy import Strategy

_LEAST_WEIGHT = 1e-3  # of the likeliest hand's; less is what early iterations have left behind


class NextStreet(NamedTuple):
    """The keys of that spot, without a board if the line has not given one."""

    name: str
    spec: dict[str, Any]
    rest: str  # of the line, within that spot


def next_street(
    strategy: Strategy, line: str, board: str = "", changes: Mapping[str, Any] | None = None
) -> NextStreet:
    """Give the ranges, pot, stacks and terms with which the betting of the first street ends."""
    reader = seated_reader(strategy)
    menus = reader.menus
    rules = menus.rules
    whole = HandLine(menus.notation, menus.board).read(line, board)
    if not set(parse_cards(board)) <= set(whole.cards):
        raise CounterplayError(
            f"The line ends before all of {board} have come. Add the moves between."
        )
    hand = _first_street_of(whole)
    _check_last_street(whole)
    state = hand.state
    table = TableNow(rules, state, menus.names, menus.chip)
    seats = table.seats
    for seat in seats:
        if state.put_in[seat] == rules.stacks[seat]:
            raise CounterplayError(
                f"After {hand.text}, {menus.names[seat]} is all in. A spot cannot start with "
                "side pots."
            )

    here = reader.follow(hand.text)[1]
    if here.status != "solved":
        message = f"The line {hand.text} is {here.status}, so its ranges are only a supposition."
        warnings.warn(message, CounterplayWarning, stacklevel=3)
    if reader.locks and any(set(row.name.split()) & set(STREETS) for row in reader.locks.shorthand):
        message = "The locks of later streets are for buckets, and are left out."
        warnings.warn(message, CounterplayWarning, stacklevel=3)

    form = strategy.game.form.seated
    assert form is not None
    ranges = [without_traces(here.supposed[seat]).tolist() for seat in seats]
    spec: dict[str, Any] = {} if hand.waiting else {"board": name_cards(hand.cards)}
    spec["ranges"] = dict(zip(table.new_names.values(), ranges, strict=True))
    spec |= street_keys(table, menus.keys, form.spec, plain_data(changes or {}))
    name = f"{form.name} after {hand.text} ({' '.join(table.new_names)})"
    return NextStreet(name, spec, whole.text.removeprefix(hand.text).strip())


def _first_street_of(whole: HandLine) -> HandLine:
    """Cut a line where its second street begins, with that street's cards."""
    first = whole.rules.first_street
    hand = HandLine(whole.notation, whole.cards[: BOARD_SIZES[min(first + 1, 3)]])
    for action in whole.actions:
        if hand.state.street == first:
            hand.take(action)
    if is_over(hand.state):
        raise CounterplayError(f"Nobody acts after {hand.text}, so there is nothing to solve.")
    if hand.state.street == first:
        raise CounterplayError(
            f"After {hand.text or 'no move'}, the first street's betting is not over. Give every "
            "move of it, folds too. To learn more of it, resume the run."
        )
    return hand


def _check_last_street(whole: HandLine) -> None:
    start, *later = (state for state in whole.states if state.street == whole.state.street)
    if later and len(seats_in_hand(start)) > 2:
        raise CounterplayError(
            "A spot of three or more seats starts with a street. End the line at that street's "
            "cards, and look at the rest with show."
        )


def without_traces(weights: np.ndarray) -> np.ndarray:
    """Scale a range so that its likeliest hand has weight 1, and drop those that hardly come."""
    shares = weights / weights.max()
    return np.where(shares < _LEAST_WEIGHT, 0, shares)
