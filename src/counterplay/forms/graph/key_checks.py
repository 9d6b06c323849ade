"""Check the graph against plays in plain Python. That finds wrong keys, and unrepeatable rules."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.forms.graph.state_graph import StateGraph
from counterplay.forms.graph.variant_search import Difference, Played, Route, VariantSearch
from counterplay.model.form import KeysChecked
from counterplay.model.names import TELL, spell
from counterplay.rules.function import Rules, at_random, choosing
from counterplay.rules.table import Step
from counterplay.text import shorten

_EVERY_PLAY = 3000  # a game with keys and no more plays than this is checked whole
_EVERY_STEP = 100_000  # and so is one whose plays have no more moves than this in all
_FEWEST_SAMPLED = 1000
_MERGES_PER_PLAY = 200
_PLAYS_PER_REPEAT = 128
_STEPS_FOR_VARIANTS = 400_000  # and four more for each edge


def check_graph(
    rules: Rules,
    graph: StateGraph,
    edge_of: Callable[[object], int | None],
    variant_edges: Mapping[Difference, list[int]],
) -> None:
    """Raise an error at the first play that the graph gets wrong, and say how far that shows."""
    plays: Iterable[Played]
    if graph.merges and _can_be_checked_whole(graph):
        plays = _played(rules, _every_route(graph))
    else:
        most_steps = _STEPS_FOR_VARIANTS + 4 * len(graph.links.target)
        variants = VariantSearch(rules, graph, edge_of).plays(variant_edges, most_steps)
        plays = chain(_sampled_plays(rules, graph), variants)

    for count, (table, steps, payoffs) in enumerate(plays, 1):
        if found := _first_difference(graph, steps, payoffs):
            edge, depth, there, here = found
            made = [step.choice for step in steps[:depth] if step.actor != TELL]
            # The graph has its version from the first play to take that edge, or meet a key on it.
            sources = [edge, *(edge_of(key) for key, at in table.keys[::-1] if at <= depth)]
            routes = (graph.route_to(each) for each in sources if each is not None)
            other = next((route for route in routes if route != made), None)
            raise _wrong(rules, steps, payoffs, other, depth, there, here)
        if count % 100 == 0:
            progress.report(f"Checking {rules.name}: {count:,} plays so far")


def extent_of_check(graph: StateGraph) -> KeysChecked:
    """Say what passing `check_graph` shows of the keys."""
    if not graph.keyed:
        return None
    return "proved" if not graph.merges or _can_be_checked_whole(graph) else "sampled"


def _can_be_checked_whole(graph: StateGraph) -> bool:
    plays = graph.terminal_count
    return plays <= _EVERY_PLAY or plays * graph.depth <= _EVERY_STEP


def _played(rules: Rules, routes: Iterable[Route]) -> Iterator[Played]:
    """Play each route, and on from its end at random."""
    pick = at_random(3)
    for route in routes:
        steps: list[Step] = []
        table = rules.table(steps, choosing(route, pick))
        yield table, steps, table.play(rules.bound())


def _every_route(graph: StateGraph) -> Iterator[Route]:
    target = graph.links.target
    pending: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    while pending:
        edge, route = pending.pop()
        if target[edge] < 0:
            yield route
        else:
            onward = enumerate(graph.edges_of(target[edge]))
            pending += [(later, (*route, choice)) for choice, later in onward]


def _sampled_plays(rules: Rules, graph: StateGraph) -> Iterator[Played]:
    """Play at random from the start, and from places where one play is merged into another."""
    steps_left = 200_000 + 4 * len(graph.links.target)
    for played in _played(rules, _sampled_routes(graph)):
        yield played
        steps_left -= len(played[1])
        if steps_left < 0:
            return


def _sampled_routes(graph: StateGraph) -> Iterator[Route]:
    if not graph.merges:  # only unrepeatable rules can be wrong
        yield from [()] * (32 + graph.terminal_count // _PLAYS_PER_REPEAT)
        return
    yield from [()] * 32
    target = graph.links.target
    onward = np.flatnonzero(target >= 0)
    merging = onward[graph.entrance[target[onward]] != onward].tolist()
    ending = np.flatnonzero(target < 0)  # a play may have been merged at its last key
    merging += ending[:: 1 + len(target) // 20_000].tolist()
    random.Random(0).shuffle(merging)
    for count in range(_FEWEST_SAMPLED + len(merging) // _MERGES_PER_PLAY):
        yield graph.route_to(merging[count % len(merging)])


def _first_difference(
    graph: StateGraph, steps: list[Step], payoffs: tuple[float, ...]
) -> tuple[int, int, str, str] | None:
    """The edge, the number of steps before it was left, and what happens there and here."""
    links = graph.links
    edge = 0
    start = 0
    for depth, step in enumerate([*steps, None]):
        if step is not None and step.actor == TELL:
            continue
        expected = graph.effects[links.effect.item(edge)]
        seen = steps[start:depth]
        if [(e.source, e.key, e.audience) for e in expected] != [
            (s.actor, s.keys[s.choice], s.audience) for s in seen
        ]:
            there = _shows((event.label, event.audience) for event in expected)
            return edge, depth, there, _shows((each.item[1], each.audience) for each in seen)
        if (target := links.target.item(edge)) < 0:
            paid = tuple(graph.payoffs[~target].tolist())
            if step is None and (
                paid == payoffs or np.allclose(paid, payoffs, 1e-12, 1e-12 * graph.payoff_range)
            ):
                return None
            return edge, depth, f"pays {paid}", str(step or f"pays {payoffs}")
        move = graph.moves[links.move.item(target)]
        if step is None or step.meaning != (
            move.actor,
            move.keys,
            move.probabilities,
            move.audience,
        ):
            return (
                edge,
                depth,
                str(Step(move.actor, (), (), (), *move[1:])),
                str(step or f"pays {payoffs}"),
            )
        edge = links.first.item(target) + step.choice
        start = depth
    raise AssertionError("every play ends")


def _shows(events: Iterable[tuple[str, tuple[int, ...]]]) -> str:
    shown = [f"{label!r} to players {list(audience)}" for label, audience in events]
    return f"shows {', '.join(shown) or 'nothing'}"


def _wrong(
    rules: Rules,
    steps: list[Step],
    payoffs: tuple[float, ...],
    route: list[int] | None,
    depth: int,
    there: str,
    here: str,
) -> CounterplayError:
    if (again := rules.play(steps, None)) != payoffs:
        there = f"paid {payoffs}"
        here = f"pays {again}"
    elif route is not None:
        return CounterplayError(
            f"{rules.name}: a key of table.state leaves something out. It merges plays "
            "that differ: "
            f"after {_spelt(rules.steps_of(route), len(route))} the game "
            f"{shorten(there)}, but after "
            f"{_spelt(steps[:depth], depth)} it {shorten(here)}."
        )
    return rules.table(steps).unrepeatable(
        f"it once {there}, and now {here}", [*steps, None][depth]
    )


def comes_round(rules: Rules, key: object, choices: list[int], first_met: int) -> CounterplayError:
    """Word the error for a key that one play meets twice."""
    steps: list[Step] = []
    with suppress(EOFError):
        rules.play(steps, choosing(choices, _stop))
    return CounterplayError(
        f"{rules.name}: the key {shorten(repr(key))} of table.state comes after "
        f"{_spelt(steps, first_met)}, and again after {_spelt(steps, len(choices))}. So the game "
        "does not end, or the key leaves something out."
    )


def _stop(_step: Step) -> int:
    raise EOFError


def _spelt(steps: list[Step], moves: int) -> str:
    made = [step.item for step in steps if step.actor != TELL][:moves]
    return f"the play {shorten(spell(made, sources=True), 400)}" if made else "the start"
