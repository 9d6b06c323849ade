"""A policy for a game whose players share names of states. Importing this needs OpenSpiel."""

import pyspiel
from open_spiel.python.policy import Policy


class PolicyByPlayer(Policy):  # type: ignore[misc]
    """Looks a row up by the player and the information state."""

    def __init__(
        self, game: pyspiel.Game | None, players: int, rows: dict[tuple[int, str], list[float]]
    ) -> None:
        super().__init__(game, list(range(players)))
        self._rows = rows

    def action_probabilities(
        self, state: pyspiel.State, player_id: int | None = None
    ) -> dict[int, float]:
        """Give the probability of each legal action."""
        player = state.current_player() if player_id is None else player_id
        row = self._rows[player, state.information_state_string(player)]
        return dict(zip(state.legal_actions(player), row, strict=True))
