"""Choose the turns and rivers that stand for all in a quick solve of a flop.

Cards are alike if they do the same to the equities of the hands. The turns are clustered by that,
and so are each turn's rivers. One card then stands for each cluster.

With two seats the solve corrects equity exactly, but not the later bets that a hand wins where it
becomes nearly unbeatable. So the draw is *balanced*: the cards are chosen together, so that each
hand is that strong about as often on them as on all run-outs. The most typical card of each cluster
would not do, since that is nearly always the same blank. Three seats have no such correction, so
their draw also balances equity.
"""

import math
from typing import NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats, Integers, Singles
from counterplay.poker.cards.clustering import squared_distances, ward_clusters
from counterplay.poker.cards.equity import runout_equities
from counterplay.poker.cards.hand_ranks import HAND_MASKS, mask_of
from counterplay.poker.cards.notation import HAND_IMAGES, HAND_OF, HANDS
from counterplay.poker.cards.symmetry import distinct_cards, keeping

Draw = Integers  # [run-outs, 4] the turn, the turns that it stands for, the river, and its rivers

# Narrow ranges need more run-outs to be as true, and can afford them. Short stacks need fewer.
_HANDS, _RUNOUTS = (80, 160, 500, 950), (800, 400, 185, 80)
_RUNOUTS_PER_POT_BEHIND = 100
_FEWEST_FOR_THREE = 200
_TURNS_PER_RIVER = 8
_ROUNDS = 3  # of choosing each card again, given the others


class _AlikeCards(NamedTuple):
    """Cards of which one is to stand for all."""

    cards: Integers
    copies: int  # the cards that it stands for
    errors: Singles  # [cards, kinds of hand] what each choice adds to the error of the draw


def draw_runouts(flop: list[int], weights: Floats, group: Integers, depth: float) -> Draw:
    """Choose run-outs for some ranges with `depth` pots behind.

    `group` holds the renamings of suits that are merged.
    """
    affordable = float(np.interp(np.count_nonzero(weights), _HANDS, _RUNOUTS))
    fewest = min(_RUNOUTS) if len(weights) == 2 else _FEWEST_FOR_THREE
    runouts = max(min(affordable, _RUNOUTS_PER_POT_BEHIND * depth), fewest)
    effects = _Effects(flop, weights, group)
    turn_count = round(math.sqrt(runouts * _TURNS_PER_RIVER))
    clusters = effects.of_turns(distinct_cards(flop, group), turn_count)
    rivers_each = round(runouts / len(clusters))  # more, if suits leave few turns

    turns, error = _balanced(clusters, 0.0)
    # The rivers make up for what the turns have missed.
    before = []
    rivers = []
    for turn, cluster in zip(turns, clusters, strict=True):
        distinct = distinct_cards([*flop, turn], keeping(group, turn))
        own = effects.of_rivers(turn, cluster.copies, distinct, rivers_each)
        before += [(turn, cluster.copies)] * len(own)
        rivers += own
    cards, _ = _balanced(rivers, error)
    rows = zip(before, cards, rivers, strict=True)
    return np.array(sorted((*turn, card, river.copies) for turn, card, river in rows), np.int64)


def checked_draw(draw: np.ndarray) -> Draw:
    """Refuse a stored draw that is no table of cards and counts."""
    is_table = draw.dtype == np.int64 and draw.ndim == 2 and draw.shape[1] == 4 and len(draw)
    if not (is_table and ((draw >= 0) & (draw < 52)).all()):
        raise CounterplayError("The run-outs of this quick run are damaged.")
    return draw


def _balanced(clusters: list[_AlikeCards], error: Singles | float) -> tuple[list[int], Singles]:
    """Take from each cluster the card that keeps the error of all together least, and give that."""
    added = [np.zeros_like(cluster.errors[0]) for cluster in clusters]
    total = added[0] + error
    cards = [0] * len(clusters)
    for _ in range(_ROUNDS):
        for number, cluster in enumerate(clusters):
            totals = total - added[number] + cluster.errors
            best = np.einsum("ij,ij->i", totals, totals).argmin()
            cards[number] = int(cluster.cards[best])
            added[number] = cluster.errors[best]
            total = totals[best]
    return cards, total


