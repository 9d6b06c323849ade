"""Show that work goes on: a live panel on a terminal, and a line now and then elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from counterplay.cli.display import exploitability, number, say
from counterplay.text import counted, printable

if TYPE_CHECKING:
    from counterplay.runs.loop import Run
    from counterplay.runs.monitor import Measurement

_QUIET_SECONDS = 5.0  # between plain lines
_FRAME_SECONDS = 0.1


class Progress:
    """Shows messages and measurements on standard error, no more often than can be read."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._terminal = sys.stderr.isatty()
        self._live: Any = None
        self._due = 0.0 if self._terminal else time.monotonic() + 1
        self._said_compiling = False

    def compiling(self) -> None:
        """Say, once, that kernels are being compiled."""
        if not self._said_compiling:
            self._said_compiling = True
            self._due += 0 if self._terminal else _QUIET_SECONDS
            say("Compiling for this machine. All but your own native rules is kept for next time.")

    def _is_due(self) -> bool:
        if time.monotonic() < self._due:
            return False
        self._due = time.monotonic() + (_FRAME_SECONDS if self._terminal else _QUIET_SECONDS)
        return True

    def _show(self, lines: list[str]) -> None:
        if not self._terminal:
            say("; ".join(" ".join(line.split()) for line in lines))
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            live = Live(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
            )
            self._live = self._cleanup.enter_context(live)
        self._live.update(Text("\n".join(map(printable, lines))), refresh=True)

    def status(self, message: str) -> None:
        """Show what long work is doing."""
        if self._is_due():
            self._show([message])

    def solving(self, run: "Run") -> None:
        """Show a run's count and its latest measures."""
        if not self._is_due():
            return
        from counterplay.analysis.convergence import INDICATOR_THRESHOLD, REGRET_RATE_THRESHOLD
        from counterplay.poker.poker_form import poker_form

        last = run.monitor.history[-1] if run.monitor.history else None
        form = run.game.form
        done = counted(run.engine.iterations, "iteration")
        if poker_form(run.game) and form.has_target:
            self._show(
                [
                    f"{run.game.name}: {done}",
                    f"  {run.activity}" if run.activity else _gap_line(run, last),
                ]
            )
            return
        lines = [
            f"{run.algorithm.name} on {run.game.name}: {done}, {run.engine.nodes:.3g} nodes",
            _gap_line(run, last),
        ]
        for name, threshold in (
            ("convergence_indicator", INDICATOR_THRESHOLD),
            ("max_regret_rate", REGRET_RATE_THRESHOLD),
        ):
            value = getattr(last, name, None)
            lines.append(_line(name.replace("_", " "), value, number(value), threshold))
        self._show(lines)


def _gap_line(run: "Run", last: "Measurement | None") -> str:
    """Say how far from its target a run is, by the measure that its game has."""
    form = run.game.form
    if not form.has_target:
        return f"  {'exploitability':23}out of reach"
    title = "exploitability"
    gap = last.exploitability if last else None
    if last and last.first_street_gain:
        title = "first-street gain"
        gap = last.first_street_gain[1]
    elif last and last.sample_exploitability is not None:
        title = "on the drawn run-outs"
        gap = last.sample_exploitability
    return _line(title, gap, exploitability(gap, run.game.traits), run.target)


def _line(title: str, value: float | None, shown: str, threshold: float | None) -> str:
    if value is None:
        return f"  {title:23}{'not measured yet;':36}threshold {number(threshold)}"
    state = "below" if threshold is not None and value <= threshold else "above"
    return f"  {title:23}{shown:30}{state:6}threshold {number(threshold)}"


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Show the progress of all work that is done within the context."""
    from counterplay.jit.kernels import on_compile
    from counterplay.progress import listener

    with ExitStack() as cleanup:
        progress = Progress(cleanup)
        cleanup.enter_context(on_compile(progress.compiling))
        cleanup.callback(listener.reset, listener.set(progress.status))
        yield progress
