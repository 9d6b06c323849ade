"""Spots against another checkout: `python benchmarks/spot_release.py OLD/src [full quick first]`.

Each side is a process of its own that takes turns, on one thread. A ratio is the median over the
rounds; above 1 is faster. `full` solves to 0.3% of the pot, with measuring. Its ratio is split into
three factors: fewer iterations, quicker iterations, and less measuring. `quick` counts set-up too,
and `first` times the whole command with an empty cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from varied_spots import QUICK_FLOPS

from timing import race, seconds

ROOT = Path(__file__).parent.parent
FILES = sorted((ROOT / "tests" / "data").glob("*/*.toml"))
ROUNDS = {"flop": int(os.environ.get("FLOP_ROUNDS", 3)), "turn": 7, "river": 21}


def serve():
    import counterplay as cp

    warnings.simplefilter("ignore")
    for line in sys.stdin:
        keys, arguments = json.loads(line)
        start = time.perf_counter()
        result = cp.solve(cp.spot(**keys), **arguments)
        whole = time.perf_counter() - start
        solving = result.solve_seconds
        measured = solving + result.measure_seconds
        factors = [result.iterations, solving / result.iterations, measured / solving]
        print(json.dumps([measured, *factors, whole, result.table_bytes]), flush=True)
        del result


def side(source):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"PYTHONPATH": str(source)}
    process = subprocess.Popen([sys.executable, __file__], env=env, **pipes)

    def solve(keys, **arguments):
        print(json.dumps([keys, arguments]), file=process.stdin, flush=True)
        return np.array(json.loads(process.stdout.readline()))

    return solve


def show(title, ratios):
    names = ("", "iterations ", "each ", "measuring ", "with set-up ", "tables ")
    print(
        f"{title}:",
        ", ".join(f"{n}{r:.2f}" for n, r in zip(names, ratios, strict=True)),
        flush=True,
    )


def full(old_source):
    ours, theirs = side(ROOT / "src"), side(old_source)
    by_street = {street: [] for street in ROUNDS}
    for path in FILES:
        keys = tomllib.loads(path.read_text())
        street = list(ROUNDS)[len(keys["board"]) // 2 - 3]
        for solve in (ours, theirs):  # so that kernels are loaded
            solve(keys, iterations=1)
        ratios = [
            theirs(keys, target="0.3%") / ours(keys, target="0.3%") for _ in range(ROUNDS[street])
        ]
        by_street[street].append(np.median(ratios, axis=0))
        show(path.stem, by_street[street][-1])
    for street, ratios in by_street.items():
        show(f"Geometric mean, {street}s", np.exp(np.log(ratios).mean(axis=0)))


def quick(old_source):
    sides = side(old_source), side(ROOT / "src")
    for solve in sides:
        solve(QUICK_FLOPS["flop_wide"], quick=True, iterations=1)
    for name, keys in QUICK_FLOPS.items():
        rounds = [[solve(keys, quick=True) for solve in sides] for _ in range(ROUNDS["flop"])]
        show(name, np.median([old / new for old, new in rounds], axis=0))
        *_, whole, table_bytes = np.median(rounds, axis=0)[1]
        print(f"  {whole:.2f} s, with {table_bytes / 1e6:.0f} MB of tables")


def first(old_source):
    def command(source, name):
        line = [sys.executable, "-m", "counterplay", "solve", str(ROOT / "examples" / name)]
        with tempfile.TemporaryDirectory() as folder:
            env = os.environ | {"PYTHONPATH": str(source), "COUNTERPLAY_CACHE": folder}
            options = {"env": env, "cwd": folder, "capture_output": True, "check": True}
            return seconds(lambda: subprocess.run([*line, "--iterations", "100"], **options))

    for name in ("turn.toml", "bubble.toml"):
        sides = (partial(command, source, name) for source in (ROOT / "src", old_source))
        race(f"First solve of {name}", *sides, ROUNDS["flop"])


if __name__ == "__main__" and sys.argv[1:]:
    for part in sys.argv[2:] or ["full", "quick", "first"]:
        {"full": full, "quick": quick, "first": first}[part](Path(sys.argv[1]).resolve())
elif __name__ == "__main__":
    serve()
