"""Random plays of a policy that is asked only where they go."""

import random
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from counterplay import progress
from counterplay.forms.native_form import NativeForm
from counterplay.jit.kernels import Floats
from counterplay.model.game import Game
from counterplay.model.names import TELL, Item, spell
from counterplay.rules.function import Rules, seen_by
from counterplay.rules.table import Step, Table
from counterplay.strategies.strategy import UnaskedStrategy


class PolicyPlays:
    """Each information set that play meets is asked for once."""

    def __init__(self, strategy: UnaskedStrategy) -> None:
        strategy.policy.check_unchanged()
        self._strategy = strategy
        self._rules = strategy.game.form.as_rules()
        self._rows: dict[tuple[int, tuple[Item, ...]], list[float]] = {}

    def _odds(self, steps: list[Step], step: Step) -> list[float] | tuple[float, ...]:
        if step.actor < 0:
            return step.probabilities or (1.0,)
        key = step.actor, tuple(seen_by(step.actor, steps))
        if key not in self._rows:
            self._rows[key] = self._strategy.policy.row(steps, step)
        return self._rows[key]

    def _play(self, pick: Callable[[list[Step], Step], int]) -> tuple[float, ...]:
        steps: list[Step] = []
        return self._rules.play(steps, partial(pick, steps))

    def payoffs(self, player: int, plays: int, seed: int) -> Iterator[Floats]:
        """Give a player's payoffs, some plays at a time, while all follow the policy."""
        rng = random.Random(seed)

        def pick(steps: list[Step], step: Step) -> int:
            return rng.choices(range(len(step.labels)), self._odds(steps, step))[0]

        for done in range(0, plays, 1000):
            progress.report(f"Playing: {done:,} of {plays:,} plays")
            yield np.array([self._play(pick)[player] for _ in range(min(plays - done, 1000))])

    def game_of(self, player: int) -> Game:
        """Give the game that one player has, when the others' policy is a part of chance."""

        def alone(table: Table) -> float:
            def pick(steps: list[Step], step: Step) -> int:
                if step.actor == player:
                    return step.labels.index(table.choose(0, step.labels))
                options = range(len(step.labels))
                choice = 0 if step.actor == TELL else table.chance(options, self._odds(steps, step))
                if player in step.audience:
                    table.tell(0, spell([(step.actor, step.labels[choice])], sources=True))
                return choice

            return self._play(pick)[player]

        name = self._strategy.game.name
        return Game(
            name, NativeForm(Rules(name, 1, alone, {}), "It has a policy in it."), players=1
        )
