import csv
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from pytest import approx
from scipy import stats

import counterplay as cp

from helpers import refused


def test_summary_is_the_mean_and_interval_of_plain_runs(tmp_path):
    compared = cp.compare("kuhn", ["es", "cfr+"], seeds=5, nodes=20_000)
    gaps = [cp.solve("kuhn", "es", seed=seed, nodes=20_000).exploitability for seed in range(5)]
    low, high = stats.t.interval(0.95, 4, stats.tmean(gaps), stats.sem(gaps))
    assert compared.summary()[0] == (
        "es",
        20_000,
        5,
        approx((low + high) / 2),
        approx((high - low) / 2),
    )

    compared.to_csv(tmp_path / "runs.csv")
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert len(rows) == len(compared.to_frame()) == len(compared.points)
    assert [len(curve) >= 7 for curve in compared.curves().values()] == [True, True]
    assert [float(r["exploitability"]) for r in rows if r["budget"] == "20000"][:5] == gaps
    for suffix, start in ((".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")):
        compared.plot(tmp_path / f"figure{suffix}")
        assert (tmp_path / f"figure{suffix}").read_bytes().startswith(start)


def test_own_rules_reach_other_processes():
    @cp.game()
    def pennies(table):
        net = 1 + table.choose(0, [0, 1], seen_by=()) if table.choose(1, [0, 1], seen_by=()) else -1
        return net, -net

    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        there = cp.compare(pennies, ["os"], seeds=2, iterations=100, executor=executor)
    assert there.summary() == cp.compare(pennies, ["os"], seeds=2, iterations=100).summary()


def test_a_budget_of_seconds():
    assert cp.compare("kuhn", "es", seeds=1, seconds=0.05).summary()[0].mean < 0.1


@pytest.mark.parametrize("arguments", [{}, {"nodes": 1, "seconds": 1}, {"nodes": 0}])
def test_exactly_one_budget(arguments):
    with refused("one positive budget"):
        cp.compare("kuhn", ["es"], **arguments)


def test_no_run_is_credited_with_a_budget_that_it_overshot():
    points = cp.compare("leduc", ["cfr+", "es"], nodes=1e6, seeds=1).points
    assert all(point.nodes <= 1.1 * point.budget for point in points)
    assert {point.algorithm for point in points} == {"cfr+", "es"}
    with pytest.warns(cp.CounterplayWarning, match="cfr. took 1.89e.04 nodes, over the budget"):
        assert len(cp.compare("leduc", ["cfr+"], nodes=1000, seeds=1).points) == 1


def test_unnamed_updates_are_numbered():
    compared = cp.compare("kuhn", [cp.Update(), cp.Update(negative=0)], iterations=5, seeds=1)
    assert list(compared.curves()) == ["custom_1", "custom_2"]
