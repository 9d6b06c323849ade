"""Spots on the whole machine: threads, rake and ICM, 16 bits, memory, browsing and Ctrl-C."""

import random
import signal
import tempfile
import threading
import time
import tomllib
from pathlib import Path

import numpy as np

import counterplay as cp
from counterplay.runs.solver import run_of

from timing import in_new_process, race, seconds

SPOTS = Path(__file__).parent.parent / "tests" / "data" / "spots"
TERMS = {
    "rake": {"rake": "5%", "rake_cap": 12},
    "ICM": {"icm": {"prizes": [50, 30, 20], "others": [900, 400]}},
}


def load(name, **more):
    return cp.spot(**tomllib.loads((SPOTS / f"{name}.toml").read_text()), **more)


def iteration(spot, **settings):
    """A function that times one."""
    solver = cp.Solver(spot, measure_every=0, **settings)
    solver.step(2)
    count = max(int(0.3 / seconds(solver.step)), 2)
    return lambda: seconds(lambda: solver.step(count)) / count


def threads(name):
    spot = load(name)
    race(f"{name}: two threads / one", iteration(spot, threads=2), iteration(spot), 9)

    engine = run_of(cp.Solver(spot, threads=16)).engine
    layout, alone = engine.walker.layout, engine.walker.sibling()
    alone._spaces = alone._spaces[:1]
    job, totals = engine._jobs(engine.first_coefficients)[:1], np.zeros(2)
    nothing = type(layout.whole).of([layout.head[:0]])

    def cost(schedule):
        return min(
            seconds(lambda: alone.run(engine.tables, job, totals, schedule)) for _ in range(5)
        )

    def of(parts):
        return np.array([cost(type(nothing).of([part])) - cost(nothing) for part in parts])

    serial, shared = of([layout.head, layout.tail]).sum(), of([*layout.branches, *layout.gathers])
    whole = serial + shared.sum()
    print(
        f"  cut for sixteen: {len(shared)} units, serial share {serial / whole:.2%}, largest unit "
        f"{shared.max() / whole:.2%}, so at most "
        f"{whole / (serial + shared.sum() / 16 + shared.max()):.1f}x"
    )


def halves(name):
    spot, counts = load(name), {}

    def to_target(precision):
        result = cp.solve(spot, target="0.1%", precision=precision)
        counts[precision] = result.iterations
        return result.solve_seconds + result.measure_seconds

    race(f"{name} to 0.1%: 32 bits / 16", lambda: to_target(32), lambda: to_target(16), 3)
    print(f"  iterations: {counts}")


def memory(name, precision, folder):
    path = str(SPOTS / f"{name}.toml")
    solving = f"cp.solve({path!r}, iterations=6, precision={precision}, save={f'{folder}/run'!r})"
    _, peak = in_new_process(f"import counterplay as cp\ndef work(): {solving}")
    tables = cp.Solver(path, precision=precision).result().table_bytes
    print(f"{name}, {precision} bits: tables {tables / 1e6:.0f} MB, peak {peak / 1e6:.0f} MB")


def browsing(name):
    solution, rng, waits = (
        cp.solve(load(name), iterations=8, threads=2).strategy,
        random.Random(0),
        [],
    )
    for _ in range(12):
        line, options = "", [""]
        while options:
            line = f"{line} {rng.choice(options)}"
            start = time.perf_counter()
            options = [each for each in cp.browse(solution, line).options if each != "f"]
            waits.append(time.perf_counter() - start)
    print(f"Browsing {name}: the first {waits[0]:.2f} s, the slowest other {max(waits[1:]):.2f} s")


def interrupting(game, algorithm="auto"):
    solver, waits = cp.Solver(game, algorithm), []
    solver.run(seconds=0.1)
    for delay in (0.9, 1.3, 1.7):
        threading.Timer(delay, signal.raise_signal, [signal.SIGINT]).start()
        waits.append(seconds(lambda: solver.run(seconds=60)) - delay)
    print(f"Ctrl-C, {Path(game).name}: {max(waits):.2f} s", flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("turn_rainbow", "turn_twotone", "flop_small", "flop_real"):
        threads(name)
    for name in ("river_full", "turn_twotone", "flop_small"):
        for title, terms in TERMS.items():
            race(
                f"{name}: plain / with {title}",
                iteration(load(name)),
                iteration(load(name, **terms)),
            )
    for name in ("river_full", "turn_twotone", "flop_small"):
        halves(name)
    with tempfile.TemporaryDirectory() as folder:
        for precision in (32, 16):
            memory("flop_real", precision, folder)
    for name in ("flop_small", "flop_real"):
        browsing(name)
    for game in ("leduc", "bluff(dice=2,opponent_dice=1)", "dark_hex", "holdem2(stack=30)"):
        interrupting(game)
    interrupting("bluff(dice=3)", "es")
    for name in ("flop_small", "flop_real"):
        interrupting(SPOTS / f"{name}.toml")
