"""A key that forgets a variable is refused, and a result says how far its keys were checked."""

import dataclasses
import dis

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.research.description import describe
from counterplay.rules.liveness import live_variables

from helpers import invoke_json, refused


@cp.game(players=2)
def heist(table, turns=18, length=8, step=1, remembers=False):
    camera = table.choose(1, range(1, length), seen_by=())
    at, loot = 0, False
    for turn in range(turns):
        table.state((turn, at, camera, loot and remembers))
        at = table.choose(0, [x for x in (at - step, at + step) if 0 <= x <= length], seen_by=())
        if at == camera and table.chance([0, 1], [0.9, 0.1]):
            return -1, 1
        loot |= at == length
        if at == 0:
            break
    return (10, -10) if loot and at == 0 else (0, 0)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("length", [3, 5, 7, 8, 9, 10, 16])
def test_a_forgotten_flag_is_refused_at_every_size(length, step):
    with refused("leaves something out"):
        cp.solve(heist(turns=max(18, 2 * length), length=length, step=step))


def test_with_the_flag_in_its_key_the_heist_pays():
    result = cp.solve(heist(remembers=True))
    assert result.values[0] == approx(7.91, abs=1e-4)
    assert result.keys_checked == "sampled"
    assert any("not proved" in note for note in result.notes)


@dataclasses.dataclass
class Thief:
    at: int = 0
    path: list = dataclasses.field(default_factory=list)


def in_an_object(table, length):
    thief = Thief()
    thief.loot = False
    for turn in range(2 * length):
        table.state((turn, thief.at))
        thief.at += table.choose(0, [-1, 1] if thief.at else [1])
        thief.loot |= thief.at == length
    return thief.loot and thief.at == 0


def walk(table, turn, at):
    table.state((turn, at))
    return at + table.choose(0, [-1, 1] if at else [1])


def in_a_caller_beside_a_diary(table, length):
    at, loot, diary = 0, False, []
    for turn in range(2 * length):
        at = walk(table, turn, at)
        diary.append(at)
        loot |= at == length
    return loot and at == 0


def in_a_counter(table, length):
    at = rests = 0
    for turn in range(2 * length):
        table.state(turn)
        rests += table.choose(0, [0, 1])
    return rests == 2 * length + at


@pytest.mark.parametrize("rules", [in_an_object, in_a_caller_beside_a_diary, in_a_counter])
def test_wherever_the_variable_is(rules):
    with refused("leaves something out"):
        cp.solve(cp.game(players=1)(rules)(length=13))


@pytest.mark.parametrize("winner", [(5, 7), (295, 7), (299, 199)])
def test_a_flag_is_found_at_whichever_merge_it_is_set(winner):
    @cp.game()
    def late(table):
        a, b = table.choose(0, range(300)), table.choose(0, range(200))
        jackpot = table.choose(0, ["x", "y"]) == "y" and (a, b) == winner
        table.state((a, b))
        table.choose(1, ["ok"])
        return (100, -100) if jackpot else (0, 0)

    with refused("leaves something out"):
        cp.solve(late)


PRICES = {f"item {n}": n for n in range(1326)}
TREE = [Thief(n, [Thief(m) for m in range(10)]) for n in range(300)]
LAST = {"flag": False}


class Holder:
    __slots__ = ("beside", "flag")

    def __init__(self, flag, beside):
        self.flag = flag
        self.beside = beside


def in_a_closure(flag):
    return lambda: flag


def in_a_global(flag):
    LAST["flag"] = flag
    return LAST


def in_a_long_list(flag):
    return [0] * 3000 + [flag]


