"""The code in the README, the docs and the examples runs, and shows what they say it does."""

import re
import runpy
import shutil

import pytest
from manuals import run_the_code_of

from helpers import ROOT

pytestmark = pytest.mark.slow

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_of_a_page(page):
    run_the_code_of(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ]


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("inspection", r"worth 0\.3333 .* worth 0\.4000"),
        ("poker", r"equilibrium: .* value=7\.\d.* Against that: .* value=8\d\."),
        ("proxies", r"regret_rate crosses at iteration 3,200, .* gains 4\.\d+ mbb"),
    ],
)
def test_an_example(name, printed, capsys):
    runpy.run_path(f"examples/{name}.py", run_name="__main__")
    assert re.search(printed, " ".join(capsys.readouterr().out.split()))


def test_the_reference_is_that_of_the_docstrings():
    script = runpy.run_path(ROOT / "scripts" / "api_reference.py")
    assert script["PAGE"].read_text("utf-8") == script["reference"]()
