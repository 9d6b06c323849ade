"""Write a strategy with what is known of each action, or write a game."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.formats.drawing import check_drawable, dot_lines, svg_of
from counterplay.formats.gambit.efg_writing import efg_lines
from counterplay.formats.loading import GameLike, load
from counterplay.formats.openspiel import is_policy
from counterplay.formats.table_writing import write_csv, write_json
from counterplay.forms.listed.listed_form import as_listed
from counterplay.jit.resources import cores
from counterplay.model.game import Game
from counterplay.model.position import known
from counterplay.model.storage import CellTable
from counterplay.poker.poker_form import poker_form
from counterplay.runs.browse import poker_solution, strategy_in
from counterplay.runs.result import Result, regrets_of
from counterplay.runs.run_file import solution_of
from counterplay.strategies.strategy import Strategy, carried, reader_of, table_of
from counterplay.writing import PathLike, check_writable, replacing

Row = dict[str, Any]
COLUMNS = ("player", "information_set", "action", "probability", "reach", "value", "regret")
TABLES = (".csv", ".json")
TREES = (".efg", ".svg", ".dot")
RANGES = (".txt", ".zip")
SPOTS = (".toml",)


class StrategyTable:
    """A strategy with each information set's reach, and each action's value and regret.

    Reach is the probability that play arrives, and a value is the player's expected payoff given
    that it does. Hold'em spots also get equity, and a mark on what is never reached.
    """

    def __init__(self, strategy: Strategy, regrets: CellTable | None = None) -> None:
        self.strategy = strategy
        self.regrets = regrets
        self._reader = reader_of(strategy)
        self._has_equity = bool(poker_form(strategy.game)) and strategy.game.form.evaluator.exact
        self.columns: tuple[str, ...] = (
            (*COLUMNS, "equity", "reached") if self._has_equity else COLUMNS
        )
        self._names = () if poker_form(strategy.game) else strategy.game.traits.player_names
        self.columns += ("player_name",) if any(self._names) else ()

    def named(
        self, player: int | None = None, line: str = "", board: str = ""
    ) -> Iterator[tuple[int, str, int]]:
        """Each information set's player, name and number; after `line` and on `board`, if given."""
        for owner in range(self.strategy.game.players) if player is None else [player]:
            yield from ((owner, *entry) for entry in self._reader.named(owner, line, board))

    def rows_of(self, player: int, name: str, infoset: int) -> list[Row]:
        """Give one row for each action of an information set."""
        infosets = self.strategy.infosets
        (reach, values, equity) = self._reader.reading(infoset)
        cells = infosets.cells(infoset)
        actions = infosets.actions(infoset)
        regrets = None if self.regrets is None else self.regrets[cells]
        numbers = [
            [None] * len(actions) if column is None else list(map(known, column.tolist()))
            for column in (table_of(self.strategy)[cells], values, regrets)
        ]
        extra: tuple[object, ...] = (equity, bool(reach)) if self._has_equity else ()
        extra += (self._names[player],) if any(self._names) else ()
        return [
            dict(
                zip(self.columns, (player, name, action, share, reach, *worth, *extra), strict=True)
            )
            for action, share, *worth in zip(actions, *numbers, strict=True)
        ]

    def rows(self, line: str = "", board: str = "") -> Iterator[Row]:
        """Give the rows of all information sets; after `line` and on `board`, if given."""
        count = 0
        for count, entry in enumerate(self.named(None, line, board), 1):
            yield from self.rows_of(*entry)
            if count % 20_000 == 0:
                progress.report(f"Writing: {count:,} information sets so far")
        if line and not count:
            raise CounterplayError(f"Nobody acts after {line!r}, so there is nothing to write.")


def export(
    source: Result | Strategy | GameLike,
    path: PathLike,
    *,
    line: str = "",
    board: str = "",
    by: str | None = None,
    seat: int | str | None = None,
    tree: bool = False,
    streets: int | None = None,
) -> None:
    """Write a result, run or strategy as .csv or .json, a game as .efg, or either as .svg or .dot.

    For a public game, `line` and `board` keep only what comes after that line and those cards.
    For a spot, `by` writes that table of `study` instead, and .txt the range of `seat` as text.
    .zip is a pack of all charts, and .toml the spot from `line` on, as a file to edit.
    `tree` writes a spot's .json nested as TexasSolver does, for so many `streets`; by default one.
    """
    if tree or streets is not None:
        from counterplay.play.nested_tree import write_nested_tree  # its cards take a moment

        if not tree or by is not None or seat is not None:
            raise CounterplayError("--streets goes with --tree, and --by and --seat do not.")
        count = 1 if streets is None else streets
        return write_nested_tree(poker_solution(source), path, line, board, count)
    source = strategy_in(source) if is_policy(source) else solution_of(source)
    strategy = source.strategy if isinstance(source, Result) else source
    check_writable(
        path, (*TABLES, *TREES, *RANGES, *SPOTS) if isinstance(strategy, Strategy) else TREES
    )
    suffix = Path(path).suffix.lower()
    if suffix in SPOTS and by is None and seat is None:
        from counterplay.play.spot_at import write_spot_at  # its tables of cards take a moment

        assert isinstance(strategy, Strategy)
        return write_spot_at(strategy, path, line, board)
    if by is not None or seat is not None or suffix in RANGES:
        from counterplay.play.study_tables import write_study  # its tables of cards take a moment

        return write_study(strategy, Path(path), line, board, by, seat)
    if suffix in TREES:
        if line or board:
            raise CounterplayError(
                f"A {suffix} file holds a whole game, so it takes no line or board."
            )
        game: Game = strategy.game if isinstance(strategy, Strategy) else load(source)
        if suffix == ".efg":
            lines = efg_lines(as_listed(game).form.as_tree(), game.name)
        else:
            check_drawable(game.name, game.form.whole.histories)
            listed = as_listed(game)
            shares = (
                carried(strategy, listed).probabilities if isinstance(strategy, Strategy) else None
            )
            lines = dot_lines(listed.form.as_tree(), shares)
        with replacing(path, "utf-8") as file:
            file.writelines([svg_of("".join(lines))] if suffix == ".svg" else lines)
        return
    assert isinstance(strategy, Strategy)
    if strategy.infosets.refusal and (later := _later_street(strategy, line, board)):
        return export(later[0], path, line=later[1], board=later[2])
    table = StrategyTable(strategy, regrets_of(source) if isinstance(source, Result) else None)
    if suffix == ".csv":
        with replacing(path, "utf-8-sig") as file:  # without the mark, Excel misreads UTF-8
            write_csv(file, table.columns, (row.values() for row in table.rows(line, board)))
    else:
        with replacing(path, "utf-8") as file:
            write_json(file, strategy.game.name, table.rows(line, board))


def _later_street(strategy: Strategy, line: str, board: str) -> tuple[Result, str, str] | None:
    """For a street that a run lacks, give that street's solution, line and board."""
    from counterplay.play.spot_at import solve_from  # its tables of cards take a moment
    from counterplay.poker.later_streets import LaterStreets

    reader = reader_of(strategy)
    if not isinstance(reader, LaterStreets) or (later := reader.later_line(line, board)) is None:
        return None
    street = solve_from(strategy, f"{later.before} {later.card}", threads=cores())
    if street.stopped_by == "interrupt":
        raise KeyboardInterrupt
    return street, later.line, later.board
