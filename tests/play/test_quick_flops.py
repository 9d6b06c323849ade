"""A quick run of a flop: what is exact in it, what it claims, and its later streets."""

import pickle
from functools import cache

import numpy as np
import pytest
import tomli_w
from pytest import approx

import counterplay as cp
from counterplay.poker.spot import as_quick
from counterplay.runs.solver import run_of
from counterplay.web.record import Record

from helpers import POLAR, invoke, invoke_json, refused

pytestmark = pytest.mark.slow

SIZES = {"bet": "60%", "raise": "a"}
FLOP = {
    "board": "Jh8h4c",
    "pot": 100,
    "stack": 200,
    "ranges": {"oop": "QQ+,88,AJs,T9s,65s", "ip": "JJ,99,AQs,KJs:0.5,76s"},
    "flop": SIZES,
    "turn": {"bet": "60%"},
    "river": {"bet": "a"},
}
TERMS = [{}, {"rake": "5%", "rake_cap": 8}, {"icm": {"prizes": [50, 30, 20], "others": [200]}}]


@cache
def solved():
    return cp.solve(cp.spot(**FLOP), quick=True)


@pytest.mark.parametrize("board", ["Jh8h4c", "Ac7d7s", "QhTh4h", "Ks7h2d", "5c5d5h"])
def test_the_draw_stands_for_every_card(board):
    draw = as_quick(cp.spot(**FLOP | {"board": board})).form.draw
    turns = dict(draw[:, :2].tolist())
    assert sum(turns.values()) == 49
    assert {int(draw[draw[:, 0] == turn, 3].sum()) for turn in turns} == {48}


@pytest.mark.parametrize("board", ["Jh8h4c", "Ac7d7s", "QhTh4h", "Ks7h2d"])
@pytest.mark.parametrize("merge", [True, False])
def test_equity_is_exact_for_every_hand(board, merge):
    """With no betting after the flop, a quick run has nothing left to sample."""
    spot = cp.spot(**FLOP | {"board": board, "turn": {}, "river": {}, "merge_suits": merge})
    quick, full = (cp.solve(spot, iterations=3, precision=64, quick=q) for q in (True, False))
    assert quick.values == approx(full.values)
    assert quick.sample_exploitability == approx(full.exploitability)
    for line in ("", "x b60"):
        ours, theirs = (cp.browse(result, line).range().values for result in (quick, full))
        assert ours == approx(theirs, abs=1e-8)


def test_it_claims_no_exploitability():
    result = solved()
    unknown = result.exploitability, result.nash_conv, result.gains
    assert (*unknown, result.unrestricted_exploitability) == (None,) * 4
    assert {measured.exploitability for measured in result.history} == {None}
    assert (result.quick, result.converged, result.stopped_by) == (True, False, "target")
    assert result.sample_exploitability <= result.target
    assert "may be off by" in result.notes[0]
    assert [own.summary()["value"] for own in cp.browse(result).ranges] == approx(result.values)


@pytest.mark.parametrize("terms", TERMS)
def test_it_is_near_the_solve_with_all_cards(terms):
    spot = cp.spot(**FLOP | terms)
    quick, full = (cp.solve(spot, quick=q, target="0.2%", threads=2) for q in (True, False))
    assert len(quick.game.form.draw) < 49 * 48 / 10
    assert quick.values == approx(full.values, abs=quick.values_error)
    judged = cp.flop_gap(quick, target="0.2%", threads=2)
    assert judged.gap < 0.006 * spot.traits.pot
    assert (judged.error is None) == bool(terms)


def hand_errors(quick, full):
    """In chips, for each hand of both ranges."""
    pairs = zip(cp.browse(quick).ranges, cp.browse(full).ranges, strict=True)
    return np.concatenate([ours.value - theirs.value for ours, theirs in pairs])


