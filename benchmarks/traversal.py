"""Full traversal and NashConv against OpenSpiel and LiteEFG; start-up; the cost of explaining."""

import os
import subprocess
import sys
import tempfile

import pyspiel

import counterplay as cp

from timing import in_new_process, installed, per_call, per_iteration, race, seconds

GAMES = {"leduc": "leduc_poker", "bluff": "liars_dice"}


def against_openspiel(name):
    game, source = cp.load(name), pyspiel.load_game(GAMES[name])
    ours, theirs = cp.Solver(game, "cfr+"), pyspiel.CFRPlusSolver(source)
    race(
        f"CFR+ iteration, {name} / OpenSpiel",
        lambda: per_iteration(ours),
        lambda: per_call(theirs.evaluate_and_update_policy),
    )

    strategy, policy = ours.average(), theirs.tabular_average_policy()
    routines = [
        lambda: pyspiel.nash_conv(source, policy),
        lambda: pyspiel.TabularBestResponseMDP(source, policy).nash_conv(),
    ]
    faster = min(routines, key=per_call)
    race(
        f"NashConv, {name} / OpenSpiel's faster routine",
        lambda: per_call(lambda: cp.evaluate(game, strategy)),
        lambda: per_call(faster),
        5,
    )


def against_liteefg():
    import LiteEFG
    from LiteEFG.baselines import CFRplus

    environment = LiteEFG.OpenSpielEnv(pyspiel.load_game("leduc_poker"), traverse_type="Enumerate")
    graph = CFRplus.graph()
    environment.set_graph(graph)

    def iterate():
        graph.update_graph(environment)
        environment.update_strategy(graph.current_strategy())

    ours = cp.Solver("leduc", "cfr+")
    race("CFR+ iteration, leduc / LiteEFG", lambda: per_iteration(ours), lambda: per_call(iterate))


def three_player_set_up():
    ours = in_new_process(
        "import counterplay as cp\ndef work(): cp.Solver('leduc(players=3)', 'cfr+').step()"
    )
    with tempfile.TemporaryDirectory() as home:  # where LiteEFG keeps games that it has seen
        theirs = in_new_process(
            """import LiteEFG, pyspiel
from LiteEFG.baselines import CFRplus
def work():
    game = pyspiel.load_game("leduc_poker(players=3)")
    LiteEFG.OpenSpielEnv(game, traverse_type="Enumerate").set_graph(CFRplus.graph())""",
            env=os.environ | {"HOME": home},
        )
    race("Set-up seconds, three-player Leduc / LiteEFG", lambda: ours[0], lambda: theirs[0], 1)
    race("Peak bytes, three-player Leduc / LiteEFG", lambda: ours[1], lambda: theirs[1], 1)


def start_up():
    def command(*arguments, **options):
        return lambda: seconds(
            lambda: subprocess.run(
                [sys.executable, *arguments], check=True, capture_output=True, **options
            )
        )

    solve = ("-m", "counterplay", "solve", "leduc")
    command(*solve)()
    race("import numba / solve leduc, warm", command("-c", "import numba"), command(*solve))
    with tempfile.TemporaryDirectory() as cache:
        cold = command(*solve, env=os.environ | {"COUNTERPLAY_CACHE": cache})
        race("import numba / solve leduc, first run", command("-c", "import numba"), cold, 1)


def explaining():
    for name in ("leduc", "bluff"):
        plain, tracked = (cp.Solver(name, "cfr", track_regret=track) for track in (False, True))
        race(
            f"Iteration, {name}: plain / tracked",
            lambda s=plain: per_iteration(s),
            lambda s=tracked: per_iteration(s),
        )
    for sides in (4, 5, 6, 7):
        solver = cp.Solver(f"bluff(sides={sides})", "cfr", track_regret=True)
        solver.step(20)
        cp.explain(solver)
        infosets = sum(map(len, solver.average()))
        each = per_call(lambda s=solver: cp.explain(s).contributions(top=10)) / infosets
        print(
            f"explain, bluff(sides={sides}): {infosets:,} information sets, {each * 1e9:.0f} ns "
            "each"
        )


if __name__ == "__main__":
    for name in GAMES:
        against_openspiel(name)
    start_up()
    explaining()
    if installed("LiteEFG"):
        against_liteefg()
        three_player_set_up()
