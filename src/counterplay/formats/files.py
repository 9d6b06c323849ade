"""Text in from a user's file, and bytes out to one without ever leaving it half written."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from counterplay.errors import CounterplayError
from counterplay.text import format_bytes

PathLike = str | os.PathLike[str]
LARGEST_TEXT_FILE = 500_000_000


def read_text(path: PathLike) -> str:
    try:
        _check_size(path, size := os.path.getsize(path))
        with open(path, "rb") as file:
            content = file.read(-1 if size else LARGEST_TEXT_FILE + 1)  # a pipe has no size
    except OSError as error:
        raise CounterplayError(f"Cannot read {path}: {error.strerror}.") from None
    _check_size(path, len(content))
    return decode(content, str(path))


def decode(content: bytes, name: str) -> str:
    from bs4.dammit import UnicodeDammit

    # A byte order mark decides, or else the first of these that fits. A guess garbles short labels.
    text = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text[:2]:
        raise CounterplayError(
            f"{name} is not text in UTF-8, Windows-1252, or UTF-16 with a byte order mark."
        )
    return text


def _check_size(path: PathLike, size: int) -> None:
    if size > LARGEST_TEXT_FILE:
        raise CounterplayError(
            f"{path} is larger than the limit of {format_bytes(LARGEST_TEXT_FILE)}."
        )


def check_writable(path: PathLike, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse a bad destination before the work that is meant for it."""
    target = Path(path)
    if suffixes and target.suffix.lower() not in suffixes:
        raise CounterplayError(
            f"Cannot write {path}: the name must end in {' or '.join(suffixes)}."
        )
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise CounterplayError(f"Cannot write {path}: it is read-only, or not a plain file.")
        tempfile.TemporaryFile(dir=target.resolve().parent).close()
    except OSError as error:
        raise CounterplayError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def replacing(path: PathLike, encoding: str | None = None) -> Iterator[IO[Any]]:
    """A file that takes the place of `path` once it is whole and on disk; binary by default."""
    check_writable(path)
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
    text: dict[str, Any] = (
        {"encoding": encoding, "newline": "", "errors": "replace"} if encoding else {}
    )
    try:
        with open(partial, "w" if encoding else "wb", **text) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, target)
    except OSError as error:
        raise CounterplayError(
            f"Cannot write {path}: {error.strerror}. Whatever was there is unchanged."
        ) from None
    finally:
        partial.unlink(missing_ok=True)
