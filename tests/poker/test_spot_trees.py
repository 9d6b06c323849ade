"""Trees as players build them, with rake and prizes, and from other solvers' files."""

import json
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from table_oracles import harville

import counterplay as cp
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.cards.ranges import read_range
from counterplay.poker.exact.heads_up import payouts
from counterplay.poker.table.icm import heads_up_equity, icm_model, table_equity

from helpers import DATA, loaded, refused, run_json

TREES = json.loads((DATA / "trees.json").read_text())
PIO = (DATA / "trees" / "pio_tree.txt").read_text()
TEXAS = (DATA / "trees" / "texassolver_tree.txt").read_text()
RIVER = {"board": "Qd8c5s3h2d", "ranges": {"oop": "88,AQs,76s", "ip": "KQs,JJ"}}
POLAR = {"board": "Ts3h2h5c9s", "pot": 100, "stack": 100, "ranges": {"oop": "AA,QQ", "ip": "KK"}}
ICM = {"prizes": [50, 30, 20], "others": [200]}


def openings(spot):
    return list(dict.fromkeys(line.split()[0] for line in spot.lines()))


@pytest.fixture
def load(tmp_path):
    def from_text(text, name="tree.txt"):
        (tmp_path / name).write_text(text)
        return cp.load(tmp_path / name)

    return from_text


@pytest.mark.parametrize("name", TREES)
def test_reference_trees(name):
    expected, spot = TREES[name], loaded(DATA / "trees" / f"{name}.toml")
    assert spot.lines() == expected["lines"]
    # With rake, no theorem bounds the values: near-equilibria differ in how much of it is paid.
    raked = name.startswith("rake")
    # So those are held to the peer's by the algorithm that is nearest to its own.
    uniform = cp.evaluate(spot)
    solved = cp.solve(spot, "dcfr+", target="0.3%") if raked else cp.solve(spot, target="0.02%")
    assert cp.solve(spot, target="0.01%").converged
    assert uniform.values == approx(expected["uniform_values"], rel=1e-4)
    assert uniform.exploitability == approx(expected["uniform_exploitability"], rel=1e-4)
    slack = solved.exploitability + expected["solved_exploitability"]
    assert solved.values == approx(expected["solved_values"], abs=slack)
    assert any("not constant-sum" in note for note in solved.notes) == raked


@pytest.mark.parametrize(
    ("pot", "stack", "sizes", "bets"),
    [
        (5.5, 97.5, "25%, 33%, 40%", "b1.38 b1.82 b2.2"),
        (0.55, 10, "33 75 125", "b0.18 b0.41 b0.69"),
    ],
)
def test_decimals(pot, stack, sizes, bets):
    assert (
        openings(cp.spot(**RIVER, pot=pot, stack=stack, river={"bet": sizes}))[1:] == bets.split()
    )


def test_coarse_rounding_is_said():
    with pytest.warns(cp.CounterplayWarning, match="Rounding turns"):
        cp.spot(**RIVER, pot=3, stack=100, river={"bet": "25% 33%"})


def test_caps_edits_and_unequal_stacks():
    sizes = {"bet": "50%", "raise": "3x"}
    spot = cp.spot(
        **RIVER, pot=100, stack=[400, 900], river=sizes, cap=2, add=["x a"], remove=["b50 r150"]
    )
    assert spot.lines() == [
        "x x",
        "x b50 f",
        "x b50 c",
        "x b50 r150 f",
        "x b50 r150 c",
        "x a400 f",
        "x a400 c",
        "b50 f",
        "b50 c",
    ]
    assert cp.browse(cp.Strategy.uniform(spot), "x b50").stacks == (400, 850)
    with refused("remove: The line 'b75' is not in the tree"):
        cp.spot(**RIVER, pot=100, stack=400, river=sizes, remove=["b75"])


def test_an_error_names_the_key_and_its_line(load):
    text = (DATA / "trees" / "donk.toml").read_text() + '\n[river.ip]\nraise = "lots"\n'
    with refused(f"line {text.count(chr(10))}: river.ip.raise: "):
        load(text, "spot.toml")


