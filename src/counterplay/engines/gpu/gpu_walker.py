"""Launch the kernel, a street at a time: reach goes down, and values come back up."""

from typing import Any, NamedTuple

import numpy as np

from counterplay.engines.gpu.cuda import Cuda
from counterplay.engines.gpu.hand_places import HAND, boards_by_stage, hand_places
from counterplay.engines.gpu.steps import Steps
from counterplay.forms.public.betting_tree import DEALS, Betting
from counterplay.forms.public.layout import stage_totals
from counterplay.forms.public.padding import Padding
from counterplay.forms.public.tape import LEARN, Job, RangeTables
from counterplay.jit.kernels import Floats, Records
from counterplay.poker.exact.boards import CardChance

_WARP = 32
_MOST_THREADS = 512


class _StreetRows(NamedTuple):
    boards: Any
    grid: tuple[int, int]  # trees and boards
    deals: int
    reach: Any  # [boards, deals, players, span]
    values: list[Any]  # each player's [boards, trees, span]; hands that a card has taken stay 0


def _block(padding: Padding) -> tuple[int, int]:
    """Its threads, and the hands of each."""
    widest = int(padding.boards["width"].max())
    each = -(-widest // _MOST_THREADS)
    return -(-widest // (_WARP * each)) * _WARP, each


def scratch_bytes(betting: Betting, chance: CardChance, padding: Padding) -> int:
    """Count the GPU's memory that the walk takes beside the tables."""
    trees = sum(len(betting.stages[board.stage].before) - 1 for board in chance.boards)
    rows = 2 * (trees + int(stage_totals(betting, chance)[:, DEALS].sum()))
    return 4 * rows * int(np.prod(_block(padding))) + (HAND.itemsize + 6) * int(chance.sizes.sum())


class GpuWalker:
    """Holds a spot's steps, hands and rows on the GPU, and runs jobs on them."""

    def __init__(
        self, device: Cuda, betting: Betting, chance: CardChance, padding: Padding
    ) -> None:
        def send(array: np.ndarray) -> Any:
            return device.arrays.asarray(array.view(np.uint8))

        def zeros(rows: int) -> Any:
            return device.arrays.zeros(max(rows, 1) * threads * each, np.float32)

        self._device = device
        (threads, each) = _block(padding)
        last = len(betting.stages) - 1
        self._hands = list(map(send, hand_places(chance)))
        self._streets = []
        for stage, boards in zip(
            betting.stages, boards_by_stage(chance, padding.boards), strict=True
        ):
            trees = len(stage.before) - 1
            deals = int(stage.totals[DEALS])
            values = [zeros(len(boards) * trees) for _ in range(2)]
            self._streets.append(
                _StreetRows(
                    send(boards),
                    (trees, len(boards)),
                    deals,
                    zeros(len(boards) * deals * 2),
                    values,
                )
            )
        passes = [
            *((stage, True, stage == last) for stage in range(last + 1)),
            *((stage, False, True) for stage in reversed(range(last))),
        ]
        steps = [
            [Steps(betting, stage, me, down, up) for stage, down, up in passes] for me in (0, 1)
        ]
        self._passes = [
            [
                (stage, up, send(own.records), send(own.first))
                for (stage, _, up), own in zip(passes, mine, strict=True)
            ]
            for mine in steps
        ]
        every = np.concatenate([own.records for own in steps[0]])
        slots = (every["children"] + every["actions"]).max()
        actions = every["actions"].max()
        self._launch = device.compiled(
            {
                "THREADS": threads,
                "K": each,
                "SLOTS": max(int(slots), 2),
                "ACTIONS": max(int(actions), 1),
            }
        )

    def run(self, tables: RangeTables, jobs: Records, totals: Floats) -> None:
        """Jobs that do not learn add their players' values to `totals`."""
        for job in jobs:
            for me in (0, 1):
                if job["players"] >> me & 1:
                    self._sweep(tables, job, me)
                    if job["mode"] != LEARN:
                        totals[me] += self._device.fetch(self._streets[0].values[me]).sum(
                            dtype=float
                        )
        self._device.fetch(self._streets[0].values[0])  # so that the time is counted here

    def _sweep(self, tables: RangeTables, job: Job, me: int) -> None:
        guide = tables.guide if job["mode"] == LEARN else tables.sums
        locked = tables.locked
        shared = guide, tables.regrets, tables.sums, locked if len(locked) else None
        # A player's reach is added to their sum in their own pass, whatever `averaged` says.
        given = job["positive"], job["negative"], job["average"][me], job["optimism"], job["fresh"]
        update = list(map(np.float32, given))
        for stage, up, steps, first in self._passes[me]:
            here, above, below = (
                self._streets[s % len(self._streets)] for s in (stage, stage - 1, stage + 1)
            )
            rows = above.reach, here.reach, below.values[me], here.values[me] if up else None
            counts = map(np.int32, (here.deals, me, job["mode"]))
            self._launch(
                here.grid,
                (*shared, steps, first, here.boards, *self._hands, *rows, *counts, *update),
            )
