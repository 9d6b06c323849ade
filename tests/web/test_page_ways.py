"""Every place on the page leads to the next, and nothing that it shows goes stale."""

import csv
import re

import pytest
from playwright.sync_api import expect
from pytest import approx

import counterplay as cp

from helpers import POLAR, SHORT_HANDED, loaded, run
from histories import phh
from pages import (
    DROP,
    answering,
    column,
    complains,
    downloaded,
    follow,
    latest,
    numbers,
    on_a_phone,
    press,
    reading,
    settled,
    texts,
)

pytestmark = pytest.mark.slow

TABLE = SHORT_HANDED | {
    "ranges": {"btn": "TT+,AQs+,76s", "bb": "99-66,KQs,T9s,AA"},
    "preflop": {"open": "2.5bb", "raise": "a"},
    "flop": {"bet": "50% a"},
}
FOLDED_SET = phh(TABLE, "r2.5 f c Ks9h7d x b3 f", {"bb": "9s9d"}, "set")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("ways")
    cp.solve(cp.spot(**TABLE), iterations=20_000, save=home / "three.run")
    boards = ["Ks9h7d", "As8s3s"]
    cp.batch(home / "three.run", home / "flops", lines=["r2.5 f c"], boards=boards, quick=True)
    return home


@pytest.fixture
def opened(serve, tab, tmp_path):
    def open_solved(game, view="", **limits):
        cp.solve(game, save=tmp_path / "a.run", **limits)
        board = serve(tmp_path / "a.run")
        tab.goto(board.address + view)
        return board

    return open_solved


def board_on(page):
    return page.locator("#felt .hand")


def reviewed(page, address):
    page.goto(address + "#tab=review")
    expect(page.locator("#hands-held")).to_have_text("No hands yet.")
    page.evaluate(DROP, [("set.phh", FOLDED_SET)])
    expect(page.locator("#hands-held")).to_contain_text("1 hand from")
    press(page, "Review the hands")
    settled(page, "review")


@on_a_phone
def test_a_reviewed_decision_leads_to_study_and_to_a_drill(serve, tab, home):
    board = serve(home / "three.run")
    reviewed(tab, board.address)
    expect(tab.locator("#review-subject")).to_contain_text("judged by 3 seats")
    tab.locator("#decisions button").first.tap()
    expect(settled(tab, "replay").locator("#replay-line")).to_be_in_viewport()
    expect(tab.locator("#replay-advice")).to_contain_text("a mistake, beyond the error of")
    press(tab, "Study this spot")
    expect(tab.locator("#verdict")).to_contain_text("Solved.")
    expect(settled(tab, "study").locator("#felt")).to_contain_text("3 bb to call")
    expect(tab.locator("#range-0 .hands")).to_contain_text("99")
    assert cp.browse(latest(board))["9s9d"].strategy["f"] < 0.01

    tab.go_back()
    press(tab, "Drill this spot")
    expect(tab.locator("#seat option:checked")).to_have_text("BB")
    press(tab, "Deal")
    expect(tab.locator("#play-options")).to_contain_text("Call 3 bb")
    expect(tab.locator("#play-options")).to_be_in_viewport()
    assert len(board.runs) == 2


def test_a_review_says_that_it_lacks_a_file_and_takes_several_runs_or_none(
    serve, tab, home, monkeypatch
):
    monkeypatch.setattr("counterplay.play.review.preflop_runs._ITERATIONS", 300)
    reviewed(tab, serve(home / "three.run").address)
    tab.evaluate(DROP, [("aces.phh", phh(TABLE, "r2.5 f f", {"bb": "AsAd"}, "aces"))])
    expect(tab.locator("#review-behind")).to_contain_text("lacks the last 1 file")
    tab.set_input_files("#review-run", home / "three.run")
    boxes = tab.locator("#review-by [type=checkbox]")
    expect(boxes).to_have_count(2)
    press(tab, "Review the hands")
    expect(tab.locator("#review-subject")).to_contain_text(re.compile(r"run 1\) and .*run 2"))
    expect(tab.locator("#review-behind")).to_have_count(0)
    for box in boxes.all():
        box.uncheck()
    press(tab, "Review the hands")
    expect(tab.locator("#review-subject")).to_contain_text("judged by the usual tables")


