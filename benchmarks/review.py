"""How long a review takes, how near its losses are to those of full solves, and how reading scales.

`python benchmarks/review.py SIX.run [HANDS [COMPARED [THREADS]]]`, with a run of six_max.toml.
"""

import random
import statistics
import sys
import tempfile
import tomllib
from pathlib import Path

import counterplay as cp
from counterplay.formats.hands.histories import hands_in
from counterplay.poker.cards import table_cache
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NAMES, HANDS

from timing import seconds

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests" / "support"))
from histories import STARS, phh  # noqa: E402

TABLE = tomllib.loads((ROOT / "examples" / "six_max.toml").read_text())
TO_THE_FLOP = {  # with the seats that see it, and the pot
    "f f f r2.5 f c": (("bb", "btn"), 5.5),
    "f f r2.5 f f c": (("bb", "co"), 5.5),
    "r2.5 f f c f f": (("lj", "btn"), 6.5),
    "f f f r2.5 r8.75 f c": (("sb", "btn"), 18.5),
}
STREETS = ["x x", "x b{} c", "x b{} c", "x b{} f", "b{} c", "b{} f"]


def random_hand(ranges, rng, name):
    """The hero holds a hand of the range, and both bet any size."""
    line, (seats, pot) = rng.choice(list(TO_THE_FLOP.items()))
    hero = rng.choice(seats)
    (hand,) = rng.choices(range(len(HANDS)), ranges[line].range(hero).weights())
    cards = rng.sample([name for n, name in enumerate(CARD_NAMES) if n not in HANDS[hand]], 5)
    for dealt in ("".join(cards[:3]), *cards[3:]):
        bet = round(pot * rng.uniform(0.25, 0.55), 1)
        line += f" {dealt} {rng.choice(STREETS).format(bet)}"
        pot += 2 * bet * line.endswith("c")
        if line.endswith("f"):
            break
    return phh(TABLE, line, {hero: HAND_NAMES[hand]}, name)


def main(run, count=100, compared=6, threads=2):
    for size in (1000, 10_000):
        spent = seconds(lambda size=size: list(hands_in("\n\n".join([STARS] * size), "hands")))
        print(f"Reading {size:,} hands: {spent:.1f} s", flush=True)

    ranges = {line: cp.browse(run, line) for line in TO_THE_FLOP}
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.phh") for number in range(count)]
        for file in files:
            file.write_text(random_hand(ranges, rng, file.stem))
        # Solves that are kept from an earlier review would make this one quick.
        usual = table_cache.kept
        table_cache.kept = lambda name, *rest: usual(Path(folder).name + name, *rest)
        found = []
        spent = seconds(lambda: found.append(cp.review(files, run, threads=threads)))
        print(f"{found[0]!r} in {spent:.0f} s", flush=True)
        full = cp.review(files[:compared], run, threads=threads, quick=False)

    quick = {(row["hand"], row["move"]): row for row in found[0].decisions}
    gaps = [
        abs(row["loss"] - quick[row["hand"], row["move"]]["loss"]) / row["pot"]
        for row in full.decisions
        if row["street"] != "preflop"
    ]
    mean = statistics.mean(gaps)
    print(
        f"{len(gaps)} losses differ by {mean:.2%} of the pot in the mean, {max(gaps):.2%} at most"
    )


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
