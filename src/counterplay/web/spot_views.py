"""What the page shows of a place in a spot: the table, the line to it, and the ranges."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from counterplay.play.charts import seated_reader
from counterplay.play.study_tables import by_card, spot_position
from counterplay.play.subspots import spot_of
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF
from counterplay.poker.hand_line import HandLine, PokerNotation
from counterplay.poker.line_words import ANY_CARD, is_card
from counterplay.poker.spots.spot_position import SpotPosition
from counterplay.strategies.strategy import Strategy, reader_of
from counterplay.web.range_views import ALL_HANDS, column, range_view


def study_view(average: Strategy, line: str, sampled: bool = True) -> dict[str, Any]:
    """Give the table and the ranges after a line.

    A seated spot's values take a second or two. Unless `sampled`, its view comes without them.
    """
    if average.game.form.seated:
        return _seated_view(average, line, sampled)
    position = spot_position(average, line)
    return _place_view(average, position, spot_of(average).builder.notation) | {
        "start": spot_position(average).line,
        "ranges": list(map(range_view, position.ranges)),
    }


def _place_view(
    average: Strategy, position: SpotPosition, notation: PokerNotation
) -> dict[str, Any]:
    words = position.line.split()
    movers = [
        None if is_card(word) else notation.state_after(words[:count]).player
        for count, word in enumerate(words)
    ]
    return position.facts() | {
        "line": position.line,
        "movers": movers,
        "player": position.player,
        "options": position.options,
        "folded": [position.seats.index(name) for name in position.folded],
        "locked": _locked_at(average, words),
    }


def _locked_at(average: Strategy, words: list[str]) -> list[str]:
    """The hands of the rows for this very line."""
    locks = reader_of(average).locks
    names = (row.name.split() for row in (locks.shorthand if locks else ()))
    return [
        hands
        for hands, *line in names
        if len(line) == len(words)
        and all(
            own.lower() in (word.lower(), ANY_CARD) for own, word in zip(line, words, strict=True)
        )
    ]


def _seated_view(average: Strategy, line: str, sampled: bool) -> dict[str, Any]:
    """Only the seats that are in the hand and have had a turn have a range to show."""
    reader = seated_reader(average)
    position = spot_position(average, line) if sampled else reader.outline(line)
    hand = reader.follow(line)[0]
    view = _place_view(average, position, hand.notation)
    shown = {*view["movers"], position.player} - set(view["folded"])
    return view | {
        "start": "",
        "partial": not sampled,
        "ranges": [
            range_view(own) if seat in shown else None for seat, own in enumerate(position.ranges)
        ],
        "charts": list(_charts_along(average, hand)),
    }


def _charts_along(average: Strategy, hand: HandLine) -> Iterator[dict[str, Any]]:
    """Give the chart of each decision that a line has passed on the first street."""
    tracer = seated_reader(average).tracer
    here = tracer.start(hand.cards)
    combinations = np.bincount(CLASS_OF)
    for state, action in zip(hand.states, hand.actions, strict=False):
        if state.street != hand.rules.first_street:
            return
        own = here.supposed[state.player]
        taken = tracer.shares(here).T * own
        by_cell = np.array([np.bincount(CLASS_OF, weights) for weights in taken])
        reach = by_cell.sum(axis=0)
        options = tracer.options(here)
        word = hand.notation.label(state, action)
        yield {
            "seat": state.player,
            "line": here.line.text,
            "options": list(options),
            "word": word,
            "share": float(taken[list(options).index(word)].sum() / own.sum()),
            "names": CLASS_NAMES,
            "cells": {
                "fill": column(reach / combinations / own.max()),
                "strategy": column(by_cell / np.where(reach > 0, reach, 1)),
            },
        }
        here = options[word]


def cards_view(average: Strategy, line: str, hands: str = ALL_HANDS) -> dict[str, Any]:
    """Give the figures of some hands for each card that can come after a line."""
    return {"rows": by_card(average, line, hands=hands), "hands": hands}
