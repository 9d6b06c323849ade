"""Our games as OpenSpiel's, so that its learners can train on them."""

from typing import Any

from counterplay.errors import CounterplayError, TooLargeError, import_extra
from counterplay.formats.loading import GameLike, load
from counterplay.formats.openspiel import (
    PREFIX,
    decisions_of,
    is_openspiel_game,
    openspiel_policy,
    source_of,
)
from counterplay.model.game import Game, as_whole, unmerged
from counterplay.model.strategy import Strategy, expanded
from counterplay.runs.result import Result
from counterplay.studies.stepping import name_in, row_at


def to_openspiel(strategy: Strategy | Result | GameLike) -> Any:
    """Give a game as a `pyspiel.Game`, or a strategy as a policy of that.

    The game's tensors and action numbers are those of `encoding`, so what is trained on it can
    come back by `Strategy.from_arrays`, or as a policy. A strategy gives a `TabularPolicy`, or a
    plain `Policy` where players share the names of their states.
    """
    given = strategy.strategy if isinstance(strategy, Result) else strategy
    if not isinstance(given, Strategy):
        game = unmerged(as_whole(load(given)))
        return source_of(game) if game.name.startswith(PREFIX) else _bridged(game)
    if given.game.name.startswith(PREFIX):
        return openspiel_policy(given)
    _check_listable(given.game)
    source = to_openspiel((given := expanded(given)).game)
    policy = import_extra("open_spiel.python.policy", "openspiel").TabularPolicy(source)
    for state, row in zip(policy.states, policy.action_probability_array, strict=True):
        row[source.bridge.actions(state.choices)] = row_at(source.bridge.node(state.choices), given)
    return policy


def rows_of_policy(game: Game, policy: Any) -> dict[int, dict[str, list[float]]]:
    """Read a policy that was made for `to_openspiel(game)`."""
    _check_listable(game)
    source = to_openspiel(game)
    own = getattr(policy, "game", None)
    if own is not None and own.get_type().long_name != game.name:
        raise CounterplayError(
            f"{game.name} is not an OpenSpiel game, and that policy is for {own}. Load that as "
            f"{PREFIX}{own}, or train on counterplay.to_openspiel(game)."
        )
    names = Strategy.uniform(game)
    rows: dict[int, dict[str, list[float]]] = {player: {} for player in range(game.players)}
    for _, state, player, _ in decisions_of(source):
        if (name := name_in(names, source.bridge.node(state.choices))) not in rows[player]:
            given = policy.action_probabilities(state)
            actions = source.bridge.actions(state.choices)
            rows[player][name] = [float(given.get(action, 0.0)) for action in actions]
    return rows


def _check_listable(game: Game) -> None:
    if not game.form.evaluator.exact or game.form.whole.histories > 10**7:
        raise TooLargeError(
            f"An OpenSpiel policy is read and written at every history, and {game.name} has too "
            "many. A network can come by Strategy.from_arrays."
        )


def _bridged(game: Game) -> Any:
    import_extra("pyspiel", "openspiel")
    from counterplay.studies.networks.openspiel_bridge import BridgedGame

    return BridgedGame(game)


def game_of_policy(policy: Any) -> Game | None:
    """Give the game that an OpenSpiel policy is for. Those made in C++ do not say."""
    source: Any = getattr(policy, "game", None)
    if not is_openspiel_game(source):
        return None
    return source.bridge.game if hasattr(source, "bridge") else load(source)
