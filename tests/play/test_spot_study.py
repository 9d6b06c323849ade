"""Studying a solved spot: ranges, classes, cards, honest nodes, re-solving and locks."""

import csv

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.forms.public.readings import PublicReader
from counterplay.play.spot_at import new_sizes
from counterplay.poker.cards.hand_classes import DRAWS
from counterplay.poker.cards.ranges import parse_range

from helpers import DATA, ROOT, loaded, refused, run, run_json

TURN = ROOT / "examples" / "turn.toml"
RARE = "x b50 c Ah b150"


@pytest.fixture(scope="module")
def solved():
    return cp.solve(TURN, target="0.3%")


def flop(**more):
    ranges, sizes = {"oop": "AJs,QQ,T9s,44", "ip": "KK,KQs,JTs"}, {"bet": "50%", "raise": "a"}
    return cp.spot("JhTh4h", 60, 100, ranges, flop=sizes, turn=sizes, river={"bet": "a"}, **more)


@pytest.mark.parametrize("terms", [{}, {"rake": "5%"}, {"icm": {"prizes": [5, 3], "others": [90]}}])
def test_a_street_at_a_time_gives_what_a_whole_pass_does(terms):
    result = cp.solve(flop(**terms), iterations=9, precision=64)
    tree = result.game.form.whole
    plain = PublicReader("", tree, tree, result.strategy.probabilities)
    for line in ("", "x b30", "x x 9s", "b30 c Kd x", "x x 2c x x 2s", "x x Ad b30 c 7h x a70"):
        ours, whole = cp.browse(result, line), plain.position(line, "")
        for name, hand in whole.hands.items():
            assert ours[name].values == approx(hand.values, abs=1e-9)
            assert ours[name][2:] == approx(hand[2:], abs=1e-9)
    assert [own.summary()["value"] for own in cp.browse(result).ranges] == approx(result.values)


def test_the_table_and_both_ranges(solved):
    position = cp.browse(solved, "x b50")
    assert (position.board, position.pot, position.stacks, position.to_call) == (
        "Ks9h7d4c",
        150,
        (300, 250),
        50,
    )
    oop, ip = (position.range(seat).summary() for seat in ("oop", "ip"))
    assert oop["equity"] + ip["equity"] == approx(1)
    assert oop["value_here"] + ip["value_here"] == approx(150, abs=1e-3)
    assert oop["values_here"]["f"] == approx(0, abs=1e-9)
    assert oop["realisation"] == approx(oop["value_here"] / (150 * oop["equity"]))
    before = cp.browse(solved, "x")
    assert position.probability == approx(
        before.probability * before.range().summary()["strategy"]["b50"]
    )
    assert cp.browse(solved, "x b50 c 2h x b150").range().summary()["values_here"]["f"] == approx(
        0, abs=1e-9
    )


def test_tables_add_up(solved):
    whole = cp.study(solved, "x", by="seat")[1]
    for by in ("hand", "grid", "class"):
        table = [row for row in cp.study(solved, "x", by=by) if row[by] not in DRAWS]
        assert sum(row["weight"] for row in table) == approx(1)
        for key in ("value", "equity", "b50", "x_value"):
            assert sum(row["weight"] * row[key] for row in table) == approx(whole[key])
    hands = {row["hand"]: (row["class"], row["draw"]) for row in cp.study(solved, seat="oop")}
    assert (hands["9s9d"], hands["KhQh"][0], hands["Ts8s"]) == (
        ("set", "no_draw"),
        "top_pair",
        ("nothing", "straight_draw"),
    )

    cards, dealing = cp.study(solved, "x b50 c", by="card"), cp.browse(solved, "x b50 c")
    total = sum(row["weight"] for row in cards)
    assert (len(cards), total) == (48, approx(1))
    mean = sum(row["weight"] * row["value_ip"] for row in cards) / total
    assert mean == approx(dealing.range("ip").summary()["value"], rel=1e-4)


