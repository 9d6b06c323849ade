"""Editing a spot, and solving part of one again."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, Depends
from fastapi.responses import JSONResponse

from counterplay.errors import CounterplayError
from counterplay.formats.spot_file import spot_text, with_ranges_as_text
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, GRID, HANDS
from counterplay.poker.cards.ranges import range_text, read_range
from counterplay.poker.spot import Spot, as_quick, new_spot, spot_again
from counterplay.poker.table.hand_state import POSITIONS
from counterplay.poker.table.key_values import catching_remarks
from counterplay.research.description import describe
from counterplay.runs.limits import parse_target
from counterplay.web.branches import locked_run, resolved_run
from counterplay.web.presets import PRESETS
from counterplay.web.routes.state import ThePage, writable

router = APIRouter(prefix="/api", dependencies=[Depends(writable)])
Spec = Annotated[dict[str, Any], Body(embed=True)]
Text = Annotated[str, Body(max_length=2000)]
_EVERY_HAND = np.ones(len(HANDS), bool)


@router.get("/runs/{number}/spot")
def starts(page: ThePage, number: int) -> JSONResponse:
    """Give the spots that the editor can start from, with a run's own, and the names of seats."""
    live = page.runs.get(number)
    game = live and live.run.game
    own = with_ranges_as_text(game.spec) if isinstance(game, Spot) else None
    return JSONResponse({"on_the_page": own, "presets": PRESETS, "positions": POSITIONS})


@router.post("/spot/range")
def painted(
    text: Annotated[str, Body()], paint: Annotated[dict[str, float], Body()]
) -> JSONResponse:
    """A range with some classes painted over, and the mean weight of every class."""
    weights = read_range(text) if text.strip() else np.zeros(len(HANDS))
    for name, weight in paint.items():
        if name not in GRID or not 0 <= weight <= 1:
            raise CounterplayError("Paint classes like AKs, with weights from 0% to 100%.")
        weights[CLASS_NAMES.index(name) == CLASS_OF] = weight
    means = np.bincount(CLASS_OF, weights) / np.bincount(CLASS_OF)
    grid = dict(zip(CLASS_NAMES, means.tolist(), strict=True))
    return JSONResponse(
        {
            "text": range_text(weights, _EVERY_HAND) if paint else text,
            "grid": grid,
            "combos": weights.sum(),
        }
    )


@router.post("/spot/preview")
def preview(page: ThePage, spec: Spec) -> JSONResponse:
    """Describe a spot that is still being typed. A mistake in it is an answer, and no error."""
    try:
        with page.work.doing():
            with catching_remarks() as remarks:
                spot = new_spot(spec)
            facts = describe(spot)
    except CounterplayError as error:
        return JSONResponse({"mistake": str(error)})
    facts["notes"] += [str(remark.message) for remark in remarks]
    facts["target_unit"] = spot.traits.scale[0]
    return JSONResponse(facts | {"file": spot_text(spot.spec)})


@router.post("/spot")
def solve(
    page: ThePage,
    spec: Spec,
    algorithm: Text = "auto",
    target: Text = "",
    quick: Annotated[bool, Body()] = False,
) -> JSONResponse:
    """Replace the page's runs by a solve of the edited spot."""
    with page.work.doing("Preparing the spot"):
        spot = as_quick(spot_again(spec)) if quick else spot_again(spec)
    target = target or ("" if spot.form.is_sampled or quick else "0.3%")
    parse_target(target or None, spot)
    page.switch(lambda: spot, algorithm)
    if target:
        page.aim(max(page.runs), target)
    page.start()
    return JSONResponse(page.to_json())


@router.post("/runs/{number}/resolve")
def resolve(
    page: ThePage, number: int, line: Annotated[str, Body(embed=True, max_length=2000)]
) -> JSONResponse:
    """Solve one line of a run again, as a run beside it."""
    source = page.run(number)
    page.branch("Preparing the line", lambda: resolved_run(source, line, page.choices))
    page.start_latest()
    return JSONResponse(page.to_json())


@router.post("/runs/{number}/lock")
def lock(
    page: ThePage, number: int, line: Text, hands: Text, row: Annotated[dict[str, float], Body()]
) -> JSONResponse:
    """The same spot anew, with its earlier locks and this one."""
    source = page.run(number)

    page.branch("Locking", lambda: locked_run(source, line, hands, row, page.choices))
    page.start_latest()
    return JSONResponse(page.to_json())
