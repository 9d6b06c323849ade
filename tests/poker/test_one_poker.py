"""The same questions, put to exact spots, quick flops, a table and `holdem`."""

import random
import tomllib
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.play.drills.choosing import drill_on
from counterplay.poker.cards.notation import HAND_NUMBERS, HOLDS
from counterplay.poker.cards.ranges import read_range
from counterplay.runs.browse import poker_solution

from helpers import invoke, refused

STREET = {"bet": "50%", "raise": "a"}
RANGES = {"bb": "99-77,AQs,KQs,87s,65s", "btn": "QQ+,AKs,A5s,T9s"}
AMOUNTS = {"pot": 6, "stack": 12, "chip": 0.01, "ranges": RANGES}
TABLE = {
    "stack": [12, 10, 14],
    "blinds": [0.5, 1],
    "buckets": 1,
    "ranges": {"btn": RANGES["btn"], "bb": RANGES["bb"]},
    "preflop": {"open": "2.5bb", "raise": "a"},
    "flop": STREET,
}


class Case(NamedTuple):
    first: str  # the seat that acts first
    bet: str  # a line that ends facing a bet
    story: str
    later: str  # a line that ends on a later street, with bb to act
    off_the_menu: str


CASES = {
    "exact": Case("bb", "x b3", "K♠9♥7♦4♣ (6): BB checks, BTN bets 3.", "x x 2h", "x b4"),
    "quick": Case("bb", "x b3", "K♠9♥7♦ (6): BB checks, BTN bets 3.", "x x 2h", "x b4"),
    "three": Case("sb", "b3", "K♠9♥7♦4♣ (6): SB bets 3.", "x x x 2h x", "b4"),
    "quick three": Case("sb", "b3", "K♠9♥7♦ (6): SB bets 3.", "x x x 2h x", "b4"),
    "table": Case("btn", "r2.5 f", "BTN raises to 2.5, SB folds.", "r2.5 f c Ks9h7d", "r3 f"),
    "holdem": Case("sb", "r300", "SB raises to 300.", "r300 c Ks9h7d", "r250"),
}


@cache
def solved(kind):
    if kind == "exact":
        return cp.solve(cp.spot("Ks9h7d4c", **AMOUNTS, turn=STREET, river=STREET), target="0.1%")
    if kind == "quick":
        return cp.solve(cp.spot("Ks9h7d", **AMOUNTS, flop=STREET, turn=STREET), quick=True)
    three = AMOUNTS | {"ranges": {"sb": "JJ-TT,KJs,QJs"} | RANGES, "stack": [12, 10, 14]}
    if kind == "three":
        return cp.solve(cp.spot("Ks9h7d4c", **three, turn=STREET, river=STREET), target="0.1%")
    if kind == "quick three":
        return cp.solve(cp.spot("Ks9h7d", **three, flop=STREET, turn=STREET), quick=True)
    holdem = "holdem(stack=8,bets=100%,raises=100%,buckets=1,bucketing=percentile)"
    return cp.solve(cp.spot(**TABLE) if kind == "table" else holdem, iterations=20_000)


@pytest.fixture(params=CASES)
def kind(request):
    return request.param


def test_a_position_has_the_table_and_the_line_in_words(kind):
    place = cp.browse(solved(kind), CASES[kind].bet)
    start = cp.browse(solved(kind))
    assert start.seats[start.player] == CASES[kind].first
    assert (place.seats[place.player], place.story) == ("bb", CASES[kind].story)
    assert place.pot + sum(place.stacks) == approx(start.pot + sum(start.stacks))
    assert place.to_call > 0
    assert place.options[:2] == ["f", "c"]


def test_the_policy_the_ranges_and_the_position_agree(kind):
    solution = poker_solution(solved(kind))
    case = CASES[kind]
    for text in ("", case.bet, case.later):
        line = solution.read(text)
        place = solution.outline(text)
        policy = solution.policy(line)
        assert list(policy) == place.options == list(solution.table.options(line))
        own = place.range()
        assert np.transpose(list(policy.values()))[own.hands] == approx(own.strategy, abs=1e-6)
        assert own.strategy.sum(axis=1) == approx(1, abs=1e-5)
        reach = np.array([each.weights() for each in place.ranges])
        assert solution.ranges(line).reach == approx(reach, abs=1e-6)
        assert solution.ranges(line).probability == approx(place.probability, rel=1e-4, abs=1e-6)


def test_folding_is_worth_nothing_from_here_and_equities_share_the_pot(kind):
    rows = cp.study(solved(kind), CASES[kind].bet, by="seat")
    assert sum(row["equity"] or 0 for row in rows) == approx(1, abs=1e-6)
    (own,) = (row for row in rows if row["seat"] == "bb")
    assert own["f_value_here"] == approx(0, abs=1e-3)


def test_charts_and_ranges_are_written(kind, tmp_path):
    first = [row for row in cp.study(solved(kind), by="chart") if not row["line"]]
    assert sum(row["share"] for row in first) == approx(1, abs=1e-5)
    cp.export(solved(kind), tmp_path / "bb.txt", line=CASES[kind].bet, seat="bb")
    own = cp.browse(solved(kind), CASES[kind].bet).range("bb")
    written = read_range((tmp_path / "bb.txt").read_text()) * ~HOLDS[list(own.board)].any(axis=0)
    assert written == approx(own.weights() / own.reach.max(), abs=1e-3)


