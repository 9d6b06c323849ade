"""What is typed into the page is what is solved, and what goes wrong is in sight."""

import threading

import pytest
from playwright.sync_api import expect
from pytest import approx

import counterplay as cp
from counterplay import progress
from counterplay.web.amounts import read_amount

from helpers import POLAR, refused
from pages import answering, complains, downloaded, on_a_phone, press, reading, settled

in_a_browser = pytest.mark.slow


@pytest.mark.parametrize(
    ("kind", "text", "unit", "value", "understood"),
    [
        ("number", "1 000", "chips", 1000, "1000 chips"),
        ("number", "1\u202f000,5", "chips", 1000.5, "1000.5 chips"),
        ("number", "1,000,000", "", 10**6, "1000000"),
        ("number", "33,5", "bb", 33.5, "33.5 bb"),
        ("number", "0,125 bb", "bb", 0.125, "0.125 bb"),
        ("share", "12,5 %", "%", 0.125, "12.5%"),
        ("percent", "0.5", "%", "0.5%", "0.5%"),
        ("numbers", "50, 30; 20", "", [50, 30, 20], "3 amounts: 50 · 30 · 20"),
        ("target", "0.3", "% of the pot", "0.3%", "0.3% of the pot"),
        ("target", "0.5", "mbb/g", "0.5mbb", "0.5 mbb/g"),
        ("target", "2 mbb/g", "% of the pot", "2mbb", "2 mbb/g"),
        ("target", "1e-6", "payoff units", "1e-06", "1e-06 payoff units"),
        ("sizes", "33,5%", "", "33.5%", "1 size: 33.5% of the pot"),
        (
            "sizes",
            "33, 2.5x,a",
            "",
            "33 2.5x a",
            "3 sizes: 33% of the pot · 2.5 times the bet · all in",
        ),
        ("cards", "K♠9♥7♦", "", "Ks9h7d", "Ks 9h 7d"),
    ],
)
def test_amounts_as_people_type_them(kind, text, unit, value, understood):
    assert read_amount(kind, text, unit) == (value, understood)


@pytest.mark.parametrize(
    ("kind", "text", "words"),
    [
        ("number", "1,000", "could be 1000 or 1"),
        ("number", "200 150 7", "not one amount"),
        ("number", "-1", "not one amount"),
        ("number", "1e999", "not one amount"),
        ("count", "2.5", "whole number"),
        ("share", "101", "at most 100%"),
        ("numbers", "1 000 500", "thousand as 1000"),
        ("numbers", "1 500", "thousand as 1000"),
        ("numbers", "50,30", "a space between"),
        ("target", "0", "above 0"),
        ("sizes", "33,75", "one size or two"),
    ],
)
def test_what_could_mean_two_things_is_refused(kind, text, words):
    with refused(words):
        read_amount(kind, text)


def test_kuhn_has_one_limit_on_its_players():
    for players in (0, 20, 99):
        with refused("from 2 to 11"):
            cp.load(f"kuhn(players={players})")


@in_a_browser
def test_a_target_is_in_the_unit_shown_and_for_all_overlaid_runs(page, board):
    board.add("cfr", False)
    page.fill("#target", "0")
    expect(reading(page, "#target")).to_have_text("A target must be above 0.")
    page.fill("#target", "0.5")
    expect(reading(page, "#target")).to_have_text("= 0.5 mbb/g")
    page.keyboard.press("Enter")
    expect(page.locator("#exploitability")).to_contain_text("Target 0.5 mbb/g")
    board.add("es", False)
    assert [live.record.target for live in board.runs.values()] == approx([0.0005] * 3)
    names = page.locator("#runs .chip button:first-child")
    expect(names).to_contain_text(["cfr (run 1)", "cfr (run 2)", "es"])


@in_a_browser
def test_parameters_travel_as_data_and_the_speed_follows_the_game(page, board):
    page.focus("#speed")
    board.controls.speed = 200
    expect(page.locator("#speed")).to_have_value("200")
    page.select_option("#game", "battleship")
    expect(page.locator("#game-description")).not_to_be_empty()
    for name, text in {"ship_sizes": "[2,1]", "num_shots": "1", "loss_multiplier": "1,5"}.items():
        page.fill(f"input[name={name}]", text)
    press(page, "Load")
    expect(page.locator(".complaint")).to_contain_text("write ship_sizes like [1;2]")
    page.fill("input[name=ship_sizes]", "[2;1]")
    press(page, "Load")
    expect(page.locator("#subject")).to_contain_text("battleship")
    meant = cp.games.battleship(ship_sizes="[2;1]", num_shots=1, loss_multiplier=1.5)
    assert board.game.name == meant.name
    expect(page.locator("input[name=ship_sizes]")).to_have_value("[2;1]")


