"""The way down a visit: the players' reach flows from the roots to the deals and terminals.

A player's *reach* is a row with, for each hand, the probability that their own moves lead to the
node. Nodes come in preorder, and a stack holds those that wait: for each, where the rows of
reach lie in scratch. A decision replaces its entry by one for each action. Only the mover gets new
rows; the children share the others'. `tape.py` says what a visit is.
"""

import numpy as np

from counterplay.forms.listed.tree import TERMINAL
from counterplay.forms.public.betting_tree import Shape
from counterplay.forms.public.decisions import has_extras, split
from counterplay.forms.public.tape import (
    BoardRecord,
    Job,
    Plan,
    RangeTables,
    Space,
    Visit,
    everyone,
    row_start,
    valued_players,
)
from counterplay.forms.public.terminals import Prefetch, Terminals, correct, enter, settle
from counterplay.jit.kernels import inline
from counterplay.jit.pointers import flat
from counterplay.jit.vector import gather, lanes_of, load, splat_like, store
from counterplay.model.names import CHANCE

_AHEAD = 1536  # cells. Rows are read side by side, in a pattern that the hardware does not foresee.


@inline
def descend(
    plan: Plan,
    terminals: Terminals,
    visit: Visit,
    board: BoardRecord,
    tables: RangeTables,
    space: Space,
    job: Job,
) -> None:
    """Carry reach down the visit's trees. Leave it at each deal, and price each terminal."""
    extras = has_extras(tables, job)
    # Each player's decisions lie in the tables in the order in which they are met.
    cells = space.cells
    for player in range(len(board.width)):
        cells[player] = board.table[player] + visit.first_row[player] * board.width[player]
    top = -1  # of the stack
    trees_begun = 0
    next_showdown = 0
    next_fold = visit.showdowns
    deals_met = 0
    for node in range(visit.first_node, visit.end_node):
        number = np.uint32(plan.shape[np.uint64(node)])
        shape = plan.shapes[number]
        if top < 0:
            _begin_tree(plan, visit, board, space, _reach_needed(job, board, shape), trees_begun)
            trees_begun += 1
            top = 0
        if shape.actor == TERMINAL:
            slot = next_showdown if shape.payoff else next_fold
            _enter_terminal(plan, terminals, visit, board, space, job, number, top, slot)
            next_showdown += shape.payoff != 0
            next_fold += shape.payoff == 0
            top -= 1
        elif shape.actor == CHANCE:
            _leave_at_deal(plan, visit, board, space, top, deals_met)
            deals_met += 1
            top -= 1
        else:
            actor = np.uint64(shape.actor)
            _branch(plan, visit, board, tables, space, job, extras, shape, top, cells[actor])
            top += shape.count - 1
            cells[actor] += shape.count * board.width[actor]
    for player in valued_players(job):
        _correct_deals(plan, terminals, visit, board, space, player)
        _settle_terminals(plan, terminals, visit, board, tables, space, job, player)


@inline
def _reach_needed(job: Job, board: BoardRecord, shape: Shape) -> int:
    """Give a bit for each player whose reach the job needs at a node and below.

    A player's values depend on the others' reach. Their own matters only to their strategy sum.
    """
    players = everyone(len(board.width))
    others = players if job.players == players else players ^ job.players
    return others if shape.actor == TERMINAL else others | job.averaged


@inline
def _begin_tree(
    plan: Plan, visit: Visit, board: BoardRecord, space: Space, needed: int, tree: int
) -> None:
    """Put a root on the stack, with the reach of its deal in this board's order of hands.

    The padding gets some hand's reach too. That is harmless: it has no weight at any terminal.
    """
    scratch = space.scratch
    for player in range(len(board.width)):
        row = row_start(plan, space, player, 0, True)
        space.stack[0, player] = row
        if needed >> player & 1:
            at_deal = flat(
                scratch, row_start(plan, space, player, visit.inputs + tree, visit.stage > 1)
            )
            first = board.first_slot[player]
            for hand in range(0, board.width[player], lanes_of(scratch)):
                store(scratch, row + hand, gather(at_deal, plan.origin, first + hand))


@inline
def _leave_at_deal(
    plan: Plan, visit: Visit, board: BoardRecord, space: Space, top: int, deal: int
) -> None:
    """Keep a deal's reach for the next boards, and start the row to which they add their values."""
    scratch = space.scratch
    for player in range(len(board.width)):
        reach = space.stack[np.uint64(top), player]
        kept = row_start(plan, space, player, visit.reach + deal, visit.stage > 0)
        values = row_start(plan, space, player, visit.values + deal, visit.stage > 0)
        for hand in range(0, board.width[player], lanes_of(scratch)):
            store(scratch, kept + hand, load(scratch, reach + hand))
        for hand in range(0, board.width[player], lanes_of(scratch)):
            store(scratch, values + hand, splat_like(0, scratch))


