"""Ask for occupancy."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field, TypeAdapter, ValidationError

from occupancy.api.bodies import PlainQuery, ReadQuery
from occupancy.api.dependencies import (
    MAX_ID,
    SPACE_PATH,
    PathSpace,
    QueryPeriod,
    TheService,
    json_response,
    query_parameters,
    service_of,
)
from occupancy.api.prediction_schema import Forecast, LivePrediction, Predictions
from occupancy.api.receiving import received
from occupancy.errors import InvalidInputError
from occupancy.formats import read_time, read_value
from occupancy.model.forecast import MAX_HOURS
from occupancy.readings import sensor_name
from occupancy.readings.names import space_name
from occupancy.spaces.inference import forecasts
from occupancy.spaces.inference.batch import PIECE_ROWS, predict_upload
from occupancy.spaces.inference.predictions import Question, predict_from_memory, predict_one
from occupancy.spaces.review.lanes import Lanes, load_lanes

_BOOLEAN = TypeAdapter(bool)

router = APIRouter(tags=["Predictions"])


def _parameter(name: str, kind: str, description: str, **more: Any) -> dict[str, Any]:
    return {"name": name, "in": "query", "description": description, "schema": {"type": kind}, **more}


_PARAMETERS = [
    _parameter("space", "string", "A room, or a whole home. The default is `default`."),
    _parameter("at", "string", "The moment to answer for. The default is now."),
    _parameter("version", "integer", "The default is the active version."),
    _parameter("explain", "boolean", "Add each sensor's push for or against."),
    _parameter("readings", "object", "Every other parameter is a reading.", example={"co2": 812, "motion": "on"}),
]


class BatchQuery(ReadQuery):
    version: int | None = Field(None, ge=0, le=MAX_ID, description="The default is the active version.")
    explain: bool = Field(False, description="Add each sensor's push for or against.")


class ForecastQuery(PlainQuery):
    space: str = Field("default", description="A room, or a whole home.")
    at: str | None = Field(None, description="The moment to look ahead from. The default is now.")
    hours: float = Field(4, gt=0, le=MAX_HOURS, description="How far to look ahead.")
    step: int = Field(60, ge=1, le=MAX_HOURS * 60, description="In minutes.")


@router.get("/predict", response_model=LivePrediction, openapi_extra={"parameters": _PARAMETERS})
async def predict(request: Request) -> Response:
    """One prediction, from these readings laid over the space's recent history. Stores nothing."""
    service = await service_of(request)
    parameters = query_parameters(request)
    name = space_name(parameters.pop("space", "default"))
    home = service.live.cached_home(name) or await run_in_threadpool(service.live.home, name)
    question = _question(parameters, home.layout.top.timezone)
    # Without readings of its own, the answer rests on the last write, which another process may have taken.
    row = predict_from_memory(home, name, question) if question.overlay else None
    return json_response(row or await run_in_threadpool(predict_one, service, name, question))


@router.post("/predict", response_model=Predictions, openapi_extra=BatchQuery.openapi())
async def predict_batch(request: Request) -> Response:
    """A prediction for each row, from that row and earlier ones, stored history included. Stores nothing.

    A table of times alone gives the answers that the stored readings give at those times.
    """
    service, query = await service_of(request), BatchQuery.of(request)

    def answer() -> Response:
        options = query.read_options(request, budget=budget)
        batch = predict_upload(service, query.space_for(head), body, options, query.version, query.explain)
        if len(batch.times) <= PIECE_ROWS:
            return Response(b"".join(batch.json()), media_type="application/json")
        return StreamingResponse(batch.json(), media_type="application/json")

    async with received(request) as (body, head, budget):
        return await run_in_threadpool(answer)


@router.get("/forecast", response_model=Forecast, openapi_extra={"parameters": ForecastQuery.parameters()})
async def forecast(request: Request) -> Response:
    """The chance that the space is occupied at each step after `at`, from the readings up to `at`."""
    service, query = await service_of(request), ForecastQuery.of(request)
    name = space_name(query.space)

    def answer() -> Response:
        at = read_time(query.at, service.live.get(name).space.timezone) if query.at else None
        return json_response(forecasts.forecast(service, name, at, query.hours, query.step))

    return await run_in_threadpool(answer)


@router.get(SPACE_PATH + "/lanes")
def lanes(
    service: TheService,
    space: PathSpace,
    period: QueryPeriod,
    points: Annotated[int, Query(ge=1, le=2000, description="The period is cut into this many equal steps.")] = 600,
) -> Lanes:
    """The answers of the space and of each space below it. The default period is the whole history."""
    return load_lanes(service, space, *period, points)


def _question(parameters: dict[str, str], timezone: str | None) -> Question:
    question = Question()
    for key, text in parameters.items():
        try:
            if key == "at":
                question.at = read_time(text, timezone)
            elif key == "version":
                question.version = int(text)
            elif key == "explain":
                question.explain = _BOOLEAN.validate_python(text)
            else:
                question.overlay[sensor_name(key)] = read_value(text, sensor_name(key))
        except InvalidInputError as error:
            raise InvalidInputError(f"{key}: {error}") from error
        except (ValidationError, ValueError) as error:
            wanted = "a whole number" if key == "version" else "true or false"
            raise InvalidInputError(f"{key} must be {wanted}, not {text!r}.") from error
    return question