def test_info_lists_the_lines():
    assert (
        run_json("info", DATA / "trees" / "donk.toml", "--lines")["lines"] == TREES["donk"]["lines"]
    )


@given(
    st.lists(st.integers(1, 10**6), min_size=2, max_size=6),
    st.lists(st.integers(0, 99), min_size=1, max_size=7),
)
def test_icm_is_malmuth_harville(stacks, prizes):
    prizes.sort(reverse=True)
    expected = harville(stacks, prizes)[0]
    model = icm_model(prizes, stacks[2:], stacks[0] + stacks[1], 2)
    assert heads_up_equity(model, *stacks[:2]) == approx(expected, abs=1e-10)
    for seats in range(2, len(stacks) + 1):
        model = icm_model(prizes, stacks[seats:], float(sum(stacks[:seats])), seats, coarse=True)
        at_table = np.array(stacks[:seats], float)
        assert table_equity(model, at_table, 0, np.zeros(9)) == approx(expected, abs=2e-6)


def identity_with(**terms):
    return cp.spot(**POLAR | terms, river={"oop": {"bet": 50}}).form.facts.identity


def test_a_run_for_prizes_opens_on_a_processor_that_rounds_otherwise(monkeypatch):
    here = identity_with(icm=ICM)
    monkeypatch.setattr(payouts, "heads_up_equity", lambda *a: heads_up_equity(*a) * (1 + 1e-15))
    assert identity_with(icm=ICM) == here


def test_other_stakes_are_another_game():
    stakes = [
        {},
        {"rake": "5%"},
        {"rake": "4%"},
        {"rake": "5%", "rake_cap": 1},
        {"icm": ICM},
        {"icm": ICM, "rake": "5%"},
        {"icm": ICM, "stack": 150},
        {"icm": ICM | {"prizes": [60, 30, 10]}},
        {"icm": ICM | {"others": [77]}},
    ]
    assert len({identity_with(**terms) for terms in stakes}) == len(stakes)


def test_a_polarised_river_for_prizes():
    result = cp.solve(cp.spot(**POLAR, river={"oop": {"bet": "a"}}, icm=ICM), target="0.0001%")
    assert result.values == approx((33.58156, 29.89167), abs=1e-4)
    assert result.strategy[0]["QsQh"]["a100"] == approx(0.65, abs=0.002)
    assert result.strategy[1]["KsKh a100"]["c"] == approx(21 / 47, abs=0.002)
    assert result.unit == "prize money"


@pytest.mark.parametrize(
    "terms", [{"rake": "5%", "rake_cap": 12}, {"icm": ICM}, {"rake": "3%", "icm": ICM}]
)
def test_rake_and_prizes_agree_with_the_same_game_as_rules(terms):
    strength = {"AsAh": 3, "KsKh": 2, "KdKc": 2, "QsQh": 1}

    def paid(share, put_in):
        pot = 100 + 2 * put_in
        pot -= min(float(terms.get("rake", "0%")[:-1]) / 100 * pot, terms.get("rake_cap", pot))
        won = [share * pot - put_in, (1 - share) * pot - put_in]
        return (
            harville([100 + won[0], 100 + won[1], 200], ICM["prizes"])[:2]
            if "icm" in terms
            else won
        )

    @cp.game(players=2)
    def rules(table):
        own = table.chance(["AsAh", "KsKh", "QsQh"], seen_by=0)
        share = (1 + (strength[own] > 2) - (strength[own] < 2)) / 2
        table.chance(["KdKc"], seen_by=1)
        if table.choose(0, ["x", "a100"]) == "x":
            return paid(share, 0)
        return paid(1, 0) if table.choose(1, ["f", "c"]) == "f" else paid(share, 100)

    ranges = {"oop": "AsAh,KsKh,QsQh", "ip": "KdKc"}
    spot = cp.spot(**POLAR | {"ranges": ranges}, river={"oop": {"bet": "a"}}, **terms)
    for iterations in (0, 30):
        ours, plain = (cp.solve(game, "cfr", iterations=iterations) for game in (spot, rules))
        assert (*ours.values, *ours.gains) == approx((*plain.values, *plain.gains), abs=1e-9)


