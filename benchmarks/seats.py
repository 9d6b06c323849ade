"""Seated spots: `python benchmarks/seats.py [PART ...]`, all of which take about half an hour.

The peer is lanes_peer.cpp, our first program for this method, on the tree of six_max.toml. Both
estimate the gain from 700,000 deals.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import counterplay as cp
from counterplay.play.charts import first_in
from counterplay.poker.cards.ranges import parse_range

from timing import in_new_process, race, seconds

HERE = Path(__file__).parent
SIX_MAX = HERE.parent / "examples" / "six_max.toml"
DEALS = 700_000
NINE = {"blinds": [0.5, 1], "ante": 0.1, "push_fold": True}


def upper_gains(times, algorithm="auto", game=SIX_MAX):
    solver = cp.Solver(game, algorithm, measure_every=0)
    spent = 0
    for goal in times:
        while spent < goal:
            spent += seconds(lambda: solver.step(2000))
        yield cp.evaluate(solver.game, solver.average(), plays=DEALS).first_street_gain[1]


def peer():
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "peer")
        flags = ["-O3", "-march=native", "-ffast-math", "-std=c++17"]
        subprocess.check_call(["c++", *flags, HERE / "lanes_peer.cpp", "-o", program])

        def ours():
            times = [5, 10, 20]
            gains = list(upper_gains(times))
            print("Upper gains after 5, 10 and 20 s:", np.round(gains, 4), flush=True)
            return times[::-1], gains[::-1]

        for _ in range(2):
            arguments = map(str, (program, Path(folder, "boards"), 6, 100, 169, DEALS, 20))
            shown = subprocess.check_output(list(arguments), text=True)
            gain = float(re.search(r"and (\S+) bb/100", shown)[1]) / 100
            times, gains = ours()
            needed = np.exp(np.interp(np.log(gain), np.log(gains), np.log(times), left=np.inf))
            print(f"The peer has {gain:.4f} after 20 s. We need {needed:.1f} s: {20 / needed:.2f}x")


def two_minutes():
    code = f"""import counterplay as cp
def work():
    result = cp.solve({str(SIX_MAX)!r}, seconds=120)
    with open("figures", "w") as file:
        print(result.first_street_gain, result.solve_seconds, result.measure_seconds, file=file)
"""
    with tempfile.TemporaryDirectory() as folder:
        _, peak = in_new_process(code, cwd=folder)
        print("Gain, solving, measuring:", Path(folder, "figures").read_text().strip())
    print(f"Peak memory: {peak / 1e6:.0f} MB")


def threads():
    solvers = [cp.Solver(SIX_MAX, threads=count, measure_every=0) for count in (2, 1)]
    for solver in solvers:
        solver.step(100_000)
    race("Two threads", *(lambda s=s: seconds(lambda: s.step(40_000)) for s in solvers))


def seeds():
    for stacks, prizes in (
        ([14, 9, 22, 6, 11, 17, 8, 25, 12], [50, 30, 20]),
        ([30, 9, 12, 6, 11, 17, 8, 15, 12], [30, 20, 14, 10, 8, 7, 6, 5]),
    ):
        spot = cp.spot(**NINE, stack=stacks, icm={"prizes": prizes})
        results = [cp.solve(spot, seed=seed, seconds=60) for seed in (0, 1)]
        shares = [[100 * (1 - own["f"]) for *_, own in first_in(r.strategy)] for r in results]
        print(np.round(shares[0], 1), "differ by", np.abs(np.diff(shares, axis=0)[0]).round(1))
        print("NashConv:", results[0].nash_conv_interval, flush=True)


def buckets():
    later = {street: {"bet": "60%", "raise": "a"} for street in ("flop", "turn", "river")}
    keys = {
        "seats": 2,
        "stack": 20,
        "blinds": [0.5, 1],
        "preflop": {"open": "2bb a", "raise": "3x a"},
    }
    found = []
    for count, seed in ((48, 0), (96, 0), (48, 1)):
        result = cp.solve(cp.spot(**keys, **later, buckets=count), seed=seed, iterations=3e6)
        charts = [row for row in cp.study(result, by="chart") if not row["line"]]
        found.append(
            np.array(
                [parse_range(row["range"]) if row["range"] else np.zeros(1326) for row in charts]
            )
        )
        moved = np.abs(found[-1] - found[0]).sum(axis=0).mean() / 2
        shares = {row["action"]: round(100 * row["share"], 1) for row in charts}
        print(f"{count} buckets, seed {seed}: {shares}; {moved:.1%} of hands play otherwise")


def holdem():
    for game in ("holdem", "holdem(betting=limit)"):
        lanes, plain = (cp.solve(game, a, seconds=20).strategy for a in ("auto", "es(linear=true)"))
        print(game, cp.head_to_head(lanes, plain, hands=400_000), flush=True)


for part in sys.argv[1:] or ["peer", "two_minutes", "threads", "seeds", "buckets", "holdem"]:
    globals()[part]()
