"""Write the tape of visits for one public tree, and give each visit its rows of scratch.

`tape.py` has a picture of both. The work is cut to suit the cache and the number of threads, but
every sum is taken in the same order however it is cut, so results are the same to the last bit.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from counterplay.forms.public.betting_tree import DEALS, NODES, ROWS, TERMINALS, Betting
from counterplay.forms.public.chance import Boards
from counterplay.forms.public.tape import COLLECT, DOWN, TOTAL, UP, Schedule, Visit, visit_type
from counterplay.jit.kernels import Integers, Records
from counterplay.model.names import CHANCE

ONES, RESULT, _FIRST_FREE_ROW = range(3)  # rows of scratch: the reach of the root, and its value
_VISIT_BYTES = 160_000  # of leaves' values; with its tables, a visit then stays in a core's cache
_UNITS_EACH = 6  # for each thread, so that none waits long for the last
_CACHE_LINE = 64  # bytes, which is also one vector

Draft = dict[str, Any]  # the fields of a visit, and the number of its `first_deal` in its stage


class _Group(NamedTuple):
    """Consecutive trees of one stage, on one board. Tree k follows deal k of the stage above."""

    board: int
    first: int
    end: int


class Layout:
    """The tape in its four phases, and how many rows of scratch it needs.

    Attributes:
        head: The first stage, down.
        branches: One for each next board and group of trees, with all that lies below.
        gathers: They add the branches' values to the first stage's deals.
        tail: The first stage, up, and the sum over hands.
        whole: All four phases as a schedule, and `tape` its visits.
        shared_rows: The rows of scratch that all threads see; each has `own_rows` more.
    """

    def __init__(
        self, betting: Betting, chance: Boards, boards: Records, lanes: int, threads: int
    ) -> None:
        self._betting = betting
        self._chance = chance
        self.lanes = lanes
        self.span = _row_span(int(boards["width"].max()), lanes)
        self._leaves_per_visit = _VISIT_BYTES // (self.span * _CACHE_LINE // lanes)
        self._parts_per_board = _parts_per_board(len(chance.children[0]), threads)
        self._showdowns = cache(self._count_showdowns)
        self._cuts: dict[tuple[int, int, int], list[int]] = {}  # alike on every board of a stage

        # A thread's own rows begin with its stack. Both counts grow as visits are given rows.
        self.depth = _deepest_stack(betting)
        self.own_rows = self.depth
        root = self._draft(_Group(0, 0, 1), ONES, RESULT, _FIRST_FREE_ROW)
        self.shared_rows = self._first_row_after(root)
        self.reach_rows = slice(root["reach"], root["reach"] + root["deals"])  # for the branches
        self.value_rows = slice(root["values"], root["values"] + root["deals"])  # and from them

        head = [root | {"step": DOWN}]
        branches = [self._branch(root, group) for group in self._groups_below(root)]
        gathers = _gathers(root, branches, threads)
        tail = [root | {"step": UP}, root | {"step": TOTAL}]

        phases = [head], branches, gathers, [tail]
        kind = visit_type(chance.players)
        self.whole = Schedule.of(*([_records(unit, kind) for unit in phase] for phase in phases))
        self.tape = self.whole.tape
        _note_gaps(self.tape, boards)
        units = [self.tape[unit["first"] : unit["end"]] for unit in self.whole.units]
        self.head = units[0]
        self.branches = units[1 : 1 + len(branches)]
        self.gathers = units[1 + len(branches) : -1]
        self.tail = units[-1]

    def _draft(self, group: _Group, inputs: int, outputs: int, free_row: int) -> Draft:
        """Describe the visit to a group of trees. Its own rows start at `free_row`."""
        runout = self._chance.boards[group.board]
        stage = self._betting.stages[runout.stage]
        before = stage.before[group.first].tolist()
        after = stage.before[group.end].tolist()
        deals = after[DEALS] - before[DEALS]
        return {
            "stage": runout.stage,
            "board": group.board,
            "weight": runout.copies,
            "first_node": stage.start + before[NODES],
            "end_node": stage.start + after[NODES],
            "first_row": before[ROWS : ROWS + self._chance.players],
            "end_row": after[ROWS : ROWS + self._chance.players],
            "gap": 0,
            "trees": group.end - group.first,
            "terminals": after[TERMINALS] - before[TERMINALS],
            "showdowns": self._showdowns(stage.start + before[NODES], stage.start + after[NODES]),
            "deals": deals,
            "first_deal": before[DEALS],
            "inputs": inputs,
            "outputs": outputs,
            "reach": free_row,
            "values": free_row + deals,
        }

    def _count_showdowns(self, first_node: int, end_node: int) -> int:
        shapes = self._betting.shape[first_node:end_node]
        return int(np.count_nonzero(self._betting.records["payoff"][shapes]))

    def _first_row_after(self, visit: Draft) -> int:
        """The last batch of terminals is settled whole, so a vector's worth of rows is spare."""
        return visit["values"] + visit["deals"] + visit["terminals"] + self.lanes

    def _branch(self, root: Draft, group: _Group) -> list[Draft]:
        """Draft one branch, and set shared rows aside for its results."""
        results = self.shared_rows
        self.shared_rows += group.end - group.first
        return list(self._visits(group, root["reach"] + group.first, results, self.depth))

    def _visits(self, group: _Group, inputs: int, outputs: int, free_row: int) -> Iterator[Draft]:
        """Go down a group of trees, through all that lies below its deals, and up again."""
        visit = self._draft(group, inputs, outputs, free_row)
        free_row = self._first_row_after(visit)
        self.own_rows = max(self.own_rows, free_row)
        yield visit | {"step": DOWN}
        for below in self._groups_below(visit):
            deal = below.first - visit["first_deal"]
            yield from self._visits(below, visit["reach"] + deal, visit["values"] + deal, free_row)
        yield visit | {"step": UP}

    def _groups_below(self, visit: Draft) -> Iterator[_Group]:
        """Give the trees that follow a visit's deals, group by group on each next board."""
        if not visit["deals"]:
            return
        trees = visit["stage"] + 1, visit["first_deal"], visit["first_deal"] + visit["deals"]
        if trees not in self._cuts:
            self._cuts[trees] = self._cut(*trees)
        for board in self._chance.children[visit["board"]].values():
            for first, end in pairwise(self._cuts[trees]):
                yield _Group(board, first, end)

    def _cut(self, stage: int, first: int, end: int) -> list[int]:
        """Cut a stage's trees where a visit would outgrow the cache, or threads need more units."""
        before = self._betting.stages[stage].before[first:end]
        changes = np.diff((before[:, TERMINALS] + before[:, DEALS]) // self._leaves_per_visit)
        if stage == 1:  # these groups become the branches
            changes |= np.diff(self._parts_of_equal_work())
        return [first, *(first + np.flatnonzero(changes) + 1).tolist(), end]

    def _parts_of_equal_work(self) -> Integers:
        """Number the trees of the second stage by the part of a board's work that they fall in."""
        betting = self._betting
        boards_per_deal = len(self._chance.boards) / len(self._chance.children[0]) - 1
        work = np.ones(len(betting.shapes))
        for shape, children in enumerate(betting.children):
            is_deal = betting.records["actor"][shape] == CHANCE
            work[shape] += work[children].sum() * (boards_per_deal if is_deal else 1)
        stage = betting.stages[1]
        trees = work[betting.shape[stage.start + stage.before[:-1, NODES]]]
        middles = trees.cumsum() - trees / 2
        return (self._parts_per_board * middles / trees.sum()).astype(np.int64)

    def below(self, board: int, root: int) -> tuple[Visit, int, Schedule]:
        """Pick out the part of the tape that lies below one tree's deals.

        Give the visit that holds the tree at `root`, how many of that visit's deals come before
        the tree's own, and the part as a schedule.
        """
        tape = self.tape
        betting = self._betting
        if not board:
            return tape[0], 0, Schedule.of(self.branches, self.gathers)
        holds = (tape["board"] == board) & (tape["first_node"] <= root) & (root < tape["end_node"])
        down, up = (int(np.argmax(holds & (tape["step"] == step))) for step in (DOWN, UP))
        visit = tape[down]
        inner = tape[down + 1 : up]

        earlier_actors = betting.records["actor"][betting.shape[visit["first_node"] : root]]
        first_deal = int(np.count_nonzero(earlier_actors == CHANCE))
        end_deal = first_deal + betting.totals[betting.shape[root], DEALS]
        opens_group = (inner["stage"] == visit["stage"] + 1) & (inner["step"] != UP)
        starts = inner["inputs"][opens_group] - visit["reach"]
        overlaps = (starts < end_deal) & (starts + inner["trees"][opens_group] > first_deal)
        return visit, first_deal, Schedule.of([inner[overlaps[opens_group.cumsum() - 1]]])

    def held_branches(self, held: np.ndarray) -> list[Records]:
        """Give the branches of the boards that `held` marks."""
        return [branch for branch in self.branches if held[branch[0]["board"]]]

    def result_rows(self, held: np.ndarray) -> Integers:
        """Give the rows of scratch that those branches write."""
        tops = [branch[0] for branch in self.held_branches(held)]
        return np.concatenate([top["outputs"] + np.arange(top["trees"]) for top in tops])


def _row_span(widest: int, lanes: int) -> int:
    """Space long rows an odd number of vectors apart, or they would compete for the same cache."""
    vectors = widest // lanes
    return (vectors | 1 if vectors >= 8 else vectors) * lanes


def _parts_per_board(next_boards: int, threads: int) -> int:
    """Count the branches that each next board must make, to give every thread several."""
    return -(-_UNITS_EACH * threads // max(next_boards, 1)) if threads > 1 else 1


def _deepest_stack(betting: Betting) -> int:
    """Count the most rows that wait at once in one tree, going down or up."""
    needs: list[int] = []
    for actor, children in zip(betting.records["actor"].tolist(), betting.children, strict=True):
        needs.append(len(children) - 1 + max(needs[c] for c in children) if actor >= 0 else 1)
    return max(needs)


def _gathers(root: Draft, branches: list[list[Draft]], threads: int) -> list[list[Draft]]:
    """Share the first stage's deals out among threads, which collect them from all branches."""
    bounds = np.linspace(0, root["deals"], min(threads, root["deals"]) + 1).astype(int).tolist()
    gathers: list[list[Draft]] = []
    for first_deal, end_deal in pairwise(bounds):
        gathers.append([])
        for top, *_ in branches:
            first_tree = top["inputs"] - root["reach"]
            start = max(first_deal, first_tree)
            trees = min(end_deal, first_tree + top["trees"]) - start
            if trees > 0:
                rows = {
                    "outputs": top["outputs"] + start - first_tree,
                    "values": root["values"] + start,
                }
                gathers[-1].append(top | rows | {"step": COLLECT, "trees": trees})
    return gathers


def _records(visits: list[Draft], kind: np.dtype[np.void]) -> Records:
    return np.array([tuple(visit[name] for name in kind.names or ()) for visit in visits], kind)


def _note_gaps(tape: Records, boards: Records) -> None:
    """Note how far the tables jump from each visit to the next, so that prefetching can follow."""
    down = np.flatnonzero(tape["step"] == DOWN)
    visited = boards[tape["board"][down]]
    starts = visited["table"] + tape["first_row"][down] * visited["width"]
    ends = visited["table"] + tape["end_row"][down] * visited["width"]
    tape["gap"][down[:-1]] = starts[1:] - ends[:-1]