def test_the_next_spot_keeps_the_names_and_is_the_file_that_export_writes(kind, tmp_path):
    line = CASES[kind].later
    here = cp.browse(solved(kind), line)
    cp.export(solved(kind), tmp_path / "later.toml", line=line)
    for part in (
        cp.solve_from(solved(kind), line, iterations=1, quick=len(here.board) == 6),
        cp.solve(tmp_path / "later.toml", iterations=1, quick=len(here.board) == 6),
    ):
        there = cp.browse(part)
        assert (there.board, there.pot, there.options) == (here.board, here.pot, here.options)
        assert there.seats[there.player] == "bb"
        assert "three" in kind or there.range("oop") is there.range("bb")
        before, now = (place.range("bb").weights() for place in (here, there))
        assert now / now.max() == approx(before / before.max(), abs=1.1e-3)


def test_a_bet_off_the_menu_is_solved_on_the_way(kind):
    if kind == "holdem":
        assert cp.browse(solved(kind), CASES[kind].off_the_menu)["AhAd"].value is None
    part = cp.solve_from(
        solved(kind), CASES[kind].off_the_menu, iterations=1, quick="quick" in kind
    )
    assert cp.browse(part).line == CASES[kind].off_the_menu


def test_a_habit_is_locked(kind):
    result = solved(kind)
    rows = cp.lock_as(result, f"{CASES[kind].bet}: folds 70%")
    locked = cp.solve(result.game, lock=rows, quick=result.quick, iterations=200)
    place = cp.browse(locked, CASES[kind].bet)
    assert place.range().summary()["strategy"]["f"] == approx(0.7, abs=0.1)


def test_a_drill_grades_a_fold_by_the_positions_values(kind):
    drill = drill_on(solved(kind).strategy, True, CASES[kind].bet)
    seat = drill.seat_named("bb")
    rng = random.Random(0)
    path = drill.play_on(drill.deal(rng), seat, rng)
    hand = drill.scene(path, seat).table.hands[seat]
    path, grade = drill.take(path, "fold")
    own = cp.browse(solved(kind), CASES[kind].bet).range()
    (at,) = np.flatnonzero(own.hands == HAND_NUMBERS[hand])
    assert list(grade.values.values()) == approx(own.values[at] - own.given_up)
    assert drill.scene(drill.play_on(path, seat, rng), seat).payoff < 0


def test_the_terminal_tells_the_line_and_has_no_figure_that_is_missing(kind, tmp_path):
    cp.solve(solved(kind).game, quick="quick" in kind, iterations=50, save=tmp_path / "run")
    summary = invoke("resume", tmp_path / "run", "--iterations", 60)
    assert "n/a" not in summary or kind == "holdem"
    assert ("proxy" in summary) == (kind == "holdem")
    shown = invoke("show", tmp_path / "run", "--line", CASES[kind].bet)
    assert shown.startswith(f"{CASES[kind].story} BB acts.")
    assert "f = fold (f)" in shown


def test_a_table_of_two_is_a_bot_and_is_judged():
    """It is `holdem` in other units, so both play alike and lose alike."""
    table = {"seats": 2, "stack": 8, "blinds": [0.5, 1], "buckets": 1}
    table["preflop"] = {"open": "100%", "raise": "100%"}
    table |= {street: {"bet": "100%", "raise": "100%"} for street in ("flop", "turn", "river")}
    own = cp.solve(cp.spot(**table), iterations=20_000)
    bots = [cp.HoldemBot(each, resolve=False) for each in (own, solved("holdem"))]
    for lines in (
        ("r3", "r300"),
        ("r2.5 c Ks9h7d b2", "r250 c Ks9h7d b200"),
        ("c x 2c2d2h", "c x 2c2d2h"),
    ):
        for hand in ("AhAd", "7c2s", "JhTh"):
            mine, its = (bot.strategy(hand, line) for bot, line in zip(bots, lines, strict=True))
            assert list(mine.values()) == approx(list(its.values()), abs=1e-5)
    mine, its = (cp.local_best_response(each, hands=64) for each in (own, solved("holdem")))
    assert mine.bb_per_hand == approx(its.bb_per_hand, abs=1e-4)
    assert mine.chips_per_hand == approx(mine.bb_per_hand)
    with refused("played by two seats"):
        cp.local_best_response(solved("table"))


def test_menus_replace_those_of_a_run_or_a_spot(tmp_path):
    menus = tmp_path / "menus.toml"
    menus.write_text('board = "2c2d2h"\n[flop.oop]\nbet = "20%"\n[flop.ip]\nbet = "2bb"\n')
    line = CASES["table"].later
    part = cp.solve_from(solved("table"), line, menus=menus, iterations=1, quick=True)
    assert cp.browse(part).options == ["x", "b1.1"]
    assert cp.browse(part, "x b2").options == ["f", "c"]

    cp.solve(solved("table").game, iterations=2000, save=tmp_path / "run")
    asked = {"boards": ["Ks9h7d"], "menus": menus, "iterations": 1, "quick": True}
    (row,) = cp.batch(tmp_path / "run", tmp_path / "flops", lines=["r2.5 f c"], **asked).rows
    assert {"oop_b1.1", "value_oop"} <= row.keys()
    assert cp.flop_report(tmp_path / "flops", seat="oop").seat == "bb"

    menus.write_text('[flpo]\nbet = "20%"\n')
    with refused("menus.toml, line 1: flpo.*Did you mean 'flop'"):
        cp.solve_from(solved("table"), line, menus=menus)


def test_export_replaces_no_spot_of_the_users_own(tmp_path):
    path = tmp_path / "spot.toml"
    for line in ("x", "x b3"):
        cp.export(solved("exact"), path, line=line)
    assert tomllib.loads(path.read_text("utf-8"))["start"] == "x b3"
    path.write_text('board = "Ks9h7d"\n')
    with refused("a spot of your own"):
        cp.export(solved("exact"), path)
