import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.forms.public import public_infosets as infosets
from counterplay.research.description import describe
from counterplay.runs import registry
from counterplay.runs.solver import run_of

from helpers import DATA, loaded, refused, run, run_json

SPOTS = json.loads((DATA / "spots.json").read_text())
POLAR = {
    "board": "Ts3h2h5c9s",
    "pot": 100,
    "stack": 100,
    "ranges": {"oop": "AA,QQ", "ip": "KK"},
    "river": {"bet": "a"},
}
KINGS = ["KsKh", "KsKd", "KsKc", "KhKd", "KhKc", "KdKc"]


def reference(name):
    return loaded(DATA / "spots" / f"{name}.toml")


@pytest.mark.parametrize("name", SPOTS)
def test_reference_trees_and_uniform_play(name):
    expected, facts, uniform = SPOTS[name], describe(reference(name)), cp.evaluate(reference(name))
    for key in ("hands", "betting_nodes", "first_street_lines"):
        assert facts[key] == expected[key]
    assert facts["equity"][0] == approx(expected["equity"], rel=1e-4)
    assert uniform.values[0] == approx(expected["uniform_value"], rel=1e-4)
    assert uniform.exploitability == approx(expected["uniform_exploitability"], rel=1e-4)
    assert sum(uniform.values) == approx(expected["pot"])
    assert name.startswith("river") or facts["table_bytes"] <= expected["peer_bytes"]


@pytest.mark.parametrize(
    ("name", "target"),
    [("river_full", "0.002%"), ("river_real", "0.001%"), ("turn_rainbow", "0.002%")],
)
def test_solved_values(name, target):
    low, high = SPOTS[name]["value_between"]
    assert low <= cp.solve(reference(name), target=target).values[0] <= high


def test_a_polarised_river():
    result = cp.solve(cp.spot(**POLAR), target="0.001%")
    assert result.values[0] == approx(75, abs=0.01)
    assert cp.browse(result).grid()["QQ"]["strategy"][1] == approx(0.5, abs=0.01)
    calling = cp.browse(result, "a100")["KhKs"]
    assert (calling.strategy["c"], calling.equity, calling.value) == approx(
        (0.5, 1 / 3, 0), abs=0.05
    )
    assert cp.browse(result)["AsAh"].value == approx(150, abs=0.1)


@pytest.mark.parametrize(("calls", "bluffs"), [(0.75, 0), (0.25, 1)])
def test_a_locked_river(calls, bluffs):
    lock = {1: {f"{hand} a100": {"c": calls, "f": 1 - calls} for hand in KINGS}}
    result = cp.solve(cp.spot(**POLAR), lock=lock, target=1e-4)
    assert result.values[0] == approx(87.5, abs=0.001)
    assert result.strategy[0]["QsQh"]["a100"] == approx(bluffs, abs=0.001)
    assert result.unrestricted_exploitability > 1


def monotone(oop="AJs,QQ,T9s", **more):
    return cp.spot(
        "JhTh4h",
        60,
        100,
        {"oop": oop, "ip": "KK,KQs"},
        flop={"bet": "50%"},
        turn={"bet": "a"},
        **more,
    )


def test_the_indicator_of_a_large_spot_comes_from_a_fair_sample(monkeypatch):
    sampled = cp.solve(monotone(merge_suits=False), iterations=20).convergence_indicator
    monkeypatch.setattr(infosets, "MOST_UNSAMPLED", 10**9)
    whole = cp.solve(monotone(merge_suits=False), iterations=20).convergence_indicator
    assert whole != sampled == approx(whole, rel=0.05)


@pytest.mark.slow
def test_equivalent_suits_play_identically(monkeypatch):
    monkeypatch.setattr(infosets, "MOST_UNSAMPLED", 10**9)
    # Two iterations only: after that, rounding breaks exact ties of regret in different ways.
    merged, whole = (
        cp.solve(monotone(merge_suits=m), "cfr", iterations=2, precision=64) for m in (True, False)
    )
    assert merged.table_bytes < whole.table_bytes / 1.5
    for name in ("values", "gains", "convergence_indicator", "max_regret_rate"):
        assert getattr(merged, name) == approx(getattr(whole, name))

    merged = cp.solve(merged.game, iterations=20, precision=64)
    whole = cp.read_strategy(whole.game, merged.strategy.to_dict())
    assert merged.strategy[0]["AcJc"] == merged.strategy[0]["AdJd"] == merged.strategy[0]["AsJs"]
    for line in ("x x 9s", "b30 c Kd x"):
        ours, other = (
            cp.browse(result, line).to_frame().sort_index() for result in (merged, whole)
        )
        assert ours.index.tolist() == other.index.tolist()
        assert np.allclose(ours, other)
    assert cp.evaluate(monotone(), whole).gains == approx(merged.gains)
    assert sum(part.amount for part in cp.exploits(monotone(), merged)) == approx(merged.nash_conv)


def test_suits_are_merged_only_as_far_as_the_ranges_allow():
    assert len(monotone("AsJs,QQ").form.whole.chance.symmetries) == 2
    for oop in ("AsJs,QQ", "AsJs,AdJd:0.5,QQ", "AsAd"):
        assert cp.evaluate(monotone(oop)).gains == approx(
            cp.evaluate(monotone(oop, merge_suits=False)).gains, rel=1e-5
        )


