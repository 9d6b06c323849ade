"""Rows for spots as players write them: `ip`, a range or a class of hands, and `*` for any card."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from counterplay.errors import CounterplayError, UnknownNameError, unknown
from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.nodes import Choice, Deal
from counterplay.forms.public.public_tree import PublicTree
from counterplay.model.locks import LockRow, Locks
from counterplay.model.rows import PartialProfile, Row, entries, layers_of, shares_of
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.cards.notation import CARD_IMAGES, CARD_NAMES, HAND_IMAGES, HANDS
from counterplay.poker.exact.boards import CardChance
from counterplay.poker.reading.lock_rows import NotHeldError, index_of_hands, locks_from, pick_hands
from counterplay.poker.table.line_words import ANY_CARD, is_card
from counterplay.text import shorten

_HOW = (
    "A row is named by a hand or a range without spaces, and then a line: 'TT+,AK x b50', "
    "'top_pair x x * b75' or 'any x b50'."
)


class _Place(NamedTuple):
    layer: int
    node: int
    cards: tuple[str, ...]


class _HandsRow(NamedTuple):
    hands: int | Selection
    row: tuple[float, ...]  # NaN where an action is left free
    title: str  # for messages


class SpotRows:
    """A spot's rows, checked against its tree.

    Where rows overlap, that of the later layer counts; then that with more cards in its line; and
    else the later one.
    """

    def __init__(self, tree: PublicTree, chance: CardChance, profile: PartialProfile) -> None:
        self._tree = tree
        self._chance = chance
        self._rules: dict[_Place, list[_HandsRow]] = {}
        self._given: list[LockRow] = []
        self._singles: set[object] = set()
        self._found = lru_cache(64)(self._find)
        self._words = lru_cache(64)(chance.notation.words)
        for layer, rows in enumerate(layers_of(profile)):
            for player, name, row in entries(rows, tree.players):
                title = f"Player {player}, {shorten(name)!r}"
                try:
                    self._read(layer, player, name, row, title)
                except CounterplayError as error:
                    raise type(error)(f"{title}: {error}") from None

    def _read(self, layer: int, player: int, name: str, row: Row, title: str) -> None:
        hands, _, line = " ".join(name.split()).partition(" ")
        try:
            picked = pick_hands(hands)
            place = _Place(layer, *self._found(player, line))
        except CounterplayError as error:
            raise UnknownNameError(f"{error} {_HOW}") from None
        words = [*self._chance.notation.opening, *self._words(line)]
        actions = self._tree.betting.at(place.node).actions
        if isinstance(row, Mapping) and not all(action in actions for action in row):
            row = self._respelt(" ".join(words), row)
        shares = self._add(place, picked, row, title)
        self._given.append(LockRow(player, " ".join([hands, *words]), shares, layer))

    def _respelt(self, line: str, row: Mapping[object, float]) -> Row:
        """Spell a row's actions as the tree does."""
        before = len(self._words(line))
        respelt = {" ".join(self._words(f"{line} {key}")[before:]): row[key] for key in row}
        if len(respelt) < len(row):
            raise CounterplayError("an action is given twice.")
        return respelt

    def _find(self, player: int, line: str) -> tuple[int, tuple[str, ...]]:
        node, cards = node_after(self._tree.betting, self._words(line))
        if not isinstance(at := self._tree.betting.at(node), Choice) or at.player != player:
            raise CounterplayError("That player does not act there.")
        return node, cards

    def _add(self, place: _Place, hands: int | Selection, row: Row, title: str) -> dict[str, float]:
        if isinstance(hands, int):
            if (place, hands) in self._singles:
                raise CounterplayError("it is given twice.")
            self._singles.add((place, hands))
        actions = tuple(self._tree.betting.at(place.node).actions)
        shares = shares_of(actions, row)
        self._rules.setdefault(place, []).append(_HandsRow(hands, tuple(shares), title))
        return {action: p for action, p in zip(actions, shares, strict=True) if p >= 0}

    def symmetric(self) -> bool:
        """Whether no renaming of suits that the spot has merged would change a row."""
        group = self._chance.symmetries
        for (_, node, cards), rules in self._rules.items():
            named = [CARD_NAMES.index(card) for card in cards if card != ANY_CARD]
            held = self._chance.weights[self._tree.betting.at(node).player] > 0
            if (CARD_IMAGES[group][:, named] != named).any():
                return False
            kinds: dict[object, int] = {}
            rows = np.full(len(HANDS), -1)
            for rule, following in zip(rules, [*rules[1:], None], strict=True):
                masks = _fixed_parts(rule.hands)
                if by_class := isinstance(rule.hands, Selection) and rule.hands.by_class:
                    checked = [mask & held for mask in masks]
                else:  # a run of plain rows may be symmetric only as a whole, as single hands are
                    rows[index_of_hands(rule.hands, [])] = kinds.setdefault(
                        str(rule.row), len(kinds)
                    )
                    ends = following is None or getattr(following.hands, "by_class", False)
                    checked = [np.where(held, rows, -1)] if ends else []
                if any((each[HAND_IMAGES[group]] != each).any() for each in checked):
                    return False
                if by_class:
                    rows[:] = -1
        return True

    def _boards(self, cards: tuple[str, ...]) -> list[int]:
        boards = [0]
        children = self._chance.children
        for card in cards:
            named = (
                children[b].values() if card == ANY_CARD else [children[b].get(card, 0)]
                for b in boards
            )
            boards = [child for own in named for child in own if child]
        return boards

    def _decisions(self) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each board and node with its [hands, actions] rows; -1 for hands that have none."""
        found: dict[tuple[int, int], np.ndarray] = {}
        in_order = sorted(
            self._rules, key=lambda place: (place.layer, -place.cards.count(ANY_CARD))
        )
        for place in in_order:
            _, node, cards = place
            rules = self._rules[place]
            player = self._tree.betting.at(node).player
            used = np.zeros(len(rules), bool)
            for board in self._boards(cards):
                held = self._chance.held[board][player]
                shown = self._chance.shown[board]
                latest = np.full(len(HANDS), -1)
                holds = np.isin(np.arange(len(HANDS)), held)
                for number, rule in enumerate(rules):
                    latest[picked := index_of_hands(rule.hands, shown)] = number
                    used[number] |= holds[picked].any()
                rows = np.array([rule.row for rule in rules])
                given = latest[held] >= 0
                table = found.setdefault((board, node), np.full((len(held), rows.shape[1]), -1.0))
                table[given] = rows[latest[held][given]]
            for rule, met in zip(rules, used, strict=True):
                # Which classes a range holds depends on the board, which a batch changes.
                by_class = isinstance(rule.hands, Selection) and rule.hands.by_class
                if not met and not (by_class and self._boards(cards)):
                    raise NotHeldError(
                        f"{rule.title}: That player holds none of these hands there."
                    )
        yield from ((board, node, table) for (board, node), table in found.items())

    def placed(self) -> Locks:
        """Spell the rows out, as the cells that they fix."""
        infosets = self._tree.infosets
        tables = ((infosets.first_at(board, node), rows) for board, node, rows in self._decisions())
        return locks_from(infosets, tables, self._given)


def node_after(betting: Betting, words: list[str]) -> tuple[int, tuple[str, ...]]:
    """Find the node that a line leads to on any board, and the line's cards."""
    node = 0
    for word in words:
        at = betting.at(node)
        actions = list(at.actions) if isinstance(at, Choice) else []
        if isinstance(at, Deal) and not is_card(word):
            raise CounterplayError(f"A card or * must stand for {shorten(word)!r}.")
        if not isinstance(at, Deal) and word not in actions:
            raise CounterplayError(unknown("action", word, actions))
        node = betting.child(node, actions.index(word) if actions else 0)
    return node, tuple(filter(is_card, words))


def _fixed_parts(hands: int | Selection) -> list[np.ndarray]:
    return [] if isinstance(hands, int) else hands.ranges
