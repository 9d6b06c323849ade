"""Lists of boards, each with an optional weight: `Qs7h2d`, `Qs7h2d:4`, or two columns."""

import os
import re
from collections.abc import Iterable

from counterplay.errors import CounterplayError
from counterplay.formats.files import PathLike, read_text
from counterplay.poker.cards import name_cards, parse_cards, plain
from counterplay.poker.evaluator import CARD_MASKS
from counterplay.poker.symmetry import distinct_boards
from counterplay.text import shorten

MOST_BOARDS = 100_000
_ENTRY = re.compile(
    r"((?:(?:10|[2-9tjqka])[cdhs][\s,;]*+){3,5})[:\s]*+(\d{1,12}(?:[.,]\d*+)?(?:e-?\d\d?)?|\.\d++)?[\s,;]*+"
)
_NOISE = re.compile(r"[\s,;]*+(#.*|(boards?|flops?|sep=)\b.*|sep=.)?")


def all_flops() -> dict[str, float]:
    """The 1,755 that no renaming of suits makes equal, and how many flops each stands for."""
    masks, copies = distinct_boards(3)
    flops = [(mask & CARD_MASKS).nonzero()[0][::-1].tolist() for mask in masks]
    return {
        name_cards(cards): float(count)
        for cards, count in sorted(zip(flops, copies, strict=True), reverse=True)
    }


def read_boards(source: PathLike | Iterable[str]) -> dict[str, float]:
    """From `"all"`, a file with a board on each line, text with commas between them, or a list."""
    if not isinstance(source, str | os.PathLike):
        return _parse(list(source), "Board")
    if os.path.isfile(source):
        return _parse(read_text(source).splitlines(), f"{source}, line")
    if str(source).lower() == "all":
        return all_flops()
    if re.search(r"[/\\]|\.[a-z]", str(source), re.IGNORECASE):
        raise CounterplayError(f"Cannot read {source}: there is no such file.")
    return _parse(re.split(r"[,;]", str(source)), "Board")


def _parse(entries: list[str], place: str) -> dict[str, float]:
    if len(entries) > MOST_BOARDS:
        raise CounterplayError(f"A list may have at most {MOST_BOARDS:,} boards.")
    boards: dict[str, float] = {}
    for number, entry in enumerate(entries, 1):
        text = plain(str(entry)).replace('"', "").strip()
        if _NOISE.fullmatch(text):  # an empty line, a comment or a row of titles
            continue
        try:
            if (match := _ENTRY.fullmatch(text.partition("#")[0])) is None:
                raise CounterplayError(
                    f"Cannot read {shorten(str(entry), 60)!r}. Write Qs7h2d, or Qs7h2d:4 with a "
                    "weight."
                )
            cards = parse_cards(match[1].replace(";", ""))
            name = name_cards([*sorted(cards[:3], reverse=True), *cards[3:]])
            if name in boards:
                raise CounterplayError(f"{name} is given twice.")
        except CounterplayError as error:
            raise CounterplayError(f"{place} {number}: {error}") from None
        boards[name] = float((match[2] or "1").replace(",", "."))
    if not boards:
        raise CounterplayError("The list of boards is empty.")
    return boards
