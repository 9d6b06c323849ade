"""The range engine against the sequence form of the same game, listed play by play."""

import random
from functools import cache

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.forms.public.matrices import Board
from counterplay.forms.public.nodes import Choice, Deal, End
from counterplay.strategies.strategy import rows_of

import helpers
from helpers import REFERENCE, SCHEMES, UPDATES, loaded, refused, run
from random_games import flat


@cache
def random_public_game(seed):
    """Two deals, uneven and dependent odds, and more hands than one vector holds."""
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    hands = [[f"h{k}" for k in range(size)] for size in (rng.choice([2, 10]), 3)]

    def board(odds, label, deals):
        shares = numbers.dirichlet([1, 1], odds.shape)
        following = [
            board(odds * shares[..., k], "ab"[k], deals - 1) for k in range(2 * bool(deals))
        ]
        return Board(hands, odds, {"show": numbers.normal(size=odds.shape)}, label, following)

    def betting(depth, deals, must_deal=True):
        if depth == 0 or (not must_deal and rng.random() < 0.4):
            return (
                Deal(betting(2, deals - 1))
                if deals and (must_deal or rng.random() < 0.3)
                else End(rng.uniform(-2, 2), rng.choice([None, "show"]))
            )
        count = rng.choice([1, 2, 2, 3])
        return Choice(
            rng.randrange(2),
            {f"m{k}": betting(depth - 1, deals, must_deal and not k) for k in range(count)},
        )

    odds = numbers.random((len(hands[0]), 3))
    return cp.public.game("random", betting(2, 2), board(odds / odds.sum(), "", 2))


def listed(game):
    return helpers.listed(game)


def assert_same_run(game, algorithm, **arguments):
    ours = cp.solve(game, algorithm, precision=64, **arguments)
    other = cp.solve(listed(game), algorithm, **arguments)
    for name in (
        "values",
        "gains",
        "unrestricted_exploitability",
        "convergence_indicator",
        "max_regret_rate",
    ):
        assert getattr(ours, name) == approx(getattr(other, name), rel=1e-9, abs=1e-9), name
    return ours, other


@pytest.mark.parametrize("updates", ["alternating", "simultaneous"])
@pytest.mark.parametrize("algorithm", UPDATES)
@pytest.mark.parametrize("seed", range(4))
def test_engines_agree(algorithm, updates, seed):
    game = random_public_game(seed)
    player, name, row = next(rows_of(cp.Strategy.uniform(game)))
    lock = {player: {name: np.eye(len(row))[-1]}} if seed % 2 else None
    ours, other = assert_same_run(game, algorithm, updates=updates, iterations=12, lock=lock)
    assert (ours.nodes, ours.hands) == (other.nodes, other.hands)
    theirs = flat(other.strategy)
    assert flat(ours.strategy) == {key: approx(row, abs=1e-9) for key, row in theirs.items()}


@pytest.mark.parametrize("name", ["bluff(sides=4)", "bluff"])
def test_the_range_engine_keeps_the_reference_trajectories(name):
    for algorithm, points in REFERENCE[name]["after_iterations"].items():
        solver = cp.Solver(loaded(name), algorithm, precision=64)
        for iterations, point in points.items():
            assert solver.run(iterations=int(iterations)).nash_conv == approx(
                point["nash_conv"], rel=point["rel_tol"], abs=0
            )


SMALL_SPOT = {
    "ranges": {"oop": "AA,54s:0.5", "ip": "KK,A5s"},
    "turn": {"bet": "50%"},
    "river": {"bet": "a"},
}


@pytest.mark.parametrize(
    "name",
    ["bluff(dice=2,opponent_dice=1,sides=2)", "nolimit(stack=7)", "holdem2(stack=5,buckets=2)"],
)
def test_built_ins_are_the_same_game_in_both_forms(name):
    ours, other = assert_same_run(loaded(name), "cfr", iterations=3)
    if "holdem2" not in name:
        assert flat(ours.strategy).keys() == flat(other.strategy).keys()


@pytest.mark.slow
def test_a_spot_with_merged_suits_equals_its_listed_tree():
    spot = cp.spot("Kh9h3h2s", 10, 20, **SMALL_SPOT)
    assert len(spot.form.whole.chance.boards) == 1 + 48 - 13
    ours, other = (cp.evaluate(game) for game in (spot, listed(spot)))
    assert (ours.values, ours.gains) == (approx(other.values), approx(other.gains))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_sampling_by_index_equals_sampling_the_listed_tree(scheme):
    game = loaded("nolimit(stack=8)")
    ours, other = (
        cp.solve(g, f"{scheme}(tuned=true)", iterations=500) for g in (game, listed(game))
    )
    assert ours.nodes == other.nodes
    assert ours.exploitability == approx(other.exploitability)


