"""Our games as OpenSpiel's, so that its learners can train on them."""

from typing import Any

from counterplay.errors import import_extra
from counterplay.formats.loading import GameLike, load
from counterplay.formats.openspiel import PREFIX
from counterplay.runs.result import Result
from counterplay.strategies.at_nodes import row_at
from counterplay.strategies.openspiel_policies import (
    as_openspiel_game,
    check_listable,
    openspiel_policy,
)
from counterplay.strategies.strategy import Strategy, expanded


def to_openspiel(strategy: Strategy | Result | GameLike) -> Any:
    """Give a game as a `pyspiel.Game`, or a strategy as a policy of that.

    The game's tensors and action numbers are those of `encoding`, so what is trained on it can
    come back by `Strategy.from_arrays`, or as a policy. A strategy gives a `TabularPolicy`, or a
    plain `Policy` where players share the names of their states.
    """
    given = strategy.strategy if isinstance(strategy, Result) else strategy
    if not isinstance(given, Strategy):
        return as_openspiel_game(load(given))
    if given.game.name.startswith(PREFIX):
        return openspiel_policy(given)
    check_listable(given.game)
    source = to_openspiel((given := expanded(given)).game)
    policy = import_extra("open_spiel.python.policy", "openspiel").TabularPolicy(source)
    for state, row in zip(policy.states, policy.action_probability_array, strict=True):
        row[source.bridge.actions(state.choices)] = row_at(source.bridge.node(state.choices), given)
    return policy
