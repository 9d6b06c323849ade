"""The files of a batch: which are its own, and which still answer the question asked."""

import json
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.formats.archive import (
    check_run_path,
    is_further,
    iterations_of,
    manifest_of,
    members_of,
    subject_of,
    with_commas_apart,
)
from counterplay.formats.sheets import Record, parse_number, read_sheet
from counterplay.formats.table_writing import write_csv
from counterplay.formats.text_files import read_text
from counterplay.poker.table.key_values import catching_remarks, plain_data
from counterplay.poker.table.line_words import is_card
from counterplay.poker.table.poker_table import PokerTable
from counterplay.poker.table.table_keys import with_roles
from counterplay.runs.kept_flops import flops_in, folder_of_line
from counterplay.writing import check_writable, replacing

Row = dict[str, Any]

SUMMARY = "summary.csv"
FIRST_COLUMNS = ("name", "weight", "status", "error")
# By the upgrades of run files, and by a lock that tells suits apart.
_ADDED_TO_A_SPOT = ("chip", "rules", "merge_suits", "bucketing")


class ItemFiles:
    """One item's NAME.json and run file. The first is written last, and vouches for the second."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._record_path = folder / f"{name}.json"
        self._record: Row = {}
        with suppress(OSError, ValueError, TypeError, RecursionError):
            self._record = dict(json.loads(self._record_path.read_bytes()))
        self.run_path = next(
            path for path in self._run_paths() if not path.exists() or self._is_own_run(path)
        )

    def _run_paths(self) -> Iterator[Path]:
        """Where the run may lie, in order. A file that no batch wrote is passed over."""
        usual = self._record_path.with_name(f"{self.name}.run")
        others = (usual.with_stem(f"{self.name}-{number}") for number in count(2))
        if self._record.get("run_file") not in (None, usual.name):
            yield usual.with_name(Path(str(self._record["run_file"])).name)
        yield usual
        yield from others

    def _is_own_run(self, path: Path) -> bool:
        if path.name != self._record.get("run_file", f"{self.name}.run") or not self._record:
            return False
        if (manifest := manifest_of(path)) is None:  # the batch's run has been damaged
            return path.is_file() and bool(self._record.get("has_run"))
        if subject_of(manifest) == self._record.get("coming_run_digest"):
            return True
        if "run_digest" in self._record:
            return self._record["run_digest"] == subject_of(manifest)
        return manifest.get("game", {}).get("name") == self.name  # all that older records show

    def earlier_result(self, asked: str, spec: Row, needs_run: bool) -> Row | None:
        """Give the result of the same question, if it is there and whole."""
        result = self._record.get("result")
        if self._record.get("asked") != asked or not isinstance(result, dict):
            return None
        return None if needs_run and not self.has_run_of(spec) else dict(result)

    def has_run_of(self, spec: Row) -> bool:
        """Tell whether the run file is that of the result. The user may have resumed it since."""
        manifest = manifest_of(self.run_path) if self._record.get("has_run") else None
        if manifest is None or iterations_of(manifest) < self._iterations:
            return False
        if self._record.get("run_digest") not in (None, subject_of(manifest)):
            return False
        stored = manifest.get("game", {}).get("spot")
        return isinstance(stored, dict) and _as_given(stored) == _as_given(plain_data(spec))

    @property
    def _iterations(self) -> int:
        """Those of the result."""
        result = self._record.get("result")
        return iterations_of({"counters": result})

    @property
    def was_resumed(self) -> bool:
        """Whether the run file has got further than the result says."""
        return iterations_of(manifest_of(self.run_path)) > self._iterations

    def has_more_of(self, run: bytes) -> bool:
        """Tell whether the run file holds a new solve taken further, or with all cards."""
        stored = manifest_of(self.run_path) or {}
        new = manifest_of(BytesIO(run)) or {}
        if is_quick(BytesIO(run)) and stored and not is_quick(self.run_path):
            spots = [(each["game"].get("spot"), each["lock"]) for each in (stored, new)]
            is_finished = stored["stopped_by"] == "target"
            is_finer = is_finished or iterations_of(stored) >= iterations_of(new)
            return spots[0] == spots[1] and is_finer
        is_rounded = [each.get("settings", {}).get("precision") == 16 for each in (stored, new)]
        return is_further(stored, new) and is_rounded != [True, False]

    def check_writable(self, keeps_run: bool) -> None:
        """Refuse before the solve what could not be written after it."""
        check_own(self._record_path, '{"asked":')
        if keeps_run and not self.run_path.exists():
            check_run_path(self.run_path)
        if keeps_run and self.run_path.stem != self.name:
            message = f"No batch wrote {self.name}.run, so it stays. This run is {self.run_path}."
            warnings.warn(message, CounterplayWarning, stacklevel=3)

    def keep(self, asked: str, result: Row, run: bytes) -> None:
        """Write a new result, with its run if there is one. A further run of the same stays."""
        if run:
            subject = subject_of(manifest_of(BytesIO(run)) or {})
            self._record["run_file"] = self.run_path.name
            if not self.has_more_of(run):
                # If this is killed before the result is written, the next batch must not take the
                # earlier result for the new run's, nor the new run for a stranger's.
                self._write_record({"asked": None, "coming_run_digest": subject})
                with replacing(self.run_path) as file:
                    file.write(run)
                del self._record["coming_run_digest"]
            self._record["run_digest"] = subject_of(manifest_of(self.run_path) or {})
        self._record["has_run"] = bool(run)
        self.update(asked, result)

    def update(self, asked: str, result: Row) -> None:
        """Write the record anew, for the run that is there."""
        self._write_record({"asked": asked, "result": result})

    def _write_record(self, changes: Row) -> None:
        self._record = {"asked": None} | self._record | changes
        with replacing(self._record_path, "utf-8") as file:
            json.dump(self._record, file, indent=2)


def is_quick(run: Path | BytesIO) -> bool:
    """Tell whether a run file is of a quick flop."""
    return bool(members_of(run, ["draw"]))


class SolvedItem(NamedTuple):
    """An item of a batch whose run is there."""

    name: str
    weight: float  # times its card removal
    run_path: Path


class SolvedPart(NamedTuple):
    """What a batch has solved, out of all that it was asked."""

    items: list[SolvedItem]
    asked: int
    share: float  # of the weight of all

    def name(self, folder: str) -> str:
        """Name the folder, so that a part cannot pass for the whole."""
        part = f" (only {len(self.items):,} of {self.asked:,} flops are solved)"
        return folder + part if len(self.items) < self.asked else folder


def solved_part(folder: Path) -> SolvedPart:
    """List the runs of the latest batch in a folder, or the flops that a table has kept there."""
    if kept := flops_in(folder):  # they were drawn by their odds
        return SolvedPart([SolvedItem(run.stem, 1.0, run) for run in kept], len(kept), 1.0)
    items = []
    all_weights = []
    for place, (name, status, *factors) in _summary_rows(folder):
        weights = list(map(parse_number, factors))
        all_weights.append(math.prod(weight or 0 for weight in weights))
        if status in ("solved", "skipped"):
            if not all(weight is not None and 0 <= weight < 1e15 for weight in weights):
                raise CounterplayError(f"{place}: A weight is not a number like 4 or 0.5.")
            if not (path := ItemFiles(folder, Path(name).name).run_path).exists():
                raise CounterplayError(
                    f"{folder} has no run of {name}. Run the batch again, and keep its runs."
                )
            items.append(SolvedItem(name, all_weights[-1], path))
    if not (solved := sum(item.weight for item in items)) > 0:
        raise CounterplayError(f"The batch in {folder} has solved nothing yet.")
    return SolvedPart(items, len(all_weights), solved / max(sum(all_weights), solved))


def kept_flops_at(run: Path, line: str) -> tuple[Path, str] | None:
    """Find the flops that a table's run has kept on a line, and give the rest of the line."""
    spec = ((run.is_file() and manifest_of(run)) or {}).get("game", {}).get("spot")
    if not isinstance(spec, dict) or "blinds" not in spec or not folder_of_line(run, "").is_dir():
        return None
    with catching_remarks():
        notation = PokerTable(spec).notation
    words = [*notation.opening, *notation.words(line)]
    for moves in range(1, len(words) + 1):
        if flops_in(folder := folder_of_line(run, " ".join(words[:moves]))):
            return None if any(map(is_card, words)) else (folder, " ".join(words[moves:]))
    return None


