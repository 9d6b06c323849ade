"""The betting in flat arrays.

A *stage* is all the betting between two deals: one tree for each way to get there, in preorder.
Its k-th deal leads to the k-th tree of the next stage. Equal subtrees share one *shape*.
"""

import hashlib
import json
import numbers
import operator
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError, TooLargeError, unknown
from counterplay.forms.listed.tree import TERMINAL, Nodes
from counterplay.forms.public.nodes import Choice, Deal, End, Node, UnevenEnd
from counterplay.jit.kernels import Floats, Integers, Record, Records, kernel, record
from counterplay.model.names import CHANCE

MOST_NODES = 20_000_000
MOST_STAGES = 100
SHAPE = record(
    actor=np.int16,
    payoff=np.int16,
    count=np.int32,
    amount=float,
    even=float,  # 1 / count
    first_link=np.int64,
)
Shape = Record  # SHAPE
# Where a child stands after its parent, and its shape.
LINK = record(offset=np.int32, shape=np.int32)
# What a subtree holds, up to the next deal. A row is one action, for every hand.
MOST_PLAYERS = 3
NODES, TERMINALS, DEALS, ROWS = range(4)
DECISIONS = ROWS + MOST_PLAYERS  # these two have a column for each player
LOSE, TIE, WIN = range(3)


class Stage(NamedTuple):
    """All the betting between two deals."""

    start: int  # its first node
    before: Integers  # [trees + 1, columns] the totals of the trees before each

    @property
    def totals(self) -> Integers:
        """What its trees hold in all."""
        return self.before[-1]


class Betting:
    """A betting tree with every node numbered, and equal subtrees described once."""

    def __init__(
        self,
        name: str,
        root: Node,
        payoffs: Sequence[str | None],
        most_nodes: int = MOST_NODES,
        players: int = 2,
    ) -> None:
        self.players = players
        self.shapes = list(_children_first(root))
        number = {node: index for index, node in enumerate(self.shapes)}
        self.children = [[number[child] for child in _children(node)] for node in self.shapes]
        self.records = np.array(
            [(*_record(node, payoffs, players), 0) for node in self.shapes], SHAPE
        )
        self.totals, whole = self._count()
        if whole > most_nodes:
            raise TooLargeError(
                f"{name} has about {float(min(whole, 10**300)):.2g} betting nodes, and the limit "
                "is "
                f"{most_nodes:,}. Use fewer sizes or raises, or a shorter stack."
            )

        self.shape: Nodes = np.empty(whole, np.int32)  # [nodes]
        # [nodes] the parent; for a tree's root, its deal.
        self.above: Nodes = np.empty(whole, np.int32)
        self.stages: list[Stage] = []
        self.first_child = np.cumsum([0, *map(len, self.children)])
        children = np.array([child for own in self.children for child in own], np.int64)
        stack = np.empty(len(children) + 1, record(own=np.int64, parent=np.int64))
        roots = np.array([len(self.shapes) - 1])
        parents = np.array([-1])
        start = 0
        while len(roots):
            if len(self.stages) == MOST_STAGES:
                raise CounterplayError(f"{name} has more than {MOST_STAGES} deals in one play.")
            before = np.insert(self.totals[roots].cumsum(axis=0), 0, 0, axis=0)
            self.stages.append(Stage(start, before))
            end = start + int(before[-1, NODES])
            _expand(
                self.records,
                self.first_child,
                children,
                roots,
                parents,
                stack,
                start,
                self.shape,
                self.above,
            )
            parents = start + np.flatnonzero(self.records["actor"][self.shape[start:end]] == CHANCE)
            roots = children[self.first_child[self.shape[parents]]]
            start = end
        self.records["first_link"] = self.first_child[:-1]
        self.links = np.empty(len(children), LINK)
        offsets = [np.cumsum([1, *self.totals[own, NODES]])[:-1] for own in self.children]
        self.links["offset"] = np.concatenate(offsets)
        self.links["shape"] = children

    def _count(self) -> tuple[Integers, int]:
        """Each shape's totals, and the nodes of all stages."""
        totals: list[list[int]] = []
        whole: list[int] = []
        for (actor, _, count, *_), children in zip(
            self.records.tolist(), self.children, strict=True
        ):
            acts = [actor == player for player in range(MOST_PLAYERS)]
            own = [1, actor == TERMINAL, actor == CHANCE, *(count * does for does in acts), *acts]
            below = [totals[child] for child in children] if actor >= 0 else []
            totals.append([min(sum(column), 2**40) for column in zip(own, *below, strict=True)])
            whole.append(1 + sum(whole[child] for child in children))
        return np.array(totals, np.int64), whole[-1]

    @cached_property
    def decisions(self) -> list[list[tuple[Nodes, Nodes]]]:
        """The decision nodes, and where their rows start and end, by stage and player."""
        found = []
        for stage in self.stages:
            shape = self.shape[stage.start : stage.start + stage.totals[NODES]]
            actors = self.records["actor"][shape]
            own = [np.flatnonzero(actors == player) for player in range(self.players)]
            rows = [np.cumsum(np.append(0, self.records["count"][shape[nodes]])) for nodes in own]
            found.append(
                [
                    ((stage.start + n).astype(np.int32), r.astype(np.int32))
                    for n, r in zip(own, rows, strict=True)
                ]
            )
        return found

    @cached_property
    def entry(self) -> Nodes:
        """[nodes] a decision's first row in its stage, or the root that a deal leads to."""
        entry = np.zeros(len(self.shape), np.int32)
        for stage, players in zip(self.stages, self.decisions, strict=True):
            for nodes, rows in players:
                entry[nodes] = rows[:-1]
            if stage.start:
                roots = stage.start + stage.before[:-1, NODES]
                entry[self.above[roots]] = roots
        return entry

    @cached_property
    def uneven(self) -> bool:
        """Whether the payoffs of some end do not sum to 0."""
        return any(isinstance(node, UnevenEnd) for node in self.shapes)

    @cached_property
    def pays(self) -> Floats:
        """[shapes, players, outcomes] as in `UnevenEnd`, if matrices hold only -1, 0 and 1."""
        if self.uneven:  # then all ends are
            some = next(node for node in self.shapes if isinstance(node, UnevenEnd))
            none = np.zeros(np.shape(some.pays))
            return np.array([n.pays if isinstance(n, UnevenEnd) else none for n in self.shapes])
        contested = self.records["payoff"] > 0
        units = np.where(contested[:, None, None], [[-1, 0, 1]], [[1], [-1]])
        return self.records["amount"][:, None, None] * units

    @cached_property
    def stakes(self) -> Floats:
        """[shapes, players] half of what the least showdown from there on is worth to win."""
        least = (self.pays[:, :, -1] - self.pays[:, :, 0]) / 2
        least[self.records["payoff"] == 0] = np.inf
        for shape, children in enumerate(self.children):
            if children:
                least[shape] = least[children].min(axis=0)
        return np.where(np.isfinite(least), least, 0)

    @cached_property
    def deciders(self) -> list[int]:
        """[shapes] a bit for each player who acts there or later."""
        found: list[int] = []
        for node, children in zip(self.shapes, self.children, strict=True):
            here = 1 << node.player if isinstance(node, Choice) else 0
            found.append(reduce(operator.or_, (found[child] for child in children), here))
        return found

    @cached_property
    def digest(self) -> str:
        """A hash of the tree, which is the same however its nodes are shared."""
        digests: list[str] = []
        for node, children in zip(self.shapes, self.children, strict=True):
            own: Any = [float(node.amount) + 0, node.payoff] if isinstance(node, End) else None
            own = [node.terms, node.payoff] if isinstance(node, UnevenEnd) else own
            own = [int(node.player), list(node.actions)] if isinstance(node, Choice) else own
            described = json.dumps([own, [digests[child] for child in children]])
            digests.append(hashlib.sha256(described.encode()).hexdigest())
        return digests[-1]

    def at(self, node: int) -> Any:
        """Give the `Choice`, `Deal` or `End` at a node."""
        return self.shapes[self.shape[node]]

    def child(self, node: int, action: int) -> int:
        """Give the node after an action, or after a deal."""
        if isinstance(self.at(node), Deal):
            return int(self.entry[node])
        return node + int(self.links["offset"][self.first_child[self.shape[node]] + action])

    def path(self, node: int) -> list[tuple[int, int]]:
        """The nodes before `node`, each with the action taken there."""
        steps = []
        while (parent := int(self.above[node])) >= 0:
            count = len(self.children[self.shape[parent]])
            steps.append((parent, next(a for a in range(count) if self.child(parent, a) == node)))
            node = parent
        return steps[::-1]


