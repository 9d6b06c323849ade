"""Studying and editing a spot on the page, against the Python API's numbers."""

import pickle
import re
import zipfile

import pytest
from playwright.sync_api import expect
from pytest import approx

import counterplay as cp

from helpers import DATA, run
from pages import (
    SCRIPT,
    column,
    complains,
    fits_the_screen,
    follow,
    latest,
    numbers,
    press,
    reading,
    settled,
    texts,
    unfold_the_solver,
)

pytestmark = pytest.mark.slow

TURN = DATA / "spots" / "turn_rainbow.toml"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    cp.solve(TURN, target="0.5%", save=folder / "a.run")
    cp.solve("kuhn", iterations=7, save=folder / "b.run")
    return folder / "a.run"


@pytest.fixture(scope="module")
def solution(saved):
    return cp.Solver.open(saved).average()


@pytest.fixture
def board(serve, saved):
    return serve(saved)


@pytest.fixture
def page(board, tab):
    tab.goto(board.address)
    settled(tab, "study")
    return tab


def check_place(page, position, hands="any"):
    assert page.get_attribute("#felt .hand", "data-cards") == position.board
    assert re.findall(r"(?:Stack|Pot) (\S+)", page.inner_text("#felt")) == [
        f"{n:,g}" for n in (position.stacks[0], position.pot, position.stacks[1])
    ]
    for seat in (0, 1):
        own = position.range(seat).summary(hands)
        expected = [own["combos"], 100 * own["equity"], own["value_here"], 100 * own["realisation"]]
        assert numbers(texts(page, f"#range-{seat} .figures dd")) == approx(expected, abs=0.06)
    whole = position.range().summary(hands)
    assert numbers(texts(page, "#options .often")) == approx(
        [100 * share for share in whole["strategy"].values()], abs=0.051
    )
    assert [float(text.split()[1]) for text in texts(page, "#options small")] == approx(
        list(whole["values_here"].values()), abs=0.051
    )


def solved(page):
    expect(page.locator("#verdict")).to_contain_text("Solved.")
    expect(page.locator("#play")).to_have_text("Solve on")
    settled(page, "study")


def test_the_study_view_shows_the_apis_numbers(page, solution):
    check_place(page, cp.browse(solution))
    colours = page.eval_on_selector_all(
        "#options .action", "all => all.map(one => one.style.background)"
    )
    assert len(set(colours)) == len(colours)
    follow(page, "b50 c 2h")
    position = cp.browse(solution, "b50 c 2h")
    check_place(page, position)

    own = position.range()
    cell = page.locator('#range-0 [data-key="QQ"]')
    fill = float(re.search(r"--fill: (\S+)%", cell.get_attribute("style"))[1])
    assert fill == approx(100 * own.summary("QQ")["combos"] / 6 / own.reach.max(), rel=1e-3)
    cell.press("Enter")
    hand, row = own.by_hand()["QsQh"], "#range-0 tr:has([data-cards=QsQh])"
    expected = [hand["combos"], 100 * hand["equity"], hand["value_here"], 100 * hand["realisation"]]
    assert numbers(texts(page, f"{row} td")[1:]) == approx(
        [*expected, *(100 * share for share in hand["strategy"].values())], rel=0.005, abs=0.051
    )
    assert numbers(texts(page, f"{row} small")) == approx(
        list(hand["values_here"].values()), abs=0.01
    )
    for metric, key, scale in [
        ("equity", "equity", 100),
        ("value", "value_here", 1),
        ("realisation", "realisation", 100),
    ]:
        page.select_option("#metric", metric)
        assert float(cell.locator("small").inner_text()) == approx(
            scale * own.summary("QQ")[key], abs=0.51
        )

    page.select_option("#only", "top_pair")
    page.reload()
    settled(page, "study")
    check_place(page, position, "top_pair")
    classes = own.by_class().values()
    assert column(page, "#range-0 .classes", "Check") == approx(
        [100 * row["strategy"]["x"] for row in classes], abs=0.051
    )
    assert numbers(texts(page, '#range-0 .classes [data-title="Check"] small')) == approx(
        [row["values_here"]["x"] for row in classes], abs=0.011
    )
    assert page.locator("main [title]").count() == 0