def test_a_range_as_text_reads_back(solved, tmp_path):
    cp.export(solved, tmp_path / "ip.txt", line="x b50 c 2h", seat="ip")
    weights = cp.browse(solved, "x b50 c 2h").range("ip").weights()
    live = weights > 0
    assert parse_range((tmp_path / "ip.txt").read_text())[live] == approx(
        (weights / weights.max())[live], abs=1e-4
    )


def test_a_rare_line_is_marked_and_can_be_solved(solved):
    rare = cp.browse(solved, RARE)
    assert (cp.browse(solved).status, rare.status) == ("solved", "unsolved")
    assert rare.loss > 40
    again = cp.browse(cp.solve_from(solved, RARE), RARE)
    assert (again.status, again.pot, again.line) == ("solved", 350, RARE)
    assert again.loss < 0.005 * again.pot
    assert again.range().summary()["equity"] == approx(rare.range().summary()["equity"], abs=1e-4)


def test_an_unreached_line_shows_the_best_reply():
    spot = cp.spot("Kd8c5s3h2d", 100, 100, {"oop": "QQ", "ip": "KK"}, river={"bet": "a"})
    position = cp.browse(cp.solve(spot, lock={"oop": {"any": {"x": 1}}}), "a100")
    assert (position.status, position.probability, position["KsKh"].strategy["c"]) == (
        "unreached",
        0,
        1,
    )


def test_new_sizes_and_a_bet_off_the_tree(solved, tmp_path):
    off = cp.browse(cp.solve_from(solved, "x b80 c 2h", changes={"river": {"bet": "25%"}}))
    assert (off.line, off.pot, off.options) == ("x b80 c 2h", 260, ["x", "b65"])
    with refused("'b900' is not legal here"):
        cp.solve_from(solved, "x b900")
    cp.solve(TURN, iterations=30, save=(path := tmp_path / "turn.run"))
    done = run(
        "resolve", path, "--line", "x b50 c Ah", "--bet=10 20", "--save", tmp_path / "part.run"
    )
    assert "A = bet 20 (b20)" in done.stdout
    assert (
        run_json("show", tmp_path / "part.run", "--line", "x b50 c Ah b40", "--by=class")["pot"]
        == 240
    )
    assert "would replace" in run("resolve", path, "--line=x", "--save", path).stderr


def test_locks_by_class_for_any_card_keep_suits_merged(tmp_path):
    lock = {
        "oop": {"set+ x x *": {"b30": 1}, "any": {"b30": 0}},
        "ip": {"overpair x x * b30": {"f": 0}},
    }
    result = cp.solve(flop(), lock=lock, iterations=60, save=tmp_path / "run", precision=64)
    assert result.table_bytes == cp.solve(flop(), iterations=0, precision=64).table_bytes
    assert cp.browse(result).range().summary()["strategy"] == {"x": 1, "b30": 0}
    for card in ("2c", "2s", "8h"):
        assert cp.browse(result, f"x x {card}").range().summary("set")["strategy"]["b30"] == approx(
            1
        )
        assert (
            cp.browse(result, f"x x {card} b30").range().summary("overpair")["strategy"]["f"] == 0
        )
    whole = cp.solve(flop(merge_suits=False), lock=lock, target="0.02%")
    assert cp.resume(tmp_path / "run", target="0.02%").values == approx(whole.values, abs=0.05)
    again = cp.browse(cp.solve_from(result, "x x 2c"))
    assert again.range().summary("set")["strategy"]["b30"] == approx(1)
    assert (
        cp.solve(flop(), lock={"oop": {"AsJs": {"x": 1}}}, iterations=0).table_bytes
        > result.table_bytes / 2
    )