def _children(node: Node) -> list[Node]:
    if isinstance(node, Choice) and hasattr(node.actions, "values"):
        return list(node.actions.values())
    if isinstance(node, Deal | End):
        return [node.then] if isinstance(node, Deal) else []
    raise CounterplayError(f"The betting must consist of Choice, Deal and End, not {node!r}.")


def _children_first(root: Node) -> Iterator[Node]:
    state: dict[int, bool] = {id(root): False}  # whether each node that was met is finished
    pending = [(root, iter(_children(root)))]
    while pending:
        node, rest = pending[-1]
        for child in rest:
            if id(child) not in state:
                state[id(child)] = False
                pending.append((child, iter(_children(child))))
                break
            if not state[id(child)]:
                raise CounterplayError("The betting leads back to an earlier node, and never ends.")
        else:
            state[id(pending.pop()[0])] = True
            yield node


def _record(
    node: Node, payoffs: Sequence[str | None], players: int
) -> tuple[int, int, int, float, float]:
    if isinstance(node, Deal):
        return CHANCE, 0, 1, 0.0, 1.0
    if isinstance(node, Choice):
        if (
            node.player not in range(players)
            or not node.actions
            or not all(isinstance(a, str) for a in node.actions)
        ):
            raise CounterplayError(
                "A Choice needs player 0 or 1, and at least one action named by text."
            )
        return node.player, 0, len(node.actions), 0.0, 1 / len(node.actions)
    if node.payoff not in payoffs:
        raise CounterplayError(unknown("payoff matrix", str(node.payoff), filter(None, payoffs)))
    if not (isinstance(node.amount, numbers.Real) and -1e15 < float(node.amount) < 1e15):
        raise CounterplayError(f"An End's amount must be a number below 1e15, not {node.amount!r}.")
    return TERMINAL, payoffs.index(node.payoff), 0, float(node.amount), 0.0


@kernel
def _expand(
    records: Records,
    first_child: Integers,
    children: Integers,
    roots: Integers,
    parents: Integers,
    stack: Records,
    node: int,
    shape: Nodes,
    above: Nodes,
) -> None:
    for tree in range(len(roots)):
        stack[0].own = roots[tree]
        stack[0].parent = parents[tree]
        top = 0
        while top >= 0:
            own = stack[top].own
            shape[node] = own
            above[node] = stack[top].parent
            top = top - 1
            if records[own].actor >= 0:
                for action in range(records[own].count - 1, -1, -1):
                    top += 1
                    stack[top].own = children[first_child[own] + action]
                    stack[top].parent = node
            node += 1
