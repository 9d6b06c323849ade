"""Digests of the source files that compiled code depends on."""

import hashlib
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# Only imports at the top level give a kernel its globals. A regex is far quicker than `ast`.
_IMPORT = re.compile(rb"^from (counterplay[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_MODULE_NAME = re.compile(rb"\b[a-z_]+\b")


@cache
def _files() -> dict[str, Path]:
    """Give each module's file, by its name."""
    return {
        ".".join(["counterplay", *file.relative_to(_PACKAGE).with_suffix("").parts]).removesuffix(
            ".__init__"
        ): file
        for file in _PACKAGE.rglob("*.py")
    }


@cache
def _read(module: str) -> tuple[bytes, set[str]]:
    """Hash one module, and name those of ours that it imports."""
    source = _files()[module].read_bytes()
    imported = set()
    for origin, names in _IMPORT.findall(source):
        imported |= {origin, *(origin + b"." + name for name in _MODULE_NAME.findall(names))}
    return hashlib.sha256(source).digest(), {name.decode() for name in imported} & _files().keys()


def _digest(modules: set[str]) -> str:
    return hashlib.sha256(b"".join(_read(module)[0] for module in sorted(modules))).hexdigest()


@cache
def digest_of(module: str) -> str:
    """Hash a module together with all of ours that it imports, directly or not."""
    if module not in _files():
        return digest_of_package()
    found: set[str] = set()
    new = {module}
    while new:
        found |= new
        new = {imported for each in new for imported in _read(each)[1]} - found
    return _digest(found)


@cache
def digest_of_package() -> str:
    """Hash every module."""
    return _digest(set(_files()))
