"""What a run has found."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from counterplay.engines.algorithms import rule_of
from counterplay.engines.engine import Engine
from counterplay.engines.stock_minimisers import mmd
from counterplay.model.form import KeysChecked
from counterplay.model.game import Game
from counterplay.model.storage import CellTable
from counterplay.progress import StoppedError
from counterplay.runs.abstractions import abstraction_notes
from counterplay.runs.limits import Limits
from counterplay.runs.loop import Run
from counterplay.runs.monitor import Measurement, gap_of
from counterplay.strategies.strategy import Strategy
from counterplay.text import format_bytes, html_table


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A snapshot: later iterations do not change it. None marks what is out of reach."""

    game: Game
    algorithm: str
    strategy: Strategy  # the average strategy
    values: tuple[float, ...] | None
    gains: tuple[float, ...] | None  # from a best response that respects the locks
    nash_conv: float | None
    exploitability: float | None
    unrestricted_exploitability: float | None  # by best responses that ignore the locks
    convergence_indicator: float | None
    max_regret_rate: float | None
    target: float | None
    converged: bool  # exploitability is at most the target; nothing else sets it
    stopped_by: str | None  # target, iterations, seconds, nodes, memory, callback or interrupt
    iterations: int
    nodes: int
    hands: int
    unit: str
    table_bytes: int
    setup_seconds: float
    solve_seconds: float
    measure_seconds: float
    notes: tuple[str, ...]
    history: tuple[Measurement, ...]
    cce_gap: float | None = None  # the largest average regret of any player, if it is tracked
    joint_values: tuple[float, ...] | None = None  # each player's mean payoff in that same play
    keys_checked: KeysChecked = None  # "proved" or "sampled", if the game is built on its keys
    quick: bool = False  # only the flop was solved, on a few run-outs
    sample_exploitability: float | None = None  # then, on those run-outs alone
    values_error: float | None = None  # and about how far a value, also one hand's, may be off
    # In a seated spot: what a seat gains by changing only its play on the first street, as a figure
    # that is too low in expectation and one that is too high. The mean, and then each seat's.
    first_street_gain: tuple[float, float] | None = None
    first_street_gains: tuple[tuple[float, float], ...] | None = None
    nash_conv_interval: tuple[float, float] | None = None  # at 95%, if there is no later betting
    values_ci95: tuple[float, ...] | None = None
    # Before the flop: the share of the flops seen that are priced with real cards. `values_error`
    # is then how far a hand's value at a flop may be off, in the mean over those seen.
    real_flops_share: float | None = None
    _regrets: CellTable = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The summary that `--json` prints."""
        bulky = ("strategy", "history", "_regrets")
        summary = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in bulky}
        return summary | {"game": self.game.name}

    def __repr__(self) -> str:
        gap = "unknown" if self.exploitability is None else f"{self.exploitability:.3g}"
        return (
            f"<Result of {self.algorithm} on {self.game.name}: exploitability {gap} after "
            f"{self.iterations:,} iterations, {'' if self.converged else 'not '}converged>"
        )

    def _repr_html_(self) -> str:
        shown = (
            "game",
            "algorithm",
            "iterations",
            "values",
            "exploitability",
            "converged",
            "notes",
        )
        summary = self.to_dict()
        return html_table(
            repr(self)[1:-1], (), [(key, summary[key]) for key in shown if summary[key] != ()]
        )


def regrets_of(result: Result) -> CellTable:
    """Give the cumulative regrets of a result."""
    return result._regrets


def result_of(run: Run) -> Result:
    """Measure now, and take a snapshot."""
    engine = run.engine
    monitor = run.monitor
    (last, evaluation) = run.judge()
    strategy = run.average()
    gap = last.exploitability
    unrestricted = gap
    notes = caveats(run.game)
    approximation = run.game.form.approximation
    if engine.locks:
        unrestricted = None
    if engine.locks and gap is not None and run.game.form.evaluator.exact:
        with suppress(StoppedError):
            unrestricted = engine.evaluate_freely(run.game.form.evaluator).exploitability
    if evaluation is None and run.game.form.has_target:
        known = [m for m in monitor.history if gap_of(m) is not None][-1:]
        before = "".join(f" At iteration {m.iterations:,} it was {gap_of(m):.4g}." for m in known)
        what = "the first-street gain" if run.game.form.estimator else "exploitability"
        notes.append(f"Ctrl-C cut the last measurement of {what} short.{before}")
    notes += filter(None, [why_it_cannot_go_on(engine), *_notes_on_method(run)])
    judged = Limits(run.target) if run.limits.target is None else run.limits
    converged = gap is not None and run.on_target(last, judged)
    history = (*monitor.history, *([] if monitor.history[-1:] == [last] else [last]))
    if (shared := run.task.abstraction) is not None:
        gaps = [(m.iterations, m.exploitability) for m in history if m.exploitability is not None]
        notes += abstraction_notes(run.game, shared, gaps, converged)
    trust = engine.trust()
    return Result(
        game=run.game,
        algorithm=run.algorithm.name,
        strategy=strategy,
        values=evaluation.values if evaluation else None,
        gains=evaluation.gains if evaluation else None,
        nash_conv=evaluation.nash_conv if evaluation else None,
        exploitability=gap,
        unrestricted_exploitability=unrestricted,
        convergence_indicator=last.convergence_indicator,
        max_regret_rate=last.max_regret_rate,
        target=judged.target,
        converged=converged,
        stopped_by=run.stopped_by,
        iterations=engine.iterations,
        nodes=engine.nodes,
        hands=engine.hands,
        unit=unit_of(run.game),
        table_bytes=engine.table_bytes,
        setup_seconds=run.seconds["setup"],
        solve_seconds=run.seconds["solve"],
        measure_seconds=run.seconds["measure"],
        notes=tuple(notes),
        history=history,
        cce_gap=max(*last.regret, 0) / last.iterations if last.regret and last.iterations else None,
        joint_values=_joint_values(run),
        keys_checked=run.game.form.keys_checked,
        quick=approximation is not None,
        sample_exploitability=last.sample_exploitability,
        values_error=trust.values_error if trust else approximation and approximation.values_error,
        real_flops_share=trust and trust.confirmed,
        first_street_gain=last.first_street_gain,
        first_street_gains=evaluation.first_street_gains if evaluation else None,
        nash_conv_interval=evaluation.nash_conv_interval if evaluation else None,
        values_ci95=evaluation.values_ci95 if evaluation else None,
        _regrets=engine.lend("regrets"),
    )


def _joint_values(run: Run) -> tuple[float, ...] | None:
    """Average each player's payoff over the iterations: the play that `cce_gap` is about."""
    ledger = run.engine.ledger()
    if ledger is None or not run.engine.iterations or np.isnan(ledger.payoffs).any():
        return None
    return tuple((ledger.payoffs / run.engine.iterations).tolist())


