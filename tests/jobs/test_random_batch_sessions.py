"""The model-based test of test_random_sessions.py, for a batch's folder.

Batches of exact, quick and seated spots are run, stopped, killed and run again, while a user
resumes their items and reads reports. No run gets rougher, and no figure is of another run.
"""

import os
import shutil
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest
import tomli_w
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from pytest import approx

import counterplay as cp
from counterplay.formats.archive import iterations_of, manifest_of, subject_of
from counterplay.play.batch import batch_folder

from helpers import POLAR, SHORT_HANDED, THREE_WAY

pytestmark = pytest.mark.slow

RIVERS = ["Ts3h2h5c9s", "8s3h2h5c9s", "4s3h2h5c9s"]
FLOPS = ["Ts3h2h", "8s8d4c", "Js9s5s"]
TIGHT = {"ranges": {"btn": "QQ+,87s", "bb": "TT,AKs"}, "buckets": 2}
SOURCES = {
    "exact": (POLAR, {"boards": RIVERS}),
    "three": (THREE_WAY, {"boards": RIVERS}),
    "quick three": (THREE_WAY | {"flop": {"bet": "a"}}, {"boards": FLOPS, "quick": True}),
    "seated": (THREE_WAY, {"boards": RIVERS, "algorithm": "es"}),
    "quick": (POLAR | {"flop": {"bet": "50%"}}, {"boards": FLOPS, "quick": True}),
    "kept": (POLAR | {"flop": {"bet": "50%"}}, {"boards": FLOPS, "keep": "flop"}),
    "from a table": (SHORT_HANDED | TIGHT, {"boards": FLOPS, "quick": True}),
}


class Killed(BaseException):
    pass


class BatchSession(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.folder = self.home / "out"
        self.furthest = {}
        self.quiet = warnings.catch_warnings(action="ignore")
        self.quiet.__enter__()

    def teardown(self):
        self.quiet.__exit__(None, None, None)
        shutil.rmtree(self.home)

    @initialize(kind=st.sampled_from(sorted(SOURCES)))
    def choose_a_spot(self, kind):
        keys, self.how = SOURCES[kind]
        self.source = self.home / "spot.toml"
        self.source.write_text(tomli_w.dumps(keys))
        self.way = []
        if "blinds" in keys:
            cp.solve(self.source, iterations=500, save=self.home / "table.run")
            self.source = self.home / "table.run"
            self.way = ["r2.5 f c"]

    def batch(self, iterations, lines=()):
        how = self.how | {"iterations": iterations, "lines": [*self.way, *lines], "workers": 1}
        return cp.batch(self.source, self.folder, **how)

    @rule(iterations=st.sampled_from([2, 9, 30]), lines=st.sampled_from([[], ["x"]]))
    def run_to_the_end(self, iterations, lines):
        done = self.batch(iterations, lines)
        assert done.counts["solved"] + done.counts["skipped"] == 3
        assert len(list(self.folder.glob("*.run"))) == 3
        for row in done.rows:
            stored = cp.Solver.open(self.folder / f"{row['name']}.run").result()
            first = cp.browse(stored).roles[0]
            assert row["iterations"] == stored.iterations >= iterations
            assert row[f"value_{first}"] == approx(stored.values[0], rel=1e-5)
            if lines:
                assert row["x: reached"] == approx(cp.browse(stored, "x").probability, abs=1e-6)
        assert cp.flop_report(self.folder).rows[-1]["weight"] == approx(1)
        assert self.batch(iterations, lines).counts["skipped"] == 3

    @rule(
        iterations=st.sampled_from([3, 40]),
        writes=st.integers(0, 9),
        ending=st.sampled_from([KeyboardInterrupt, Killed]),
    )
    def stop_before_a_write(self, iterations, writes, ending):
        left = iter(range(writes, -99, -1))
        usual = batch_folder.replacing

        def replacing(*given, **named):
            if next(left) == 0:
                raise ending
            return usual(*given, **named)

        with patch.object(batch_folder, "replacing", replacing), suppress(ending):
            self.batch(iterations)

    @rule(pick=st.integers(0, 2), more=st.sampled_from([1, 50]))
    def resume_an_item(self, pick, more):
        if runs := sorted(self.folder.glob("*.run")):
            run = runs[pick % len(runs)]
            cp.resume(run, iterations=iterations_of(manifest_of(run)) + more)

    @rule()
    def read_a_report(self):
        with suppress(cp.CounterplayError):  # nothing is solved yet
            report = cp.flop_report(self.folder, by="flop")
            whole = report.rows[-1]
            assert ("only" in report.title) == (whole["flops"] < 3) == (whole["weight"] < 0.999)

    @invariant()
    def no_run_gets_rougher(self):
        now = {
            subject_of(manifest): iterations_of(manifest)
            for manifest in map(manifest_of, self.folder.glob("*.run"))
        }
        assert all(now[subject] >= iterations for subject, iterations in self.furthest.items())
        self.furthest = now


BatchSession.TestCase.settings = settings(
    max_examples=int(os.environ.get("COUNTERPLAY_SESSIONS", 30)) // 3,
    stateful_step_count=6,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
TestBatchSessions = BatchSession.TestCase
