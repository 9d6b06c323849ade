"""Facts and options are the same just when Python says so, in every form."""

from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import counterplay as cp
from counterplay.forms.public.matrices import Board
from counterplay.forms.public.nodes import Choice, End

from helpers import refused


def guess(fact, **options):
    """Worth 1 if the fact reveals the coin, and 0 if not."""

    @cp.game(**options)
    def game(table):
        coin = table.chance([0, 1])
        table.tell(0, fact(coin))
        return (1, -1) if table.choose(0, [0, 1]) == coin else (-1, 1)

    return game


def worth(game):
    return cp.evaluate(game).gains[0]


class Compared:
    def __init__(self, *parts):
        self.parts = list(parts)

    def __eq__(self, other):
        return self.parts == other.parts


class Bare:
    pass


@dataclass
class Box:
    content: object


@dataclass(frozen=True)
class Crate:
    content: object


CONSTANTS = Bare(), Bare()
Pair = namedtuple("Pair", "first second")


@pytest.mark.parametrize(
    ("fact", "value"),
    [
        (lambda c: max(c - 1.0, 0), 0),
        (lambda c: np.round(0.4 * c - 0.2), 0),
        (lambda c: (True, Fraction(1))[c], 0),
        (lambda c: (Pair(1, 2), (1.0, 2))[c], 0),
        (lambda c: Compared(1.0 if c else 1), 0),
        (lambda c: pd.DataFrame({"a": [1, 2]}), 0),
        (lambda c: (1, "1")[c], 1),
        (lambda c: ([1], (1,))[c], 1),
        (lambda c: np.arange(2000) == 1000 + c, 1),
        (lambda c: Box(np.array([0.1, 0.1 + c * 1e-12])), 1),
        (lambda c: pd.Series([1], index=[c]), 1),
        (lambda c: pd.DataFrame({"a": [c, 2]}), 1),
        (Compared, 1),
        (CONSTANTS.__getitem__, 1),
    ],
)
def test_what_a_fact_reveals(fact, value):
    game = guess(fact)
    assert worth(game) == value
    result = cp.solve(game)
    assert result.values[0] == approx(value, abs=1e-4)
    assert len(result.strategy.to_dict()[0]) == 1 + value
    assert cp.read_strategy(game, result.strategy.to_dict()) == result.strategy


@pytest.mark.parametrize(
    ("fact", "message"),
    [(lambda c: Bare(), "give their class an __eq__"), (lambda c: (c, np.nan), "not equal itself")],
)
def test_what_cannot_be_compared_is_refused(fact, message):
    with refused(message):
        worth(guess(fact))


atoms = st.sampled_from([0, 1, 0.0, -0.0, 1.0, 0.5, True, "0", "1", "(1)", "", None])
facts = st.recursive(
    atoms | st.frozensets(atoms, max_size=2) | st.sets(atoms, max_size=2),
    lambda inner: (
        st.lists(inner, max_size=2).map(tuple)
        | st.dictionaries(atoms, inner, max_size=2)
        | inner.map(Box)
        | inner.map(Crate)
    ),
    max_leaves=3,
)
arrays = st.lists(st.sampled_from([0, 1, 1.0, -0.0]), max_size=2).map(np.array)


def same(first, second):
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return type(first) is type(second) and np.array_equal(first, second)
    return first == second


@settings(max_examples=150)
@given(st.lists(facts | arrays, min_size=2, max_size=6))
def test_facts_give_the_partition_of_equality(drawn):
    @cp.game(players=1)
    def game(table):
        which = table.chance(range(len(drawn)))
        table.tell(0, drawn[which])
        return float(table.choose(0, range(len(drawn))) == which)

    classes = sum(not any(same(a, b) for b in drawn[:n]) for n, a in enumerate(drawn))
    assert len(cp.Strategy.uniform(game).to_dict()[0]) == classes
    assert worth(game) == approx((classes - 1) / len(drawn))
    options = cp.game(players=1)(lambda table: table.choose(0, drawn) is None)
    if any(same(*pair) for pair in combinations(drawn, 2)):
        with refused("offered twice"):
            cp.evaluate(options)
    else:
        assert len(cp.Strategy.uniform(options)[0]["(start)"]) == len(drawn)


def test_labels_are_only_for_display():
    @cp.game()
    def game(table, shown=True):
        coin = table.chance([0, 1])
        table.tell(0, coin * shown, labels=["x", "x"] if shown else [f"coin {coin}"])
        return (1, -1) if table.choose(0, [0, 1]) == coin else (-1, 1)

    assert (worth(game), worth(game(shown=False))) == (1, 0)


def test_public_hands():
    betting = Choice(0, {"a": End(1), "b": End(2)})
    assert len(cp.Strategy.uniform(cp.public.game("g", betting, Board([[1, "1"], [0]])))[0]) == 2
    with refused("twice"):
        cp.public.game("g", betting, Board([[0, 0.0], [0]]))


