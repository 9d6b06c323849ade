"""The bot of whole hold'em: its answers, and the safety of its re-solving."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from pytest import approx

import counterplay as cp
from counterplay.play.bots import resolver
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.response.board_walk import BoardWalk, Facing, SeatStreet, hands_left
from counterplay.poker.response.policies import FunctionPolicy
from counterplay.poker.response.reply_trees import Entrance
from counterplay.poker.table.hand_line import HandLine

from helpers import arbitrary_strategy, invoke, invoke_json, loaded, refused
from random_games import random_line, seeds

pytestmark = pytest.mark.slow

GAME = "holdem(stack=20,buckets=12,bucketing=percentile)"
SHORT = "holdem(stack=4,bets=50% 100% a,raises=100% a,buckets=6,bucketing=percentile)"


@cache
def trained(name=GAME):
    return cp.solve(name, iterations=20_000)


@cache
def bot(name=GAME):
    return cp.HoldemBot(trained(name), seconds=1, seed=0)


def test_early_it_is_the_blueprint():
    line = "r275 c Qs7h2d b430"
    assert bot().strategy("AhQd", line) == approx(cp.browse(trained(), line)["AhQd"].strategy)
    assert bot().strategy("Ah Qd", "r275 c b430", board="Qs7h2d") == bot().strategy("AhQd", line)
    assert {bot().move("AsAh", "a") for _ in range(20)} == {"c"}


@pytest.mark.parametrize("bet", ["x b100", "b100", "x b350", "x a"])
def test_four_high_folds_and_the_nuts_do_not(bet):
    line = f"r300 c Qs7h2d x x 9c x x Kd {bet}"
    assert bot().strategy("4s3h", line)["c"] < 0.01
    assert bot().strategy("JsTs", line)["f"] < 0.01


def test_an_answer_does_not_depend_on_what_was_asked_before():
    fresh = cp.HoldemBot(trained(SHORT), seconds=100)
    line = "c x Qs7h2d x x 9c b130 c Kd x"
    for earlier in ("c x Qs7h2d x x 9c x", "c x Qs7h2d x x 9c b130", "c x Qs7h2d x x 9d b130"):
        fresh.strategy("AhKh", earlier)
    assert fresh.strategy("AhKh", line) == fresh.for_thread().strategy("AhKh", line)


@pytest.mark.parametrize("name", [SHORT, "holdem(betting=limit,stack=5,buckets=2)"])
@settings(max_examples=6)
@given(seeds)
def test_any_legal_betting_gets_legal_probabilities(name, seed):
    player = bot(name)
    for line in random_line(random.Random(seed), player.notation.rules):
        play = player.play_after(line)
        assert sum(play.values())[hands_left(line.board)] == approx(1)
        for label in play:
            player.notation.checked_action(line.state, label)


@pytest.mark.parametrize("seat", [0, 1])
def test_re_solving_is_safe_and_better_under_an_exact_best_response(seat):
    """The response meets the bot's real answers, with a new solve on each river."""
    player = cp.HoldemBot(arbitrary_strategy(SHORT), seconds=5)
    line = HandLine(player.notation).read("c x Qs7h2d x x 9c")
    own = player._resolver._ranges_at(line)[seat]
    entrance = Entrance(tuple(line.actions), line.state, False)
    values = []
    for policy in (player._policy, FunctionPolicy(line.rules, player)):
        street = SeatStreet(policy, loaded(SHORT).form.table.menus.actions, 1 - seat, 2, [entrance])
        (found,) = BoardWalk(policy).values([Facing(street, own[None].astype("f"))], line.cards)
        values.append((found[0, 0] / unblocked_weight(own))[hands_left(line.cards)])
    before, after = values
    pot = 200
    assert (after < before + 0.02 * pot).all()
    assert after.mean() < before.mean() - 0.15 * pot


def test_it_is_a_target_for_matches(tmp_path, monkeypatch):
    effort = resolver.Effort  # on a busy machine the clock would cut a solve short
    monkeypatch.setattr(resolver, "Effort", lambda cells, seconds: effort(cells, 3600.0))
    cp.solve(SHORT, iterations=50, save=(run := tmp_path / "young.run"))
    won = invoke_json("head-to-head", run, run, "--resolve", "--hands", 120)
    assert won["resolving"] == 0
    assert won["bb_per_hand"] > 0
    assert f"from {run} with re-solving" in invoke(
        "head-to-head", "always-call", run, "--resolve", "--hands", 4
    )
    one, two = (cp.local_best_response(run, resolve=True, hands=8, threads=n) for n in (1, 2))
    assert one == two != cp.local_best_response(run, hands=8)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: bot().move("AhKh", "r300 c AhKd2c"), "not on the board"),
        (lambda: bot().move("Ah"), "two cards"),
        (lambda: bot().move("AhKh", "f"), "the hand is over"),
        (lambda: bot().move("AhKh", "c x"), "a card must come"),
        (lambda: bot().move("AhKh", "r150"), "not legal"),
        (lambda: cp.HoldemBot(trained(), seconds=0), "from 0.5"),
        (lambda: cp.HoldemBot(lambda state: {"call": 1}), "can be re-solved"),
        (lambda: cp.HoldemBot(cp.solve("kuhn")), "not in kuhn|for kuhn"),
        (lambda: cp.evaluate(GAME, bot(), flops=2), "Give the blueprint"),
    ],
)
def test_bad_questions(ask, message):
    with refused(message):
        ask()