@pytest.mark.parametrize("scheme", [*SCHEMES, "es(tuned=true)", "pcs"])
def test_samplers_converge_over_deals(scheme):
    assert cp.solve(random_public_game(1), scheme, target=0.003, seconds=100).converged


@pytest.mark.parametrize("scheme", ["es(tuned=true)", "pcs"])
def test_samplers_converge_on_a_spot(scheme):
    spot = cp.spot("Kh9h3h2s", 10, 20, **SMALL_SPOT)
    assert cp.solve(spot, scheme, target=0.05, seconds=100).converged


@pytest.mark.parametrize("algorithm", ["cfr", "pdcfr+", "es"])
def test_explain_agrees(algorithm):
    game = random_public_game(3)
    ours = cp.explain(game, algorithm, iterations=9, precision=64)
    assert ours.regret == approx(ours.decomposition)
    if algorithm != "es":
        other = cp.explain(listed(game), algorithm, iterations=9)
        assert (ours.regret, ours.immediate_sum) == (
            approx(other.regret),
            approx(other.immediate_sum),
        )
        assert [c.m for c in ours.constants] == approx([c.m for c in other.constants])


@pytest.mark.parametrize("algorithm", ["dcfr", "pcfr+", "as", "pcs"])
def test_resuming_changes_no_bit(algorithm, tmp_path):
    spot, lock = cp.spot("Kh9h3h2s", 10, 20, **SMALL_SPOT), {0: {"AsAh": [0.3, 0.7]}}
    arguments = {"precision": 32} if "cfr" in algorithm else {}
    for more in ({}, {"lock": lock}):
        cp.solve(spot, algorithm, iterations=50, save=tmp_path / "run", **arguments, **more)
        straight = cp.solve(spot, algorithm, iterations=100, **arguments, **more)
        resumed = cp.resume(tmp_path / "run", iterations=100)
        assert (resumed.strategy, resumed.history) == (straight.strategy, straight.history)


@pytest.mark.parametrize("stack", [10, 14, 20, 30, 36])
def test_holdem2_sizes(stack):
    name = f"holdem2(stack={stack})"
    assert sum(cp.load(name).form.infosets.counts()) == REFERENCE[name]["infosets_total"]


HANDS = [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("betting", "board", "message"),
    [
        (Choice(2, {"x": End(1)}), Board(HANDS), "player 0 or 1"),
        (Choice(0, {"x": 1}), Board(HANDS), "Choice, Deal and End"),
        (End(1, "shwo"), Board(HANDS, payoffs={"show": 1}), "Did you mean 'show'"),
        (End(float("nan")), Board(HANDS), "must be a number"),
        (End(1), Board(HANDS, [[0.5], [0.6]]), "sum to 1.1"),
        (End(1), Board(HANDS, [0.5, 0.5]), "2 × 1"),
        (End(1), Board([["a", "a"], ["c"]]), "different names"),
        (Deal(End(1)), Board(HANDS), "equally many deals"),
        (Deal(End(1)), Board(HANDS, next=[Board(HANDS, 0.1)]), "do not add up"),
        (Deal(End(1)), Board(HANDS, next=[Board(HANDS, origins=[[0, 2], [0]])]), "origins"),
        (
            Deal(End(1, "show")),
            Board(HANDS, payoffs={"show": 1}, next=[Board(HANDS)]),
            "lacks the payoff",
        ),
    ],
)
def test_mistakes_in_a_public_game(betting, board, message):
    with refused(message):
        cp.public.game("mine", betting, board)


def test_an_action_with_a_comma(tmp_path):
    (tmp_path / "rules.py").write_text(
        "from counterplay.public import *\n"
        "after = Choice(1, {'fold': End(1), 'call': Choice(0, {'show': End(2)})})\n"
        "g = game('g', Choice(0, {'x': after, 'bet1,000': after}), Board(['ab', 'c']))"
    )
    result = cp.solve(tmp_path / "rules.py", iterations=3)
    assert [cp.browse(result, line).player for line in ("bet1,000", "x,call")] == [1, 0]
    assert run("solve", tmp_path / "rules.py", "--report", tmp_path / "r.html").returncode == 0
