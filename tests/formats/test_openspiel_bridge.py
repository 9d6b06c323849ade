"""What `to_openspiel` gives travels, keeps secrets, and comes back wherever a strategy may."""

import copy
import pickle

import numpy as np
import pytest
from pytest import approx

import counterplay as cp

from helpers import POLAR, refused

pyspiel = pytest.importorskip("pyspiel")
observation = pytest.importorskip("open_spiel.python.observation")
policies = pytest.importorskip("open_spiel.python.policy")


def after(game, *choices):
    state = game.new_initial_state()
    for choice in choices:
        state.apply_action(state.legal_actions()[choice])
    return state


@pytest.mark.parametrize("travel", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
@pytest.mark.parametrize("name", ["kuhn", "openspiel:kuhn_poker", "openspiel:matrix_rps", "spot"])
def test_games_states_and_policies_travel(name, travel):
    ours = cp.spot(**POLAR) if name == "spot" else cp.load(name)
    result = cp.solve(ours, iterations=20)
    game = cp.to_openspiel(ours)
    assert travel(game).num_distinct_actions() == game.num_distinct_actions()
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[-1])
    copied = travel(state)
    assert (copied.history(), copied.legal_actions(0)) == (state.history(), state.legal_actions(0))
    policy = travel(cp.to_openspiel(result))
    assert cp.evaluate(ours, policy).nash_conv == approx(result.nash_conv, abs=1e-4)


@pytest.mark.parametrize(
    ("public", "private", "tells_apart"),
    [
        (True, "NONE", {"move"}),
        (True, "SINGLE_PLAYER", {"move", "own card"}),
        (False, "SINGLE_PLAYER", {"own card"}),
        (True, "ALL_PLAYERS", {"move", "own card", "other card"}),
    ],
)
def test_an_observer_shows_just_the_facts_that_it_is_for(public, private, tells_apart):
    game = cp.to_openspiel("kuhn")
    kind = pyspiel.IIGObservationType(
        public_info=public,
        perfect_recall=True,
        private_info=getattr(pyspiel.PrivateInfoType, private),
    )
    observer = observation.make_observation(game, kind)
    usual = observer.string_from(after(game, 0, 1, 0), 0)
    changes = {"own card": (1, 1, 0), "other card": (0, 0, 0), "move": (0, 1, 1)}
    seen = {name: observer.string_from(after(game, *play), 0) for name, play in changes.items()}
    assert {name for name, text in seen.items() if text != usual} == tells_apart
    assert (observer.tensor is not None) == (public and private == "SINGLE_PLAYER")


@pytest.mark.parametrize("name", ["kuhn", "openspiel:kuhn_poker"])
def test_policies_mix_and_export(name, tmp_path):
    uniform = policies.TabularPolicy(cp.to_openspiel(name))
    assert cp.evaluate(name, cp.mix([uniform, uniform])).nash_conv == approx(0.916667, abs=1e-6)
    solved = cp.solve(name, iterations=50)
    ours = cp.mix([cp.Strategy.uniform(name), solved])
    assert np.allclose(cp.mix([uniform, solved]).probabilities, ours.probabilities)
    cp.export(uniform, tmp_path / "uniform.csv")
    assert cp.evaluate(name, tmp_path / "uniform.csv").nash_conv == approx(0.916667, abs=1e-6)


def test_a_policy_from_cpp_needs_another_part_to_name_its_game():
    game = pyspiel.load_game("kuhn_poker")
    silent = pyspiel.UniformRandomPolicy(game)
    mixed = cp.mix([silent, policies.TabularPolicy(game)])
    assert cp.evaluate(game, mixed).nash_conv == approx(0.916667, abs=1e-6)
    with refused("does not say which game"):
        cp.mix([silent, silent])
