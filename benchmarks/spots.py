"""How long hold'em spots take to their usual target on one thread, and their tables.

`python benchmarks/spots.py [NAME ...]`. Set-up is counted, and compiling is not.
"""

import statistics
import sys
from pathlib import Path

import counterplay as cp

from timing import seconds

SPOTS = Path(__file__).parent.parent / "tests" / "data" / "spots"


def time_to_target(name, quick=False):
    path = SPOTS / f"{name}.toml"
    tables = cp.solve(path, quick=quick, iterations=1).table_bytes
    limit = {} if quick else {"target": "0.3%"}
    times = [seconds(lambda: cp.solve(path, quick=quick, **limit)) for _ in range(3)]
    print(f"{name}{', quick' * quick}: {statistics.median(times):.2f} s, {tables / 1e6:.3g} MB")


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(path.stem for path in SPOTS.glob("*.toml")):
        time_to_target(name)
        if name.startswith("flop"):
            time_to_target(name, quick=True)
