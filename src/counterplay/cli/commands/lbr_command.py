"""`counterplay lbr`."""

from typing import Annotated

from typer import Argument, Option

from counterplay.cli import options as o
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.match_options import BOT, Hands, OtherRules, Seed, Threads, tell_winnings


def lbr(
    target: Annotated[str, Argument(help=BOT)],
    actions: Annotated[
        str, Option(help="fc: fold or call. fcpa: also the pot and all-in.")
    ] = "fcpa",
    rounds: Annotated[str, Option(help="Where it acts, from 1 to 4; elsewhere it calls.")] = "3-4",
    hands: Hands = 20_000,
    seed: Seed = 0,
    threads: Threads = None,
    game: OtherRules = None,
    resolve: Annotated[
        bool, Option("--resolve", help="The target solves turns and rivers again.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Bound a hold'em strategy's exploitability from below, by local best response."""
    arguments = o.given(locals(), "actions", "rounds", "hands", "seed", "threads", "game")
    from counterplay.play.bots.matches import local_best_response

    with showing_progress():
        won = local_best_response(target, resolve=resolve, **arguments)
    caveat = "That is a lower bound on its exploitability: a low score proves nothing."
    loser = f"{target} with re-solving" if resolve else target
    tell_winnings(won, f"Local best response ({actions}, rounds {rounds})", loser, caveat, as_json)
