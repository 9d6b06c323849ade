"""Save a run without losing what another solver has saved in the same file meanwhile."""

import os
import uuid
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from counterplay.errors import CounterplayWarning
from counterplay.formats.archive import is_further, manifest_of, write_archive
from counterplay.model.storage import Arrays
from counterplay.writing import PathLike


class _OvertakenError(Exception):
    """The file has come to hold more of the same run."""


class KnownFiles:
    """The files that one run has opened, saved or is to save, as they were then."""

    def __init__(self) -> None:
        self._stamps: dict[Path, object] = {}
        self._mark = uuid.uuid4().hex[:4]  # of this run's own copies

    def note(self, path: PathLike) -> None:
        """Remember a file as it is now, unless it is known already."""
        self._stamps.setdefault(Path(path).resolve(), _stamp(path))

    def write(self, path: PathLike, manifest: dict[str, Any], arrays: Arrays) -> None:
        """Write a run file; beside it, if another solver has since taken that run further."""
        self.note(path)
        target = Path(path).resolve()

        def check() -> None:
            changed = _stamp(path) != self._stamps[target]
            if changed and is_further(manifest_of(path), manifest):
                raise _OvertakenError

        try:
            check()
            write_archive(path, manifest, arrays, last_check=check)
            self._stamps[target] = _stamp(path)
        except _OvertakenError:
            beside = target.with_stem(f"{target.stem}-behind-{self._mark}")
            write_archive(beside, manifest, arrays)
            message = f"Another solver has saved more of this run in {path}. This one is {beside}."
            warnings.warn(message, CounterplayWarning, stacklevel=2)


def _stamp(path: PathLike) -> object:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None
