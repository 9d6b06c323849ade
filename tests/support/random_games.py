"""Seeded random games as plain nested nodes, which the oracles read and the library only plays."""

import random
from dataclasses import dataclass, field

from hypothesis import strategies

import counterplay as cp
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import CALL, can_raise, is_over, raise_bounds

seeds = strategies.integers(0, 10**6)
player_counts = strategies.integers(1, 3)


@dataclass(eq=False)
class Node:
    player: int | None = None  # None for chance and terminals
    infoset: tuple | None = None  # the player, and the name that the library should give it
    children: list = field(default_factory=list)
    labels: list = field(default_factory=list)
    odds: list | None = None
    seen_by: tuple = ()
    payoffs: list | None = None


def random_tree(seed, players, depth=4, zero_sum=False):
    rng, widths = random.Random(seed), {}

    def grow(views, left):
        if left == 0 or (left < depth - 1 and rng.random() < 0.15):
            payoffs = [rng.uniform(-2, 3) for _ in range(players)]
            return Node(payoffs=[payoffs[0], -payoffs[0]] if zero_sum else payoffs)
        node = Node(seen_by=tuple(p for p in range(players) if rng.random() < 0.4))
        if rng.random() < 0.3:
            weights = [rng.uniform(0.2, 1) for _ in range(rng.randint(2, 3))]
            node.odds = [weight / sum(weights) for weight in weights]
            node.labels = [f"c{k}" for k in range(len(weights))]
        else:
            node.player = rng.randrange(players)
            node.infoset = (node.player, " ".join(views[node.player]) or "(start)")
            width = widths.setdefault(node.infoset, rng.choice([1, 2, 2, 2, 3]))
            node.labels = [f"{'xyz'[node.player]}{k}" for k in range(width)]
        for label in node.labels:
            sees = [p in node.seen_by or p == node.player for p in range(players)]
            after = [(*view, label) if saw else view for view, saw in zip(views, sees, strict=True)]
            node.children.append(grow(after, left - 1))
        return node

    return grow([()] * players, depth)


def as_game(root, players):
    @cp.game(players=players)
    def random_game(table):
        node = root
        while node.children:
            if node.odds:
                label = table.chance(node.labels, node.odds, node.seen_by)
            else:
                label = table.choose(node.player, node.labels, node.seen_by)
            node = node.children[node.labels.index(label)]
        return node.payoffs

    return random_game


def nodes_of(root):
    yield root
    for child in root.children:
        yield from nodes_of(child)


def widths_of(root):
    return {node.infoset: len(node.children) for node in nodes_of(root) if node.infoset}


def random_profile(root, seed):
    rng, profile = random.Random(seed), {}
    for infoset, width in widths_of(root).items():
        weights = [rng.uniform(0.15, 1) for _ in range(width)]
        profile[infoset] = [weight / sum(weights) for weight in weights]
    return profile


def nested(profile):
    """The library's way to write a profile."""
    rows = {}
    for (player, name), row in profile.items():
        rows.setdefault(player, {})[name] = list(row)
    return rows


def flat(strategy):
    return {
        (p, name): list(row.values())
        for p, part in enumerate(strategy)
        for name, row in part.items()
    }


def random_line(rng, rules):
    """Yields the line of a random hand of hold'em before each action."""
    line = HandLine(PokerNotation(rules), rng.sample(range(52), 5))
    while not is_over(line.state):
        yield line
        least, most = raise_bounds(rules, line.state)
        raises = [least, most, rng.randint(least, min(3 * least, most))]
        line.take(rng.choice([CALL] * 3 + raises * can_raise(rules, line.state)))
