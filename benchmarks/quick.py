"""How true quick flops are, against solves with all cards.

`python benchmarks/quick.py values` compares each class of hands' value, and `gaps` measures what
the flop's strategy loses. Kinds of spot may follow, like `wide narrow`. The solves for values are
kept. With PURPOSE=tuning it takes the flops that the draw was tuned on. DEVICE=gpu judges there.
"""

import hashlib
import json
import os
import sys
import warnings

import numpy as np
from varied_spots import flops

import counterplay as cp
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF
from counterplay.poker.cards.table_cache import kept

PURPOSE = os.environ.get("PURPOSE", "checking")
COUNTS = {"wide": 12, "middle": 3, "narrow": 12, "deep": 3, "sizes": 3}
if PURPOSE == "tuning":
    COUNTS = {"wide": 4, "narrow": 8, "deep": 3, "sizes": 3}
# Of the solves with all cards. A hand's value settles later in a narrow range than in a wide one.
TARGETS = {"wide": "0.2%", "middle": "0.1%", "narrow": "0.05%", "deep": "0.1%", "sizes": "0.1%"}
DEVICE = os.environ.get("DEVICE", "cpu")


def class_values(result, pot):
    """[players, 169] in per cent of the pot; NaN for a class that a range lacks."""
    values = np.full((2, len(CLASS_NAMES)), np.nan)
    for player, own in enumerate(cp.browse(result).ranges):
        classes = CLASS_OF[own.hands]
        totals = np.bincount(classes, own.weight * own.value, len(CLASS_NAMES))
        weights = np.bincount(classes, own.weight, len(CLASS_NAMES))
        np.divide(100 * totals / pot, weights, out=values[player], where=weights > 0)
    return values


def exact_values(keys, target):
    name = hashlib.sha256(json.dumps(keys).encode()).hexdigest()[:32]

    def solve():
        return [class_values(cp.solve(cp.spot(**keys), target=target, device=DEVICE), keys["pot"])]

    return kept(name, solve, "benchmarks")[0]


def values(kind):
    errors = []
    said = []
    seconds = []
    for keys in flops(kind, COUNTS[kind], PURPOSE):
        result = cp.solve(cp.spot(**keys), quick=True)
        errors.append(class_values(result, keys["pot"]) - exact_values(keys, TARGETS[kind]))
        said.append(100 * result.values_error / keys["pot"])
        seconds.append(result.setup_seconds + result.solve_seconds + result.measure_seconds)
    errors = np.array(errors)
    by_class = np.nanmean(errors, axis=0)
    player, worst = np.unravel_index(np.nanargmax(abs(by_class)), by_class.shape)
    within = (abs(errors) <= np.reshape(said, (-1, 1, 1)))[np.isfinite(errors)].mean()
    print(
        f"{kind}: root mean square {np.sqrt(np.nanmean(errors**2)):.2f}%, "
        f"worst {np.nanmax(abs(errors)):.1f}%, worst mean over boards "
        f"{by_class[player, worst]:+.2f}% ({CLASS_NAMES[worst]}); {within:.1%} within "
        f"values_error, of {np.mean(said):.1f}%; {np.median(seconds):.2f} s",
        flush=True,
    )


def gaps(kind):
    found = []
    for keys in flops(kind, COUNTS[kind], PURPOSE):
        result = cp.solve(cp.spot(**keys), quick=True)
        found.append(100 * cp.flop_gap(result, target="0.2%", device=DEVICE).gap / keys["pot"])
        print(f"  {keys['board']}: {found[-1]:.3f}%", flush=True)
    print(f"{kind}: flop gap {np.mean(found):.3f}% in the mean, {max(found):.3f}% at worst")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for kind in sys.argv[2:] or COUNTS:
        {"values": values, "gaps": gaps}[sys.argv[1]](kind)
