"""One turn of a drill on the page. The browser keeps the hand and the score, and sends them."""

import random
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field

from counterplay.errors import CounterplayError
from counterplay.play.drills.drill import Drill, Score
from counterplay.play.grades import Grade
from counterplay.text import shorten
from counterplay.web.history_views import MOST_OPTIONS

_MOST_DEALS_IN_VAIN = 200


@dataclass
class DrillTurn:
    """What the player does. Without a `path`, a new hand is dealt."""

    seat: int
    line: Annotated[str, Field(max_length=2000)] = ""
    resolve: bool = False
    path: Annotated[list[int] | None, Field(max_length=5000)] = None
    move: Annotated[str, Field(max_length=2000)] = ""
    score: Score = field(default_factory=Score)


def drill_view(drill: Drill, turn: DrillTurn) -> dict[str, Any]:
    """Make the player's move or deal, and play on to their next turn or to the end."""
    if turn.seat not in drill.seats:
        raise CounterplayError("That seat has nothing left to decide from there.")
    score = turn.score
    if not all(abs(figure) < 1e300 for figure in asdict(score).values()):
        raise CounterplayError("That is no score.")
    score.idle = 0
    rng = random.Random()
    grade = None
    before = replace(score)
    if turn.path is None:
        path = _deal_with_a_choice(drill, turn.seat, rng, score)
    else:
        path, grade = drill.take(turn.path, turn.move)
        path = drill.play_on(path, turn.seat, rng)
        score.charge(grade)
    passed = {"games": score.games - before.games, "won": score.won - before.won}
    scene = drill.scene(path, turn.seat)
    if scene.payoff is not None:
        score.add(scene.payoff, [])
    big_blind = drill.big_blind
    return {
        "path": path,
        "sees": shorten(scene.sees, 2000),
        "options": [option._asdict() for option in scene.options[:MOST_OPTIONS]],
        "payoff": scene.payoff,
        "stake": drill.stake,
        "passed": passed,
        "table": scene.table and asdict(scene.table),
        "grade": grade and _grade_view(grade),
        "score": asdict(score),
        "lost_per_hundred": score.lost_per_hundred,
        "bb_per_hundred": score.lost_per_hundred / big_blind if big_blind else None,
    }


def _deal_with_a_choice(drill: Drill, seat: int, rng: random.Random, score: Score) -> list[int]:
    """Hands that end before the player's turn count too."""
    for _ in range(_MOST_DEALS_IN_VAIN):
        path = drill.play_on(drill.deal(rng), seat, rng)
        if (payoff := drill.scene(path, seat).payoff) is None:
            return path
        score.add(payoff, [])
    raise CounterplayError(f"That seat has had no choice in {_MOST_DEALS_IN_VAIN} deals.")


def _grade_view(grade: Grade) -> dict[str, Any]:
    """Actions go as a list, since a browser sorts the keys of an object that look like numbers."""
    losses = grade.losses()
    options = [
        {"label": label, "share": share, "loss": losses[label]}
        for label, share in grade.strategy.items()
    ]
    figures = {key: getattr(grade, key) for key in ("action", "status", "loss", "error", "mistake")}
    return figures | {"options": options[:MOST_OPTIONS]}
