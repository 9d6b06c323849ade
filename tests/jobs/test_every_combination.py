"""Every command on every form of game: each works, or is refused in the words expected."""

import json
import pickle

import pytest
from typer.testing import CliRunner

import counterplay as cp
from counterplay.cli import app
from counterplay.engines.algorithms import NAMES

from histories import STARS

pytestmark = pytest.mark.slow

FILES = {
    "entry.efg": """EFG 2 R "" { "A" "B" }
        p "" 1 1 "" { "in" "out" } 0
        p "" 2 1 "" { "fight" "yield" } 0
        t "" 1 "" { -1 -1 } t "" 2 "" { 2 1 } t "" 3 "" { 0 3 }""",
    "pennies.nfg": 'NFG 1 R "" { "A" "B" } { 2 2 } 1 -1 -1 1 -1 1 2 -2',
    "turn.toml": """board = "Ts3h2h5h"
        pot = 10
        stack = 10
        ranges = {oop = "AhAs,QQ", ip = "KcKd"}
        river = {bet = "a"}""",
    "flop.toml": """board = "Ts3h2h"
        pot = 10
        stack = 10
        ranges = {oop = "AA,87s", ip = "KK"}
        flop = {bet = "50%"}
        river = {bet = "a"}""",
    "table.toml": """stack = [10, 10, 8]
        blinds = [0.5, 1]
        buckets = 2
        ranges = {btn = "QQ+,87s", sb = "TT,AKs"}
        preflop = {open = "2bb"}
        flop = {bet = "a"}""",
}
WHOLE, SAMPLED = "needs the whole game", "can be sampled, but not evaluated"
HOLDEM = "holdem(stack=3,bets=a,raises=a,buckets=2)"
UNLISTED = ["bluff(dice=5)", HOLDEM]
PUBLIC = ["nolimit(stack=4,cards=2)", "holdem2(stack=3,buckets=2)", "turn.toml"]
FORMS = ["kuhn(players=3)", "entry.efg", "pennies.nfg", "openspiel:kuhn_poker", *PUBLIC, *UNLISTED]


def pytest_generate_tests(metafunc):
    if "algorithm" in metafunc.fixturenames:
        metafunc.parametrize(
            "algorithm",
            NAMES if metafunc.config.getoption("thorough") else ["pdcfr+", "os", "pcs", "domd"],
        )


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


def check(*arguments, refusal=None):
    done = CliRunner().invoke(app, list(map(str, arguments)), input="")
    if refusal:
        assert isinstance(done.exception, cp.CounterplayError), arguments
        assert refusal in str(done.exception)
        return None
    assert done.exit_code == 0, (arguments, done.exception, done.output)
    return json.loads(done.stdout) if "--json" in arguments else None


def no_bot_to_resolve(game):
    return {HOLDEM: None, "turn.toml": "Hands are played"}.get(game, "Only a bot of hold'em")


def unless(possible, words):
    return None if possible else words


@pytest.mark.parametrize("game", FORMS)
def test_commands_that_take_an_algorithm(game, algorithm):
    exact, sampled = game not in UNLISTED, algorithm in ("auto", "cs", "es", "os", "as")
    refusal = unless(exact or sampled, WHOLE) or unless(
        algorithm != "pcs" or game in PUBLIC, "is public"
    )
    how = [game, "--algorithm", algorithm, "--nodes", 500]
    solved = check("solve", *how, "--save", "run", "--json", refusal=refusal)
    check("compare", *how, "--seeds", 1, refusal=refusal)
    untracked = unless(exact, WHOLE) or unless(algorithm != "pcs", "cannot be tracked")
    check("explain", *how, refusal=refusal or untracked)
    if refusal:
        return
    assert (solved["exploitability"] is not None) == exact
    assert check("resume", "run", "--nodes", 900, "--json")["nodes"] >= 900
    check("show", "run"), check("show", "run", "--json"), check("report", "run")
    check("show", "run", "--line", "", refusal=unless(game in [*PUBLIC, HOLDEM], "has no lines"))
    no_bot = unless(game == HOLDEM, "Hands are played")
    check("lbr", "run", "--hands", 4, refusal=no_bot)
    check("head-to-head", "run", "random", "--hands", 4, refusal=no_bot)
    if game != "bluff(dice=5)":  # naming all that it has met takes a while
        check("export", "run", "--to", "table.csv")
        check("evaluate", game, "--strategy", "table.csv", refusal=unless(exact, SAMPLED))
        check("solve", *how, "--lock", "table.csv", "--lock-player", 0)


