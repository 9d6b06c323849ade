"""OpenSpiel's games, and strategies to and from its policies."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from counterplay import progress
from counterplay.errors import CounterplayError, TooLargeError, import_extra, unknown
from counterplay.forms.listed.builder import TreeBuilder, too_large
from counterplay.forms.listed.listed_form import ListedForm
from counterplay.forms.listed.tree import TERMINAL, Tree
from counterplay.forms.native_form import NativeForm
from counterplay.model.game import Game, Traits
from counterplay.model.identity import make_unique
from counterplay.model.names import CHANCE, GivenNames, unique_within
from counterplay.model.rows import PartialProfile, Row, entries
from counterplay.rules.estimate import estimate_histories
from counterplay.rules.function import Rules
from counterplay.rules.survey import Survey
from counterplay.rules.table import Table
from counterplay.text import shorten

if TYPE_CHECKING:
    import pyspiel

PREFIX = "openspiel:"
RESTORED = (
    "OpenSpiel's information states forget something in this game, so recall was restored from "
    "the play. States that this tells apart are numbered."
)
Position = tuple[
    "pyspiel.State", tuple[int, ...]
]  # a state, and the actions so far of a simultaneous move


def is_openspiel_game(thing: object) -> bool:
    """Tell whether something is a game of OpenSpiel, without importing that."""
    return any(kind.__module__ == "pyspiel" for kind in type(thing).__mro__) and hasattr(
        thing, "num_players"
    )


def is_policy(thing: object) -> bool:
    """Tell whether something is a policy of OpenSpiel, in Python or in C++."""
    return hasattr(thing, "action_probabilities")


def open_game(text: str) -> "pyspiel.Game":
    """Load one of OpenSpiel's games by its name and parameters."""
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


class OpenSpielForm(ListedForm):
    """A game of OpenSpiel, listed, with perfect recall restored where its states lack it."""

    def __init__(self, name: str, source: "pyspiel.Game", max_histories: int) -> None:
        super().__init__(name, _list(name, source, max_histories, restoring=False))
        self.source = source
        self.variants: dict[tuple[int, str], list[str]] = {}  # of the states that recall splits
        if self.forgets and "imperfect" not in f"{source.get_type().long_name} {source}".lower():
            self.tree = _list(name, source, max_histories, restoring=True)
            infosets = self.tree.infosets
            owners = infosets.owner.tolist()
            names = list(map(infosets.name, range(len(infosets))))
            infosets.names = GivenNames(owners, numbered := unique_within(owners, names))
            for owner, plain, variant in zip(owners, names, numbered, strict=True):
                self.variants.setdefault((owner, plain), []).append(variant)

    def __getstate__(self) -> dict[str, object]:
        """OpenSpiel pickles a game by its name, which one made in Python does not load by."""
        return super().__getstate__() | {"source": None}

    def spelt_out(self, profile: PartialProfile) -> PartialProfile:
        """OpenSpiel's name for a state stands for all that restoring recall made of it."""
        if not self.variants:
            return profile
        rows: dict[int, dict[str, Row]] = {player: {} for player in range(self.tree.players)}
        for player, name, row in entries(profile, self.tree.players):
            rows[player] |= dict.fromkeys(self.variants.get((player, name), [name]), row)
        return rows


def import_game(source: "pyspiel.Game", max_histories: int) -> Game:
    """List a game of OpenSpiel, or set it up to be replayed if it is too large."""
    name = f"{PREFIX}{source}".removesuffix("()")
    kind = source.get_type()
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC" or kind.dynamics.name == "MEAN_FIELD":
        raise CounterplayError(f"{name} does not list its chance outcomes, so it has no tree.")
    if not kind.provides_information_state_string:
        raise CounterplayError(f"{name} does not name its information states.")
    estimate = estimate_histories(Rules(name, 1, _any_play, {"source": source}), max_histories)
    try:
        if estimate > max_histories:
            raise too_large(name, max_histories, estimate)
        form = OpenSpielForm(name, source, max_histories)
    except TooLargeError as error:
        rules = Rules(
            name, source.num_players(), _as_rules, {"source": source}, named_by_facts=True
        )
        return Game(name, _ReplayedForm(rules, str(error)), players=rules.players)
    return Game(name, form, Traits(notes=(RESTORED,) if form.variants else ()))


class _ReplayedForm(NativeForm):
    SLOW = (
        "It is sampled by replay in Python, which is slow. As rules with table.state it "
        "would be fast."
    )

    @cached_property
    def facts(self) -> Survey:
        """OpenSpiel states them, and one play can take long."""
        source: pyspiel.Game = self.rules.arguments["source"]
        constant = source.get_type().utility.name in ("ZERO_SUM", "CONSTANT_SUM")
        identity = hashlib.sha256(self.name.encode()).hexdigest()
        return Survey(
            identity, constant, source.max_utility() - source.min_utility(), False, math.inf
        )


