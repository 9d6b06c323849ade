"""Runs that an address names by where they come from, so that Back and reloads find them again.

flop:REPORT:NAME         a flop of a report
decision:REVIEW:NUMBER   the spot at one of a review's decisions
"""

import math

from counterplay.errors import CounterplayError
from counterplay.poker.spot import as_quick
from counterplay.web.live_run import LiveRun
from counterplay.web.opening import Choices, new_run, saved_run
from counterplay.web.reports import Reports
from counterplay.web.review_desk import ReviewDesk


def visited_run(key: str, reports: Reports, desk: ReviewDesk, choices: Choices) -> LiveRun:
    """Open the run that a key stands for."""
    match key.split(":", 2):
        case ["flop", report, name] if batch := reports.find(report):
            live = saved_run(batch.path_of(name), choices)
            live.before_it = batch.before
        case ["decision", review, number] if number.isascii() and number.isdecimal():
            spot, decision = desk.spot(review, int(number))
            game = as_quick(spot) if spot.form.can_be_quick else spot
            live = new_run(game, "auto", False, choices, limited=False)
            live.run.settings.real_flops = False  # those take minutes
            live.saved_iterations = math.inf
            live.before_it = decision["story"]
        case _:
            raise CounterplayError("That run is no longer on the page.")
    live.key = key
    live.is_visit = True
    return live
