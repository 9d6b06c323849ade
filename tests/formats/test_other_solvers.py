"""Files of PioSOLVER, TexasSolver and MonkerSolver give those programs' trees and ranges."""

import pytest
from pytest import approx

import counterplay as cp
from counterplay.poker.cards.ranges import read_range

from helpers import DATA, POLAR, refused

RANGES = "#Range0#88,AQs\n#Range1#KQs,JJ\n"
TEXAS = "set_board Qd,8c,5s,3h,2d\nset_range_oop 88\nset_range_ip JJ\nset_pot 100\n"


@pytest.fixture
def load(tmp_path):
    def from_text(text, name="tree.txt"):
        (tmp_path / name).write_text(text)
        return cp.load(tmp_path / name)

    return from_text


def pio(pot=100, stack=5000, bet="50", raises="3x", street="River", more=""):
    board = "Qd 8c 5s 3h" + " 2d" * (street == "River")
    sizes = "".join(
        f"#{street}Config{seat}.BetSize#{bet}\n#{street}Config{seat}.RaiseSize#{raises}\n"
        for seat in ("", "IP")
    )
    return f"{RANGES}#Board#{board}\n#Pot#{pot}\n#EffectiveStacks#{stack}\n{sizes}{more}"


def options(spot, line=""):
    return " ".join(cp.browse(cp.Strategy.uniform(spot), line).options)


CAP = "#CapEnabled#True\n#CapPerStreet#3\\n3\\n3\n"


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        (pio(), "b50 r150", "f c r350"),
        (pio(pot=55, bet="70"), "", "x b38"),
        (pio(pot=150, bet="75"), "", "x b112"),
        (pio(pot=50, bet="75"), "", "x b38"),
        (pio(more=CAP), "b50", "f c r150"),
        (pio(more=CAP), "b50 r150", "f c a5000"),
        (pio(more="#CapEnabled#True\n#Cap#2\n"), "b50", "f c a5000"),
        (pio(1750, 9200, "2e76", "", "Turn"), "", "x b1330"),
        (pio(1750, 9200, "e200", "", "Turn"), "", "x b2094"),
        (pio(1750, 9200, "33,2e", "", "Turn"), "", "x b578 b2094"),
        (pio(raises="50,4x"), "b50", "f c r150 r200"),
        (pio(bet="25,75", raises="50", more="#RemovedLines_2#Bet 75, Raise 50"), "b75", "f c"),
        (pio(bet="25,75", raises="50", more="#RemovedLines_2#Bet 75, Raise 50"), "b25", "f c r100"),
        (pio(pot=300, more="#ExtraLines_2#\\\\0Check, Bet 10\\\\0"), "x", "x b30 b150"),
        (pio(more="add_line 30 30\nclear_lines\nadd_line 70 70"), "", "x b70"),
        (pio(more="clear_lines"), "", "x"),
    ],
    ids=range(16),
)
def test_pio_sizes(load, text, line, expected):
    assert options(load(text), line) == expected


def test_our_own_files_keep_their_meaning():
    spot = cp.spot(**POLAR | {"pot": 55, "stack": 5000, "river": {"bet": 70, "raise": "3x"}}, cap=3)
    assert "b39 r117 r351 c" in spot.lines()


COMMANDS = (
    f"set_threads 4\nset_range OOP {' '.join(map(str, read_range('AA,QQ')))}\n"
    f"set_range IP {' '.join(map(str, read_range('KK')))}\nset_board Ts3h2h5c9s\n"
    "set_pot 0 0 100\nset_eff_stack 100\nset_isomorphism 1 0\nclear_lines\nadd_line 100 100\n"
    "set_rake 0.05 30\nbuild_tree\ngo 10 seconds\nwait_for_solver\nshow_strategy r:0\n"
)


@pytest.mark.parametrize("header", ["", pio()], ids=["plain", "with other settings"])
def test_the_commands_of_a_script_count(load, header):
    same = cp.spot(**POLAR | {"river": {"oop": {"bet": "a"}}}, rake="5%", rake_cap=30)
    assert load(header + COMMANDS).form.facts.identity == same.form.facts.identity