def test_a_pio_configuration(load):
    lines = load(PIO, "any name").lines()
    assert "b50 r150 f" in lines
    assert [line for line in lines if line.startswith("x b50 r150")] == [
        "x b50 r150 f",
        "x b50 r150 c",
    ]
    raked = load(
        PIO + "#Rake.Enabled#True\n#Rake.Fraction#0,05\n#Rake.Cap#3\n#RemovedLines#Check, Bet\n"
    )
    assert sum(cp.evaluate(raked).values) == approx(97)
    assert [line for line in raked.lines() if line[0] == "x"] == ["x x"]
    listed = load(PIO + "add_line 0 0\nadd_line 30 90 90\n")
    assert listed.lines() == ["x x", "b30 f", "b30 c", "b30 r90 f", "b30 r90 c"]


def test_a_texassolver_script(load):
    lines = load(TEXAS + "set_accuracy 0.5\nstart_solve\n").lines()
    assert {"x b50 c b50 f", "x x b75 f", "x b50 c x a250 f"} <= set(lines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PIO + "#Straddle#True", "line 13: Straddle: This setting may change the tree"),
        (PIO + "#Pot#5", "line 13: Pot: Line 5 gives it another"),
        (PIO.replace("#Pot#100", "#Pot#1,000"), "line 5: .*thousands"),
        (PIO.replace("88,AQs", "88,AQx"), "line 2: ranges.oop"),
        (TEXAS + "set_straddle 3", "line 12: set_straddle: It may change the tree"),
        (TEXAS.replace("ip,turn,bet", "ip,trun,bet"), "line 6: .*Did you mean 'turn'"),
        ("a shopping list", "not a game file"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_is_not_understood_is_refused_by_name(load, text, message):
    with refused(message):
        load(text)


@pytest.mark.parametrize(
    ("given_as", "hands"),
    [("JcTc-9c8c", "9c8c Tc9c JcTc"), ("QsQh+", "QsQh KsKh AsAh"), ("AhAs-QhQs", "QsQh KsKh AsAh")],
)
def test_runs_with_suits(given_as, hands):
    assert list(HAND_NAMES[read_range(given_as) > 0]) == hands.split()


def test_other_forms_of_a_range():
    for given_as in ("AKs:50", "AKs@50", {"AKs": 0.5}, [0, 0.5] + [0] * 167, read_range("AKs:0.5")):
        assert (read_range(given_as) == read_range("AKs") / 2).all()
    with warnings.catch_warnings(action="ignore"):
        assert read_range("15%").sum() == approx(0.15 * 1326, abs=6)
    with refused("may be a percentage"):
        read_range("AKs:50,AA:0.5")


def test_push_or_fold():
    result = cp.solve("push_fold(stack=10)", target=1e-5)
    pushes, calls = (cp.browse(result, line) for line in ("", "a"))
    assert pushes.mean(list(pushes.hands))["strategy"][1] == approx(0.58, abs=0.01)
    assert calls.mean(list(calls.hands))["strategy"][1] == approx(0.37, abs=0.01)
    assert cp.browse(cp.Strategy.uniform(result.game))["AA"].equity == approx(0.8520, abs=1e-4)


def test_pio_settings_that_could_be_misread(tmp_path):
    def loaded_with(more):
        text = (DATA / "trees" / "pio_tree.txt").read_text().replace("#AllinThreshold#100\n", "")
        (tmp_path / "tree.txt").write_text(text + more)
        return cp.load(tmp_path / "tree.txt")

    with refused("percentage of the stack"):
        loaded_with("#AllinThreshold#0.67")
    with refused("no rake or no cap"):
        loaded_with("#Rake.Enabled#True\n#Rake.Fraction#0.05\n#Rake.Cap#0")
    with pytest.warns(cp.CounterplayWarning, match="Rake.Enabled is not set"):
        assert loaded_with("#Rake.Fraction#0.05").spec["rake"] == "5%"
    assert "rake" not in loaded_with("#Rake.Enabled#False\n#Rake.Fraction#0.05\n#Rake.Cap#0").spec
    assert loaded_with("#ForceOOPBet#True\nadd_line 50 50").lines() == ["b50 f", "b50 c"]
