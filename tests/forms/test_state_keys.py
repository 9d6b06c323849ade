"""`table.state` changes no result in any form, and a wrong key gives no number."""

import contextlib
import itertools
import random
import signal
import time

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx

import counterplay as cp
from counterplay import progress
from counterplay.forms.graph.graph_walk import STEPS_PER_CALL
from counterplay.model.game import as_stored
from counterplay.research.description import describe
from counterplay.research.strategy_table import StrategyTable

from helpers import measures, refused
from random_games import player_counts, seeds


def random_rules(seed, players, public=False):
    """A walk over states (turn, a, b), in which all that happens is a function of the state."""

    def rules(table, keys=(0, 1, 2)):
        state = [0, 0, 0]
        for player in range(2 * public):
            state[1 + player] = table.chance(range(3), [0.5, 0.3, 0.2], seen_by=player)
        line = ()
        while state[0] < 4:
            key = (*(state[part] for part in keys), line)
            turn, rng = (
                random.Random(f"{seed} {state[0]}"),
                random.Random(f"{seed} {state} {line}"),
            )
            if rng.random() < 0.8 and keys:
                table.state(key)
            seen_by = (0, 1) if public else [p for p in range(players) if rng.random() < 0.4]
            if turn.random() < 0.3:
                choice = table.chance("xyz", [0.6, 0.3, 0.1], seen_by)
            else:
                choice = table.choose(turn.randrange(players), "xyz"[: turn.randint(2, 3)], seen_by)
            state[0] += 1
            if public:
                line = tuple(sorted((*line, choice)))
                continue
            state[1 + state[0] % 2] = (state[1 + state[0] % 2] + ord(choice)) % 3
            if rng.random() < 0.3 and keys:  # a key can stand anywhere
                table.state(("between", *(state[part] for part in keys)))
            if (news := random.Random(f"{seed} {state} told")).random() < 0.5:
                table.tell(news.randrange(players), news.choice([0, 0.0, "0", "x"]))
        end = random.Random(f"{seed} {state} {line} end")
        payoffs = [
            end.choice([-1, 0, 0.5, 2]) + state[1] / 7 + state[2] / 31 for _ in range(players)
        ]
        return [payoffs[0], 3 - payoffs[0]] if public else payoffs

    return cp.game(players=players)(rules)


def table_of(strategy):
    return {
        (p, name, a): x
        for p, part in strategy.to_dict().items()
        for name, row in part.items()
        for a, x in row.items()
    }


@given(seeds, player_counts)
def test_a_key_changes_nothing_in_a_listed_game(seed, players):
    game = random_rules(seed, players)
    plain, keyed = (cp.solve(g, "cfr+", iterations=5) for g in (game(keys=()), game))
    assert keyed.strategy == plain.strategy
    assert measures(keyed)[1:] == measures(plain)[1:]


@given(seeds, player_counts)
@pytest.mark.slow
def test_every_form_samples_alike(seed, players):
    game = random_rules(seed, players)
    forms = {
        "graph": as_stored(game, "graph", {}),
        "native": cp.load(game(keys=()), max_histories=1),
    }
    for scheme in ("es", "os(baseline=true)", "cs", "as(tau=0.5,beta=0)"):
        listed = cp.solve(game, scheme, iterations=12, seed=seed)
        for kind, other in forms.items():
            sampled = cp.solve(other, scheme, iterations=12, seed=seed)
            assert (other.form.kind, sampled.nodes) == (kind, listed.nodes)
            assert sampled.max_regret_rate == approx(listed.max_regret_rate, abs=1e-12)
            if kind == "graph":
                assert table_of(sampled.strategy) == approx(table_of(listed.strategy))


@given(seeds)
@pytest.mark.parametrize("kind", ["graph", "public"])
def test_every_form_traverses_alike(kind, seed):
    game = random_rules(seed, 2, public=kind == "public")
    if not sum(game.form.infosets.counts()):
        return
    other, rng = as_stored(game, kind, {}), np.random.default_rng(seed)
    assert other.form.kind == kind
    uniform = cp.Strategy.uniform(game).to_dict()
    rows = {
        p: {name: rng.dirichlet([1] * len(row)) for name, row in part.items()}
        for p, part in uniform.items()
    }
    ours, listed = (cp.evaluate(g, rows) for g in (other, game))
    assert (ours.values, ours.gains) == (approx(listed.values), approx(listed.gains, abs=1e-12))
    player = int(not uniform[0])
    lock = {player: dict(list(rows[player].items())[:1])}
    # One iteration, since later a regret of exactly 0 leaves the strategy to rounding.
    ours, listed = (
        cp.solve(g, "pdcfr+", iterations=1, updates="simultaneous", lock=lock)
        for g in (other, game)
    )
    assert table_of(ours.strategy) == approx(table_of(listed.strategy))
    assert (ours.max_regret_rate, ours.gains) == (
        approx(listed.max_regret_rate),
        approx(listed.gains, abs=1e-12),
    )


@pytest.mark.parametrize("kind", ["graph", "public"])
@pytest.mark.parametrize("updates", ["alternating", "simultaneous"])
def test_leduc_follows_one_trajectory(kind, updates):
    other = as_stored(cp.load("leduc"), kind, {})
    ours, listed = (cp.solve(g, "dcfr", iterations=12, updates=updates) for g in (other, "leduc"))
    assert (other.form.kind, ours.exploitability) == (kind, approx(listed.exploitability, rel=1e-7))
    assert table_of(ours.strategy) == approx(table_of(listed.strategy), abs=1e-7)
    ours, listed = (
        {
            tuple(row.values())[:3]: (row["reach"], row["value"])
            for row in StrategyTable(cp.Strategy.uniform(g)).rows()
        }
        for g in (other, cp.load("leduc"))
    )
    assert all(ours[key] == approx(listed[key]) for key in listed)


