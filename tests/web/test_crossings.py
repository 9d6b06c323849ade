"""The page thins its history, and must still bracket the last crossing of any later target."""

import pytest

import counterplay as cp
from counterplay.runs.solver import run_of
from counterplay.web.record import MOST_POINTS, Record


@pytest.mark.parametrize("algorithm", ["cfr", "cfr+", "es"])
def test_a_bracket_holds_the_last_crossing_of_all_measurements(algorithm):
    solver = cp.Solver("kuhn", algorithm, measure_every=1)
    record = Record(run_of(solver))
    gaps = []
    solver.run(iterations=5000, callback=lambda m: record.add(m) or gaps.append(m.exploitability))
    assert len(record.points) <= MOST_POINTS
    for target in (gaps[-1] * factor for factor in (1.01, 1.1, 1.3, 2, 3, 5, 10, 30)):
        run_of(solver).goal = target
        above, within = record.crossings["exploitability"]
        last_above = max(t for t, gap in enumerate(gaps, 1) if gap > target)
        assert above <= last_above < within
