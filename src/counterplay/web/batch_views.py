"""A batch's folder as the page's report: its flops, grouped by texture."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from counterplay import progress
from counterplay.errors import CounterplayError, unknown
from counterplay.model.game import Game
from counterplay.play.batch.batch_folder import SUMMARY, SolvedPart, solved_part
from counterplay.play.batch.flop_places import CLASSES
from counterplay.play.batch.flop_reports import BatchBoard, ReadBatch, boards_of, report_on
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.cards.textures import TEXTURES
from counterplay.poker.poker_form import poker_form
from counterplay.web.range_views import ALL_HANDS

_LINES_KEPT = 16


class OpenBatch:
    """Reads the runs of a batch once for each line, so that grouping and filtering are quick."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._boards = lru_cache(_LINES_KEPT)(self._read)

    @cached_property
    def _checked(self) -> tuple[SolvedPart, list[str]]:
        """The items that open, and what is wrong with the others."""
        part = solved_part(self._folder)
        items = part.items
        sound = []
        problems = []
        for done, item in enumerate(items):
            progress.report(f"Reading the batch: {done:,} of {len(items):,} runs")
            try:
                boards_of(item, "", None)
                sound.append(item)
            except CounterplayError as error:
                problems.append(str(error))
        if not sound:
            raise CounterplayError(problems[0])
        kept = sum(item.weight for item in sound) / sum(item.weight for item in items)
        return part._replace(items=sound, share=part.share * kept), problems

    def _read(self, line: str, seat: str | None) -> list[BatchBoard]:
        items = self._checked[0].items
        boards = []
        for done, item in enumerate(items):
            progress.report(f"Reading the line: {done:,} of {len(items):,} runs")
            boards += boards_of(item, line, seat)
        return boards

    def view(self, line: str, by: str, hands: str, seat: str | None) -> dict[str, Any]:
        """Give one seat's figures after a line, for each flop and for each kind of one texture."""
        if by not in TEXTURES:
            raise CounterplayError(unknown("texture", by, TEXTURES))
        if hands not in (ALL_HANDS, *CLASSES):
            raise CounterplayError(unknown("class of hands", hands, CLASSES))
        line = " ".join(line.split())
        boards = self._boards(line, seat)
        part, problems = self._checked
        read = ReadBatch(part.name(self._folder.name), part.share, boards)
        flops, groups = (report_on([read], line, way, hands) for way in ("flop", by))
        runs = {item.name: item.run_path.stem for item in part.items}
        cards = {board.item: board.figures.board[:3] for board in boards}
        held = {name for board in boards for name in board.figures.by_hands}
        return {
            "title": flops.title,
            "line": line,
            "seat": flops.seat,
            "actions": flops.actions,
            "classes": [name for name in CLASSES if name in held],
            "groups": groups.rows,
            "flops": [
                row
                | {
                    "board": name_cards(cards[row["group"]]),
                    "kind": TEXTURES[by].of(cards[row["group"]]),
                    "run": runs[row["group"]],
                }
                for row in flops.rows[:-1]
            ],
            "left_out": problems,
        }


def batch_in(path: Path, first: Game) -> OpenBatch | None:
    """Give the batch that a folder holds, if it holds one whose `first` run has a board."""
    has_board = (form := poker_form(first)) and form.table.board
    return OpenBatch(path) if has_board and (path / SUMMARY).is_file() else None
