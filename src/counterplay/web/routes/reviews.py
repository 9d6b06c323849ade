"""Reviewing hand histories."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from counterplay.errors import CounterplayError
from counterplay.web.routes.state import ThePage, writable

router = APIRouter(prefix="/api", dependencies=[Depends(writable)])
Index = Annotated[int, Query(ge=0, le=2**40)]
Text = Annotated[str, Body(max_length=2000)]


@router.post("/review/hands")
async def add_hands(page: ThePage, name: str, request: Request) -> JSONResponse:
    """Take one file of hand histories from the browser."""
    content = await request.body()

    def read() -> None:
        with page.changing("Reading hands"):
            page.desk.add(name, content)

    await run_in_threadpool(read)
    return JSONResponse(page.to_json())


@router.post("/review/clear")
def clear(page: ThePage) -> JSONResponse:
    """Forget the hands and their review."""
    with page.changing("Forgetting the hands"):
        page.desk.clear()
    return JSONResponse(page.to_json())


@router.post("/review")
def review(
    page: ThePage,
    runs: Annotated[list[int], Body(max_length=10)],
    hero: Text = "",
    limps: Text = "",
) -> JSONResponse:
    """Review the hands, with some runs before the flop or with none."""
    with page.changing("Reviewing"):
        names = {run["id"]: run["name"] for run in page.to_json()["runs"]}
        strategies = {}
        for number in runs:
            live = page.run(number)
            if not live.run.engine.iterations:
                raise CounterplayError(f"Nothing is solved yet in {names[number]}.")
            strategies[names[number]] = live.ask(live.run.average)
        page.desk.review(strategies, hero or None, limps or None, page.choices.threads)
    return JSONResponse(page.to_json())


@router.get("/review")
def summary(page: ThePage, start: Index = 0) -> JSONResponse:
    """Give the totals and the costliest decisions."""
    return JSONResponse(page.desk.summary(start))


@router.get("/review/replay")
def replay(page: ThePage, decision: Index) -> JSONResponse:
    """Give the hand of one decision, move by move."""
    return JSONResponse(page.desk.replay(decision))
