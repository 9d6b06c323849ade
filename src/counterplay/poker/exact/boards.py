"""The turns and rivers of a spot, with those that differ only by a renaming of suits merged.

In a quick flop a few run-outs stand for all. A hand that holds a drawn card would then lose all the
weight of that card's cluster, so its weight on the other cards is raised to make up for it.
"""

import hashlib
import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.public.chance import ByPlayer, Cards, Chance, Runout
from counterplay.forms.public.padding import padded_places
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Records
from counterplay.model.line_notation import Notation
from counterplay.poker.cards.card_removal import weight_of_deals
from counterplay.poker.cards.hand_names import CardNames
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import (
    CARD_IMAGES,
    CARD_NAMES,
    HAND_IMAGES,
    HAND_NAMES,
    HANDS,
    HOLDS,
    name_cards,
    parse_cards,
)
from counterplay.poker.cards.symmetry import distinct_cards, keeping, symmetries_of
from counterplay.poker.exact.runout_draw import Draw
from counterplay.poker.table.betting import SHOWDOWN


class CardChance(Chance):
    """Every board that a spot can come to, with the hands that the ranges hold on it.

    A subclass says what the ends pay, for its number of seats.
    """

    payoffs = (None, SHOWDOWN)
    names = CardNames()

    def __init__(
        self,
        board: list[int],
        ranges: Sequence[Floats],
        merge: bool,
        notation: Notation,
        draw: Draw | None = None,
    ) -> None:
        """With a `draw`, only its turns and rivers follow the flop."""
        self.notation = notation
        self.players = len(ranges)
        self.draw = draw
        self.drawn = draw is not None
        self._given = board, ranges, merge, notation, draw
        self.weights = ranges_on(board, ranges)
        self.boards: list[Runout] = []
        self.shown: list[list[int]] = []  # the cards of each board
        self.held: list[ByPlayer] = []  # and the hands on it
        self.strengths: list[Sequence[np.ndarray]] = []
        self.groups: list[Integers] = []  # the renamings of suits that keep each board
        self.symmetries = symmetries_of(board, self.weights, merge)
        self._add(board, -1, 1, list(map(np.flatnonzero, self.weights)), self.symmetries)
        self._weights_on = [self.weights] * len(self.boards)
        self.merged = any(runout.copies > 1 or runout.isomorphs for runout in self.boards)
        self.identity = [
            sorted(board),
            hashlib.sha256(self.weights.astype("<f8").tobytes()).hexdigest(),
            *notation.opening,
        ]
        if draw is not None:
            self._raise_weights()
            self.merged = len(self.symmetries) > 1
            self.identity = [self.identity, merge, draw.tolist()]
        self.follow = lru_cache(4096)(self._follow)  # type: ignore[method-assign]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._given

    @property
    @abstractmethod
    def weight_of_deals(self) -> float:
        """The sum over all ways to give each seat a hand on the first board."""

    @abstractmethod
    def values_at_ends(self, board: int, pays: Floats, reach: Sequence[Floats]) -> list[Floats]:
        """Give each player's [ends, hands] counterfactual values, from such rows of reach.

        `pays` has the ends' rows of `Betting.pays`.
        """

    @abstractmethod
    def shares_of_pot(
        self, board: int, player: int, reach: Sequence[Floats], in_hand: Sequence[int]
    ) -> Floats:
        """[hands] a player's equity among the seats `in_hand`, times their `opposition`."""

    def _add(
        self, cards: list[int], parent: int, copies: int, earlier: ByPlayer, group: Integers
    ) -> None:
        origins = []
        ranks = []
        for hands in earlier:
            kept = np.flatnonzero(~HOLDS[cards[-1], hands])
            strength = (
                strengths(cards, hands[kept]) if len(cards) == 5 else np.zeros(len(kept), np.int32)
            )
            order = strength.argsort(kind="stable")
            origins.append(kept[order])
            ranks.append(strength[order])
        held = [hands[kept] for hands, kept in zip(earlier, origins, strict=True)]
        if not all(map(len, held)):  # the card is in every hand of one range, so it never comes
            return
        isomorphs = None
        # On later rivers nothing depends on it.
        if len(group) > 1 and (parent < 0 or len(cards) < 5):
            isomorphs = [_first_isomorphs(hands, group) for hands in held]
        if parent < 0:
            origins = [np.arange(len(hands)) for hands in held]
        stage, label = (
            (self.boards[parent].stage + 1, CARD_NAMES[cards[-1]]) if parent >= 0 else (0, "")
        )
        number = len(self.boards)
        self.boards.append(Runout(stage, parent, label, origins, copies, isomorphs))
        self.shown.append(cards)
        self.held.append(held)
        self.strengths.append(ranks)
        self.groups.append(group)
        if len(cards) < 5:
            for card, stands_for in self.dealt(cards, group).items():
                self._add([*cards, card], number, stands_for, held, keeping(group, card))

    def dealt(self, cards: list[int], group: Integers) -> dict[int, int]:
        """Give the cards that follow a board here, and for how many each stands."""
        if self.draw is None:
            return distinct_cards(cards, group)
        if len(cards) == 3:
            return dict(self.draw[:, :2].tolist())
        return dict(self.draw[self.draw[:, 0] == cards[-1], 2:].tolist())

    def _raise_weights(self) -> None:
        for board, children in enumerate(self.children):  # parents come first
            if children:
                raised = self._weights_on[board] * self.making_up(board)
                for child in children.values():
                    self._weights_on[child] = raised

    def making_up(self, board: int) -> Floats:
        """[1326] the cards that a hand leaves, over those that the drawn ones give it."""
        dealt = self.dealt(self.shown[board], self.groups[board])
        left = np.array(list(dealt.values())) @ ~HOLDS[list(dealt)]
        # Hands that differ only by merged suits get their mean value, so they share this too.
        left = left[HAND_IMAGES[self.groups[board]]].mean(axis=0)
        return (50 - len(self.shown[board])) / np.maximum(left, 1)

    def likelihood(self, board: int) -> float:
        """Give the odds of a board together with a hand for each seat, over those hands' weights.

        Each card is one of those that neither the board nor the hands hold.
        """
        unseen = 52 - 2 * self.players - len(self.shown[0])
        orders = math.perm(unseen, len(self.shown[board]) - len(self.shown[0]))
        return 1 / (self.weight_of_deals * orders)

    def hands(self, board: int, player: int) -> Sequence[str]:
        return HAND_NAMES[self.held[board][player]].tolist()

    def range_weights(self, board: int, player: int) -> Floats:
        return self._weights_on[board][player, self.held[board][player]]

    def parse_board(self, text: str) -> list[str]:
        """The whole board, or only the cards to come."""
        cards = parse_cards(text)
        first = self.shown[0]
        cards = cards[len(first) :] if set(cards[: len(first)]) == set(first) else cards
        dealt = [word for word in self.notation.opening if word in CARD_NAMES]
        if [CARD_NAMES[card] for card in cards[: len(dealt)]] == dealt:
            cards = cards[len(dealt) :]
        if len(first) + len(cards) > 5 or set(cards) & set(first):
            raise CounterplayError(f"{text!r} cannot follow the board {name_cards(first)}.")
        return [CARD_NAMES[card] for card in cards]

    def _follow(self, cards: Cards) -> tuple[int, list[Sequence[str]]] | None:
        for symmetry in self.symmetries:
            board: int | None = 0
            for card in cards:
                image = CARD_NAMES[CARD_IMAGES[symmetry, CARD_NAMES.index(card)]]
                board = None if board is None else self.children[board].get(image)
            if board is not None:
                back = HAND_IMAGES[symmetry].argsort()
                return board, [HAND_NAMES[back[hands]].tolist() for hands in self.held[board]]
        return None

    def next_cards(self, cards: Cards) -> list[str]:
        shown = [*self.shown[0], *map(CARD_NAMES.index, cards)]
        left = (self.weights > 0) & ~HOLDS[shown].any(axis=0)
        leaves_hands = (left[:, None] & ~HOLDS).any(axis=2).all(axis=0)
        possible = np.flatnonzero(leaves_hands).tolist() if len(shown) < 5 else []
        return [CARD_NAMES[card] for card in possible if card not in shown]

    def hand_records(self, kind: np.dtype[np.void]) -> Records:
        """List the hands of all boards for a kernel, with their cards, weights and strengths."""
        hands = np.concatenate([own for held in self.held for own in held])
        places = product(range(len(self.boards)), range(self.players))
        records = np.zeros(len(hands), kind)
        records["high"], records["low"] = HANDS[hands].T
        records["weight"] = np.concatenate([self.range_weights(*place) for place in places])
        records["strength"] = np.concatenate([own for each in self.strengths for own in each])
        return records

    def padded_weights(self, hands: Records, widths: Integers) -> np.ndarray:
        """Give the weights of those records, with each board's padded to `widths`."""
        weights = aligned_zeros(widths.sum(), hands["weight"].dtype)
        weights[padded_places(self.sizes, widths)] = hands["weight"]
        return weights

    def likelihoods(self) -> Floats:
        """[boards] give the `likelihood` of each."""
        return np.array(list(map(self.likelihood, range(len(self.boards)))))


def ranges_on(board: list[int], ranges: Sequence[Floats]) -> Floats:
    """[players, 1326] ranges without the hands that a board blocks, if they can still meet."""
    weights = np.array(ranges) * ~HOLDS[board].any(axis=0)
    if weight_of_deals(weights) < 1e-20:
        others = "the other" if len(ranges) == 2 else "each other one"
        raise CounterplayError(
            f"No hand of one range can be dealt together with a hand of {others}."
        )
    return weights


def positions_among(hands: Integers) -> Integers:
    """[1326] where each hand stands among `hands`; their number if it is not there."""
    positions = np.full(len(HANDS), len(hands))
    positions[hands] = np.arange(len(hands))
    return positions


def _first_isomorphs(hands: Integers, group: Integers) -> Integers:
    return positions_among(hands)[HAND_IMAGES[group][:, hands]].min(axis=0)
