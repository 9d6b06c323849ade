"""Bounties, and the other keys of today's tables: sizes for each limper, posts and rake."""

import random
from itertools import permutations

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.poker.cards.ranges import parse_range
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import is_over, seats_in_hand

from helpers import PUSH_FOLD, SHORT_HANDED, refused

PRIZES = [50, 30, 20]


def prize_equities(after, before):
    """By every order of finishing. Of those who bust, the larger stack places higher."""
    alive = [n for n, stack in enumerate(after) if stack > 1e-9]
    prizes = [*PRIZES, *[0] * len(after)]
    won = [0.0] * len(after)
    for order in permutations(alive):
        odds = 1.0
        for place, player in enumerate(order):
            odds *= after[player] / sum(after[n] for n in order[place:])
        for place, player in enumerate(order):
            won[player] += odds * prizes[place]
    bust = [n for n in range(len(after)) if n not in alive]
    for player in bust:
        above = len(alive) + sum(before[n] > before[player] for n in bust)
        level = sum(before[n] == before[player] for n in bust)
        won[player] = sum(prizes[above : above + level]) / level
    return won


def by_brute_force(stacks, put_in, in_hand, strengths, icm):
    """Share out each pot. A bounty goes to those who win the last pot that its seat is in."""
    after = [stack - paid for stack, paid in zip(stacks, put_in, strict=True)]
    last_winners = {}
    below = 0
    for level in sorted(set(put_in)):
        pot = sum(min(paid, level) - min(paid, below) for paid in put_in)
        rivals = [seat for seat in in_hand if put_in[seat] >= level]
        winners = [s for s in rivals if strengths[s] == max(strengths[n] for n in rivals)]
        for seat in winners:
            after[seat] += pot / len(winners)
        last_winners |= dict.fromkeys(rivals, winners)
        below = level
    cash = [0.0] * len(stacks)
    for seat in in_hand:
        for winner in last_winners[seat] if after[seat] < 1e-9 else ():
            paid_out = icm["bounties"][seat] / (2 if icm["progressive"] else 1)
            cash[winner] += paid_out / len(last_winners[seat])
    after += icm["others"]
    unpaid = sum(icm["bounties"]) + icm["other_bounties"] - sum(cash)
    prizes = prize_equities(after, [*stacks, *icm["others"]])
    return [prizes[s] + cash[s] + unpaid * after[s] / sum(after) for s in range(len(stacks))]


@pytest.mark.parametrize("seed", range(12))
def test_payoffs_are_those_of_a_brute_force(seed):
    rng = random.Random(seed)
    seats = rng.choice([2, 3, 4, 5])
    stacks = [rng.choice([3, 5, 5, 8, 13]) for _ in range(seats)]
    icm = {"prizes": PRIZES, "others": [rng.choice([4, 9])], "other_bounties": rng.choice([0, 7])}
    icm |= {"bounties": rng.choices([0, 5, 12], k=seats), "progressive": rng.random() < 0.5}
    form = cp.spot(stack=stacks, blinds=[0.5, 1], push_fold=True, icm=icm).form
    at_the_start = None  # from which winnings count
    for _ in range(25):
        line = HandLine(form.table.notation)
        while not is_over(line.state):
            line.take(rng.choices(*zip(*weighted(form.table.options(line)), strict=True))[0])
        strengths = rng.choices([1, 2, 3], k=seats)
        put_in = [float(chips * form.table.chip) for chips in line.state.put_in]
        right = by_brute_force(stacks, put_in, seats_in_hand(line.state), strengths, icm)
        paid = [form.winnings(line.state, strengths, seat) for seat in range(seats)]
        at_the_start = np.subtract(right, paid) if at_the_start is None else at_the_start
        assert paid + at_the_start == approx(right, abs=1e-4), (line.text, strengths)


def weighted(options):
    return [(action, 1 if label == "f" else 3) for label, action in options.items()]


