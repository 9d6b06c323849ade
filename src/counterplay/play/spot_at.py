"""The one way from a solution to the spot at any of its lines, and the solve of that spot."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from counterplay import progress
from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.formats.archive import names_archive
from counterplay.formats.loading import GameLike, load
from counterplay.formats.spot_file import read_menus, with_ranges_as_text, write_spot
from counterplay.jit.resources import cores
from counterplay.model.game import Game
from counterplay.model.rows import Layers, layers_of
from counterplay.poker.cards.notation import parse_cards
from counterplay.poker.later_spot import LaterSpot, later_spot, with_a_start
from counterplay.poker.later_streets import TARGET
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.spot import Spot
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.key_values import catching_remarks, listed, plain_data
from counterplay.poker.table.line_words import is_card, split_actions
from counterplay.poker.table.poker_table import PokerTable
from counterplay.runs.browse import Solution, poker_solution
from counterplay.runs.result import Result
from counterplay.runs.run_file import open_result
from counterplay.runs.solver import Solver, run_of, split_arguments
from counterplay.runs.strategy_sources import read_rows
from counterplay.writing import PathLike


def solve_from(
    solution: Solution,
    line: str,
    board: str = "",
    *,
    changes: Mapping[str, Any] | None = None,
    menus: PathLike | None = None,
    **arguments: Any,
) -> Result:
    """Solve a spot's `line` as a spot of its own: by default to 0.1% of the pot there.

    The line may hold bets that the tree lacks. From a table it goes on to later streets with their
    cards, like `"f f f r2.5 f c Ks9h7d"`. The new spot is exact if two seats are left, or three
    from the turn on.

    Args:
        changes: Keys of a spot to replace, such as `{"river": {"bet": "33%"}}`.
        menus: A spot file, whose streets and tree keys replace the solution's.
        arguments: These go to `solve`.
    """
    settings, running = split_arguments(arguments, "solve_from")
    check_kept_apart(solution, running.get("save"))
    changes = (read_menus(menus) if menus is not None else {}) | plain_data(changes or {})
    solver = solver_for(spot_at(poker_solution(solution), line, board, changes, settings), settings)
    return solver.run(**with_target(running, solver.game))


def spot_at(
    solution: PokerSolution,
    line: str,
    board: str = "",
    changes: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> LaterSpot:
    """Give the spot at the end of any legal line, with the ranges that get there.

    Where the solution has no real hands' play for a move, that part is solved first: a street that
    it plays by buckets, or a decision with a bet that its menu lacks. `settings` say how fast.
    """
    table = solution.table
    hand = table.read(line, board)
    changes = changes or {}
    if not set(parse_cards(board)) <= set(hand.cards):
        raise CounterplayError(
            f"The line ends before all of {board} have come. Add the moves between."
        )

    for moves in range(len(table.opening.actions), len(hand.actions)):
        before = hand.up_to(moves)
        if solution.is_bucketed(before):
            street = _solved(later_spot(solution, before, {}), settings, quick=True)
            with catching_remarks():
                in_its_terms = later_spot(solution, before, changes).spec
            rest = hand.text.removeprefix(before.text)
            changes = {key: in_its_terms.get(key) for key in changes}
            return spot_at(street, rest, "", changes, settings)

        label = table.notation.label(before.state, hand.actions[moves])
        if label not in table.options(before):
            wider = with_a_start(solution, before, _with_action(table, before, label))
            quick = bool(solution.form.approximation or (settings or {}).get("quick"))
            return spot_at(
                _solved(wider, settings, quick, TARGET), hand.text, "", changes, settings
            )
    return later_spot(solution, hand, changes)


def _with_action(table: PokerTable, line: HandLine, label: str) -> dict[str, list[str]]:
    """Give the edits that put one more action on the menu at the end of a line."""
    moves = " ".join([*(word for word in line.words() if not is_card(word)), label])
    return {
        "add": [*map(" ".join, table.keys.add), moves],
        "remove": [each for each in map(" ".join, table.keys.remove) if each != moves],
    }


def _solved(
    later: LaterSpot, settings: Mapping[str, Any] | None, quick: bool, target: str | None = None
) -> PokerSolution:
    """Solve a spot on the way. It is `quick` only if it can be."""
    speed = {key: how for key, how in (settings or {}).items() if key in ("threads", "device")}
    spot = later.game()
    if quick and spot.form.can_be_quick:
        speed = {"threads": speed.get("threads", 1), "quick": True}
    elif spot.form.is_sampled:
        speed = {"threads": speed.get("threads", 1), "real_flops": False}  # those take minutes
        target = None
    solver = Solver(spot, lock=later.locks_within(spot) or None, **speed)
    if (result := solver.run(target=target)).stopped_by == "interrupt":
        raise KeyboardInterrupt
    return poker_solution(result)


def solver_for(later: LaterSpot, settings: Mapping[str, Any]) -> Solver:
    """Set up the solve of a later spot, with any `lock` of the settings on top of its own."""
    spot = later.game()
    given = {} if settings.get("lock") is None else spot.form.spelt_out(read_rows(settings["lock"]))
    lock = Layers([*later.locks_within(spot), *filter(None, layers_of(given))])
    return Solver(spot, **{**settings, "lock": lock or None})


def check_kept_apart(solution: Solution, save: PathLike | None) -> None:
    """Refuse to save a part of a run in the place of the whole."""
    if (
        save
        and names_archive(solution)
        and os.path.exists(save)
        and os.path.samefile(solution, save)
    ):
        raise CounterplayError(
            f"That would replace all of {solution} by one line. Name another file."
        )


def with_target(limits: dict[str, Any], game: Game) -> dict[str, Any]:
    """Add the usual target of an exact re-solve, unless a limit is given."""
    given = any(
        limits.get(name) is not None for name in ("target", "iterations", "seconds", "nodes")
    )
    return limits if given or not game.form.evaluator.exact else limits | {"target": TARGET}


def new_sizes(spec: Mapping[str, Any], bet: str | None, raises: str | None) -> dict[str, Any]:
    """Give the changes to a spot's keys by which all seats have these sizes after the flop."""
    given = {key: sizes for key, sizes in (("bet", bet), ("raise", raises)) if sizes is not None}
    if not given:
        return {}

    def without(table: Mapping[str, Any] | None) -> dict[str, Any]:
        dropped = {*given, "donk"} if "bet" in given else set(given)
        return {
            key: without(part) if isinstance(part, Mapping) else part
            for key, part in (table or {}).items()
            if key not in dropped
        }

    changes: dict[str, Any] = {street: without(spec.get(street)) | given for street in STREETS}
    # What else would bring old sizes back. Before the flop, `add` is of the table's own lines.
    changes["after_raise"] = without(spec.get("after_raise")) or None
    if "board" in spec:
        added = (split_actions(str(line)) for line in listed(spec.get("add") or []))
        replaced = {key[0] for key in given}
        changes["add"] = [" ".join(line) for line in added if line[-1][0] not in replaced]
    return changes


def write_spot_at(solution: Solution, path: PathLike, line: str, board: str) -> None:
    """Write the spot at a line as a file to edit."""
    later = spot_at(poker_solution(solution), line, board, settings={"threads": cores()})
    if later.locks:
        warnings.warn("A spot file holds no locks, so they are left out.", CounterplayWarning, 2)
    if "board" not in later.spec and "blinds" not in later.spec:
        warnings.warn("Give that file a board, or use batch --boards.", CounterplayWarning, 2)
    write_spot(path, with_ranges_as_text(later.spec), later.name)


def result_to_study(path: PathLike, game: GameLike = None, scheduler: object = None) -> Result:
    """Open a run file. A spot file, such as a review writes, is solved first, and quickly."""
    if os.path.splitext(path)[1].lower() != ".toml" or game is not None:
        return open_result(path, game, scheduler)
    spot = load(path)
    assert isinstance(spot, Spot)
    solver = Solver(spot, quick=spot.form.can_be_quick, real_flops=False, threads=cores())
    run_of(solver).after_slice = lambda: progress.report(
        f"Solving {spot.name}: {solver.iterations:,} iterations"
    )
    if (result := solver.run()).stopped_by == "interrupt":
        raise KeyboardInterrupt
    return result
