"""One test for each row of the table of rules in docs/seats.md."""

import random
import shutil

import pytest
from pytest import approx

import counterplay as cp
from counterplay.model.game import as_sampled
from counterplay.poker.table.hand_state import (
    CALL,
    FOLD,
    after,
    before_the_flop,
    can_raise,
    faces_bet,
    first_state,
    is_over,
    raise_bounds,
)
from counterplay.poker.table.side_pots import paid_by, payoffs

from helpers import DATA

BLINDS = {"blinds": [0.5, 1]}
LIMPING = BLINDS | {"limp": "utg lj hj co btn sb", "callers": 8}
THREE = {"sb": "22", "bb": "33", "btn": "44"}


def at(line, **keys):
    """Give the options after a line, and the state there."""
    seats = keys.get("seats") or len(keys["stack"])
    if "limp" in keys:
        keys["limp"] = keys["limp"].split()[-(seats - 1) :]
    lines = as_sampled(cp.spot(**keys)).form.tree_lines
    return " ".join(lines.options(lines.read(line))), lines.read(line).place.state


@pytest.mark.parametrize(
    ("stack", "ante", "blind", "for_the_table"),
    [(4, 0, 4, 0), (6, 0, 4, 2), (3, 0, 3, 0), (9, 0, 4, 4), (4, 1, 3, 0), (7, 1, 4, 2)],
)
def test_the_big_blind_is_posted_before_its_ante(stack, ante, blind, for_the_table):
    rules = before_the_flop([60, 60, stack], [2, 4], ante, big_blind_ante=4)
    assert (rules.antes[2], rules.blinds[2], rules.dead_antes[2]) == (ante, blind, for_the_table)


def test_a_big_blind_with_nothing_for_its_ante_plays_for_the_whole_pot():
    spot = cp.spot(**BLINDS, stack=[15, 15, 1], big_blind_ante=1, push_fold=True)
    result = cp.solve(spot, iterations=300_000)
    first = cp.study(result, by="chart")
    pushes = next(row["share"] for row in first if (row["line"], row["action"]) == ("", "a15"))
    assert pushes == approx(0.193, abs=0.015)  # by an independent solve
    assert cp.browse(result).range("bb").summary("AA")["value"] > 0.5


@pytest.mark.filterwarnings("ignore:.*least legal")
def test_a_short_big_blind_is_called_in_full():
    keys = LIMPING | {"stack": [15, 15, 0.6], "preflop": {"open": "1.2bb"}}
    assert at("", **keys)[0] == "f c r2"
    assert at("c", **keys)[1].put_in == (100, 50, 60)


@pytest.mark.parametrize(("big_blind", "options"), [(0.6, "f c"), (0.5, ""), (0.3, "")])
def test_the_last_seat_with_chips_matches_only_what_is_there(big_blind, options):
    keys = BLINDS | {"stack": [15, 15, big_blind], "preflop": {"open": "2bb"}}
    found, state = at("f", **keys)
    assert found == options
    assert not options or state.faced == 60


def test_a_straddle_is_the_bet_to_raise():
    keys = {"seats": 4, "stack": 50, "blinds": [0.5, 1, 2], "preflop": {"open": "2.5bb"}}
    with pytest.warns(cp.CounterplayWarning, match="2.5 is below the least legal .* r4"):
        assert at("", **keys)[0] == "f r4"


def test_a_raise_adds_at_least_the_last_full_bet_or_raise():
    rules = before_the_flop([100, 13, 100, 100], [1, 2])
    state = after(rules, after(rules, first_state(rules), 10), 13)
    assert raise_bounds(rules, state) == (21, 100)


def test_a_short_all_in_does_not_reopen_for_limpers():
    keys = LIMPING | {"stack": [100, 100, 1.3, 100, 100], "preflop": {"open": "a", "raise": "3x"}}
    assert at("c c a1.3 f f", **keys)[0] == "f c"
    assert at("c c a1.3 f f c", **keys)[0] == "f c"
    assert at("c c a1.3 f", **keys)[0] == "f c r3.9"  # the big blind has not moved yet


