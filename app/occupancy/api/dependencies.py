"""What routes ask for: the service, a space's name, times, and the caller's rights."""

from typing import Annotated, Any
from urllib.parse import parse_qsl, quote, unquote

import orjson
from fastapi import Depends, Path, Query, Request, Response, params
from fastapi.dependencies.utils import get_flat_params
from starlette.convertors import Convertor, register_url_convertor

from occupancy.access.roles import Role
from occupancy.api.problems import UNKNOWN_NAME
from occupancy.errors import InvalidInputError
from occupancy.formats import read_time
from occupancy.readings.names import space_name
from occupancy.readings.times import EARLIEST, LATEST
from occupancy.spaces.service import Service

MAX_ID = 2**31 - 1


class _TextConvertor(Convertor[str]):
    regex = "[^/]+"

    def convert(self, value: str) -> str:
        return unquote(value)

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


register_url_convertor("text", _TextConvertor())
SPACE_PATH = "/spaces/{space:text}"


async def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service


async def _space_in_path(space: Annotated[str, Path(examples=["kitchen"])]) -> str:
    return space_name(space)


async def _space_in_query(space: Annotated[str, Query(description="A room, or a whole home.")] = "default") -> str:
    return space_name(space)


TheService = Annotated[Service, Depends(service_of)]
PathSpace = Annotated[str, Depends(_space_in_path)]
QuerySpace = Annotated[str, Depends(_space_in_query)]
Id = Annotated[int, Path(ge=0, le=MAX_ID)]


def _period(service: TheService, space: PathSpace, start: str | None = None, end: str | None = None) -> tuple[int, int]:
    timezone = service.live.get(space).space.timezone
    period = (read_time(start, timezone) if start else EARLIEST, read_time(end, timezone) if end else LATEST)
    if period[0] > period[1]:
        raise InvalidInputError("start is after end.")
    return period


QueryPeriod = Annotated[tuple[int, int], Depends(_period)]


def needs(role: Role) -> Any:
    """Any key may read. A route that changes something, or shows secrets, says which role it needs."""

    async def check(request: Request) -> None:
        request.scope["role"].require(role)

    return Depends(check)


async def refuse_unknown_options(request: Request) -> None:
    """Passed over, `DELETE .../sensors/co2?end=2020-01-01` would delete far more than was meant."""
    if request.method != "GET" and request.query_params:
        declared = get_flat_params(request.scope["route"].dependant)
        known = {field.alias for field in declared if not isinstance(field.field_info, params.Path)}
        if unknown := [name for name in request.query_params if name not in known]:
            raise InvalidInputError(f"{unknown[0]}: {UNKNOWN_NAME}.")


def query_parameters(request: Request) -> dict[str, str]:
    return dict(parse_qsl(request.scope["query_string"].decode(errors="replace"), keep_blank_values=True))


def json_response(content: object) -> Response:
    return Response(orjson.dumps(content), media_type="application/json")
