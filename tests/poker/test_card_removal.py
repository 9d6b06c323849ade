"""A table's weights, probabilities, equities and values, against a sum over every deal."""

import math
import random

import numpy as np
import pytest
from pytest import approx
from table_oracles import every_deal

import counterplay as cp
from counterplay.poker.cards.card_removal import weight_of_deals, with_card_removal
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import HAND_NAMES, HANDS, HOLDS, name_cards
from counterplay.poker.cards.ranges import parse_range

SEATS = ("sb", "bb", "lj", "hj", "co", "btn")


@pytest.mark.parametrize("seats", [3, 4])
def test_equal_ranges_have_equal_shares(seats):
    ranges = dict.fromkeys(SEATS[:seats], "QQ+,AK")
    spot = cp.spot(board="Ad7h2c5s9d", pot=100, stack=100, ranges=ranges)
    result = cp.solve(spot, "es(linear=true)", iterations=1)
    rows = cp.study(result, by="seat")
    place = cp.browse(result)
    assert [row["equity"] for row in rows] == approx([1 / seats] * seats, abs=place.equity_ci95)
    assert [row["value"] for row in rows] == approx([100 / seats] * seats, abs=place.values_ci95)
    assert sum(row["equity"] for row in rows) == approx(1)
    assert place.equity_ci95 < 0.02
    assert place.values_ci95 < 0.5


def tight_table(seed):
    """Few hands from few cards, so that they clash at every turn."""
    rng = random.Random(seed)
    seats = 3 + seed % 4
    cards = rng.sample(range(52), 5 + 3 * seats + 1)
    pairs = [HAND_NAMES[hand] for hand in np.flatnonzero(np.isin(HANDS, cards[5:]).all(axis=1))]
    ranges = {
        name: ",".join(f"{hand}:{rng.choice([0.2, 0.5, 1])}" for hand in rng.sample(pairs, 7))
        for name in SEATS[:seats]
    }
    keys = {"board": name_cards(cards[:5]), "pot": 10, "stack": 10, "ranges": ranges}
    return cp.spot(**keys, river={"bet": "a"}), cards[:5]


def brute_force(result, board, line):
    """Give a line's probability; and every deal, with its reach, equities and values."""
    form = result.game.form
    lines = form.tree_lines
    hands, weights = every_deal(form.game.cards.ranges)
    ranks = strengths(board, hands.ravel()).reshape(hands.shape)
    stacks = np.array(form.table.rules.stacks, float)

    def shares(place, label):
        seat = place.place.state.player
        own = result.strategy[seat]
        by_hand = {h: own[f"{HAND_NAMES[h]} {place.text}".strip()] for h in set(hands[:, seat])}
        return np.array([by_hand[hand][label] for hand in hands[:, seat]])

    def in_hand(state):
        return [seat for seat in range(len(stacks)) if not state.folded >> seat & 1]

    def equities(state):
        live = np.where(np.isin(range(len(stacks)), in_hand(state)), ranks, -1)
        wins = live == live.max(axis=1, keepdims=True)
        return wins / wins.sum(axis=1, keepdims=True)

    def values(place):
        state = place.place.state
        if options := lines.options(place):
            return sum(shares(place, a)[:, None] * values(later) for a, later in options.items())
        put_in = np.array(state.put_in)
        return equities(state) * (10 + put_in.sum()) - put_in

    place = lines.root
    reach = weights.copy()
    for label in line.split():
        reach *= shares(place, label)
        place = lines.options(place)[label]
    return reach.sum() / weights.sum(), hands, reach, equities(place.place.state), values(place)


@pytest.mark.parametrize("seed", range(12))
def test_random_tight_tables(seed):
    spot, board = tight_table(seed)
    result = cp.solve(
        spot, "es(linear=true)", iterations=3, seed=seed
    )  # all lines are still played
    for line in "", "x a10", "a10 f":
        place = cp.browse(result, line)
        probability, hands, reach, equities, values = brute_force(result, board, line)
        assert place.probability == approx(probability, rel=1e-5, abs=1e-12)
        if not probability:
            continue
        total = 0
        for seat, own in enumerate(place.ranges):
            weights = np.bincount(hands[:, seat], reach, len(HANDS))[own.hands]
            assert own.weight / own.weight.sum() == approx(weights / reach.sum(), abs=1e-6)
            if place.seats[seat] not in place.folded:
                mean = own.summary()
                total += mean["equity"]
                expected = np.average(equities[:, seat], weights=reach)
                assert mean["equity"] == approx(expected, abs=place.equity_ci95 + 1e-6)
                # Twice a 95% margin, as there are a hundred such comparisons.
                expected = np.average(values[:, seat], weights=reach)
                assert mean["value"] == approx(expected, abs=2 * place.values_ci95 + 1e-5)
        assert total == approx(1)


@pytest.mark.parametrize("seats", range(2, 10))
def test_any_two_cards_for_everyone(seats):
    ranges = np.ones((seats, len(HANDS)))
    deals = math.prod(math.comb(52 - 2 * seat, 2) for seat in range(seats))
    assert weight_of_deals(ranges) == approx(deals)
    assert with_card_removal(ranges, 0) == approx(1, abs=0.03)


@pytest.mark.parametrize(
    "texts",
    [
        ["22+,A2+,K9+", "55+,A7+,KT+,QJ", "88+,AT+"],
        ["TT+,AQ+", "JJ+,AJs+,AK", "99+,AK,KQs", "QQ+,AK", "QQ+,AK"],
    ],
)
def test_ranges_that_are_too_wide_to_list(texts, monkeypatch):
    monkeypatch.setattr("counterplay.poker.cards.card_removal._LISTED", 1 << 15)
    ranges = np.array([parse_range(text) for text in texts])
    hands, weights = every_deal(ranges)
    assert weight_of_deals(ranges) == approx(weights.sum(), rel=0.005)
    for seat, own in enumerate(ranges):
        expected = np.bincount(hands[:, seat], weights, len(HANDS)) * own.sum() / weights.sum()
        assert with_card_removal(ranges, seat) == approx(expected, abs=0.03)


def test_ranges_that_cannot_all_be_held_weigh_nothing():
    assert weight_of_deals(np.array([parse_range("AA")] * 3)) == 0


def test_an_all_in_before_the_flop_beside_tight_folded_ranges():
    """The folded seats hold both other kings, and so kings can hardly win."""
    ranges = {"co": "AK", "btn": "AK", "sb": "KK", "bb": "AA"}
    spot = cp.spot(seats=4, stack=10, blinds=[0.5, 1], push_fold=True, ranges=ranges)
    lock = {"co": {"any": {"f": 1}}, "btn": {"any f": {"f": 1}}, "sb": {"any f f": {"a10": 1}}}
    place = cp.browse(cp.solve(spot, lock=lock, iterations=100), "f f a")
    hands, _ = every_deal(spot.ranges)
    rng = np.random.default_rng(0)
    won = []
    for deal in hands[rng.choice(len(hands), 20_000)]:
        deck = np.flatnonzero(~HOLDS[:, deal].any(axis=1))
        kings, aces = strengths(rng.choice(deck, 5, replace=False).tolist(), deal[2:])
        won.append(10 * np.sign(aces - kings))
    noise = 3 * np.std(won) / math.sqrt(len(won))
    assert place["AA"].values["c"] == approx(np.mean(won), abs=noise + place.values_ci95)
