"""Run the walk: its scratch space and its threads."""

import copy
import time
from functools import partial

import numpy as np

from counterplay import progress
from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.chance import Chance
from counterplay.forms.public.layout import starts
from counterplay.forms.public.padding import PaddedStrategy, Padding, padded_places
from counterplay.forms.public.range_sweep import CLOCK, TAKEN, sweep
from counterplay.forms.public.tape import (
    FOLLOW,
    NOTES_EACH,
    Plan,
    RangeTables,
    Schedule,
    Space,
    everyone,
    survey_job,
)
from counterplay.forms.public.tape_layout import ONES, RESULT, Layout
from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Records
from counterplay.jit.threads import ThreadPool

_OWN_CACHE_LINES = 16  # numbers; two threads that wrote to one line would slow each other
_CELLS_FOR_A_THREAD = 50_000
_CELLS_AT_ONCE = 8_000_000  # between two returns to Python, which alone hears Ctrl-C


def new_clock() -> Integers:
    """Make the clock of a walk that has not begun."""
    return np.zeros(CLOCK, np.int64)


def useful_threads(padding: Padding, threads: int) -> int:
    """Cut a number of threads down to those that a tree can keep busy."""
    return max(min(threads, padding.size // _CELLS_FOR_A_THREAD), 1) if len(padding.held) > 1 else 1


class Walker:
    """Runs jobs over the tape of one public tree."""

    def __init__(
        self, padding: Padding, chance: Chance, threads: int = 1, shorter: Betting | None = None
    ) -> None:
        """`shorter` is the betting with early showdowns, to walk in place of the tables' own."""
        betting = shorter or padding.infosets.betting
        boards = padding.boards
        self.padding = padding
        self.dtype = padding.dtype
        self._chance = chance
        self._pool = ThreadPool(threads)
        cut_for = threads if padding.held.all() else 1  # all who share the boards must cut alike
        self.layout = layout = Layout(betting, chance, boards, 64 // self.dtype.itemsize, cut_for)
        origins = [own for board in chance.boards for own in board.origins]
        isomorphs = [
            own
            for board in chance.boards
            for own in board.isomorphs or map(np.zeros_like, board.origins)
        ]
        shares = np.concatenate([1 / np.bincount(own)[own] for own in isomorphs])
        # The padding takes different hands, so that adding its zeros to them is not one long chain.
        widths = boards["width"].ravel()
        parents = np.repeat(chance.sizes[[max(board.parent, 0) for board in chance.boards]], widths)
        origin = ((np.arange(widths.sum()) - np.repeat(starts(widths), widths)) % parents).astype(
            np.uint16
        )
        origin[padded_places(chance.sizes, boards["width"])] = np.concatenate(origins)
        plane = (layout.shared_rows + threads * layout.own_rows) * layout.span
        tree = (betting.shape, betting.records, betting.pays, betting.stakes)
        isomorph = np.concatenate(isomorphs).astype(np.uint16)
        self.plan = Plan(*tree, boards, origin, isomorph, shares, layout.span, plane)
        self.terminals = chance.terminals(betting, self.dtype, boards["width"])
        self.none = np.zeros(0, self.dtype)
        self._make_room()

    def _make_room(self) -> None:
        layout = self.layout
        players = self._chance.players
        scratch = aligned_zeros(players * self.plan.plane, self.dtype)
        self.rows = scratch.reshape(players, -1, layout.span)
        self.rows[:, ONES] = 1
        terminals = int(layout.tape["terminals"].max())
        work_vectors = self._chance.work_vectors(layout.span, layout.lanes, terminals)
        self._spaces = [
            Space(
                scratch,
                layout.shared_rows + thread * layout.own_rows,
                aligned_zeros(work_vectors * layout.lanes, self.dtype),
                np.empty(NOTES_EACH * terminals, np.int64),
                np.empty((layout.depth + layout.tape["trees"].max() + 8, players), np.int64),
                np.empty(_OWN_CACHE_LINES, np.int64),
            )
            for thread in range(self._pool.size)
        ]

    def sibling(self) -> "Walker":
        """The same, with scratch and threads of its own."""
        other = copy.copy(self)
        other._pool = ThreadPool(self._pool.size)
        other._make_room()
        return other

    def run(
        self,
        tables: RangeTables,
        jobs: Records,
        totals: Floats,
        schedule: Schedule | None = None,
        clock: Integers | None = None,
    ) -> None:
        """Run the jobs. Those that do not learn add their players' values to `totals`.

        With a `clock` it gives up if a stop is overdue, and can go on from there later.
        """
        schedule = schedule or self.layout.whole
        may_stop = clock is not None
        clock = new_clock() if clock is None else clock
        end = len(schedule.units) * len(jobs)
        most = max(_CELLS_AT_ONCE * len(schedule.units) // (self.padding.size + 1), 1)
        work = partial(sweep, self.plan, self.terminals, schedule, tables)
        leaving = list[Space]()

        def take_turns(space: Space) -> None:
            try:
                while not leaving:
                    if not work(space, jobs, totals, clock, most) and clock[TAKEN] < end:
                        time.sleep(0)  # whoever is awaited may need this core
                    if clock[TAKEN] == end or (may_stop and progress.overdue()):
                        break
            finally:
                leaving.append(space)

        self._pool.run(
            [partial(take_turns, s) for s in self._spaces[: max(len(schedule.units), 1)]]
        )
        if clock[TAKEN] < end:
            raise progress.StoppedError

    def run_from(self, tables: RangeTables, jobs: Records, reach: Floats) -> Floats:
        """Run jobs with this `reach` [players, hands] at the root, and give the values there."""
        hands = reach.shape[1]
        whole = self.layout.whole
        without_total = whole._replace(tape=whole.tape[:-1])
        self.rows[:, ONES, :hands] = reach
        self.run(tables, jobs, np.zeros(len(reach)), without_total)
        values = self.rows[:, RESULT, :hands].astype(float)
        self.rows[:, RESULT] = 0
        self.rows[:, ONES] = 1
        return values

    def values_below(
        self,
        strategy: PaddedStrategy,
        board: int,
        root: int,
        reach: list[Floats],
        mode: int = FOLLOW,
    ) -> list[Floats]:
        """Compute each player's [deals, hands] values at a tree's deals, given their `reach`."""
        visit, first, schedule = self.layout.below(board, root)
        base = self._spaces[0].base if visit["stage"] else 0
        inputs, outputs = (
            self.rows[:, base + visit[row] :][:, : visit["deals"]] for row in ("reach", "values")
        )
        inputs[:] = outputs[:] = 0
        places = [np.s_[p, first : first + len(own), : own.shape[1]] for p, own in enumerate(reach)]
        for place, own in zip(places, reach, strict=True):
            inputs[place] = own
        self.run(
            self.surveying(strategy.table, strategy.marks),
            survey_job(mode, everyone(len(reach))),
            np.zeros(len(reach)),
            schedule,
        )
        return [outputs[place].astype(float) for place in places]

    def surveying(
        self, weights: np.ndarray, marks: np.ndarray | None = None, out: np.ndarray | None = None
    ) -> RangeTables:
        """The tables for jobs that do not learn, in which all play in proportion to `weights`."""
        raw, locked = (self.none if table is None else table for table in (out, marks))
        return RangeTables(weights, weights[:0], weights[:0], raw, self.none, locked)