@pytest.mark.parametrize("stack", [200, 2000])
def test_the_stated_error_holds_for_each_hand(stack):
    ranges = {"oop": "99,AA,87s,A5s", "ip": "QJs,TT,KQs,65s"}
    sizes = {"flop": {"bet": "60%"}, "turn": {"bet": "150%"}, "river": {"bet": "a"}}
    spot = cp.spot("Ts9s4d", 100, stack, ranges, **sizes)
    quick, full = cp.solve(spot, quick=True), cp.solve(spot, target="0.02%")
    assert abs(hand_errors(quick, full)).max() < quick.values_error
    assert (quick.values_error > solved().values_error) == (stack > FLOP["stack"])


def test_small_pairs_make_their_sets_no_more_often_than_they_should():
    """The most typical card of each cluster would be the same blank on every board."""
    ranges = {"oop": "22+,A2s+,K9s+,QTs+,JTs,T9s,ATo+", "ip": "22+,A2s+,K5s+,Q8s+,98s,A8o+,KJo+"}
    shares = []
    for board in ["Kd9c6h", "AsJh7c", "Qc8c5d", "JdTd6s", "Ah8h8c", "KsQd7h"]:
        draw = as_quick(cp.spot(**FLOP | {"board": board, "ranges": ranges})).form.draw
        turn, turns, river, rivers = draw.T
        makes_a_set = [(turn // 4 == rank) | (river // 4 == rank) for rank in range(3)]
        shares.append(makes_a_set @ (turns * rivers) / (49 * 48))
    assert np.mean(shares, axis=0) == approx(1 - 45 * 44 / (49 * 48), abs=0.01)


MANY_SIZES = {
    "stack": 600,
    "turn": {"bet": "33%,75%,150%", "raise": "60%,a"},
    "river": {"bet": "33%,75%,150%,a", "raise": "60%,a"},
}
ONE_SIZE = {"stack": 600} | {street: {"bet": "75%", "raise": "60%"} for street in ("turn", "river")}


def test_later_menus_cost_nothing_and_are_there_when_a_turn_is_asked_for():
    many, one = (
        cp.solve(cp.spot(**FLOP | menus), quick=True, iterations=3)
        for menus in (MANY_SIZES, ONE_SIZE)
    )
    assert many.table_bytes < 1.1 * one.table_bytes
    assert many.values_error > one.values_error
    assert cp.browse(many, "x x 2d").options == ["x", "b33", "b75", "b150"]
    assert cp.browse(many, "x x 2d b33 c 3s").options == ["x", "b55", "b125", "b249", "a567"]


def test_a_lock_on_a_size_that_the_lean_tree_would_drop_keeps_its_meaning(tmp_path):
    spot = cp.spot(**FLOP | MANY_SIZES)
    lock = {"ip": {"any x x * b33": {"f": 1}}}
    cp.solve(spot, quick=True, lock=lock, iterations=40, save=tmp_path / "run")
    locked = cp.resume(tmp_path / "run", iterations=80)
    free = cp.solve(spot, quick=True, iterations=80)
    full = cp.solve(spot, lock=lock, iterations=80)
    assert locked.values[0] == approx(full.values[0], abs=1)
    assert locked.values[0] > free.values[0] + 2
    assert cp.browse(locked, "x x 2d b33").range().summary()["strategy"]["f"] == approx(1)


def test_a_removed_later_call_binds_the_player_in_the_lean_tree_too():
    keys = FLOP | MANY_SIZES | {"remove": ["x x b33 c", "x x b33 r133", "x x b33 a"]}
    quick, full = (cp.solve(cp.spot(**keys), quick=q, iterations=80) for q in (True, False))
    free = cp.solve(cp.spot(**FLOP | MANY_SIZES), quick=True, iterations=80)
    assert quick.values[0] == approx(full.values[0], abs=1)
    assert quick.values[0] > free.values[0] + 2


def test_the_flop_gap_finds_a_poor_strategy():
    poor = cp.flop_gap(cp.solve(cp.spot(**FLOP), quick=True, iterations=1), target="1%")
    assert poor.gap - poor.error > 5
    with refused("for a quick run"):
        cp.flop_gap(cp.solve(cp.spot(**POLAR), iterations=1))


@pytest.mark.parametrize("line", ["x b60 c 2d", "x b60 c Ah x", "b60 c 9s x x 2c"])
def test_later_streets_have_all_their_cards(line):
    """The same flop strategy, held in a solve with all cards, gives the same ranges and odds."""
    found = cp.browse(solved(), line)
    held = cp.browse(solved_behind_it(), line)
    assert (found.line, found.board, found.options) == (held.line, held.board, held.options)
    assert found.card_odds == approx(held.card_odds)
    if line.endswith("2d"):
        assert found.probability == approx(held.probability, rel=1e-4)
        assert found.range().weights() == approx(held.range().weights(), abs=1e-5)
        assert found.range().summary()["value"] == approx(held.range().summary()["value"], abs=2)
    hand = next(iter(found.hands))
    assert solved().strategy[found.player][f"{hand} {line}"] == approx(found[hand].strategy)


@cache
def solved_behind_it():
    return cp.solve(cp.spot(**FLOP), lock=solved(), target="0.05%", threads=2)


def test_every_turn_can_be_asked_for():
    assert len(cp.browse(solved(), "x x").options) == 49
    assert cp.browse(solved(), "x x", "2d") == cp.browse(solved(), "x x 2d")
    rows = cp.study(solved(), "b60 c", by="card")
    assert (len(rows), sum(row["weight"] for row in rows)) == (49, approx(1))
    for line in ("b60 a c 2d", "b60 a c 2d Ac"):
        ours, theirs = (
            cp.browse(r, line).range().summary() for r in (solved(), solved_behind_it())
        )
        assert (ours["equity"], ours["value"]) == approx((theirs["equity"], theirs["value"]), 1e-4)
    with refused("card"):
        cp.browse(solved(), "x x Jh")


def test_only_the_flop_has_rows(tmp_path):
    rows = solved().strategy.to_dict()
    assert {len(name.split()) for name in rows[0]} == {1, 3}
    assert [len(part) for part in solved().strategy] == [len(rows[0]), len(rows[1])]
    cp.export(solved(), tmp_path / "flop.json")
    cp.export(solved(), tmp_path / "turn.json", line="x x", board="2d")
    flop, turn = ((tmp_path / name).read_text() for name in ("flop.json", "turn.json"))
    assert "x x" not in flop
    assert "x x 2d x x 3s" in turn
    with refused("flop's actions too"):
        cp.export(solved(), tmp_path / "all.json", board="2d")


def test_it_is_saved_resumed_and_threaded_without_a_change(tmp_path):
    spot = cp.spot(**FLOP)
    straight = cp.solve(spot, quick=True, iterations=20)
    cp.solve(spot, quick=True, iterations=7, threads=2, save=tmp_path / "run")
    for game in (None, spot, straight.game):
        resumed = cp.resume(tmp_path / "run", game, iterations=20)
        assert resumed.quick
        assert resumed.strategy == straight.strategy
    assert pickle.loads(pickle.dumps(straight.strategy)) == straight.strategy
    assert not cp.solve(straight.game, iterations=1).quick
    with refused("quick run goes on"):
        cp.resume(tmp_path / "run", device="gpu")


@pytest.mark.parametrize("hands", ["overpair", "AdAc"])  # the second tells merged suits apart
def test_locks_hold_on_the_flop_and_carry_into_the_turn(hands, tmp_path):
    lock = {"oop": {hands: {"b60": 1}, "any b60 c *": {"x": 1}}}
    cp.solve(cp.spot(**FLOP), quick=True, lock=lock, iterations=9, save=tmp_path / "run")
    assert cp.browse(tmp_path / "run")["AdAc"].strategy["b60"] == 1
    assert cp.browse(tmp_path / "run", "b60 c 2d")["AdAc"].strategy["x"] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"algorithm": "es"}, "algorithm es"),
        ({"algorithm": "pcs"}, "algorithm pcs"),
        ({"algorithm": "hedge"}, "algorithm hedge"),
        ({"track_regret": True}, "tracked regret"),
        ({"device": "gpu"}, "a GPU"),
        ({"scheduler": "unused"}, "a scheduler"),
        ({"initial": {}}, "initial strategy"),
        ({"abstraction": str}, "an abstraction"),
        ({"lock": {"oop": {"any x x 2d": {"x": 1}}}}, "names a turn or river"),
    ],
)
def test_what_needs_all_cards_is_refused_by_name(arguments, words):
    with refused(words):
        cp.Solver(cp.spot(**FLOP), quick=True, **arguments)


