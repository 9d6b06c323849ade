import contextlib
import errno
import json
import random
import signal
import subprocess
import time

import numpy as np
import pytest
from pytest import approx

import counterplay as cp

from helpers import COMMAND, DATA, SCHEMES, UPDATES, loaded, measures, refused


@pytest.fixture
def path(tmp_path):
    return tmp_path / "kuhn.run"


@pytest.mark.parametrize("algorithm", [*UPDATES, *SCHEMES, "os(tuned=true)", "as(tuned=true)"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {
            "updates": "simultaneous",
            "track_regret": True,
            "measure_every": 7,
            "lock": {0: {"Ks": [0.1, 0.9]}},
        },
    ],
)
def test_resuming_changes_no_bit(path, algorithm, settings):
    cp.solve(loaded("leduc"), algorithm, iterations=50, seed=9, save=path, **settings)
    straight = cp.solve(loaded("leduc"), algorithm, iterations=100, seed=9, **settings)
    assert measures(cp.resume(path, iterations=100)) == measures(straight)


def test_cfr_plus_stays_cfr_plus(path):
    cp.solve("kuhn", "cfr+", iterations=50, save=path)
    assert cp.resume(path, iterations=100).exploitability == approx(0.0011944041, abs=1e-10)


def test_an_interrupted_run_goes_on_to_its_own_limit(path):
    cp.solve(
        "kuhn", iterations=500, save=path, callback=lambda _: signal.raise_signal(signal.SIGINT)
    )
    assert measures(cp.resume(path)) == measures(cp.solve("kuhn", iterations=500))


def test_a_listed_game_needs_no_source_and_is_checked_against_one(path, tmp_path):
    cp.export("kuhn", source := tmp_path / "kuhn.efg")
    cp.solve(source, iterations=5, save=path)
    source.write_text(source.read_text().replace("{ 2, -2 }", "{ 3, -3 }"))
    with refused("another game"):
        cp.resume(path, source)
    source.unlink()
    assert cp.resume(path).converged


def test_a_custom_update_must_be_passed_again(path):
    update = cp.Update(negative=0.5)
    cp.solve("kuhn", update, iterations=5, save=path)
    for other in ({}, {"algorithm": cp.Update()}):
        with refused("your own Update"):
            cp.resume(path, **other)
    assert (
        cp.resume(path, algorithm=update, iterations=9).strategy
        == cp.solve("kuhn", update, iterations=9).strategy
    )
    assert cp.read_strategy("kuhn", path) == cp.solve("kuhn", update, iterations=9).strategy


def test_an_unwritable_path_is_refused_first(tmp_path):
    for bad in (tmp_path / "missing" / "x.run", tmp_path):
        with refused("Cannot write"):
            cp.solve("no such game", save=bad)


def test_a_full_disk_leaves_the_last_good_file(path, monkeypatch):
    cp.solve("kuhn", iterations=5, save=path)
    good = path.read_bytes()

    def fill(file, *_, **__):
        file.write(b"PK half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", fill)
    with pytest.warns(cp.CounterplayWarning, match="run goes on"), refused("No space left"):
        cp.resume(path, iterations=20, checkpoint_seconds=1e-9)
    assert path.read_bytes() == good
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_a_run_that_resumes(path, number):
    command = [
        *COMMAND,
        "solve",
        "kuhn",
        "--seconds=100",
        "--json",
        f"--save={path}",
        "--checkpoint-seconds=1e-9",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        output = process.communicate()[0]
    saved = cp.Solver.open(path)
    if number != signal.SIGKILL:
        assert (json.loads(output)["iterations"], process.returncode) == (saved.iterations, 130)
    assert (
        saved.run(iterations=2 * saved.iterations).strategy
        == cp.solve("kuhn", iterations=saved.iterations).strategy
    )


def rewrite(path, change):
    arrays = dict(np.load(path))
    manifest = json.loads(arrays["manifest"].tobytes())
    change(manifest, arrays)
    arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    with open(path, "wb") as file:
        np.savez(file, **arrays)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, a: m.update(version=99), "version 99.*Upgrade"),
        (lambda m, a: m.pop("counters"), "damaged.*counters"),
        (
            lambda m, a: m["game"].update(form="sampled", name="rules.py:x", built_in=True),
            "no game",
        ),
        (lambda m, a: a.update(sums=np.array([print], object)), "damaged"),
        (lambda m, a: a.update(sums=a["sums"][1:]), "damaged.*does not fit"),
        (lambda m, a: a["regrets"].fill(np.nan), "damaged.*not finite"),
        (lambda m, a: a["tree_entry"].fill(10**6), "damaged.*malformed"),
        (lambda m, a: a["tree_payoffs"].fill(0), "damaged.*not the one"),
    ],
)
def test_bad_files(path, change, message):
    cp.solve("kuhn", iterations=5, save=path)
    rewrite(path, change)
    with refused(message):
        cp.Solver.open(path)


def test_damage_is_refused_or_harmless(path):
    expected = measures(cp.solve("kuhn", iterations=5, save=path))
    good, rng = path.read_bytes(), random.Random(0)
    for _ in range(300):
        at = rng.randrange(len(good))
        path.write_bytes(
            good[:at] + (bytes([rng.randrange(256)]) + good[at + 1 :]) * (rng.random() < 0.9)
        )
        with contextlib.suppress(cp.CounterplayError):
            assert measures(cp.Solver.open(path).result()) == expected


@pytest.mark.parametrize(
    "path", sorted(DATA.glob("runs-v*/*.run")), ids=lambda path: f"{path.parent.name} {path.stem}"
)
def test_files_of_every_version_open_whole(path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    if path == DATA / "runs-v3" / "quick.run":
        # It has actions of equal value, between which the last bit of a sum decides. The indicator
        # of ten more iterations counts those, and so holds only for that release's order of sums.
        del expected[1]["convergence_indicator"]
    solver = cp.Solver.open(path)
    for result, facts in zip((solver.result(), solver.run(iterations=20)), expected, strict=True):
        for key, fact in facts.items():
            assert getattr(result, key) == (fact and approx(fact, rel=1e-5)), key


def test_the_indicators_sample_is_part_of_the_format():
    """Saved snapshots hold only these cells, so another sample needs a new format version."""
    cells = loaded("holdem2(stack=20)").form.infosets.indicator_sample.cells
    assert (len(cells), int(cells.sum())) == (41443, 17541420134)
