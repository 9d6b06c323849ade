"""How long reading and reviewing take, and how often a grade is wrong.

    review.py reading
    review.py flops SIX.run OTHER_CHECKOUT [HANDS]    with a run that both can open
    review.py real SIX.run FILE
    review.py grades SIX.run [FLOPS]

SIX.run is a run of a table of six, such as examples/six_max.toml.
"""

import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import counterplay as cp
from counterplay.jit.cache import cache_folder
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NAMES, HANDS

from timing import seconds

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests" / "support"))

TABLE = tomllib.loads((ROOT / "examples" / "six_max.toml").read_text())
TO_THE_FLOP = {  # with the seats that see it, and the pot
    "f f f r2.5 f c": (("bb", "btn"), 5.5),
    "f f r2.5 f f c": (("bb", "co"), 5.5),
    "r2.5 f f c f f": (("lj", "btn"), 6.5),
    "f f f r2.5 r8.75 f c": (("sb", "btn"), 18.5),
}
STREETS = ["x x", "x b{} c", "x b{} c", "x b{} f", "b{} c", "b{} f"]
BLUNDER = 0.15  # of the pot
ROUNDS = 3


def timed_review(files, run):
    """Review on two threads, after deleting the solves that the cache keeps of earlier reviews."""
    shutil.rmtree(cache_folder() / "reviews", ignore_errors=True)
    found = []
    spent = seconds(lambda: found.append(cp.review(files, run, threads=2)))
    return found[0], spent


def written(folder, name, hands):
    path = Path(folder, f"{name}.phhs")
    path.write_text("".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands)))
    return path


def reading(count=100_000):
    from histories import STARS

    with tempfile.TemporaryDirectory() as folder:
        with open(path := Path(folder, "hands.txt"), "w") as file:
            file.writelines(STARS.replace("1001", str(n)) + "\n" for n in range(count))
        command = [sys.executable, "-m", "counterplay", "hands", path]
        spent = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
    print(f"Reading {count:,} hands: {spent:.0f} s, {peak:.0f} MB")


def random_hand(ranges, rng, name):
    """The hero holds a hand of the range, and both bet any size."""
    from histories import phh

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


def flops(run, other, count=100):
    """Time heads-up flop hands in turn with another checkout."""
    ranges = {line: cp.browse(run, line) for line in TO_THE_FLOP}
    rng = random.Random(0)
    times = {ROOT: [], Path(other): []}
    with tempfile.TemporaryDirectory() as folder:
        for number, size in enumerate([2, *[int(count) // ROUNDS] * ROUNDS]):  # the first compiles
            hands = [random_hand(ranges, rng, str(n)) for n in range(size)]
            command = [sys.executable, __file__, "time", run, written(folder, number, hands)]
            for checkout, own in times.items():
                environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
                own.append(float(subprocess.check_output(command, env=environment)))
    ours, theirs = (own[1:] for own in times.values())
    ratios = sorted(old / new for new, old in zip(ours, theirs, strict=True))
    print(f"{count} hands: {sum(ours):.0f} s against {sum(theirs):.0f} s; ratios {ratios}")


def time(run, file):
    print(timed_review(file, run)[1])


def real(run, file):
    found, spent = timed_review(file, run)
    print(f"{found!r} over {found.hands} hands in {spent:.0f} s")


def played_by_the_solution(run, place_at, seed):
    """Deal a hand and play it. Give each decision's line, seat, cards, move and true losses."""
    rng = random.Random(seed)
    deck = rng.sample(CARD_NAMES, 17)
    board = deck[12:]
    words, decisions = [], []
    solved, at_flop = None, 0
    while (
        here := cp.browse(solved, " ".join(words[at_flop:]))
        if solved
        else place_at(" ".join(words))
    ).options:
        if here.player is None and solved:
            if not min(here.stacks):
                break
            words.append(board.pop())
        elif here.player is None:
            if len(here.seats) - len(here.folded) > 2:
                break
            words += [board.pop() for _ in range(3)]
            solved, at_flop = cp.solve_from(run, " ".join(words), quick=True), len(words)
        else:
            seat = here.seats[here.player]
            first = 2 * ("lj", "hj", "co", "btn", "sb", "bb").index(seat)
            cards = "".join(deck[first : first + 2])
            try:
                own = here[cards]
            except cp.CounterplayError:  # it was a trace in the range, which later streets drop
                break
            (move,) = rng.choices(list(own.strategy), list(own.strategy.values()))
            losses = {a: (max(own.values.values()) - v) / here.pot for a, v in own.values.items()}
            decisions.append((" ".join(words), seat, cards, move, losses))
            words.append(move)
    return decisions, solved is not None


def grades(run, flops=40):
    """Review the solution's own hands, and the same with one move made a blunder."""
    from histories import phh

    run = cp.Solver.open(run).result()
    table = run.game.spec
    place_at = cache(lambda line: cp.browse(run, line))
    rng = random.Random(0)
    own, planted = [], []
    seeds = iter(range(10**6))
    left = int(flops)
    with ThreadPoolExecutor(2) as pool:
        while left > 0:
            some = [next(seeds) for _ in range(10)]
            for decisions, saw_a_flop in pool.map(
                lambda s: played_by_the_solution(run, place_at, s), some
            ):
                left -= saw_a_flop
                hero = rng.choice(decisions[-2:] if saw_a_flop else decisions)[1]
                heroes = [each for each in decisions if each[1] == hero]
                line, _, cards, move, _ = heroes[-1]
                own.append(phh(table, f"{line} {move}", {hero: cards}, str(len(own))))
                bad = [
                    f"{each[0]} {a}" for each in heroes for a, x in each[4].items() if x > BLUNDER
                ]
                if bad:
                    planted.append(phh(table, rng.choice(bad), {hero: cards}, str(len(planted))))

    with tempfile.TemporaryDirectory() as folder:
        rows = cp.review(written(folder, "own", own), run).decisions
        later = [row for row in rows if row["street"] != "preflop"]
        for name, some in (("All", rows), ("After the flop", later)):
            print(f"{name}: {sum(row['mistake'] for row in some)} false mistakes in {len(some)}")
        rows = cp.review(written(folder, "planted", planted), run).decisions
    last = {row["hand"]: row for row in sorted(rows, key=lambda row: row["move"])}.values()
    for name, some in (
        ("Before", [r for r in last if r["street"] == "preflop"]),
        ("After", [r for r in last if r["street"] != "preflop"]),
    ):
        error = statistics.median(row["error"] / row["pot"] for row in some)
        found = sum(row["mistake"] for row in some)
        print(
            f"{name} the flop: {found} of {len(some)} blunders found; error {error:.0%} of the pot"
        )


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
