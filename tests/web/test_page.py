"""The live page and the report, in a real Chromium."""

import csv
import errno
import mimetypes
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
import tomli_w
from playwright.sync_api import expect
from pytest import approx

import counterplay as cp
from counterplay.research.strategy_table import StrategyTable
from counterplay.runs.solver import solver_of
from counterplay.web.app import ROUTERS
from counterplay.web.page_state import PageState
from counterplay.web.server import listen, serving

from helpers import COMMAND, POLAR, loaded, run
from pages import (
    HOSTILE,
    SCRIPT,
    answering,
    complains,
    number,
    numbers,
    pause,
    press,
    settled,
    wait_for_iterations,
)

pytestmark = pytest.mark.slow


def test_run_reload_pause_and_reset(page, board):
    press(page, "Start")
    wait_for_iterations(page, 12)
    page.reload()
    expect(page.locator("#play")).to_have_text("Pause")
    iterations = pause(page, board)
    assert iterations >= 12

    expected = cp.solve(loaded("leduc"), "cfr", iterations=iterations, measure_every=10)
    assert number(page, "#exploitability .value") == approx(
        1000 * expected.exploitability, rel=0.005
    )
    assert number(page, "#max_regret_rate .value") == approx(expected.max_regret_rate, rel=0.005)
    assert number(page, "#convergence_indicator .value") == approx(
        expected.convergence_indicator, rel=0.005
    )
    assert (number(page, "#nodes"), number(page, "#hands")) == (expected.nodes, expected.hands)
    assert page.evaluate("chart.data[0].y") == approx(
        [m.exploitability / 0.001 for m in expected.history]
    )

    asked = answering(page, accept=True)
    press(page, "Reset")
    expect(page.locator("#iterations")).to_have_text("0")
    assert "This discards cfr" in asked[0]


def test_a_step_shows_its_arithmetic_and_downloads(page, tmp_path):
    page.select_option("#game", "kuhn")
    press(page, "Load")
    expect(page.locator("#subject")).to_have_text("cfr on kuhn")
    press(page, "Step")
    page.fill("#search", "K check bet")
    expect(page.locator("#position")).to_have_text("1–1 of 1")
    # Against a bet (1/2) with a king (1/3): folding is worth −1/6 and calling 2/6.
    expect(page.locator("#arithmetic tbody tr").last.locator("td")).to_have_text(
        ["call", "0.5", "0.3333", "0.25", "0", "0.25", "1"]
    )
    expect(page.locator("#exploits tbody tr").first).to_contain_text(
        cp.exploits("kuhn")[0].information_set
    )
    for link in ("history", "strategy", "run"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"the {link}").click()
        download.value.save_as(tmp_path / link)
    assert (
        cp.read_strategy("kuhn", tmp_path / "strategy")
        == cp.Solver.open(tmp_path / "run").average()
    )
    assert float(
        next(csv.DictReader((tmp_path / "history").read_text().splitlines()))["exploitability"]
    ) == approx(11 / 24)


def test_overlay_and_paging(page, board):
    for algorithm in ("es", "as"):
        page.fill("#algorithm", algorithm)
        press(page, "Overlay")
        expect(page.get_by_role("button", name=f"Remove {algorithm}")).to_be_visible()
    press(page, "Start")
    wait_for_iterations(page, 15)
    pause(page, board)
    assert page.evaluate("chart.data.filter(line => line.y.length).length") == 9
    assert page.evaluate("new Set(chart.data.map(l => l.line.dash + l.marker.symbol)).size") == 9
    press(page, "es")
    expect(page.locator("#subject")).to_have_text("es on leduc")
    press(page, "Next page")
    expect(page.locator("#position")).to_have_text("13–24 of 936")


def test_a_misleading_proxy_is_called_out(page, board):
    (watched,) = board.runs.values()
    watched.ask(lambda: (solver_of(watched.run).step(5000), watched.measure()))
    expect(page.locator("#verdict")).to_contain_text(
        "a proxy misleads. The regret rate says “converged”"
    )
    expect(page.locator("#max_regret_rate")).to_contain_text(
        "Last crossed between iterations 0 and 5,000"
    )


def test_a_game_beyond_exploitability(page):
    page.select_option("#game", "bluff")
    page.fill("input[name=dice]", "5")
    press(page, "Load")
    expect(page.locator("#exploitability .value")).to_have_text("Out of reach")
    press(page, "Start")
    expect(page.locator("#max_regret_rate .value")).not_to_have_text("–")


