"""Add history to a space, and queue its training in the same transaction."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

from sqlalchemy import Connection

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import MAX_SENSORS, ReadOptions, Upload, read_upload
from occupancy.readings import Series, now, sensor_name
from occupancy.readings.times import MAX_TIME_AHEAD
from occupancy.spaces.ingest.report import LABEL, UploadReport, judge_upload, notes_on_truth, report_upload
from occupancy.spaces.ingest.rooms import store_by_room
from occupancy.spaces.jobs import JobView, queue_training
from occupancy.spaces.layout import configure, lock_placed
from occupancy.spaces.sensors import joined
from occupancy.spaces.service import Service
from occupancy.spaces.teaching import store_sheet
from occupancy.store.homes import load_home
from occupancy.store.readings import add_readings
from occupancy.store.sensors import load_sensors, update_sensor
from occupancy.store.spaces import Space, find_space
from occupancy.store.vectors import add_vectors


@dataclass(frozen=True, slots=True)
class FitOptions:
    """The space remembers each one that is given."""

    timezone: str | None = None
    features: Literal["activity", "raw"] | None = None
    max_components: int | None = None
    seed: int | None = None
    label: str | None = None
    parent: str | None = None


class FitJob(JobView):
    upload: UploadReport | None = None


def read_history(service: Service, name: str, body: bytes, options: ReadOptions, parent: str | None = None) -> Upload:
    """Parse an upload, with the home's time zone unless another is given."""
    with service.database.read() as connection:
        spaces = [find_space(connection, known) for known in (parent, name) if known is not None]
    timezone = options.timezone or next((space.timezone for space in spaces if space and space.timezone), None)
    return read_upload(body, replace(options, timezone=timezone, by_room=True, latest=now() + MAX_TIME_AHEAD))


def fit(service: Service, name: str, upload: Upload | None, options: FitOptions) -> FitJob:
    """With no upload, retrain on what is stored."""
    create, moving = upload is not None, bool(upload and upload.rooms)
    with service.changing(name, create=create, parent=options.parent, moving=moving) as (connection, space):
        upload = upload and service.handovers.sift(name, space.renames, upload)
        report = _apply(connection, space, upload, options)
        job = queue_training(service, connection, space, "upload" if upload else "request")
    return FitJob(**asdict(job), upload=report)


def try_upload(service: Service, name: str, upload: Upload, options: FitOptions) -> UploadReport | None:
    """The report that `fit` would give. Nothing is kept."""
    with service.database.write() as connection:
        space = lock_placed(connection, name, create=True, parent=options.parent, moving=bool(upload.rooms))
        report = _apply(connection, space, upload, options)
        connection.rollback()
    return report


def store_upload(connection: Connection, space: Space, upload: Upload, label: str | None = None) -> UploadReport:
    """The space must be locked."""
    upload = under_present_names(upload, space)
    vectors = upload.vectors
    columns = {
        name: Series.of((), (), ((0, vectors.units[name]),) if name in vectors.units else ())
        for name in (vectors.names if vectors else ())
        if vectors
    }
    # A column that the user has called the truth stays so, whatever class its hub gives it.
    truths = {name for name, sensor in load_sensors(connection, space.id).items() if sensor.device_class == LABEL}
    readings = {
        n: replace(series, device_class=None) if n in truths else series for n, series in upload.readings.items()
    }
    added = add_readings(connection, space.id, columns | readings)
    new_vectors = add_vectors(connection, space.id, vectors) if vectors else 0
    if len(upload.labels):
        upload = store_sheet(connection, space, upload)
    if label is not None:
        _mark_label(connection, space, label)
    sensors = load_sensors(connection, space.id)
    if len(sensors) > MAX_SENSORS:
        raise TooLargeError(
            f"A space can have {MAX_SENSORS} sensors, and this makes {len(sensors)}. Use a space a room."
        )
    verdicts = judge_upload(upload, sensors, space, load_home(connection, space).spaces)
    report = report_upload(now(), upload, sensors, added, new_vectors, verdicts)
    report.notes += notes_on_truth(upload, sensors, added)
    return report


def under_present_names(upload: Upload, space: Space) -> Upload:
    """A hub may go on using a name that the user has changed here."""
    if not space.renames:
        return upload
    histories: dict[str, list[Series]] = {}
    for name, series in upload.readings.items():
        histories.setdefault(space.renames.get(name, name), []).append(series)
    readings = {name: joined(parts) if parts[1:] else parts[0] for name, parts in histories.items()}
    vectors = upload.vectors and replace(
        upload.vectors,
        names=tuple(space.renames.get(name, name) for name in upload.vectors.names),
        units={space.renames.get(name, name): unit for name, unit in upload.vectors.units.items()},
    )
    return replace(upload, readings=readings, vectors=vectors)


def _apply(connection: Connection, space: Space, upload: Upload | None, options: FitOptions) -> UploadReport | None:
    changes = {
        key: value for key, value in asdict(options).items() if value is not None and key not in ("label", "parent")
    }
    report = None
    if upload is not None:

        def store(room: Space, part: Upload) -> UploadReport:
            # In a file of several rooms, only some may have the column.
            has_column = not upload.rooms or (options.label and sensor_name(options.label) in part.readings)
            return store_upload(
                connection, room, part, options.label if has_column and (part.readings or part.vectors) else None
            )

        report = store_by_room(connection, space, upload, store)
        changes["last_upload"] = report.model_dump()
    elif options.label is not None:
        _mark_label(connection, space, options.label)
    if changes:
        configure(connection, space, **changes)
    return report


def _mark_label(connection: Connection, space: Space, column: str) -> None:
    sensors = load_sensors(connection, space.id)
    name = sensor_name(column)
    sensor = sensors.get(space.renames.get(name, name))
    if sensor is None:
        raise InvalidInputError(f"label={column!r} names no column. There are: {', '.join(sensors)}.")
    update_sensor(connection, sensor.id, device_class=LABEL)
