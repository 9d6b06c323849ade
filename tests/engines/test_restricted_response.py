import numpy as np
import pytest
from pytest import approx
from scipy import sparse
from scipy.optimize import linprog

import counterplay as cp

from helpers import POLAR, arbitrary_strategy, invoke_json, refused


def by_linear_program(matrices, model, player, probability):
    """Maximise p · x A m + (1 − p) · min over y of x A y, with the minimum as its dual."""
    other = 1 - player
    payoffs = sparse.csr_array(matrices.payoffs[player].T if player else matrices.payoffs[player])
    own, theirs = (sparse.csr_array(matrices.constraints[p]) for p in (player, other))
    against_the_model = payoffs @ matrices.plan(model, other)
    worth = np.append(probability * against_the_model, (1 - probability) * matrices.bounds[other])
    solved = linprog(
        -worth,
        sparse.hstack([-payoffs.T, theirs.T]),
        np.zeros(theirs.shape[1]),
        sparse.hstack([own, sparse.csr_array((own.shape[0], theirs.shape[0]))]),
        matrices.bounds[player],
        [(0, None)] * own.shape[1] + [(None, None)] * theirs.shape[0],
    )
    return -solved.fun


def responded(game, player, probability, **arguments):
    lock = {1 - player: dict(arbitrary_strategy(game)[1 - player])}
    return cp.solve(game, lock=lock, lock_probability=probability, **arguments)


@pytest.mark.parametrize("probability", [0, 0.3, 0.8, 1])
@pytest.mark.parametrize(("game", "player"), [("kuhn", 0), ("kuhn", 1), ("leduc", 1)])
def test_it_is_worth_what_a_linear_program_says(game, player, probability):
    result = responded(game, player, probability, target=2e-4, iterations=50_000)
    freely = cp.evaluate(game, result.strategy)
    wins = result.values[player]
    at_worst = wins - freely.gains[1 - player]
    right = by_linear_program(cp.sequence_form(game), arbitrary_strategy(game), player, probability)
    assert result.converged
    assert probability * wins + (1 - probability) * at_worst == approx(
        right, abs=result.nash_conv + 1e-9
    )


def test_it_goes_from_an_equilibrium_to_a_best_response():
    results = [
        responded("kuhn", 1, probability, target=1e-5, iterations=50_000)
        for probability in (0, 0.5, 1)
    ]
    trades = [cp.lock_cost(result) for result in results]
    assert trades[0].risk == approx(0, abs=1e-4)
    assert cp.evaluate("kuhn", results[2].strategy).gains[1] == approx(0, abs=1e-4)
    for figure in ("cost", "risk"):
        assert np.diff([getattr(trade, figure) for trade in trades]).min() > -1e-4
    assert trades[2].risk > 0.05


def test_a_run_resumes_as_it_was(tmp_path):
    responded("kuhn", 0, 0.5, iterations=7, save=tmp_path / "a.run")
    right = responded("kuhn", 0, 0.5, iterations=20)
    assert cp.resume(tmp_path / "a.run", iterations=20).strategy == right.strategy


def test_a_player_gets_a_safer_exploit(tmp_path):
    cp.solve(cp.spot(**POLAR), target="0.01%", save=(run := tmp_path / "river.run"))
    full, safe = (
        invoke_json("lock", run, "b50: folds 90%", "--lock-probability", probability)
        for probability in (1, 0.2)
    )
    assert full["cost"] > safe["cost"] > -0.05
    assert full["risk"] > safe["risk"] + 1


@pytest.mark.parametrize(
    ("game", "arguments", "message"),
    [
        ("kuhn", {"lock": None}, "needs a lock"),
        ("kuhn", {"lock_probability": 1.5}, "from 0 to 1"),
        ("kuhn", {"lock": {0: {"K": {"bet": 1}}, 1: {"K bet": {"call": 1}}}}, "one of the two"),
        ("kuhn", {"algorithm": "es"}, "the algorithm es"),
        ("kuhn", {"algorithm": "lp"}, "the algorithm lp"),
        ("kuhn", {"tremble": 0.1}, "trembles"),
        ("kuhn", {"track_regret": True}, "tracked regret"),
        ("kuhn", {"initial": "random"}, "cannot start"),
        (
            "kuhn(players=3)",
            {"lock": {0: dict(cp.Strategy.uniform("kuhn(players=3)")[0])}},
            "more than two",
        ),
    ],
)
def test_what_it_does_not_work_with_is_named(game, arguments, message):
    with refused(message):
        cp.solve(game, **{"lock": {0: {"K": {"bet": 1}}}, "lock_probability": 0.5} | arguments)