def _as_rules(table: Table, source: "pyspiel.Game") -> list[float]:
    position: Position = (source.new_initial_state(), ())
    while (turn := _turn(position))[1]:
        (actor, actions) = turn
        state = position[0]
        if actor == CHANCE:
            action = table.chance(actions, dict(state.chance_outcomes()))
        else:
            table.tell(actor, state.information_state_string(actor))
            labels = _labels(state, actor, actions)
            action = actions[labels.index(table.choose(actor, labels, seen_by=()))]
        position = _after(position, action)
    return position[0].returns()


def _any_play(table: Table, source: "pyspiel.Game") -> float:
    position: Position = (source.new_initial_state(), ())
    while actions := _turn(position)[1]:
        position = _after(position, actions[table.chance(range(len(actions)))])
    return 0.0


def _list(name: str, source: "pyspiel.Game", max_histories: int, restoring: bool) -> Tree:
    """With `restoring`, an information set also holds its player's previous one, and action."""
    builder = TreeBuilder(name, source.num_players(), max_histories)
    known: dict[tuple[int, str, object], tuple[int, list[int]]] = {}
    pasts: list[tuple[object, ...]] = [(None,) * builder.players]  # a stack, beside that of nodes
    for state, actor, actions in _nodes(source):
        past = pasts.pop()
        later = [past] * len(actions)
        if actor == TERMINAL:
            builder.terminal(state.returns())
        elif actor == CHANCE:
            odds = tuple(probability for _, probability in state.chance_outcomes())
            builder.chance(_labels(state, actor, actions), odds)
        else:
            key = actor, state.information_state_string(actor), past[actor]
            if key not in known:
                known[key] = builder.infoset(actor, _labels(state, actor, actions)), actions
            if known[key][1] != actions:
                raise CounterplayError(
                    f"{name}: the information state {shorten(key[1])!r} offers different "
                    f"actions in different plays, one of which is {state.history()}."
                )
            builder.decision(infoset := known[key][0])
            if restoring:
                later = [(*past[:actor], (infoset, a), *past[actor + 1 :]) for a in actions]
        pasts += reversed(later)
        if builder.histories % 50_000 == 0:
            progress.report(f"Listing {name}: {builder.histories:,} histories so far")
    return builder.finish(GivenNames(builder.owners, [text for _, text, _ in known]))


def _turn(position: Position) -> tuple[int, list[int]]:
    state, joint = position
    if state.is_terminal():
        return TERMINAL, []
    if state.is_chance_node():
        return CHANCE, [action for action, _ in state.chance_outcomes()]
    player = _movers(state)[len(joint)] if state.is_simultaneous_node() else state.current_player()
    return player, state.legal_actions(player)


def _movers(state: "pyspiel.State") -> list[int]:
    return [player for player in range(state.num_players()) if state.legal_actions(player)]


def _after(position: Position, action: int) -> Position:
    """Simultaneous moves are made in the players' order, and applied when the last is in."""
    state = position[0]
    joint = (*position[1], action)
    if not state.is_simultaneous_node():
        return state.child(action), ()
    if len(joint) < len(movers := _movers(state)):
        return state, joint
    chosen = dict(zip(movers, joint, strict=True))
    child = state.clone()
    child.apply_actions([chosen.get(player, 0) for player in range(state.num_players())])
    return child, ()


def _nodes(source: "pyspiel.Game") -> Iterator[tuple["pyspiel.State", int, list[int]]]:
    """Each node's state, actor and actions, in preorder."""
    pending: list[Position] = [(source.new_initial_state(), ())]
    while pending:
        position = pending.pop()
        actor, actions = _turn(position)
        yield position[0], actor, actions
        pending += [_after(position, action) for action in reversed(actions)]


def decisions_of(source: "pyspiel.Game") -> Iterator[tuple[int, "pyspiel.State", int, list[int]]]:
    """Give each decision's number among the nodes, its state, its player and its actions."""
    for node, (state, actor, actions) in enumerate(_nodes(source)):
        if node % 10_000 == 9999:
            progress.report(f"Walking OpenSpiel's game: {node:,} histories so far")
        if actor >= 0:
            yield node, state, actor, actions


def state_after(source: "pyspiel.Game", choices: list[int]) -> tuple["pyspiel.State", list[int]]:
    """Give the state after the options with these numbers, and its actions."""
    position: Position = (source.new_initial_state(), ())
    for choice in choices:
        position = _after(position, _turn(position)[1][choice])
    return position[0], _turn(position)[1]


def _labels(state: "pyspiel.State", actor: int, actions: list[int]) -> tuple[str, ...]:
    return make_unique([state.action_to_string(actor, action) for action in actions])


def source_of(game: Game) -> "pyspiel.Game | None":
    """Give OpenSpiel's game behind one of ours. None if it was made in Python, and is gone."""
    if isinstance(game.form, OpenSpielForm) and game.form.source is not None:
        return game.form.source
    text = game.name.removeprefix(PREFIX)
    with suppress(CounterplayError):
        if text != "efg_game":  # trying would print an error
            return open_game(text)
    return None