def test_a_class_narrows_the_next_cards_which_can_be_sorted(page, solution):
    follow(page, "x x")
    page.select_option("#only", "top_pair")
    press(page, "Compare all cards")
    expect(settled(page, "cards")).to_contain_text("the hands that are top pair")
    page.select_option("#card-order", "-x")
    cards = cp.browse(solution, "x x").options
    checks = [
        cp.browse(solution, f"x x {c}").range().summary("top_pair")["strategy"] for c in cards
    ]
    expected = sorted((100 * row["x"] for row in checks if row["x"] is not None), reverse=True)
    shown = texts(page, '#next-cards td[data-title="Check"]')
    assert numbers(shown[: len(expected)]) == approx(expected, abs=0.051)
    page.locator("#next-cards button").first.press("Enter")
    expect(page.locator("#options :focus")).to_contain_text("Check")


def test_a_draw_does_not_empty_the_river(page, solution):
    draw = next(name for name in cp.browse(solution).range().by_class() if "shot" in name)
    page.select_option("#only", draw)
    follow(page, "x x 2h")
    expect(page.locator("#filter-note")).to_contain_text("so all are shown")
    check_place(page, cp.browse(solution, "x x 2h"))


def test_the_next_cards_and_the_keyboard(page, solution):
    follow(page, "x x")
    press(page, "Compare all cards")
    rows = cp.study(solution, "x x", by="card")
    expect(settled(page, "cards").locator("tbody tr")).to_have_count(len(rows))
    assert numbers(texts(page, '#next-cards td[data-title="Check"]')) == approx(
        [100 * row["x"] for row in rows], abs=0.051
    )
    page.locator("#options .deck button").first.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#line button").last).to_have_text("K♥")
    expect(page.locator("#options :focus")).to_contain_text("Check")


@pytest.mark.parametrize(("search", "first"), [("KQs", "K.Q."), ("AsAh x", "AsAh x")])
def test_a_search_takes_hands_and_a_line(serve, tab, search, first):
    spot = cp.spot("Td9d6hQc2s", 10, 10, {"oop": "KQs,JJ", "ip": "AA,88"}, river={"bet": "a"})
    tab.goto(serve(spot).address + "#tab=convergence")
    tab.fill("#search", search)
    expect(tab.locator("#strategy tbody td").nth(1)).to_have_text(re.compile(f"^{first}$"))


def test_solving_ends_on_the_final_strategy(serve, tab):
    board = serve(cp.load(TURN))
    tab.goto(board.address)
    settled(tab, "study")
    press(tab, "Start")
    solved(tab)
    check_place(tab, cp.browse(latest(board)))
    iterations = board.runs[1].run.engine.iterations
    stamp = f"OOP vs IP on K♠9♥7♦4♣, pot 100, iteration {iterations}"
    assert tab.inner_text("#study-panel > .stamp") == stamp


def test_a_rare_line_is_marked_and_solved_again(page, board, solution):
    lines = (f"x b50 c {card} b100" for card in cp.browse(solution, "x b50 c").options)
    line = next(line for line in lines if cp.browse(solution, line).status == "unsolved")
    follow(page, line)
    expect(page.locator("#trust")).to_contain_text("Not solved well enough")
    press(page, "Solve again from here")
    expect(page.locator("#runs .chip")).to_have_count(2)
    solved(page)
    check_place(page, cp.browse(latest(board)))
    expect(page.locator("#line button")).to_have_count(1)
    expect(page.locator("#trust")).not_to_contain_text("⚠")
    rarity = f"{100 * cp.browse(solution, line).probability:.3g}% of hands come here"
    expect(page.locator("#remarks")).to_contain_text(rarity)
    expect(page.locator("#verdict.warn")).to_contain_text("that range is a supposition")
    press(page, "Spot editor")
    expect(page.locator("[name=start]")).to_have_value(line)
    assert cp.browse(latest(board)).pot == cp.browse(solution, line).pot


