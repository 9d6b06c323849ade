"""A user's Python file, named on a command line as `file.py:name`."""

import re
import runpy
import sys
from pathlib import Path
from typing import Any

from counterplay.errors import CounterplayError

SCRIPT = re.compile(r"(.+?\.py)(?::(.*))?", re.DOTALL)


def run_script(name: str) -> dict[str, Any]:
    path = Path(name)
    if not path.is_file():
        raise CounterplayError(f"Cannot read {path}: there is no such file.")
    # As for a script, its neighbours can be imported.
    sys.path.insert(0, str(path.resolve().parent))
    return runpy.run_path(str(path), run_name=f"rules_{path.stem}")
