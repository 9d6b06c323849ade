import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import counterplay as cp
from counterplay.cli import app
from counterplay.engines import schemes, variants
from counterplay.forms.listed.listed_form import ListedForm
from counterplay.model.game import as_stored

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
REFERENCE = json.loads((DATA / "reference_games.json").read_text())
UPDATES = list(variants.UPDATES)
SCHEMES = list(schemes.SCHEMES)
COMMAND = [sys.executable, "-m", "counterplay"]

loaded = cache(cp.load)


@cache
def arbitrary_strategy(name):
    """A strategy in which every row differs."""
    infosets = loaded(name).form.infosets
    weights = np.random.default_rng(0).random(infosets.size)
    return cp.Strategy(loaded(name), infosets, infosets.normalise(weights))


def listed(game):
    """The same game with every history listed, whatever form it has."""
    return cp.Game(game.name, ListedForm(game.name, game.form.as_tree()))


def unlisted(game):
    """The same native game, to be sampled whatever its size."""
    return as_stored(game, "sampled", {})


def run(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def run_json(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refused(pattern):
    return pytest.raises(cp.CounterplayError, match=pattern)


def measures(result):
    """All of a result but its timing."""
    summary = {key: value for key, value in result.to_dict().items() if "seconds" not in key}
    return summary, result.history, result.strategy.to_dict()


POLAR = {
    "board": "Ts3h2h5c9s",
    "pot": 100,
    "stack": 100,
    "ranges": {"oop": "AA,QQ", "ip": "KK"},
    "river": {"bet": "50%", "raise": "a"},
}


THREE_WAY = {
    "board": "Ts3h2h5c9s",
    "pot": 30,
    "stack": [40, 25, 60],
    "ranges": {"sb": "AhAs,QcJc,7h6h", "bb": "KcKd,QcJd:0.5,AcAd", "btn": "AhKh,TcTd:0.3,QdJs"},
    "river": {"bet": "50%", "raise": "a"},
}
PUSH_FOLD = {"seats": 3, "stack": 10, "blinds": [0.5, 1], "push_fold": True}
SHORT_HANDED = {
    "stack": [20, 12, 16],
    "blinds": [0.5, 1],
    "buckets": 6,
    "bucketing": "percentile",
    "preflop": {"open": "2.5bb", "raise": "a"},
    "flop": {"bet": "50%", "raise": "a"},
    "turn": {"bet": "a"},
}


def invoke(*arguments):
    """Run a command in this process, and give what it prints."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def invoke_json(*arguments):
    return json.loads(invoke(*arguments, "--json"))
