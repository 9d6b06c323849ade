from types import SimpleNamespace

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import exploitability
from pytest import approx

import counterplay as cp
from counterplay.rules.function import at_random
from counterplay.strategies.at_nodes import row_at
from counterplay.strategies.networks import array_policies
from counterplay.strategies.stepping import steps_to
from counterplay.strategies.strategy import UnaskedStrategy

from helpers import POLAR, loaded, refused, unlisted


def network_for(game, seed=0):
    encoding = cp.encoding(game)
    rng = np.random.default_rng(seed)
    first = rng.normal(size=(encoding.width, 16))
    second = rng.normal(size=(16, len(encoding.actions)))
    return lambda batch: np.exp(np.tanh(batch.tensor @ first) @ second)


def nash_conv_in_openspiel(source, network):
    class Asked(policies.Policy):
        def action_probabilities(self, state, player_id=None):
            tensor = np.array([state.information_state_tensor()])
            weights = network(cp.PolicyBatch(tensor, None, state.current_player()))[0]
            legal = state.legal_actions()
            return dict(zip(legal, weights[legal] / weights[legal].sum(), strict=True))

    return exploitability.nash_conv(source, Asked(source, [0, 1]))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("openspiel:leduc_poker", "leduc_poker"),
        ("openspiel:dark_hex(board_size=2)", "dark_hex(board_size=2)"),
        ("dark_hex(rows=2,columns=2,abrupt=true)", "dark_hex(board_size=2,gameversion=adh)"),
        ("kuhn", None),
    ],
)
def test_nash_conv_is_openspiels_for_the_same_weights(ours, theirs):
    game = loaded(ours)
    source = pyspiel.load_game(theirs) if theirs else cp.to_openspiel(game)
    network = network_for(game)
    found = cp.evaluate(game, cp.Strategy.from_arrays(game, network))
    assert found.nash_conv == approx(nash_conv_in_openspiel(source, network), abs=1e-9)


def test_one_network_plays_both_forms_of_plain_dark_hex():
    """OpenSpiel's names also count the other's attempts, which can only help a best response."""
    ours = loaded("dark_hex(rows=2,columns=2)")
    theirs = loaded("openspiel:dark_hex(board_size=2)")
    network = network_for(ours)
    here, there = (cp.evaluate(g, cp.Strategy.from_arrays(g, network)) for g in (ours, theirs))
    assert here.values == approx(there.values, abs=1e-9)
    assert here.nash_conv <= there.nash_conv + 1e-9


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (cp.games.dark_hex, "dark_hex"),
        (cp.games.dark_hex(rows=3, columns=4, abrupt=True), "dark_hex(num_cols=4,gameversion=adh)"),
        (cp.games.phantom_ttt, "phantom_ttt"),
    ],
)
def test_hidden_stones_have_openspiels_tensors(ours, theirs):
    encoding = array_policies._new_encoding(ours)
    source = pyspiel.load_game(theirs)
    for seed in range(40):
        steps = []
        ours._rules.play(steps, at_random(seed))
        state = source.new_initial_state()
        for count, step in ((n, step) for n, step in enumerate(steps) if step.actor >= 0):
            assert encoding.numbers(steps[:count], step.labels) == state.legal_actions()
            assert (
                encoding.at(steps[:count], step.actor).tolist() == state.information_state_tensor()
            )
            state.apply_action(state.legal_actions()[step.choice])


def games_in_every_form():
    yield "listed", loaded("leduc")
    yield "graph", cp.load("goofspiel(cards=4)", max_histories=1)
    yield "public", loaded("bluff(sides=3)")
    yield "cards", cp.spot(**POLAR | {"board": "Ts3h2h5c"})
    yield "stones", cp.load("dark_hex(rows=2,columns=2)", max_histories=1)
    yield "openspiel", loaded("openspiel:goofspiel(num_cards=3,imp_info=true)")