@in_a_browser
def test_many_tabs_keep_their_controls(page, board):
    tabs = [page.context.new_page() for _ in range(7)]
    for each in tabs:
        each.goto(board.address)
    press(tabs[-1], "Step")
    for each in (page, *tabs):
        expect(each.locator("#iterations")).to_have_text("1")
    page.goto("data:,")  # it held the stream of events
    board.step()
    expect(tabs[3].locator("#iterations")).to_have_text("2")


@in_a_browser
def test_a_slow_load_shows_progress_and_can_be_cancelled(page, board, monkeypatch):
    def endless(*_, **__):
        while not threading.Event().wait(0.02):
            progress.report("Exploring")

    monkeypatch.setattr("counterplay.web.page_state.load", endless)
    page.select_option("#game", "kuhn")
    press(page, "Load")
    expect(page.locator("#busy")).to_have_text("Exploring…")
    expect(page.locator("#working")).to_be_in_viewport(ratio=1)
    press(page, "Cancel")
    complains(page, "cancelled")
    assert board.game.name == "leduc"


@pytest.fixture
def editor(serve, tab):
    river = {"bet": "50%", "raise": "a", "cap": 1, "three_bet": False, "ip": {"bet": "75%"}}
    tab.board = serve(
        cp.spot(**POLAR | {"board": "Ks9h7d4c2s", "pot": 6, "chip": 0.01, "river": river})
    )
    tab.goto(tab.board.address + "#tab=editor")
    expect(tab.locator("#preview")).to_contain_text("betting nodes")
    return tab


@in_a_browser
def test_the_editor_reads_units_and_downloads_the_last_keystroke(editor):
    editor.fill("[name=stack]", "1 000")
    editor.fill('[name="river.bet"]', "33,5%")
    spec = downloaded(editor)
    assert (spec["stack"], spec["river"]["bet"]) == (1000, "33.5%")
    editor.fill("#spot-target", "0.3")
    press(editor, "Solve")
    expect(editor.locator("#verdict")).to_contain_text("Solved.")
    assert next(iter(editor.board.runs.values())).record.target == approx(0.003 * 6)


@in_a_browser
def test_keys_without_a_field_and_a_seats_own_sizes_are_in_sight(editor):
    expect(editor.locator("#spot-kept button")).to_have_text(
        ["river.cap = 1 ×", "river.three_bet = false ×"]
    )
    expect(editor.locator('[name="river.ip.bet"]')).to_have_value("75%")
    press(editor, "Drop river.cap = 1")
    assert "cap" not in downloaded(editor)["river"]


@in_a_browser
def test_the_board_keeps_its_streets_and_a_new_street_gets_bets(editor):
    editor.locator('#spot-board [data-key="9h"]').press("Enter")
    expect(reading(editor, "[name=board]")).to_have_text("Choose a card for the gap.")
    editor.locator('#spot-board [data-key="Th"]').press("Enter")
    assert downloaded(editor)["board"] == "KsTh7d4c2s"
    editor.fill("[name=board]", "K♠9♥7♦")
    expect(editor.locator('#spot-board [aria-pressed="true"]')).to_have_count(3)
    spec = downloaded(editor)
    assert (spec["board"], spec["flop"]["bet"], spec["turn"]["bet"]) == ("Ks9h7d", "75%", "75%")


@in_a_browser
def test_starting_anew_asks_first(editor):
    editor.fill("[name=pot]", "7")
    expect(reading(editor, "[name=pot]")).to_have_text("= 7 chips")
    for accept, pot in ((False, "7"), (True, "")):
        asked = answering(editor, accept)
        press(editor, "Nothing")
        expect(editor.locator("[name=pot]")).to_have_value(pot)
        assert "discards your edits" in asked[0]


@in_a_browser
@on_a_phone
def test_mistakes_are_in_sight_on_a_phone(editor):
    solve = editor.get_by_role("button", name="Solve", exact=True)
    editor.fill("[name=pot]", "1,000")
    solve.tap()
    expect(reading(editor, "[name=pot]")).to_be_in_viewport(ratio=1)
    editor.fill("[name=pot]", "10")
    editor.fill('[name="river.bet"]', "3z")
    solve.tap()
    expect(editor.locator("#preview")).to_contain_text("Bets (river): The size '3z'")
    expect(editor.locator("#preview")).to_be_in_viewport(ratio=0.99)
    expect(reading(editor, '[name="river.bet"]')).to_contain_text("cannot be read")
    editor.fill('[name="river.bet"]', "30")
    editor.fill("#spot-algorithm", "nonsense")
    solve.tap()
    complains(editor, "nonsense")


@in_a_browser
def test_a_failed_request_can_be_tried_again(editor):
    editor.route("**/study?*", lambda route: route.abort(), times=1)
    press(editor, "Study")
    expect(editor.locator("#study-panel > [role=alert]")).to_be_in_viewport()
    press(editor, "Try again")
    expect(settled(editor, "study").locator("#felt")).to_contain_text("Pot 6")
