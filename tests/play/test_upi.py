import json
import subprocess

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.play.upi.session import COMMANDS, WITHOUT_EFFECT, Commands

from helpers import COMMAND, ROOT, SHORT_HANDED, refused

TURN = {
    "board": "Ks9h7d4c",
    "pot": 100,
    "stack": 300,
    "ranges": {"oop": "77,KQs:0.5,T8s", "ip": "99,AKs,JTs"},
    "turn": {"bet": "50%", "raise": "a"},
    "river": {"bet": "50%"},
}
SET_UP = [
    *("set_board Ts3h2h5c9s", "set_pot 0 0 100", "set_eff_stack 100"),
    *("set_range OOP AA,QQ", "set_range IP KK", "add_line 100 100", "build_tree"),
]


class Client:
    def __init__(self, *commands):
        self._lines = []
        self._commands = Commands(self._lines.extend)
        for command in commands:
            assert self(command)[-1].endswith(("ok!", "started")), self._lines

    def __call__(self, command):
        self._lines.clear()
        self._commands.take(command)
        return list(self._lines)

    def by_hand(self, command):
        hands = self("show_hand_order")[0].split()
        return [dict(zip(hands, map(float, line.split()), strict=False)) for line in self(command)]


@pytest.fixture(scope="module")
def turn(tmp_path_factory):
    path = tmp_path_factory.mktemp("upi") / "a turn.run"
    cp.solve(cp.spot(**TURN), save=path)
    return path


def test_hands_and_nodes_are_in_the_manuals_order(turn):
    ask = Client(f'load_tree "{turn}"')
    hands = ask("show_hand_order")[0].split()
    assert (hands[:4], hands[-1], len(hands)) == (["2d2c", "2h2c", "2h2d", "2s2c"], "AsAh", 1326)
    node = ["r:0:b50", "IP_DEC", "Ks 9h 7d 4c", "50 0 100", "3 children"]
    assert ask("show_node r:0:b50")[:5] == node
    assert ask("show_children r:0:b50")[1::8] == ["r:0:b50:b300", "r:0:b50:c", "r:0:b50:f"]
    assert ask("show_children r:0:b50")[2::8] == ["OOP_DEC", "SPLIT_NODE", "END_NODE"]
    assert ask("show_children r:0:b50:c:2h")[1] == "r:0:b50:c:2h:b150"
    assert "r:0:c:b50:c:c:b150:f" in ask("show_all_lines")


@pytest.mark.parametrize(
    ("node", "line"), [("r:0", ""), ("r:0:c:b50", "x b50"), ("r:0:b50:c:2h:b150", "b50 c 2h b100")]
)
def test_a_run_reads_as_it_browses(turn, node, line):
    ask = Client(f'load_tree "{turn}"')
    here = cp.browse(turn, line)
    seat = ("OOP", "IP")[here.player]
    strategy = ask.by_hand(f"show_strategy {node}")
    (reach,) = ask.by_hand(f"show_range {seat} {node}")
    values, matchups = ask.by_hand(f"calc_ev {seat} {node}")
    equities, *_ = ask.by_hand(f"calc_eq_node {seat} {node}")
    for name, hand in here.hands.items():
        assert [row[name] for row in strategy[::-1]] == approx([*hand.strategy.values()], abs=1e-6)
        assert (reach[name], values[name], equities[name]) == approx(
            (hand.reach, hand.value, hand.equity), rel=1e-5
        )
    mean = np.average([values[n] for n in here.hands], weights=[matchups[n] for n in here.hands])
    assert mean == approx(here.range().summary()["value"], rel=1e-5)
    assert float(ask(f"calc_global_freq {node}")[0]) == approx(here.probability, rel=1e-5)