def test_probabilities_by_option():
    game = cp.game(players=1)(lambda table: table.chance([0, 1], {1: 0.7, 0: 0.3}))
    assert cp.evaluate(game).values == approx((0.7,))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.chance([0, 1], seen_by=[False, False]), "say who sees it"),
        (lambda t: t.chance([0, 1], seen_by=np.array([False, True])), "no player"),
        (lambda t: t.chance([0, 1], seen_by={0: False, 1: True}), "say who sees it"),
        (lambda t: t.chance([0, 1], {0.25, 0.75}), "probabilities are a set"),
        (lambda t: t.chance([0, 1], {0: 1.0}), "each option as a key"),
        (lambda t: t.choose(0, [0, 1], legal=True), "integer bit mask"),
    ],
)
def test_arguments_that_would_be_misread(call, message):
    with refused(message):
        cp.evaluate(cp.game(players=1)(call))


@pytest.mark.parametrize("cost", [1e3, 1e6, 1e9])
def test_the_usual_target_ignores_a_payoff_that_good_play_avoids(cost):
    @cp.game()
    def kuhn_with_a_blunder(table):
        cards = table.chance([(a, b) for a in range(3) for b in range(3) if a != b])
        for player in (0, 1):
            table.tell(player, cards[player])
        lead = 1 if cards[0] > cards[1] else -1
        opening = table.choose(0, ["blunder", "check", "bet"])
        if opening == "blunder":
            return -cost * (1 + sum(cards)), cost * (1 + sum(cards))
        if opening == "check" and table.choose(1, ["check", "bet"]) == "check":
            return lead, -lead
        caller = int(opening == "bet")
        net = 2 * lead if table.choose(caller, ["fold", "call"]) == "call" else 2 * caller - 1
        return net, -net

    assert not cp.solve(kuhn_with_a_blunder, iterations=8).converged
    if cost > 1e6:  # CFR itself takes too long to forget the first iteration's regret
        assert not cp.solve(kuhn_with_a_blunder, iterations=10_000).converged
        return
    result = cp.solve(kuhn_with_a_blunder)
    assert (result.converged, result.target) == (True, 1e-3)
    assert result.values[0] == approx(-1 / 18, abs=2e-3)


def test_a_tiny_tie_break_does_not_tighten_the_usual_target():
    @cp.game()
    def pennies(table):
        first, second = (table.choose(player, [0, 1], seen_by=()) for player in (0, 1))
        net = (2 if first else 1) * (1 if first == second else -1) + 1e-9 * table.chance([0, 1])
        return net, -net

    assert cp.solve(pennies).target == approx(4e-5)


class Spot:
    def __init__(self):
        self.x = 0

    def __eq__(self, other):
        return isinstance(other, Spot) and self.x == other.x

    def __hash__(self):
        return hash(self.x)


@pytest.mark.parametrize("limit", [None, 1])
def test_a_fact_is_what_it_was_when_told(limit):
    def guess(table):
        hidden = table.chance([0, 1])
        table.tell(0, spot := Spot())
        table.tell(0, {"a": 1}.keys())
        right = table.choose(0, [0, 1]) == hidden
        spot.x += 1 + hidden
        return int(right), -int(right)

    result = cp.solve(cp.load(cp.game()(guess), max_histories=limit), "es", iterations=200)
    assert len(result.strategy[0]) == 1


def test_labels_may_differ_from_hand_to_hand():
    def rules(table):
        hands = table.chance(range(2), seen_by=0), table.chance(range(2), seen_by=1)
        table.state(hands)
        won = table.choose(0, [0, 1], labels=["lo", "hi"] if hands[0] else ["hi", "lo"])
        table.choose(1, [0, 1])
        return won, -won

    for limit in None, 1:
        game = cp.load(cp.game()(rules), max_histories=limit)
        strategy = cp.solve(game, iterations=50).strategy
        assert min(strategy[0]["1"]["hi"], strategy[0]["0"]["lo"]) > 0.99
        assert cp.evaluate(cp.game()(rules), strategy).values[0] > 0.99


def test_namesakes_are_not_lost_when_sampled_by_replay():
    def rules(table):
        table.tell(0, [1, "1"][table.chance([0, 1])])
        return table.choose(0, [0, 1]), 0

    result = cp.solve(cp.load(cp.game()(rules), max_histories=1), "es", iterations=50)
    with refused("both called '1'"):
        result.strategy.to_dict()


def test_a_key_that_does_not_equal_itself():
    def rules(table):
        table.state([table.choose(0, [0, 1]), float("nan")])
        return 0, 0

    with refused("does not equal itself"):
        cp.evaluate(cp.game()(rules))
