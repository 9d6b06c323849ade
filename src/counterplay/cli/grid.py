"""One decision of a public game in the terminal: a 13×13 grid for hold'em, or a table of hands."""

import sys
from bisect import bisect
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from counterplay.cli.display import chips, number, print_line, print_table, writing_output
from counterplay.cli.study_tables import print_facts

if TYPE_CHECKING:
    from counterplay.model.position import Position

_WIDTH = 5
_COLOURS = {"f": "#2b6cb0", "x": "#2f855a", "c": "#2f855a"}
_BET_COLOURS = ("#c05621", "#c53030", "#97266d", "#553c9a")


def print_position(position: "Position", hand: str | None) -> None:
    """Print what happens at a position: for all hands, or for those that `hand` means."""
    from counterplay.poker.spots.spot_position import SpotPosition

    _print_options(position, hand, position.seats if isinstance(position, SpotPosition) else ())
    if isinstance(position, SpotPosition):
        print_facts(position)


def _print_options(position: "Position", hand: str | None, seats: tuple[str, ...]) -> None:
    place = f"After {position.line}" if position.line else "At the start"
    if position.player is None:
        cards = " ".join(position.options)
        print_line(f"{place}, a card comes: {cards}." if cards else f"{place}, the hand is over.")
        return
    grid = position.grid()
    seat = f" ({seats[position.player]})" if seats else ""
    print_line(f"{place}, player {position.player}{seat} acts.")
    if grid and hand is None:
        _print_grid(position, grid, with_values=hasattr(position, "values_ci95"))
        return
    names = position.select(hand) if hand else list(position.hands)
    rows = [
        (
            name,
            number(h.reach, 3),
            number(h.equity, 3),
            chips(h.value),
            *(f"{h.strategy[a]:.3f} ({chips(h.values[a])})" for a in position.options),
        )
        for name, h in ((name, position[name]) for name in names)
    ]
    print_table(
        rows,
        ("Hand", "Reach", "Equity", "Value", *(f"{action} (value)" for action in position.options)),
    )


def _print_grid(position: "Position", grid: dict[str, dict[str, Any]], with_values: bool) -> None:
    """Each cell is shared out among the actions, by letter and by colour, above its value."""
    from rich.console import Console
    from rich.text import Text

    from counterplay.poker.cards.notation import GRID

    bets = [action for action in position.options if action not in _COLOURS]
    marks = [
        action if action in _COLOURS else "123456789+"[min(bets.index(action), 9)]
        for action in position.options
    ]
    styles = [
        f"white on {_COLOURS.get(a) or _BET_COLOURS[min(bets.index(a), 3)]}"
        for a in position.options
    ]
    text = Text()
    least = 1e-4 * max(cell["combos"] for cell in grid.values())
    for row in range(0, len(GRID), 13):
        names = GRID[row : row + 13]
        cells = [
            grid[name] if name in grid and grid[name]["combos"] > least else None for name in names
        ]
        text.append(
            " ".join(
                (name if cell else "·").ljust(_WIDTH)
                for name, cell in zip(names, cells, strict=True)
            ).rstrip()
            + "\n"
        )
        for cell in cells:
            if cell:
                for taken in _shared_out(cell["strategy"]):
                    text.append(marks[taken], styles[taken])
            text.append(" " if cell else " " * (_WIDTH + 1))
        text.append("\n")
        if with_values:
            values = (_value_of(position, cell["hands"]) if cell else "" for cell in cells)
            text.append(" ".join(value.ljust(_WIDTH) for value in values).rstrip() + "\n", "dim")
    whole = position.mean(list(position.hands))
    for mark, style, action, share in zip(
        marks, styles, position.options, whole["strategy"], strict=True
    ):
        text.append(mark, style).append(f" = {action} {share:.1%}   ")
    with writing_output():
        Console(file=sys.stdout, soft_wrap=True).print(
            text.append(f"({number(whole['combos'])} combinations)")
        )


def _value_of(position: "Position", names: list[str]) -> str:
    """Give the mean value of some hands in the width of a cell."""
    hands = [hand for name in names if (hand := position.hands[name]).value is not None]
    if not (total := sum(hand.reach for hand in hands)):
        return ""
    value = sum(hand.reach * (hand.value or 0) for hand in hands) / total
    spellings = (
        f"{round(value, 2) + 0:.2f}",
        f"{value:.1f}",
        f"{value:.0f}",
        f"{value / 1000:.0f}k",
    )
    return next((text for text in spellings if len(text) <= _WIDTH), f"{value / 1e6:.0f}M")


def _shared_out(shares: list[float]) -> list[int]:
    """The action that holds the middle of each character of a cell."""
    ends = list(accumulate(shares[:-1]))
    return [bisect(ends, (part + 0.5) / _WIDTH) for part in range(_WIDTH)]
