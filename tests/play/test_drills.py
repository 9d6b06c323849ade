"""Playing against a solution: whole hands on every kind of game, and the grades of choices."""

import random
import re
from functools import cache

import numpy as np
import pytest
import tomli_w
from pytest import approx
from typer.testing import CliRunner

import counterplay as cp
from counterplay.cli import app
from counterplay.games import BUILT_IN
from counterplay.play.drills.choosing import drill_on, open_drill
from counterplay.poker.cards.notation import HAND_NUMBERS, parse_cards

from helpers import POLAR, PUSH_FOLD, SHORT_HANDED, THREE_WAY, refused

pytestmark = pytest.mark.slow

TURN = {
    "board": "Ts3h2h5c",
    "pot": 100,
    "stack": 200,
    "ranges": {"oop": "AA,QQ,76s", "ip": "KK,AhKh,JTs"},
    "turn": {"bet": "50%", "raise": "a"},
    "river": {"bet": "50%"},
}
SMALL = {
    "holdem": "holdem(stack=8,buckets=3,bucketing=percentile)",
    "holdem2": "holdem2(stack=6,buckets=2)",
    "dark_hex": "dark_hex(rows=2,columns=2)",
}


@cache
def solved(name):
    specs = {"polar": POLAR, "turn": TURN, "start": TURN | {"start": "x b50"}}
    specs |= {"three": THREE_WAY, "push": PUSH_FOLD, "short": SHORT_HANDED}
    if name == "again":
        return cp.solve_from(solved("turn"), "b50 c 9s")
    if name == "quick":
        return cp.solve(cp.spot(**TURN | {"board": "Jh8h4c", "flop": {"bet": "50%"}}), quick=True)
    spot = cp.spot(**specs[name])
    return cp.solve(spot, iterations=3000 if spot.form.is_sampled else 400)


def played(drill, seat, rng, choose=None):
    """Play one game, and give its last scene and the grades."""
    path, grades = drill.deal(rng), []
    while (scene := drill.scene(path := drill.play_on(path, seat, rng), seat)).payoff is None:
        labels = [option.label for option in scene.options]
        path, grade = drill.take(path, choose(path, labels) if choose else rng.choice(labels))
        grades.append(grade)
    return scene, grades


def calls(_path, labels):
    return next(label for label in labels if label in ("x", "c", "check", "call"))


def typed(run, *arguments, moves=""):
    done = CliRunner().invoke(
        app, ["play", str(run), *map(str, arguments)], input=moves, catch_exceptions=False
    )
    return done.stdout


@pytest.mark.parametrize("name", BUILT_IN)
def test_whole_games_of_every_built_in(name):
    large = name in ("phantom_ttt", "battleship")
    result = cp.solve(SMALL.get(name, name), "os" if large else "auto", iterations=20)
    drill = drill_on(result.strategy, trained=True)
    rng = random.Random(0)
    for seat in drill.seats * 3:
        scene, grades = played(drill, seat, rng)
        assert np.isfinite(scene.payoff)
        assert all(sum(grade.strategy.values()) == approx(1) for grade in grades)


@pytest.mark.parametrize("name", ["start", "again", "quick", "three", "push", "short"])
def test_whole_hands_of_spots(name):
    drill = drill_on(solved(name).strategy, trained=True)
    rng = random.Random(0)
    for seat in drill.seats:
        scene, _ = played(drill, seat, rng)
        left = set(range(len(drill.names))) - set(scene.table.folded)
        assert set(scene.table.hands) == ({seat, *left} if len(left) > 1 else {seat})
        assert len(left) == 1 or len(scene.table.board) == 10


def test_the_second_round_of_holdem2_has_values():
    drill = drill_on(cp.solve(SMALL["holdem2"], iterations=50).strategy, trained=True)
    games = [played(drill, 0, random.Random(seed), calls) for seed in range(8)]
    assert any(len(grades) > 1 and grades[1].loss is not None for _, grades in games)


def test_the_solution_wins_its_value_and_the_dead_pot_is_no_winnings():
    drill = drill_on(solved("polar").strategy, trained=True)
    rng = random.Random(0)

    def as_solved(path, labels):
        shares = drill.take(path, labels[0])[1].strategy
        return rng.choices(list(shares), list(shares.values()))[0]

    games = [played(drill, 0, rng, as_solved) for _ in range(1500)]
    won = np.array([scene.payoff for scene, _ in games])
    assert won.mean() == approx(200 / 3 - 50, abs=3 * won.std() / len(won) ** 0.5)
    assert not any(grade.mistake for _, grades in games for grade in grades)


