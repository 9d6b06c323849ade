"""Full traversal with plain tables, on any form whose evaluator gives the values.

It serves graphs, where the walk is nearly all of the work; abstractions, trembles and locks that
only forbid; and the minimisers that need more than one information set's regrets.
"""

import numpy as np

from counterplay.engines.algorithms import rule_of
from counterplay.engines.engine import Memory
from counterplay.engines.full_traversal import FullTraversal
from counterplay.engines.own_minimisers import GROUP, address_of_rule, apply_rule, failure_of
from counterplay.engines.passed_values import pass_up
from counterplay.engines.task import Task
from counterplay.jit.kernels import Floats, Integers, kernel
from counterplay.model.evaluator import Evaluation, Evaluator
from counterplay.model.form import Form
from counterplay.model.infosets import Infosets
from counterplay.model.ledger import Ledger, restore_ledger, store_ledger
from counterplay.model.minimiser import (
    Coefficients,
    freshened,
    guide_of,
    in_numpy,
    matched,
    next_regret,
    next_sum,
)
from counterplay.model.storage import Arrays, State, stored
from counterplay.model.treeplex import Treeplex

_TABLES = ("regrets", "sums", "current", "states")


class EvaluatorTraversal(FullTraversal):
    """A traversal whose walks are those of the form's evaluator, which Ctrl-C can cut short."""

    def advance(self, iterations: int, nodes: int) -> None:
        """One at a time, so that a walk given up at Ctrl-C leaves the count true."""
        while self.iterations < iterations and self.nodes < nodes:
            super().advance(self.iterations + 1, nodes)


