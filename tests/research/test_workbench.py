"""Stepping, policies, the sequence form, warm starts, abstraction, re-solving and drawings."""

import re
import runpy
import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import counterplay as cp

from helpers import ROOT, loaded, measures, refused, run, run_json, unlisted
from random_games import as_game, player_counts, random_tree, seeds

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples" / "workbench"
TURN = cp.spot("Ts3h2h5h", 10, 10, {"oop": "AsAh,QsQh", "ip": "KsKh"}, river={"bet": "a"})


def walk(node, names):
    if node.infoset:
        names.add((node.player, node.infoset.name))
    if node.payoffs is not None:
        yield node.payoffs
    for option in node.options:
        yield from walk(node.child(option), names)


@pytest.mark.parametrize(
    "game", ["kuhn(players=3)", "goofspiel(cards=3)", "openspiel:kuhn_poker", TURN], ids=str
)
def test_root_walks_to_the_terminals_of_the_listing(game):
    game, names = cp.load(game), set()
    assert list(walk(cp.root(game), names)) == list(
        map(tuple, game.form.as_tree().payoffs.tolist())
    )
    assert names == {(p, name) for p, part in enumerate(cp.Strategy.uniform(game)) for name in part}


def test_root_opens_a_huge_game_without_building_it():
    game = cp.load("dark_hex")
    node = cp.root(game).child("b2").child("b2")
    assert (node.player, node.infoset.observations, game._chosen) == (1, ("b2", "taken"), None)
    with refused("no option 'b2'"):
        node.child("b2")


@pytest.mark.parametrize("limit", [None, 1])
def test_a_policy_sees_real_objects_as_they_were(limit):
    @cp.game()
    def game(table):
        hand = [table.chance([1, 2.5])]
        table.tell(0, hand)
        hand.append("later")
        table.state(hand)
        won = table.choose(0, [(0, 1), (1, 2)])[1] * hand[0]
        return won, -won

    game, asked = cp.load(game, max_histories=limit), []
    policy = cp.Strategy.from_function(
        game, lambda s: asked.append(s) or {(1, 2): 0.75, s.options[0]: 0.25}
    )
    assert [s.observations for s in asked] == [([1],), ([2.5],)]
    assert asked[1] == cp.root(game).child(2.5).infoset
    assert cp.evaluate(game, policy).values[0] == 1.75 * 1.75
    assert (
        cp.Strategy.from_function(game, lambda sets: np.tile([0.25, 0.75], (len(sets), 1)), batch=9)
        == policy
    )
    with refused(r"information set '\(1\)': the probabilities sum to 2"):
        cp.Strategy.from_function(game, lambda _: [1, 1])


@pytest.mark.parametrize(
    "name", ["bluff(sides=2)", "nolimit(stack=4)", "openspiel:kuhn_poker", TURN], ids=str
)
def test_a_policy_reaches_every_information_set(name):
    game = cp.load(name)
    first = cp.Strategy.from_function(game, lambda s: {s.options[0]: 1})
    assert {next(iter(row.values())) for part in first for row in part.values()} == {1}


def test_counterfactual_values_of_what_is_never_reached():
    always_bet = cp.Strategy.from_function(loaded("kuhn"), lambda s: [0, 1])
    assert cp.counterfactual_values("kuhn", always_bet)[0]["K check bet"] == approx(
        {"fold": -1 / 3, "call": 2 / 3}
    )


def test_a_linear_program():
    value_of = runpy.run_path(str(EXAMPLES / "linear_program.py"))["value_of"]
    assert (value_of("kuhn"), value_of("leduc")) == (approx(-1 / 18), approx(-0.0856064, abs=1e-7))


@given(seeds)
def test_plans_give_the_values(seed):
    game = as_game(random_tree(seed, 2), 2)
    form, strategy = cp.sequence_form(game), cp.solve(game, "cfr", iterations=3).strategy
    x, y = plans = [form.plan(strategy, player) for player in (0, 1)]
    assert [x @ paid @ y for paid in form.payoffs] == approx(cp.evaluate(game, strategy).values)
    for player, plan in enumerate(plans):
        assert form.constraints[player] @ plan == approx(form.bounds[player])
        assert len(form.sequences[player]) == len(plan)
    assert form.strategy(plans).probabilities == approx(strategy.probabilities)


def by_rank(infoset):
    return [seen[0] if len(seen) == 2 else seen for seen in infoset.observations]


def test_a_lossless_abstraction_reaches_the_equilibrium_and_resumes(tmp_path):
    result = cp.solve("leduc", abstraction=by_rank, target=1e-3, save=tmp_path / "run")
    assert result.notes == (
        "936 information sets share 288 rows. Exploitability is that of the real game.",
    )
    assert result.exploitability == approx(cp.evaluate("leduc", result.strategy).exploitability)
    assert (result.converged, result.strategy[0]["Ks"]) == (True, result.strategy[0]["Kh"])
    resumed = cp.resume(tmp_path / "run", iterations=1024)
    assert resumed.strategy == cp.solve("leduc", abstraction=by_rank, iterations=1024).strategy