def test_labels_stay_text_in_an_upload_and_a_report(page, tmp_path):
    (tmp_path / "<b>.efg").write_text(HOSTILE)
    page.set_input_files("#upload", tmp_path / "<b>.efg")
    expect(page.locator("#subject")).to_have_text(re.compile(" on <b>.efg$"))
    expect(page.locator("#strategy")).to_contain_text(SCRIPT)

    run(
        "solve",
        "<b>.efg",
        "--algorithm=cfr",
        "--iterations=100",
        "--track-regret",
        "--save=a.run",
        "--report=b.html",
        cwd=tmp_path,
    )
    run("report", "a.run", cwd=tmp_path)
    for name in ("a.html", "b.html"):
        page.goto((tmp_path / name).as_uri())
        expect(page.locator("#strategy")).to_contain_text(SCRIPT)
        expect(page.locator("#regret-chart .scatterlayer .trace")).to_have_count(4)
        assert number(page, "#exploitability .value") == 0.005


def test_watching_a_run_of_the_command_line_to_its_end(tab, tmp_path):
    cp.solve("leduc", iterations=5, save=tmp_path / "a.run")
    command = [
        *COMMAND,
        "resume",
        tmp_path / "a.run",
        "--seconds=3",
        "--serve",
        "--port=0",
        "--no-browser",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "http:" in line).split()[4]
            tab.goto(address)
            expect(tab.locator("#verdict")).to_contain_text("Yes.")
            expect(tab.locator("#position")).to_have_text("1–12 of 936")
            expect(tab.locator("#play")).to_be_hidden()
            assert httpx.post(f"{address}api/control/reset", trust_env=False).status_code == 400
            expect(tab.locator("#ended")).to_be_visible()
            assert any("has ended" in line for line in process.stderr)
            final = cp.Solver.open(tmp_path / "a.run").iterations
            expect(tab.locator("#strategy-panel .stamp")).to_contain_text(f"iteration {final:,}")
            tab.goto("data:,")
        finally:
            process.kill()


def test_crossings_outlast_thinning_and_downloads_equal_the_screen(page, board, tmp_path):
    page.select_option("#game", "kuhn")
    press(page, "Load")
    expect(page.locator("#subject")).to_have_text("cfr on kuhn")
    page.select_option("#speed", "")
    press(page, "Start")
    wait_for_iterations(page, 30_000)
    iterations = pause(page, board)
    names = []
    for link in ("history", "run"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"the {link}").click()
        download.value.save_as(tmp_path / link)
        names.append(download.value.suggested_filename)
    assert names == [f"kuhn-cfr-{iterations}-history.csv", f"kuhn-cfr-{iterations}.run"]

    every = cp.solve("kuhn", "cfr", iterations=iterations, measure_every=10).history
    rows = list(csv.DictReader((tmp_path / "history").read_text().splitlines()))
    assert len(rows) <= 400 < len(every)
    saved = cp.Solver.open(tmp_path / "run").run(iterations=iterations).history
    for key, threshold in next(iter(board.runs.values())).record.thresholds.items():
        above = max(point.iterations for point in every if (getattr(point, key) or 0) > threshold)
        expect(page.locator(f"#{key}")).to_contain_text(
            f"between iterations {above:,} and {above + 10:,}"
        )
        assert {above, above + 10} <= {int(row["iterations"]) for row in rows} & {
            point.iterations for point in saved
        }
    assert rows[-1]["shown_in"] == "mbb/g"
    assert float(rows[-1]["exploitability_as_shown"]) == approx(
        number(page, "#exploitability .value"), rel=0.005
    )


def test_each_figure_states_its_iteration(page, board):
    page.fill("#every", "0")
    page.keyboard.press("Tab")
    complains(page, "The interval must be a whole number")
    page.fill("#every", "100000")
    page.keyboard.press("Tab")
    press(page, "Step")
    expect(page.locator("#max_regret_rate")).to_contain_text("at iteration 1")
    page.select_option("#speed", "")
    press(page, "Start")
    wait_for_iterations(page, 4000)
    expect(page.locator("#max_regret_rate")).to_contain_text("at iteration 1")
    measured = re.search(r"at iteration ([\d,]+)", page.inner_text("#max_regret_rate"))
    assert int(measured[1].replace(",", "")) in (1, 100_000)
    iterations = pause(page, board)
    expect(page.locator("#max_regret_rate")).to_contain_text(f"at iteration {iterations:,}")
    expect(page.locator("#max_regret_rate")).to_contain_text(
        re.compile(f"between iterations \\d+ and {iterations:,}")
    )
    for panel in ("strategy", "regret"):
        expect(page.locator(f"#{panel}-panel .stamp")).to_have_text(
            f"cfr, iteration {iterations:,}"
        )


