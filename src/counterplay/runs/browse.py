"""Look at a solution of a public game by line and board."""

from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from counterplay.poker.reading.solution import PokerSolution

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

    The cards that come may stand in the line, or in `board`. Hold'em also gives the table, all
    ranges and a status. A strategy for `holdem` answers for bets off its menu too, without values.
    """
    strategy = strategy_in(solution)
    if not (isinstance(line, str) and isinstance(board, str)):
        raise CounterplayError('A line and a board are text, like "x b50 c" and "2h".')
    return reader_of(strategy).position(line, board)


def poker_solution(solution: object) -> "PokerSolution":
    """Give a solution of hold'em as a player reads it, and refuse any other game."""
    from counterplay.poker.reading.solution import PokerSolution  # its cards take a moment

    if not isinstance(reader := reader_of(strategy_in(solution)), PokerSolution):
        raise CounterplayError(
            "Only a hold'em spot has ranges to study. For push or fold, solve a spot file that has "
            "seats, stack, blinds and push_fold = true."
        )
    return reader
