"""An argument changes the result, or is refused by name."""

import pytest
from pytest import approx
from typer.main import get_command

import counterplay as cp
from counterplay.cli import app
from counterplay.strategies.strategy import locks_of

from helpers import POLAR, invoke, refused

HEADER = "player,information_set,action,probability\n"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_locks_add_up_with_the_later_on_top(tmp_path):
    equilibrium = cp.solve("kuhn", save="equilibrium.run").strategy
    (tmp_path / "leak.csv").write_text(HEADER + "1,q BET,fold,1")
    invoke("solve", "kuhn", "--lock", "equilibrium.run", "--lock", "leak.csv", "--save", "both.run")
    both = cp.Solver.open("both.run").average()
    assert both[1]["Q bet"]["fold"] == 1
    assert dict(both[0]) == dict(equilibrium[0])

    locks = ["--lock", "leak.csv", "--lock", "equilibrium.run", "--lock-player", 1]
    invoke("solve", "kuhn", *locks, "--save", "both.run")
    assert dict(cp.Solver.open("both.run").average()[1]) == dict(equilibrium[1])


def test_a_later_lock_lies_on_rows_that_name_more_cards(tmp_path):
    spot = cp.spot(**POLAR | {"board": "Ts3h2h5h"})
    cp.solve(spot, iterations=9, save="base.run")
    (tmp_path / "leak.csv").write_text(HEADER + "oop,any x x *,b50,1")
    cp.solve(spot, lock=["base.run", "leak.csv"], iterations=1, save="both.run")
    for solution in (cp.resume("both.run", iterations=2), cp.solve_from("both.run", "x x 9s")):
        assert solution.strategy[0]["QsQh x x 9s"]["b50"] == 1


def test_no_option_of_any_command_keeps_only_its_last_value():
    checked = 0
    for name, command in get_command(app).commands.items():
        for option in command.params:
            if option.opts[0].startswith("--") and not (option.multiple or option.is_flag):
                with refused(f"{option.opts[0]} is given 2 times"):
                    invoke(name, option.opts[0], 1, option.opts[0], 2)
                checked += 1
    assert checked > 100


def after_the_first_move(node):
    return len(node.history) == 3


def test_the_locks_of_resolve_are_of_the_users_game():
    old = cp.solve("kuhn", lock={1: {"J check": {"bet": 1}}}, target=1e-3)
    new = cp.resolve("kuhn", old, at=after_the_first_move, lock={1: {"Q bet": {"fold": 1}}})
    assert new[1]["J check"]["bet"] == new[1]["Q bet"]["fold"] == 1
    assert len(locks_of(new).infosets) == 2
    unsafe = cp.resolve("kuhn", old, at=after_the_first_move, safe=False)
    assert unsafe[0]["Q check bet"]["call"] == approx(1, abs=1e-3)  # against all those bluffs


@pytest.mark.parametrize(
    "argument", [{"save": "mine.run"}, {"initial": "mine.run"}, {"abstraction": str}], ids=min
)
def test_what_resolve_cannot_mean_is_refused(argument, tmp_path):
    cp.solve("kuhn", save="mine.run")
    before = (tmp_path / "mine.run").read_bytes()
    with refused(f"takes no {min(argument)}"):
        cp.resolve("kuhn", "mine.run", at=after_the_first_move, **argument)
    assert (tmp_path / "mine.run").read_bytes() == before


def test_resolve_says_what_it_has_missed():
    with pytest.warns(cp.CounterplayWarning, match="short of its target"):
        cp.resolve("kuhn", None, at=after_the_first_move, target=1e-9, iterations=2)

    @cp.game()
    def lottery(table):
        won = table.choose(0, [1, 2]) * table.chance([-1, 2])
        return won, -won

    with refused("Nobody acts"):
        cp.resolve(lottery, None, at=lambda node: node.probabilities is not None)


@pytest.mark.parametrize("vectorised", [False, True])
def test_a_schedule_is_not_read_ahead(vectorised):
    rate = [1.0]
    solver = cp.Solver("leduc", cp.Update(positive=lambda t: rate[0], vectorised=vectorised))
    solver.step(5)
    rate[0] = 0.01
    planned = cp.Update(positive=lambda t: 1.0 if t <= 5 else 0.01)
    result = solver.run(iterations=505)
    assert result.strategy == cp.solve("leduc", planned, iterations=505).strategy
    assert result.exploitability == approx(0.128548, abs=1e-6)


@cp.minimiser(state=1)
def late_starter(state, regrets, t, strategy, start=10**7, eta=1):
    for action in range(len(regrets)):
        state[0, action] = max(state[0, action] + eta * regrets[action] * (1 + (t > start)), 0.0)
        strategy[action] = state[0, action]


def test_a_run_goes_on_only_with_its_own_parameters():
    cp.solve("kuhn", late_starter(eta=0.5), iterations=5, save="run")
    with refused("same parameters"):
        cp.resume("run", algorithm=late_starter(eta=0.5, start=10**8), iterations=9)
    assert cp.resume("run", algorithm=late_starter(eta=0.5), iterations=9).iterations == 9
    cp.solve("kuhn", cp.Update(negative=lambda t: float(t < 40)), iterations=5, save="run")
    with refused("same parameters"):
        cp.resume("run", algorithm=cp.Update(negative=lambda t: float(t < 50)))


GAIN = 1.0


def test_a_change_that_compiled_code_cannot_see_is_said(monkeypatch):
    @cp.minimiser(state=0)
    def greedy(state, regrets, t, strategy):
        for action in range(len(regrets)):
            strategy[action] += GAIN * max(regrets[action], 0.0)

    solver = cp.Solver("kuhn", greedy)
    monkeypatch.setitem(globals(), "GAIN", 2.0)
    with pytest.warns(cp.CounterplayWarning, match="does not see their change"):
        solver.step()


def test_a_limit_on_histories_holds_for_a_game_that_has_its_form(tmp_path):
    game = cp.games.goofspiel()
    assert game.form.kind == "listed"
    graph = cp.load(game, max_histories=10)
    assert (graph.form.kind, game.form.kind) == ("graph", "listed")
    assert cp.load(graph, max_histories=10**6).form.kind == "listed"
    for limited in (graph, cp.load(cp.spot(**POLAR), max_histories=10)):
        with refused("the limit for listing a game is 10\\."):
            cp.export(limited, tmp_path / "game.efg")


@pytest.mark.parametrize("plays", [None, 50])
def test_a_partial_strategy_is_warned_of(plays):
    with pytest.warns(cp.CounterplayWarning, match="leaves out 11 of 12"):
        cp.evaluate("kuhn", {0: {"K": {"bet": 1}}}, plays=plays)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cp.evaluate("kuhn", player=1), "needs `against`"),
        (lambda: cp.explain("tracked.run", "cfr+"), "takes no algorithm"),
        (lambda: invoke("explain", "tracked.run", "--updates", "simultaneous"), "takes no updates"),
        (lambda: cp.export("kuhn", "kuhn.efg", line="bet"), "takes no line"),
        (lambda: invoke("export", "kuhn", "--to", "kuhn.dot", "--line", "bet"), "takes no line"),
        (lambda: cp.compare("kuhn", "es", iterations=5, seed=3), "sets seed"),
    ],
)
def test_what_would_be_dropped_is_refused(call, words):
    cp.solve("kuhn", "cfr", iterations=2, track_regret=True, save="tracked.run")
    with refused(words):
        call()
