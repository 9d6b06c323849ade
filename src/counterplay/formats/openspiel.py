"""OpenSpiel's games, and strategies to and from its policies."""

from collections.abc import Iterator
from typing import Any

from counterplay.errors import CounterplayError, import_extra, unknown
from counterplay.model import progress
from counterplay.model.builder import TreeBuilder, too_large
from counterplay.model.estimate import estimate_histories
from counterplay.model.game import Game
from counterplay.model.names import CHANCE, GivenNames, make_unique
from counterplay.model.rules import Rules
from counterplay.model.strategy import Strategy
from counterplay.model.table import Table
from counterplay.model.tree import TERMINAL
from counterplay.text import shorten

PREFIX = "openspiel:"
Position = tuple[Any, tuple[int, ...]]  # a state, and the actions so far of a simultaneous move


def is_openspiel_game(thing: object) -> bool:
    return any(kind.__module__ == "pyspiel" for kind in type(thing).__mro__) and hasattr(
        thing, "num_players"
    )


def open_game(text: str) -> Any:
    pyspiel = import_extra("pyspiel", "openspiel")
    short = text.partition("(")[0].strip()
    if short not in pyspiel.registered_names():
        raise CounterplayError(unknown("OpenSpiel game", short, pyspiel.registered_names()))
    try:
        return pyspiel.load_game(text.strip())
    except (RuntimeError, ValueError, IndexError) as error:
        raise CounterplayError(
            f"OpenSpiel cannot load {text}: {shorten(str(error), 400)}"
        ) from None


class OpenSpielGame(Game):
    def __init__(self, source: Any, max_histories: int) -> None:
        self._source = source
        name, kind = f"{PREFIX}{source}".removesuffix("()"), source.get_type()
        if kind.chance_mode.name == "SAMPLED_STOCHASTIC" or kind.dynamics.name == "MEAN_FIELD":
            raise CounterplayError(f"{name} does not list its chance outcomes, so it has no tree.")
        if not kind.provides_information_state_string:
            raise CounterplayError(f"{name} does not name its information states.")
        estimate = estimate_histories(Rules(name, 1, self._any_play, {}), max_histories)
        if estimate > max_histories:
            raise too_large(name, max_histories, estimate)

        builder = TreeBuilder(name, source.num_players(), max_histories)
        known: dict[tuple[int, str], tuple[int, list[int]]] = {}
        for state, actor, actions in _nodes(source):
            if actor == TERMINAL:
                builder.terminal(state.returns())
            elif actor == CHANCE:
                odds = tuple(probability for _, probability in state.chance_outcomes())
                builder.chance(_labels(state, actor, actions), odds)
            else:
                key = actor, state.information_state_string(actor)
                if key not in known:
                    known[key] = builder.infoset(actor, _labels(state, actor, actions)), actions
                if known[key][1] != actions:
                    raise CounterplayError(
                        f"{name}: the information state {shorten(key[1])!r} offers different "
                        f"actions in different plays, one of which is {state.history()}."
                    )
                builder.decision(known[key][0])
            if builder.histories % 50_000 == 0:
                progress.report(f"Listing {name}: {builder.histories:,} histories so far")
        super().__init__(name, builder.finish(GivenNames(builder.owners, [n for _, n in known])))

    def _any_play(self, table: Table) -> float:
        position: Position = (self._source.new_initial_state(), ())
        while actions := _turn(position)[1]:
            position = _after(position, actions[table.chance(range(len(actions)))])
        return 0.0


def _turn(position: Position) -> tuple[int, list[int]]:
    state, joint = position
    if state.is_terminal():
        return TERMINAL, []
    if state.is_chance_node():
        return CHANCE, [action for action, _ in state.chance_outcomes()]
    player = _movers(state)[len(joint)] if state.is_simultaneous_node() else state.current_player()
    return player, state.legal_actions(player)


def _movers(state: Any) -> list[int]:
    return [player for player in range(state.num_players()) if state.legal_actions(player)]


def _after(position: Position, action: int) -> Position:
    """Simultaneous moves are made in the players' order, and applied when the last is in."""
    state, joint = position[0], (*position[1], action)
    if not state.is_simultaneous_node():
        return state.child(action), ()
    if len(joint) < len(movers := _movers(state)):
        return state, joint
    chosen, child = dict(zip(movers, joint, strict=True)), state.clone()
    child.apply_actions([chosen.get(player, 0) for player in range(state.num_players())])
    return child, ()


def _nodes(source: Any) -> Iterator[tuple[Any, int, list[int]]]:
    """Each node's state, actor and actions, in preorder."""
    pending: list[Position] = [(source.new_initial_state(), ())]
    while pending:
        position = pending.pop()
        actor, actions = _turn(position)
        yield position[0], actor, actions
        pending += [_after(position, action) for action in reversed(actions)]


def _labels(state: Any, actor: int, actions: list[int]) -> tuple[str, ...]:
    return make_unique([state.action_to_string(actor, action) for action in actions])


def _source_of(game: Game) -> Any:
    if isinstance(game, OpenSpielGame):
        return game._source
    if game.name.startswith(PREFIX):  # opened from a run file
        return open_game(game.name.removeprefix(PREFIX))
    raise CounterplayError(
        f"{game.name} is not an OpenSpiel game, so it has no policies. Load one as "
        f"{PREFIX}kuhn_poker, or export this game as .efg, which OpenSpiel reads."
    )


def to_openspiel(strategy: Strategy) -> Any:
    """The strategy of an OpenSpiel game as a `TabularPolicy` of that game."""
    source = _source_of(strategy.game)
    policy = import_extra("open_spiel.python.policy", "openspiel").TabularPolicy(source)
    for _, name, row in strategy._rows():
        index = policy.state_lookup[name]
        policy.action_probability_array[index, policy.legal_actions_mask[index] > 0] = [
            *row.values()
        ]
    return policy


def read_policy(game: Game, policy: Any) -> dict[int, dict[str, list[float]]]:
    """The rows of an OpenSpiel policy, written in Python or in C++."""
    rows: dict[int, dict[str, list[float]]] = {player: {} for player in range(game.players)}
    native = any(kind.__module__ == "pyspiel" for kind in type(policy).__mro__)
    for state, actor, actions in _nodes(_source_of(game)):
        if actor >= 0 and (name := state.information_state_string(actor)) not in rows[actor]:
            asked = (state,) if native and not state.is_simultaneous_node() else (state, actor)
            given = policy.action_probabilities(*asked)
            rows[actor][name] = [float(given.get(action, 0.0)) for action in actions]
    return rows
