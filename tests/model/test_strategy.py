import random

import numpy as np
import pytest
from pytest import approx

import counterplay as cp

from helpers import POLAR, refused

KUHN = cp.games.kuhn


def kuhn_equilibrium(bluff=0.22):
    def row(p):
        return [1 - p, p]

    first = {
        "J": bluff,
        "Q": 0,
        "K": 3 * bluff,
        "J check bet": 0,
        "Q check bet": bluff + 1 / 3,
        "K check bet": 1,
    }
    second = {"J check": 1 / 3, "Q check": 0, "K check": 1, "J bet": 0, "Q bet": 1 / 3, "K bet": 1}
    return [{name: row(p) for name, p in part.items()} for part in (first, second)]


def test_kuhns_equilibrium_is_unexploitable():
    worth = cp.evaluate(KUHN, kuhn_equilibrium())
    assert worth.exploitability == approx(0, abs=1e-15)
    assert worth.values[0] == approx(-1 / 18)


def test_one_strategy_against_another():
    equilibrium, uniform = kuhn_equilibrium(), cp.Strategy.uniform(KUHN)
    for player, mixed in enumerate([[equilibrium[0], uniform[1]], [uniform[0], equilibrium[1]]]):
        assert cp.evaluate(KUHN, equilibrium, against=uniform, player=player) == cp.evaluate(
            KUHN, mixed
        )
    with pytest.raises(cp.CounterplayError, match="against=second"):
        cp.evaluate(KUHN, [uniform, uniform])


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ({0: {"K": {"check": 0, "bet": 0}}}, "'K': the probabilities sum to 0"),
        ({0: {"K": {"check": 0.7, "bet": 0.7}}}, "sum to 1.4"),
        ({0: {"K": {"check": -0.5, "bet": 1.5}}}, "not a probability"),
        ({0: {"K": [float("nan"), 1]}}, "not a probability"),
        ({0: {"K": [1]}}, "one probability for each"),
        ({0: {"K": {"bets": 1}}}, "Did you mean 'bet'"),
        ({0: {"K chek bet": [0, 1]}}, "Did you mean 'K check bet'"),
        ({0: {"K": [0, 1], "chance:K": [1, 0]}}, "given twice"),
        ({2: {}}, "no player 2"),
        ({"K": [0, 1]}, "is written"),
    ],
)
def test_bad_rows(profile, message):
    with refused(message):
        cp.Strategy.from_dict(KUHN, profile)


def test_missing_rows_play_uniformly_with_a_count():
    with pytest.warns(cp.CounterplayWarning, match="11 of 12"):
        strategy = cp.Strategy.from_dict(KUHN, {0: {"K": {"bet": 1}}})
    assert strategy[0]["K"] == {"check": 0, "bet": 1}
    assert strategy[0]["Q"] == {"check": 0.5, "bet": 0.5}
    assert strategy[0].get("A") is None


def test_a_strategy_of_another_game_is_refused():
    with refused("another game"):
        cp.evaluate("goofspiel", cp.Strategy.uniform(KUHN))


def test_views():
    @cp.game(players=1)
    def game(table):
        return table.choose(0, ["<script>", "\x1b[31m"]) == "<script>"

    strategy = cp.Strategy.uniform(game)
    assert "&lt;script&gt; 0.500" in strategy._repr_html_()
    assert "\\x1b[31m 0.500" in repr(strategy)
    assert strategy.to_frame().iloc[0].tolist() == [0, "(start)", "<script>", 0.5]
    assert repr(cp.Strategy.uniform(cp.games.leduc)).endswith("... and 912 more")


def test_a_frame_reads_back():
    result = cp.solve("kuhn", iterations=7)
    assert cp.evaluate("kuhn", result.strategy.to_frame()).nash_conv == approx(result.nash_conv)


@pytest.mark.parametrize("profile", [{"9" * 5000: {}}, {0: {"K": np.array(1.0)}}])
def test_odd_shapes_are_refused(profile):
    with refused("no player|one probability for each"):
        cp.evaluate("kuhn", profile)


AFTER_A_CHECK = POLAR | {"board": "Ts3h2h5c", "turn": {"bet": "50%"}, "start": "x"}


@pytest.mark.parametrize(
    "name",
    [
        "start",
        "push_fold",
        "leduc",
        "holdem2(stack=4,buckets=2)",
        "nolimit(stack=4)",
        "bluff(sides=3)",
    ],
)
def test_a_node_names_its_information_set_as_strategies_do(name):
    game = cp.spot(**AFTER_A_CHECK) if name == "start" else cp.load(name)
    strategy = cp.Strategy.uniform(game)
    rng = random.Random(0)
    for _ in range(30):
        node = cp.root(game)
        while node.payoffs is None:
            if node.player is not None:
                assert tuple(strategy[node.player][node.infoset.name]) == node.labels
            node = node.child(rng.choices(node.options, node.probabilities)[0])