def test_the_game_box_shows_the_running_game_and_nothing_is_discarded_unasked(
    page, board, tmp_path
):
    board.choose("bluff(dice=1,sides=3)")
    board.step()
    second = page.context.new_page()
    second.goto(board.address)
    page.reload()
    for each in (page, second):
        expect(each.locator("#game")).to_have_value("bluff")
        expect(each.locator("input[name=sides]")).to_have_value("3")
    cp.export("kuhn", tmp_path / "mine.efg")
    for discard in (
        lambda: press(page, "Load"),
        lambda: page.set_input_files("#upload", tmp_path / "mine.efg"),
    ):
        asked = []
        page.once(
            "dialog", lambda dialog, asked=asked: (asked.append(dialog.message), dialog.dismiss())
        )
        discard()
        page.wait_for_timeout(300)
        assert "cfr (1 iteration)" in asked[0]
        assert page.inner_text("#iterations") == "1"
    page.once("dialog", lambda dialog: dialog.accept())
    page.set_input_files("#upload", tmp_path / "mine.efg")
    expect(second.locator("#game option:checked")).to_have_text("mine.efg")


def test_a_restarted_server_replaces_the_rows(serve, tab):
    address = serve(loaded("leduc")).address
    tab.goto(address)
    expect(tab.locator("#position")).to_have_text("1–12 of 936")
    serve.stop()
    serve(loaded("kuhn"), int(address.split(":")[2].strip("/")))
    expect(tab.locator("#position")).to_have_text("1–12 of 12")
    expect(tab.locator("#game")).to_have_value("kuhn")


def test_the_address_holds_the_view(page):
    page.select_option("#axis", "nodes")
    page.fill("#search", "Ks")
    expect(page.locator("#strategy tbody td").nth(1)).to_have_text("Ks")  # the exact match first
    press(page, "Study")
    page.locator("#walk-options button").first.press("Enter")
    expect(page.locator("#walk-line button")).to_have_count(2)
    page.reload()
    expect(page.locator("#walk-line button")).to_have_count(2)
    page.go_back()
    expect(page.locator("#walk-line button")).to_have_count(1)
    page.go_back()
    expect(page.locator("#axis")).to_have_value("nodes")
    expect(page.locator("#search")).to_have_value("Ks")


def test_a_step_that_races_a_reset_is_answered(serve):
    address = f"{serve(loaded('kuhn')).address}api/control/"
    with (
        httpx.Client(base_url=address, trust_env=False, timeout=20) as client,
        ThreadPoolExecutor(2) as pool,
    ):
        for _ in range(150):
            assert [answer.status_code for answer in pool.map(client.post, ("step", "reset"))] == [
                200,
                200,
            ]


def test_overlays_get_equal_nodes_and_keep_their_colours(page, board):
    page.select_option("#speed", "")
    board.add("dcfr(alpha=2)", False)
    press(page, "Start")
    wait_for_iterations(page, 1000)
    board.add("es", False)  # late, and the others run on while it compiles
    first = next(iter(board.runs.values()))
    wait_for_iterations(page, first.run.engine.iterations + 2000)
    pause(page, board)
    nodes = [watched.ask(lambda w=watched: w.run.engine.nodes) for watched in board.runs.values()]
    assert nodes == approx([nodes[0]] * 3, rel=0.03)
    expect(page.locator("#legend")).to_contain_text("dcfr(alpha=2)")
    colours = "chart.data.map(line => line.line.color)"
    before = page.evaluate(colours)
    asked = answering(page, accept=True)
    press(page, "Remove cfr")
    expect(page.locator("#runs .chip")).to_have_count(2)
    assert re.fullmatch(r"This discards cfr \([\d,]+ iterations\)\. .*", asked[0])
    assert page.evaluate(colours) == before[3:]
    board.reset()
    assert [watched.colour for watched in board.runs.values()] == [1, 2]


