"""The information sets of a graph: each player's in turn, in the preorder of their views."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from operator import itemgetter

import numpy as np

from counterplay.forms.graph.state_graph import Event, StateGraph
from counterplay.forms.graph.view_automaton import ViewAutomaton
from counterplay.jit.kernels import Floats, Integers, Records, kernel, record
from counterplay.model.infosets import IndicatorSample, InformationSet, Infosets, normalise_cells
from counterplay.model.names import Item, Views, matches, spell, unspell

_MOST_UNSAMPLED = 1 << 16
_PER_DEPTH = 1 << 13
_MOST_TABULATED = 1 << 24
_VISIT = record(subset=np.int64, cell=np.int64, infoset=np.int64, parent=np.int64)


class GraphInfosets(Infosets):
    """Finds names, numbers and cells by going down the automaton, without listing them."""

    def __init__(
        self, graph: StateGraph, automaton: ViewAutomaton, events: Sequence[Event]
    ) -> None:
        self.players = graph.players
        self.graph = graph
        self.automaton = automaton
        self.events = events
        roots = automaton.subsets[1 : 1 + graph.players]
        self._counts: list[int] = roots["sets"].tolist()
        self.first_set = [0, *accumulate(self._counts)]
        self.first_cell = [0, *accumulate(roots["cells"].tolist())]
        self._onward = lru_cache(1 << 17)(self._find_onward)

    def __reduce__(self) -> tuple[object, ...]:
        return GraphInfosets, (self.graph, self.automaton, self.events)

    def __len__(self) -> int:
        return self.first_set[-1]

    @property
    def size(self) -> int:
        return self.first_cell[-1]

    def counts(self) -> list[int]:
        return self._counts

    def player(self, infoset: int) -> int:
        return bisect_right(self.first_set, infoset) - 1

    @cached_property
    def owner(self) -> Integers:  # type: ignore[override]
        """[infosets] the player who decides."""
        return np.repeat(np.arange(self.players, dtype=np.int8), self._counts)

    @cached_property
    def _arrays(self) -> tuple[Integers, Integers]:
        """For each information set: its first cell, and its parent."""
        first = np.full(len(self) + 1, self.size)
        parent = np.empty(len(self), np.int64)
        links = self.automaton.links
        events = [self.events[event] for event in links["event"].tolist()]
        nodes = self.automaton.subsets["node"][links["source"]]
        deciding = self.automaton.subsets["width"][links["source"]] > 0
        positions = cache(
            lambda move: {key: n for n, key in enumerate(self.graph.moves[move].keys)}
        )
        action = np.array(
            [
                positions(move).get(event.key, -1) if own and event.source == actor else -1
                for event, own, move, actor in zip(
                    events,
                    deciding.tolist(),
                    self.graph.links.move[nodes].tolist(),
                    self.graph.links.actor[nodes].tolist(),
                    strict=True,
                )
            ],
            np.int64,
        )
        stack = np.empty(len(links) + 1, _VISIT)
        for player in range(self.players):
            stack[0] = 1 + player, self.first_cell[player], self.first_set[player], -1
            _enumerate(self.automaton, action, stack, first, parent)
        return first, parent

    @property
    def first(self) -> Integers:  # type: ignore[override]
        """[infosets + 1] where each one's cells start."""
        return self._arrays[0]

    @property
    def parent(self) -> Integers:
        """[infosets] the cell of the player's previous action, or -1."""
        return self._arrays[1]

    @cached_property
    def indicator_sample(self) -> IndicatorSample | None:  # type: ignore[override]
        """The views near the start, and a random few of each greater depth for the rest."""
        if len(self) <= _MOST_UNSAMPLED:
            return None
        subsets = self.automaton.subsets
        links = self.automaton.links
        rng = np.random.PCG64(0)
        subset = 1 + np.arange(self.players)
        cell = np.array(self.first_cell[:-1])
        found = []
        share = 1.0
        while len(subset):
            here = subsets[subset]
            acts = here["width"] > 0
            count = here["end"] - here["first"]
            found.append((cell[acts], here["width"][acts], np.full(acts.sum(), share)))
            parent = np.repeat(np.arange(len(subset)), count)
            kept = np.argsort(rng.random_raw(len(parent)))[:_PER_DEPTH]
            share *= len(parent) / max(len(kept), 1)
            link = links[(here["end"] - count.cumsum())[parent[kept]] + kept]
            subset = link["target"]
            cell = cell[parent[kept]] + link["cells"]
        cells, widths, shares = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(cells)
        return IndicatorSample.of_rows(cells[order], widths[order], shares[order])

    def _find_onward(self, subset: int) -> list[tuple[int, int, Item]]:
        """Each link's information sets before it, its target, and what is seen."""
        first, end = self.automaton.subsets[["first", "end"]][subset].item()
        links = self.automaton.links[["sets", "target", "event"]][first:end].tolist()
        order = sorted(
            range(len(links)), key=lambda n: links[n][2]
        )  # the first seen keeps its label
        taken: dict[Item, int] = {}
        items: dict[int, Item] = {}
        for n in order:
            event = self.events[links[n][2]]
            items[n] = event.source, free_label(taken, event.source, event.label)
        return [(sets, target, items[n]) for n, (sets, target, _) in enumerate(links)]

    def _decides(self, subset: int) -> bool:
        return bool(self.automaton.subsets["width"][subset])

    def _locate(self, infoset: int) -> tuple[int, int, list[Item]]:
        player = self.player(infoset)
        items = []
        subset = 1 + player
        rest = infoset - self.first_set[player]
        cell = self.first_cell[player]
        while rest or not self._decides(subset):
            onward = self._onward(subset)
            taken = bisect_right(onward, rest, key=itemgetter(0)) - 1
            cell += int(
                self.automaton.links["cells"][self.automaton.subsets["first"][subset] + taken]
            )
            before, subset, item = onward[taken]
            rest -= before
            items.append(item)
        return subset, cell, items

    def normalise(self, weights: Floats, out: Floats | None = None) -> Floats:
        """Down the automaton, so that nothing is stored for each information set."""
        out = np.empty(self.size) if out is None else out
        stack = np.empty(len(self.automaton.links) + 1, _VISIT)
        for player in range(self.players):
            stack[["subset", "cell"]][0] = 1 + player, self.first_cell[player]
            _normalise(self.automaton, stack, np.ascontiguousarray(weights), out)
        return out

    def cells(self, infoset: int) -> slice:
        if len(self) <= _MOST_TABULATED:
            return super().cells(infoset)
        subset, cell, _ = self._locate(infoset)
        return slice(cell, cell + int(self.automaton.subsets["width"][subset]))

    def actions(self, infoset: int) -> tuple[str, ...]:
        node = self.automaton.subsets["node"][self._locate(infoset)[0]]
        return self.graph.moves[self.graph.links.move[node]].labels

    def name(self, infoset: int) -> str:
        return self._spelt(self.player(infoset), self._locate(infoset)[2])

    def _spelt(self, player: int, items: list[Item]) -> str:
        plain: list[tuple[int | None, str]] = [(None, label) for _, label in items]
        return spell(items, self._has_namesakes and len(self._matching(player, plain)) > 1)

    @cached_property
    def _has_namesakes(self) -> bool:
        """Whether one label can come from two sources at one subset."""
        links = self.automaton.links
        numbers = dict[str, int]()
        label = np.array([numbers.setdefault(e.label, len(numbers)) for e in self.events], np.int64)
        pairs = links["source"].astype(np.int64) * len(numbers) + label[links["event"]]
        return len(np.unique(pairs)) < len(pairs)

    def _matching(self, player: int, wanted: Sequence[tuple[int | None, str]]) -> list[int]:
        views = [(1 + player, self.first_set[player])]
        for word in wanted:
            views = [
                (target, infoset + before)
                for subset, infoset in views
                for before, target, item in self._onward(subset)
                if matches(item, word)
            ]
        return [infoset for subset, infoset in views if self._decides(subset)]

    def find(self, player: int, name: str) -> int | None:
        found = [] if (wanted := unspell(name)) is None else self._matching(player, wanted)
        return found[0] if len(found) == 1 else None

    def named(self, player: int) -> Iterator[tuple[str, int]]:
        pending: list[tuple[int, int, list[Item]]] = [(1 + player, self.first_set[player], [])]
        while pending:
            subset, infoset, items = pending.pop()
            if self._decides(subset):
                yield self._spelt(player, items), infoset
            pending += [
                (b, infoset + n, [*items, item]) for n, b, item in self._onward(subset)[::-1]
            ]

    def described(self) -> Iterator[tuple[int, InformationSet]]:
        """Give every information set with its number, and with the rules' own objects."""
        graph = self.graph
        subsets = self.automaton.subsets
        links = self.automaton.links
        for player in range(self.players):
            pending: list[tuple[int, int, list[Item], tuple[object, ...]]]
            pending = [(1 + player, self.first_set[player], [], ())]
            while pending:
                subset, infoset, items, seen = pending.pop()
                first, end, width, node = subsets[["first", "end", "width", "node"]][subset].item()
                if width:
                    options = graph.options[graph.links.move.item(node)]
                    yield infoset, InformationSet(player, self._spelt(player, items), options, seen)
                values = [
                    graph.seen_as[self.events[event]]
                    for event in links["event"][first:end].tolist()
                ]
                pending += [
                    (target, infoset + before, [*items, item], (*seen, value))
                    for (before, target, item), value in zip(
                        self._onward(subset), values, strict=True
                    )
                ][::-1]

    def views(self, order: Sequence[int]) -> Views:
        """The names of a listed game whose information sets are these, in that order."""
        views = Views(self.players)
        view_of = [0] * len(self)
        pending = [(1 + player, self.first_set[player], player) for player in range(self.players)]
        while pending:
            subset, infoset, view = pending.pop()
            if self._decides(subset):
                view_of[infoset] = view
            pending += [
                (target, infoset + before, views.after(view, *item))
                for before, target, item in self._onward(subset)
            ]
        views.of_infoset = [view_of[infoset] for infoset in order]
        return views


