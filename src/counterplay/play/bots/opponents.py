"""From what a user names to bots, and the game that they sit down to."""

import os
from abc import ABC, abstractmethod
from typing import Any

from counterplay.errors import CounterplayError, unknown
from counterplay.formats.loading import GameLike, load
from counterplay.formats.scripts import SCRIPT, run_script
from counterplay.games.holdem import Holdem, holdem
from counterplay.model.game import Game
from counterplay.poker.bots.baselines import BASELINES, Baseline
from counterplay.poker.bots.blueprint import Blueprint
from counterplay.poker.bots.function_bot import FunctionBot, PublicState
from counterplay.poker.bots.match_play import MatchState
from counterplay.poker.poker_form import PokerForm, poker_form
from counterplay.poker.table.poker_table import match_rules
from counterplay.progress import StoppedError
from counterplay.runs.result import Result
from counterplay.runs.run_file import open_run
from counterplay.strategies.strategy import Strategy, check_whole

BotLike = object  # a Result, Strategy or run file; a baseline's name; a function, or "bot.py:name"


UNIFORM = "uniform"  # over the menu of the game, whichever that turns out to be
BASELINE_NAMES = (*BASELINES, UNIFORM)


class SelfContainedBot(ABC):
    """A function bot of our own, which knows its game and can play on several threads."""

    game: Game

    @abstractmethod
    def __call__(self, state: PublicState) -> object:
        """Give each action's probabilities for the 1,326 hands."""

    @property
    @abstractmethod
    def thread_safe(self) -> bool:
        """Whether its copies may play side by side."""

    @abstractmethod
    def for_thread(self) -> "SelfContainedBot":
        """Give a copy for one thread."""


class Seating:
    """The bots of a match, and the rules, board and ranges that they agree on."""

    def __init__(self, given: list[BotLike], game: GameLike) -> None:
        found = [find_bot(bot) for bot in given]
        own_games = [bot.game for bot in found if isinstance(bot, Strategy | SelfContainedBot)]
        self.game, *others = [*([] if game is None else [load(game)]), *own_games] or [holdem]
        self.found = [_uniform(self.game) if bot is UNIFORM else bot for bot in found]
        self.given = [_blueprint(bot) if isinstance(bot, Strategy) else bot for bot in self.found]
        self.table = _form_of(self.game).table
        self.rules = match_rules(self.game.name, self.table)
        for other in others:
            if match_rules(other.name, _form_of(other).table) != self.rules:
                raise CounterplayError(
                    f"{self.game.name} and {other.name} differ in their rules or stacks."
                )
        functions = list(filter(callable, self.given))
        self.has_functions = bool(functions)
        # A user's function need not be thread-safe.
        self.thread_safe = all(isinstance(f, SelfContainedBot) and f.thread_safe for f in functions)
        self._called: list[FunctionBot] = []

    def bots(self, match: MatchState) -> list[object]:
        """Give the bots as one thread's kernel takes them."""
        return [self._seat(bot, match) for bot in self.given]

    def _seat(self, bot: Any, match: MatchState) -> object:
        own = bot.for_thread() if isinstance(bot, Blueprint | SelfContainedBot) else bot
        if not callable(own):
            return own
        self._called.append(FunctionBot(own, match.public, match.answer))
        return self._called[-1].compiled

    def give_up(self) -> None:
        """Stop asking the functions, so that the hands in progress end at once."""
        for bot in self._called:
            bot.failure = bot.failure or StoppedError()

    def raise_failure(self) -> None:
        """Raise the error of a user's function, which could not pass through the kernel."""
        for bot in self._called:
            if bot.failure:
                raise bot.failure


def _form_of(game: Game) -> PokerForm:
    if (form := poker_form(game)) is None:
        raise CounterplayError(f"Hands are played in holdem or in a spot, not in {game.name}.")
    return form


def _blueprint(strategy: Strategy) -> Blueprint:
    check_whole(strategy)
    return _form_of(strategy.game).blueprint(strategy.probabilities)


def _uniform(game: Game) -> Strategy:
    """It plays every bucket alike, so `holdem` need not compute any."""
    plain = game(buckets=1, bucketing="percentile") if isinstance(game, Holdem) else game
    return Strategy.uniform(plain)


def find_bot(bot: BotLike) -> object:
    """Give the strategy, baseline or function that a user means."""
    if isinstance(bot, Result | Strategy | Baseline) or callable(bot):
        return bot.strategy if isinstance(bot, Result) else bot
    if not isinstance(bot, str | os.PathLike):
        raise CounterplayError(f"{bot!r} is not a strategy, a run file, a baseline or a function.")
    text = os.fspath(bot)
    if text.lower() in BASELINE_NAMES:
        return BASELINES.get(text.lower(), UNIFORM)
    if script := SCRIPT.fullmatch(text):
        if not callable(function := run_script(script[1]).get(script[2] or "")):
            raise CounterplayError(f"Name a function of that file, as {script[1]}:name.")
        return function
    if not os.path.exists(text):
        raise CounterplayError(unknown("run file or baseline", text, BASELINE_NAMES))
    return open_run(text, None, {}, to_look=True).average()
