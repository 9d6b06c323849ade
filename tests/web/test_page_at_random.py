"""Seeded random use of the page: what the editor shows is the spot, and no step goes wrong."""

import os
import random
import re
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

import counterplay as cp

from helpers import SHORT_HANDED
from histories import phh
from pages import DROP, downloaded, press, settled

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("COUNTERPLAY_PAGE_SEEDS", 2)))
STARTS = "A turn, heads-up", "Heads-up, 25 bb", "A tournament's bubble, push or fold", "Nothing"
SIZES = {"": None, "none": "", "50": "50", "33,5%": "33.5%", "75%, a": "75% a", "a": "a"}
TEXTS = {  # by the end of a field's name: what is typed, and what a spot file then has
    "pot": {"6": 6, "100": 100, "12,5": 12.5},
    "stack": {"10": 10, "15,5": 15.5, "20": 20},
    "ante": {"": None, "0,1": 0.1},
    "rake": {"": None, "5": "5%", "2.5 %": "2.5%"},
    "rake_cap": {"": None, "3": 3},
    "prizes": {"70 30": [70, 30], "1": [1]},
    "bounties": {"": None, "5": [5]},
    "open": {"": None, "2bb": "2bb", "a": "a"},
    "bet": SIZES,
    "donk": SIZES,
    "raise": {"": None, "3x": "3x", "a": "a"},
}
FIELDS = """() => [...document.querySelectorAll("#spot-form [name]")].map((each) => {
  return [each.name, each.type === "checkbox" ? each.checked : each.value, each.ariaInvalid];
})"""
NO_KEYS = {"begins", "units", "uneven", "by-seat", "brush", "spot-target", "quick"}


def texts_for(name):
    return TEXTS.get(re.sub(r"\.\d$", "", name).rpartition(".")[2])


def edit_at_random(page, rng):
    def one_of(selector):
        found = page.locator(selector).filter(visible=True)
        return found.nth(rng.randrange(found.count())) if found.count() else None

    kind = rng.choice(["type"] * 4 + ["card", "card", "shape", "tick", "paint", "reload"])
    if kind == "type":
        name = rng.choice([name for name, *_ in page.evaluate(FIELDS) if texts_for(name)])
        page.fill(f'[name="{name}"]', rng.choice(list(texts_for(name))))
    elif kind == "card" and (card := one_of("#spot-board [aria-pressed=true]")):
        card.click()
        if rng.random() < 0.7:
            one_of("#spot-board [aria-pressed=false]").click()
    elif kind == "shape" and rng.random() < 0.5:
        page.select_option("[name=seats]", rng.choice("23"))
    elif kind == "shape":
        page.select_option("[name=begins]", rng.choice(["preflop", "board"]))
    elif kind == "tick":
        one_of("[name=uneven], [name=by-seat], [name=push_fold]").click()
    elif kind == "paint" and (cell := one_of("#painters .cell")):
        cell.click()
    elif kind == "reload":
        page.reload()
        settled(page, "editor")


