"""Follow the plays that a key merges although their variables differ.

The graph knows each key from the first play to meet it. A later play that meets it with other
values in the rules' variables is a *variant*. If the key is right, every variant goes on just as
the graph says. All variants are far too many: a list of past moves differs in every play. So a
variant is followed only while it is *novel*, which is while it brings some variable to some key
with a value that it has not had there (Lipovetzky and Geffner, 2012). And the variables take turns,
as do the kinds of variant, so that one with endless values cannot use up the time of a rare flag.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from inspect import currentframe
from types import FrameType

from counterplay.forms.graph.state_graph import StateGraph
from counterplay.model.identity import key_of
from counterplay.model.names import TELL
from counterplay.rules.function import Rules, at_random, choosing, moves
from counterplay.rules.table import Replay, Step
from counterplay.rules.variables import Reading, RulesVariables, Variable

Route = Sequence[int]  # the choices that a play begins with
Played = tuple[Replay, list[Step], tuple[float, ...]]  # its table, its steps and its payoffs

Difference = frozenset[Variable]  # the variables in which a variant differs
Cause = Variable | Difference  # for following a play: a novel variable, or a variant to look at


class Variants:
    """The merges at which the rules' variables were new, as they are found while listing."""

    def __init__(self) -> None:
        self.variables = RulesVariables()
        self.edges: defaultdict[Difference, list[int]] = defaultdict(list)
        self._known: set[int] = set()  # hashes of a key together with a reading

    def note(self, key: Hashable, usual: Reading, here: Reading, edge: int) -> None:
        """Note a merge whose variables differ from those of the first play to meet its key."""
        if (variant := hash((key, here))) not in self._known:
            self._known.add(variant)
            differing = self.variables.each(usual).items() ^ self.variables.each(here).items()
            self.edges[frozenset(variable for variable, _ in differing)].append(edge)


class _ReportingTable(Replay):
    """Shows each key, and the frame in which it was given, to an onlooker."""

    __slots__ = ("on_key",)
    on_key: Callable[[object, FrameType | None], None]

    def state(self, key: object) -> None:
        super().state(key)
        self.on_key(self.keys[-1][0], currentframe())


class VariantSearch:
    """Chooses which plays to check. `edge_of` gives the edge on which a key was first met."""

    def __init__(
        self, rules: Rules, graph: StateGraph, edge_of: Callable[[object], int | None]
    ) -> None:
        self._rules = rules
        self._graph = graph
        self._edge_of = edge_of
        self._variables = RulesVariables()
        self._pick = at_random(5)
        self._usual: dict[object, dict[Variable, int]] = {}  # by key: as the graph knows it
        self._met: set[tuple[object, Variable, int]] = set()
        self._values: defaultdict[Variable, set[int]] = defaultdict(set)  # that have been novel
        self._waiting: defaultdict[Cause, list[Route]] = defaultdict(list)
        self._steps_spent: Counter[Cause] = Counter()

    def plays(self, variants: Mapping[Difference, list[int]], most_steps: int) -> Iterator[Played]:
        """Play the variants on these edges, and on from those that are novel."""
        rng = random.Random(0)
        untried: dict[Cause, list[int]] = {
            kind: rng.sample(edges, len(edges)) for kind, edges in variants.items()
        }
        self._waiting.update({kind: [] for kind in untried})
        while self._steps_spent.total() < most_steps:
            ready = [
                cause for cause, routes in self._waiting.items() if routes or untried.get(cause)
            ]
            if not ready:
                return
            cause = min(ready, key=self._steps_spent.__getitem__)
            routes = self._waiting[cause]
            route = routes.pop() if routes else self._graph.route_to(untried[cause].pop())
            played = self._follow(route, cause)
            self._steps_spent[cause] += len(played[1]) + 1
            yield played

    def _follow(self, route: Route, cause: Cause) -> Played:
        """Play `route` and go on at random. Options passed over while novel wait their turn."""
        steps: list[Step] = []
        choices: list[int] = []
        follow = choosing(route, self._pick)
        novel_in: Cause | None = cause

        def pick(step: Step) -> int:
            choice = follow(step)
            if step.actor != TELL:
                if novel_in is not None and len(choices) >= len(route):
                    others = [other for other in range(len(step.keys)) if other != choice]
                    self._waiting[novel_in] += [(*choices, other) for other in others]
                choices.append(choice)
            return choice

        def on_key(key: object, frame: FrameType | None) -> None:
            nonlocal novel_in
            if novel_in is not None and len(choices) >= len(route):
                # Under a variable with endless values, a flag's play would wait for ever.
                novel = self._novel_variables(
                    key, self._variables.each(self._variables.read(frame))
                )
                novel_in = min(novel, key=lambda each: len(self._values[each]), default=None)

        table = self._table(steps, pick, on_key)
        return table, steps, table.play(self._rules.bound())

    def _novel_variables(self, key: object, values: dict[Variable, int]) -> list[Variable]:
        frozen = key_of(key)
        if frozen not in self._usual:
            self._learn_usual(self._edge_of(key))
        usual = self._usual.get(frozen, {})
        novel = [
            variable
            for variable, value in values.items()
            if value != usual.get(variable) and (frozen, variable, value) not in self._met
        ]
        for variable in novel:
            self._met.add((frozen, variable, values[variable]))
            self._values[variable].add(values[variable])
        return novel

    def _learn_usual(self, edge: int | None) -> None:
        """Repeat the play from which the graph has a key, to see the variables there."""
        if edge is None:
            return
        route = self._graph.route_to(edge)
        steps: list[Step] = []

        def on_key(key: object, frame: FrameType | None) -> None:
            frozen = key_of(key)
            if frozen not in self._usual and len(moves(steps)) <= len(route):
                self._usual[frozen] = self._variables.each(self._variables.read(frame))

        self._table(steps, choosing(route), on_key).play(self._rules.bound())

    def _table(
        self,
        steps: list[Step],
        pick: Callable[[Step], int],
        on_key: Callable[[object, FrameType | None], None],
    ) -> Replay:
        self._variables.next_play()
        table = _ReportingTable(self._rules.name, self._rules.players, steps, pick)
        table.on_key = on_key
        return table
