"""Step through a game, one move at a time, without listing it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from counterplay.errors import CounterplayError, unknown
from counterplay.formats.loading import GameLike, load
from counterplay.forms.rules_game import notation_of, rules_to_play
from counterplay.model.game import Game
from counterplay.model.identity import key_of, snapshot
from counterplay.model.infosets import InformationSet
from counterplay.model.line_notation import Notation
from counterplay.model.names import CHANCE, TELL, Item, spell
from counterplay.rules.function import Rules, seen_by
from counterplay.rules.table import Step


@dataclass(frozen=True)
class Node:
    """One history. At a draw `player` is None; at the end there are `payoffs`, and no options."""

    player: int | None
    options: tuple[object, ...]
    labels: tuple[str, ...]  # of the options, as strategies call them
    probabilities: tuple[float, ...] | None  # of a draw
    payoffs: tuple[float, ...] | None
    history: tuple[object, ...]  # every option taken so far, seen or not
    _rules: Rules = field(repr=False, compare=False)
    _notation: Notation | None = field(repr=False, compare=False)  # of a public game
    _choices: tuple[int, ...] = field(repr=False)
    _seen: list[tuple[Step, object]] = field(repr=False, compare=False)

    @property
    def infoset(self) -> InformationSet | None:
        """That of the player to act, if there is one."""
        if self.player is None:
            return None
        notation = self._notation
        name = public_name(self, notation) if notation else name_at(self, sources=False)
        return InformationSet(self.player, name, self.options, self.observations(self.player))

    def observations(self, player: int) -> tuple[object, ...]:
        """All that `player` has seen and done so far."""
        return tuple(value for step, value in self._seen if player in step.audience)

    def child(self, option: object) -> "Node":
        """Go on by one of the options, or by the one with that label."""
        keys = list(map(key_of, self.options))
        if key_of(option) in keys:
            return child_at(self, keys.index(key_of(option)))
        if isinstance(option, str) and option in self.labels:
            return child_at(self, self.labels.index(option))
        raise CounterplayError(
            unknown("option", str(option), self.labels) if keys else "The game is over."
        )


def root(game: GameLike) -> Node:
    """The start of a game of any size. Each node costs one replay of the rules."""
    loaded = load(game)
    return _node(rules_to_play(loaded), notation_of(loaded), ())


def child_at(node: Node, choice: int) -> Node:
    """Give the node after the option with this number."""
    return _node(node._rules, node._notation, (*node._choices, choice))


def steps_to(node: Node) -> list[Step]:
    """List all the steps of the play so far."""
    return [step for step, _ in node._seen]


def _items_at(node: Node, player: int) -> list[Item]:
    return [step.item for step, _ in node._seen if player in step.audience]


def name_at(node: Node, sources: bool) -> str:
    """Name the information set of the player to act."""
    assert node.player is not None
    items = _items_at(node, node.player)
    return items[-1][1] if node._rules.named_by_facts else spell(items, sources)


def view_at(node: Node, player: int) -> str:
    """What `player` has seen, where the game tells that between their decisions too."""
    return "" if node._rules.named_by_facts else spell(_items_at(node, player))


def public_name(node: Node, notation: Notation) -> str:
    """Name the information set of the player to act, as a public tree does."""
    assert node.player is not None
    return spell(_public_items(steps_to(node), node.player, notation))


def _public_items(steps: Sequence[Step], player: int, notation: Notation) -> list[Item]:
    """A public tree knows a decision by the latest hand, the opening, and all moves."""
    hands = [step.item[1] for step in steps if tuple(step.audience) == (player,)]
    public = [step.item[1] for step in steps if len(step.audience) > 1]
    return [(CHANCE, word) for word in (*hands[-1:], *notation.opening, *public)]


def items_in_name(game: Game, steps: Sequence[Step], player: int) -> list[Item]:
    """List what a player has seen of some steps, as the `views` of the game's form have it."""
    if (notation := game.form.lines) is not None:
        return _public_items(steps, player, notation)
    items = seen_by(player, steps)
    if game.form.as_rules().named_by_facts:
        return [(CHANCE, label) for source, label in items if source == TELL][-1:]
    return items


def public_moves(node: Node) -> list[str]:
    """List the labels of all that more than one player has seen."""
    return [step.item[1] for step, _ in node._seen if len(step.audience) > 1]


class _ArrivedError(BaseException):
    """Ends the replay at the first move that is not yet chosen."""


def _node(rules: Rules, notation: Notation | None, choices: tuple[int, ...]) -> Node:
    seen: list[tuple[Step, object]] = []
    script = iter(choices)

    def pick(step: Step) -> int:
        if (choice := 0 if step.actor == TELL else next(script, None)) is None:
            raise _ArrivedError(step)
        seen.append((step, snapshot(step.values[choice])))
        return choice

    step = payoffs = None
    try:
        payoffs = rules.play([], pick)
    except _ArrivedError as arrived:
        (step,) = arrived.args
    history = tuple(value for each, value in seen if each.actor != TELL)
    if step is None:
        return Node(None, (), (), None, payoffs, history, rules, notation, choices, seen)
    player = step.actor if step.actor >= 0 else None
    return Node(
        player,
        tuple(step.values),
        step.labels,
        step.probabilities,
        None,
        history,
        rules,
        notation,
        choices,
        seen,
    )
