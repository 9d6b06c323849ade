"""A model-based test: any small game, any settings, and any sequence of public operations.

After every step, three things hold. A figure agrees by every route that gives it. An argument
changes the result, or is refused. A file that the user had is never made worse.

Drills aside, it uses only the public interface. A new feature joins as a rule, game or setting.
"""

import json
import os
import re
import shutil
import tempfile
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import tomli_w
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from pytest import approx
from typer.testing import CliRunner

import counterplay as cp
from counterplay.cli import app
from counterplay.play.drills.choosing import open_drill

from random_games import as_game, random_tree


def keyed_game(seed, total):
    """Public betting with private cards, whose payoffs sum to `total`."""
    edge = np.random.default_rng(seed).integers(-2, 3, (3, 3))

    @cp.game(players=2)
    def keyed(table):
        cards = tuple(table.chance(range(3), seen_by=player) for player in (0, 1))
        stake = 1
        for turn in range(3):
            table.state((cards, stake, turn))
            stake += table.choose(turn % 2, [0, 1])
        won = float(stake * edge[cards])
        return total + won, -won

    return keyed


RANGES = [{"oop": "AA,QQ", "ip": "KK"}, {"oop": "AhAs,5d4d,QQ:0.5", "ip": "KcKd,Th9h"}]
TERMS = [{}, {"rake": "5%", "rake_cap": 8}, {"icm": {"prizes": [50, 30, 20], "others": [200]}}]


def spot_keys(board, ranges, terms, start):
    sizes = {"bet": "50%", "raise": "a"}
    keys = {"board": board, "pot": 100, "stack": 100, "ranges": RANGES[ranges], "river": sizes}
    earlier = {"turn": {"ip": {"bet": "a"}}} if len(board) < 10 else {}
    return keys | earlier | TERMS[terms] | ({"start": start} if start else {})


@cache
def game_of(kind, *details):
    if kind == "spot":
        return cp.spot(**spot_keys(*details))
    if kind == "tree":
        seed, players = details
        return as_game(random_tree(seed, players, zero_sum=players == 2 and seed % 2), players)
    if kind == "graph":
        return cp.load("goofspiel(cards=3)", max_histories=1)
    seed, total, limit = details  # listed, or under a limit public
    return cp.load(keyed_game(seed, total), max_histories=limit)


GAMES = st.one_of(
    st.tuples(st.just("tree"), st.integers(0, 30), st.integers(1, 3)),
    st.tuples(
        st.sampled_from(["keyed", "keyed", "graph"]),
        st.integers(0, 3),
        st.sampled_from([0, 10]),
        st.sampled_from([None, 1]),
    ),
    *[
        st.tuples(
            st.just("spot"),
            st.sampled_from(["Ts3h2h5c9s", "Ts3h2h5c9s", "Ts3h2h5h"]),
            st.integers(0, len(RANGES) - 1),
            st.integers(0, len(TERMS) - 1),
            st.sampled_from(["", "", "x"]),
        )
    ]
    * 2,
)
MINIMISERS = ["hedge", "domd", "mmd(dilated=true)", "fp"]
ALGORITHMS = st.sampled_from(
    [*["auto"] * 3, "cfr", "pcfr+", "fresh-dcfr", "es", "es", "lp", *MINIMISERS]
)
SETTINGS = st.sampled_from(
    [
        *[{}] * 3,
        {"updates": "simultaneous"},
        {"track_regret": True},
        {"threads": 2},
        {"precision": 32},
        {"tremble": 0.01},
        {"initial": "random"},
    ]
)
ITERATIONS = st.sampled_from([1, 7, 40, 2000])
PICKS = st.integers(0, 10**6)


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


