import csv
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

import counterplay as cp
from counterplay.cluster.pool import Gate
from counterplay.formats.board_lists import read_boards

from helpers import refused, run

SPOT = """board = "Ts3h2h5c9s"
pot = 100
stack = 100
ranges = {oop = "AA,QQ", ip = "KK"}
river = {bet = "a"}
"""


@pytest.fixture
def spot(tmp_path):
    (tmp_path / "good.toml").write_text(SPOT)
    return tmp_path / "good.toml"


def test_a_bad_item_stops_nothing_and_a_rerun_skips_what_is_done(spot, tmp_path):
    (tmp_path / "=bad.toml").write_text(SPOT.replace("Ts3h", "TsTs"))
    (tmp_path / "unread.toml").write_text("board = Ts")
    done = run("batch", tmp_path, "--to", tmp_path / "out", "--target", "0.01%")
    assert done.returncode == 1
    assert "Ts twice" in done.stderr
    with open(tmp_path / "out/summary.csv", encoding="utf-8-sig") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert {name: row["status"] for name, row in rows.items()} == {
        "'=bad": "failed",
        "good": "solved",
        "unread": "failed",
    }
    assert float(rows["good"]["value_oop"]) == approx(75, abs=0.02)
    assert cp.Solver.open(tmp_path / "out/good.run").iterations == int(rows["good"]["iterations"])

    def statuses(**arguments):
        return [row["status"] for row in cp.batch(tmp_path, tmp_path / "out", **arguments).rows]

    (tmp_path / "=bad.toml").write_text(SPOT)
    assert statuses(target="0.01%") == ["solved", "skipped", "failed"]
    (tmp_path / "out/good.run").write_bytes(b"cut short")
    assert statuses(target="0.01%") == ["skipped", "solved", "failed"]
    assert statuses(target="0.02%") == ["solved", "solved", "failed"]


def test_boards_and_their_weights(spot, tmp_path):
    done = cp.batch(
        spot, tmp_path / "out", boards=["Ts3h2h5c9s:3", "Ks3h2h5c9s"], target=0.01, keep_runs=False
    )
    assert [row["value_oop"] for row in done.rows] == approx([75, 0], abs=0.02)
    # The king on the second board leaves half the pairs of kings, so it comes half as often.
    assert done.mean("value_oop") == approx(75 * 3 / 3.5, abs=0.02)
    assert not list(done.folder.glob("*.run"))


def test_all_flops():
    flops = read_boards("all")
    assert (len(flops), sum(flops.values()), set(flops.values())) == (1755, 22100, {4, 12, 24})


@pytest.mark.parametrize(
    "text",
    [
        "Qs7h2d:1.5\nAhKhTc",
        "\ufeffBoard;Weight\r\n2d 7h Qs;1,5\r\n\r\nahkh10c;1\r\n",
        "My flops\n\nWeight,,Notes,Flop\n1.5E+00,,dry,Qs7h2d\n100%,,,AhKhTc\n",
        '# mine\n"Q♠,7♥,2♦","1.5"\nAh\tKh\tTc\t1  # broadway',
    ],
)
def test_a_list_of_boards_as_people_save_it(text, tmp_path):
    (tmp_path / "boards.txt").write_text(text, newline="")
    assert read_boards(tmp_path / "boards.txt") == {"Qs7h2d": 1.5, "AhKhTc": 1}


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        ("Qs7h", "Board 1: Cannot read"),
        ("Qs7h2d,2d7hQs", "given twice"),
        ("flops.txt", "no such file"),
        ([], "empty"),
        (["Qs7h2d,#N/A"], "weight '#n/a' is not a number"),
        (["Qs7h2d", "#REF!"], "Board 2: Cannot read"),
        (["Qs7h2d,", "AhKhTc,4"], "Board 1: The weight is missing"),
        (["Qs7h2d;1,200"], "may mark thousands"),
        (["Qs7h2d;1,5", "AhKhTc;1.200"], "both points and commas"),
        (["Qs7h2d:-1"], "not a number like 4"),
    ],
)
def test_bad_boards(spot, tmp_path, boards, message):
    with refused(message):
        cp.batch(spot, tmp_path / "out", boards=boards)
    assert not (tmp_path / "out").exists()


def test_no_more_start_at_once_than_fit():
    gate, inside, most, counting = Gate(lambda: 100), [], [], threading.Lock()

    def job(size):
        with gate.taking(size):
            with counting:
                inside.append(size)
                most.append(sum(inside))
            time.sleep(0.02)
            inside.remove(size)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(job, [40] * 8))
    assert max(most) == 80
    with refused("needs 101 bytes"):
        job(101)


def test_an_impossible_board_fails_alone(spot, tmp_path):
    done = cp.batch(spot, tmp_path / "out", boards="Ts3h2h5c9s,AsAs2h5c9s", iterations=2)
    assert [row["status"] for row in done.rows] == ["solved", "failed"]