@inline
def _correct_deals(
    plan: Plan, terminals: Terminals, visit: Visit, board: BoardRecord, space: Space, player: int
) -> None:
    """Where the next boards are only a sample, start each deal's value with what they miss."""
    scratch = space.scratch
    reach = row_start(plan, space, 1 - player, visit.reach, visit.stage > 0)
    row = row_start(plan, space, player, visit.values, visit.stage > 0)
    if correct(terminals, board, player, scratch, reach, row, visit.deals, plan.span):
        for number in plan.shape[visit.first_node : visit.end_node]:
            if plan.shapes[number].actor == CHANCE:
                stake = splat_like(plan.stakes[number, player], scratch)
                for hand in range(row, row + board.width[player], lanes_of(scratch)):
                    store(scratch, hand, stake * load(scratch, hand))
                row += plan.span


@inline
def _branch(
    plan: Plan,
    visit: Visit,
    board: BoardRecord,
    tables: RangeTables,
    space: Space,
    job: Job,
    extras: bool,
    shape: Shape,
    top: int,
    cell: int,
) -> None:
    """Split the mover's reach among the actions, and put the children on the stack.

    The first action goes on top, since it comes next. Entry k of the stack owns row k, so the last
    action overwrites the node's own reach, which nothing needs any more.
    """
    scratch = space.scratch
    actor = np.uint64(shape.actor)
    count = int(shape.count)
    width = board.width[actor]
    here = space.stack[np.uint64(top)]
    last_row = row_start(plan, space, shape.actor, top, True)

    if _reach_needed(job, board, shape) >> shape.actor & 1:
        cells_left = board.table[actor] + visit.end_row[actor] * width - cell
        ahead = _AHEAD + (visit.gap[actor] if cells_left <= _AHEAD + width else 0)
        place = cell, ahead, width, here[actor], last_row, plan.span
        # The same call with constants compiles to faster code, for the usual cases.
        if extras or not 2 <= count <= 3:
            split(count, extras, tables, job, shape.actor, scratch, place)
        elif count == 2:
            split(2, False, tables, job, shape.actor, scratch, place)
        else:
            split(3, False, tables, job, shape.actor, scratch, place)

    for child in range(count):
        entry = space.stack[np.uint64(top + child)]
        for player in range(len(board.width)):
            entry[player] = last_row + child * plan.span if player == shape.actor else here[player]


@inline
def _enter_terminal(
    plan: Plan,
    terminals: Terminals,
    visit: Visit,
    board: BoardRecord,
    space: Space,
    job: Job,
    number: np.uint32,
    top: int,
    slot: int,
) -> None:
    """Note the others' reach and the stakes at a terminal of the shape `number`."""
    for player in valued_players(job):
        row = row_start(plan, space, player, visit.values + visit.deals + slot, visit.stage > 0)
        enter(terminals, plan, board, player, space, number, slot, top, row)


@inline
def _settle_terminals(
    plan: Plan,
    terminals: Terminals,
    visit: Visit,
    board: BoardRecord,
    tables: RangeTables,
    space: Space,
    job: Job,
    player: int,
) -> None:
    """Turn the reach at the visit's terminals into values, in batches."""
    lanes = lanes_of(space.scratch)
    hands = board.hands[player]
    # Settling reads no table, so memory is free to fetch what the next board will need.
    following = plan.boards[min(visit.board + 1, len(plan.boards) - 1)]
    averaged = player if job.averaged >> player & 1 else int(player == 0)
    third_table = tables.sums if job.averaged else tables.guide
    slot = 0
    while slot < visit.terminals:
        batch = slot // lanes
        prefetches = (
            _share_to_prefetch(tables.guide, visit, following, 0, batch, lanes, hands),
            _share_to_prefetch(tables.guide, visit, following, 1, batch, lanes, hands),
            _share_to_prefetch(third_table, visit, following, averaged, batch, lanes, hands),
        )
        row = row_start(plan, space, player, visit.values + visit.deals + slot, visit.stage > 0)
        left = visit.terminals - slot
        slot += settle(terminals, plan, board, player, space, slot, left, row, prefetches)


@inline
def _share_to_prefetch(
    table: np.ndarray,
    visit: Visit,
    board: BoardRecord,
    owner: int,
    batch: int,
    lanes: int,
    hands: int,
) -> Prefetch:
    """Cut the owner's rows of this visit on `board` into one part for each batch, and give one."""
    width = board.width[owner]
    batches = (visit.terminals + lanes - 1) // lanes
    cells = (visit.end_row[owner] - visit.first_row[owner]) * width
    first = board.table[owner] + visit.first_row[owner] * width
    step = cells * table.itemsize // (batches * hands) + 1
    return np.int64(table.ctypes.data) + first * table.itemsize + batch * hands * step, step
