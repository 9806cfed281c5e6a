"""Live readings in, and stored ones out."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from occupancy.access.roles import Role
from occupancy.api.bodies import StoreQuery
from occupancy.api.dependencies import MAX_ID, SPACE_PATH, PathSpace, QueryPeriod, TheService, json_response, service_of
from occupancy.api.prediction_schema import Recorded
from occupancy.api.receiving import received
from occupancy.api.streaming import Download
from occupancy.spaces.ingest.answering import record_and_answer
from occupancy.spaces.transfer import downloads
from occupancy.spaces.transfer.streams import Pieces

router = APIRouter(tags=["Readings"])


class CsvResponse(Download):
    media_type = "text/csv"


@router.post("/readings", response_model=Recorded, openapi_extra=StoreQuery.openapi())
async def record(request: Request) -> Response:
    """Store readings and answer with the present prediction. One with no time is taken as now. Does not train.

    An empty body is a heartbeat: it says that the feed is alive, though no sensor has changed.
    """
    request.scope["role"].require(Role.HUB)
    service, query = await service_of(request), StoreQuery.of(request)
    async with received(request) as (body, head, budget):
        options = query.read_options(request, budget=budget, lists_rows=False)
        return json_response(await record_and_answer(service, query.space_for(head), body, options, query.parent))


@router.get(SPACE_PATH + "/readings.csv", response_class=CsvResponse)
def download_readings(service: TheService, space: PathSpace, period: QueryPeriod) -> Response:
    """The stored readings, in a form that `/fit` reads back without loss."""
    return _download(f"{space} readings", downloads.download_readings(service, space, *period))


@router.get(SPACE_PATH + "/labels.csv", response_class=CsvResponse)
def download_labels(service: TheService, space: PathSpace, period: QueryPeriod) -> Response:
    return _download(f"{space} labels", downloads.download_labels(service, space, *period))


@router.get(SPACE_PATH + "/predictions.csv", response_class=CsvResponse)
def download_predictions(
    service: TheService,
    space: PathSpace,
    period: QueryPeriod,
    version: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
) -> Response:
    """A prediction for each moment at which a sensor reported."""
    return _download(f"{space} predictions", downloads.download_predictions(service, space, *period, version))


def _download(name: str, pieces: Pieces) -> Response:
    return CsvResponse(pieces, f"attachment; filename*=UTF-8''{quote(name, safe='')}.csv")
