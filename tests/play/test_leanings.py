import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.poker.cards.hand_classes import FINER, Selection
from counterplay.poker.cards.notation import HAND_NUMBERS, HOLDS, parse_cards

from helpers import POLAR, PUSH_FOLD, invoke, invoke_json, refused

SPOT = {
    "board": "Ks9h7d4c2s",
    "pot": 100,
    "stack": 200,
    "ranges": {"oop": "99-55,AKs,KQs,KTs,QJs,JTs,A9s", "ip": "TT+,77,AQs+,A5s,KJs,98s,T8s"},
    "river": {"bet": "50%,125%", "raise": "a"},
}


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    path = tmp_path_factory.mktemp("locks") / "river.run"
    cp.solve(cp.spot(**SPOT), target="0.01%", save=path)
    return path


def locked_range(solved, line, *sayings):
    """Give the range at a line under a lock, before the opponent has adapted."""
    rows = cp.lock_as(solved, *sayings)
    position = cp.browse(solved, line)
    table = rows[position.seats[position.player]]
    play = [list(table[f"{hand} {line}".strip()].values()) for hand in position.hands]
    return position.range()._replace(strategy=np.array(play))


@pytest.mark.parametrize("share", [0, 35, 70, 100])
def test_a_frequency_is_met_from_the_weakest_up(solved, share):
    own = locked_range(solved, "x b50", f"x b50: folds {share}%, weakest first")
    assert own.summary()["strategy"]["f"] == approx(share / 100, abs=1e-6)
    folds = own.strategy[np.argsort(own.equity), 0]
    assert (np.diff(folds) <= 1e-9).all()


def test_a_shift_is_from_the_solution(solved):
    before = cp.browse(solved, "x").range()
    for way, sign in (("more", 1), ("less", -1)):
        own = locked_range(solved, "x", f"check: ip bets 10 points {way}")
        checks = before.summary()["strategy"]["x"] - sign / 10
        assert own.summary()["strategy"]["x"] == approx(checks, abs=1e-6)
        assert (sign * (before.strategy[:, 0] - own.strategy[:, 0]) >= -1e-6).all()


def test_a_class_alone_and_two_sayings_on_one_line(solved):
    own = locked_range(solved, "x", "x: overpair b125 50%", "x: set checks 100%")
    assert own.summary("overpair")["strategy"]["b125"] == approx(0.5)
    assert own.summary("set")["strategy"]["x"] == approx(1)
    before = cp.browse(solved, "x").range().summary("ace_high")["strategy"]
    assert own.summary("ace_high")["strategy"] == approx(before, abs=1e-6)


def test_the_cost_is_one_figure_by_every_route(solved, tmp_path):
    saying = "x b50: folds 90%"
    files = "--save", tmp_path / "pool.run", "--to", tmp_path / "pool.csv"
    found = invoke_json("lock", solved, saying, *files)
    assert found["player"] == 0
    assert found["cost"] > 10 * found["error"]
    assert found["plays"][0]["after"] == approx(0.9, abs=0.03)
    assert cp.lock_cost(tmp_path / "pool.run").cost == approx(found["cost"], abs=2 * found["error"])
    again = cp.solve(cp.spot(**SPOT), lock=tmp_path / "pool.csv", target="0.01%")
    assert again.values == approx(found["locked_values"], abs=found["error"])
    assert invoke("show", tmp_path / "pool.run", "--lock-cost").startswith("The lock costs oop ")


def test_what_a_forbidden_size_costs(tmp_path):
    polar = POLAR | {"river": {"oop": {"bet": "50%,a"}}}
    cp.solve(cp.spot(**polar), target="0.001%", save=tmp_path / "polar.run")
    found = invoke_json("lock", tmp_path / "polar.run", "never shoves")
    assert found["cost"] == approx(
        50 * (1 / 2 - 1 / 3), abs=0.02
    )  # the nuts win 100·b/(pot+b) more


def test_before_the_flop():
    solved = cp.solve(cp.spot(**PUSH_FOLD), iterations=50_000)
    rows = cp.lock_as(solved, "a f: calls 5%")
    here = cp.browse(cp.solve(solved.game, lock=rows, iterations=1000), "a f")
    assert here.mean(list(here.hands))["strategy"][1] == approx(0.05)
    assert here["AA"].strategy["c"] == 1


