"""How true a table's charts are: `python benchmarks/charts.py SIX.run [values] [round]`.

SIX.run is a long run of a table of six, with opens of 2.5 bb and of 3 bb from the small blind.
`values` solves a hundred real flops on each likely line, with the run's final ranges, and compares
each class's value at the flop. `round` prices one more round, and says how far the charts move.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import counterplay as cp
from counterplay.play.batch.batch_folder import solved_part
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF

LINES = "f f f f r3 c", "f f f r2.5 f c", "f f r2.5 f f c", "f f f f c x", "f r2.5 f f f c"
FIRST_IN = [" ".join("f" * folds) for folds in range(5)]
SHOWN = "87s", "76s", "44", "K7o"
ROUND_SECONDS = 300


def by_class(own, numbers):
    return np.bincount(CLASS_OF[own.hands], np.nan_to_num(numbers), len(CLASS_NAMES))


def real_values(run, line):
    """Give each seat's weights and values by class, over a hundred flops."""
    sums = {}
    with tempfile.TemporaryDirectory() as folder:
        cp.batch(run, folder, lines=[line], boards=100, quick=True)
        for item in solved_part(Path(folder)).items:
            flop = cp.browse(item.run_path)
            for seat, own in zip(flop.seats, flop.ranges, strict=True):
                odds = item.weight * own.weight / own.weight.sum()
                worth = odds * (own.value - own.given_up)
                sums[seat] = sums.get(seat, 0) + np.array([by_class(own, x) for x in (odds, worth)])
    return {seat: (odds, worth / np.maximum(odds, 1e-30)) for seat, (odds, worth) in sums.items()}


def values(run):
    for line in LINES:
        place = cp.browse(run, line)
        for seat, (odds, real) in real_values(run, line).items():
            grid = place.range(seat).by_grid()
            own = np.array([grid.get(name, {}).get("value_here") for name in CLASS_NAMES], float)
            errors = np.nan_to_num(own - real) / place.pot
            spread = np.sqrt(odds @ errors**2 / odds.sum())
            worst = np.abs(errors[odds > 0.1 * odds.max()]).max()
            print(
                f"{line:16} {seat:3} off by {spread:.1%} of the pot; worst {worst:.1%}", flush=True
            )


def opening_charts(result):
    """[seats, classes] how often each class enters an unopened pot."""
    grids = [cp.browse(result, line).range().by_grid() for line in FIRST_IN]
    return np.array([[1 - grid[name]["strategy"]["f"] for name in CLASS_NAMES] for grid in grids])


def one_more_round(run):
    solver = cp.Solver.open(run, threads=2)
    before = opening_charts(solver.result())
    after = opening_charts(solver.run(seconds=ROUND_SECONDS))
    combinations = np.bincount(CLASS_OF) / len(CLASS_OF)
    print("Entering, before:", (before @ combinations).round(3), (after @ combinations).round(3))
    print("Hands that play otherwise:", (np.abs(after - before) @ combinations).round(3))
    for name in SHOWN:
        at = CLASS_NAMES.index(name)
        print(f"The button opens {name}: {before[3, at]:.0%}, and then {after[3, at]:.0%}")


if __name__ == "__main__":
    for part in sys.argv[2:] or ["values", "round"]:
        {"values": values, "round": one_more_round}[part](sys.argv[1])