@pytest.mark.parametrize("algorithm", ["pcfr+", "dcfr", "pdcfr+"])
def test_the_worked_example_adds_up_by_hand(page, board, algorithm):
    board.add(algorithm, False)
    press(page, algorithm)
    for _ in range(3):
        board.step()
    page.fill("#search", "Js")
    expect(page.locator("#arithmetic h2")).to_have_text("Iteration 3, step by step: Player 0 at Js")
    expect(page.locator("#strategy-panel .stamp")).to_have_text(f"{algorithm}, iteration 3")
    titles = page.locator("#arithmetic th").all_inner_texts()[1:]
    shown = {
        title: np.array(
            numbers(page.locator(f'#arithmetic td[data-title="{title}"]').all_inner_texts())
        )
        for title in titles
    }
    instant = shown["Value v"] - shown["Value v"] @ shown["Played σ"]
    after = (shown["R before"] + instant) * shown["Discount"]
    guide = np.maximum(after + instant * ("With prediction" in shown), 0)
    assert shown["Instant regret r"] == approx(instant, abs=2e-4)
    assert shown["R after"] == approx(after, abs=2e-4)
    assert shown["Next σ"] == approx(guide / guide.sum(), abs=5e-3)
    assert not re.search(r"e-1[6-9]|-0(?![.\d])", page.inner_text("main"))


def test_an_upload_is_solved_to_a_target_that_can_be_set(page, board, tmp_path):
    text = cp.export("kuhn", tmp_path / "a.efg") or (tmp_path / "a.efg").read_text()
    (tmp_path / "a.efg").write_text(re.sub(r"\{.*?\}", '{ "Ann" "<b>Bo" }', text, count=1))
    page.set_input_files("#upload", tmp_path / "a.efg")
    expect(page.locator("#strategy td").first).to_have_text("Ann")
    page.fill("#target", "1e-6")
    page.keyboard.press("Enter")
    expect(page.locator("#exploitability")).to_contain_text("Target 1.00e-6")
    press(page, "Start")
    expect(page.locator("#verdict")).to_contain_text("Yes.")
    expect(page.locator("#play")).to_have_text("Start")
    (watched,) = board.runs.values()
    assert cp.evaluate(board.game, watched.ask(watched.run.average)).exploitability <= 1e-6
    press(page, "Play")
    expect(page.locator("#seat option")).to_have_text(["Ann", "<b>Bo"])


def test_a_huge_blunder_does_not_earn_a_yes(serve, tab):
    def blunder(table):
        guess = table.choose(0, ["heads", "tails", "blunder"], seen_by=[0])
        coin = table.choose(1, ["heads", "tails"])
        won = (
            -1e6 if guess == "blunder" else (2 if guess == "heads" else 1) if guess == coin else -1
        )
        return won, -won

    board = serve(cp.game(players=2)(blunder))
    tab.goto(board.address)
    press(tab, "Start")
    expect(tab.locator("#verdict")).to_contain_text("Yes.")
    assert number(tab, "#exploitability .value") < 0.01


def test_the_tree_of_any_game_and_playing_against_it(serve, tab, tmp_path):
    result = cp.solve("kuhn", iterations=200, save=tmp_path / "kuhn.run")
    tab.goto(serve(tmp_path / "kuhn.run").address + "#tab=study")
    for label in ("Q", "K", "check", "bet"):
        settled(tab, "walk").locator(
            "#walk-options button", has=tab.get_by_text(label, exact=True)
        ).press("Enter")
    expect(tab.locator("#walk-turn")).to_have_text("Player 0 acts, and has seen: Q check bet")
    shares = list(result.strategy[0]["Q check bet"].values())
    assert numbers(tab.locator("#walk-options .often").all_inner_texts()) == approx(
        [100 * s for s in shares], abs=0.051
    )

    press(tab, "Play")
    tab.select_option("#seat", "Player 1")
    for games in range(1, 7):
        press(tab, "Deal")
        tab.locator("#play-options").get_by_role("button", name=re.compile("fold|check")).press(
            "Enter"
        )
        expect(tab.locator("#play-score")).to_contain_text(f"Games: {games}.")
        seen, chosen, lost = tab.locator("#play-choices td").all_inner_texts()[:3]
        rows = {
            row["action"]: row["value"]
            for row in StrategyTable(result.strategy).rows()
            if (row["player"], row["information_set"]) == (1, seen)
        }
        assert float(lost) == approx(max(rows.values()) - rows[chosen], rel=0.005, abs=1e-9)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "evil.example"},
        {"origin": "http://evil.example"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, board, headers):
    assert client.post("api/control/start", headers=headers).status_code == 403
    for route in (route for router in ROUTERS for route in router.routes):
        path = re.sub(r"\{\w+\}", "1", route.path)
        answer = client.request(min(route.methods), path, headers=headers)
        assert answer.status_code == 403 or (path == "/" and "sec-fetch-site" in headers)
    assert not board.controls.running


