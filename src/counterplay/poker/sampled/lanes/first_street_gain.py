"""What a seat could gain by changing only its own play on the first street.

Walks of the average strategy gather each seat's regrets there, in two halves of the deals. A best
reply that is chosen and scored on all deals profits from their noise, and so gains too much in
expectation. One that is chosen on one half and scored on the other gains too little.

Later streets are held fixed, so this is exploitability only if there is no later betting.
"""

from functools import partial

import numpy as np

from counterplay import progress
from counterplay.jit.kernels import Floats, Integers, Records, Singles, inline, kernel
from counterplay.jit.threads import ThreadPool
from counterplay.jit.vector import Vector, if_positive, load, maximum, splat_like, store
from counterplay.model.evaluator import Evaluation
from counterplay.poker.sampled.lanes.lane_cards import VECTOR
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.sampled.lanes.lane_tables import (
    NO_TABLE,
    LaneTables,
    inverse_totals,
    weights_at,
)

_BATCHES = 8  # in each half; their spread gives the intervals
T_95 = {8: 2.365, 16: 2.131}  # Student's t, by the number of batches
_WALKS_AT_ONCE = 8192  # between two looks at Ctrl-C


def estimate_gains(
    game: LaneGame, playing: LaneTables, deals: int, seed: int, pool: ThreadPool
) -> Evaluation:
    """Estimate values and gains from about so many deals for each seat. Threads change nothing."""
    batch = -(-deals // (2 * _BATCHES))
    tables = playing._replace(regrets=NO_TABLE, sums=NO_TABLE, baselines=game.new_baselines())
    tally = _RegretTally(game, tables, batch, seed, pool)
    first, second = np.zeros((2, game.first_slots), np.float32)
    for _ in range(_BATCHES):
        tally.add_batch(first)
    reply = tally.best_reply(first)
    running = [np.zeros(game.tree.seats)]
    for _ in range(_BATCHES):
        tally.add_batch(second)
        running.append(tally.score(reply, second))

    low = running[-1] + tally.score(tally.best_reply(second, reply), first)
    first += second
    high = tally.score(tally.best_reply(first, reply), first)

    terms = game.terms
    weights = np.array(tally.weights)  # [batches, seats]
    per_weight = terms.pot_worth / weights.sum(axis=0)
    low *= per_weight
    high = np.maximum(high * per_weight, 0)
    values = np.array(tally.values)
    noise = _half_width((np.diff(running, axis=0) / weights[_BATCHES:]).sum(axis=1))
    margin = noise * terms.pot_worth
    interval = float(max(low.sum() - margin, 0)), float(high.sum() + margin)
    return Evaluation(
        values=tuple((terms.usual + values.sum(axis=0) * per_weight).tolist()),
        gains=None if game.bets_later else tuple(high.tolist()),
        values_ci95=tuple((_half_width(values / weights) * terms.pot_worth).tolist()),
        first_street_gains=tuple(zip(low.tolist(), high.tolist(), strict=True)),
        nash_conv_interval=None if game.bets_later else interval,
        deals=2 * _BATCHES * batch,
    )


def _half_width(means: Floats) -> Floats:
    """Give the 95% margin of the mean of some batches' means."""
    return T_95[len(means)] * means.std(axis=0, ddof=1) / np.sqrt(len(means))


class _RegretTally:
    """Gathers regrets in batches. A seat adds only to its own rows, so threads take whole seats."""

    def __init__(
        self, game: LaneGame, tables: LaneTables, batch: int, seed: int, pool: ThreadPool
    ) -> None:
        self._game = game
        self._tables = tables
        self._batch = batch
        self._seed = seed
        self._pool = pool
        # Where the result is to be true exploitability, all-ins see real boards.
        dealers = [game.dealer(game.bets_later) for _ in range(min(pool.size, game.tree.seats))]
        self._walks = [game.new_walk(tables, dealer) for dealer in dealers]
        self.values: list[Floats] = []  # [batches][seats]
        self.weights: list[Floats] = []

    def add_batch(self, regrets: Singles) -> None:
        """Add the regrets of the next deals."""
        seats = self._game.tree.seats
        start = len(self.values) * self._batch
        self.values.append(np.zeros(seats))
        self.weights.append(np.zeros(seats))
        deals = range(start, start + self._batch)
        at_once = _WALKS_AT_ONCE // seats
        for done in range(0, self._batch, at_once):
            if progress.overdue():
                raise progress.StoppedError
            progress.report(f"Measuring: {(start + done) / (2 * _BATCHES * self._batch):.0%}")
            some = deals[done : done + at_once]
            self._pool.run([partial(self._walk, n, regrets, some) for n in range(len(self._walks))])

    def _walk(self, thread: int, regrets: Singles, deals: range) -> None:
        game = self._game
        walk = self._walks[thread]._replace(tables=self._tables._replace(regrets=regrets))
        for seat in range(thread, game.tree.seats, len(self._walks)):
            values, weights = game.sum_values(walk, seat, [game.tree.root], self._seed, deals)
            self.values[-1][seat] += values.sum()
            self.weights[-1][seat] += weights.sum()

    def best_reply(self, regrets: Singles, room: Singles | None = None) -> Singles:
        """Give how each seat's best reply to some regrets gets to each action."""
        reply = np.empty_like(regrets) if room is None else room
        reply[:] = regrets
        tree = self._game.tree
        shape = tree.first_shapes, tree.previous, self._game.cards.width
        _choose_best(*shape, self._tables, reply)
        multiply_down(*shape, reply)
        return reply

    def score(self, reply: Singles, regrets: Singles) -> Floats:
        """[seats] a reply gains the regrets of the actions that it takes."""
        tree = self._game.tree
        rows = (table.reshape(len(tree.source), -1) for table in (reply, regrets))
        seats = tree.first_shapes["seat"][tree.source]
        return np.bincount(seats, np.einsum("ij,ij->i", *rows), tree.seats).astype(float)


@kernel
def _choose_best(
    shapes: Records, previous: Integers, width: int, tables: LaneTables, gains: Singles
) -> None:
    """Fold regrets up each seat's decisions, and leave the best reply's strategy in their place.

    Where nothing is gained, or a lock fixes the play, the reply is the strategy itself.
    """
    zero = splat_like(0, gains)
    one = splat_like(1, gains)
    for decision in range(len(shapes) - 1, -1, -1):
        actions = shapes[decision].actions
        for at in range(0, width, VECTOR):
            start = shapes[decision].first * width + at
            slots = range(start, start + actions * width, width)
            inverse = inverse_totals(tables, start, actions, width)
            kept = zero
            for slot in slots:
                kept += weights_at(tables, slot) * inverse * load(gains, slot)
            best = kept
            for slot in slots:
                best = maximum(best, _if_free(tables, slot, load(gains, slot), kept))
            if previous[decision] >= 0:
                above = previous[decision] * width + at
                store(gains, above, load(gains, above) + best)

            left = one  # so that of equal actions only the first is taken
            for slot in slots:
                taken = if_positive(
                    best - load(gains, slot), zero, _if_free(tables, slot, left, zero)
                )
                left = left - taken
                as_before = weights_at(tables, slot) * inverse
                store(gains, slot, if_positive(best - kept, taken, as_before))


@inline
def _if_free(tables: LaneTables, slot: int, then: Vector, otherwise: Vector) -> Vector:
    return if_positive(load(tables.locked, slot), otherwise, then) if len(tables.locked) else then


@kernel
def multiply_down(shapes: Records, previous: Integers, width: int, reply: Singles) -> None:
    """Turn each first-street action's probability into that of all own moves up to and with it."""
    for decision in range(len(shapes)):
        shape = shapes[decision]
        if previous[decision] < 0:
            continue
        for row in range(shape.first, shape.first + shape.actions):
            for at in range(0, width, VECTOR):
                reach = load(reply, previous[decision] * width + at)
                store(reply, row * width + at, reach * load(reply, row * width + at))