def test_a_lossy_abstraction_stalls_and_says_so():
    result = cp.solve("leduc", abstraction=lambda s: (by_rank(s)[0], s.options), iterations=400)
    assert not result.converged
    assert ["imperfect recall" in result.notes[1], "stalled" in result.notes[2]] == [True, True]
    with refused("same key, but 2 and 3 options"):
        cp.solve("leduc", abstraction=lambda _: 0)


def second_round(node):
    return node.probabilities is not None and len(node.history) > 2


@pytest.mark.parametrize("iterations", [3, 40, 2000])
def test_safe_resolving_costs_at_most_its_own_error(iterations):
    before = cp.solve("leduc", iterations=iterations)
    after = cp.resolve("leduc", before, at=second_round, target=1e-5)
    assert cp.evaluate("leduc", after).exploitability <= before.exploitability + 2e-5
    assert after[0]["Ks"] == before.strategy[0]["Ks"]
    assert after != before.strategy


@given(seeds)
def test_so_it_does_in_random_games(seed):
    below = [
        as_game(random_tree(seed + n, 2, 3, zero_sum=True), 2)._definition.function
        for n in range(2)
    ]
    won = np.random.default_rng(seed).normal(size=(2, 2, 2))

    @cp.game()
    def game(table):
        cards = table.chance([0, 1], seen_by=0), table.chance([0, 1], [0.3, 0.7], seen_by=1)
        line = table.choose(seed % 2, [0, 1])
        net = below[line](table)[0] * won[*cards, line]
        return net, -net

    before = cp.solve(game, "cfr", iterations=5)
    try:
        after = cp.resolve(game, before, at=lambda node: len(node.history) == 3, target=1e-6)
    except cp.CounterplayError as error:
        assert "at no node" in str(error)  # noqa: PT017
    else:
        assert cp.evaluate(game, after).exploitability <= before.exploitability + 2e-6


def test_unsafe_resolving_ruins_an_equilibrium():
    before = cp.solve("leduc", target=1e-4)
    after = cp.resolve("leduc", before, at=second_round, safe=False, target=1e-4)
    assert cp.evaluate("leduc", after).exploitability > 100 * before.exploitability
    with refused("cuts the information set"):
        cp.resolve("leduc", before, at=lambda node: node.history[:1] == ("Ks",))


def test_a_warm_start_saves_iterations_on_the_whole(tmp_path):
    """Not in each case: CFR is chaotic, and going on without any loss would save only a quarter."""
    how, names, shares = {"measure_every": 1}, ["cfr+", "dcfr", "pdcfr+", "dcfr+"], []
    starts = [cp.solve("leduc", name, target=0.01, **how) for name in ["cfr", *names]]
    for name in names:
        cold = cp.solve("leduc", name, target=0.001, **how)
        for rough in starts:
            warm = cp.solve("leduc", name, initial=rough, target=0.001, **how)
            shares.append(warm.iterations / cold.iterations)
    assert np.mean(shares) < 0.85
    cp.solve("leduc", initial=rough, iterations=8, save=tmp_path / "run", **how)
    assert measures(cp.resume(tmp_path / "run", target=0.001)) == measures(warm)


@pytest.mark.parametrize(
    ("game", "algorithm"),
    [("nolimit(stack=5,cards=9)", "pdcfr+"), ("leduc", "es"), (TURN, "auto")],
    ids=str,
)
def test_a_warm_start_keeps_a_good_strategy_good(game, algorithm):
    good = cp.solve(game, iterations=200)
    warm, cold = (cp.solve(game, algorithm, initial=each, iterations=5) for each in (good, None))
    assert warm.exploitability < cold.exploitability / 10


def test_intervals_cover_the_exact_value_and_the_floor_is_one():
    game = loaded("kuhn")
    strategy = cp.solve(game, "cfr", iterations=3).strategy
    exact, found = (
        cp.evaluate(game, strategy),
        [cp.evaluate(game, strategy, plays=2000, seed=s) for s in range(200)],
    )
    errors = np.abs(np.array([each.values for each in found]) - exact.values)
    assert 0.92 < np.mean(errors <= [each.values_ci95 for each in found]) < 0.98
    floors = np.array([each.exploitability_floor for each in found])
    assert np.mean(floors <= exact.exploitability) >= 0.95
    assert floors.mean() > 0.3 * exact.exploitability


