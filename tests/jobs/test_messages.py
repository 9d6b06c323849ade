"""What cannot be done is refused at once, in words that name the cause."""

import socket

import numpy as np
import pytest

import counterplay as cp
from counterplay.engines.sampling.sampler import Sampler
from counterplay.forms.public import public_form
from counterplay.jit import resources
from counterplay.model.game import as_stored
from counterplay.web.server import listen

from helpers import POLAR, refused, run


def test_a_policy_of_a_huge_openspiel_game():
    from open_spiel.python.policy import UniformRandomPolicy

    game = cp.load("openspiel:phantom_ttt")
    with refused("asking it at every history"):
        cp.evaluate(game, UniformRandomPolicy(game.form.rules.arguments["source"]), plays=100)


def test_a_policy_for_push_or_fold_lists_no_plays(monkeypatch):
    monkeypatch.setattr(public_form, "graph_of", None)
    strategy = cp.Strategy.from_function("push_fold", lambda infoset: [0, 1])
    assert cp.evaluate("push_fold", strategy).values == pytest.approx((0, 0), abs=1e-9)


def test_many_plays_take_the_memory_of_few(monkeypatch):
    sizes, payoffs = [], Sampler.payoffs

    def first_batches(*arguments):
        for batch in payoffs(*arguments):
            sizes.append(len(batch))
            if len(sizes) == 3:
                raise KeyboardInterrupt
            yield batch

    monkeypatch.setattr(Sampler, "payoffs", first_batches)
    with pytest.raises(KeyboardInterrupt):
        cp.evaluate("kuhn", plays=10**9)
    assert max(sizes) <= 20_000


def test_rules_made_by_exec():
    names = {}
    exec("def rules(table):\n    table.state(0)\n    return table.choose(0, [1, 3])", names)
    assert cp.evaluate(cp.game(players=1)(names["rules"])).values == (2,)


@cp.minimiser(state=0)
def faulty(state, regrets, t, strategy, fault=0):
    if t == 3 and len(regrets) == 3:
        strategy[5 if fault == 0 else 0] = -1.0 if fault == 1 else np.exp(1000.0)


@pytest.mark.parametrize(
    ("fault", "words"), list(enumerate(["index out of range", "negative weight", "overflow"]))
)
def test_how_a_minimiser_failed(fault, words):
    with refused(
        f"{words}.*, in iteration 3 at player 0's information set '.* check bet', which has 3"
    ):
        cp.solve("leduc", faulty(fault=fault), iterations=5)


@pytest.mark.parametrize("engine", ["range", "tabular", "sampler"])
def test_where_it_failed_in_every_engine(engine):
    game = {
        "range": cp.spot(**POLAR),
        "tabular": as_stored(cp.load("goofspiel"), "graph", {}),
        "sampler": cp.load("goofspiel"),
    }[engine]
    with refused("in iteration 3 at player .* which has 3 actions"):
        cp.solve(game, faulty.under("es") if engine == "sampler" else faulty, iterations=5)


def test_lines_that_leave_no_way_to_the_river():
    with refused("remove: These lines leave no way to the river"):
        cp.spot(**POLAR | {"board": "Ts3h2h5c"}, turn={"bet": "50%"}, remove=["x", "b50 c"])


def test_a_busy_port_on_windows(monkeypatch):
    def taken(*_):
        raise OSError(
            10048, "Only one usage of each socket address is permitted (while attempting)"
        )

    monkeypatch.setattr(socket, "create_server", taken)
    with refused("port 80: Only one usage of each socket address is permitted. Choose"):
        listen(80)


def test_output_to_a_file_is_utf_8_in_any_locale(monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    assert "M_i(σ*)" in run("explain", "kuhn", "--iterations", 2, encoding="utf-8").stdout


def test_a_soft_limit_and_shared_memory_count(tmp_path, monkeypatch):
    files = {
        "member": "0::/",
        "memory.max": "max",
        "memory.high": "900000000",
        "memory.stat": "anon 100000000\nfile 700000000\nshmem 600000000",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "member")
    assert resources.free_memory() == 200_000_000


@pytest.mark.parametrize("suffix", [".toml", ".json", ".csv", ".efg", ".txt"])
@pytest.mark.parametrize(
    "content",
    [b"a = " + b"[" * 50_000, b"[" * 50_000, "pot = 1".encode("utf-16") + b"\n"],
    ids=["toml", "json", "utf16"],
)
def test_deep_nesting_and_damaged_utf16_are_messages(tmp_path, suffix, content):
    (path := tmp_path / f"odd{suffix}").write_bytes(content)
    for read in (cp.load, lambda path: cp.evaluate("kuhn", path)):
        with refused("odd"):
            read(path)
