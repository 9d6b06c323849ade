"""What is fixed for a run, and the engine that follows from it."""

from dataclasses import dataclass

from counterplay.errors import CounterplayError, TooLargeError, unknown
from counterplay.model.game import Game, RulesGame
from counterplay.model.locks import Locks
from counterplay.model.rows import PartialProfile, check_rows
from counterplay.solvers.engine import Engine
from counterplay.solvers.sampling.schemes import Scheme
from counterplay.solvers.traversal import Traversal
from counterplay.solvers.updates import Update
from counterplay.specs import whole_number


@dataclass
class Settings:
    """The keyword arguments of `Solver` and `solve`."""

    updates: str = "alternating"  # or "simultaneous"
    seed: int = 0
    threads: int = 1
    track_regret: bool = False  # keep the true regret of the strategies played, for `explain`
    measure_every: int | None = None  # iterations; None goes by counted work, 0 waits for the end
    memory_gb: float = 2.0  # the most that the tables of an unlisted game may grow to

    def __post_init__(self) -> None:
        if self.updates not in (orders := ("alternating", "simultaneous")):
            raise CounterplayError(unknown("order of updates", str(self.updates), orders))
        self.seed = whole_number("seed", self.seed, 0)
        self.threads = whole_number("threads", self.threads, 1, 1024)
        self.track_regret = bool(self.track_regret)
        if self.measure_every is not None:
            self.measure_every = whole_number("measure_every", self.measure_every, 0)
        if not (isinstance(self.memory_gb, int | float) and 0 < self.memory_gb < 1e6):
            raise CounterplayError(f"memory_gb must be a positive number, not {self.memory_gb!r}.")


def build_engine(
    game: Game, method: Update | Scheme, settings: Settings, lock: PartialProfile | None
) -> tuple[Engine, Locks | None]:
    alternating, tree = settings.updates == "alternating", game._list()
    if tree is None and (isinstance(method, Update) or settings.track_regret):
        need = "Tracking regret" if settings.track_regret else f"{method.name}"  # type: ignore[union-attr]
        raise TooLargeError(
            f"{game._why_unlisted} {need} needs the whole game; es, os and as can sample it."
        )
    if tree is not None:
        game._form  # noqa: B018 (refuses imperfect recall)
    if isinstance(method, Update):
        locks = Locks(*check_rows(game._tree.infosets, lock)) if lock else None
        return Traversal(game._form, method, alternating, locks, settings.track_regret), locks

    # Imported here, so that a full traversal does not wait for them.
    from counterplay.solvers.sampling.sampler import Sampler
    from counterplay.solvers.sampling.source import Source
    from counterplay.solvers.sampling.tracking import TrackedSampler

    source: Source
    if tree is not None:
        from counterplay.solvers.sampling.listed import ListedSource

        source = ListedSource(tree)
    else:
        from counterplay.solvers.native.source import NativeSource

        assert isinstance(game, RulesGame)
        source = NativeSource(
            game._rules, game._survey.needs_sources, int(settings.memory_gb * 1e9)
        )
        source.meet(lock or {})
    locks = Locks(*check_rows(source.infosets(), lock)) if lock else None
    if not settings.track_regret:
        return Sampler(source, method, alternating, locks, settings.seed, settings.threads), locks
    if settings.threads > 1:
        raise CounterplayError(
            "Tracking a sampler's regret needs one thread, so that iterations have an order."
        )
    tracked = TrackedSampler(source, method, alternating, locks, settings.seed)
    tracked.track(game._form)
    return tracked, locks
