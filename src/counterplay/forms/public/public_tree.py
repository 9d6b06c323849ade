"""A public tree with its hands: the facts of the game, and exact computations on it."""

import hashlib
import json
import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.listed.tree import TERMINAL
from counterplay.forms.public.all_ins import matrix_cells, with_early_showdowns
from counterplay.forms.public.betting_tree import DEALS, MOST_NODES, NODES, TERMINALS, Betting
from counterplay.forms.public.chance import Chance
from counterplay.forms.public.layout import board_records, stage_totals
from counterplay.forms.public.nodes import Node
from counterplay.forms.public.padding import PaddedStrategy, Padding
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.forms.public.recall import others_reach, parents, sequences
from counterplay.forms.public.tape import FOLLOW, RESPOND, everyone, survey_job
from counterplay.forms.public.walker import Walker, useful_threads
from counterplay.forms.sequence.sequences import Sequences
from counterplay.jit.arrays import zeros_beside
from counterplay.jit.kernels import Floats, Integers, Records
from counterplay.jit.vector import LANES
from counterplay.model.evaluator import Evaluation, Evaluator, evaluation_of
from counterplay.model.locks import Locks
from counterplay.model.payoffs import least_step
from counterplay.model.storage import CellTable
from counterplay.model.treeplex import Treeplex

Part = TypeVar("Part")
_LARGEST_SMALL_TABLE = 1 << 15  # cells
_MOST_IN_MATRICES = 0.5  # of one table


