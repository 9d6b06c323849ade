"""Full hold'em: its buckets, its rules, its training, and its answers in the real game."""

import math
import pickle
import random

import numpy as np
import pyspiel
import pytest
from hypothesis import given
from pytest import approx

import counterplay as cp
from counterplay.poker.bucketing.percentiles import PercentileBuckets, percentiles
from counterplay.poker.cards.hand_ranks import HAND_MASKS, mask_of, strengths
from counterplay.poker.cards.notation import (
    CARD_IMAGES,
    CLASS_NAMES,
    HAND_IMAGES,
    HAND_OF,
    HOLDS,
    name_cards,
    parse_cards,
)
from counterplay.poker.cards.preflop import class_net_wins
from counterplay.poker.cards.symmetry import distinct_boards
from counterplay.poker.cards.table_cache import kept
from counterplay.poker.table.hand_state import can_raise, faces_bet, raise_bounds

from helpers import arbitrary_strategy, loaded, refused, run, run_json
from random_games import random_line, seeds

pytestmark = pytest.mark.slow

SMALL = "holdem(stack=20,bets=50% 100% a,raises=100% a,cap=2,buckets=8,bucketing=percentile)"


def arbitrary(name=SMALL):
    return arbitrary_strategy(name)


def levels_of(board):
    tables = PercentileBuckets(240).table()
    row_of = dict.fromkeys(mask_of(image[board]) for image in CARD_IMAGES)
    ordered = tables.boards[np.isin(tables.boards, list(row_of))][0]
    renaming = [mask_of(image[board]) for image in CARD_IMAGES].index(ordered)
    return tables.levels[tables.boards == ordered][0][HAND_IMAGES[renaming]].astype(int)


def hand_strengths(board):
    hands, found = np.flatnonzero(~HOLDS[board].any(axis=0)), np.full(1326, np.nan)
    ranks, apart = strengths(board, hands), HAND_MASKS[hands, None] & HAND_MASKS[hands] == 0
    found[hands] = ((1 + np.sign(ranks[:, None] - ranks)) * apart).sum(axis=1) / 1980
    return found


@pytest.mark.parametrize(("size", "count"), [(3, 1755), (4, 16_432), (5, 134_459)])
def test_distinct_boards(size, count):
    boards, copies = distinct_boards(size)
    assert (len(boards), copies.sum()) == (count, math.comb(52, size))


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize("text", ["Kh9h3s3d2h", "JcTc4d4h"])
def test_levels_rise_with_the_mean_square_of_strength(text):
    board = parse_cards(text)
    rivers = [board] if len(board) == 5 else [[*board, c] for c in range(52) if c not in board]
    squares = np.nanmean([hand_strengths(river) ** 2 for river in rivers], axis=0)
    live = ~np.isnan(squares)
    squares, levels = squares[live], levels_of(board)[live]
    assert not ((squares[:, None] > squares + 1e-4) & (levels[:, None] < levels)).any()
    assert np.ptp(levels) > 200


