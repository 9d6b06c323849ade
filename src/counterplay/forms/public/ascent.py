"""The way up a visit: one player's values flow from the deals and terminals to the roots.

Nodes come in reverse preorder, so children come before their parent. A stack holds the rows of the
values that wait, and a node's value takes the row of its last action.
"""

import numpy as np

from counterplay.forms.listed.tree import TERMINAL
from counterplay.forms.public.decisions import choose, has_extras
from counterplay.forms.public.tape import (
    COLLECT,
    LEARN,
    TOTAL,
    BoardRecord,
    Job,
    Plan,
    RangeTables,
    Scratch,
    Space,
    Visit,
    row_start,
)
from counterplay.jit.kernels import Floats, Integers, inline
from counterplay.jit.pointers import flat
from counterplay.jit.vector import lanes_of, load, scatter_add, splat_like, store
from counterplay.model.names import CHANCE


@inline
def ascend(
    plan: Plan,
    visit: Visit,
    board: BoardRecord,
    player: int,
    tables: RangeTables,
    space: Space,
    job: Job,
) -> None:
    """Carry a player's values up the visit's trees, and let them learn if the job says so."""
    scratch = space.scratch
    span = plan.span
    width = board.width[player]
    stack = space.stack[:, 0]
    extras = has_extras(tables, job)
    # These four stand at the ends of their ranges, and go backwards.
    deal_row = row_start(plan, space, player, visit.values + visit.deals, visit.stage > 0)
    showdown_row = deal_row + visit.showdowns * span
    fold_row = deal_row + visit.terminals * span
    cell = board.table[player] + visit.end_row[player] * width
    if board.has_isomorphs:
        for row in range(deal_row - visit.deals * span, fold_row, span):
            _equalise(plan, board, player, scratch, row)

    top = -1
    for node in range(visit.end_node - 1, visit.first_node - 1, -1):
        shape = plan.shapes[np.uint32(plan.shape[np.uint64(node)])]
        count = int(shape.count)
        if shape.actor == TERMINAL and shape.payoff:
            showdown_row -= span
            top += 1
            stack[np.uint64(top)] = showdown_row
        elif shape.actor == TERMINAL:
            fold_row -= span
            top += 1
            stack[np.uint64(top)] = fold_row
        elif shape.actor == CHANCE:
            deal_row -= span
            top += 1
            stack[np.uint64(top)] = deal_row
        elif shape.actor == player:
            top -= count - 1
            cell -= count * width
            place = player, cell, width, top
            # The same call with constants compiles to faster code, for the usual cases.
            if count > 3 or (extras and (count > 1 or len(tables.raw) > 0)):
                choose(count, extras, tables, job, scratch, stack, place)
            elif count == 2:
                choose(2, False, tables, job, scratch, stack, place)
            elif count == 3:
                choose(3, False, tables, job, scratch, stack, place)
        elif count > 1:
            top -= count - 1
            _add_up(scratch, stack, top, count, width)
    _hand_to_parent(plan, visit, board, player, space, stack)


@inline
def _add_up(scratch: Scratch, stack: Integers, top: int, count: int, width: int) -> None:
    """Sum the values of another player's actions. Their probabilities are in the values already."""
    for hand in range(0, width, lanes_of(scratch)):
        total = load(scratch, stack[np.uint64(top)] + hand)
        for action in range(1, count):
            total += load(scratch, stack[np.uint64(top + action)] + hand)
        store(scratch, stack[np.uint64(top)] + hand, total)


@inline
def _hand_to_parent(
    plan: Plan, visit: Visit, board: BoardRecord, player: int, space: Space, stack: Integers
) -> None:
    """Add each root's values to those of its deal, in the parent board's order of hands."""
    scratch = space.scratch
    first = board.first_slot[player]
    weight = splat_like(visit.weight, scratch)
    for tree in range(visit.trees):
        root = stack[visit.trees - 1 - tree]
        deal = flat(scratch, row_start(plan, space, player, visit.outputs + tree, visit.stage > 1))
        for hand in range(0, board.width[player], lanes_of(scratch)):
            scatter_add(deal, plan.origin, first + hand, weight * load(scratch, root + hand))


@inline
def _equalise(plan: Plan, board: BoardRecord, player: int, scratch: Scratch, row: int) -> None:
    """Give hands that differ only by suits their mean value.

    That turns the sum over merged boards into the sum over all boards. It also keeps such hands
    equal to the last bit, where CFR would otherwise drive their rounding errors apart.
    """
    first = board.first_hand[player]
    for hand in range(board.hands[player]):
        isomorph = plan.isomorph[np.uint64(first + hand)]
        if isomorph != hand:
            scratch[np.uint64(row + isomorph)] += scratch[np.uint64(row + hand)]
    for hand in range(board.hands[player] - 1, -1, -1):
        isomorph = plan.isomorph[np.uint64(first + hand)]
        share = plan.isomorph_share[np.uint64(first + hand)]
        scratch[np.uint64(row + hand)] = share * scratch[np.uint64(row + isomorph)]


@inline
def collect(
    plan: Plan, visit: Visit, player: int, scratch: Scratch, job: Job, totals: Floats
) -> None:
    """Move what a branch has found into the first stage's rows, or that stage's into `totals`.

    Branches are collected in a fixed order, so the number of threads changes no bit.
    """
    source = player * plan.plane + visit.outputs * plan.span
    target = player * plan.plane + visit.values * plan.span
    if visit.step == TOTAL and job.mode != LEARN:
        total = totals[player]
        for hand in range(plan.span):
            total += scratch[np.uint64(source + hand)]
        totals[player] = total
    for at in range(0, visit.trees * plan.span, lanes_of(scratch)):
        if visit.step == COLLECT:
            store(scratch, target + at, load(scratch, target + at) + load(scratch, source + at))
        store(scratch, source + at, splat_like(0, scratch))
