"""Solve a spot again from one of its lines, with the ranges that get there."""

import os
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.formats.archive import names_archive
from counterplay.model.form import Form
from counterplay.model.game import Game
from counterplay.model.locks import LockRow
from counterplay.model.rows import Layers, layers_of, profile_of
from counterplay.play.next_street import next_street
from counterplay.play.study_tables import spot_position
from counterplay.poker.line_words import ANY_CARD, is_card
from counterplay.poker.seats.any_spot import any_spot
from counterplay.poker.spots.boards import PLAYERS
from counterplay.poker.spots.shorthand import NotHeldError, by_seat
from counterplay.poker.spots.spot import Spot, form_of, rebuilt
from counterplay.poker.spots.spot_form import SpotForm
from counterplay.poker.spots.spot_keys import STREETS, plain_data
from counterplay.poker.spots.spot_position import SpotPosition
from counterplay.runs.browse import Solution, strategy_in
from counterplay.runs.result import Result
from counterplay.runs.solver import Solver, split_arguments
from counterplay.runs.strategy_sources import read_rows
from counterplay.strategies.strategy import Strategy, reader_of
from counterplay.writing import PathLike

TARGET = "0.1%"
_LEAST_WEIGHT = 1e-7  # of a hand that does not get there, so that it still learns what to do


