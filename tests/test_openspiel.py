import sys

import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, exploitability
from pytest import approx

import counterplay as cp

from helpers import refused


@pytest.mark.parametrize(
    "name",
    [
        "kuhn_poker",
        "kuhn_poker(players=3)",
        "liars_dice(dice_sides=3)",
        "matrix_rpsw",
        "goofspiel(num_cards=3,imp_info=True)",
    ],
)
def test_openspiel_agrees_on_our_policy(name):
    source = pyspiel.load_game(name)
    result = cp.solve(source, "cfr+", iterations=7)
    policy = cp.to_openspiel(result.strategy)
    assert exploitability.nash_conv(source, policy) == approx(result.nash_conv, abs=1e-12)
    assert cp.read_strategy(f"openspiel:{name}", policy) == result.strategy


@pytest.mark.parametrize("solver", [pyspiel.CFRSolver, cfr.CFRSolver])
def test_their_policy_here(solver):
    source = pyspiel.load_game("kuhn_poker")
    theirs = solver(source)
    for _ in range(10):
        theirs.evaluate_and_update_policy()
    assert cp.evaluate(source, theirs.average_policy()).nash_conv == approx(0.1373975876343151)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("kuhn_pokr", "Did you mean 'kuhn_poker'"),
        ("kuhn_poker(plyers=3)", "cannot load"),
        ("connect_four", "limit for listing"),
        ("liars_dice_ir(dice_sides=3)", "perfect recall"),
    ],
)
def test_refusals(name, message):
    with refused(message):
        cp.solve(f"openspiel:{name}")


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with refused(r"pip install .*\[openspiel\]"):
        cp.load("openspiel:kuhn_poker")
