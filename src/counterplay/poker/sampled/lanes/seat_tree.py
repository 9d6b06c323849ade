"""The betting of a table of any size, in flat arrays.

A *shape* is a subtree. Each decision of the first street has a shape of its own, and those come
first, with parents before children. Later, lines that leave the same chips share their shapes.

A *row* of a table is one action of one decision, for all hands. On the first street, an action's
row is the number of its edge. A later decision's rows follow from the way there, as the sum of the
edges' `rows_before`. An edge holds a copy of the shape that it leads to, so that a walk waits for
memory once at each step.
"""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from counterplay import progress
from counterplay.jit.kernels import Integers, Record, Records, kernel, record
from counterplay.poker.sampled.lanes.tree_growth import Grower, distinct
from counterplay.poker.table.hand_state import FOLD, NOBODY, HandState, after

SEAT_SHAPE = record(
    seat=np.int8,  # to act; NOBODY at an ending
    street=np.int8,  # of an ending: that of the last move
    actions=np.int8,
    raises=np.int8,  # on this street so far
    first=np.int32,  # its first edge, or its number among the endings
    paid=np.float32,  # chips, by the seat to act
    can_fold=bool,  # by its first action
    is_new=bool,  # the seat has not moved on this street
    folded=np.int16,
    rows_before=np.int64,  # only in `edges`
)
SeatShape = Record  # SEAT_SHAPE
# What a shape holds in all. The last is the room that a walk's values take in it, in rows.
_BELOW = record(nodes=np.int64, decisions=np.int64, later_rows=np.int64, stacked_rows=np.int64)


class TreePlace(NamedTuple):
    """One node of the tree."""

    edge: int  # that leads there
    decision: int  # its number, or the next one's, in preorder
    later_row: int
    state: HandState


class SeatTree:
    """A tree's shapes and edges, and the states in which its hands end."""

    def __init__(self, grower: Grower) -> None:
        self.rules = grower.rules
        self.first_street = grower.first_state.street
        self.seats = len(self.rules.stacks)
        growth = _Growth(grower)
        self.shapes = np.concatenate(growth.shapes)
        self.actions = np.concatenate(growth.actions)  # [edges]
        self.endings = np.concatenate(growth.endings)  # STORED_STATE
        self._children = np.concatenate([*growth.children, [0]])  # the last edge leads to the root
        self.edges = self.shapes[self._children]
        self._below = np.zeros(len(self.shapes), _BELOW)
        _count_below(self.shapes, self._children, self.edges, self._below)
        self.nodes, self.decisions, self.later_rows, self.stacked_rows = self._below[0].tolist()

        on_first_street = self.shapes["street"] == self.first_street
        self.first_shapes = self.shapes[on_first_street & (self.shapes["seat"] != NOBODY)]
        # [first-street edges] the decision that each leaves.
        self.source = np.repeat(np.arange(len(self.first_shapes)), self.first_shapes["actions"])
        self.root = TreePlace(len(self.actions), 0, 0, grower.first_state)

    @cached_property
    def arrival(self) -> Integers:
        """[first-street decisions] the edge that leads there, or -1."""
        arrival = np.full(len(self.shapes), -1)
        arrival[self._children[: len(self.source)]] = np.arange(len(self.source))
        return arrival[: len(self.first_shapes)]

    @cached_property
    def previous(self) -> Integers:
        """[first-street decisions] the edge of the same seat's last move, or -1."""
        arrival = self.arrival
        seats = self.first_shapes["seat"]
        edges = arrival.copy()
        while (climbing := (edges >= 0) & (seats[self.source[edges]] != seats)).any():
            edges[climbing] = arrival[self.source[edges[climbing]]]
        return edges

    @cached_property
    def unfolded(self) -> Records:
        """[decisions] the shape of each, in preorder."""
        shape_of = np.zeros(self.decisions, np.int64)
        _unfold(self.shapes, self._children, self._below, shape_of)
        return self.shapes[shape_of]

    @property
    def digest(self) -> str:
        """A hash of all moves."""
        columns = self.shapes["seat"], self.shapes["actions"], self._children, self.actions
        return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()

    def seat_at(self, place: TreePlace) -> int | None:
        """Give the seat to act; None at an ending."""
        seat = int(self.edges["seat"][place.edge])
        return None if seat == NOBODY else seat

    def branches(self, place: TreePlace) -> Iterator[tuple[int, TreePlace]]:
        """Give each action of a node, with the node that it leads to."""
        shape = self.edges[place.edge]
        decision = place.decision + 1
        for edge in range(shape["first"], shape["first"] + shape["actions"]):
            action = self.actions.item(edge)
            later_row = place.later_row + self.edges["rows_before"].item(edge)
            yield (
                action,
                TreePlace(edge, decision, later_row, after(self.rules, place.state, action)),
            )
            decision += self._below["decisions"].item(self._children[edge])

    def way_to(self, decision: int) -> Iterator[tuple[int, TreePlace]]:
        """Give each action on the way to a decision, with the node that it leads to."""
        place = self.root
        while place.decision != decision:
            action, place = [b for b in self.branches(place) if b[1].decision <= decision][-1]
            yield action, place