def fill_in_what_is_missing(page, rng):
    """Do what the page asks for, as a person would."""
    for _ in range(3):
        for name, text, invalid in page.evaluate(FIELDS):
            if name == "board" and (len(text) < 6 or "?" in text):
                for _ in range(text.count("??") + max(3 - len(text) // 2, 0)):
                    page.locator("#spot-board [aria-pressed=false]").nth(rng.randrange(40)).click()
            elif name.startswith("ranges.") and page.locator("[name=board]").count() and not text:
                page.fill(f'[name="{name}"]', rng.choice(["TT+", "AQs,87s", "66-44"]))
            elif invalid == "true" and not text and texts_for(name):
                page.fill(f'[name="{name}"]', list(texts_for(name))[-1])
        expect(page.locator("#preview")).to_have_attribute("aria-busy", "false")


def flat(keys, before=""):
    for key, value in keys.items() if isinstance(keys, dict) else enumerate(keys):
        is_by_field = isinstance(value, list) and key in ("stack", "blinds", "raise")
        if isinstance(value, dict) or is_by_field:
            yield from flat(value, f"{before}{key}.")
        else:
            yield f"{before}{key}", value


def check_against_the_file(page):
    spec = dict(flat(downloaded(page)))
    shown = {name: text for name, text, _ in page.evaluate(FIELDS) if name not in NO_KEYS}
    listed = {
        words.split(" = ")[0] for words in page.locator("#spot-kept button").all_inner_texts()
    }
    assert spec.keys() <= shown.keys() | listed
    seats = len(cp.spot(**downloaded(page)).ranges)
    for name, text in shown.items():
        held = spec.get(name)
        if name == "seats":
            assert int(text) == seats
        elif isinstance(text, bool):
            assert text == bool(held), name
        elif text in (typed := {"": None} | (texts_for(name) or {})):
            assert typed[text] == held or (text == held != ""), name
        else:  # it has come with a preset, or has been picked or painted
            assert text == "; ".join(map(str, held if isinstance(held, list) else [held])), name


@pytest.mark.filterwarnings("ignore::counterplay.errors.CounterplayWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_editor_shows_the_spot_that_it_gives(board, tab, seed):
    rng = random.Random(seed)
    tab.on("dialog", lambda dialog: dialog.accept() if rng.random() < 0.8 else dialog.dismiss())
    tab.goto(board.address + "#tab=editor")
    checked = 0
    for start in rng.sample(STARTS, len(STARTS)):
        press(tab, start)
        for _ in range(3):
            for _ in range(4):
                edit_at_random(tab, rng)
            fill_in_what_is_missing(tab, rng)
            if "error" not in tab.get_attribute("#preview", "class"):
                check_against_the_file(tab)
                checked += 1
    assert checked >= 6


TABLE = SHORT_HANDED | {
    "ranges": {"btn": "TT+,AQs+,76s", "bb": "99-66,KQs,T9s,AA"},
    "preflop": {"open": "2.5bb", "raise": "a"},
}
WAYS = (  # each is as likely, however many buttons it has
    "#tabs button",
    "#tabs button",
    "#runs [data-key=choose]",
    "#options button:not([aria-disabled=true])",
    ".trail button",
    "[data-key=drill], [data-key=study]",
    "#play-options button",
    "#play-options button",
    "#decisions button",
    "#flops button",
    "#flop-options button",
    ".cell:not([aria-disabled], #painters *), .classes button",
)


def check_the_view(page, board, scores):
    expect(page.locator("#tabs")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.locator(".failure")).to_have_count(0)
    view = dict(parse_qsl(page.url.partition("#")[2]))
    if page.locator("#felt").count():
        live = next(each for each in board.runs.values() if each.key == view.get("run", "1"))
        table = live.run.game.form.table
        hand = table.read(view.get("line", ""))
        board_shown = page.get_attribute("#felt .hand", "data-cards")
        assert (len(board_shown), page.inner_text("#felt .middle b")) == (
            2 * len(hand.cards),
            f"Pot {table.pot(hand.state):g} bb",
        )
        assert board_shown.startswith(table.spec.get("board", ""))
        assert page.inner_text("#study-panel > .stamp").startswith(page.inner_text("h1"))
    if page.locator("#play-view").count():
        match = view.get("run", "1"), page.input_value("#seat"), view.get("from", "")
        games = re.search(r"Games: (\d+)|", page.inner_text("#play-score"))[1]
        assert int(games or 0) >= scores.get(match, 0)
        scores[match] = int(games or 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_step_through_the_views_goes_wrong(serve, tab, tmp_path, seed):
    rng = random.Random(seed)
    cp.solve(cp.spot(**TABLE), iterations=5000, save=(table := tmp_path / "three.run"))
    boards = ["Ks9h7d", "As8s3s", "Qd7c2h"]
    cp.batch(table, tmp_path / "flops", lines=["r2.5 f c"], boards=boards, iterations=30)
    board = serve(tmp_path / "flops")
    tab.goto(board.address + "#tab=review")
    tab.set_input_files("#review-run", table)
    expect(tab.locator("#review-by [type=checkbox]")).to_have_count(1)
    tab.evaluate(DROP, [("a.phh", phh(TABLE, "r2.5 f c Ks9h7d x b3 f", {"bb": "9s9d"}, "a"))])
    expect(tab.locator("#hands-held")).to_contain_text("1 hand from")
    press(tab, "Review the hands")
    settled(tab, "review")

    scores = {}
    for _ in range(70):
        step = rng.choice(["click"] * 7 + ["dblclick", "dblclick", "back", "back", "reload"])
        if step == "reload":
            tab.reload()
        elif step == "back":
            tab.go_back()
            if not tab.url.startswith(board.address):
                tab.go_forward()
        else:
            way = tab.locator(rng.choice([way for way in WAYS if tab.locator(way).count()]))
            getattr(way.nth(rng.randrange(way.count())), step)()
        check_the_view(tab, board, scores)