class Session(RuleBasedStateMachine):
    """One user with one game, one folder, and one run in it."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.run = self.folder / "mine.run"
        self.result = None
        self.locked = {}  # the probabilities that were asked for, by player and information set
        self.quiet = warnings.catch_warnings(action="ignore")
        self.quiet.__enter__()

    def teardown(self):
        self.quiet.__exit__(None, None, None)
        shutil.rmtree(self.folder)

    # What the rules share.

    def close(self, figure):
        """As near as 32 bits let two routes come."""
        return approx(figure, abs=2e-5 * self.scale)

    def rows(self, strategy=None):
        """The information sets that have a choice."""
        whole = (strategy or self.result.strategy).to_dict()
        found = [(p, name, row) for p, part in whole.items() for name, row in part.items()]
        return [entry for entry in found if len(entry[2]) > 1]

    def pure_row(self, pick):
        rows = self.rows()
        player, name, row = rows[pick % len(rows)]
        return player, name, list(row)[pick // len(rows) % len(row)]

    def table_file(self, name, rows):
        records = [
            {"player": player, "information_set": infoset, "action": action, "probability": 1}
            for player, infoset, action in rows
        ]
        (self.folder / name).write_text(json.dumps(records))
        return self.folder / name

    def has_choices(self):
        return bool(self.rows())

    def is_spot(self):
        return self.drawn[0] == "spot"

    def is_listable(self):
        limited = self.drawn[0] == "graph" or (self.drawn[0] == "keyed" and self.drawn[-1])
        return not limited and self.result.game.form.whole.histories <= 3000

    def solve_anew(self, lock=None):
        """False if these settings are refused for this game."""
        with suppress(cp.CounterplayError):
            how = self.how | {"iterations": self.iterations, "lock": lock, "save": self.run}
            self.result = cp.solve(self.game, **how)
            return True
        return False

    # Solving.

    @initialize(drawn=GAMES, algorithm=ALGORITHMS, chosen=SETTINGS, iterations=ITERATIONS)
    def solve(self, drawn, algorithm, chosen, iterations):
        self.drawn = drawn
        self.game = game_of(*drawn)
        self.scale = 100 if self.is_spot() else 10
        self.how = {"algorithm": algorithm} | chosen
        self.repeats = not (algorithm == "es" and "threads" in chosen)
        slow = {"track_regret", "tremble"} & set(chosen) or algorithm in MINIMISERS
        slow = slow or drawn[0] == "graph"
        self.iterations = min(iterations, 40) if slow else iterations
        if not self.solve_anew():
            self.how = {}
            assert self.solve_anew()

    @precondition(lambda self: self.has_choices() and (self.is_spot() or self.is_listable()))
    @rule(first=PICKS, second=PICKS)
    def lock_by_two_files(self, first, second):
        rows = [self.pure_row(first), self.pure_row(second)]
        files = [self.table_file(f"lock{number}.json", [row]) for number, row in enumerate(rows)]
        if not self.is_spot():  # the command line needs a game that has a file
            cp.export(self.game, game := self.folder / "game.efg")
        else:
            (game := self.folder / "game.toml").write_text(
                tomli_w.dumps(spot_keys(*self.drawn[1:]))
            )
        other = self.folder / "other.run"
        command(
            "solve", game, *(f"--lock={file}" for file in files), "--iterations=2", "--save", other
        )
        strategy = cp.Solver.open(other).average()
        for (player, name), action in {row[:2]: row[2] for row in rows}.items():
            assert strategy[player][name][action] == 1

    @precondition(has_choices)
    @rule(pick=PICKS, probability=st.sampled_from([0.0, 0.4, 1.0]))
    def doubt_a_lock(self, pick, probability):
        """The result shows the case in which the lock holds, and its run resumes as it was."""
        player, name, action = self.pure_row(pick)
        how = self.how | {"lock": {player: {name: {action: 1}}}, "lock_probability": probability}
        try:
            found = cp.solve(self.game, iterations=9, **how)
        except cp.CounterplayError:
            return
        assert found.strategy[player][name][action] == approx(1)
        assert cp.evaluate(self.game, found.strategy).values == self.close(found.values)
        if probability < 1:
            cp.solve(self.game, iterations=4, save=(run := self.folder / "doubt.run"), **how)
            assert cp.resume(run, self.game, iterations=9).values == self.close(found.values)
            run.unlink()

    @precondition(lambda self: self.is_spot() and len(self.drawn[1]) < 10)
    @rule()
    def stop_at_the_river(self):
        """Leaves whose values are exact give the whole spot's values, and never "converged"."""
        try:
            leaves = cp.exact_leaf_values(self.game)
            found = cp.solve(self.game, leaf_values=leaves, iterations=60, **self.how)
        except cp.CounterplayError:
            return
        assert (found.converged, found.exploitability) == (False, None)
        whole = cp.solve(self.game, target="0.05%")
        assert found.values == approx(whole.values, abs=self.game.traits.pot / 20)

    @precondition(has_choices)
    @rule(pick=PICKS)
    def lock(self, pick):
        player, name, action = self.pure_row(pick)
        wanted = self.locked | {(player, name): action}
        lock = {}
        for (who, infoset), chosen in wanted.items():
            lock.setdefault(who, {})[infoset] = {chosen: 1}
        if self.solve_anew(lock):
            self.locked, self.lock_rows = wanted, lock
            self.repeats = not (self.how.get("algorithm") == "es" and "threads" in self.how)

    @precondition(has_choices)
    @rule(pick=PICKS)
    def forbid(self, pick):
        player, name, action = self.pure_row(pick)
        how = self.how | {"lock": {player: {name: {action: 0}}}, "iterations": 9}
        try:
            without = cp.solve(self.game, **how)
        except cp.CounterplayError as error:
            assert re.search("can be forbidden only without|lp takes locks", str(error))  # noqa: PT017
            return
        assert without.strategy[player][name][action] == 0
        exact = cp.evaluate(self.game, without)
        assert exact.exploitability == self.close(without.unrestricted_exploitability)

    @precondition(is_spot)
    @rule(share=st.sampled_from([0, 30, 100]))
    def lock_as_a_coach(self, share):
        place = cp.browse(self.result)
        if len(place.options) > 1:
            lock = cp.lock_as(self.run, f"{place.line}: checks {share}%")
            leaning = cp.browse(cp.solve(self.game, lock=lock, iterations=2))
            assert leaning.range().summary()["strategy"]["x"] == approx(share / 100, abs=1e-4)

    @precondition(is_spot)
    @rule(pick=PICKS)
    def lock_by_overlapping_rows(self, pick):
        place = cp.browse(self.result)
        hand = list(place.hands)[pick % len(place.hands)]
        first, last = place.options[0], place.options[-1]
        rows = [(hand, first), ("any", last), (hand, first)]
        lock = self.table_file(
            "rows.json", [(place.player, f"{h} {place.line}", a) for h, a in rows]
        )
        assert cp.browse(cp.solve(self.game, lock=lock, iterations=1))[hand].strategy[first] == 1

    @rule(more=st.sampled_from([0, 3, 30]))
    def resume(self, more):
        self.iterations += more
        self.result = cp.resume(self.run, self.game, iterations=self.iterations)
        if self.repeats:
            lock = self.lock_rows if self.locked else None
            straight = cp.solve(self.game, iterations=self.iterations, lock=lock, **self.how)
            assert self.result.strategy == straight.strategy

    @rule(precision=st.sampled_from([16, 32, 64]))
    def change_precision(self, precision):
        before = self.run.read_bytes()
        try:
            changed = cp.resume(
                self.run, self.game, precision=precision, iterations=self.iterations
            )
        except cp.CounterplayError:
            assert self.run.read_bytes() == before
            return
        assert changed.exploitability <= 1.05 * self.result.exploitability + 1e-6 * self.scale
        self.result = changed
        self.repeats = False

    @rule(switch=st.integers(1, 5))
    def steer_a_schedule(self, switch):
        rate = [1.0]
        steered = cp.Solver(self.game, cp.Update(positive=lambda t: rate[0]))
        steered.step(switch)
        rate[0] = 0.1
        steered.step(9 - switch)
        planned = cp.Update(positive=lambda t: 1.0 if t <= switch else 0.1)
        assert steered.average() == cp.solve(self.game, planned, iterations=9).strategy

    @rule()
    def lower_the_limit_on_histories(self):
        if self.drawn[0] == "keyed" and self.game.form.kind == "listed":
            limited = cp.load(self.game, max_histories=1)
            assert limited.form.kind != "listed"
            same = cp.evaluate(limited, self.result.strategy.to_dict())
            assert same.values == self.close(self.result.values)

    # Solving a part again.

    @precondition(has_choices)
    @rule(pick=PICKS, saving=st.booleans())
    def resolve(self, pick, saving):
        if not self.is_listable():
            return
        player, name, action = self.pure_row(pick)
        arguments = {"save": self.run} if saving else {"lock": {player: {name: {action: 1}}}}
        try:
            again = cp.resolve(
                self.game, self.result, at=lambda _: True, iterations=20, **arguments
            )
        except cp.CounterplayError as error:
            assert re.search("constant sum|takes no save", str(error))  # noqa: PT017
            return
        for (who, infoset), chosen in (self.locked | {(player, name): action}).items():
            assert saving or again[who][infoset][chosen] == approx(1)

    @precondition(is_spot)
    @rule(pick=PICKS)
    def solve_from_a_line(self, pick):
        first = cp.browse(self.result)
        line = f"{first.line} {first.options[pick % len(first.options)]}"
        place = cp.browse(self.result, line)
        if place.player is not None:
            part = cp.browse(cp.solve_from(self.run, line, iterations=5))
            assert (part.line, part.pot, part.options) == (place.line, place.pot, place.options)

    # Looking at it.

    @precondition(is_spot)
    @rule(pick=PICKS, locking=st.booleans())
    def solve_its_flop_quickly(self, pick, locking):
        keys = spot_keys("Ts3h2h", *self.drawn[2:]) | {"flop": {"bet": "50%"}}
        first = cp.browse(cp.solve(cp.spot(**keys), quick=True, iterations=0))
        hand = list(first.hands)[pick % len(first.hands)]
        lock = {first.player: {f"{hand} {first.line}": {"x": 1}}} if locking else None
        how = self.how | {"quick": True, "lock": lock}
        try:
            cp.solve(cp.spot(**keys), iterations=5, save=(run := self.folder / "quick.run"), **how)
        except cp.CounterplayError as error:
            assert re.search("--quick cannot be combined", str(error))  # noqa: PT017
            return
        quick = cp.resume(run, iterations=12)
        assert quick.strategy == cp.solve(cp.spot(**keys), iterations=12, **how).strategy
        assert (quick.exploitability, quick.converged) == (None, False)
        place = cp.browse(run)
        assert [own.summary()["value"] for own in place.ranges] == self.close(quick.values)
        assert not locking or place[hand].strategy["x"] == 1
        turn = cp.browse(run, "x x 9c")
        assert turn.card_odds == approx(
            cp.browse(cp.Strategy.uniform(quick.game), "x x 9c").card_odds
        )

    @precondition(lambda self: self.is_spot() and len(self.drawn[1]) < 10)
    @rule(more=st.sampled_from([0, 4]))
    def keep_only_the_turn(self, more):
        how = self.how | {"lock": self.lock_rows if self.locked else None}
        run = self.folder / "turn.run"
        run.unlink(missing_ok=True)
        try:
            whole = cp.solve(self.game, iterations=5, keep="turn", save=run, **how)
        except cp.CounterplayError as error:
            assert re.search("--keep (needs|cannot)", str(error))  # noqa: PT017
            return
        assert cp.Solver.open(run).result().exploitability == whole.exploitability
        assert cp.browse(run).range().value == self.close(cp.browse(whole).range().value)
        straight = cp.solve(self.game, iterations=5 + more, **how)
        assert cp.resume(run, iterations=5 + more, keep="all").values == self.close(straight.values)
        assert cp.Solver.open(run).average() == straight.strategy

    @rule(share=st.sampled_from([0.0, 0.3]))
    def mix_with_random_play(self, share):
        parts = [self.result.strategy, cp.Strategy.uniform(self.game)]
        mixed = cp.mix(parts, [share, 1 - share])
        first, second, whole = (
            cp.evaluate(self.game, own, against=self.result).values[0] for own in (*parts, mixed)
        )
        assert whole == self.close(share * first + (1 - share) * second)

    @precondition(has_choices)
    @rule(seed=st.integers(0, 9))
    def ask_a_network(self, seed):
        """This one looks at no tensor, so a function of the options can stand for it."""
        actions = cp.encoding(self.game).actions
        liking = np.random.default_rng(seed).random(len(actions))
        by_arrays = cp.Strategy.from_arrays(self.game, lambda batch: batch.legal * liking)
        for player, name, row in self.rows()[:50]:
            weights = np.array([liking[actions.index(label)] for label in row])
            assert list(by_arrays[player][name].values()) == approx(weights / weights.sum())

    @precondition(has_choices)
    @rule(rng=st.randoms(use_true_random=False))
    def drill(self, rng):
        drill = open_drill(self.run, self.game)
        seat = rng.choice(drill.seats)
        path = drill.play_on(drill.deal(rng), seat, rng)
        while (scene := drill.scene(path, seat)).payoff is None:
            path, grade = drill.take(path, rng.choice(scene.options).label)
            if not self.is_spot():
                assert grade.strategy == approx(self.result.strategy[seat][scene.sees])
            assert sum(grade.strategy.values()) == approx(1)
            assert grade.loss is None or grade.loss >= 0
            path = drill.play_on(path, seat, rng)

    @rule(seed=st.integers(0, 9))
    def evaluate_by_plays(self, seed):
        estimate = cp.evaluate(self.game, self.result, plays=3000, seed=seed)
        slack = 3 * max(estimate.values_ci95) + 0.01 * self.scale  # for what no play has met
        assert estimate.values == approx(self.result.values, abs=slack)
        assert estimate.exploitability_floor <= self.result.unrestricted_exploitability + slack

    @precondition(lambda self: len(self.rows()) > 1)
    @rule(plays=st.sampled_from([None, 10]))
    def evaluate_a_partial_strategy(self, plays):
        player, name, row = self.rows()[0]
        with warnings.catch_warnings(record=True, action="always") as caught:
            cp.evaluate(self.game, {player: {name: row}}, plays=plays)
        assert any("leaves out" in str(warning.message) for warning in caught)

    @rule(suffix=st.sampled_from([".csv", ".json"]))
    def export(self, suffix):
        cp.export(self.result, table := self.folder / f"table{suffix}")
        again = cp.evaluate(self.game, table)
        assert again.values == self.close(self.result.values)
        assert again.exploitability == self.close(self.result.unrestricted_exploitability)

    @rule()
    def compare_with_the_listed_game(self):
        if not self.is_listable():
            return
        cp.export(self.result.game, self.folder / "listed.efg")
        listed = cp.load(self.folder / "listed.efg")
        rows = self.result.strategy.to_dict()
        assert cp.evaluate(listed, rows).values == self.close(self.result.values)
        theirs = cp.counterfactual_values(listed, rows)
        for player, part in cp.counterfactual_values(self.game, self.result).items():
            assert all(theirs[player][name] == self.close(row) for name, row in part.items())

    @rule(rng=st.randoms(use_true_random=False))
    def play(self, rng):
        node = cp.root(self.game)
        while node.payoffs is None:
            weights = node.probabilities
            if node.player is not None:
                row = self.result.strategy[node.player][node.infoset.name]
                assert tuple(row) == node.labels
                weights = list(row.values())
            node = node.child(rng.choices(node.options, weights)[0])
        assert len(node.payoffs) == self.game.players

    # Batches.

    @precondition(is_spot)
    @rule(line=st.sampled_from(["x", "b7"]))
    def batch_beside_the_run(self, line):
        (spot := self.folder / "mine.toml").write_text(tomli_w.dumps(spot_keys(*self.drawn[1:])))
        (row,) = cp.batch(spot, self.folder, iterations=3).rows
        assert row["value_oop"] == self.close(cp.solve(self.game, iterations=3).values[0])
        with suppress(cp.CounterplayError):
            cp.batch(spot, self.folder, iterations=3, lines=[line])
        assert "value_oop" in (self.folder / "summary.csv").read_text()
        report = cp.flop_report(self.folder, self.drawn[-1], by="flop", seat="oop")
        assert report.rows[-1]["value"] == self.close(row["value_oop"])

    @precondition(lambda self: self.is_spot() and len(self.drawn[1]) < 10)
    @rule()
    def batch_over_the_rivers(self):
        keys = spot_keys(*self.drawn[1:4], start="") | {"turn": {}, "river": {}}
        (spot := self.folder / "checked.toml").write_text(tomli_w.dumps(keys))
        cards = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
        boards = [keys["board"] + card for card in cards if card not in keys["board"]]
        done = cp.batch(spot, self.folder / "rivers", boards=boards, iterations=0, keep_runs=False)
        assert done.mean("value_oop") == self.close(cp.evaluate(spot).values[0])

    # What always holds.

    @invariant()
    def the_file_holds_the_result(self):
        stored = cp.Solver.open(self.run, self.game).result()
        assert stored.iterations == self.result.iterations
        assert stored.values == self.close(self.result.values)
        assert stored.exploitability == self.close(self.result.exploitability)

    @invariant()
    def exact_figures_agree(self):
        exact = cp.evaluate(self.game, self.result)
        assert exact.values == self.close(self.result.values)
        assert exact.exploitability == self.close(self.result.unrestricted_exploitability)
        assert self.result.converged == (self.result.exploitability <= self.result.target)
        if self.is_spot():
            place = cp.browse(self.result)
            assert [own.summary()["value"] for own in place.ranges] == self.close(exact.values)

    @invariant()
    def locks_hold(self):
        for (player, name), action in self.locked.items():
            assert self.result.strategy[player][name][action] == approx(1)


Session.TestCase.settings = settings(
    max_examples=int(os.environ.get("COUNTERPLAY_SESSIONS", 30)),
    stateful_step_count=10,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],  # a session is short enough to read, and shrinking takes minutes
)
TestSessions = Session.TestCase
