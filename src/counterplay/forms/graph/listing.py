"""From rules to their graph, its information sets and its tree, within a limit on size."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from counterplay import progress
from counterplay.errors import TooLargeError
from counterplay.forms.graph.exploring import Explorer
from counterplay.forms.graph.graph_infosets import GraphInfosets
from counterplay.forms.graph.key_checks import check_graph, extent_of_check
from counterplay.forms.graph.state_graph import StateGraph
from counterplay.forms.graph.unfolding import unfold
from counterplay.forms.graph.variant_search import Variants
from counterplay.forms.graph.view_automaton import DifferentOptionsError, automaton_of
from counterplay.forms.listed.builder import MAX_HISTORIES, too_large
from counterplay.forms.listed.tree import Tree
from counterplay.jit.cache import kernel_folder
from counterplay.jit.sources import digest_of_package
from counterplay.model.names import spell
from counterplay.rules.estimate import Census, check_that_it_ends, estimate_histories
from counterplay.rules.function import Rules, different_options, moves, seen_by
from counterplay.rules.helpers import is_ours


def graph_of(rules: Rules, max_histories: int, check: bool = False) -> StateGraph:
    """Explore a rules function, and check the graph against plays in plain Python.

    With keys the limit is on the graph's edges, and is never below the usual one.
    """
    check = check or not _passed_before(rules)
    variants = Variants()
    explorer = Explorer(rules, variants if check else None)
    suspect_depth = 100
    looks = 0
    census = Census(rules)
    most_edges = max(max_histories, MAX_HISTORIES)

    def look() -> None:
        nonlocal suspect_depth, looks
        if len(choices := explorer.choices) > suspect_depth:
            suspect_depth = 4 * len(choices)
            check_that_it_ends(rules, rules.steps_of(choices))
        looks += 1
        sampling = explorer.keys and (looks < 8 or looks.bit_count() == 1)
        edges = max(explorer.edges, census.estimate() if sampling else 0)
        if explorer.keys and edges > most_edges:
            raise TooLargeError(
                f"The keys of {rules.name} leave an estimated {edges:.2g} moves between "
                "states, and "
                f"the limit is {most_edges:,}. Raise it with --max-histories, or merge more plays."
            )
        if not explorer.keys:
            histories = explorer.edges if looks > 1 else estimate_histories(rules, max_histories)
            if histories > max_histories:
                raise too_large(rules.name, max_histories, histories)
        progress.report(f"Listing {rules.name}: {explorer.edges:,} moves so far")

    graph = explorer.run(look)
    if check:
        check_graph(rules, graph, explorer.edge_of, variants.edges)
        _note_pass(rules)
    graph.keys_checked = extent_of_check(graph)
    return graph


def _record_of_pass(rules: Rules) -> Path:
    """A built-in changes only with the package, so its check is kept until that changes."""
    digest = hashlib.sha256(f"{digest_of_package()} {rules.name}".encode())
    return kernel_folder() / f"checked-{digest.hexdigest()[:32]}"


def _passed_before(rules: Rules) -> bool:
    return is_ours(rules.function) and os.path.exists(_record_of_pass(rules))


def _note_pass(rules: Rules) -> None:
    if is_ours(rules.function):
        with suppress(OSError):  # without a cache, it is checked each time
            kernel_folder().mkdir(parents=True, exist_ok=True)
            _record_of_pass(rules).touch()


def infosets_of(rules: Rules, graph: StateGraph) -> GraphInfosets:
    """Find a graph's information sets, or say where one offers different options."""
    most = max(4 * len(graph.links.target), MAX_HISTORIES)
    try:
        return GraphInfosets(graph, *automaton_of(rules.name, graph, most))
    except DifferentOptionsError as clash:
        earlier, later = clash.args
        route = graph.route_to(int(graph.entrance[later]))
        step = moves(steps := rules.steps_of(route))[len(route)]
        before = steps[: [each is step for each in steps].index(True)]
        name = spell(seen_by(step.actor, before))
        offered = graph.moves[graph.links.move[earlier]]
        raise different_options(rules, steps, step, name, offered.labels) from None


def list_rules(rules: Rules, max_histories: int) -> Tree:
    """List every history of a rules function."""
    graph = graph_of(rules, max_histories)
    if graph.histories > max_histories:
        raise too_large(rules.name, max_histories, graph.histories)
    return unfold(infosets_of(rules, graph))[0]
