"""How soon a click shows its result: in a six-seat run, a report of a hundred flops, a quick turn.

`python benchmarks/page_clicks.py FOLDER` solves what the folder lacks.
"""

import random
import shutil
import statistics
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

import counterplay as cp
from counterplay.web.page_state import PageState
from counterplay.web.server import listen, serving

ROOT = Path(__file__).parent.parent
FLOP = ROOT / "tests" / "data" / "spots" / "flop_real.toml"
WAIT = """async (control, [panel, value]) => {
  const start = performance.now();
  if (value === null) control.click();
  else Object.assign(control, { value }).dispatchEvent(new Event("change"));
  do await new Promise(requestAnimationFrame);
  while (document.getElementById(panel)?.ariaBusy !== "false");
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def tell(title, waits):
    print(f"{title}: median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s")


def ready(page, panel):
    page.wait_for_selector(f"#{panel}[aria-busy=false]", timeout=0)


def six_seats(page, rng):
    ready(page, "study-panel")
    waits = []
    for _ in range(30):
        options = page.locator("#options .action").all()
        choice = rng.choice(options or [page.locator("#line button").first])
        waits.append(choice.evaluate(WAIT, ["study-panel", None]))
        page.wait_for_timeout(300)
    tell("A click in a six-seat run", waits)


def hundred_flops(page, rng):
    ready(page, "batch-panel")
    waits = []
    for name in rng.choices(["texture", "flop-order", "flop-hands"], k=24):
        values = page.eval_on_selector_all(f"#{name} option", "all => all.map(one => one.value)")
        waits.append(page.locator(f"#{name}").evaluate(WAIT, ["batch-panel", rng.choice(values)]))
    tell("Grouping, sorting or filtering", waits)
    page.select_option("#flop-hands", "")
    deeper = page.locator('#flop-options [data-key="x"]')
    tell("A new line", [deeper.evaluate(WAIT, ["batch-panel", None])])

    opening = []
    turns = []
    for _ in range(4):
        page.click("#tabs [data-key=batch]")
        ready(page, "batch-panel")
        flop = rng.choice(page.locator("#flops button.bare").all())
        opening.append(flop.evaluate(WAIT, ["study-panel", None]))
        page.locator('#options [data-key="x"]').evaluate(WAIT, ["study-panel", None])
        cards = page.locator("#options .deck button[aria-disabled=false]").all()
        turns.append(rng.choice(cards).evaluate(WAIT, ["study-panel", None]))
    tell("Opening a flop", opening)
    tell("A quick run's turn, after two checks", turns)


def main(folder):
    if not (six := folder / "six.run").exists():
        cp.solve(ROOT / "examples" / "six_max.toml", seconds=75, save=six)
    if not (flops := folder / "flops100").exists():
        cp.batch(FLOP, flops, boards="100", quick=True, iterations=20)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for source, clicks in ((six, six_seats), (flops, hundred_flops)):
            with serving(PageState(source), listen(0)) as address:
                page.goto(address)
                clicks(page, random.Random(0))
                page.goto("data:,")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
