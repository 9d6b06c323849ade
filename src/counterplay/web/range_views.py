"""One seat's range as the page draws it: a column for each figure, by hand and by cell."""

from typing import Any

import numpy as np

from counterplay.jit.kernels import Floats, Integers
from counterplay.model.position import known
from counterplay.poker.cards.hand_classes import DRAWS, MADE, classes_on
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, HAND_NAMES, HOLDS
from counterplay.poker.reading.range_figures import Range

ALL_HANDS = "any"
_SHOWN = "combos", "weight", "equity", "value_here", "realisation", "strategy", "values_here"


def column(numbers: Floats) -> list[Any]:
    """Round an array for sending, with None for what is unknown."""
    if numbers.ndim > 1:
        return list(map(column, numbers))
    return [known(float(f"{number:.5g}")) for number in numbers.tolist()]


def range_view(own: Range) -> dict[str, Any]:
    """Give the figures of the whole range and of each class of hands, together and by cell."""
    everyone = np.arange(len(own.hands))
    view = {
        "summary": own.summary(),
        "given_up": known(own.given_up),
        "prize": known(own.prize),
        "groups": {ALL_HANDS: _group_view(own, everyone)},
    }
    if len(own.board) < 3:
        return view

    classes = own.by_class()
    made, draws = (places[own.hands] for places in classes_on(own.board))
    kinds = {
        "made": [MADE[place] for place in made.tolist()],
        "draw": [DRAWS[place] for place in draws.tolist()],
    }
    for name in classes:
        members = made == MADE.index(name) if name in MADE else draws == DRAWS.index(name)
        view["groups"][name] = _group_view(own, np.flatnonzero(members))  # type: ignore[index]
    each = own.means(everyone, everyone, len(everyone))
    by_hand = {
        "hands": HAND_NAMES[own.hands].tolist(),
        "cell": [CLASS_NAMES[kind] for kind in CLASS_OF[own.hands]],
        "reach": column(own.reach),
        "weight": column(own.weight),
        "equity": column(own.equity),
        "value": column(each["value_here"]),
        "realisation": column(each["realisation"]),
        "strategy": column(own.strategy.T),
        "values": column(each["values_here"]),
    }
    return view | {"classes": classes} | kinds | by_hand


def _group_view(own: Range, some: Integers) -> dict[str, Any]:
    kinds, cell_of = np.unique(CLASS_OF[own.hands[some]], return_inverse=True)
    cells = _means(own, some, cell_of, len(kinds))
    left_by_board = np.bincount(CLASS_OF, ~HOLDS[list(own.board)].any(axis=0))[kinds]
    cells["fill"] = cells["combos"] / left_by_board / (own.reach.max(initial=0) or 1)
    cells["close"] = np.bincount(cell_of, own.close[some], len(kinds)) / np.bincount(cell_of)
    whole = _means(own, some, np.zeros_like(some), 1)
    return {
        "names": [CLASS_NAMES[kind] for kind in kinds.tolist()],
        "cells": {key: column(numbers) for key, numbers in cells.items()},
        "whole": {key: column(numbers) for key, numbers in whole.items()},
    }


def _means(own: Range, some: Integers, groups: Integers, count: int) -> dict[str, Floats]:
    means = own.means(some, groups, count)
    if not own.board:  # charts count combinations, without card removal
        means["strategy"] = own._replace(weight=own.reach).means(some, groups, count)["strategy"]
    return {key: means[key] for key in _SHOWN}