@pytest.mark.parametrize("stack", [[30, 60], [30, 60, 45]])
def test_an_exact_spot_pays_them_as_a_sampled_one(stack):
    icm = {"prizes": PRIZES, "others": [40], "other_bounties": 3, "progressive": False}
    icm["bounties"] = [10, 4, 6][: len(stack)]
    ranges = dict(zip(("sb", "co", "btn"), ("4c4d", "AhAd", "KhKd")[: len(stack)], strict=False))
    keys = {"board": "Ts3h2h5c9s", "pot": 6 * len(stack), "river": {"bet": "a"}}
    uniform = cp.Strategy.uniform(cp.spot(**keys, stack=stack, ranges=ranges, icm=icm))
    line = "a " + "c " * (len(stack) - 1)
    shown = [own.summary()["value"] for own in cp.browse(uniform, line).ranges]
    strengths = [1, 3, 2][: len(stack)]
    before = [own + 6 for own in stack]
    assert shown == approx(
        by_brute_force(before, [36] * len(stack), range(len(stack)), strengths, icm)
    )


def test_a_bounty_widens_the_call_of_the_seat_that_covers_it():
    def calls(**bounties):
        icm = {"prizes": PRIZES, "others": [20, 20], **bounties}
        table = cp.spot(stack=[8, 30], blinds=[0.5, 1], push_fold=True, icm=icm)
        pushing = {"sb": {"any": {"f": 1}, "22+,A2+,K9+": {"a": 1}}}
        solved = cp.solve(table, lock=pushing, iterations=30_000)
        return cp.browse(solved, "a").range().summary()["strategy"]["c"]

    assert calls(bounties={"sb": 20, "bb": 0}) > calls() + 0.2


def test_the_next_street_has_the_bounties_of_those_who_are_left():
    icm = {"prizes": PRIZES, "bounties": [5, 7, 11], "progressive": True}
    solved = cp.solve(cp.spot(**SHORT_HANDED, icm=icm), iterations=2000)
    later = cp.solve_from(solved, "r2.5 f c Ks9h7d", quick=True, iterations=0).game.spec["icm"]
    assert (later["bounties"], later["other_bounties"], later["progressive"]) == ([11, 5], 7, True)


def test_an_open_grows_with_each_limper():
    keys = {"seats": 4, "stack": 50, "blinds": [0.5, 1], "limp": ["co"]}
    table = cp.spot(**keys, preflop={"open": "2.5bb + 1bb"}).form.table
    raises = [list(table.options(table.read(line)))[-1] for line in ("", "f", "c", "c c")]
    assert raises == ["r2.5", "r2.5", "r3.5", "r4.5"]


@pytest.mark.parametrize(("before_flop", "won"), [(False, 3.5), (True, 2.9)])
def test_a_reraised_pot_is_raked_before_the_flop_only_if_asked(before_flop, won):
    form = cp.spot(**SHORT_HANDED, rake="10%", rake_before_flop=before_flop).form
    assert form.winnings(form.table.read("r2.5 f f").state, [1, 1, 1], 0) == approx(1.5)
    assert form.winnings(form.table.read("r2.5 a f f").state, [1, 1, 1], 1) == approx(won)


def test_a_post_counts_towards_a_call():
    table = cp.spot(**SHORT_HANDED | {"stack": [20] * 4, "posts": {"btn": 1}}).form.table
    here = table.read("f")
    assert (table.pot(here.state), list(table.options(here))) == (2.5, ["x", "r2.5"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"icm": {"prizes": PRIZES, "bounties": [1, 2]}}, "icm.bounties.*one for each"),
        ({"icm": {"prizes": PRIZES, "bounties": -1}}, "icm.bounties"),
        ({"icm": {"prizes": PRIZES, "progressive": True}}, "icm.progressive.*needs `bounties`"),
        ({"icm": {"prizes": PRIZES, "bounties": 1, "other_bounties": 2}}, "icm.other_bounties"),
        ({"rake_before_flop": True}, "rake_before_flop.*no rake"),
        ({"posts": {"sb": 1}}, "posts.sb.*has a blind"),
        ({"posts": {"btn": 2}}, "posts.btn.*at most the big blind"),
    ],
)
def test_a_bad_value_is_refused_with_its_key(keys, message):
    with refused(message):
        cp.spot(**PUSH_FOLD | {"seats": 3} | keys)


@pytest.mark.parametrize(
    ("words", "plain"),
    [
        ("Ax", "A2+"),
        ("Axs", "A2s+"),
        ("Qx+", "Q2+,K2+,A2+"),
        ("Any two", "any"),
        ("TT+,!KK", "TT,JJ,QQ,AA"),
    ],
)
def test_the_words_of_push_or_fold_charts(words, plain):
    assert parse_range(words) == approx(parse_range(plain))
