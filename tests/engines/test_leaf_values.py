import numpy as np
import pytest
from pytest import approx

import counterplay as cp

from helpers import POLAR, SHORT_HANDED, refused

TURN = {
    "board": "Ks9h7d4c",
    "pot": 100,
    "stack": 150,
    "ranges": {"oop": "77,KQs:0.5,T8s", "ip": "9c9d,AKs,JTs:0.7"},
    "turn": {"bet": "50%", "raise": "a"},
    "river": {"bet": "a"},
}


def nothing(batch):
    return np.zeros(batch.ranges.shape)


@pytest.mark.slow
@pytest.mark.parametrize("terms", [{}, {"rake": "5%", "rake_cap": 9}, {"start": "x"}])
def test_with_exact_values_a_turn_is_as_its_full_solve(terms):
    turn = cp.spot(**TURN | terms)
    whole = cp.solve(turn, target="0.01%")
    cut = cp.solve(turn, leaf_values=cp.exact_leaf_values(turn))
    assert cut.values == approx(whole.values, abs=0.3)
    assert (cut.exploitability, cut.converged) == (None, False)
    assert cp.flop_gap(cut).gap < 0.3
    right, found = (cp.browse(result).range() for result in (whole, cut))
    assert found.value == approx(right.value, abs=3)
    assert cp.browse(cut, "x x 2h").options == ["x", "a150"]


def test_the_oracle_gives_the_values_of_the_next_streets_own_spots():
    oracle = cp.exact_leaf_values(cp.spot(**TURN), target="0.005%")
    batch = oracle.batch
    assert batch.lines == ("x x", "x b50 c", "b50 c")
    assert (batch.pot.tolist(), batch.stacks[1].tolist()) == ([100, 200, 200], [100, 100])
    ranges = batch.ranges[[1, 1]] * np.random.default_rng(0).uniform(0.2, 1, (2, 2, 1326))
    values = oracle(batch._replace(ranges=ranges, lines=("x b50 c",) * 2))
    cards = np.array([(hand[:2], hand[2:]) for hand in cp.PublicState.hands])
    apart = (cards[:, None, :, None] != cards[None, :, None, :]).all(axis=(2, 3))
    for (oop, ip), own in zip(ranges, values, strict=True):
        keys = {"pot": 200, "stack": 100, "turn": {}, "ranges": {"oop": list(oop), "ip": list(ip)}}
        right = cp.solve(cp.spot(**TURN | keys), target="0.005%").values[0] - 100
        assert oop @ own[0] / (oop @ apart @ ip) == approx(right, abs=0.05)


def test_a_public_game_of_any_kind():
    game = cp.load("holdem2(stack=4)")
    cut = cp.solve(game, leaf_values=cp.exact_leaf_values(game), iterations=60)
    assert cut.values == approx(cp.solve(game).values, abs=0.005)
    assert sum(next(iter(cut.strategy[0].values())).values()) == approx(1)
    for needs_the_whole in (lambda: cp.evaluate(game, cut), lambda: cp.browse(cut)):
        with refused("ends at a deal"):
            needs_the_whole()


def test_a_lock_holds_and_a_failure_loses_nothing():
    calls = []

    def fails_once(batch):
        calls.append(batch)
        if len(calls) == 8:
            raise ZeroDivisionError
        return nothing(batch)

    arguments = {"lock": {"oop": {"77": {"b50": 1}}}, "measure_every": 0}
    solver = cp.Solver(cp.spot(**TURN), leaf_values=fails_once, **arguments)
    with pytest.raises(ZeroDivisionError):
        solver.step(10)
    found = solver.run(iterations=20).strategy
    right = cp.solve(cp.spot(**TURN), leaf_values=nothing, iterations=20, **arguments).strategy
    assert [dict(own) for own in found] == [dict(own) for own in right]
    assert found[0]["7s7h"]["b50"] == 1


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda batch: batch.ranges[0], "returned the shape"),
        (lambda batch: "many", "array of numbers"),
        (lambda batch: batch.ranges * np.nan, "not finite"),
        (lambda batch: batch.ranges * 1e9, "far too large"),
        (7, "must be a function"),
    ],
)
def test_its_answers_are_checked(function, message):
    with refused(message):
        cp.solve(cp.spot(**TURN), leaf_values=function)


@pytest.mark.parametrize(
    ("keys", "arguments", "message"),
    [
        (TURN, {"algorithm": "es"}, "the algorithm es"),
        (TURN, {"track_regret": True}, "tracked regret"),
        (TURN, {"tremble": 0.1}, "trembles"),
        (TURN, {"keep": "flop"}, "--keep"),
        (TURN, {"quick": True}, "--quick"),
        (TURN, {"initial": "random"}, "an initial strategy"),
        (TURN, {"save": "x.run"}, "cannot be saved"),
        (TURN, {"lock": {"oop": {"any x x *": {"x": 1}}}}, "only before the next deal"),
        (TURN | {"icm": {"prizes": [2, 1], "others": [9]}}, {}, "ICM"),
        (POLAR, {}, "no play after a deal"),
        (SHORT_HANDED, {}, "leaf_values"),
    ],
)
def test_what_it_does_not_work_with_is_named(keys, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with refused(message):
        cp.solve(cp.spot(**keys), leaf_values=nothing, **arguments)
