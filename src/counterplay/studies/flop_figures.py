"""What a report over flops needs of each run of a batch, worked out once and kept."""

import hashlib
import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.formats.archive import manifest_of
from counterplay.jit.sources import digest_of_package
from counterplay.model.strategy import Strategy
from counterplay.poker.cards.hand_classes import DRAWS, FINER, MADE, Selection
from counterplay.poker.cards.table_cache import kept
from counterplay.poker.line_words import ANY_CARD
from counterplay.poker.spots.spot_position import Range, SpotPosition
from counterplay.runs.run_file import open_result
from counterplay.studies.spot_tables import over_cards, spot_position

CLASSES = tuple(name for whole in (*MADE, *DRAWS) for name in (whole, *FINER.get(whole, ())))
_USUAL_GROUPS = "any", *CLASSES
_MOST_KEPT_AHEAD = 12  # places on the flop
Figures = dict[str, float]


class BoardFigures(NamedTuple):
    """One seat at one decision on one board."""

    board: list[int]
    seat: str
    weight: float  # the probability of the later cards and of the line
    card_odds: float  # of those cards alone
    status: str
    actions: list[str]
    by_hands: dict[str, Figures]  # for `any`, each class, and whatever else was asked for


def board_figures(
    run: Path, line: str, seat: str | None, hands: str, each_card: bool
) -> list[BoardFigures]:
    """Give the figures at a line: one for each way to fill `*`, or the card that comes next."""
    groups = (*_USUAL_GROUPS, *([] if hands in _USUAL_GROUPS else [hands]))

    def work_out() -> list[BoardFigures]:
        strategy = open_result(run).strategy
        found = [_figures(each, seat, groups) for each in _positions(strategy, line, each_card)]
        keep_flop_figures(run, strategy)
        return found

    return _kept(run, [line, seat, groups, each_card], work_out)


def keep_flop_figures(run: Path, strategy: Strategy) -> None:
    """Work out the first decisions of a flop while it is at hand, since opening it takes long."""
    if strategy.game.form.spot is None or len(spot_position(strategy).range().board) != 3:
        return
    lines = [""]
    for line in islice(lines, _MOST_KEPT_AHEAD):
        position = spot_position(strategy, line)
        if position.player is not None:
            _kept(run, [line, None, _USUAL_GROUPS, False], partial(_of_the_actor, position))
            lines += [f"{line} {each}".strip() for each in position.options if each not in "fc"]


def _of_the_actor(position: SpotPosition) -> list[BoardFigures]:
    return [_figures(position, None, _USUAL_GROUPS)]


def _kept(
    run: Path, question: list[object], work_out: Callable[[], list[BoardFigures]]
) -> list[BoardFigures]:
    asked = json.dumps([digest_of_package(), manifest_of(run), *question])

    def as_array() -> list[np.ndarray]:
        return [np.frombuffer(json.dumps(work_out()).encode(), np.uint8)]

    (text,) = kept(hashlib.sha256(asked.encode()).hexdigest()[:32], as_array, "reports")
    return [BoardFigures(*entry) for entry in json.loads(text.tobytes())]


def _positions(strategy: Strategy, line: str, each_card: bool) -> Iterator[SpotPosition]:
    if ANY_CARD not in line:
        position = spot_position(strategy, line)
        if each_card and (position.player is not None or not position.options):
            raise CounterplayError(
                f'No card comes after {line!r}. End the line with the flop\'s betting, like "x x", '
                "or put * for the turn."
            )
        line = f"{position.line} {ANY_CARD}" if each_card else line
    return (position for _, position in over_cards(strategy, line))


def _figures(position: SpotPosition, seat: str | None, groups: tuple[str, ...]) -> BoardFigures:
    own = position.range(seat)
    if len(own.board) < 3:
        raise CounterplayError("A report is of flops, and this batch has spots before the flop.")
    picks = ((name, np.flatnonzero(Selection(name).on(own.board)[own.hands])) for name in groups)
    name = next(name for name, r in zip(position.seats, position.ranges, strict=True) if r is own)
    return BoardFigures(
        board=list(own.board),
        seat=name,
        weight=position.probability * position.card_odds,
        card_odds=position.card_odds,
        status=position.status,
        actions=own.actions,
        by_hands={name: _flat(own, some) for name, some in picks if own.weight[some].any()},
    )


def _flat(own: Range, some: np.ndarray) -> Figures:
    summary = own.mean(some)
    row: dict[str, Any] = {key: summary[key] for key in ("weight", "equity", "value", "value_here")}
    row["stake"] = (summary["equity"] or 0) * own.prize  # which realisation is a share of
    row |= summary["strategy"]
    row |= {f"{action}_value_here": value for action, value in summary["values_here"].items()}
    return {key: cell for key, cell in row.items() if cell is not None and np.isfinite(cell)}