@pytest.mark.filterwarnings("ignore:.*least legal")
def test_nor_for_checkers():
    flop = {"flop": {"bet": "a", "raise": "2x"}, "preflop": {"open": "a"}}
    keys = LIMPING | flop | {"stack": [20, 20, 1.4]}
    assert at("c c x x a0.4", **keys)[0] == "f c r1.4"
    assert at("c c x x a0.4 c", **keys)[0] == "f c"
    river = {"board": "AsKsQsJsTs", "pot": 9, "stack": [50, 1, 50], "ranges": THREE}
    river |= {"min_bet": 3, "river": {"bet": "a", "raise": "2x"}}
    assert at("x a1", **river)[0] == "f c r4"
    assert at("x a1 c", **river)[0] == "f c"


def test_short_all_ins_that_add_up_to_a_raise_reopen():
    rules = before_the_flop([100, 3, 4, 100, 100], [1, 2])
    state = first_state(rules)
    for action in CALL, 3, 4, FOLD, CALL:
        state = after(rules, state, action)
    assert state.player == 0
    assert can_raise(rules, state)


def test_a_pot_is_chopped_evenly():
    spot = cp.spot(board="AsKsQsJsTs", pot=5, stack=9, ranges=THREE)
    assert cp.solve(spot, iterations=1).values == approx([5 / 3] * 3)


def test_an_uncalled_bet_comes_back_and_a_short_stack_wins_only_its_share():
    rules = before_the_flop([50, 20, 5], [1, 2])
    end = after(rules, after(rules, after(rules, first_state(rules), 50), CALL), CALL)
    assert payoffs(rules, end, [1, 2, 3]) == [-20, 30 - 20, 15 - 5]


@pytest.mark.parametrize("seed", range(200))
def test_random_hands_keep_to_the_rules(seed):
    rng = random.Random(seed)
    stacks = [rng.randint(1, rng.choice([6, 12, 40])) for _ in range(rng.randint(3, 7))]
    blinds = [2, 4, 8][: rng.choice([2, 3])]
    rules = before_the_flop(stacks, blinds, rng.choice([0, 1]), rng.choice([0, 4]))
    state = first_state(rules)
    street = full_raise = None
    while not is_over(state):
        if state.street != street:
            street = state.street
            full_raise = 4 if street else max(4, *rules.blinds)
            last_faced = {}
        actions = [CALL, CALL, *[FOLD] * faces_bet(state)]
        if can_raise(rules, state):
            least, most = raise_bounds(rules, state)
            assert least == min(state.faced + full_raise, most)
            assert state.faced - last_faced.get(state.player, -99) not in range(full_raise)
            actions += [least, most]
        action = rng.choice(actions)
        full_raise = max(full_raise, action - state.faced)
        last_faced[state.player] = max(action, state.faced)
        state = after(rules, state, action)
    net = payoffs(rules, state, [rng.randrange(3) for _ in stacks])
    assert sum(net) == approx(0, abs=1e-9)
    assert all(-paid_by(rules, state, seat) <= won for seat, won in enumerate(net))


@pytest.mark.parametrize("name", ["big_blind_ante", "short_blind", "straddle", "chop"])
def test_a_stored_run_keeps_its_tree_also_when_it_is_saved_again(name, tmp_path):
    path = shutil.copy(DATA / "runs-v3-rules" / f"{name}.run", tmp_path)
    old = cp.Solver.open(path).game
    cp.resume(path, iterations=20)
    again = cp.Solver.open(path).game
    today = cp.spot(**{key: value for key, value in old.spec.items() if key != "rules"})
    assert again.form.facts.identity == old.form.facts.identity != today.form.facts.identity


def test_a_stored_run_still_fits_its_spot_if_the_tree_is_the_same():
    path = DATA / "runs-v3" / "seated.run"
    keys = {key: value for key, value in cp.Solver.open(path).game.spec.items() if key != "rules"}
    assert cp.evaluate(cp.spot(**keys), path, plays=100).values
