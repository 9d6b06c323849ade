"""Playing on the page: against spots, from a line, and against the bot of whole hold'em."""

import httpx
import pytest
from playwright.sync_api import expect
from pytest import approx

import counterplay as cp

from helpers import POLAR, PUSH_FOLD
from pages import column, complains, fits_the_screen, follow, on_a_phone, press, texts

pytestmark = pytest.mark.slow


@pytest.fixture
def opened(serve, tab, tmp_path):
    def open_solved(game, view="", **limits):
        result = cp.solve(game, save=tmp_path / "a.run", **limits)
        tab.goto(serve(tmp_path / "a.run").address + view)
        return result

    return open_solved


def own_hand(page):
    expect(page.locator("#play-turn")).to_contain_text("Your turn")
    return page.get_attribute("#play-felt .acting .hand", "data-cards")


def option(page, label):
    return page.locator(f'#play-options [data-key="option {label}"]')


def test_a_drill_from_study_grades_as_study_counts_and_shows_the_showdown(opened, tab):
    result = opened(cp.spot(**POLAR), iterations=300)
    bet = cp.browse(result).options[-1]
    follow(tab, bet)
    press(tab, "Drill from here")
    press(tab, "Deal")
    values = cp.browse(result, bet).range().summary(own_hand(tab))["values_here"]
    option(tab, "c").press("Enter")
    expect(tab.locator("#play-turn")).to_contain_text("The game is over")
    assert column(tab, "#play-choices", "Value lost") == approx(
        [max(values.values()) - values["c"]], abs=0.0051
    )
    expect(tab.locator("#play-felt .seat .hand")).to_have_count(2)
    assert texts(tab, "#play-turn .move")[-1] == "IP Call"


def test_a_double_click_a_failed_request_and_a_reload_lose_nothing(opened, tab):
    opened(cp.spot(**POLAR), "#tab=play", iterations=300)
    press(tab, "Deal")
    hand = own_hand(tab)
    tab.route("**/drill", lambda route: route.abort(), times=1)
    option(tab, "x").click()
    complains(tab, "does not answer")
    tab.reload()
    assert own_hand(tab) == hand
    asked = []
    tab.on("request", lambda request: request.url.endswith("/drill") and asked.append(request))
    option(tab, "x").dblclick(delay=150)
    expect(tab.locator("#play-choices tbody tr")).to_have_count(1)
    assert len(asked) == 1
    while tab.locator("#play-score").inner_text() == "":
        tab.locator("#play-options button").first.press("Enter")
        expect(tab.locator("#play-view")).to_have_attribute("aria-busy", "false")
    score = tab.inner_text("#play-score")
    tab.reload()
    expect(tab.locator("#play-score")).to_have_text(score)
    tab.select_option("#seat", "IP")
    expect(tab.locator("#play-score")).to_have_text("")
    tab.go_back()
    expect(tab.locator("#play-score")).to_have_text(score)


def test_nothing_is_charged_before_the_first_iteration(serve, tab):
    tab.goto(serve(cp.spot(**POLAR)).address + "#tab=play")
    press(tab, "Deal")
    option(tab, "x").press("Enter")
    expect(tab.locator("#play-choices")).to_contain_text("not charged: this place is not solved")
    expect(tab.locator("#play-choices")).not_to_contain_text("The solution")


@on_a_phone
def test_a_seated_drill_counts_in_big_blinds(opened, tab):
    result = opened(cp.spot(**PUSH_FOLD | {"stack": 20, "blinds": [1, 2]}), iterations=5000)
    tab.get_by_role("button", name="Drill from here").tap()
    tab.get_by_role("button", name="Deal").tap()
    values = cp.browse(result)[own_hand(tab)].values
    option(tab, "f").tap()
    lost = (max(values.values()) - values["f"]) / 2
    expect(tab.locator("#play-score")).to_contain_text("bb/100")
    rate = tab.inner_text("#play-score").split()[-2].replace(",", "")
    assert float(rate) == approx(100 * lost, rel=0.01, abs=0.005)
    assert fits_the_screen(tab)


def test_any_bet_against_the_bot(opened, tab):
    opened("holdem(stack=20,buckets=3,bucketing=percentile)", "#tab=play", iterations=300)
    expect(tab.locator("#seat option")).to_have_text(["SB", "BB"])
    press(tab, "Deal")
    expect(tab.locator("#bet-bounds")).to_have_text("from 2 bb to 20 bb")
    tab.fill("[name=bet]", "1,5")
    press(tab, "Bet that")
    complains(tab, "from 2 bb to 20 bb")
    tab.fill("[name=bet]", "2.125")
    press(tab, "Bet that")
    complains(tab, "steps of 0.01 bb")
    turn = {"seat": 0, "path": [0, 1325, 10, 11, 12, 13, 14], "move": "r212.5"}
    answer = httpx.post(f"{tab.url.partition('#')[0]}api/runs/1/drill", json=turn, trust_env=False)
    assert "whole number of chips" in answer.json()["error"]
    tab.fill("[name=bet]", "3,37")
    press(tab, "Bet that")
    expect(tab.locator("#play-turn .move").first).to_have_text("SB Raise to 3.37 bb")
    expect(tab.locator("#play-choices")).to_contain_text("not charged")


def test_hands_without_a_choice_count_in_the_score(serve, tmp_path):
    cp.solve("push_fold(stack=20)", save=tmp_path / "a.run")
    with httpx.Client(base_url=serve(tmp_path / "a.run").address, trust_env=False) as client:
        score = {}
        for _ in range(40):
            score = client.post("api/runs/1/drill", json={"seat": 1, "score": score}).json()[
                "score"
            ]
    assert score["won"] == score["games"] / 2 > 0  # each is a fold by the small blind


def test_a_game_far_from_equilibrium_is_not_called_the_solution(page):
    press(page, "Step")
    expect(page.locator("#iterations")).to_have_text("1")
    press(page, "Play")
    press(page, "Deal")
    option(page, "check").press("Enter")
    expect(page.locator("#play-choices")).to_contain_text("not charged: this place is not solved")


def test_each_run_keeps_its_own_hand_and_score(opened, tab):
    opened("kuhn", "#tab=play", iterations=300)
    press(tab, "Deal")
    while tab.locator("#play-score").inner_text() == "":
        expect(tab.locator("#play-view")).to_have_attribute("aria-busy", "false")
        tab.locator("#play-options button").first.press("Enter")
        expect(tab.locator("#play-view")).to_have_attribute("aria-busy", "false")
    score = tab.inner_text("#play-score")
    httpx.post(
        f"{tab.url.partition('#')[0]}api/runs", json={"algorithm": "cfr+"}
    ).raise_for_status()
    press(tab, "cfr+")
    expect(tab.locator("#play-score")).to_have_text("")
    press(tab, "pdcfr+")
    expect(tab.locator("#play-score")).to_have_text(score)


def test_the_banner_calls_the_gain_a_mean(opened, tab):
    opened("kuhn(players=3)", iterations=300)
    expect(tab.locator("#verdict")).to_contain_text("as the mean over the players")