def test_requests_name_no_path_and_meet_limits(client, tmp_path):
    def refusal(path, **request):
        return client.post(f"api/{path}", **request).json()["error"]

    (tmp_path / "rules.py").write_text("raise SystemExit")
    cp.export("kuhn", tmp_path / "kuhn.efg")
    for spec in (f"{tmp_path}/rules.py:x", f"{tmp_path}/kuhn.efg", "openspiel:kuhn_poker"):
        assert "no game" in refusal("game", json={"spec": spec})
    assert client.get("static/..%2Froutes.py").status_code == 404
    assert "files that end in" in refusal("upload?name=rules.py", content=b"x")
    assert "line 1" in refusal("upload?name=a.efg", content=b"x")
    assert "of up to 5 MB" in refusal("upload?name=a.efg", content=bytes(5_000_001))
    for _ in range(3):
        client.post("api/runs", json={"algorithm": "cfr+"})
    assert "at most 4" in refusal("runs", json={"algorithm": "cfr+"})
    client.post("api/game", json={"spec": "goofspiel(cards=9)"})  # too large to list, so sampled
    assert "needs the whole game" in refusal("runs", json={"algorithm": "cfr+"})


def test_a_busy_port(board):
    done = run("serve", "--no-browser", "--port", board.address.split(":")[2].strip("/"))
    assert done.returncode == 2
    assert "Cannot listen on port" in done.stderr


def test_history_is_thinned_and_an_unwatched_run_pauses():
    board = PageState(cp.games.kuhn)
    (watched,) = board.runs.values()
    board.controls.speed, board.controls.unwatched_seconds = None, 600
    board.start()
    while watched.run.engine.iterations < 20_000:
        time.sleep(0.01)
    board.controls.unwatched_seconds = 0
    stopped_at = watched.ask(lambda: watched.run.engine.iterations)
    time.sleep(0.3)
    assert watched.run.engine.iterations == stopped_at
    assert 100 < len(watched.run.monitor.history) == len(watched.record.points) <= 400
    assert watched.record.points[0].iterations == 10
    board.close()


def test_scripts_are_scripts_whatever_the_system_thinks(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with serving(PageState(cp.load("kuhn")), listen(0)) as address:
        assert (
            httpx.get(f"{address}static/core/dom.js")
            .headers["content-type"]
            .startswith("text/javascript")
        )


def test_a_game_of_over_a_million_histories_is_refused(client):
    players = " ".join(['"P"'] * 3)
    game = f'NFG 1 R "" {{ {players} }} {{ 101 100 100 }}'
    answer = client.post("api/upload", params={"name": "wide.nfg"}, content=game)
    assert answer.status_code == 400
    assert "more than the 1,000,000 histories" in answer.json()["error"]


def test_the_page_opens_no_file_that_a_range_names(client, tmp_path):
    (tmp_path / "range.txt").write_text("AA")
    spec = POLAR | {"ranges": {"oop": str(tmp_path / "range.txt"), "ip": "KK"}}
    answers = [
        client.post("api/spot", json={"spec": spec}).json()["error"],
        client.post("api/spot/preview", json={"spec": spec}).json()["mistake"],
        client.post("api/spot/range", json={"text": spec["ranges"]["oop"], "paint": {}}).json()[
            "error"
        ],
        client.post("api/upload", params={"name": "a.toml"}, content=tomli_w.dumps(spec)).json()[
            "error"
        ],
    ]
    assert all("paste the range itself" in answer for answer in answers)


def test_a_damaged_upload_that_cannot_be_deleted_is_still_named(client, monkeypatch):
    def held_open(*_, **__):
        raise OSError(errno.EBUSY, "The file is in use")

    monkeypatch.setattr(os, "unlink", held_open)
    answer = client.post(
        "api/upload", params={"name": "cut.run"}, content=b"PK\x03\x04 and no more"
    )
    monkeypatch.undo()
    assert (answer.status_code, "cut.run is damaged" in answer.json()["error"]) == (400, True)
