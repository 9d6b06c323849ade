"""What it costs to ask a network, and to judge one exactly on Dark Hex. Run it on one thread."""

import time

import numpy as np

import counterplay as cp

from timing import in_new_process, race, seconds

WHOLE_JOB = """
import numpy as np
import counterplay as cp

def work():
    game = cp.load("dark_hex")
    rng = np.random.default_rng(0)
    first = rng.normal(0, 0.1, (162, 128)).astype(np.float32)
    second = rng.normal(0, 0.1, (128, 9)).astype(np.float32)
    network = lambda batch: np.exp(np.maximum(batch.tensor @ first, 0) @ second)
    strategy = cp.Strategy.from_arrays(game, network)
    print("NashConv", game.form.evaluator.on(1).evaluate(strategy.probabilities).nash_conv)
"""


def by_arrays(game):
    """The microseconds for each information set, beside the policy's own time."""
    own = []

    def policy(batch):
        start = time.perf_counter()
        weights = batch.legal.astype(np.float32)
        own.append(time.perf_counter() - start)
        return weights

    spent = seconds(lambda: cp.Strategy.from_arrays(game, policy).probabilities)
    return 1e6 * (spent - sum(own)) / len(game.form.infosets)


def by_function(game):
    def policy(infosets):
        return [[1 / len(infoset.options)] * len(infoset.options) for infoset in infosets]

    spent = seconds(lambda: cp.Strategy.from_function(game, policy, batch=4096))
    return 1e6 * spent / len(game.form.infosets)


def main():
    print(f"{'µs for each information set':58} {'arrays':>9} {'function':>9}")
    for name in ("leduc", "dark_hex(rows=2)", "goofspiel(cards=5)", "bluff"):
        game = cp.load(name)
        by_arrays(game)
        race(name, lambda game=game: by_arrays(game), lambda game=game: by_function(game), 3)
    print(f"dark_hex: {by_arrays(cp.load('dark_hex')):.2f} µs")
    spent, peak = in_new_process(WHOLE_JOB)
    print(
        f"A network of 162, 128 and 9 units judged on dark_hex: {spent:.0f} s, {peak / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    main()