class _Growth:
    """Grows a street at a time, and within a street all nodes of one depth at a time."""

    def __init__(self, grower: Grower) -> None:
        self._grower = grower
        self.shapes: list[Records] = []
        self.actions: list[Integers] = []
        self.children: list[Integers] = []
        self.endings: list[Records] = []
        states = grower.root
        while len(states):
            states = self._grow_street(states)

    def _grow_street(self, states: Records) -> Records:
        """Add all of a street, and give the distinct states in which the next one begins."""
        street = states["street"][0]
        first_wave = len(self.children)
        leaving = []
        while len(states):
            children = self._add_decisions(states)
            stays = (children["street"] == street) & (children["player"] != NOBODY)
            numbers = _total(self.shapes) + np.cumsum(stays) - 1
            self.children.append(np.where(stays, numbers, -1))
            leaving.append(children[~stays])
            states = children[stays]

        exits, which = distinct(np.concatenate(leaving))
        goes_on = self._grower.goes_on(exits)
        numbers = _total(self.shapes) + np.argsort(np.argsort(goes_on, kind="stable"))
        parts = np.split(numbers[which], np.cumsum([len(part) for part in leaving])[:-1])
        for wave, part in zip(self.children[first_wave:], parts, strict=True):
            wave[wave < 0] = part
        self._add_endings(exits[~goes_on], street)
        return exits[goes_on]

    def _add_decisions(self, states: Records) -> Records:
        progress.report(f"Building the tree: {_total(self.shapes):,} distinct nodes so far")
        moves = self._grower.moves(states)
        first = np.cumsum(moves.counts) - moves.counts
        shapes = np.zeros(len(states), SEAT_SHAPE)
        shapes["seat"] = states["player"]
        shapes["street"] = states["street"]
        shapes["raises"] = states["raises"]
        shapes["actions"] = moves.counts
        shapes["first"] = _total(self.actions) + first
        shapes["is_new"] = states["acted"] >> states["player"] & 1 == 0
        shapes["paid"] = moves.paid
        shapes["can_fold"] = moves.actions[first] == FOLD
        self.shapes.append(shapes)
        self.actions.append(moves.actions)
        return moves.children

    def _add_endings(self, states: Records, street: int) -> None:
        shapes = np.zeros(len(states), SEAT_SHAPE)
        shapes["seat"] = NOBODY
        shapes["street"] = street
        shapes["folded"] = states["folded"]
        shapes["first"] = _total(self.endings) + np.arange(len(states))
        self.shapes.append(shapes)
        self.endings.append(states)


def _total(parts: list[np.ndarray]) -> int:
    return sum(map(len, parts))


@kernel
def _count_below(shapes: Records, children: Integers, edges: Records, below: Records) -> None:
    for number in range(len(shapes) - 1, -1, -1):
        shape = shapes[number]
        own = below[number]
        own.nodes = 1
        own.decisions = shape.seat != NOBODY
        own.later_rows = shape.actions if shape.street != shapes[0].street else 0
        for edge in range(shape.first, shape.first + shape.actions):
            edges[edge].rows_before = own.later_rows
            child = below[children[edge]]
            own.nodes += child.nodes
            own.decisions += child.decisions
            own.later_rows += child.later_rows
            own.stacked_rows = max(own.stacked_rows, child.stacked_rows + shape.actions)


@kernel
def _unfold(shapes: Records, children: Integers, below: Records, shape_of: Integers) -> None:
    for decision in range(len(shape_of)):
        shape = shapes[shape_of[decision]]
        following = decision + 1
        for child in children[shape.first : shape.first + shape.actions]:
            if below[child].decisions:
                shape_of[following] = child
                following += below[child].decisions
