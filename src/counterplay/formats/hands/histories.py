"""Read hand histories from files and folders. What cannot be read is listed, and stops nothing."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.formats.hands import acpc_log, ipoker, phh
from counterplay.formats.hands.acpc_log import AcpcGame
from counterplay.formats.hands.played_hand import PlayedHand, Skipped
from counterplay.formats.hands.record import HandRecord
from counterplay.formats.hands.replay import replayed
from counterplay.formats.hands.site_text import read_site_hand
from counterplay.formats.hands.sites import SITES
from counterplay.formats.text_files import open_text
from counterplay.writing import PathLike

_SUFFIXES = (".txt", ".phh", ".phhs", ".xml", ".log")  # of the files in a folder
_LONGEST_HAND = 100_000  # characters
_AT_ONCE = 1 << 18
_LONGEST_START = 400
_STARTS = {name: site.start for name, site in SITES.items()}
_STARTS |= {"iPoker": ipoker.START, "session": ipoker.SESSION, "ACPC": acpc_log.START}
_SITE_NAMES = ", ".join(dict.fromkeys(name.partition(",")[0] for name in SITES))
_NO_HANDS = (
    f"It holds no hand in PHH, in an ACPC log, or as {_SITE_NAMES} or iPoker write them in English."
)
REPEATED = "It has been read before."
Reading = tuple[str, Callable[[], HandRecord]]  # a hand's name, and what reads it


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


def read_histories(
    files: Iterable[Path], acpc: AcpcGame | None = None
) -> Iterator[PlayedHand | Skipped]:
    """Give each hand of some files, or the reason why it is left out. Memory stays constant."""
    for file in files:
        try:
            with open_text(file) as text:
                yield from hands_in(text, str(file), acpc)
        except CounterplayError as error:
            yield Skipped(file.name, str(error), str(file))


def hands_in(
    text: TextIO, source: str, acpc: AcpcGame | None = None
) -> Iterator[PlayedHand | Skipped]:
    """Give each hand of a text, or the reason why it is left out."""
    head = _some_of(text)
    if re.search(phh.SIGN, head):
        readings = _phh_readings(_parts(head, text, {"PHH": phh.START}), Path(source).stem)
    else:
        readings = _site_readings(_parts(head, text, _STARTS), acpc or AcpcGame())
    count = 0
    for count, (name, read) in enumerate(readings, 1):
        progress.report(f"Reading {source}: hand {count:,}")
        try:
            yield replayed(read(), source)
        except CounterplayError as error:
            yield Skipped(name, str(error), source)
    if not count:
        yield Skipped(Path(source).name, _NO_HANDS, source)


def _some_of(text: TextIO) -> str:
    """Read on. A hand that is copied from a web page may have non-breaking spaces."""
    return text.read(_AT_ONCE).replace("\N{NO-BREAK SPACE}", " ")


def without_repeats(read: Iterable[PlayedHand | Skipped]) -> Iterator[PlayedHand | Skipped]:
    """List a hand that comes again as left out, since it would count twice."""
    seen = set()
    for hand in read:
        if isinstance(hand, Skipped):
            yield hand
            continue
        key = hash(
            (hand.name, *hand.players, *hand.line.actions, *hand.line.cards, *hand.holes.items())
        )
        yield Skipped(hand.name, REPEATED, hand.source) if key in seen else hand
        seen.add(key)


def _parts(head: str, rest: TextIO, starts: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Cut a text where each of the `starts` is found. Give each part's kind, name and text.

    The first part has no kind. Of one that is too long, only so much is given as shows that.
    """
    patterns = {kind: re.compile(start) for kind, start in starts.items()}
    kind = name = ""
    text = head
    searched = 0
    while True:
        more = _some_of(rest)
        end = len(text) - _LONGEST_START if more else len(text)  # a start may be cut in two
        found = [
            (start.start(), each, start.groupdict().get("name", ""))
            for each, pattern in patterns.items()
            for start in pattern.finditer(text, searched)
            if start.start() < end and not _is_quoted(text, start.start())
        ]
        begun = 0
        for place, *following in sorted(found):
            yield kind, name, text[begun:place]
            begun = place
            kind, name = following
        if not more:
            yield kind, name, text[begun:]
            return
        kept = text[begun:end][: _LONGEST_HAND + 1]
        text = kept + text[end:] + more
        searched = len(kept)


def _is_quoted(text: str, place: int) -> bool:
    """A heading that someone says in the chat begins no hand."""
    return 'said, "' in text[max(place - _LONGEST_START, 0) : place].rpartition("\n")[2]


def _site_readings(parts: Iterable[tuple[str, str, str]], acpc: AcpcGame) -> Iterator[Reading]:
    session = ""
    for kind, name, text in parts:
        if kind in ("", "session"):
            session = text
        elif len(text) > _LONGEST_HAND:
            yield name, _too_long
        elif kind == "iPoker":
            yield name, partial(ipoker.read_ipoker_hand, name, text, session)
        elif kind == "ACPC":
            yield name, partial(acpc_log.read_acpc_hand, name, text, acpc)
        else:
            yield name, partial(read_site_hand, kind, name, text)


def _phh_readings(parts: Iterable[tuple[str, str, str]], stem: str) -> Iterator[Reading]:
    for kind, title, text in parts:
        name = f"{stem}:{title.strip()}".replace('"', "") if kind else stem
        keys = text.partition("\n")[2] if kind else text
        if len(text) > _LONGEST_HAND:
            yield name, _too_long
        elif kind or re.search(phh.SIGN, text):
            yield name, partial(phh.read_phh_hand, name, keys)


def _too_long() -> HandRecord:
    raise CounterplayError(f"It is longer than {_LONGEST_HAND:,} characters.")
