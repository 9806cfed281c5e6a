"""Live readings in, and stored ones out."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from occupancy.access.roles import Role
from occupancy.api.bodies import ReadQuery
from occupancy.api.dependencies import MAX_ID, SPACE_PATH, PathSpace, QueryPeriod, TheService, json_response, service_of
from occupancy.api.prediction_schema import Recorded
from occupancy.api.streaming import Download
from occupancy.spaces.inference.predictions import Question, predict_from_memory, predict_one
from occupancy.spaces.ingest import recording
from occupancy.spaces.transfer import downloads
from occupancy.spaces.transfer.streams import Pieces

router = APIRouter(tags=["Readings"])

_QUICK_JSON_BYTES = 1024  # parsed in less time than it takes to hand it to a thread


class CsvResponse(Download):
    media_type = "text/csv"


@router.post("/readings", response_model=Recorded, openapi_extra=ReadQuery.openapi())
async def record(request: Request) -> Response:
    """Store readings and answer with the present prediction. One with no time is taken as now. Does not train."""
    request.scope["role"].require(Role.HUB)
    service, query = await service_of(request), ReadQuery.of(request)
    body = await request.body()
    name = query.space_for(body)
    read = partial(recording.read_arrival, service, name, body, query.read_options(request))
    quick = len(body) <= _QUICK_JSON_BYTES and body.startswith(b"{") and service.live.cached(name)
    arrival = read() if quick else await run_in_threadpool(read)
    report = await asyncio.wrap_future(recording.record(service, name, arrival))
    live, question = service.live.cached(name), Question(at=arrival.ahead)
    answer = predict_from_memory(live, question) if live else None
    answer = answer or await run_in_threadpool(predict_one, service, name, question)
    live = live or service.live.cached(name)
    ignored = live.served.ignored(sensor.name for sensor in report.sensors) if live and live.served else []
    return json_response(answer | {"ignored": ignored, "upload": report.model_dump(mode="json")})


@router.get(SPACE_PATH + "/readings.csv", response_class=CsvResponse)
def download_readings(service: TheService, space: PathSpace, period: QueryPeriod) -> Response:
    """The stored readings, in a form that `/fit` reads back without loss."""
    return _download("readings", downloads.download_readings(service, space, *period))


@router.get(SPACE_PATH + "/labels.csv", response_class=CsvResponse)
def download_labels(service: TheService, space: PathSpace, period: QueryPeriod) -> Response:
    return _download("labels", downloads.download_labels(service, space, *period))


@router.get(SPACE_PATH + "/predictions.csv", response_class=CsvResponse)
def download_predictions(
    service: TheService,
    space: PathSpace,
    period: QueryPeriod,
    version: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
) -> Response:
    """A prediction for each moment at which a sensor reported."""
    return _download("predictions", downloads.download_predictions(service, space, *period, version))


def _download(name: str, pieces: Pieces) -> Response:
    return CsvResponse(pieces, f'attachment; filename="{name}.csv"')