@pytest.mark.parametrize("game", FORMS)
def test_commands_for_poker_runs(game, tmp_path):
    check("solve", game, "--nodes", 500, "--save", "run")
    check("play", "run")
    check("play", "run", "--resolve", refusal=no_bot_to_resolve(game))
    no_flops = unless(game == HOLDEM, "Flops are for holdem")
    check("evaluate", game, "--strategy", "run", "--flops", 2, refusal=no_flops)
    no_bot = unless(game == HOLDEM, "Hands are played")
    check("lbr", "run", "--hands", 4, "--resolve", refusal=no_bot)
    (tmp_path / "hands.txt").write_text(STARS)
    if game != HOLDEM:
        check("review", "hands.txt", "--preflop", "run", refusal="before the flop")
    check("lock", "run", "x: checks 50%", refusal="'x: checks 50%': ")


@pytest.mark.parametrize("game", FORMS)
def test_commands_that_take_only_a_game(game):
    check("info", game), check("info", game, "--json")
    check("evaluate", game, refusal=unless(game not in UNLISTED, SAMPLED))
    check("export", game, "--to", "out.efg", refusal=unless(game not in UNLISTED, SAMPLED))
    no_cards = unless(game in ("turn.toml", HOLDEM), "in holdem or in a spot")
    check("lbr", "random", "--game", game, "--hands", 4, refusal=no_cards)


@pytest.mark.parametrize("game", [*FORMS[:-2], "mine"])
def test_a_game_that_has_been_solved_can_go_to_another_process(game):
    betting = cp.public.Choice(0, {"a": cp.public.End(1), "b": cp.public.End(2)})
    game = (
        cp.public.game(game, betting, cp.public.Board(["xy", "z"]))
        if game == "mine"
        else cp.load(game)
    )
    first = cp.solve(game, iterations=5)
    assert cp.solve(pickle.loads(pickle.dumps(game)), iterations=5).strategy == first.strategy


@pytest.mark.parametrize("how", [("flop.toml", "--quick"), ("table.toml",)], ids=lambda how: how[0])
def test_commands_on_quick_and_seated_runs(how, tmp_path):
    game = how[0]
    seated = game == "table.toml"
    line = "r2 c f Ks9h7d" if seated else "x x 9c"
    check("solve", *how, "--iterations", 50, "--save", "run")
    assert check("resume", "run", "--iterations", 70, "--json")["iterations"] == 70
    check("show", "run"), check("show", "run", "--line", line, "--by", "seat", "--json")
    check("report", "run"), check("play", "run"), check("resolve", "run", "--line", line)
    check("lock", "run", "folds 50%" if seated else "checks 50%", "--iterations", 5)
    check("export", "run", "--line", line, "--to", "part.toml"), check("info", "part.toml")
    check("resolve", "run", "--line", line, "--menus", "turn.toml", "--iterations", 5)
    check("export", "run", "--to", "table.csv")
    check("solve", *how, "--iterations", 5, "--lock", "table.csv", "--lock-player", 0)
    whole = unless(seated, "flop alone")
    check("evaluate", game, "--strategy", "run", "--plays", 100, refusal=whole)
    check("solve", game, "--initial", "run", refusal=whole or "warm start")
    check("show", "run", "--flop-gap", refusal=unless(not seated, "for a quick run"))
    check("lbr", "run", "--hands", 4, refusal=whole or "played by two seats")
    (tmp_path / "hands.txt").write_text(STARS)
    if not seated:
        check("review", "hands.txt", "--preflop", "run", refusal="before the flop")
