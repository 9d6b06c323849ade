"""How time and memory grow when the job of an engine or a reader grows about tenfold."""

import random
import tempfile
import tracemalloc
from functools import partial
from io import StringIO
from pathlib import Path

import counterplay as cp
from counterplay.formats.hands.histories import hands_in
from counterplay.play.drills.choosing import drill_on
from counterplay.poker.cards.ranges import parse_range
from counterplay.runs.solver import run_of

from timing import seconds

SPOTS = Path(__file__).parent.parent / "tests" / "data" / "spots"
CARDS = ["2c", "3c", "4c", "5c", "6c", "2h", "3h", "4h", "5h"]
HAND = """variant = "NT"
antes = [0, 0]
blinds_or_straddles = [1, 2]
min_bet = 2
starting_stacks = [200, 200]
actions = ["d dh p1 AhAd", "d dh p2 ????", "p2 cbr 5", "p1 cc", "d db Ks9h7d", "p1 cbr 4", "p2 f"]
"""


def measured(work):
    spent = min(seconds(work) for _ in range(2))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return spent, peak


def scale(title, job, small, large):
    """`job(size)` gives the units of the job, and a function that does it."""
    (units, work), (more_units, more_work) = job(small), job(large)
    (spent, peak), (more_spent, more_peak) = measured(work), measured(more_work)
    print(
        f"{title:34} job {more_units / units:5.1f}x  time {more_spent / spent:5.1f}x  "
        f"memory {more_peak / peak:5.1f}x",
        flush=True,
    )


def wide(table, cards=10):
    first, second = (table.chance(range(cards), seen_by=player) for player in range(2))
    net = (1 + table.choose(0, range(3)) * table.choose(1, range(3))) * (first > second)
    return net, -net


WIDE = cp.game(players=2)(wide)


def listing(cards):
    return cards**2, lambda: cp.Solver(WIDE(cards=cards))


def traversal(name, algorithm="cfr+"):
    game = cp.load(name)
    return run_of(cp.Solver(game)).engine.infosets().size, lambda: cp.solve(
        game, algorithm, iterations=50
    )


def sampling(name, nodes):
    game = cp.load(name)
    return nodes, lambda: cp.solve(game, "es", nodes=nodes)


def responding(hands):
    return hands, lambda: cp.local_best_response("random", hands=hands, threads=1)


def explaining(name):
    solver = cp.Solver(name, "cfr", track_regret=True)
    solver.step(20)
    return run_of(solver).engine.infosets().size, lambda: cp.explain(solver).contributions(top=10)


def efg(folder, cards):
    cp.export(WIDE(cards=cards), path := folder / f"{cards}.efg")
    return path.stat().st_size, lambda: cp.load(path)


def nfg(folder, count):
    path = folder / f"{count}.nfg"
    path.write_text(f'NFG 1 R "" {{ "A" "B" }} {{ {count} {count} }} ' + "1 -1 " * count**2)
    return count**2, lambda: cp.load(path)


def table(folder, suffix, stack):
    game, path = cp.games.nolimit(stack=stack), folder / f"{stack}.{suffix}"
    cp.export(cp.solve(game, iterations=2), path)
    return path.stat().st_size, lambda: cp.read_strategy(game, path)


def run_file(folder, cards):
    cp.solve(WIDE(cards=cards), iterations=2, save=(path := folder / f"{cards}.run"))
    return path.stat().st_size, lambda: cp.Solver.open(path)


def ranges(count):
    return count, lambda: parse_range("AKs:0.5,TT+," * count)


@cp.game()
def walk(table, rounds=10):
    lead = 0
    for round_ in range(rounds):
        table.state((round_, lead))
        lead += table.chance([-1, 1])
    return (won := lead * table.choose(0, [-1, 1]), -won)


def keyed(rounds):
    return rounds**2, lambda: cp.solve(walk(rounds=rounds), "es", iterations=1, measure_every=0)


def researching(job, cards):
    game = WIDE(cards=cards)
    strategy = cp.solve(game, iterations=2).strategy
    return cards**2, lambda: job(game, strategy)


WORKBENCH = {
    "A minimiser": lambda game, _: cp.solve(game, "hedge", iterations=300),
    "An abstraction": lambda game, _: cp.solve(game, abstraction=lambda _: 0, iterations=50),
    "A warm start": lambda game, start: cp.solve(game, initial=start, iterations=1),
    "Values passed up": lambda game, _: cp.solve(game, "domd", iterations=300),
    "Trembles": lambda game, _: cp.solve(game, tremble=0.01, iterations=300),
    "lp": lambda game, _: cp.solve(game, "lp"),
    "A network": lambda game, _: cp.Strategy.from_arrays(game, lambda batch: batch.legal),
    "cp.sequence_form": lambda game, _: cp.sequence_form(game),
    "cp.resolve": lambda game, start: cp.resolve(
        game, start, at=lambda node: node.player == 0, iterations=5
    ),
}


