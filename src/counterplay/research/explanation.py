"""A run's regret, taken apart and set beside its bounds."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from counterplay.analysis.regret import Contribution, overall_regret
from counterplay.engines.algorithms import AlgorithmLike
from counterplay.errors import CounterplayError
from counterplay.formats.archive import names_archive
from counterplay.formats.loading import GameLike
from counterplay.model.rows import check_player, unknown_infoset
from counterplay.research.bounds import Bound, check_confidence
from counterplay.runs.loop import Run
from counterplay.runs.result import Result
from counterplay.runs.solver import Solver, run_of, split_arguments
from counterplay.runs.strategy_sources import StrategyLike, read_strategy
from counterplay.strategies.strategy import Strategy
from counterplay.writing import PathLike


@dataclass(frozen=True)
class Constants:
    """One player's numbers in the theorems."""

    payoff_range: float  # Δ_i
    actions: int  # |A_i|
    information_sets: int  # |I_i|
    blocks: int  # |B_i|
    m: float  # M_i
    m_hindsight: float  # M_i(σ*)
    delta: float  # δ


class FullRegret(NamedTuple):
    """The regret from one information set on, and the classical bound on it."""

    regret: float
    classical_bound: float


class Explanation:
    """Regrets are cumulative, not divided by the iterations, and come one per player."""

    def __init__(self, run: Run, result: Result, confidence: float) -> None:
        ledger = run.engine.ledger()
        if ledger is None:
            raise CounterplayError("This run did not track its regret. Start it with track_regret.")
        self._bound = bound = Bound(run, confidence)
        game = bound.structure
        plex = bound.structure.plex
        regret, self._parts = overall_regret(plex, ledger)
        m_hindsight = game.m_value(self._parts.reach)

        self.result = result
        self.regret: list[float] = regret.tolist()  # by a best response to the summed play
        self.decomposition: list[float] = plex.by_player(self._parts.amounts).tolist()  # Theorem 4
        self.immediate_sum: list[float] = plex.by_player(self._parts.immediate).tolist()
        self.regret_bound = bound.at(result.iterations, m_hindsight)
        self.theorem = bound.theorem
        self.confidence = confidence if bound.theorem == 6 else None
        self.hindsight = Strategy(result.game, plex.infosets, self._parts.hindsight)
        columns = (
            bound.payoff_range,
            game.actions,
            game.infosets,
            game.blocks,
            game.m,
            m_hindsight,
            bound.delta,
        )
        self.constants = [
            Constants(*row) for row in zip(*(c.tolist() for c in columns), strict=True)
        ]

        self.notes = [bound.why_not] if bound.why_not else []
        self.iterations_needed = self.iterations_needed_at_worst = None
        zero_sum = result.game.players == 2 and result.game.form.facts.constant_sum
        if bound.theorem and not (zero_sum or result.game.players == 1):
            self.notes.append("Low regret need not mean low exploitability in this game.")
        elif bound.theorem and result.target is not None:
            self.iterations_needed = bound.iterations_for(result.target, m_hindsight)
            self.iterations_needed_at_worst = bound.iterations_for(result.target, game.m)
            if zero_sum and run.settings.alternating:
                self.notes.append(
                    "Exploitability equals (R_0 + R_1) / 2T only with simultaneous updates, so "
                    "the iterations needed are those for the regret."
                )

    def contributions(
        self, player: int | None = None, top: int | None = None
    ) -> list[Contribution]:
        """Where the regret lives, largest first. A player's amounts add up to their regret."""
        return self._parts.ranked(
            None if player is None else check_player(player, len(self.regret)), top
        )

    def full_regret(
        self, player: int, information_set: str, alternative: StrategyLike = None
    ) -> FullRegret:
        """The regret for not switching at an information set to `alternative`, or to the best."""
        infosets = self._parts.plex.infosets
        infoset = infosets.find(check_player(player, infosets.players), information_set)
        if infoset is None:
            raise unknown_infoset(infosets, player, information_set)
        table = (
            None
            if alternative is None
            else read_strategy(self.result.game, alternative).probabilities
        )
        regrets = self._parts.full_regrets(table)
        bounds = self._parts.classical_bounds()
        return FullRegret(float(regrets[infoset]), float(bounds[infoset]))

    def curves(self) -> list[dict[str, Any]]:
        """Give the regrets at each measurement, and their bounds with M_i(σ*), M_i and |I_i|."""
        bound = self._bound
        game = self._bound.structure
        return [
            {
                "iterations": m.iterations,
                "regret": list(m.regret),
                "bound": bound.at(m.iterations, m.m_hindsight),
                "bound_m": bound.at(m.iterations, game.m),
                "bound_information_sets": bound.at(m.iterations, game.infosets),
            }
            for m in self.result.history
            if m.iterations and m.regret is not None and m.m_hindsight is not None
        ]

    def plot(self, path: PathLike) -> None:
        """Draw measured regret against its bounds, as .png, .svg or .pdf."""
        from counterplay.formats.figures import draw_regret

        draw_regret(self.curves(), f"{self.result.algorithm} on {self.result.game.name}", path)

    def to_dict(self, top: int = 10) -> dict[str, Any]:
        """What `explain --json` prints."""
        names = ("regret", "decomposition", "immediate_sum", "theorem", "confidence")
        needs = ("iterations_needed", "iterations_needed_at_worst")
        players = range(len(self.regret))
        return self.result.to_dict() | {
            **{name: getattr(self, name) for name in (*names, *needs)},
            "regret_bound": [self.regret_bound[p] if self.regret_bound else None for p in players],
            "constants": [asdict(constants) for constants in self.constants],
            "contributions": [[asdict(c) for c in self.contributions(p, top)] for p in players],
            "notes": [*self.result.notes, *self.notes],
        }

    def __repr__(self) -> str:
        return f"<Explanation of {self.result.game.name}: regret {self.regret}>"


def explain(
    game: GameLike | Solver,
    algorithm: AlgorithmLike = "cfr",
    *,
    confidence: float = 0.95,
    **arguments: Any,
) -> Explanation:
    """Solve as `solve` does while tracking regret, and take that regret apart.

    A `Solver` or a run file that was made with `track_regret=True` is explained as it stands.
    """
    check_confidence(confidence)
    if names_archive(game):
        game = Solver.open(game)
    if isinstance(game, Solver):
        if arguments or algorithm not in ("cfr", game.algorithm):
            extra = min(arguments or ["algorithm"])
            raise CounterplayError(
                f"A run is explained as it stands, so it takes no {extra}. To go further, resume "
                "it first."
            )
        return Explanation(run_of(game), game.result(), confidence)
    settings, running = split_arguments(arguments, "explain")
    settings["track_regret"] = True
    solver = Solver(game, algorithm, **settings)
    return Explanation(run_of(solver), solver.run(**running), confidence)
