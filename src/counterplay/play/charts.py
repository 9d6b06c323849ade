"""A solution's charts: the range of every action on the first street."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.formats.table_writing import write_csv
from counterplay.poker.cards.notation import HOLDS
from counterplay.poker.cards.ranges import range_text
from counterplay.poker.reading.ranges_along import RARE, RangesAt
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.table.hand_state import is_over
from counterplay.poker.table.line_in_words import line_in_words
from counterplay.runs.browse import poker_solution
from counterplay.strategies.strategy import Strategy
from counterplay.writing import replacing

Row = dict[str, Any]
PACK = ".zip"
_ALL_LINES_UP_TO = 1000  # lines; of a larger first street, the rare lines are left out
_DECIMALS = 2  # of a weight; sampling does not settle more


def charts(
    strategy: Strategy, line: str = "", board: str = "", seat: int | str | None = None
) -> list[Row]:
    """Give a row for each action of each decision from `line` on; with `seat`, only its own."""
    solution = poker_solution(strategy)
    wanted = None if seat is None else solution.table.seats.number(seat)
    rows: list[Row] = []
    for here in _decisions(solution, solution.ranges(solution.read(line, board))):
        progress.report(f"Making charts: {len(rows):,} so far")
        if wanted in (None, here.line.state.player):
            rows += _rows_at(solution, here)
    if not rows:
        who = "Nobody" if seat is None else "That seat never"
        raise CounterplayError(f"{who} acts on the first street from there.")
    return rows


def first_in(strategy: Strategy) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Give each seat's name, line and shares of actions, when all before it have folded."""
    solution = poker_solution(strategy)
    here: RangesAt | None = solution.ranges(solution.table.opening)
    while here is not None and _is_charted(solution, here):
        branches = solution.branches(here)
        seat = here.line.state.player
        total = here.reach[seat].sum()
        shares = {label: float(each.reach[seat].sum() / total) for label, each in branches.items()}
        yield solution.table.names[seat], here.line.text, shares
        here = branches.get("f")


def _is_charted(solution: PokerSolution, here: RangesAt) -> bool:
    line = here.line
    is_decision = not (is_over(line.state) or line.waiting)
    return is_decision and line.state.street == solution.table.opening.state.street


def _decisions(solution: PokerSolution, start: RangesAt) -> Iterator[RangesAt]:
    table = solution.table
    ends = islice(table.lines(table.opening.state.street), _ALL_LINES_UP_TO + 1)
    least = RARE if len(list(ends)) > _ALL_LINES_UP_TO else 0
    pending = [start]
    while pending:
        here = pending.pop()
        if _is_charted(solution, here) and (here is start or here.probability >= least):
            yield here
            pending += reversed(solution.branches(here).values())


def _rows_at(solution: PokerSolution, here: RangesAt) -> Iterator[Row]:
    seat = here.line.state.player
    own = here.supposed[seat]
    live = ~HOLDS[here.line.cards].any(axis=0)
    common = {"line": here.line.text, "seat": solution.table.names[seat]}
    story = {"story": line_in_words(here.line, solution.table.names)}
    trust = {"probability": here.probability, "status": solution.status(here)}
    for action, shares in solution.policy(here.line).items():
        weights = shares * own
        sizes = {"share": float(weights.sum() / own.sum()), "combos": float(weights.sum())}
        text = range_text(np.round(weights, _DECIMALS), live)
        yield common | {"action": action} | sizes | trust | story | {"range": text}


def write_pack(rows: list[Row], path: Path) -> None:
    """Write an archive with a folder for each seat, a text for each range, and an index."""
    files = [f"{row['seat']}/{'_'.join([*row['line'].split(), row['action']])}.txt" for row in rows]
    index = io.StringIO()
    columns = [key for key in rows[0] if key not in ("range", "story")]
    cells = ([file, *(row[key] for key in columns)] for file, row in zip(files, rows, strict=True))
    write_csv(index, ["file", *columns], cells)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as pack:
        pack.writestr("index.csv", index.getvalue().encode("utf-8-sig"))
        for name, row in zip(files, rows, strict=True):
            pack.writestr(name, f"{row['range']}\n")
