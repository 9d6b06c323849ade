"""Pricing a table's flops with real cards, in rounds that these tests bring forward."""

import numpy as np
import pytest
from pytest import approx

import counterplay as cp
from counterplay.formats.board_lists import read_boards
from counterplay.play.drills.choosing import open_drill
from counterplay.poker import flop_rounds
from counterplay.poker.cards.notation import CLASS_NAMES
from counterplay.poker.table.hand_state import seats_in_hand
from counterplay.runs import real_flops
from counterplay.runs.browse import poker_solution
from counterplay.runs.solver import run_of

from helpers import SHORT_HANDED, invoke, refused

RANGES = {"btn": "TT+,AQs+,76s", "sb": "32o", "bb": "99-66,KQs,JTs"}
TABLE = SHORT_HANDED | {"ranges": RANGES, "remove": ["r2.5 f a", "r2.5 f f", "f"]}
LINE = "r2.5 f c"
FIRST_ROUND = 3000


@pytest.fixture(autouse=True)
def early_rounds(monkeypatch):
    monkeypatch.setattr(real_flops, "_FIRST_ROUND", FIRST_ROUND // 3)
    monkeypatch.setattr(flop_rounds, "_ROUND_SIZES", (8, 2))


def flops_of(result):
    return result.game.form.real_flops


@pytest.mark.parametrize(
    "table",
    [SHORT_HANDED, SHORT_HANDED | {"stack": [20, 9, 30, 12, 16], "ante": 0.1, "limp": ["co"]}],
)
def test_each_line_to_a_flop_has_its_seats_and_its_pot(table):
    form = cp.spot(**table).form
    round_ = flop_rounds.FlopRound(form, poker_solution(cp.Strategy.uniform(cp.spot(**table))))
    lines = form.flop_lines
    heads_up = np.flatnonzero(lines.are_heads_up)
    to_flops = [form.table.read(line[:-5]) for line in form.all_lines() if line.endswith("flop")]
    assert len(heads_up) == sum(len(seats_in_hand(line.state)) == 2 for line in to_flops) > 0
    for number in heads_up:
        flop = flop_rounds.FlopToSolve(number, 0, [0, 5, 10])
        spot = round_.spot_of(flop)
        assert list(spot["ranges"]) == [form.table.names[seat] for seat in lines.seats[number]]
        assert spot["pot"] == approx(lines.pots[number] * float(form.table.chip))


def test_a_short_run_stays_short_and_says_so():
    result = cp.solve(cp.spot(**TABLE), iterations=FIRST_ROUND - 1)
    assert (len(flops_of(result).lines), result.real_flops_share) == (0, 0)
    assert result.values_error > 0.1 * 5.5


@pytest.mark.slow
def test_rounds_repeat_however_the_run_is_cut_up_and_can_be_turned_off(tmp_path):
    whole = cp.solve(cp.spot(**TABLE), iterations=2 * FIRST_ROUND)
    assert (flops_of(whole).rounds, len(flops_of(whole).lines)) == (2, 10)
    unpriced = cp.solve(cp.spot(**TABLE), iterations=2 * FIRST_ROUND, real_flops=False)
    assert whole.real_flops_share > 0.9 > unpriced.real_flops_share
    assert whole.values_error < unpriced.values_error

    solver = cp.Solver(cp.spot(**TABLE))
    run = run_of(solver)
    run.after_slice = lambda: len(run.task.form.real_flops.lines) >= 2  # as Ctrl-C does
    stopped = solver.run(iterations=2 * FIRST_ROUND, save=tmp_path / "t.run")
    assert (stopped.stopped_by, flops_of(stopped).rounds) == ("interrupt", 0)
    resumed = cp.resume(tmp_path / "t.run", iterations=2 * FIRST_ROUND)
    assert resumed.strategy == whole.strategy


@pytest.mark.slow
def test_prices_bring_values_nearer_to_those_of_other_real_flops(monkeypatch):
    monkeypatch.setattr(flop_rounds, "_ROUND_SIZES", (40,))
    table = cp.spot(**TABLE | {"buckets": 2})
    lock = {"btn": {"any": {"r2.5": 1}}, "sb": {"any r2.5": {"f": 1}}}
    runs = [
        cp.solve(table, lock=lock, iterations=FIRST_ROUND + 1, real_flops=priced)
        for priced in (True, False)
    ]
    real = {name: [] for name in CLASS_NAMES}
    for flop, weight in read_boards(100).items():
        solved = cp.solve_from(runs[0], f"{LINE} {flop}", quick=True)
        for name, own in cp.browse(solved).range("bb").by_grid().items():
            real[name].append((own["value"] - 2.5, weight * own["combos"]))

    def mean(pairs):
        values, weights = np.transpose(pairs)
        return np.average(values, weights=weights)

    def error(run):
        shown = cp.browse(run, "r2.5 f").range().by_grid()
        gaps = [own["values"]["c"] - mean(real[name]) for name, own in shown.items()]
        return np.sqrt(np.mean(np.square(gaps)))

    assert error(runs[0]) < error(runs[1]) / 2


@pytest.mark.slow
def test_the_flops_that_were_solved_serve_reports_and_drills(tmp_path):
    cp.solve(cp.spot(**TABLE), iterations=FIRST_ROUND + 1, save=(run := tmp_path / "t.run"))
    report = cp.flop_report(run, f"{LINE} x", by="flop")
    kept = sorted((tmp_path / "t.flops" / "r2.5_f_c").iterdir())
    assert (len(report.rows), report.seat) == (len(kept) + 1, "btn")
    assert "btn after x" in invoke("report", run, "--line", "r2.5bb f c x")
    assert open_drill(run, line=LINE).names == ["bb", "btn"]
    with refused("has kept no flops"):
        cp.flop_report(run, "r2.5 c c")


def test_a_time_limit_too_short_for_a_round_has_none():
    result = cp.solve(cp.spot(**TABLE), seconds=5, iterations=2 * FIRST_ROUND)
    assert (result.stopped_by, flops_of(result).rounds) == ("iterations", 0)


def test_a_hand_is_close_if_its_actions_are_within_the_error():
    own = cp.browse(cp.solve(cp.spot(**SHORT_HANDED), iterations=FIRST_ROUND - 1), "r2.5 f").range()
    close = {name: figures["close"] for name, figures in own.by_grid().items()}
    second, best = np.sort(own.values, axis=1)[:, -2:].T
    assert 0 < sum(close.values()) < len(close)
    assert (best - second)[own.close].mean() < (best - second)[~own.close].mean()
