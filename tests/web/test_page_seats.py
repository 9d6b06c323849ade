"""Seated spots on the page: editing, charts, and going on to a flop."""

import re

import pytest
from playwright.sync_api import expect
from pytest import approx

import counterplay as cp

from helpers import SHORT_HANDED, run
from pages import (
    column,
    fits_the_screen,
    follow,
    latest,
    numbers,
    on_a_phone,
    press,
    settled,
    texts,
)

pytestmark = pytest.mark.slow

TABLE = {  # in chips, so that big blinds must be worked out
    "stack": [2000, 1200, 1600],
    "blinds": [50, 100],
    "buckets": 3,
    "ranges": {"btn": "77+,ATs+,AQo+,76s", "bb": "22+,A9s+,KTs+,AJo+,72o"},
    "preflop": {"open": "2.5bb", "raise": "a"},
    "flop": {"bet": "50%"},
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("seats") / "three.run"
    cp.solve(cp.spot(**TABLE), iterations=20_000, save=path)
    return path


@pytest.fixture
def board(serve, saved):
    return serve(saved)


def test_charts_along_a_line_are_in_big_blinds(board, tab, saved):
    tab.goto(board.address)
    follow(tab, "r250 f")
    expect(tab.locator("#trust")).to_contain_text("good to ±")
    position = cp.browse(saved, "r250 f")
    assert re.findall(r"(?:Stack|Pot) (\S+) bb", tab.inner_text("#felt")) == [
        *("17.5", "11.5", "4", "15")
    ]
    assert texts(tab, "#line button") == ["Start of the hand", "BTN: Raise to 2.5 bb", "SB: Fold"]
    charts = {(row["line"], row["action"]): row["share"] for row in cp.study(saved, by="chart")}
    assert numbers(texts(tab, "#line-charts .taken")) == approx(
        [100 * charts["", "r250"], 100 * charts["r250", "f"]], abs=0.051
    )
    assert numbers(texts(tab, "#options .often")) == approx(
        [100 * charts["r250 f", option] for option in position.options], abs=0.051
    )
    tab.locator('#range-2 [data-key="KTs"]').press("Enter")
    hand = position.range().summary("KTs")
    assert column(tab, "#range-2 .hands", "Call") == approx([100 * hand["strategy"]["c"]], abs=0.06)
    assert numbers(texts(tab, "#range-2 .hands small")) == approx(
        [value / 100 for value in hand["values_here"].values()], abs=0.0051
    )
    tab.locator("#line-charts button").last.press("Enter")
    expect(tab.locator("#ranges h2").first).to_have_text("SB to act")


def test_a_click_does_not_wait_for_the_values(board, tab):
    held = []
    tab.route("**/study?*sampled=true", lambda route: held.append(route))
    tab.goto(board.address)
    follow(tab, "r250 f")
    expect(tab.locator("#trust")).to_contain_text("Sampling the values")
    expect(tab.locator("#options small").first).to_have_text("value –")
    held[0].continue_()  # those of the root, which must not be shown here
    tab.unroute("**/study?*sampled=true")
    expect(tab.locator("#options small").first).to_have_text("value 0.00")
    expect(tab.locator("#ranges h2").first).to_have_text("BB to act")


@on_a_phone
def test_one_tap_goes_on_to_a_flop(board, tab, saved):
    tab.goto(board.address + "#line=r250+f+c")
    for card in ("Ks", "9h", "7d"):
        tab.locator(f'#flop-form [data-key="{card}"]').tap()
    assert fits_the_screen(tab)
    tab.get_by_role("button", name="Solve this flop").tap()
    expect(tab.locator("#runs .chip")).to_have_count(2)
    expect(tab.locator("#play")).to_have_text("Solve on")
    expect(settled(tab, "study").locator("#felt")).to_contain_text("Pot 5.5 bb")
    expect(tab.locator("h1")).to_have_text("BB vs BTN on K♠9♥7♦, pot 5.5 bb")
    expect(tab.locator("#context")).to_have_text("BTN raises to 2.5, BB calls.")
    parent, flop = (live.run.engine.iterations for live in board.runs.values())
    expected = cp.solve_from(saved, "r250 f c Ks9h7d", quick=True, iterations=flop)
    assert (parent, latest(board)) == (20_000, expected.strategy)
    expect(tab.locator("#study-panel > .stamp")).to_contain_text(f"iteration {flop}")
    values = cp.browse(expected).range().summary()["values_here"].values()
    assert [float(text.split()[1]) for text in texts(tab, "#options small")] == approx(
        [value / 100 for value in values], abs=0.0051
    )


def test_the_editor_sets_seats_stacks_blinds_antes_and_prizes(board, tab):
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto(board.address + "#tab=editor")
    expect(tab.locator('[name="stack.1"]')).to_have_value("1200")
    press(tab, "Nothing")
    tab.select_option("[name=begins]", "preflop")
    tab.select_option("[name=seats]", "3")
    tab.check("[name=push_fold]")
    tab.check("[name=uneven]")
    typed = {"stack.0": "1 000", "stack.1": "600", "stack.2": "800", "ante": "10"}
    typed |= {"blinds.0": "50", "blinds.1": "100", "icm.prizes": "65 35"}
    for name, text in typed.items():
        tab.fill(f'[name="{name}"]', text)
    tab.fill("#spot-target", "25")
    press(tab, "Solve")
    expect(tab.locator("#verdict")).to_contain_text("Solved.")
    expect(tab.locator("#context")).to_have_text("Prizes 65, 35, with 3 players left.")
    expect(tab.locator("h1")).to_have_text("3 seats, 6 to 10 bb")
    press(tab, "Convergence")
    expect(tab.locator("#verdict")).to_contain_text("within the target of 25")
    expect(tab.locator("#play")).to_have_text("Start")
    table = {"stack": [1000, 600, 800], "blinds": [50, 100], "ante": 10, "push_fold": True}
    assert board.game.spec == cp.spot(seats=3, **table, icm={"prizes": [65, 35]}).spec


def test_every_preset_is_a_spot_but_the_empty_one(client):
    presets = client.get("api/runs/1/spot").json()["presets"]
    answers = {n: client.post("api/spot/preview", json={"spec": s}) for n, s in presets.items()}
    assert [name for name, answer in answers.items() if "mistake" in answer.json()] == ["Nothing"]


def test_an_offline_report_holds_the_charts(tab, tmp_path):
    cp.solve(cp.spot(**SHORT_HANDED), iterations=500, save=tmp_path / "a.run")
    assert run("report", "a.run", cwd=tmp_path).returncode == 0
    tab.goto((tmp_path / "a.html").as_uri())
    follow(tab, "f")
    expect(tab.locator("#ranges h2").first).to_have_text("SB to act")


def test_push_fold_names_its_seats_and_its_report_has_the_ends(tab, tmp_path):
    result = cp.solve("push_fold", iterations=50, save=tmp_path / "a.run")
    assert run("report", "a.run", cwd=tmp_path).returncode == 0
    tab.goto((tmp_path / "a.html").as_uri() + "#tab=study&cell=AA")
    expect(tab.locator("#tree-options")).to_contain_text("SB acts")
    expect(tab.locator("#holdings")).to_contain_text("Values are in bb")
    assert numbers(texts(tab, "#holdings small")) == approx(
        list(cp.browse(result)["AA"].values.values()), rel=1e-3
    )
    tab.locator("#tree-options button").first.press("Enter")
    expect(tab.locator("#tree-options")).to_have_text("The hand is over.")


@pytest.mark.parametrize("game", ["bluff(sides=3)", "holdem2(stack=4,buckets=2)"])
def test_public_games_show_their_action_values(serve, tab, game, tmp_path):
    result = cp.solve(game, iterations=20, save=tmp_path / "a.run")
    tab.goto(serve(tmp_path / "a.run").address + "#tab=study")
    settled(tab, "tree")
    expected = [v for hand in cp.browse(result).hands.values() for v in hand.values.values()]
    assert numbers(texts(tab, "#holdings small")) == approx(expected, rel=1e-3, abs=1e-9)


def test_big_blinds_are_kept_down_to_a_river_and_for_three_on_a_flop(client):
    def units(number, line):
        run = client.post(f"api/runs/{number}/resolve", json={"line": line}).json()["runs"][-1]
        client.post("api/control/pause")
        return run["units"]

    in_big_blinds = {"chips": 100, "chip_name": "bb", "values": approx(100), "value_name": "bb"}
    assert units(1, "r250 f c Ks9h7d") == in_big_blinds
    assert units(2, "b275 c Ah") == in_big_blinds
    assert units(1, "r250 c c Ks9h7d") == in_big_blinds