def test_a_chart_leads_to_a_report_over_its_flops(serve, tab, home, monkeypatch):
    monkeypatch.setattr("counterplay.web.reports.FLOPS_FOR_A_LINE", ["Qd7c2h", "8h8d2c"])
    tab.goto(serve(home / "three.run").address + "#line=r2.5+f+c")
    press(tab, "Report over its flops")
    tab.locator('#batch-panel [data-key="solve"]').dblclick()
    expect(tab.locator("#batch-context")).to_contain_text("BTN raises to 2.5, BB calls.")
    tab.locator('#flops [data-cards="Qd7c2h"]').click()
    expect(board_on(tab)).to_have_attribute("data-cards", "Qd7c2h")
    flop = cp.solve_from(home / "three.run", "r2.5 f c Qd7c2h", quick=True)
    shares = cp.browse(flop).range().summary()["strategy"].values()
    assert numbers(texts(tab, "#options .often")) == approx([100 * s for s in shares], abs=3)
    tab.go_back()
    tab.go_back()
    expect(tab.locator("#options")).to_have_text("The flop comes.")


def test_a_report_speaks_as_players_do_and_back_returns_to_each_flop(serve, tab, home):
    tab.goto(serve(home / "flops").address)
    expect(settled(tab, "batch").locator("#batch-context")).to_contain_text(
        "BTN raises to 2.5, BB calls. The pot is 5.5 bb. 2 flops. They are quick runs"
    )
    assert texts(tab, "#flop-seat option") == ["the seat to act", "BB", "BTN"]
    checks = column(tab, "#flops", "Check")
    assert column(tab, "#flops", "All bets") == approx([100 - x for x in checks], abs=0.11)
    expect(tab.locator("#flop-options")).to_contain_text("Bet 2.75 bb (50%)")

    for flop in ("Ks9h7d", "As8s3s"):
        press(tab, "Report")
        tab.locator(f'#flops [data-cards="{flop}"]').click()
        expect(board_on(tab)).to_have_attribute("data-cards", flop)
    tab.go_back()
    tab.go_back()
    expect(board_on(tab)).to_have_attribute("data-cards", "Ks9h7d")
    press(tab, "Report")
    tab.locator('#flop-options [data-key="x"]').press("Enter")
    expect(tab.locator("#batch-title")).to_have_text("BTN to act")
    press(tab, "Play As8s3s")
    press(tab, "Deal")
    expect(tab.locator("#play-felt .acting b")).to_have_text("BTN")
    expect(tab.locator("#play-felt .middle .hand")).to_have_attribute("data-cards", "As8s3s")


def test_three_ranges_bounties_and_close_hands_are_shown(opened, tab, home, serve):
    ranges = {"sb": "AA,QQ", "bb": "KK,JJ", "btn": "88,77"}
    icm = {"prizes": [60, 40], "bounties": [5, 10, 20]}
    opened(cp.spot(**POLAR | {"ranges": ranges, "river": {"bet": "a"}, "icm": icm}), iterations=20)
    expect(tab.locator("#ranges .grid")).to_have_count(3)
    assert texts(tab, "#felt .who") == ["bounty 5", "bounty 10", "bounty 20"]

    tab.goto(serve(home / "three.run").address + "#line=r2.5+f")
    expect(tab.locator("#trust")).to_contain_text("good to ±")
    own = cp.browse(home / "three.run", "r2.5 f").range()
    marked = tab.locator("#ranges .range").first.locator(".cell:has(small)")
    close = {name for name, is_close in zip(own.names, own.close, strict=True) if is_close}
    assert (
        {cell.get_attribute("data-key") for cell in marked.all()}
        == {hand[::2] + ("" if hand[0] == hand[2] else "s") for hand in close}
        != set()
    )