def test_folding_the_nuts_loses_the_pot_and_the_bet():
    drill = drill_on(solved("polar").strategy, True, "b50 a100")
    path = [HAND_NUMBERS["AdAc"], HAND_NUMBERS["KdKc"], *parse_cards(POLAR["board"])]
    assert drill.scene(path, 0).options == [("f", 0), ("c", 50)]
    drill = drill_on(solved("turn").strategy, True)
    path = [HAND_NUMBERS["AdAc"], HAND_NUMBERS["KdKc"], *parse_cards("Ts3h2h5c9s"), 0, 50]
    later, grade = drill.take(path, "Fold")
    hand = cp.browse(solved("turn"), "x b50")["AdAc"]
    assert grade.loss == approx(max(hand.values.values()) - hand.values["f"])
    assert grade.mistake
    assert grade.loss > 100
    assert drill.scene(later, 0).payoff == -50
    assert drill.scene(later, 0).table.board == "Ts3h2h5c"


def test_a_line_deals_the_hands_that_come_there():
    drill = drill_on(solved("polar").strategy, True, "b50")
    rng = random.Random(0)
    holds_aces = [drill.scene(drill.deal(rng), 0).sees[0] == "A" for _ in range(2000)]
    assert np.mean(holds_aces) == approx(3 / 4, abs=0.03)


@pytest.mark.parametrize("game", ["kuhn", cp.spot(**POLAR)])
def test_what_is_not_solved_is_not_charged(game, tmp_path):
    cp.solve(game, iterations=0, save=tmp_path / "run")
    _, grades = played(open_drill(tmp_path / "run"), 0, random.Random(0))
    assert {(grade.status, grade.loss, grade.mistake) for grade in grades} == {
        ("unsolved", None, False)
    }


@pytest.mark.parametrize(
    "path", [[], [0, 0, 1, 2, 3, 4, 5], [1325, 1100, 35, 6, 2, 12, 31, 7], [-1] * 7]
)
def test_a_path_from_outside_is_checked(path):
    with refused("no such history|no action 'b7'"):
        drill_on(solved("polar").strategy, True).take(path, "x")


def test_the_terminal_shows_the_table_and_the_loss(tmp_path):
    cp.solve(cp.spot(**POLAR), save=(run := tmp_path / "polar.run"))
    shown = typed(
        run, "--player", "ip", "--line", "b50", "--big-blind", 10, moves="b7\ncall\nraise 100\n"
    )
    assert "Board Ts 3h 2h 5c 9s   Pot 150   To call 50" in shown
    assert re.search(r"ip \(you\) +stack 100 +K. K.", shown)
    assert "Your move (f, c for 50, a100 for 100):\nThat is not one of them." in shown
    assert re.search(r"oop +stack 50 +[AQ]. [AQ].", shown)
    loss = float(re.search(r"A mistake: it loses (\S+) bb", shown)[1])
    assert float(re.findall(r"(\S+) bb/100", shown)[-1]) == approx(50 * loss, rel=0.02)
    with refused("no seat 'btn'"):
        typed(run, "--player", "btn")
    with refused("two seats from before the flop"):
        typed(run, "--resolve")


def test_holdem_takes_any_legal_bet(tmp_path):
    cp.solve(SMALL["holdem"], iterations=200, save=(run := tmp_path / "holdem.run"))
    shown = typed(run, "--player", "sb", "--seed", 1, moves="r150\nraise to 237\n" + "c\n" * 40)
    assert "or any total from 200 to 800" in shown
    assert "'r150' is not legal here" in shown
    assert "SB raises to 237" in shown
    assert "Game 5." in shown
    assert "bb/100" in shown


def test_a_batch_deals_its_boards_by_their_weights(tmp_path):
    (spot := tmp_path / "polar.toml").write_text(tomli_w.dumps(POLAR))
    cp.batch(spot, tmp_path / "out", boards=["Ts3h2h5c9s:3", "Js3h2h5c9s:1"], workers=1)
    drill = open_drill(tmp_path / "out")
    rng = random.Random(0)
    boards = [played(drill, 0, rng)[0].table.board[0] for _ in range(300)]
    assert boards.count("T") / 300 == approx(0.75, abs=0.08)
    with refused("no summary.csv"):
        open_drill(tmp_path)
