"""The GPU engine against the CPU's: under emulation, and on a device if there is one."""

import re
import sys
from types import SimpleNamespace

import pytest
from pytest import approx

import counterplay as cp
from counterplay.engines.gpu import cuda
from counterplay.forms.public.public_tree import PublicTree
from counterplay.research.description import describe
from counterplay.runs.solver import run_of

from emulation import Host, through_nvrtc
from helpers import DATA, loaded, refused

SIZES = {"bet": "50%", "raise": "a"}
RANGES = {"oop": "AJs,QQ,T9s:0.4,44", "ip": "KK,KQs,JTs,A5s:0.7"}
LOCK = {"oop": {"set": {"x": 0.25, "b30": 0.75}}, "ip": {"overpair b30": {"f": 0}}}
SPOTS = {
    "river": lambda **more: cp.spot("JhTh4h2c2d", 60, 170, RANGES, river=SIZES, **more),
    "turn": lambda **more: cp.spot(
        "JhTh4h2c", 60, 170, RANGES, turn=SIZES, river={"bet": "a"}, **more
    ),
    "flop": lambda **more: cp.spot("JhTh4h", 60, 170, RANGES, flop=SIZES, **more),
}


@pytest.fixture(params=["emulated", "real"])
def gpu(request, monkeypatch):
    if request.param == "emulated":
        monkeypatch.setattr(cuda, "open_device", Host)
    else:
        try:
            cuda.open_device()
        except cp.CounterplayError as error:
            pytest.skip(str(error))
    return {"device": "gpu"}


def figures(result):
    measures = result.exploitability, result.unrestricted_exploitability, result.max_regret_rate
    return *result.values, *measures


@pytest.mark.parametrize(
    ("street", "algorithm", "terms", "lock"),
    [
        ("river", "dcfr", {}, None),
        ("river", "pdcfr+", {"icm": {"prizes": [50, 30], "others": [200]}}, LOCK),
        ("river", "dcfr+", {"rake": "5%"}, LOCK),
        ("turn", "dcfr+", {"rake": "5%"}, LOCK),
        ("flop", "dcfr+", {"rake": "5%"}, LOCK),
    ],
)
def test_it_follows_the_cpu(gpu, street, algorithm, terms, lock, monkeypatch):
    """From positive regrets: from none, exact ties make even 32 and 64 bits on the CPU part."""
    monkeypatch.setattr(PublicTree, "shorter_betting", None)  # a GPU walks each all-in's rivers
    spot, results = SPOTS[street](**terms), []
    before = run_of(cp.Solver(spot, "cfr"))
    before.engine.advance(5, 10**18)
    regrets = 0.01 * before.engine.average()  # alike for merged suits, as the engines require
    for where in (gpu, {"precision": 32}):
        solver = cp.Solver(spot, algorithm, lock=lock, measure_every=1, **where)
        run_of(solver).engine.start_from(regrets.copy(), 0 * regrets)
        results.append(solver.run(iterations=4))
    ours, cpu = results
    assert ours.game.form.cards.merged
    assert [m.exploitability for m in ours.history] == approx(
        [m.exploitability for m in cpu.history], rel=1e-5
    )
    assert figures(ours) == approx(figures(cpu), rel=1e-5)
    assert ours.convergence_indicator == approx(cpu.convergence_indicator, rel=1e-3)


def test_full_ranges_take_several_hands_for_each_thread(gpu):
    spot = loaded(DATA / "spots" / "river_full.toml")
    assert figures(cp.solve(spot, iterations=1, **gpu)) == approx(
        figures(cp.solve(spot, iterations=1)), rel=1e-5
    )


def test_runs_move_both_ways(gpu, tmp_path):
    spot, path = SPOTS["river"](), tmp_path / "run"
    cp.solve(spot, iterations=1, save=path)
    cp.resume(path, iterations=2, **gpu)
    assert figures(cp.resume(path, iterations=3)) == approx(
        figures(cp.solve(spot, iterations=3)), rel=1e-5
    )
    assert cp.browse(cp.solve(spot, target="1%", **gpu)).status == "solved"


def test_what_is_lacking_is_said_before_any_work(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with refused("comes with the 'gpu' extra"):
        cp.Solver(SPOTS["river"](), device="gpu")
    with refused("'gpu' extra"):
        cp.batch(DATA / "spots", tmp_path / "out", device="gpu")
    assert not (tmp_path / "out").exists()
    monkeypatch.setattr(cuda, "open_device", Host)
    monkeypatch.setattr(Host, "room", 10**8)
    with refused(r"needs \d+ MB on the GPU, and 100 MB is free"):
        cp.Solver(DATA / "spots" / "flop_small.toml", device="gpu")
    assert "GPU would help" in describe(loaded(DATA / "spots" / "flop_small.toml"))["notes"][0]


@pytest.mark.parametrize(("threads", "each"), [(288, 1), (384, 3)])
def test_nvrtc_compiles_it(threads, each):
    status, log = through_nvrtc({"THREADS": threads, "K": each, "SLOTS": 16, "ACTIONS": 4}, "sm_90")
    assert status == 0, log
    assert re.search(r"\b0 bytes spill stores", log), log


def test_the_emulation_notices_a_missing_barrier(monkeypatch, tmp_path):
    source = cuda.SOURCE.read_text()
    barrier = "if (lane == WARP - 1) warps[warp] = total;\n    __syncthreads();"
    assert barrier in source
    (tmp_path / "walk.cu").write_text(source.replace(barrier, barrier.partition("\n")[0]))
    monkeypatch.setattr(cuda, "open_device", Host)
    monkeypatch.setattr(Host, "folder", tmp_path)
    spot = loaded(DATA / "spots" / "river_real.toml")
    raced, right = (cp.solve(spot, iterations=1, **where) for where in ({"device": "gpu"}, {}))
    assert raced.values != approx(right.values, rel=1e-2)


def test_a_driver_without_the_toolkit_is_named(monkeypatch, tmp_path):
    def no_compiler(*_):
        raise RuntimeError("Failure finding libnvrtc.so")

    cp.solve(SPOTS["river"](), iterations=1, save=tmp_path / "run")
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(RawKernel=no_compiler))
    monkeypatch.setattr(cuda.Cuda, "free_bytes", lambda _: 10**9)
    with refused("^There is a GPU, but no kernel .*libnvrtc.*'gpu' extra"):
        cp.resume(tmp_path / "run", device="gpu")
