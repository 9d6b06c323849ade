"""What watching costs the solver, how far a slow page lags, and whether memory stays flat."""

import random
import resource
import shutil
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

import counterplay as cp
from counterplay.jit.resources import cores
from counterplay.web.page_state import PageState
from counterplay.web.server import listen, serving

from timing import per_iteration, race, seconds

FLOP = Path(__file__).parent.parent / "tests" / "data" / "spots" / "flop_real.toml"
CLICK = """async (button) => {
  const start = performance.now();
  button.click();
  do await new Promise(requestAnimationFrame); while (document.querySelector("[aria-busy=true]"));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
NOTE_FRAMES = """() => {
  window.framesSeen = [];
  const note = () => {
    const count = Number(document.getElementById("iterations").textContent.replaceAll(",", ""));
    if (count !== framesSeen.at(-1)?.[1]) framesSeen.push([Date.now(), count]);
    requestAnimationFrame(note);
  };
  note();
}"""
HEAP = "gc(), performance.memory.usedJSHeapSize"


def main():
    board = PageState(cp.games.leduc)
    with serving(board, listen(0)) as address, sync_playwright() as playwright:
        flags = ["--js-flags=--expose-gc", "--enable-precise-memory-info"]
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=flags
        ).new_page()
        page.goto(address)
        client = httpx.Client(base_url=f"{address}api/", trust_env=False)
        ((number, run),) = board.runs.items()
        client.post("speed", json={"speed": None})
        client.post(f"runs/{number}/interval", json={"every": None})
        pauses, memory = [], []

        def iterations():  # of all runs, since one that is ahead waits for the others
            return sum(each.run.engine.iterations for each in board.runs.values())

        def watched(duration=4):
            before, start = iterations(), time.perf_counter()
            client.post("control/start")
            page.wait_for_timeout(1000 * duration)
            pauses.append(seconds(lambda: client.post("control/pause")))
            cost = (time.perf_counter() - start) / (iterations() - before)
            page.wait_for_timeout(500)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
            memory.append(
                f"{run.run.engine.iterations:>10,} iterations: server {peak:.0f} MB, page "
                f"{page.evaluate(HEAP) / 1e6:.1f} MB"
            )
            return cost

        alone = cp.Solver("leduc", "cfr", track_regret=True)
        race(
            "Iteration, Leduc: alone / watched at full speed",
            lambda: per_iteration(alone, 2),
            watched,
        )
        while run.run.engine.iterations < 1_200_000:
            watched()
        print(*memory, sep="\n")
        client.post(f"runs/{number}/interval", json={"every": 10})
        for algorithm in ("es", "as", "cfr+"):
            client.post("runs", json={"algorithm": algorithm})
        for _ in range(5):
            watched(1)
        print(f"Slowest pause, with up to four runs at full speed: {max(pauses):.3f} s")


def study():
    """Watching a flop being solved, and clicking through it afterwards."""
    board = PageState(cp.load(FLOP))
    (run,), alone = board.runs.values(), cp.Solver(board.game, threads=cores())
    with serving(board, listen(0)) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        run.stops_at_target = False

        def watched():
            before, start = run.run.engine.iterations, time.perf_counter()
            board.start()
            page.wait_for_timeout(8000)
            cost = (time.perf_counter() - start) / (run.run.engine.iterations - before)
            board.pause()
            page.wait_for_timeout(1500)
            return cost

        race("Iteration, flop_real: alone / studied", lambda: per_iteration(alone, 8), watched, 5)
        rng, waits = random.Random(0), []
        for _ in range(60):
            options = page.locator(
                "#options [data-key]:not([aria-disabled=true], [data-key=compare])"
            )
            choice = rng.choice(options.all() or [page.locator("#line button").first])
            waits.append(choice.evaluate(CLICK) / 1000)
        print(f"A click: median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s")


def lag():
    """Four runs at full speed, in a browser that is throttled four times."""
    board = PageState(cp.games.leduc)
    for algorithm in ("es", "as", "cfr+"):
        board.add(algorithm, False)
    board.controls.speed = None
    engine = board.runs[1].run.engine
    with serving(board, listen(0)) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        page.click("#play")
        page.evaluate(NOTE_FRAMES)
        reached = []
        for _ in range(3000):
            reached.append((time.time(), engine.iterations))
            time.sleep(0.01)
        frames = page.evaluate("framesSeen")
    times, counts = np.array(reached).T
    # A figure is oldest just before the next one replaces it.
    ages = [
        later / 1000 - times[counts.searchsorted(count, "right") - 1]
        for (_, count), (later, _) in pairwise(frames)
        if counts[0] <= count < counts[-1]
    ]
    print(f"The page lags by {statistics.median(ages):.2f} s, and at most {max(ages):.2f} s")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["main", "study", "lag"]:
        globals()[part]()