@settings(max_examples=40)
@given(seeds, player_counts)
def test_a_key_with_a_part_left_out_is_refused_or_harmless(seed, players):
    game = random_rules(seed, players)
    for keys in ((0, 1), (0, 2), (1, 2)):
        try:
            identity = game(keys=keys).form.facts.identity
        except cp.CounterplayError as error:
            assert "leaves something out" in str(error)  # noqa: PT017
        else:
            assert identity == game.form.facts.identity


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (
            lambda t, coin: coin,
            r"chance:0 the game pays \(0.0,\), but after the play chance:1 it pays \(1.0,\)",
        ),
        (
            lambda t, coin: t.choose(0, range(2 + coin)),
            r"offers player 0 \['0', '1'\].* it offers player 0 \['0', '1', '2'\]",
        ),
        (
            lambda t, coin: t.tell(0, coin) or 0,
            r"chance:0 the game shows .*'0' to players \[0\], but after the play chance:1 .*'1'",
        ),
        (
            lambda t, coin: t.chance([0, 1], [0.5 - coin / 4, 0.5 + coin / 4]),
            r"\(0.5, 0.5\).*\(0.25, 0.75\)",
        ),
    ],
)
def test_a_wrong_key_shows_two_plays_and_their_difference(after, words):
    @cp.game(players=1)
    def game(table):
        coin = table.chance([0, 1], seen_by=0)
        table.state("tossed")
        return after(table, coin)

    with refused(f"leaves something out.*{words}"):
        cp.solve(game)


def test_a_wrong_key_in_a_game_too_large_to_check_whole():
    @cp.game()
    def game(table):
        total = 0
        for turn in range(40):
            table.state((turn, min(total, 30)))
            total += table.choose(turn % 2, [0, 1, 2], seen_by=())
        return total, -total

    with refused("leaves something out"):
        cp.evaluate(game)


def test_a_key_that_comes_round():
    @cp.game(players=1)
    def game(table):
        while table.state([1]) or table.choose(0, ["stop", "again"]) == "again":
            pass
        return 0

    with refused("after the start, and again after the play p0:again. So the game does not end"):
        cp.solve(game)


def test_rules_that_swallow_exceptions():
    @cp.game(players=1)
    def game(table):
        table.chance([0, 1])
        with contextlib.suppress(BaseException):
            table.state(0)
        return table.choose(0, [1, 3])

    assert cp.evaluate(game).values == (2,)


def test_threads_share_a_walk_and_ctrl_c_stops_it():
    game = as_stored(cp.load("dark_hex(rows=2,columns=4)"), "graph", {})
    assert game.form.steps > STEPS_PER_CALL
    one, two = (cp.solve(game, "cfr", iterations=1, threads=threads) for threads in (1, 2))
    assert (two.gains, two.max_regret_rate) == (approx(one.gains), approx(one.max_regret_rate))

    solver = cp.Solver(game, "cfr")
    # The walk must outlast the moment that is given to finish.
    token = progress.listener.set(lambda _: (signal.raise_signal(signal.SIGINT), time.sleep(0.4)))
    stopped = solver.run(iterations=1)
    progress.listener.reset(token)
    assert (stopped.stopped_by, stopped.iterations) == ("interrupt", 0)
    assert solver.run(iterations=1).max_regret_rate == one.max_regret_rate


@pytest.mark.parametrize(
    ("game", "limit", "form", "why"),
    [
        ("goofspiel", None, "listed", "within the limit"),
        ("goofspiel", 50, "graph", "keys leave"),
        ("leduc", 50, "public", "both players see"),
        ("kuhn", 5, "native", "replayed, in Python"),
        ("openspiel:bridge", None, "native", "replayed, in Python"),
    ],
)
def test_info_says_which_form_and_why(game, limit, form, why):
    facts = describe(cp.load(game, max_histories=limit))
    assert (facts["form"], why in facts["why"], bool(facts["cost"])) == (form, True, True)


def test_sampling_by_replay_saves_locks_and_says_that_it_is_slow(tmp_path):
    game = cp.load("openspiel:kuhn_poker", max_histories=5)
    result = cp.solve(game, "es", iterations=2000, save=tmp_path / "run")
    assert "slow" in result.notes[0]
    assert cp.evaluate("openspiel:kuhn_poker", result.strategy.to_dict()).exploitability < 0.03
    resumed = cp.resume(tmp_path / "run", game, iterations=2100)
    assert resumed.strategy == cp.solve(game, "es", iterations=2100).strategy
    assert resumed.strategy[0]["2pb"]["Bet"] > 0.95


def test_an_exception_while_sampling_by_replay_keeps_its_type():
    @cp.game(players=1)
    def game(table):
        gone = sum(
            1 for _ in itertools.takewhile(bool, (table.choose(0, [0, 1]) for _ in range(25)))
        )
        return gone + 0 / (25 - gone)

    with pytest.raises(ZeroDivisionError):
        cp.solve(as_stored(game, "sampled", {}), "es", iterations=3)
