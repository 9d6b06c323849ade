"""The container of a run file: NumPy's .npz with a JSON manifest. It holds data, never code."""

import hashlib
import json
import math
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeGuard

import numpy as np

from counterplay.errors import ClusterError, CounterplayError, MissingExtraError, TooLargeError
from counterplay.model.storage import Arrays, Cells, pack_json, unpack_json
from counterplay.writing import PathLike, check_writable, replacing

FORMAT = "counterplay-run"
VERSION = 4
_OTHER_SUFFIXES = (".csv", ".json", ".efg", ".nfg", ".toml", ".py", ".html", ".xlsx")
_STREAMED = ("regrets.npy", "sums.npy", "guide.npy")
_CHUNK = 1 << 20  # bytes


def is_archive(path: PathLike) -> bool:
    """Tell whether a file begins as a run file does."""
    try:
        with open(path, "rb") as file:
            return file.read(4) == b"PK\x03\x04"
    except OSError as error:
        raise CounterplayError(f"Cannot read {path}: {error.strerror}.") from None


def names_archive(source: object) -> TypeGuard[PathLike]:
    """Tell whether an argument is the path of a run file."""
    return isinstance(source, str | os.PathLike) and os.path.isfile(source) and is_archive(source)


def manifest_of(file: PathLike | IO[bytes]) -> dict[str, Any] | None:
    """Read what a run file says of itself, without its tables. None for any other file."""
    with suppress(CounterplayError), blaming("It"), zipfile.ZipFile(file) as archive:
        return _manifest(archive)
    return None


def members_of(file: PathLike | IO[bytes], names: Iterable[str]) -> Arrays:
    """Read a few arrays of a run file. None of them, unless it has them all."""
    with suppress(CounterplayError), blaming(str(file)), zipfile.ZipFile(file) as archive:
        return {name: _read_array(archive, archive.getinfo(f"{name}.npy")) for name in names}
    return {}


def add_members(path: PathLike, arrays: Arrays) -> None:
    """Add arrays to a run file that is not yet in its place. Saving the run again drops them."""
    with zipfile.ZipFile(path, "a") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    manifest = unpack_json(_read_array(archive, archive.getinfo("manifest.npy")))
    if manifest["format"] != FORMAT or not manifest["version"] >= 1:
        raise ValueError("its manifest is of another kind")
    return manifest


def check_run_path(path: PathLike) -> None:
    """A run takes the place of nothing but a run, so that a slip cannot destroy its own input."""
    check_writable(path)
    if os.path.isfile(path) and os.path.getsize(path) and not manifest_of(path):
        raise CounterplayError(f"Cannot save the run as {path}: it exists, and is not a run file.")
    if os.fspath(path).lower().endswith(_OTHER_SUFFIXES):
        raise CounterplayError(
            f"Cannot save the run as {path}. Name it like x.run; export then writes it as a table."
        )


def subject_of(manifest: Mapping[str, Any]) -> str:
    """Hash what a run is of, which resuming it leaves as it is."""
    game = manifest.get("game", {})
    described = game.get("name"), game.get("identity"), manifest.get("algorithm")
    return hashlib.sha256(json.dumps([*described, manifest.get("lock")]).encode()).hexdigest()


def iterations_of(manifest: Mapping[str, Any] | None) -> int:
    """Give how far a stored run has got; -1 if there is none, or it does not say."""
    with suppress(LookupError, TypeError, ValueError):
        return int((manifest or {})["counters"]["iterations"])
    return -1


def is_further(stored: Mapping[str, Any] | None, other: Mapping[str, Any]) -> bool:
    """Tell whether one manifest is of the same game, algorithm and locks, with more iterations."""
    if stored is None or subject_of(stored) != subject_of(other):
        return False
    return iterations_of(stored) > iterations_of(other)


