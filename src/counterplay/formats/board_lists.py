"""Lists of boards, each with an optional weight: `Qs7h2d`, `Qs7h2d:4`, or two columns."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.formats.sheets import Record, parse_number, read_sheet
from counterplay.formats.text_files import read_text
from counterplay.jit.kernels import Integers
from counterplay.poker.cards.hand_ranks import CARD_MASKS
from counterplay.poker.cards.notation import CARD_IMAGES, name_cards, parse_cards, plain
from counterplay.poker.cards.symmetry import distinct_boards
from counterplay.text import shorten
from counterplay.writing import PathLike

MOST_BOARDS = 100_000
FLOP_SETS = (25, 50, 100)
_ALIASES = {"boards": "board", "flop": "board", "flops": "board", "weights": "weight"}
_CARD = re.compile(r"(?:10|[2-9tjqka])[cdhs]")
_CARDS = re.compile(rf"{_CARD.pattern}(?:[\s,;]*+{_CARD.pattern}){{2,4}}")
_NO_BOARD = re.compile(r"[\s,;]*+(#(?!\S*[!?]|n/a).*|(boards?|flops?)[\s,;]*+|sep=.)?")


def all_flops() -> dict[str, float]:
    """The 1,755 that no renaming of suits makes equal, and how many flops each stands for."""
    masks, copies = distinct_boards(3)
    flops = [(mask & CARD_MASKS).nonzero()[0][::-1].tolist() for mask in masks]
    return {
        name_cards(cards): float(count)
        for cards, count in sorted(zip(flops, copies, strict=True), reverse=True)
    }


def in_all_suits(flops: dict[str, float], alike: Integers) -> dict[str, float]:
    """Spread each flop's weight over its suits, where only the renamings `alike` change nothing."""
    spread: defaultdict[str, float] = defaultdict(float)
    for flop, weight in flops.items():
        for image in CARD_IMAGES[:, parse_cards(flop)]:
            equals = np.sort(CARD_IMAGES[alike][:, image])[:, ::-1]
            spread[name_cards(max(equals.tolist()))] += weight / len(CARD_IMAGES)
    return dict(spread)


def flop_set_path(size: int) -> Path:
    """Give the file of a weighted set of flops that stands for all."""
    return Path(__file__).with_name("flop_sets") / f"{size}.txt"


def read_boards(source: PathLike | Iterable[str] | int) -> dict[str, float]:
    """Read boards and weights: `"all"`, a set's size, a file with one on each line, or a list."""
    if str(source).isdecimal() and not os.path.isfile(str(source)):
        if str(source) not in map(str, FLOP_SETS):
            raise CounterplayError("The sets of flops have 25, 50 or 100. Or give all, or a list.")
        source = flop_set_path(int(str(source)))
    assert not isinstance(source, int)
    if not isinstance(source, str | os.PathLike):
        return _collect(_entries(source, "Board"))
    if os.path.isfile(source):
        text = read_text(source)
        return _collect(
            read_sheet(text, str(source), ("board", "weight"), _ALIASES)
            or _entries(text.splitlines(), f"{source}, line")
        )
    if str(source).lower() == "all":
        return all_flops()
    if re.search(r"[/\\]|\.[a-z]", str(source), re.IGNORECASE):
        raise CounterplayError(f"Cannot read {source}: there is no such file.")
    return _collect(_entries(re.split(r"[,;]", str(source)), "Board"))


def _entries(lines: Iterable[str], place: str) -> Iterator[Record]:
    """Without a header, a line is cards and then perhaps a weight."""
    for number, line in enumerate(lines, 1):
        text = plain(str(line)).replace('"', "").strip()
        if _NO_BOARD.fullmatch(text):
            continue
        if (cards := _CARDS.match(text)) is None:
            raise CounterplayError(
                f"{place} {number}: Cannot read {shorten(str(line), 60)!r}. Write Qs7h2d, or "
                "Qs7h2d:4 with a weight, or give the columns board and weight a header."
            )
        rest = re.sub(r"\s#(\s.*)?$", "", text[cards.end() :]).strip()
        yield (
            f"{place} {number}",
            [cards[0].replace(";", ""), rest.strip(" \t,;:") if rest else "1"],
        )


def _collect(records: Iterable[Record]) -> dict[str, float]:
    boards: dict[str, float] = {}
    blank = None  # where a weight's cell is empty
    marks: set[str] = set()
    for place, (board, written) in records:
        try:
            if len(boards) == MOST_BOARDS:
                raise CounterplayError(f"A list may have at most {MOST_BOARDS:,} boards.")
            name = _name(board)
            if name in boards:
                raise CounterplayError(f"{name} is given twice.")
            marks |= set(written) & {".", ","}
            if len(marks) > 1:
                raise CounterplayError("The weights use both points and commas. Keep to points.")
            if written.strip():
                boards[name] = _weight(written)
            else:
                boards[name] = 1.0
                blank = blank or place
        except CounterplayError as error:
            raise CounterplayError(f"{place}: {error}") from None
    if not boards:
        raise CounterplayError("The list of boards is empty.")
    if blank and set(boards.values()) != {1}:
        raise CounterplayError(f"{blank}: The weight is missing, and other boards have one.")
    return boards


def _name(board: str) -> str:
    """A board that holds a card twice can be read, so it is left to fail alone."""
    written = _CARD.findall(plain(board)) if _CARDS.fullmatch(plain(board).strip()) else [board]
    cards = [card for each in written for card in parse_cards(each)]
    if not 3 <= len(cards) <= 5:
        raise CounterplayError(f"{shorten(board)!r} is not three to five cards.")
    return name_cards([*sorted(cards[:3], reverse=True), *cards[3:]])


def _weight(written: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", written.strip()):
        raise CounterplayError(
            f"The comma of {written!r} may mark thousands. Use a point, or none."
        )
    weight = parse_number(written)
    if weight is None or not 0 <= weight < 1e15:
        raise CounterplayError(f"The weight {shorten(written)!r} is not a number like 4 or 0.5.")
    return weight