def _equities(boards: Integers, hands: list[Integers], weights: Floats) -> Singles:
    """[boards, all players' hands] the share that each beats of the others' ranges, as one."""
    if len(hands) == 2:
        return runout_equities(boards, hands, weights)
    found = []
    for seat, own in enumerate(hands):
        others = sum(each / each.sum() for each in np.delete(weights, seat, axis=0))
        ranges = np.array([weights[seat], others])
        found.append(runout_equities(boards, [own, np.flatnonzero(others)], ranges)[:, : len(own)])
    return np.hstack(found)


class _Effects:
    """What each card does to all players' hands.

    Each figure is scaled by the root of the hand's share of its range, so that squares weigh by it.
    """

    def __init__(self, flop: list[int], weights: Floats, group: Integers) -> None:
        # Hands that differ only by merged suits share one value, and are one *kind*.
        kinds = HAND_IMAGES[group].min(axis=0)
        held = [np.flatnonzero(own) for own in weights]
        hands = [own[kinds[own].argsort(kind="stable")] for own in held]
        possible = np.flatnonzero(HAND_MASKS & mask_of(flop) == 0)  # as pairs of turn and river
        self._row_of = np.searchsorted(possible, HAND_OF)  # [turn, river]
        equity = _equities(HAND_MASKS[possible] | mask_of(flop), hands, weights)
        shares = [own[some] / own.sum() for own, some in zip(weights, hands, strict=True)]
        # Equity to the eighth power says how nearly unbeatable a hand is.
        strength = np.square(np.square(np.square(equity)))
        if len(hands) > 2:  # each hand counts again, for its equity against two
            strength = np.hstack([strength, np.square(equity)])
            equity = np.tile(np.square(equity), 2)
            hands *= 2
            shares *= 2

        kind = np.concatenate([n * len(HANDS) + kinds[own] for n, own in enumerate(hands)])
        _, self._kind_starts, self._kind_sizes = np.unique(kind, True, return_counts=True)
        self._roots = np.sqrt(np.concatenate(shares), dtype=np.float32)
        self._held = np.isfinite(equity)
        self._equity = np.nan_to_num(equity)
        self._strength = np.nan_to_num(strength)
        self._deck = np.delete(np.arange(52), flop)

    def _rows(self, turn: int) -> Integers:
        return self._row_of[turn, self._deck[self._deck != turn]]

    def _mean(self, figure: Singles, rows: Integers | slice) -> Singles:
        """[hands] over those of some run-outs that the hand does not block."""
        counts = self._held[rows].sum(axis=0, dtype=np.float32)
        return figure[rows].sum(axis=0) / np.maximum(counts, 1)

    def of_turns(self, distinct: dict[int, int], count: int) -> list[_AlikeCards]:
        """Cluster the turns, by the means over their rivers."""
        rows = [self._rows(turn) for turn in distinct]
        scale = np.array([self._held[own].any(axis=0) for own in rows]) * self._roots
        equity, strength = (
            scale * ([self._mean(figure, own) for own in rows] - self._mean(figure, slice(None)))
            for figure in (self._equity, self._strength)
        )
        rivers = len(self._deck) - 1
        return self._clusters(distinct, count, np.hstack([equity, strength]), rivers * strength)

    def of_rivers(
        self, turn: int, turn_copies: int, distinct: dict[int, int], count: int
    ) -> list[_AlikeCards]:
        """Cluster one turn's rivers."""
        rows = self._row_of[turn, list(distinct)]
        scale = self._held[rows] * self._roots
        equity, strength = (
            scale * (figure[rows] - self._mean(figure, self._rows(turn)))
            for figure in (self._equity, self._strength)
        )
        return self._clusters(distinct, count, equity, turn_copies * strength)

    def _clusters(
        self, distinct: dict[int, int], count: int, points: Singles, strength: Singles
    ) -> list[_AlikeCards]:
        """Group cards by their `points`. The errors are those in the sum of their `strength`."""
        cards = np.array(list(distinct))
        copies = np.array(list(distinct.values()), np.float32)
        by_kind = np.add.reduceat(strength, self._kind_starts, axis=1)
        by_kind /= np.sqrt(self._kind_sizes, dtype=np.float32)
        cluster_of = ward_clusters(squared_distances(points), copies, count)
        found = []
        for members in (cluster_of == number for number in np.unique(cluster_of)):
            size = copies[members].sum()
            true_sum = np.einsum("i,ij->j", copies[members], by_kind[members])
            found.append(_AlikeCards(cards[members], int(size), size * by_kind[members] - true_sum))
        return found