def test_locking_a_decision(page, board):
    follow(page, "b50")
    page.get_by_text("Lock this decision").press("Enter")
    page.fill("#lock-row [name=f]", "60")
    press(page, "Lock and solve")
    complains(page, "add up to 60.0%")
    page.fill("#lock-row [name=f]", "100")
    page.fill("#lock-hands", "32o")
    press(page, "Lock and solve")
    complains(page, "holds no hand of '32o'")
    assert len(board.runs) == 1
    page.fill("#lock-hands", "QQ-22")
    press(page, "Lock and solve")
    expect(page.locator("#subject")).to_contain_text("with locks")
    solved(page)
    position = cp.browse(latest(board), "b50")
    expect(page.locator("#trust")).to_contain_text("Locked here: QQ-22.")
    assert position.range().summary("QQ-22")["strategy"]["f"] == approx(1)
    check_place(page, position)


def test_the_old_tree_goes_as_soon_as_another_run_is_uploaded(page):
    follow(page, "x")
    held = []
    page.route("**/study?*", lambda route: held.append(route))
    page.set_input_files("#upload", DATA / "spots" / "river_real.toml")
    expect(page.locator("#subject")).to_contain_text("river_real")
    expect(page.locator("#options")).to_have_count(0)
    held[0].continue_()
    page.unroute("**/study?*")
    assert settled(page, "study").locator("#line button").all_inner_texts() == ["Start of the spot"]
    assert page.get_attribute("#felt .hand", "data-cards") == "Td9d6hQc2s"


def test_folders_and_uploaded_runs_open_and_go_on(serve, tab, saved):
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto(serve(saved.parent).address)
    unfold_the_solver(tab)
    tab.select_option("#saved", "b")
    press(tab, "Open")
    expect(tab.locator("#iterations")).to_have_text("7")
    tab.set_input_files("#upload", saved)
    before = cp.Solver.open(saved).iterations
    expect(tab.locator("#iterations")).to_have_text(str(before))
    press(tab, "Step")
    expect(tab.locator("#iterations")).to_have_text(str(before + 1))


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


def test_an_uploaded_run_executes_nothing(client, tmp_path):
    mark = tmp_path / "ran"
    (tmp_path / "own.py").write_text(
        f"import counterplay as cp\nopen({str(mark)!r}, 'w')\n"
        "@cp.game(players=1)\ndef own(table):\n    return (table.choose(0, [1, 2]),)\n"
    )
    run("solve", f"{tmp_path}/own.py:own", "--iterations=2", "--save=own.run", cwd=tmp_path)
    mark.unlink()
    with (
        zipfile.ZipFile(tmp_path / "own.run") as whole,
        zipfile.ZipFile(tmp_path / "bad.run", "w") as bad,
    ):
        for name in whole.namelist():
            bad.writestr(
                name,
                pickle.dumps(Planted(str(mark))) if name.endswith(".npy") else whole.read(name),
            )
    answers = [
        client.post(f"api/upload?name={name}", content=(tmp_path / name).read_bytes())
        for name in ("own.run", "bad.run")
    ]
    assert [answer.status_code for answer in answers] == [200, 400]
    assert client.get(f"api/runs/{answers[0].json()['runs'][0]['id']}/node").json()["count"] == 2
    assert not mark.exists()


