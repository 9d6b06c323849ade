"""Hold'em spots: in TOML, or as another solver's configuration, which its content shows."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import tomli_w

from counterplay.errors import CounterplayError
from counterplay.formats.other_solvers import pio, texassolver
from counterplay.formats.other_solvers.translation import Key
from counterplay.formats.text_files import read_text
from counterplay.model.game import Game
from counterplay.text import printable
from counterplay.writing import PathLike, replacing

if TYPE_CHECKING:
    from counterplay.poker.spot import Spot

_WRITTEN = "# Written by counterplay export: "
_LONGEST = 1_000_000  # characters
# The parser takes quadratic time and memory over a dotted key. A spot's have three parts at most.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")


class SpotFile(NamedTuple):
    """The keys of a spot as a file gives them, not yet checked."""

    path: str
    spec: dict[str, Any]
    lines: dict[Key, int]  # where its keys stand

    def spot(self, name: str | None = None, **changes: object) -> "Spot":
        """Build the spot, with some of its keys changed."""
        # Imported here, since the tables of cards take a moment to build.
        from counterplay.poker.spot import new_spot

        with self.naming_lines():
            return new_spot(self.changed(**changes), name or Path(self.path).name)

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        """Name the file, and the line of the key at fault, in any error within the context."""
        from counterplay.poker.table.key_values import SpotKeyError

        try:
            yield
        except SpotKeyError as error:
            places = (self.lines.get(error.key[:parts]) for parts in range(len(error.key), 0, -1))
            line = next(filter(None, places), None)
            raise CounterplayError(
                f"{self.path}{f', line {line}' if line else ''}: {error}"
            ) from None
        except CounterplayError as error:
            raise type(error)(f"{self.path}: {error}") from None

    def changed(self, **changes: object) -> dict[str, Any]:
        """Give the keys, with some of them changed. None takes a key out."""
        kept = {key: v for key, v in self.spec.items() if key.lower() not in changes}
        return kept | {key: value for key, value in changes.items() if value is not None}


def spot(
    board: str | None = None,
    pot: float | None = None,
    stack: float | Sequence[float] | None = None,
    ranges: Mapping[str, Any] | None = None,
    **streets: Any,
) -> Game:
    """Make a hold'em spot, with the keys of a spot file. A range may be a file's name.

    `spot("Ks9h7d4c", 100, 500, {"oop": "66+,AK", "ip": "QQ-22"}, turn={"bet": "50%"})`, or
    `spot(seats=3, stack=10, blinds=[0.5, 1], push_fold=True)`.
    """
    # Imported here, since the tables of cards take a moment to build.
    from counterplay.poker.spot import new_spot

    given = {"board": board, "pot": pot, "stack": stack, "ranges": _with_files_read(ranges, Path())}
    return new_spot({key: value for key, value in given.items() if value is not None} | streets)


def read_spot(path: PathLike) -> SpotFile:
    """Read a spot file, and the files of ranges that it names, which lie relative to it.

    Only this and `spot` open such files. A spot from the page or from a run file never does.
    """
    found = parse_spot(read_text(path), os.fspath(path))
    with found.naming_lines():
        for key in [key for key in found.spec if key.lower() == "ranges"]:
            found.spec[key] = _with_files_read(found.spec[key], Path(path).parent)
    return found


def _with_files_read(ranges: Any, folder: Path) -> Any:
    """Put each file's text in place of its name, so that the spot no longer depends on the file."""
    from counterplay.poker.cards.ranges import names_a_file
    from counterplay.poker.table.key_values import SpotKeyError

    if not isinstance(ranges, Mapping):
        return ranges
    texts = dict(ranges)
    for seat, given in ranges.items():
        if names_a_file(given):
            try:
                texts[seat] = read_text(folder / os.fspath(given).strip().replace("\\", "/"))
            except CounterplayError as error:
                raise SpotKeyError(("ranges", str(seat).lower()), str(error)) from None
    return texts


def is_foreign(text: str) -> bool:
    """Tell whether a text is another solver's configuration."""
    return any(tool.RECOGNISED.search(text[:_LONGEST]) for tool in (pio, texassolver))


def is_foreign_file(path: PathLike) -> bool:
    """Tell whether a file is another solver's configuration."""
    with suppress(CounterplayError, OSError):
        return os.path.getsize(path) < 4 * _LONGEST and is_foreign(read_text(path))
    return False


def parse_spot(text: str, path: str) -> SpotFile:
    """Read a spot's keys from TOML, or from another solver's configuration."""
    if len(text) > _LONGEST:
        raise CounterplayError(f"{path} is longer than a spot's limit of {_LONGEST:,} characters.")
    if not is_foreign(text) or re.search(r"^[ \t]*+(?:board|blinds)[ \t]*+=", text, re.M):
        return SpotFile(path, _parse_toml(text, path), _key_lines(text))
    read = pio.read_pio if pio.RECOGNISED.search(text) else texassolver.read_texassolver
    found = read(text, path)
    return SpotFile(path, found.spec, found.lines)


def _key_lines(text: str) -> dict[Key, int]:
    """The parser keeps no places. A key within braces has that of its table."""
    lines: dict[Key, int] = {}
    table: Key = ()
    for line, words in enumerate(text.lower().split("\n"), 1):
        if match := re.match(r"""\s*+(\[)?([\w."' \t-]++)[=\]]""", words):
            key = (*(() if match[1] else table), *re.findall(r"[\w-]+", match[2]))
            table = key if match[1] else table
            lines.setdefault(key, line)
    return lines


def _parse_toml(text: str, path: str) -> dict[str, Any]:
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise CounterplayError(f"{path}, line {line}: a key has more than 32 dotted parts.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        unquoted = "Invalid value" in str(error)
        hint = ' Text goes in plain quotation marks, like board = "Qs7h2d".' if unquoted else ""
        raise CounterplayError(f"{path} is not valid TOML: {error}.{hint}") from None


def read_menus(path: PathLike) -> dict[str, Any]:
    """Read a spot file's streets and tree keys, as changes that replace those of another spot.

    That spot keeps its `chip` and `min_bet` unless the file has its own.
    """
    from counterplay.poker.table.table_keys import menus_in

    file = parse_spot(read_text(path), os.fspath(path))
    with file.naming_lines():
        return menus_in(file.spec)


def write_spot(path: PathLike, spec: Mapping[str, Any], title: str) -> None:
    """Write a spot's keys as a file to edit. It replaces only a file that was written so."""
    if os.path.exists(path) and not read_text(path).startswith(_WRITTEN):
        raise CounterplayError(f"Cannot write {path}: it holds a spot of your own.")
    with replacing(path, "utf-8") as file:
        file.write(f"{_WRITTEN}{printable(title)}\n{spot_text(spec)}")


def spot_text(spec: Mapping[str, Any]) -> str:
    """Write a spot's keys in TOML."""

    def without_nulls(table: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: without_nulls(value) if isinstance(value, Mapping) else value
            for key, value in table.items()
            if value is not None
        }

    return tomli_w.dumps(without_nulls(spec))


def with_ranges_as_text(spec: Mapping[str, Any]) -> dict[str, Any]:
    """Give a spot's keys with ranges that a person can read and edit."""
    from counterplay.poker.cards.ranges import range_text, read_range

    texts = {}
    for seat, given in (spec.get("ranges") or {}).items():
        weights = read_range(given)
        texts[seat] = given if isinstance(given, str) else range_text(weights, weights >= 0)
    return {**spec, "ranges": texts} if texts else dict(spec)
