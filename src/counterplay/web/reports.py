"""The page's reports over flops: the batch named at launch, and those of a chart's lines.

A report's key is empty for the first, and for the others a run's key and a line: `1/f r2.5 c`.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.formats.spot_file import with_ranges_as_text, write_spot
from counterplay.play.batch.batch_folder import SUMMARY, kept_flops_at
from counterplay.play.batch.solving import batch
from counterplay.play.spot_at import spot_at
from counterplay.poker.poker_form import poker_form
from counterplay.poker.table.hand_state import seats_in_hand
from counterplay.poker.table.key_values import catching_remarks
from counterplay.runs.browse import poker_solution
from counterplay.web.batch_views import OpenBatch
from counterplay.web.live_run import LiveRun
from counterplay.web.naming import before_the_flop

FLOPS_FOR_A_LINE = 25


class Reports:
    """Flops that are solved here lie in a temporary folder, until the page closes."""

    def __init__(self, run_with_key: Callable[[str], LiveRun]) -> None:
        self._run_with_key = run_with_key
        self._open: dict[str, OpenBatch] = {}
        self._folders: list[tempfile.TemporaryDirectory[str]] = []
        self.version = 0

    @property
    def has_a_batch(self) -> bool:
        """Whether the page was launched on one."""
        return "" in self._open

    def take_folder(self, path: Path, first: LiveRun) -> None:
        """Take the batch that a folder holds, if it holds one whose `first` run has a board."""
        form = poker_form(first.run.game)
        if form and form.table.board and (path / SUMMARY).is_file():
            self._open[""] = OpenBatch(path)

    def find(self, key: str) -> OpenBatch | None:
        """Give a report, or None for a line whose flops are not solved yet."""
        if key not in self._open:
            live, line, story = self._line_of(key)
            if kept := live.path and kept_flops_at(live.path, line):
                self._open[key] = OpenBatch(kept[0], story)
        return self._open.get(key)

    def view(self, key: str, line: str, by: str, hands: str, seat: str | None) -> dict[str, Any]:
        """Give a report's figures, or say what there is to solve for it."""
        if (found := self.find(key)) is None:
            return {"to_solve": FLOPS_FOR_A_LINE, "before": self._line_of(key)[2]}
        return found.view(line, by, hands, seat)

    def solve(self, key: str) -> None:
        """Solve a weighted set of flops for a line, quickly."""
        live, line, story = self._line_of(key)
        strategy, iterations = live.ask(lambda: (live.run.average(), live.run.engine.iterations))
        if not iterations:
            raise CounterplayError("Nothing is solved yet. Press Start in Study first.")
        self._folders.append(tempfile.TemporaryDirectory(prefix="counterplay-"))
        folder = Path(self._folders[-1].name)
        with catching_remarks():
            spec = spot_at(poker_solution(strategy), line).spec | {"board": "AsKsQs"}
            write_spot(folder / "spot.toml", with_ranges_as_text(spec), story)
            batch(folder / "spot.toml", folder, boards=FLOPS_FOR_A_LINE, quick=True)
        self._open[key] = OpenBatch(folder, story)
        self.version += 1

    def close(self) -> None:
        """Delete the flops that were solved here."""
        for folder in self._folders:
            folder.cleanup()

    def _line_of(self, key: str) -> tuple[LiveRun, str, str]:
        """Give the run of a key, and its line as the tree spells it and in words."""
        if not key:
            raise CounterplayError("A report needs a batch: counterplay serve FOLDER.")
        run_key, _, line = key.partition("/")
        live = self._run_with_key(run_key)
        form = poker_form(live.run.game)
        hand = form and form.table.read(line)
        if not (form and hand and hand.waiting and not hand.cards):
            raise CounterplayError("A report follows a line that ends the betting before the flop.")
        if len(seats_in_hand(hand.state)) > 2:
            raise CounterplayError("The page reports on flops of two seats. For more, use batch.")
        return live, hand.text, before_the_flop(form.table, hand)
