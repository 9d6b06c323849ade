"""A figure means the same by every route that gives it, and what is unsolved is marked."""

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.formats.table_reading import parse_table
from counterplay.model.game import as_stored
from counterplay.research.strategy_table import StrategyTable

from helpers import POLAR, invoke, invoke_json, listed, refused

TERMS = [
    {},
    {"rake": "5%"},
    {"icm": {"prizes": [50, 30, 20], "others": [200]}},
    {"start": "x"},
    {"board": "Ts3h2h5h", "ranges": {"oop": "AhAs,QQ", "ip": "KcKd"}},
]


@cp.game(players=2)
def shared_cake(table):
    """Every play pays 10 in all."""
    cards = [table.chance(range(9), seen_by=player) for player in (0, 1)]
    table.state(tuple(cards))
    stake = 1 + table.choose(0, [0, 2]) * table.choose(1, [0, 1])
    won = stake * np.sign(cards[0] - cards[1])
    return 8 + won, 2 - won


def public_games():
    return [*(cp.spot(**POLAR | terms) for terms in TERMS), as_stored(shared_cake, "public", {})]


def test_random_plays_of_a_polarised_river():
    spot = cp.spot(**POLAR)
    estimate = cp.evaluate(spot, cp.solve(spot, target="0.001%"), plays=100_000)
    assert estimate.values == approx((200 / 3, 100 / 3), abs=2 * max(estimate.values_ci95))


@pytest.mark.parametrize("number", range(len(TERMS) + 1))
def test_plays_and_counterfactual_values_count_the_constant(number):
    game = public_games()[number]
    assert game.form.kind == "public"
    strategy = cp.solve(game, iterations=5).strategy
    estimate = cp.evaluate(game, strategy, plays=20_000)
    exact = cp.evaluate(game, strategy)
    assert estimate.values == approx(exact.values, abs=2 * max(estimate.values_ci95))
    if number != 3:  # the listed game's names lack a spot's start
        ours = cp.counterfactual_values(game, strategy)
        for player, rows in cp.counterfactual_values(listed(game), strategy.to_dict()).items():
            assert all(ours[player][name] == approx(row, abs=1e-9) for name, row in rows.items())


def test_a_batch_over_all_turns_is_worth_what_the_flop_is(tmp_path):
    spot = tmp_path / "flop.toml"
    spot.write_text('board = "8s5h2d"\npot = 100\nstack = 100\nranges = {oop = "AA", ip = "KK"}')
    cards = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
    turns = [f"8s5h2d{card}" for card in cards if card not in ("8s", "5h", "2d")]
    with pytest.warns(cp.CounterplayWarning, match="another street"):
        done = cp.batch(spot, tmp_path / "out", boards=turns, keep_runs=False)
    assert done.mean("value_oop") == approx(91.616, abs=1e-3)
    assert done.mean("value_oop") == approx(cp.solve(spot).values[0], abs=1e-4)


def test_a_batch_names_who_moves_first(tmp_path):
    spot = tmp_path / "late.toml"
    spot.write_text(
        'board = "Ts3h2h5c9s"\npot = 100\nstack = 100\nstart = "x"\n'
        'ranges = {oop = "KK", ip = "AA,QQ"}\nriver = {bet = "a"}'
    )
    (row,) = cp.batch(spot, tmp_path / "out").rows
    assert row["ip_a100"] == approx(0.75, abs=0.01)


FORBIDDEN = POLAR | {
    "stack": 300,
    "ranges": {"oop": "KK", "ip": "AA,QQ"},
    "river": {"ip": {"bet": "50% 100%"}},
}


def test_a_forbidden_bet_has_no_value_and_its_cost_is_known(tmp_path):
    lock = {"ip": {"any x": {"b100": 0}}}
    result = cp.solve(cp.spot(**FORBIDDEN), lock=lock, target="0.001%", save=tmp_path / "run")
    place = cp.browse(result, "x")
    assert place.unsolved_actions == ["b100"]
    assert place["AsAh"].values == {
        "x": approx(100),
        "b50": approx(400 / 3, abs=0.05),
        "b100": None,
    }
    assert place.range().summary()["values"]["b100"] is None
    assert place.loss < 0.01
    assert "UNSOLVED: b100" in invoke("show", tmp_path / "run", "--line", "x")
    rows = [row for row in StrategyTable(result.strategy).rows("x") if row["action"] == "b100"]
    assert {row["value"] for row in rows} == {None}

    cost = invoke_json("show", tmp_path / "run", "--lock-cost")
    assert cost["costs"] == approx([-25 / 3, 25 / 3], abs=cost["error"])  # 75 less 66.67
    assert cost["error"] < 0.01
    with refused("has no locks"):
        cp.lock_cost(cp.solve("kuhn"))


