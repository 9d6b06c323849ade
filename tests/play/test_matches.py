"""Local best response, and bots head to head."""

import math

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.play.bots import matches
from counterplay.poker.bots.baselines import BASELINES

from helpers import loaded, refused, run_json

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("rounds", "hands", "published", "interval"),
    [("3-4", 40_000, 49.0, 0.4), ("1-4", 2000, 34.0, 0.5)],
)
def test_always_call_loses_what_the_paper_found(rounds, hands, published, interval):
    won = cp.local_best_response("always-call", rounds=rounds, hands=hands)
    assert won.bb_per_hand == approx(published, abs=math.hypot(interval, won.ci95))
    assert won.ci95 < 250 / hands**0.5


def test_folding_and_calling_win_nothing_from_always_call():
    won = cp.local_best_response("always-call", actions="fc", rounds="3-4", hands=10_000)
    assert abs(won.bb_per_hand) < won.ci95 < 2 / 5000**0.5  # no hand moves more than one blind


def test_always_fold_loses_its_blinds():
    won = cp.local_best_response("always-fold", rounds="1-4", hands=200)
    assert (won.bb_per_hand, won.ci95, won.hands) == (0.75, 0, 200)


def test_the_seed_decides_the_result_and_threads_do_not():
    one, two, other = (
        cp.local_best_response("random", rounds="4", hands=1000, threads=threads, seed=seed)
        for threads, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert one == two != other


def test_the_interval_covers_a_known_value():
    runs = [cp.head_to_head("random", "random", hands=1000, seed=seed) for seed in range(100)]
    assert 88 <= sum(abs(won.bb_per_hand) < won.ci95 for won in runs) < 100


def test_the_targets_cards_are_never_read(monkeypatch):
    """Against a bot that ignores its cards, they must not change what the responder wins."""
    play_deals, records = matches.play_deals, []

    def again_with_other_cards(hero, target, felt, deals, won):
        changed = deals.copy()
        changed["hands"][:, 1] = np.roll(deals["hands"][:, 1], 1)
        play_deals(hero, target, felt, changed, other := np.empty_like(won))
        play_deals(hero, target, felt, deals, won)
        records.append(np.hstack([won, other]))

    monkeypatch.setattr(matches, "play_deals", again_with_other_cards)
    cp.local_best_response("random", hands=500, threads=1)
    first, second, first_again, second_again = np.vstack(records).T
    assert np.array_equal(first, first_again)
    assert not np.array_equal(second, second_again)


def bot_from(strategy):
    def bot(state):
        position = cp.browse(strategy, state.line)
        rows = [position.hands.get(hand) for hand in state.hands]
        even = 1 / len(position.options)
        return {a: [row.strategy[a] if row else even for row in rows] for a in position.options}

    remembered = {}
    return lambda state: remembered.get(state.line) or remembered.setdefault(state.line, bot(state))


@pytest.mark.parametrize("iterations", [2, 300])
def test_it_never_exceeds_the_best_response(iterations):
    sizes, ranges = (
        {"bet": "100% a", "raise": "100% a"},
        {"oop": "AA,KQs,76s", "ip": "TT,AKs,JTs:0.5"},
    )
    spot = cp.spot("Kh9h5c2s", 100, 400, ranges, turn=sizes, river=sizes)
    solved = cp.solve(spot, iterations=iterations)
    won = cp.local_best_response(bot_from(solved.strategy), game=spot, hands=3000)
    assert won.chips_per_hand - won.chips_ci95 < solved.exploitability
    assert iterations > 2 or won.chips_per_hand > solved.exploitability / 2


def test_a_function_plays_like_the_baseline_that_it_copies(monkeypatch):
    # A function may tell suits apart, so its noise before the flop stays in. This one does not.
    room = matches.MatchState.of
    monkeypatch.setattr(matches.MatchState, "of", lambda rules, held, _: room(rules, held, True))

    def call_raise(state):
        if state.min_raise is None:
            return {"call": 1}
        faced = 100 if state.line in ("", "c") else 0
        faced = int(state.line.split()[-1][1:]) if state.to_call and state.line else faced
        pot_raise = min(faced + int(state.pot) + state.to_call, state.max_raise)
        return {"call": np.full(1326, 0.5), pot_raise: 0.5}

    ours, theirs = (cp.local_best_response(bot, hands=200) for bot in (call_raise, "call-raise"))
    # The same winnings are added up in another order.
    assert (ours.bb_per_hand, ours.ci95) == approx((theirs.bb_per_hand, theirs.ci95), rel=1e-12)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([1.0], "must map"),
        ({"call": 0.5}, "sum to 0.5"),
        ({"call": [1.0] * 1000}, "one for each of 1,326"),
        ({"call": 1.5, "a": -0.5}, "probability -0.5"),
        ({"call": float("nan")}, "probability nan"),
        ({101: 1}, "not legal here"),
    ],
)
def test_a_functions_answer_is_checked(answer, message):
    with refused(message):
        cp.local_best_response(lambda state: answer, hands=100)


def test_an_error_in_a_function_is_its_own():
    with pytest.raises(ZeroDivisionError):
        cp.local_best_response(lambda state: 1 / 0, hands=100)


def test_training_beats_the_baselines_and_is_exploited_less():
    solver = cp.Solver(loaded("holdem(stack=20,bets=100% a,raises=100% a,buckets=12)"))
    early, late = (solver.run(iterations=iterations) for iterations in (300, 200_000))
    for baseline in BASELINES:
        won = cp.head_to_head(late, baseline, hands=8000)
        assert won.bb_per_hand > won.ci95
    before, after = (cp.local_best_response(result, hands=8000) for result in (early, late))
    assert before.bb_per_hand - before.ci95 > after.bb_per_hand + after.ci95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "always-cal"}, "Did you mean 'always-call'"),
        ({"rounds": "4-3"}, "like 3-4"),
        ({"actions": "fcp"}, "fcpa"),
        ({"hands": 0}, "at least 4"),
        ({"game": "leduc"}, "not in leduc"),
    ],
)
def test_bad_arguments(arguments, message):
    with refused(message):
        cp.local_best_response(**{"target": "random"} | arguments)


def test_the_commands(tmp_path):
    (tmp_path / "bot.py").write_text("def caller(state):\n    return {'call': 1}\n")
    ours = run_json("lbr", f"{tmp_path / 'bot.py'}:caller", "--hands", "1e2", "--seed", 3)
    here = cp.local_best_response(lambda _state: {"call": 1}, hands=100, seed=3)
    assert ours["bb_per_hand"] == here.bb_per_hand
    assert "lower bound" in ours["notes"][0]
    limit = run_json("head-to-head", "call-raise", "always-fold", "--game", "holdem(betting=limit)")
    assert 0.5 < limit["bb_per_hand"] < 0.75
