"""Look at a solution of a public game by line and board."""

from counterplay.errors import CounterplayError
from counterplay.formats.openspiel import is_policy
from counterplay.model.position import Position
from counterplay.runs.result import Result
from counterplay.runs.run_file import solution_of
from counterplay.runs.strategy_sources import read_strategy
from counterplay.strategies.openspiel_policies import game_of_policy
from counterplay.strategies.strategy import Strategy, reader_of
from counterplay.text import shorten
from counterplay.writing import PathLike

Solution = Result | Strategy | PathLike


def strategy_in(solution: object) -> Strategy:
    """Give the strategy of a result, a run file, or an OpenSpiel policy that knows its game."""
    if is_policy(solution):
        if (game := game_of_policy(solution)) is None:
            raise CounterplayError(
                "That policy does not say which game it is for. Pass "
                "counterplay.read_strategy(game, policy)."
            )
        return read_strategy(game, solution)
    found = solution_of(solution)
    strategy = found.strategy if isinstance(found, Result) else found
    if not isinstance(strategy, Strategy):
        raise CounterplayError(f"{shorten(repr(found))} is not a result, a strategy or a run file.")
    return strategy


def browse(solution: Solution, line: str = "", board: str = "") -> Position:
    """The strategy, value, equity and reach of every hand after a line such as `"x b50 c 2h"`.

    The cards that come may stand in the line, or in `board`. A spot also gives the table, both
    ranges and a status. A strategy for `holdem` answers for any legal betting, on or off its menu,
    and has no values.
    """
    strategy = strategy_in(solution)
    if not (isinstance(line, str) and isinstance(board, str)):
        raise CounterplayError('A line and a board are text, like "x b50 c" and "2h".')
    return reader_of(strategy).position(line, board)
