"""The range engine on all that follows a game's first deals, for ranges that are given there."""

import numpy as np

from counterplay.engines.range_vectors import RangeTraversal
from counterplay.forms.public.tape import FOLLOW, RESPOND, Schedule, everyone, survey_job
from counterplay.jit.kernels import Floats, Records

_FIRST_LOOK = 20  # iterations
_GROWTH = 1.4  # of the iterations, from one look at the target to the next
_MOST_ITERATIONS = 20_000
_TRACE = 1e-4  # of every hand while it is solved, so that the other learns a reply to all


class LaterTraversal(RangeTraversal):
    """Solves what follows all deals at once. Arrays go by player, and are [deals, hands]."""

    ends_all_ins_early = False

    def best_values(self, reach: list[Floats], target: float) -> list[Floats]:
        """Give each hand's counterfactual value, if it replies best to the other's solution."""
        for table in self.stored.values():
            table[:] = 0
        self.iterations = self.nodes = 0
        learnt = [
            own / np.maximum(own.max(axis=1, keepdims=True), 1e-300) + _TRACE for own in reach
        ]
        odds = (learnt[0] * self.tree.chance.opposition(0, 0, learnt)).sum(axis=1)
        self._set_reach(learnt)
        while self.iterations < _MOST_ITERATIONS:
            self.advance(max(int(_GROWTH * self.iterations), _FIRST_LOOK), 2**62)
            figures = zip(learnt, self._values(RESPOND), self._values(FOLLOW), strict=True)
            gains = sum((own * (best - played)).sum(axis=1) for own, best, played in figures)
            if (gains <= 2 * target * odds).all():
                break
        sizes = [np.maximum(own.max(axis=1, keepdims=True), 1e-300) for own in reach]
        self._set_reach([own / size for own, size in zip(reach, sizes, strict=True)])
        return [own * size for own, size in zip(self._values(RESPOND), sizes[::-1], strict=True)]

    def _set_reach(self, reach: list[Floats]) -> None:
        rows = self.walker.rows[:, self.walker.layout.reach_rows]
        rows[:] = 0
        for own, given in zip(rows, reach, strict=True):
            own[:, : given.shape[1]] = given

    def _values(self, mode: int) -> list[Floats]:
        self._run_jobs(survey_job(mode, everyone(2)), np.zeros(2))
        rows = self.walker.rows[:, self.walker.layout.value_rows]
        sizes = self.tree.chance.sizes[0]
        return [own[:, :size].astype(float) for own, size in zip(rows, sizes, strict=True)]

    def _run_jobs(self, jobs: Records, totals: Floats) -> None:
        layout = self.walker.layout
        below = Schedule.of(layout.branches, layout.gathers)
        for job in jobs.reshape(-1, 1):
            self.walker.rows[:, layout.value_rows] = 0
            self.walker.run(self.tables_for(job), job, totals, below)
