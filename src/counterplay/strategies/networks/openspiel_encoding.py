"""OpenSpiel's own tensors and action numbers, for its games."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from counterplay.formats.openspiel import decisions_of, state_after
from counterplay.jit.kernels import Integers
from counterplay.model.game import Game
from counterplay.model.names import TELL
from counterplay.rules.table import Step
from counterplay.strategies.networks.encoding import Encoded, Encoding, padded_columns

if TYPE_CHECKING:
    import pyspiel


def has_tensors(source: "pyspiel.Game") -> bool:
    """Tell whether a game of OpenSpiel has a tensor for its information states."""
    return bool(source.get_type().provides_information_state_tensor)


class OpenSpielEncoding(Encoding):
    """The tensors are fetched once, and then kept."""

    def __init__(self, game: Game, source: "pyspiel.Game") -> None:
        self._game = game
        self._source = source
        self.width = source.information_state_tensor_size()
        self.actions = tuple(map(str, range(source.num_distinct_actions())))

    @cached_property
    def _all(self) -> tuple[np.ndarray, Integers]:
        tree = self._game.form.as_tree()
        tensors = np.zeros((len(tree.infosets), self.width), np.float32)
        actions: list[list[int]] = [[]] * len(tensors)
        for node, state, player, legal in decisions_of(self._source):
            if not actions[infoset := tree.entry[node]]:
                tensors[infoset] = state.information_state_tensor(player)
                actions[infoset] = legal
        return tensors, padded_columns(actions)

    def batches(self) -> Iterator[Encoded]:
        tensors, columns = self._all
        for player in range(self._game.players):
            own = self._game.form.infosets.of_player(player)
            for start in range(0, len(own), self.batch_size):
                some = own[start : start + self.batch_size]
                yield Encoded(player, tensors[some], columns[some], some)

    def _state(self, steps: Sequence[Step]) -> tuple["pyspiel.State", list[int]]:
        return state_after(self._source, [s.positions[s.choice] for s in steps if s.actor != TELL])

    def at(self, steps: Sequence[Step], player: int) -> np.ndarray:
        return np.array(self._state(steps)[0].information_state_tensor(player), np.float32)

    def numbers(self, steps: Sequence[Step], labels: Sequence[str]) -> list[int]:
        return self._state(steps)[1]