HIDING_PLACES = {
    "beside constants": (lambda flag: Holder(flag, PRICES), lambda held: held.flag),
    "beside constant objects": (lambda flag: Holder(flag, TREE), lambda held: held.flag),
    "in a dict beside constants": (lambda flag: {0: PRICES, 1: flag}, lambda held: held[1]),
    "among a copy of constants": (lambda flag: PRICES | {"flag": flag}, lambda held: held["flag"]),
    "after many objects": (
        lambda flag: [Holder(flag and n == 249, None) for n in range(250)],
        lambda held: held[-1].flag,
    ),
    "in a long list": (in_a_long_list, lambda held: held[-1]),
    "in a view of an array": (
        lambda flag: np.array([[0, 0]] * 99 + [[flag, 0]])[:, 0],
        lambda held: held[-1],
    ),
    "as a function": (lambda flag: (lambda: 1) if flag else (lambda: 0), lambda held: held()),
    "in a closure": (in_a_closure, lambda held: held()),
    "in a global": (in_a_global, lambda held: held["flag"]),
}


def hiding(place, in_the_key):
    hide, find = HIDING_PLACES[place]

    @cp.game(players=1)
    def game(table):
        a = table.choose(0, range(12))
        b = table.choose(0, range(12))
        held = hide(table.choose(0, "xy") == "y" and (a, b) == (10, 7))
        table.state((a, b, in_the_key and bool(find(held))))
        for _ in range(7):  # so that there are too many plays to check them all
            table.choose(0, "lr")
            table.state((a, b, _, in_the_key and bool(find(held))))
        return 100 * bool(find(held))

    return game


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_flag_is_found_in_an_object_of_any_size(place):
    with refused("leaves something out"):
        cp.solve(hiding(place, in_the_key=False))


def test_and_with_the_flag_in_its_key_such_a_game_pays():
    result = cp.solve(hiding("beside constants", in_the_key=True))
    assert result.values[0] == approx(100, abs=0.01)


def set_flag(value):
    global FLAG
    FLAG = value


def flag_is_set():
    return FLAG


FLAG = False


def test_a_rare_flag_in_a_global_that_only_helpers_touch_beside_a_diary():
    @cp.game(players=1)
    def game(table):
        diary = [table.choose(0, range(60)), table.choose(0, range(60)), table.choose(0, range(30))]
        set_flag(diary == [41, 7, 23])
        table.state(diary[0])
        table.choose(0, "lr")
        return len(diary) * flag_is_set()

    with refused("leaves something out"):
        cp.solve(game)


def test_a_small_game_is_checked_whole_however_long_its_plays():
    held = {}  # no local variable shows it

    @cp.game(players=1)
    def game(table):
        held["pair"] = table.choose(0, range(50)), table.choose(0, range(50))
        table.state("rest")
        for _ in range(100):
            table.choose(0, ["wait"])
        return held["pair"] == (1, 1)

    with refused("leaves something out"):
        cp.solve(game)


@pytest.mark.parametrize(
    ("game", "extent"),
    [("kuhn", None), ("leduc", "proved"), ("dark_hex(rows=2,columns=3)", "sampled")],
)
def test_every_result_and_info_say_how_far(game, extent, tmp_path):
    cp.solve(game, iterations=1, save=tmp_path / "run")
    assert describe(cp.load(game))["keys_checked"] == extent
    assert invoke_json("resume", tmp_path / "run", "--iterations", 2)["keys_checked"] == extent


def test_only_variables_that_are_read_again_are_compared():
    def rules(table):
        kept = spent = 1
        for _ in range(3):
            table.state(0)
            spent = 2
            kept += spent
        return kept

    call = [each for each in dis.get_instructions(rules) if each.opname == "CALL"][-1]
    assert live_variables(rules.__code__, call.offset) == ["kept", "table"]


def test_too_many_sequences_are_counted_from_below():
    @cp.game(players=2)
    def race(table, rounds=9):
        lead = 0
        for round_ in range(rounds):
            table.state((round_, lead))
            pushes = [table.choose(player, [0, 1], seen_by=()) for player in (0, 1)]
            lead += pushes[0] - pushes[1] + table.chance([-1, 1])
        return lead, -lead

    assert "at least 4.4e+12 sequences" in race(rounds=40).form.why
    assert cp.load(race(rounds=3)).form.infosets.size == 2 * (2 + 4 + 8)
