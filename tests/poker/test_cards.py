import json
import random
import warnings

import numpy as np
import pytest
from phevaluator import evaluate_cards
from pytest import approx

import counterplay as cp
from counterplay.poker.bucketing.two_rounds import two_round_buckets
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import CARD_NAMES, HAND_OF
from counterplay.poker.cards.ranges import parse_range

from helpers import DATA, refused

MORE_RANGES = [
    {"text": "50: 22, 75: T9s, 100: 33+", "combos": 82, "weight": 78},
    {"text": "99:0.5, 88: 50%, 77 : 1", "combos": 18, "weight": 12},
    {"text": "AKs:0,75s", "combos": 4, "weight": 4},
    {"text": "A10s – A8s; any:0.5, 72o:0", "combos": 1314, "weight": 657, "warn": "two weights"},
    {"text": "AKs:0,75", "refuse": True},
    {"text": "AKs-QTs", "refuse": True},
    {"text": "AKs-ATo", "refuse": True},
    {"text": "0.5(AA", "refuse": True},
    {"text": "[50]AKs[/25]", "refuse": True},
    {"text": "[50]AKs[/50.0], [25%]AQS[/]", "combos": 8, "weight": 3},
]


@pytest.mark.parametrize(
    "case",
    json.loads((DATA / "ranges.json").read_text()) + MORE_RANGES,
    ids=lambda case: case["text"],
)
def test_range_dialects(case):
    if case.get("refuse"):
        with refused("."):
            parse_range(case["text"])
        return
    with warnings.catch_warnings(record=True, action="always") as warned:
        weights = parse_range(case["text"])
    assert (np.count_nonzero(weights), weights.sum()) == (case["combos"], approx(case["weight"]))
    assert len(warned) == ("warn" in case)


@pytest.mark.parametrize("mistake", ["AKx", "AhAh", "!!QJs"])
def test_a_mistake_in_a_range_is_quoted_as_typed(mistake):
    with refused(f"'{mistake}'"):
        parse_range(f"TT+, {mistake}")


@pytest.mark.filterwarnings("ignore::counterplay.CounterplayWarning")
def test_any_text_is_a_range_or_an_error():
    rng, pieces = (
        random.Random(0),
        [*"AKT92so+-:,.%()[]/ h", "10", "0.5", "AKs", "99", "1e-999", "٣"],
    )
    for _ in range(5000):
        try:
            weights = parse_range("".join(rng.choices(pieces, k=rng.randint(1, 8))))
        except cp.CounterplayError:
            continue
        assert 0 <= weights.min() <= weights.max() <= 1


@pytest.mark.parametrize("size", [5, 6, 7])
def test_evaluator_orders_hands_as_phevaluator_does(size):
    rng, ours, theirs = random.Random(size), [], []
    decks = [
        range(52),
        range(36, 52),
        [c for c in range(52) if c % 4 < 2],
        [*range(16), *range(48, 52)],
    ]
    for deck in decks * 5000:  # short decks, for the rare categories
        cards = rng.sample(list(deck), size)
        ours.append(strengths(cards[2:], HAND_OF[cards[0], cards[1]][None])[0])
        theirs.append(-evaluate_cards(*(CARD_NAMES[card] for card in cards)))
    assert np.array_equal(*(np.unique(scores, return_inverse=True)[1] for scores in (ours, theirs)))


def test_buckets():
    odds, lead = two_round_buckets(5)
    assert odds == approx(odds.T)
    assert lead == approx(-lead.T)
    shares = odds.sum(axis=0).reshape(5, 5)
    assert shares.min() > 0
    assert shares.sum(axis=1) == approx([0.2] * 5, abs=12 / 1326)  # a class of hands stays whole
    assert (np.diff((odds * lead).sum(axis=1).reshape(5, 5), axis=1) > 0).all()
