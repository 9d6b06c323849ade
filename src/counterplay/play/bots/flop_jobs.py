"""The work of a best response on one flop, as a job for any thread or cluster."""

import hashlib
import threading
from contextlib import nullcontext
from functools import cached_property

import numpy as np

from counterplay.cluster.pool import Host
from counterplay.games.holdem import Holdem
from counterplay.jit.kernels import Floats
from counterplay.model.game import Game
from counterplay.play.bots.opponents import Seating
from counterplay.poker.response.policies import policy_of
from counterplay.poker.response.river_sweep import BEST, FOLLOWING
from counterplay.poker.response.self_play import SelfPlay
from counterplay.poker.response.whole_response import WholeResponse
from counterplay.poker.sampled.sampled_form import SampledForm
from counterplay.strategies.strategy import Strategy

_ONE_AT_A_TIME = threading.RLock()  # for growing the shared trees, and for a user's function


class FlopWork:
    """A game and a bot. What follows from them is built where it is needed, and stays there."""

    def __init__(self, game: Holdem, bot: object) -> None:
        """The bot is a strategy, a baseline or a function."""
        self._game = game
        self._bot = bot

    def __reduce__(self) -> tuple[object, ...]:
        if isinstance(self._bot, Strategy):
            return _with_strategy, (self._game, self._bot.game, self._bot.probabilities)
        return FlopWork, (self._game, self._bot)

    @cached_property
    def response(self) -> WholeResponse:
        """Both seats' responses to the bot."""
        seating = Seating([self._bot], self._game)
        policy = policy_of(seating.rules, seating.given[0])
        return WholeResponse(policy, self._game.form.table.menus.actions)

    @cached_property
    def _self_play(self) -> SelfPlay | None:
        """Only a strategy for this very betting can play itself with lanes."""
        bot = self._bot
        if not isinstance(bot, Strategy) or not isinstance(form := bot.game.form, SampledForm):
            return None
        if form.abstraction.betting.digest != self._game.form.abstraction.betting.digest:
            return None
        return SelfPlay(form.game, bot.probabilities)

    @property
    def identity(self) -> str:
        """A digest of the game and the bot. Of a function it has only the name."""
        bot = self._bot
        digest = hashlib.sha256(self._game.form.facts.identity.encode())
        if isinstance(bot, Strategy):
            digest.update(bot.game.form.facts.identity.encode())
            digest.update(np.ascontiguousarray(bot.probabilities).data)
        else:
            digest.update(repr(getattr(bot, "__qualname__", bot)).encode())
        return digest.hexdigest()

    def prepare(self, sampled: bool) -> None:
        """Build all that the jobs share."""
        with _ONE_AT_A_TIME:
            for seat in self.response.flops:
                seat.street.grow_ahead()
            if sampled:
                self._self_play  # noqa: B018

    def values(self, host: Host, flop: list[int], seed: int | None) -> Floats:
        """[2, exits, kinds] as `on_flop` gives them. A `seed` makes the flop one of a sample."""
        self.prepare(seed is not None)
        with _ONE_AT_A_TIME if callable(self._bot) else nullcontext():
            values = self.response.on_flop(flop, host.cancelled)
        if seed is not None and self._self_play:
            following = self._self_play.following(self.response.flops, values[FOLLOWING], seed)
            values[BEST] += following - values[FOLLOWING]
            values[FOLLOWING] = following
        return values


def _with_strategy(game: Holdem, trained_on: Game, probabilities: Floats) -> FlopWork:
    return FlopWork(game, Strategy(trained_on, trained_on.form.infosets, probabilities))


def flop_job(host: Host, work: FlopWork, flop: list[int], seed: int | None) -> Floats:
    """Do one flop."""
    return work.values(host, flop, seed)