@pytest.mark.parametrize("size", [3, 4, 5])
def test_buckets_are_equally_likely(size):
    boards, copies = distinct_boards(size)
    first = PercentileBuckets(240).table().first_board[size - 2]
    rows = np.random.default_rng(0).choice(len(boards), 4000, p=copies / copies.sum())
    levels = percentiles()[first + rows][boards[rows, None] & HAND_MASKS == 0]
    assert np.bincount(levels // 30) / len(levels) == approx([1 / 8] * 8, abs=0.01)


@pytest.mark.parametrize(
    ("own", "other", "equity"), [("AA", "KK", 0.8195), ("QQ", "AKo", 0.5676), ("22", "22", 0.5)]
)
def test_equities_before_the_flop(own, other, equity):
    lead = class_net_wins()[CLASS_NAMES.index(own), CLASS_NAMES.index(other)]
    assert (1 + lead) / 2 == approx(equity, abs=1e-4)


def test_an_unfinished_table_is_never_taken_for_a_finished_one(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_CACHE", str(tmp_path))
    kept("t", lambda: [np.arange(9999)])
    assert kept("t", pytest.fail)[0][-1] == 9998
    (file,) = (tmp_path / "buckets").iterdir()
    whole = file.read_bytes()
    for damaged in (whole[:5000], whole[:5000] + b"?" + whole[5001:]):
        file.write_bytes(damaged)
        assert kept("t", lambda: [np.arange(3)])[0].tolist() == [0, 1, 2]


def test_limit_has_its_known_size():
    facts = run_json("info", "holdem(betting=limit,buckets=1)")
    assert sum(facts["infosets"]) == 8 * 169 + 70 + 630 + 5670
    assert (facts["perfect_recall"], facts["constant_sum"]) == (False, True)


@given(seeds)
def test_the_rules_are_those_of_openspiel(seed):
    rules = loaded(SMALL).form.facts.rules
    state = pyspiel.load_game(
        "universal_poker(betting=nolimit,numPlayers=2,numRounds=4,blind=50 100,firstPlayer=1 2 2 2,"
        "numSuits=4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1,stack=2000 2000,"
        "bettingAbstraction=fullgame)"
    ).new_initial_state()
    for line in random_line(random.Random(seed), rules):
        if line.actions:  # OpenSpiel's raises are totals for the hand
            state.apply_action(
                line.actions[-1] + line.states[-2].earlier if line.actions[-1] else 1
            )
        while state.is_chance_node():
            state.apply_action(state.legal_actions()[0])
        ours = line.state
        least, most = (ours.earlier + total for total in raise_bounds(rules, ours))
        raises = range(least, most + 1) if can_raise(rules, ours) else []
        assert state.current_player() == ours.player
        assert state.legal_actions() == [*[0] * faces_bet(ours), 1, *raises]


def test_on_its_menu_it_answers_from_its_table():
    strategy, board = arbitrary(), parse_cards("Qs7h2d")
    assert cp.browse(strategy)["KdAd"].strategy == approx(strategy[0]["AKs"])
    bucket = 1 + levels_of(board)[HAND_OF[tuple(parse_cards("9h8h"))]] * 8 // 240
    for position in (
        cp.browse(strategy, "r300 c Qs7h2d b300"),
        cp.browse(strategy, "r300 call 300", "2dQs7h"),
    ):
        assert position["9h8h"].strategy == approx(strategy[0][f"{bucket} r300 c flop b300"])
        assert position["9h8h"].reach == approx(strategy[0]["98s"]["r300"])
        assert len(position.hands) == 1176


@pytest.mark.parametrize(("bet", "lower", "share"), [(150, "b100", 3 / 7), (120, "b100", 3 / 4)])
def test_an_off_menu_bet_is_read_by_the_pseudo_harmonic_rule(bet, lower, share):
    def folds(action):
        return cp.browse(arbitrary(), f"c x Qs7h2d {action}")["9h8h"].strategy["f"]

    assert folds(f"b{bet}") == approx(share * folds(lower) + (1 - share) * folds("b200"))


@pytest.mark.parametrize("bucketing", ["percentile", "distribution"])
def test_a_small_bet_is_not_called_with_nothing(bucketing):
    """Part of it is read as a check, which ends the hand. The worst hands must fold even so."""
    blueprint = cp.solve(f"holdem(stack=20,buckets=30,bucketing={bucketing})", iterations=30_000)
    for line in ("r300 c Qs7h2d x x 9c x x Kd x b100", "r300 c Qs7h2d x x 9c x x Kd b100"):
        facing = cp.browse(blueprint, line)
        assert facing["4s3h"].strategy["c"] < 0.02
        assert facing["Qh9h"].strategy["f"] < 0.02
        folding = np.mean([hand.strategy["f"] for hand in facing.hands.values()])
        assert folding < 0.45


@pytest.mark.parametrize(
    "name",
    [
        SMALL,
        "holdem(stack=30,bets=33%,raises=2.5x,cap=1,buckets=2)",
        "holdem(betting=limit,stack=9,buckets=2)",
    ],
)
@given(seeds)
def test_any_legal_betting_gets_legal_probabilities(name, seed):
    rng, rules = random.Random(seed), loaded(name).form.facts.rules
    text, play = rng.choice([(line.text, line.state) for line in random_line(rng, rules)])
    position = cp.browse(arbitrary(name), text)
    assert (position.line, position.player) == (text, play.player)
    assert [sum(hand.strategy.values()) for hand in position.hands.values()] == approx(
        [1] * len(position.hands)
    )
    for option in position.options:
        assert cp.browse(arbitrary(name), f"{text} {option}").line.endswith(option)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("r150", "f, c, r200 to a2000"),
        ("c f", "After c: 'f' is not legal"),
        ("c x AsAs2d", "twice"),
        ("c x x", "a new card must come"),
        ("f c", "the hand is over"),
    ],
)
def test_an_illegal_line_is_refused(line, message):
    with refused(message):
        cp.browse(arbitrary(), line)


@pytest.mark.parametrize("algorithm", ["auto", "as(tuned=true)", "es(linear=true,prune=50)"])
def test_training_learns_to_push_or_fold(algorithm):
    game = loaded("holdem(stack=10,bets=a,raises=a,buckets=8)")
    result = cp.solve(game, algorithm, iterations=300_000, threads=2)
    facing = cp.browse(result, "a")
    assert facing["AsAh"].strategy["c"] > 0.99
    assert facing["3s2h"].strategy["f"] > 0.95
    assert cp.browse(result, "c x AsAhKd x x 2c x x 7d a")["AdAc"].strategy["c"] > 0.95
    assert (result.exploitability, result.converged) == (None, False)
    assert "theorems of CFR do not cover" in result.notes[0]
    assert result.convergence_indicator > 0 < result.max_regret_rate


def test_the_cheap_measures_come_early_and_often():
    result = cp.solve(loaded("holdem(stack=50,buckets=40)"), nodes=5e6)
    assert len(result.history) >= 5
    assert result.history[0].nodes < 1e6


def test_resuming_changes_no_bit(tmp_path):
    game = pickle.loads(pickle.dumps(cp.load('holdem(stack=20,bets="50%,a",buckets=4)')))
    cp.solve(game, iterations=500, save=tmp_path / "run")
    resumed, straight = (
        cp.resume(tmp_path / "run", iterations=1000),
        cp.solve(game, iterations=1000),
    )
    assert (resumed.strategy, resumed.convergence_indicator) == (
        straight.strategy,
        straight.convergence_indicator,
    )
    shown = run("show", tmp_path / "run", "--line", f"r275 c {name_cards([0, 9, 30])}")
    assert "BB acts" in shown.stdout


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("holdem(betting=potlimit)", "Did you mean"),
        ("holdem(buckets=241)", "from 1 to 240"),
        ("holdem(bets=-5%)", "negative"),
        ("holdem(betting=limit,bets=a)", "the rules fix"),
        ("holdem(bets=10% 20% 30% 40%,raises=10% 20% 30% 40%,cap=6)", "TB for its tables"),
    ],
)
def test_bad_parameters(spec, message):
    with refused(message):
        cp.solve(spec, iterations=1)
