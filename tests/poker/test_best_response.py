"""A best response with real cards to a bot of whole hold'em."""

import signal
import subprocess
import time
from functools import cache

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay import progress
from counterplay.forms.public.nodes import Choice
from counterplay.play.bots import flop_jobs
from counterplay.play.bots.opponents import Seating
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.cards.hand_ranks import mask_of
from counterplay.poker.cards.notation import HAND_NAMES, HANDS
from counterplay.poker.cards.symmetry import renamings_that_keep
from counterplay.poker.response.board_walk import BoardWalk, Facing, SeatStreet
from counterplay.poker.response.policies import FunctionPolicy, policy_of
from counterplay.poker.response.reply_trees import Entrance
from counterplay.poker.table.hand_line import HandLine, PokerNotation

from helpers import COMMAND, arbitrary_strategy, invoke, invoke_json, loaded, refused

pytestmark = pytest.mark.slow

SHORT = "holdem(stack=8,bets=100% a,raises=a,buckets=7,bucketing=percentile)"
TINY = "holdem(stack=3,bets=a,raises=a,buckets=4,bucketing=percentile)"
LIMIT = "holdem(betting=limit)"


def policy_for(bot, game=None):
    seating = Seating([bot], game)
    return policy_of(seating.rules, seating.given[0])


def values_after(policy, game, text, seat, reach, merge=False):
    """[2, 1326] the responder's values at the start of the street that a line leads to."""
    line = HandLine(PokerNotation(policy.rules)).read(text)
    entrance = Entrance(tuple(line.actions), line.state, True)
    street = SeatStreet(policy, game.form.table.menus.actions, seat, line.state.street, [entrance])
    group = [renamings_that_keep(line.cards)] * merge
    facing = Facing(street, reach[None].astype(np.float32))
    return BoardWalk(policy).values([facing], line.cards, *group)[0][:, 0]


def as_spot_strategy(policy, spot, opening):
    """The bot's play, copied into the table of a spot."""
    tree = spot.form.whole
    table = np.zeros(tree.infosets.size)

    @cache
    def rows_at(node):
        line = HandLine(PokerNotation(policy.rules), range(5)).read(opening)
        for earlier, action in tree.betting.path(node):
            if isinstance(choice := tree.betting.at(earlier), Choice):
                line.read(list(choice.actions)[action])
        return np.array(list(policy.rows(tuple(line.actions), line.state.street, []).values()))

    for board, cards in enumerate(tree.chance.shown):
        (columns,) = policy.columns(len(cards) - 2, np.array([mask_of(cards)]))
        for player, hands in enumerate(tree.chance.held[board]):
            for node in tree.infosets.decisions(2 * board + player)[0].tolist():
                tree.infosets.matrix(table, board, node)[:] = rows_at(node).T[columns[hands]]
    return cp.Strategy(spot, tree.infosets, table)


def test_one_flop_agrees_with_the_spot_engine():
    policy = policy_for(arbitrary_strategy(SHORT))
    sizes = {street: {"bet": "100% a", "raise": "a"} for street in ("flop", "turn", "river")}
    ranges = {"oop": "AA,JTs,87s:0.5,K9o:0.2", "ip": "TT,AQs,65s,Q8o:0.3"}
    spot = cp.spot("Qs8s2d", 200, 700, ranges, merge_suits=False, **sizes)
    exact = cp.evaluate(spot, as_spot_strategy(policy, spot, "c x"))
    for player, seat in ((0, 1), (1, 0)):  # the big blind is out of position
        own, other = spot.ranges[player], spot.ranges[1 - player]
        best, following = values_after(policy, loaded(SHORT), "c x Qs8s2d", seat, other) @ own
        pairs = unblocked_weight(other) @ own
        assert following / pairs + 100 == approx(exact.values[player], rel=1e-5)
        assert (best - following) / pairs == approx(exact.gains[player], rel=1e-5)


