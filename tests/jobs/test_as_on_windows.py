"""What differs on Windows, by simulation: calls that it lacks, code pages, names and open files.

Saving over a file that another program holds open is in test_saving.py.
"""

import gc
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
import tomli_w

import counterplay as cp
from counterplay.play.drills.choosing import open_drill
from counterplay.web.page_state import PageState

from helpers import PUSH_FOLD
from histories import phh

pytestmark = pytest.mark.slow

WITHOUT_UNIX = """
import os, signal, sys, warnings
import psutil
for module, names in (
    (os, ("fork", "sched_getaffinity", "fchmod", "setsid", "killpg")),
    (signal, ("SIGHUP", "SIGKILL", "SIGPIPE", "pthread_sigmask")),
    (psutil, ("RLIMIT_AS", "RLIMIT_DATA")),
):
    for name in names:
        delattr(module, name)
warnings.filterwarnings("error", category=EncodingWarning, module="counterplay(?!.jit.resources)")
from counterplay.cli import main
main()
"""
FLOP = {
    "board": "Ks9h7d",
    "pot": 10,
    "stack": 20,
    "ranges": {"oop": "AA,87s", "ip": "KK,JJ"},
    "flop": {"bet": "50%"},
}
RESERVED = re.compile(r'[<>:"|?*\\]|[ .](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)', re.I)


def as_on_windows(folder, *arguments, typed=""):
    """Run a command whose output goes to a pipe, under a locale that has only ASCII."""
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-X", "warn_default_encoding", "-c", WITHOUT_UNIX, *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | plain, input=typed.encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode()


def as_notepad_saves(path, text):
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """A player's files, in a folder with a space and an accent, once all commands have run."""
    folder = tmp_path_factory.mktemp("windows") / "Zoë's Documents"
    folder.mkdir()
    as_notepad_saves(folder / "my table.toml", tomli_w.dumps(PUSH_FOLD))
    as_notepad_saves(folder / "flop.toml", tomli_w.dumps(FLOP))
    as_notepad_saves(folder / "HAND.PHH", phh(PUSH_FOLD, "a f f", {"bb": "AsAd"}, "Ω-1"))
    printed = [
        as_on_windows(folder, *command.split(","), typed="x\r\nc\r\n")
        for command in (
            "solve,my table.toml,--iterations=20000,--save,My Table.RUN",
            "export,My Table.RUN,--to,charts.zip",
            "review,.,--preflop,My Table.RUN,--to,review.csv",
            "batch,flop.toml,--boards,Ks9h7d;As8s3s,--iterations=30,--to,flops",
            "report,flops,--to,report.csv",
            "lock,flops/Ks9h7d.run,b5: folds 70%,--to,pool.csv",
            "play,flops,--player,oop",
        )
    ]
    return folder, printed


def test_a_players_week_without_unix_or_utf8(week):
    folder, printed = week
    assert "Ω-1" in printed[2]
    assert "Ω-1" in (folder / "review.csv").read_text("utf-8-sig")
    assert "> x" in printed[-1]


def test_every_name_written_is_one_that_windows_takes(week):
    folder, _ = week
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*")]
    names += zipfile.ZipFile(folder / "charts.zip").namelist()
    assert [name for name in names if RESERVED.search(name)] == []
    assert len({name.casefold() for name in names}) == len(names)


def test_no_file_stays_open_so_each_can_be_replaced(week):
    folder, _ = week
    gc.disable()  # a file must not wait for the collector
    try:
        kept = [
            cp.Solver.open(folder / "My Table.RUN"),
            cp.review(folder, folder / "My Table.RUN"),
            cp.flop_report(folder / "flops", "b5"),
            open_drill(folder / "flops"),
            PageState(folder / "flops"),
        ]
        process = psutil.Process()
        held = [file.path for file in (*process.open_files(), *process.memory_maps())]
    finally:
        gc.enable()
    kept[-1].close()
    assert [path for path in held if Path(path).is_relative_to(folder)] == []
