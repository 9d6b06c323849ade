"""Figures for papers. Lines differ in marker and dash as well as colour."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from counterplay.errors import CounterplayError, import_extra
from counterplay.writing import PathLike, check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = (".png", ".svg", ".pdf")
_MOST_BARS = 400
_COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
)  # Okabe-Ito
_DASHES = ("-", "--", "-.", ":")
_BOUNDS = {
    "bound_information_sets": "bound with $|I_i|$",
    "bound_m": "bound with $M_i$",
    "bound": r"bound with $M_i(\sigma^*)$",
}


def check_figure_path(path: PathLike) -> None:
    """Refuse a figure that cannot be written, before the work for it."""
    check_writable(path, FIGURES)
    import_extra("matplotlib", "plot")


def new_figure(width: float, height: float) -> "Figure":
    """Make a figure of this size in inches."""
    return import_extra("matplotlib.figure", "plot").Figure((width, height), layout="constrained")


def save_figure(figure: "Figure", path: PathLike) -> None:
    """Give a figure our style, and write it."""
    check_figure_path(path)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.9", linewidth=0.6)
    with (
        replacing(path) as file,
        import_extra("matplotlib", "plot").rc_context({"pdf.fonttype": 42}),
    ):
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=200)


def styles() -> Iterator[dict[str, Any]]:
    """Give each line in turn its colour, marker and dash."""
    for colour, marker, dash in zip(cycle(_COLOURS), cycle("osD^vP"), cycle(_DASHES)):
        yield {"color": colour, "marker": marker, "linestyle": dash, "markersize": 3.5}


def _literal(text: str) -> str:
    return text.replace("$", r"\$")


def draw_comparisons(
    panels: Mapping[str, tuple[Mapping[str, Sequence[Any]], str]],
    budget: str,
    path: PathLike | None,
) -> "Figure":
    """Draw a panel for each game, from its curves and the name of their measure."""
    columns = min(len(panels), 3)
    rows = -(-len(panels) // columns)
    figure = new_figure(1.5 + 4.5 * columns, 4 * rows)
    for number, (game, (curves, measure)) in enumerate(panels.items(), 1):
        _draw_curves(figure.add_subplot(rows, columns, number), curves, budget, measure, game)
    if path is not None:
        save_figure(figure, path)
    return figure


def _draw_curves(
    axes: Any, curves: Mapping[str, Sequence[Any]], budget: str, measure: str, game: str
) -> None:
    """Draw each algorithm's mean and interval against the budget."""
    for (name, curve), style in zip(curves.items(), styles(), strict=False):
        x, mean, ci95 = np.array([(s.budget, s.mean, s.ci95 or 0) for s in curve]).T
        axes.plot(x, mean, label=_literal(name), **style)
        low = np.maximum(mean - ci95, mean / 10)  # a log axis cannot show an interval down to 0
        axes.fill_between(x, low, mean + ci95, color=style["color"], alpha=0.18, linewidth=0)
    positive = any(s.mean > 0 for curve in curves.values() for s in curve)
    axes.set(xscale="log", yscale="log" if positive else "linear", title=_literal(game))
    axes.set_xlabel("Nodes visited" if budget == "nodes" else budget.capitalize())
    axes.set_ylabel(f"{measure.capitalize()}\n(mean, 95% interval)")
    axes.legend(frameon=False, fontsize="small")


def draw_regret(curves: Sequence[Mapping[str, Any]], title: str, path: PathLike) -> None:
    """Draw each player's average regret and its bounds against the iterations."""
    players = len(curves[0]["regret"]) if curves else 1
    figure = new_figure(1 + 3.4 * players, 3.8)
    iterations = np.array([point["iterations"] for point in curves])
    for player, axes in enumerate(figure.subplots(1, players, sharey=True, squeeze=False)[0]):
        lines = {"regret": "measured regret"} | (_BOUNDS if curves and curves[0]["bound"] else {})
        for (key, label), style in zip(lines.items(), styles(), strict=False):
            average = np.array([point[key][player] for point in curves]) / iterations
            shown = np.where(average > 0, average, np.nan)
            axes.plot(iterations, shown, label=label, markevery=0.12, **style)
        axes.set(xscale="log", yscale="log", xlabel="Iterations $T$", title=f"Player {player}")
    figure.axes[0].set_ylabel("Average regret $R_i / T$")
    figure.axes[0].legend(frameon=False, fontsize="small")
    figure.suptitle(_literal(title))
    save_figure(figure, path)


def draw_shares(
    rows: Sequence[Mapping[str, Any]],
    labels: Sequence[str],
    actions: Sequence[str],
    sources: Mapping[str, str],
    title: str,
    path: PathLike | None,
) -> "Figure":
    """Draw a bar of frequencies for each row. `sources` are named by the prefix of their keys."""
    if len(rows) > _MOST_BARS:
        raise CounterplayError(f"A figure holds {_MOST_BARS} rows, and this has {len(rows):,}.")
    figure = new_figure(9, 1.6 + 0.24 * len(rows) * len(sources))
    bars, dots = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    height = 0.8 / len(sources)
    for number, (prefix, name) in enumerate(sources.items()):
        places = np.arange(len(rows)) + (number + 0.5) * height - 0.4
        start = np.zeros(len(rows))
        for action, colour in zip(actions, cycle(_COLOURS)):
            shares = np.array([100 * row.get(prefix + action, 0) for row in rows])
            label = None if number else action
            bars.barh(places, shares, 0.9 * height, start, color=colour, label=label)
            start += shares
        for key, style in zip(("equity", "realisation"), styles(), strict=False):
            shares = 100 * np.array([row.get(prefix + key) for row in rows], float)
            label = _literal(f"{key}, {name}" if len(sources) > 1 else key)
            fill = "none" if number else style["color"]
            dots.plot(shares, places, **style | {"linestyle": ""}, mfc=fill, label=label)
    bars.set_yticks(range(len(rows)), [_literal(label.replace("_", " ")) for label in labels])
    order = ", the first batch above the second" if len(sources) > 1 else ""
    bars.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xlabel=f"Frequency (%){order}")
    bars.set_axisbelow(True)
    dots.set_xlabel("%")
    figure.legend(loc="outside lower center", ncols=6, frameon=False, fontsize="small")
    figure.suptitle(_literal(title))
    if path is not None:
        save_figure(figure, path)
    return figure
