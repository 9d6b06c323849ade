"""The page's own files, and a run's downloads."""

import re
import tempfile
from dataclasses import astuple
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from counterplay.formats.table_writing import write_csv
from counterplay.research.strategy_table import export
from counterplay.runs.monitor import Measurement
from counterplay.runs.result import result_of
from counterplay.runs.run_file import save_run
from counterplay.specs import defaults_of
from counterplay.web.assets import MEDIA_TYPES, STATIC, asset
from counterplay.web.routes.state import ThePage
from counterplay.writing import replacing

router = APIRouter()


@router.get("/")
def index() -> FileResponse:
    """Send the page."""
    return FileResponse(STATIC / "index.html", media_type=MEDIA_TYPES[".html"])


@router.get("/static/{name:path}")
def static(name: str) -> FileResponse:
    """Send one of the page's scripts or styles."""
    if (file := asset(name)) is None:
        raise HTTPException(404)
    return FileResponse(
        file, headers={"cache-control": "no-cache"}, media_type=MEDIA_TYPES[file.suffix]
    )


@router.get("/api/runs/{number}/download/{name}")
def download(
    page: ThePage, number: int, name: Literal["history.csv", "strategy.csv", "counterplay.run"]
) -> FileResponse:
    """Send a run's history, its strategy or its run file."""
    live = page.run(number)
    folder = tempfile.TemporaryDirectory(prefix="counterplay-")
    path = Path(folder.name, name)
    run = live.run

    def write() -> int:
        if name == "history.csv":
            with replacing(path, "utf-8") as file:
                columns = list(defaults_of(Measurement))[:-2]  # the last two go by player
                unit, scale = run.game.traits.scale
                rows = [
                    (*astuple(p)[:-2], p.exploitability and p.exploitability * scale, unit)
                    for p in live.record.points
                ]
                write_csv(file, [*columns, "exploitability_as_shown", "shown_in"], rows)
        elif name == "strategy.csv":
            export(result_of(run), path)
        else:
            live.measure()
            save_run(run, path)
        return run.engine.iterations

    title = re.sub(r"[^\w+]+", "-", f"{run.game.name[:60]} {run.algorithm.name[:40]}", flags=re.A)
    with page.work.doing("Writing your download"):
        iterations = live.submit(write).result()
    ending = f"-{name}".replace("-counterplay", "")
    return FileResponse(
        path,
        filename=f"{title.strip('-')}-{iterations}{ending}",
        background=BackgroundTask(folder.cleanup),
    )
