import csv

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.formats.board_lists import FLOP_SETS, read_boards
from counterplay.poker.cards.equity import runouts_of
from counterplay.poker.cards.hand_classes import MADE
from counterplay.poker.cards.notation import CLASS_OF, HOLDS, parse_cards
from counterplay.poker.cards.strength import points, ranked_hands
from counterplay.poker.cards.symmetry import distinct_boards
from counterplay.poker.cards.textures import TEXTURES, TURN_KINDS

from helpers import invoke, invoke_json, refused

pytestmark = pytest.mark.slow

SPOT = """
board = "Ks9h7d"
pot = 10
stack = 20
[ranges]
oop = "QQ-TT,AKs,87s"
ip = "KK,99,AQs,JTs"
[flop]
bet = "{}"
[turn]
bet = "a"
"""
BOARDS = ["Ks9h7d:3", "Ah5h2h:1", "8s8d3s:2"]


@pytest.fixture(scope="module")
def batches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    found = []
    for name, size in (("small", "50%"), ("large", "100%")):
        (folder / "spot.toml").write_text(SPOT.format(size))
        lines = ["x", "x x * x"]
        found.append(cp.batch(folder / "spot.toml", folder / name, boards=BOARDS, lines=lines))
    return found


def by_group(*arguments, **options):
    return {row["group"]: row for row in cp.flop_report(*arguments, **options).rows}


@pytest.mark.parametrize(
    ("board", "kinds"),
    [
        ("Ks9h7d", "king_high unpaired rainbow semi_connected"),
        ("Ah5h2h", "ace_high unpaired monotone connected"),
        ("8s8d3s", "low paired two_tone disconnected"),
        ("TsTdTh", "ten_high trips rainbow disconnected"),
        ("QsJs8d", "queen_high unpaired two_tone connected"),
    ],
)
def test_textures(board, kinds):
    assert [texture.of(parse_cards(board)) for texture in TEXTURES.values()] == kinds.split()


def test_kinds_of_turns():
    kinds = [TURN_KINDS.of(parse_cards(f"Ks9s4d{turn}")) for turn in ("2s", "9h", "Ah", "Th", "2c")]
    assert kinds == list(TURN_KINDS.kinds)


def test_every_way_to_group_adds_up_to_the_batch(batches):
    done = batches[0]
    for by in (*TEXTURES, "flop", "class"):
        rows = by_group(done.folder, "x", by=by)
        whole = rows.pop("all")
        parts = [row for name, row in rows.items() if by != "class" or name in MADE]
        assert sum(row["weight"] for row in parts) == approx(1)
        for key in ("equity", "value", "b5"):
            assert sum(row["weight"] * row[key] for row in parts) == approx(whole[key])
        assert whole["b5"] == approx(done.mean("x: b5"))
        assert whole["value"] == approx(done.mean("x: value_ip"))
        assert whole["reached"] == approx(done.mean("x: reached"))


def test_a_flop_and_a_class_are_as_in_their_run(batches):
    folder = batches[0].folder
    own = cp.browse(folder / "Ks9h7d.run", "x").range("ip").summary("set")
    row = by_group(folder, "x", by="flop", hands="set")["Ks9h7d"]
    for key in ("equity", "value_here", "realisation"):
        assert row[key] == approx(own[key])
    assert row["b5_value_here"] == approx(own["values_here"]["b5"])
    assert by_group(folder, "x", by="class")["set"]["equity"] == approx(own["equity"])


def test_turns(batches):
    folder = batches[0].folder
    rows = by_group(folder, "x x * x", by="turn")
    assert rows["Ks9h7d 2c"]["a20"] == approx(
        cp.browse(folder / "Ks9h7d.run", "x x 2c x").range().summary()["strategy"]["a20"]
    )
    for by in ("turn_rank", "turn_kind"):
        assert by_group(folder, "x x * x", by=by)["all"]["a20"] == approx(rows["all"]["a20"])
    assert rows["all"]["a20"] == approx(batches[0].mean("x x * x: a20"))
    assert by_group(folder, "x x", by="turn_kind") == by_group(folder, "x x *", by="turn_kind")
    with refused("No card comes"):
        cp.flop_report(folder, "x", by="turn")


def test_two_reports_side_by_side(batches, tmp_path):
    small, large = (done.folder for done in batches)
    rows = invoke_json("report", small, "--against", large, "--by", "suits")["rows"]
    assert rows[-1]["other_b10"] == approx(batches[1].mean("oop_b10"))
    assert rows[-1]["b5"] == approx(batches[0].mean("oop_b5"))
    assert " | " in invoke("report", small, "--against", large)
    invoke("report", small, "--against", large, "--to", tmp_path / "both.png")
    assert (tmp_path / "both.png").read_bytes().startswith(b"\x89PNG")
    invoke("report", small, "--by", "class", "--to", tmp_path / "classes.csv")
    written = list(csv.DictReader((tmp_path / "classes.csv").read_text("utf-8-sig").splitlines()))
    assert float(written[-1]["equity"]) == approx(batches[0].mean("equity_oop"))
    with refused("batch's own"):
        cp.flop_report(small).write(small / "summary.csv")


def test_the_means_of_a_batch_are_its_parent_solve(tmp_path):
    """A turn without betting leads to its rivers with the ranges that it began with."""
    spot = SPOT.replace("Ks9h7d", "Ks9h7d2c").replace("[flop]", "[river]").format("50%")
    (tmp_path / "turn.toml").write_text(spot.replace('bet = "a"', ""))
    (tmp_path / "river.toml").write_text(
        spot.replace('[turn]\nbet = "a"', "").replace("2c", "2c3c")
    )
    parent = cp.solve(tmp_path / "turn.toml", target="0.001%")
    rivers = [f"Ks9h7d2c{card}" for card in cp.browse(parent, "x x").options]
    done = cp.batch(tmp_path / "river.toml", tmp_path / "out", boards=rivers, target="0.001%")
    assert done.mean("value_oop") == approx(parent.values[0], abs=1e-3)
    whole = by_group(done.folder, by="paired")["all"]
    assert whole["value"] == approx(parent.values[0], abs=1e-3)
    assert whole["equity"] == approx(cp.browse(parent).range().summary()["equity"])


def class_points(boards, weights):
    """[169] each class's points against a random hand on complete boards, and its chances."""
    found = weights @ points(ranked_hands(boards)).astype(np.float32)
    return np.bincount(CLASS_OF, found) / (2 * 990)


def test_the_sets_of_flops_stand_for_all():
    boards, copies = distinct_boards(5)
    parts = (slice(at, at + 5000) for at in range(0, len(boards), 5000))
    exact = sum(class_points(boards[part], copies[part]) for part in parts)
    exact /= np.bincount(CLASS_OF) * 2_118_760  # the boards that a hand leaves
    for size, most in zip(FLOP_SETS, (0.01, 0.005, 0.003), strict=True):
        flops = read_boards(size)
        assert len(flops) == size
        won = seen = 0
        for flop, weight in flops.items():
            cards = parse_cards(flop)
            won += weight * class_points(runouts_of(cards), np.ones(1176))
            seen += weight * np.bincount(CLASS_OF, ~HOLDS[cards].any(axis=0)) * 1081
        assert abs(won / seen - exact).mean() < most


def test_only_some_sets_ship():
    assert read_boards("50") == read_boards(50)
    with refused("25, 50 or 100"):
        read_boards("60")
