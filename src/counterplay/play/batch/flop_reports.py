"""Reports over the flops of a batch: by flop, by texture, by class of hands, and by turn."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from counterplay import progress
from counterplay.errors import CounterplayError, CounterplayWarning, import_extra, unknown
from counterplay.formats.figures import FIGURES, draw_shares
from counterplay.formats.table_writing import TABLES, write_rows
from counterplay.play.batch.batch_folder import (
    SolvedItem,
    SolvedPart,
    is_of_a_batch,
    kept_flops_at,
    solved_part,
)
from counterplay.play.batch.flop_figures import BoardFigures, Figures, board_figures
from counterplay.play.batch.flop_places import CLASSES
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.cards.notation import RANKS, name_cards
from counterplay.poker.cards.textures import TEXTURES, TURN_KINDS
from counterplay.writing import PathLike, check_writable

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

Row = dict[str, Any]
WAYS = ("texture", *TEXTURES, "flop", "class", "turn", "turn_rank", "turn_kind")
OTHER = "other_"  # begins the keys of the report that stands beside another


class BatchBoard(NamedTuple):
    """A board of the batch."""

    item: str
    odds: float  # of the item
    figures: BoardFigures


class ReadBatch(NamedTuple):
    """The boards of a batch at one line."""

    name: str
    share: float  # of the whole batch's weight, that these have
    boards: list[BatchBoard]


@dataclass(frozen=True, repr=False)
class FlopReport:
    """One seat's means after a line: a row for each group, and a last for `all`.

    A row has its `weight`, `equity`, `value`, `value_here` and `realisation`, and for each action
    its frequency and its `_value_here`. With `against`, it has the other batch's under `other_`.
    """

    by: str
    line: str
    seat: str
    hands: str
    names: tuple[str, ...]  # of the one or two batches; an unfinished one's says so
    actions: list[str]
    rows: list[Row]

    @property
    def title(self) -> str:
        """What the report is of."""
        who = self.seat if self.hands == "any" else f"{self.seat} with {self.hands}"
        where = f"after {self.line}" if self.line else "at the start"
        return f"{who} {where}, in {' and '.join(self.names)}"

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(vars(self))

    def to_frame(self) -> "pandas.DataFrame":
        """The rows."""
        return import_extra("pandas", "pandas").DataFrame(self.rows)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw each group's frequencies as a bar, beside its equity and realisation."""
        prefixes = dict(zip(("", OTHER), self.names, strict=False))
        labels = [row["group"] for row in self.rows]
        return draw_shares(self.rows, labels, self.actions, prefixes, self.title, path)

    def write(self, path: PathLike) -> None:
        """Write a .csv or .json table, or a .png, .svg or .pdf figure."""
        check_report_file(path)
        if Path(path).suffix.lower() in FIGURES:
            self.plot(path)
        else:
            write_rows(Path(path), self.rows, self.to_dict())

    def __repr__(self) -> str:
        return f"<FlopReport by {self.by} of {self.title}>"


def check_report_file(path: PathLike) -> None:
    """Refuse a file that a report cannot be, or that a batch has written."""
    check_writable(path, (*TABLES, *FIGURES))
    if is_of_a_batch(Path(path)):
        raise CounterplayError(f"Cannot write {path}: it is one of a batch's own files.")


def flop_report(
    folder: PathLike,
    line: str = "",
    *,
    by: str = "texture",
    seat: int | str | None = None,
    hands: str = "any",
    against: PathLike | None = None,
) -> FlopReport:
    """Read the runs of a batch together. Each counts by its weight and by how often the line comes.

    Args:
        folder: A batch's; or a table's run, if the line begins with one whose flops it has kept.
        line: The decision, like `"x b50"`. In it, `*` stands for every card.
        by: `texture`, or only `high`, `paired`, `suits` or `connected`; `flop`; `class`; or, with
            a line that leads to the turn, `turn`, `turn_rank` or `turn_kind`.
        seat: By default, the player to act.
        hands: Only these, like `"top_pair"` or `"TT+"`.
        against: Another batch, to set beside this one.
    """
    if by not in WAYS:
        raise CounterplayError(unknown("report by", str(by), WAYS))
    if by == "class" and hands != "any":
        raise CounterplayError("A report by class is of all hands. Leave out the hands.")
    Selection(hands)
    if Path(folder).is_file():
        if (kept := kept_flops_at(Path(folder), line)) is None:
            raise CounterplayError(
                f"{folder} has kept no flops on that line. Solve some with batch."
            )
        folder, line = kept
    folders = [Path(each) for each in (folder, against) if each is not None]
    line = " ".join(line.split())
    wanted = None if seat is None else str(seat)
    found = []
    for each, part in [(each, solved_part(each)) for each in folders]:
        if len(part.items) < part.asked:
            message = f"This report is of {part.name(str(each))}. They do not stand for the rest."
            warnings.warn(message, CounterplayWarning, stacklevel=2)
        boards = list(_boards(each, part, line, wanted, hands, by.startswith("turn")))
        found.append(ReadBatch(part.name(str(each)), part.share, boards))
    return report_on(found, line, by, hands)


