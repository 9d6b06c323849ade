"""The model-based test of test_random_sessions.py, for sampled tables and three seats.

Two routes to a figure agree exactly if they use the same deals, and else within their margins.
"""

import os
import shutil
import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from pytest import approx

import counterplay as cp
from counterplay.play.drills.choosing import open_drill
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.cards.ranges import parse_range

from helpers import PUSH_FOLD, SHORT_HANDED, THREE_WAY
from histories import phh

pytestmark = pytest.mark.slow

TABLES = [
    PUSH_FOLD | {"stack": [9, 0.8, 14], "ante": 0.1},
    PUSH_FOLD | {"seats": 4, "blinds": [1, 2, 4], "stack": 30, "big_blind_ante": 2},
    PUSH_FOLD | {"seats": 2, "ranges": {"sb": "AhKh,QQ:0.5,72s", "bb": "AK,99"}},
    SHORT_HANDED | {"buckets": 2, "ranges": {"btn": "22+,A2+,KT+:0.5"}},
    SHORT_HANDED | {"buckets": 2, "stack": [9, 12]},
    SHORT_HANDED | {"buckets": 2, "stack": [9, 1.3, 0.6], "limp": ["btn", "sb"]},
    THREE_WAY | {"ranges": dict.fromkeys(["sb", "bb", "co", "btn"], "QQ+,AK"), "stack": 20},
    SHORT_HANDED
    | {"buckets": 2, "flop": {"bet": "50%", "donk": "20%"}, "after_raise": {"bet": "a"}}
    | {"add": ["r2", "r2 f c x b1"], "remove": "r2.5 c a"},
    SHORT_HANDED | {"buckets": 2, "start": "r2.5"},
    SHORT_HANDED | {"buckets": 2, "posts": {"btn": 1}, "preflop": {"open": "2bb + 1bb"}},
    THREE_WAY | {"start": "x b15"},
    THREE_WAY,
    THREE_WAY | {"stack": [40, 0, 60], "can_win": {"bb": 12}},
    THREE_WAY | {"board": "Ts3h2h5c", "turn": {"bet": "50%"}, "buckets": 3},
]
TERMS = [{}, {"rake": "5%", "rake_cap": 1}, {"icm": {"prizes": [50, 30, 20], "others": [20]}}]
TERMS.append({"icm": {"prizes": [50, 30], "others": [20], "bounties": 8, "progressive": True}})
PICKS = st.integers(0, 10**6)


@cache
def game_of(table, terms):
    return cp.spot(**TABLES[table] | TERMS[terms])


