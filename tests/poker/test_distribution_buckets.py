"""Buckets by the distribution of equity, and the runs and tables of the buckets before them."""

import hashlib

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import counterplay as cp
from counterplay.poker.bucketing import equity_profiles
from counterplay.poker.bucketing.buckets import buckets_on
from counterplay.poker.bucketing.distributions import DistributionBuckets, clusters
from counterplay.poker.cards.clustering import k_means, nearest_centres
from counterplay.poker.cards.hand_ranks import HAND_MASKS, mask_of, strengths
from counterplay.poker.cards.notation import CARD_IMAGES, HAND_IMAGES, HAND_OF, HOLDS, parse_cards
from counterplay.poker.cards.strength import ranked_hands
from counterplay.runs.solver import run_of

from helpers import DATA, refused
from random_games import seeds

pytestmark = pytest.mark.slow

SMALL = "holdem(stack=4,bets=a,raises=a,buckets=5"
OLD_RUN = DATA / "runs-v1" / "holdem.run"


def buckets_of(cards, count=120):
    table = DistributionBuckets(count).table()
    return buckets_on(table, len(cards) - 2, np.array([mask_of(cards)]))[0]


def test_equities_against_kinds_of_opponent_are_those_of_counting():
    board = parse_cards("Kh9h3s3d2h")
    hands = np.flatnonzero(~HOLDS[board].any(axis=0))
    ranks = strengths(board, hands)
    apart = HAND_MASKS[hands, None] & HAND_MASKS[hands] == 0
    kinds = np.eye(8)[equity_profiles._kinds_of_opponent()[hands]]
    equities = ((1 + np.sign(ranks[:, None] - ranks)) * apart) @ kinds / (2 * apart @ kinds)
    (found,) = equity_profiles.against_opponents(ranked_hands(np.array([mask_of(board)])))
    assert found[hands] == approx(1000 * equities, abs=1)


@given(seeds)
def test_the_nearest_centre_is_exact(seed):
    random = np.random.default_rng(seed)
    points = random.integers(0, 1001, (37, random.integers(1, 17))).astype(np.uint16)
    centres = k_means(points, 5)
    distances = ((points[:, None] - centres) ** 2).sum(axis=2)
    chosen = distances[np.arange(37), nearest_centres(points, centres)]
    assert (chosen <= distances.min(axis=1) + 1).all()


def test_every_machine_finds_the_same_buckets():
    """Stored runs depend on it. A new method needs a new name for its kind."""
    table = DistributionBuckets(120).table()
    digest = hashlib.sha256(clusters().levels.tobytes() + table.bucket.tobytes()).hexdigest()
    assert digest[:16] == "4fe83ca434ffef6c"


@given(seeds)
def test_suits_play_no_part(seed):
    random = np.random.default_rng(seed)
    cards = random.permutation(52)[: random.integers(3, 6)]
    renaming = random.integers(24)
    held = ~HOLDS[cards].any(axis=0)
    renamed = buckets_of(CARD_IMAGES[renaming, cards])[HAND_IMAGES[renaming]]
    assert (buckets_of(cards) == renamed)[held].all()


def test_a_draw_is_kept_apart_from_a_made_hand_and_the_order_is_by_strength():
    buckets = buckets_of(parse_cards("Ks9s4d"))
    nothing, draw, pair, top_set = (
        buckets[HAND_OF[tuple(parse_cards(hand))]] for hand in ("3c2h", "7s6s", "5h5c", "KhKd")
    )
    assert nothing < min(draw, pair) < max(draw, pair) < top_set
    assert draw != pair
    assert top_set > 112


@pytest.mark.parametrize("count", [1, 2, 17, 240])
def test_any_count_has_all_its_buckets(count):
    table = DistributionBuckets(count).table()
    for street in (1, 2, 3):
        assert set(table.bucket[street, :240].tolist()) == set(range(count))
        assert (np.diff(table.standing[street, :count]) > 0).all()


def test_the_average_blends_buckets_of_like_strength():
    solver = cp.Solver("holdem(stack=4,bets=a,raises=a)")
    solver.step(3000)
    infosets = solver.game.form.infosets
    node = int(infosets.decisions(7)[0][0])
    sums = infosets.matrix(run_of(solver).engine.sums(), 3, node)
    blended = DistributionBuckets(120).likeness(3) @ sums
    found = infosets.matrix(solver.average().probabilities, 3, node)
    assert found == approx(blended / blended.sum(axis=1, keepdims=True), abs=1e-5)
    assert solver.average() == solver.average()


def test_an_old_run_keeps_its_buckets_wherever_it_goes():
    old = cp.Solver.open(OLD_RUN)
    assert old.game.parameters["bucketing"] == "percentile"
    plain = cp.games.holdem(**{k: v for k, v in old.game.parameters.items() if k != "bucketing"})
    assert cp.Solver.open(OLD_RUN, plain).average() == old.average()
    assert cp.read_strategy(plain, OLD_RUN) == old.average()
    with refused("another game"):
        cp.read_strategy(plain(bucketing="distribution"), OLD_RUN)


@pytest.mark.parametrize("bucketing", ["percentile", "distribution"])
def test_a_table_is_never_read_with_the_other_buckets(bucketing, tmp_path):
    result = cp.solve(f"{SMALL},bucketing={bucketing})", iterations=300)
    cp.export(result, table := tmp_path / "table.csv")
    for found in (
        cp.read_strategy(f"{SMALL})", table),
        cp.solve(f"{SMALL})", lock=table, iterations=1).strategy,
    ):
        assert found.game.parameters["bucketing"] == bucketing
        assert found.probabilities == approx(result.strategy.probabilities, abs=1e-6)
    other = {"percentile": "distribution", "distribution": "percentile"}[bucketing]
    with refused("percentile bucket|or for one of 1 to 5"):
        cp.read_strategy(f"{SMALL},bucketing={other})", table)


@pytest.mark.parametrize(("board", "hand"), [("AsAhKd2c7d", "AdAc"), ("KsKhKd2c7d", "Kc3s")])
def test_the_nuts_are_in_a_top_bucket_even_if_they_leave_no_opponent_of_a_kind(board, hand):
    assert buckets_of(parse_cards(board))[HAND_OF[tuple(parse_cards(hand))]] >= 112


def test_with_four_aces_on_the_board_a_king_splits_with_the_kinds_that_hold_one():
    board = mask_of(parse_cards("AsAhAdAc7d"))
    (found,) = equity_profiles.against_opponents(ranked_hands(np.array([board])))
    assert found[HAND_OF[tuple(parse_cards("Ks2h"))], 2:].tolist() == [500] * 3 + [1000] * 3
