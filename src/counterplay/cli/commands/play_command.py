"""`counterplay play`."""

import random
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from counterplay.cli import options as o
from counterplay.cli.display import flush_output, number, print_line
from counterplay.cli.drill_text import print_grade, print_scene, question, running_loss
from counterplay.cli.live_progress import showing_progress
from counterplay.errors import CounterplayError
from counterplay.text import counted

if TYPE_CHECKING:
    from counterplay.play.drills.drill import Drill, Scene
    from counterplay.play.grades import Grade


def play(
    run: Annotated[
        Path, Argument(metavar="RUN", help="A run file, a spot file, or a batch's folder.")
    ],
    player: Annotated[
        str | None, Option(help="Your seat, by number or name.  [default: each in turn]")
    ] = None,
    line: Annotated[str, Option(help='In hold\'em, begin every hand here: "x b50".')] = "",
    big_blind: Annotated[
        float | None, Option(min=1e-9, max=1e15, help="For bb/100, in a spot that has none.")
    ] = None,
    resolve: Annotated[
        bool, Option("--resolve", help="With two seats, the bot solves turns and rivers again.")
    ] = False,
    acpc: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="Let the bot play at this ACPC dealer instead."),
    ] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same draws.")] = None,
    game: o.OwnGame = None,
) -> None:
    """Play against a saved run, and have each choice graded. Ctrl-D or Ctrl-C ends it."""
    rng = random.Random(seed)
    if acpc is not None:
        if player is not None or line or big_blind is not None:
            raise CounterplayError("With --acpc, the dealer gives the seats, lines and blinds.")
        return _play_at_dealer(run, acpc, resolve, game, rng)

    from counterplay.play.drills.choosing import open_drill
    from counterplay.play.drills.drill import Score

    with showing_progress():
        drill = open_drill(run, game, line, resolve)
    big_blind = big_blind or drill.big_blind
    unit = f" in {drill.unit}" if drill.unit else ""
    score = Score()
    if drill.stake:
        print_line(f"Results count {number(drill.stake)} of the first pot as your own.")
    with suppress(EOFError, KeyboardInterrupt):
        for seat in cycle(drill.seats if player is None else [_seat_of(drill, player)]):
            print_line(f"Game {score.games + 1}. You are {drill.names[seat]}.")
            end, grades = _play_one(drill, seat, rng, big_blind)
            score.add(end.payoff or 0.0, grades)
            so_far = f"{number(score.won)} after {counted(score.games, 'game')}"
            print_line(f"You get {number(end.payoff)}{unit}. Score: {so_far}.")
            if score.graded:
                print_line(running_loss(score, big_blind, end.table is not None))
            print_line()
    print_line(f"Final score: {number(score.won)}{unit} after {counted(score.games, 'game')}.")


def _seat_of(drill: "Drill", typed: str) -> int:
    if (seat := drill.seat_named(typed)) not in drill.seats:
        raise CounterplayError(f"{drill.names[seat].capitalize()} never has a choice here.")
    return seat


def _play_one(
    drill: "Drill", seat: int, rng: random.Random, big_blind: float | None
) -> tuple["Scene", list["Grade"]]:
    grades: list[Grade] = []
    with showing_progress():
        path = drill.deal(rng)
    while True:
        with showing_progress():
            path = drill.play_on(path, seat, rng)
            scene = drill.scene(path, seat)
        print_scene(scene, drill.names, seat)
        if scene.payoff is not None:
            return scene, grades
        path, grade = _ask(drill, path, scene)
        grades.append(grade)
        print_grade(grade, big_blind)


def _ask(drill: "Drill", path: list[int], scene: "Scene") -> tuple[list[int], "Grade"]:
    while True:
        print_line(question(scene))
        flush_output()
        try:
            return drill.take(path, input().strip())
        except CounterplayError as error:
            print_line(str(error))


def _play_at_dealer(
    run: Path, dealer: str, resolve: bool, game: str | None, rng: random.Random
) -> None:
    from counterplay.play.bots.acpc_client import dealer_address, play_match
    from counterplay.play.bots.holdem_bot import HoldemBot

    address = dealer_address(dealer)
    won: list[float] = []
    try:
        with showing_progress():
            bot = HoldemBot(run, resolve=resolve, game=game)
            won.extend(play_match(bot, address, rng))
    finally:
        if won:
            total = f"{number(sum(won), 6)} big blinds in {counted(len(won), 'hand')}"
            print_line(f"The bot wins {total}: {number(100 * sum(won) / len(won))} bb/100.")
