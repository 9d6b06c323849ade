"""Looking at a seated spot, locking it, and going on from it to the flop."""

import csv
import io
import pickle
import zipfile

import pytest
import tomli_w
from pytest import approx

import counterplay as cp
from counterplay.play.spot_at import spot_at
from counterplay.poker.cards.ranges import parse_range
from counterplay.runs.browse import poker_solution

from helpers import PUSH_FOLD, SHORT_HANDED, THREE_WAY, invoke, invoke_json, refused

pytestmark = pytest.mark.slow

TERMS = {"ante": 0.1, "rake": "5%", "rake_cap": 1, "icm": {"prizes": [50, 30, 20], "others": [9]}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("seated") / "three.run"
    cp.solve(cp.spot(**SHORT_HANDED), iterations=100_000, save=path)
    return path


@pytest.fixture(scope="module")
def solved(run):
    return cp.Solver.open(run).result()


def test_a_position_is_that_of_the_exact_game():
    seated = cp.solve(cp.spot(**PUSH_FOLD | {"seats": 2}), iterations=2000).strategy
    rows = seated.to_dict().items()
    same = {
        p: {n.replace("a10", "a"): list(r.values()) for n, r in part.items()} for p, part in rows
    }
    exact = cp.Strategy.from_dict("push_fold", same)
    for line in ("", "a"):
        ours, theirs = cp.browse(seated, line), cp.browse(exact, line)
        assert 0 < ours.values_ci95 < 0.05
        for name, hand in theirs.hands.items():
            assert list(ours[name].values.values()) == approx(
                list(hand.values.values()), abs=4 * ours.values_ci95
            )
            assert (ours[name].equity, ours[name].reach) == approx(
                (hand.equity, hand.reach), abs=1e-5
            )
    assert ours["AhKh"] == ours["AKs"]


def test_values_agree_with_the_result(solved):
    first = cp.browse(solved)
    assert [own.summary()["value"] for own in first.ranges] == approx(solved.values, abs=0.08)
    place = cp.browse(solved, "r2.5 f")
    assert (place.pot, place.stacks, place.to_call) == (4, (17.5, 11.5, 15), 1.5)
    assert (place.folded, place.status) == (("sb",), "solved")
    assert place["72o"].values["f"] == approx(-1)
    assert place.range().summary()["values_here"]["f"] == approx(0, abs=1e-4)
    after = [cp.browse(solved, f"r2.5 f {action}").probability for action in place.options]
    assert sum(after) == approx(place.probability, rel=0.01)


def test_later_streets_show_real_hands_by_their_buckets(solved):
    waiting = cp.browse(solved, "r2.5 f c")
    assert (waiting.player, len(waiting.options)) == (None, 52)
    flop = cp.browse(solved, "r2.5 f c Ks9h7d x b2.75")
    assert (flop.player, flop.bucketed, flop.board) == (2, True, "Ks9h7d")
    assert flop["KhKd"].strategy == approx(solved.strategy[2]["bucket6 r2.5 f c flop x b2.75"])
    assert flop["KhKd"].equity > 0.9 > 0.2 > flop["3h2c"].equity
    assert flop["3h2c"].strategy["f"] > 0.9


def test_a_line_that_play_avoids_is_learnt_and_marked():
    result = cp.solve(
        cp.spot(**PUSH_FOLD),
        lock={"btn": {"any": {"a": 0.99999, "f": 0.00001}}},
        iterations=200_000,
    )
    place = cp.browse(result, "f")
    assert place.status == "unsolved"
    assert place.loss < 0.01 < 0.2 < cp.browse(cp.Strategy.uniform(result.game), "f").loss


def test_a_lock_by_range_gives_the_best_reply_to_it(tmp_path):
    (tmp_path / "pool.csv").write_text(
        'player,information_set,action,probability\nBB,any push,fold,1\nbb,"TT+,AK a",call,100%\n'
    )
    spot = cp.spot(**PUSH_FOLD | {"seats": 2})
    result = cp.solve(spot, lock=tmp_path / "pool.csv", iterations=50_000, save=tmp_path / "run")
    assert result.strategy[1]["AKo a"] == {"f": 0, "c": 1}
    assert result.strategy[1]["99 a"] == {"f": 1, "c": 0}
    assert result.strategy[0]["72o"]["a10"] > 0.999
    assert result.gains == approx((0, 0), abs=1e-4)
    assert result.unrestricted_exploitability is None
    assert cp.evaluate(spot, result).gains[1] > 1
    assert cp.resume(tmp_path / "run", iterations=50_100).strategy[1]["99 a"]["f"] == 1


def test_a_forbidden_action_leaves_the_rest_free():
    lock = {"sb": {"any f": {"c": 0}, "any f r2.5 c * * *": {"x": 1}}}
    result = cp.solve(cp.spot(**SHORT_HANDED), lock=lock, iterations=20_000)
    place = cp.browse(result, "f")
    assert place.unsolved_actions == ["c"]
    assert (place["AA"].strategy["r2.5"], place["72o"].strategy["f"]) == approx((1, 1), abs=0.02)
    assert place["AA"].values["c"] is None
    assert result.strategy[1]["bucket6 f r2.5 c flop"]["x"] == 1


@pytest.mark.parametrize(
    ("lock", "words"),
    [
        ({"btn": {"AhKh": {"f": 1}}}, "whole classes"),
        ({"bb": {"AA": {"f": 1}}}, "btn acts there"),
        ({"btn": {"top_pair": {"f": 1}}}, "need a board"),
        ({"sb": {"AA r3": {"f": 1}}}, "the tree has no r3"),
        ({"bb": {"AA r2.5 f c * * *": {"x": 1}}}, "bucket1 to bucket6"),
        ({"bb": {"any r2.5 f c Ks9h7d": {"x": 1}}}, "all boards share"),
        ({"utg": {"AA": {"f": 1}}}, "no seat 'utg'"),
    ],
)
def test_a_wrong_lock_is_named(lock, words):
    with refused(words):
        cp.Solver(cp.spot(**SHORT_HANDED), lock=lock)


def test_a_strategy_table_goes_there_and_back(tmp_path):
    result = cp.solve(cp.spot(**THREE_WAY | {"board": "Ts3h2h5c", "buckets": 3}), iterations=500)
    cp.export(result, tmp_path / "table.csv")
    again = cp.read_strategy(result.game, tmp_path / "table.csv")
    assert again.probabilities == approx(result.strategy.probabilities, abs=1e-6)


def test_a_result_travels_to_another_process(solved):
    again = pickle.loads(pickle.dumps(solved))
    assert again.strategy == solved.strategy
    assert again.strategy.infosets is again.game.form.infosets


def test_a_pack_of_charts(run, solved, tmp_path):
    invoke("export", run, "--to", tmp_path / "pack.zip")
    with zipfile.ZipFile(tmp_path / "pack.zip") as pack:
        index = list(csv.DictReader(io.StringIO(pack.read("index.csv").decode("utf-8-sig"))))
        calls = parse_range(pack.read("bb/r2.5_f_c.txt").decode())
        assert {row["file"] for row in index} | {"index.csv"} == set(pack.namelist())
    assert len(index) == len(solved.game.form.game.tree.source)
    assert calls == approx(cp.browse(solved, "r2.5 f c").range("bb").weights(), abs=0.0051)
    (row,) = [row for row in index if row["file"] == "btn/r2.5.txt"]
    first = cp.browse(solved)
    assert float(row["share"]) == approx(first.mean(list(first.hands))["strategy"][1])
    assert {row["seat"] for row in cp.study(solved, "f", by="chart", seat="bb")} == {"bb"}


def test_show(run):
    shown = invoke("show", run)
    assert "BTN acts." in shown
    assert "BTN folds. SB acts." in shown
    assert float(shown.splitlines()[3].split()[0]) > 3  # the value of aces
    assert (
        invoke_json("show", run, "--line=r2.5", "--hand=AKs")["hands"]["AKs"]["strategy"]["f"]
        < 0.01
    )
    assert len(invoke_json("show", run, "--line=r2.5 f", "--by=grid", "--seat=btn")["rows"]) == 169
    assert len(invoke_json("show", run, "--line=r2.5 f", "--by=hand")["rows"]) == 1326


def test_the_flop_has_the_lines_ranges_pot_stacks_and_terms():
    flop = {"bet": "2bb", "raise": "a", "btn": {"bet": "75%"}, "sb": {"bet": "a"}}
    result = cp.solve(cp.spot(**SHORT_HANDED | TERMS | {"flop": flop}), iterations=20_000)
    line = "r2.5 f c Ks9h7d"
    before = cp.browse(result, line)
    exact = cp.solve_from(result, line, iterations=0)
    after = cp.browse(exact)
    assert (after.board, after.pot, after.stacks) == ("Ks9h7d", 5.8, (13.4, 17.4))
    assert (after.options, cp.browse(exact, "x").options) == (["x", "b2"], ["x", "b4.35"])
    for old, new in (("bb", "oop"), ("btn", "ip")):
        weights = before.range(old).weights()
        assert after.range(new).weights() == approx(weights / weights.max(), abs=2e-3)
    assert exact.game.spec["icm"]["others"] == [9, 11.4]
    # Once a seat has folded, both spots pay the same, whatever their strategies.
    folded, same = cp.browse(result, f"{line} b2 f"), cp.browse(exact, "b2 f")
    assert folded.range("bb").summary()["value"] == approx(same.range("oop").summary()["value"])


@pytest.mark.parametrize("counts_pot", [False, True])
@pytest.mark.parametrize("threshold", ["30%", "50%", "75%"])
@pytest.mark.filterwarnings("ignore:The line")
def test_the_next_street_has_the_same_all_ins(threshold, counts_pot):
    sizes = {"bet": " ".join(f"{total}c" for total in range(1, 14))}
    terms = {"all_in_threshold": threshold, "threshold_counts_pot": counts_pot, "ante": 0.5}
    strategy = cp.Strategy.uniform(
        cp.spot(**SHORT_HANDED | terms | {"stack": [17] * 3, "flop": sizes, "turn": {}})
    )
    lines = strategy.game.form.tree_lines
    for line in ("r2.5 f c", "r2.5 c c"):
        later = cp.spot(**spot_at(poker_solution(strategy), f"{line} Ks9h7d").spec)
        assert cp.browse(cp.Strategy.uniform(later)).options == list(
            lines.options(lines.read(line))
        )


def test_new_sizes_reach_a_spot_further_down(tmp_path):
    flop = {"bet": "2bb", "bb": {"bet": "50%", "raise": "a"}}
    ranges = {"btn": "AA,KQs", "bb": "QQ,T9s"}
    cp.solve(
        cp.spot(**SHORT_HANDED | {"flop": flop, "ranges": ranges}),
        iterations=0,
        save=tmp_path / "run",
    )
    shown = invoke(
        "resolve", tmp_path / "run", "--line=r2.5 f c Ks9h7d x", "--bet=3bb", "--iterations=1"
    )
    assert "after r2.5 f c Ks 9h 7d (bb btn) from x" in shown
    assert "b = bet 3 (b3) " in shown
    with refused("before all of Ks9h7d2c have come"):
        cp.solve_from(tmp_path / "run", "r2.5 f c", "Ks9h7d2c")


def test_realisation_is_given_only_where_there_is_one_pot(solved):
    def realised(line):
        return cp.browse(solved, line).range("btn").summary()["realisation"]

    assert realised("r2.5 f") is realised("r2.5 a c c Ks9h7d") is None
    assert 0.7 < realised("r2.5 f c") < 1.4
    with refused("A flop is three cards"):
        cp.study(solved, "r2.5 f c", by="card")


def test_three_to_the_flop_are_sampled_and_a_later_card_is_exact(solved):
    three = cp.solve_from(solved, "r2.5 c c Ks9h7d", iterations=10)
    assert three.game.traits.player_names == ("sb", "bb", "btn")
    assert cp.browse(three).stacks == (9.5, 13.5, 17.5)
    turn = cp.solve_from(three, "x x b3.75 f c 2h", changes={"river": {"bet": "a"}}, iterations=5)
    assert (cp.browse(turn).pot, cp.browse(turn).board) == (15, "Ks9h7d2h")
    assert turn.exploitability is not None


@pytest.mark.parametrize(
    ("line", "words"), [("r2.5 f c", "Add the cards"), ("r2.5 f f", "Nobody acts")]
)
def test_a_line_that_leads_to_no_spot(solved, line, words):
    with refused(words):
        cp.solve_from(solved, line)


def test_resolve_and_batch_make_the_same_spot(run, solved, tmp_path):
    how = ("--quick", "--iterations=3")
    one = invoke_json("resolve", run, "--line=r2.5 f c Ks9h7d", *how)
    lines = ("--line=r2.5 f c", "--line=x b2.75")
    rows = invoke_json(
        "batch", run, *lines, "--boards=Ks9h7d,2c2d5h", "--to", tmp_path, "--workers=1", *how
    )["rows"]
    assert [row["status"] for row in rows] == ["solved"] * 2
    assert rows[0]["value_oop"] == approx(one["values"][0], abs=1e-3)
    assert 0 < rows[0]["x b2.75: reached"] < 1
    assert spot_at(poker_solution(solved.strategy), "r2.5 f c").spec["pot"] == 5.5
    with refused("Give its line to the flop"):
        cp.batch(run, tmp_path, boards="all")


def test_a_batch_of_seated_spots(tmp_path):
    for stack in (5, 15):
        (tmp_path / f"{stack}.toml").write_text(tomli_w.dumps(PUSH_FOLD | {"stack": stack}))
    deep, short = cp.batch(tmp_path, tmp_path / "done", iterations=20_000, workers=1).rows
    assert short["btn_a5"] > deep["btn_a15"] + 0.05
    assert deep["first_street_gain_high"] == deep["exploitability"] < 0.01
    with refused("Solve it first"):
        cp.batch(tmp_path / "5.toml", tmp_path / "done", boards=["Ks9h7d"])


def test_with_prizes_only_the_seat_to_act_has_a_value_from_here():
    bubble = cp.solve(cp.spot(**PUSH_FOLD, icm={"prizes": [65, 35]}), iterations=2000)
    pusher, actor, waiting = (own.summary() for own in cp.browse(bubble, "a").ranges)
    assert actor["values_here"]["f"] == approx(0, abs=0.1)
    assert (pusher["value_here"], waiting["value_here"]) == (None, None)
    assert waiting["value"] > 0