def test_a_flop_strategy_does_not_pass_for_a_whole_one(tmp_path):
    spot = cp.spot(**FLOP)
    uses = [
        lambda: cp.evaluate(spot, solved()),
        lambda: cp.evaluate(solved().game, solved(), plays=10),
        lambda: cp.exploits(spot, solved()),
        lambda: cp.best_response(spot, solved(), 0),
        lambda: cp.solve(spot, initial=solved()),
        lambda: cp.lock_cost(solved()),
        lambda: cp.local_best_response(solved(), hands=10),
        lambda: cp.export(solved(), tmp_path / "game.efg"),
    ]
    for use in uses:
        with refused("quick run|strategies for holdem"):
            use()
    for game in ("kuhn", cp.spot(**POLAR), cp.spot(**FLOP, start="x x")):
        with refused("--quick is for"):
            cp.solve(game, quick=True)


def test_the_commands(tmp_path):
    (spot := tmp_path / "flop.toml").write_text(tomli_w.dumps(FLOP))
    run = tmp_path / "flop.run"
    printed = invoke("solve", spot, "--quick", "--save", run, "--report", tmp_path / "report.html")
    assert "on the drawn run-outs" in printed
    assert invoke_json("show", run, "--line", "x x 2d")["board"] == "Jh8h4c2d"
    assert 0 <= invoke_json("show", run, "--flop-gap")["gap"] < 0.6
    part = invoke_json("resolve", run, "--line", "x b35", "--quick")
    assert (part["quick"], part["exploitability"]) == (True, None)
    assert invoke_json("resolve", run, "--line", "x b35 c 2d")["converged"]


