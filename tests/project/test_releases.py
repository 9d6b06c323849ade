"""Both promises, for every release. Its run files have their tests in tests/runs."""

import json
import shutil

import pytest
from manuals import run_the_code_of
from pytest import approx

import counterplay as cp

from helpers import DATA, ROOT

RELEASES = sorted((DATA / "releases").iterdir())
for_each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release / "stored", tmp_path / "stored"))
    return json.loads((release / "stored" / "expected.json").read_text())


@for_each_release
def test_its_spot_files_and_strategy_tables_mean_what_they_did(stored):
    for table, expected in stored["tables"].items():
        found = cp.evaluate(expected["game"], table)
        assert [*found.values, found.exploitability] == approx(expected["figures"], rel=1e-4)


@for_each_release
def test_its_batch_is_read_and_is_not_solved_again(stored, tmp_path):
    runs = {run: run.read_bytes() for run in (tmp_path / "stored" / "batch").glob("*.run")}
    rows = cp.flop_report("batch", by="flop").rows[:-1]
    assert {row["group"]: row["value"] for row in rows} == approx(stored["batch"], rel=1e-4)
    again = cp.batch(
        "river.toml", "batch", boards=[*stored["batch"]], algorithm="dcfr", iterations=30
    )
    assert [row["status"] for row in again.rows] == ["skipped"] * len(runs)
    assert runs == {run: run.read_bytes() for run in runs}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    sorted((DATA / "releases").glob("*/manual/*.md")),
    ids=lambda page: f"{page.parts[-3]}-{page.stem}",
)
def test_the_code_of_its_manual_still_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    run_the_code_of(page)
