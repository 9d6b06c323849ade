import csv
import json
import tracemalloc

import pytest
from pytest import approx

import counterplay as cp
from counterplay.play.review import street_solves
from counterplay.poker.cards import table_cache

from helpers import SHORT_HANDED, invoke, invoke_json, refused, run
from histories import LINE, STARS, phh, played_by_the_solution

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
        *("b1", "c", "x", "b9")
    ]
    assert "has no value" in found.skipped[0]["reason"]  # the run never deals that hand
    assert "a raise to 3 bb is read as 2.5" in found.decisions[0]["note"]
    assert "a stack of 24 bb is read as 16" in found.decisions[0]["note"]


@pytest.mark.parametrize(
    ("table", "line", "reason"),
    [
        (TABLE, "c f x", "no limp by btn"),
        (TABLE, "r2.5 c c Ks9h7d x x x", "From the flop on: 3 players see it"),
        (TABLE | {"stack": [100] * 3}, "r2.5 f f", "too far"),
        (SHORT_HANDED | {"stack": [20, 20]}, "r2.5 f", "run of two seats"),
        (SHORT_HANDED | {"stack": [20] * 4}, "r2.5 f f f", "run of 4 seats"),
    ],
)
def test_what_cannot_be_reviewed_is_listed(tmp_path, preflop, table, line, reason):
    good = phh(TABLE, "r2.5 f f", {"bb": "AsAd"}, "good")
    found = reviewed(tmp_path, preflop, phh(table, line, {"bb": "AsAd"}, "bad"), good, good)
    assert [(each["hand"], reason in each["reason"]) for each in found.skipped] == [
        ("good", False),  # the second time
        ("bad", True),
    ]
    assert "good" in [row["hand"] for row in found.decisions]


def test_a_tournament_by_a_push_or_fold_run(tmp_path):
    table = {"stack": [10, 8, 12], "blinds": [0.5, 1], "push_fold": True}
    solved = cp.solve(cp.spot(**table, icm={"prizes": [50, 30, 20]}), iterations=100_000)
    hand = phh(table, "a f f", {"bb": "AsAd"})
    (row,) = reviewed(tmp_path, solved, hand).decisions
    values = cp.browse(solved, "a f")["AA"].values
    assert row["loss"] == approx((values["c"] - values["f"]) / solved.game.traits.big_blind)
    assert "prize equity" in row["note"]

    # The effective stacks are as before, but another seat covers, or the table is another.
    for stacks, line, words in (
        ([20, 8, 10], "a f f", "the 20 bb of btn are set against 10"),
        ([30, 10, 8, 12], "f a f f", "a table of 4 is not one of 3"),
    ):
        other = phh(table | {"stack": stacks}, line, {"bb": "AsAd"})
        far = reviewed(tmp_path, solved, other)
        assert (far.decisions, words in far.skipped[0]["reason"]) == ([], True)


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


def test_a_flop_is_not_graded_from_the_ranges_of_another_depth(tmp_path, preflop):
    deep = phh(TABLE | {"stack": [100] * 3}, "r2.5 f c Ks9h7d x b3 f", {"bb": "KhKd"})
    found = reviewed(tmp_path, preflop, deep)
    assert found.decisions == []
    assert "From the flop on: the run is too far" in found.skipped[-1]["reason"]


@pytest.mark.parametrize("stack", [2.5, 4, 7])
def test_a_short_raiser_is_not_taken_for_the_runs_deep_one(tmp_path, preflop, stack):
    hand = phh(TABLE | {"stack": [stack, 12, 16]}, "r2.5 c f", {"sb": "AsAd"})
    found = reviewed(tmp_path, preflop, hand)
    assert (found.graded, found.decisions_seen, found.loss) == (0, 1, 0)
    assert f"for btn, a stack of {stack} bb is set against 16" in found.skipped[0]["reason"]


def test_a_table_matches_only_if_those_behind_do_too(tmp_path, preflop):
    same, other = (
        reviewed(tmp_path, preflop, phh(TABLE | {"stack": stack}, "r2.5 f f", {"btn": "AsAd"}))
        for stack in ([20, 12, 16], [20, 3, 16])
    )
    assert "it matches" in same.decisions[0]["note"]
    assert "for sb, a stack of 3 bb is read as 12" in other.decisions[0]["note"]


def test_a_hand_that_nobody_expects_is_no_sure_mistake(tmp_path, preflop):
    hand = phh(TABLE, "r2.5 f c Ks9h7d x b2.75 f", {"bb": "8h6h"})
    (fold,) = (row for row in reviewed(tmp_path, preflop, hand).decisions if row["action"] == "f")
    assert fold["error"] > fold["pot"] / 2
    assert "does not expect it" in fold["note"]


def test_the_headline_says_what_it_covers_and_a_damaged_file_stops_nothing(tmp_path, preflop):
    (folder := tmp_path / "hands").mkdir()
    (folder / "good.phh").write_text(phh(TABLE, "r2.5 f f", {"bb": "AsAd"}))
    (folder / "limped.phh").write_text(phh(TABLE, "c f x Ks9h7d x b1 f", {"bb": "KdKh"}))
    (folder / "odd.txt").write_bytes(STARS.encode("utf-16") + b"\n")
    (folder / "deep.phh").write_text(f"variant = 'NT'\nantes = {'[' * 5000}{']' * 5000}")
    printed = invoke("review", folder, "--preflop", preflop)
    assert printed.startswith("1 of 4 decisions graded; 2 more hands or files could not be read.")
    assert "damaged at byte" in printed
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
