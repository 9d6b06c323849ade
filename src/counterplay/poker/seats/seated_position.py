"""A place in a seated spot. Its strategy is read off the tables, and its values are sampled."""

from dataclasses import dataclass
from typing import Any

from counterplay.model.position import Position
from counterplay.poker.spots.spot_position import SpotPosition


@dataclass(frozen=True, repr=False, kw_only=True)
class SeatedPosition(SpotPosition):
    """Before the flop, `hands` are the 169 classes, unless a range tells suits apart."""

    # The widest 95% margins.
    values_ci95: float | None  # of the seats' values, and those of the hands of the seat to act
    others_ci95: float | None  # of the values of the other seats' hands
    equity_ci95: float | None
    bucketed: bool  # after the first street, where hands of one bucket play alike

    def mean(self, names: list[str]) -> dict[str, Any]:
        """Before the flop by combinations, as charts are read; after it, with card removal."""
        return super().mean(names) if self.board else Position.mean(self, names)

    def facts(self) -> dict[str, Any]:
        names = ("seats", "folded", "values_ci95", "others_ci95", "equity_ci95", "bucketed")
        return super().facts() | {name: getattr(self, name) for name in names}
