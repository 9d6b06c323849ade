"""A two-player game's sequence form as SciPy's sparse matrices."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from counterplay.errors import CounterplayError
from counterplay.forms.listed.listed_form import as_listed
from counterplay.jit.kernels import Floats
from counterplay.model.game import Game
from counterplay.model.locks import Locks
from counterplay.model.treeplex import Treeplex


class PlanMatrices:
    """The sequence form, in which plans x and y pay player p `x @ payoffs[p] @ y`.

    A plan has one entry for each of `sequences[p]`: None for the empty one, and then each
    (information set, action). It is any x ≥ 0 with `constraints[p] @ x == bounds[p]`.
    """

    def __init__(self, game: Game) -> None:
        if game.players != 2:
            raise CounterplayError(
                f"The sequence form is for two players, and {game.name} has {game.players}."
            )
        self.game = game
        self._listed = as_listed(game)
        self._plex = Treeplex.of(self._listed)
        self.infosets = infosets = self._listed.form.infosets
        owner = infosets.spread(infosets.owner)
        self._cells = [np.append(-1, np.flatnonzero(owner == player)) for player in (0, 1)]
        place = np.zeros(infosets.size + 1, np.int64)  # of each cell in its player's plan
        for cells in self._cells:
            place[cells] = np.arange(len(cells))
        self._place = place
        plays = self._listed.form.as_tree().sequences()
        shape = tuple(map(len, self._cells))
        ends = tuple(place[cells] for cells in plays.endings)
        self.payoffs = [coo_array((paid, ends), shape).tocsr() for paid in plays.payments.T]
        self.constraints = []
        self.bounds = []
        for player, size in enumerate(shape):
            own = infosets.of_player(player)
            rows = 1 + np.arange(len(own))
            entries = (
                np.append(np.ones(size), -np.ones(len(own))),
                (
                    np.concatenate([[0], np.repeat(rows, infosets.widths[own]), rows]),
                    np.append(np.arange(size), place[self._plex.parent[own]]),
                ),
            )
            self.constraints.append(coo_array(entries, (1 + len(own), size)).tocsr())
            self.bounds.append(np.append(1.0, np.zeros(len(own))))

    @property
    def sequences(self) -> list[list[tuple[str, str] | None]]:
        """Each player's sequences, in the order of a plan's entries."""
        infosets = self.infosets
        return [
            [
                None,
                *(
                    (name, action)
                    for name, number in infosets.named(player)
                    for action in infosets.actions(number)
                ),
            ]
            for player in (0, 1)
        ]

    def lock_rows(self, locks: Locks, player: int) -> csr_array:
        """Give more constraints, each equal to 0, that hold a player to a listed game's locks."""
        infosets = self.infosets
        owners = infosets.first.searchsorted(locks.cells, "right") - 1
        own = infosets.owner[owners] == player
        rows = np.tile(np.arange(own.sum()), 2)
        cells = np.append(locks.cells[own], self._plex.parent[owners[own]])
        entries = np.append(np.ones(own.sum()), -locks.probabilities[own])
        shape = own.sum(), len(self._cells[player])
        return csr_array((entries, (rows, self._place[cells])), shape)

    def probabilities(self, plans: "list[Floats]") -> Floats:
        """Give the listed game's table for both plans. Where one never comes, play is uniform."""
        weights = np.zeros(self.infosets.size + 1)
        if [np.shape(plan) for plan in plans] != [cells.shape for cells in self._cells]:
            raise CounterplayError(
                f"Give two plans, of {len(self._cells[0]):,} and {len(self._cells[1]):,} entries."
            )
        for cells, plan in zip(self._cells, plans, strict=True):
            weights[cells] = plan
        if not np.isfinite(weights).all():
            raise CounterplayError("A plan holds a number that is not finite.")
        return self.infosets.normalise(weights[:-1])
