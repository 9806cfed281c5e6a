"""What became of an upload."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from pydantic import Field

from occupancy.formats import Upload
from occupancy.preparation.columns import LABEL, PREDICTION
from occupancy.readings import DAY, Readings, Series
from occupancy.sensors.classify import may_be_truth, names_truth
from occupancy.sensors.kinds import Kind
from occupancy.sensors.verdicts import SpaceSensors, Verdict, judge_sensors
from occupancy.spaces.fields import Timestamp, View
from occupancy.store.readings import Added
from occupancy.store.sensors import Sensor
from occupancy.store.spaces import Space

_MOST_JUDGED = 2_000_000  # readings, since judging holds several copies of them all
_NOTHING = Series.of((), ())


class UploadedSensor(View):
    name: str
    kind: str
    unit: str | None
    first: Timestamp | None
    last: Timestamp | None
    readings: int
    left_out: str | None = Field(None, description="Why it is not used, if it is not.")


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
    id: int | None = Field(None, description="Of the upload, for undoing it. Null in a dry run.")
    timezone: str | None = Field(None, description="The zone in which times without an offset were read, if any were.")
    first: Timestamp | None = None
    last: Timestamp | None = None
    overlapping: int = Field(0, description="New readings that fall among stored ones of the same sensor.")
    replaced_share: float = Field(0, description="The share of the stored readings that got another value.")


def judge_stored(
    sensors: dict[str, Sensor], readings: Readings, space: Space | None = None, rooms: Collection[str] = ()
) -> dict[str, Verdict]:
    """As a training does: together, but for those that are excluded. Columns of truth or answers have no verdict."""
    described = {
        name: replace(readings.get(name, _NOTHING), units=sensor.units, device_class=sensor.device_class)
        for name, sensor in sensors.items()
        if sensor.device_class not in (LABEL, PREDICTION)
    }
    kinds = {name: Kind(sensor.kind) for name, sensor in sensors.items() if sensor.kind}
    name, timezone = (space.name, space.timezone or "UTC") if space else ("", "UTC")
    verdicts: dict[str, Verdict] = {}
    for excluded in (False, True):
        group = {n: series for n, series in described.items() if sensors[n].excluded == excluded}
        verdicts |= judge_sensors(SpaceSensors(name, group, kinds), timezone, rooms)
    return verdicts


def judge_upload(
    upload: Upload, sensors: dict[str, Sensor], space: Space, rooms: Collection[str]
) -> dict[str, Verdict]:
    """The sensors of which it holds enough to judge by: a day, or all that there is. Of a long one, the end."""
    share = _MOST_JUDGED // max(len(upload.readings), 1)
    telling = {
        name: series.take(slice(-share, None))
        for name, series in upload.readings.items()
        if len(series) and (series.times[-1] - series.times[0] >= DAY or len(series) >= sensors[name].readings)
    }
    return judge_stored({name: sensors[name] for name in telling}, telling, space, rooms)


def verdict_of(sensor: Sensor, series: Series = _NOTHING) -> Verdict | None:
    """Without a look at the other sensors."""
    if not len(series):
        return _unseen(replace(sensor, readings=0, first_at=None, last_at=None))
    return judge_stored({sensor.name: sensor}, {sensor.name: series}).get(sensor.name)


def kind_of(sensor: Sensor, series: Series) -> str:
    return kind_shown(sensor, verdict_of(sensor, series))


def kind_shown(sensor: Sensor, verdict: Verdict | None) -> str:
    return verdict.kind if verdict else str(sensor.device_class)


def report_upload(
    at: int,
    upload: Upload,
    sensors: dict[str, Sensor],
    added: dict[str, Added],
    new_vectors: int,
    verdicts: dict[str, Verdict] | None = None,
) -> UploadReport:
    """A sensor without a verdict is described by its name, unit and class."""
    verdicts = verdicts or {}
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
        sensors=[_describe(sensors[name], upload, verdicts.get(name)) for name in added],
    )


def notes_on_truth(upload: Upload, sensors: dict[str, Sensor], names: Collection[str]) -> list[str]:
    """For the columns among `names` that look like labels, and were not declared as such."""
    notes = []
    for name in names:
        if sensors[name].device_class or sensors[name].kind:
            continue
        if names_truth(name):
            notes.append(
                f"If the column {name!r} is the truth, send it with label={name} to teach from it. "
                "It is not used as a sensor."
            )
        elif may_be_truth(name, in_table=upload.format in ("csv", "xlsx")):
            notes.append(f"The column {name!r} is used as a sensor. If it is the truth, send it with label={name}.")
    return notes


@lru_cache(maxsize=4096)
def _unseen(sensor: Sensor) -> Verdict | None:
    return judge_stored({sensor.name: sensor}, {}).get(sensor.name)


def _describe(sensor: Sensor, upload: Upload, verdict: Verdict | None) -> UploadedSensor:
    series, verdict = upload.readings.get(sensor.name, _NOTHING), verdict or verdict_of(sensor)
    return UploadedSensor(
        name=sensor.name,
        kind=kind_shown(sensor, verdict),
        unit=sensor.unit,
        first=int(series.times[0]) if len(series) else None,
        last=int(series.times[-1]) if len(series) else None,
        readings=len(series) or len(upload.vectors or ()),
        left_out=verdict.reason if verdict else None,
    )