@pytest.mark.parametrize("form", ["native", "graph", "public"])
def test_plays_on_other_forms(form):
    whole = loaded("goofspiel" if form == "graph" else "bluff(sides=3)")
    game = {"native": unlisted(whole), "graph": cp.load(whole(), max_histories=1), "public": whole}[
        form
    ]
    strategy = cp.solve(game, "es", iterations=400).strategy
    with warnings.catch_warnings(action="ignore"):  # of the information sets that it never met
        exact = cp.evaluate(whole, strategy.to_dict())
    for given_as in (strategy, strategy.to_dict()):
        found = cp.evaluate(game, given_as, plays=30_000)
        assert found.values == approx(exact.values, abs=2 * max(found.values_ci95))
        assert 0 < found.exploitability_floor <= exact.exploitability


@given(seeds, player_counts)
def test_the_cce_gap_is_the_largest_average_regret(seed, players):
    game = as_game(random_tree(seed, players), players)
    explained = cp.explain(game, updates="simultaneous", iterations=6)
    assert explained.result.cce_gap == approx(max(*explained.regret, 0) / 6)


def test_drawings_keep_labels_as_text(tmp_path):
    label = '<b>"\\N &lt; {|}'
    game = cp.game(players=1)(
        lambda table: table.chance([0, 1]) + len(table.choose(0, [label, "b"]))
    )
    cp.export(result := cp.solve(game, target=1e-9), tmp_path / "tree.svg")
    texts = [each.text for each in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")]
    assert texts.count(f"{label} 100%") == 2
    assert "stroke-dasharray" in (tmp_path / "tree.svg").read_text()
    assert all("&lt;lambda&gt;" in each._repr_html_() for each in (game, result, result.strategy))
    with refused("a drawing at most 2,000"):
        cp.export("leduc", tmp_path / "tree.dot")


def test_the_command_line(tmp_path):
    run_json("solve", "kuhn", "--save", path := tmp_path / "run")
    assert run_json("solve", "kuhn", "--initial", path, "--iterations", 1)["exploitability"] < 0.01
    estimate = run_json("evaluate", "kuhn", "--strategy", path, "--plays", "1e4")
    assert estimate["values"][0] == approx(-1 / 18, abs=2 * estimate["values_ci95"][0])
    shown = run("play", path, "--player", 1, "--seed", 1, input="nonsense\n" + "c\n" * 30).stdout
    seen = re.findall(r"So far: (.*)", shown)
    assert len(seen) == 31
    assert all(re.fullmatch("[JQK] (check|bet)", each) for each in seen)
    total = sum(map(float, re.findall(r"You get (\S+)\. ", shown)))
    assert shown.endswith(f"Final score: {total:g} after 30 games.\n")


PRINTED = {
    "abstraction": r"not converged.*stalled",
    "algorithm": r"Mean exploitability on \w+ .*: 0\.\d+ ±",
    "double_oracle": r"^Value -0\.08560\d, from",
    "last_iterate": r"kuhn.*domd.*leduc",
    "network": r"^Values \(.*NashConv \d\.\d+$",
    "drawing": r"<svg .*K check bet",
    "linear_program": r"^-0\.05555\d* -0\.0856\d*$",
    "policy": r"gains=\(\d.* values_ci95=\(0\.\d+, 0\.\d+\)",
    "resolving": r"safe=True: 0\.000\d\d safe=False: 0\.[1-9]",
    "stepping": r"^0 \(\) 1 \(\) 0 \('\w+',\).* \(-?\d+\.0, -?\d+\.0\)$",
    "warm_start": r"(exploitability 0\.000\d+ after \d+ iterations, converged.*){2}",
}


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_runs(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
    shown = capsys.readouterr().out + "".join(map(Path.read_text, tmp_path.glob("*.svg")))
    assert re.search(PRINTED[script.stem], " ".join(shown.split()))


def test_a_warm_start_counts_the_locks():
    lock, before = {0: {"J": {"bet": 1}}}, cp.solve("kuhn", target=1e-8)
    assert cp.solve("kuhn", lock=lock, initial=before, target=1e-4).iterations < 200


def test_an_abstraction_matches_options_by_value_and_refuses_a_generator():
    @cp.game(players=1)
    def mirrored(table):
        return (table.choose(0, table.chance(["LR", "RL"], seen_by=0)) == "L",)

    assert cp.solve(mirrored, abstraction=lambda _: 0, iterations=200).values[0] == approx(
        1, abs=1e-3
    )
    with refused("does not equal that of a second call"):
        cp.solve("kuhn", abstraction=lambda infoset: (seen for seen in infoset.observations))


def test_the_floor_allows_for_a_rare_loss():
    @cp.game()
    def rare(table):
        won = (
            -1
            if table.choose(0, ["guard", "skip"]) == "guard"
            else table.chance([0, -5000], [0.999, 0.001])
        )
        return won, -won

    best = {0: {"(start)": {"guard": 1}}}
    assert {cp.evaluate(rare, best, plays=500, seed=s).exploitability_floor for s in range(8)} == {
        0
    }