def test_threads_change_no_bit():
    one, two = (
        cp.solve(reference("turn_rainbow"), iterations=12, threads=threads) for threads in (1, 2)
    )
    assert (one.strategy, one.history) == (two.strategy, two.history)


@pytest.mark.filterwarnings("ignore:Rounding turns")
def test_sizes():
    def lines(stack, **river):
        return describe(cp.spot(**POLAR | {"stack": stack, "river": river}))["first_street_lines"]

    assert lines(70, oop={"bet": "50%"}, **{"raise": "10%"}) == [
        "x x",
        "b50 f",
        "b50 c",
        "b50 a70 f",
        "b50 a70 c",
    ]
    assert lines(900, ip={"bet": "12.5%, 13c"}, oop={"raise": ["1%", "2.5x"]})[3::2] == [
        "x b13 r26 f",
        "x b13 r33 f",
    ]


def test_export_after_a_card(tmp_path):
    spot = cp.spot("Kh9h3s", 10, 20, {"oop": "22,87o:0.0003", "ip": "A2s,QQ"}, turn={"bet": "50%"})
    cp.export(
        cp.solve(spot, lock={0: {"2s2d x x 2h": [1, 0]}}, iterations=5),
        tmp_path / "turn.csv",
        board="2h",
    )
    rows = list(csv.DictReader((tmp_path / "turn.csv").read_text("utf-8-sig").splitlines()))
    names = {row["information_set"] for row in rows}
    assert all(name[4:].startswith(" x x 2h") and "2h" not in name[:4] for name in names)
    assert "8s7d x x 2h" in names
    assert all(row["equity"] for row in rows)
    unvalued = [(row["information_set"], row["action"]) for row in rows if not row["value"]]
    assert unvalued == [("2s2d x x 2h", "b5")]  # which the lock forbids
    unreached = {row["information_set"] for row in rows if row["reached"] == "False"}
    assert "2s2d x x 2h b5 c 4c" in unreached
    assert "2s2d x x 2h" not in unreached


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"board": "Ts3hTs"}, "board: .*Ts twice"),
        ({"board": "Ts3h"}, "3, 4 or 5 cards"),
        ({"ranges": {"oop": "Ts9s", "ip": "KK"}}, "ranges.oop: The range is empty on the board"),
        ({"ranges": {"oop": "AsAh", "ip": "AsKs"}}, "can be dealt together"),
        ({"ranges": {"oop": "AA"}}, "ranges: The key 'ip' is missing"),
        ({"ranges": {"oop": "AKx", "ip": "KK"}}, "ranges.oop: .*'AKx'"),
        ({"rivr": {}}, "Did you mean 'river'"),
        ({"river": {"bets": "a"}}, "river.bets: .*Did you mean 'bet'"),
        ({"river": {"bet": "-50%"}}, "river.bet: .*negative"),
        ({"river": {"bet": "2"}}, "like 50%"),
        ({"river": {"bet": "2x"}}, "only a raise"),
        ({"river": {"bet": "1c", "raise": "1c"}}, "too long"),
        ({"pot": 0}, "pot: This must"),
        ({"stack": -1}, "stack: This must"),
    ],
)
def test_mistakes_are_named(change, message):
    with refused(message):
        cp.spot(**POLAR | change)


def test_sums_at_any_cells():
    solver = cp.Solver(reference("river_full"))
    solver.step(3)
    cells = np.array([5, 1, 70])
    assert np.array_equal(run_of(solver).engine.sums(cells), run_of(solver).engine.sums()[cells])


def test_a_spot_that_does_not_fit(monkeypatch):
    monkeypatch.setattr(registry, "free_memory", lambda: 10**8)
    with refused("needs 170 MB for its tables.*100 MB is free. Cut the bet"):
        cp.solve(reference("flop_small"))


def test_the_command_line(tmp_path):
    spot = DATA / "spots" / "turn_rainbow.toml"
    assert "x b50 a500 c" in run("info", spot).stdout
    solved = run_json("solve", spot, "--target=2%", "--save", tmp_path / "run")
    assert solved["exploitability"] <= 2
    grid = run("show", tmp_path / "run", "--line=x x 2h").stdout.splitlines()
    drawn = [line for line in grid if not line.startswith("UNSOLVED")]  # so rough a solve may be
    assert (grid[0], grid[1].split()[:2], len(drawn)) == (
        "K♠9♥7♦4♣ (100): OOP checks, IP checks. 2♥ (100). OOP acts.",
        ["AA", "AKs"],
        45,
    )
    hand = run_json("show", tmp_path / "run", "--line=x x 2h", "--hand=KhKd")["hands"]["KhKd"]
    assert hand["equity"] == 1


@pytest.mark.slow
def test_vector_kernels_on_a_generic_cpu_with_bounds_checks(tmp_path):
    """Without this machine's wide vectors the results are the same to the bit."""
    spot = DATA / "spots" / "turn_rainbow.toml"
    script = f"""import counterplay as cp
print(cp.solve({str(spot)!r}, iterations=2).gains, cp.solve("leduc", iterations=9).gains)"""
    environment = os.environ | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_BOUNDSCHECK": "1",
        "COUNTERPLAY_CACHE": str(tmp_path),
    }
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert (
        output.strip()
        == f"{cp.solve(spot, iterations=2).gains} {cp.solve('leduc', iterations=9).gains}"
    )
