"""Write a file without ever leaving it half written."""

import contextlib
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from counterplay.errors import CounterplayError

PathLike = str | os.PathLike[str]
_PARTIAL = re.compile(r"([0-9a-f]{8})[0-9a-f]*\.partial")
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 0)  # seconds, after each try to replace a file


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
        # Not by tempfile, which on Windows takes "access denied" for a taken name, and tries on.
        trial = _partial_name(target.resolve())
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise CounterplayError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def replacing(
    path: PathLike, encoding: str | None = None, expendable: bool = False
) -> Iterator[IO[Any]]:
    """Open a file that takes the place of `path` once it is whole and on disk; binary by default.

    On Windows no file can be replaced while a spreadsheet or a virus scanner has it open. Unless
    what was written is `expendable`, this waits a little, and then keeps it under another name.
    """
    check_writable(path)
    target = Path(path).resolve()
    partial = _partial_name(target)
    with contextlib.suppress(OSError):
        _clear_leftovers(target)
    text: dict[str, Any] = (
        {"encoding": encoding, "newline": "", "errors": "replace"} if encoding else {}
    )
    try:
        with open(partial, "w" if encoding else "wb", **text) as file:
            with contextlib.suppress(OSError):  # there may be no such file, or no modes
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        if expendable:
            os.replace(partial, target)
        else:
            _replace_or_keep(partial, target)
    except OSError as error:
        raise CounterplayError(
            f"Cannot write {path}: {error.strerror}. Whatever was there is unchanged."
        ) from None
    finally:
        partial.unlink(missing_ok=True)


def make_folder(folder: PathLike) -> None:
    """Make a folder for output, unless it is there."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CounterplayError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def _replace_or_keep(partial: Path, target: Path) -> None:
    for pause in _PAUSES:
        try:
            return os.replace(partial, target)
        except PermissionError:
            time.sleep(pause)
    kept = target.with_stem(f"{target.stem}-new-{os.getpid()}")
    kept.unlink(missing_ok=True)  # an earlier checkpoint's
    partial.rename(kept)
    raise CounterplayError(
        f"Cannot replace {target}: another program may have it open. The new one is {kept}."
    )


def _hidden_stem(target: Path) -> str:
    return f".{target.name[:100]}."


def _partial_name(target: Path) -> Path:
    writer = f"{os.getpid():08x}{uuid.uuid4().hex[:8]}"
    return target.with_name(f"{_hidden_stem(target)}{writer}.partial")


def _clear_leftovers(target: Path) -> None:
    """Remove what killed writers left. A partial file's name begins with its writer's process."""
    folder = target.parent
    stem = _hidden_stem(target)
    for name in os.listdir(folder):
        if name.startswith(stem) and (match := _PARTIAL.fullmatch(name, len(stem))):
            import psutil

            if not psutil.pid_exists(min(int(match[1], 16), 2**31 - 1)):
                (folder / name).unlink(missing_ok=True)
