"""What the library answers with. The fields are those of the HTTP API, and times are datetimes in UTC."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


@dataclass(frozen=True)
class Push:
    """One sensor's part in an answer. It is above zero for occupied, and below for empty."""

    sensor: str
    push: float
    text: str


@dataclass(frozen=True)
class Prediction:
    """Where there is no answer, `occupied` is None and `reason` says why."""

    space: str
    at: datetime | None
    occupied: bool | None
    settled: bool | None
    asleep: bool | None
    probability: float | None
    level: Literal["empty", "low", "medium", "high"] | None
    count: float | None
    cluster: int | None
    cluster_probability: float | None
    missing: list[str]
    reason: str | None
    flags: list[str]
    summary: str | None = None
    explanation: list[Push] = field(default_factory=list)
    model_version: int | None = None
    ignored: list[str] = field(default_factory=list)
    rooms: list["Prediction"] = field(default_factory=list)


@dataclass(frozen=True)
class Chance:
    at: datetime
    probability: float | None


@dataclass(frozen=True)
class Forecast:
    space: str
    at: datetime
    next_occupied: datetime | None
    next_empty: datetime | None
    forecast: list[Chance]
    model_version: int | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Flag:
    """A reason to doubt a model."""

    code: str
    message: str


@dataclass(frozen=True)
class Skipped:
    reason: str
    count: int
    example: str | None


@dataclass(frozen=True)
class UploadReport:
    id: int | None
    format: str
    rows: int
    stored: int
    repeated: int
    changed: int
    labels: int
    skipped: list[Skipped]
    notes: list[str]


@dataclass(frozen=True)
class Recorded(Prediction):
    """The present answer, and what became of the readings that were sent."""

    upload: UploadReport = field(kw_only=True)


@dataclass(frozen=True)
class Job:
    id: str
    space: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    model_version: int | None
    promoted: bool | None
    verdict: str | None
    flags: list[Flag]
    error: str | None
    created_at: datetime
    finished_at: datetime | None
    upload: UploadReport | None = None


@dataclass(frozen=True)
class Label:
    id: int
    start: datetime
    end: datetime
    occupied: bool
    count: float | None


@dataclass(frozen=True)
class Override:
    occupied: bool
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Sensor:
    name: str
    kind: str
    unit: str | None
    excluded: bool
    readings: int
    first: datetime | None
    last: datetime | None
    health: str
    left_out: str | None


@dataclass(frozen=True)
class Space:
    name: str
    parent: str | None
    children: list[str]
    timezone: str | None
    readings: int
    sensors: list[Sensor]
    active_version: int | None
    pinned: bool
    min_hold_seconds: int | None
    max_hold_seconds: int | None
    preference: str
    override: Override | None


@dataclass(frozen=True)
class Version:
    version: int
    active: bool
    pinned: bool
    created_at: datetime
    verdict: str
    sensors: dict[str, str]
    flags: list[Flag]


def parse(kind: type[T], answer: object) -> T:
    """Fields that a later service has added are passed over."""
    result: T = _adapter(kind).validate_python(answer)  # type: ignore[arg-type]
    return result


@cache
def _adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # the command line parses nothing, and is spared its time to load

    return TypeAdapter(kind)
