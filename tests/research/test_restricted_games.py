"""Mixtures, locks that only forbid, and trembles."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

import counterplay as cp

from helpers import POLAR, loaded, refused, unlisted


def random_strategy(game, seed):
    """One with pure rows too, so that some parts never lead to some decisions."""
    infosets = game.form.infosets
    rng = np.random.default_rng(seed)
    weights = rng.random(infosets.size) * (rng.random(infosets.size) < 0.6)
    return cp.Strategy(game, infosets, infosets.normalise(weights))


@pytest.mark.parametrize("name", ["leduc", "bluff(sides=3)", "kuhn(players=3)", "graph"])
def test_a_mixture_is_worth_the_mean_of_its_parts(name):
    game = cp.load("goofspiel(cards=4)", max_histories=1) if name == "graph" else loaded(name)
    *parts, other = (random_strategy(game, seed) for seed in range(4))
    weights = [0.2, 0.5, 0.3]
    mixed = cp.mix(parts, weights)
    for player in range(game.players):
        *each, whole = (
            cp.evaluate(game, own, against=other, player=player).values for own in (*parts, mixed)
        )
        assert whole == approx(np.array(weights) @ each, abs=1e-12)


def test_what_cannot_be_mixed():
    kuhn = cp.Strategy.uniform("kuhn")
    for weights in ([1], [1, -1], [0, 0], "ab", [1, np.nan]):
        with refused("a weight of at least 0"):
            cp.mix([kuhn, kuhn], weights)
    with refused("another game"):
        cp.mix([kuhn, cp.Strategy.uniform("leduc")])


def duel(never):
    @cp.game(players=2)
    def duel(table):
        card = table.chance("HL", seen_by=0)
        table.state(card)
        sizes = [size for size in (0, 1, 3) if size != never or card == "L"]
        size = table.choose(0, sizes)
        won = 1 + size if card == "H" else -1 - size
        if size and table.choose(1, ["fold", "call"]) == "fold":
            won = 1
        return won, -won

    return duel


FORBIDDING = ["auto", "cfr+", "fresh-dcfr", "es", "os", "cs", "as"]


@pytest.mark.parametrize(
    ("form", "algorithm"), [*product(["listed", "graph"], FORBIDDING), ("listed", "lp")]
)
def test_forbidding_an_action_is_taking_it_out_of_the_game(form, algorithm, tmp_path):
    game = cp.load(duel(None), max_histories=1 if form == "graph" else None)
    lock = {0: {"H": {"3": 0}}}
    cp.solve(game, algorithm, lock=lock, iterations=3, save=tmp_path / "a.run")
    result = cp.resume(tmp_path / "a.run", game, target=2e-3)
    assert result.strategy[0]["H"]["3"] == 0
    assert result.values[0] == approx(cp.solve(duel(3), "lp").values[0], abs=4e-3)
    assert result.unrestricted_exploitability > 0.01


def test_forbidding_in_public_and_sampled_games():
    game = loaded("bluff(sides=2)")
    name = next(iter(cp.Strategy.uniform(game)[0]))
    best = max((row := cp.solve(game).strategy[0][name]), key=row.get)
    lock = {0: {name: {best: 0}}}
    exact = cp.solve(game, lock=lock, target=1e-5)
    assert exact.converged
    assert exact.strategy[0][name][best] == 0
    sampled = cp.solve(unlisted(duel(None)), "es", lock={0: {"H": {"3": 0}}}, iterations=3000)
    assert sampled.strategy[0]["H"] == approx({"0": 0, "1": 1, "3": 0}, abs=0.02)
    with refused("forbidden only"):
        cp.solve(game, "hedge", lock=lock)
    with refused("must sum to 1"):
        cp.evaluate(game, lock, plays=10)


@cp.game(players=2)
def guess_the_ace(table):
    """Koller and Pfeffer's. The dealer never asks, so nothing tells the guesser what to say."""
    is_ace = table.chance([True, False], [1 / 52, 51 / 52])
    if table.choose(0, ["stop", "ask"]) == "stop":
        return 0, 0
    right = (table.choose(1, ["the ace", "not the ace"]) == "the ace") == is_ace
    return -1000 * right, 1000 * right


@pytest.mark.parametrize("algorithm", ["auto", "cfr", "hedge", "fp"])
def test_trembles_make_sense_of_play_off_the_path(algorithm):
    result = cp.solve(guess_the_ace, algorithm, tremble=0.01)
    assert result.strategy[1]["ask"]["not the ace"] > 0.99
    assert result.strategy[0]["(start)"]["stop"] > 0.99


def test_locked_play_does_not_tremble():
    never_asks = {0: {"(start)": {"ask": 0, "stop": 1}}}
    result = cp.solve(guess_the_ace, lock=never_asks, iterations=200, tremble=0.01)
    assert result.strategy[0]["(start)"]["ask"] == 0
    assert result.strategy[1]["ask"]["not the ace"] == 0.5


def test_trembles_teach_a_reply_to_a_move_that_is_dropped_at_once():
    @cp.game(players=2)
    def late(table):
        if table.choose(0, ["stop", "on"]) == "stop":
            return 0, 0
        if table.choose(0, ["stop", "on"]) == "stop":
            return -5, 5
        won = table.choose(1, [0, 1]) == table.chance([0, 0, 0, 1])
        return -9 - won, 9 + won

    start = {0: {"(start)": {"stop": 1}, "on": {"stop": 1}}, 1: {"on on": {"1": 1}}}
    plain, trembling = (
        cp.solve(late, "hedge", initial=start, iterations=300, updates="simultaneous", tremble=t)
        for t in (0, 0.3)
    )
    assert plain.strategy[1]["on on"]["0"] < trembling.strategy[1]["on on"]["0"]


def test_small_trembles_cost_little_and_a_run_keeps_them(tmp_path):
    spot = cp.spot(**POLAR)
    cp.solve(spot, tremble=1e-4, iterations=100, save=tmp_path / "a.run")
    result = cp.resume(tmp_path / "a.run", iterations=300)
    assert result.strategy == cp.solve(spot, tremble=1e-4, iterations=300).strategy
    assert result.exploitability == approx(cp.evaluate(spot, result.strategy).exploitability)
    assert result.exploitability < 0.1
    for options in ({"algorithm": "es"}, {"track_regret": True}, {"algorithm": "lp"}):
        with refused("rembles"):
            cp.solve("kuhn", tremble=0.01, **options)
