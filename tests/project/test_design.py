"""The design holds: a new form and engine are one file and one line, and the rules are kept."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path

import httpx
import pytest
from pytest import approx

import counterplay as cp
from counterplay.runs import registry
from counterplay.studies.description import describe
from counterplay.web.page_state import PageState
from counterplay.web.server import listen, serving

from helpers import ROOT, measures, refused
from toy import MatrixForm

SOURCES = sorted(Path(cp.__file__).parent.rglob("*.py"))


@pytest.fixture
def game(monkeypatch):
    line = registry.Offer("matrix", "traversal", "toy:MatrixEngine")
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


def test_no_file_name_is_used_twice():
    names = Counter(path.name for path in SOURCES if path.name != "__init__.py")
    assert [name for name, count in names.items() if count > 1] == []


def test_no_class_name_is_used_twice():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES)
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    names = Counter(node.name.lstrip("_") for node in classes)
    assert [name for name, count in names.items() if count > 1] == []


def test_a_statement_assigns_one_name():
    """Unless the names are the members of an enumeration, or unpack one value."""
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES)
    assignments = (n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Assign))
    several = [
        ast.unparse(node)
        for node in assignments
        if isinstance(node.targets[-1], ast.Tuple) and isinstance(node.value, ast.Tuple)
    ]
    assert [statement for statement in several if not statement.isupper()] == []


def foreign_private_names(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    inside = [a for a in attributes if ast.unparse(a.value) in ("self", "super()")]
    own = {a.attr for a in inside} | {"_replace", "_asdict", "_fields", "_make"}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name)}
    used = {a.attr for a in attributes} - own
    used |= {n.name for node in nodes if isinstance(node, ast.ImportFrom) for n in node.names}
    return [(path.name, name) for name in used if re.match("_[a-zA-Z]", name)]


def test_no_module_uses_anothers_private_names():
    """Only `jit` may, and those are Numba's."""
    assert [f for p in SOURCES if p.parent.name != "jit" for f in foreign_private_names(p)] == []


def test_the_extras_dev_and_gpu_are_for_one_version_of_cuda():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    of_cuda = [each for each in extras["dev"] + extras["gpu"] if "cuda" in each]
    assert len({re.search(r"cu(?:da)?(\d\d)|$", each)[1] for each in of_cuda}) == 1
