import csv
import json
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.play.review import preflop_runs, street_solves
from counterplay.poker.cards import table_cache
from counterplay.poker.cards.notation import HAND_NAMES

from helpers import SHORT_HANDED, invoke, invoke_json, refused, run
from histories import LINE, ODD_HANDS, STARS, odd_hand, phh, played_by_the_solution

pytestmark = pytest.mark.slow

RANGES = {"btn": "77+,ATs+,KJs+,AQo+,76s,65s", "bb": "22+,A9s+,KTs+,QJs,T9s,98s,AJo+,72o"}
TABLE = SHORT_HANDED | {"ranges": RANGES, "river": {"bet": "60%", "raise": "a"}}
TABLE["preflop"] = {"open": "2.5bb", "raise": "a", "bb": {"raise": ""}}


@pytest.fixture(scope="module")
def preflop(tmp_path_factory):
    path = tmp_path_factory.mktemp("review") / "three.run"
    cp.solve(cp.spot(**TABLE), iterations=60_000, save=path)
    return path


@pytest.fixture(autouse=True)
def own_reviews(monkeypatch, tmp_path):
    usual = table_cache.kept
    shared = table_cache.cache_folder()

    def kept(name, compute, kind):
        monkeypatch.setattr(table_cache, "cache_folder", lambda: tmp_path)
        try:
            return usual(name, compute, kind)
        finally:
            monkeypatch.setattr(table_cache, "cache_folder", lambda: shared)

    monkeypatch.setattr("counterplay.poker.cards.table_cache.kept", kept)


def reviewed(tmp_path, preflop, *hands, **options):
    path = tmp_path / "hands.phhs"
    path.write_text("".join(f"[{n}]\n{hand}" for n, hand in enumerate(hands)))
    return cp.review(path, preflop, **{"threads": 1} | options)


def test_folding_the_nuts_costs_the_pot_and_a_rerun_solves_nothing(tmp_path, preflop, monkeypatch):
    (tmp_path / "stars.txt").write_text(STARS)
    found = cp.review(tmp_path / "stars.txt", preflop, threads=1)
    first = found.decisions[0]
    assert (first["street"], first["action"], first["mistake"]) == ("river", "f", True)
    assert first["line"] == LINE.removesuffix(" f")
    assert first["loss"] >= first["pot"] == 15
    assert (found.hands, len(found.decisions), found.skipped) == (1, 6, [])
    for by in ("street", "position"):
        assert sum(row["loss"] for row in found.totals(by)) == approx(found.loss)
    monkeypatch.setattr(street_solves, "_solved", None)
    assert cp.review(tmp_path / "stars.txt", preflop, threads=1) == found


def test_the_solution_loses_next_to_nothing_and_blunders_come_first(tmp_path, preflop):
    games = [played_by_the_solution(preflop, "r2.5 f c", ("bb", "btn"), seed) for seed in range(4)]
    own = [phh(TABLE, line, holes, str(n)) for n, (line, holes) in enumerate(games)]
    planted = [
        phh(TABLE, "r2.5 f f", {"bb": "AsAd"}, "aces"),
        phh(TABLE, "r2.5 f c AsKd7h x b2.75 f", {"bb": "AhAd"}, "set"),
    ]
    found = reviewed(tmp_path, preflop, *own, *planted, hero="bb")
    assert [row["hand"] for row in found.decisions[:2]] == ["set", "aces"]
    assert [row["mistake"] for row in found.decisions[:3]] == [True, True, False]
    rest = found.decisions[2:]
    assert sum(row["loss"] / row["pot"] for row in rest) / len(rest) < 0.01


def test_losses_are_those_of_a_solve_with_all_cards(tmp_path, preflop):
    line = "r2.5 f c Ks9h7d"
    hand = phh(TABLE, f"{line} x b2.75 c", {"bb": "Td9d"})
    exact = cp.browse(cp.solve_from(preflop, line), "x b2.75")["Td9d"].values
    losses = {action: max(exact.values()) - value for action, value in exact.items()}
    for quick in (False, True):
        found = reviewed(tmp_path, preflop, hand, quick=quick)
        (row,) = (row for row in found.decisions if row["line"].endswith("b2.75"))
        assert row["losses"] == approx(losses, abs=row["error"] if quick else 0.01 * row["pot"])


