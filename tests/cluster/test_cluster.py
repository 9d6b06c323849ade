import socket
import threading
import time
import tracemalloc

import pytest

import counterplay as cp
from counterplay.cluster.pool import Pool
from counterplay.runs.solver import run_of

from clusters import Processes
from helpers import DATA, loaded, refused, run, run_json

pytestmark = pytest.mark.slow

FLOP, TURN = (str(DATA / "spots" / f"{name}.toml") for name in ("flop_small", "turn_rainbow"))
RIVER = """
board = "Ts3h2h5c9s"
pot = 100
stack = 100
ranges = {oop = "AA,QQ,54s", ip = "KK,A5s"}
turn = {bet = "50%"}
river = {bet = "a"}
"""


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("dask"), 2) as started:
        yield started


@pytest.fixture
def cluster(processes):
    processes.add_workers(2 - len(processes.workers))
    return processes


def same(first, second):
    ours, other = (result.to_dict() for result in (first, second))
    timeless = [key for key in ours if "seconds" not in key]
    assert [ours[key] for key in timeless] == [other[key] for key in timeless]
    assert (first.strategy, first.history) == (second.strategy, second.history)


@pytest.mark.parametrize(
    "arguments",
    [
        {"target": "1%"},
        {"algorithm": "pdcfr+", "updates": "simultaneous", "iterations": 9, "precision": 64},
        {"iterations": 9, "lock": {0: {"AsAh": [1, 0], "AsAh x x 2s": [0, 1]}}},
    ],
)
def test_a_sharded_solve_equals_the_one_process_solve(cluster, arguments, tmp_path):
    (tmp_path / "spot.toml").write_text(RIVER.replace("Ts3h2h5c9s", "Ts3h2h5c"))
    spot = cp.load(tmp_path / "spot.toml" if "lock" in arguments else TURN)
    sharded, alone = (
        cp.solve(spot, scheduler=cluster.client, **arguments),
        cp.solve(spot, **arguments),
    )
    same(sharded, alone)
    assert cp.browse(sharded, "x x 2s").to_dict() == cp.browse(alone, "x x 2s").to_dict()


def test_no_process_holds_all_the_tables_and_a_run_moves_between_clusters(cluster, tmp_path):
    solver, path = cp.Solver(loaded(FLOP), scheduler=cluster.address), tmp_path / "run"
    solver.step(1)
    tracemalloc.start()
    whole = solver.run(iterations=3, save=path).table_bytes
    assert tracemalloc.get_traced_memory()[1] < 0.4 * whole
    tracemalloc.stop()
    assert [size / whole for size in run_of(solver).engine.shard_bytes] == pytest.approx(
        [0.5] * 2, abs=0.03
    )
    del solver

    cp.resume(path, iterations=5)
    cluster.kill_worker()
    moved, straight = (
        cp.resume(path, iterations=8, scheduler=cluster.client),
        cp.solve(loaded(FLOP), iterations=8),
    )
    assert (moved.strategy, moved.exploitability) == (straight.strategy, straight.exploitability)


@pytest.mark.parametrize("saved", [True, False])
def test_a_solve_goes_on_without_a_lost_worker(cluster, saved, tmp_path):
    def kill_one(measured):
        if measured.iterations == 10 and len(cluster.workers) == 2:
            cluster.kill_worker()

    keeping = {"save": tmp_path / "run", "checkpoint_seconds": 1e-9} if saved else {}
    how = {"iterations": 20, "measure_every": 5}
    with pytest.warns(cp.CounterplayWarning, match=f"lost the worker .* iteration {9 * saved}"):
        result = cp.solve(
            loaded(TURN), scheduler=cluster.client, callback=kill_one, **how, **keeping
        )
    same(result, cp.solve(loaded(TURN), **how))


def test_work_waits_for_workers_that_are_starting_or_restarting(cluster):
    while cluster.workers:
        cluster.kill_worker()
    (starter := threading.Timer(2, cluster.add_workers, [1])).start()
    with pytest.warns(cp.CounterplayWarning, match="Waiting for the first worker"):
        compared = cp.compare("kuhn", "cfr", iterations=5, seeds=1, scheduler=cluster.address)
    starter.join()
    assert compared.complete

    with Pool(None, cluster.client) as pool:
        cluster.kill_worker()
        (starter := threading.Timer(3, cluster.add_workers, [1])).start()
        with pytest.warns(cp.CounterplayWarning, match="Waiting"):
            assert [job.result() for _, job in pool.finished(lambda _, x: x, [(7,)])] == [7]
    starter.join()


