"""Teach a space."""

from typing import Annotated, Self

import orjson
from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, Id, PathSpace, QuerySpace, TheService, needs
from occupancy.api.problems import describe_invalid
from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import read_time
from occupancy.readings import Labels, now
from occupancy.readings.labels import DATE_ALONE
from occupancy.spaces import teaching
from occupancy.spaces.fields import Timestamp, View, timezone_name
from occupancy.spaces.service import Service
from occupancy.spaces.teaching import LabelView

MAX_LABELS_A_REQUEST = 10_000

router = APIRouter(tags=["Teaching"])


class NewLabel(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    at: str | None = Field(None, description="The default is now.", examples=["2027-01-02T18:05:00Z"])
    start: str | None = Field(None, description="With `end`, in place of `at`.")
    end: str | None = None
    occupied: bool | None = Field(None, description="May be left out where there is a count.", examples=[True])
    count: float | None = Field(None, ge=0, le=100_000, examples=[2])

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.start is None) != (self.end is None) or (self.start is not None and self.at is not None):
            raise ValueError("give either at, or both start and end")
        if date := next((text for text in (self.at, self.end) if text and DATE_ALONE.fullmatch(text.strip())), None):
            raise ValueError(f"{date} could mean that day or only its first moment; add a time of day")
        if self.occupied is None and self.count is None:
            raise ValueError("give occupied, a count, or both")
        if self.occupied is not None and self.count is not None and self.occupied != (self.count > 0):
            raise ValueError("occupied and count contradict each other")
        return self

    def period(self, timezone: str | None) -> tuple[int, int]:
        if self.start is None or self.end is None:
            at = now() if self.at is None else read_time(self.at, timezone)
            return at, at
        start, end = read_time(self.start, timezone), read_time(self.end, timezone)
        if start > end:
            raise InvalidInputError(f"A label starts at {self.start}, after its end.")
        return start, end


class StoredLabels(View):
    labels: list[LabelView]


class Question(View):
    at: Timestamp


class Questions(View):
    questions: list[Question]


_LABELS = TypeAdapter(Annotated[list[NewLabel], Field(min_length=1)])
_BODY = {"content": {"application/json": {"schema": {"type": "array", "items": NewLabel.model_json_schema()}}}}


@router.post("/labels", dependencies=[needs(Role.HUB)], openapi_extra={"requestBody": _BODY})
async def add_labels(
    service: TheService,
    space: QuerySpace,
    request: Request,
    timezone: Annotated[str | None, Query(description="For times without an offset, if not the space's.")] = None,
) -> StoredLabels:
    """Say what was true. Labels teach at the next training; an empty `POST /fit` starts one now."""
    return await run_in_threadpool(_add_labels, service, space, await request.body(), timezone)


@router.get(SPACE_PATH + "/labels")
def list_labels(service: TheService, space: PathSpace) -> StoredLabels:
    return StoredLabels(labels=teaching.list_labels(service, space))


@router.delete(SPACE_PATH + "/labels/{label_id}", status_code=204, dependencies=[needs(Role.HUB)])
def delete_label(service: TheService, space: PathSpace, label_id: Id) -> None:
    teaching.delete_label(service, space, label_id)


@router.get(SPACE_PATH + "/questions")
def questions(service: TheService, space: PathSpace, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> Questions:
    """The stored moments whose answers would teach the model most."""
    return Questions(questions=[Question(at=at) for at in teaching.questions(service, space, limit)])


def _add_labels(service: Service, space: str, body: bytes, timezone: str | None) -> StoredLabels:
    """The body is read here, whatever its declared type, because hubs send JSON as octet-stream."""
    try:
        given = orjson.loads(body.decode("utf-8-sig"))
        listed = given.get("labels", [given]) if isinstance(given, dict) else given
        if isinstance(listed, list) and len(listed) > MAX_LABELS_A_REQUEST:
            raise TooLargeError(
                f"A request can have {MAX_LABELS_A_REQUEST:,} labels. Send them in pieces, or as CSV to POST /fit."
            )
        stated = _LABELS.validate_python(listed)
    except ValidationError as error:
        raise InvalidInputError(describe_invalid(error)) from error
    except ValueError as error:
        raise InvalidInputError(f"The labels are not JSON ({error}). A CSV of labels goes to POST /fit.") from error
    timezone = timezone_name(timezone) if timezone else service.live.refresh(space).space.timezone
    starts, ends = zip(*(label.period(timezone) for label in stated), strict=True)
    occupied = [bool(label.occupied or label.count) for label in stated]
    counts = [float("nan") if label.count is None else label.count for label in stated]
    return StoredLabels(labels=teaching.add_labels(service, space, Labels.of(starts, ends, occupied, counts)))