@pytest.mark.parametrize("game", ["kuhn", as_stored(cp.load("goofspiel"), "graph", {})])
def test_in_any_game_what_follows_a_locked_out_action_is_unsolved(game):
    first = cp.Strategy.uniform(game)[0]
    openings = [name for name in first if " " not in name]
    action = next(iter(first[openings[0]]))
    result = cp.solve(game, lock={0: {name: {action: 1} for name in openings}})
    rows = [
        row
        for row in StrategyTable(result.strategy).rows()
        if row["player"] == 0 and row["information_set"] == openings[0]
    ]
    assert [row["value"] is None for row in rows] == [False] + [True] * (len(rows) - 1)


def test_the_worth_of_correlated_play(tmp_path):
    wins = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
    payoffs = np.stack([wins * [[1], [2], [1]], wins.T], axis=2)

    @cp.game(players=2)
    def shapley(table):
        return payoffs[table.choose(0, range(3), seen_by=()), table.choose(1, range(3), seen_by=())]

    solver = cp.Solver(shapley, "cfr", updates="simultaneous", track_regret=True)
    joint = np.zeros((3, 3))
    for _ in range(200):
        joint += np.outer(*(list(own["(start)"].values()) for own in solver.current())) / 200
        solver.step()
    solver.save(tmp_path / "run")
    result = cp.Solver.open(tmp_path / "run").result()
    assert result.joint_values == approx(np.tensordot(joint, payoffs))
    assert result.joint_values != approx(result.values, abs=0.05)
    alternating = cp.solve(shapley, "cfr", iterations=5, track_regret=True)
    assert any("no one correlated play" in note for note in alternating.notes)


@pytest.mark.parametrize("number", [0, 1, 5, 6, 7])
def test_joint_values_in_every_engine(number):
    game = [*public_games(), cp.load("kuhn"), as_stored(cp.load("goofspiel"), "graph", {})][number]
    solver = cp.Solver(game, "cfr", updates="simultaneous", track_regret=True)
    played = []
    for _ in range(4):
        played.append(cp.evaluate(solver.game, solver.current()).values)
        solver.step()
    assert solver.result().joint_values == approx(np.mean(played, axis=0))


def test_mmd_says_which_equilibrium_it_finds():
    result = cp.solve("kuhn", "mmd", iterations=3000)
    assert result.exploitability == approx(0.0189, abs=1e-4)
    assert any("agent quantal response" in note for note in result.notes)


def test_the_default_target_gives_a_chart_that_can_be_read():
    result = cp.solve("push_fold(stack=10)")
    pushes, calls = (cp.browse(result, line) for line in ("", "a"))
    assert all(pushes[hand].strategy["a"] < 0.02 for hand in ("Q6o", "63s"))
    assert all(pushes[hand].strategy["a"] > 0.98 for hand in ("T4s", "T5s", "97o", "76o"))
    for place, action, share in ((pushes, "a", 0.583), (calls, "c", 0.374)):
        assert place.mean(list(place.hands))["strategy"][1] == approx(share, abs=0.002)
        assert sum(0.02 < hand.strategy[action] < 0.98 for hand in place.hands.values()) <= 2
    assert cp.solve("push_fold(stack=10)", target="1mbb").iterations < 20


def test_payoffs_in_single_precision_can_have_a_constant_sum():
    def rules(table, gap=0.0):
        share = np.float32([0.1, 0.7, 1e-9][table.choose(0, range(3))])
        return share, 1 - share + np.float32(gap) * share

    assert cp.game()(rules).form.facts.constant_sum
    assert not cp.game()(rules)(gap=1e-5).form.facts.constant_sum


def test_a_row_that_comes_again_counts_as_the_later():
    table = "player,information_set,action,probability\n0,AA,x,1\n0,any,b50,1\n0,AA,x,1"
    nested = '{"0": {"AA": {"x": 1}, "any": {"b50": 1}, "AA": {"x": 1}}}'
    for rows in (parse_table(table, "lock.csv"), parse_table(nested, "lock.json")):
        first = cp.solve(cp.spot(**POLAR), lock=rows, iterations=1).strategy[0]
        assert (first["AsAh"]["x"], first["QsQh"]["b50"]) == (1, 1)
