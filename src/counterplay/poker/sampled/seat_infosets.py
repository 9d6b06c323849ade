"""The information sets of a seated spot: [decision][hand or bucket].

They are named by a hand and a line, like `AKs f f r2.5`, and after the first street by a bucket,
like `bucket17 f f f r2.5 f c flop x`. There can be a hundred million, so nothing is stored for
each one unless it is asked for.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Integers
from counterplay.model.infosets import IndicatorSample, Infosets, spread_over
from counterplay.poker.cards.notation import respell
from counterplay.poker.sampled.seat_lines import SeatLine

if TYPE_CHECKING:
    from counterplay.poker.sampled.seated_form import SeatedForm

_SAMPLE = 1 << 13  # of the first street, and as many of the later ones


class SeatedInfosets(Infosets):
    """Finds names, numbers and cells by arithmetic on the tree."""

    def __init__(self, form: "SeatedForm") -> None:
        game = form.game
        lines = form.tree_lines
        self._form = form
        self.players = game.tree.seats
        self.game = game
        self.lines = lines
        self._line_to = lru_cache(256)(lines.to)

    def __reduce__(self) -> tuple[object, ...]:
        return getattr, (self._form, "infosets")

    @cached_property
    def _first_sets(self) -> Integers:
        """[decisions + 1] the first information set of each."""
        return np.cumsum(np.append(0, self.game.cell_map.decisions["columns"]), dtype=np.int64)

    def __len__(self) -> int:
        return int(self._first_sets[-1])

    @property
    def size(self) -> int:
        return self.game.cell_map.cells

    @cached_property
    def owner(self) -> Integers:  # type: ignore[override]
        """[infosets] the player who decides."""
        return np.repeat(self.game.tree.unfolded["seat"], np.diff(self._first_sets))

    @cached_property
    def first(self) -> Integers:  # type: ignore[override]
        """[infosets + 1] where each one's cells start."""
        widths = np.repeat(self.game.tree.unfolded["actions"], np.diff(self._first_sets))
        return np.cumsum(np.append(0, widths), dtype=np.int64)

    def counts(self) -> list[int]:
        by_seat = np.bincount(
            self.game.tree.unfolded["seat"], np.diff(self._first_sets), self.players
        )
        return by_seat.astype(int).tolist()

    def _locate(self, infoset: int) -> tuple[int, int]:
        """Give its decision and its column."""
        decision = int(self._first_sets.searchsorted(infoset, "right")) - 1
        return decision, int(infoset - self._first_sets[decision])

    def _first_at(self, line: SeatLine) -> int:
        """Give the first information set of a decision."""
        return int(self._first_sets[line.place.decision])

    def cells(self, infoset: int) -> slice:
        decision, column = self._locate(infoset)
        cell, _, actions, *_ = self.game.cell_map.decisions[decision].tolist()
        return slice(cell + column * actions, cell + (column + 1) * actions)

    def player(self, infoset: int) -> int:
        return int(self.game.tree.unfolded["seat"][self._locate(infoset)[0]])

    def actions(self, infoset: int) -> tuple[str, ...]:
        return tuple(self.lines.options(self._line_to(self._locate(infoset)[0])))

    def name(self, infoset: int) -> str:
        decision, column = self._locate(infoset)
        line = self._line_to(decision)
        return " ".join([self._form.columns(line)[column], *line.words])

    def named(self, player: int, start: SeatLine | None = None) -> Iterator[tuple[str, int]]:
        for line in self.lines.below(start or self.lines.root):
            if self.game.tree.seat_at(line.place) == player:
                names = (" ".join([column, *line.words]) for column in self._form.columns(line))
                yield from ((name, n) for n, name in enumerate(names, self._first_at(line)))

    def find(self, player: int, name: str) -> int | None:
        hand, _, text = name.strip().partition(" ")
        try:
            line = self.lines.read(text)
        except CounterplayError:
            return None
        if self.game.tree.seat_at(line.place) != player or respell(hand) not in self._form.columns(
            line
        ):
            return None
        return self._first_at(line) + self._form.columns(line).index(respell(hand))

    def normalise(self, weights: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        out = np.empty(len(weights), weights.dtype) if out is None else out
        self.game.cell_map.normalise(weights, out)
        return out

    def uniform(self) -> np.ndarray:
        table = np.zeros(self.size, np.float32)
        return self.normalise(table, table)

    @cached_property
    def indicator_sample(self) -> IndicatorSample:  # type: ignore[override]
        """The first street is small and weighs most, so it is sampled apart from the rest."""
        decisions = self.game.cell_map.decisions
        is_first = decisions["slot"] < self.game.first_slots
        starts = []
        counts = []
        copies = []
        for part in (decisions[is_first], decisions[~is_first]):
            ends = np.cumsum(part["columns"], dtype=np.int64)
            total = int(ends.max(initial=0))
            picks = spread_over(total, _SAMPLE)
            which = ends.searchsorted(picks, "right")
            column = picks - ends[which] + part["columns"][which]
            starts.append(part["cell"][which] + column * part["actions"][which])
            counts.append(part["actions"][which].astype(np.int64))
            copies.append(np.full(len(picks), total / max(len(picks), 1)))
        return IndicatorSample.of_rows(*map(np.concatenate, (starts, counts, copies)))
