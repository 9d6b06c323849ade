"""A seated spot's charts: the range of every action on the first street."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.formats.table_writing import write_csv
from counterplay.poker.cards.notation import HOLDS
from counterplay.poker.cards.ranges import range_text
from counterplay.poker.seats.seat_ranges import RARE, RangesAt
from counterplay.poker.seats.seated_reader import SeatedReader
from counterplay.strategies.strategy import Strategy, reader_of
from counterplay.writing import replacing

Row = dict[str, Any]
PACK = ".zip"
_ALL_LINES_UP_TO = 1000  # decisions; of a larger first street, the rare lines are left out
_DECIMALS = 2  # of a weight; sampling does not settle more


def seated_reader(strategy: Strategy) -> SeatedReader:
    """Give the reader of a seated spot's strategy, or refuse any other game."""
    if not isinstance(reader := reader_of(strategy), SeatedReader):
        raise CounterplayError("Charts are of spots before the flop, or with more than two seats.")
    return reader


def charts(
    strategy: Strategy, line: str = "", board: str = "", seat: int | str | None = None
) -> list[Row]:
    """Give a row for each action of each decision from `line` on; with `seat`, only its own."""
    reader = seated_reader(strategy)
    names = reader.menus.names
    wanted = [name for n, name in enumerate(names) if str(seat).lower() in ("none", name, str(n))]
    if not wanted:
        raise CounterplayError(f"A seat is {' or '.join(names)}, not {str(seat)[:40]!r}.")
    rows: list[Row] = []
    for here in _decisions(reader, reader.follow(line, board)[1]):
        progress.report(f"Making charts: {len(rows):,} so far")
        if names[here.line.place.state.player] in wanted:
            rows += _rows_at(reader, here)
    if not rows:
        who = "Nobody" if seat is None else "That seat never"
        raise CounterplayError(f"{who} acts on the first street from there.")
    return rows


def first_in(strategy: Strategy) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Give each seat's name, line and shares of actions, when all before it have folded."""
    reader = seated_reader(strategy)
    here: RangesAt | None = reader.follow("")[1]
    while here is not None and _is_charted(reader, here):
        options = reader.tracer.options(here)
        seat = here.line.place.state.player
        total = here.reach[seat].sum()
        shares = {label: float(later.reach[seat].sum() / total) for label, later in options.items()}
        yield reader.menus.names[seat], here.line.text, shares
        here = options.get("f")


def _is_charted(reader: SeatedReader, here: RangesAt) -> bool:
    tree = reader.infosets.game.tree
    place = here.line.place
    return tree.seat_at(place) is not None and place.state.street == tree.rules.first_street


def _decisions(reader: SeatedReader, start: RangesAt) -> Iterator[RangesAt]:
    least = RARE * (len(reader.infosets.game.tree.first_shapes) > _ALL_LINES_UP_TO)
    pending = [start]
    while pending:
        here = pending.pop()
        if _is_charted(reader, here) and (here is start or here.probability >= least):
            yield here
            pending += reversed(reader.tracer.options(here).values())


def _rows_at(reader: SeatedReader, here: RangesAt) -> Iterator[Row]:
    seat = here.line.place.state.player
    own = here.supposed[seat]
    live = ~HOLDS[here.board].any(axis=0)
    common = {"line": here.line.text, "seat": reader.menus.names[seat]}
    trust = {"probability": here.probability, "status": here.status}
    actions = reader.infosets.lines.options(here.line)
    for action, weights in zip(actions, reader.tracer.shares(here).T * own, strict=True):
        sizes = {"share": float(weights.sum() / own.sum()), "combos": float(weights.sum())}
        text = range_text(np.round(weights, _DECIMALS), live)
        yield common | {"action": action} | sizes | trust | {"range": text}


def write_pack(rows: list[Row], path: Path) -> None:
    """Write an archive with a folder for each seat, a text for each range, and an index."""
    files = [f"{row['seat']}/{'_'.join([*row['line'].split(), row['action']])}.txt" for row in rows]
    index = io.StringIO()
    columns = [key for key in rows[0] if key != "range"]
    cells = ([file, *(row[key] for key in columns)] for file, row in zip(files, rows, strict=True))
    write_csv(index, ["file", *columns], cells)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as pack:
        pack.writestr("index.csv", index.getvalue().encode("utf-8-sig"))
        for name, row in zip(files, rows, strict=True):
            pack.writestr(name, f"{row['range']}\n")
