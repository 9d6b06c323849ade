"""Read hand histories from files and folders. What cannot be read is listed, and stops nothing."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from counterplay import progress
from counterplay.errors import CounterplayError, import_extra
from counterplay.formats.hands.played_hand import PlayedHand, Skipped, replayed
from counterplay.formats.hands.sites import read_site_hand, site_hands
from counterplay.formats.text_files import read_text
from counterplay.text import shorten
from counterplay.writing import PathLike

_SUFFIXES = (".txt", ".phh", ".phhs", ".xml", ".log")  # of the files in a folder
_PHH = re.compile(r"^[ \t]*+variant[ \t]*+=", re.MULTILINE)
_PHH_TABLE = re.compile(r"^[ \t]*+\[([^\[\],\n]{1,200})\][ \t]*+(?:#.*)?$", re.MULTILINE)
_NO_HANDS = (
    "It holds no hand in PHH, or as PokerStars, GGPoker, Full Tilt, partypoker, Absolute, Ongame "
    "or iPoker write them in English."
)


def history_files(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """List files as they are given, and those in folders and below them."""
    files = []
    for path in map(Path, [given] if isinstance(given, str | os.PathLike) else given):
        if not path.exists():
            raise CounterplayError(f"Cannot read {path}: there is no such file or folder.")
        found = sorted(filter(_may_hold_hands, path.rglob("*"))) if path.is_dir() else [path]
        if not found:
            raise CounterplayError(f"{path} has no file that ends in {' or '.join(_SUFFIXES)}.")
        files += found
    return files


def _may_hold_hands(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_file() and not path.name.startswith(".")


def read_histories(files: Iterable[Path]) -> Iterator[PlayedHand | Skipped]:
    """Give each hand of some files, or the reason why it is left out."""
    import_extra("pokerkit", "hands")
    for file in files:
        try:
            text = read_text(file)
        except CounterplayError as error:
            yield Skipped(file.name, str(error), str(file))
        else:
            yield from hands_in(text, str(file))


def hands_in(text: str, source: str) -> Iterator[PlayedHand | Skipped]:
    """Give each hand of a text, or the reason why it is left out."""
    import_extra("pokerkit", "hands")
    count = 0
    for count, (name, read) in enumerate(_readers(re.sub(r"\r+\n?", "\n", text), source), 1):
        progress.report(f"Reading {source}: hand {count:,}")
        try:
            yield read()
        except CounterplayError as error:
            yield Skipped(name, str(error), source)
    if not count:
        yield Skipped(Path(source).name, _NO_HANDS, source)


def _readers(text: str, source: str) -> Iterator[tuple[str, Callable[[], PlayedHand]]]:
    if not _PHH.search(text):
        for site, name, part in site_hands(text):
            yield name, partial(read_site_hand, site, name, part, source)
        return
    # The hands of a .phhs file are read one by one, so that a damaged one spoils no other.
    first, *tables = _PHH_TABLE.split(text)
    stem = Path(source).stem
    parts = [(stem, first)] if _PHH.search(first) else []
    for title, part in zip(tables[::2], tables[1::2], strict=True):
        parts.append((f"{stem}:{title.strip()}".replace('"', ""), part))
    for name, part in parts:
        yield name, partial(_read_phh, name, part, source)


def _read_phh(name: str, text: str, source: str) -> PlayedHand:
    pokerkit = import_extra("pokerkit", "hands")
    try:
        with warnings.catch_warnings(action="ignore"):  # of fields that it does not know
            history = pokerkit.HandHistory.loads(text)
        numbers = [f"p{place + 1}" for place in range(len(history.starting_stacks))]
        name = name if history.hand is None else str(history.hand)
        return replayed(history, name, source, history.players or numbers)
    except RecursionError:
        raise CounterplayError("It is not valid PHH: it is nested too deeply.") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError, LookupError) as error:
        raise CounterplayError(f"It is not valid PHH: {shorten(str(error), 120)}") from None