def test_stakes_do_not_matter(tmp_path, preflop):
    line = "r2.5 f c Ks9h7d x x 2c b4 f"
    small, large = (
        reviewed(tmp_path, preflop, phh(TABLE, line, {"bb": "8h8d"}, scale=scale)).decisions
        for scale in (0.02, 400)
    )
    by_move = {row["move"]: row for row in large}
    for row in small:
        assert (row["line"], row["action"]) == tuple(
            by_move[row["move"]][k] for k in ("line", "action")
        )
        assert row["loss"] == approx(by_move[row["move"]]["loss"], abs=0.02 * row["pot"])


def test_other_sizes_and_stray_hands_get_values_and_a_note(tmp_path, preflop):
    line = "r3 f c Ks9h7d b1 r4 c 2c x x 2d b9 f"
    found = reviewed(tmp_path, preflop, phh(TABLE | {"stack": [24] * 3}, line, {"bb": "4s3d"}))
    assert [row["action"] for row in sorted(found.decisions, key=lambda row: row["move"])] == [
        *("c", "b1", "c", "x", "b9")
    ]
    assert found.skipped == []
    assert all("put into the range" in row["note"] for row in found.decisions)
    assert "a stack of 24 bb is read as 16" in found.decisions[0]["note"]


@pytest.mark.parametrize(
    ("table", "line", "note"),
    [
        (TABLE, "c f x Ks9h7d x b1 f", "A limper's range is supposed to be a loose"),
        (TABLE, "r2.5 c c Ks9h7d b4 c c 2c b4 f", "Solved with the real"),
        (TABLE | {"stack": [100] * 3}, "r2.5 f c Ks9h7d x b3 f", "Solved with the real"),
        (TABLE | {"stack": [7, 12, 16]}, "a f f", "Solved with the real"),
        (SHORT_HANDED | {"stack": [20, 20]}, "r2.5 f", "Solved with the real"),
        (SHORT_HANDED | {"stack": [20] * 4}, "r2.5 c c c Ks9h7d b5 f", "Solved with the real"),
        (
            SHORT_HANDED | {"stack": [20] * 4, "blinds": [0.5, 1, 2]},
            "f f f",
            "Solved with the real",
        ),
    ],
)
def test_a_hand_that_leaves_the_run_is_solved_on(tmp_path, preflop, table, line, note):
    """Each ends with the fold of aces or of top set."""
    found = reviewed(
        tmp_path, preflop, phh(table, line, {"bb": "KhKd" if "Ks" in line else "AsAd"})
    )
    worst = found.decisions[0]
    assert (found.graded, found.skipped) == (found.decisions_seen, [])
    assert (worst["action"], worst["mistake"], note in worst["note"]) == ("f", True, True)
    here = cp.browse(cp.Strategy.uniform(found.spot(worst)))
    assert (here.pot, here.seats[here.player]) == (approx(worst["pot"]), "bb")


@pytest.mark.parametrize("name", ["post", "dead", "no small blind"])
def test_posts_are_in_the_pot_of_a_decision(tmp_path, preflop, name):
    (tmp_path / "a.txt").write_text(odd_hand(name))
    found = cp.review(tmp_path / "a.txt", preflop)
    (row,) = found.decisions
    assert (row["mistake"], 2 * row["pot"]) == (True, ODD_HANDS[name][2])
    assert cp.browse(cp.Strategy.uniform(found.spot(row))).pot == ODD_HANDS[name][2]


def test_a_limpers_range_can_be_set(tmp_path, preflop):
    hand = phh(TABLE, "c f a c", {"bb": "QsQd"})
    loose, tight = (
        reviewed(tmp_path, preflop, hand, limp_range=limps).decisions[0] for limps in (None, "AA")
    )
    assert (loose["mistake"], tight["mistake"], "to be AA." in tight["note"]) == (False, True, True)
    with refused("The range of limps"):
        reviewed(tmp_path, preflop, hand, limp_range="AAA")