def write_archive(
    path: PathLike,
    manifest: Mapping[str, Any],
    arrays: Arrays,
    last_check: Callable[[], object] = bool,
) -> None:
    """Write a run file, with large tables a piece at a time. `last_check` may raise to stop it."""
    check_run_path(path)
    head = pack_json({"format": FORMAT, "version": VERSION, **manifest})
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, table in {"manifest": head, **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                if isinstance(table, Cells):
                    header = {
                        "descr": table.dtype.str,
                        "fortran_order": False,
                        "shape": (table.size,),
                    }
                    np.lib.format.write_array_header_1_0(member, header)
                    member.writelines(piece.data.cast("B") for piece in table.pieces())
                else:
                    np.lib.format.write_array(member, np.asarray(table), allow_pickle=False)
        last_check()


@contextmanager
def blaming(path: PathLike, *excused: type[Exception]) -> Iterator[None]:
    """Whatever goes wrong in making sense of the contents is the file's fault."""
    excused += (ClusterError, MissingExtraError, TooLargeError)  # the machine's faults
    try:
        yield
    except excused:
        raise
    except (
        *(CounterplayError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ArithmeticError, AttributeError, LookupError, SyntaxError, TypeError, ValueError),
    ) as error:
        cause = f"it lacks {error}" if type(error) is KeyError else str(error).rstrip(".")
        raise CounterplayError(f"{path} is damaged, or not a run file: {cause}.") from None


def read_archive(path: PathLike) -> tuple[dict[str, Any], Arrays]:
    """Read a run file's manifest and arrays.

    The largest tables are read only as they are used, and keep the file open until they go.
    """
    if not is_archive(path):
        raise CounterplayError(f"{path} is not a run file. Make one with solve --save.")
    with blaming(path):
        manifest = _manifest(archive := zipfile.ZipFile(path))
        if manifest["version"] <= VERSION:
            members = archive.infolist()
            return _upgraded(manifest), {
                m.filename.removesuffix(".npy"): _read_array(archive, m) for m in members
            }
    raise CounterplayError(
        f"{path} has format version {manifest['version']}, and this counterplay reads up to "
        f"{VERSION}. Upgrade counterplay to open it."
    )


def _upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """Spell out what an earlier format took for granted, so that a spot keeps its tree."""
    game = manifest["game"]
    if manifest["version"] == 1 and game["spot"] is not None:
        game["spot"].setdefault("chip", 1)  # whatever the pot, sizes were whole
    if manifest["version"] <= 3 and game["spot"] is not None:
        game["spot"] = with_commas_apart(game["spot"])
        if game["form"] == "seated":
            game["spot"]["rules"] = "pokerkit"
            if not game["spot"].get("push_fold"):
                game["spot"]["bucketing"] = "percentile"
    return manifest


def with_commas_apart(spot: dict[str, Any]) -> dict[str, Any]:
    """A comma between digits always parted two sizes or hands. Now it may be refused as unclear."""
    return json.loads(re.sub(r"(?<=\d),(?=\d)", ", ", json.dumps(spot)))


class _Member(Cells):
    def __init__(
        self, archive: zipfile.ZipFile, name: str, start: int, size: int, dtype: Any
    ) -> None:
        self._archive = archive
        self._name = name
        self._start = start
        self.size = size
        self.dtype = dtype

    def pieces(self) -> Iterator[np.ndarray]:
        with self._archive.open(self._name) as file:
            file.read(self._start)
            while piece := file.read(_CHUNK):
                yield np.frombuffer(piece, self.dtype)


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    """NumPy allocates what a header claims, so the claim is checked against the file first."""
    with archive.open(member) as file:
        if np.lib.format.read_magic(file) != (1, 0):
            raise ValueError(f"{member.filename} is of an unknown kind")
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        size = math.prod(shape) * dtype.itemsize
        if size != member.file_size - file.tell() or size > 1100 * member.compress_size:
            raise ValueError(f"{member.filename} is not of the size that it claims")
        if (
            member.filename in _STREAMED
            and size > _CHUNK
            and len(shape) == 1
            and dtype.kind in "fi"
        ):
            return _Member(archive, member.filename, file.tell(), shape[0], dtype)
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
