"""A batch as a report, and a review of hands, against the Python API's numbers."""

import shutil

import pytest
import tomli_w
from playwright.sync_api import expect
from pytest import approx

import counterplay as cp

from helpers import SHORT_HANDED
from histories import STARS, phh
from pages import (
    DROP,
    SCRIPT,
    answering,
    column,
    complains,
    fits_the_screen,
    numbers,
    on_a_phone,
    press,
    settled,
    texts,
)

pytestmark = pytest.mark.slow

FLOP = {
    "board": "Ks9h7d",
    "pot": 10,
    "stack": 20,
    "ranges": {"oop": "AA,99,AQs,87s", "ip": "KK,JJ,AKs,65s"},
    "flop": {"bet": "50%"},
}
BOARDS = ["Ks9h7d", "As8s3s", "Ah4d4c", "8h7h2c"]
RANGES = {"btn": "77+,ATs+,KJs+,AQo+,76s", "bb": "22+,A9s+,KTs+,T9s,AJo+,72o"}
TABLE = SHORT_HANDED | {"ranges": RANGES, "preflop": {"open": "2.5bb", "raise": "a"}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("batch")
    (home / "flop.toml").write_text(tomli_w.dumps(FLOP))
    cp.batch(home / "flop.toml", home / "flops", boards=BOARDS, iterations=40)
    return home / "flops"


def shown_rows(page, title):
    boards = page.eval_on_selector_all(
        "#flops tbody tr", "rows => rows.map(r => r.querySelector('.hand')?.dataset.cards)"
    )
    names = texts(page, "#flops td:first-child")
    keys = [board or name.split(" (")[0] for board, name in zip(boards, names, strict=True)]
    return dict(zip(keys, column(page, "#flops", title), strict=True))


def expected_rows(folder, key, by, *line, **options):
    rows = [
        r for way in (by, "flop") for r in cp.flop_report(folder, *line, by=way, **options).rows
    ]
    return approx({row["group"].replace("_", " "): 100 * row[key] for row in rows}, abs=0.051)


def test_a_batch_opens_as_a_report_and_leads_to_its_flops(serve, tab, folder):
    tab.goto(serve(folder).address)
    settled(tab, "batch")
    assert shown_rows(tab, "Check") == expected_rows(folder, "x", "high")
    assert list(shown_rows(tab, "Check"))[:4] == ["all", "ace high", "As8s3s", "Ah4d4c"]

    tab.locator('#flop-options [data-key="x"]').press("Enter")
    tab.select_option("#texture", "paired")
    tab.select_option("#flop-hands", "overpair")
    expect(tab.locator("#batch-title")).to_contain_text("IP with overpair to act")
    settled(tab, "batch")
    assert shown_rows(tab, "Bet 5 (50%)") == expected_rows(
        folder, "b5", "paired", "x", hands="overpair"
    )
    tab.select_option("#flop-hands", "")
    tab.select_option("#flop-order", "-equity")
    expect(tab.locator("#batch-title")).to_contain_text("IP to act")
    settled(tab, "batch")
    equities = shown_rows(tab, "Equity")
    groups = [equity for name, equity in equities.items() if "paired" in name]
    assert groups == sorted(groups, reverse=True)
    unpaired = [equity for name, equity in equities.items() if name in BOARDS[:2] + BOARDS[3:]]
    assert unpaired == sorted(unpaired, reverse=True)

    tab.locator('#flops [data-cards="8h7h2c"]').click()
    expect(tab.locator("#felt .hand")).to_have_attribute("data-cards", "8h7h2c")
    shares = cp.browse(folder / "8h7h2c.run", "x").range().summary()["strategy"].values()
    expect(settled(tab, "study").locator("#line button").last).to_have_text("OOP: Check")
    assert numbers(texts(tab, "#options .often")) == approx([100 * s for s in shares], abs=0.051)


@on_a_phone
def test_a_damaged_run_is_named_and_stops_nothing(serve, tab, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "8h7h2c.run").write_bytes((copy / "8h7h2c.run").read_bytes()[:500])
    tab.goto(serve(copy).address)
    expect(settled(tab, "batch").locator("#flops-left-out")).to_contain_text("8h7h2c.run")
    expect(tab.locator("#flops .hand")).to_have_count(3)
    assert fits_the_screen(tab)
    tab.locator('#flops [data-cards="Ks9h7d"]').tap()
    expect(tab.locator("#felt .hand")).to_have_attribute("data-cards", "Ks9h7d")


@pytest.fixture(scope="module")
def preflop(tmp_path_factory):
    path = tmp_path_factory.mktemp("review") / "three.run"
    cp.solve(cp.spot(**TABLE), iterations=20_000, save=path)
    return path


def test_dropped_hands_are_reviewed_and_replayed(serve, tab, preflop, tmp_path):
    aces = phh(TABLE, "r2.5 f f", {"bb": "AsAd"}, SCRIPT).replace("'btn'", "'<b>Ann</b>'")
    files = [("stars.txt", STARS), ("aces.phh", aces), ("notes.txt", "no hands")]
    for name, text in files:
        (tmp_path / name).write_text(text)
    tab.goto(serve(preflop).address + "#tab=review")
    press(tab, "Review the hands")
    complains(tab, "Drop or choose some hand histories first")
    tab.evaluate(DROP, files)
    expect(tab.locator("#hands-held")).to_have_text(
        "2 hands from 3 files, and 1 that cannot be read."
    )
    press(tab, "Review the hands")

    review = cp.review(tmp_path, preflop)
    settled(tab, "review")
    losses = [row["loss"] for row in review.decisions]
    assert column(tab, "#decisions", "Lost, bb") == approx(losses, abs=0.0051)
    by_street = [row["loss"] for row in review.totals("street")]
    assert column(tab, "#review-totals table:first-child", "Lost, bb") == approx(
        by_street, abs=0.006
    )
    expect(tab.locator("#skipped summary")).to_have_text("1 left out")

    worst = review.decisions[0]
    tab.locator("#decisions button").first.press("Enter")
    expect(settled(tab, "replay")).to_be_in_viewport()
    expect(tab.locator("#replay-felt .middle")).to_contain_text(f"Pot {worst['pot']:g} bb")
    assert column(tab, "#replay-advice", "Loses, bb") == approx(
        list(worst["losses"].values()), abs=0.0051
    )
    tab.locator("#replay-line button").first.press("Enter")
    expect(tab.locator("#replay-felt .middle")).to_have_text("Pot 1.5 bb")
    press(tab, SCRIPT)
    expect(tab.locator("#replay-felt")).to_contain_text("<b>Ann</b>")

    tab.reload()
    tab.set_viewport_size({"width": 390, "height": 700})
    expect(tab.locator("#replay-title")).to_contain_text(SCRIPT)
    assert fits_the_screen(tab)
    asked = answering(tab, accept=True)
    press(tab, "Clear")
    expect(tab.locator("#review-panel")).to_be_hidden()
    assert "discards the hands" in asked[0]


def test_the_new_routes_meet_limits(client, monkeypatch):
    def refusal(path, **request):
        return client.post(f"api/{path}", **request).json()["error"]

    assert "of up to 5 MB" in refusal("review/hands?name=a.txt", content=bytes(5_000_001))
    monkeypatch.setattr("counterplay.web.review_desk.MOST_HANDS", 2)
    assert "holds 2 hands" in refusal("review/hands?name=a.txt", content="\n\n".join([STARS] * 3))
    assert "at most 300" in refusal("amount", json={"kind": "number", "text": "1" * 301})
    assert "at most 5000" in refusal("runs/1/drill", json={"seat": 0, "path": [0] * 5001})
    assert "no such history" in refusal("runs/1/drill", json={"seat": 0, "path": [99], "move": "c"})
    assert "needs a batch" in client.get("api/batch").json()["error"]
