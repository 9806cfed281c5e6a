"""Every error as an RFC 9457 problem document."""

import errno
import logging
from http import HTTPStatus
from typing import Any

import orjson
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Scope

from occupancy import errors

MEDIA_TYPE = "application/problem+json"
EXPECTED = (errors.OccupancyError, HTTPException, RequestValidationError, ClientDisconnect)
_INVALID = (RequestValidationError, ValidationError)
_MOST_CAUSES = 5

UNKNOWN_NAME = "there is no such option or field here (/docs lists them)"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "30"}, 503: {"Retry-After": "5"}}

log = logging.getLogger(__name__)


class FieldProblem(BaseModel):
    field: str = Field(description="A parameter's name, or a path in the body such as `labels.0.start`.")
    message: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(description="The cause, and what to do about it.")
    option: str | None = Field(None, description="The option that would settle it, if there is one.")
    choices: list[str] | None = Field(None, description="The values of that option that fit.")
    errors: list[FieldProblem] | None = Field(None, description="The fields that are wrong, if they can be named.")


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for status, description in (("4XX", "Refused; nothing was stored"), (503, "The database is down"))
}


def problem(error: Exception) -> Response:
    headers = None
    if isinstance(error, errors.OccupancyError):
        status, detail = next(code for kind, code in errors.HTTP_STATUS.items() if isinstance(error, kind)), str(error)
    elif isinstance(error, HTTPException):
        status, detail, headers = error.status_code, _explained(error), error.headers
    elif isinstance(error, RequestValidationError):
        status, detail = 422, describe_invalid(error)
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):  # in a scratch file
        status, detail = 503, "The disk is full, and nothing was stored. Free some room on it, then try again."
    elif isinstance(error, ClientDisconnect):
        status, detail = 400, "The connection closed before the whole body had arrived."
    else:
        status, detail = 500, "The service hit a fault of its own. Its log has the details."
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=_printable(detail))
    if isinstance(error, errors.InvalidInputError) and error.option:
        body.option, body.choices = error.option, list(error.choices)
    # A route that checks its own parameters raises an error of ours from pydantic's.
    if isinstance(invalid := error.__cause__ if isinstance(error, errors.InvalidInputError) else error, _INVALID):
        body.errors = _field_problems(invalid)
    content = orjson.dumps(body.model_dump(exclude_none=True))
    return Response(content, status, headers or _HEADERS.get(status), MEDIA_TYPE)


def logged_problem(scope: Scope, error: Exception) -> Response:
    """For an error that goes no further, and so would not reach the server's own log."""
    if not isinstance(error, EXPECTED):
        log.error("%s %s failed", scope["method"], scope["path"], exc_info=error)
    return problem(error)


def _explained(error: HTTPException) -> str:
    """The router's own refusals only repeat their status."""
    if error.detail != HTTPStatus(error.status_code).phrase:
        return error.detail
    if allowed := (error.headers or {}).get("Allow"):
        return f"This path does not take that method. Try {allowed}; /docs lists the routes."
    return "There is no such path. /docs lists the routes." if error.status_code == 404 else error.detail


def describe_invalid(error: RequestValidationError | ValidationError) -> str:
    def place(location: tuple[int | str, ...]) -> str:
        return " ".join(f"item {part + 1}" if isinstance(part, int) else part for part in location)

    causes = [f"{place(cause['loc']) or 'body'}: {_message(cause)}" for cause in error.errors()[:_MOST_CAUSES]]
    return "; ".join(causes) + "."


def _field_problems(error: RequestValidationError | ValidationError) -> list[FieldProblem] | None:
    skipped = int(isinstance(error, RequestValidationError))  # FastAPI starts each path with `body` or `query`
    named = [(".".join(map(str, cause["loc"][skipped:])), cause) for cause in error.errors()[:_MOST_CAUSES]]
    return [
        FieldProblem(field=_printable(field), message=_printable(f"{_message(cause)}."))
        for field, cause in named
        if field and cause["type"] != "json_invalid"
    ] or None


def _message(cause: Any) -> str:
    return (
        UNKNOWN_NAME if cause["type"] == "extra_forbidden" else cause["msg"].removeprefix("Value error, ").rstrip(".")
    )


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
