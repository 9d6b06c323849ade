"""Two one-thread Dask workers against one, all on this machine."""

import sys
import tempfile
from pathlib import Path

import counterplay as cp

from timing import race, seconds

TESTS = Path(__file__).parent.parent / "tests"
sys.path.append(str(TESTS))
from clusters import Processes  # noqa: E402


def sharded(name, steps, two, one):
    spot = cp.load(TESTS / "data" / "spots" / f"{name}.toml")
    solvers = [cp.Solver(spot, scheduler=address, measure_every=0) for address in (two, one, None)]
    timers = [
        lambda solver=solver: seconds(lambda: solver.step(steps)) / steps for solver in solvers
    ]
    for solver in solvers:
        solver.step(2)
    race(f"Iteration of {name}: two workers / one", timers[0], timers[1])
    race("  one worker / no cluster", timers[1], timers[2], 5)
    engine = solvers[0]._engine
    walker = engine.walker
    down = 2 * len(engine._rows) * walker.rows[:, walker.layout.reach_rows].nbytes
    up = 2 * sum(walker.rows[0, rows].nbytes for rows in engine._rows)
    print(f"  tables {engine.shard_bytes} bytes; an iteration sends {down:,} and gets {up:,}")


def batch(address):
    boards = [f"Qs7h{rank}d" for rank in "234568"]
    with tempfile.TemporaryDirectory() as folder:
        spot = TESTS / "data" / "spots" / "flop_small.toml"
        return seconds(lambda: cp.batch(spot, folder, boards=boards, scheduler=address))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as first,
        tempfile.TemporaryDirectory() as second,
        Processes(first, 2) as two,
        Processes(second, 1) as one,
    ):
        sharded("flop_small", 20, two.address, one.address)
        sharded("flop_real", 2, two.address, one.address)
        race(
            "Batch of six flops: two workers / one",
            lambda: batch(two.address),
            lambda: batch(one.address),
            3,
        )
