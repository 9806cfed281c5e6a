"""Teach a space."""

from typing import Annotated, Self

import orjson
from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, Id, PathSpace, QueryPeriod, QuerySpace, TheService, needs
from occupancy.api.problems import describe_invalid
from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import read_time
from occupancy.readings import Labels, now
from occupancy.readings.labels import DATE_ALONE
from occupancy.readings.names import timezone_name
from occupancy.spaces import label_views, teaching
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.label_views import AllLabels, LabelView
from occupancy.spaces.service import Service
from occupancy.spaces.teaching import Removal
from occupancy.store.rounds import MAX_QUESTIONS

MAX_LABELS_A_REQUEST = 10_000

router = APIRouter(tags=["Teaching"])


class Statement(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    occupied: bool | None = Field(None, description="May be left out where there is a count.", examples=[True])
    count: float | None = Field(None, ge=0, le=100_000, examples=[2])

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.says_nothing and not self.may_say_nothing():
            raise ValueError("give occupied, a count, or both")
        if self.occupied is not None and self.count is not None and self.occupied != (self.count > 0):
            raise ValueError("occupied and count contradict each other")
        return self

    @property
    def says_nothing(self) -> bool:
        return self.occupied is None and self.count is None

    @property
    def is_occupied(self) -> bool:
        return bool(self.occupied or self.count)

    def may_say_nothing(self) -> bool:
        return False


class NewLabel(Statement):
    at: str | None = Field(None, description="The default is now.", examples=["2027-01-02T18:05:00Z"])
    start: str | None = Field(None, description="With `end`, in place of `at`.")
    end: str | None = None

    @model_validator(mode="after")
    def _names_one_period(self) -> Self:
        if (self.start is None) != (self.end is None) or (self.start is not None and self.at is not None):
            raise ValueError("give either at, or both start and end")
        if date := next((text for text in (self.at, self.end) if text and DATE_ALONE.fullmatch(text.strip())), None):
            raise ValueError(f"{date} could mean that day or only its first moment; add a time of day")
        return self

    def period(self, timezone: str | None) -> tuple[int, int]:
        if self.start is None or self.end is None:
            at = now() if self.at is None else read_time(self.at, timezone)
            return at, at
        start, end = read_time(self.start, timezone), read_time(self.end, timezone)
        if start > end:
            raise InvalidInputError(f"A label starts at {self.start}, after its end.")
        return start, end


class NewRemoval(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    start: str | None = Field(None, description="With `end`, the period to cut out of all labels.")
    end: str | None = None
    ids: set[int] | None = Field(
        None, description="In place of a period, whole labels.", max_length=teaching.MAX_LABELS
    )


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
def list_labels(service: TheService, space: PathSpace, period: QueryPeriod) -> AllLabels:
    """Oldest statement first. Where two disagree, the later one holds."""
    return label_views.list_labels(service, space, *period)


@router.post(SPACE_PATH + "/label-removals", status_code=201, dependencies=[needs(Role.HUB)])
def remove_labels(service: TheService, space: PathSpace, removal: NewRemoval) -> Removal:
    """Remove labels, or cut a period out of them, in a way that can be undone."""
    if removal.ids is not None and removal.start is None and removal.end is None:
        return teaching.remove_labels(service, space, removal.ids)
    if removal.ids is not None or removal.start is None or removal.end is None:
        raise InvalidInputError("Give either ids, or both start and end.")
    timezone = service.live.get(space).space.timezone
    return teaching.cut_labels(service, space, read_time(removal.start, timezone), read_time(removal.end, timezone))


@router.delete(SPACE_PATH + "/label-removals/{removal}", status_code=204, dependencies=[needs(Role.HUB)])
def restore_labels(service: TheService, space: PathSpace, removal: Id) -> None:
    """Put the labels back exactly as they were. The last 100 removals are kept."""
    teaching.restore_labels(service, space, removal)


@router.delete(SPACE_PATH + "/labels/{label_id}", status_code=204, dependencies=[needs(Role.HUB)])
def delete_label(service: TheService, space: PathSpace, label_id: Id) -> None:
    teaching.delete_label(service, space, label_id)


@router.get(SPACE_PATH + "/questions")
def questions(
    service: TheService, space: PathSpace, limit: Annotated[int, Query(ge=1, le=MAX_QUESTIONS)] = 20
) -> Questions:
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
    occupied = [label.is_occupied for label in stated]
    counts = [float("nan") if label.count is None else label.count for label in stated]
    return StoredLabels(labels=teaching.add_labels(service, space, Labels.of(starts, ends, occupied, counts)))