@on_a_phone
def test_a_phone_begins_with_the_table_and_shows_what_a_tap_changes(opened, tab):
    opened(cp.spot(**POLAR), iterations=50)
    expect(settled(tab, "study").locator("#options")).to_be_in_viewport(ratio=1)
    assert not re.search(r"(?i)proxy|indicator|nodes|threads|dcfr", tab.inner_text("body"))
    tab.locator("#range-1 .classes button").first.tap()
    expect(tab.locator("#range-1 .grid")).to_be_in_viewport(ratio=0.95)
    press(tab, "Play")
    press(tab, "Deal")
    expect(tab.locator("#play-felt")).to_be_in_viewport(ratio=1)
    expect(tab.locator("#play-options")).to_be_in_viewport(ratio=0.95)


def test_a_double_click_solves_again_once(opened, tab):
    board = opened(cp.spot(**POLAR), iterations=50)
    follow(tab, "b50")
    tab.get_by_role("button", name="Solve again from here").dblclick(delay=120)
    expect(tab.locator("#verdict")).to_contain_text("Solved.")
    assert len(board.runs) == 2


def test_a_lost_all_in_says_what_it_counts_and_each_grade_has_its_error(opened, tab):
    opened(cp.spot(**POLAR | {"ranges": {"oop": "AA", "ip": "KK"}}), "#tab=play&from=b50&seat=1")
    press(tab, "Deal")
    press(tab, "All in 100")
    expect(tab.locator("#play-turn")).to_contain_text(
        "You lose 150.00 chips.Your stack changes by -100.00, and 50.00 of the first pot"
    )
    expect(tab.locator("#play-choices")).to_contain_text(re.compile(r"the error of \d+\.\d\d"))
    assert not re.search(r"\de-\d", tab.inner_text("#play-view"))


def test_a_second_enter_bets_nothing_and_hands_without_a_turn_are_told(opened, tab):
    opened("holdem(stack=20,buckets=3,bucketing=percentile)", "#tab=play&seat=1", iterations=300)
    for _ in range(200):
        press(tab, "Deal")
        expect(tab.locator("#play-turn")).to_contain_text("Your turn")
        if tab.locator("#passed").count() and tab.locator("#bet-form").count():
            break
        while tab.locator('[data-key^="option"]').count():
            tab.locator('[data-key^="option"]').first.press("Enter")
            expect(tab.locator("#play-view")).to_have_attribute("aria-busy", "false")
    expect(tab.locator("#passed")).to_contain_text("before this one ended without your turn")
    tab.fill("[name=bet]", tab.inner_text("#bet-bounds").split()[1])
    tab.keyboard.press("Enter")
    expect(tab.locator("#play-choices tbody tr")).to_have_count(1)
    tab.keyboard.press("Enter")
    tab.wait_for_timeout(300)
    assert tab.locator('#play-choices [data-title="You chose"]', has_text="Bet").count() == 0


@pytest.fixture
def editor(board, tab):
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto(board.address + "#tab=editor")
    expect(tab.locator("#preview")).to_contain_text("betting nodes")
    return tab


def test_sizes_that_say_none_are_none(editor):
    press(editor, "Nothing")
    for card in ("Ks", "9h", "7d", "9h", "Th"):
        editor.locator(f'#spot-board [data-key="{card}"]').click()
    expect(editor.locator("#preview")).to_have_text("Pot: This is needed.")
    typed = {"pot": "5", "stack": "20", "flop.bet": "33", "ranges.oop": "AA", "ranges.ip": "QQ"}
    for name, text in typed.items():
        editor.fill(f'[name="{name}"]', text)
    spec = downloaded(editor)
    assert (spec["board"], spec.keys() & {"turn", "river"}) == ("KsTh7d", set())
    editor.check("[name=quick]")
    press(editor, "Solve")
    expect(editor.locator("#verdict")).to_contain_text("Solved. This is a quick run")
    expect(editor.locator("#options .action b")).to_have_text(["Check", "Bet 1.65 (33%)"])


def test_a_spot_with_a_board_can_be_in_big_blinds(editor):
    for name, text in {"pot": "5.5bb", "stack": "20", "turn.bet": "2bb"}.items():
        editor.fill(f'[name="{name}"]', text)
    expect(reading(editor, "[name=stack]")).to_have_text("= 20 bb")
    press(editor, "Solve")
    expect(editor.locator("#options .action b")).to_have_text(["Check", "Bet 2 bb (36%)"])


