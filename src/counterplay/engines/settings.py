"""What is fixed for a run."""

import numbers
from dataclasses import dataclass

from counterplay.errors import CounterplayError, unknown
from counterplay.specs import whole_number


@dataclass
class Settings:
    """The keyword arguments of `Solver` and `solve`."""

    updates: str = "alternating"  # or "simultaneous"
    seed: int = 0
    threads: int = 1
    track_regret: bool = False  # keep the true regret of the strategies played, for `explain`
    measure_every: int | None = None  # iterations; None goes by counted work, 0 waits for the end
    memory_gb: float | None = None  # the most for the tables; None gives growing ones 2 GB
    precision: int | None = (
        None  # 16, 32 or 64 bits, for traversing a public tree; None goes by size
    )
    device: str = "cpu"  # or "gpu", for a spot
    tremble: float = 0.0  # how often each decision is made at random, while it is learnt
    lock_probability: float = 1.0  # below 1, the locked player may be free, and the other is wary
    keep: str | None = None  # a saved spot's last street, or "all"; None is "flop" for a quick one
    real_flops: bool = True  # a long run before the flop prices its flops with real cards

    def __post_init__(self) -> None:
        if self.updates not in (orders := ("alternating", "simultaneous")):
            raise CounterplayError(unknown("order of updates", str(self.updates), orders))
        self.seed = whole_number("seed", self.seed, 0)
        self.threads = whole_number("threads", self.threads, 1, 1024)
        self.track_regret = bool(self.track_regret)
        self.real_flops = bool(self.real_flops)
        if self.measure_every is not None:
            self.measure_every = whole_number("measure_every", self.measure_every, 0)
        limit = 1 if self.memory_gb is None else self.memory_gb
        if not (isinstance(limit, int | float) and 0 < limit < 1e6):
            raise CounterplayError(f"memory_gb must be a positive number, not {self.memory_gb!r}.")
        if self.precision not in (None, 16, 32, 64):
            raise CounterplayError(f"precision must be 16, 32 or 64, not {self.precision!r}.")
        if not (isinstance(self.tremble, numbers.Real) and 0 <= self.tremble < 1):
            raise CounterplayError(
                f"tremble must be a number from 0 to below 1, not {self.tremble!r}."
            )
        self.tremble = float(self.tremble)
        if not (
            isinstance(self.lock_probability, numbers.Real) and 0 <= self.lock_probability <= 1
        ):
            raise CounterplayError(
                f"lock_probability must be a number from 0 to 1, not {self.lock_probability!r}."
            )
        self.lock_probability = float(self.lock_probability)
        if self.keep not in (None, *(streets := ("flop", "turn", "all"))):
            raise CounterplayError(unknown("choice of streets to keep", str(self.keep), streets))
        if self.device not in (devices := ("cpu", "gpu")):
            raise CounterplayError(unknown("device", str(self.device), devices))

    @property
    def alternating(self) -> bool:
        """Whether players update in turn, each against the others' newest strategies."""
        return self.updates == "alternating"
