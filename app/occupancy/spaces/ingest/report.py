"""What became of an upload."""

from pydantic import Field

from occupancy.formats import Upload
from occupancy.readings import Series
from occupancy.sensors.classify import sensor_kind
from occupancy.sensors.kinds import Kind
from occupancy.spaces.fields import Timestamp, View
from occupancy.store.readings import Added
from occupancy.store.sensors import Sensor

# Device classes of columns that are stored but are never features.
LABEL, PREDICTION = "label", "prediction"


class UploadedSensor(View):
    name: str
    kind: str
    unit: str | None
    first: Timestamp | None
    last: Timestamp | None
    readings: int


class Skipped(View):
    reason: str
    count: int
    example: str | None


class UploadReport(View):
    at: Timestamp
    format: str
    rows: int = Field(description="Rows in the upload. A row of a wide table holds several readings.")
    stored: int = Field(description="New readings, or new rows where they have no times.")
    repeated: int = Field(description="Those that were already stored.")
    changed: int = Field(description="Those that replaced another value at the same time.")
    labels: int
    skipped: list[Skipped]
    notes: list[str]
    sensors: list[UploadedSensor]


def kind_of(sensor: Sensor, series: Series) -> str:
    if sensor.device_class in (LABEL, PREDICTION):
        return sensor.device_class
    described = Series(series.times, series.values, sensor.units, sensor.device_class)
    return Kind(sensor.kind) if sensor.kind else sensor_kind(sensor.name, described)


def report_upload(
    at: int, upload: Upload, sensors: dict[str, Sensor], added: dict[str, Added], new_vectors: int
) -> UploadReport:
    given = sum(len(series) for series in upload.readings.values()) + len(upload.vectors or ())
    stored = sum(count.new for count in added.values()) + new_vectors
    changed = sum(count.changed for count in added.values())
    return UploadReport(
        at=at,
        format=upload.format,
        rows=upload.rows,
        stored=stored,
        repeated=given - stored - changed,
        changed=changed,
        labels=len(upload.labels),
        skipped=[Skipped.model_validate(skip) for skip in upload.skipped],
        notes=upload.notes,
        sensors=[_describe(sensors[name], upload) for name in added],
    )


def _describe(sensor: Sensor, upload: Upload) -> UploadedSensor:
    series = upload.readings.get(sensor.name) or Series.of((), ())
    return UploadedSensor(
        name=sensor.name,
        kind=kind_of(sensor, series),
        unit=sensor.unit,
        first=int(series.times[0]) if len(series) else None,
        last=int(series.times[-1]) if len(series) else None,
        readings=len(series) or len(upload.vectors or ()),
    )
