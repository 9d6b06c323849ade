"""`counterplay evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from counterplay.cli import options as o
from counterplay.cli.display import exploitability, number, numbers, print_json, print_table, say
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.summaries import print_contributions, print_notes, sampled_rows
from counterplay.errors import CounterplayError

if TYPE_CHECKING:
    from counterplay.model.evaluator import Evaluation
    from counterplay.model.game import Game


def evaluate(
    game: o.GameName,
    strategy: Annotated[
        Path | None,
        Option(help="A strategy table or a run; with --flops, any bot of lbr.  [default: uniform]"),
    ] = None,
    against: Annotated[
        Path | None, Option(help="What everyone but --player plays instead.")
    ] = None,
    player: Annotated[
        int | None, Option(help="Who plays --strategy against it.  [default: 0]")
    ] = None,
    top: Annotated[int, Option(min=0, help="How many of the most exploited places to list.")] = 5,
    plays: Annotated[
        int | None,
        Option(
            help="Estimate from this many random plays, in a game of any size.",
            parser=o.count,
            metavar="COUNT",
        ),
    ] = None,
    flops: Annotated[
        str | None,
        Option(help="For holdem: respond with real cards on so many flops.", metavar="COUNT|all"),
    ] = None,
    threads: Annotated[int | None, Option(help="For --flops.  [default: the cores]")] = None,
    scheduler: o.Scheduler = None,
    seed: o.Seed = 0,
    max_histories: o.MaxHistories = None,
    as_json: o.Json = False,
) -> None:
    """Give a strategy's exact values, what best responses gain on it, and where."""
    from counterplay.formats.loading import load
    from counterplay.model.treeplex import MOST_ANALYSED
    from counterplay.research import judging

    if player is not None and against is None:
        raise CounterplayError("--player needs --against, with what the others play.")
    sampling = o.given(locals(), "plays", "flops", "threads", "scheduler")
    if flops is not None and flops.strip().isdecimal():
        sampling["flops"] = int(flops)
    with showing_progress():
        loaded = load(game, max_histories=max_histories)
        if sampling or loaded.form.estimator:
            sampling.update(against=against, player=player or 0, seed=seed)
            try:
                worth = judging.evaluate(loaded, strategy, **sampling)
            except KeyboardInterrupt:
                if flops is not None:
                    say("Interrupted. The same command goes on after the flops that are done.")
                raise
            tell = _tell_response if worth.flops else _tell_gains if worth.deals else _tell_estimate
            return tell(loaded, worth, as_json)
        profile = judging.profile_with(loaded, strategy, against, player or 0)
        worth = judging.evaluate(loaded, profile)
        small = profile.infosets.size <= MOST_ANALYSED
        exploits = (
            judging.exploits(loaded, profile, top=top) if worth.gains and top and small else []
        )
    failure = loaded.form.forgets
    notes = [f"Best responses need perfect recall, and {failure}."] if failure else []
    if as_json:
        gaps = {"nash_conv": worth.nash_conv, "exploitability": worth.exploitability}
        print_json(
            asdict(worth) | gaps | {"exploits": [asdict(e) for e in exploits], "notes": notes}
        )
        return
    print_table(
        [
            ("Values", numbers(worth.values)),
            ("Best-response gains", numbers(worth.gains)),
            ("NashConv", number(worth.nash_conv)),
            ("Exploitability", exploitability(worth.exploitability, loaded.traits)),
        ]
    )
    print_notes(notes)
    if exploits:
        print_contributions("Where a best response gains most", "Gain", exploits)


def _tell_response(game: "Game", worth: "Evaluation", as_json: bool) -> None:
    if as_json:
        gaps = {"nash_conv": worth.nash_conv, "exploitability": worth.exploitability}
        print_json(asdict(worth) | gaps | {"exploits": []})
        return
    rows = [("Flops", f"{worth.flops:,}"), ("Values", numbers(worth.values))]
    if worth.exploitability is not None:
        unit, scale = game.traits.scale
        gap = f"{number(worth.exploitability, 6)} ({worth.exploitability * scale:.2f} {unit})"
        rows += [("Best-response gains", numbers(worth.gains)), ("Exploitability", gap)]
    else:
        rows += [
            ("± (95%)", numbers(worth.values_ci95)),
            ("Exploitability at least", exploitability(worth.exploitability_floor, game.traits)),
            ("Exploitability at most", exploitability(worth.exploitability_ceiling, game.traits)),
        ]
    print_table(rows)
    print_notes(worth.notes)


def _tell_estimate(_game: "Game", worth: "Evaluation", as_json: bool) -> None:
    notes = ["The floor is what a learner gains, at 95% confidence. A low one proves nothing."]
    if as_json:
        print_json(
            asdict(worth)
            | {"nash_conv": None, "exploitability": None, "exploits": [], "notes": notes}
        )
        return
    rows = [("Values", numbers(worth.values)), ("± (95%)", numbers(worth.values_ci95))]
    print_table([*rows, ("Exploitability at least", number(worth.exploitability_floor))])
    print_notes(notes)


def _tell_gains(game: "Game", worth: "Evaluation", as_json: bool) -> None:
    if as_json:
        names = ("first_street_gain", "nash_conv", "exploitability")
        figures = asdict(worth) | {name: getattr(worth, name) for name in names}
        print_json(figures | {"exploits": [], "notes": game.form.notes})
        return
    print_table([("Values", numbers(worth.values)), *sampled_rows(worth, game.traits)])
    print_notes(game.form.notes)