def test_a_sharded_solve_keeps_the_scheduler_awake(cluster):
    solver = cp.Solver(loaded(TURN), scheduler=cluster.client)
    idle = []

    def look(_measured):
        idle.append(
            cluster.client.run_on_scheduler(
                lambda dask_scheduler: dask_scheduler.transition_counter
            )
        )

    solver.run(seconds=2, callback=look)
    assert len(set(idle)) > 1  # tasks are all that the scheduler's idle timeout counts


def test_own_rules_reach_the_workers(cluster, tmp_path):
    (tmp_path / "neighbour_of_rules.py").write_text(
        "import functools, counterplay as cp\n"
        "@cp.helper\ndef won(a, b):\n    return 1 if a > b else -1\n"
        "@cp.labeller\n@functools.cache\ndef names():\n    return ['low', 'high']\n"
    )
    (tmp_path / "rules.py").write_text(
        "import counterplay as cp\nfrom neighbour_of_rules import names, won\n"
        "@cp.game(native=True)\ndef mine(table):\n"
        "    card = table.chance(range(3), seen_by=0)\n"
        "    net = won(card + table.choose(0, range(2), labels=names()), table.choose(1, "
        "range(4)))\n"
        "    return net, -net\n"
    )
    game = cp.load(f"{tmp_path / 'rules.py'}:mine", max_histories=5)
    there, here = (
        cp.compare(game, ["es", "os"], seeds=2, nodes=3000, **where).points
        for where in ({"scheduler": cluster.client}, {})
    )
    assert [point._replace(seconds=0) for point in there] == [
        point._replace(seconds=0) for point in here
    ]


def test_compare_on_the_command_line(cluster):
    arguments = ["compare", "leduc", "--algorithm", "cfr+", "--algorithm", "as", "--nodes", "1e5"]
    assert run_json(*arguments, "--scheduler", cluster.address) == run_json(*arguments)


def test_a_worker_killed_in_a_batch_costs_no_result(cluster, tmp_path):
    (tmp_path / "spot.toml").write_text(RIVER)
    boards = [f"Ts3h2h{rank}c" for rank in "456789JQ"]

    def kill_soon():
        while not list(tmp_path.glob("there/*.json")):
            time.sleep(0.01)
        cluster.kill_worker()

    (killer := threading.Thread(target=kill_soon, daemon=True)).start()
    arguments = {"boards": boards, "iterations": 1500}
    there = cp.batch(
        tmp_path / "spot.toml", tmp_path / "there", scheduler=cluster.client, **arguments
    )
    assert len(cluster.workers) == 1
    killer.join()
    here = cp.batch(tmp_path / "spot.toml", tmp_path / "here", **arguments)
    assert there.counts["solved"] == len(boards)
    assert [row | {"solve_seconds": 0} for row in there.rows] == [
        row | {"solve_seconds": 0} for row in here.rows
    ]


def test_another_version_is_refused(cluster):
    cluster.kill_worker()
    cluster.add_workers(
        1, "--preload", "import counterplay.version\ncounterplay.version.VERSION = '0.0.1'"
    )
    try:
        with refused("has counterplay 0.0.1, and this is"):
            cp.solve(loaded(TURN), scheduler=cluster.address)
    finally:
        cluster.kill_worker()


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        done = run(
            "solve", TURN, "--scheduler", f"127.0.0.1:{unanswered.getsockname()[1]}", timeout=60
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Cannot reach a Dask scheduler at 127.0.0.1" in done.stderr


@pytest.mark.parametrize(
    ("game", "algorithm", "message"),
    [("leduc", "cfr", "next public card"), (TURN, "es", "full traversal")],
)
def test_what_cannot_be_sharded(cluster, game, algorithm, message):
    with refused(message):
        cp.solve(game, algorithm, scheduler=cluster.client)


def test_a_best_response_in_holdem_is_the_same_on_a_cluster(cluster):
    game = "holdem(stack=3,bets=a,raises=a,buckets=4,bucketing=percentile)"
    blueprint = cp.solve(game, iterations=300)
    spread = cp.evaluate(game, blueprint, flops=4, scheduler=cluster.client)
    assert spread == cp.evaluate(game, blueprint, flops=4, threads=1)