def test_an_empty_stack_marks_its_own_field(editor):
    press(editor, "A tournament's bubble, push or fold")
    editor.fill('[name="stack.2"]', "")
    expect(editor.locator("#preview")).to_have_text("Stack of SB: This is needed.")
    expect(editor.locator('[aria-invalid="true"]')).to_have_attribute("name", "stack.2")


def test_a_complaint_goes_with_its_cause(serve, tab):
    address = serve(loaded("kuhn")).address
    tab.goto(address)
    tab.fill("#algorithm", "nonsense")
    press(tab, "Overlay")
    complains(tab, "nonsense")
    tab.fill("#algorithm", "cfr+")
    expect(tab.locator(".complaint")).to_have_count(0)
    serve.stop()
    press(tab, "Overlay")
    complains(tab, "does not answer")
    serve(loaded("kuhn"), int(address.split(":")[2].strip("/")))
    expect(tab.locator("[role=alert]")).to_have_count(0)


def test_removing_and_resetting_keep_the_count_the_focus_and_the_address(page, board):
    board.add("cfr+", False)
    board.add("dcfr", False)
    press(page, "cfr+")
    for count in (1, 2, 3):
        board.step()
        expect(page.locator("#iterations")).to_have_text(str(count))
    asked = answering(page, accept=True)
    press(page, "Remove dcfr")
    expect(page.locator("#runs .chip")).to_have_count(2)
    assert "dcfr (3 iterations)" in asked[0]
    expect(page.locator("#runs :focus")).to_have_count(1)
    answering(page, accept=True)
    press(page, "Reset")
    expect(page.locator("#iterations")).to_have_text("0")
    page.reload()
    expect(page.locator("#subject")).to_have_text("cfr+ on leduc")


def test_the_solvers_view_claims_only_what_is_so(page, board, tmp_path):
    board.step()
    expect(page.locator("#regret-note")).to_contain_text("M groups those by the player's own")
    cp.solve("leduc", iterations=3, save=tmp_path / "a.run")
    page.on("dialog", lambda dialog: dialog.accept())
    page.set_input_files("#upload", tmp_path / "a.run")
    expect(page.locator("#iterations")).to_have_text("3")
    expect(page.locator("#game option:checked")).to_have_text("leduc")
    board.add("lp", False)
    press(page, "lp")
    board.step()
    expect(page.locator("#strategy-panel .stamp")).to_have_text("lp, iteration 1")
    expect(page.locator("#arithmetic")).to_have_count(0)


def test_a_gap_is_not_rounded_away_beside_a_huge_payoff(serve, tab):
    def blunder(table):
        guess = table.choose(0, ["heads", "tails", "blunder"], seen_by=[0])
        coin = table.choose(1, ["heads", "tails"])
        won = (
            {"heads": 2, "tails": 1, "blunder": -1e17}[guess] if guess in (coin, "blunder") else -1
        )
        return won, -won

    board = serve(cp.game(players=2)(blunder))
    tab.goto(board.address)
    press(tab, "Start")
    expect(tab.locator("#verdict")).to_contain_text(re.compile(r"gains (?!0 )[\d.]+(e-\d+)? pay"))


def test_a_strategy_file_names_the_players_as_the_page_does(tmp_path):
    cp.export("kuhn", efg := tmp_path / "a.efg")
    efg.write_text(re.sub(r"\{.*?\}", '{ "Player 1" "Player 2" }', efg.read_text(), count=1))
    cp.export(result := cp.solve(efg, iterations=3), table := tmp_path / "a.csv")
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    names = {(row["player"], row["player_name"]) for row in rows}
    assert names == {("0", "Player 1"), ("1", "Player 2")}
    assert cp.read_strategy(efg, table) == result.strategy


def test_an_offline_search_has_the_whole_name_first(tab, tmp_path):
    run("solve", "leduc", "--iterations=3", "--report=a.html", cwd=tmp_path)
    tab.goto((tmp_path / "a.html").as_uri() + "#search=Ks")
    expect(tab.locator("#strategy tbody td").nth(1)).to_have_text("Ks")
