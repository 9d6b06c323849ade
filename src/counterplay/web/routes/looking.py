"""Ask a run for a view, and date the answer."""

from collections.abc import Callable
from typing import Any

from fastapi.responses import JSONResponse

from counterplay.poker.poker_form import poker_form
from counterplay.strategies.strategy import Strategy
from counterplay.web.live_run import LiveRun
from counterplay.web.page_state import PageState

View = dict[str, Any]


def _date(live: LiveRun) -> View:
    return {"iterations": live.run.engine.iterations, "nodes": live.run.engine.nodes}


def look(page: PageState, number: int, view: Callable[[LiveRun], View | None]) -> JSONResponse:
    """On the solver's thread, so that all of the answer belongs to the iteration that it states."""
    if (live := page.runs.get(number)) is None:  # asked just as the run went
        return JSONResponse(None)

    def dated() -> View | None:
        with page.work.doing():
            found = view(live)
        return found and found | _date(live)

    return JSONResponse(live.ask(dated))


def look_at_average(page: PageState, number: int, view: Callable[[Strategy], View]) -> JSONResponse:
    """A seated spot's values are sampled beside the solver, which stays free for the next click."""
    live = page.runs.get(number)
    form = live and poker_form(live.run.game)
    if live is None or not (form and form.is_sampled):
        return look(page, number, lambda live: view(live.average()))
    average, date = live.ask(lambda: (live.average(), _date(live)))
    with page.work.doing(shown=False):  # the view itself says that its values are to come
        return JSONResponse(view(average) | date)
