"""What recent uploads did to stored readings, kept so that it can be undone. The space must be locked."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select

from occupancy.readings import Series, Times
from occupancy.readings.series import UnitSpans, merge_units
from occupancy.store.chunks import merge_into_chunks, read_chunks
from occupancy.store.packing import pack_readings, unpack_readings
from occupancy.store.sensors import Sensor, update_sensor
from occupancy.store.tables import chunks, sensors, upload_parts, uploads

MAX_UPLOADS = 10


@dataclass(frozen=True, slots=True)
class StoredUpload:
    """before: what it changed apart from readings."""

    id: int
    space_id: int
    at: int
    report: dict[str, Any]
    before: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Part:
    """What an upload did to one sensor, from `first_at` to `last_at`.

    before: the sensor's class, units and number of readings, or None if the upload made it.
    added: the times that were new. replaced: the readings that it overwrote. Both are packed.
    """

    first_at: int | None
    last_at: int | None
    before: dict[str, Any] | None
    added: bytes | None
    replaced: bytes | None

    @classmethod
    def of(cls, sensor: Sensor | None, stored: Series, new: Series) -> "Part":
        before = {key: getattr(sensor, key) for key in ("device_class", "units", "readings")} if sensor else None
        if not len(new):
            return cls(None, None, before, None, None)
        added = new.times[~np.isin(new.times, stored.times, assume_unique=True)]
        shared = stored.take(np.isin(stored.times, new.times, assume_unique=True))
        return cls(
            new.times.item(0),
            new.times.item(-1),
            before,
            pack_readings(added, np.zeros(len(added))) if len(added) else None,
            pack_readings(shared.times, shared.values) if len(shared) else None,
        )


_WITHOUT_VECTORS = select(*(column for column in uploads.c if column.name != "vectors"))


def list_uploads(connection: Connection, space_id: int) -> list[StoredUpload]:
    """Newest first."""
    query = _WITHOUT_VECTORS.where(uploads.c.space_id == space_id).order_by(uploads.c.id.desc())
    return [StoredUpload(*row) for row in connection.execute(query)]


def add_upload(connection: Connection, space_id: int, parts: dict[int, Part], **columns: object) -> int:
    """parts: by sensor id."""
    new = insert(uploads).values(space_id=space_id, **columns).returning(uploads.c.id)
    upload_id: int = connection.execute(new).scalar_one()
    for sensor_id, part in parts.items():
        connection.execute(insert(upload_parts), asdict(part) | {"upload_id": upload_id, "sensor_id": sensor_id})
    for old in list_uploads(connection, space_id)[MAX_UPLOADS:]:
        delete_upload(connection, old.id)
    return upload_id


def delete_upload(connection: Connection, upload_id: int) -> None:
    connection.execute(delete(uploads).where(uploads.c.id == upload_id))


def delete_old_uploads(connection: Connection, space_id: int, cutoff: int) -> None:
    connection.execute(delete(uploads).where(uploads.c.space_id == space_id, uploads.c.at < cutoff))


def vectors_before(connection: Connection, upload_id: int) -> bytes | None:
    data: bytes | None = connection.scalar(select(uploads.c.vectors).where(uploads.c.id == upload_id))
    return data


def touched_sensors(connection: Connection, upload_id: int) -> dict[int, int]:
    """The id of each one's space, by its own."""
    query = select(sensors.c.id, sensors.c.space_id).join(upload_parts).where(upload_parts.c.upload_id == upload_id)
    return dict(connection.execute(query).all())


def last_overlapping_upload(connection: Connection, upload_id: int) -> int | None:
    """The newest later one that has readings of the same sensor in the same period."""
    ours, later = upload_parts.alias(), upload_parts.alias()
    overlap = (
        (later.c.sensor_id == ours.c.sensor_id)
        & (later.c.first_at <= ours.c.last_at)
        & (later.c.last_at >= ours.c.first_at)
    )
    newest = select(func.max(later.c.upload_id)).select_from(ours.join(later, overlap))
    found: int | None = connection.scalar(newest.where(ours.c.upload_id == upload_id, later.c.upload_id > upload_id))
    return found


def undo_part(connection: Connection, upload_id: int, sensor: Sensor) -> tuple[int, int, bool]:
    """The journal must have been folded into the chunks.

    Returns how many readings went, how many got their old value back, and whether the sensor is of no more use.
    """
    one = (upload_parts.c.upload_id == upload_id) & (upload_parts.c.sensor_id == sensor.id)
    part = Part(*connection.execute(select(upload_parts).where(one)).one()[2:])
    if part.before:
        update_sensor(connection, sensor.id, device_class=part.before["device_class"])
    if part.first_at is None or part.last_at is None:
        return 0, 0, not part.before and not sensor.readings
    removed = _remove(connection, sensor.id, unpack_readings(part.added)[0]) if part.added else 0
    back, restored = (0, 0)
    if part.replaced:
        back, restored = merge_into_chunks(connection, sensor.id, Series(*unpack_readings(part.replaced)))
    readings = sensor.readings - removed + back
    first, last = _extent(connection, sensor.id)
    units = sensor.units
    if part.before:
        earlier = tuple((start, unit) for start, unit in part.before["units"])
        untouched_since = readings == part.before["readings"]
        units = earlier if untouched_since else _spliced(units, earlier, part.first_at, part.last_at)
    update_sensor(connection, sensor.id, readings=readings, first_at=first, last_at=last, units=units)
    return removed, restored, not part.before and not readings


def _remove(connection: Connection, sensor_id: int, times: Times) -> int:
    stored = read_chunks(connection, sensor_id, times.item(0), times.item(-1))
    if not len(stored):
        return 0
    covering = chunks.c.first_at.between(stored.times.item(0), stored.times.item(-1))
    connection.execute(delete(chunks).where(chunks.c.sensor_id == sensor_id, covering))
    if len(kept := stored.take(~np.isin(stored.times, times, assume_unique=True))):
        merge_into_chunks(connection, sensor_id, kept)
    return len(stored) - len(kept)


def _extent(connection: Connection, sensor_id: int) -> tuple[int | None, int | None]:
    edges = select(func.min(chunks.c.first_at), func.max(chunks.c.first_at)).where(chunks.c.sensor_id == sensor_id)
    first, last_chunk = connection.execute(edges).one()
    return first, None if first is None else read_chunks(connection, sensor_id, last_chunk, last_chunk).times.item(-1)


def _spliced(present: UnitSpans, earlier: UnitSpans, first: int, last: int) -> UnitSpans:
    """The earlier units from `first` to `last`, and the present ones around that."""
    if not present or not earlier:
        return present
    outside = [span for span in present if not first <= span[0] <= last]
    inside = [span for span in earlier if first < span[0] <= last]
    return merge_units(((first, _unit_at(earlier, first)), *inside, (last + 1, _unit_at(present, last + 1)), *outside))


def _unit_at(units: UnitSpans, at: int) -> str:
    return next((unit for start, unit in reversed(units) if start <= at), units[0][1])