def test_each_hand_takes_the_nearest_run(tmp_path, preflop):
    heads_up = {"stack": [10, 10], "blinds": [0.5, 1], "push_fold": True}
    other = cp.solve(cp.spot(**heads_up), iterations=20_000)
    hands = phh(TABLE, "r2.5 f f", {"bb": "AsAd"}, "3"), phh(heads_up, "a f", {"bb": "AsAd"}, "2")
    notes = {
        row["hand"]: row["note"] for row in reviewed(tmp_path, [other, preflop], *hands).decisions
    }
    assert notes == {
        "3": "Graded by spot(btn sb bb): it matches.",
        "2": "Graded by spot(sb bb): it matches.",
    }


def test_without_a_run_the_usual_table_is_solved_once(tmp_path, monkeypatch):
    monkeypatch.setattr(preflop_runs, "cache_folder", lambda: tmp_path)
    hand = phh({"stack": [12, 12], "blinds": [0.5, 1], "push_fold": True}, "f", {"sb": "AsAd"})
    found = reviewed(tmp_path, None, hand)
    assert found.decisions[0]["mistake"]
    assert "the usual table of 2 with 12 bb: it matches" in found.decisions[0]["note"]
    monkeypatch.setattr(preflop_runs, "Solver", None)
    assert reviewed(tmp_path, None, hand) == found


def test_a_decisions_spot_can_be_shown_and_played(tmp_path, preflop):
    (tmp_path / "stars.txt").write_text(STARS)
    arguments = (
        "review",
        tmp_path / "stars.txt",
        "--preflop",
        preflop,
        "--spots",
        tmp_path / "spots",
    )
    worst = invoke_json(*arguments)["decisions"][0]
    assert "straight flush" in worst["why"]
    assert "BTN bets 4. BB acts" in invoke("show", worst["spot"], "--hand", "AhKh")
    assert "Your move (f, c" in invoke("play", worst["spot"], "--player", "bb")


def test_an_action_that_a_hand_never_takes_is_followed_by_its_best_play(tmp_path, preflop):
    """So a call cannot lose more than it costs."""
    line = "r2.5 f c Ks9h7d x b5 c"
    for cards in ("2s2c", "AcJh", "4c4s"):
        rows = reviewed(tmp_path, preflop, phh(TABLE, line, {"bb": cards})).decisions
        (call,) = (row for row in rows if row["line"].endswith("b5"))
        assert 0 < call["loss"] < 5


def test_a_tournament_by_a_push_or_fold_run(tmp_path):
    table = {"stack": [10, 8, 12], "blinds": [0.5, 1], "push_fold": True}
    solved = cp.solve(cp.spot(**table, icm={"prizes": [50, 30, 20]}), iterations=100_000)
    hand = phh(table, "a f f", {"bb": "AsAd"})
    (row,) = reviewed(tmp_path, solved, hand).decisions
    values = cp.browse(solved, "a f")["AA"].values
    assert row["loss"] == approx((values["c"] - values["f"]) / solved.game.traits.big_blind)
    assert "prize equity" in row["note"]

    # The effective stacks are as before, but another seat covers, or the table is another.
    for stacks, line in (([20, 8, 10], "a f f"), ([30, 10, 8, 12], "f a f f")):
        other = phh(table | {"stack": stacks}, line, {"bb": "AsAd"})
        found = reviewed(tmp_path, solved, other)
        assert found.decisions[0]["note"].startswith("Solved with the real stacks")
        assert found.spot(found.decisions[0]).spec["icm"]["prizes"] == [50, 30, 20]


def test_the_hero_must_be_clear(tmp_path, preflop):
    both = phh(TABLE, "r2.5 f f", {"bb": "AsAd", "btn": "KsKd"})
    assert "--hero" in reviewed(tmp_path, preflop, both).skipped[0]["reason"]
    assert reviewed(tmp_path, preflop, both, hero="p3").decisions[0]["cards"] == "KsKd"
    with refused("Did you mean 'btn'"):
        reviewed(tmp_path, preflop, both, hero="Btn")
    with refused("from the first move before the flop"):
        reviewed(tmp_path, cp.solve("kuhn"), both)