@pytest.mark.parametrize("form", ["listed", "graph", "public", "cards", "stones", "openspiel"])
def test_asking_everywhere_and_asking_in_play_agree(form):
    game = next(game for name, game in games_in_every_form() if name == form)
    network = network_for(game)
    asked = []

    def noting(batch):
        asked.extend((batch.player, row.tobytes()) for row in batch.tensor)
        return network(batch)

    whole = cp.Strategy.from_arrays(game, noting)
    assert len(set(asked)) == len(asked) == len(whole.infosets)
    asked = set(asked)
    lazy = UnaskedStrategy(array_policies.ArrayPolicy(whole.game, network))
    rng = np.random.default_rng(0)
    for _ in range(20):
        node = cp.root(whole.game)
        while node.payoffs is None:
            if node.player is not None:
                step = SimpleNamespace(actor=node.player, labels=node.labels)
                assert lazy.policy.row(steps_to(node), step) == approx(row_at(node, whole))
                batch = cp.encoding(game).batch_at(node)
                assert (batch.player, batch.tensor[0].tobytes()) in asked
                assert batch.legal.sum() == len(node.labels)
            node = node.child(node.labels[rng.integers(len(node.labels))])


def test_a_game_has_one_tensor_whether_it_is_listed_or_a_graph():
    games = loaded("goofspiel(cards=4)"), cp.load("goofspiel(cards=4)", max_histories=1)
    first, second = (cp.evaluate(g, cp.Strategy.from_arrays(g, network_for(g))) for g in games)
    assert first.gains == approx(second.gains, abs=1e-12)


def test_plays_ask_only_where_they_go(monkeypatch):
    game = cp.load("dark_hex(rows=2)", max_histories=1)
    network = network_for(game)
    exact = cp.evaluate(game, cp.Strategy.from_arrays(game, network))
    monkeypatch.setattr(array_policies, "_MOST_ASKED_AT_ONCE", 0)
    asked = []
    lazy = cp.Strategy.from_arrays(game, lambda batch: asked.append(len(batch)) or network(batch))
    found = cp.evaluate(game, lazy, plays=1500)
    assert sum(asked) < len(game.form.infosets) / 2
    assert found.values[0] == approx(exact.values[0], abs=2 * found.values_ci95[0])
    assert 0 < found.exploitability_floor < exact.exploitability
    assert cp.evaluate(game, lazy) == exact


def test_a_game_that_is_only_sampled_has_a_tensor_too():
    game = unlisted(loaded("kuhn"))
    actions = np.array(cp.encoding(game).actions)
    timid = cp.Strategy.from_arrays(game, lambda b: b.legal & np.isin(actions, ["check", "fold"]))
    assert cp.evaluate(game, timid, plays=2000).exploitability_floor > 0.7  # of 1
    with refused("sampled, but not evaluated"):
        cp.evaluate(game, timid)


def test_a_policy_that_is_trained_on_is_not_mistaken_for_the_old(monkeypatch):
    monkeypatch.setattr(array_policies, "_MOST_ASKED_AT_ONCE", 0)
    weights = np.ones(4)
    strategy = cp.Strategy.from_arrays("kuhn", lambda batch: batch.legal * weights)
    weights[:] = 1, 2, 3, 4
    with refused("has changed"):
        cp.evaluate("kuhn", strategy)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda batch: batch.legal[0], "shaped like"),
        (lambda batch: None, "shaped like"),
        (lambda batch: batch.legal - 2.0, "softmax"),
        (lambda batch: ~batch.legal, "only zeros"),
        (lambda batch: batch.legal * np.nan, "not finite"),
    ],
)
def test_answers_are_checked(policy, message):
    with refused(message):
        cp.Strategy.from_arrays("kuhn", policy)


def test_own_rules_train_in_openspiel_and_are_judged_here():
    @cp.game(players=2)
    def guess(table):
        coin = table.chance("HHT", seen_by=0)
        table.choose(0, ["heads", "tails"])
        won = table.choose(1, "HT") == coin
        return 1 - won, won

    source = cp.to_openspiel(guess)
    pyspiel.random_sim_test(source, num_sims=5, serialize=False, verbose=False)
    trainer = pyspiel.CFRSolver(source)
    for _ in range(20):
        trainer.evaluate_and_update_policy()
    policy = trainer.average_policy()
    assert cp.evaluate(guess, policy).nash_conv == approx(pyspiel.nash_conv(source, policy))
    solved = cp.solve(guess, iterations=7)
    back = cp.to_openspiel(solved.strategy)
    assert exploitability.nash_conv(back.game, back) == approx(solved.nash_conv)
    assert cp.read_strategy(guess, back) == solved.strategy
