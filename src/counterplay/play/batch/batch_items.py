"""What a batch is asked to solve: spot files, or one spot on many boards."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.formats.archive import names_archive
from counterplay.formats.board_lists import FLOP_SETS, in_all_suits, read_boards
from counterplay.formats.spot_file import SpotFile, is_foreign_file, read_spot
from counterplay.formats.text_files import decode
from counterplay.jit.kernels import Floats
from counterplay.play.spot_at import spot_at
from counterplay.poker.cards.card_removal import weight_of_deals
from counterplay.poker.cards.notation import HAND_IMAGES, HOLDS, parse_cards
from counterplay.poker.cards.symmetry import symmetries_of
from counterplay.poker.poker_form import poker_form
from counterplay.poker.table.line_in_words import in_players_units
from counterplay.poker.table.table_keys import check_keys, in_order_of_action, ranges_of, seats_of
from counterplay.runs.browse import poker_solution, strategy_in
from counterplay.writing import PathLike


class Item(NamedTuple):
    """One solve of a batch."""

    name: str
    weight: float
    source: Path | SpotFile
    board: str | None  # instead of the spot's own
    card_removal: float | None = None  # the share of the ranges' deals that it leaves
    menus: Mapping[str, Any] | None = None  # instead of the spot's own
    before: str = ""  # the betting before the flop in words, if it follows a run

    @property
    def changes(self) -> dict[str, Any]:
        """The keys that replace those of its spot."""
        return {**(self.menus or {}), **({"board": self.board} if self.board else {})}

    def read(self) -> SpotFile:
        """Give the keys of its spot."""
        return self.source if isinstance(self.source, SpotFile) else read_spot(self.source)


def _is_spot(path: Path) -> bool:
    return path.suffix.lower() == ".toml" or (path.is_file() and is_foreign_file(path))


def items_of(
    spots: PathLike | Iterable[PathLike],
    boards: PathLike | Iterable[str] | int | None,
    lines: list[str],
    menus: Mapping[str, Any] | None = None,
) -> tuple[list[Item], list[str]]:
    """List the items, and the lines to report on. A run takes the first line as its way there."""
    given = [Path(path) for path in ([spots] if isinstance(spots, str | os.PathLike) else spots)]
    files = [
        file
        for path in given
        for file in (sorted(filter(_is_spot, path.iterdir())) if path.is_dir() else [path])
    ]
    if not files or (boards is not None and len(files) > 1):
        raise CounterplayError("Give spot files, or exactly one spot file with boards.")
    if len(files) == 1 and names_archive(files[0]):
        if boards is None or not lines:
            raise CounterplayError(
                f"{files[0]} is a run. Give its line to the flop and the boards: "
                '--line "f f f r2.5 f c" --boards all.'
            )
        way, *lines = lines
        later = [line.removeprefix(f"{way} ") for line in lines]
        spot, before = _spot_after(files[0], way, menus)
        return [item._replace(before=before) for item in _on_boards(spot, boards)], later
    if boards is not None:
        return [
            item._replace(menus=menus) for item in _on_boards(read_spot(files[0]), boards)
        ], lines
    for name, count in Counter(_name_of(file).casefold() for file in files).items():
        if count > 1:
            raise CounterplayError(f"Two spot files are called {name}, and results go by name.")
    return [Item(_name_of(file), 1.0, file, None, menus=menus) for file in files], lines


def _name_of(file: Path) -> str:
    """Give a name that comes back unchanged from the summary, whatever the file's bytes are."""
    return decode(os.fsencode(file.stem), "A file's name").strip()


def _spot_after(run: Path, line: str, menus: Mapping[str, Any] | None) -> tuple[SpotFile, str]:
    """Give the spot that a run's line leads to, and that line in words."""
    strategy = strategy_in(run)
    form = poker_form(strategy.game)
    if form is None or form.table.board:
        raise CounterplayError(f"A batch goes on from a run before the flop, and {run} is not one.")
    if not form.table.read(line).waiting or form.table.read(line).cards:
        raise CounterplayError(
            "The first line must end the betting before the flop, with every move and no cards."
        )
    spec = spot_at(poker_solution(strategy), line, changes=menus).spec
    story = in_players_units(form.table.read(line), form.table.names)
    return SpotFile(os.fspath(run), spec | {"board": "AsKsQs"}, {}), story


def _on_boards(file: SpotFile, boards: PathLike | Iterable[str] | int) -> list[Item]:
    with file.naming_lines():
        ranges = _ranges_in(file.changed(board="AsKsQs"))
    weights = read_boards(boards)
    alike = symmetries_of([], ranges, merge=True)
    if str(boards).lower() in ("all", *map(str, FLOP_SETS)) and len(alike) < len(HAND_IMAGES):
        weights = in_all_suits(weights, alike)
        message = f"The ranges tell suits apart, so {len(weights):,} flops are needed for that set."
        warnings.warn(message, CounterplayWarning, stacklevel=4)
    own = file.changed().get("board")
    with suppress(CounterplayError):  # the file's own board need not be valid, or there
        length = len(parse_cards(str(own)))
        if odd := [board for board in weights if len(board) != 2 * length]:
            message = f"{odd[0]} begins on another street than {file.path}, whose sizes it takes."
            warnings.warn(message, CounterplayWarning, stacklevel=4)
    all_deals = weight_of_deals(ranges) or 1
    return [
        Item(board, weight, file, board, _deals_left(ranges, board) / all_deals)
        for board, weight in weights.items()
    ]


def _ranges_in(spec: dict[str, Any]) -> Floats:
    if "blinds" in map(str.lower, spec):
        raise CounterplayError(
            "It starts before the flop. Solve it first, and give batch its run with a --line."
        )
    keys = check_keys(in_order_of_action(spec))
    return ranges_of(keys, seats_of(keys), [])


def _deals_left(ranges: Floats, board: str) -> float:
    """The board is read card by card, so that one with a card twice is left to fail alone."""
    cards = [parse_cards(board[at : at + 2])[0] for at in range(0, len(board), 2)]
    return weight_of_deals(ranges * ~HOLDS[cards].any(axis=0))