def free_label(taken: dict[Item, int], source: int, label: str) -> str:
    """Take a label, with a number added if something else from that source has it."""
    numbered = label
    while (source, numbered) in taken:
        taken[source, label] += 1
        numbered = f"{label}_{taken[source, label]}"
    taken[source, numbered] = 1
    return numbered


@kernel
def _enumerate(
    automaton: ViewAutomaton, action: Integers, stack: Records, first: Integers, parent: Integers
) -> None:
    top = 0
    while top >= 0:
        view = stack[top]
        top = top - 1
        subset = automaton.subsets[view.subset]
        cell = view.cell
        infoset = view.infoset
        above = view.parent
        if subset.width:
            first[infoset] = cell
            parent[infoset] = above
        for number in range(subset.end - 1, subset.first - 1, -1):
            top += 1
            link = automaton.links[number]
            child = stack[top]
            own = action[number] >= 0
            child.subset = link.target
            child.cell = cell + link.cells
            child.infoset = infoset + link.sets
            child.parent = cell + action[number] if own else above


@kernel
def _normalise(automaton: ViewAutomaton, stack: Records, weights: Floats, out: Floats) -> None:
    top = 0
    while top >= 0:
        subset = automaton.subsets[stack[top].subset]
        cell = stack[top].cell
        top = top - 1
        normalise_cells(weights, cell, cell + subset.width, out)
        for number in range(subset.end - 1, subset.first - 1, -1):
            top += 1
            stack[top].subset = automaton.links[number].target
            stack[top].cell = cell + automaton.links[number].cells
