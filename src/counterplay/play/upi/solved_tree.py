"""The tree that a client has built or loaded: its solver, and the locks that it is to take."""

from collections.abc import Callable
from typing import Any

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.rows import Layers, layers_of
from counterplay.play.upi.nodes import Nodes
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.poker_form import poker_form
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.solution import PokerSolution
from counterplay.runs.browse import poker_solution
from counterplay.runs.limits import Limits
from counterplay.runs.solver import Solver, run_of


class SolvedTree:
    """A change of locks takes effect at the next `go`, which then solves from the start."""

    def __init__(self, solver: Solver) -> None:
        form = poker_form(solver.game)
        if form is None or not form.table.is_heads_up_spot:
            raise CounterplayError(
                f"The protocol is for two seats with a board, unlike {solver.game.name}."
            )
        self.solver = solver
        self.nodes = Nodes(form.table)
        self._own_locks = layers_of(run_of(solver).task.lock or {})
        self._given: dict[str, dict[str, Floats]] = {}  # by line, strategies that are set
        self.locked: set[str] = set()  # of those lines
        self._locks_have_changed = False
        self._solution: PokerSolution | None = None

    @property
    def solution(self) -> PokerSolution:
        """The average strategy so far."""
        self._solution = self._solution or poker_solution(self.solver.average())
        return self._solution

    def position(self, node: str) -> PokerPosition:
        """Give both ranges at a node."""
        return self.solution.position(self.nodes.line(node).text)

    def strategy(self, node: str) -> dict[str, Floats]:
        """Give each action's probability for the 1,326 hands, with actions in Pio's order."""
        line = self.nodes.line(node)
        if not (labels := self.nodes.actions(line).values()):
            raise CounterplayError(f"{node} is no decision.")
        play = self._given.get(line.text) or self.solution.play(line)
        return {label: play[label] for label in labels}

    def set_strategy(self, node: str, read_rows: Callable[[int], Floats]) -> None:
        """Replace a decision's strategy until the next `go`, or for as long as it is locked."""
        labels = list(self.strategy(node))
        rows = read_rows(len(labels))
        totals = rows.sum(axis=0)
        rows = np.where(totals > 0, rows / np.where(totals > 0, totals, 1), 1 / len(labels))
        line = self.nodes.line(node).text
        self._given[line] = dict(zip(labels, rows, strict=True))
        self._locks_have_changed |= line in self.locked

    def lock(self, node: str, is_locked: bool) -> None:
        """Hold a decision to the strategy that it shows now, or set it free."""
        line = self.nodes.line(node).text
        self._given[line] = self.strategy(node)
        self.locked = self.locked | {line} if is_locked else self.locked - {line}
        self._locks_have_changed = True

    def get_ready(self, threads: int) -> None:
        """Take up the locks before a solve."""
        if self._locks_have_changed:
            lock = Layers([*filter(None, self._own_locks), *filter(None, [self._lock_rows()])])
            quick = self.solver.game.form.approximation is not None
            self.solver = Solver(self.solver.game, lock=lock or None, quick=quick, threads=threads)
            self._locks_have_changed = False
        run_of(self.solver).use_threads(threads)
        self._given = {line: self._given[line] for line in self.locked}

    def _lock_rows(self) -> dict[Any, Any]:
        rows: dict[Any, Any] = {}
        for text in sorted(self.locked):
            position = self.solution.position(text)
            for hand in position.range().hands.tolist():
                shares = {label: float(own[hand]) for label, own in self._given[text].items()}
                rows.setdefault(position.player, {})[f"{HAND_NAMES[hand]} {text}".strip()] = shares
        return rows

    def solve(self, limits: Limits, interrupted: Callable[[], object]) -> str:
        """Go on to a limit, or until something interrupts, and name the cause."""
        self._solution = None  # or its tables would have to be copied
        run = run_of(self.solver)
        run.limits = limits
        run.goal = limits.target or run.goal
        run.stopped_by = run.loop(limits, None, interrupted)
        return run.stopped_by