def test_a_batch_reports_on_lines_and_takes_a_lock(tmp_path):
    boards, lines = ["Ks9h7d2c", "Ks9h7dAs"], ["x", "x x * x"]
    first = cp.batch(TURN, tmp_path, boards=boards, iterations=20)
    done = cp.batch(TURN, tmp_path, boards=boards, iterations=20, lines=lines)
    assert (first.counts["solved"], done.counts["skipped"]) == (2, 2)
    position = cp.browse(tmp_path / "Ks9h7d2c.run", "x")
    row = next(csv.DictReader((tmp_path / "summary.csv").read_text("utf-8-sig").splitlines()))
    assert float(row["x: b50"]) == approx(position.range().summary()["strategy"]["b50"])
    assert float(row["x: reached"]) == approx(position.probability) == approx(float(row["oop_x"]))
    assert sum(done.mean(f"x x * x: {a}") for a in ("x", "b75", "a300")) == approx(1)
    locked = cp.batch(TURN, tmp_path, boards=boards, iterations=20, lock={"oop": {"any": {"x": 1}}})
    assert (locked.counts["solved"], locked.mean("oop_x")) == (2, approx(1))
    with refused("no action 'b7'"):
        cp.batch(TURN, tmp_path / "other", boards=boards, lines=["b7"])


def test_only_a_spot_is_studied():
    with refused("Only a hold'em spot"):
        cp.study(cp.solve("bluff", iterations=1))
    with refused("No card comes"):
        cp.study(cp.Strategy.uniform(loaded(DATA / "spots" / "river_real.toml")), "x", by="card")
    assert np.isfinite(cp.study(cp.Strategy.uniform(flop()), "b30 f", by="seat")[0]["value"])


def small_turn(**more):
    ranges, sizes = {"oop": "AA,QQ,65s", "ip": "KK,JJ"}, {"bet": "75%", "raise": "a"}
    return cp.spot("Ts3h2h5c", 100, 400, ranges, turn=sizes, river=sizes, **more)


def test_solving_again_keeps_the_locks_and_their_order():
    oop = {"AhAd x x 9c": {"b75": 1}, "AhAd x x *": {"x": 1}, "any x x * x b75": {"c": 1}}
    whole = cp.solve(small_turn(), iterations=20, lock={"oop": oop})
    part = cp.solve_from(whole, "x x 9c", lock={"ip": {"any x x 9c b75": {"f": 1}}}, iterations=20)
    assert cp.browse(part)["AhAd"].strategy["b75"] == 1
    assert cp.browse(part, "x x 9c x b75").range().summary()["strategy"]["c"] == approx(1)
    assert cp.browse(part, "x x 9c b75").range().summary()["strategy"]["f"] == approx(1)
    with pytest.warns(cp.CounterplayWarning, match="does not fit the changed tree"):
        part = cp.solve_from(
            whole, "x x 9d", changes=new_sizes(whole.game.spec, "33%", None), iterations=2
        )
    assert cp.browse(part)["AhAd"].strategy["x"] == 1


def test_new_sizes_replace_added_ones_and_a_bet_outlasts_the_removal_of_all():
    spot = small_turn(add=["b10"], remove=["x b"], after_raise={"bet": "100%"})
    whole = cp.solve(spot, iterations=20)
    part = cp.solve_from(whole, "", changes=new_sizes(spot.spec, "33%", None), iterations=1)
    assert cp.browse(part).options == ["x", "b33"]
    assert cp.solve_from(whole, "x b30", iterations=1).game.spec["start"] == "x b30"
    with pytest.warns(cp.CounterplayWarning, match="'x b51' is not in the tree"):
        small_turn(start="x", remove=["x b51"])


def test_a_locked_mistake_has_its_loss_and_a_supposed_range_is_said():
    spot = cp.spot("Ts3h2h5c9s", 100, 100, {"oop": "QQ", "ip": "KK"}, river={"bet": "a"})
    folds = cp.solve(spot, iterations=50, lock={"ip": {"any a100": {"f": 1}}})
    assert cp.browse(folds, "a100").loss == approx(200)
    assert cp.browse(folds, "a100") == cp.browse(folds, "a100")
    checks = cp.solve(spot, iterations=50, lock={"oop": {"any": {"x": 1}}})
    with pytest.warns(cp.CounterplayWarning, match="Only 0 combinations of oop get here"):
        assert "oop hardly comes" in cp.solve_from(checks, "a100", iterations=1).game.name


def test_a_batch_says_when_a_board_begins_on_another_street(tmp_path):
    with pytest.warns(cp.CounterplayWarning, match="Ks9h7d4c2s begins on another street"):
        cp.batch(TURN, tmp_path, boards=["Ks9h7d4c2s"], iterations=1, workers=1)
