"""The sampler against OpenSpiel and donksolver, and on two threads."""

from pathlib import Path

import pyspiel

import counterplay as cp

from timing import in_new_process, installed, per_call, per_iteration, race, seconds

DICE = f"{Path(__file__).parent.parent / 'examples' / 'dice.py'}:dice"
THEIRS = {"es": pyspiel.ExternalSamplingMCCFRSolver, "os": pyspiel.OutcomeSamplingMCCFRSolver}


def against_openspiel(title, game, source, scheme, duration=0.4):
    ours, theirs = cp.Solver(game, scheme), THEIRS[scheme](pyspiel.load_game(source))
    race(
        f"{scheme} iteration, {title} / OpenSpiel",
        lambda: per_iteration(ours, duration),
        lambda: per_call(theirs.run_iteration, duration),
    )


def native_from_the_start(iterations=500):
    """Equal numbers of iterations, so that both have met about as many information sets."""
    ours = cp.Solver(DICE, "es")
    theirs = THEIRS["es"](pyspiel.load_game("liars_dice(numdice=2)"))
    race(
        "es, own native two-dice Bluff / OpenSpiel",
        lambda: seconds(lambda: ours.step(iterations)),
        lambda: seconds(lambda: [theirs.run_iteration() for _ in range(iterations)]),
    )
    met = sum(map(len, ours.average()))
    print(
        f"  {met:,} information sets with a choice, {ours.result().table_bytes / met:.0f} bytes of "
        "tables each"
    )
    sides = (
        f"import counterplay as cp\nsolver = cp.Solver({DICE!r}, 'es')\ndef work(): "
        "solver.step(%d)",
        "import pyspiel\nsolver = "
        "pyspiel.ExternalSamplingMCCFRSolver(pyspiel.load_game('liars_dice(numdice=2)'))\n"
        "def work(): [solver.run_iteration() for _ in range(%d)]",
    )
    own, other = (
        in_new_process(side % (7 * iterations))[1] - in_new_process(side % 0)[1] for side in sides
    )
    race(
        "  growth of the process, bytes for each of those",
        lambda: own / met,
        lambda: other / met,
        1,
    )


def against_donksolver():
    import donksolver

    def theirs():
        solver, spent = donksolver.Solver(donksolver.toy("leduc", 2)), 0.0
        while not spent or solver.exploitability()["nashconv"] > 0.02:
            spent += seconds(lambda: solver.run(250_000, threads=1))
        return spent

    game, seeds = cp.load("leduc(merge_suits=true)"), iter(range(100))
    race(
        "To NashConv 0.02, merged Leduc: cs(tuned) / donksolver",
        lambda: cp.solve(game, "cs(tuned=true)", target=0.01, seed=next(seeds)).solve_seconds,
        theirs,
        3,
    )


def two_threads(title, game, duration=1.0):
    two, one = (cp.Solver(game, "es", threads=threads, measure_every=0) for threads in (2, 1))

    def per_node(solver):
        before = solver.run(seconds=0)
        after = solver.run(seconds=duration)
        return (after.solve_seconds - before.solve_seconds) / (after.nodes - before.nodes)

    race(f"es node, {title}: two threads / one", lambda: per_node(two), lambda: per_node(one), 5)


if __name__ == "__main__":
    games = {name: cp.load(name) for name in ("leduc", "bluff", "nolimit", "holdem2", "holdem")}
    for scheme in THEIRS:
        against_openspiel("leduc", games["leduc"], "leduc_poker", scheme)
        against_openspiel("bluff", games["bluff"], "liars_dice", scheme)
    native_from_the_start()
    if installed("donksolver"):
        against_donksolver()
    for name, game in (games | {"native two-dice Bluff": cp.load(DICE)}).items():
        two_threads(name, game)
