"""Write a strategy with what is known of each action, or write a game."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from counterplay.analysis.treeplex import Treeplex
from counterplay.formats.files import PathLike, check_writable, replacing
from counterplay.formats.gambit.writing import efg_lines
from counterplay.formats.loading import GameLike, load
from counterplay.formats.table_writing import TableRow, write_csv, write_json
from counterplay.jit.kernels import Floats
from counterplay.model import progress
from counterplay.model.strategy import Strategy
from counterplay.runs.result import Result


class StrategyTable:
    """A strategy with each information set's reach, and each action's value and regret."""

    def __init__(self, strategy: Strategy, regrets: Floats | None = None) -> None:
        self.strategy, self.regrets = strategy, regrets
        self.reach: Floats | None = None
        self.values: Floats | None = None
        game, table = strategy.game, strategy._probabilities
        if (
            game._list() is not None
            and strategy._infosets is game._tree.infosets
            and not game._recall_failure
        ):
            others = game._form.others_reach(table)
            self.reach = others * Treeplex.of(game).reach(table)
            weights = strategy._infosets.spread(np.where(others > 0, others, np.nan))
            self.values = game._form.action_values(table) / weights

    def rows_of(self, infoset: int) -> list[TableRow]:
        infosets = self.strategy._infosets
        player, name = int(infosets.owner[infoset]), infosets.name(infoset)
        cells, actions = infosets.cells(infoset), infosets.actions(infoset)
        reach = None if self.reach is None else float(self.reach[infoset])
        probabilities, values, regrets = (
            [math.nan] * len(actions) if table is None else table[cells].tolist()
            for table in (self.strategy._probabilities, self.values, self.regrets)
        )
        return [
            TableRow(player, name, action, probability, reach, _known(value), _known(regret))
            for action, probability, value, regret in zip(
                actions, probabilities, values, regrets, strict=True
            )
        ]

    def order(self, player: int | None = None) -> Iterable[int]:
        infosets = self.strategy._infosets
        for owner in range(infosets.players) if player is None else [player]:
            yield from infosets.of_player(owner)

    def __iter__(self) -> Iterator[TableRow]:
        for count, infoset in enumerate(self.order(), 1):
            yield from self.rows_of(infoset)
            if count % 20_000 == 0:
                progress.report(
                    f"Writing: {count:,} of {len(self.strategy._infosets):,} information sets"
                )


def _known(number: float) -> float | None:
    return number if math.isfinite(number) else None


def export(source: Result | Strategy | GameLike, path: PathLike) -> None:
    """Write a result or strategy as .csv or .json, or a game as .efg."""
    has_strategy = isinstance(source, Result | Strategy)
    check_writable(path, (".csv", ".json", ".efg") if has_strategy else (".efg",))
    suffix = Path(path).suffix.lower()
    if suffix == ".efg":
        game = source.game if has_strategy else load(source)
        with replacing(path, "utf-8") as file:
            file.writelines(efg_lines(game._tree, game.name))
        return
    rows = (
        StrategyTable(source.strategy, source._regrets)
        if isinstance(source, Result)
        else StrategyTable(source)
    )
    if suffix == ".csv":
        with replacing(path, "utf-8-sig") as file:  # without the mark, Excel misreads UTF-8
            write_csv(file, TableRow._fields, rows)
    else:
        with replacing(path, "utf-8") as file:
            write_json(file, source.game.name, rows)
