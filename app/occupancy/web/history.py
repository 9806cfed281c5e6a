"""History, reduced to what a chart can show."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from occupancy.api.dependencies import MAX_ID, SPACE_PATH, PathSpace, QueryPeriod, TheService
from occupancy.spaces.review.timeline import Timeline, TimelineOptions, load_timeline
from occupancy.spaces.review.usual_week import UsualWeek, load_usual_week

router = APIRouter(prefix=SPACE_PATH, tags=["Charts"])

_Version = Annotated[int, Field(ge=0, le=MAX_ID)]


@router.get("/timeline")
def timeline(
    service: TheService,
    space: PathSpace,
    period: QueryPeriod,
    steps: Annotated[int, Query(ge=1, le=2000, description="The period is cut into this many equal steps.")] = 600,
    version: Annotated[
        list[_Version] | None, Query(max_length=2, description="Up to two. The default is the active one.")
    ] = None,
    traces: Annotated[bool, Query(description="Include the sensors.")] = True,
    motion_timeout: Annotated[bool, Query(description="Include motion plus a timeout.")] = False,
) -> Timeline:
    """Sensors, answers and labels on one time axis. The default period is the whole history."""
    return load_timeline(service, space, *period, TimelineOptions(steps, version, traces, motion_timeout))


@router.get("/usual-week")
def usual_week(service: TheService, space: PathSpace) -> UsualWeek:
    """How often the active version finds the space occupied, by weekday and hour in the space's time zone."""
    return load_usual_week(service, space)
