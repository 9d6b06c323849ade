"""Neither a second Ctrl-C nor a second solver loses what has been solved."""

import signal

import pytest

import counterplay as cp
from counterplay.formats import archive
from counterplay.runs import signals
from counterplay.runs.loop import Run
from counterplay.runs.solver import run_of

from helpers import THREE_WAY


def press_ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


def pressing_before(function):
    return lambda *given, **named: press_ctrl_c() or function(*given, **named)


@pytest.mark.filterwarnings("ignore:The run is saved")
@pytest.mark.parametrize("second", ["solving", "saving", "measuring"])
def test_a_second_ctrl_c_waits_until_the_run_is_saved(tmp_path, monkeypatch, second):
    solver = cp.Solver(cp.spot(**THREE_WAY), "es")
    run_of(solver).after_slice = press_ctrl_c
    if second == "solving":
        run_of(solver).after_slice = pressing_before(press_ctrl_c)
    elif second == "saving":
        monkeypatch.setattr(archive, "pack_json", pressing_before(archive.pack_json))
    else:
        monkeypatch.setattr(Run, "measure", pressing_before(Run.measure))
    with pytest.raises(KeyboardInterrupt):
        solver.run(seconds=100, save=tmp_path / "a.run")
    monkeypatch.undo()
    assert cp.Solver.open(tmp_path / "a.run").iterations == solver.iterations > 0


def test_but_a_run_that_does_not_stop_can_still_be_left(tmp_path, monkeypatch):
    monkeypatch.setattr(signals, "_PATIENCE", 0)
    with pytest.raises(KeyboardInterrupt):
        cp.solve("kuhn", callback=pressing_before(press_ctrl_c), save=tmp_path / "a.run")
    assert not (tmp_path / "a.run").exists()


@pytest.fixture
def two_solvers(tmp_path):
    cp.solve("kuhn", iterations=10, save=(path := tmp_path / "a.run"))
    return path, cp.Solver.open(path), cp.Solver.open(path)


def test_the_solver_that_is_behind_saves_beside_the_further_run(two_solvers):
    path, ahead, behind = two_solvers
    ahead.run(iterations=5000, save=path)
    with pytest.warns(cp.CounterplayWarning, match="Another solver has saved more"):
        behind.run(iterations=20, save=path, checkpoint_seconds=1e-9)
    (beside,) = path.parent.glob("a-behind-*.run")
    assert (cp.Solver.open(path).iterations, cp.Solver.open(beside).iterations) == (5000, 20)
    assert behind.run(iterations=6000, save=path).iterations == cp.Solver.open(path).iterations


def test_also_if_the_other_saves_while_it_writes(two_solvers, monkeypatch):
    path, ahead, behind = two_solvers
    ahead.step(100)
    pack = archive.pack_json

    def overtake(manifest):
        monkeypatch.undo()
        ahead.save(path)
        return pack(manifest)

    monkeypatch.setattr(archive, "pack_json", overtake)
    with pytest.warns(cp.CounterplayWarning, match="Another solver"):
        behind.save(path)
    assert cp.Solver.open(path).iterations == 110


def test_a_new_solve_still_replaces_the_file_that_it_is_given(two_solvers):
    path, *_ = two_solvers
    cp.solve("kuhn", iterations=3, save=path)
    assert cp.Solver.open(path).iterations == 3
