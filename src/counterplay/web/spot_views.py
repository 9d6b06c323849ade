"""What the page shows of a place in a spot: the table, the line to it, and the ranges."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from counterplay.play.study_tables import by_card
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF
from counterplay.poker.reading.ranges_along import RangesAt
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.line_words import ANY_CARD, is_card
from counterplay.runs.browse import poker_solution
from counterplay.strategies.strategy import Strategy, reader_of
from counterplay.web.naming import pot_shares
from counterplay.web.range_views import ALL_HANDS, column, range_view


def study_view(average: Strategy, line: str, sampled: bool = True) -> dict[str, Any]:
    """Give the table and the ranges after a line.

    Sampled values take a second or two. Unless `sampled`, the view comes without those.
    """
    solution = poker_solution(average)
    position = solution.position(line) if sampled else solution.outline(line)
    hand = solution.table.read(position.line)
    movers = iter(state.player for state in hand.states)
    words = position.line.split()
    view: dict[str, Any] = position.facts() | {
        "line": position.line,
        "start": solution.table.opening.text,
        "movers": [None if is_card(word) else next(movers) for word in words],
        "player": position.player,
        "options": position.options,
        "pot_shares": pot_shares(solution.table, hand),
        "folded": [position.seats.index(name) for name in position.folded],
        "locked": _locked_at(average, words),
    }
    # Before the flop, only the seats that have had a turn have a range to show.
    seats = range(len(position.seats)) if position.board else [*view["movers"], position.player]
    shown = set(seats) - set(view["folded"] if solution.form.is_sampled else ())
    view["ranges"] = [
        range_view(own) if seat in shown else None for seat, own in enumerate(position.ranges)
    ]
    if solution.form.is_sampled:
        view |= {"partial": not sampled, "charts": list(_charts_along(solution, hand))}
    return view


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


def _charts_along(solution: PokerSolution, hand: HandLine) -> Iterator[dict[str, Any]]:
    """Give the chart of each decision that a line has passed on the first street."""
    table = solution.table
    here = RangesAt.at_start(table.opening, table.ranges, hand.cards)
    combinations = np.bincount(CLASS_OF)
    for moves in range(len(table.opening.actions), len(hand.actions)):
        if solution.is_bucketed(here.line):
            return
        state = here.line.state
        own = here.supposed[state.player]
        policy = solution.policy(here.line)
        by_cell = np.array([np.bincount(CLASS_OF, shares * own) for shares in policy.values()])
        reach = by_cell.sum(axis=0)
        word = hand.notation.label(state, hand.actions[moves])
        yield {
            "seat": state.player,
            "line": here.line.text,
            "options": list(policy),
            "word": word,
            "share": float(policy[word] @ own / own.sum()) if word in policy else 0.0,
            "names": CLASS_NAMES,
            "cells": {
                "fill": column(reach / combinations / own.max()),
                "strategy": column(by_cell / np.where(reach > 0, reach, 1)),
            },
        }
        here = here.after(policy, hand.up_to(moves + 1))


def cards_view(average: Strategy, line: str, hands: str = ALL_HANDS) -> dict[str, Any]:
    """Give the figures of some hands for each card that can come after a line."""
    return {"rows": by_card(average, line, hands=hands), "hands": hands}