def test_a_tree_is_built_solved_locked_and_saved(tmp_path):
    ask = Client(*SET_UP, "set_accuracy 0.0001 fraction", "go")
    assert ask("wait_for_solver")[0] == "SOLVER: stopped (required accuracy reached)"
    assert float(ask("calc_results")[1].removeprefix("EV OOP:")) == approx(75, abs=0.02)
    assert ask.by_hand("show_strategy r:0")[0]["QsQh"] == approx(0.5, abs=0.01)

    always_calls = " ".join(["1"] * 1326 + ["0"] * 1326)
    for command in (f"set_strategy r:0:b100 {always_calls}", "lock_node r:0:b100", "go"):
        ask(command)
    ask("wait_for_solver")
    assert ask("show_node r:0:b100")[-1].endswith("LOCKED")
    assert ask(f"dump_tree {tmp_path / 'a.cfr'}") == ["dump_tree ok!"]
    assert cp.browse(tmp_path / "a.cfr")["QsQh"].strategy["x"] > 0.99
    for command in ("unlock_node r:0:b100", "go 200 steps", "wait_for_solver"):
        ask(command)
    assert ask.by_hand("show_strategy r:0")[0]["QsQh"] == approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("bench", "The command bench is not supported"),
        ("take x", "not supported"),
        ("show_node r:0:b77", "b77"),
        ("show_node 0", "begins with r:0"),
        ("show_strategy r:0:c:c", "no decision"),
        ("calc_ev BTN r:0", "OOP or IP"),
        ("calc_ev OOP", "argument"),
        ("set_range IP 1 0 1", "1,326 numbers"),
        ("set_pot 5 0 100", "must be 0"),
        ("set_eff_stack nan", "not a number"),
        ('load_tree "absent', "not closed"),
        ("load_tree absent.run", "absent.run"),
        ("dump_tree a.run sideways", "no_rivers"),
    ],
)
def test_an_error_is_one_line_and_loses_nothing(command, words):
    ask = Client(*SET_UP, "set_threads 1")
    (error,) = ask(command)
    assert error.startswith("ERROR")
    assert words in error
    assert ask("show_node r:0")[1] == "OOP_DEC"


def test_the_program_answers_while_it_solves_and_stops_when_told():
    typed = ["# a comment", "set_end_string END", *SET_UP, "go", "show_effective_stack", "stop"]
    done = subprocess.run(
        [*COMMAND, "upi"], input="\r\n".join(typed), capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines()[-8:] == [
        *("go ok!", "END", "SOLVER: started", "100", "END"),
        *("SOLVER: stopped (requested)", "stop ok!", "END"),
    ]


def test_the_manual_lists_every_command():
    manual = (ROOT / "docs" / "from-pio.md").read_text("utf-8")
    assert [name for name in (*COMMANDS, *WITHOUT_EFFECT) if f"`{name}`" not in manual] == []


def test_a_nested_tree_holds_the_strategy_as_far_as_asked(turn, tmp_path):
    def written(**arguments):
        cp.export(turn, tmp_path / "tree.json", tree=True, **arguments)
        return json.loads((tmp_path / "tree.json").read_text())

    root = written(streets=2)
    facing = root["childrens"]["BET 50.000000"]
    assert (root["player"], facing["player"]) == (1, 0)
    assert facing["actions"] == ["CALL", "RAISE 300.000000", "FOLD"]
    assert list(facing["childrens"]) == ["CALL", "RAISE 300.000000"]
    deal = facing["childrens"]["CALL"]
    river = deal["dealcards"]["7h"]["strategy"]["strategy"]
    right = cp.browse(turn, "b50 c 7h").hands
    assert river == {
        name: approx([*own.strategy.values()], abs=1e-6) for name, own in right.items()
    }
    assert (deal["node_type"], deal["deal_number"]) == ("chance_node", 48)
    assert written(line="b50")["childrens"]["CALL"] == {
        "deal_number": 0,
        "node_type": "chance_node",
    }
    with refused("two seats with a board"):
        cp.export(cp.Strategy.uniform(cp.spot(**SHORT_HANDED)), tmp_path / "a.json", tree=True)
