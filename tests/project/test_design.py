"""The design holds: a new form and engine are one file and one line, and the rules are kept."""

import re
import tomllib
from pathlib import Path

import httpx
import pytest
from pytest import approx

import counterplay as cp
from counterplay.research.description import describe
from counterplay.runs import registry
from counterplay.web.page_state import PageState
from counterplay.web.server import listen, serving

from helpers import ROOT, measures, refused
from toy import MatrixEngine, MatrixForm


@pytest.fixture
def game(monkeypatch):
    line = registry.Offer("matrix", "traversal", lambda: MatrixEngine)
    monkeypatch.setattr(registry, "ENGINES", [*registry.ENGINES, line])
    return cp.Game("toy", MatrixForm("toy", [[3, -1], [-2, 1]]))


def test_a_toy_solves_saves_and_resumes(game, tmp_path):
    assert cp.solve(game).values == approx((1 / 7, -1 / 7), abs=1e-4)
    cp.solve(game, "cfr+", iterations=20, save=tmp_path / "run")
    resumed = cp.resume(tmp_path / "run", game, iterations=100)
    assert measures(resumed) == measures(cp.solve(game, "cfr+", iterations=100))
    cp.export(resumed, tmp_path / "table.csv")
    assert cp.solve(game, lock=tmp_path / "table.csv").strategy == resumed.strategy
    assert describe(game)["infosets"] == [1, 1]
    with refused("No engine runs es on toy"):
        cp.solve(game, "es")


def test_a_toy_on_the_page(game):
    with serving(PageState(game), listen(0)) as address, httpx.Client(base_url=address) as page:
        for _ in range(3):
            (run,) = page.post("api/control/step").json()["runs"]
        shown = page.get(f"api/runs/{run['id']}/strategy").json()
        assert page.get(f"api/runs/{run['id']}/regret").json()["exploits"]
    expected = cp.solve(game, run["algorithm"], iterations=3)
    assert run["history"]["exploitability"][-1] == expected.exploitability
    assert shown["rows"][0]["average"] == list(expected.strategy[0]["row"].values())


def test_the_extras_dev_and_gpu_are_for_one_version_of_cuda():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    of_cuda = [each for each in extras["dev"] + extras["gpu"] if "cuda" in each]
    assert len({re.search(r"cu(?:da)?(\d\d)|$", each)[1] for each in of_cuda}) == 1


def test_the_core_knows_nothing_of_poker_and_nothing_is_imported_by_string():
    """import-linter passes over annotations, and cannot see strings."""
    package = Path(cp.__file__).parent
    texts = {path: path.read_text(encoding="utf-8") for path in package.rglob("*.py")}
    core = [
        path
        for path in texts
        if {"model", "rules", "forms", "jit"} & {*path.relative_to(package).parts}
    ]
    assert [path.name for path in core if "counterplay.poker" in texts[path]] == []
    by_string = re.compile(r"resolve_name|import_module\(f?.counterplay")
    assert [path.name for path in texts if by_string.search(texts[path])] == []
