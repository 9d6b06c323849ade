"""What a choice has cost, by a solution's own values."""

from collections.abc import Mapping
from dataclasses import dataclass

SOLVED = "solved"
NO_VALUES = "no values"
_PLAYED = 0.05  # the least probability of an action that counts as the solution's own


@dataclass(frozen=True)
class Grade:
    """One choice, beside the solution.

    Attributes:
        status: `solved`; or why nothing is charged: `unsolved`, `unreached` or `no values`.
        loss: The best action's value less that of the chosen one. None unless it is solved.
        error: How much of a loss may be the solve's own.
    """

    action: str
    strategy: dict[str, float]
    values: dict[str, float | None]
    status: str
    loss: float | None
    error: float

    @property
    def mistake(self) -> bool:
        """Whether the loss is beyond doubt."""
        return self.loss is not None and self.loss > self.error

    @property
    def best(self) -> str:
        """The action to learn: of those within the error of the highest value, the most played."""
        losses = {a: loss for a, loss in self.losses().items() if loss is not None}
        close = [action for action, loss in losses.items() if loss <= self.error]
        return max(close, key=lambda action: (self.strategy.get(action, 0.0), -losses[action]))

    def losses(self) -> dict[str, float | None]:
        """Give what each action would have lost."""
        best = max((value for value in self.values.values() if value is not None), default=0.0)
        return {a: None if value is None else best - value for a, value in self.values.items()}


def grade(
    action: str,
    strategy: Mapping[str, float],
    values: Mapping[str, float | None],
    status: str = SOLVED,
    error: float = 0.0,
) -> Grade:
    """Grade an action. What the solution's own actions lose here is added to its `error`."""
    status = NO_VALUES if status == SOLVED and values.get(action) is None else status
    found = Grade(action, dict(strategy), dict(values), status, None, error)
    if status != SOLVED:
        return found
    losses = found.losses()
    own = max((losses[a] or 0.0 for a, share in strategy.items() if share >= _PLAYED), default=0.0)
    return Grade(action, found.strategy, found.values, status, losses[action], error + own)