def plays(count):
    return count, lambda: cp.evaluate("leduc", plays=count)


def pio_lines(folder, count):
    head = "#Range0#AA\n#Range1#KK\n#Board#Qd8c5s3h2d\n#Pot#100\n#EffectiveStacks#100000\n"
    lines = (
        f"add_line {bet} {2 * bet + n}\n" for bet in range(100, 120) for n in range(count // 20)
    )
    (path := folder / f"{count}.txt").write_text(head + "".join(lines))
    return count, lambda: cp.load(path)


def tournament(players):
    icm = {"prizes": [50, 30, 20], "others": list(range(100, 100 + players))}
    ranges = {"oop": "AA", "ip": "KK"}
    return players, lambda: cp.spot("Qd8c5s3h2d", 10, 99, ranges, river={"bet": "50%"}, icm=icm)


def studying(job, name):
    result = cp.solve(SPOTS / f"{name}.toml", iterations=3)
    return result.strategy.infosets.size, lambda: job(result)


STUDIES = {
    "Locks by class": lambda done: cp.Solver(done.game, lock={0: {"set+ x x *": {"x": 1}}}),
    "Solving a line again": lambda done: cp.solve_from(done, "x", iterations=3),
    "A table of next cards": lambda done: cp.study(done, "x x", by="card"),
    "16 bits": lambda done: cp.solve(done.game, precision=16, iterations=5),
}


def responding_on(flops):
    game = "holdem(stack=8,bets=100% a,raises=a,buckets=7,bucketing=percentile)"
    return flops, lambda: cp.evaluate(game, "always-call", flops=flops, threads=1)


def drilling(strategy, hands):
    def work():
        drill = drill_on(strategy, trained=True)
        rng = random.Random(0)
        for _ in range(hands):
            path = drill.play_on(drill.deal(rng), 0, rng)
            drill.take(path, "x")

    return hands, work


def reporting(folder, count):
    boards = [f"Ks9h7d{turn}{river}" for turn in CARDS[:5] for river in CARDS[5:9]][:count]
    folder = folder / f"batch{count}"
    cp.batch(SPOTS / "river_real.toml", folder, boards=boards, iterations=3, workers=1)
    return count, lambda: cp.flop_report(folder, by="class")


def histories(count):
    text = "".join(f"[{number}]\n{HAND}" for number in range(count))
    return count, lambda: list(hands_in(StringIO(text), "hands.phhs"))


def mixing(count):
    parts = [cp.Strategy.uniform("leduc")] * count
    return count, lambda: cp.mix(parts)


def whole_hands_and_practice(folder):
    scale("A best response in hold'em", responding_on, 2, 20)
    scale("Reading hands", histories, 100, 1000)
    scale("A report over boards", partial(reporting, folder), 2, 20)
    river = cp.solve(SPOTS / "river_real.toml", iterations=3).strategy
    scale("A drill", partial(drilling, river), 100, 1000)
    scale("cp.mix", mixing, 100, 1000)


if __name__ == "__main__":
    scale("Listing rules", listing, 30, 95)
    scale("Sequence form", traversal, "bluff(sides=4)", "bluff(sides=6)")
    scale("Range engine", traversal, SPOTS / "turn_rainbow.toml", SPOTS / "turn_twotone.toml")
    for name in ("leduc", "nolimit", "bluff(dice=3)", "holdem(stack=20)"):
        scale(f"Sampler, {name}", partial(sampling, name), 10**6, 10**7)
    scale("Local best response", responding, 2000, 20_000)
    scale("explain", explaining, "nolimit(stack=21)", "nolimit(stack=31)")
    with tempfile.TemporaryDirectory() as name:
        scale("Reading .efg", partial(efg, Path(name)), 20, 63)
        scale("Reading .nfg", partial(nfg, Path(name)), 70, 221)
        for suffix in ("csv", "json"):
            scale(f"Reading a .{suffix} table", partial(table, Path(name), suffix), 13, 21)
        scale("Opening a run", partial(run_file, Path(name)), 30, 95)
        whole_hands_and_practice(Path(name))
        scale("Reading Pio's lines", partial(pio_lines, Path(name)), 400, 4000)
    scale("Rules with keys", keyed, 60, 190)
    scale("Evaluating by plays", plays, 10**5, 10**6)
    scale("ICM, by players", tournament, 7, 70)
    for title, job in WORKBENCH.items():
        scale(title, partial(researching, job), 20, 63)
    for title, job in STUDIES.items():
        scale(title, partial(studying, job), "turn_rainbow", "turn_twotone")
    scale("Reading a range", ranges, 800, 8000)