@pytest.mark.parametrize("text", ["c x QsJs4s", "c x 7h7d2c x x 2s"])
def test_merging_suits_changes_nothing(text):
    policy = policy_for(arbitrary_strategy(TINY))
    merged, whole = (
        values_after(policy, loaded(TINY), text, 1, np.ones(len(HANDS)), merge)
        for merge in (True, False)
    )
    assert merged == approx(whole, rel=1e-4, abs=2)


def test_a_function_that_copies_a_blueprint_is_exploited_alike():
    """The blueprint has another menu than the game, so it translates, and plays other sizes."""
    strategy = arbitrary_strategy(
        "holdem(stack=8,bets=60%,raises=a,buckets=3,bucketing=percentile)"
    )
    blueprint = policy_for(strategy)
    function = FunctionPolicy(blueprint.rules, cp.HoldemBot(strategy, resolve=False))
    reach = np.random.default_rng(0).random(len(HANDS))
    ours, theirs = (
        values_after(policy, loaded(SHORT), "c x Qs8s2d x x 9h", 0, reach)
        for policy in (function, blueprint)
    )
    assert ours == approx(theirs, rel=1e-4, abs=2)


def test_a_bot_is_not_asked_where_it_never_comes():
    def caller(state):
        moves = [word for word in state.line.split() if word[0].islower()]
        asked.append((state.player, *moves))
        return {"call": 1}

    asked = []
    policy = FunctionPolicy(loaded(SHORT).form.abstraction.rules, caller)
    values_after(policy, loaded(SHORT), "c x Qs8s2d x x 9h", 0, np.ones(len(HANDS)))
    assert (1, "c", "x", "x", "x", "x", "b200") in asked
    assert not any(moves[-1][0] == "b" for player, *moves in asked if player == 0)


def pushes_pairs(state):
    """Folds whenever it may, but goes all in with a pair. So few hands see a flop with chips."""
    pairs = np.array([hand[0] == hand[2] for hand in state.hands])
    if state.round > 1:
        return {"fold" if state.to_call else "check": 1}
    return {"a" if state.max_raise else "call": pairs, "fold" if state.to_call else "check": ~pairs}


def test_a_function_is_bracketed_around_its_gain():
    """Against it, a limp and a bet win the blinds from every hand but a pair."""
    worth = cp.evaluate(loaded(TINY), pushes_pairs, flops=3)
    pairs = 78 / len(HAND_NAMES)
    assert worth.exploitability_floor < 75 * (1 - pairs) + 300 * pairs
    assert worth.exploitability_ceiling > 75 * (1 - pairs) - 100 * pairs
    assert worth.exploitability_ceiling < 2 * worth.exploitability_floor


@pytest.mark.parametrize(("bot", "known"), [("always-fold", 75), ("always-call", 116.348)])
def test_a_sample_brackets_the_known_answers(bot, known):
    """The answers, for limit hold'em, were computed independently of this project."""
    worth = cp.evaluate(LIMIT, bot, flops=12)
    assert 0.6 * known < worth.exploitability_floor <= known + 1e-3
    assert known - 1e-3 <= worth.exploitability_ceiling < 1.5 * known
    assert (worth.exploitability, worth.flops) == (None, 12)


def test_a_sample_brackets_uniform_play():
    worth = cp.evaluate(LIMIT, "uniform", flops=6)
    assert 300 < worth.exploitability_floor < 346.632 < worth.exploitability_ceiling < 400


def test_all_flops_agree_with_push_or_fold():
    """With two big blinds, whoever plays on against always-raise is all in before the flop."""
    game = "holdem(stack=2,bets=a,raises=a,buckets=1)"
    worth = cp.evaluate(game, "always-raise", flops="all")
    pushing = cp.load("push_fold(stack=2)")
    reckless = cp.Strategy.from_function(pushing, lambda infoset: [0, 1])
    assert worth.gains == approx(100 * np.array(cp.evaluate(pushing, reckless).gains), abs=1e-3)
    assert worth.exploitability == worth.exploitability_floor == worth.exploitability_ceiling
    assert "other sizes" in worth.notes[0]