def solve_from(
    solution: Solution,
    line: str,
    board: str = "",
    *,
    changes: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Result:
    """Solve a spot's `line` as a spot of its own: by default to 0.1% of the pot there.

    The line may hold bets that the tree lacks. `changes` are keys of a spot to replace, such as
    `{"river": {"bet": "33%"}}`. The rest goes to `solve`.

    In a seated spot the line goes at least to the cards of the next street, like
    `"f f f r2.5 f c Ks9h7d"`. If two seats are left, the new spot is an exact one.
    """
    settings, running = split_arguments(arguments, "solve_from")
    check_kept_apart(solution, running.get("save"))
    solver = solver_from(strategy_in(solution), line, board, changes or {}, settings)
    return solver.run(**with_target(running, solver.game))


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
    return limits if given or game.form.seated else limits | {"target": TARGET}


def spot_of(strategy: Strategy) -> SpotForm:
    """Give the form of a strategy's spot, or refuse any other game."""
    if (form := strategy.game.form.spot) is None:
        raise CounterplayError("Only a hold'em spot has ranges to study.")
    return form


def solver_from(
    strategy: Strategy, line: str, board: str, changes: Mapping[str, Any], settings: dict[str, Any]
) -> Solver:
    """Follow a line through a solved spot, and set up the solve of what is left."""
    if strategy.game.form.seated:
        return _solver_on_next_street(strategy, line, board, changes, settings)
    position = spot_position(strategy)
    words = spot_of(strategy).lines.words(line)
    cards = spot_of(strategy).cards.parse_board(board)
    while words or (cards and position.player is None and position.options):
        word = cards.pop(0) if cards and position.player is None else words.pop(0)
        if position.player is not None and word not in position.options:
            strategy = _with_action(strategy, position, word, settings)
        position = spot_position(strategy, f"{position.line} {word}")
    return solver_at(strategy, position, changes, settings)


def _solver_on_next_street(
    strategy: Strategy, line: str, board: str, changes: Mapping[str, Any], settings: dict[str, Any]
) -> Solver:
    """If the line goes on from there, that street is solved first, for the ranges further down."""
    name, spec, rest = next_street(strategy, line, board, changes)
    if "board" not in spec:
        raise CounterplayError(
            "Add the cards of the next street to the line. For many boards, there is batch."
        )
    if not rest:
        return Solver(any_spot(spec, name), **settings)
    street = next_street(strategy, line, board)
    speed = {key: how for key, how in settings.items() if key == "threads"}
    spot = any_spot(street.spec, name)
    quick = spot.form.spot is not None and len(spot.cards) == 3
    solved = Solver(spot, quick=quick, **speed).run().strategy
    in_its_terms = {key: spec[key] for key in plain_data(changes) if key in spec}
    return solver_from(solved, rest, "", in_its_terms, settings)


def _with_action(
    strategy: Strategy, position: SpotPosition, word: str, settings: dict[str, Any]
) -> Strategy:
    """Find what a bet off the tree means, by solving the decision with it on the menu."""
    form = spot_of(strategy)
    notation = form.builder.notation
    try:
        notation.checked_action(notation.state_after(position.line.split()), word)
    except CounterplayError as error:
        raise CounterplayError(f"After {position.line or 'the start'}: {error}") from None
    moves = " ".join(each for each in [*position.line.split(), word] if not is_card(each))
    keys = form.builder.keys
    edits = {
        "add": [*map(" ".join, keys.add), moves],
        "remove": [line for line in map(" ".join, keys.remove) if line != moves],
    }
    speed = {key: how for key, how in settings.items() if key in ("threads", "device")}
    if len(position.ranges[0].board) == 3 and "device" not in speed:
        speed["quick"] = bool(form.approximation or settings.get("quick"))
    return solver_at(strategy, position, edits, speed).run(target=TARGET).strategy


def solver_at(
    strategy: Strategy, position: SpotPosition, changes: Mapping[str, Any], settings: dict[str, Any]
) -> Solver:
    """Set up the solve of what is left at a position, with the ranges that get there."""
    spot = spot_of(strategy)
    ranges = {}
    name = f"{spot.name.partition(' from ')[0]} from {position.line or 'the start'}"
    for seat, own, start in zip(PLAYERS, position.ranges, spot.weights, strict=True):
        held = start * np.isin(np.arange(len(start)), own.hands)
        weights = (
            own.weights() if own.reach.any() else _last_range(strategy, position, seat) * (held > 0)
        )
        weights = weights if weights.any() else held
        if own.warn_if_trace(seat):
            weights = weights / weights.max()
            name = f"{name}, where {seat} hardly comes"
        ranges[seat] = np.maximum(weights, _LEAST_WEIGHT * weights.max() * (held > 0)).tolist()
    spec = spot.spec | {"start": position.line, "ranges": ranges}
    part = Spot(spec | plain_data(changes), name) if changes else rebuilt(spec, name)
    given = by_seat(read_rows(settings["lock"])) if settings.get("lock") is not None else {}
    kept = profile_of(_locks_within(strategy, part, bool(changes)))
    lock = Layers([*kept, *filter(None, layers_of(given))])
    settings = settings | {"lock": lock or None}
    return Solver(part, **settings)


def _last_range(strategy: Strategy, position: SpotPosition, seat: str) -> np.ndarray:
    """Before the move that no hand makes."""
    while not position.range(seat).reach.any():
        position = spot_position(strategy, position.line.rpartition(" ")[0])
    return position.range(seat).weights()


def _locks_within(strategy: Strategy, part: Spot, changed: bool) -> Iterator[LockRow]:
    """Rows with more cards come later, since the start's cards no longer tell them apart."""
    locks = reader_of(strategy).locks
    form = form_of(part)
    opening = form.lines.opening
    rows = sorted(locks.shorthand if locks else (), key=lambda row: -row.name.count(ANY_CARD))
    for player, name, row, layer in rows:
        assert isinstance(row, dict)
        hands, *words = name.split()
        if len(words) < len(opening) or any(
            a.lower() not in (b.lower(), ANY_CARD) for a, b in zip(words, opening, strict=False)
        ):
            continue
        played = {action: share for action, share in row.items() if share} or row
        whole = " ".join([hands, *opening, *words[len(opening) :]])
        try:
            if changed or ANY_CARD in words[: len(opening)]:
                form.placed(form.infosets, {player: {whole: played}})
            yield LockRow(player, whole, played, layer)
        except NotHeldError:
            pass
        except CounterplayError:
            message = f"The lock {name!r} does not fit the changed tree, and is left out."
            warnings.warn(message, CounterplayWarning, stacklevel=2)


def new_sizes(form: Form, bet: str | None, raises: str | None) -> dict[str, Any]:
    """Changes that give all players these sizes on every street that is left."""
    given = {key: sizes for key, sizes in (("bet", bet), ("raise", raises)) if sizes is not None}

    def without(table: Mapping[str, Any]) -> dict[str, Any]:
        dropped = {*given, *(["donk"] if bet is not None else [])}
        return {
            key: without(part) if isinstance(part, Mapping) else part
            for key, part in table.items()
            if key not in dropped
        }

    if (spot := form.spot) is None:
        old = form.seated.spec if form.seated else {}
        return {street: without(old.get(street) or {}) | given for street in STREETS if given}
    streets = STREETS[len(spot.builder.cards) - 3 :] if given else ()
    changes: dict[str, Any] = {
        street: without(spot.spec.get(street, {})) | given for street in streets
    }
    if given:  # what else would bring old sizes back
        replaced = {key[0] for key in given}
        added = spot.builder.keys.add
        changes["add"] = [" ".join(line) for line in added if line[-1][0] not in replaced]
        changes["after_raise"] = without(spot.spec.get("after_raise") or {}) or None
    return changes
