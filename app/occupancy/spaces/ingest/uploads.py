"""Add history to a space, and queue its training in the same transaction."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

from sqlalchemy import Connection

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import MAX_SENSORS, Body, ReadOptions, Skip, Upload, read_upload
from occupancy.preparation.columns import LABEL
from occupancy.readings import Series, iso_time, now, sensor_name
from occupancy.readings.times import LATEST, MAX_TIME_AHEAD
from occupancy.spaces.ingest.report import UploadReport, judge_upload, notes_on_truth, report_upload
from occupancy.spaces.ingest.rooms import store_by_room
from occupancy.spaces.ingest.undoing import SETTINGS, Receipt, undo
from occupancy.spaces.jobs import JobView, queue_training
from occupancy.spaces.layout import configure, lock_placed
from occupancy.spaces.maintenance.pruning import retention_cutoff
from occupancy.spaces.sensors import joined
from occupancy.spaces.service import Service
from occupancy.spaces.teaching import store_sheet
from occupancy.store.homes import load_home
from occupancy.store.readings import add_readings
from occupancy.store.sensors import load_sensors, newest_time, update_sensor
from occupancy.store.spaces import Space, find_space, get_space
from occupancy.store.vectors import add_vectors


@dataclass(frozen=True, slots=True)
class FitOptions:
    """The space remembers each setting that is given."""

    timezone: str | None = None
    features: Literal["activity", "raw"] | None = None
    max_components: int | None = None
    seed: int | None = None
    label: str | None = None
    parent: str | None = None
    replaces: int | None = None  # an earlier upload, which is undone first


class FitJob(JobView):
    upload: UploadReport | None = None


def read_history(service: Service, name: str, body: Body, options: ReadOptions, parent: str | None = None) -> Upload:
    """Parse an upload, with the home's time zone unless another is given."""
    with service.database.read() as connection:
        spaces = [find_space(connection, known) for known in (parent, name) if known is not None]
    timezone = options.timezone or next((space.timezone for space in spaces if space and space.timezone), None)
    return read_upload(body, replace(options, timezone=timezone, by_room=True, latest=now() + MAX_TIME_AHEAD))


def fit(service: Service, name: str, upload: Upload | None, options: FitOptions) -> FitJob:
    """With no upload, retrain on what is stored."""
    create, moving = upload is not None, _may_move_rooms(upload, options)
    with service.changing(name, create=create, parent=options.parent, moving=moving) as (connection, space):
        upload = upload and service.handovers.sift(name, space.renames, upload)
        report = _apply(service, connection, space, upload, options)
        job = queue_training(service, connection, space, "upload" if upload else "request")
    return FitJob(**asdict(job), upload=report)


def try_upload(service: Service, name: str, upload: Upload, options: FitOptions) -> UploadReport | None:
    """The report that `fit` would give. Nothing is kept."""
    with service.database.write() as connection:
        space = lock_placed(
            connection, name, create=True, parent=options.parent, moving=_may_move_rooms(upload, options)
        )
        report = _apply(service, connection, space, upload, options)
        connection.rollback()
    return report and report.model_copy(update={"id": None})


def store_upload(
    connection: Connection, space: Space, upload: Upload, label: str | None = None, receipt: Receipt | None = None
) -> UploadReport:
    """The space must be locked. receipt: takes note of what is changed."""
    upload = _within_retention(connection, space, under_present_names(upload, space))
    if receipt:
        receipt.note(connection, space, upload, label and _present_name(space, label))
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


def _may_move_rooms(upload: Upload | None, options: FitOptions) -> bool:
    return upload is not None and (bool(upload.rooms) or options.replaces is not None)


def _apply(
    service: Service, connection: Connection, space: Space, upload: Upload | None, options: FitOptions
) -> UploadReport | None:
    settings = {key: value for key in SETTINGS if (value := getattr(options, key)) is not None}
    if upload is None:
        if options.label is not None:
            _mark_label(connection, space, options.label)
        configure(connection, space, **settings)
        return None
    if options.replaces is not None:
        undo(service, connection, space, options.replaces)
        space = get_space(connection, space.name)
    receipt = Receipt.begin(connection, space, upload)

    def store(room: Space, part: Upload) -> UploadReport:
        # In a file of several rooms, only some may have the column.
        has_column = not upload.rooms or (options.label and sensor_name(options.label) in part.readings)
        label = options.label if has_column and (part.readings or part.vectors) else None
        return store_upload(connection, room, part, label, receipt)

    report = store_by_room(connection, space, upload, store)
    space = get_space(connection, space.name)
    if upload.home_zone and not space.timezone and not options.timezone:
        settings["timezone"] = upload.home_zone
        report.notes.append(f"The space's time zone was set to {upload.home_zone}, from the file.")
    space = configure(connection, space, **settings)
    report.timezone = upload.read_in
    report.first = min((sensor.first for sensor in report.sensors if sensor.first is not None), default=None)
    report.last = max((sensor.last for sensor in report.sensors if sensor.last is not None), default=None)
    report.overlapping = receipt.overlapping
    report.replaced_share = round(report.changed / max(receipt.stored_before, 1), 4)
    report.id = receipt.keep(connection, report)
    configure(connection, space, last_upload=report.model_dump())
    return report


def _within_retention(connection: Connection, space: Space, upload: Upload) -> Upload:
    """What the retention would delete within the minute is not stored at all, and the report says so."""
    if space.retention_days is None:
        return upload
    lasts = [series.times.item(-1) for series in upload.readings.values() if len(series)]
    cutoff = retention_cutoff(space, max([*lasts, newest_time(load_sensors(connection, space.id)) or 0]), now()) or 0
    kept = {name: series.between(cutoff, LATEST) for name, series in upload.readings.items()}
    if not (expired := sum(len(upload.readings[name]) - len(series) for name, series in kept.items())):
        return upload
    reason = f"they are older than the {space.retention_days:,} days for which this space keeps readings"
    return replace(
        upload, readings=kept, skipped=[*upload.skipped, Skip(reason, expired, f"before {iso_time(cutoff)}")]
    )


def _present_name(space: Space, column: str) -> str:
    return space.renames.get(sensor_name(column), sensor_name(column))


def _mark_label(connection: Connection, space: Space, column: str) -> None:
    sensors = load_sensors(connection, space.id)
    sensor = sensors.get(_present_name(space, column))
    if sensor is None:
        raise InvalidInputError(
            f"There is no column {column!r} to take the truth from. There are: {', '.join(sensors)}."
        )
    update_sensor(connection, sensor.id, device_class=LABEL)
