"""A two-player game as SciPy's sparse matrices, for linear programs and first-order methods."""

from counterplay.formats.loading import GameLike, load
from counterplay.forms.listed.plan_matrices import PlanMatrices
from counterplay.jit.kernels import Floats
from counterplay.model.rows import check_player
from counterplay.runs.strategy_sources import StrategyLike, read_strategy
from counterplay.strategies.strategy import Strategy, carried


class SequenceMatrices(PlanMatrices):
    """The sequence form, in which plans x and y pay player p `x @ payoffs[p] @ y`.

    A plan has one entry for each of `sequences[p]`: None for the empty one, and then each
    (information set, action). It is any x ≥ 0 with `constraints[p] @ x == bounds[p]`.
    """

    def plan(self, strategy: StrategyLike, player: int) -> Floats:
        """Give a player's plan under a strategy: their own probability of each sequence."""
        table = carried(read_strategy(self.game, strategy), self._listed).probabilities
        return self._plex.plan(table)[self._cells[check_player(player, 2)]]

    def strategy(self, plans: "list[Floats]") -> Strategy:
        """Make a strategy of both players' plans. Where a plan never comes, play is uniform."""
        listed = Strategy(self._listed, self.infosets, self.probabilities(plans))
        return carried(listed, self.game)


def sequence_form(game: GameLike) -> SequenceMatrices:
    """The sequence form of a two-player game that can be listed."""
    return SequenceMatrices(load(game))
