"""The iterations that fresh-dcfr needs on spots: `python benchmarks/tuning.py search|check`.

`search` tunes its coefficients by evolution, on the spots of the first seeds, with quick flops.
`check` sets it beside dcfr+ on spots of other seeds: plain, raked and locked, and down to 0.01%.
With DEVICE=gpu, the flops of `check` are solved there. Iterations are the same on any machine.
"""

import json
import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context

import numpy as np
from varied_spots import drawn

import counterplay as cp
from counterplay.engines.variants import fresh_dcfr
from counterplay.poker.spot import new_spot
from counterplay.specs import defaults_of, format_spec

warnings.simplefilter("ignore")
STREETS = {"river": 5, "turn": 4, "flop": 3}
LOCK = {"oop": {"top_pair": {"x": 1}}}
SPREAD = {"fresh": 0.15, "alpha": 0.25, "negative": 0.15, "gamma": 0.8}


@cache
def loaded(keys):
    return new_spot(json.loads(keys))


def iterations_to(targets, keys, algorithm, most, **settings):
    """For each target in % of the pot, where the exploitability first crosses it."""
    game = loaded(json.dumps(keys))
    limits = {"target": f"{min(targets)}%", "iterations": most, "measure_every": 6}
    history = cp.solve(game, algorithm, **limits, **settings).history
    at = np.log([each.iterations for each in history])
    gaps = np.log([each.exploitability or each.sample_exploitability or 1e-9 for each in history])
    return np.exp(np.interp(-np.log(targets), np.maximum.accumulate(-gaps), at))


def tuning_cost(case):
    cards, seed, coefficients = case
    name = format_spec("fresh-dcfr", coefficients)
    return np.log(iterations_to([0.3, 0.2], drawn(cards, seed), name, 400, quick=cards == 3)).mean()


def search(pool, rounds=6, size=10):
    random = np.random.default_rng(0)
    centre = np.array([defaults_of(fresh_dcfr)[name] for name in SPREAD])
    spread = np.array(list(SPREAD.values()))
    spots = [(cards, seed) for cards in (3, 4, 5) for seed in range(6 if cards == 3 else 10)]
    for _ in range(rounds):
        trials = np.vstack([centre, centre + spread * random.normal(size=(size, len(centre)))])
        trials = trials.clip([0, 0.5, 0, 1], [1, 4, 0.95, 12]).round(2)
        cases = [(*s, dict(zip(SPREAD, t, strict=True))) for s in spots for t in trials.tolist()]
        costs = np.reshape(list(pool.map(tuning_cost, cases)), (len(spots), -1))
        by_street = np.array([part.mean(axis=0) for part in np.split(costs, [6, 16])])
        order = by_street.mean(axis=0).argsort()
        for trial in (0, order[0]):
            print(trials[trial], np.exp(by_street[:, trial]).round(1), flush=True)
        centre = trials[order[:4]].mean(axis=0)
        spread *= 0.9


def speed_up(case):
    street, kind, seed = case
    keys = drawn(STREETS[street], seed) | (
        {"rake": "5%", "rake_cap": 15} if kind == "raked" else {}
    )
    settings = {"lock": LOCK} if kind == "locked" else {}
    settings |= {"device": os.environ.get("DEVICE", "cpu")} if street == "flop" else {}
    old, new = (
        iterations_to([0.3, 0.01], keys, name, 6000, **settings) for name in ("dcfr+", "auto")
    )
    return np.append(old / new, new[-1])


def check(pool):
    for street in STREETS:
        for kind in ("plain", "raked", "locked"):
            seeds = range(103, 105) if street == "flop" else range(100, 110)
            cases = [(street, kind, seed) for seed in seeds]
            found = np.array(list(pool.map(speed_up, cases)))
            mean = np.exp(np.log(found).mean(axis=0))
            print(
                f"{street}, {kind}: to 0.3% {mean[0]:.2f}× (least {found[:, 0].min():.2f}), "
                f"to 0.01% {mean[1]:.2f}× (least {found[:, 1].min():.2f}), "
                f"in at most {found[:, 2].max():.0f} iterations",
                flush=True,
            )


if __name__ == "__main__":
    with ProcessPoolExecutor(int(os.environ.get("WORKERS", 2)), get_context("spawn")) as workers:
        {"search": search, "check": check}[sys.argv[1]](workers)
