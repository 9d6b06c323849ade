"""Run files that hold only a spot's first streets."""

import pickle
import shutil
import signal
from functools import cache

import pytest
import tomli_w
from pytest import approx

import counterplay as cp

from helpers import DATA, POLAR, invoke, invoke_json, refused

FLOP = {
    "board": "Jh8h4h",
    "pot": 100,
    "stack": 150,
    "ranges": {"oop": "QQ+,88,T9s", "ip": "99,AQs,KJs:0.5"},
    "flop": {"bet": "60%", "raise": "a"},
    "turn": {"bet": "60%"},
    "river": {"bet": "a"},
}
ITERATIONS = 30
LINES = {"flop": ["", "x b60", "b60 c", "b60 a c"], "turn": ["x b60", "x x 2d x", "b60 c As x x"]}


@cache
def whole(iterations=ITERATIONS):
    return cp.solve(cp.spot(**FLOP), iterations=iterations)


@pytest.fixture
def saved(tmp_path):
    def save(keep, **how):
        cp.solve(cp.spot(**FLOP), iterations=ITERATIONS, keep=keep, save=tmp_path / keep, **how)
        return tmp_path / keep

    return save


@pytest.mark.parametrize("keep", LINES)
def test_kept_streets_read_as_in_the_whole_run(saved, keep):
    path = saved(keep)
    assert path.stat().st_size < saved("all").stat().st_size / 5
    opened = cp.Solver.open(path).result()
    for name in ("values", "exploitability", "iterations", "convergence_indicator", "table_bytes"):
        assert getattr(opened, name) == approx(getattr(whole(), name)), name
    for line in LINES[keep]:
        ours, theirs = cp.browse(path, line), cp.browse(whole(), line)
        assert (ours.options, ours.probability) == (theirs.options, approx(theirs.probability))
        for own, other in zip(ours.ranges, theirs.ranges, strict=True):
            assert own.value == approx(other.value, abs=1e-3)
            assert own.strategy == approx(other.strategy, abs=1e-6)
    again = pickle.loads(pickle.dumps(opened.strategy))
    assert cp.browse(again).range().values == approx(cp.browse(path).range().values)


@pytest.mark.parametrize(("keep", "line"), [("flop", "x x 2d"), ("turn", "x x 2d x x 3s")])
def test_a_later_street_is_solved_when_asked_for(saved, keep, line):
    ours, theirs = cp.browse(saved(keep), line), cp.browse(whole(), line)
    assert (ours.options, ours.status) == (theirs.options, "solved")
    assert (ours.probability, ours.card_odds) == approx(
        (theirs.probability, theirs.card_odds), 1e-4
    )
    assert ours.range().weights() == approx(theirs.range().weights(), abs=1e-5)
    again = cp.browse(cp.solve_from(whole(), line))
    assert ours.range().summary()["value_here"] == approx(
        again.range().summary()["value_here"], abs=0.3
    )


@pytest.mark.parametrize("keep", LINES)
def test_it_goes_on_as_the_whole_run_would(saved, keep):
    path = saved(keep)
    size = path.stat().st_size
    further = cp.resume(path, iterations=ITERATIONS + 5)
    assert further.strategy == whole(ITERATIONS + 5).strategy
    assert further.history[0].iterations == whole().history[0].iterations
    assert path.stat().st_size < 1.5 * size


def test_it_is_made_whole_and_cut_again(saved):
    path = saved("flop")
    for use in (cp.evaluate, cp.exploits, lambda game, run: cp.solve(game, initial=run)):
        with refused("--keep all"):
            use(whole().game, path)
    invoke("resume", path, "--keep", "all", "--iterations", ITERATIONS)
    assert cp.Solver.open(path).average() == whole().strategy
    invoke("resume", path, "--keep", "turn", "--iterations", ITERATIONS)
    assert path.stat().st_size == approx(saved("turn").stat().st_size, rel=0.05)


def test_an_interrupted_solve_is_saved_whole(tmp_path):
    def interrupt(measured):
        if measured.iterations >= 5:
            signal.raise_signal(signal.SIGINT)

    how = {"keep": "flop", "save": tmp_path / "run", "callback": interrupt, "measure_every": 5}
    assert cp.solve(cp.spot(**FLOP), iterations=ITERATIONS, **how).stopped_by == "interrupt"
    assert cp.Solver.open(tmp_path / "run").average() == whole(5).strategy
    size = (tmp_path / "run").stat().st_size
    assert cp.resume(tmp_path / "run").strategy == whole().strategy
    assert (tmp_path / "run").stat().st_size < size / 5


