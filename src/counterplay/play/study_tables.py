"""Tables to study a place in a spot by: its hands, its classes, its ranges, or the next cards."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from counterplay import progress
from counterplay.errors import CounterplayError, CounterplayWarning, unknown
from counterplay.formats.archive import manifest_of
from counterplay.formats.spot_file import is_foreign_file
from counterplay.formats.table_writing import write_rows
from counterplay.play.charts import PACK, charts, write_pack
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.range_figures import Range, Summary
from counterplay.poker.table.line_words import ANY_CARD
from counterplay.runs.browse import Solution, poker_solution, strategy_in
from counterplay.strategies.strategy import Strategy
from counterplay.writing import check_writable, replacing

Row = dict[str, Any]
_GROUPS = {"hand": Range.by_hand, "class": Range.by_class, "grid": Range.by_grid}
WAYS = (*_GROUPS, "seat", "card", "chart")
_PER_ACTION = {"strategy": "{}", "values": "{}_value", "values_here": "{}_value_here"}


def position_in(solution: Solution, line: str = "", board: str = "") -> PokerPosition:
    """Give a place in a solution of hold'em, and refuse any other game."""
    return poker_solution(solution).position(line, board)


def study(
    solution: Solution,
    line: str = "",
    board: str = "",
    *,
    by: str = "hand",
    seat: int | str | None = None,
) -> list[Row]:
    """A spot after `line`, with a row for each `hand`, `class`, `grid` cell, `seat` or `card`.

    The first three are of `seat`: by default the player to act. For `card`, the line ends where a
    card comes, or has `*` in its place. `chart` gives the range of every action from there to the
    end of the first street.
    """
    strategy = strategy_in(solution)
    if by not in WAYS:
        raise CounterplayError(unknown("table", str(by), WAYS))
    if by == "chart":
        return charts(strategy, line, board, seat)
    if by == "card":
        return by_card(strategy, line, board)
    position = position_in(strategy, line, board)
    if by == "seat":
        by_name = zip(position.seats, position.ranges, strict=True)
        groups = {name: own.summary() for name, own in by_name}
    else:
        groups = _GROUPS[by](position.range(seat))
    return [
        {by: name} | _flat(summary) | {"status": position.status}
        for name, summary in groups.items()
    ]


def by_card(strategy: Strategy, line: str, board: str = "", hands: str = "any") -> list[Row]:
    """Give the figures of some hands for each card that comes next, or in place of `*`."""
    if ANY_CARD not in line:
        position = position_in(strategy, line, board)
        if position.player is not None or not position.options:
            raise CounterplayError(f"No card comes after {line!r}. Put * where one does.")
        line = f"{position.line} {ANY_CARD}"
        board = ""
    found = over_cards(strategy, line, board)
    rows: list[Row] = [{"card": cards} | figures(position, hands) for cards, position in found]
    total = sum(row["weight"] for row in rows) or 1
    return [row | {"weight": row["weight"] / total} for row in rows]


def _flat(summary: Summary) -> Row:
    row = {key: cell for key, cell in summary.items() if key not in _PER_ACTION}
    return row | {
        title.format(action): cell
        for key, title in _PER_ACTION.items()
        for action, cell in summary[key].items()
    }


def over_cards(
    strategy: Strategy, line: str, board: str = ""
) -> Iterator[tuple[str, PokerPosition]]:
    """The position for each way to put cards in place of `*`."""
    before, star, after = line.partition(ANY_CARD)
    position = position_in(strategy, before, board)
    if not star:
        yield "", position
        return
    if position.player is not None or not position.options:
        raise CounterplayError(f"No card comes after {before.strip()!r}, where * stands.")
    if len(position.board) < 4:  # two cards
        raise CounterplayError("A flop is three cards at once. To compare flops, use batch.")
    for card in (
        card for card in reversed(position.options) if card.lower() not in after.lower().split()
    ):
        progress.report(f"Looking at {card}")
        for later, found in over_cards(strategy, f"{position.line} {card} {after}"):
            yield f"{card} {later}".strip(), found


def figures(position: PokerPosition, hands: str = "any") -> Row:
    """Sum a position up in one row, whose `weight` is the probability of its line and cards."""
    row: Row = {
        "weight": position.probability * position.card_odds,
        "status": position.status,
        "loss": position.loss,
    }
    summaries = [own.summary(hands) for own in position.ranges]
    for key in ("equity", "value", "realisation"):
        by_role = zip(position.roles, summaries, strict=True)
        row |= {f"{key}_{role}": summary[key] for role, summary in by_role}
    return row | summaries[position.player or 0]["strategy"]


def line_figures(strategy: Strategy, line: str) -> Row:
    """How often a line is played, and its means over the cards that `*` stands for."""
    found = [position for _, position in over_cards(strategy, line)]
    rows = [row for row in map(figures, found) if row["status"] != "unreached"]
    total = sum(row["weight"] for row in rows)
    options = found[0].options if found[0].player is not None else []
    named = zip(found[0].roles, found[0].seats, strict=True)
    seats = [role for role, seat in named if seat not in found[0].folded]
    keys = (f"equity_{seats[0]}", *(f"value_{seat}" for seat in seats), *options) if rows else ()
    means = {key: sum(row["weight"] * row[key] for row in rows) / total for key in keys}
    return {"reached": total / sum(position.card_odds for position in found)} | means


def write_study(
    solution: Any, path: Path, line: str, board: str, by: str | None, seat: int | str | None
) -> None:
    """Write a study's table, a range as text, or a pack of charts."""
    more = {None: (".txt", PACK), "hand": (".txt",), "grid": (".txt",), "chart": (PACK,)}
    check_writable(path, (".csv", ".json", *more.get(by, ())))
    strategy = strategy_in(solution)
    suffix = path.suffix.lower()
    if suffix == PACK:
        if manifest_of(path):
            raise CounterplayError(f"Cannot write {path}: it holds a run.")
        return write_pack(charts(strategy, line, board, seat), path)
    if suffix == ".txt":
        own = position_in(strategy, line, board).range(seat)
        text = own.text(by_class=by == "grid")
        if own.actions and not own.board:
            warnings.warn(
                "This is the range with which that seat gets there. For the hands that take an "
                f"action, add it to the line, like {own.actions[-1]}, and name the seat.",
                CounterplayWarning,
                stacklevel=2,
            )
        if is_foreign_file(path):
            raise CounterplayError(f"Cannot write {path}: it holds a tree configuration.")
        with replacing(path, "utf-8") as file:
            file.write(f"{text}\n")
    else:
        rows = study(strategy, line, board, by=by or "hand", seat=seat)
        write_rows(path, rows, {"game": strategy.game.name, "rows": rows})