class SeatedSession(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.run = self.folder / "mine.run"
        self.lock = {}
        self.quiet = warnings.catch_warnings(action="ignore")
        self.quiet.__enter__()

    def teardown(self):
        self.quiet.__exit__(None, None, None)
        shutil.rmtree(self.folder)

    def solved(self, **more):
        return cp.solve(
            self.game, self.algorithm, iterations=self.iterations, lock=self.lock, **more
        )

    def chart(self, pick):
        charts = cp.study(self.result, by="chart")
        return charts[pick % len(charts)]

    @initialize(
        table=st.integers(0, len(TABLES) - 1),
        terms=st.integers(0, len(TERMS) - 1),
        algorithm=st.sampled_from(["auto", "es", "as(tuned=true,tau=2,beta=5)"]),
        iterations=st.sampled_from([1, 40, 3000]),
    )
    def solve(self, table, terms, algorithm, iterations):
        self.game = game_of(table, terms)
        self.algorithm = algorithm
        self.iterations = iterations
        self.result = self.solved(save=self.run)
        self.is_exact = not self.result.game.form.is_sampled

    @rule(pick=PICKS)
    def lock_a_decision(self, pick):
        chart = self.chart(pick)
        self.lock.setdefault(chart["seat"], {})[f"any {chart['line']}"] = {chart["action"]: 1}
        self.result = self.solved(save=self.run)
        assert self.chart(pick)["share"] == approx(1)

    @rule(more=st.sampled_from([0, 3, 300]))
    def resume(self, more):
        self.iterations += more
        self.result = cp.resume(self.run, iterations=self.iterations)
        assert self.result.strategy == self.solved().strategy

    @rule(precision=st.sampled_from([16, 64]))
    def change_precision(self, precision):
        before = self.run.read_bytes()
        try:
            cp.resume(self.run, precision=precision)
        except cp.CounterplayError:
            assert self.run.read_bytes() == before
        else:
            assert self.is_exact, "The precision was ignored."
            self.result = self.solved(save=self.run)

    @rule()
    def compare_the_values(self):
        sampled = cp.evaluate(self.game, self.run, plays=None if self.is_exact else 20_000, seed=1)
        slack = 3 * max(sampled.values_ci95 or [0]) + 1e-4
        assert sampled.values == approx(
            self.result.values, abs=slack + 3 * max(self.result.values_ci95 or [0])
        )
        shown = [own.summary()["value"] for own in cp.browse(self.result).ranges]
        assert shown == approx(sampled.values, abs=3 * slack)
        assert sum(row["equity"] for row in cp.study(self.result, by="seat")) == approx(1)

    @rule(pick=PICKS)
    def compare_a_chart_with_its_position(self, pick):
        chart = self.chart(pick)
        place = cp.browse(self.run, chart["line"])
        assert (place.seats[place.player], place.probability) == (
            chart["seat"],
            approx(chart["probability"]),
        )
        assert place.status == chart["status"] or chart["status"] == "solved"
        if chart["range"] and place.status != "unreached":
            later = cp.browse(self.result, f"{chart['line']} {chart['action']}").range(
                chart["seat"]
            )
            assert later.weights() == approx(parse_range(chart["range"]), abs=0.0051)

    @rule(pick=PICKS)
    def solve_the_next_street(self, pick):
        lines = self.game.lines()
        *moves, street = lines[pick % len(lines)].split()
        if street not in ("flop", "river"):
            return
        line = " ".join([*moves, "8d5s4c" if street == "flop" else "8d"])
        later = cp.solve_from(self.run, line, iterations=0)
        old, new = cp.browse(self.result, line), cp.browse(later)
        assert (new.board, new.pot, new.options) == (old.board, approx(old.pot), old.options)
        assert new.stacks[new.player] == approx(old.stacks[old.player])

    @rule(pick=PICKS)
    def write_the_spot_at_a_decision(self, pick):
        chart = self.chart(pick)
        cp.export(self.run, self.folder / "part.toml", line=chart["line"])
        old = cp.browse(self.result, chart["line"])
        new = cp.browse(cp.Strategy.uniform(self.folder / "part.toml"))
        behind = [old.stacks[old.seats.index(seat)] for seat in new.seats]
        assert (new.pot, list(new.stacks), new.options) == (old.pot, behind, old.options)
        assert new.seats[new.player] == old.seats[old.player]
        if new.seats == old.seats:  # a table that folds have thinned out leaves those seats out
            assert new.line == old.line

    @rule(rng=st.randoms(use_true_random=False))
    def drill(self, rng):
        drill = open_drill(self.run)
        seat = rng.choice(drill.seats)
        path = drill.play_on(drill.deal(rng), seat, rng)
        if (scene := drill.scene(path, seat)).payoff is None:
            _, grade = drill.take(path, rng.choice(scene.options).label)
            hand, _, line = scene.sees.partition(" ")
            assert grade.strategy == approx(cp.browse(self.result, line)[hand].strategy)

    @rule(pick=PICKS, stacks=st.sampled_from([1, 1.2, 3]))
    def review_a_hand(self, pick, stacks):
        """A hand of the run's own table is graded as its position reads, and no other matches."""
        keys = self.game.spec
        if (
            {"board", "start", "posts"} & set(keys)
            or len(keys["blinds"]) > 2
            or {"ante", "big_blind_ante"} & set(keys)
        ):
            return
        chart = self.chart(pick)
        place = cp.browse(self.result, chart["line"])
        own = place.range()
        cards = HAND_NAMES[own.hands[pick % len(own.hands)]]
        table = keys | {"stack": (stacks * np.array(self.game.form.table.stacks, float)).tolist()}
        line = f"{chart['line']} {chart['action']}"
        try:
            text = phh(table, line, {chart["seat"]: cards})
        except cp.CounterplayError:  # the line is not legal with those stacks
            return
        (path := self.folder / "hand.phh").write_text(text)
        found = cp.review(path, self.run, threads=1)
        assert found.graded == found.decisions_seen or "no value" in found.skipped[0]["reason"]
        for row in found.decisions[:1]:
            assert cp.browse(cp.Strategy.uniform(found.spot(row))).pot == approx(row["pot"])
        for row in found.decisions:
            matches = row["note"].startswith("Graded by") and "it matches" in row["note"]
            assert stacks == 1 or not matches
            assert row["losses"][row["best"]] <= row["error"]
            if matches and row["move"] == len(chart["line"].split()):
                shares = own.summary(cards)["strategy"]
                assert list(row["strategy"].values()) == approx(list(shares.values()))

    @rule(share=st.sampled_from([0, 30, 100]))
    def lock_as_a_coach(self, share):
        place = cp.browse(self.result)
        first = place.options[0]
        lock = cp.lock_as(self.run, f"{first} {share}%")
        locked = cp.browse(cp.solve(self.game, lock=lock, iterations=1))
        assert locked.mean(list(locked.hands))["strategy"][0] == approx(share / 100, abs=0.01)

    @rule()
    def ask_a_network_that_likes_everything(self):
        if len(self.game.form.infosets) < 20_000:
            even = cp.Strategy.from_arrays(self.game, lambda batch: batch.legal)
            assert even.probabilities == approx(cp.Strategy.uniform(self.game).probabilities)

    @rule()
    def ask_for_what_needs_the_whole_game(self):
        for refused_call in (
            *([] if self.is_exact else [lambda: cp.mix([self.result, self.result])]),
            lambda: cp.solve(self.game, tremble=0.1, iterations=1),
            lambda: cp.solve(self.game, "lp"),
        ):
            with pytest.raises(cp.CounterplayError):
                refused_call()

    @invariant()
    def the_file_holds_the_result(self):
        stored = cp.Solver.open(self.run).result()
        assert (stored.values, stored.first_street_gains) == (
            self.result.values,
            self.result.first_street_gains,
        )

    @invariant()
    def only_a_whole_game_has_exploitability(self):
        result = self.result
        if self.is_exact:
            assert result.exploitability == approx(sum(result.gains) / 3)
            return
        whole = not result.game.form.game.bets_later
        assert result.exploitability == (approx(result.first_street_gain[1]) if whole else None)
        assert result.converged == (whole and result.exploitability <= result.target)
        assert np.all(np.diff(result.first_street_gains) > -1e-4)


SeatedSession.TestCase.settings = settings(
    max_examples=int(os.environ.get("COUNTERPLAY_SESSIONS", 30)) // 4,
    stateful_step_count=5,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
TestSeatedSessions = SeatedSession.TestCase
