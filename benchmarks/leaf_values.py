"""What the engine adds to an iteration with `leaf_values`, beside a function that costs nothing."""

import statistics
from pathlib import Path

import numpy as np

import counterplay as cp

from timing import per_iteration

FLOP = Path(__file__).parent.parent / "tests" / "data" / "spots" / "flop_real.toml"

if __name__ == "__main__":
    solver = cp.Solver(FLOP, leaf_values=lambda batch: np.zeros(batch.ranges.shape))
    solver.step(100)
    times = sorted(1000 * per_iteration(solver, 1.0) for _ in range(7))
    print(f"An iteration: {statistics.median(times):.2f} ms ({times[0]:.2f} to {times[-1]:.2f})")
