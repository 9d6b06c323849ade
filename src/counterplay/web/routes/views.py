"""What the page shows."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request
from fastapi.responses import JSONResponse, StreamingResponse

from counterplay.errors import CounterplayError, unknown
from counterplay.play.drills.choosing import drill_on, is_trained
from counterplay.web.amounts import KINDS, read_amount
from counterplay.web.details import Snapshot, position_view, regret_view, strategy_page
from counterplay.web.drill_views import DrillTurn, drill_view
from counterplay.web.history_views import node_view
from counterplay.web.live_run import LiveRun
from counterplay.web.range_views import ALL_HANDS
from counterplay.web.routes.looking import look, look_at_average
from counterplay.web.routes.state import ThePage
from counterplay.web.spot_views import cards_view, study_view

router = APIRouter()
_FRAME_SECONDS = 0.25
_PAGE_ROWS = 12
Text = Annotated[str, Query(max_length=2000)]
Choices = Annotated[list[int] | None, Query(max_length=500)]


@router.get("/api/catalogue")
def catalogue(page: ThePage) -> JSONResponse:
    """List what the user can choose from."""
    return JSONResponse(page.catalogue())


@router.get("/api/events")
def events(page: ThePage, request: Request) -> StreamingResponse:
    """The whole state whenever it changes. It is small, as the history is thinned."""

    async def frames() -> AsyncIterator[str]:
        last = None
        while not request.app.state.closing.is_set():
            page.controls.seen_at = time.monotonic()
            state = page.to_json()
            yield ":\n\n" if state | {"version": 0} == last else f"data: {json.dumps(state)}\n\n"
            last = state | {"version": 0}
            await asyncio.sleep(_FRAME_SECONDS)

    return StreamingResponse(frames(), media_type="text/event-stream")


@router.get("/api/state")
def state(page: ThePage) -> JSONResponse:
    """Give the whole state once, for a tab that gets its events from another."""
    return JSONResponse(page.to_json())


@router.post("/api/cancel")
def cancel(page: ThePage) -> JSONResponse:
    """Give up the work that the page is waiting for."""
    page.work.cancel()
    return JSONResponse(page.to_json())


@router.post("/api/amount")
def amount(
    kind: Annotated[str, Body(max_length=20)],
    text: Annotated[str, Body(max_length=300)],
    unit: Annotated[str, Body(max_length=40)] = "",
) -> JSONResponse:
    """Read a field as it is typed. A mistake in it is an answer, and no error."""
    if kind not in KINDS:
        raise CounterplayError(unknown("kind of field", kind, KINDS))
    try:
        return JSONResponse(read_amount(kind, text, unit)._asdict())
    except CounterplayError as error:
        return JSONResponse({"mistake": str(error)})


@router.get("/api/batch")
def batch(
    page: ThePage,
    key: Text = "",
    line: Text = "",
    by: Text = "high",
    hands: Text = ALL_HANDS,
    seat: Text = "",
) -> JSONResponse:
    """Give a report over flops."""
    with page.work.doing():
        return JSONResponse(page.reports.view(key, line, by, hands, seat or None))


@router.get("/api/runs/{number}/strategy")
def strategy(
    page: ThePage, number: int, search: Text = "", start: Annotated[int, Query(ge=0, le=2**40)] = 0
) -> JSONResponse:
    """Give a page of a run's strategy."""
    return look(
        page,
        number,
        lambda w: strategy_page(
            Snapshot.of(w.run, w.average(), w.before), search.strip(), start, _PAGE_ROWS
        ),
    )


@router.get("/api/runs/{number}/position")
def position(
    page: ThePage, number: int, word: Annotated[list[str] | None, Query()] = None
) -> JSONResponse:
    """Give a position of a public game."""
    return look(page, number, lambda live: position_view(live.average(), word or []))


@router.get("/api/runs/{number}/regret")
def regret(page: ThePage, number: int) -> JSONResponse:
    """Give a run's regret, and where it is exploited."""
    return look(page, number, lambda live: regret_view(live.run))


@router.get("/api/runs/{number}/study")
def study(page: ThePage, number: int, line: Text = "", sampled: bool = True) -> JSONResponse:
    """Give a place in a spot, with its ranges."""
    return look_at_average(page, number, lambda average: study_view(average, line, sampled))


@router.get("/api/runs/{number}/cards")
def cards(page: ThePage, number: int, line: Text = "", hands: Text = ALL_HANDS) -> JSONResponse:
    """Give a spot's figures for each card that can come."""
    return look_at_average(page, number, lambda average: cards_view(average, line, hands))


@router.get("/api/runs/{number}/node")
def node(page: ThePage, number: int, choice: Choices = None) -> JSONResponse:
    """Give one history of any game."""
    return look(page, number, lambda live: node_view(live.average(), choice or []))


@router.post("/api/runs/{number}/drill")
def drill(page: ThePage, number: int, turn: DrillTurn) -> JSONResponse:
    """Deal a hand, or make a move in one. Nothing of it stays on the server."""

    def played(live: LiveRun) -> dict[str, Any]:
        points = live.record.points
        gap = points[-1].exploitability if points else None
        trained = is_trained(live.run.game, live.run.engine.iterations, gap)
        make = partial(drill_on, trained=trained, line=turn.line, resolve=turn.resolve)
        drill = live.derived((turn.line, turn.resolve), make)
        view = drill_view(drill, turn)
        if view["options"]:
            live.later(partial(drill.prepare, view["path"]))
        return view

    return look(page, number, played)