def betting_before(folder: Path) -> str:
    """Give the betting before the flop in words, if a batch has come from a run."""
    path = folder / SUMMARY
    rows = read_sheet(read_text(path), str(path), ("before",), {}) if path.is_file() else None
    return next((str(cells[0]) for _, cells in rows or ()), "")


def _summary_rows(folder: Path) -> Iterator[Record]:
    path = folder / SUMMARY
    text = read_text(path) if path.is_file() else ""
    columns = "name", "status", "weight"
    for wanted in ((*columns, "cardremoval"), columns):
        if rows := read_sheet(text, str(path), wanted, {}):
            return rows
    raise CounterplayError(f"{folder} has no {SUMMARY} that a batch has written.")


def _as_given(spec: Row) -> Row:
    given = {key: value for key, value in with_roles(spec).items() if key not in _ADDED_TO_A_SPOT}
    return with_commas_apart(given)


def is_of_a_batch(path: Path) -> bool:
    """Tell whether a file is a batch's summary, or the record of one of its items."""
    beside = path.name == SUMMARY or path.with_suffix(".run").exists()
    own_kind = path.name == SUMMARY or path.suffix == ".json"
    return beside and own_kind and path.exists() and path.with_name(SUMMARY).exists()


def check_own(path: Path, start: str) -> None:
    """Refuse to replace a file that does not begin as a batch begins it."""
    check_writable(path)
    found = re.sub(r'[\s"]', "", read_text(path)[:200]).replace(";", ",") if path.exists() else ""
    if not all(a == b for a, b in zip(found, start.replace('"', ""), strict=False)):
        raise CounterplayError(f"Cannot write {path}: it exists, and no batch wrote it.")


def write_summary(folder: Path, rows: list[Row], final: bool) -> None:
    """Write summary.csv. That a spreadsheet has it open is no reason to stop the batch.

    An earlier summary stays until there is a figure to put in its place.
    """
    path = folder / SUMMARY
    if path.exists() and not any("iterations" in row for row in rows):
        return
    columns = list(dict.fromkeys([*FIRST_COLUMNS, *(key for row in rows for key in row)]))
    try:
        with replacing(path, "utf-8-sig", expendable=not final) as file:
            write_csv(file, columns, ([row.get(column) for column in columns] for row in rows))
    except CounterplayError as error:
        warnings.warn(str(error), CounterplayWarning, stacklevel=2)
