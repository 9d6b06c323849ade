"""Find the drill for a run, or for a folder of them."""

import random
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path as FilePath

from counterplay.errors import CounterplayError
from counterplay.formats.loading import GameLike
from counterplay.model.game import Game
from counterplay.play.batch.batch_folder import kept_flops_at, solved_part
from counterplay.play.bots.holdem_bot import HoldemBot
from counterplay.play.drills.drill import NO_SUCH_HISTORY, Drill, Path, Scene
from counterplay.play.drills.poker_drill import PokerDrill
from counterplay.play.drills.rules_drill import RulesDrill
from counterplay.play.grades import Grade
from counterplay.play.spot_at import result_to_study
from counterplay.poker.poker_form import poker_form
from counterplay.runs.browse import poker_solution
from counterplay.runs.limits import usual_target
from counterplay.strategies.strategy import Strategy

_RUNS_KEPT = 3
_MOST_TARGETS_OFF = 10


def is_trained(game: Game, iterations: int, exploitability: float | None) -> bool:
    """Tell whether a run is far enough to charge a choice by. A spot says so place by place."""
    if not iterations or exploitability is None or poker_form(game):
        return iterations > 0
    return exploitability <= _MOST_TARGETS_OFF * usual_target(game, sampled=True)


def drill_on(strategy: Strategy, trained: bool, line: str = "", resolve: bool = False) -> Drill:
    """Set up play against a strategy, from a line. Unless it is `trained`, nothing is charged."""
    game = strategy.game
    if poker_form(game):
        bot = HoldemBot(strategy, resolve=resolve) if resolve or game.traits.built_in else None
        return PokerDrill(poker_solution(strategy), trained, line, bot)
    if resolve:
        raise CounterplayError(f"Only a bot of hold'em re-solves as it plays, not {game.name}.")
    if line:
        raise CounterplayError(f"Play begins at a line only in hold'em, not in {game.name}.")
    return RulesDrill(strategy, trained)


def open_drill(
    path: FilePath, game: GameLike = None, line: str = "", resolve: bool = False
) -> Drill:
    """Set up play against a run file, a batch's runs, or the flops that a table has kept."""
    if not resolve and (kept := kept_flops_at(path, line)):
        path, line = kept

    def on_run(run: FilePath) -> Drill:
        result = result_to_study(run, game)
        trained = is_trained(result.game, result.iterations, result.exploitability)
        return drill_on(result.strategy, trained, line, resolve)

    return _BatchDrill(path, on_run) if path.is_dir() else on_run(path)


class _BatchDrill(Drill):
    """Each hand is on a board of the batch, drawn by its odds. That number begins the path."""

    def __init__(self, folder: FilePath, on_run: Callable[[FilePath], Drill]) -> None:
        items = solved_part(folder).items
        self._weights = [item.weight for item in items]
        self._drill = lru_cache(_RUNS_KEPT)(lambda number: on_run(items[number].run_path))
        first = self._drill(0)
        self.names = first.names
        self.seats = first.seats
        self.big_blind = first.big_blind
        self.unit = first.unit
        self.stake = first.stake

    def _of(self, path: Path) -> Drill:
        if not path or not 0 <= path[0] < len(self._weights):
            raise CounterplayError(NO_SUCH_HISTORY)
        drill = self._drill(path[0])
        if (drill.names, drill.big_blind) != (self.names, self.big_blind):
            raise CounterplayError("The spots of this batch differ in their seats or big blinds.")
        return drill

    def seat_named(self, typed: str) -> int:
        return self._drill(0).seat_named(typed)

    def deal(self, rng: random.Random) -> Path:
        item = rng.choices(range(len(self._weights)), self._weights)
        return [*item, *self._of(item).deal(rng)]

    def play_on(self, path: Path, seat: int, rng: random.Random) -> Path:
        return [*path[:1], *self._of(path).play_on(path[1:], seat, rng)]

    def scene(self, path: Path, seat: int) -> Scene:
        return self._of(path).scene(path[1:], seat)

    def take(self, path: Path, typed: str) -> tuple[Path, Grade]:
        later, graded = self._of(path).take(path[1:], typed)
        return [*path[:1], *later], graded
