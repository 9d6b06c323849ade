"""One decision of a public game in the terminal: a 13×13 grid for hold'em, or a table of hands."""

import sys
from bisect import bisect
from itertools import accumulate
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from counterplay.cli.display import chips, number, print_line, print_table, writing_output
from counterplay.cli.study_tables import print_facts
from counterplay.text import printable

if TYPE_CHECKING:
    from counterplay.model.position import Position

_WIDTH = 5
_COLOURS = {"f": "#2b6cb0", "x": "#2f855a", "c": "#2f855a"}
_BET_COLOURS = ("#c05621", "#c53030", "#97266d", "#553c9a")


def print_position(position: "Position", hand: str | None) -> None:
    """Print what happens at a position: for all hands, or for those that `hand` means."""
    from counterplay.poker.reading.position import PokerPosition

    if not isinstance(position, PokerPosition):
        place = f"After {position.line}" if position.line else "At the start"
        print_line(f"{place}, {_what_comes(position, f'player {position.player}')}")
        _print_options(position, hand, {action: action for action in position.options})
        return

    from counterplay.poker.table.line_in_words import move_in_words

    comes = _what_comes(position, position.seats[position.player or 0].upper())
    print_line(f"{position.story} {comes[0].upper()}{comes[1:]}".strip())
    if position.player is not None:
        _print_options(position, hand, {a: f"{move_in_words(a)} ({a})" for a in position.options})
    print_facts(position)


def _what_comes(position: "Position", actor: str) -> str:
    if position.player is not None:
        return f"{actor} acts."
    cards = " ".join(position.options)
    return f"a card comes: {cards}." if cards else "the hand is over."


def _print_options(position: "Position", hand: str | None, titles: dict[str, str]) -> None:
    if position.player is None:
        return
    if hand is None and (grid := position.grid()):
        _print_grid(position, grid, list(titles.values()))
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


def _print_grid(position: "Position", grid: dict[str, dict[str, Any]], titles: list[str]) -> None:
    """Each cell has its likeliest action and how often, on the colours of all, and its value."""
    from rich.console import Console
    from rich.text import Text

    from counterplay.poker.cards.notation import GRID

    bets = [action for action in position.options if action not in _COLOURS]
    marks = [
        a[0] if a in _COLOURS or len(bets) == 1 else ascii_uppercase[min(bets.index(a), 25)]
        for a in position.options
    ]
    styles = [
        f"white on {_COLOURS.get(a) or _BET_COLOURS[min(bets.index(a), 3)]}"
        for a in position.options
    ]
    close = _close_classes(position)
    text = Text()
    least = 1e-4 * max(cell["combos"] for cell in grid.values())
    for row in range(0, len(GRID), 13):
        names = GRID[row : row + 13]
        cells = [
            grid[name] if name in grid and grid[name]["combos"] > least else None for name in names
        ]
        text.append(
            " ".join(
                (name + "~" * (name in close) if cell else "·").ljust(_WIDTH)
                for name, cell in zip(names, cells, strict=True)
            ).rstrip()
            + "\n"
        )
        for cell in cells:
            if cell:
                shares = cell["strategy"]
                likeliest = shares.index(max(shares))
                words = f"{marks[likeliest]} {100 * shares[likeliest]:.0f}".ljust(_WIDTH)
                for letter, action in zip(words, _shared_out(shares), strict=True):
                    text.append(letter, styles[action])
            text.append(" " if cell else " " * (_WIDTH + 1))
        text.append("\n")
        values = [_value_of(position, cell["hands"]) if cell else "" for cell in cells]
        if any(values):
            text.append(" ".join(value.ljust(_WIDTH) for value in values).rstrip() + "\n", "dim")
    text.append("Each hand: its likeliest action, how often in per cent, and its value.\n", "dim")
    if close:
        text.append(
            "~ marks a close hand: its two best actions are within the values' error.\n", "dim"
        )
    whole = position.mean(list(position.hands))
    for mark, style, title, share in zip(marks, styles, titles, whole["strategy"], strict=True):
        text.append(mark, style).append(f" = {printable(title)} {share:.1%}   ")
    with writing_output():
        Console(file=sys.stdout, soft_wrap=True).print(
            text.append(f"({number(whole['combos'])} combinations)")
        )


def _close_classes(position: "Position") -> set[str]:
    from counterplay.poker.reading.position import PokerPosition

    if not isinstance(position, PokerPosition) or position.range().flop_errors is None:
        return set()
    return {name for name, cell in position.range().by_grid().items() if cell["close"] >= 0.5}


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