def test_a_batch_keeps_quick_and_full_answers_apart(tmp_path):
    (spot := tmp_path / "flop.toml").write_text(tomli_w.dumps(FLOP))
    how = {"boards": ["Jh8h4c"], "iterations": 5, "lines": ["x"]}
    done = cp.batch(spot, tmp_path / "out", quick=True, **how)
    (row,) = done.rows
    assert (row["status"], row["exploitability"], done.mean("exploitability")) == (
        "solved",
        None,
        None,
    )
    assert row["value_oop"] == approx(cp.solve(spot, quick=True, iterations=5).values[0])
    assert row["values_error"] == solved().values_error
    assert cp.batch(spot, tmp_path / "out", quick=True, **how).counts["skipped"] == 1
    assert cp.batch(spot, tmp_path / "out", **how).rows[0]["exploitability"] > 0


def test_the_page_shows_no_exploitability_and_stops_at_the_target():
    solver = cp.Solver(cp.spot(**FLOP), quick=True)
    record = Record(run_of(solver))
    solver.run(target="2%", callback=record.add)
    shown = record.to_json()
    assert (shown["exact"], shown["quick_error"] > 0, record.on_target) == (False, True, True)
    assert set(shown["history"]["exploitability"]) == {None}


def test_with_rake_a_results_values_are_those_of_its_ranges():
    ranges = {"oop": "AhAs,5d4d,QQ:0.5", "ip": "KcKd,Th9h"}
    raked = cp.spot("Ts3h2h", 100, 100, ranges, turn={"bet": "a"}, river={"bet": "50%"}, rake="5%")
    result = cp.solve(raked, quick=True, iterations=12, precision=64)
    assert [own.summary()["value"] for own in cp.browse(result).ranges] == approx(result.values)
