import pytest
from pytest import approx

import counterplay as cp

from helpers import REFERENCE, loaded

GAMES = [name for name, facts in REFERENCE.items() if "uniform_nash_conv" in facts]


def having(key):
    return [name for name, facts in REFERENCE.items() if facts.get(key) is not None]


@pytest.mark.parametrize("name", GAMES)
def test_sizes_and_uniform_play(name):
    facts, game = REFERENCE[name], loaded(name)
    uniform = cp.evaluate(game)
    assert [len(part) for part in cp.Strategy.uniform(game)] == facts["infosets"]
    assert uniform.nash_conv == approx(facts["uniform_nash_conv"], rel=1e-12)
    if "terminals" in facts:
        assert game.form.whole.terminal_count == facts["terminals"]
        assert uniform.values == approx(facts["uniform_values"], abs=1e-12)


@pytest.mark.parametrize("name", having("after_iterations"))
def test_trajectories_equal_openspiel(name):
    for algorithm, points in REFERENCE[name]["after_iterations"].items():
        solver = cp.Solver(loaded(name), algorithm)
        for iterations, point in points.items():
            nash_conv = solver.run(iterations=int(iterations)).nash_conv
            assert nash_conv == approx(point["nash_conv"], rel=point["rel_tol"], abs=0)


@pytest.mark.parametrize("name", having("value"))
def test_value(name):
    result = cp.solve(loaded(name), target=1e-6)
    assert result.converged
    assert result.values[0] == approx(REFERENCE[name]["value"], abs=2e-6)


def test_value_of_nolimit():
    low, high = REFERENCE["nolimit(stack=8)"]["value_between"]
    assert low <= cp.solve("nolimit(stack=8)", target=1e-7).values[0] <= high


@pytest.mark.parametrize("name", having("cfr_100_metrics"))
def test_three_measures(name):
    result = cp.solve(loaded(name), "cfr", iterations=100)
    for measure, expected in REFERENCE[name]["cfr_100_metrics"].items():
        assert getattr(result, measure) == approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", having("simultaneous_cfr_100"))
def test_simultaneous_regret(name):
    expected = REFERENCE[name]["simultaneous_cfr_100"]
    explained = cp.explain(loaded(name), iterations=100, updates="simultaneous")
    assert explained.result.exploitability == approx(expected["exploitability"], rel=1e-9)
    assert explained.regret == approx(expected["regret"], rel=1e-9)
    assert explained.decomposition == approx(expected["regret"], rel=1e-9)
    assert explained.immediate_sum == approx(expected["immediate_sum"], rel=1e-9)
