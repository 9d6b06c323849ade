"""The page for one finished run, as a single file that opens offline."""

import json
from contextlib import suppress
from itertools import islice
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.play.study_tables import position_in
from counterplay.poker.cards.notation import CARD_NAMES
from counterplay.poker.poker_form import poker_form
from counterplay.runs.browse import poker_solution
from counterplay.runs.loop import Run
from counterplay.strategies.strategy import Strategy
from counterplay.web.assets import in_one_file
from counterplay.web.details import Snapshot, position_view, regret_view, strategy_page
from counterplay.web.history_views import node_view
from counterplay.web.record import Record
from counterplay.web.spot_views import cards_view, study_view
from counterplay.writing import PathLike, check_writable, replacing

MOST_ROWS = 2000  # information sets
MOST_POSITIONS = 24
MOST_HISTORIES = 300
MOST_OF_A_STREET = 60


def check_report_path(path: PathLike) -> None:
    """Refuse a report that cannot be written, before the work for it."""
    check_writable(path, (".html", ".htm"))


def write_report(run: Run, path: PathLike, line: str | None = None) -> None:
    """Write a run's page into one file. For a spot, `line` is held down to the river."""
    check_report_path(path)
    record = Record(run)
    average = run.average()
    form = poker_form(run.game)
    places_in = form and (_first_street if form.is_sampled else _along)
    if line is not None and places_in is not _along:
        raise CounterplayError("--line is for the report of a hold'em spot.")
    record.add(run.measure())
    data = {
        "state": {
            "game": run.game.name,
            "read_only": True,
            "runs": [record.to_json() | {"id": 0, "key": "0", "colour": 0, "remarks": []}],
        },
        "strategy": strategy_page(Snapshot.of(run, average), "", 0, MOST_ROWS),
        "regret": regret_view(run),
        "positions": [] if form else _first_positions(average),
        "histories": {} if run.game.form.lines else _first_histories(average),
        "spot": places_in and places_in(average, line or ""),
    }
    # No "<" is left in the data, so no label can end the script.
    held = json.dumps(data).replace("<", "\\u003c")
    with replacing(path, "utf-8") as file:
        file.write(in_one_file("offline.js", held))


def _first_histories(average: Strategy) -> dict[str, dict[str, Any]]:
    """Those nearest to the start. A small game has no others."""
    paths: list[list[int]] = [[]]
    histories = {}
    with suppress(CounterplayError):  # a saved game may have come without its rules
        for path in islice(paths, MOST_HISTORIES):
            histories[".".join(map(str, path))] = node = node_view(average, path)
            paths += [[*path, choice] for choice in range(len(node["options"]))]
    return histories


def _first_positions(average: Strategy) -> list[dict[str, Any]]:
    """The decisions nearest to the start, and the ends that they lead to before any card comes."""
    positions: list[dict[str, Any]] = []
    lines: list[list[str]] = [[]]
    decisions = 0
    for words in lines:
        position = position_view(average, words)
        if position and not position["options"]:
            positions.append(position)
        elif position and position["player"] is not None and decisions < MOST_POSITIONS:
            decisions += 1
            positions.append(position)
            lines += [[*words, option] for option in position["options"]]
    return positions


def _first_street(average: Strategy, start: str) -> dict[str, Any]:
    """A sampled table's charts nearest to the start, without their values."""
    places = {}
    lines = [first := poker_solution(average).read(start).text]
    for line in islice(lines, MOST_OF_A_STREET):
        place = places[line] = study_view(average, line, sampled=False)
        place["partial"] = False
        if place["player"] is not None:
            lines += [f"{line} {option}".strip() for option in place["options"]]
    return {"line": None, "first": first, "places": places, "cards": {}}


def _along(average: Strategy, line: str) -> dict[str, Any]:
    """Every place of each street that the line goes through. It goes on by the likeliest moves."""
    position = position_in(average, line)
    while position.options:
        shares = position.range().summary()["strategy"]
        going_on = [option for option in position.options if option != "f"] or position.options
        word = max(going_on, key=lambda option: shares.get(option, 0))
        position = position_in(average, f"{position.line} {word}")
    words = position.line.split()
    first = position_in(average).line
    chosen = [" ".join(words[:count]) for count in range(len(first.split()), len(words) + 1)]
    places = {own: study_view(average, own) for own in chosen}
    cards = {}
    for start in [own for own in chosen if own == first or own.split()[-1] in CARD_NAMES]:
        street = [start]
        for own in islice(street, MOST_OF_A_STREET):
            places[own] = place = places.get(own) or study_view(average, own)
            if place["player"] is not None:
                street += [f"{own} {option}".strip() for option in place["options"]]
            elif place["options"] and own in chosen:
                cards[own] = cards_view(average, own)
    return {"line": position.line, "first": first, "places": places, "cards": cards}
