"""The experiments of the paper on Average Strategy Sampling, at sizes of your choice.

python benchmarks/paper.py stacks  --stacks 10 20 30 --nodes 1e8 --seeds 4 --plot gain.png
python benchmarks/paper.py holdem2 --stacks 36 --nodes 1.42e10 --seeds 1 --plot paper.png
"""

import argparse
from pathlib import Path

import counterplay as cp
from counterplay.formats.figures import new_figure, save_figure, styles


def summaries(game, algorithms, options):
    compared = cp.compare(
        game, algorithms, seeds=options.seeds, nodes=options.nodes, workers=options.workers
    )
    print(compared, flush=True)
    return compared


def gain_by_stack(options):
    algorithms = ["es", "as", "as(tau=100,beta=1000)"]
    rows = [
        summaries(f"nolimit(stack={stack})", algorithms, options).summary()
        for stack in options.stacks
    ]
    figure = new_figure(5.5, 3.8)
    axes = figure.subplots()
    for column, style in zip((1, 2), styles(), strict=False):
        ratios = [row[column].mean / row[0].mean for row in rows]
        # The two means are independent, so their relative errors add in quadrature.
        spreads = [
            sum(((s.ci95 or 0) / s.mean) ** 2 for s in (row[0], row[column])) ** 0.5 for row in rows
        ]
        errors = [100 * ratio * spread for ratio, spread in zip(ratios, spreads, strict=True)]
        gains = [100 * (1 - ratio) for ratio in ratios]
        axes.errorbar(options.stacks, gains, errors, label=algorithms[column], capsize=3, **style)
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.set(xlabel="Stack", ylabel="Exploitability below es (%, 95% interval)")
    axes.set_title(f"nolimit, {options.nodes:.0e} nodes, {options.seeds} seeds")
    axes.legend(frameon=False)
    if options.plot:
        save_figure(figure, options.plot)


def holdem2(options):
    for stack in options.stacks:
        compared = summaries(f"holdem2(stack={stack})", ["es", "as", "as(tuned=true)"], options)
        if options.plot:
            compared.plot(options.plot.with_stem(f"{options.plot.stem}-{stack}"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("experiment", choices=["stacks", "holdem2"])
    parser.add_argument("--stacks", type=int, nargs="+", required=True)
    parser.add_argument("--nodes", type=float, required=True)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    {"stacks": gain_by_stack, "holdem2": holdem2}[options.experiment](options)
