"""What the commands that play hands of hold'em share."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from counterplay.cli import options as o
from counterplay.cli.display import number, print_json, print_line, say

if TYPE_CHECKING:
    from counterplay.play.bots.matches import Winnings

BOT = (
    "A run of holdem or of a table of two; always-call, always-fold, always-raise, call-raise, "
    "random or uniform; or bot.py:function."
)
Hands = Annotated[
    int, Option(help="Hands to play: each deal from both seats.", parser=o.count, metavar="COUNT")
]
Seed = Annotated[int, Option(help="The same seed gives the same deals.")]
Threads = Annotated[int | None, Option(help="They do not change the result.  [default: the cores]")]
OtherRules = Annotated[
    str | None, Option("--game", help='Other rules, like "holdem(betting=limit)", or a spot.')
]


def tell_winnings(won: "Winnings", hero: str, target: str, caveat: str, as_json: bool) -> None:
    """Print the outcome of a match, with what it does not prove."""
    amount = f"{number(won.chips_per_hand)} ± {number(won.chips_ci95, 2)} chips"
    if won.bb_per_hand is not None:
        amount = f"{number(won.bb_per_hand)} ± {number(won.ci95, 2)} big blinds"
    if as_json:
        print_json(asdict(won) | {"notes": [caveat]})
    else:
        print_line(f"{hero} wins {amount} a hand from {target} (95%, {won.hands:,} hands).")
        print_line(caveat)
    if not won.complete:
        say("Interrupted: only the finished hands count.")
        raise typer.Exit(130)
