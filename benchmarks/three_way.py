"""Three seats: `python benchmarks/three_way.py [PART ...]`, with `peer` and `sampler` by default.

The peer is three_way_peer.cpp, our first program for this method. It measures only every twenty
iterations, so its time to the target is interpolated. Neither time includes measuring.
`quick_flop` takes a few minutes, and `against_all_cards` half an hour and 5 GB.
"""

import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import numpy as np

import counterplay as cp
from counterplay.poker.cards.notation import CLASS_OF, HAND_NAMES
from counterplay.poker.exact.spot_form import SpotForm
from counterplay.poker.spot import Spot

from timing import in_new_process, race, seconds

HERE = Path(__file__).parent
TURN = tomllib.loads((HERE.parent / "examples" / "three_way.toml").read_text())
RIVER = {key: TURN[key] for key in ("pot", "stack", "ranges")}
RIVER |= {"board": "Ks9h7d4c2s", "river": {"bet": "33%, 100%", "raise": "a"}}
FLOP = TURN | {"board": "Td9d6h", "flop": TURN["turn"]}
TARGET = 0.3  # per cent of the pot, which is 100
DECISIONS = "", "x", "x x", "b60", "x b60", "x x b60"


def to_the_target(game):
    return cp.solve(game, target=TARGET, threads=1).solve_seconds


def peer():
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "peer")
        flags = ["-O3", "-march=native", "-std=c++17", "-w"]
        subprocess.check_call(["c++", *flags, HERE / "three_way_peer.cpp", "-o", program])
        for street, keys, bets in (("river", RIVER, "0.33,1"), ("turn", TURN, "0.6")):
            game = cp.spot(**keys)
            to_the_target(game)
            ranges = "\n".join(
                " ".join(f"{HAND_NAMES[hand]} {own[hand]}" for hand in np.flatnonzero(own))
                for own in game.ranges
            )
            arguments = [program, keys["board"], "100", "400", bets, str(TARGET), "exact"]

            def theirs(arguments=arguments, ranges=ranges):
                shown = subprocess.check_output(arguments, input=ranges, text=True)
                found = re.findall(r"(\S+) s  exploitability (\S+)%", shown)[-2:]
                times, gaps = np.log(np.array(found, float))[::-1].T
                return float(np.exp(np.interp(np.log(TARGET), gaps, times)))

            race(f"A wide {street} to {TARGET}%", lambda g=game: to_the_target(g), theirs, 5)


def sampler():
    """The sampler's rows are judged by the exact best responses, outside its time."""
    game = cp.spot(**RIVER)
    to_the_target(game)
    cp.solve(game, "es(linear=true)", iterations=1)
    seeds = iter(range(99))

    def sampled():
        solver = cp.Solver(game, "es(linear=true)", measure_every=0, seed=next(seeds))
        spent = 0
        while cp.evaluate(game, solver.average().to_dict()).exploitability > TARGET:
            spent += seconds(lambda: solver.step(max(solver.iterations // 8, 20_000)))
        return spent

    race("A wide river, against the sampler", lambda: to_the_target(game), sampled, 3)


def quick_flop():
    code = f"import counterplay as cp\nwork = lambda: cp.solve(cp.spot(**{FLOP}), quick=True)"
    spent, peak = in_new_process(code)
    print(f"A quick flop takes {spent:.0f} s on one thread, and {peak / 1e6:.0f} MB")


def class_errors(own, true):
    """Give the errors of the classes' values of each action, and the classes' weights."""
    kinds = np.unique(CLASS_OF[own.hands], return_inverse=True)[1]
    weights = np.bincount(kinds, true.weight)
    errors = [np.bincount(kinds, true.weight * error) for error in (own.values - true.values).T]
    return np.array(errors) / np.maximum(weights, 1e-30), weights / weights.sum()


def against_all_cards():
    """Compare a quick flop's values with the whole solve's, and let its moves meet that solve."""
    game = cp.spot(**FLOP)
    quick = cp.solve(game, quick=True)
    whole = cp.solve(Spot(SpotForm(game.name, game.form.table)), target=TARGET, threads=2)
    for line in DECISIONS:
        own, true = (cp.browse(each, line).range() for each in (quick, whole))
        errors, weights = class_errors(own, true)
        spread = np.sqrt(np.square(errors) @ weights).max()
        lost = true.weight @ ((true.strategy - own.strategy) * true.values).sum(axis=1)
        print(f"{line:8} values off by {spread:.2f}%; moves lose {lost / true.weight.sum():.2f}%")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["peer", "sampler"]:
        globals()[part]()
