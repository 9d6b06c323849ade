"""What changes the page. A page that only watches refuses these."""

import tempfile
import time
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from counterplay.jit.resources import cores
from counterplay.specs import format_spec, whole_number
from counterplay.web.page_state import PageState
from counterplay.web.routes.state import ThePage, writable

router = APIRouter(prefix="/api", dependencies=[Depends(writable)])


@router.post("/control/{action}")
def control(
    page: ThePage,
    action: Literal["start", "pause", "step", "reset"],
    run: Annotated[int | None, Body(embed=True)] = None,
) -> JSONResponse:
    """Start, step or reset a run and its rivals, or pause all."""
    page.controls.seen_at = time.monotonic()
    if action == "pause":
        page.pause()
    else:
        getattr(page, action)(run)
    return _state(page)


@router.post("/speed")
def speed(
    page: ThePage, speed: Annotated[float | None, Body(embed=True, ge=1, le=1e6)] = None
) -> JSONResponse:
    """Limit the pace of the runs, or lift the limit."""
    page.controls.speed = speed
    return _state(page)


@router.post("/game")
def game(
    page: ThePage,
    spec: Annotated[str | None, Body()] = None,
    parameters: Annotated[dict[str, bool | float | str] | None, Body()] = None,
) -> JSONResponse:
    """Switch to a built-in game, or back to the one given at launch."""
    page.choose(format_spec(spec, parameters) if spec and parameters else spec)
    return _state(page)


@router.post("/upload")
async def upload(page: ThePage, name: str, request: Request, beside: bool = False) -> JSONResponse:
    """Take a game or a run file from the browser."""
    # The error of a damaged run holds its file open, and Windows does not delete an open file.
    with tempfile.TemporaryDirectory(prefix="counterplay-", ignore_cleanup_errors=True) as folder:
        with open(path := Path(folder, "upload"), "wb") as file:
            async for piece in request.stream():
                file.write(piece)
        await run_in_threadpool(page.upload, name, path, beside)
    return _state(page)


@router.post("/runs")
def add_run(
    page: ThePage,
    algorithm: Annotated[str, Body(max_length=200)],
    track_regret: Annotated[bool, Body()] = False,
) -> JSONResponse:
    """Add a run of another algorithm."""
    page.add(algorithm, track_regret)
    return _state(page)


@router.post("/runs/{number}/remove")
def remove_run(page: ThePage, number: int) -> JSONResponse:
    """Close a run."""
    page.remove(number)
    return _state(page)


@router.post("/runs/{number}/interval")
def interval(
    page: ThePage, number: int, every: Annotated[float | None, Body(embed=True)] = None
) -> JSONResponse:
    """Set how often a run is measured."""
    run = page.run(number).run
    count = None if every is None else whole_number("The interval", every, 1, 10**12)
    run.monitor.every = run.settings.measure_every = count
    return _state(page)


@router.post("/runs/{number}/target")
def target(
    page: ThePage, number: int, target: Annotated[str, Body(embed=True, max_length=100)]
) -> JSONResponse:
    """Set a run's target."""
    page.aim(number, target)
    return _state(page)


@router.post("/threads")
def threads(page: ThePage, threads: Annotated[float, Body(embed=True)]) -> JSONResponse:
    """Set the number of threads."""
    page.use_threads(whole_number("Threads", threads, 1, cores()))
    return _state(page)


@router.post("/saved")
def saved(page: ThePage, name: Annotated[str, Body(embed=True, max_length=300)]) -> JSONResponse:
    """Open one of the folder's runs."""
    page.open_saved(name)
    return _state(page)


@router.post("/visit")
def visit(page: ThePage, key: Annotated[str, Body(embed=True, max_length=600)]) -> JSONResponse:
    """Open a report's flop, or the spot of a review's decision."""
    page.controls.seen_at = time.monotonic()
    page.visit(key)
    return _state(page)


@router.post("/report")
def report(page: ThePage, key: Annotated[str, Body(embed=True, max_length=300)]) -> JSONResponse:
    """Solve the flops for a report on a chart's line."""
    with page.changing("Solving flops"):
        page.reports.solve(key)
    return _state(page)


def _state(page: PageState) -> JSONResponse:
    return JSONResponse(page.to_json())
