"""The turns and rivers of a spot, with those that differ only by a renaming of suits merged."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.public.chance import Cards, Chance, Pair, Runout
from counterplay.forms.public.layout import starts
from counterplay.forms.public.padding import padded_places
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.line_notation import Notation
from counterplay.poker.cards.card_removal import apart
from counterplay.poker.cards.equity import equities, net_wins_on, possible_runouts, runouts_of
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
from counterplay.poker.exact.showdown import NO_MATRIX, ROWS_AT_ONCE, Holdings, hand_type
from counterplay.poker.table.betting import SHOWDOWN


class CardChance(Chance):
    """Every board that a spot can come to, with the hands that both ranges hold on it."""

    payoffs = (None, SHOWDOWN)
    names = CardNames()
    shows_down_early = True

    def __init__(
        self, board: list[int], ranges: Sequence[Floats], merge: bool, notation: Notation
    ) -> None:
        self.notation = notation
        self._given = board, ranges, merge, notation
        self.weights = ranges_on(board, ranges)
        self.boards: list[Runout] = []
        self.shown: list[list[int]] = []  # the cards of each board
        self.held: list[Pair] = []  # and the hands on it
        self.strengths: list[Sequence[np.ndarray]] = []
        self.groups: list[Integers] = []  # the renamings of suits that keep each board
        self.symmetries = symmetries_of(board, self.weights, merge)
        self._add(
            board,
            -1,
            1,
            (np.flatnonzero(self.weights[0]), np.flatnonzero(self.weights[1])),
            self.symmetries,
        )
        self._weigh_hands()
        self.merged = any(runout.copies > 1 or runout.isomorphs for runout in self.boards)

        self._total = float(self._weighted_pairs(0).sum())

        self.identity = [
            sorted(board),
            hashlib.sha256(self.weights.astype("<f8").tobytes()).hexdigest(),
            *notation.opening,
        ]
        self.follow = lru_cache(4096)(self._follow)  # type: ignore[method-assign]
        self.equity = lru_cache(8)(self._equity)  # type: ignore[method-assign]

    def __reduce__(self) -> tuple[object, ...]:
        return CardChance, self._given

    def _add(
        self, cards: list[int], parent: int, copies: int, earlier: Pair, group: Integers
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
        held = earlier[0][origins[0]], earlier[1][origins[1]]
        if not all(map(len, held)):  # the card is in every hand of one range, so it never comes
            return
        isomorphs = None
        # On later rivers nothing depends on it.
        if len(group) > 1 and (parent < 0 or len(cards) < 5):
            isomorphs = _first_isomorphs(held[0], group), _first_isomorphs(held[1], group)
        first, second = origins if parent >= 0 else map(np.arange, map(len, held))
        stage, label = (
            (self.boards[parent].stage + 1, CARD_NAMES[cards[-1]]) if parent >= 0 else (0, "")
        )
        number = len(self.boards)
        self.boards.append(Runout(stage, parent, label, (first, second), copies, isomorphs))
        self.shown.append(cards)
        self.held.append(held)
        self.strengths.append(ranks)
        self.groups.append(group)
        if len(cards) < 5:
            for card, stands_for in self._deal(cards, group).items():
                self._add([*cards, card], number, stands_for, held, keeping(group, card))

    def _deal(self, cards: list[int], group: Integers) -> dict[int, int]:
        """Give the cards that follow a board here, and for how many each stands."""
        return distinct_cards(cards, group)

    def _weigh_hands(self) -> None:
        """Prepare `range_weights`, if they differ between boards."""

    def _weighted_pairs(self, board: int) -> Floats:
        weights = np.outer(self.range_weights(board, 0), self.range_weights(board, 1))
        return weights * apart(*self.held[board])

    def likelihood(self, board: int) -> float:
        """Give the odds of a board together with a pair of hands, over the two hands' weights.

        Each card is one of those that neither the board nor the two hands hold.
        """
        unseen = [48 - count for count in range(len(self.shown[0]), len(self.shown[board]))]
        return 1 / (self._total * float(np.prod(unseen)))

    def hands(self, board: int, player: int) -> Sequence[str]:
        return HAND_NAMES[self.held[board][player]].tolist()

    def odds(self, board: int) -> Floats:
        return self._weighted_pairs(board) * self.likelihood(board)

    def payoff(self, board: int, kind: int) -> Floats:
        net = np.sign(np.subtract.outer(*self.strengths[board])).astype(float)
        return net if kind else np.ones_like(net)

    def extremes(self, kind: int) -> tuple[float, float]:
        return -1.0 if kind else 1.0, 1.0

    def pairs(self, board: int) -> int:
        first, second = self.held[board]
        counts = [np.bincount(HANDS[hands].ravel(), minlength=52) for hands in (first, second)]
        return int(
            len(first) * len(second)
            - counts[0] @ counts[1]
            + np.count_nonzero(self.weights[1, first])
        )

    def _equity(self, board: int) -> Floats:
        return equities(self.shown[board], *self.held[board])

    def range_weights(self, board: int, player: int) -> Floats:
        return self.weights[player, self.held[board][player]]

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

    def showdown_lead(self, board: int, dtype: np.dtype[np.floating]) -> np.ndarray:
        """[hands, hands] how much more often player 0's hand wins a showdown than loses it."""
        shown = self.shown[board]
        lead = net_wins_on(runouts_of(shown), *self.held[board]) * apart(*self.held[board])
        return np.divide(lead, possible_runouts(shown), dtype=dtype)

    def missed_lead(self, board: int, exact: np.ndarray) -> np.ndarray:
        """[hands, hands] the part of a `showdown_lead` that the next boards here do not give."""
        return np.zeros_like(exact)

    def _matrices(
        self, dtype: np.dtype[np.floating], widths: Integers, early: bool
    ) -> tuple[np.ndarray, Integers, Integers]:
        """Lay the matrices of `Holdings` out, and note where each starts."""
        wanted = np.outer([early, self.drawn], list(map(bool, self.children)))  # [kinds, boards]
        heights = -(-self.sizes[:, ::-1] // ROWS_AT_ONCE) * ROWS_AT_ONCE
        cells = wanted[:, :, None] * heights * widths
        first = np.where(wanted[:, :, None], starts(cells), NO_MATRIX)
        matrices = aligned_zeros(cells.sum(), dtype)
        for board in np.flatnonzero(wanted.any(axis=0)).tolist():
            exact = self.showdown_lead(board, dtype)
            for kind in np.flatnonzero(wanted[:, board]).tolist():
                lead = self.missed_lead(board, exact) if kind else exact
                for player, (sign, own) in enumerate([(1, lead.T), (-1, lead)]):
                    rows = matrices[first[kind, board, player] :][: cells[kind, board, player]]
                    odds = sign * self.likelihood(board) * self.range_weights(board, player)
                    rows = rows.reshape(heights[board, player], -1)[: len(own), : own.shape[1]]
                    np.multiply(own, odds.astype(dtype), out=rows)
        return matrices, first[0], first[1]

    def terminals(
        self, dtype: np.dtype[np.floating], widths: Integers, early: bool = False
    ) -> Holdings:
        hands = np.concatenate([own for held in self.held for own in held])
        records = np.empty(len(hands), hand_type(dtype))
        records["high"], records["low"] = HANDS[hands].T
        records["weight"] = np.concatenate(
            [self.range_weights(board, p) for board in range(len(self.boards)) for p in (0, 1)]
        )
        records["strength"] = np.concatenate([own for both in self.strengths for own in both])
        records["same"] = np.concatenate(
            [_positions(h[1 - p])[h[p]] for h in self.held for p in (0, 1)]
        )
        weights = aligned_zeros(widths.sum(), dtype)
        weights[padded_places(self.sizes, widths)] = records["weight"]
        odds = np.array(list(map(self.likelihood, range(len(self.boards)))))
        return Holdings(records, weights, odds, *self._matrices(dtype, widths, early))


def ranges_on(board: list[int], ranges: Sequence[Floats]) -> Floats:
    """[players, 1326] two ranges without the hands that a board blocks, if they can still meet."""
    weights = np.array(ranges) * ~HOLDS[board].any(axis=0)
    first, second = map(np.flatnonzero, weights)
    if weights[0, first] @ apart(first, second) @ weights[1, second] < 1e-20:
        raise CounterplayError(
            "No hand of one range can be dealt together with a hand of the other."
        )
    return weights


def _positions(hands: Integers) -> Integers:
    """[1326] where each hand stands among `hands`; their number if it is not there."""
    positions = np.full(len(HANDS), len(hands))
    positions[hands] = np.arange(len(hands))
    return positions


def _first_isomorphs(hands: Integers, group: Integers) -> Integers:
    return _positions(hands)[HAND_IMAGES[group][:, hands]].min(axis=0)