def test_a_script_of_several_boards_says_which_counts(load):
    with pytest.warns(cp.CounterplayWarning, match="set_board is given several times"):
        spot = load(COMMANDS + "set_board Ts3h2h5c8s\nbuild_tree\n")
    assert cp.browse(cp.Strategy.uniform(spot)).board == "Ts3h2h5c8s"


def texas(stack, *sizes, more=""):
    menus = "".join(
        f"set_bet_sizes {seat},river,{size}\n" for size in sizes for seat in ("oop", "ip")
    )
    return f"{TEXAS}set_effective_stack {stack}\n{menus}{more}"


SMALL_RAISES = "bet,10", "raise,10", "allin"
DONK = (DATA / "trees" / "texassolver_tree.txt").read_text().replace("donk,25", "allin")


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        (texas(5000, *SMALL_RAISES, more="set_raise_limit 2"), "b10", "f c r22 a5000"),
        (texas(5000, *SMALL_RAISES, more="set_raise_limit 2"), "b10 r22", "f c"),
        (texas(5000, *SMALL_RAISES), "b10 r22 r36", "f c r53 a5000"),
        (texas(5000, *SMALL_RAISES), "b10 r22 r36 r53", "f c"),
        (texas(100, "bet,50,60"), "", "x b50 a100"),
        (texas(97.5, "bet,33.3"), "", "x b33"),
        (DONK, "x b50 c 2d", "x a250"),
    ],
    ids=range(7),
)
def test_texassolver_sizes(load, text, line, expected):
    assert options(load(text), line) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            pio(more="#ICM.Enabled#True\n#ICM.Payouts#50\\n30\\n20"),
            "line 10: ICM.Enabled: .*Stacks",
        ),
        (pio(more="#ICM.Enabled#True"), "ICM.Payouts"),
        (pio(raises="2,5x"), "decimal comma"),
        (pio(bet="33,5"), "decimal comma"),
        (COMMANDS.replace("0 0 100", "5 10 0"), "line 5: set_pot"),
        (COMMANDS + "set_icm 1 2", "set_icm: This may change the tree"),
        (texas(500, "raise,2.5x"), "250% of the pot, and its console as 2.5%"),
    ],
    ids=range(7),
)
def test_doubts_are_named(load, text, words):
    with refused(words):
        load(text)


MONKER = "AA\n1.0;2512.5\nA2s\n0.25;-1000.0\n22\n0.5;\nKhQh\n1.0E-4;3.0\n32o\n0.0;-500.0\n"


@pytest.mark.parametrize("text", [MONKER, MONKER.replace("\n", "\r\n"), MONKER.replace(".", ",")])
def test_a_range_of_monkersolver(text):
    assert read_range(text) == approx(read_range("AA,A2s:0.25,22:0.5,KhQh:0.0001"))
    assert read_range("AA\n22\n33").sum() == 18
    with refused("follows 'KK'"):
        read_range(MONKER + "KK\n")


def test_a_range_may_be_a_files_name(load, tmp_path, monkeypatch):
    (tmp_path / "ranges").mkdir()
    (tmp_path / "ranges" / "bb.rng").write_text("AA\n1.0;3\nQQ\n1.0;1\n", "utf-16")
    text = (
        'board = "Ts3h2h5c9s"\npot = 100\nstack = 100\n[ranges]\nip = "KK"\noop = "ranges/bb.rng"'
    )
    plain = {key: POLAR[key] for key in ("board", "pot", "stack")}
    by_path = cp.spot(**plain, ranges={"oop": tmp_path / "ranges" / "bb.rng", "ip": "KK"})
    identity = cp.spot(**plain, ranges=POLAR["ranges"]).form.facts.identity
    assert load(text, "spot.toml").form.facts.identity == by_path.form.facts.identity == identity

    cp.solve(tmp_path / "spot.toml", save=tmp_path / "run")
    (tmp_path / "ranges" / "bb.rng").unlink()
    assert cp.Solver.open(tmp_path / "run").game.form.facts.identity == identity
    with refused("line 6: ranges.oop: Cannot read .*bb.rng"):
        load(text, "spot.toml")
