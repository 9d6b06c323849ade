"""Each command does one small job, so that the quick tests touch them all."""

import re
import signal
import subprocess

import httpx
import pytest
from typer.main import get_command
from typer.testing import CliRunner

import counterplay as cp
from counterplay.cli import app

from helpers import COMMAND, POLAR, PUSH_FOLD
from histories import phh

RIVER = """board = "Ts3h2h5c9s"
pot = 100
stack = 100
ranges = {oop = "AA,QQ", ip = "KK"}
river = {bet = "50%", raise = "a"}"""
JOBS = {  # the arguments, and what must be printed
    "games": ([], "leduc"),
    "info": (["river.toml"], "x b50 a100 c"),
    "solve": (["river.toml", "--lock", "river.run", "--lock-player", "ip"], "Converged +yes"),
    "resume": (["kuhn.run", "--iterations", 50], "Iterations +50"),
    "show": (["river.run", "--line", "b50"], "OOP bets 50. IP acts"),
    "export": (["river.run", "--line", "x", "--to", "x.toml"], "Wrote x.toml"),
    "report": (["kuhn.run"], "Wrote kuhn.html"),
    "play": (["river.run", "--player", "oop"], r"Your move \(x, b50 for 50\)"),
    "evaluate": (["kuhn"], "NashConv +0.9167"),
    "explain": (["kuhn", "--iterations", 2], "Where the regret lives"),
    "compare": (["kuhn", "--algorithm", "cfr", "--iterations", 2], "cfr"),
    "resolve": (["river.run", "--line", "b30", "--menus", "river.toml"], "OOP bets 30. IP acts"),
    "lock": (["river.run", "b50: folds 100%"], "The lock costs ip"),
    "batch": (["river.toml", "--to", "results", "--menus", "river.toml"], "Solved +1"),
    "hands": (["hand.phh", "--to", "hands.phhs"], "1 hand read"),
    "review": (["hand.phh", "--preflop", "table.run", "--hero", "btn"], "A♠A♥ as BTN"),
    "upi": (["--help"], "Universal Poker Interface"),  # a process of its own is in test_upi.py
    "lbr": (["always-fold", "--rounds", "1-4", "--hands", 4], "wins 0.75 "),
    "head-to-head": (["always-raise", "always-fold", "--hands", 4], "wins 0.75 "),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "river.toml").write_text(RIVER)
    (folder / "hand.phh").write_text(phh(PUSH_FOLD, "f f", {"btn": "AsAh"}))
    cp.solve("kuhn", iterations=10, save=folder / "kuhn.run")
    cp.solve(cp.spot(**POLAR), save=folder / "river.run")
    cp.solve(cp.spot(**PUSH_FOLD), iterations=5000, save=folder / "table.run")
    return folder


@pytest.mark.parametrize("command", sorted(get_command(app).commands.keys() - {"serve"}))
def test_a_command_does_its_job(command, folder, monkeypatch):
    monkeypatch.chdir(folder)
    arguments, printed = JOBS[command]
    done = CliRunner().invoke(app, [command, *map(str, arguments)], catch_exceptions=False)
    assert re.search(printed, done.output), done.output


def test_serve(folder):
    arguments = [*COMMAND, "serve", folder / "river.run", "--port", "0", "--no-browser"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            (run,) = httpx.get(f"{next(filter(None, found))[0]}/api/state").json()["runs"]
        finally:
            server.send_signal(signal.SIGTERM)
    assert run["players"] == ["OOP", "IP"]