def test_the_editor_makes_the_spot_that_it_shows(page, board, tmp_path):
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Spot editor")
    first = board.game.spec
    expect(page.locator("[name=board]")).to_have_value(board.game.spec["board"])
    page.locator('#spot-board [data-key="2s"]').press("Enter")
    page.fill("#paint-oop textarea", "TT,65s")
    expect(page.locator("#paint-oop")).to_contain_text("10.0 combinations")
    page.fill("#brush", "50")
    page.locator('#paint-oop [data-key="AA"]').hover()
    page.mouse.down()
    page.locator('#paint-oop [data-key="AKs"]').hover()
    page.mouse.up()
    expect(page.locator("#paint-oop")).to_contain_text("15.0 combinations")
    page.locator('#paint-oop [data-key="JJ"]').press("Enter")
    expect(page.locator("#paint-oop")).to_contain_text("18.0 combinations")
    page.fill("[name=pot]", "1,000")
    expect(reading(page, "[name=pot]")).to_contain_text("could be 1000 or 1")
    page.fill("[name=pot]", SCRIPT)
    expect(reading(page, "[name=pot]")).to_contain_text("</script>")
    page.fill("[name=pot]", "80")
    page.check("[name=by-seat]")
    page.check("[name=uneven]")
    typed = {
        "pot": "80",
        "stack.0": "200",
        "stack.1": "150",
        "rake": "5%",
        "rake_cap": "3",
        "river.bet": "25%, 100%",
        "river.raise": "a",
        "river.ip.bet": "none",
        "icm.prizes": "50 30 20",
        "icm.others": "400",
    }
    for name, text in typed.items():
        page.fill(f'[name="{name}"]', text)
    expect(reading(page, '[name="icm.others"]')).to_have_text("= 1 amount: 400 chips")
    page.set_input_files("#upload", DATA / "spots" / "river_real.toml")
    expect(page.locator("#game option:checked")).to_contain_text("river_real")
    page.reload()  # the draft outlasts both

    ranges = {"oop": "TT,65s,AA:0.5,AKs:0.5,JJ:0.5", "ip": first["ranges"]["ip"]}
    river, icm = (
        {"bet": "25%,100%", "raise": "a", "ip": {"bet": ""}},
        {"prizes": [50, 30, 20], "others": [400]},
    )
    meant = cp.spot(
        first["board"] + "2s", 80, (200, 150), ranges, river=river, rake="5%", rake_cap=3, icm=icm
    )
    expect(page.locator("#preview")).to_contain_text(
        f"{meant.facts()['betting_nodes']} betting nodes"
    )
    with page.expect_download() as download:
        press(page, "Download the spot file")
    download.value.save_as(tmp_path / "mine.toml")
    assert (
        cp.solve(tmp_path / "mine.toml", iterations=5).exploitability
        == cp.solve(meant, iterations=5).exploitability
    )

    page.fill("#spot-target", "0.05")
    page.fill("#spot-algorithm", "dcfr")
    press(page, "Solve")
    expect(page.locator("#subject")).to_contain_text("spot(")
    expect(page.locator("#tabs")).to_be_in_viewport(ratio=0.9)
    unfold_the_solver(page)
    solved(page)
    expect(page.locator("#target")).to_have_attribute("placeholder", "0.05")
    check_place(
        page, cp.browse(cp.solve(meant, "dcfr", iterations=int(page.inner_text("#iterations"))))
    )


def test_a_report_holds_a_line_to_the_river_and_says_what_it_lacks(tab, saved, solution, tmp_path):
    assert run("report", saved, "--line", "b50 c 2h", "--to", tmp_path / "a.html").returncode == 0
    tab.goto((tmp_path / "a.html").as_uri())
    expect(tab.locator("#contents")).to_contain_text("It leaves out what follows other cards")
    follow(tab, "b50 c")
    press(tab, "Compare all cards")
    expect(tab.locator("#next-cards tbody tr")).to_have_count(48)
    follow(tab, "2h x")
    check_place(tab, cp.browse(solution, "b50 c 2h x"))
    tab.go_back()
    tab.go_back()
    follow(tab, "3h")
    expect(tab.locator("#study-panel")).to_contain_text("This report does not hold that place")
    expect(tab.locator("#felt")).to_be_hidden()


def test_nothing_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator('#range-0 [data-key="QQ"]').press("Enter")
    for view, ready in [
        ("Study", "#felt b"),
        ("Convergence", "#strategy td"),
        ("Spot editor", "#painters .cell"),
    ]:
        press(page, view)
        expect(page.locator(ready).first).to_be_visible()
        assert fits_the_screen(page)
