"""Strategies to and from OpenSpiel's policies, for its games and for ours."""

from typing import TYPE_CHECKING, Any

from counterplay.errors import CounterplayError, TooLargeError, import_extra
from counterplay.formats.loading import load
from counterplay.formats.openspiel import (
    PREFIX,
    RESTORED,
    decisions_of,
    is_openspiel_game,
    source_of,
)
from counterplay.model.game import Game, as_whole, unmerged
from counterplay.strategies.at_nodes import name_in
from counterplay.strategies.strategy import Strategy, rows_of

if TYPE_CHECKING:
    import pyspiel


def as_openspiel_game(game: Game) -> Any:
    """Give a game as a `pyspiel.Game`."""
    game = unmerged(as_whole(game))
    if game.name.startswith(PREFIX):
        return source_of(game)
    import_extra("pyspiel", "openspiel")
    from counterplay.strategies.networks.openspiel_bridge import BridgedGame

    return BridgedGame(game)


def openspiel_policy(strategy: Strategy) -> "pyspiel.Policy":
    """The strategy of an OpenSpiel game as a `TabularPolicy` of that game.

    That class needs the game itself, and a name of its own for each state. Failing that, the
    result is a plain `Policy`.
    """
    source = source_of(strategy.game)
    policies = import_extra("open_spiel.python.policy", "openspiel")
    if RESTORED in strategy.game.traits.notes:
        raise CounterplayError(
            f"A policy goes by information states, and those of {strategy.game.name} forget what "
            "this strategy remembers. Use a variant with perfect recall, in its turn-based form: "
            f"{PREFIX}turn_based_simultaneous_game(game=...)."
        )
    rows = {(player, name): list(row.values()) for player, name, row in rows_of(strategy)}
    if source is not None and len({name for _, name in rows}) == len(rows):
        policy = policies.TabularPolicy(source)
        for (_, name), row in rows.items():
            index = policy.state_lookup[name]
            policy.action_probability_array[index, policy.legal_actions_mask[index] > 0] = row
        return policy
    from counterplay.formats.openspiel_policies import PolicyByPlayer

    return PolicyByPlayer(source, strategy.game.players, rows)


def read_policy(game: Game, policy: "pyspiel.Policy") -> dict[int, dict[str, list[float]]]:
    """The rows of an OpenSpiel policy, in Python or in C++, for the players that it covers."""
    if not game.name.startswith(PREFIX):
        return _rows_for_our_game(game, policy)
    if (source := source_of(game) or getattr(policy, "game", None)) is None:
        raise CounterplayError(f"To read a policy of {game.name}, pass that OpenSpiel game itself.")
    if not game.form.evaluator.exact and not game.form.forgets:
        raise TooLargeError(
            f"An OpenSpiel policy is read by asking it at every history, and {game.name} has too "
            "many. Give the information sets that matter as a dict or a table."
        )
    players = getattr(policy, "player_ids", None) or range(game.players)
    rows: dict[int, dict[str, list[float]]] = {player: {} for player in players}
    native = any(kind.__module__ == "pyspiel" for kind in type(policy).__mro__)
    for _, state, actor, actions in decisions_of(source):
        if actor in rows and (name := state.information_state_string(actor)) not in rows[actor]:
            if not native:
                given = policy.action_probabilities(state, actor)
            elif state.is_simultaneous_node():
                given = _simultaneous_row(policy, state, actor)
            else:
                given = policy.action_probabilities(state)
            rows[actor][name] = [float(given.get(action, 0.0)) for action in actions]
    return rows


def _simultaneous_row(
    policy: "pyspiel.Policy", state: "pyspiel.State", player: int
) -> dict[int, float]:
    """OpenSpiel's C++ solvers know such a game only in its turn-based form, by other names."""
    name = state.information_state_string(player)
    if not hasattr(policy, "policy_table") or name not in policy.policy_table():
        turn = import_extra("pyspiel", "openspiel").convert_to_turn_based(state.get_game())
        turn = turn.new_initial_state()
        for action in state.history():
            turn.apply_action(action)
        while turn.current_player() != player:
            turn.apply_action(turn.legal_actions()[0])
        return policy.action_probabilities(turn)
    return dict(policy.get_state_policy(name))


def _rows_for_our_game(game: Game, policy: Any) -> dict[int, dict[str, list[float]]]:
    """Read a policy that was made for `to_openspiel(game)`."""
    check_listable(game)
    source = as_openspiel_game(game)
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


def check_listable(game: Game) -> None:
    """Refuse a game with too many histories for a policy."""
    if not game.form.evaluator.exact or game.form.whole.histories > 10**7:
        raise TooLargeError(
            f"An OpenSpiel policy is read and written at every history, and {game.name} has too "
            "many. A network can come by Strategy.from_arrays."
        )


def game_of_policy(policy: Any) -> Game | None:
    """Give the game that an OpenSpiel policy is for. Those made in C++ do not say."""
    source: Any = getattr(policy, "game", None)
    if not is_openspiel_game(source):
        return None
    return source.bridge.game if hasattr(source, "bridge") else load(source)
