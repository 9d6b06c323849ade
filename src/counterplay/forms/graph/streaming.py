"""Exact values and best responses for two players, from a walk over every history of a graph.

The histories are too many to store, but each player's sequences are few enough. One walk finds the
*payment* of each sequence: what it earns, against the other's strategy, in the plays in which it is
the player's last. All else follows from passes over a player's own decisions. `graph_walk.py` has
the walk itself.
"""

import copy
from functools import cached_property, partial

import numpy as np

from counterplay import progress
from counterplay.forms.graph.graph_infosets import GraphInfosets
from counterplay.forms.graph.graph_walk import (
    STEPS_PER_CALL,
    Course,
    course_of,
    start_of_walk,
    walk_on,
)
from counterplay.jit.kernels import Floats, Integers
from counterplay.jit.resources import check_room, cores
from counterplay.jit.threads import ThreadPool
from counterplay.model.evaluator import Evaluation, Evaluator, evaluation_of
from counterplay.model.locks import BANNED, Locks
from counterplay.model.treeplex import Treeplex

BOTH = 0b11  # players, as bits
_MOST_THREADS = 16  # each takes a table
_LEAST_SECONDS_PER_STEP = 1e-9


class Streamed(Evaluator):
    """The evaluator of a graph."""

    def __init__(self, name: str, infosets: GraphInfosets) -> None:
        self._name = name
        self._infosets = infosets
        self._threads = 0  # as many as there are cores

    def on(self, threads: int) -> "Streamed":
        self.short_course  # noqa: B018 (computed now, so that the copy shares it)
        held = copy.copy(self)
        held._threads = threads
        return held

    @property
    def parent(self) -> Integers:
        return self._infosets.parent

    @cached_property
    def plex(self) -> Treeplex:
        """The players' own decisions."""
        return Treeplex(self._infosets, self.parent)

    @cached_property
    def short_course(self) -> Course:
        """The graph, cut off where all that can follow pays the same.

        That changes no player's value and no regret. It does move payments to earlier sequences, so
        whatever reports the values of single information sets takes the full course.
        """
        return course_of(self._infosets, cut_short=True)

    def evaluate(self, strategy: Floats, locks: Locks | None = None) -> Evaluation:
        payments, before_moving = self._payments(strategy, BOTH, self.short_course)
        openings = np.flatnonzero(self.parent < 0)

        def worth(responding: np.ndarray | None) -> list[float]:
            _, by_infoset = self.plex.fold(payments, strategy, responding)
            by_player = np.bincount(self._infosets.owner[openings], by_infoset[openings], 2)
            return (before_moving + by_player).tolist()

        values = worth(None)
        unlocked = np.ones(len(self._infosets), bool)
        if locks is not None:
            unlocked[locks.infosets] = False
            payments[locks.forbidden] = BANNED
        return evaluation_of(values, worth(unlocked))

    def action_values(self, strategy: Floats, respond: bool = False) -> Floats:
        payments, _ = self._payments(strategy, BOTH, course_of(self._infosets, cut_short=False))
        return self.plex.fold(payments, None if respond else strategy)[0]

    def values_for(self, strategy: Floats, players: int) -> Floats:
        payments, _ = self._payments(strategy, players, self.short_course)
        return self.plex.fold(payments, strategy)[0]

    def others_reach(self, strategy: Floats) -> Floats:
        # If every play pays 1, the counterfactual value of an information set is just that.
        course = course_of(self._infosets, cut_short=False)
        paying_one = course._replace(payoffs=np.ones_like(course.payoffs))
        return self.plex.fold(self._payments(strategy, BOTH, paying_one)[0], strategy)[1]

    def _payments(self, strategy: Floats, players: int, course: Course) -> tuple[Floats, Floats]:
        """Give the payment of each cell, and those of the two empty sequences.

        They are right only for `players`, which has a bit for each.
        """
        if progress.overdue(ahead=course.steps * _LEAST_SECONDS_PER_STEP):  # after Ctrl-C
            raise progress.StoppedError
        threads = (
            min(self._threads or cores(), _MOST_THREADS) if course.steps > STEPS_PER_CALL else 1
        )
        needed = 8 * self._infosets.size * (6 + threads)
        check_room(f"A walk over {self._name}", needed, "Use a smaller variant.")
        # The plan ends in one empty sequence, and the walk wants one for each player.
        reach = np.append(self.plex.plan(strategy), 1.0)
        by_thread = [np.zeros(len(reach)) for _ in range(threads)]
        self._walk(course, reach, players, by_thread)
        while len(by_thread) > 1:
            by_thread[0] += by_thread.pop()
        return by_thread[0][:-2], by_thread[0][-2:]

    def _walk(self, course: Course, reach: Floats, players: int, by_thread: list[Floats]) -> None:
        """Run the threads to the end, and between their stretches show progress and hear Ctrl-C."""
        states, stacks = start_of_walk(self._infosets, len(by_thread))
        stretch = partial(walk_on, course, self._infosets.automaton, reach, players)
        jobs = [partial(stretch, *own) for own in zip(by_thread, states, stacks, strict=True)]
        pool = ThreadPool(len(jobs))
        while True:
            pool.run(jobs)
            if (states["depth"] < 0).all():
                return
            if progress.overdue():
                raise progress.StoppedError
            done = min(states["steps"].sum() / course.steps, 1)
            progress.report(f"Walking {self._name}: {done:.0%}")
