"""A real Chromium, and a page to open in it."""

import os
import shutil
import tomllib
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from counterplay.web.page_state import PageState
from counterplay.web.server import listen, serving

from helpers import loaded

SCRIPT = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
HOSTILE = (
    f'EFG 2 R "" {{ "A" }} p "" 1 1 "{SCRIPT}" {{ "{SCRIPT}" "b" }} 0 t "" 1 "" {{ 1 }} t "" 0'
)
REFUSED = (  # by a server that has stopped, or that names a mistake
    "Failed to load resource: net::ERR_",
    "Failed to load resource: the server responded with a status of 400",
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def serve():
    with ExitStack() as servers:

        def serve(source, port=0):
            board = PageState(source)
            board.address = servers.enter_context(serving(board, listen(port)))
            return board

        serve.stop = servers.close
        yield serve


on_a_phone = pytest.mark.parametrize(
    "screen", [{"viewport": {"width": 390, "height": 700}, "has_touch": True}], ids=["phone"]
)


@pytest.fixture
def screen():
    return {}


@pytest.fixture
def tab(serve, browser, screen):  # in this order, so that the tab closes before its server
    """Fails the test on a script's error, and on any request to another host."""
    context, problems = browser.new_context(**screen), []
    page = context.new_page()
    page.on(
        "console",
        lambda said: (
            said.type == "error"
            and not said.text.startswith(REFUSED)
            and problems.append(said.text)
        ),
    )
    page.on("pageerror", lambda error: problems.append(str(error)))
    local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    page.on(
        "request", lambda request: request.url.startswith(local) or problems.append(request.url)
    )
    yield page
    assert page.evaluate("window.hacked") is None
    context.close()
    assert not problems


@pytest.fixture
def board(serve):
    return serve(loaded("leduc"))


@pytest.fixture
def page(board, tab):
    tab.goto(board.address)
    expect(tab.locator("#subject")).to_have_text("cfr on leduc")
    return tab


def number(page, selector):
    return float(page.locator(selector).inner_text().replace(",", ""))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def wait_for_iterations(page, count):
    while number(page, "#iterations") < count:
        page.wait_for_timeout(50)


def pause(page, board):
    press(page, "Pause")
    expect(page.locator("#play")).to_have_text("Start")
    runs = list(board.runs.values())
    iterations = runs[0].ask(lambda: runs[0].run.engine.iterations)
    expect(page.locator("#iterations")).to_have_text(f"{iterations:,}")
    return iterations


def settled(page, panel):
    """The panel, once it shows the answer for what the address asks."""
    expect(page.locator(f"#{panel}-panel")).to_have_attribute("aria-busy", "false")
    return page.locator(f"#{panel}-panel")


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def column(page, table, title):
    return numbers(texts(page, f'{table} td[data-title="{title}"]'))


def follow(page, line):
    for word in line.split():
        settled(page, "study").locator(f'#options [data-key="{word}"]').press("Enter")
    settled(page, "study")


def latest(board):
    watched = board.runs[max(board.runs)]
    return watched.ask(watched.run.average)


def reading(page, selector):
    """What a field says that it understood."""
    return page.locator(f".field:has({selector}) .reading")


def complains(page, words):
    complaint = page.locator(".complaint", has_text=words)
    expect(complaint).to_be_in_viewport(ratio=1)


def answering(page, accept):
    """Answer the next question of the page, and give a list that will hold it."""
    asked = []

    def answer(dialog):
        asked.append(dialog.message)
        dialog.accept() if accept else dialog.dismiss()

    page.once("dialog", answer)
    return asked


def fits_the_screen(page):
    too_wide = "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    return page.eval_on_selector_all("html, .scroll", too_wide) == 0


def numbers(texts):
    return [float(text.split()[0].replace(",", "").rstrip("%")) for text in texts]


@pytest.fixture
def client(board):
    with httpx.Client(base_url=board.address, trust_env=False, timeout=60) as client:
        yield client


def unfold_the_solver(page):
    """On a player's page, the solver's controls are folded away."""
    page.locator("#more > summary").press("Enter")


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the spot file").click()
    return tomllib.loads(download.value.path().read_text())


DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
  document.getElementById("hand-drop").dispatchEvent(drop);
}"""
