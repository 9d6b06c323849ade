"""Every engine, on every form that it accepts, keeps one contract. What is refused is named."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.engines.gpu import cuda
from counterplay.engines.schemes import SCHEMES
from counterplay.engines.variants import UPDATES
from counterplay.model.minimiser import guide_of, in_numpy, matched, matching, next_regret, next_sum
from counterplay.model.treeplex import Treeplex
from counterplay.runs.registry import ENGINES
from counterplay.runs.solver import run_of
from counterplay.strategies.strategy import rows_of

from clusters import Processes
from emulation import Host
from helpers import THREE_WAY, loaded, measures, refused, unlisted

FORGETFUL = "openspiel:liars_dice_ir(dice_sides=3)"
GAMES = {
    "listed": lambda: loaded("kuhn(players=3)"),
    "few hands": lambda: loaded("holdem2(stack=4,buckets=2)"),
    "many hands": lambda: loaded("nolimit(stack=5,cards=9)"),
    "spot": lambda: cp.spot(
        "Ts3h2h5h", 10, 10, {"oop": "AA,QQ", "ip": "KK"}, turn={"bet": "50%"}, river={"bet": "a"}
    ),
    "graph": lambda: cp.load("goofspiel", max_histories=1),
    "replayed": lambda: cp.load("kuhn", max_histories=1),
    "native": lambda: unlisted(loaded("nolimit(stack=4)")),
    "bucketed": lambda: loaded("holdem(stack=3,bets=a,raises=a,buckets=2,bucketing=percentile)"),
    "three-way": lambda: cp.spot(**THREE_WAY | {"board": "Ts3h2h5c"}),
    "seated": lambda: cp.spot(**THREE_WAY | {"board": "Ts3h2h", "buckets": 2}),
    "forgetful": lambda: loaded(FORGETFUL),
}
game_of = cache(lambda form: GAMES[form]())

WHOLE, PUBLIC, CARD = "needs the whole game", "betting is public", "next public card"
TABULAR, BY_RULE = "TabularTraversal", "RangeRuleTraversal"
THREE = "cannot solve three seats"
RECALL = "does not have perfect recall"
WAYS = "traversal", "sampling", "pcs", "sharded", "minimiser"
SERVED = {  # for each way: the engine, or the words of the refusal
    "listed": ("Traversal", "ListedSampler", PUBLIC, CARD, "RuleTraversal"),
    "few hands": ("Traversal", "PublicSampler", "PublicChanceSampler", CARD, "RuleTraversal"),
    "many hands": ("RangeTraversal", "PublicSampler", "PublicChanceSampler", CARD, BY_RULE),
    "spot": ("RangeTraversal", "PublicSampler", "PublicChanceSampler", "ShardedTraversal", BY_RULE),
    "three-way": ("RangeTraversal", "LaneSampler", WHOLE, THREE, BY_RULE),
    "graph": (TABULAR, "GraphSampler", PUBLIC, CARD, TABULAR),
    "replayed": (WHOLE, "NativeSampler", WHOLE, CARD, WHOLE),
    "native": (WHOLE, "NativeSampler", WHOLE, CARD, WHOLE),
    "bucketed": (WHOLE, "DeckSampler", WHOLE, CARD, WHOLE),
    "seated": (WHOLE, "LaneSampler", WHOLE, CARD, WHOLE),
    "forgetful": (RECALL,) * 5,
}
WITH_LANES = "bucketed", "seated", "three-way"
CASES = [(form, way, end) for form in SERVED for way, end in zip(WAYS, SERVED[form], strict=True)]
CASES += [
    (form, "gpu", "GpuTraversal" if form == "spot" else "A GPU solves")
    for form in list(SERVED)[:-1]
]
CASES += [
    (form, "lanes", "LaneSampler" if form in WITH_LANES else "Lanes are for")
    for form in list(SERVED)[:-1]
]
LONG_WAYS = "gpu", "sharded"
WALKED = ["listed", "few hands", "many hands", "spot", "graph"]
CASES += [
    (form, "passing", TABULAR if form in WALKED else THREE if form == "three-way" else WHOLE)
    for form in list(SERVED)[:-1]
]
ACCEPTED = [case for case in CASES if " " not in case[2]]


def is_long(case, algorithm):
    """Each engine has a quick case."""
    return case[1] in LONG_WAYS and algorithm != "fresh-dcfr"


def pytest_generate_tests(metafunc):
    if "algorithm" in metafunc.fixturenames:
        updates, schemes = list(UPDATES), list(SCHEMES)
        if not metafunc.config.getoption("thorough"):
            updates, schemes = ["pdcfr+", "fresh-dcfr"], ["os"]
        names = dict(zip(WAYS, (updates, schemes, ["pcs"], updates, ["hedge"]), strict=True))
        names["gpu"] = updates
        names["passing"] = ["domd"]
        names["lanes"] = ["as(tuned=true,lanes=true)"]
        cases = [
            pytest.param(*case, algorithm, marks=[pytest.mark.slow] * is_long(case, algorithm))
            for case in ACCEPTED
            for algorithm in (["es"] if case[1:] == ("sampling", "LaneSampler") else names[case[1]])
        ]
        metafunc.parametrize(("form", "way", "engine", "algorithm"), cases)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("dask"), 2) as started:
        yield started.client


@pytest.fixture
def where(way, request, monkeypatch):
    if way == "gpu":
        monkeypatch.setattr(cuda, "open_device", Host)
        return {"device": "gpu"}
    return {"scheduler": request.getfixturevalue("client")} if way == "sharded" else {}


def test_every_offer_is_under_the_contract():
    offered = {offer.engine().__name__ for offer in ENGINES}
    assert offered == {case[2] for case in ACCEPTED} | {"LinearProgram", "KeptTables"}


def test_the_contract_of_kept_tables(tmp_path):
    """They never learn: they answer as the engine that saved them, which takes over to go on."""
    game = game_of("spot")
    result = cp.solve(game, iterations=9, keep="turn", save=tmp_path / "run")
    opened = cp.Solver.open(tmp_path / "run")
    assert type(run_of(opened).engine).__name__ == "KeptTables"
    assert measures(opened.result())[:2] == measures(result)[:2]
    for player, rows in opened.average().to_dict().items():
        assert all(row == approx(result.strategy[player][name]) for name, row in rows.items())
    assert opened.run(iterations=20).strategy == cp.solve(game, iterations=20).strategy


@pytest.mark.parametrize(
    "form", ["few hands", "like suits", pytest.param("many hands", marks=pytest.mark.slow)]
)
def test_the_contract_of_the_linear_program(form, tmp_path):
    """It is done after one iteration, so only saving and measures apply."""
    ranges = {"oop": "AsKs,AdKd,QsQd", "ip": "JsJd"}
    like_suits = cp.spot("Th3h2c5c", 10, 10, ranges, river={"bet": "a"})
    game = like_suits if form == "like suits" else game_of(form)
    result = cp.solve(game, "lp", save=tmp_path / "run")
    assert result.gains == approx(cp.evaluate(game, result.strategy).gains, abs=1e-6)
    assert result.exploitability < 1e-5
    assert cp.resume(tmp_path / "run", game).strategy == result.strategy


@pytest.mark.parametrize(("form", "way", "words"), [c for c in CASES if c not in ACCEPTED])
def test_refusals(form, way, words):
    algorithm = {
        "sampling": "es",
        "pcs": "pcs",
        "minimiser": "hedge",
        "passing": "domd",
        "lanes": "es(lanes=true)",
    }.get(way, "cfr")
    where = {"sharded": {"scheduler": "unused"}, "gpu": {"device": "gpu"}}.get(way, {})
    with refused(words):
        cp.Solver(game_of(form), algorithm, **where)


def test_the_contract(form, way, engine, algorithm, where, tmp_path):
    game = game_of(form)
    solver = cp.Solver(game, algorithm, **where)
    assert type(run_of(solver).engine).__name__ == engine

    # Advancing: how the work is cut up changes nothing.
    solver.step(7)
    solver.save(tmp_path / "run")
    result, straight = solver.run(iterations=40), cp.solve(game, algorithm, iterations=40, **where)
    assert measures(result) == measures(straight)
    assert result.iterations == 40 <= result.hands <= result.nodes

    # Saving and restoring.
    resumed = cp.resume(tmp_path / "run", game, iterations=40, **where)
    if engine == "NativeSampler":  # how much room a growing table has spare is not stored
        resumed = replace(resumed, table_bytes=result.table_bytes)
    assert measures(resumed) == measures(result)

    # The average is S normalised, and both strategies are probabilities.
    inner = run_of(solver).engine
    infosets, sums = inner.infosets(), inner.sums()
    assert inner.average() == approx(infosets.normalise(sums))
    assert infosets.total(inner.current()) == approx(1)
    assert np.array_equal(inner.sums(np.array([3, 0])), sums[[3, 0]])

    # Measures. A GPU has 32 bits, where these small games otherwise have 64.
    last_bits = 1e-5 if way == "gpu" else 1e-9
    assert result.max_regret_rate == approx(max(inner.regrets().max(), 0) / 40)
    assert 0 < result.convergence_indicator < 1000
    if form in ("replayed", "native", "bucketed") or engine == "LaneSampler":
        assert (result.exploitability, result.converged) == (None, False)
    else:
        assert result.gains == approx(cp.evaluate(game, result.strategy).gains, abs=last_bits)
        uniform = cp.evaluate(game).exploitability
        if way == "sampling":  # forty sampled plays teach next to nothing
            assert cp.solve(game, algorithm, iterations=20_000).exploitability < uniform / 2
        else:
            assert result.exploitability < uniform

    # Locks hold, have no regret, and outlast a save.
    player, name, row = next(entry for entry in rows_of(result.strategy) if len(entry[2]) > 1)
    fixed = dict.fromkeys(row, 0.0) | dict(zip(row, (0.25, 0.75), strict=False))
    how = {"iterations": 20, **where}
    cp.solve(game, algorithm, lock={player: {name: fixed}}, save=tmp_path / "run", **how)
    locked = cp.Solver.open(tmp_path / "run", game, **where)
    locked.step(20)
    assert locked.average()[player][name] == locked.current()[player][name] == approx(fixed)
    assert set(locked.regrets(player, name).values()) == {0}


@pytest.mark.parametrize("form", ["listed", "few hands", "many hands", "graph"])
def test_the_kernels_follow_the_one_definition(form):
    """Simultaneous updates in NumPy, from the minimiser's formulas and the form's evaluator."""
    game = game_of(form)
    update = cp.Update(positive=0.9, negative=0.3, average=0.8, optimism=0.5)
    solver, infosets = cp.Solver(game, update, updates="simultaneous"), game.form.infosets
    strategy, regrets, sums = infosets.uniform(), 0.0, 0.0
    for _ in range(4):
        values = game.form.evaluator.action_values(strategy)
        instant = values - infosets.spread(infosets.total(strategy * values))
        reach = infosets.spread(Treeplex.of(game).reach(strategy)) * strategy
        sums = in_numpy(next_sum)(sums, reach, 0.8)
        regrets = in_numpy(next_regret)(regrets, instant, 0.9, 0.3)
        solver.step()
        inner = run_of(solver).engine
        assert (inner.regrets(), inner.sums()) == (approx(regrets, abs=1e-12), approx(sums))
        weights = np.maximum(in_numpy(guide_of)(regrets, instant, 0.5), 0)
        total, even = infosets.spread(infosets.total(weights)), infosets.uniform()
        clear = (total > 1e-12) | (total == 0) & (infosets.spread(infosets.widths) == 1)
        with np.errstate(all="ignore"):
            expected, (factor, level) = (
                in_numpy(matched)(weights, total, even),
                in_numpy(matching)(total, even, 1.0, 1e-300),
            )
        assert factor * weights + level == approx(expected)
        strategy = inner.current()  # where all regrets are 0, rounding decides
        assert strategy[clear] == approx(expected[clear])


def test_64_bits_are_what_a_small_game_has_anyway():
    game = game_of("few hands")
    assert measures(cp.solve(game, iterations=9, precision=64)) == measures(
        cp.solve(game, iterations=9)
    )
