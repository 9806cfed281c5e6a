"""The file that carries a space and those below it: a zip archive of JSON and of plain little-endian numbers.

space.json          the Manifest
readings/S/P        piece P of sensor S: n int64 steps between times, then n float64 values
vectors             the rows without times, as float64, row after row
models/N.json       the model of version N
records.json        the overrides, real answers and rounds of questions, since format 2
rooms/R/            the readings, vectors, models, records and rooms of its child R, in the same way
"""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from occupancy.formats import MAX_SENSORS
from occupancy.model import TOP
from occupancy.model.controls import Preference, SensorRole
from occupancy.preparation.rooms import MAX_HOME_SPACES
from occupancy.readings import sensor_name
from occupancy.readings.names import MAX_NAME_LENGTH, timezone_name
from occupancy.sensors.kinds import Kind
from occupancy.spaces.editing import MAX_HOLD_SECONDS, MAX_RETENTION_DAYS, Note
from occupancy.spaces.ingest.report import UploadReport
from occupancy.spaces.jobs import FlagView
from occupancy.spaces.training.basis import Basis
from occupancy.spaces.training.contradictions import Contradiction
from occupancy.store.labels import Source

FORMAT, FORMAT_VERSION = "occupancy-space", 2
MANIFEST, VECTORS, RECORDS = "space.json", "vectors", "records.json"
PIECE_READINGS = 2**18
MAX_UNPACKED_BYTES = 4 * 2**30
EARLIEST_TIME, LATEST_TIME = -(10**13), 10**14  # the years 1653 and 5138


def piece_entry(sensor: int, piece: int) -> str:
    return f"readings/{sensor}/{piece}"


def model_entry(number: int) -> str:
    return f"models/{number}.json"


def room_folder(room: int) -> str:
    return f"rooms/{room}/"


Time = Annotated[int, Field(ge=EARLIEST_TIME, le=LATEST_TIME)]
Count = Annotated[int, Field(ge=0, lt=2**31 - 2**20)]
Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
Name = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_LENGTH), AfterValidator(sensor_name)]


class _Record(BaseModel, from_attributes=True, allow_inf_nan=False):
    pass


class SpaceRecord(_Record):
    timezone: Annotated[str, AfterValidator(timezone_name)] | None
    features: Literal["activity", "raw"]
    max_components: int = Field(ge=1, le=64)
    seed: int = Field(ge=0, lt=2**32)
    retention_days: int | None = Field(ge=1, le=MAX_RETENTION_DAYS)
    renames: dict[Name, Name]
    last_upload: UploadReport | None
    active_version: Count | None
    pinned: bool
    last_version: Count
    rejected_version: Count | None = None
    min_hold_seconds: int | None = Field(None, ge=0, le=MAX_HOLD_SECONDS)
    max_hold_seconds: int | None = Field(None, ge=0, le=MAX_HOLD_SECONDS)
    preference: Preference = Preference.BALANCED


class SensorRecord(_Record):
    name: Name
    device_class: Text | None
    units: list[tuple[Time, Text]] = Field(fail_fast=True)
    kind: Kind | None
    excluded: bool
    role: SensorRole | None = None
    readings: Count


class VectorsRecord(_Record):
    names: list[Name] = Field(min_length=1, max_length=MAX_SENSORS, fail_fast=True)
    units: dict[Name, Text]
    rows: Count


class _Period(_Record):
    start_at: Time
    end_at: Time

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.start_at > self.end_at:
            raise ValueError("a period ends before it starts")
        return self


class LabelRecord(_Period):
    occupied: bool
    people: float | None = Field(ge=0)
    created_at: Time
    source: Source = "stated"
    round: Count | None = None


class ExclusionRecord(_Period):
    note: Note | None


class _SpaceSummary(_Record, extra="allow"):
    sensors: dict[str, Kind]
    states: Count
    flags: list[FlagView] = Field(fail_fast=True)
    labels: Count
    days_in_use: Count | None = None


class RoomSummary(_SpaceSummary):
    parent: str
    units: dict[str, str]
    had_sensors: bool


class Summary(_SpaceSummary):
    warnings: list[Contradiction] = Field([], fail_fast=True)
    window: tuple[Time, Time] | None
    basis: Basis
    rooms: dict[str, RoomSummary] = {}

    @model_validator(mode="after")
    def _has_parents_first(self) -> Self:
        places = {room: place for place, room in enumerate((TOP, *self.rooms))}
        if any(places.get(about.parent, len(places)) >= places[room] for room, about in self.rooms.items()):
            raise ValueError("a room's parent is missing")
        if TOP in self.rooms:
            raise ValueError("a room has no name")
        return self


class VersionRecord(_Record):
    number: Count
    created_at: Time
    trigger: Text
    promoted: bool
    verdict: Text
    settings: dict[str, Any]
    summary: Summary
    units: dict[str, str]
    chosen: bool
    rejected: bool = False


class Manifest(_Record):
    """name: the space's own. An import gives the top space a name, and its rooms keep theirs.

    labels, exclusions: lists of LabelRecord and ExclusionRecord in the file. They stay JSON until each is needed.
    """

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    name: str
    space: SpaceRecord
    hold: Basis | None = Field(None, exclude=True)  # in format 1, set after the user went back to a version
    sensors: list[SensorRecord] = Field(max_length=MAX_SENSORS, fail_fast=True)
    vectors: VectorsRecord | None
    labels: Any
    exclusions: Any
    versions: list[VersionRecord] = Field(max_length=10_000, fail_fast=True)
    rooms: list["Manifest"] = Field([], max_length=MAX_HOME_SPACES, fail_fast=True)

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        names, numbers = {sensor.name for sensor in self.sensors}, {version.number for version in self.versions}
        if len(names) < len(self.sensors) or len(numbers) < len(self.versions):
            raise ValueError("a sensor or a version is listed twice")
        if not names >= {*self.space.renames.values(), *(self.vectors.names if self.vectors else ())}:
            raise ValueError("it refers to a sensor that it does not list")
        if (numbers or self.space.active_version is not None) and self.space.active_version not in numbers:
            raise ValueError("its active version is not among its versions")
        if not all(0 < number <= self.space.last_version for number in numbers):
            raise ValueError("a version's number is out of range")
        if self.hold and not self.space.pinned:
            later = [v.number for v in self.versions if v.promoted and v.number > (self.space.active_version or 0)]
            self.space.rejected_version = max(later, default=None)
        return self
