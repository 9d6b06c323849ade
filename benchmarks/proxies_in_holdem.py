"""Draw what the cheap measures say of a limit blueprint as it trains, beside the truth.

Run it as `python benchmarks/proxies_in_holdem.py FOLDER`. It takes half an hour on one thread, and
leaves the last blueprint and the figure in the folder.
"""

import json
import sys
from pathlib import Path

import counterplay as cp
from counterplay.formats.figures import new_figure, save_figure, styles

GAME = "holdem(betting=limit)"
FLOPS_AFTER_SECONDS = {6: 12, 20: 12, 60: 12, 200: 24, 600: 48}  # small gaps need more flops
MBB_PER_CHIP = 10


def measured(folder):
    solver = cp.Solver(GAME, threads=1)
    solver.step()  # compiles
    trained = 0
    for seconds, flops in FLOPS_AFTER_SECONDS.items():
        result = solver.run(seconds=seconds - trained, save=folder / "limit.run")
        trained = seconds
        truth = cp.evaluate(GAME, result, flops=flops, threads=1)
        local = cp.local_best_response(result, rounds="3-4", hands=200_000, threads=1)
        point = {
            "seconds": seconds,
            "floor": truth.exploitability_floor * MBB_PER_CHIP,
            "ceiling": truth.exploitability_ceiling * MBB_PER_CHIP,
            "indicator": result.history[-1].convergence_indicator,
            "regret rate": result.history[-1].max_regret_rate,
            "local": local.chips_per_hand * MBB_PER_CHIP,
            "local margin": local.chips_ci95 * MBB_PER_CHIP,
        }
        print(point, flush=True)
        yield point


def draw(points, path):
    column = {name: [point[name] for point in points] for name in points[0]}
    seconds = column["seconds"]
    figure = new_figure(10, 3.2)
    money, indicator, rate = figure.subplots(1, 3, sharex=True)
    style = styles()
    money.fill_between(
        seconds,
        column["floor"],
        column["ceiling"],
        color=next(style)["color"],
        alpha=0.5,
        label="true exploitability",
    )
    money.errorbar(
        seconds, column["local"], column["local margin"], label="local best response", **next(style)
    )
    money.set(xscale="log", ylabel="mbb/g", ylim=(0, None))
    money.legend(frameon=False, loc="center")
    indicator.plot(seconds, column["indicator"], **next(style))
    indicator.set(ylabel="convergence indicator", ylim=(0, None))
    rate.plot(seconds, column["regret rate"], **next(style))
    rate.set(ylabel="largest regret rate", ylim=(0, None))
    figure.supxlabel("seconds of training, on one thread", fontsize="medium")
    save_figure(figure, path)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    points = list(measured(folder))
    (folder / "proxies.json").write_text(json.dumps(points))
    draw(points, folder / "proxies.png")
