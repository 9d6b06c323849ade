"""What watching costs the solver, how soon a pause answers, and whether memory stays flat."""

import random
import resource
import shutil
import statistics
import time
from pathlib import Path

import httpx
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
  do await new Promise(requestAnimationFrame); while (study.panel.ariaBusy === "true");
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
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
                "#options [data-key]:not([aria-disabled=true], [data-key=report])"
            )
            choice = rng.choice(options.all() or [page.locator("#line button").first])
            waits.append(choice.evaluate(CLICK) / 1000)
        print(f"A click: median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s")


if __name__ == "__main__":
    main()
    study()
