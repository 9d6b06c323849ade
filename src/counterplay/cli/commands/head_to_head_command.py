"""`counterplay head-to-head`."""

from typing import Annotated

from typer import Argument, Option

from counterplay.cli import options as o
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.match_options import BOT, Hands, OtherRules, Seed, Threads, tell_winnings


def head_to_head(
    first: Annotated[str, Argument(help=BOT)],
    second: Annotated[str, Argument(help=BOT)],
    hands: Hands = 20_000,
    seed: Seed = 0,
    threads: Threads = None,
    game: OtherRules = None,
    resolve: Annotated[
        bool,
        Option(
            "--resolve",
            help="FIRST solves turns and rivers again; or SECOND, if only that is a run.",
        ),
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Play two hold'em strategies head to head."""
    arguments = o.given(locals(), "hands", "seed", "threads", "game")
    from counterplay.play.bots import matches

    with showing_progress():
        won = matches.head_to_head(first, second, resolve=resolve, **arguments)
    hero, target = (
        f"{name} with re-solving" if side == won.resolving else name
        for side, name in enumerate((first, second))
    )
    tell_winnings(won, hero, target, "That says little of how exploitable either is.", as_json)