class PublicTree(Evaluator):
    """The betting together with chance. It is its own evaluator."""

    def __init__(
        self,
        name: str,
        root: Node | Betting,
        chance: Chance,
        constant: float | tuple[float, ...] = 0.0,
        most_nodes: int = MOST_NODES,
    ) -> None:
        """Each player is paid `constant`, or their own of several, on top of what the ends pay."""
        if not isinstance(root, Betting):
            root = Betting(name, root, chance.payoffs, most_nodes)
        self.betting = root
        self.chance = chance
        self._constant = constant
        self.players = chance.players
        self.constants = np.zeros(self.players) + constant
        self.constant_sum = not self.betting.uneven
        for index, board in enumerate(chance.boards):
            stages = self.betting.stages
            if board.stage >= len(stages) or bool(stages[board.stage].totals[DEALS]) != bool(
                chance.children[index]
            ):
                raise CounterplayError(
                    f"{name}: the betting and the boards must have equally many deals."
                )
        self._used = [self._ends_in(stage) for stage in range(len(self.betting.stages))]
        for index, board in enumerate(chance.boards):
            for kind in self._used[board.stage]:
                if not chance.has_payoff(index, kind):
                    where = " ".join(chance.cards(index)) or f"of stage {board.stage}"
                    raise CounterplayError(
                        f"{name}: the board {where} lacks the payoff {chance.payoffs[kind]!r}."
                    )
        self.infosets = PublicInfosets(self.betting, chance)
        self._totals = stage_totals(self.betting, chance)
        self._local = threading.local()
        self._parts: dict[object, Any] = {}

    def _ends_in(self, stage: int) -> dict[int, tuple[float, float]]:
        """The least and greatest amount for each payoff that the stage uses."""
        start = self.betting.stages[stage].start
        totals = self.betting.stages[stage].totals
        present = np.bincount(
            self.betting.shape[start : start + totals[NODES]], minlength=len(self.betting.shapes)
        )
        ends = self.betting.records[(present > 0) & (self.betting.records["actor"] == TERMINAL)]
        amounts = {
            kind: ends["amount"][ends["payoff"] == kind] for kind in set(ends["payoff"].tolist())
        }
        return {kind: (own.min(), own.max()) for kind, own in amounts.items()}

    @cached_property
    def pairs(self) -> Integers:
        """[boards] the ways to give each player a hand."""
        return np.array([self.chance.pairs(board) for board in range(len(self.chance.boards))])

    def count(self, column: int, copies: Integers | None = None) -> int:
        """Count one column of the betting's totals over all boards and pairs of hands."""
        weights = self.chance.copies if copies is None else copies
        return int((weights * self.pairs) @ self._totals[:, column])

    @cached_property
    def histories(self) -> int:
        """The nodes that it would have if listed, with a draw for each player's hand."""
        return 1 + int(self.chance.sizes[0, 0]) + self.count(NODES)

    @property
    def terminal_count(self) -> int:
        """The number of plays."""
        return self.count(TERMINALS)

    @cached_property
    def deals(self) -> int:
        """The ways in which the hands and all boards can be dealt."""
        return int((self.chance.copies * self.pairs)[self._totals[:, DEALS] == 0].sum())

    @cached_property
    def payoff_step(self) -> float:
        """The least difference between two payoffs, as far as the amounts show it."""
        if self.betting.uneven:
            return least_step(self.betting.pays.transpose(0, 2, 1).reshape(-1, self.players))
        ends = self.betting.records[self.betting.records["actor"] == TERMINAL]
        units = np.array(
            [self._extremes.get(kind, (0, 0)) for kind in range(len(self.chance.payoffs))]
        )
        return min(
            least_step((ends["amount"][:, None] * units[ends["payoff"]]).reshape(-1, 1)),
            self.chance.least_step * np.abs(ends["amount"][ends["amount"] != 0]).min(initial=1),
        )

    @cached_property
    def _extremes(self) -> dict[int, tuple[float, float]]:
        return {kind: self.chance.extremes(kind) for used in self._used for kind in used}

    @cached_property
    def payoff_bounds(self) -> tuple[Floats, Floats]:
        """Each player's lowest and highest payoff, without the constant."""
        if self.betting.uneven:
            pays = self.betting.pays[self.betting.records["actor"] == TERMINAL]
            return pays.min(axis=(0, 2)), pays.max(axis=(0, 2))
        wins = [
            a * m
            for used in self._used
            for kind, own in used.items()
            for a in own
            for m in self._extremes[kind]
        ]
        return np.array([min(wins), -max(wins)]), np.array([max(wins), -min(wins)])

    @property
    def payoff_range(self) -> float:
        """The most by which two payoffs of one player differ."""
        return float((self.payoff_bounds[1] - self.payoff_bounds[0]).max())

    @cached_property
    def identity(self) -> str:
        """A digest of the betting, chance and the constant."""
        constant = None if self.betting.uneven else self._constant  # or the ends' terms hold it
        described = [self.betting.digest, self.chance.identity, constant]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()

    def dtype(self, precision: int | None) -> np.dtype[np.floating]:
        """Choose the arithmetic: float32 for large tables, unless all hands fit one vector."""
        small = self.infosets.size <= _LARGEST_SMALL_TABLE or self.chance.sizes.max() <= LANES
        return np.dtype(f"float{max(precision or (64 if small else 32), 32)}")

    def table_bytes(self, dtype: np.dtype[np.floating]) -> int:
        """Give the size of one table; a solver needs two or more."""
        return board_records(self.betting, self.chance, 64 // dtype.itemsize)[1] * dtype.itemsize

    def scratch_bytes(self, dtype: np.dtype[np.floating]) -> int:
        """Give the size of the rows for the first stage's ends, which a walk holds at once."""
        ends = int(self._totals[0, TERMINALS] + 2 * self._totals[0, DEALS])
        rows = 2 if self.players == 2 else 6  # three also keep their reach there
        return rows * ends * 64 * -(-int(self.chance.sizes.max()) * dtype.itemsize // 64)

    @cached_property
    def parent(self) -> Integers:
        return parents(self.infosets)

    def sequences(self) -> Sequences:
        """List every play, for the sequence form."""
        return sequences(self.infosets, self.chance)

    @property
    def narrow(self) -> bool:
        """Whether hands are so few that vectors across information sets are the quicker."""
        plain = not (self.betting.uneven or self.constants.any() or self.chance.drawn)
        return bool(plain and self.chance.sizes.max() <= LANES and self.histories < 1e6)

    def padding(self, dtype: np.dtype[np.floating]) -> Padding:
        """Give the layout of the tables for one type of arithmetic."""
        return self._once(("padding", dtype), lambda: Padding(self.infosets, dtype))

    def new_walker(
        self, dtype: np.dtype[np.floating], threads: int = 1, shorter: Betting | None = None
    ) -> Walker:
        """Make a walker with scratch of its own. Its tape is made only once."""
        threads = useful_threads(padding := self.padding(dtype), threads)
        make = partial(Walker, padding, self.chance, threads, shorter)
        return self._once((dtype, threads, shorter), make).sibling()

    @cached_property
    def shorter_betting(self) -> Betting | None:
        """The betting with early showdowns, unless their matrices would rival the tables."""
        if not self.chance.shows_down_early:
            return None
        affordable = matrix_cells(self.chance) <= _MOST_IN_MATRICES * self.infosets.size
        return (
            with_early_showdowns(self.betting, self.chance)
            if affordable or self.chance.drawn
            else None
        )

    def _once(self, key: object, make: Callable[[], Part]) -> Part:
        if key not in self._parts:
            self._parts[key] = make()
        return self._parts[key]

    def _walker(self, dtype: np.dtype[np.floating]) -> Walker:
        """A walker has scratch space, so each thread gets its own."""
        walkers = vars(self._local)
        if dtype.name not in walkers:
            walkers[dtype.name] = self.new_walker(dtype)
        return walkers[dtype.name]

    def padded(self, strategy: CellTable, locks: Locks | None = None) -> PaddedStrategy:
        """Give a strategy in the walk's layout."""
        if isinstance(strategy, PaddedStrategy):
            return strategy
        padding = self.padding(np.dtype(strategy.dtype))
        return PaddedStrategy(
            padding, padding.pack(np.asarray(strategy)), locks, padding.marks(locks)
        )

    def evaluate(self, strategy: np.ndarray, locks: Locks | None = None) -> Evaluation:
        walker = self._walker(strategy.dtype)
        padded = self.padded(strategy, locks)
        return self.evaluate_by(partial(walker.run, walker.surveying(padded.table, padded.marks)))

    def evaluate_by(
        self, follow: Callable[[Records, Floats], object], response: int = RESPOND
    ) -> Evaluation:
        """Evaluate a strategy by a function that adds a job's values to some totals."""
        value = np.zeros(self.players)
        best = np.zeros(self.players)
        if self.betting.uneven:
            follow(survey_job(FOLLOW, everyone(self.players)), value)
        else:
            follow(survey_job(FOLLOW, 0b01), value)
            value[1] = -value[0]
        follow(survey_job(response, everyone(self.players)), best)
        return evaluation_of((self.constants + value).tolist(), (self.constants + best).tolist())

    def action_values(self, strategy: np.ndarray, respond: bool = False) -> np.ndarray:
        """Without the constant."""
        walker = self._walker(strategy.dtype)
        values = zeros_beside(strategy, walker.padding.size, walker.dtype)
        job = survey_job(RESPOND if respond else FOLLOW, everyone(self.players))
        tables = walker.surveying(walker.padding.pack(strategy), out=values)
        walker.run(tables, job, np.zeros(self.players))
        return walker.padding.unpack(values)

    def counterfactual_values(self, strategy: np.ndarray) -> Floats:
        """[cells] `action_values` with the constant, which counts as often as others lead there."""
        values = self.action_values(strategy)
        if not self.constants.any():
            return values
        paid = self.constants[self.infosets.owner] * self.others_reach(strategy)
        return values + self.infosets.spread(paid)

    def others_reach(self, strategy: np.ndarray) -> Floats:
        """[infosets] the probability that chance and the others lead there."""
        plan = Treeplex(self.infosets, self.parent).plan(strategy.astype(float))
        return others_reach(self.infosets, self.chance, plan)
