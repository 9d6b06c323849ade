"""One round of pricing a table's flops with real cards: which to solve, and what each then says.

A flop is solved as `resolve --quick` would, but with the classes at each range's edge in it at a
small weight, since those are the ones whose move the price decides.
"""

import heapq
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats, Singles
from counterplay.jit.random import GOLDEN
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.cards.notation import (
    CARD_IMAGES,
    CLASS_NAMES,
    CLASS_OF,
    CLASS_RANKS,
    HOLDS,
    name_cards,
)
from counterplay.poker.cards.symmetry import cards_of, distinct_boards
from counterplay.poker.later_spot import later_spot
from counterplay.poker.sampled.lanes.lane_cards import LaneCards
from counterplay.poker.sampled.lanes.lane_tables import NO_OFFSETS
from counterplay.poker.sampled.lanes.seat_tree import TreePlace
from counterplay.poker.sampled.real_flops.prices import Prices
from counterplay.poker.sampled.real_flops.solved_flops import SolvedFlops
from counterplay.poker.sampled.sampled_solution import SampledSolution
from counterplay.poker.sampled.seated_form import SeatedForm
from counterplay.poker.table.key_values import catching_remarks
from counterplay.poker.table.side_pots import paid_by

_ROUND_SIZES = 30, 50, 80, 120, 160  # flops; the last repeats
_MOST_AT_ONCE = 40  # of one line in one round
_MOST_OF_A_LINE = 240
_RAREST = 1e-3  # as a share of all flops that are seen
_SETTLED = 0.01  # of the pot: the offsets' move in a round, as a root mean square
_EDGE_WEIGHT = 0.02
_LEFT_BY_A_FLOP = 0.78  # of the pairs of hands, in the mean
_BUCKET_DEALS = 3000  # their noise is then a fifth of that between flops


class FlopToSolve(NamedTuple):
    """One flop of a line."""

    line: int
    number: int  # among the line's flops
    cards: list[int]


class _LineNow(NamedTuple):
    text: str
    place: TreePlace
    ranges: Floats  # [2, 1326] out of position and in, with their edges
    spec: dict[str, Any]


