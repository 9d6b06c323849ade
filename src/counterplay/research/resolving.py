"""Solve part of a game again (Burch, Johanson and Bowling, 2014)."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.formats.loading import GameLike
from counterplay.forms.listed.builder import MAX_HISTORIES, TreeBuilder
from counterplay.forms.listed.listed_form import ListedForm, as_listed
from counterplay.forms.listed.tree import TERMINAL, Tree
from counterplay.jit.kernels import Floats, Integers
from counterplay.model.evaluator import best_actions
from counterplay.model.game import Game, unmerged
from counterplay.model.locks import Locks
from counterplay.model.names import CHANCE, GivenNames
from counterplay.model.rows import (
    Layers,
    PartialProfile,
    check_player,
    check_rows,
    layers_of,
    named_rows,
    profile_of,
)
from counterplay.model.treeplex import Treeplex
from counterplay.runs.solver import solve
from counterplay.runs.strategy_sources import StrategyLike, read_profile, read_strategy
from counterplay.strategies.stepping import Node, child_at, root
from counterplay.strategies.strategy import Strategy, carried, locks_of
from counterplay.text import shorten

_OF_A_WHOLE_RUN = ("save", "checkpoint_seconds", "initial", "abstraction", "track_regret")


def resolve(
    game: GameLike,
    strategy: StrategyLike,
    *,
    at: Callable[[Node], object],
    safe: bool = True,
    player: int | None = None,
    lock: StrategyLike = None,
    **solving: Any,
) -> Strategy:
    """Give `strategy`, solved again from each first node of a play where `at` is true.

    Safely, the opponent may keep their old best-response value instead of entering, so
    exploitability rises by no more than twice that of the new solve. Unsafely, both are taken to
    arrive as before. `player` changes only that player's part. The strategy's own locks stay, with
    `lock` on top of them. The algorithm and limits in `solving` go to `solve`.
    """
    for name in _OF_A_WHOLE_RUN:
        if solving.get(name):
            raise CounterplayError(
                f"resolve takes no {name}: it solves parts of a game, and returns a strategy and "
                "no run. Export that strategy, or pass it to solve as `initial`."
            )
    given = read_strategy(game, strategy)
    if given.game.players != 2 or not given.game.form.facts.constant_sum:
        raise CounterplayError("Re-solving is for two players with a constant sum.")
    players = [0, 1] if player is None else [check_player(player, 2)]
    listed = as_listed(given.game)
    infosets = listed.form.infosets
    locked_rows = _locked_rows(given, lock)
    locks = check_rows(infosets, locked_rows)
    old = locks.applied_to(carried(given, listed).probabilities.astype(float))
    subgame = _Subgame(listed, root(given.game), at, locks)

    new = old.copy()
    owner = infosets.spread(infosets.owner)
    for solved in [[each] for each in players] if safe else [players]:
        part = subgame.guarded(old, solved[0]) if safe else subgame.entered(old)
        if part is not None:
            own = (part.cells >= 0) & np.isin(owner[part.cells], solved)
            new[part.cells[own]] = _solve_part(listed, part, locks, solving)[own]

    found = carried(Strategy(listed, infosets, new), given.game)
    kept = found.game.form.placed(found.infosets, locked_rows) if len(locks.cells) else None
    return Strategy(found.game, found.infosets, found.probabilities, kept)


def _locked_rows(given: Strategy, lock: StrategyLike) -> PartialProfile:
    """Spell out the old locks and the new, with one row for each information set."""
    game = unmerged(given.game)
    infosets = game.form.infosets
    earlier = profile_of(named_rows(given.infosets, locks_of(given)))
    later = () if lock is None else layers_of(read_profile(game, lock))
    locks = game.form.placed(infosets, Layers([*earlier, *later]))
    if len(locks.free):
        raise CounterplayError(
            "resolve cannot keep a lock that only forbids actions. For a spot, use solve_from."
        )
    return profile_of(named_rows(infosets, locks._replace(shorthand=())))


def _solve_part(whole: Game, part: "_Part", locks: Locks, solving: dict[str, Any]) -> Floats:
    infosets = part.tree.infosets
    fixed = dict(zip(locks.cells.tolist(), locks.probabilities.tolist(), strict=True))
    rows: dict[int, dict[str, list[float]]] = {0: {}, 1: {}}
    for infoset in np.flatnonzero(np.isin(part.cells[infosets.first[:-1]], locks.cells)).tolist():
        row = [fixed[cell] for cell in part.cells[infosets.cells(infoset)].tolist()]
        rows[infosets.player(infoset)][infosets.name(infoset)] = row

    small = Game(whole.name, ListedForm(whole.name, part.tree), whole.traits)
    result = solve(small, lock=rows, **solving)
    if result.stopped_by == "interrupt":
        raise KeyboardInterrupt
    if not result.converged:
        message = (
            f"The new solve stopped at exploitability {result.exploitability:.3g}, short of its "
            f"target of {result.target:.3g}. The strategy may have become that much worse."
        )
        warnings.warn(message, CounterplayWarning, stacklevel=3)
    return result.strategy.probabilities


class _Part(NamedTuple):
    """A smaller game that stands for the subgame. Its payoffs keep their weight in the whole."""

    tree: Tree
    cells: Integers  # [its cells] the whole game's; -1 at a choice whether to enter


class _Subgame:
    def __init__(self, game: Game, start: Node, at: Callable[[Node], object], locks: Locks) -> None:
        self._locks = locks
        self.game = game
        self.tree = (tree := game.form.as_tree())
        unmet = np.cumsum(tree.width - 1)  # a subtree ends where this first falls below its start
        self.spans: list[range] = []
        pending = [start]
        node = 0
        while pending:
            if (here := pending.pop()).payoffs is None and at(here):
                level = unmet[node] - tree.width[node]
                reach = 64
                while not (ends := np.flatnonzero(unmet[node : node + reach] == level)).size:
                    reach *= 4
                self.spans.append(range(node, node := node + int(ends[0]) + 1))
            else:
                pending += [child_at(here, choice) for choice in reversed(range(len(here.options)))]
                node += 1
        if not self.spans:
            raise CounterplayError("`at` is true at no node, so there is nothing to solve again.")
        self.roots = np.array([span.start for span in self.spans])
        self.under = np.full(tree.histories, -1)  # [nodes] the root above each
        for number, span in enumerate(self.spans):
            self.under[span.start : span.stop] = number
        inside = self.under >= 0
        deciding = tree.actor >= 0
        if not (inside & deciding).any():
            raise CounterplayError(
                "Nobody acts where `at` is true, or later. There is nothing to solve."
            )
        if (
            cut := np.intersect1d(tree.entry[inside & deciding], tree.entry[~inside & deciding])
        ).size:
            raise CounterplayError(
                f"`at` cuts the information set {shorten(tree.infosets.name(cut[0]))!r} in two. It "
                "must depend only on what both players know."
            )

    def entered(self, strategy: Floats) -> _Part | None:
        return self._build(self.tree.reach(strategy)[self.roots], None)

    def guarded(self, strategy: Floats, player: int) -> _Part | None:
        tree = self.tree
        infosets = self.tree.infosets
        theirs = infosets.spread(infosets.owner != player)
        weights = tree.reach(np.where(theirs, 1.0, strategy))[self.roots]
        # Roots that lead to one information set of the opponent get one choice between them.
        nodes = np.flatnonzero((self.under >= 0) & (tree.actor == 1 - player))
        count = len(self.roots)
        joins = coo_array(
            (np.ones(len(nodes)), (self.under[nodes], count + tree.entry[nodes])),
            [count + len(infosets)] * 2,
        )
        group = connected_components(joins, directed=False)[1][:count]

        best = self._best_responses(strategy)
        before = np.zeros(infosets.size, bool)  # the opponent's cells above the subgame
        before[
            infosets.spread(np.isin(np.arange(len(infosets)), tree.entry[nodes], invert=True))
            & theirs
        ] = True
        reach = tree.reach(np.where(before, 1.0, np.where(theirs, best, strategy)))
        ends = tree.terminals[self.under[tree.terminals] >= 0]
        won = np.bincount(
            group[self.under[ends]], reach[ends] * tree.payoffs[tree.entry[ends], 1 - player]
        )
        kept = won[group] / np.maximum(np.bincount(group, weights)[group], 1e-300)
        return self._build(weights, (1 - player, group, kept))

    def _best_responses(self, strategy: Floats) -> Floats:
        """[cells] each player's best response to the other, within the locks."""
        infosets = self.tree.infosets
        values = self.game.form.evaluator.action_values(strategy)
        regrets = values - infosets.spread(infosets.total(strategy * values))
        free = ~np.isin(np.arange(len(infosets)), self._locks.infosets)
        gains, _ = Treeplex.of(self.game).fold(regrets, strategy, free)
        return self._locks.applied_to(best_actions(infosets, gains))

    def _build(self, weights: Floats, guard: tuple[int, Integers, Floats] | None) -> _Part | None:
        """The smaller game, whose payoffs keep their weight, and the old cell of each cell."""
        if not (total := weights.sum()):
            return None
        tree = self.tree
        reached = np.flatnonzero(weights)
        builder = TreeBuilder(self.game.name, 2, 3 * MAX_HISTORIES)
        constant = tree.payoffs[0].sum()
        numbers: dict[int, int] = {}  # by the old information set, or ~group
        cells: list[int] = []

        def decide(old: int, player: int, actions: tuple[str, ...]) -> None:
            if old not in numbers:
                numbers[old] = builder.infoset(player, actions)
                cells.extend([-1, -1] if old < 0 else range(*tree.infosets.first[old : old + 2]))
            builder.decision(numbers[old])

        builder.chance(tuple(map(str, reached)), tuple(weights[reached] / total))
        for number in reached:
            if guard is not None:
                opponent, group, kept = guard
                decide(~int(group[number]), opponent, ("keep", "enter"))
                builder.terminal(total * np.roll([kept[number], constant - kept[number]], opponent))
            for node in self.spans[number]:
                actor = int(tree.actor[node])
                entry = int(tree.entry[node])
                if actor == TERMINAL:
                    builder.terminal(total * tree.payoffs[entry])
                elif actor == CHANCE:
                    builder.chance(*tree.lotteries[entry])
                else:
                    decide(entry, actor, tree.infosets.actions(entry))
        names = GivenNames(builder.owners, list(map(str, numbers)))
        return _Part(builder.finish(names), np.array(cells, np.int64))
