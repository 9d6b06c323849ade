"""A folder of solved flops as the page's report, grouped by texture."""

from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from counterplay import progress
from counterplay.errors import CounterplayError, unknown
from counterplay.formats.archive import manifest_of
from counterplay.play.batch.batch_folder import SolvedPart, betting_before, is_quick, solved_part
from counterplay.play.batch.flop_places import CLASSES
from counterplay.play.batch.flop_reports import BatchBoard, ReadBatch, boards_of, report_on
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.cards.textures import TEXTURES
from counterplay.poker.table.key_values import catching_remarks
from counterplay.poker.table.poker_table import PokerTable
from counterplay.web.naming import in_big_blinds, in_chips, pot_shares
from counterplay.web.range_views import ALL_HANDS

_LINES_KEPT = 16


class OpenBatch:
    """Reads the runs of a batch once for each line, so that grouping and filtering are quick."""

    def __init__(self, folder: Path, before: str = "") -> None:
        """`before` is the betting before the flop, in words."""
        self._folder = folder
        self._boards = lru_cache(_LINES_KEPT)(self._read)
        self.before = before or betting_before(folder)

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

    @cached_property
    def _table(self) -> PokerTable | None:
        """The table that all its runs have, if they have one but for their boards and ranges."""
        specs = [
            (manifest_of(item.run_path) or {})["game"]["spot"] for item in self._checked[0].items
        ]
        first, *others = (spec | {"board": None, "ranges": list(spec["ranges"])} for spec in specs)
        if any(other != first for other in others):
            return None
        with catching_remarks():
            return PokerTable(specs[0])

    @cached_property
    def _quick(self) -> int:
        return sum(is_quick(item.run_path) for item in self._checked[0].items)

    def path_of(self, name: str) -> Path:
        """Find one of its runs. A request names that, and never a path."""
        paths = {item.run_path.stem: item.run_path for item in self._checked[0].items}
        if name not in paths:
            raise CounterplayError(unknown("flop", name, paths))
        return paths[name]

    def _place(self, line: str) -> dict[str, Any]:
        """Give the seats, the pot and the sizes after a line."""
        with suppress(CounterplayError):  # a line may have * for a card
            if table := self._table:
                hand = table.read(line)
                big_blind = None if table.keys.icm else table.big_blind
                return {
                    "units": in_big_blinds(big_blind, big_blind) if big_blind else in_chips(),
                    "seats": [name.upper() for name in table.names],
                    "movers": [state.player for state in hand.states[len(table.opening.actions) :]],
                    "pot": table.pot(hand.state),
                    "aggressor": table.keys.aggressor,
                    "pot_shares": pot_shares(table, hand),
                }
        return {"units": in_chips(), "seats": [], "movers": [], "pot": None, "pot_shares": {}}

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
        return self._place(line) | {
            "before": self.before,
            "quick": self._quick,
            "solved": len(part.items),
            "asked": part.asked,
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