def test_self_play_agrees_with_the_exact_flops():
    work = flop_jobs.FlopWork(loaded(TINY), arbitrary_strategy(TINY))
    sampled = work._self_play.following(work.response.flops, np.zeros((99, 169)), 0)
    exits = sum(len(seat.reach) for seat in work.response.flops)
    flops = np.random.default_rng(0).permuted(np.tile(np.arange(52), (12, 1)), axis=1)[:, :3]
    exact = np.mean([work.response.on_flop(flop)[1] for flop in flops.tolist()], axis=0)
    assert np.corrcoef(sampled[:exits].ravel(), exact.ravel())[0, 1] > 0.7
    values = work.response.own_values(sampled[:exits])
    assert values == approx(work.response.own_values(exact), abs=2)


def test_threads_change_no_bit():
    one, two = (cp.evaluate(TINY, arbitrary_strategy(TINY), flops=3, threads=n) for n in (1, 2))
    assert one == two != cp.evaluate(TINY, arbitrary_strategy(TINY), flops=3, seed=1)


def test_it_goes_on_after_a_failure_and_only_with_the_same_bot(monkeypatch, tmp_path):
    whole = cp.evaluate(TINY, "always-call", flops=5, threads=1)
    monkeypatch.setattr("counterplay.poker.cards.table_cache.cache_folder", lambda: tmp_path)
    values, done = flop_jobs.FlopWork.values, []

    def three_flops(*arguments):
        if len(done) == 3:
            time.sleep(0.3)
            raise MemoryError
        done.append(values(*arguments))
        return done[-1]

    monkeypatch.setattr(flop_jobs.FlopWork, "values", three_flops)
    for bot in ("always-call", "always-fold"):
        with pytest.raises(MemoryError):
            cp.evaluate(TINY, bot, flops=5, threads=1)
        done.clear()
    assert cp.evaluate(TINY, "always-call", flops=5, threads=1) == whole
    assert len(done) == 2
    assert len(list(tmp_path.glob("responses/*"))) == 1


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_the_command_goes_on_after_a_signal(ending):
    arguments = ["evaluate", LIMIT, "--strategy", "always-call", "--flops", 90 + ending]
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if b"to go" in line)
        process.send_signal(ending)
        assert (b"goes on" in process.stderr.read()) == (ending == signal.SIGINT)
    counts = []
    listening = progress.listener.set(counts.append)
    resumed = cp.evaluate(LIMIT, "always-call", flops=90 + ending)
    progress.listener.reset(listening)
    assert not any("response: 0 of" in message for message in counts)
    assert resumed == cp.evaluate(LIMIT, "always-call", flops=90 + ending)


def test_the_command(tmp_path):
    cp.solve(TINY, iterations=200, save=(run := tmp_path / "tiny.run"))
    found = invoke_json("evaluate", TINY, "--strategy", run, "--flops", 2)
    assert found["exploitability"] is None
    assert found["exploitability_ceiling"] == cp.evaluate(TINY, run, flops=2).exploitability_ceiling
    printed = invoke("evaluate", TINY, "--strategy", "always-call", "--flops", 2)
    assert "Exploitability at most" in printed
    assert "other sizes" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"flops": 1}, "from 2 to 1755"),
        ({"flops": "some"}, 'unless it is "all"'),
        ({"flops": 2, "plays": 10}, "cannot be combined"),
        ({"flops": 2, "threads": 0}, "threads must be"),
        ({"threads": 2}, "for the `flops`"),
        ({"flops": 2, "game": "kuhn"}, "Flops are for holdem"),
        ({"flops": 2, "strategy": "always-rise"}, "Did you mean 'always-raise'"),
        ({"flops": 2, "strategy": lambda state: {"call": 0.5}}, "sum to 0.5"),
    ],
)
def test_bad_arguments(arguments, message):
    with refused(message):
        cp.evaluate(**{"game": TINY} | arguments)