def _notes_on_method(run: Run) -> Iterator[str]:
    """Say where the algorithm makes a figure mean something else than a reader would expect."""
    rule = rule_of(run.algorithm)
    if run.engine.is_cut_short:
        yield (
            "It was solved only to the next deal, so it has no exploitability. "
            "sample_exploitability takes the function's values there as true and fixed."
        )
    if (odds := run.settings.lock_probability) < 1:
        yield (
            f"The lock holds with probability {odds:g}. The gains are those of that game, and the "
            "values and the locked player's strategy those of the case in which it holds."
        )
    if run.settings.tremble:
        yield (
            f"Each decision was learnt against play that trembles with probability "
            f"{run.settings.tremble:g}. The strategy is without those trembles, and its "
            "exploitability may stay about that share of the stakes."
        )
    if rule is not None and rule.function is mmd.function and not rule.conditional:
        yield (
            "Dilated mmd finds the quantal response equilibrium of the reduced normal form, which "
            "is no Nash equilibrium."
        )
    elif rule is not None and rule.function is mmd.function:
        yield (
            "mmd finds the agent quantal response equilibrium, which is smoothed at each "
            "information set alone. It is no Nash equilibrium, and in a game with several moves "
            "not the one that OpenSpiel's dilated method finds; that is mmd(dilated=true)."
        )
    if (
        run.settings.track_regret
        and run.settings.alternating
        and not promises_equilibrium(run.game)
    ):
        yield (
            "With alternating updates each player meets other profiles, so cce_gap and "
            "joint_values belong to no one correlated play. Use simultaneous updates for that."
        )


def promises_equilibrium(game: Game) -> bool:
    """Tell whether low regret means low exploitability in this game."""
    return game.players == 1 or (game.players == 2 and game.form.facts.constant_sum)


def why_it_cannot_go_on(engine: Engine) -> str | None:
    """Say so if an engine has run out of memory or of precision."""
    if engine.full:
        return (
            f"The tables reached {format_bytes(engine.table_bytes)}, which is all that "
            "--memory-gb or the free memory allows."
        )
    if engine.spent:
        return "16 bits hold no more iterations. To go on, resume with --precision 32."
    return None


def unit_of(game: Game) -> str:
    """What payoffs, values and exploitability are counted in."""
    return game.traits.unit or ("chips" if game.traits.big_blind or game.traits.pot else "payoff")


def caveats(game: Game) -> list[str]:
    """List what a reader of any result of this game should know."""
    notes = [*game.traits.notes, *game.form.notes]
    if not game.form.has_target:
        notes.append(
            "Exploitability is out of reach, so nothing here proves convergence. "
            + game.form.evaluator.why_not
        )
    if game.form.keys_checked == "sampled":
        notes.append(
            "The keys of table.state were checked on a sample of plays, and not proved. If one "
            "leaves something out, these are the figures of another game."
        )
    if not promises_equilibrium(game):
        kind = "has more than two players" if game.players > 2 else "is not constant-sum"
        notes.append(
            f"This game {kind}, so CFR promises no equilibrium. The measures say what the "
            "players could gain by deviating, each alone."
        )
    return notes