def report_on(batches: list[ReadBatch], line: str, by: str, hands: str) -> FlopReport:
    """Group the boards of one or two batches, once they are read."""
    found = [batch.boards for batch in batches]
    seats = {board.figures.seat for boards in found for board in boards}
    if len(seats) > 1:  # spots may call one role by different names
        seats = {board.figures.role for boards in found for board in boards}
    if len(seats) > 1:
        raise CounterplayError(f"It is {' or '.join(sorted(seats))} who acts there. Name a seat.")

    rows: dict[str, Row] = {}
    for prefix, batch in zip(("", OTHER), batches, strict=False):
        for group, means in _grouped(batch.boards, by, hands):
            means["weight"] *= batch.share
            rows.setdefault(group, {"group": group}).update({prefix + k: means[k] for k in means})
    if not rows:
        raise CounterplayError("Play never gets there with those hands.")
    rows["all"] = rows.pop("all")
    actions = dict.fromkeys(a for boards in found for each in boards for a in each.figures.actions)
    names = tuple(batch.name for batch in batches)
    return FlopReport(by, line, seats.pop(), hands, names, list(actions), list(rows.values()))


def _boards(
    folder: Path, part: SolvedPart, line: str, seat: str | None, hands: str, each_card: bool
) -> Iterator[BatchBoard]:
    items = part.items
    for done, item in enumerate(items):
        progress.report(f"Reading {folder}: {done:,} of {len(items):,} runs")
        yield from boards_of(item, line, seat, hands, each_card)


def boards_of(
    item: SolvedItem, line: str, seat: str | None, hands: str = "any", each_card: bool = False
) -> list[BatchBoard]:
    """Read one run of a batch."""
    try:
        found = board_figures(item.run_path, line, seat, hands, each_card)
    except CounterplayError as error:
        raise CounterplayError(f"{item.run_path}: {error}") from None
    return [BatchBoard(item.name, item.weight, figures) for figures in found]


def _groupings(by: str) -> list[tuple[tuple[str, ...], Callable[[BatchBoard], str]]]:
    """Give the ways to sort boards: each one's groups in order, if it has one, and its rule."""
    if by == "flop":
        return [((), lambda board: board.item)]
    if by == "turn":
        return [((), lambda board: f"{board.item} {name_cards(board.figures.board[3:4])}")]
    if by == "turn_rank":
        return [(tuple(RANKS[::-1]), lambda board: RANKS[board.figures.board[3] >> 2])]
    textures = TEXTURES.values() if by == "texture" else [TEXTURES.get(by, TURN_KINDS)]
    return [(t.kinds, lambda board, t=t: t.of(board.figures.board)) for t in textures]  # type: ignore[misc]


def _grouped(boards: list[BatchBoard], by: str, hands: str) -> Iterator[tuple[str, Row]]:
    groups: dict[str, tuple[list[BatchBoard], str]] = {}
    if by == "class":
        groups = {name: (boards, name) for name in CLASSES}
    if by != "class":
        for kinds, kind_of in _groupings(by):
            groups |= {kind: ([], hands) for kind in kinds}
            for board in boards:
                groups.setdefault(kind_of(board), ([], hands))[0].append(board)
    whole = sum(weight for weight, _ in _weighted(boards, hands))
    for name, (members, picked) in (groups | {"all": (boards, hands)}).items():
        if parts := list(_weighted(members, picked)):
            counted = {board.item for board in members if any(_weighted([board], picked))}
            yield name, {"flops": len(counted)} | _means(parts, whole, members)


def _weighted(boards: list[BatchBoard], hands: str) -> Iterator[tuple[float, Figures]]:
    for _, odds, figures in boards:
        own = figures.by_hands.get(hands)
        if own and figures.status != "unreached" and odds * figures.weight > 0:
            yield odds * figures.weight * own["weight"], own


def _means(parts: list[tuple[float, Figures]], whole: float, boards: list[BatchBoard]) -> Row:
    def mean(key: str) -> float | None:
        known = [(weight, figures[key]) for weight, figures in parts if key in figures]
        return sum(w * cell for w, cell in known) / sum(w for w, _ in known) if known else None

    total = sum(weight for weight, _ in parts)
    reached = sum(odds * figures.weight for _, odds, figures in boards)
    unsolved = sum(odds * each.weight for _, odds, each in boards if each.status == "unsolved")
    here = mean("value_here")
    stake = mean("stake")
    row: Row = {
        "weight": total / whole,
        "reached": reached / sum(odds * figures.card_odds for _, odds, figures in boards),
        "unsolved": unsolved / reached,
        "equity": mean("equity"),
        "value": mean("value"),
        "value_here": here,
        "realisation": here / stake if here is not None and stake and stake > 1e-6 else None,
    }
    for action in dict.fromkeys(action for board in boards for action in board.figures.actions):
        row[action] = sum(weight * figures.get(action, 0) for weight, figures in parts) / total
        row[f"{action}_value_here"] = mean(f"{action}_value_here")
    return row