def test_locks_hold_in_the_streets_that_are_solved_later(saved):
    path = saved("flop", lock={"oop": {"any x x *": {"b60": 1}}})
    assert cp.browse(path, "x x 2d").range().summary()["strategy"]["b60"] == approx(1)
    opened = cp.Solver.open(path).result()
    assert opened.unrestricted_exploitability > opened.exploitability


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"keep": "flopp"}, "flop"),
        ({"keep": "flop", "algorithm": "es"}, "full traversal"),
        ({"keep": "flop", "track_regret": True}, "tracked regret"),
        ({"keep": "flop", "initial": "random"}, "initial strategy"),
        ({"keep": "turn", "quick": True}, "no turns to keep"),
    ],
)
def test_what_could_not_be_solved_again_is_refused_by_name(arguments, words):
    with refused(words):
        cp.Solver(cp.spot(**FLOP), **arguments)


def test_other_games_have_no_streets_to_drop(tmp_path):
    with refused("exact or quick"):
        cp.Solver("kuhn", keep="flop")
    river = cp.solve(cp.spot(**POLAR), iterations=3, keep="flop", save=tmp_path / "run")
    assert cp.Solver.open(tmp_path / "run").average() == river.strategy


@pytest.mark.slow
def test_a_quick_run_is_small_whatever_its_menus(tmp_path):
    spot = DATA / "spots" / "flop_real.toml"
    solved = invoke_json("solve", spot, "--quick", "--iterations=3", "--save", tmp_path / "run")
    assert (tmp_path / "run").stat().st_size < 1e6 < solved["table_bytes"] / 20


@pytest.mark.slow
def test_a_quick_run_of_format_3_shrinks_and_reads_the_same(tmp_path):
    old = DATA / "runs-v3" / "quick.run"
    cp.Solver.open(old).save(new := shutil.copy(old, tmp_path))
    assert (tmp_path / old.name).stat().st_size < old.stat().st_size / 5
    assert cp.browse(new).range().values == approx(
        cp.browse(old).range().values, abs=1e-3, nan_ok=True
    )
    further = cp.Solver.open(old).run(iterations=20)
    assert cp.resume(new, iterations=20).values == approx(further.values, abs=0.5)


@pytest.mark.parametrize("line", ["", "x b60", "check, bet 60%", "b60 c"])
def test_a_report_on_a_batch_opens_no_run(tmp_path, monkeypatch, line):
    (spot := tmp_path / "flop.toml").write_text(tomli_w.dumps(FLOP))
    cp.batch(spot, tmp_path / "out", iterations=ITERATIONS, keep="flop", workers=1)
    monkeypatch.setattr("counterplay.play.batch.flop_figures.open_result", None)
    row = cp.flop_report(tmp_path / "out", line, by="flop", seat="oop", hands="overpair").rows[-1]
    summary = cp.browse(whole(), line).range("oop").summary("overpair")
    for key in ("equity", "value", "value_here"):
        assert row[key] == approx(summary[key], abs=1e-3), key


def test_16_bits_are_refused_if_they_would_spoil_it(tmp_path):
    turn = cp.spot(**FLOP | {"board": "Jh8h4h2d", "flop": None})
    cp.solve(turn, iterations=4000, keep="turn", save=(path := tmp_path / "run"))
    before = path.read_bytes()
    with refused("16 bits"):
        cp.resume(path, precision=16, iterations=4001)
    assert path.read_bytes() == before


def test_what_was_not_kept_never_reads_as_zeros(saved, tmp_path):
    kept, full = (cp.Solver.open(saved(keep)) for keep in ("flop", "all"))
    assert kept.regrets(0, "AsAd") == approx(full.regrets(0, "AsAd"))
    with refused("No regrets are kept"):
        kept.regrets(0, "AsAd x x 2d")
    with refused("one card at a time"):
        cp.export(tmp_path / "flop", tmp_path / "later.csv", line="x x")
    assert cp.browse(kept.current()).range().value == approx(
        cp.browse(full.current()).range().value
    )


@pytest.mark.slow
def test_a_quick_batch_leaves_a_finished_run_with_all_cards(tmp_path):
    (spot := tmp_path / "flop.toml").write_text(tomli_w.dumps(FLOP))
    (full,) = cp.batch(spot, tmp_path / "out", workers=1).rows
    before = (tmp_path / "out" / "flop.run").read_bytes()
    for status in ("solved", "skipped"):
        (row,) = cp.batch(spot, tmp_path / "out", quick=True, workers=1).rows
        assert (row["status"], row["exploitability"]) == (status, approx(full["exploitability"]))
    assert [path.read_bytes() for path in (tmp_path / "out").glob("*.run")] == [before]
