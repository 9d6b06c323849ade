"""What the walk over a public tree is given: its tape, its tables and its scratch space.

The walk has no recursion. It follows a *tape* of visits. A visit takes some whole trees of one
stage on one board, first DOWN with the players' reach, and later UP with their values. What lies
below the deals of those trees is visited in between:

    head       flop DOWN
    branches       turn 2c DOWN  river 2d DOWN, UP  river 2h DOWN, UP  ...  turn 2c UP
                   turn 2d DOWN  river 2c DOWN, UP  river 2h DOWN, UP  ...  turn 2d UP
                   ...
    gathers        COLLECT 2c, COLLECT 2d, ...
    tail       flop UP, TOTAL

Each line is a *unit*, which one thread takes. Branches run side by side, so each leaves its values
in rows of its own, and the gathers add those up in a fixed order.

A *row* holds one number for each hand. Visits hand reach and values to each other in rows of
scratch, which has one *plane* for each player:

    | ones | result | the first stage's rows | the branches' results | thread 0 | thread 1 | ...
      shared by all threads                                            stack, then visits' rows
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.forms.listed.tree import Nodes
from counterplay.forms.public.betting_tree import MOST_PLAYERS
from counterplay.jit import halves
from counterplay.jit.kernels import Floats, Integers, Record, Records, inline, record
from counterplay.jit.machine import bit_length, lowest_bit
from counterplay.rules.helpers import helper

DOWN, UP, COLLECT, TOTAL = range(4)  # the steps of visits
# What a job does at a player's own decisions. To OBSERVE is to note true regrets in the ledger.
# Only the last ignores the locks.
LEARN, OBSERVE, FOLLOW, RESPOND, UNRESTRICTED_RESPONSE = range(5)
UNIT_OF_SUMS = halves.UNIT
NOTES_EACH = 4


@cache
def board_type(players: int) -> np.dtype[np.void]:
    """Give the type of a board's record. Kernels are compiled for its number of players."""
    by_player = np.int64, players
    return record(
        number=np.int64,
        hands=by_player,  # how many there are
        width=by_player,  # the same, padded to whole vectors
        first_hand=by_player,  # in arrays over the hands of all boards
        first_slot=by_player,  # the same, in arrays with the padding
        table=by_player,  # where the board's rows start in a table
        has_isomorphs=bool,  # some of its hands differ only by suits, and must play alike
    )


@cache
def visit_type(players: int) -> np.dtype[np.void]:
    """Give the type of a visit's record."""
    by_player = np.int64, players
    return record(
        step=np.int64,
        stage=np.int64,
        board=np.int64,
        weight=float,  # how many boards this one stands for
        first_node=np.int64,
        end_node=np.int64,
        first_row=by_player,  # in each player's table for the board
        end_row=by_player,
        gap=by_player,  # cells from there to the first row of the next visit, for prefetching
        trees=np.int64,
        terminals=np.int64,
        showdowns=np.int64,  # of those. They come first, so batches of folds need no sweep.
        deals=np.int64,
        # Rows of scratch: a thread's own below the first deal, and shared above it.
        inputs=np.int64,  # the reach of each tree's root, in the parent board's order of hands
        outputs=np.int64,  # where the roots' values are added
        reach=np.int64,  # of each deal
        values=np.int64,  # of each deal, and then of each terminal
    )


JOB = record(  # one pass over the tape
    players=np.int64,  # a bit for each player whose values are wanted
    averaged=np.int64,  # and for each whose reach is added to their strategy sum
    mode=np.int64,
    positive=float,  # the coefficients of an `Update`
    negative=float,
    average=(float, MOST_PLAYERS),  # by player, as is `dither`: a sum may be the next iteration's
    optimism=float,
    fresh=float,
    unit=float,  # of `guide` and `regrets`, if they have 16 bits
    dither=(np.int32, MOST_PLAYERS),
    by_rule=bool,  # `guide` is left to a rule, which takes the instant regrets from `raw`
)
UNIT = record(first=np.int64, end=np.int64, after=np.int64)  # visits, and the units it waits for
BoardRecord = Record  # of `board_type`
Visit = Record  # of `visit_type`
Job = Record  # JOB
Scratch = NDArray[np.floating]  # of float32 or float64, as the tables' arithmetic


class Plan(NamedTuple):
    """The tree and the boards, which never change."""

    shape: Nodes  # [nodes]
    shapes: Records  # SHAPE
    pays: Floats  # [shapes, players, outcomes]
    stakes: Floats  # [shapes, players] of the least showdown below
    boards: Records  # of `board_type`
    origin: NDArray[np.uint16]  # [padded hands of all boards] the same hand on the parent board
    isomorph: NDArray[np.uint16]  # [hands of all boards] the first that differs only by suits
    isomorph_share: Floats  # 1 / the number of those
    span: int  # the distance between rows of scratch
    plane: int  # and between two players' rows


class RangeTables(NamedTuple):
    """The tables, as [board][player][row][padded hand]. Those that are not needed are empty."""

    guide: np.ndarray  # the strategy is in proportion to its positive part; often it is `regrets`
    regrets: np.ndarray
    sums: np.ndarray
    # Gets each instant regret added, for the ledger or a rule. In a survey, each action's value.
    raw: np.ndarray
    faced: np.ndarray  # the sum of the reach that the opponent learnt against
    locked: np.ndarray


class Space(NamedTuple):
    """Where one thread works."""

    scratch: Scratch  # that of all threads
    base: int  # this thread's first row of it
    work: Scratch  # for pricing terminals
    notes: Integers  # likewise: NOTES_EACH for each terminal
    stack: Integers  # [depth, players] offsets of rows
    cells: Integers  # [players] where each one's next decision lies in the tables


class Schedule(NamedTuple):
    """A tape, cut into units that threads take in turn."""

    tape: Records  # of `visit_type`
    units: Records  # UNIT

    @classmethod
    def of(cls, *phases: Sequence[Records]) -> "Schedule":
        """Join units. Those of one phase may run side by side, once the phase before is done."""
        parts = [part for phase in phases for part in phase]
        counts = [len(phase) for phase in phases]
        units = np.zeros(len(parts), UNIT)
        units["end"] = np.cumsum([len(part) for part in parts])
        units["first"][1:] = units["end"][:-1]
        units["after"] = np.repeat(np.cumsum(counts) - counts, counts)
        return cls(np.concatenate(parts), units)


def survey_job(mode: int, players: int) -> Records:
    """Make a job that computes values and learns nothing."""
    job = np.zeros(1, JOB)
    job["players"] = players
    job["mode"] = mode
    job["unit"] = UNIT_OF_SUMS
    return job


@helper
def everyone(players: int) -> int:
    """Give a bit for each of so many players."""
    return (1 << players) - 1


@inline
def valued_players(job: Job) -> range:
    """Give the players whose values a job wants: one, or all."""
    return range(lowest_bit(job.players), bit_length(job.players))


@inline
def row_start(plan: Plan, space: Space, player: int, row: int, own: bool) -> int:
    """Find where a player's row begins in scratch: among the thread's `own` rows, or the shared."""
    return player * plan.plane + (row + space.base * own) * plan.span
