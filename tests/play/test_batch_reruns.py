"""A batch that is stopped, killed or run again loses nothing, and vouches for nothing stale."""

import os
import shutil

import pytest
import tomli_w
from pytest import approx

import counterplay as cp
from counterplay.formats.board_lists import all_flops, in_all_suits
from counterplay.play.batch import solving as batches
from counterplay.play.batch.batch_folder import ItemFiles
from counterplay.poker.cards.notation import CARD_IMAGES, parse_cards

from helpers import POLAR, invoke

BOARDS = ["As3h2h5c9s", "Ad3h2h5c9s", "Ts3h2h5c9s", "8s3h2h5c9s"]


@pytest.fixture
def spot(tmp_path):
    (tmp_path / "spot.toml").write_text(tomli_w.dumps(POLAR))
    return tmp_path / "spot.toml"


def agrees_with_its_run(done):
    (row,) = done.rows
    stored = cp.Solver.open(done.folder / "spot.run").result()
    assert not (done.folder / "spot-2.run").exists()
    assert (row["iterations"], row["exploitability"]) == (stored.iterations, stored.exploitability)
    return row


@pytest.mark.parametrize("other", [{"iterations": 1}, {"iterations": 90}, {"algorithm": "cfr"}])
@pytest.mark.parametrize("first_time", [False, True])
def test_a_kill_between_a_run_and_its_record(spot, tmp_path, monkeypatch, other, first_time):
    if not first_time:
        cp.batch(spot, tmp_path / "out", iterations=50)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(ItemFiles, "update", lambda *_: exit())
        cp.batch(spot, tmp_path / "out", **{"iterations": 1} | other)
    row = agrees_with_its_run(cp.batch(spot, tmp_path / "out", iterations=50))
    assert row["iterations"] == max(other.get("iterations", 0), 50)


@pytest.mark.parametrize("again", [{}, {"iterations": 50}, {"iterations": 7}, {"target": "1%"}])
def test_a_run_that_was_resumed_stays_and_gives_the_figures(spot, tmp_path, again):
    cp.batch(spot, tmp_path / "out", iterations=50)
    cp.resume(run := tmp_path / "out" / "spot.run", iterations=5000)
    finer = run.read_bytes()
    row = agrees_with_its_run(cp.batch(spot, tmp_path / "out", lines=["x"], **again))
    assert (row["iterations"], run.read_bytes()) == (5000, finer)
    assert row["x: reached"] == approx(cp.browse(run, "x").probability)


def test_a_rougher_run_in_its_place_is_solved_again(spot, tmp_path):
    cp.batch(spot, tmp_path / "out", iterations=50)
    cp.solve(cp.Solver.open(run := tmp_path / "out" / "spot.run").game, iterations=1, save=run)
    row = agrees_with_its_run(cp.batch(spot, tmp_path / "out", iterations=50))
    assert (row["status"], row["iterations"]) == ("solved", 50)


def test_a_report_on_a_stopped_batch_says_how_much_it_covers(spot, tmp_path, monkeypatch):
    def stop_after_two(done):
        if done.counts["solved"] == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(batches, "_show", stop_after_two)
    done = cp.batch(spot, tmp_path / "out", boards=BOARDS, iterations=5, workers=1)
    weights = {row["name"]: row["card_removal"] for row in done.rows}
    solved = sum(weights[row["name"]] for row in done.rows if row["status"] == "solved")
    with pytest.warns(cp.CounterplayWarning, match="only 2 of 4"):
        report = cp.flop_report(tmp_path / "out")
    assert report.rows[-1]["weight"] == approx(solved / sum(weights.values()))
    with pytest.warns(cp.CounterplayWarning):
        assert "only 2 of 4 flops" in invoke("report", tmp_path / "out").splitlines()[0]


@pytest.mark.parametrize("name", [b"caf\xe9", b" spaced ", b"=1+1", b"'quoted", b"1e5", b"a.b"])
def test_a_report_finds_a_spot_file_of_any_name(spot, tmp_path, name):
    try:
        path = shutil.copy(spot, tmp_path / os.fsdecode(name + b".toml"))
    except (OSError, UnicodeError):
        pytest.skip("this file system takes no such name")
    (row,) = cp.batch(path, tmp_path / "out", iterations=5).rows
    assert cp.flop_report(tmp_path / "out").rows[-1]["value"] == approx(row["value_oop"])


def test_where_ranges_tell_suits_apart_all_flops_are_still_all():
    hearts = parse_cards("Ah")[0]
    flops = in_all_suits(all_flops(), (CARD_IMAGES[:, hearts] == hearts).nonzero()[0])
    assert sum(flops.values()) == approx(22_100)
    assert sum(weight for flop, weight in flops.items() if flop.count("h") == 3) == approx(286)
    assert sum(weight for flop, weight in flops.items() if "Ah" in flop) == approx(1275)


def test_a_set_of_flops_is_spread_over_the_suits_that_ranges_tell_apart(tmp_path):
    keys = {"board": "Ts3h2h", "pot": 10, "stack": 1, "ranges": {"oop": "AhKh", "ip": "QQ"}}
    (spot := tmp_path / "spot.toml").write_text(tomli_w.dumps(keys))
    with pytest.warns(cp.CounterplayWarning, match="tell suits apart"):
        items, _ = batches.items_of(spot, 25, [])
    by_suit = [sum(item.weight * item.board.count(suit) for item in items) for suit in "cdhs"]
    assert by_suit[2] == approx(sum(by_suit) / 4)
