"""Ask a policy that takes arrays: everywhere at once, or only where play goes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.formats.loading import GameLike, load
from counterplay.formats.openspiel import PREFIX, source_of
from counterplay.jit.kernels import Floats, Integers, kernel
from counterplay.model.form import Form
from counterplay.model.game import Game, as_whole, unmerged
from counterplay.rules.function import at_random
from counterplay.rules.table import Step
from counterplay.specs import parse_spec
from counterplay.strategies.networks.encoding import NO_ACTION, Encoding, PolicyBatch
from counterplay.strategies.networks.openspiel_encoding import OpenSpielEncoding, has_tensors
from counterplay.strategies.networks.view_encodings import HashedViews, OneHotViews, PhantomViews

PolicyFunction = Callable[[PolicyBatch], Any]
_MOST_ASKED_AT_ONCE = 100_000  # information sets
_ENCODINGS: WeakKeyDictionary[Form, Encoding] = WeakKeyDictionary()


def encoding(game: GameLike) -> Encoding:
    """Give the `width` of a game's tensors, and the `actions` that a policy's columns stand for.

    For OpenSpiel's games, `dark_hex` and `phantom_ttt`, both are OpenSpiel's. Otherwise the tensor
    marks the player, and each thing that they have seen at its place in the order.
    """
    game = unmerged(as_whole(load(game)))
    if game.form not in _ENCODINGS:
        _ENCODINGS[game.form] = _new_encoding(game)
    return _ENCODINGS[game.form]


def _new_encoding(game: Game) -> Encoding:
    name, given = parse_spec(game.name) if game.traits.built_in else ("", {})
    if name in ("dark_hex", "phantom_ttt"):
        return PhantomViews(game, given.get("rows", 3), given.get("columns", 3), name == "dark_hex")
    source = source_of(game) if game.name.startswith(PREFIX) else None
    if source is not None and has_tensors(source):
        return OpenSpielEncoding(game, source)
    return HashedViews(game) if game.form.views is None else OneHotViews(game)


class ArrayPolicy:
    """A user's policy, for one game."""

    def __init__(self, game: Game, policy: PolicyFunction) -> None:
        if not callable(policy):
            raise CounterplayError(
                "A policy is a function that takes a batch and returns an array."
            )
        self.game = game
        self._policy = policy
        self._at_first: list[list[float]] = []

    @property
    def can_wait(self) -> bool:
        """Whether the game is large, and can be played, so that it is asked only where needed."""
        form = self.game.form
        if form.evaluator.exact:
            return len(form.infosets) > _MOST_ASKED_AT_ONCE
        return form.rules is not None and not form.forgets

    @cached_property
    def _encoding(self) -> Encoding:
        return encoding(self.game)

    def _sample(self) -> list[list[float]]:
        """Ask along one play. That finds a policy that is malformed, or has changed."""
        steps: list[Step] = []
        self.game.form.as_rules().play(steps, at_random(0))
        return [self.row(steps[:count], s) for count, s in enumerate(steps) if s.actor >= 0]

    def check_unchanged(self) -> None:
        """Refuse to go on if the policy has been trained further since the first such check."""
        sample = self._sample()
        self._at_first = self._at_first or sample
        rows = zip(sample, self._at_first, strict=True)
        if not all(np.allclose(now, before, rtol=1e-6, atol=0) for now, before in rows):
            raise CounterplayError(
                "The policy has changed since from_arrays was called, and in a game so large it "
                "is asked only later. Call from_arrays again, or give it a copy of the weights."
            )

    def row(self, steps: Sequence[Step], step: Step) -> list[float]:
        """Ask the policy at one decision, after the steps of a play."""
        columns = np.array([self._encoding.numbers(steps, step.labels)])
        tensor = self._encoding.at(steps, step.actor)[None]
        row = np.empty(len(step.labels))
        asked = step.actor, tensor, columns, np.zeros(1, np.int64)
        if _ask(self._policy, len(self._encoding.actions), *asked, row) >= 0:
            raise _bad_row(f"player {step.actor}'s options {list(step.labels)}")
        return row.tolist()

    def table(self) -> Floats:
        """Ask the policy at every information set."""
        infosets = self.game.form.infosets
        actions = len(self._encoding.actions)
        table = np.empty(infosets.size)
        done = 0
        for player, tensor, columns, some in self._encoding.batches():
            bad = _ask(self._policy, actions, player, tensor, columns, infosets.first[some], table)
            if bad >= 0:
                name = infosets.name(int(some[bad]))
                raise _bad_row(f"player {player}'s information set {name!r}")
            done += len(some)
            progress.report(f"Asking the policy: {done:,} of {len(infosets):,} information sets")
        return table


def _bad_row(place: str) -> CounterplayError:
    return CounterplayError(
        f"At {place}, the policy gives the legal actions a negative number, one that is not "
        "finite, or only zeros. It must return probabilities; put logits through a softmax."
    )


def _ask(
    policy: PolicyFunction,
    actions: int,
    player: int,
    tensor: np.ndarray,
    columns: Integers,
    first: Integers,
    table: Floats,
) -> int:
    """Write each answer into the table from its `first` cell on. Give the first bad row, or -1."""
    legal = np.zeros((len(tensor), actions), bool)
    _mark_legal(columns, legal)
    answer = policy(PolicyBatch(tensor, legal, player))
    weights = np.asarray(answer)
    if weights.shape != (len(tensor), actions) or weights.dtype.kind not in "biuf":
        raise CounterplayError(
            f"The policy must return numbers shaped like batch.legal, {(len(tensor), actions)}. "
            f"It gave {type(answer).__name__} of the shape {weights.shape}."
        )
    return _take_legal(np.array(weights, float, order="C"), columns, first, table)


@kernel
def _mark_legal(columns: Integers, legal: np.ndarray) -> None:
    for row in range(len(columns)):
        for action in columns[row]:
            if action != NO_ACTION:
                legal[row, action] = True


@kernel
def _take_legal(weights: Floats, columns: Integers, first: Integers, table: Floats) -> int:
    for row in range(len(columns)):
        total = 0.0
        least = 0.0
        count = 0
        while count < columns.shape[1] and columns[row, count] != NO_ACTION:
            total += weights[row, columns[row, count]]
            least = min(least, weights[row, columns[row, count]])
            count += 1
        if least < 0 or not 0 < total < np.inf:
            return row
        for option in range(count):
            table[first[row] + option] = weights[row, columns[row, option]] / total
    return -1
