"""Text from a user's file."""

import os

from counterplay.errors import CounterplayError
from counterplay.text import format_bytes
from counterplay.writing import PathLike

LARGEST_TEXT_FILE = 500_000_000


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


def decode(content: bytes, name: str) -> str:
    """Turn a file's bytes into text: by its byte order mark, as UTF-8, or as Windows-1252."""
    from ftfy import guess_bytes

    try:
        text = guess_bytes(content)[0].removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise CounterplayError(
            f"{name} begins as UTF-16, but is damaged at byte {error.start:,} of {len(content):,}. "
            "Open it in an editor, and save it again."
        ) from None
    if "\0" in text[:2]:
        raise CounterplayError(
            f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark."
        )
    return text


def _check_size(path: PathLike, size: int) -> None:
    if size > LARGEST_TEXT_FILE:
        raise CounterplayError(
            f"{path} is larger than the limit of {format_bytes(LARGEST_TEXT_FILE)}."
        )
