"""Hash what a value holds now, also within objects of any class and size."""

import functools
import gc
import marshal
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from counterplay.rules.table import Table

LARGE = 2000  # bytes, where a part that must be opened in Python counts as `_OPENING`
_OPENING = 10
_FEW = 16  # the items of a container that is opened, since one of them may be a large constant
_DEEPEST = 100
_MARSHAL_VERSION = 2  # later ones write equal values differently, by how they are shared
_CONTAINERS = (list, tuple, dict)
_WITHOUT_STATE = (type, ModuleType, BuiltinFunctionType, type(functools.cache(int)), Table)


def written(value: Any) -> bytes | None:
    """Give plain data as bytes, which is quick. None for anything else."""
    try:
        return marshal.dumps(value, _MARSHAL_VERSION)
    except ValueError:
        return None


def is_without_state(value: object) -> bool:
    """Tell whether a value is a class, a module, the table or a function that encloses nothing."""
    return isinstance(value, _WITHOUT_STATE) or (
        isinstance(value, FunctionType) and not value.__closure__
    )


class Contents:
    """Reads values all the way down, but for large parts that outlive a play.

    Such a part is a table of constants or a cache, and reading it at every key would take far
    longer than the game. What lies beside it in the same object is still read.
    """

    def __init__(self) -> None:
        # Both go by `id`, and hold the part so that no other takes its address.
        self._lasting: dict[int, tuple[object, int]] = {}
        self._large: dict[int, object] = {}  # in this play
        self._large_before: dict[int, object] = {}

    def next_play(self) -> None:
        """Note that what is read from now on belongs to another play."""
        if self._large:
            self._large_before = self._large
            self._large = {}

    def digest(self, value: object) -> int:
        """Give a number that is equal where the contents are."""
        if type(value) is FunctionType and not value.__closure__:
            return id(value.__code__)  # an inner function is a new object in every play
        return self._read(value, {}, 0)[0]

    def _read(self, part: Any, opened: dict[int, object], depth: int) -> tuple[int, int]:
        """Give a part's hash, and its size."""
        if id(part) in self._lasting:
            return self._lasting[id(part)][1], _OPENING
        if isinstance(part, _WITHOUT_STATE):
            return hash(getattr(part, "__qualname__", None)), _OPENING
        if id(part) in opened or depth > _DEEPEST:
            return 0, _OPENING

        if (content := _as_bytes(part)) is not None:
            digest = hash(content)
            size = len(content)
        else:
            opened[id(part)] = part
            inner = [self._read(each, opened, depth + 1) for each in _parts_of(part)]
            digest = hash((type(part).__name__, *(each for each, _ in inner)))
            size = _OPENING + sum(each for _, each in inner)

        if size > LARGE:
            if id(part) in self._large_before:
                self._lasting[id(part)] = part, digest
                return digest, _OPENING
            self._large[id(part)] = part
        return digest, size


def _as_bytes(part: Any) -> bytes | None:
    """None for a part that must be opened."""
    if type(part) in _CONTAINERS and len(part) <= _FEW:
        return None
    if isinstance(part, np.ndarray):
        return None if part.dtype.hasobject else part.tobytes()
    is_number_or_text = isinstance(part, int | float | str)  # of a subclass, like an enumeration
    return written(part) or (ascii(part).encode() if is_number_or_text else None)


def _parts_of(part: Any) -> list[Any]:
    if isinstance(part, dict):
        return [*part, *part.values(), *getattr(part, "__dict__", {}).values()]
    if isinstance(part, np.ndarray):
        return list(part.flat)
    if isinstance(part, FunctionType):
        return [id(part.__code__), *(part.__closure__ or ())]
    return gc.get_referents(part)