@pytest.mark.parametrize(
    ("saying", "message"),
    [
        ("x b50: folds 10% more", "Cannot read"),
        ("x b50: folds", "Cannot read"),
        ("x b50: folds 170%", "more than all"),
        ("x b50: folds 99 points more", "already"),
        ("x b50: ip folds 70%", "oop who acts"),
        ("x: folds 70%", "choices there are: x, b50, b125"),
        ("x x: folds 70%", "Nobody acts"),
        ("x b50: quads folds 5%", "never gets there"),
    ],
)
def test_what_cannot_be_meant_is_refused(solved, saying, message):
    with refused(message):
        cp.lock_as(solved, saying)


@pytest.mark.parametrize(
    ("board", "name", "inside", "outside"),
    [
        ("Ks9h7d", "top_pair_tp", "AhKh", "KhQh"),
        ("As9h7d", "tptk", "AhKh", "AhQh"),
        ("Ks9h7d", "top_pair_good_kicker", "KhTh", "Kh8h"),
        ("Ks9h7d", "top_pair_good_kicker+", "AhAd", "Kh8h"),
        ("Ks9h7d", "2nd-pair", "Ah9d", "Ah7h"),
        ("Ks9h7d", "middle_pocket_pair", "8h8d", "6h6d"),
        ("Ks9h7d", "3rd-pair", "Ah7h", "8h8d"),
        ("Ks9h7d4c", "low_pair", "Ah4h", "Ah7h"),
        ("Qs9h7d", "king_high", "Kh2d", "AhKh"),
        ("Ks7h7d", "top_fullhouse", "KhKd", "Kh7s"),
        ("Ks9s7d", "bdfd_1card", "As2h", "Ad2d"),
        ("Ks9s7d", "bdfd_2card", "Ad2d", "As2h"),
        ("Ks9h7d", "8out_straight_draw", "Th8s", "QhJs"),
        ("Ks9h7d", "4out_straight_draw", "QhJs", "Th8s"),
    ],
)
def test_finer_classes_and_other_names(board, name, inside, outside):
    picked = Selection(name).on(parse_cards(board))
    assert picked[HAND_NUMBERS[inside]]
    assert not picked[HAND_NUMBERS[outside]]


@pytest.mark.parametrize("seed", range(10))
def test_finer_classes_divide_their_class(seed):
    board = np.random.default_rng(seed).choice(52, 3 + seed % 3, replace=False).tolist()
    live = ~HOLDS[board].any(axis=0)
    for whole, parts in FINER.items():
        counts = sum(1 * Selection(part).on(board) for part in parts)
        assert (counts == Selection(whole).on(board))[live].all()


def test_a_ban_holds_under_other_sayings_on_its_line():
    river = {"bet": "30% 60% a", "raise": "a"}
    ranges = {"oop": "AA,QQ,99,76s", "ip": "KK,JJ,88"}
    solved = cp.solve(cp.spot("Ts3h2h5c9s", 100, 100, ranges, river=river))
    for bans in (["a100"], ["b30"], ["b60"], ["a100", "b60"], ["b30", "b60"]):
        lock = cp.lock_as(solved, *(f"x: never {ban}" for ban in bans), "x: bets 90%")
        play = cp.browse(cp.solve(solved.game, lock=lock, iterations=1), "x").range()
        assert [play.strategy[:, play.actions.index(ban)].max() for ban in bans] == [0] * len(bans)
    with refused("another phrase forbids"):
        cp.lock_as(solved, "x: never b30", "x: b30 50%")


@pytest.mark.parametrize(
    "sayings",
    [
        ("folds 70%", "calls 50%"),
        ("folds 70%", "folds 50%"),
        ("folds 70%", "calls 10%", "raises 10%"),
        ("folds 95%", "top_pair+ calls 100%"),
        ("never c", "never a", "folds 70%"),
    ],
)
def test_sayings_that_cannot_all_hold_are_refused(solved, sayings):
    for order in sayings, sayings[::-1]:
        with refused("cannot hold together"):
            cp.lock_as(solved, *(f"x b50: {saying}" for saying in order))


@pytest.mark.parametrize("seed", range(10))
def test_sayings_that_can_all_hold_do_in_any_order(solved, seed):
    rng = np.random.default_rng(seed)
    folds, calls = rng.integers(0, 35, 2).tolist()
    sayings = [f"folds {folds}%", f"calls {calls + 30}%", "set calls 50%"]
    own = locked_range(solved, "x b50", *(f"x b50: {each}" for each in rng.permutation(sayings)))
    shares = own.summary()["strategy"]
    assert (shares["f"], shares["c"]) == approx((folds / 100, calls / 100 + 0.3), abs=1e-6)
    assert own.summary("set")["strategy"]["c"] == approx(0.5, abs=1e-6)
    assert own.strategy.sum(axis=1) == approx(1)