class FlopRound:
    """All follows from the average strategy and the earlier rounds, so a round can resume."""

    def __init__(self, form: SeatedForm, solution: SampledSolution) -> None:
        self._form = form
        self._solution = solution
        self._prices = form.prices
        lines = self._prices.lines
        odds = lines.odds(lines.move_odds(solution.tables.guide))
        self._shares = odds / (odds.sum() or 1)
        self._line = cache(self._line_now)

    def flops(self) -> list[FlopToSolve]:
        """List the flops still to solve. Each is the one that takes most off the mean error."""
        prices = self._prices
        solved = self._form.real_flops
        stakes = self._shares * prices.lines.pots
        before = np.bincount(solved.lines[: solved.in_force], minlength=len(stakes))

        def use_of_another(line: int, more: int) -> float:
            worth = prices.counts[line] + prices.flops_worth.min() + more
            return stakes[line] * (worth**-0.5 - (worth + 1) ** -0.5)

        eligible = np.flatnonzero(prices.lines.are_heads_up & (self._shares >= _RAREST)).tolist()
        waiting = sorted((-use_of_another(line, 0), line, 0) for line in eligible)
        wanted: list[tuple[int, int]] = []
        while waiting and len(wanted) < _ROUND_SIZES[min(solved.rounds, len(_ROUND_SIZES) - 1)]:
            _, line, more = heapq.heappop(waiting)
            if more < _MOST_AT_ONCE and before[line] + more < _MOST_OF_A_LINE:
                wanted.append((line, int(before[line]) + more))
                heapq.heappush(waiting, (-use_of_another(line, more + 1), line, more + 1))
        done = set(zip(solved.lines.tolist(), solved.numbers.tolist(), strict=True))
        return [FlopToSolve(*each, self._cards(*each)) for each in wanted if each not in done]

    def _cards(self, line: int, number: int) -> list[int]:
        """Steps of the golden ratio spread any number of flops evenly over the textures."""
        flops, ends = _flops_by_texture()
        step = int(GOLDEN) / 2**64
        cards = flops[ends.searchsorted((line * 2**0.5 + number * step) % 1, "right")]
        renaming = 0 if self._form.game.cards.by_class else number * 7 % len(CARD_IMAGES)
        return sorted(CARD_IMAGES[renaming, cards].tolist(), reverse=True)

    def _line_now(self, line: int) -> _LineNow:
        form = self._form
        tree = form.game.tree
        edge = self._prices.lines.edges[line]
        decision = form.tree_lines.to(
            int(np.argmax(tree.unfolded == tree.first_shapes[tree.source[edge]]))
        )
        node = form.tree_lines.after(decision, int(tree.actions[edge]))
        hand = form.table.read(" ".join(node.words[:-1]))
        seats = self._prices.lines.seats[line]
        arriving = self._solution.ranges(hand).supposed
        ranges = np.array(
            [with_its_edge(arriving[seat], form.table.ranges[seat]) for seat in seats]
        )
        named = {form.table.names[s]: own.tolist() for s, own in zip(seats, ranges, strict=True)}
        with catching_remarks():
            spec = later_spot(self._solution, hand, {"ranges": named}).spec
        return _LineNow(hand.text, node.place, ranges, spec)

    def line_of(self, flop: FlopToSolve) -> str:
        """Give the moves that lead to a flop."""
        return self._line(flop.line).text

    def spot_of(self, flop: FlopToSolve) -> dict[str, Any]:
        """Give the keys of the spot to solve."""
        return self._line(flop.line).spec | {"board": name_cards(flop.cards)}

    def gaps(self, flop: FlopToSolve, real: Floats) -> tuple[Singles, Singles]:
        """Compare the [2, 1326] `real` values of a flop's spot with the buckets', by class.

        Give the gaps and their weights, as `SolvedFlops` has them. A hand without a value is NaN.
        """
        game = self._form.game
        lines = self._prices.lines
        line = self._line(flop.line)
        live = line.ranges * ~HOLDS[flop.cards].any(axis=0)
        gaps, weights = np.zeros((2, 2, len(CLASS_NAMES)), np.float32)
        if not np.isfinite(real).any():
            return gaps, weights
        pot = lines.pots[flop.line] * game.terms.chip * game.terms.chip_worth
        for role, by_buckets in enumerate(self._by_buckets(flop, live)):
            seat = lines.seats[flop.line, role]
            paid = 0 if game.terms.in_prizes else paid_by(game.tree.rules, line.place.state, seat)
            gap = (real[role] - paid * game.terms.chip - by_buckets) / pot
            # How likely the flop is, given the hand and the other range, over its usual odds.
            room, usual = (unblocked_weight(each[1 - role]) for each in (live, line.ranges))
            met = live[role] * room / np.maximum(usual, 1e-30) * np.isfinite(gap) / _LEFT_BY_A_FLOP
            total = np.bincount(CLASS_OF, met)
            gaps[role] = np.bincount(CLASS_OF, met * np.nan_to_num(gap)) / np.maximum(total, 1e-30)
            weights[role] = total / np.maximum(np.bincount(CLASS_OF, line.ranges[role]), 1e-30)
        return gaps, weights

    def _by_buckets(self, flop: FlopToSolve, live: Floats) -> Floats:
        """[2, 1326] sample the values on a flop. As in its spot, folded seats hold any cards."""
        game = self._form.game
        seats = self._prices.lines.seats[flop.line]
        ranges = np.tile(~HOLDS[flop.cards].any(axis=0), (game.tree.seats, 1)).astype(float)
        ranges[seats] = live
        cards = LaneCards(flop.cards, ranges)
        tables = self._solution.tables._replace(offsets=NO_OFFSETS)
        walk = game.new_walk(tables, game.dealer(False, cards))
        values = np.full(live.shape, np.nan)
        for role, seat in enumerate(seats.tolist()):
            place = self._line(flop.line).place
            (sums,), dealt = game.sum_values(walk, seat, [place], flop.number, range(_BUCKET_DEALS))
            means = sums / np.where(dealt > 0, dealt, np.nan) * game.terms.pot_worth
            values[role, cards.hands[seat]] = means[: cards.counts[seat]] + game.terms.usual[seat]
        return values

    def finished(self, solved: SolvedFlops, iterations: int) -> SolvedFlops:
        """Put the round's flops in force, and judge by how far they move the offsets."""
        after = solved._replace(
            in_force=len(solved.lines), rounds=solved.rounds + 1, since=iterations
        )
        lines = np.flatnonzero(self._prices.lines.are_heads_up & (self._shares >= _RAREST))
        old = self._prices.of_lines(lines)
        new = Prices(self._form.game, self._prices.lines, after).of_lines(lines)
        met = solved.weights.sum(axis=0) * np.bincount(CLASS_OF)
        moves = (np.square(new - old) * met).sum(axis=(1, 2)) / (met.sum() or 1)
        moved = np.sqrt(moves @ self._shares[lines] / (self._shares[lines].sum() or 1))
        return after._replace(is_settled=bool(moved < _SETTLED) or after.rounds > len(_ROUND_SIZES))


def with_its_edge(arriving: Floats, dealt: Floats) -> Floats:
    """[1326] give the classes next to a range a small weight, and drop the traces of all others."""
    weights = arriving / arriving.max()
    within = np.bincount(CLASS_OF, weights) / np.bincount(CLASS_OF) >= _EDGE_WEIGHT
    near = (within @ _neighbours())[CLASS_OF]
    return np.where(
        near & (dealt > 0), np.maximum(weights, _EDGE_WEIGHT), weights * (weights >= _EDGE_WEIGHT)
    )


@cache
def _neighbours() -> np.ndarray:
    """[classes, classes] those of one kind with near ranks. Kinds of few hands reach further."""
    kinds = np.array([name[2:] for name in CLASS_NAMES])
    reach = np.select([kinds == "", kinds == "s"], [8, 2], 1)
    steps = np.abs(CLASS_RANKS[:, None] - CLASS_RANKS).sum(axis=2)
    return (kinds[:, None] == kinds) & (steps <= reach)


@cache
def _flops_by_texture() -> tuple[np.ndarray, Floats]:
    """List the distinct flops by their pairs, suits and ranks, and the share of all up to each."""
    masks, copies = distinct_boards(3)
    flops = np.array([cards_of(mask) for mask in masks])
    ranks, suits = flops >> 2, np.sort(flops & 3)
    kinds = [np.count_nonzero(np.diff(each), axis=1) for each in (suits, ranks)]
    order = np.lexsort((*ranks.T[::-1], *kinds))
    return flops[order], copies[order].cumsum() / copies.sum()