class TabularTraversal(EvaluatorTraversal):
    """Applies the update in NumPy, to the values that the form's evaluator gives."""

    tracks_regret = True
    forbids = True

    @classmethod
    def build(cls, task: Task[Form]) -> "TabularTraversal":
        return cls(task)

    @classmethod
    def memory(cls, task: Task[Form]) -> Memory:
        table = 8 * task.form.infosets.size
        rule = rule_of(task.algorithm)
        own = rule.state if rule else 0
        return Memory((3 + own) * table, (15 + 2 * own + task.settings.threads) * table)

    def __init__(self, task: Task[Form]) -> None:
        super().__init__(task.update, task.form.whole)
        self._task = task
        self._rule = rule_of(task.algorithm)
        infosets = task.form.infosets
        self._plex = Treeplex.of(task.game)
        self.locks = task.locks(infosets)
        self._owner = infosets.spread(infosets.owner.astype(np.int8))
        self._is_free = np.ones(len(infosets), bool)
        if self.locks is not None:
            self._is_free[self.locks.infosets] = False
        start = self._with_locks(infosets.uniform().astype(float))
        self._at_random = start.copy() if task.settings.tremble else None
        states = np.zeros(infosets.size * (self._rule.state if self._rule else 0))
        self._tables = np.zeros(infosets.size), np.zeros(infosets.size), start, states
        cells = infosets.size * task.settings.track_regret
        players = infosets.players * task.settings.track_regret
        self._ledger = Ledger(*np.zeros((2, cells)), *np.zeros((2, players)))
        if self._rule is not None:
            self._groups = np.ones(len(infosets), GROUP)
            self._groups["first"] = infosets.first[:-1]
            self._groups["count"] = infosets.widths
            address_of_rule(self._rule)  # compile now, so that it counts as set-up

    @property
    def table_bytes(self) -> int:
        return sum(table.nbytes for table in self._tables)

    @property
    def measure_cost(self) -> int:
        return self._nodes_each // 2

    def _iterate(self, coefficients: np.ndarray) -> None:
        ((positive, negative, average, optimism, fresh),) = coefficients.tolist()
        infosets = self.infosets()
        settings = self._task.settings
        evaluator = self._task.form.evaluator
        regrets, sums, strategy, states = (table.copy() for table in self._tables)
        ledger = self._ledger
        turns = [1 << player for player in range(infosets.players)]
        for players in turns if settings.alternating else [sum(turns)]:
            own = (self._owner == players.bit_length() - 1) | (not settings.alternating)
            played = self._trembling(strategy)
            values = evaluator.on(settings.threads).values_for(played, players)
            worth = infosets.total(strategy * values)
            if settings.track_regret:
                moving = players >> np.arange(infosets.players) & 1
                payoffs = moving * evaluator.on(settings.threads).evaluate(strategy).values
                own_worth = worth * own[infosets.first[:-1]]
                ledger = self._noted(ledger, values * own, own_worth, payoffs)
            learns = own[infosets.first[:-1]] & self._is_free
            if self.locks is not None and fresh:  # regret matching alone does not keep to these
                learns[infosets.first.searchsorted(self.locks.forbidden, "right") - 1] = False
            if fresh:
                tables = strategy, regrets, values, worth
                _freshen(infosets.first, self._plex.parent, learns, *tables, coefficients[0])
            instant = self._pooled(values - infosets.spread(worth))
            reach = self._pooled(self._plex.plan(played)[:-1])
            sums[own] = in_numpy(next_sum)(sums[own], reach[own], average)
            regrets[own] = in_numpy(next_regret)(regrets[own], instant[own], positive, negative)
            if self._rule is None:
                following = infosets.normalise(in_numpy(guide_of)(regrets, instant, optimism))
            else:
                moving = learns if self._rule.passes_values else own[infosets.first[:-1]]
                following = self._by_rule(instant, states, strategy, moving)
            strategy[own] = self._with_locks(following)[own]
        self._tables = (regrets, sums, strategy, states)
        self._ledger = ledger

    def _trembling(self, strategy: Floats) -> Floats:
        tremble = self._task.settings.tremble
        at_random = self._at_random
        return strategy if at_random is None else (1 - tremble) * strategy + tremble * at_random

    def average(self) -> Floats:
        """Without the trembles, which are only there to be learnt from."""
        average = super().average()
        if self._at_random is None or not self.iterations:
            return average
        meant = average - self._task.settings.tremble * self._at_random
        return self._with_locks(self.infosets().normalise(meant))

    def _noted(self, ledger: Ledger, values: Floats, worth: Floats, payoffs: Floats) -> Ledger:
        """A sequence's own payment is its value, less that of the decisions after it."""
        plex = self._plex
        later = np.bincount(plex.parent + 1, worth, len(values) + 1)[1:]
        return Ledger(
            ledger.regrets + values - plex.infosets.spread(worth),
            ledger.payments + values - later,
            ledger.earned + plex.by_player(worth * (plex.parent < 0)),
            ledger.payoffs + payoffs,
        )

    def ledger(self) -> Ledger | None:
        return self._ledger if self._task.settings.track_regret else None

    def _pooled(self, table: Floats) -> Floats:
        shared = self._task.abstraction
        return table if shared is None else np.bincount(shared, table)[shared].astype(float)

    def _by_rule(
        self, instant: Floats, states: Floats, strategy: Floats, moving: np.ndarray
    ) -> Floats:
        rule = self._rule
        infosets = self.infosets()
        following = strategy.copy()
        assert rule is not None
        others = np.ones(infosets.size)
        if rule.conditional:
            reach = self._task.form.evaluator.others_reach(self._trembling(strategy))
            others = self._pooled(infosets.spread(reach))
        moving = moving & (infosets.widths > 1)
        address = address_of_rule(rule)
        t = self.iterations + 1.0
        if rule.passes_values:
            steady = 1 - self._task.settings.tremble
            order = self._groups, self._plex.parent, moving
            failure = pass_up(address, *order, instant, others, states, following, steady, t)
        else:
            instant = np.divide(instant, others, out=np.zeros_like(instant), where=others > 0)
            groups = self._groups[moving]
            failure = apply_rule(address, groups, instant, states, following, infosets.size, 1, t)
        if failure:
            raise failure_of(rule, failure, int(t), infosets)
        return following

    def evaluate(self, evaluator: Evaluator) -> Evaluation:
        return evaluator.on(self._task.settings.threads).evaluate(self.average(), self.locks)

    def infosets(self) -> Infosets:
        return self._plex.infosets

    def sums(self, cells: Integers | None = None) -> Floats:
        return self._tables[1].copy() if cells is None else self._tables[1][cells]

    def _regrets(self) -> Floats:
        return self._tables[0].copy()

    def _current(self) -> Floats:
        return self._tables[2].copy()

    def start_from(self, regrets: Floats, sums: Floats) -> None:
        regrets = self._pooled(regrets)
        sums = self._pooled(sums)
        self._tables = (
            regrets,
            sums,
            self._with_locks(self.infosets().normalise(regrets)),
            self._tables[3],
        )

    def begin_with(self, strategy: Floats) -> None:
        self._tables[2][:] = self._with_locks(self.infosets().normalise(self._pooled(strategy)))

    def state(self) -> Arrays:
        return dict(zip(_TABLES, self._tables, strict=True)) | store_ledger(self._ledger)

    def restore(self, state: State) -> None:
        for name, table in zip(_TABLES, self._tables, strict=True):
            least = 0 if name in ("sums", "current") else -np.inf
            table[:] = stored(state, name, table.shape, least=least)
        self._ledger = restore_ledger(state, len(self._ledger.regrets), len(self._ledger.earned))


@kernel
def _freshen(
    first: Integers,
    parent: Integers,
    learns: np.ndarray,
    strategy: Floats,
    regrets: Floats,
    values: Floats,
    worth: Floats,
    coefficients: Coefficients,
) -> None:
    """Add to `values` and `worth` what fresh values pass up from each player's later decisions."""
    for infoset in range(len(parent) - 1, -1, -1):
        cells = range(first[infoset], first[infoset + 1])
        played = 0.0
        for cell in cells:
            played += strategy[cell] * values[cell]

        total = 0.0
        weighted = 0.0
        plain = 0.0
        for cell in cells:
            instant = values[cell] - played
            regret = next_regret(
                regrets[cell], instant, coefficients.positive, coefficients.negative
            )
            weight = max(guide_of(regret, instant, coefficients.optimism), 0.0)
            total += weight
            weighted += weight * values[cell]
            plain += values[cell]
        following = matched(weighted, total, plain / len(cells))

        passed_up = freshened(played, following, coefficients.fresh) if learns[infoset] else played
        if parent[infoset] >= 0:
            values[parent[infoset]] += passed_up - worth[infoset]
        worth[infoset] = played