def test_the_command_keeps_text_as_text(tmp_path, preflop):
    hands = tmp_path / "a.phh"
    hands.write_text(phh(TABLE, "r2.5 f f", {"bb": "AsAd"}, "=cmd").replace("'=cmd'", r'"=\u001b"'))
    arguments = "review", hands, "--preflop", preflop
    assert "\x1b" not in (printed := invoke(*arguments, "--to", tmp_path / "out.csv"))
    assert "You: fold. Best: call." in printed
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert row["hand"].startswith("'=")
    document = invoke_json(*arguments, "--to", tmp_path / "out.json")
    assert document == json.loads((tmp_path / "out.json").read_text())
    assert {"hand", "street", "line", "action", "loss"} <= document["decisions"][0].keys()
    assert ".csv or .json" in run(*arguments, "--to", hands).stderr


@pytest.mark.parametrize("stack", [2.5, 4])
def test_a_short_raiser_is_not_taken_for_the_runs_deep_one(tmp_path, preflop, stack):
    hand = phh(TABLE | {"stack": [stack, 12, 16]}, "r2.5 c f", {"sb": "AsAd"})
    (row,) = reviewed(tmp_path, preflop, hand).decisions
    assert row["note"] == "Solved with the real stacks and bets."


def test_a_table_matches_only_if_those_behind_do_too(tmp_path, preflop):
    same, other = (
        reviewed(tmp_path, preflop, phh(TABLE | {"stack": stack}, "r2.5 f f", {"btn": "AsAd"}))
        for stack in ([20, 12, 16], [20, 3, 16])
    )
    assert "it matches" in same.decisions[0]["note"]
    assert "it matches" not in other.decisions[0]["note"]


def test_a_hand_that_nobody_expects_joins_the_range_and_the_error_covers_that(tmp_path, preflop):
    found = reviewed(tmp_path, preflop, phh(TABLE, "r2.5 f c Ks9h7d x b2.75 f", {"bb": "8h6h"}))
    (fold,) = (row for row in found.decisions if row["action"] == "f")
    assert "put into the range" in fold["note"]
    spot = found.spot(fold)
    assert cp.browse(cp.Strategy.uniform(spot))["8h6h"].reach > 0.5
    trace = spot.ranges[0] * np.where(np.array(HAND_NAMES) == "8h6h", 1e-4, 1)
    alone = cp.spot(**spot.spec | {"ranges": spot.spec["ranges"] | {"bb": trace.tolist()}})
    values = cp.browse(cp.solve(alone))["8h6h"].values
    assert max(values.values()) - values["f"] == approx(fold["loss"], abs=fold["error"])


def test_the_headline_says_what_it_covers_and_a_damaged_file_stops_nothing(tmp_path, preflop):
    (folder := tmp_path / "hands").mkdir()
    (folder / "good.phh").write_text(phh(TABLE, "r2.5 f f", {"bb": "AsAd"}))
    (folder / "limped.phh").write_text(phh(TABLE, "c f x Ks9h7d x b1 f", {"bb": "KdKh"}))
    (folder / "odd.txt").write_bytes(STARS.encode("utf-16") + b"\n")
    (folder / "deep.phh").write_text(f"variant = 'NT'\nantes = {'[' * 5000}{']' * 5000}")
    printed = invoke("review", folder, "--preflop", preflop)
    assert printed.startswith("10 of 10 decisions graded; 1 more hand or file could not be read.")
    assert "nested too deeply" in printed


def test_a_review_keeps_little_of_each_hand(tmp_path, preflop):
    hands = [phh(TABLE, "r2.5 f f", {"bb": "AsAd"}, str(n)) for n in range(400)]

    def peak(count):
        tracemalloc.start()
        reviewed(tmp_path, preflop, *hands[:count])
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # fills the caches
    assert peak(400) - peak(200) < 200 * 8000  # the three ranges alone have 32 kB
