"""Text from a user's file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, FileIO, TextIOWrapper
from typing import TextIO

from counterplay.errors import CounterplayError
from counterplay.text import format_bytes
from counterplay.writing import PathLike

LARGEST_TEXT_FILE = 500_000_000
_ENOUGH_TO_TELL = 1 << 20  # bytes, from which a stream's encoding is told


def read_text(path: PathLike) -> str:
    """Read a user's text file, up to a limit on its size."""
    try:
        _check_size(path, size := os.path.getsize(path))
        with open(path, "rb") as file:
            content = file.read(-1 if size else LARGEST_TEXT_FILE + 1)  # a pipe has no size
    except OSError as error:
        raise CounterplayError(f"Cannot read {path}: {error.strerror}.") from None
    _check_size(path, len(content))
    return decode(content, str(path))


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open a user's text file of any size. A byte that cannot be read spoils only its character."""
    try:
        with BufferedReader(FileIO(path), _ENOUGH_TO_TELL) as file:
            yield _as_text(file, str(path))
    except OSError as error:
        raise CounterplayError(f"Cannot read {path}: {error.strerror}.") from None


def _as_text(file: "BufferedReader[FileIO]", name: str) -> TextIO:
    """Read bytes as text, in the encoding that `decode` finds for their first lines."""
    head = file.peek(_ENOUGH_TO_TELL)
    lines = head[: head.rfind(b"\n") + 1] or head  # so that no character is cut in two
    encoding = _guessed(lines + b"\0" * (len(lines) % 2), name)[1]
    return TextIOWrapper(file, "utf-8-sig" if encoding.startswith("utf-8") else encoding, "replace")


def decode(content: bytes, name: str) -> str:
    """Turn a file's bytes into text: by its byte order mark, as UTF-8, or as Windows-1252."""
    return _guessed(content, name)[0].removeprefix("\ufeff")


def _guessed(content: bytes, name: str) -> tuple[str, str]:
    from ftfy import guess_bytes

    try:
        text, encoding = guess_bytes(content)
    except UnicodeDecodeError as error:
        raise CounterplayError(
            f"{name} begins as UTF-16, but is damaged at byte {error.start:,} of {len(content):,}. "
            "Open it in an editor, and save it again."
        ) from None
    if "\0" in text[:2]:
        raise CounterplayError(
            f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark."
        )
    return text, encoding


def _check_size(path: PathLike, size: int) -> None:
    if size > LARGEST_TEXT_FILE:
        raise CounterplayError(
            f"{path} is larger than the limit of {format_bytes(LARGEST_TEXT_FILE)}."
        )
