"""Every key of the tree works at every table."""

import random

import pytest
from pytest import approx

import counterplay as cp
from counterplay.poker.table.hand_state import after

from helpers import THREE_WAY, refused

STREET = {"bet": "50%", "raise": "3x"}
TABLE = {
    "stack": [60, 50, 40],
    "blinds": [0.5, 1],
    "buckets": 1,
    "cap": 2,
    "preflop": {"open": "2bb", "raise": "3x"},
    "flop": STREET | {"donk": "25%"},
    "turn": STREET | {"donk": ""},
}


def options(spec, line):
    return cp.browse(cp.Strategy.uniform(cp.spot(**spec)), line).options


@pytest.mark.parametrize(
    ("more", "line", "expected"),
    [
        ({}, "r2 c c Ks9h7d", "x b1.5"),  # both blinds act before the raiser
        ({}, "r2 c c Ks9h7d x", "x b1.5"),
        ({}, "r2 c c Ks9h7d x x", "x b3"),
        ({}, "f r2 c Ks9h7d x", "x b2"),  # the raiser has checked
        ({}, "r2 c c Ks9h7d x b1.5 c c 2c", "x"),
        ({}, "r2 c c Ks9h7d x b1.5 c c 2c x x", "x b5.25"),
        ({}, "r2 c c Ks9h7d x x x 2c", "x b3"),
        ({"after_raise": {"bet": "100%"}}, "f r2 c Ks9h7d", "x b2"),  # opening is no raise
        ({"after_raise": {"bet": "100%"}}, "f r2 r6 c Ks9h7d x", "x b12"),
        ({"add": ["r3", "r3 f c x b10%"]}, "", "f r2 r3"),
        ({"add": ["r3", "r3 f c x b20%"]}, "r3 f c Ks9h7d x", "x b1.3 b3.25"),
        ({"remove": "r2 r"}, "r2", "f c"),
        ({"remove": "r2 r"}, "r2 c", "f c r6"),
        ({"start": "r2 f"}, "", "f c r6"),
        ({"start": "r2 f c Ks9h7d"}, "", "x b1.13"),
    ],
)
def test_what_a_key_offers(more, line, expected):
    assert options(TABLE | more, line) == expected.split()


@pytest.mark.parametrize("seed", range(8))
def test_the_samplers_tree_is_that_of_the_menus(seed):
    rng = random.Random(seed)
    extras = {
        "after_raise": {"bet": "80%", "raise": "a"},
        "add": ["r2 c c x b40%", "r2 r9"],
        "remove": ["r2 f c b", "r2 c c x x b r"],
        "start": rng.choice(["r2", "r2 c", "r2 c c Ks9h7d x"]),
    }
    spec = TABLE | {key: value for key, value in extras.items() if rng.random() < 0.6}
    form = cp.spot(**spec).form
    menus = form.table.menus
    pending = [(form.game.tree.root, *form.table.start)]
    while pending:
        place, state, past = pending.pop()
        moves = menus.moves(state, past) if state.player >= 0 else {}
        branches = dict(form.game.tree.branches(place))
        assert list(branches) == list(moves)
        pending += [(branches[a], after(menus.rules, state, a), moves[a]) for a in moves]


def test_the_next_spot_has_the_same_tree():
    spec = TABLE | {
        "after_raise": {"bet": "80%"},
        "add": "r2 r6 f c x b2bb",
        "remove": "r2 r6 f c b r",
    }
    strategy = cp.Strategy.uniform(cp.spot(**spec))
    for line in ("r2 r6 f c Ks9h7d", "r2 f c Ks9h7d", "r2 c c Ks9h7d"):
        part = cp.solve_from(strategy, line, iterations=0).game
        moves = line.rpartition(" ")[0]
        ends = strategy.game.form.table.lines(3)
        expected = [each.removeprefix(f"{moves} ") for each in ends if each.startswith(f"{moves} ")]
        assert list(part.form.table.lines(3)) == expected


def test_a_start_has_the_values_of_the_line():
    """With every hand taking each action alike, the ranges there are those of the start."""
    whole = cp.browse(cp.Strategy.uniform(cp.spot(**THREE_WAY)), "b15 f")
    part = cp.evaluate(cp.spot(**THREE_WAY, start="b15 f"))
    assert part.values == approx([own.summary()["value"] for own in whole.ranges])
    sampled = cp.evaluate(cp.spot(**THREE_WAY, start="b15 f"), plays=200_000)
    assert sampled.values == approx(part.values, abs=2 * max(sampled.values_ci95))
    assert part.values[1] == 0


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"remove": "r7"}, "remove: The line 'r7' is not in the tree"),
        ({"start": "r2 c c"}, "start: It must end at a decision"),
        ({"start": "f f"}, "start: Nobody acts"),
        ({"flop": {"btn": {"donk": "20%"}}}, "flop.btn.donk: The last to act cannot donk"),
        ({"aggressor": "btn"}, "aggressor: This is for a spot that has a board"),
        ({"merge_suits": False}, "merge_suits: This is only for two or three seats"),
        ({"add": [f"r{total}" for total in range(3, 40)]}, "at most 33 actions"),
    ],
)
def test_a_mistake_is_named(more, message):
    with refused(message):
        cp.spot(**TABLE | more)
