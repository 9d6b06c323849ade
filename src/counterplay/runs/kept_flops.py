"""The flops that a table's run has solved on its way: `six.flops/f_f_f_r2.5_f_c/Ks9h7d.run`."""

import warnings
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.formats.archive import manifest_of
from counterplay.writing import PathLike, replacing

_SUFFIX = ".flops"


def folder_of_line(run: PathLike, line: str) -> Path:
    """Give the folder in which a run keeps the flops of a line, as the tree spells that."""
    return Path(run).with_suffix(_SUFFIX) / "_".join(line.split())


def flops_in(folder: Path) -> list[Path]:
    """List the flops that are kept in a line's folder. Nothing, if it is no such folder."""
    if folder.absolute().parent.suffix != _SUFFIX:
        return []
    runs = sorted(folder.glob("*.run"))
    return [run for run in runs if (manifest_of(run) or {}).get("game", {}).get("name") == run.stem]


class KeptFlops:
    """Writes them. They can be solved again, so a failure to keep one does not stop the run."""

    def __init__(self, run: PathLike, is_new: bool) -> None:
        """A run that `is_new` takes the place of the one whose flops lie there."""
        self._run = run
        for folder in folder_of_line(run, "").glob("*") if is_new else ():
            with suppress(OSError):
                for flop in flops_in(folder):
                    flop.unlink()
                folder.rmdir()

    def add(self, line: str, content: bytes) -> None:
        """Keep the run file of one flop."""
        name = (manifest_of(BytesIO(content)) or {})["game"]["name"]
        path = folder_of_line(self._run, line) / f"{name}.run"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, expendable=True) as file:
                file.write(content)
        except (OSError, CounterplayError) as error:
            warnings.warn(f"A solved flop is not kept: {error}", CounterplayWarning, stacklevel=2)
